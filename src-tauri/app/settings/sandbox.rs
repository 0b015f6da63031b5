//! Whether the sandbox works, and what it confines.

use std::path::PathBuf;

use sayso_runner::self_test::{SelfTest, test_again};
use sayso_runner::{Background, SandboxDescription};
use tauri::AppHandle;

use super::work;
use crate::error::Result;

#[tauri::command]
pub async fn sandbox_self_test(app: AppHandle) -> Result<SelfTest> {
    work(app, |host| Ok(test_again(&host.paths))).await
}

#[tauri::command]
pub async fn describe_sandbox(app: AppHandle, project: Option<PathBuf>) -> Result<SandboxDescription> {
    work(app, move |host| {
        let policy = host.gate.settings().load().policy;
        let agents = sayso_agents::agent_places(&host.paths, &[]);
        Ok(sayso_runner::describe(&host.paths, policy.settings(), &agents, project.as_deref()))
    })
    .await
}

#[tauri::command]
pub async fn background_commands(app: AppHandle) -> Result<Vec<Background>> {
    work(app, |host| Ok(sayso_runner::background(&host.paths))).await
}

#[tauri::command]
pub async fn stop_background_command(app: AppHandle, id: i32) -> Result<()> {
    work(app, move |host| Ok(sayso_runner::stop_background(&host.paths, id).map(drop)?)).await
}
