//! The other machines whose agents ask here.

use sayso_gate::RemoteStatus;
use sayso_store::Remote;
use tauri::AppHandle;

use super::work;
use crate::error::Result;

#[tauri::command]
pub async fn remotes(app: AppHandle) -> Result<Vec<RemoteStatus>> {
    work(app, |host| Ok(RemoteStatus::of_all(&host.paths, &host.gate.remotes())?)).await
}

/// `command` is as typed, and empty for `ssh NAME`.
#[tauri::command]
pub async fn add_remote(app: AppHandle, name: String, command: String) -> Result<()> {
    work(app, move |host| Ok(host.gate.add_remote(Remote::typed(&name, &command)?)?)).await
}

#[tauri::command]
pub async fn remove_remote(app: AppHandle, name: String) -> Result<()> {
    work(app, move |host| Ok(host.gate.remove_remote(&name)?)).await
}

#[tauri::command]
pub async fn retry_remotes(app: AppHandle) -> Result<()> {
    work(app, |host| {
        host.gate.link_remotes();
        Ok(())
    })
    .await
}
