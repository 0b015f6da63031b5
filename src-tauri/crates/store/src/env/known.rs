//! A project's own secret values, for keeping them out of whatever is shown, stored or sent on.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use sayso_policy::secret::{Outline, Scrubber};
use sayso_policy::{Request, Rule};
use serde_json::Value;

use super::EnvStore;

/// Text can hold a secret only if a word of it fits that secret's outline. Few commands have a word like
/// a key, so few cost a trip to the keyring. It never raises an unlock dialog.
pub struct KnownSecrets {
    store: EnvStore,
    project: Option<PathBuf>,
    outlines: Vec<Outline>,
    /// `None` if the keyring did not give the values.
    values: OnceCell<Option<Vec<String>>>,
}

impl KnownSecrets {
    #[must_use]
    pub fn of(store: &EnvStore, project: Option<&Path>) -> Self {
        let outlines = project.map(|project| store.outlines(project)).unwrap_or_default();
        Self { store: store.clone(), project: project.map(Path::to_owned), outlines, values: OnceCell::new() }
    }

    /// `None` while the keyring is locked, missing or slow.
    #[must_use]
    pub fn values(&self) -> Option<&[String]> {
        let read = || match self.project.as_ref().filter(|_| !self.outlines.is_empty()) {
            Some(project) => self.store.secret_values(project),
            None => Some(Vec::new()),
        };
        self.values.get_or_init(read).as_deref()
    }

    /// For any text about `request`. While the values are unknown, it hides each word that could be one.
    #[must_use]
    pub fn scrubber(&self, request: &Request) -> Scrubber {
        match self.values() {
            Some(values) => Scrubber::for_request(request, values),
            None => Scrubber::unsure(request, self.outlines.clone()),
        }
    }

    /// As [`Self::scrubber`], but only for `texts`, which may spare the trip to the keyring.
    pub fn scrubber_for<T: AsRef<str>>(
        &self,
        request: &Request,
        mut texts: impl Iterator<Item = T>,
    ) -> Scrubber {
        let could_hold_one = |text: T| !Outline::stretches_in(&self.outlines, text.as_ref()).is_empty();
        if !self.outlines.is_empty() && texts.any(could_hold_one) {
            self.scrubber(request)
        } else {
            Scrubber::for_request(request, &[])
        }
    }
}

/// The secrets of any project that some texts could hold.
#[derive(Default)]
pub struct PossibleSecrets {
    pub values: Vec<String>,
    /// Of those whose values the keyring did not give.
    pub outlines: Vec<Outline>,
}

impl EnvStore {
    #[must_use]
    pub fn possible_in(&self, texts: &[String]) -> PossibleSecrets {
        // An index that cannot be read rules nothing out.
        let Ok(projects) = self.projects() else {
            return PossibleSecrets { values: Vec::new(), outlines: vec![Outline::ANY] };
        };
        let mut possible = PossibleSecrets::default();
        for known in projects.iter().map(|project| KnownSecrets::of(self, Some(project))) {
            if texts.iter().any(|text| !Outline::stretches_in(&known.outlines, text).is_empty()) {
                match known.values() {
                    Some(values) => possible.values.extend_from_slice(values),
                    None => possible.outlines.extend_from_slice(&known.outlines),
                }
            }
        }
        possible
    }

    /// `rules` as they may be printed or shared. A rule that holds a secret comes back with a mark in its
    /// place. The value of an env var is found only while the keyring is open.
    #[must_use]
    pub fn scrub_rules(&self, rules: &[Rule]) -> Vec<Rule> {
        let projects = self.projects().unwrap_or_default();
        let all: Vec<KnownSecrets> =
            projects.iter().map(|project| KnownSecrets::of(self, Some(project))).collect();
        let scrub = |rule: &Rule| {
            let text = format!("{} {}", rule.pattern, Value::from(rule.args.clone()));
            let could_be_in_it = |known: &&KnownSecrets| {
                rule.project.as_ref().is_none_or(|only| known.project.as_ref() == Some(only))
                    && !Outline::stretches_in(&known.outlines, &text).is_empty()
            };
            let known = all.iter().filter(could_be_in_it).filter_map(KnownSecrets::values);
            Scrubber::for_rule(rule, &known.flatten().cloned().collect::<Vec<_>>()).rule(rule)
        };
        rules.iter().map(scrub).collect()
    }
}
