//! The rule list, and what is known about each rule.

use std::path::PathBuf;

use sayso_gate::Suggestion;
use sayso_policy::{Edited, GuardInfo, Note, Rule, RuleEdit};
use sayso_store::{Entry, EnvStore, RuleHits, rules_to_import, write_atomic};
use serde::Serialize;
use tauri::{AppHandle, WebviewWindow};
use ts_rs::TS;

use super::file::UndoToken;
use super::{picker, work};
use crate::error::Result;

#[derive(Serialize, TS)]
pub struct SavedEdit {
    /// The first rule that the edit added, changed or moved, as it was stored.
    first: Option<Placed>,
    notes: Vec<Note>,
    /// Absent if nothing changed.
    undo: Option<UndoToken>,
}

/// A rule and its index in the whole list.
#[derive(Serialize, TS)]
pub struct Placed {
    index: usize,
    rule: Rule,
}

#[tauri::command]
pub async fn edit_rules(app: AppHandle, edit: RuleEdit) -> Result<SavedEdit> {
    work(app, move |host| {
        let (Edited { rules, placed, notes }, undo) = host.gate.checker().edit_rules(&edit)?;
        let first = placed.first().and_then(|&index| Some(Placed { index, rule: rules.get(index)?.clone() }));
        Ok(SavedEdit { first, notes, undo: UndoToken::of(undo)? })
    })
    .await
}

#[tauri::command]
pub async fn rule_hits(app: AppHandle) -> Result<Vec<RuleHits>> {
    work(app, |host| {
        Ok(host.gate.activity().rule_hits(&host.gate.settings().load().policy.settings().rules)?)
    })
    .await
}

#[tauri::command]
pub async fn rule_shadows(app: AppHandle) -> Result<Vec<Option<usize>>> {
    work(app, |host| Ok(host.gate.settings().load().policy.shadows())).await
}

/// For each rule, whether it holds a secret.
#[tauri::command]
pub async fn rule_secrets(app: AppHandle) -> Result<Vec<bool>> {
    work(app, |host| {
        let policy = host.gate.settings().load().policy;
        let rules = &policy.settings().rules;
        Ok(EnvStore::new(&host.paths)
            .scrub_rules(rules)
            .iter()
            .zip(rules)
            .map(|(shown, rule)| shown != rule)
            .collect())
    })
    .await
}

#[tauri::command]
pub fn guards() -> Vec<GuardInfo> {
    sayso_policy::guards()
}

#[tauri::command]
pub async fn suggestions(app: AppHandle) -> Result<Vec<Suggestion>> {
    work(app, |host| Ok(host.gate.suggestions()?)).await
}

#[tauri::command]
pub async fn rules_for(app: AppHandle, entry: Entry) -> Result<Vec<Rule>> {
    work(app, move |host| Ok(host.gate.checker().rules_for(&entry))).await
}

#[tauri::command]
pub async fn read_rules(app: AppHandle, file: PathBuf) -> Result<Vec<Rule>> {
    work(app, move |_| Ok(rules_to_import(&picker::read(&file)?, &file)?)).await
}

/// Gives the file that the person chose, if they chose one.
#[tauri::command]
pub async fn export_rules(app: AppHandle, window: WebviewWindow) -> Result<Option<PathBuf>> {
    work(app, move |host| {
        let Some(file) = picker::choose_target(&window, "Export rules", "rules.json")? else {
            return Ok(None);
        };
        let rules =
            EnvStore::new(&host.paths).scrub_rules(&host.gate.settings().load().policy.settings().rules);
        write_atomic(&file, sayso_store::export_rules(&rules)?)?;
        Ok(Some(file))
    })
    .await
}
