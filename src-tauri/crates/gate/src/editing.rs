//! Saves an edit to the rules, for the window and the CLI. `policy` says where it puts them.

use sayso_policy::{Edited, Request, Rule, RuleEdit, Settings, Verdict, rules_for_call};
use sayso_store::{DecidedBy, Entry, Error, Undo};

use crate::Checker;
use crate::far_call::FarCall;

impl Checker {
    /// What `edit` would make of today's rules. Saves nothing.
    pub fn try_edit(&self, edit: &RuleEdit) -> Result<Edited, Error> {
        self.edited(self.settings().load().policy.settings(), edit)
    }

    /// The `Undo` is absent if the rules stay as they were.
    pub fn edit_rules(&self, edit: &RuleEdit) -> Result<(Edited, Option<Undo>), Error> {
        self.settings().update_undoably(|settings| {
            let edited = self.edited(settings, edit)?;
            settings.rules.clone_from(&edited.rules);
            Ok(edited)
        })
    }

    /// The rules that "Make a rule from this" starts with. They deny a call that the person skipped.
    #[must_use]
    pub fn rules_for(&self, entry: &Entry) -> Vec<Rule> {
        let policy = self.settings().load().policy;
        let action = if entry.decided_by == DecidedBy::Skip { Verdict::Deny } else { Verdict::Allow };
        if let Some(machine) = &entry.machine {
            let call = FarCall::new(machine, &entry.request, entry.project.as_deref());
            return call.rules(&self.paths, policy.settings(), action);
        }
        let scene = self.scene(&policy, &entry.request);
        rules_for_call(policy.settings(), &entry.request, &self.facts(&scene), action)
    }

    fn edited(&self, settings: &Settings, edit: &RuleEdit) -> Result<Edited, Error> {
        if let RuleEdit::ForCall { rules, request } = edit
            && let Some(call) = FarCall::located(request)
        {
            return Ok(call.add(&self.paths, settings, rules)?);
        }
        // The skills of the call's session are today's, and were not active then.
        let request = Request { session: None, ..edit.request().cloned().unwrap_or_default() };
        let scene = self.scene(&self.settings().load().policy, &request);
        Ok(edit.apply(settings, &self.facts(&scene))?)
    }
}
