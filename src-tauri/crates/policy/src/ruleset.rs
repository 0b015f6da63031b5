//! An ordered list of rules, checked and ready to match.

use crate::Rule;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("rule {number} {problem}")]
pub struct RuleError {
    /// Counts from 1.
    pub number: usize,
    pub problem: String,
    pub help: &'static str,
}

#[derive(Debug, Default)]
pub struct RuleSet {
    rules: Vec<Rule>,
}

impl RuleSet {
    pub fn new(rules: &[Rule]) -> Result<Self, RuleError> {
        match rules.iter().position(|rule| rule.pattern.trim().is_empty()) {
            Some(index) => Err(RuleError {
                number: index + 1,
                problem: "has an empty pattern".to_owned(),
                help: "write a command, such as `git push --force`",
            }),
            None => Ok(Self { rules: rules.to_vec() }),
        }
    }

    #[must_use]
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }
}
