//! The keys that bring the popup into focus. They are held only while a request waits: other
//! programs have them the rest of the time, and on X11 the library polls for as long as it lives.

use std::cell::RefCell;
use std::sync::{Mutex, PoisonError};

use global_hotkey::hotkey::HotKey;
use global_hotkey::{GlobalHotKeyEvent, GlobalHotKeyManager, HotKeyState};
use tauri::{AppHandle, Emitter, Manager};

use super::FocusPopup;
use crate::error::report;
use crate::host::Host;
use crate::labels::SETTINGS;

const ON_WAYLAND: &str = "Sayso cannot take a shortcut on Wayland: bind `sayso-app --focus-popup` to a key in \
    your desktop's settings";

#[derive(Default)]
pub struct ShortcutProblem(Mutex<Option<String>>);

thread_local! {
    static HELD: RefCell<Option<Held>> = const { RefCell::new(None) };
    static TRIED: RefCell<Option<String>> = const { RefCell::new(None) };
}

struct Held(GlobalHotKeyManager, HotKey);

impl Drop for Held {
    fn drop(&mut self) {
        report("release the shortcut", self.0.unregister(self.1));
    }
}

/// Why the shortcut in the settings does nothing.
pub fn shortcut_problem(app: &AppHandle) -> Option<String> {
    app.state::<ShortcutProblem>().0.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

pub fn working_shortcut(app: &AppHandle) -> Option<String> {
    let keys = app.state::<Host>().gate.settings().load().policy.settings().focus_shortcut.clone();
    (!keys.is_empty() && shortcut_problem(app).is_none()).then_some(keys)
}

/// Always call it from the same thread.
pub fn update_shortcut(app: &AppHandle, keys: &str, wanted: bool, focus: FocusPopup) {
    let (handle, keys) = (app.clone(), keys.to_owned());
    let apply = move || apply(&handle, keys, wanted, focus);
    // macOS needs the main thread. On X11 each step blocks for 50 ms, which would delay the popup.
    if sayso_policy::Platform::HOST.is_mac() {
        report("take the shortcut", app.run_on_main_thread(apply))
    } else {
        apply()
    }
}

/// New keys are tried at once, wanted or not, so that Settings can say if they are taken.
fn apply(app: &AppHandle, keys: String, wanted: bool, focus: FocusPopup) {
    let changed = TRIED.replace(Some(keys.clone())).as_ref() != Some(&keys);
    let mut held = HELD.take().filter(|_| !changed);
    if changed || (wanted && held.is_none()) {
        let taken = (!keys.is_empty()).then(|| take(app, &keys, focus)).transpose();
        let problem = taken.as_ref().err().cloned();
        if problem != shortcut_problem(app) {
            *app.state::<ShortcutProblem>().0.lock().unwrap_or_else(PoisonError::into_inner) = problem;
            report("update Settings", app.emit_to(SETTINGS, "settings-changed", ()));
        }
        held = taken.ok().flatten();
    }
    HELD.set(held.filter(|_| wanted));
}

fn take(app: &AppHandle, keys: &str, focus: FocusPopup) -> Result<Held, String> {
    let hotkey: HotKey =
        keys.parse().map_err(|_| format!("`{keys}` is not a shortcut such as `CmdOrCtrl+Alt+Y`"))?;
    if super::is_wayland() {
        return Err(ON_WAYLAND.to_owned());
    }
    let app = app.clone();
    GlobalHotKeyEvent::set_event_handler(Some(move |event: GlobalHotKeyEvent| {
        if event.state == HotKeyState::Pressed {
            report("focus the popup", focus(&app));
        }
    }));
    let manager = GlobalHotKeyManager::new().map_err(|error| error.to_string())?;
    // On X11 our own last hold on the keys ends a moment after it was released.
    let again = |_| manager.register(hotkey);
    manager.register(hotkey).or_else(again).or_else(again).map_err(|error| match error {
        global_hotkey::Error::AlreadyRegistered(_) => format!("another program has taken `{keys}`"),
        error => format!("`{keys}` cannot be used: {error}"),
    })?;
    Ok(Held(manager, hotkey))
}

#[cfg(test)]
mod tests {
    use sayso_policy::{Settings, input};

    use super::HotKey;

    #[test]
    fn the_settings_take_just_the_keys_that_the_desktop_library_does() {
        let keys = "Y KeyY 7 Digit7 F13 F25 ; Semicolon Space PageUp ArrowUp Esc Numpad0 NumAdd MediaPlay IntlRo Key";
        for modifiers in ["CmdOrCtrl+Alt", "control+option", "Super+Ctrl+Shift", "Meta+Alt"] {
            for focus_shortcut in keys.split(' ').map(|key| format!("{modifiers}+{key}")) {
                let works = focus_shortcut.parse::<HotKey>().is_ok();
                let new = Settings { focus_shortcut, ..Settings::default() };
                assert_eq!(
                    input::settings(&Settings::default(), new.clone()).is_ok(),
                    works,
                    "{}",
                    new.focus_shortcut
                );
            }
        }
    }
}
