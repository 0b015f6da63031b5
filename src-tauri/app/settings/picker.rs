//! Paths that the person picks in the system's dialogs, or types.

use std::path::{Path, PathBuf};

use sayso_store::{Error, Paths, read_text};
use serde::Deserialize;
use tauri::WebviewWindow;
use tauri::async_runtime::spawn_blocking;
use tauri_plugin_dialog::{DialogExt, FilePath};
use ts_rs::TS;

use crate::error::Result;

#[derive(Clone, Copy, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Wanted {
    File,
    Folder,
}

/// `None` if the person cancels.
#[tauri::command]
pub async fn choose_path(window: WebviewWindow, wanted: Wanted, title: String) -> Result<Option<PathBuf>> {
    let dialog = window.dialog().file().set_parent(&window).set_title(title);
    let chosen = spawn_blocking(move || match wanted {
        Wanted::File => dialog.blocking_pick_file(),
        Wanted::Folder => dialog.blocking_pick_folder(),
    });
    Ok(chosen.await?.map(FilePath::into_path).transpose()?)
}

/// Blocks. The page never names a file to write: only this dialog does.
pub fn choose_target(window: &WebviewWindow, title: &str, name: &str) -> Result<Option<PathBuf>> {
    let dialog = window.dialog().file().set_parent(window).set_title(title).set_file_name(name);
    Ok(dialog.blocking_save_file().map(FilePath::into_path).transpose()?)
}

pub fn typed(paths: &Paths, base: &Path, path: &Path) -> PathBuf {
    sayso_policy::typed_path(path, paths.home(), base)
}

pub fn read(path: &Path) -> Result<String> {
    let missing = || Error::Read { path: path.to_owned(), cause: "there is no such file".to_owned() };
    Ok(read_text(path)?.ok_or_else(missing)?)
}
