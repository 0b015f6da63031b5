//! Starting in the background at login: an XDG autostart entry, or a launch agent on macOS.

use auto_launch::{AutoLaunch, AutoLaunchBuilder, MacOSLaunchMode};
use sayso_policy::Platform;
use tauri::{AppHandle, Manager};

use crate::error::Result;

pub fn starts_at_login(app: &AppHandle) -> Result<bool> {
    Ok(entry(app)?.is_enabled()?)
}

pub fn set_start_at_login(app: &AppHandle, start: bool) -> Result<()> {
    let entry = entry(app)?;
    if start {
        super::lasting_program()?;
    }
    Ok(if start { entry.enable() } else { entry.disable() }?)
}

fn entry(app: &AppHandle) -> Result<AutoLaunch> {
    let program = tauri::process::current_binary(&app.env())?;
    let program = program.to_string_lossy();
    Ok(AutoLaunchBuilder::new()
        .set_app_name(&app.package_info().name)
        .set_app_path(&if Platform::HOST.is_mac() { program.into_owned() } else { exec_word(&program) })
        .set_args(&["--background"])
        .set_macos_launch_mode(MacOSLaunchMode::LaunchAgent)
        .build()?)
}

/// One word of a desktop entry's `Exec`, which is unescaped twice: as a value, then as a command.
fn exec_word(path: &str) -> String {
    let escaped = ['"', '`', '$']
        .iter()
        .fold(path.replace('\\', r"\\\\"), |text, special| text.replace(*special, &format!(r"\\{special}")));
    format!("\"{}\"", escaped.replace('%', "%%"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_awkward_path_stays_one_word() {
        assert_eq!(
            super::exec_word("/opt/my apps/$5 100%/sayso-app"),
            r#""/opt/my apps/\\$5 100%%/sayso-app""#
        );
    }
}
