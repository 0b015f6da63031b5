//! Puts the `sayso` and `sayso-hook` inside the macOS bundle on PATH. A link keeps working after an upgrade.

use std::io;
use std::process::Command;

use tauri::AppHandle;

/// The paths come as arguments, so nothing in them is read as AppleScript or shell.
const SCRIPT: &str = r#"on run {program, hookProgram}
    try
        do shell script "mkdir -p /usr/local/bin && ln -sf " & quoted form of program & " " & quoted form of hookProgram & " /usr/local/bin/" with prompt "Sayso will add sayso and sayso-hook to /usr/local/bin." with administrator privileges
    on error number -128 -- The person cancelled.
    end try
end run"#;

pub fn link_command(app: &AppHandle) {
    let app = app.clone();
    tauri::async_runtime::spawn_blocking(move || {
        if let Err(error) = link() {
            super::alert(&app, "The sayso command was not installed", &error.to_string());
        }
    });
}

fn link() -> io::Result<()> {
    let program = super::lasting_program()
        .map_err(|error| io::Error::other(format!("{error}: {}", error.help().unwrap_or_default())))?
        .with_file_name("sayso");
    let hook = program.with_file_name(sayso_wire::relay::PROGRAM);
    let output = Command::new("/usr/bin/osascript").args(["-e", SCRIPT]).args([program, hook]).output()?;
    output
        .status
        .success()
        .then_some(())
        .ok_or_else(|| io::Error::other(String::from_utf8_lossy(&output.stderr)))
}
