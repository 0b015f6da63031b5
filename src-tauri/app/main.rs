//! `sayso-app`: hosts the gate, with a popup to ask in, a Settings window and a tray icon.

mod desktop;
mod error;
mod events;
#[cfg(test)]
mod generated_types;
mod host;
mod labels;
mod popup;
mod settings;
mod tray;
mod windows;

use std::error::Error;
use std::process::ExitCode;
use std::sync::mpsc::{self, Receiver};

use clap::Parser;
use sayso_gate::{Event, Gate, Signal, StartError};
use sayso_store::Paths;
use tauri::{Manager, RunEvent};

use crate::host::Host;

/// Hosts Sayso's gate, and asks in a popup. If it is already running, opens its Settings.
#[derive(Debug, Parser)]
#[command(name = "sayso-app", version)]
struct Options {
    /// Do not open Settings
    #[arg(long)]
    background: bool,
    /// Give the keyboard to the waiting request. Bind this to a key on Wayland
    #[arg(long, conflicts_with = "background")]
    focus_popup: bool,
}

fn main() -> ExitCode {
    error::log_panics();
    match start(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            error::tell(&format!("error: {error}"));
            ExitCode::FAILURE
        }
    }
}

fn start(options: &Options) -> Result<(), Box<dyn Error>> {
    let paths = Paths::from_env()?;
    if options.focus_popup {
        return tell_running_app(&paths, Signal::FocusPopup);
    }
    if !desktop::has_display() {
        return Err("there is no display\nhelp: `sayso serve` asks in a terminal".into());
    }
    desktop::adopt_login_path();

    let (sender, events) = mpsc::channel();
    let on_event = move |event| sender.send(event).unwrap_or_default();
    match Gate::start(paths.clone(), on_event) {
        Ok(gate) => Ok(run(Host { paths, gate }, events, options.background)?),
        Err(StartError::AlreadyRunning) if options.background => Ok(()),
        Err(StartError::AlreadyRunning) => tell_running_app(&paths, Signal::OpenSettings),
        Err(error) => Err(error.into()),
    }
}

fn tell_running_app(paths: &Paths, signal: Signal) -> Result<(), Box<dyn Error>> {
    if sayso_gate::signal(paths, signal)? { Ok(()) } else { Err("Sayso is not running".into()) }
}

fn run(host: Host, events: Receiver<Event>, background: bool) -> tauri::Result<()> {
    let (popup_commands, settings_commands) = (popup::handler(), settings::handler());
    let app = desktop::platform::builder(background)
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_notification::init())
        .plugin(windows::remembered_place(&host.paths))
        .manage(host)
        .manage(popup::Popup::default())
        .manage(desktop::ShortcutProblem::default())
        .invoke_handler(move |invoke| match invoke.message.webview_ref().label() {
            labels::POPUP => popup_commands(invoke),
            _ => settings_commands(invoke),
        })
        .setup(move |app| {
            let app = app.handle();
            settings::setup(app);
            popup::create(app)?;
            if background {
                desktop::platform::show_in_dock(app, false);
            } else {
                windows::open_settings(app)?;
            }
            events::follow(app, events);
            Ok(())
        })
        .build(tauri::generate_context!())?;
    desktop::platform::before_launch(app, background).run(|app, event| match event {
        RunEvent::Exit => app.state::<Host>().gate.stop(),
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => error::report("open Settings", windows::open_settings(app)),
        _ => {}
    });
    Ok(())
}
