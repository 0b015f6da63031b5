//! The settings file: what is in force, and one change at a time.

use std::path::PathBuf;

use sayso_policy::Settings;
use sayso_policy::input::{Flaw, flaws};
use sayso_store::{Error, Restore, Undo};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tauri::AppHandle;
use ts_rs::TS;

use super::work;
use crate::error::Result;

#[derive(Serialize, TS)]
pub struct SettingsView {
    settings: Settings,
    /// Why the file cannot be used. `settings` are then the last good ones.
    problem: Option<String>,
    /// There are no last good ones either.
    asks_everything: bool,
    /// The problem is that the file has gone.
    missing: bool,
    flaws: Vec<Flaw>,
    home: PathBuf,
}

/// What takes a change back. The page holds it as text, since JavaScript would round its numbers.
#[derive(Serialize, Deserialize, TS)]
pub struct UndoToken(String);

impl UndoToken {
    pub fn of(undo: Option<Undo>) -> Result<Option<Self>> {
        Ok(undo.as_ref().map(serde_json::to_string).transpose()?.map(Self))
    }
}

#[tauri::command]
pub async fn load_settings(app: AppHandle) -> Result<SettingsView> {
    work(app, |host| {
        let loaded = host.gate.settings().load();
        Ok(SettingsView {
            settings: loaded.policy.settings().clone(),
            flaws: flaws(loaded.policy.settings()),
            missing: matches!(loaded.problem, Some(Error::Missing { .. })),
            problem: loaded.problem.map(|problem| problem.to_string()),
            asks_everything: loaded.asks_everything,
            home: host.paths.home().to_owned(),
        })
    })
    .await
}

#[tauri::command]
pub async fn set_setting(app: AppHandle, key: String, value: Value) -> Result<()> {
    work(app, move |host| {
        Ok(host.gate.settings().update(|settings| sayso_store::set_setting(settings, &key, value.clone()))?)
    })
    .await
}

#[tauri::command]
pub async fn add_item(app: AppHandle, key: String, item: String) -> Result<Option<UndoToken>> {
    work(app, move |host| {
        let add = |settings: &mut Settings| sayso_store::add_item(settings, &key, &item);
        UndoToken::of(host.gate.settings().update_undoably(add)?.1)
    })
    .await
}

#[tauri::command]
pub async fn remove_item(app: AppHandle, key: String, item: String) -> Result<Option<UndoToken>> {
    work(app, move |host| {
        let remove = |settings: &mut Settings| sayso_store::remove_item(settings, &key, &item);
        UndoToken::of(host.gate.settings().update_undoably(remove)?.1)
    })
    .await
}

#[tauri::command]
pub async fn undo(app: AppHandle, token: UndoToken) -> Result<()> {
    work(app, move |host| Ok(host.gate.settings().undo(&serde_json::from_str(&token.0)?)?)).await
}

#[tauri::command]
pub async fn restore_settings(app: AppHandle, what: Restore) -> Result<()> {
    work(app, move |host| Ok(host.gate.settings().restore(what)?)).await
}
