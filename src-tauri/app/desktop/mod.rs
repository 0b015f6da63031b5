//! The app's manners outside its windows. The gate works without any of them.

mod autostart;
mod command_link;
mod notification;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
pub mod platform;
mod shortcut;

use std::env;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::mpsc::Receiver;

pub use autostart::{set_start_at_login, starts_at_login};
pub use command_link::link_command;
use sayso_policy::Platform;
use serde::Serialize;
pub use shortcut::{ShortcutProblem, shortcut_problem, working_shortcut};
use tauri::{AppHandle, Manager};
use tauri_plugin_dialog::{DialogExt, MessageDialogKind};
use ts_rs::TS;

use crate::error::report;
use crate::host::Host;
use crate::tray::Tray;

/// Who draws the popup's edge.
#[derive(Clone, Copy, Serialize, TS)]
#[serde(rename_all = "snake_case")]
#[expect(dead_code, reason = "each platform has only some of them")]
pub enum Frame {
    /// The system, with its own close button over the page's top left corner.
    Native,
    /// The page. What it leaves unpainted shows the desktop.
    Rounded,
    /// The page, with no compositor to see through.
    Square,
}

/// Keeps the tray, the shortcut and the notification in step with the gate, at each change.
pub fn follow(app: &AppHandle, changes: &Receiver<()>) {
    let gate = &app.state::<Host>().gate;
    let mut tray = Tray::new(app).map_err(|error| report("show the tray icon", Err(error))).ok();
    let mut notice = notification::Notice::new(app);
    let mut shown = None;
    for () in std::iter::once(()).chain(changes) {
        let (policy, waiting) = (gate.settings().load().policy, gate.waiting());
        if let Some(tray) = &mut tray {
            report("update the tray", tray.show_settings(policy.settings()));
            report("update the tray", tray.show_grants(app, gate.grants()));
            let now = (waiting, Vec::from_iter(gate.waiting_machines()));
            if shown.replace(now.clone()).as_ref() != Some(&now) {
                report("update the tray", tray.show_waiting(waiting, &now.1));
            }
        }
        report("send a notification", notice.update(gate.first().as_deref()));
        shortcut::update(app, &policy.settings().focus_shortcut, waiting > 0);
    }
}

pub fn alert(app: &AppHandle, title: &str, message: &str) {
    app.dialog().message(message).title(title).kind(MessageDialogKind::Error).show(|_| {});
}

/// This program, for something that must find it later.
fn lasting_program() -> Result<PathBuf, sayso_store::Error> {
    let program = sayso_store::resolve(&env::current_exe().unwrap_or_default());
    sayso_store::check_lasting(Platform::HOST, &program).map(|()| program)
}

pub fn has_display() -> bool {
    Platform::HOST.is_mac() || is_set("DISPLAY") || is_wayland()
}

fn is_wayland() -> bool {
    is_set("WAYLAND_DISPLAY")
}

fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|value| !value.is_empty())
}

/// Started at login or from an icon, the app lacks the PATH on which the agents are installed.
/// It starts itself again with that, as changing a running process's environment is unsound.
pub fn adopt_login_path() {
    const ADOPTED: &str = "SAYSO_HAS_LOGIN_PATH";
    if !is_set("TERM")
        && !is_set(ADOPTED)
        && let Ok(program) = env::current_exe()
        && let Some(path) =
            sayso_runner::login_path().filter(|path| Some(path) != env::var_os("PATH").as_ref())
    {
        let error =
            Command::new(program).args(env::args_os().skip(1)).env("PATH", path).env(ADOPTED, "1").exec();
        report("take the login shell's PATH", Err(error));
    }
}
