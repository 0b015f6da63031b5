//! Puts the `sayso` inside the macOS bundle on PATH. A link keeps working after an upgrade.

use std::io;
use std::process::Command;

use tauri::AppHandle;

/// The path comes as an argument, so nothing in it is read as AppleScript or shell.
const SCRIPT: &str = r#"on run {program}
    try
        do shell script "mkdir -p /usr/local/bin && ln -sf " & quoted form of program & " /usr/local/bin/sayso" with prompt "Sayso will add /usr/local/bin/sayso." with administrator privileges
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
    let output = Command::new("/usr/bin/osascript").args(["-e", SCRIPT]).arg(program).output()?;
    output
        .status
        .success()
        .then_some(())
        .ok_or_else(|| io::Error::other(String::from_utf8_lossy(&output.stderr)))
}
