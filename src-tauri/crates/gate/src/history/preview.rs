//! "What would this rule do?": the past calls that another rule list would decide otherwise.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use sayso_policy::{Policy, Rule, RuleError, Verdict, visible};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Scenes;
use crate::mask::Redactor;
use crate::prompt::Drafter;
use crate::{Gate, ProjectName};

const MAX_LISTED: usize = 200;
const FIRST_REPORT: Duration = Duration::from_millis(25);
const NEXT_REPORT: Duration = Duration::from_millis(100);

/// It counts distinct calls, however often each was made.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Preview {
    pub checked: u32,
    pub total: u32,
    /// How many of those checked would be decided otherwise.
    pub changed: u32,
    /// How many would now run unasked although the person has skipped them.
    pub skipped_now_allowed: u32,
    /// The first of the changed calls: those ever skipped, then the latest.
    pub calls: Vec<ChangedCall>,
    pub done: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ChangedCall {
    /// On one line, with no hidden character.
    pub call: String,
    pub project: Option<ProjectName>,
    pub before: Verdict,
    pub after: Verdict,
    pub times: u32,
    /// How often the person skipped it.
    pub skipped: u32,
}

#[derive(Debug, thiserror::Error)]
pub enum PreviewError {
    #[error(transparent)]
    Rule(#[from] RuleError),
    #[error(transparent)]
    Store(#[from] sayso_store::Error),
}

impl Gate {
    /// Compares today's rules with `rules`, the whole list. While that takes, `progress` is shown what
    /// has been found about ten times a second, and can stop it.
    pub fn preview(
        &self,
        rules: Vec<Rule>,
        mut progress: impl FnMut(&Preview) -> ControlFlow<()>,
    ) -> Result<Preview, PreviewError> {
        let mut report_at = Instant::now() + FIRST_REPORT;
        let (checker, activity) = (self.checker(), self.activity());
        let current = self.settings().in_force();
        let proposed = current.with_rules(rules)?;
        let drafter = Drafter { home: self.paths().home(), mask: &Redactor::default() };
        let mut preview = Preview { total: activity.count_past_calls()?, ..Preview::default() };
        let mut scenes = Scenes::default();
        let mut flow = ControlFlow::Continue(());
        activity.past_calls(|past| {
            let scene = scenes.of(checker, &current, &past.request);
            let verdict = |policy: &Policy| checker.decide(policy, &past.request, scene).verdict;
            let (before, after) = (verdict(&current), verdict(&proposed));
            preview.checked += 1;
            preview.total = preview.total.max(preview.checked);
            if before != after {
                preview.changed += 1;
                preview.skipped_now_allowed += u32::from(past.skipped > 0 && after == Verdict::Allow);
                preview.calls.extend((preview.calls.len() < MAX_LISTED).then(|| ChangedCall {
                    call: visible(&sayso_store::call_text(&past.request)).into_owned(),
                    project: scene.project.main().map(|main| drafter.project(main)),
                    before,
                    after,
                    times: past.times,
                    skipped: past.skipped,
                }));
            }
            if Instant::now() >= report_at {
                flow = progress(&preview);
                report_at = Instant::now() + NEXT_REPORT;
            }
            flow
        })?;
        Ok(Preview { done: flow.is_continue(), ..preview })
    }
}
