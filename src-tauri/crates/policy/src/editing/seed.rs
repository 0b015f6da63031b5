//! Where "Make a rule from this" starts: a rule for each part of a past call that needs one.

use super::call::{as_if_asked, confirming};
use crate::pattern::Address;
use crate::{
    Choice, Decision, Facts, Part, PartKind, Policy, Request, Rule, RuleKind, Settings, Tool, Verdict,
    decide, normalise,
};

/// What "Always allow" would offer if the call asked, with `action`, for the call's project.
#[must_use]
pub fn rules_for_call(settings: &Settings, request: &Request, facts: &Facts, action: Verdict) -> Vec<Rule> {
    if let Some(pattern) = request.glob.as_ref().filter(|_| request.tool.kind().is_block()) {
        let kind = if request.tool.kind() == Tool::BlockedWrite { RuleKind::Write } else { RuleKind::Read };
        return vec![Rule { project: facts.roots.first().cloned(), ..Rule::new(action, kind, pattern) }];
    }
    let request = as_if_asked(request);
    let facts = Facts { skills: &[], team: None, ..*facts };
    let mut asking = confirming(settings);
    for rule in &mut asking.rules {
        rule.action = rule.action.min(Verdict::Ask);
    }
    // Each of these makes more of the call ask, for a call that runs unasked today.
    let bare = Settings { rules: Vec::new(), presets: Vec::new(), ..asking.clone() };
    let without_reads = Settings { auto_approve_reads: false, ..bare.clone() };
    let decisions: Vec<Decision> = [asking, bare, without_reads]
        .into_iter()
        .filter_map(|settings| Some(decide(&Policy::new(settings).ok()?, &request, &facts)))
        .collect();

    let offered = decisions.iter().find_map(|decision| narrowest_kind(&decision.choices));
    let rules = offered.map_or_else(|| as_written(&decisions, &request), |choice| choice.rules.clone());
    let project = facts.roots.first();
    rules.into_iter().map(|rule| Rule { action, project: project.cloned(), ..rule }).collect()
}

/// A rule made from one write is about that file, not about every use of the tool.
fn narrowest_kind(choices: &[Choice]) -> Option<&Choice> {
    let names_no_tool = |choice: &&Choice| choice.rules.iter().all(|rule| rule.kind != RuleKind::Tool);
    choices.iter().find(names_no_tool).or(choices.first())
}

/// For a call that "Always allow" is not offered for, such as one that a guard stops.
fn as_written(decisions: &[Decision], request: &Request) -> Vec<Rule> {
    let stopped = decisions.iter().find(|decision| decision.verdict != Verdict::Allow);
    let parts = stopped.into_iter().flat_map(|decision| &decision.parts);
    let mut rules = Vec::new();
    for rule in parts.filter(|part| part.verdict != Verdict::Allow).flat_map(|part| part_rules(part, request))
    {
        if !rules.contains(&rule) {
            rules.push(rule);
        }
    }
    if rules.is_empty() {
        rules.push(match &request.command {
            Some(command) => exactly(RuleKind::Command, command),
            None => Rule::new(Verdict::Allow, RuleKind::Tool, &*request.tool),
        });
    }
    rules
}

fn part_rules(part: &Part, request: &Request) -> Vec<Rule> {
    if let Some(command) = part.span.and_then(|(start, end)| request.command.as_ref()?.get(start..end)) {
        return vec![exactly(RuleKind::Command, command)];
    }
    let files = |kind| {
        let paths = request.path.iter().chain(request.edits.iter().map(|edit| &edit.path));
        let in_full = |path: &String| match crate::below_home(path) {
            Some(_) => path.clone(),
            None => normalise(&request.cwd.join(path)).to_string_lossy().into_owned(),
        };
        paths.map(|path| exactly(kind, &in_full(path))).collect()
    };
    match part.kind {
        PartKind::Read => files(RuleKind::Read),
        PartKind::Write => files(RuleKind::Write),
        PartKind::Host => {
            let addresses =
                request.url.iter().chain(&request.more_urls).filter_map(|url| Address::typed(url));
            addresses
                .map(|address| Rule::new(Verdict::Allow, RuleKind::Domain, address.as_pattern()))
                .collect()
        }
        PartKind::Command | PartKind::Tool | PartKind::Unreadable => Vec::new(),
    }
}

/// Nothing vouches for a wider pattern, and a star in the call must not come to mean "any text".
fn exactly(kind: RuleKind, pattern: &str) -> Rule {
    Rule { exact: true, ..Rule::new(Verdict::Allow, kind, pattern) }
}
