//! Whether the sandbox works, and what it confines.

use std::path::PathBuf;

use sayso_runner::{SandboxDescription, SelfTest};
use tauri::AppHandle;

use super::work;
use crate::error::Result;

#[tauri::command]
pub async fn sandbox_self_test(app: AppHandle) -> Result<SelfTest> {
    work(app, |host| Ok(sayso_runner::self_test(&host.paths))).await
}

#[tauri::command]
pub async fn describe_sandbox(app: AppHandle, project: Option<PathBuf>) -> Result<SandboxDescription> {
    work(app, move |host| {
        let policy = host.gate.settings().load().policy;
        Ok(sayso_runner::describe(&host.paths, policy.settings(), project.as_deref()))
    })
    .await
}
