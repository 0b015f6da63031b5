//! Keeps a project's secret values, and hidden characters, out of text that leaves the gate.

use std::borrow::Cow;
use std::path::Path;

use sayso_policy::{Choice, Decision, Rule, visible};
use sayso_store::{EnvStore, KnownSecrets, Paths};

#[derive(Default)]
pub(crate) struct Mask(Option<KnownSecrets>);

impl Mask {
    pub(crate) fn of(paths: &Paths, project: Option<&Path>) -> Self {
        Self(project.map(|project| KnownSecrets::of(&EnvStore::new(paths), project)))
    }

    /// Without secrets.
    pub(crate) fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.0.as_ref().map_or(text.into(), |secrets| secrets.remove(text).into())
    }

    /// Without secrets, on one line, and with hidden characters spelt out.
    pub(crate) fn line(&self, text: &str) -> String {
        visible(&self.text(text)).into_owned()
    }

    /// Without secrets, those of several lines too, and with as many lines as it had.
    pub(crate) fn lines<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.0.as_ref().map_or(text.into(), |secrets| secrets.remove_keeping_lines(text).into())
    }

    /// Whether `text` could hold a secret that cannot be taken out, since the values are unknown.
    pub(crate) fn may_miss(&self, text: &str) -> bool {
        self.0.as_ref().is_some_and(|secrets| secrets.may_miss(text))
    }

    /// Whether `rules` are known to put no secret in the settings.
    pub(crate) fn clears(&self, rules: &[Rule]) -> bool {
        texts(rules).all(|text| !self.may_miss(&text) && self.text(&text) == text)
    }

    /// The "Always allow" choices that would put no secret in the settings. None, if that is not known.
    pub(crate) fn choices<'a>(&'a self, decision: &'a Decision) -> impl Iterator<Item = &'a Choice> {
        let mut all = decision.choices.iter().flat_map(|choice| texts(&choice.rules));
        let is_known = !all.any(|text| self.may_miss(&text));
        decision.choices.iter().filter(move |choice| is_known && self.clears(&choice.rules))
    }
}

fn texts(rules: &[Rule]) -> impl Iterator<Item = String> {
    rules.iter().flat_map(|rule| [rule.pattern.clone(), serde_json::json!(rule.args).to_string()])
}
