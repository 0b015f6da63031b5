use std::path::Path;

use sayso_policy::{Rule, TeamRules};
use sayso_store::{TeamFile, export_rules, parse_rules, rules_to_import};

use crate::{Home, allow, deny};

#[test]
fn exported_rules_read_back_the_same() {
    let rules = [Rule { exact: true, reason: Some("Ünïcode".into()), ..deny("rm x") }, allow("ls")];
    let parsed = parse_rules(&export_rules(&rules).unwrap(), Path::new("rules.json")).unwrap();
    assert_eq!(parsed.rules(), rules);
}

#[test]
fn a_settings_file_gives_its_rules_to_an_import_and_an_agents_is_named_as_such() {
    let path = Path::new("settings.json");
    let settings = sayso_policy::Settings { rules: vec![deny("git push")], ..Default::default() };
    let text = serde_json::to_string(&settings).unwrap();
    assert_eq!(rules_to_import(&text, path).unwrap(), settings.rules);
    assert!(parse_rules(&text, path).is_err());

    let of_agent = rules_to_import(r#"{"permissions": {"deny": ["Bash(rm:*)"]}}"#, path).unwrap_err();
    assert!(of_agent.help().unwrap().contains("`sayso import`"));
    assert!(rules_to_import(r#"{"version": 1, "rule": []}"#, path).is_err());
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

#[test]
fn a_team_file_is_found_before_any_agent_has_worked_there() {
    let home = Home::new();
    let text = export_rules(&[deny("make")]).unwrap();
    for project in ["shop", "code/acme/api", "shop/vendor", ".cache/clone", "far/down/the/tree"] {
        home.write(format!("{project}/.sayso/rules.json"), &text);
    }
    home.write("shop/.git/HEAD", "");
    assert_eq!(TeamFile::find(&home.paths), ["shop", "code/acme/api"].map(|project| home.path(project)));

    let far = home.path("far/down/the/tree");
    TeamFile::review(&home.paths, &far, &TeamFile::read(&home.paths, &far, &far).unwrap().hash).unwrap();
    assert!(TeamFile::find(&home.paths).contains(&far));
}
