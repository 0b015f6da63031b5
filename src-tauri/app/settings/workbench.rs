//! Trying a command or a rule out. Nothing here runs a command or saves a rule.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering};

use sayso_gate::{Explanation, Preview};
use sayso_policy::{Policy, Request, Rule, Settings};
use sayso_store::RuleEdit;
use serde::Serialize;
use tauri::ipc::Channel;
use tauri::{AppHandle, Manager, State};
use ts_rs::TS;

use super::work;
use crate::error::Result;
use crate::host::Host;
use crate::windows::SETTINGS;

/// Stands for a project when the person has named none. It need not exist.
const SAMPLE_PROJECT: &str = "my-project";

/// The channel of the one preview that the page still wants.
#[derive(Default)]
pub struct WantedPreview(AtomicU32);

/// How a rule would stand to the rules with another action.
#[derive(Default, Serialize, TS)]
pub struct Overlap {
    /// The earlier ones that would never decide again.
    overrides: Vec<Rule>,
    /// A later one that matches all that it does.
    overridden_by: Option<Rule>,
}

#[tauri::command]
pub async fn explain(app: AppHandle, command: String, project: Option<PathBuf>) -> Result<Explanation> {
    work(app, move |host| {
        let folder = project.unwrap_or_else(|| host.paths.home().join(SAMPLE_PROJECT));
        Ok(host.gate.explain(&Request::bash(command, folder)))
    })
    .await
}

/// Fails as saving would, if the pattern is not valid.
#[tauri::command]
pub async fn check_rule(app: AppHandle, edit: RuleEdit) -> Result<Overlap> {
    work(app, move |host| {
        let (RuleEdit::Add { rule, .. } | RuleEdit::Change { new: rule, .. }) = &edit else {
            return Ok(Overlap::default());
        };
        let rules = rules_after(host, std::slice::from_ref(&edit))?;
        let policy = Policy::new(Settings { rules, ..Settings::default() })?;
        let rules = &policy.settings().rules;
        let pairs =
            rules.iter().zip(policy.shadows()).filter_map(|(earlier, by)| Some((earlier, rules.get(by?)?)));
        let pairs = pairs.filter(|(earlier, later)| earlier.action != later.action);
        Ok(Overlap {
            overrides: pairs.clone().filter(|(_, later)| *later == rule).map(|pair| pair.0.clone()).collect(),
            overridden_by: pairs.filter(|(earlier, _)| *earlier == rule).map(|pair| pair.1.clone()).next(),
        })
    })
    .await
}

/// The past calls that `edits` would change. It stops early once it is no longer wanted.
#[tauri::command]
pub async fn preview_rules(
    app: AppHandle,
    edits: Vec<RuleEdit>,
    progress: Channel<Preview>,
) -> Result<Preview> {
    app.state::<WantedPreview>().0.store(progress.id(), Ordering::Relaxed);
    work(app.clone(), move |host| {
        Ok(host.gate.preview(rules_after(host, &edits)?, |so_far| {
            let wanted = app.state::<WantedPreview>().0.load(Ordering::Relaxed) == progress.id()
                && app.get_webview_window(SETTINGS).is_some()
                && progress.send(so_far.clone()).is_ok();
            if wanted { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?)
    })
    .await
}

#[tauri::command]
pub fn stop_preview(wanted: State<WantedPreview>, channel: u32) {
    // It fails when a later preview has taken over, and that one is to go on.
    let _ = wanted.0.compare_exchange(channel, !channel, Ordering::Relaxed, Ordering::Relaxed);
}

fn rules_after(host: &Host, edits: &[RuleEdit]) -> Result<Vec<Rule>> {
    let mut rules = host.gate.settings().load().policy.settings().rules.clone();
    edits.iter().try_for_each(|edit| edit.apply(&mut rules))?;
    Ok(rules)
}
