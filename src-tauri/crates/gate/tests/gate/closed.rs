//! With no gate running. No app lies beside a test's binary, so nobody can be asked.

use sayso_policy::Request;
use sayso_store::DecidedBy;
use serde_json::json;

use crate::support::*;

#[test]
fn rules_hold_and_every_call_is_recorded() {
    let home = Home::new(json!({ "rules": [rule("allow", "make"), rule("deny", "frob")] }));
    assert_eq!(approved(home.ask(&home.bash("make"))).roots, std::slice::from_ref(&home.project));
    assert_refused(home.ask(&home.bash("frob")), "frob");
    assert_refused(home.ask(&home.bash("other")), "nobody can be asked");
    assert_eq!(home.deciders(), [DecidedBy::Rule, DecidedBy::Rule, DecidedBy::Unattended]);
}

#[test]
fn unattended_allow_lifts_neither_a_guard_nor_a_deny() {
    let home = Home::new(json!({ "unattended": "allow", "rules": [rule("deny", "frob")] }));
    approved(home.ask(&home.bash("other")));
    refused(home.ask(&home.bash("git reset --hard")));
    refused(home.ask(&home.bash("frob")));
}

#[test]
fn broken_settings_with_no_good_copy_allow_nothing() {
    let home = Home::new(json!({}));
    std::fs::write(home.paths.settings(), "{\n\"mode\": \"auto\",,\n}").unwrap();
    assert_refused(home.ask(&home.bash("ls")), "line 2");
}

#[test]
fn a_relative_folder_is_refused() {
    let home = Home::new(json!({ "mode": "auto" }));
    assert_refused(home.ask(&Request::bash("ls", "shop")), "absolute");
}
