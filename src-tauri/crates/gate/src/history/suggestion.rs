//! Rules worth offering: "You allowed `cargo test` 14 times. Always allow it?"

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::Path;

use sayso_policy::{Policy, Request, Rule, Settings, Verdict, remember};
use sayso_store::{EnvStore, KnownSecrets};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Scenes;
use crate::Gate;
use crate::mask::Redactor;

const MIN_TIMES: u32 = 3;
const MAX_SUGGESTIONS: usize = 10;
const CALLS_LOOKED_AT: u32 = 500;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Suggestion {
    /// Each has a `project` if all of the calls were made in one.
    pub rules: Vec<Rule>,
    /// How often the person allowed a call for which "Always allow" offers these rules.
    pub times: u32,
    /// The most frequent of those calls, on one line and with no hidden character.
    pub example: String,
    /// That call in full.
    pub request: Request,
}

impl Gate {
    /// The most useful first. None would allow a call that the person has skipped.
    pub fn suggestions(&self) -> Result<Vec<Suggestion>, sayso_store::Error> {
        let (checker, policy) = (self.checker(), self.settings().load().policy);
        let mut scenes = Scenes::default();
        let mut found = self.candidates(&policy, &mut scenes)?.into_iter();
        let with_policy = |suggestion: Suggestion| {
            let facts = checker.facts(scenes.of(checker, &policy, &suggestion.request));
            let rules = remember(&policy, &suggestion.rules, &suggestion.request, &facts).ok()?;
            Some((suggestion, Policy::new(Settings { rules, ..policy.settings().clone() }).ok()?))
        };
        let mut offered: Vec<_> = found.by_ref().filter_map(with_policy).take(MAX_SUGGESTIONS).collect();
        self.activity().past_calls(|past| {
            if past.skipped == 0 || offered.is_empty() {
                return ControlFlow::Break(());
            }
            let scene = scenes.of(checker, &policy, &past.request);
            let allows =
                |policy: &Policy| checker.decide(policy, &past.request, scene).verdict == Verdict::Allow;
            if !allows(&policy) {
                offered.retain(|(_, proposed)| !allows(proposed));
            }
            ControlFlow::Continue(())
        })?;
        Ok(offered.into_iter().map(|(suggestion, _)| suggestion).collect())
    }

    fn candidates(
        &self,
        policy: &Policy,
        scenes: &mut Scenes,
    ) -> Result<Vec<Suggestion>, sayso_store::Error> {
        let mut groups: Vec<(Vec<Rule>, Suggestion)> = Vec::new();
        let (mut masks, env) = (HashMap::new(), EnvStore::new(self.paths()));
        for past in self.activity().most_approved(CALLS_LOOKED_AT)? {
            let scene = scenes.of(self.checker(), policy, &past.request);
            let decision = self.checker().decide(policy, &past.request, scene);
            // Whoever wrote an Ask rule wants to be asked, and a guard is no habit to be rid of.
            let mut asking = decision.parts.iter().filter(|part| part.verdict == Verdict::Ask);
            let on_purpose = asking.any(|part| {
                matches!(part.cause, sayso_policy::Cause::Rule { .. } | sayso_policy::Cause::Guard { .. })
            });
            if decision.verdict != Verdict::Ask || decision.always.is_empty() || on_purpose || past.abridged {
                continue;
            }
            let project = scene.project.main();
            // The call may have been recorded while the keyring was locked, or before its secret was stored.
            let known =
                masks.entry(project.map(Path::to_owned)).or_insert_with(|| KnownSecrets::of(&env, project));
            let mask = Redactor::with(known, &past.request);
            if !mask.clears(&decision.always) {
                continue;
            }
            if let Some((_, known)) = groups.iter_mut().find(|(rules, _)| *rules == decision.always) {
                known.times += past.approved;
                for rule in &mut known.rules {
                    rule.project.take_if(|first| Some(first.as_path()) != project);
                }
                continue;
            }
            let scoped = |rule: &Rule| Rule { project: project.map(Path::to_owned), ..rule.clone() };
            let suggestion = Suggestion {
                rules: decision.always.iter().map(scoped).collect(),
                times: past.approved,
                example: mask.line(&sayso_store::call_text(&past.request)),
                request: past.request,
            };
            groups.push((decision.always, suggestion));
        }
        let found = groups.into_iter().map(|(_, suggestion)| suggestion);
        let mut found: Vec<_> = found.filter(|suggestion| suggestion.times >= MIN_TIMES).collect();
        found.sort_by_key(|suggestion| std::cmp::Reverse(suggestion.times));
        Ok(found)
    }
}
