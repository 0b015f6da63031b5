//! Grants for a time: a pattern for an hour, or a session's unmatched calls until the next prompt.
//!
//! A grant only answers a call that asks because nothing covers it, so it never beats a Deny, an Ask or a guard.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;

use sayso_policy::{Asking, Request, Rule, Verdict};

use super::approvals::listed;
use super::question::Shown;
use super::{Approval, Event, Gate};
use crate::checker::CheckedCall;
use crate::now_ms;

pub(super) const HOUR_MS: u64 = 3_600_000;
/// For a session whose next prompt never comes, or is never reported.
const MAX_SESSION_MS: u64 = 12 * HOUR_MS;
/// A timer stands still while the computer sleeps, and the list should not lag long after that.
const MAX_NAP: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub(super) struct TimedGrant {
    pub(super) listed: Approval,
    project: Option<PathBuf>,
    covers: Covers,
    /// Milliseconds since 1970.
    ends: u64,
}

#[derive(Clone)]
enum Covers {
    Rules(Vec<Rule>),
    Session { agent: Option<String>, session: String },
}

impl TimedGrant {
    pub(super) fn for_an_hour(shown: &Shown, rules: Vec<Rule>, words: String) -> Self {
        let mut grant = Self::new(shown, Covers::Rules(rules), words, HOUR_MS);
        grant.listed.lasts = Lasts::Until { time: grant.ends };
        grant
    }

    pub(super) fn for_session(shown: &Shown) -> Option<Self> {
        let (request, prompt) = (&shown.call.request, &shown.prompt);
        let covers = Covers::Session { agent: request.agent.clone(), session: request.session.clone()? };
        let words =
            format!("Unmatched calls of {}, session {}", prompt.agent, prompt.origin.session.as_ref()?);
        let mut grant = Self::new(shown, covers, words, MAX_SESSION_MS);
        grant.listed.lasts = Lasts::NextPrompt;
        Some(grant)
    }

    fn new(shown: &Shown, covers: Covers, words: String, life_ms: u64) -> Self {
        let folder = shown.prompt.project.as_ref().map_or(&shown.prompt.folder, |project| &project.path);
        let listed = listed(&shown.prompt, Some(words), folder);
        let project = shown.case.scene.project.main().map(Path::to_owned);
        Self { ends: listed.time + life_ms, listed, project, covers }
    }

    /// A clock that was set back ends it too.
    fn is_over(&self, now: u64) -> bool {
        !(self.listed.time..self.ends).contains(&now)
    }

    pub(super) fn is_for_session(&self, id: &str) -> bool {
        matches!(&self.covers, Covers::Session { session, .. } if session == id)
    }
}

/// When an approval ends, if Sayso does not quit first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, ts_rs::TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Lasts {
    UntilQuit,
    NextPrompt,
    Until {
        /// Milliseconds since 1970.
        #[ts(type = "number")]
        time: u64,
    },
}

impl Gate {
    /// Whether a grant answers a call that asks.
    pub(super) fn is_granted(&self, request: &Request, case: &CheckedCall) -> bool {
        let (asking, now) = (case.decision.asking, now_ms());
        if asking == Asking::Restricted {
            return false;
        }
        let mut rules = Vec::new();
        let holds = |grant: &&TimedGrant| {
            !grant.is_over(now) && grant.project.as_deref() == case.scene.project.main()
        };
        for grant in self.state().approvals.grants.iter().filter(holds) {
            match &grant.covers {
                Covers::Rules(granted) => rules.extend_from_slice(granted),
                Covers::Session { agent, session } => {
                    let is_it = *agent == request.agent && request.session.as_ref() == Some(session);
                    if is_it && asking == Asking::Unmatched {
                        return true;
                    }
                }
            }
        }
        if rules.is_empty() {
            return false;
        }
        // The last rule that matches wins, so every saved rule comes after them.
        rules.extend_from_slice(&case.policy.settings().rules);
        case.policy.with_rules(rules).is_ok_and(|policy| {
            self.0.checker.decide(&policy, request, &case.scene).verdict == Verdict::Allow
        })
    }

    pub(super) fn add_grant(&self, grant: TimedGrant) {
        let (id, shared) = (grant.listed.id, Arc::downgrade(&self.0));
        self.state().approvals.grants.push(grant);
        // It only keeps the list true: each call checks the time for itself.
        let _ = std::thread::Builder::new().name("grant".to_owned()).spawn(move || {
            while let Some(left) = Weak::upgrade(&shared).and_then(|gate| Self(gate).time_left(id)) {
                std::thread::sleep(left.min(MAX_NAP));
            }
        });
    }

    fn time_left(&self, id: u32) -> Option<Duration> {
        let now = now_ms();
        self.end_grants(|grant| grant.is_over(now));
        let ends = self.state().approvals.grants.iter().find(|grant| grant.listed.id == id)?.ends;
        Some(Duration::from_millis(ends.saturating_sub(now)))
    }

    pub(super) fn end_grants(&self, ends: impl Fn(&TimedGrant) -> bool) {
        let ended = self.state().approvals.grants.extract_if(.., |grant| ends(grant)).count();
        if ended > 0 {
            self.emit(Event::Approvals);
        }
    }

    /// The grants for a time, which are also among the [`Gate::approvals`].
    #[must_use]
    pub fn grants(&self) -> Vec<Approval> {
        let state = self.state();
        let far = state.far.approvals().filter(|approval| approval.lasts != Lasts::UntilQuit);
        state.approvals.grants.iter().map(|grant| &grant.listed).chain(far).cloned().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grant_is_over_at_its_end_and_before_its_start() {
        let listed = Approval {
            id: 1,
            machine: None,
            call: None,
            project: None,
            folder: String::new(),
            time: 1000,
            lasts: Lasts::UntilQuit,
        };
        let grant =
            TimedGrant { listed, project: None, covers: Covers::Rules(Vec::new()), ends: 1000 + HOUR_MS };
        let over = [999, 1000, 999 + HOUR_MS, 1000 + HOUR_MS].map(|now| grant.is_over(now));
        assert_eq!(over, [true, false, false, true]);
    }
}
