//! Acts on the person's answer, and on whatever else may have settled a waiting call.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use sayso_policy::{
    Choice, Policy, RememberError, Request, Rule, RuleKind, Settings, Tool, Verdict, remember,
};

use super::approvals::CallKey;
use super::grants::TimedGrant;
use super::question::{SessionDecision, Shown};
use super::{Event, Gate};
use crate::checker::Situation;
use crate::ending::Ending;
use crate::mask::Redactor;
use crate::{Always, Answer, AnswerError, Preview, Prompt, Scope, lock};

impl Gate {
    /// Answers the prompt with this `id`. Waiting calls that the answer settles go too.
    pub fn answer(&self, id: u32, answer: Answer) -> Result<(), AnswerError> {
        if let Some(far) = self.far_prompt(id) {
            return self.answer_far(&far, answer);
        }
        let remembers = matches!(
            answer,
            Answer::Allow
                | Answer::AllowEdits
                | Answer::AllowSession
                | Answer::Always(Always { scope: Scope::Hour, .. })
        );
        // A Skip changes nothing that a decision rests on.
        let may_settle_others = !matches!(answer, Answer::Skip { .. });
        let turn = lock(&self.0.answering);
        let answered = self.shown(id).and_then(|shown| self.apply(&shown, answer));
        if may_settle_others && answered.is_ok() {
            self.reconsider_all();
        }
        drop(turn);
        if matches!(answered, Ok(()) | Err(AnswerError::Changed)) {
            self.emit(Event::Waiting);
        }
        if remembers && answered.is_ok() {
            self.emit(Event::Approvals);
        }
        answered
    }

    /// The whole rule list as "Always allow" would leave it. Saves nothing.
    pub fn rules_after(&self, id: u32, always: &Always) -> Result<Vec<Rule>, AnswerError> {
        let shown = self.shown(id)?;
        let policy =
            if shown.call.is_trial { Arc::clone(&shown.case.policy) } else { self.settings().in_force() };
        let facts = self.0.checker.facts(&shown.case.scene);
        Ok(remember(&policy, &chosen_rules(&shown, always)?, &shown.call.request, &facts)?)
    }

    /// Checks the patterns, and finds the past calls that "Always allow" would change. See [`Gate::preview`].
    pub fn preview_always(
        &self,
        id: u32,
        always: &Always,
        progress: impl FnMut(&Preview) -> ControlFlow<()>,
    ) -> Result<Preview, AnswerError> {
        match self.far_prompt(id) {
            Some(far) => self.preview_far(&far, always, progress),
            None => Ok(self.preview(self.rules_after(id, always)?, progress)?),
        }
    }

    /// For each rule that "Always allow" would save, the Ask rule that it would go after. Saves nothing.
    pub(super) fn stoppers(&self, id: u32, always: &Always) -> Result<Vec<Option<usize>>, AnswerError> {
        let shown = self.shown(id)?;
        let now = self.judge_again(&shown.call);
        if shown.is_outdated(&now) {
            self.refresh();
            return Err(AnswerError::Changed);
        }
        let (rules, list) = (chosen_rules(&shown, always)?, self.rules_after(id, always)?);
        let stopper = |rule: &Rule| {
            let earlier = list.iter().rev().skip_while(|listed| *listed != rule);
            let before = earlier.into_iter().find(|listed| !rules.contains(listed))?;
            now.case.policy.settings().rules.iter().rposition(|present| present == before)
        };
        Ok(rules.iter().map(stopper).collect())
    }

    fn shown(&self, id: u32) -> Result<Arc<Shown>, AnswerError> {
        self.state().queue.iter().find(|shown| shown.prompt.id == id).cloned().ok_or(AnswerError::Gone)
    }

    fn apply(&self, shown: &Arc<Shown>, answer: Answer) -> Result<(), AnswerError> {
        let (call, prompt) = (&shown.call, &shown.prompt);
        if call.is_trial || matches!(answer, Answer::Skip { .. }) {
            self.take(shown)?;
            // Every build would ask again.
            if matches!(call.request.tool.kind(), Tool::BuildSecrets | Tool::BuildRead) && prompt.cacheable {
                let key = CallKey::of(&call.request, &shown.case);
                self.state().approvals.remember(key, prompt, &shown.case, shown.basis.clone(), true);
                self.emit(Event::Approvals);
            }
            self.end(call, &shown.case, Ending::Answered(answer));
            return Ok(());
        }
        // The person has answered what they saw. A rule, a script or a link may have changed since.
        let now = self.judge_again(call);
        if shown.is_outdated(&now) {
            return match self.update(shown, now) {
                Some(Verdict::Allow) => Ok(()),
                Some(Verdict::Ask | Verdict::Deny) | None => Err(AnswerError::Changed),
            };
        }
        let project = now.case.scene.project.main();
        match &answer {
            Answer::Always(always) if always.scope == Scope::Hour => {
                let rules = chosen_rules(shown, always)?;
                remember(&now.case.policy, &rules, &call.request, &self.0.checker.facts(&now.case.scene))?;
                let mask = Redactor::of(self.paths(), &now.case.scene.project, &call.request);
                let words = rules.iter().map(|rule| match rule.kind {
                    RuleKind::Command => mask.line(&rule.pattern),
                    kind => format!("{kind} {}", mask.line(&rule.pattern)),
                });
                let words = words.collect::<Vec<_>>().join(", ");
                self.take(shown)?;
                self.add_grant(TimedGrant::for_an_hour(shown, rules, words));
            }
            Answer::AllowSession => {
                let grant = TimedGrant::for_session(shown).filter(|_| prompt.offers_session);
                let grant = grant.ok_or(AnswerError::NotOffered)?;
                self.take(shown)?;
                self.add_grant(grant);
            }
            Answer::Follow => {
                let own = call.request.agent_prompt.as_ref().filter(|_| prompt.offers_follow);
                let agent = &own.ok_or(AnswerError::NotOffered)?.agent;
                self.follow(agent)?;
                if self.take(shown).is_err() {
                    return Ok(());
                }
            }
            Answer::Always(always) => {
                self.save_rules(&chosen_rules(shown, always)?, &call.request, &now.case.scene)?;
                if self.take(shown).is_err() {
                    return Ok(());
                }
            }
            Answer::AllowEdits => {
                let project = project.filter(|_| prompt.offers_edits).ok_or(AnswerError::NotOffered)?;
                self.take(shown)?;
                self.state().approvals.allow_edits(project, prompt);
            }
            Answer::Allow if prompt.cacheable => {
                self.take(shown)?;
                let key = CallKey::of(&call.request, &now.case);
                self.state().approvals.remember(key, prompt, &now.case, shown.basis.clone(), false);
            }
            Answer::Allow | Answer::AllowOnce | Answer::Skip { .. } => self.take(shown)?,
        }
        self.end(call, &now.case, Ending::Answered(answer));
        Ok(())
    }

    fn take(&self, shown: &Arc<Shown>) -> Result<(), AnswerError> {
        self.state().take(|queued| Arc::ptr_eq(queued, shown)).map(drop).ok_or(AnswerError::Gone)
    }

    /// Saves `rules` where they let `request` pass and take no ground from a Deny or another Ask.
    fn save_rules(&self, rules: &[Rule], request: &Request, scene: &Situation) -> Result<(), AnswerError> {
        self.change_settings(|settings| {
            let policy = Policy::new(settings.clone()).map_err(RememberError::Pattern)?;
            settings.rules = remember(&policy, rules, request, &self.0.checker.facts(scene))?;
            Ok(())
        })
    }

    pub(super) fn follow(&self, agent: &str) -> Result<(), AnswerError> {
        self.change_settings(|settings| Ok(sayso_store::add_item(settings, "follow_agent_modes", agent)?))
    }

    /// A linked desktop has saved the same change, and its copy here must have it before the agent's next call.
    fn change_settings(
        &self,
        mut change: impl FnMut(&mut Settings) -> Result<(), AnswerError>,
    ) -> Result<(), AnswerError> {
        let Some(desktop) = &self.0.desktop else { return self.settings().update(change) };
        let mut terms = desktop.read()?;
        change(&mut terms.settings)?;
        Ok(desktop.write(terms)?)
    }

    /// Decides the waiting calls again. The gate does so by itself when the settings change; this is
    /// for whatever else a decision rests on, such as the review of a team's rules.
    pub fn refresh(&self) {
        let turn = lock(&self.0.answering);
        let sandbox = self.settings().in_force().settings().sandbox.clone();
        let lapsed = self.state().approvals.lapse(&sandbox);
        let changed = self.reconsider_all();
        drop(turn);
        if lapsed {
            self.emit(Event::Approvals);
        }
        if changed {
            self.emit(Event::Waiting);
        }
    }

    fn reconsider_all(&self) -> bool {
        let mut state = self.state();
        state.revision += 1;
        let queue = state.queue.clone();
        drop(state);
        queue.iter().filter(|shown| self.reconsider(shown)).count() > 0
    }

    /// Whether the call went, or its prompt was replaced.
    pub(super) fn reconsider(&self, shown: &Arc<Shown>) -> bool {
        if shown.call.is_trial {
            return false;
        }
        let now = self.judge_again(&shown.call);
        let same = now.ending.is_none()
            && now.case.decision == shown.case.decision
            && shown.basis.holds(&now.case.decision, &now.sources);
        !same && self.update(shown, now).is_some()
    }

    /// Ends the call or shows it anew, and gives how it stands. `None` if it was no longer waiting.
    fn update(&self, shown: &Arc<Shown>, mut now: SessionDecision) -> Option<Verdict> {
        if let Some(ending) = now.ending.take() {
            self.take(shown).ok()?;
            self.end(&shown.call, &now.case, ending);
            return Some(if now.case.decision.verdict == Verdict::Deny {
                Verdict::Deny
            } else {
                Verdict::Allow
            });
        }
        let anew = self.show(&shown.call, now);
        *self.state().queue.iter_mut().find(|queued| Arc::ptr_eq(queued, shown))? = anew;
        Some(Verdict::Ask)
    }
}

impl Shown {
    fn is_outdated(&self, now: &SessionDecision) -> bool {
        now.case.decision.verdict == Verdict::Deny || !self.basis.holds(&now.case.decision, &now.sources)
    }
}

impl From<crate::PreviewError> for AnswerError {
    fn from(error: crate::PreviewError) -> Self {
        Self::Failed(error.to_string())
    }
}

fn chosen_rules(shown: &Shown, always: &Always) -> Result<Vec<Rule>, AnswerError> {
    rules_of(&shown.prompt, &shown.choices, shown.case.scene.project.main(), always)
}

/// The rules that an answer stands for. `choices` are behind those of `prompt`.
pub(super) fn rules_of(
    prompt: &Prompt,
    choices: &[Choice],
    project: Option<&Path>,
    always: &Always,
) -> Result<Vec<Rule>, AnswerError> {
    let offered = choices.get(always.choice).zip(prompt.choices.get(always.choice));
    let (choice, as_shown) = offered.ok_or(AnswerError::NotOffered)?;
    let mut rules = choice.rules.clone();
    if let Some(patterns) = &always.patterns {
        if patterns.len() != rules.len() {
            return Err(AnswerError::NotOffered);
        }
        for ((rule, as_shown), pattern) in rules.iter_mut().zip(&as_shown.rules).zip(patterns) {
            // What was shown has hidden characters spelt out, so it stands for the pattern.
            if *pattern != as_shown.pattern {
                pattern.trim().clone_into(&mut rule.pattern);
            }
        }
    }
    let project = match always.scope {
        Scope::Project => Some(project.ok_or(AnswerError::NoProject)?),
        Scope::Hour if !prompt.offers_hour => return Err(AnswerError::NotOffered),
        Scope::Everywhere | Scope::Hour => None,
    };
    Ok(rules.into_iter().map(|rule| Rule { project: project.map(Path::to_owned), ..rule }).collect())
}
