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

pub use autostart::{set_start_at_login, starts_at_login};
pub use command_link::link_command;
pub use notification::Notice;
use sayso_policy::Platform;
use serde::Serialize;
pub use shortcut::{ShortcutProblem, shortcut_problem, update_shortcut, working_shortcut};
use tauri::AppHandle;
use tauri_plugin_dialog::{DialogExt, MessageDialogKind};
use ts_rs::TS;

use crate::error::report;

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

/// Gives the keyboard to the popup.
pub type FocusPopup = fn(&AppHandle) -> tauri::Result<()>;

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
