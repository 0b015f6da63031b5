import type { Prompt } from "../generated/Prompt";

/** Whether the popup should look unlike the everyday one, and not invite an Allow. */
export function isAlarming({ parts, sandbox, classification, subject }: Prompt): boolean {
  return (
    parts.some((part) => part.guarded) ||
    sandbox === "leaves_sayso" ||
    sandbox === "leaves_agents" ||
    classification?.label === "dangerous" ||
    (subject.kind === "fetch" && subject.addresses.some((address) => address.look_alike)) ||
    (subject.kind === "connect" && subject.address.look_alike)
  );
}
