//! An ordered list of rules, checked and filed so that a part meets only those that could match it.

use std::collections::{HashMap, HashSet};

use crate::pattern::{CommandPattern, DomainPattern, Outline, PathPattern, Problem, names_tool};
use crate::program_rules::ProgramRules;
use crate::visible::is_unseen;
use crate::{Rule, RuleKind, Verdict, visible};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("rule {number} {problem}")]
pub struct RuleError {
    /// Counts from 1.
    pub number: usize,
    pub problem: String,
    pub help: &'static str,
}

#[derive(Debug)]
pub(crate) enum Pattern {
    Command(CommandPattern),
    Tool,
    Domain(DomainPattern),
    Path(PathPattern),
}

#[derive(Debug, Default)]
pub struct RuleSet {
    rules: Vec<Rule>,
    patterns: Vec<Pattern>,
    /// Command rules that name their program, by its key.
    by_program: HashMap<String, ProgramRules>,
    restricted_programs: HashSet<String>,
    /// All the others.
    by_kind: HashMap<RuleKind, Vec<usize>>,
    /// The Deny and Ask rules.
    restrictions: HashMap<RuleKind, Vec<usize>>,
    has_outside: bool,
}

fn compile(rule: &Rule) -> Result<Pattern, Problem> {
    if rule.pattern.trim().is_empty() {
        let help = match rule.kind {
            RuleKind::Command => "write a command, such as `git push --force`",
            RuleKind::Tool => "write a tool's name, such as `write_file` or `mcp__github__*`",
            RuleKind::Domain => "write a host, such as `docs.rs`",
            RuleKind::Read | RuleKind::Write => "write a path glob, such as `src/**`",
        };
        return Err(("has an empty pattern".to_owned(), help));
    }
    if !rule.exact && rule.pattern.trim().contains(is_unseen) {
        let problem = format!("has a hidden character in `{}`", visible(&rule.pattern));
        return Err((problem, "type the pattern again, with ordinary spaces"));
    }
    if !rule.args.is_empty() && rule.kind != RuleKind::Tool {
        return Err((
            "has `args`, which only a tool rule can have".to_owned(),
            "remove `args`, or make it a tool rule",
        ));
    }
    if rule.outside && (rule.kind, rule.action) != (RuleKind::Command, Verdict::Allow) {
        return Err((
            "has `outside`, which only an Allow for a command can have".to_owned(),
            "remove `outside`",
        ));
    }
    let is_relative = |project: &std::path::Path| !project.is_absolute() && !project.starts_with("~");
    if rule.project.as_deref().is_some_and(is_relative) && rule.far_project().is_none() {
        return Err(("has a relative `project`".to_owned(), "start the project's path with `/` or `~`"));
    }
    let pattern = match rule.kind {
        RuleKind::Command => CommandPattern::new(&rule.pattern, rule.exact).map(Pattern::Command),
        RuleKind::Tool if rule.pattern.contains('(') => Err((
            "is not a tool's name".to_owned(),
            "write the name alone, and a command or path rule for what is in brackets",
        )),
        RuleKind::Tool => Ok(Pattern::Tool),
        RuleKind::Domain => DomainPattern::new(&rule.pattern).map(Pattern::Domain),
        RuleKind::Read | RuleKind::Write => PathPattern::new(&rule.pattern, rule.exact).map(Pattern::Path),
    };
    pattern.map_err(|(problem, help)| {
        (format!("has the pattern `{}`, which {problem}", visible(&rule.pattern)), help)
    })
}

impl RuleSet {
    pub fn new(rules: &[Rule]) -> Result<Self, RuleError> {
        let mut set = Self { rules: rules.to_vec(), ..Self::default() };
        for (index, rule) in rules.iter().enumerate() {
            let pattern =
                compile(rule).map_err(|(problem, help)| RuleError { number: index + 1, problem, help })?;
            match pattern.key() {
                Some(key) => set.by_program.entry(key).or_default().rules.push(index),
                None => set.by_kind.entry(rule.kind).or_default().push(index),
            }
            if rule.action != Verdict::Allow {
                set.restrictions.entry(rule.kind).or_default().push(index);
                set.restricted_programs.extend(pattern.key());
                if let Pattern::Command(pattern) = &pattern {
                    pattern
                        .started_keys()
                        .for_each(|key| set.by_program.entry(key).or_default().rules.push(index));
                }
            }
            set.has_outside |= rule.outside;
            set.patterns.push(pattern);
        }
        Ok(set)
    }

    #[must_use]
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    pub(crate) fn get(&self, index: usize) -> Option<(&Rule, &Pattern)> {
        self.rules.get(index).zip(self.patterns.get(index))
    }

    /// The rules of these kinds, last first. Of those that name a program, only the ones for `command`.
    pub(crate) fn candidates(
        &self,
        kinds: &[RuleKind],
        command: &Outline,
    ) -> impl Iterator<Item = (usize, &Rule, &Pattern)> + use<'_> {
        let mut indexes: Vec<usize> =
            kinds.iter().filter_map(|kind| self.by_kind.get(kind)).flatten().copied().collect();
        let needed_word = |index| match self.get(index)? {
            (rule, Pattern::Command(pattern)) => pattern.needed_word(rule.action != Verdict::Allow),
            _ => None,
        };
        for rules in command.programs.iter().filter_map(|key| self.by_program.get(*key)) {
            rules.take(command.texts.as_deref(), needed_word, &mut indexes);
        }
        indexes.sort();
        indexes.dedup();
        indexes
            .into_iter()
            .rev()
            .filter_map(|index| self.get(index).map(|(rule, pattern)| (index, rule, pattern)))
    }

    pub(crate) fn restrictions(&self, kind: RuleKind) -> impl Iterator<Item = (&Rule, &Pattern)> {
        self.restrictions.get(&kind).into_iter().flatten().filter_map(|index| self.get(*index))
    }

    /// For any kind but commands, in order.
    pub(crate) fn of_kind(&self, kind: RuleKind) -> impl Iterator<Item = (&Rule, &Pattern)> {
        self.by_kind.get(&kind).into_iter().flatten().filter_map(|index| self.get(*index))
    }

    pub(crate) fn has_outside(&self) -> bool {
        self.has_outside
    }

    pub(crate) fn restricts_program(&self, key: &str) -> bool {
        self.restricted_programs.contains(key)
    }
}

impl Pattern {
    fn key(&self) -> Option<String> {
        match self {
            Self::Command(pattern) => pattern.key(),
            Self::Tool | Self::Domain(_) | Self::Path(_) => None,
        }
    }
}

/// Whether the first rule matches every call that the second does.
pub(crate) fn covers(wide: (&Rule, &Pattern), narrow: (&Rule, &Pattern)) -> bool {
    (wide.0.project.is_none() || wide.0.project == narrow.0.project) && covers_in_one_project(wide, narrow)
}

/// As [`covers`], in a project where both rules hold.
pub(crate) fn covers_in_one_project(
    (wide, wider): (&Rule, &Pattern),
    (narrow, narrower): (&Rule, &Pattern),
) -> bool {
    wide.kind == narrow.kind
        && match (wider, narrower) {
            (Pattern::Command(wide), Pattern::Command(narrow)) => wide.covers(narrow),
            (Pattern::Domain(wide), Pattern::Domain(narrow)) => wide.covers(narrow),
            (Pattern::Path(wide), Pattern::Path(narrow)) => wide.covers(narrow),
            (Pattern::Tool, Pattern::Tool) => {
                let args = wide.args.iter().all(|(field, value)| narrow.args.get(field) == Some(value));
                let exact = !wide.exact || (narrow.exact && wide.args == narrow.args);
                names_tool(&wide.pattern, &narrow.pattern) && args && exact
            }
            (Pattern::Command(_) | Pattern::Domain(_) | Pattern::Path(_) | Pattern::Tool, _) => false,
        }
}
