//! The Settings window's commands. Each is also named in `commands.txt`, which grants it.

use tauri::AppHandle;
use tauri::ipc::Invoke;

pub fn handler() -> impl Fn(Invoke) -> bool + Send + Sync + 'static {
    tauri::generate_handler![]
}

pub fn setup(_app: &AppHandle) {}

#[cfg(test)]
pub fn export_types(cfg: &ts_rs::Config) -> Result<(), ts_rs::ExportError> {
    <sayso_policy::Settings as ts_rs::TS>::export_all(cfg)
}
