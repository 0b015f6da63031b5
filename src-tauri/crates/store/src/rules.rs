//! The file that rules are exported to and shared in.

use std::path::Path;

use sayso_policy::{Rule, RuleSet};
use serde::{Deserialize, Serialize};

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
