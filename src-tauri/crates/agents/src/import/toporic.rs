//! The `permissions` of a Toporic `config.json`.

use std::path::Path;

use sayso_policy::{Settings, Verdict};

use crate::rules::{OwnRules, RuleScope, command_prefix};
use crate::{AgentError, config};

const READS: &str = "auto_approve_reads";
const CLASSIFIER: &str = "enable_llm_classifier";
const COMMANDS: &str = "safe_commands";
const PATHS: &str = "allowed_outside_paths";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Switches {
    reads: Option<bool>,
    classifier: Option<bool>,
}

pub(super) fn read(path: &Path) -> Result<(OwnRules, Switches), AgentError> {
    let file = config::read_json(path)?.ok_or_else(|| AgentError::Missing { path: path.to_owned() })?;
    let permissions = file.get("permissions").and_then(|found| found.as_object());
    let permissions = permissions.ok_or_else(|| AgentError::shape(path, "it has no `permissions` object"))?;
    let switch = |key: &str| {
        let wrong = || AgentError::shape(path, format!("`permissions.{key}` is neither true nor false"));
        permissions.get(key).map(|value| value.as_bool().ok_or_else(wrong)).transpose()
    };
    let switches = Switches { reads: switch(READS)?, classifier: switch(CLASSIFIER)? };

    let mut own = OwnRules { files: vec![path.to_owned()], ..OwnRules::default() };
    for prefix in own.list(path, &file, &format!("/permissions/{COMMANDS}")) {
        own.add(Verdict::Allow, prefix, command_prefix(Verdict::Allow, prefix));
    }
    let paths = own.list(path, &file, &format!("/permissions/{PATHS}"));
    paths.into_iter().for_each(|path| own.allow_outside(path));
    for key in permissions.keys().filter(|key| ![READS, CLASSIFIER, COMMANDS, PATHS].contains(&key.as_str()))
    {
        own.unknown(key, "Sayso has no such setting", RuleScope::Nothing);
    }
    Ok((own, switches))
}

impl Switches {
    pub(super) fn describe(self, current: &Settings) -> Vec<String> {
        let switches = [
            (READS, self.reads, current.auto_approve_reads),
            (CLASSIFIER, self.classifier, current.enable_llm_classifier),
        ];
        let changed = switches.into_iter().filter(|&(_, wanted, now)| wanted == Some(!now));
        changed.map(|(key, _, now)| format!("Turns {key} {}", if now { "off" } else { "on" })).collect()
    }

    pub(super) fn apply(self, settings: &mut Settings) {
        settings.auto_approve_reads = self.reads.unwrap_or(settings.auto_approve_reads);
        settings.enable_llm_classifier = self.classifier.unwrap_or(settings.enable_llm_classifier);
    }
}
