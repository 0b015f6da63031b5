//! Runs the rows of `tests/cases/*.toml`. The format is at the top of `basics.toml`.

use sayso_policy::{Request, RuleKind, Settings, Verdict};
use serde_json::{Value, json};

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
fn wrong_rows(group: &Value, padded: bool) -> Vec<String> {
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
    let expectations: [(&str, &[Verdict]); 4] = [
        ("allow", &[Verdict::Allow]),
        ("ask", &[Verdict::Ask]),
        ("deny", &[Verdict::Deny]),
        ("stop", &[Verdict::Ask, Verdict::Deny]),
    ];
    let mut wrong = Vec::new();
    for (field, accepted) in expectations {
        for call in list(field) {
            let decision = home.judge(&settings, &request(&call));
            if !accepted.contains(&decision.verdict) {
                wrong.push(format!(
                    "[{}] {call}: want {field}, got {} {:?}",
                    group["name"], decision.verdict, decision.reasons
                ));
            }
        }
    }
    wrong
}

#[test]
fn every_case_gets_its_verdict() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases")).unwrap();
    let groups = |file: std::io::Result<std::fs::DirEntry>| {
        let cases: Value = toml::from_str(&std::fs::read_to_string(file.unwrap().path()).unwrap()).unwrap();
        cases["group"].as_array().unwrap().clone()
    };
    let groups: Vec<Value> = files.flat_map(groups).collect();
    assert!(groups.len() > 30);
    let wrong: Vec<String> = groups
        .iter()
        .flat_map(|group| [false, true].map(|padded| wrong_rows(group, padded)))
        .flatten()
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
