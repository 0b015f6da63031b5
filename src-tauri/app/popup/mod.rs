//! The popup, which shows one waiting request. It is made once, and hidden while none waits.
//!
//! The page is sent a request, lays it out unseen and reports its size; only then is it shown.

mod arming;
mod commands;
mod window;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arming::Arming;
#[cfg(test)]
pub use commands::export_types;
pub use commands::handler;
use sayso_gate::{Answer, Prompt};
use serde::Serialize;
use tauri::ipc::Channel;
use tauri::{AppHandle, Manager, WebviewWindow, WindowEvent};
use ts_rs::TS;

use crate::desktop::{self, platform};
use crate::error::report;
use crate::host::Host;
use crate::labels::POPUP;

/// A request that crashes the page this often is refused, so that the next can be shown.
const MAX_CRASHES: u32 = 3;

#[derive(Default)]
pub struct Popup(Mutex<State>);

#[derive(Default)]
struct State {
    page: Page,
    arming: Arming,
    /// Kept here because the window itself is hidden only some time after it is told to be.
    shown: bool,
    /// Since the page last painted.
    crashes: u32,
    previews: u64,
    /// What the person has typed for the agent, with the request that it is for.
    note: Option<(u32, String)>,
}

impl State {
    fn next_preview(&mut self) -> u64 {
        self.previews += 1;
        self.previews
    }

    /// A preview is dropped when its request goes, or a newer one starts.
    fn wants_preview(&self, id: u32, run: u64) -> bool {
        self.arming.request() == Some(id) && self.previews == run
    }
}

#[derive(Default)]
enum Page {
    #[default]
    Loading,
    Ready(Channel<PopupUpdate>),
    Crashed,
}

#[derive(Clone, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum PopupUpdate {
    Request {
        prompt: Arc<Prompt>,
        waiting: usize,
        /// The keys that focus the popup, if any do.
        shortcut: Option<String>,
    },
    Count {
        waiting: usize,
    },
    /// The rules have changed, and with them what "Always allow" would do.
    Rules,
    Empty,
}

fn state(app: &AppHandle) -> MutexGuard<'_, State> {
    app.state::<Popup>().inner().0.lock().unwrap_or_else(PoisonError::into_inner)
}

fn window(app: &AppHandle) -> tauri::Result<WebviewWindow> {
    app.get_webview_window(POPUP).ok_or(tauri::Error::WindowNotFound)
}

pub fn create(app: &AppHandle) -> tauri::Result<()> {
    let window = window::create(app)?;
    let app = app.clone();
    window.on_window_event(move |event| {
        if let WindowEvent::CloseRequested { api, .. } = event {
            api.prevent_close();
            let state = state(&app);
            if let Some(id) = state.arming.request() {
                let note = state.note.as_ref().filter(|(request, _)| *request == id);
                skip(&app, id, note.map(|(_, note)| note.as_str()));
            }
        }
    });
    platform::look_after(&window, |window| report("restore the popup", crashed(window.app_handle())))
}

/// Brings the page in line with the gate. For the main thread, which keeps the updates in order.
pub fn refresh(app: &AppHandle) -> tauri::Result<()> {
    let gate = &app.state::<Host>().gate;
    let (first, waiting) = (gate.first(), gate.waiting());
    let mut state = state(app);
    let Some(prompt) = first else {
        (state.arming, state.shown) = (Arming::Nothing, false);
        if let Page::Ready(page) = &state.page {
            page.send(PopupUpdate::Empty)?;
        }
        drop(state);
        return platform::hide_popup(&window(app)?);
    };
    match &state.page {
        Page::Loading => Ok(()),
        Page::Crashed => {
            state.page = Page::Loading;
            drop(state);
            window(app)?.reload()
        }
        Page::Ready(page) if state.arming.request() == Some(prompt.id) => {
            page.send(PopupUpdate::Count { waiting })
        }
        Page::Ready(page) => {
            let id = prompt.id;
            page.send(PopupUpdate::Request { prompt, waiting, shortcut: desktop::working_shortcut(app) })?;
            state.arming = Arming::Sent(id);
            Ok(())
        }
    }
}

pub fn rules_changed(app: &AppHandle) -> tauri::Result<()> {
    match &state(app).page {
        Page::Ready(page) => page.send(PopupUpdate::Rules),
        Page::Loading | Page::Crashed => Ok(()),
    }
}

pub fn focus(app: &AppHandle) -> tauri::Result<()> {
    if !state(app).shown {
        return Ok(());
    }
    let window = window(app)?;
    // Cmd+H hides it with the whole app, and a hidden window takes no focus.
    if !window.is_visible()? {
        platform::show_popup(&window)?;
    }
    window.unminimize()?;
    window.set_focus()
}

/// What waits goes on waiting, and is shown in a new page.
fn crashed(app: &AppHandle) -> tauri::Result<()> {
    let mut state = state(app);
    (state.page, state.arming) = (Page::Crashed, Arming::Nothing);
    state.crashes += 1;
    let hopeless = app.state::<Host>().gate.first().filter(|_| state.crashes >= MAX_CRASHES);
    drop(state);
    match hopeless {
        // The gate's next event refreshes.
        Some(prompt) => {
            skip(app, prompt.id, Some("Sayso could not show this request to the person."));
            Ok(())
        }
        None => refresh(app),
    }
}

fn skip(app: &AppHandle, id: u32, note: Option<&str>) {
    let (gate, note) = (app.state::<Host>().gate.clone(), note.map(str::to_owned));
    // It fails only if the request has already gone.
    tauri::async_runtime::spawn_blocking(move || gate.answer(id, Answer::Skip { note }));
}
