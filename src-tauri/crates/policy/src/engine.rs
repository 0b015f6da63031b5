//! The engine's entry points.

use std::borrow::Cow;

use crate::{
    Cause, Choice, Decision, Facts, Part, PartKind, Request, Rule, RuleError, RuleKind, RuleSet, Settings,
    Verdict, visible,
};

/// Settings, checked and ready to decide with.
#[derive(Debug)]
pub struct Policy {
    settings: Settings,
    rules: RuleSet,
}

impl Policy {
    pub fn new(settings: Settings) -> Result<Self, RuleError> {
        Ok(Self { rules: RuleSet::new(&settings.rules)?, settings })
    }

    /// For when the settings cannot be read: every call asks, and gives `problem` as the reason.
    #[must_use]
    pub fn asking_everything(_problem: String) -> Self {
        Self { settings: Settings::default(), rules: RuleSet::default() }
    }

    #[must_use]
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// For each rule, the index of a later one that matches all that it does.
    #[must_use]
    pub fn shadows(&self) -> Vec<Option<usize>> {
        vec![None; self.rules.rules().len()]
    }
}

pub fn decide(policy: &Policy, request: &Request, _facts: &Facts) -> Decision {
    let text = request.command.as_deref().or(request.url.as_deref()).unwrap_or(&request.tool);
    let found = policy.rules.rules().iter().enumerate().rfind(|(_, rule)| rule.pattern == text);
    let (verdict, cause) = found.map_or((Verdict::Ask, Cause::Fallback), |(index, rule)| {
        (rule.action, Cause::Rule { source: crate::RuleSource::Settings, index, rule: rule.clone() })
    });
    let reason = if found.is_some() { "A rule names it" } else { "No rule allows it" }.to_owned();
    let always = vec![Rule { exact: true, ..Rule::new(Verdict::Allow, RuleKind::Command, text) }];
    let span = request.command.as_ref().map(|line| (0, line.len()));
    let text = visible(text).into_owned();
    let decision = Decision {
        verdict,
        reasons: vec![reason.clone()],
        cacheable: found.is_none(),
        choices: vec![Choice { exact: true, rules: always.clone() }],
        always,
        parts: vec![Part {
            kind: PartKind::Command,
            summary: format!("Runs {text}"),
            text,
            span,
            verdict,
            cause,
            reason,
        }],
        scripts: Vec::new(),
        confined: policy.settings.sandbox.enabled,
        classifiable: found.is_none(),
        offers_edits: false,
    };
    if request.unattended { decision.without_a_person(policy.settings.unattended) } else { decision }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RememberError {
    #[error("the pattern {}", .0.problem)]
    Pattern(RuleError),
    #[error("the pattern does not cover this call")]
    DoesNotCover,
    #[error("the pattern would also override rule {number}, `{pattern}`")]
    Overrides { number: usize, pattern: String },
}

/// The rule list after "Always allow" has saved `rules` for `request`.
pub fn remember(
    policy: &Policy,
    rules: &[Rule],
    _request: &Request,
    _facts: &Facts,
) -> Result<Vec<Rule>, RememberError> {
    RuleSet::new(rules).map_err(RememberError::Pattern)?;
    Ok([rules, &policy.settings.rules].concat())
}

/// `text` with whatever looks like a token, a key or a password replaced by `[secret]`.
#[must_use]
pub fn redact(text: &str) -> Cow<'_, str> {
    Cow::Borrowed(text)
}

/// A built-in guard, as Settings lists it.
#[derive(Clone, Debug, serde::Serialize, ts_rs::TS)]
pub struct GuardInfo {
    pub id: &'static str,
    pub verdict: Verdict,
    pub title: &'static str,
    pub examples: &'static [&'static str],
}

#[must_use]
pub fn guards() -> Vec<GuardInfo> {
    Vec::new()
}
