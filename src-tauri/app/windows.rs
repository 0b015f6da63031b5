//! What both windows have in common, and the Settings window, which exists only while it is open.

use sayso_store::Paths;
use tauri::plugin::TauriPlugin;
use tauri::{AppHandle, Manager, WebviewUrl, WebviewWindowBuilder, WindowEvent, Wry};
use tauri_plugin_window_state::{AppHandleExt, StateFlags};

use crate::desktop::platform;
use crate::error::report;
use crate::host::Host;
use crate::labels::{POPUP, SETTINGS};

const PLACE: StateFlags = StateFlags::SIZE.union(StateFlags::POSITION).union(StateFlags::MAXIMIZED);

/// A window that shows one of our pages, and cannot be led to any other.
pub fn builder<'a>(app: &'a AppHandle, label: &str, page: &str) -> WebviewWindowBuilder<'a, Wry, AppHandle> {
    WebviewWindowBuilder::new(app, label, WebviewUrl::App(page.into()))
        // Inside the folder that the guards and the sandbox protect.
        .data_directory(app.state::<Host>().paths.data().join("webview"))
        .on_navigation(|url| url.scheme() == "tauri")
        .disable_drag_drop_handler()
        .zoom_hotkeys_enabled(true)
}

pub fn remembered_place(paths: &Paths) -> TauriPlugin<Wry> {
    tauri_plugin_window_state::Builder::new()
        .with_filename(paths.data().join("window.v1.json").to_string_lossy())
        .with_state_flags(PLACE)
        .with_denylist(&[POPUP])
        .build()
}

pub fn open_settings(app: &AppHandle) -> tauri::Result<()> {
    platform::show_in_dock(app, true);
    if let Some(window) = app.get_webview_window(SETTINGS) {
        window.unminimize()?;
        return window.set_focus();
    }
    let window = builder(app, SETTINGS, "index.html")
        .title("Sayso")
        .inner_size(1040.0, 720.0)
        .min_inner_size(520.0, 400.0)
        .prevent_overflow()
        .center()
        .build()?;
    let app = app.clone();
    window.on_window_event(move |event| {
        if matches!(event, WindowEvent::Destroyed) {
            app.state::<Host>().gate.end_trials();
            platform::show_in_dock(&app, false);
            report("remember the window's place", app.save_window_state(PLACE));
        }
    });
    platform::look_after(&window, |window| report("close the crashed window", window.destroy()))?;
    window.set_focus()
}
