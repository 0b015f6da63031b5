//! What an entry says about one call, once its cases have been applied.

use super::condition::Context;
use super::entry::Roles;
use super::{Class, Invocation, Patches, Prints, ProgramEntry, Reach, Role, Suggest};
use crate::guard::Guard;
use crate::pattern::Fit;
use crate::standing::{Doubt, Standing};
use crate::words::is_among;

/// A guard, and what raised it. A rule that names one cause does not lift the guard for another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Raised {
    pub guard: Guard,
    pub by: RaisedBy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RaisedBy {
    Entry,
    Case(usize),
    /// The name of a task or a script.
    Name,
    /// What a path turns out to be, so that only a pattern for the whole command names it.
    Path,
    /// Something besides the command's own words, so that no pattern can name it.
    Line,
}

#[derive(Debug, Default)]
pub(crate) struct Profile {
    standing: Standing,
    /// Set if it starts a program for the project: [`Class::Runner`], [`Class::Package`] or [`Class::Download`].
    pub runner: Option<Class>,
    pub operands: Option<&'static Roles>,
    pub here: bool,
    pub reach: Reach,
    pub prints: Prints,
    pub guards: Vec<Raised>,
    pub suggest: Suggest,
    pub says: Option<&'static str>,
    pub means: Vec<&'static str>,
    pub path: Option<&'static str>,
    pub reads_secret: bool,
    pub shows: Option<&'static str>,
    pub patches: Option<Patches>,
}

impl Profile {
    /// For a program whose class does not come from the catalogue.
    pub fn of_class(class: Class) -> Self {
        Self { standing: Standing::new(class), ..Self::default() }
    }

    pub fn of(call: &Invocation, context: &Context) -> Self {
        let Some(entry) = call.entry() else { return Self::default() };
        // A program that does not know the flag may go on to run its input.
        if call.only_asks_for_help()
            && !entry.ignores_help
            && !entry.passes_flags_on
            && context.input.is_none()
        {
            return Self { says: Some("Prints its help or version"), ..Self::of_class(call.class_of_help()) };
        }
        let mut profile = Self {
            operands: entry.operands.as_ref(),
            here: entry.here,
            reach: entry.reach,
            prints: entry.prints,
            guards: entry.guard.map(|guard| Raised { guard, by: RaisedBy::Entry }).into_iter().collect(),
            suggest: entry.suggest,
            says: entry.says.as_deref(),
            reads_secret: entry.reads_secret,
            shows: entry.shows.as_deref(),
            ..Self::default()
        };
        let (mut class, mut unsure) = (entry.does, false);
        for (index, case) in entry.cases.iter().enumerate() {
            let raised = case.guard.map(|guard| Raised { guard, by: RaisedBy::Case(index) });
            match case.condition.fit(call, context) {
                Fit::No => continue,
                Fit::Maybe => {
                    unsure |= case.does.is_some_and(|other| other != class);
                    // A refusal needs to be sure; the doubt still takes the call's class away.
                    profile.guards.extend(raised.filter(|raised| !raised.guard.refuses()));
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
            if entry.does.is_mild() && matches!(case.does, Some(Class::Edit | Class::Other)) {
                profile.suggest = profile.suggest.max(Suggest::Exact);
                profile.says = None;
            }
            class = case.does.unwrap_or(class);
            profile.operands = case.operands.as_ref().or(profile.operands);
            profile.here = case.here.unwrap_or(profile.here);
            profile.reach = case.reach.unwrap_or(profile.reach);
            profile.prints =
                case.path.as_ref().map(|_| Prints::Path).or(case.prints).unwrap_or(profile.prints);
            profile.path = case.path.as_deref().or(profile.path);
            profile.guards.extend(raised);
            profile.suggest = case.suggest.unwrap_or(profile.suggest);
            profile.says = case.says.as_deref().or(profile.says);
            profile.means.extend(case.means.as_deref());
            profile.reads_secret = case.reads_secret.unwrap_or(profile.reads_secret);
            profile.patches = case.patches.or(profile.patches);
            profile.shows = case.shows.as_deref().or(profile.shows);
        }
        if profile.guards.iter().any(|raised| raised.guard.is_for_good())
            && !entry.passes_flags_on
            && call.only_rehearses(context.words)
        {
            profile.guards.retain(|raised| !raised.guard.is_for_good());
        }
        profile.runner = Some(entry.does).filter(|does| does.is_runner());
        // A runner counts as a build until what it starts is known.
        profile.standing = Standing::new(match class {
            Class::Runner | Class::Package => Class::Build,
            Class::Download => Class::Other,
            class => class,
        });
        if profile.prints == Prints::Environment {
            profile.doubt(Doubt::PrintsEnvironment);
        }
        let takes_anything = entry.open && entry.plain;
        let last = call.operands.len().checked_sub(1);
        if let Some(flag) = call.unknown_flag.as_ref().filter(|_| !entry.open || call.shaky) {
            profile.doubt(Doubt::UnknownFlag(flag.clone()));
        } else if let Some(value) = &call.flag_as_value {
            profile.doubt(Doubt::FlagAsValue(value.clone()));
        } else if let Some(word) = entry.accepts.as_deref().and_then(|list| profile.stray_word(call, list)) {
            profile.doubt(Doubt::UnknownWord(word.to_owned()));
        } else if unsure || profile.may_shift(call) || (call.hidden_flag && !takes_anything) {
            profile.doubt(Doubt::UnknownArgument);
        } else if last.is_some_and(|last| profile.role(last, last + 1).is_none()) {
            profile.doubt(Doubt::TooManyArguments);
        }
        profile
    }

    /// With what it says of the arguments, for a program of another `class` that has the same name.
    pub fn for_namesake(self, class: Class) -> Self {
        Self { standing: Standing::new(class), prints: Prints::Anything, ..self }
    }

    /// For a read that starts by running code which the project chose.
    pub fn into_build(self) -> Self {
        Self { standing: Standing::new(Class::Build), ..self }
    }

    pub fn class(&self) -> Class {
        self.standing.class()
    }

    pub fn has_doubts(&self) -> bool {
        self.standing.has_doubts()
    }

    pub fn into_standing(self) -> Standing {
        self.standing
    }

    /// The first word of a `text` operand that is like none in `list`.
    fn stray_word<'c>(&self, call: &'c Invocation, list: &str) -> Option<&'c str> {
        let count = call.operands.len();
        let texts = call
            .operands
            .iter()
            .enumerate()
            .filter(|(index, _)| self.role(*index, count) == Some(Role::Text));
        texts
            .map(|(_, (_, arg))| arg)
            .find_map(|arg| arg.text.split_whitespace().find(|word| !arg.is_known() || !is_among(list, word)))
    }

    /// Whether an operand may spill into the roles after its own, as in `ls | xargs uniq`.
    fn may_shift(&self, call: &Invocation) -> bool {
        let is_placed = |index: usize| self.operands.is_some_and(|roles| roles.leading(index).is_some());
        call.operands.iter().enumerate().any(|(index, (_, word))| word.is_many() && is_placed(index))
    }

    /// Takes away the class that would have let the call run unasked.
    pub fn doubt(&mut self, doubt: Doubt) {
        if self.class().is_mild() {
            self.suggest = self.suggest.max(Suggest::Exact);
        }
        if self.class() != Class::Other && self.prints != Prints::Download {
            self.prints = Prints::Anything;
        }
        self.standing.doubt(doubt);
    }

    /// The call changes a file.
    pub fn writes(&mut self) {
        if self.standing.writes() {
            self.suggest = self.suggest.max(Suggest::Exact);
            self.says = None;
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
            |entry: &ProgramEntry| entry.does == Class::Build && (entry.open || entry.operands.is_some());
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
