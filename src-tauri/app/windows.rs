//! The Settings window.

use tauri::{AppHandle, WebviewUrl, WebviewWindowBuilder};

pub const SETTINGS: &str = "settings";

pub fn open_settings(app: &AppHandle) -> tauri::Result<()> {
    WebviewWindowBuilder::new(app, SETTINGS, WebviewUrl::App("index.html".into()))
        .title("Sayso")
        .inner_size(960.0, 680.0)
        .min_inner_size(560.0, 420.0)
        .zoom_hotkeys_enabled(true)
        .build()?;
    Ok(())
}
