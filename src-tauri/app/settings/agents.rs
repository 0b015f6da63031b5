//! How each agent stands, connecting it, and taking over its rules.

use std::path::{Path, PathBuf};

use sayso_agents::{
    Agent, AgentError, AgentStatus, ConnectionPlan, ImportPreview, ImportSource, Machine, OwnPrompt,
};
use sayso_policy::Settings;
use serde::Deserialize;
use serde_json::Value;
use tauri::AppHandle;
use ts_rs::TS;

use super::file::UndoToken;
use super::{picker, work};
use crate::error::{Error, Result};
use crate::host::Host;

#[derive(Clone, Copy, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Wiring {
    Connect(OwnPrompt),
    Disconnect,
}

#[tauri::command]
pub async fn agents(app: AppHandle, project: Option<PathBuf>) -> Result<Vec<AgentStatus>> {
    work(app, move |host| {
        let machine = Machine::new(&host.paths);
        Ok(Agent::ALL
            .iter()
            .map(|&agent| sayso_agents::status(&machine, agent, project.as_deref()))
            .collect())
    })
    .await
}

#[tauri::command]
pub async fn plan_wiring(app: AppHandle, agent: Agent, wiring: Wiring) -> Result<ConnectionPlan> {
    work(app, move |host| plan(host, agent, wiring)).await
}

#[tauri::command]
pub async fn apply_wiring(app: AppHandle, agent: Agent, wiring: Wiring) -> Result<()> {
    work(app, move |host| {
        host.paths.record_folders()?;
        plan(host, agent, wiring)?.apply().map_err(explained)
    })
    .await
}

fn plan(host: &Host, agent: Agent, wiring: Wiring) -> Result<ConnectionPlan> {
    let machine = Machine::new(&host.paths);
    match wiring {
        Wiring::Connect(own_prompt) => sayso_agents::plan_connect(&machine, agent, own_prompt),
        Wiring::Disconnect => sayso_agents::plan_disconnect(&machine, agent),
    }
    .map_err(explained)
}

#[tauri::command]
pub async fn preview_import(
    app: AppHandle,
    source: ImportSource,
    project: Option<PathBuf>,
) -> Result<ImportPreview> {
    work(app, move |host| {
        preview(host, &source, project.as_deref(), host.gate.settings().load().policy.settings())
    })
    .await
}

/// Imports only what the person was `shown`: an agent can change its own files in the meantime.
#[tauri::command]
pub async fn apply_import(
    app: AppHandle,
    source: ImportSource,
    project: Option<PathBuf>,
    shown: Value,
) -> Result<Option<UndoToken>> {
    work(app, move |host| {
        let ((), undo) = host.gate.settings().update_undoably(|settings| -> Result<()> {
            let preview = preview(host, &source, project.as_deref(), settings)?;
            if serde_json::to_value(&preview)? != shown {
                return Err(sayso_store::Error::Stale { what: "what there is to import" }.into());
            }
            Ok(preview.apply(settings)?)
        })?;
        UndoToken::of(undo)
    })
    .await
}

fn preview(
    host: &Host,
    source: &ImportSource,
    project: Option<&Path>,
    settings: &Settings,
) -> Result<ImportPreview> {
    let mut source = source.clone();
    if let ImportSource::Toporic { path } = &mut source {
        *path = picker::typed(&host.paths, host.paths.home(), path);
    }
    sayso_agents::preview_import(&Machine::new(&host.paths), &source, project, settings).map_err(explained)
}

fn explained(error: AgentError) -> Error {
    Error::new("agent", &error).with_help(error.help())
}
