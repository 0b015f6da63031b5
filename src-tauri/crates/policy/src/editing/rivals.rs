//! Two rules are rivals if they have different actions and could match the same part of a call.
//! Only the order of rivals decides a verdict.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeBounds;

use super::Place;
use crate::pattern::names_tool;
use crate::ruleset::Pattern;
use crate::{Category, Rule, RuleKind, RuleSet, Tool, Verdict, catalogue};

/// What a rule is about, from the general to the particular: `["command", "git", "push"]`. Two rules
/// can match the same part if a subject of one starts with a subject of the other.
type Subject = Vec<String>;

/// Files the rules in groups by subject and action, so that finding one's rivals tries no others.
pub(super) struct Rivals {
    rules: Vec<Filed>,
    /// The rules in each group, first to last.
    members: Vec<Vec<usize>>,
}

struct Filed {
    groups: Vec<usize>,
    /// The groups that hold its rivals, each with their action.
    rival_groups: Vec<(usize, Verdict)>,
}

/// Which rules a group holds, of those whose subject starts with its words.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Depth {
    Exactly,
    Longer,
}

impl Rivals {
    pub fn among(set: &RuleSet) -> Self {
        let rules = (0..).map_while(|index| set.get(index));
        let rules: Vec<_> = rules.map(|(rule, pattern)| (rule.action, subjects(rule, pattern))).collect();
        let mut groups: HashMap<(&[String], Depth, Verdict), usize> = HashMap::new();
        let mut members: Vec<Vec<usize>> = Vec::new();
        let mut filed = Vec::new();
        for (index, (action, subjects)) in rules.iter().enumerate() {
            let mut own = Vec::new();
            for (start, depth) in subjects.iter().flat_map(|subject| starts(subject)) {
                let group = *groups.entry((start, depth, *action)).or_insert(members.len());
                members.resize_with(groups.len(), Vec::new);
                members.get_mut(group).into_iter().for_each(|members| members.push(index));
                own.push(group);
            }
            filed.push(Filed { groups: own, rival_groups: Vec::new() });
        }
        for (filed, (action, subjects)) in filed.iter_mut().zip(&rules) {
            for (start, depth) in subjects.iter().flat_map(|subject| starts(subject)) {
                // A start of its subject meets the rules about just that, and all of it longer ones too.
                let depths =
                    [Depth::Exactly].into_iter().chain((depth == Depth::Exactly).then_some(Depth::Longer));
                for depth in depths {
                    let others = Verdict::ALL.iter().filter(|other| *other != action);
                    let found =
                        others.filter_map(|&other| Some((*groups.get(&(start, depth, other))?, other)));
                    filed.rival_groups.extend(found);
                }
            }
        }
        Self { rules: filed, members }
    }

    /// The rivals of the rule at `index`, first to last.
    pub fn of(&self, index: usize) -> Vec<usize> {
        let groups = self.rival_groups(index).filter_map(|(group, _)| self.members.get(group));
        let mut found: Vec<usize> = groups.flatten().copied().collect();
        found.sort();
        found.dedup();
        found
    }

    fn rival_groups(&self, index: usize) -> impl Iterator<Item = (usize, Verdict)> {
        self.rules.get(index).into_iter().flat_map(|filed| &filed.rival_groups).copied()
    }
}

/// Some of the rules, each at a place. It finds the nearest of a rule's rivals without going through
/// them all, as thousands of path rules can be each other's rivals.
pub(super) struct Lineup<'a> {
    rivals: &'a Rivals,
    groups: HashMap<usize, BTreeMap<Place, usize>>,
}

impl<'a> Lineup<'a> {
    pub fn new(rivals: &'a Rivals, rules: impl IntoIterator<Item = (usize, Place)>) -> Self {
        let mut lineup = Self { rivals, groups: HashMap::new() };
        rules.into_iter().for_each(|(index, place)| lineup.insert(index, place));
        lineup
    }

    pub fn insert(&mut self, index: usize, place: Place) {
        for group in self.rivals.rules.get(index).into_iter().flat_map(|filed| &filed.groups) {
            self.groups.entry(*group).or_default().insert(place, index);
        }
    }

    pub fn remove(&mut self, index: usize, place: Place) {
        for group in self.rivals.rules.get(index).into_iter().flat_map(|filed| &filed.groups) {
            self.groups.entry(*group).or_default().remove(&place);
        }
    }

    /// The first rival of the rule at `index` that is at one of `places` and has one of `actions`.
    pub fn first(
        &self,
        index: usize,
        actions: impl Fn(Verdict) -> bool,
        places: impl RangeBounds<Place> + Clone,
    ) -> Option<(Place, usize)> {
        let firsts = self.of(index, actions).filter_map(|group| group.range(places.clone()).next());
        firsts.min().map(|(place, rival)| (*place, *rival))
    }

    /// As [`Self::first`], the place of the last.
    pub fn last(
        &self,
        index: usize,
        actions: impl Fn(Verdict) -> bool,
        places: impl RangeBounds<Place> + Clone,
    ) -> Option<Place> {
        self.of(index, actions).filter_map(|group| Some(*group.range(places.clone()).next_back()?.0)).max()
    }

    fn of(
        &self,
        index: usize,
        actions: impl Fn(Verdict) -> bool,
    ) -> impl Iterator<Item = &BTreeMap<Place, usize>> {
        let groups = self.rivals.rival_groups(index).filter(move |(_, action)| actions(*action));
        groups.filter_map(|(group, _)| self.groups.get(&group))
    }
}

fn starts(subject: &[String]) -> impl Iterator<Item = (&[String], Depth)> {
    let shorter = (1..subject.len()).filter_map(|length| Some((subject.get(..length)?, Depth::Longer)));
    shorter.chain([(subject, Depth::Exactly)])
}

fn subject(kind: RuleKind, words: impl IntoIterator<Item = String>) -> Subject {
    [kind.as_str().to_owned()].into_iter().chain(words).collect()
}

fn subjects(rule: &Rule, pattern: &Pattern) -> Vec<Subject> {
    match pattern {
        Pattern::Command(command) if rule.action != Verdict::Allow => {
            vec![subject(rule.kind, command.subject())]
        }
        // `uv run *` allows whatever that starts, and `sudo apt-get update` allows an `apt-get`.
        Pattern::Command(command) if command.is_runner() => vec![subject(rule.kind, [])],
        Pattern::Command(command) => {
            let started = command.words().iter().skip(1).map(|word| vec![catalogue::program_key(word)]);
            started.chain([command.subject()]).map(|words| subject(rule.kind, words)).collect()
        }
        Pattern::Domain(domain) => vec![subject(rule.kind, domain.subject())],
        // A link can lead any path to any other.
        Pattern::Path(_) => vec![subject(rule.kind, [])],
        Pattern::Tool => tool_subjects(&rule.pattern),
    }
}

fn tool_subjects(pattern: &str) -> Vec<Subject> {
    let name = pattern.trim().to_lowercase();
    let literal = name.split("__").take_while(|piece| !piece.contains('*')).map(str::to_owned);
    let mut subjects = vec![subject(RuleKind::Tool, literal)];
    for tool in tools_named(pattern) {
        subjects.push(subject(RuleKind::Tool, tool.names().first().map(|&name| name.to_owned())));
        subjects.extend(kind_of_parts(tool).map(|kind| subject(kind, [])));
    }
    subjects
}

/// The tools that Sayso knows among those that a tool rule's pattern matches.
pub(super) fn tools_named(pattern: &str) -> impl Iterator<Item = Tool> {
    let (named, is_wild) = (Tool::named(pattern.trim()), pattern.contains('*'));
    let fits = move |tool: &Tool| is_wild && tool.names().iter().any(|name| names_tool(pattern, name));
    Tool::known().filter(move |tool| *tool == named || fits(tool))
}

/// The other kind of rule that judges the same parts as a rule for `tool` does.
pub(super) fn kind_of_parts(tool: Tool) -> Option<RuleKind> {
    match tool.category() {
        Category::Shell => Some(RuleKind::Command),
        Category::Web => Some(RuleKind::Domain),
        Category::Filesystem | Category::Search | Category::Lsp | Category::Git => {
            Some(if tool.mutates() { RuleKind::Write } else { RuleKind::Read })
        }
        Category::Todo | Category::Other => None,
    }
}
