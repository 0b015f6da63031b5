//! The tray icon: how many requests wait, the grants for a time, Confirm Commands, and the mode selector with Sandbox.

use sayso_gate::{Approval, Lasts};
use sayso_policy::{Mode, Platform, Settings};
use tauri::image::Image;
use tauri::menu::{CheckMenuItem, Menu, MenuBuilder, MenuItem, PredefinedMenuItem, Submenu};
use tauri::tray::{TrayIcon, TrayIconBuilder};
use tauri::{AppHandle, Manager, Wry, include_image};

use crate::error::report;
use crate::host::Host;
use crate::{desktop, popup, windows};

const IDLE: Image = include_image!("icons/tray.png");
const WAITING: Image = include_image!("icons/tray-waiting.png");

const MAX_GRANT: usize = 50;

pub struct Tray {
    icon: TrayIcon,
    menu: Items,
    list: Menu<Wry>,
    /// They stand below the first item, and a click revokes one.
    grants: Vec<(Approval, MenuItem<Wry>)>,
}

#[derive(Clone)]
struct Items {
    waiting: MenuItem<Wry>,
    confirm: CheckMenuItem<Wry>,
    selector: Submenu<Wry>,
    modes: Vec<(Mode, CheckMenuItem<Wry>)>,
    sandbox: CheckMenuItem<Wry>,
}

impl Tray {
    pub fn new(app: &AppHandle) -> tauri::Result<Self> {
        let check = |id: &str, text: &str| CheckMenuItem::with_id(app, id, text, true, false, None::<&str>);
        let items = Items {
            waiting: MenuItem::with_id(app, "waiting", count(0), false, None::<&str>)?,
            confirm: check("confirm", "Confirm Commands")?,
            selector: Submenu::new(app, "Mode", true)?,
            modes: (Mode::ALL.iter())
                .map(|&mode| Ok((mode, check(mode.as_str(), name(mode))?)))
                .collect::<tauri::Result<_>>()?,
            sandbox: check("sandbox", "Sandbox")?,
        };
        for (_, item) in &items.modes {
            items.selector.append(item)?;
        }
        items.selector.append_items(&[&PredefinedMenuItem::separator(app)?, &items.sandbox])?;
        let mut menu = MenuBuilder::new(app)
            .item(&items.waiting)
            .separator()
            .items(&[&items.confirm, &items.selector])
            .separator()
            .text("settings", "Settings…");
        if Platform::HOST.is_mac() {
            menu = menu.text("link", "Install the sayso Command…");
        }
        let menu = menu.text("quit", "Quit Sayso").build()?;

        let clicked = items.clone();
        let icon = TrayIconBuilder::new()
            .icon_templated(IDLE)
            .menu(&menu)
            .on_menu_event(move |app, event| report("act on the tray menu", clicked.act(app, &event.id.0)))
            .build(app)?;
        Ok(Self { icon, menu: items, list: menu, grants: Vec::new() })
    }

    /// `machines` are the linked ones among those that wait.
    pub fn show_waiting(&self, waiting: usize, machines: &[String]) -> tauri::Result<()> {
        let from = if machines.is_empty() { String::new() } else { format!(" ({})", machines.join(", ")) };
        self.menu.waiting.set_text(count(waiting) + &from)?;
        self.menu.waiting.set_enabled(waiting > 0)?;
        self.icon.set_icon_templated(Some(if waiting > 0 { WAITING } else { IDLE }))?;
        self.icon.set_tooltip(Some(format!("Sayso: {}{from}", count(waiting).to_lowercase())))?;
        // macOS draws the title beside the icon; elsewhere it is the item's name.
        self.icon.set_title(Some(match waiting {
            _ if !Platform::HOST.is_mac() => "Sayso".to_owned(),
            0 => String::new(),
            _ => waiting.to_string(),
        }))
    }

    pub fn show_grants(&mut self, app: &AppHandle, grants: Vec<Approval>) -> tauri::Result<()> {
        if self.grants.iter().map(|(shown, _)| shown).eq(&grants) {
            return Ok(());
        }
        self.grants.drain(..).try_for_each(|(_, item)| self.list.remove(&item))?;
        for grant in grants {
            let item =
                MenuItem::with_id(app, format!("revoke {}", grant.id), revoking(&grant), true, None::<&str>)?;
            self.list.insert(&item, 1 + self.grants.len())?;
            self.grants.push((grant, item));
        }
        Ok(())
    }

    pub fn show_settings(&self, settings: &Settings) -> tauri::Result<()> {
        self.menu.show(settings)
    }
}

impl Items {
    fn show(&self, settings: &Settings) -> tauri::Result<()> {
        self.confirm.set_checked(settings.confirm_commands)?;
        self.sandbox.set_checked(settings.sandbox.enabled)?;
        let sandboxed = if settings.sandbox.enabled { ", sandboxed" } else { "" };
        self.selector.set_text(format!("Mode: {}{sandboxed}", name(settings.mode)))?;
        self.modes.iter().try_for_each(|(mode, item)| item.set_checked(*mode == settings.mode))
    }

    fn act(&self, app: &AppHandle, id: &str) -> tauri::Result<()> {
        match id {
            "waiting" => popup::focus(app)?,
            "settings" => windows::open_settings(app)?,
            "link" => desktop::link_command(app),
            "quit" => app.exit(0),
            "confirm" => self.save(app, |settings| settings.confirm_commands ^= true),
            "sandbox" => self.save(app, |settings| settings.sandbox.enabled ^= true),
            _ if let Some(Ok(grant)) = id.strip_prefix("revoke ").map(str::parse) => {
                app.state::<Host>().gate.revoke(grant);
            }
            _ => id.parse().into_iter().for_each(|mode| self.save(app, move |settings| settings.mode = mode)),
        }
        Ok(())
    }

    fn save(&self, app: &AppHandle, change: impl Fn(&mut Settings) + Send + 'static) {
        let (app, items) = (app.clone(), self.clone());
        tauri::async_runtime::spawn_blocking(move || {
            let file = app.state::<Host>().inner().gate.settings();
            let saved = file.update(|settings| {
                change(settings);
                Ok::<_, sayso_store::Error>(())
            });
            if let Err(error) = saved {
                desktop::alert(&app, "The setting was not changed", &error.to_string());
            }
            // A click flips the tick by itself, even when nothing was saved.
            report("update the tray", items.show(file.load().policy.settings()));
        });
    }
}

fn revoking(grant: &Approval) -> String {
    let call = grant.call.as_deref().unwrap_or_default();
    let what = sayso_policy::shortened(call, MAX_GRANT);
    let project = grant.project.as_ref().map(|project| format!(" in {}", project.name)).unwrap_or_default();
    let machine = grant.machine.as_ref().map(|machine| format!(" on {machine}")).unwrap_or_default();
    let lasts = match grant.lasts {
        Lasts::Until { time } => {
            let time = jiff::Timestamp::from_millisecond(time.cast_signed()).unwrap_or_default();
            format!("until {}", time.to_zoned(jiff::tz::TimeZone::system()).strftime("%H:%M"))
        }
        Lasts::NextPrompt => "until your next prompt".to_owned(),
        Lasts::UntilQuit => "until Sayso quits".to_owned(),
    };
    // A menu takes a single `&` for the mark of a shortcut.
    format!("Revoke: {what}{project}{machine} ({lasts})").replace('&', "&&")
}

fn name(mode: Mode) -> &'static str {
    match mode {
        Mode::Auto => "Auto",
        Mode::Build => "Build",
        Mode::Plan => "Plan",
    }
}

fn count(waiting: usize) -> String {
    match waiting {
        0 => "Nothing waiting".to_owned(),
        1 => "1 request waiting".to_owned(),
        _ => format!("{waiting} requests waiting"),
    }
}
