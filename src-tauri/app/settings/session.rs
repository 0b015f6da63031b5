//! What the running gate holds: waiting calls, session approvals and Plan's list.

use sayso_gate::{Answer, Approval, Planned};
use tauri::AppHandle;

use super::work;
use crate::error::Result;

#[tauri::command]
pub async fn waiting(app: AppHandle) -> Result<usize> {
    work(app, |host| Ok(host.gate.waiting())).await
}

#[tauri::command]
pub async fn approvals(app: AppHandle) -> Result<Vec<Approval>> {
    work(app, |host| Ok(host.gate.approvals())).await
}

#[tauri::command]
pub async fn revoke_approval(app: AppHandle, id: u32) -> Result<()> {
    work(app, move |host| {
        host.gate.revoke(id);
        Ok(())
    })
    .await
}

#[tauri::command]
pub async fn revoke_all_approvals(app: AppHandle) -> Result<()> {
    work(app, |host| {
        host.gate.revoke_all();
        Ok(())
    })
    .await
}

#[tauri::command]
pub async fn planned(app: AppHandle) -> Result<Vec<Planned>> {
    work(app, |host| Ok(host.gate.planned()?)).await
}

#[tauri::command]
pub async fn clear_planned(app: AppHandle) -> Result<()> {
    work(app, |host| Ok(host.gate.clear_planned()?)).await
}

#[tauri::command]
pub async fn trial(app: AppHandle) -> Result<Option<Answer>> {
    work(app, |host| Ok(host.gate.trial())).await
}

#[tauri::command]
pub async fn end_trials(app: AppHandle) -> Result<()> {
    work(app, |host| {
        host.gate.end_trials();
        Ok(())
    })
    .await
}
