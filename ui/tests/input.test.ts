import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Guard } from "../src/popup/guard.svelte";
import { dropRepeat } from "../src/settings/once";

const ARMING_MS = 500;

/** An element that is inside whatever one selector names. */
class Control {
  constructor(private readonly selector: string) {}

  closest(selector: string): this | null {
    return selector === this.selector ? this : null;
  }
}

/** Whether `handle` lets an event with these fields through to a control. */
function passes<T>(handle: (event: T) => void, selector: string, fields: object): boolean {
  const preventDefault = vi.fn();
  const stops = { stopPropagation: vi.fn(), stopImmediatePropagation: vi.fn() };
  handle({ target: new Control(selector), preventDefault, ...stops, ...fields } as T);
  return preventDefault.mock.calls.length === 0;
}

beforeEach(() => {
  vi.useFakeTimers();
  vi.stubGlobal("Element", Control);
  vi.stubGlobal("HTMLInputElement", class {});
});

afterEach(() => vi.useRealTimers());

test("a button that takes its row away gets neither the second half of a double click nor a held key", () => {
  const events = [{ detail: 0 }, { detail: 1 }, { detail: 2 }, { key: "Enter", repeat: true }, { key: "Tab", repeat: true }];
  expect(events.map((event) => passes(dropRepeat, "[data-once]", event))).toEqual([true, true, false, false, true]);
  expect(passes(dropRepeat, "button", { detail: 2 })).toBe(true);
});

test("the popup takes a click only if it began after the request had been left alone for a moment", () => {
  const guard = new Guard();
  const click = (detail: number): boolean => passes((event: MouseEvent) => guard.click(event), "[data-answer]", { detail });
  guard.start(ARMING_MS);
  vi.advanceTimersByTime(ARMING_MS - 1);
  guard.pointerDown();
  vi.advanceTimersByTime(ARMING_MS - 1);
  expect(guard.armed).toBe(false);
  vi.advanceTimersByTime(1);
  expect([guard.armed, click(1)]).toEqual([true, false]);
  guard.pointerDown();
  expect([click(1), click(2)]).toEqual([true, false]);
});

test("after a letter that was meant for another window, Enter answers nothing for two seconds", () => {
  const guard = new Guard();
  const press = (key: string): boolean => passes((event: KeyboardEvent) => guard.keyDown(event), "", { key });
  guard.start(ARMING_MS);
  vi.advanceTimersByTime(ARMING_MS);
  press("a");
  vi.advanceTimersByTime(1999);
  expect(press("Enter")).toBe(false);
  vi.advanceTimersByTime(1);
  expect(press("Enter")).toBe(true);
});
