//! Trying a command or a rule out. Nothing here runs a command or saves a rule.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering};

use sayso_gate::{Explanation, Preview, ProjectVerdict};
use sayso_policy::{Note, Request, RuleEdit};
use serde::Serialize;
use tauri::ipc::Channel;
use tauri::{AppHandle, Manager, State};
use ts_rs::TS;

use super::work;
use crate::error::Result;
use crate::labels::SETTINGS;

/// Stands for a project when the person has named none. It need not exist.
const SAMPLE_PROJECT: &str = "my-project";

/// The channel of the one preview that the page still wants.
#[derive(Default)]
pub struct WantedPreview(AtomicU32);

#[derive(Serialize, TS)]
pub struct Tried {
    explanation: Explanation,
    /// With no project named: those whose own rules give another verdict.
    elsewhere: Vec<ProjectVerdict>,
}

/// `teams` are the projects that have team rules.
#[tauri::command]
pub async fn explain(
    app: AppHandle,
    command: String,
    project: Option<PathBuf>,
    teams: Vec<PathBuf>,
) -> Result<Tried> {
    work(app, move |host| {
        let folder = project.clone().unwrap_or_else(|| host.paths.home().join(SAMPLE_PROJECT));
        let request = Request::bash(command, folder);
        let explanation = host.gate.explain(&request);
        let elsewhere = || host.gate.checker().other_verdicts(&request, explanation.decision.verdict, teams);
        Ok(Tried { elsewhere: project.map_or_else(elsewhere, |_| Vec::new()), explanation })
    })
    .await
}

/// Fails as saving would.
#[tauri::command]
pub async fn check_edit(app: AppHandle, edit: RuleEdit) -> Result<Vec<Note>> {
    work(app, move |host| Ok(host.gate.checker().try_edit(&edit)?.notes)).await
}

/// The past calls that `edit` would change. It stops early once it is no longer wanted.
#[tauri::command]
pub async fn preview_rules(app: AppHandle, edit: RuleEdit, progress: Channel<Preview>) -> Result<Preview> {
    app.state::<WantedPreview>().0.store(progress.id(), Ordering::Relaxed);
    work(app.clone(), move |host| {
        Ok(host.gate.preview(host.gate.checker().try_edit(&edit)?.rules, |so_far| {
            let wanted = app.state::<WantedPreview>().0.load(Ordering::Relaxed) == progress.id()
                && app.get_webview_window(SETTINGS).is_some()
                && progress.send(so_far.clone()).is_ok();
            if wanted { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?)
    })
    .await
}

#[tauri::command]
pub fn stop_preview(wanted: State<WantedPreview>, channel: u32) {
    // It fails when a later preview has taken over, and that one is to go on.
    let _ = wanted.0.compare_exchange(channel, !channel, Ordering::Relaxed, Ordering::Relaxed);
}
