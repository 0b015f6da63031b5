//! The settings file: what is in force, and one change at a time.

use std::path::PathBuf;

use sayso_policy::Settings;
use serde::Serialize;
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
    home: PathBuf,
}

#[tauri::command]
pub async fn load_settings(app: AppHandle) -> Result<SettingsView> {
    work(app, |host| {
        let loaded = host.gate.settings().load();
        Ok(SettingsView {
            settings: loaded.policy.settings().clone(),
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
