//! All that the popup's page may do. Each is also named in `commands.txt`, which grants it.

use std::ops::ControlFlow;
use std::time::Instant;

use sayso_gate::{Always, Answer, AnswerError, Preview, Queued};
use serde::Serialize;
use tauri::async_runtime::spawn_blocking;
use tauri::ipc::{Channel, Invoke};
use tauri::{AppHandle, Manager, WebviewWindow};
use ts_rs::TS;

use super::arming::{Arming, DELAY};
use super::{Page, PopupUpdate, refresh, state, window};
use crate::desktop::{Frame, platform};
use crate::error::{Error, Result};
use crate::host::Host;

#[derive(Serialize, TS)]
struct PopupSetup {
    /// How long a request must have been on screen before it can be approved.
    arming_ms: u32,
    frame: Frame,
}

pub fn handler() -> impl Fn(Invoke) -> bool + Send + Sync + 'static {
    tauri::generate_handler![
        popup_attach,
        popup_fit,
        popup_painted,
        popup_note,
        popup_answer,
        popup_preview,
        popup_queue,
        popup_pick
    ]
}

#[cfg(test)]
pub fn export_types(config: &ts_rs::Config) -> std::result::Result<(), ts_rs::ExportError> {
    PopupSetup::export_all(config)?;
    PopupUpdate::export_all(config)?;
    Answer::export_all(config)?;
    Queued::export_all(config)?;
    Preview::export_all(config)
}

#[tauri::command]
fn popup_attach(app: AppHandle, updates: Channel<PopupUpdate>) -> Result<PopupSetup> {
    let mut state = state(&app);
    (state.page, state.arming) = (Page::Ready(updates), Arming::Nothing);
    drop(state);
    refresh(&app)?;
    Ok(PopupSetup { arming_ms: DELAY.as_millis().try_into()?, frame: platform::frame() })
}

#[tauri::command]
fn popup_fit(popup: WebviewWindow, id: u32, shape: f64) -> Result<Option<f64>> {
    let mut state = state(popup.app_handle());
    if state.arming.request() != Some(id) {
        return Ok(None);
    }
    let appearing = !std::mem::replace(&mut state.shown, true);
    drop(state);
    Ok(window::fit(&popup, shape, appearing)?)
}

#[tauri::command]
fn popup_painted(app: AppHandle, id: u32) {
    let mut state = state(&app);
    state.arming.painted(id, Instant::now());
    state.crashes = 0;
}

/// So that the note also goes with a Skip that comes from closing the window.
#[tauri::command]
fn popup_note(app: AppHandle, id: u32, note: Option<String>) {
    state(&app).note = note.map(|note| (id, note));
}

#[tauri::command]
async fn popup_answer(app: AppHandle, id: u32, answer: Answer) -> Result<()> {
    if !matches!(answer, Answer::Skip { .. }) && !state(&app).arming.may_approve(id, Instant::now()) {
        return Err(Error::new("too_soon", "this request has only just appeared"));
    }
    spawn_blocking(move || app.state::<Host>().gate.answer(id, answer)).await?.map_err(refused)
}

/// Checks the patterns, and finds the past calls that they would change.
#[tauri::command]
async fn popup_preview(
    app: AppHandle,
    id: u32,
    always: Always,
    progress: Channel<Preview>,
) -> Result<Preview> {
    let run = state(&app).next_preview();
    let preview = move || {
        let gate = &app.state::<Host>().gate;
        let found = gate.preview_always(id, &always, |so_far| {
            let wanted = state(&app).wants_preview(id, run) && progress.send(so_far.clone()).is_ok();
            if wanted { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        found.map_err(refused)
    };
    spawn_blocking(preview).await?
}

#[tauri::command]
async fn popup_queue(app: AppHandle) -> Vec<Queued> {
    app.state::<Host>().gate.queue()
}

#[tauri::command]
async fn popup_pick(app: AppHandle, id: u32) {
    app.state::<Host>().gate.pick(id);
}

fn refused(error: AnswerError) -> Error {
    Error::new(error.code(), error)
}
