//! Brings rules over into the settings, after showing what would change.

use std::path::{Path, PathBuf};

use sayso_policy::{Rule, Settings, Verdict, visible};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Skipped, toporic};
use crate::{Agent, AgentError, Machine};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ImportSource {
    Agent { agent: Agent },
    Toporic { path: PathBuf },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct ImportPreview {
    /// The files that were read.
    pub files: Vec<PathBuf>,
    /// Those that the settings lack, in the order that keeps their meaning.
    pub rules: Vec<Rule>,
    /// The other changes, in words.
    pub settings: Vec<String>,
    pub skipped: Vec<Skipped>,
    #[serde(skip)]
    outside_paths: Vec<String>,
    #[serde(skip)]
    switches: toporic::Switches,
}

/// A project's rules are brought over for that project alone.
pub fn preview_import(
    machine: &Machine,
    source: &ImportSource,
    project: Option<&Path>,
    current: &Settings,
) -> Result<ImportPreview, AgentError> {
    let (own, switches) = match source {
        ImportSource::Agent { agent } => {
            (agent.adapter().rules(machine, project), toporic::Switches::default())
        }
        ImportSource::Toporic { path } => toporic::read(path)?,
    };
    if let Some(error) = own.errors.into_iter().next() {
        return Err(error);
    }
    // Of two equal rules the later one decides.
    let mut rules = missing(own.rules.into_iter().rev(), &current.rules);
    rules.reverse();
    let outside_paths = missing(own.outside_paths, &current.allowed_outside_paths);
    let mut settings = switches.describe(current);
    settings
        .extend(outside_paths.iter().map(|path| format!("Adds {} to allowed_outside_paths", visible(path))));
    let skipped = own.skipped.into_iter().map(|(skipped, _)| skipped).collect();
    Ok(ImportPreview { files: own.files, rules, settings, skipped, outside_paths, switches })
}

impl ImportPreview {
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.rules.is_empty() && self.settings.is_empty()
    }

    /// No Deny or Ask that is already there loses ground, and the imported Denies hold against
    /// the Allows that are.
    pub fn apply(&self, settings: &mut Settings) {
        let mut middle = missing(self.rules.iter().cloned(), &settings.rules);
        let closing = middle.iter().rev().take_while(|rule| rule.action == Verdict::Deny).count();
        let denies = middle.split_off(middle.len() - closing);
        let opening = middle.iter().take_while(|rule| rule.action == Verdict::Allow).count();
        let allows: Vec<Rule> = middle.drain(..opening).collect();

        let rules = &mut settings.rules;
        let weakest = middle.iter().map(|rule| rule.action).min().unwrap_or(Verdict::Deny);
        let place = rules.iter().position(|rule| rule.action > weakest).unwrap_or(rules.len());
        rules.splice(place..place, middle);
        rules.splice(..0, allows);
        rules.extend(denies);

        let paths = missing(self.outside_paths.iter().cloned(), &settings.allowed_outside_paths);
        settings.allowed_outside_paths.extend(paths);
        self.switches.apply(settings);
    }
}

/// The first of each that is not among `present`.
fn missing<T: Serialize>(items: impl IntoIterator<Item = T>, present: &[T]) -> Vec<T> {
    let key = |item: &T| serde_json::to_string(item).unwrap_or_default();
    let mut seen: std::collections::HashSet<String> = present.iter().map(key).collect();
    items.into_iter().filter(|item| seen.insert(key(item))).collect()
}
