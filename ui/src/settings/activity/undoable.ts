import type { Entry } from "../../generated/Entry";
import type { UndoCall } from "../../generated/UndoCall";
import * as api from "../api";

/** The calls among `entries` that changed files, by machine and then by id. A machine that is not linked has none. */
export async function undoableCalls(entries: Entry[]): Promise<Map<string | undefined, Map<number, UndoCall>>> {
  const wanted = new Map<string | undefined, [number, string][]>();
  for (const { machine, kept, project } of entries) {
    if (kept && project) wanted.set(machine, [...(wanted.get(machine) ?? []), [kept, project]]);
  }
  const found = [...wanted].map(async ([machine, kept]) => {
    const calls = await api.undoCalls(machine, kept).catch(() => []);
    return [machine, new Map(calls.map((call) => [call.id, call]))] as const;
  });
  return new Map(await Promise.all(found));
}
