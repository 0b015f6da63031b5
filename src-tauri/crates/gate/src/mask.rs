//! Keeps a project's secret values, and hidden characters, out of text that leaves the gate.

use std::borrow::Cow;
use std::path::Path;

use sayso_policy::{Choice, Decision, visible};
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

    /// The "Always allow" choices that would put no secret in the settings.
    pub(crate) fn choices<'a>(&'a self, decision: &'a Decision) -> impl Iterator<Item = &'a Choice> {
        let is_clean = |text: &str| self.text(text) == text;
        decision.choices.iter().filter(move |choice| {
            choice.rules.iter().all(|rule| is_clean(&rule.pattern) && is_clean(&format!("{:?}", rule.args)))
        })
    }
}
