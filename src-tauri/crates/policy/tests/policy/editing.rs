//! Where edits, imports and undos put rules.

use sayso_policy::*;
use serde_json::json;

use crate::world::{PROJECT, bash, rule, with_facts};

/// Command rules, as `allow git *, deny git push`.
fn list(text: &str) -> Vec<Rule> {
    text.split(", ").filter(|text| !text.is_empty()).map(command).collect()
}

fn command(text: &str) -> Rule {
    rule(&text.replacen(' ', " command ", 1))
}

pub fn apply(rules: &[Rule], edit: &RuleEdit) -> Result<Edited, EditError> {
    let settings = Settings { rules: rules.to_vec(), ..Settings::default() };
    with_facts(edit.request().unwrap_or(&bash("")), |facts| edit.apply(&settings, &facts))
}

fn add(text: &str, at: Option<usize>) -> RuleEdit {
    RuleEdit::Add { rule: command(text), at }
}

fn add_first(text: &str) -> RuleEdit {
    RuleEdit::AddFirst { rule: command(text) }
}

fn delete(index: usize, text: &str) -> RuleEdit {
    RuleEdit::Delete { index, rule: command(text) }
}

fn change(index: usize, old: &str, new: &str) -> RuleEdit {
    RuleEdit::Change { index, old: command(old), new: command(new) }
}

fn shift(index: usize, text: &str, to: usize, past: &str) -> RuleEdit {
    RuleEdit::Move { index, rule: command(text), to, past: command(past) }
}

fn import(text: &str) -> RuleEdit {
    RuleEdit::Import { rules: list(text), replace: false }
}

fn for_call(text: &str, line: &str) -> RuleEdit {
    RuleEdit::ForCall { rules: list(text), request: bash(line).into() }
}

fn notes(rules: &[Rule], edit: &RuleEdit) -> Vec<String> {
    apply(rules, edit).unwrap().notes.into_iter().map(|note| note.text).collect()
}

#[test]
fn an_edit_finds_its_rule_in_a_list_that_has_changed_or_says_that_it_cannot() {
    for (edit, expected) in [
        (add("ask d", None), Some("ask a, ask b, ask c, ask d")),
        (add("ask d", Some(1)), Some("ask a, ask d, ask b, ask c")),
        (add("ask d", Some(9)), Some("ask a, ask b, ask c, ask d")),
        (add("ask a", None), Some("ask b, ask c, ask a")),
        (add("ask a", Some(1)), Some("ask b, ask a, ask c")),
        (delete(1, "ask b"), Some("ask a, ask c")),
        (delete(0, "ask c"), Some("ask a, ask b")),
        (delete(1, "deny b"), None),
        (change(7, "ask b", "ask x"), Some("ask a, ask x, ask c")),
        (shift(0, "ask a", 2, "ask c"), Some("ask b, ask c, ask a")),
        (shift(1, "ask c", 0, "ask b"), Some("ask a, ask c, ask b")),
        (shift(1, "ask c", 0, "ask a"), None),
        (shift(0, "ask c", 1, "ask b"), None),
        (RuleEdit::Import { rules: list("ask d, ask a"), replace: true }, Some("ask d, ask a")),
    ] {
        let outcome = apply(&list("ask a, ask b, ask c"), &edit).map(|edited| edited.rules);
        assert_eq!(outcome, expected.map(list).ok_or(EditError::Stale), "{edit:?}");
    }
    assert_eq!(apply(&list("ask a, deny a, ask a"), &delete(1, "ask a")), Err(EditError::Stale));
}

#[test]
fn a_rule_that_is_added_again_never_moves_to_where_it_is_weaker() {
    let rules = list("deny git *, allow git log");
    let remembered = RuleEdit::Remember {
        rules: list("allow git log, allow make"),
        request: bash("git log && make").into(),
    };
    for (edit, expected) in [
        (add_first("allow git log"), "deny git *, allow git log"),
        (add("allow git log", Some(0)), "deny git *, allow git log"),
        (import("allow git log"), "deny git *, allow git log"),
        (remembered, "allow make, deny git *, allow git log"),
    ] {
        assert_eq!(apply(&rules, &edit).unwrap().rules, list(expected), "{edit:?}");
    }
    assert_eq!(notes(&rules, &add_first("allow git log")), ["It is there already, as rule 2"]);
}

#[test]
fn a_change_keeps_what_it_does_not_name() {
    let args = |id| json!({ "sql": "select * from t", "id": id }).as_object().unwrap().clone();
    let stored =
        Rule { exact: true, args: args(json!(1234567890123456789_u64)), ..rule("allow tool mcp__db__query") };
    let seen = Rule { args: args(json!(1234567890123456800_u64)), ..stored.clone() };
    let new = Rule { reason: Some(" Reports ".into()), project: Some("".into()), ..seen.clone() };
    let edited =
        apply(std::slice::from_ref(&stored), &RuleEdit::Change { index: 0, old: seen, new }).unwrap();
    assert_eq!(edited.rules, [Rule { reason: Some("Reports".into()), ..stored }]);
}

#[test]
fn an_import_cancels_no_deny_or_ask_and_says_which_still_win() {
    for (mine, file, expected) in [
        ("deny git push", "allow git *", "allow git *, deny git push"),
        ("deny git push -f", "ask git *", "ask git *, deny git push -f"),
        ("deny pytest", "deny rm, allow uv run *", "deny rm, allow uv run *, deny pytest"),
        ("allow git *", "deny git push", "allow git *, deny git push"),
        ("ask make", "deny git *, allow git log", "ask make, deny git *, allow git log"),
        (
            "deny apt-get",
            "deny sudo *, allow sudo apt-get update",
            "deny sudo *, allow sudo apt-get update, deny apt-get",
        ),
        ("", "deny a, allow b, ask a x, allow a y", "deny a, allow b, ask a x, allow a y"),
    ] {
        let once = apply(&list(mine), &import(file)).unwrap().rules;
        assert_eq!(once, list(expected), "{mine} + {file}");
        assert_eq!(apply(&once, &import(file)).unwrap().rules, once, "{mine} + {file} twice");
    }
    assert_eq!(
        notes(&list("deny git push"), &import("allow git *")),
        ["Your Deny `git push` still wins over the imported Allow `git *`"]
    );
    assert_eq!(
        notes(
            &list("deny git push, allow ls"),
            &RuleEdit::Import { rules: list("allow git *"), replace: true }
        ),
        ["It removes your Deny `git push`"]
    );
}

#[test]
fn every_edit_that_silences_a_rule_says_so() {
    let silences = ["It overrides rule 1: deny command `git push`"];
    assert_eq!(notes(&list("deny git push"), &add("allow git *", None)), silences);
    assert_eq!(notes(&list("deny git push, deny git *"), &change(1, "deny git *", "allow git *")), silences);
    assert_eq!(
        notes(&list("allow git *, deny git push"), &shift(0, "allow git *", 1, "deny git push")),
        silences
    );
    assert_eq!(
        notes(&list("deny git push"), &RuleEdit::Add { rule: rule("allow tool Bash"), at: None }),
        silences
    );
    let in_project = Rule { project: Some(PROJECT.into()), ..command("allow git *") };
    assert_eq!(
        notes(&list("deny git push"), &RuleEdit::Add { rule: in_project, at: None }),
        ["It overrides rule 1 in its project: deny command `git push`"]
    );
    assert_eq!(
        notes(&list("allow git *, deny git push"), &shift(1, "deny git push", 0, "allow git *")),
        ["It has no effect, as rule 2 comes later and matches all that it does: allow command `git *`"]
    );
    assert_eq!(notes(&list("deny git *"), &add("allow git log", None)), [""; 0]);
}

/// The list after `edit`, then `meanwhile` by someone else, then the undo of `edit`.
fn undone(rules: &str, edit: &RuleEdit, meanwhile: &[RuleEdit]) -> Result<Vec<Rule>, EditError> {
    let after = apply(&list(rules), edit).unwrap().rules;
    let undo = RulesUndo::between(&list(rules), &after);
    undo.apply(&meanwhile.iter().fold(after, |rules, edit| apply(&rules, edit).unwrap().rules))
}

#[test]
fn a_deleted_rule_comes_back_among_its_old_neighbours() {
    let rules = "allow git *, deny git push, allow ls";
    for (meanwhile, expected) in [
        (vec![], Some(rules)),
        (vec![add_first("allow make")], Some("allow make, allow git *, deny git push, allow ls")),
        (vec![shift(0, "allow git *", 1, "allow ls")], Some("allow ls, allow git *, deny git push")),
        (vec![change(0, "allow git *", "ask git *")], Some("ask git *, deny git push, allow ls")),
        (vec![add("allow git push *", None)], Some("allow git *, allow ls, allow git push *, deny git push")),
        (vec![add("deny git push", Some(0))], Some(rules)),
        (vec![delete(0, "allow git *")], Some("deny git push, allow ls")),
    ] {
        let outcome = undone(rules, &delete(1, "deny git push"), &meanwhile);
        assert_eq!(outcome, expected.map(list).ok_or(EditError::Stale), "{meanwhile:?}");
    }
    assert_eq!(
        undone("ask ls, allow git *", &delete(1, "allow git *"), &[add("deny git push", Some(0))]),
        Ok(list("allow git *, deny git push, ask ls"))
    );
    assert_eq!(
        undone("deny a, allow a, deny a", &delete(0, "deny a"), &[]),
        Ok(list("deny a, allow a, deny a"))
    );
}

#[test]
fn an_undo_keeps_what_others_did_or_else_does_nothing() {
    let rules = "deny git push, ask ls, allow git *";
    for (edit, meanwhile, expected) in [
        (add("deny rm", None), add("deny dd", None), Some("deny git push, ask ls, allow git *, deny dd")),
        (add("allow rm", None), change(3, "allow rm", "deny rm"), None),
        (
            import("deny rm, allow make"),
            add_first("allow go"),
            Some("allow go, deny git push, ask ls, allow git *"),
        ),
        (
            change(1, "ask ls", "deny dd"),
            add_first("allow go"),
            Some("allow go, deny git push, ask ls, allow git *"),
        ),
        (change(1, "ask ls", "deny ls"), delete(1, "deny ls"), None),
        (
            shift(0, "deny git push", 1, "ask ls"),
            shift(2, "allow git *", 0, "ask ls"),
            Some("allow git *, deny git push, ask ls"),
        ),
    ] {
        assert_eq!(
            undone(rules, &edit, &[meanwhile]),
            expected.map(list).ok_or(EditError::Stale),
            "{edit:?}"
        );
    }
    let swapped = shift(0, "allow git *", 1, "allow git push x");
    let between = "allow git *, deny git push, allow git push x";
    assert_eq!(undone(between, &delete(1, "deny git push"), &[swapped]), Err(EditError::Stale));
}

fn offered(rules: &str, request: &Request) -> Vec<String> {
    let settings = Settings { rules: list(rules), ..Settings::default() };
    let offered = with_facts(request, |facts| rules_for_call(&settings, request, &facts, Verdict::Allow));
    assert!(offered.iter().all(|rule| rule.project.as_deref() == Some(PROJECT.as_ref())), "{offered:?}");
    offered
        .iter()
        .map(|rule| format!("{}{} {}", if rule.exact { "exact " } else { "" }, rule.kind, rule.pattern))
        .collect()
}

#[test]
fn a_rule_from_a_call_covers_each_part_of_it_in_its_project() {
    let file =
        |tool: &str, path: &str| Request { path: Some(path.to_owned()), ..Request::new(tool, PROJECT) };
    let long = format!("python3 -c 'print({})'", "1".repeat(400));
    let rows: [(&str, Request, &[&str]); 8] = [
        ("", bash("ls && make docs && cargo test"), &["command make docs *", "command cargo test *"]),
        ("", file("write_file", "src/main.rs"), &["exact write src/main.rs"]),
        ("deny make *, allow cargo *", bash("cargo test && make docs"), &["exact command make docs"]),
        ("allow make *", bash("make docs"), &["command make docs *"]),
        ("", bash("ls && git reset --hard"), &["exact command git reset --hard"]),
        ("", file("read_file", ".env"), &["exact read /home/dev/project/.env"]),
        ("", Request::fetch("https://docs.test/a", PROJECT), &["domain docs.test"]),
        ("deny python3", bash(&long), &[&format!("exact command {long}")]),
    ];
    for (rules, request, expected) in rows {
        assert_eq!(offered(rules, &request), expected, "{request:?}");
    }
}

#[test]
fn a_rule_from_a_call_goes_no_later_than_it_must() {
    let rules = list("deny make *, deny * --force");
    let edited = apply(&rules, &for_call("allow make docs, allow go", "make docs && go")).unwrap();
    assert_eq!(edited.rules, list("allow go, deny make *, allow make docs, deny * --force"));
    assert_eq!(
        apply(&rules, &for_call("deny go", "go")).unwrap().rules,
        list("deny make *, deny * --force, deny go")
    );
    assert_eq!(
        notes(&[], &for_call("allow make", "make && frobnicate")),
        ["Some part of the call would still ask"]
    );
    assert_eq!(
        apply(&list("deny make deploy, deny make docs"), &for_call("allow make *", "make docs")),
        Err(RememberError::Overrides { number: 1, pattern: "make deploy".into() }.into())
    );
}

#[test]
fn five_thousand_rules_are_merged_into_as_many_rivals_and_taken_out_again() {
    let many =
        |action: &str| (0..5000).map(|n| rule(&format!("{action} read {action}{n}/**"))).collect::<Vec<_>>();
    let (mine, theirs) = (many("allow"), many("deny"));
    for replace in [false, true] {
        let after = apply(&mine, &RuleEdit::Import { rules: theirs.clone(), replace }).unwrap().rules;
        assert_eq!(after.last(), theirs.last());
        let undo = RulesUndo::between(&mine, &after);
        let later = apply(&after, &add_first("allow make")).unwrap().rules;
        let mut back = undo.apply(&later).unwrap();
        back.retain(|rule| rule.pattern != "make");
        assert_eq!(back, mine);
    }
}

#[test]
fn an_import_that_turns_a_huge_list_round_is_undone_without_comparing_every_pair() {
    let action = |n: usize| ["allow", "deny"][n % 2];
    let mine: Vec<Rule> = (0..50_000).map(|n| rule(&format!("{} read d{n}/**", action(n)))).collect();
    let mut after: Vec<Rule> = mine.iter().rev().cloned().collect();
    let undo = RulesUndo::between(&mine, &after);
    after.extend(list("ask a, ask b"));
    let started = std::time::Instant::now();
    let mut back = undo.apply(&after).unwrap();
    back.retain(|rule| rule.kind == RuleKind::Read);
    assert!(back == mine && started.elapsed().as_secs() < 30, "{:?}", started.elapsed());
}

#[test]
fn the_notes_of_an_import_give_no_number_that_it_would_change() {
    assert_eq!(
        notes(&list("deny git push"), &import("allow git push *, allow go")),
        ["Allow `git push *` has no effect, as your Deny `git push` matches all that it does"]
    );
}
