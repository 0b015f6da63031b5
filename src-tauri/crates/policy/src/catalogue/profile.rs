//! What an entry says about one call, once its cases have been applied.

use super::entry::Roles;
use super::{Class, Entry, Invocation, Prints, Reach, Role, Suggest};
use crate::arg::Arg;
use crate::guard::Guard;
use crate::pattern::Fit;

#[derive(Debug, Default)]
pub(crate) struct Profile {
    pub class: Class,
    pub operands: Option<&'static Roles>,
    pub here: bool,
    pub reach: Reach,
    pub prints: Prints,
    /// Each with the case that raised it, so that a rule that names one does not lift another.
    pub guards: Vec<(Guard, usize)>,
    pub suggest: Suggest,
    pub says: Option<&'static str>,
    pub means: Vec<&'static str>,
    pub reads_secret: bool,
    pub shows: Option<&'static str>,
    /// Why it has lost the class that its entry gives.
    pub doubt: Option<String>,
}

impl Profile {
    pub fn of(call: &Invocation, exists: &dyn Fn(&Arg) -> bool) -> Self {
        let Some(entry) = call.entry() else { return Self::default() };
        let mut profile = Self {
            class: entry.does,
            operands: entry.operands.as_ref(),
            here: entry.here,
            reach: entry.reach,
            prints: entry.prints,
            guards: entry.guard.map(|guard| (guard, usize::MAX)).into_iter().collect(),
            suggest: entry.suggest,
            says: entry.says.as_deref(),
            reads_secret: entry.reads_secret,
            shows: entry.shows.as_deref(),
            ..Self::default()
        };
        if call.only_asks_for_help() {
            return Self { class: Class::Read, says: Some("Prints its help or version"), ..Self::default() };
        }
        let mut unsure = false;
        for (index, case) in entry.cases.iter().enumerate() {
            match case.condition.fit(call, exists) {
                Fit::No => continue,
                Fit::Maybe => {
                    unsure |= case.does.is_some_and(|class| class != profile.class);
                    // A refusal needs to be sure; the doubt still takes the call's class away.
                    profile
                        .guards
                        .extend(case.guard.filter(|guard| !guard.refuses()).map(|guard| (guard, index)));
                    // In `rm "$FILE"` the one word is either `-r` or a file.
                    let lone = matches!(call.operands.as_slice(), [(_, word)] if !word.splits_freely());
                    if profile.reach == Reach::Shallow && !(lone && case.here.is_none()) {
                        profile.reach = case.reach.unwrap_or_default();
                    }
                    continue;
                }
                Fit::Yes => {}
            }
            // A pattern for `sort` or `rm` would also cover what made this call drastic.
            let is_mild = matches!(entry.does, Class::Nothing | Class::Read | Class::Browse | Class::Edit);
            if is_mild && matches!(case.does, Some(Class::Edit | Class::Other)) {
                profile.suggest = profile.suggest.max(Suggest::Exact);
                profile.says = None;
            }
            profile.class = case.does.unwrap_or(profile.class);
            profile.operands = case.operands.as_ref().or(profile.operands);
            profile.here = case.here.unwrap_or(profile.here);
            profile.reach = case.reach.unwrap_or(profile.reach);
            profile.prints = case.prints.unwrap_or(profile.prints);
            profile.guards.extend(case.guard.map(|guard| (guard, index)));
            profile.suggest = case.suggest.unwrap_or(profile.suggest);
            profile.says = case.says.as_deref().or(profile.says);
            profile.means.extend(case.means.as_deref());
            profile.reads_secret = case.reads_secret.unwrap_or(profile.reads_secret);
            profile.shows = case.shows.as_deref().or(profile.shows);
        }
        let takes_anything = entry.open && entry.plain;
        if let Some(flag) = call.unknown_flag.as_ref().filter(|_| !entry.open || call.shaky) {
            profile.demote(format!("Sayso does not know its flag {flag}"));
        } else if unsure || profile.may_shift(call) || (call.hidden_flag && !takes_anything) {
            profile.demote("It has an argument that is only known when it runs".to_owned());
        } else if call
            .operands
            .len()
            .checked_sub(1)
            .is_some_and(|last| profile.role(last, last + 1).is_none())
        {
            profile.demote("It has more arguments than Sayso knows it to take".to_owned());
        }
        profile
    }

    /// Whether an operand may spill into the roles after its own, as in `ls | xargs uniq`.
    fn may_shift(&self, call: &Invocation) -> bool {
        let is_placed = |index: usize| self.operands.is_some_and(|roles| roles.leading(index).is_some());
        call.operands.iter().enumerate().any(|(index, (_, word))| word.is_many() && is_placed(index))
    }

    /// Takes away the class that would have let the call run unasked.
    pub fn demote(&mut self, why: String) {
        if self.class != Class::Other {
            if matches!(self.class, Class::Nothing | Class::Read | Class::Browse | Class::Edit) {
                self.suggest = self.suggest.max(Suggest::Exact);
            }
            self.class = Class::Other;
            self.prints = if self.prints == Prints::Download { Prints::Download } else { Prints::Anything };
            self.doubt = Some(why);
        }
    }

    pub fn role(&self, index: usize, count: usize) -> Option<Role> {
        let Some(roles) = self.operands else { return Some(Role::Any) };
        let started = (0..=index.min(3)).find(|&at| roles.leading(at).is_some_and(Role::ends_flags));
        match started {
            Some(at) if at < index => Some(Role::Any),
            _ => roles.of(index, count),
        }
    }
}

impl Invocation {
    /// `cargo --version`, `git push --help`. A task runner would pass the flag on to the task.
    fn only_asks_for_help(&self) -> bool {
        let ([flag], true) = (self.flags.as_slice(), self.operands.is_empty()) else { return false };
        let is_program = self.named == 1;
        let runs_task =
            |entry: &Entry| entry.does == Class::Build && (entry.open || entry.operands.is_some());
        let passes_it_on = !is_program
            && (self.entry().is_some_and(runs_task) || self.any_entry(|entry| entry.starts_programs));
        let one_dash = self.any_entry(|entry| entry.one_dash);
        let is = |name: &str| {
            flag.name == self.spec(name).map_or(name, |spec| spec.name())
                || (one_dash && name.strip_prefix('-') == Some(&flag.name))
        };
        flag.values.is_empty() && ((is("--help") && !passes_it_on) || (is("--version") && is_program))
    }
}
