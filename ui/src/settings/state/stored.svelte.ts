// The settings file as the window sees it, and every change to it.

import type { Flaw } from "../../generated/Flaw";
import type { Settings } from "../../generated/Settings";
import type { SettingsView } from "../../generated/SettingsView";
import type { UndoToken } from "../../generated/UndoToken";
import * as api from "../api";
import { attempt, toast } from "./toast.svelte";

type Nested<Name extends "sandbox" | "classifier" | "undo"> = {
  [Key in keyof Settings[Name] & string as `${Name}.${Key}`]: Settings[Name][Key];
};
type Values = Settings & Nested<"sandbox"> & Nested<"classifier"> & Nested<"undo">;
export type ListKey = { [Key in keyof Settings]: Settings[Key] extends string[] ? Key : never }[keyof Settings];

class Stored {
  #view = $state.raw<SettingsView>();
  #queue: Promise<unknown> = Promise.resolve();

  get view(): SettingsView {
    if (!this.#view) throw new Error("the settings have not been loaded");
    return this.#view;
  }

  get settings(): Settings {
    return this.view.settings;
  }

  /** Runs `change` once the changes before it are on show, so that quick clicks build on each other. */
  change<T>(change: () => Promise<T>): Promise<T> {
    const done = this.#queue.then(async () => {
      try {
        return await change();
      } finally {
        this.#view = await api.loadSettings();
      }
    });
    this.#queue = done.catch(() => undefined);
    return done;
  }

  refresh(): Promise<void> {
    return this.change(() => Promise.resolve());
  }

  /** Saves one setting, and reports a failure itself. */
  set<Key extends keyof Values>(key: Key, value: Values[Key]): Promise<void> {
    return attempt(() => this.change(() => api.setSetting(key, value)));
  }

  /** Puts `item` in a list, or takes it out. */
  include(key: ListKey, item: string, included: boolean): Promise<UndoToken | null> {
    return this.change(() => (included ? api.addItem : api.removeItem)(key, item));
  }

  /** Says what a change did, and offers to undo it if it changed anything. */
  announce(text: string, undo: UndoToken | null, warnings: string[] = []): void {
    if (undo === null) toast.say(warnings[0] ?? "That changed nothing");
    else toast.changed(text, () => this.change(() => api.undo(undo)), warnings);
  }

  /** What is wrong with a setting, or with the item at `index` in it. */
  flaw(key: string, index: number | null = null): Flaw | undefined {
    return this.view.flaws.find((flaw) => flaw.key === key && flaw.index === index);
  }
}

export const stored = new Stored();
