// A button marked `data-once` takes its row or its sheet away, and what slides into its place must
// not get the second half of a double click, or a key that is being held.

export function isRepeat(event: MouseEvent | KeyboardEvent): boolean {
  return "repeat" in event ? event.repeat && (event.key === "Enter" || event.key === " ") : event.detail > 1;
}

export function dropRepeat(event: MouseEvent | KeyboardEvent): void {
  if (!isRepeat(event) || !(event.target instanceof Element) || !event.target.closest("[data-once]")) return;
  event.preventDefault();
  event.stopPropagation();
}
