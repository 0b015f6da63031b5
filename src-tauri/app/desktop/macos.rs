//! What Tauri leaves to AppKit. `linux.rs` has the same functions.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError, mpsc};

use objc2::MainThreadMarker;
use objc2::rc::Retained;
use objc2_app_kit::{
    NSApplication, NSApplicationActivationPolicy, NSApplicationPresentationOptions, NSWindow,
    NSWindowCollectionBehavior,
};
use objc2_foundation::NSBundle;
use tauri::{
    ActivationPolicy, App, AppHandle, Builder, LogicalPosition, Manager, TitleBarStyle, WebviewWindow,
    WebviewWindowBuilder, Wry,
};

use super::Frame;
use crate::error::report;
use crate::labels::SETTINGS;

type CrashHandler = fn(&WebviewWindow);

/// By window label: Tauri takes one handler for the whole app.
static CRASH_HANDLERS: Mutex<BTreeMap<String, CrashHandler>> = Mutex::new(BTreeMap::new());

pub fn builder(background: bool) -> Builder<Wry> {
    Builder::default().activate_ignoring_other_apps(!background).on_web_content_process_terminate(|webview| {
        let label = webview.label();
        let handler = CRASH_HANDLERS.lock().unwrap_or_else(PoisonError::into_inner).get(label).copied();
        if let Some((handler, window)) = handler.zip(webview.get_webview_window(label)) {
            handler(&window);
        }
    })
}

/// The bundle starts with no Dock icon, and Tauri would give it one as it launches.
pub fn before_launch(mut app: App, background: bool) -> App {
    if background {
        app.set_activation_policy(ActivationPolicy::Accessory);
    }
    app
}

/// Tauri's own call does nothing here. A binary outside a bundle has no notification centre.
#[expect(deprecated, reason = "Tauri sends them through this interface")]
pub fn withdraw_notifications(_app: &AppHandle) -> tauri_plugin_notification::Result<()> {
    let bundle = NSBundle::mainBundle();
    if bundle.bundlePath().to_string().ends_with(".app") && bundle.bundleIdentifier().is_some() {
        objc2_foundation::NSUserNotificationCenter::defaultUserNotificationCenter()
            .removeAllDeliveredNotifications();
    }
    Ok(())
}

/// Out of the Dock, the app's windows may also appear over another app's full-screen Space.
pub fn show_in_dock(app: &AppHandle, shown: bool) {
    let policy = if shown { ActivationPolicy::Regular } else { ActivationPolicy::Accessory };
    report("change the Dock icon", app.set_activation_policy(policy));
    if shown && let Some(application) = application() {
        application.unhideWithoutActivation();
    }
}

pub fn frame() -> Frame {
    Frame::Native
}

pub fn build_popup(builder: WebviewWindowBuilder<Wry, AppHandle>) -> tauri::Result<WebviewWindow> {
    builder
        .title_bar_style(TitleBarStyle::Overlay)
        .hidden_title(true)
        .traffic_light_position(LogicalPosition::new(16.0, 30.0))
        .build()
}

/// Tauri's `show` would make it the key window, and take the keyboard from Settings.
pub fn show_popup(window: &WebviewWindow) -> tauri::Result<()> {
    let Some((application, native)) = application().zip(native(window)) else { return window.show() };
    application.unhideWithoutActivation();
    // With Settings open the app is in the Dock. It leaves the Dock until the popup is hidden.
    if !application.isActive() && fills_screen(&application) {
        application.setActivationPolicy(NSApplicationActivationPolicy::Accessory);
    }
    native.setCollectionBehavior(
        NSWindowCollectionBehavior::CanJoinAllSpaces | NSWindowCollectionBehavior::FullScreenAuxiliary,
    );
    native.orderFrontRegardless();
    Ok(())
}

pub fn hide_popup(window: &WebviewWindow) -> tauri::Result<()> {
    window.hide()?;
    let Some(application) = application() else { return Ok(()) };
    if window.get_webview_window(SETTINGS).is_some() {
        application.setActivationPolicy(NSApplicationActivationPolicy::Regular);
    } else if application.isActive() {
        // A click on the popup activated the app. Hiding it hands the keyboard back.
        application.hide(None);
    }
    Ok(())
}

pub fn look_after(window: &WebviewWindow, on_crash: CrashHandler) -> tauri::Result<()> {
    CRASH_HANDLERS.lock().unwrap_or_else(PoisonError::into_inner).insert(window.label().to_owned(), on_crash);
    Ok(())
}

/// Whether the active app fills the screen.
pub fn is_full_screen(app: &AppHandle) -> bool {
    let (sender, answer) = mpsc::channel();
    let asked = app.run_on_main_thread(move || {
        let _ = sender.send(application().is_some_and(|application| fills_screen(&application)));
    });
    asked.is_ok() && answer.recv().unwrap_or(false)
}

fn fills_screen(application: &NSApplication) -> bool {
    application.currentSystemPresentationOptions().contains(NSApplicationPresentationOptions::FullScreen)
}

/// `None` off the main thread.
fn application() -> Option<Retained<NSApplication>> {
    MainThreadMarker::new().map(NSApplication::sharedApplication)
}

fn native(window: &WebviewWindow) -> Option<Retained<NSWindow>> {
    let wanted = window.ns_window().ok()?;
    application()?.windows().iter().find(|native| std::ptr::addr_eq(Retained::as_ptr(native), wanted))
}
