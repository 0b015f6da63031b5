//! A notification for when the popup may be out of sight. It can answer nothing, and it leaves the
//! call out, since notifications are kept in a history and shown on a locked screen.

use sayso_gate::Prompt;
use tauri::AppHandle;
use tauri_plugin_notification::{NotificationExt, Result};

use super::{FocusPopup, is_wayland, platform};
use crate::error::report;

pub struct Notice {
    app: AppHandle,
    sent: bool,
}

impl Notice {
    pub fn new(app: &AppHandle, focus: FocusPopup) -> Self {
        let handle = app.clone();
        let clicked = app.notification().on_action(move |_| report("focus the popup", focus(&handle)));
        report("follow notifications", clicked);
        Self { app: app.clone(), sent: false }
    }

    /// One notification stands for the whole queue, and goes with it.
    pub fn update(&mut self, first: Option<&Prompt>) -> Result<()> {
        let notifications = self.app.notification();
        match first {
            // Wayland lets no window keep itself on top.
            Some(prompt) if !self.sent && (is_wayland() || platform::is_full_screen(&self.app)) => {
                self.sent = true;
                let machine = prompt.machine.as_ref().map(|name| format!("On {name}: ")).unwrap_or_default();
                let title = format!("{machine}{} {}", prompt.agent, prompt.title);
                notifications.builder().title(title).body("Sayso is waiting for your answer.").show()
            }
            None if self.sent => {
                self.sent = false;
                platform::withdraw_notifications(&self.app)
            }
            _ => Ok(()),
        }
    }
}
