//! `sayso-app`: hosts the gate, with a popup to ask in, a Settings window and a tray icon.

mod error;
#[cfg(test)]
mod generated_types;
mod settings;
mod windows;

fn main() -> tauri::Result<()> {
    tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .invoke_handler(settings::handler())
        .setup(|app| {
            settings::setup(app.handle());
            Ok(windows::open_settings(app.handle())?)
        })
        .run(tauri::generate_context!())
}
