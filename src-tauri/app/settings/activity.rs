//! The record of decisions.

use std::path::PathBuf;

use sayso_store::{DayCount, ExportFormat, Page, Query};
use serde::Serialize;
use tauri::{AppHandle, WebviewWindow};
use ts_rs::TS;

use super::{picker, work};
use crate::error::Result;

const CHART_DAYS: u16 = 14;

#[derive(Serialize, TS)]
pub struct ActivitySummary {
    days: Vec<DayCount>,
    agents: Vec<String>,
    /// Why the last decision could not be recorded.
    problem: Option<String>,
    /// Says how many calls could not be recorded, if any.
    lost: Option<String>,
    /// Damaged databases, kept under another name.
    set_aside: Vec<PathBuf>,
}

#[tauri::command]
pub async fn activity(app: AppHandle, query: Query) -> Result<Page> {
    work(app, move |host| Ok(host.gate.activity().page(&host.gate.narrow(query)?)?)).await
}

#[tauri::command]
pub async fn activity_summary(app: AppHandle) -> Result<ActivitySummary> {
    work(app, |host| {
        let activity = host.gate.activity();
        Ok(ActivitySummary {
            days: activity.days(CHART_DAYS)?,
            agents: activity.agents()?.into_iter().map(|agent| agent.name).collect(),
            problem: host.gate.recorder().problem().map(|problem| problem.to_string()),
            lost: activity.lost_calls(),
            set_aside: activity.set_aside(),
        })
    })
    .await
}

/// Gives the number of entries written, if the person chose a file.
#[tauri::command]
pub async fn export_activity(
    app: AppHandle,
    window: WebviewWindow,
    query: Query,
    format: ExportFormat,
) -> Result<Option<usize>> {
    let name = match format {
        ExportFormat::Csv => "sayso-activity.csv",
        ExportFormat::JsonLines => "sayso-activity.jsonl",
    };
    work(app, move |host| {
        let file = picker::choose_target(&window, "Export activity", name)?;
        let query = host.gate.narrow(query)?;
        Ok(file.map(|file| host.gate.activity().export(&query, format, &file)).transpose()?)
    })
    .await
}

#[tauri::command]
pub async fn clear_activity(app: AppHandle) -> Result<()> {
    work(app, |host| Ok(host.gate.activity().clear()?)).await
}

/// Also drops, at once, whatever is older.
#[tauri::command]
pub async fn keep_activity(app: AppHandle, days: u32) -> Result<()> {
    work(app, move |host| {
        host.gate.settings().update(|settings| {
            settings.activity_days = days;
            Result::Ok(())
        })?;
        Ok(host.gate.activity().catch_up()?)
    })
    .await
}
