// The settings file as the window sees it, and every change to it.

import type { RuleEdit } from "../../generated/RuleEdit";
import type { Settings } from "../../generated/Settings";
import type { SettingsView } from "../../generated/SettingsView";
import * as api from "../api";
import { attempt } from "./toast.svelte";

type Nested<Name extends "sandbox" | "classifier"> = {
  [Key in keyof Settings[Name] & string as `${Name}.${Key}`]: Settings[Name][Key];
};
type Values = Settings & Nested<"sandbox"> & Nested<"classifier">;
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
  change(change: () => Promise<unknown>): Promise<void> {
    const done = this.#queue.then(async () => {
      try {
        await change();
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
  include(key: ListKey, item: string, included: boolean): Promise<void> {
    return this.change(() => {
      const others = this.settings[key].filter((listed) => listed !== item);
      return api.setSetting(key, included ? [...others, item] : others);
    });
  }

  editRules(edit: RuleEdit): Promise<void> {
    return this.change(() => api.editRules(edit));
  }
}

export const stored = new Stored();
