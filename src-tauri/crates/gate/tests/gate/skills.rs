use sayso_gate::forget_skills;
use sayso_policy::Request;
use serde_json::json;

use crate::support::*;

const FILE: &str = ".claude/skills/review/SKILL.md";

fn home(policy: &str) -> Home {
    let home = Home::new(json!({ "mode": "auto" }));
    home.write(FILE, format!("---\nname: review\ndescription: Reviews\n{policy}\n---\n"));
    home
}

fn in_session(session: &str, request: Request) -> Request {
    Request { session: Some(session.to_owned()), ..request }
}

fn activate(home: &Home, name: &str) {
    let mut request = Request::new("skill", &home.project);
    request.args.insert("name".to_owned(), json!(name));
    approved(home.ask(&in_session("one", request)));
}

fn holds_until_the_next_prompt(home: &Home) {
    let command = in_session("one", home.bash("frob"));
    approved(home.ask(&command));
    activate(home, "unknown");
    approved(home.ask(&command));
    activate(home, "review");
    assert_refused(home.ask(&command), "review");
    approved(home.ask(&in_session("two", home.bash("frob"))));
    forget_skills(&home.paths, "one").unwrap();
    approved(home.ask(&command));
    forget_skills(&home.paths, "one").unwrap();
}

#[test]
fn a_policy_holds_in_its_session_until_the_next_prompt_with_or_without_a_gate() {
    let home = home("tool_policy:\n  denied: [bash]");
    holds_until_the_next_prompt(&home);
    holds_until_the_next_prompt(&Host::of(home));
}

#[test]
fn a_policy_outlasts_a_gate_starting_and_an_edit_of_the_skill() {
    let home = home("tool_policy:\n  denied: [bash]");
    activate(&home, "review");
    home.write(FILE, "---\nname: review\n---\n");
    let host = Host::of(home);
    assert_refused(host.ask(&in_session("one", host.bash("frob"))), "review");
}

#[test]
fn a_policy_that_cannot_be_read_refuses_and_names_the_cause() {
    let home = home("tool_policy:\n  denied: [bash");
    activate(&home, "review");
    assert_refused(home.ask(&in_session("one", home.bash("ls"))), "SKILL.md");
}

#[test]
fn a_damaged_list_of_active_skills_refuses() {
    let home = home("");
    activate(&home, "review");
    let list = home.paths.runtime().join("skills").read_dir().unwrap().next().unwrap().unwrap().path();
    std::fs::write(list, "{").unwrap();
    assert_refused(home.ask(&in_session("one", home.bash("ls"))), "active skills");
}
