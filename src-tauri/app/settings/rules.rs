//! The rule list, and what is known about each rule.

use std::path::PathBuf;

use sayso_gate::Suggestion;
use sayso_policy::{GuardInfo, Rule};
use sayso_store::{RuleEdit, RuleHits, parse_rules, write_atomic};
use tauri::{AppHandle, WebviewWindow};

use super::{picker, work};
use crate::error::Result;

#[tauri::command]
pub async fn edit_rules(app: AppHandle, edit: RuleEdit) -> Result<()> {
    work(app, move |host| Ok(host.gate.settings().edit_rules(&edit)?)).await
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

#[tauri::command]
pub fn guards() -> Vec<GuardInfo> {
    sayso_policy::guards()
}

#[tauri::command]
pub async fn suggestions(app: AppHandle) -> Result<Vec<Suggestion>> {
    work(app, |host| Ok(host.gate.suggestions()?)).await
}

#[tauri::command]
pub async fn accept_suggestion(app: AppHandle, suggestion: Suggestion) -> Result<()> {
    work(app, move |host| Ok(host.gate.accept(&suggestion)?)).await
}

#[tauri::command]
pub async fn read_rules(app: AppHandle, file: PathBuf) -> Result<Vec<Rule>> {
    work(app, move |_| Ok(parse_rules(&picker::read(&file)?, &file)?.rules().to_vec())).await
}

/// Gives the file that the person chose, if they chose one.
#[tauri::command]
pub async fn export_rules(app: AppHandle, window: WebviewWindow) -> Result<Option<PathBuf>> {
    work(app, move |host| {
        let Some(file) = picker::choose_target(&window, "Export rules", "rules.json")? else {
            return Ok(None);
        };
        write_atomic(
            &file,
            sayso_store::export_rules(&host.gate.settings().load().policy.settings().rules)?,
        )?;
        Ok(Some(file))
    })
    .await
}
