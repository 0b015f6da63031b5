//! The calls that changed files, and bringing those files back.

use std::path::PathBuf;

use sayso_gate::{FileChange, Later, UndoCall, UndoPlan, Undoer, Undone};
use tauri::AppHandle;

use super::work;
use crate::error::Result;

/// Those of `calls`, each an id and a project, that changed files and are still kept.
#[tauri::command]
pub async fn undo_calls(app: AppHandle, calls: Vec<(u64, PathBuf)>) -> Result<Vec<UndoCall>> {
    work(app, move |host| {
        let undoer = Undoer::new(&host.paths)?;
        crate::error::report("see what the latest calls changed", undoer.catch_up(None));
        Ok(calls.iter().filter_map(|(id, project)| undoer.call(*id, project)).collect())
    })
    .await
}

#[tauri::command]
pub async fn undo_plan(app: AppHandle, id: u64) -> Result<UndoPlan> {
    work(app, move |host| Ok(Undoer::new(&host.paths)?.plan(id)?)).await
}

#[tauri::command]
pub async fn undo_diff(app: AppHandle, id: u64, place: usize) -> Result<Option<FileChange>> {
    work(app, move |host| Ok(Undoer::new(&host.paths)?.diffs(id, place..place + 1)?.pop())).await
}

#[tauri::command]
pub async fn undo_call(app: AppHandle, id: u64, force: bool) -> Result<Undone> {
    let later = if force { Later::Replace } else { Later::Leave };
    work(app, move |host| Ok(Undoer::new(&host.paths)?.restore(id, later)?)).await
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
