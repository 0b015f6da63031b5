use std::path::Path;

use sayso_policy::{Rule, TeamRules};
use sayso_store::{RuleEdit, TeamFile, export_rules, parse_rules};

use crate::{Home, allow, deny};

fn list(patterns: &str) -> Vec<Rule> {
    patterns.split_whitespace().map(allow).collect()
}

#[test]
fn an_edit_finds_its_rule_in_a_list_that_has_changed_or_says_that_it_cannot() {
    let cases = [
        (RuleEdit::Add { rule: allow("d"), at: None }, Ok("a b c d")),
        (RuleEdit::Add { rule: allow("d"), at: Some(1) }, Ok("a d b c")),
        (RuleEdit::Add { rule: allow("d"), at: Some(9) }, Ok("a b c d")),
        (RuleEdit::Add { rule: allow("a"), at: None }, Ok("b c a")),
        (RuleEdit::Add { rule: allow(" "), at: None }, Err("invalid")),
        (RuleEdit::Delete { index: 1, rule: allow("b") }, Ok("a c")),
        (RuleEdit::Delete { index: 0, rule: allow("c") }, Ok("a b")),
        (RuleEdit::Delete { index: 1, rule: deny("b") }, Err("stale")),
        (RuleEdit::Change { index: 7, old: allow("b"), new: allow("x") }, Ok("a x c")),
        (RuleEdit::Move { index: 0, rule: allow("a"), to: 2 }, Ok("b c a")),
        (RuleEdit::Move { index: 2, rule: allow("c"), to: 0 }, Ok("c a b")),
        (RuleEdit::Move { index: 1, rule: allow("c"), to: 0 }, Err("stale")),
        (RuleEdit::Import { rules: list("d a"), replace: false }, Ok("b c d a")),
        (RuleEdit::Import { rules: list("d a"), replace: true }, Ok("d a")),
    ];
    for (edit, expected) in cases {
        let mut rules = list("a b c");
        let outcome = edit.apply(&mut rules).map(|()| rules).map_err(|error| error.code());
        assert_eq!(outcome, expected.map(list), "{edit:?}");
    }
}

#[test]
fn exported_rules_read_back_the_same() {
    let rules = [Rule { exact: true, reason: Some("Ünïcode".into()), ..deny("rm x") }, allow("ls")];
    let parsed = parse_rules(&export_rules(&rules).unwrap(), Path::new("rules.json")).unwrap();
    assert_eq!(parsed.rules(), rules);
}

#[test]
fn a_review_is_of_one_content_in_one_project() {
    let home = Home::new();
    let (project, other) = (home.path("shop"), home.path("fork"));
    let read = |project: &Path| TeamFile::read(&home.paths, project, project).unwrap();
    assert!(TeamFile::read(&home.paths, &project, &project).is_none());

    let text = export_rules(&[allow("make")]).unwrap();
    home.write("shop/.sayso/rules.json", &text);
    home.write("fork/.sayso/rules.json", &text);
    let seen = read(&project);
    assert!(!seen.reviewed);
    TeamFile::review(&home.paths, &project, &seen.hash).unwrap();
    assert!(read(&project).reviewed && !read(&other).reviewed);

    home.write("shop/.sayso/rules.json", text.replace("make", "curl"));
    assert!(!read(&project).reviewed);
    assert_eq!(
        TeamFile::review(&home.paths, &project, &seen.hash).map_err(|error| error.code()),
        Err("stale")
    );

    home.write("shop/.sayso/rules.json", text.replace('\n', "\r\n"));
    assert!(read(&project).reviewed);
    TeamFile::revoke(&home.paths, &project).unwrap();
    assert!(!read(&project).reviewed);
}

#[test]
fn broken_team_rules_are_reported_and_cannot_be_accepted() {
    let home = Home::new();
    let project = home.path("shop");
    home.write("shop/.sayso/rules.json", "{\"version\": 1,\n\"rule\": []}");
    let file = TeamFile::read(&home.paths, &project, &project).unwrap();
    assert_eq!(
        TeamFile::review(&home.paths, &project, &file.hash).map_err(|error| error.code()),
        Err("broken")
    );
    assert!(TeamRules::from(file).rules.unwrap_err().contains("rules.json, line 2: unknown field `rule`"));
}
