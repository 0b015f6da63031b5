//! The file that rules are exported to and shared in.

use std::path::Path;

use sayso_policy::{Rule, RuleSet, SETTINGS_VERSION, Settings};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Error, json};

const RULES_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct RulesFile {
    version: u32,
    rules: Vec<Rule>,
}

/// The text of a file that [`parse_rules`] reads, and that a team can commit as `.sayso/rules.json`.
pub fn export_rules(rules: &[Rule]) -> Result<String, Error> {
    json::print(&RulesFile { version: RULES_VERSION, rules: rules.to_vec() })
}

/// The checked rules in `text`. Errors call it `path`.
pub fn parse_rules(text: &str, path: &Path) -> Result<RuleSet, Error> {
    let file: RulesFile = json::parse(text, path, RULES_VERSION)?;
    RuleSet::new(&file.rules).map_err(|error| json::broken_rule(text, path, &error))
}

/// The checked rules of a file that a person imports: one that was exported, or a whole settings file.
pub fn rules_to_import(text: &str, path: &Path) -> Result<Vec<Rule>, Error> {
    let fields = serde_json::from_str::<serde_json::Map<String, Value>>(text).unwrap_or_default();
    if fields.is_empty() || fields.keys().all(|key| key == "version" || key == "rules") {
        return Ok(parse_rules(text, path)?.rules().to_vec());
    }
    if !fields.contains_key("version") && !fields.contains_key("rules") {
        return Err(Error::invalid(
            "this file holds no rules of Sayso's",
            "take one that Sayso exported, or its settings.json; `sayso import` reads an agent's own settings",
        ));
    }
    let Settings { rules, .. } = json::parse(text, path, SETTINGS_VERSION)?;
    RuleSet::new(&rules).map_err(|error| json::broken_rule(text, path, &error))?;
    Ok(rules)
}
