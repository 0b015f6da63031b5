//! Runs the rows of `tests/cases/*.toml`. The format is at the top of `basics.toml`.

use sayso_policy::{Cause, Decision, Part, PartKind, Platform, Request, RuleKind, Settings, Verdict};
use serde_json::{Value, json};

use crate::mac::Mac;
use crate::world::{Home, PROJECT, bash, remembering, rule};

fn request(call: &Value) -> Request {
    match call {
        Value::String(line) => bash(line),
        _ => {
            let mut call = call.clone();
            call.as_object_mut().unwrap().entry("cwd").or_insert(json!(PROJECT));
            serde_json::from_value(call).unwrap()
        }
    }
}

/// `padded` adds rules that match nothing, enough for each program's rules to be filed by word.
fn wrong_rows(group: &Value, platform: Platform, padded: bool) -> Vec<String> {
    let list = |field: &str| group[field].as_array().cloned().unwrap_or_default();
    let mut settings: Settings =
        serde_json::from_value(group.get("settings").cloned().unwrap_or(json!({}))).unwrap();
    let mut home = Home::default();
    let paths =
        |field: &str| list(field).iter().map(|name| name.as_str().unwrap().into()).collect::<Vec<_>>();
    list("remove").iter().for_each(|name| home.remove(name.as_str().unwrap()));
    for (name, text) in group["files"].as_object().into_iter().flatten() {
        home.write(name, text.as_str().unwrap());
    }
    for (name, target) in group["links"].as_object().into_iter().flatten() {
        home.link(name, target.as_str().unwrap());
    }
    home.tracked.extend(paths("tracked"));
    home.closed = paths("closed");
    let parse =
        |given: &Value| given.as_str().map_or_else(|| serde_json::from_value(given.clone()).unwrap(), rule);
    settings.rules = list("rules").iter().map(parse).collect();
    let commands = settings.rules.iter().filter(|rule| padded && rule.kind == RuleKind::Command);
    let programs: Vec<String> =
        commands.map(|rule| rule.pattern.split(' ').next().unwrap().to_owned()).collect();
    let padding = |program: &String| {
        (0..9).map(|n| rule(&format!("allow command {program} unused{n}"))).collect::<Vec<_>>()
    };
    settings.rules.extend(programs.iter().filter(|program| !program.contains('*')).flat_map(padding));
    for call in list("always").iter().map(request) {
        let always = home.judge(&settings, &call).always;
        if !always.is_empty() {
            settings = remembering(&settings, &always, &call).unwrap();
        }
    }
    let mut wrong = Vec::new();
    for verdict in Verdict::ALL {
        for (cause, calls) in group[verdict.as_str()].as_object().into_iter().flatten() {
            for call in calls.as_array().unwrap() {
                let decision = match platform {
                    Platform::Linux => home.judge(&settings, &request(call)),
                    Platform::MacOs => Mac(&home).judge(&settings, &request(call)),
                };
                let found = format!("{}.{}", decision.verdict, cause_of(&decision));
                if found != format!("{verdict}.{cause}") {
                    wrong.push(format!(
                        "[{}] {call}: want {verdict}.{cause}, got {found} {:?}",
                        group["name"], decision.reasons
                    ));
                }
            }
        }
        assert!(!group[verdict.as_str()].is_array(), "{}: each row must name its cause", group["name"]);
    }
    assert!(group["stop"].is_null(), "{}: each row must name its verdict", group["name"]);
    wrong
}

/// The most telling cause among the parts that have the decision's verdict. A guard is named by its id.
fn cause_of(decision: &Decision) -> String {
    let deciding = decision.parts.iter().filter(|part| part.verdict == decision.verdict);
    let rank = |part: &&Part| match part.cause {
        Cause::Read => 3,
        Cause::Fallback => 2,
        Cause::Boundary | Cause::Doubt | Cause::Preset => 1,
        _ => 0,
    };
    // An Ask that nobody can answer ends as an Allow or a Deny.
    let Some(part) = deciding
        .min_by_key(rank)
        .filter(|_| decision.parts.iter().all(|part| part.verdict <= decision.verdict))
    else {
        return "unattended".to_owned();
    };
    let cause = json!(part.cause);
    match part.kind {
        PartKind::Unreadable if part.cause == Cause::Fallback => "unreadable".to_owned(),
        _ => cause.get("id").unwrap_or(&cause["step"]).as_str().unwrap().to_owned(),
    }
}

fn groups() -> Vec<Value> {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases")).unwrap();
    let groups = |file: std::io::Result<std::fs::DirEntry>| {
        let cases: Value = toml::from_str(&std::fs::read_to_string(file.unwrap().path()).unwrap()).unwrap();
        cases["group"].as_array().unwrap().clone()
    };
    let groups: Vec<Value> = files.flat_map(groups).collect();
    assert!(groups.len() > 30);
    groups
}

#[test]
fn every_case_gets_its_verdict() {
    let rows = |group: &Value| [false, true].map(|padded| wrong_rows(group, Platform::Linux, padded));
    let wrong: Vec<String> = groups().iter().flat_map(rows).flatten().collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_case_gets_the_same_verdict_on_a_mac() {
    let rows = |group: &Value| wrong_rows(group, Platform::MacOs, false);
    let wrong: Vec<String> =
        groups().iter().filter(|group| group["only_linux"].is_null()).flat_map(rows).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
