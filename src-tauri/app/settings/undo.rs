//! The calls that changed files, and bringing those files back.

use std::path::PathBuf;

use sayso_gate::{FileChange, UndoCall, UndoPlan, Undoer, Undone};
use tauri::AppHandle;

use super::work;
use crate::error::Result;

/// Those of `calls`, each an id and a project, that changed files and are still kept.
#[tauri::command]
pub async fn undo_calls(
    app: AppHandle,
    machine: Option<String>,
    calls: Vec<(u64, PathBuf)>,
) -> Result<Vec<UndoCall>> {
    work(app, move |host| Ok(host.gate.undo_calls(machine.as_deref(), calls)?)).await
}

#[tauri::command]
pub async fn undo_plan(app: AppHandle, machine: Option<String>, id: u64) -> Result<UndoPlan> {
    work(app, move |host| Ok(host.gate.undo_plan(machine.as_deref(), id)?)).await
}

#[tauri::command]
pub async fn undo_diff(
    app: AppHandle,
    machine: Option<String>,
    id: u64,
    place: usize,
) -> Result<Option<FileChange>> {
    work(app, move |host| Ok(host.gate.undo_diff(machine.as_deref(), id, place)?)).await
}

#[tauri::command]
pub async fn undo_call(app: AppHandle, machine: Option<String>, id: u64, force: bool) -> Result<Undone> {
    work(app, move |host| Ok(host.gate.undo_call(machine.as_deref(), id, force)?)).await
}

/// In bytes, after dropping what the settings no longer keep.
#[tauri::command]
pub async fn undo_store_size(app: AppHandle) -> Result<u64> {
    work(app, |host| Ok(Undoer::new(&host.paths)?.tidy()?)).await
}

#[tauri::command]
pub async fn clear_undo_store(app: AppHandle) -> Result<()> {
    work(app, |host| Ok(Undoer::new(&host.paths)?.clear()?)).await
}
