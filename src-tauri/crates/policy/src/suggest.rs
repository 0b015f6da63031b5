//! What "Always allow" offers: the rules that a careful person would write for a call. A choice is
//! offered only if the call would pass with it, and never holds a secret.

use std::path::Path;

use crate::act::{Access, Act, By, Effect, FileUse, Place, Run};
use crate::catalogue::Suggest;
use crate::judge::Judge;
use crate::path::escape;
use crate::pattern::with_numbers_marked;
use crate::permit::leave_rule;
use crate::reason::Reason;
use crate::secret::Scrubber;
use crate::{Cause, Choice, FileKind, Guard, Rule, RuleKind, RuleSet, RuleSource, Tool, Verdict, is_hidden};

/// More rules than this are no longer something that a person has read.
const MAX_RULES: usize = 12;
const MAX_PATTERN_LENGTH: usize = 1000;

/// How much a choice covers, in the order that they are offered.
#[derive(Clone, Copy, PartialEq)]
enum Width {
    Sensible,
    Exact,
    /// As `Sensible`, with patterns that are not safe enough to be the first choice.
    Wide,
}

/// `asking` is each act that asks, with the reason.
pub(crate) fn choices(asking: &[(&Act, &Reason)], judge: &Judge) -> Vec<Choice> {
    let secrets = Scrubber::for_request(judge.request, &[]);
    let choice = |width: Width| {
        let mut rules: Vec<Rule> = Vec::new();
        for &(act, reason) in asking {
            let found = rule_for(act, reason, width, judge).filter(|_| rules.len() <= MAX_RULES);
            let covered = matches!(&act.effect, Effect::Command(run) if run.in_runner)
                && !rules.is_empty()
                && passes(&[(act, reason)], &rules, judge);
            if !covered {
                let rule = found.filter(|rule| is_safe_to_store(rule, &secrets))?;
                // Its other calls that are allowed already would each ask to leave.
                let is_known = matches!(reason, Reason::NeedsOutside { is_known: true, .. });
                let leave = act.command().filter(|_| is_known && width != Width::Exact).map(leave_rule);
                for rule in [rule].into_iter().chain(leave) {
                    rules.extend((!rules.contains(&rule)).then_some(rule));
                }
            }
        }
        (rules.len() <= MAX_RULES && passes(asking, &rules, judge))
            .then(|| Choice { exact: rules.iter().all(|rule| rule.exact), rules })
    };
    let mut choices: Vec<Choice> = [Width::Sensible, Width::Exact].into_iter().filter_map(choice).collect();
    choices.dedup();
    let may_widen = asking
        .iter()
        .any(|(act, _)| matches!(&act.effect, Effect::Command(run) if run.suggest == Suggest::Either));
    if may_widen && !choices.is_empty() {
        choices.extend(choice(Width::Wide).filter(|wide| !choices.contains(wide)));
    }
    choices
}

fn is_safe_to_store(rule: &Rule, secrets: &Scrubber) -> bool {
    let text = format!("{} {}", rule.pattern, serde_json::Value::Object(rule.args.clone()));
    text.len() <= MAX_PATTERN_LENGTH
        && !secrets.finds_any_in_rule(rule)
        && !text.chars().any(|c| c == '\n' || is_hidden(c))
}

/// A part that one of the person's Ask rules holds passes once its rule is placed after that one.
fn passes(asking: &[(&Act, &Reason)], rules: &[Rule], judge: &Judge) -> bool {
    let Ok(trial) = RuleSet::new(rules) else { return false };
    let none = RuleSet::default();
    asking.iter().all(|(act, reason)| {
        let held = matches!(reason.cause(), Cause::Rule { source: RuleSource::Settings, .. });
        let judge = Judge {
            trial: Some(&trial),
            rules: if held { &none } else { judge.rules },
            walk_budget: judge.walk_budget.clone(),
            ..*judge
        };
        judge.reason(act).is_none_or(|reason| reason.verdict() == Verdict::Allow)
    })
}

fn rule_for(act: &Act, reason: &Reason, width: Width, judge: &Judge) -> Option<Rule> {
    let width = match reason.cause() {
        // The answer is about one secret and one program.
        _ if judge.tool == Tool::RealSecret => judge.names_a_reader().then_some(Width::Exact)?,
        // The answer is about one path.
        Cause::Boundary if judge.tool == crate::Tool::BuildRead => Width::Exact,
        Cause::Guard { .. } if judge.tool == crate::Tool::BuildWrite => Width::Exact,
        Cause::Boundary | Cause::Fallback | Cause::LeavesSandbox => width,
        Cause::Guard { .. } if judge.tool.is_from_inside() => Width::Sensible,
        // A pattern would undo the Ask rule or the guard.
        Cause::Rule { source: RuleSource::Settings, .. } => Width::Exact,
        Cause::Guard { id: Guard::Sudo } => Width::Exact,
        _ => return None,
    };
    let exact = width == Width::Exact;
    let allow = |kind, pattern: String| Rule::new(Verdict::Allow, kind, pattern);
    match &act.effect {
        Effect::Command(run) => command_rule(run, width, judge.facts.home)
            .map(|rule| Rule { outside: judge.need(run).is_some(), ..rule }),
        Effect::File(touch) => file_rule(touch, exact, judge),
        Effect::Host(visit) => Some(allow(RuleKind::Domain, visit.address.as_ref()?.as_pattern())),
        Effect::Unreadable { .. } | Effect::Nothing => None,
        Effect::Tool if judge.request.tool.contains('*') => None,
        Effect::Tool if exact && judge.request.query.is_none() => Some(Rule {
            exact,
            args: judge.request.args.clone(),
            ..allow(RuleKind::Tool, judge.request.tool.to_string())
        }),
        Effect::Tool => (!exact).then(|| allow(RuleKind::Tool, judge.request.tool.to_string())),
    }
}

fn command_rule(run: &Run, width: Width, home: &Path) -> Option<Rule> {
    let allow = |pattern: String| Rule::new(Verdict::Allow, RuleKind::Command, pattern);
    let from_home = |word: &String| {
        let rest =
            home.to_str().and_then(|home| word.strip_prefix(home)).filter(|rest| rest.starts_with('/'));
        rest.map_or_else(|| word.clone(), |rest| format!("~{rest}"))
    };
    let words: Vec<String> = run.words.iter().map(from_home).collect();
    let stem = words.get(..run.stem).map(|words| words.join(" "));
    let stem = stem.filter(|stem| width != Width::Exact && !stem.is_empty() && !stem.contains(['*', '$']));
    match (run.suggest, stem) {
        (Suggest::Pattern, Some(stem)) => Some(allow(format!("{stem} *"))),
        (Suggest::Either, Some(stem)) if width == Width::Wide => Some(allow(format!("{stem} *"))),
        (Suggest::Endpoint, Some(stem)) => Some(allow(format!("{} *", with_numbers_marked(&stem)))),
        (Suggest::Nothing, _) => None,
        _ if run.varies => None,
        _ => Some(Rule { exact: true, ..allow(words.join(" ")) }),
    }
}

fn file_rule(touch: &FileUse, exact: bool, judge: &Judge) -> Option<Rule> {
    let Place::At { real, .. } = &touch.place else { return None };
    let paths = judge.paths;
    let kind = if touch.access.changes() { RuleKind::Write } else { RuleKind::Read };
    let shown = |path: &Path| {
        let in_project = judge.facts.roots.iter().find_map(|root| path.strip_prefix(root).ok()?.to_str());
        let shown = in_project.map_or_else(
            || paths.show(path),
            |rest| format!("{}{rest}", if rest.starts_with(['~', '$']) { "./" } else { "" }),
        );
        Some(shown).filter(|shown| !shown.contains("$(…)"))
    };
    // The home folder and what is above it are never opened whole.
    let all_in = |folder: &Path| {
        let pattern = format!("{}/**", escape(&shown(folder)?)).trim_start_matches("/**").to_owned();
        let pattern = if pattern.is_empty() { "**".to_owned() } else { pattern };
        (!judge.facts.home.starts_with(folder)).then(|| Rule::new(Verdict::Allow, kind, pattern))
    };
    let single = || {
        Some(Rule {
            exact: true,
            ..Rule::new(
                Verdict::Allow,
                kind,
                shown(real).filter(|path| !path.is_empty()).or(Some(".".to_owned()))?,
            )
        })
    };
    let is_folder = paths.is_folder(real);
    if is_folder && touch.sweep.is_some() {
        return all_in(real).filter(|_| !exact && kind == RuleKind::Read);
    }
    if exact {
        return single();
    }
    if touch.by == By::Tool && judge.is_inside(touch) && touch.access != Access::Delete {
        let name =
            if judge.tool == Tool::Other { &*judge.request.tool } else { judge.tool.names().first()? };
        return Some(Rule::new(Verdict::Allow, RuleKind::Tool, name));
    }
    // To read in another repository is to read around in it.
    let repository = real.ancestors().find(|folder| paths.entry(&folder.join(".git")) != FileKind::Missing);
    // Elsewhere the folder will do, unless it is as broad as `~/Documents` or `/etc`.
    let is_file = paths.entry(real) == FileKind::File
        || (!is_folder && touch.access == Access::Read && touch.sweep.is_none());
    let depth = |folder: &Path| {
        folder
            .strip_prefix(judge.facts.home)
            .map_or_else(|_| folder.iter().count() - 1, |rest| rest.iter().count())
    };
    let folder =
        if is_file { real.parent() } else { Some(real.as_path()) }.filter(|folder| depth(folder) >= 2);
    let wider = repository.or(folder).filter(|_| kind == RuleKind::Read && !judge.is_inside(touch));
    wider.and_then(all_in).or_else(single)
}
