//! What belongs to the desktop rather than to the settings file.

use tauri::AppHandle;

use crate::desktop;
use crate::error::Result;

#[tauri::command(async)]
pub fn starts_at_login(app: AppHandle) -> Result<bool> {
    desktop::starts_at_login(&app)
}

#[tauri::command(async)]
pub fn set_start_at_login(app: AppHandle, start: bool) -> Result<()> {
    desktop::set_start_at_login(&app, start)
}

#[tauri::command(async)]
pub fn shortcut_problem(app: AppHandle) -> Option<String> {
    desktop::shortcut_problem(&app)
}

#[tauri::command]
pub fn quit(app: AppHandle) {
    app.exit(0);
}
