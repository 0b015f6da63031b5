//! Runs the rows of `tests/cases/*.toml`. The format is at the top of `basics.toml`.

use sayso_policy::{Request, Settings, Verdict};
use serde_json::{Value, json};

use crate::world::{PROJECT, bash, judge, remembering, rule};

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

fn wrong_rows(group: &Value) -> Vec<String> {
    let list = |field: &str| group[field].as_array().cloned().unwrap_or_default();
    let mut settings: Settings =
        serde_json::from_value(group.get("settings").cloned().unwrap_or(json!({}))).unwrap();
    let parse =
        |given: &Value| given.as_str().map_or_else(|| serde_json::from_value(given.clone()).unwrap(), rule);
    settings.rules = list("rules").iter().map(parse).collect();
    for call in list("always").iter().map(request) {
        let always = judge(&settings, &call).always;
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
            let decision = judge(&settings, &request(&call));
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
    let wrong: Vec<String> = groups.iter().flat_map(wrong_rows).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
