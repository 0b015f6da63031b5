//! Keeps a call's secrets, and hidden characters, out of text that leaves the gate.

use std::borrow::Cow;
use std::ops::Range;

use sayso_policy::secret::{Scrubber, redact_tokens};
use sayso_policy::{Choice, Decision, Request, Rule, visible};
use sayso_store::{EnvStore, KnownSecrets, Paths};

use crate::Project;

#[derive(Default)]
pub(crate) struct Redactor(Scrubber);

impl Redactor {
    /// For all that is shown of a call, its files included.
    pub(crate) fn of(paths: &Paths, project: &Project, request: &Request) -> Self {
        Self::with(&KnownSecrets::of(&EnvStore::new(paths), project.main()), request)
    }

    pub(crate) fn with(known: &KnownSecrets, request: &Request) -> Self {
        Self(known.scrubber(request))
    }

    /// For the secrets that the project's credential files hold.
    pub(crate) fn of_values(values: &[String]) -> Self {
        Self(Scrubber::for_request(&Request::new("read_file", std::path::Path::new("/")), values))
    }

    /// For the words of a decision alone, which seldom needs the keyring.
    pub(crate) fn for_decision(
        paths: &Paths,
        project: &Project,
        request: &Request,
        decision: &Decision,
    ) -> Self {
        let texts = decision.parts.iter().map(|part| Cow::from(&part.text));
        let texts = texts.chain(std::iter::once_with(|| sayso_store::call_text(request).into()));
        Self(KnownSecrets::of(&EnvStore::new(paths), project.main()).scrubber_for(request, texts))
    }

    /// Whether it hides words only because the keyring cannot say which are secrets.
    pub(crate) fn is_unsure(&self) -> bool {
        self.0.is_unsure()
    }

    pub(crate) fn may_hide_code(&self) -> bool {
        self.0.may_hide_code()
    }

    pub(crate) fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.0.text(text)
    }

    pub(crate) fn command<'a>(&self, line: &'a str) -> Cow<'a, str> {
        self.0.command(line)
    }

    pub(crate) fn in_command(&self, line: &str) -> Vec<(Range<usize>, &'static str)> {
        self.0.in_command(line)
    }

    /// The agent's text, on one line and with hidden characters spelt out.
    pub(crate) fn line(&self, text: &str) -> String {
        visible(&self.text(text)).into_owned()
    }

    /// As [`Self::line`], for Sayso's own words about the call.
    pub(crate) fn sentence(&self, text: &str) -> String {
        visible(&self.0.sentence(text)).into_owned()
    }

    /// A file's text, with as many lines as it had.
    pub(crate) fn lines(&self, text: &str) -> String {
        redact_tokens(&self.0.lines(text)).into_owned()
    }

    /// Whether `rules` are known to put no secret in the settings.
    pub(crate) fn clears(&self, rules: &[Rule]) -> bool {
        !rules.iter().any(|rule| self.0.finds_any_in_rule(rule))
    }

    /// The "Always allow" choices that would put no secret in the settings.
    pub(crate) fn choices<'a>(&'a self, decision: &'a Decision) -> impl Iterator<Item = &'a Choice> {
        decision.choices.iter().filter(|choice| self.clears(&choice.rules))
    }

    pub(crate) fn decision(&self, mut decision: Decision) -> Decision {
        decision.choices.retain(|choice| self.clears(&choice.rules));
        decision.always = decision.choices.first().map(|choice| choice.rules.clone()).unwrap_or_default();
        decision.reasons.iter_mut().for_each(|reason| *reason = self.sentence(reason));
        for part in &mut decision.parts {
            part.text = self.line(&part.text);
            part.summary = self.sentence(&part.summary);
            part.reason = self.sentence(&part.reason);
        }
        decision
    }
}
