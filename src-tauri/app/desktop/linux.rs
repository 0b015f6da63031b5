//! What Tauri leaves to GTK, WebKitGTK and X11. `macos.rs` has the same functions.

use gtk::prelude::{GtkWindowExt, WidgetExt};
use tauri::{App, AppHandle, Builder, WebviewWindow, WebviewWindowBuilder, Wry};
use tauri_plugin_notification::NotificationExt;
use webkit2gtk::{HardwareAccelerationPolicy, SettingsExt, WebViewExt};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt};

use super::Frame;

pub fn builder(_background: bool) -> Builder<Wry> {
    Builder::default()
}

pub fn before_launch(app: App, _background: bool) -> App {
    app
}

pub fn withdraw_notifications(app: &AppHandle) -> tauri_plugin_notification::Result<()> {
    app.notification().remove_all_active()
}

pub fn show_in_dock(_app: &AppHandle, _shown: bool) {}

pub fn frame() -> Frame {
    let composited = gtk::gdk::Screen::default().is_some_and(|screen| screen.is_composited());
    if composited { Frame::Rounded } else { Frame::Square }
}

pub fn build_popup(builder: WebviewWindowBuilder<Wry, AppHandle>) -> tauri::Result<WebviewWindow> {
    let window = builder.decorations(false).transparent(true).build()?;
    let native = window.gtk_window()?;
    // It takes the keyboard when it is clicked or asked to, never by appearing.
    native.set_focus_on_map(false);
    native.set_accept_focus(true);
    native.realize();
    Ok(window)
}

pub fn show_popup(window: &WebviewWindow) -> tauri::Result<()> {
    // A window manager forgets both when a window is hidden.
    window.set_always_on_top(true)?;
    window.set_visible_on_all_workspaces(true)?;
    // After a click in the window, GDK would have the next showing take the keyboard. Only a change
    // of this flag makes it forget that click.
    if let Some(native) = window.gtk_window()?.window() {
        native.set_focus_on_map(true);
        native.set_focus_on_map(false);
    }
    window.show()
}

pub fn hide_popup(window: &WebviewWindow) -> tauri::Result<()> {
    window.hide()
}

pub fn look_after(window: &WebviewWindow, on_crash: fn(&WebviewWindow)) -> tauri::Result<()> {
    let crashed = window.clone();
    window.with_webview(move |webview| {
        // These pages need no GPU. Starting it delays the first popup, and with some drivers it stays blank.
        if let Some(settings) = WebViewExt::settings(&webview.inner()) {
            settings.set_hardware_acceleration_policy(HardwareAccelerationPolicy::Never);
        }
        webview.inner().connect_web_process_terminated(move |_, _| on_crash(&crashed));
    })
}

/// Whether the active window fills the screen, which may put it above the popup.
pub fn is_full_screen(_app: &AppHandle) -> bool {
    let asked = || {
        let (server, screen) = x11rb::connect(None).ok()?;
        let atom = |name: &str| Some(server.intern_atom(true, name.as_bytes()).ok()?.reply().ok()?.atom);
        let property = |window, name| {
            let reply = server.get_property(false, window, atom(name)?, AtomEnum::ANY, 0, 64).ok()?.reply();
            Some(reply.ok()?.value32()?.collect::<Vec<u32>>())
        };
        let active = *property(server.setup().roots.get(screen)?.root, "_NET_ACTIVE_WINDOW")?.first()?;
        Some(property(active, "_NET_WM_STATE")?.contains(&atom("_NET_WM_STATE_FULLSCREEN")?))
    };
    asked().unwrap_or(false)
}
