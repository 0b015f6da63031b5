//! The way from the gate's events to the windows and the desktop.

use std::sync::mpsc::{self, Receiver};
use std::thread;

use sayso_gate::{Event, Gate};
use tauri::{AppHandle, Emitter, Manager};
use tokio::signal::unix::{SignalKind, signal};

use crate::error::report;
use crate::host::Host;
use crate::labels::SETTINGS;
use crate::tray::Tray;
use crate::{desktop, popup, windows};

pub fn follow(app: &AppHandle, events: Receiver<Event>) {
    quit_on_signals(app);

    // The desktop has a thread of its own: a slow tray or session bus must not hold the popup up.
    let (wake_desktop, changes) = mpsc::sync_channel(1);
    let handle = app.clone();
    thread::spawn(move || update_desktop(&handle, &changes));

    let (wake_test, saves) = mpsc::sync_channel(1);
    let gate = app.state::<Host>().gate.clone();
    thread::spawn(move || test_sandbox(&gate, &saves));

    let app = app.clone();
    thread::spawn(move || {
        for event in events {
            if event == Event::Settings {
                let _ = wake_test.try_send(());
            }
            if matches!(event, Event::Waiting | Event::Settings | Event::Approvals) {
                let _ = wake_desktop.try_send(());
            }
            let handle = app.clone();
            let _ = app.run_on_main_thread(move || report("update a window", show(&handle, event)));
        }
    });
}

/// Keeps the tray, the shortcut and the notification in step with the gate, at each change.
fn update_desktop(app: &AppHandle, changes: &Receiver<()>) {
    let gate = &app.state::<Host>().gate;
    let mut tray = Tray::new(app).map_err(|error| report("show the tray icon", Err(error))).ok();
    let mut notice = desktop::Notice::new(app, popup::focus);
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
        desktop::update_shortcut(app, &policy.settings().focus_shortcut, waiting > 0, popup::focus);
    }
}

/// Tests the sandbox when it is first turned on, and after an upgrade.
fn test_sandbox(gate: &Gate, saves: &Receiver<()>) {
    for () in std::iter::once(()).chain(saves) {
        if gate.settings().load().policy.settings().sandbox.enabled {
            report("rely on the sandbox", sayso_runner::self_test::test_once(gate.paths()));
        }
    }
}

fn show(app: &AppHandle, event: Event) -> tauri::Result<()> {
    match event {
        Event::Waiting => popup::refresh(app).and(app.emit_to(SETTINGS, "gate-changed", ())),
        Event::Approvals | Event::Remotes => app.emit_to(SETTINGS, "gate-changed", ()),
        Event::Activity => app.emit_to(SETTINGS, "activity-changed", ()),
        Event::Settings => popup::rules_changed(app).and(app.emit_to(SETTINGS, "settings-changed", ())),
        Event::OpenSettings => windows::open_settings(app),
        Event::FocusPopup => popup::focus(app),
    }
}

/// So that logging out and Ctrl+C refuse what waits, as Quit does.
fn quit_on_signals(app: &AppHandle) {
    for kind in [SignalKind::terminate(), SignalKind::interrupt()] {
        let app = app.clone();
        tauri::async_runtime::spawn(async move {
            if let Ok(mut signals) = signal(kind) {
                signals.recv().await;
                app.state::<Host>().gate.stop();
                app.exit(0);
            }
        });
    }
}
