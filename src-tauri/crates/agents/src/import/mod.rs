//! Brings rules over into the settings, after showing what would change.

mod toporic;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use sayso_policy::{EditError, Merged, Rule, Settings, input, merge, redact, visible};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Agent, AgentError, Machine, Skipped};

const SECRET: &str = "it seems to hold a secret, and Sayso keeps none in its settings";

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
    /// With those that the settings have, which keep the others in order.
    #[serde(skip)]
    imported: Vec<Rule>,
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
    let mut skipped: Vec<Skipped> = own.skipped.into_iter().map(|(skipped, _)| skipped).collect();
    let (secret, rules): (Vec<_>, Vec<_>) = own.rules.into_iter().partition(holds_secret);
    let (secret_paths, paths): (Vec<_>, Vec<_>) =
        own.outside_paths.into_iter().partition(|path| is_secret(path));
    skipped.extend(secret.iter().map(words).chain(secret_paths).map(|text| Skipped::new(&text, SECRET)));
    let merged = merged(&current.rules, &rules)?;
    let flawed = merged.placed.iter().filter_map(|rule| Some((words(rule), input::rule_flaw(rule)?)));
    let mut flaws: Vec<_> = flawed.collect();
    let paths: Vec<String> = (paths.into_iter())
        .filter_map(|path| input::outside_path(&path).map_err(|flaw| flaws.push((path, flaw))).ok())
        .collect();
    skipped.extend(flaws.iter().map(|(text, flaw)| Skipped::new(text, &format!("{flaw}: {}", flaw.help))));
    skipped.extend(merged.outranked.iter().map(|(rule, winner)| {
        let reason = format!(
            "where `{}` also matches, that rule wins: any other order could weaken a Deny or Ask",
            words(winner)
        );
        Skipped::new(&words(rule), &reason)
    }));
    let outside_paths = missing(paths, &current.allowed_outside_paths);
    let mut settings = switches.describe(current);
    settings
        .extend(outside_paths.iter().map(|path| format!("Adds {} to allowed_outside_paths", visible(path))));
    Ok(ImportPreview {
        files: own.files,
        rules: merged.placed,
        settings,
        skipped,
        imported: rules,
        outside_paths,
        switches,
    })
}

fn merged(present: &[Rule], imported: &[Rule]) -> Result<Merged, sayso_store::Error> {
    Ok(merge(present, imported).map_err(EditError::from)?)
}

fn key(item: &impl Serialize) -> String {
    serde_json::to_string(item).unwrap_or_default()
}

fn is_secret(text: &str) -> bool {
    redact(text) != text
}

fn holds_secret(rule: &Rule) -> bool {
    is_secret(&rule.pattern) || is_secret(&key(&rule.args)) || rule.reason.as_deref().is_some_and(is_secret)
}

fn words(rule: &Rule) -> String {
    format!("{} {} {}", rule.action, rule.kind, rule.pattern)
}

impl ImportPreview {
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.rules.is_empty() && self.settings.is_empty()
    }

    /// No Deny or Ask that is already there loses ground, and the imported ones hold against the
    /// Allows that are, unless `skipped` names them.
    pub fn apply(&self, settings: &mut Settings) -> Result<(), sayso_store::Error> {
        settings.rules = merged(&settings.rules, &self.imported)?.list;
        let paths = missing(self.outside_paths.iter().cloned(), &settings.allowed_outside_paths);
        settings.allowed_outside_paths.extend(paths);
        self.switches.apply(settings);
        Ok(())
    }
}

/// The first of each that is not among `present`.
fn missing(paths: impl IntoIterator<Item = String>, present: &[String]) -> Vec<String> {
    let mut seen: HashSet<String> = present.iter().cloned().collect();
    paths.into_iter().filter(|path| seen.insert(path.clone())).collect()
}
