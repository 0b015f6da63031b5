//! A window, a popup and the CLI take seeded turns at one rule list. `SAYSO_ROUNDS` sets how often.

use std::collections::HashMap;

use fastrand::Rng;
use sayso_policy::*;

use crate::editing::apply;
use crate::world::{PROJECT, bash, judge, rule};

const TURNS: usize = 14;
const PATTERNS: &[&str] = &[
    "command git *",
    "command git push *",
    "command git push origin *",
    "command git commit *",
    "command make *",
    "command make docs",
    "command pytest",
    "command uv run *",
    "command * --dry-run",
    "domain *.docs.test",
    "domain api.docs.test",
    "write src/**",
    "write src/lib.rs",
    "tool write_file",
    "tool fetch",
];

fn calls() -> Vec<Request> {
    let lines = [
        "git push origin a",
        "git push fork a",
        "git commit -m a",
        "make docs",
        "make --dry-run",
        "uv run pytest",
    ];
    let write = |path: &str| Request { path: Some(path.to_owned()), ..Request::new("write_file", PROJECT) };
    let fetch = |host: &str| Request::fetch(format!("https://{host}.docs.test/"), PROJECT);
    lines
        .map(bash)
        .into_iter()
        .chain(["src/lib.rs", "src/main.rs"].map(write))
        .chain(["api", "www"].map(fetch))
        .collect()
}

struct Calls {
    requests: Vec<Request>,
    /// For each rule, whether it matches each call.
    matches: HashMap<Rule, Vec<bool>>,
}

impl Calls {
    fn decisions(&self, rules: &[Rule]) -> Vec<Decision> {
        let settings = Settings { rules: rules.to_vec(), ..Settings::default() };
        self.requests.iter().map(|request| judge(&settings, request)).collect()
    }

    /// Fails unless the calls that none of `rules` matches have one verdict in both lists.
    #[track_caller]
    fn assert_same_apart_from(
        &mut self,
        rules: &[Rule],
        before: &[Decision],
        after: &[Decision],
        story: &str,
    ) {
        for rule in rules {
            if !self.matches.contains_key(rule) {
                let by_rule = |decision: &Decision| {
                    decision.parts.iter().any(|part| matches!(part.cause, Cause::Rule { .. } | Cause::Doubt))
                };
                let matches = self.decisions(std::slice::from_ref(rule)).iter().map(by_rule).collect();
                self.matches.insert(rule.clone(), matches);
            }
        }
        for (call, request) in self.requests.iter().enumerate() {
            if !rules.iter().any(|rule| self.matches[rule][call]) {
                assert_eq!(before[call].verdict, after[call].verdict, "{request:?}\n{story}");
            }
        }
    }
}

fn any_rule(rng: &mut Rng) -> Rule {
    rule(&format!("{} {}", Verdict::ALL[rng.usize(..3)], PATTERNS[rng.usize(..PATTERNS.len())]))
}

/// An edit to the list as it was `seen`, and the rules that it is about.
fn any_edit(rng: &mut Rng, seen: &[Rule]) -> (RuleEdit, Vec<Rule>) {
    let new = any_rule(rng);
    let (index, to) = (rng.usize(..seen.len().max(1)), rng.usize(..seen.len().max(1)));
    let Some(old) = seen.get(index).cloned() else {
        return (RuleEdit::Add { rule: new.clone(), at: None }, vec![new]);
    };
    match rng.usize(..9) {
        0 => (RuleEdit::Add { rule: new.clone(), at: rng.bool().then_some(to) }, vec![new]),
        1 => {
            let rule = Rule { action: Verdict::Allow, ..new };
            (RuleEdit::AddFirst { rule: rule.clone() }, vec![rule])
        }
        2 => {
            let new = if rng.bool() { new } else { Rule { action: new.action, ..old.clone() } };
            (RuleEdit::Change { index, old: old.clone(), new: new.clone() }, vec![old, new])
        }
        3 | 4 => (RuleEdit::Move { index, rule: old.clone(), to, past: seen[to].clone() }, vec![old]),
        5 => {
            let rules = vec![new, any_rule(rng), any_rule(rng)];
            (RuleEdit::Import { rules: rules.clone(), replace: false }, rules)
        }
        _ => (RuleEdit::Delete { index, rule: old.clone() }, vec![old]),
    }
}

/// A change that the window can still undo.
struct Undoable {
    undo: RulesUndo,
    before: Vec<Decision>,
    rules: Vec<Rule>,
    /// The rules that others have been about since.
    since: Vec<Rule>,
}

#[test]
fn edits_undos_and_imports_change_no_verdict_but_the_one_asked_for() {
    let rounds = std::env::var("SAYSO_ROUNDS").map_or(400, |count| count.parse().unwrap());
    let mut calls = Calls { requests: calls(), matches: HashMap::new() };
    let (mut undone_past_others, mut refused) = (0, 0);
    for seed in 0..rounds {
        let rng = &mut Rng::with_seed(seed);
        let mut rules: Vec<Rule> = (0..6).map(|_| any_rule(rng)).collect();
        let (mut on_screen, mut now) = (rules.clone(), calls.decisions(&rules));
        let mut undoables: Vec<Undoable> = Vec::new();
        let mut story = format!("seed {seed}");
        for _ in 0..TURNS {
            story += &format!("\n  {}\n", rules.iter().map(Rule::to_string).collect::<Vec<_>>().join(", "));
            let turn = rng.usize(..7);
            if let Some(last) = undoables.pop_if(|_| turn < 2) {
                story += "undo";
                let Ok(back) = last.undo.apply(&rules) else {
                    assert!(!last.since.is_empty(), "{story}");
                    undoables.iter_mut().for_each(|earlier| earlier.since.extend_from_slice(&last.rules));
                    refused += 1;
                    continue;
                };
                let after = calls.decisions(&back);
                calls.assert_same_apart_from(&last.rules, &now, &after, &story);
                calls.assert_same_apart_from(&last.since, &last.before, &after, &story);
                undone_past_others += usize::from(!last.since.is_empty());
                (rules, now) = (back, after);
                on_screen.clone_from(&rules);
                continue;
            }

            let (by_window, asking) = (turn < 5, rng.usize(..now.len()));
            let (edit, about) = match now[asking].choices.first().filter(|_| turn == 5) {
                Some(Choice { rules, .. }) => {
                    let request = calls.requests[asking].clone().into();
                    (RuleEdit::Remember { rules: rules.clone(), request }, rules.clone())
                }
                None => any_edit(rng, if by_window { &on_screen } else { &rules }),
            };
            story += &format!("{edit:?}, by the window: {by_window}");
            let edited = apply(&rules, &edit).map_or(rules.clone(), |edited| edited.rules);
            let after = calls.decisions(&edited);
            calls.assert_same_apart_from(&about, &now, &after, &story);
            assert_no_rule_gives_way(&edit, &now, &after, &story);
            if !by_window {
                undoables.iter_mut().for_each(|undoable| undoable.since.extend_from_slice(&about));
            } else if edited != rules {
                let undo = RulesUndo::between(&rules, &edited);
                undoables.push(Undoable { undo, before: now, rules: about, since: Vec::new() });
            }
            (rules, now) = (edited, after);
            // The window may not have heard of another's change when it makes its own.
            if by_window || rng.bool() {
                on_screen.clone_from(&rules);
            }
        }
    }
    assert!(undone_past_others > 5 * refused.max(rounds as usize / 10), "{undone_past_others}, {refused}");
}

/// An import and General's list weaken no rule, and "Always allow" no Deny.
fn assert_no_rule_gives_way(edit: &RuleEdit, before: &[Decision], after: &[Decision], story: &str) {
    let held = match edit {
        RuleEdit::AddFirst { .. } | RuleEdit::Import { .. } => Verdict::Ask,
        RuleEdit::Remember { .. } => Verdict::Deny,
        _ => return,
    };
    for (before, after) in before.iter().zip(after) {
        let by_rule = before.parts.iter().filter(|part| matches!(part.cause, Cause::Rule { .. }));
        let least = by_rule.map(|part| part.verdict).filter(|verdict| *verdict >= held).max();
        assert!(Some(after.verdict) >= least, "{before:?}\n{story}");
    }
}
