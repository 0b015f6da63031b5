//! Builds the UI when it is stale, so that `cargo run` and `cargo install` work by themselves, and
//! turns each window's `commands.txt` into the one permission that `tauri.conf.json` grants it.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;
use std::{env, fs, io};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const UI_SOURCES: &[&str] =
    &["ui/src", "ui/index.html", "ui/popup.html", "ui/vite.config.js", "icons/icon.svg", "package-lock.json"];
const BUILT_UI: &str = "ui/dist/popup.html";
const VITE: &str = "node_modules/vite/bin/vite.js";
const WINDOWS: &[&str] = &["popup", "settings"];

pub fn build() -> Result<()> {
    build_ui()?;
    build_app()
}

fn build_ui() -> Result<()> {
    let mut changed = SystemTime::UNIX_EPOCH;
    for source in UI_SOURCES {
        println!("cargo:rerun-if-changed={source}");
        changed = changed.max(last_change(Path::new(source))?);
    }
    if last_change(Path::new(BUILT_UI)).is_ok_and(|built| built > changed) {
        return Ok(());
    }
    if !Path::new(VITE).exists() {
        run("npm", &["ci", "--include=dev", "--no-audit", "--no-fund"])?;
    }
    run("node", &[VITE, "build", "ui", "--logLevel", "warn"])
}

/// A folder's own time counts too: it is the only trace of a deleted file.
fn last_change(path: &Path) -> io::Result<SystemTime> {
    let mut newest = path.metadata()?.modified()?;
    if path.is_dir() {
        for entry in path.read_dir()? {
            newest = newest.max(last_change(&entry?.path())?);
        }
    }
    Ok(newest)
}

fn run(program: &str, args: &[&str]) -> Result<()> {
    const HELP: &str =
        "help: Sayso's windows are built with Node.js 20.19+ or 22.12+ and npm, from https://nodejs.org";
    match Command::new(program).args(args).stdout(io::stderr()).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("`{program} {}` failed ({status})\n{HELP}", args.join(" ")).into()),
        Err(error) => Err(format!("cannot start `{program}`: {error}\n{HELP}").into()),
    }
}

fn build_app() -> Result<()> {
    let mut permissions = String::new();
    for window in WINDOWS {
        let list = format!("src-tauri/app/{window}/commands.txt");
        println!("cargo:rerun-if-changed={list}");
        let commands = fs::read_to_string(list)?;
        let commands: Vec<&str> = commands.split_whitespace().collect();
        permissions +=
            &format!("[[permission]]\nidentifier = \"{window}-commands\"\ncommands.allow = {commands:?}\n");
    }
    let file = PathBuf::from(env::var("OUT_DIR")?).join("windows.toml");
    fs::write(&file, permissions)?;
    // Tauri takes a glob, and the build folder may have a bracket in its name.
    let pattern = file.to_string_lossy().replace('[', "[[]").leak();
    let manifest = tauri_build::AppManifest::new().permissions_path_pattern(pattern);
    Ok(tauri_build::try_build(tauri_build::Attributes::new().app_manifest(manifest))?)
}
