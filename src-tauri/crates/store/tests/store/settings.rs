use std::fs;
use std::os::unix::fs::symlink;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use sayso_policy::{Mode, Rule, Settings};
use sayso_store::{Error, Restore, SettingsFile, TeamFile, add_item, export_rules, remove_item, set_setting};
use serde_json::json;

use crate::{Home, allow, deny};

fn save(home: &Home, rules: &[Rule]) {
    home.write(home.paths.settings(), json!({ "version": 1, "rules": rules }).to_string());
}

fn rules(file: &SettingsFile) -> Vec<Rule> {
    file.load().policy.settings().rules.clone()
}

fn add(rule: Rule) -> impl Fn(&mut Settings) -> Result<(), Error> {
    move |settings| {
        settings.rules.push(rule.clone());
        Ok(())
    }
}

#[test]
fn no_file_means_the_defaults_and_reading_writes_nothing() {
    let home = Home::new();
    assert_eq!(SettingsFile::new(&home.paths).settings(), Ok(Settings::default()));
    assert_eq!(fs::read_dir(home.paths.home()).unwrap().count(), 0);
    assert!(SettingsFile::at(home.path("absent.json")).load().asks_everything);
}

#[test]
fn an_edit_of_the_same_size_is_seen_by_the_very_next_call() {
    let home = Home::new();
    let file = SettingsFile::new(&home.paths);
    for round in 100..200 {
        let saved = [deny(&format!("tool{round}"))];
        save(&home, &saved);
        assert_eq!(rules(&file), saved);
    }
    assert!(Arc::ptr_eq(&file.load().policy, &file.load().policy));
}

#[test]
fn each_fault_is_named_with_its_line_and_the_file_is_left_alone() {
    let rule = r#"{"action": "deny", "kind": "command", "pattern": "rm"}"#;
    let empty_rule = format!("{{\"version\": 1, \"rules\": [\n{rule},\n{}]}}", rule.replace("rm", " "));
    let twice = "{\"version\": 1, \"rules\": [{\"args\": {\"a\": 1,\n\"a\": 2}}]}";
    let cases = [
        ("", 1, "the file is empty"),
        ("[1]", 1, "not a JSON object"),
        ("{\"rules\": []}", 1, "it needs \"version\": 1"),
        ("{\n\"version\": 0}", 2, "it needs \"version\": 1"),
        ("{\"version\": 1,\n\"rules\": [],\n}", 3, "trailing comma"),
        ("{\"version\": 1,\n// note\n\"rules\": []}", 2, "JSON has no comments"),
        ("{\"version\": 1,\n\"rules\": [", 2, "ends too soon"),
        ("{\"version\": 1, \"rules\": [],\n\"rules\": []}", 2, "`rules` appears twice"),
        (twice, 2, "`a` appears twice"),
        ("{\"version\": 1,\n\"rule\": []}", 2, "unknown field `rule`"),
        ("{\"version\": 1,\n\n\"mode\": \"yolo\"}", 3, "`yolo` is not one of auto, build, plan"),
        ("{\"version\": 1,\n\"activity_days\": 0}", 2, "`activity_days` must be at least 1"),
        (&empty_rule, 3, "rule 2 "),
    ];
    for (text, expected_line, words) in cases {
        let home = Home::new();
        home.write(home.paths.settings(), text);
        let file = SettingsFile::new(&home.paths);
        let loaded = file.load();
        let Some(Error::Broken { line, problem, .. }) = &loaded.problem else { panic!("{text}: {loaded:?}") };
        assert!(*line == expected_line && problem.contains(words), "{text}: line {line}: {problem}");
        assert!(loaded.asks_everything);
        assert_eq!(file.update(add(allow("ls"))).err(), loaded.problem);
        assert_eq!(fs::read_to_string(file.path()).unwrap(), text);
    }
}

#[test]
fn a_newer_file_is_named_as_such_whatever_keys_it_has() {
    let home = Home::new();
    let path = home.write(home.paths.settings(), r#"{"future": true, "version": 2}"#);
    let file = SettingsFile::new(&home.paths);
    assert_eq!(file.update(add(allow("ls"))), Err(Error::Newer { path, found: 2, known: 1 }));
}

#[test]
fn the_last_good_rules_hold_in_this_process_and_the_next() {
    let home = Home::new();
    let file = SettingsFile::new(&home.paths);
    save(&home, &[allow("rm")]);
    file.load();
    SettingsFile::new(&home.paths).update(add(deny("rm"))).unwrap();
    home.write(file.path(), "{");
    for file in [file, SettingsFile::new(&home.paths)] {
        assert_eq!(rules(&file), [allow("rm"), deny("rm")]);
        assert!(file.load().problem.is_some() && !file.load().asks_everything);
    }
}

#[test]
fn a_first_file_that_is_broken_does_not_fall_back_to_the_defaults() {
    let home = Home::new();
    let file = SettingsFile::new(&home.paths);
    file.load();
    home.write(file.path(), "{");
    assert!(file.load().asks_everything);
}

#[test]
fn behind_a_dangling_link_the_last_good_rules_hold() {
    let home = Home::new();
    let file = SettingsFile::new(&home.paths);
    file.update(add(deny("rm"))).unwrap();
    fs::remove_file(file.path()).unwrap();
    symlink(home.path("unmounted/settings.json"), file.path()).unwrap();
    assert_eq!(rules(&file), [deny("rm")]);
    assert!(file.update(add(allow("ls"))).is_err());
}

#[test]
fn a_deleted_file_is_missed_and_its_rules_hold_until_it_is_restored_or_given_up() {
    let home = Home::new();
    let file = SettingsFile::new(&home.paths);
    file.update(add(deny("rm"))).unwrap();
    for (what, kept) in [(Restore::LastGood, vec![deny("rm")]), (Restore::Defaults, Vec::new())] {
        assert_eq!(file.restore(what).map_err(|error| error.code()), Err("invalid"));
        fs::remove_file(file.path()).unwrap();
        let missing = Error::Missing { path: file.path().to_owned() };
        assert_eq!(file.update(add(allow("ls"))), Err(missing.clone()));
        for file in [&file, &SettingsFile::new(&home.paths)] {
            assert_eq!((rules(file), file.load().problem), (vec![deny("rm")], Some(missing.clone())));
        }
        SettingsFile::new(&home.paths).restore(what).unwrap();
        assert_eq!(file.settings().map(|settings| settings.rules), Ok(kept));
    }
}

#[test]
fn a_running_gate_keeps_its_rules_when_the_last_good_copy_goes_too() {
    let home = Home::new();
    let file = SettingsFile::new(&home.paths);
    save(&home, &[deny("rm")]);
    file.load();
    for folder in [home.paths.config(), home.paths.data()].into_iter().filter(|folder| folder.exists()) {
        fs::remove_dir_all(folder).unwrap();
    }
    assert_eq!(rules(&file), [deny("rm")]);
    file.restore(Restore::LastGood).unwrap();
    assert_eq!(rules(&SettingsFile::new(&home.paths)), [deny("rm")]);
}

#[test]
fn an_undo_puts_back_an_item_that_would_be_refused_today_and_keeps_what_came_since() {
    let home = Home::new();
    home.write(home.paths.settings(), json!({ "version": 1, "wrappers": ["*", "in-env"] }).to_string());
    let file = SettingsFile::new(&home.paths);
    let change = |settings: &mut Settings| {
        settings.mode = Mode::Plan;
        remove_item(settings, "wrappers", "*")
    };
    let (_, undo) = file.update_undoably(change).unwrap();
    assert_eq!(file.update_undoably(change), Ok((false, None)));
    file.update(|settings| add_item(settings, "wrappers", "with-env --")).unwrap();
    file.undo(&undo.unwrap()).unwrap();
    let wrappers = ["*", "in-env", "with-env --"].map(str::to_owned).to_vec();
    assert_eq!(file.settings(), Ok(Settings { wrappers, ..Settings::default() }));
}

#[test]
fn the_watcher_tells_of_a_review_of_team_rules() {
    let home = Home::new();
    let project = home.path("shop");
    home.write("shop/.sayso/rules.json", export_rules(&[allow("make")]).unwrap());
    let (sender, changes) = mpsc::channel();
    let watcher = SettingsFile::new(&home.paths).watch(move || sender.send(()).unwrap()).unwrap();
    TeamFile::review(&home.paths, &project, &TeamFile::read(&home.paths, &project, &project).unwrap().hash)
        .unwrap();
    changes.recv_timeout(Duration::from_secs(60)).unwrap();
    drop(watcher);
    while changes.recv().is_ok() {}
}

#[test]
fn what_an_editor_saves_during_an_update_is_kept() {
    let home = Home::new();
    let file = SettingsFile::new(&home.paths);
    for existed in [false, true] {
        let editors = deny(&format!("editor {existed}"));
        let mut pending = Some([editors.clone()]);
        file.update(|settings| {
            if let Some(saved) = pending.take() {
                save(&home, &saved);
            }
            add(allow("ours"))(settings)
        })
        .unwrap();
        assert_eq!(rules(&file), [editors, allow("ours")]);
    }
}

#[test]
fn threads_that_save_at_once_lose_nothing() {
    let home = Home::new();
    let file = SettingsFile::new(&home.paths);
    std::thread::scope(|scope| {
        for writer in 0..20 {
            let file = &file;
            scope.spawn(move || file.update(add(allow(&format!("tool{writer}")))).unwrap());
        }
    });
    assert_eq!(rules(&file).len(), 20);
}

#[test]
fn settings_that_would_not_load_are_not_saved() {
    let home = Home::new();
    let file = SettingsFile::new(&home.paths);
    file.update(|settings| set_setting(settings, "Mode", json!("PLAN"))).unwrap();
    let bad = [
        ("version", json!(2)),
        ("ask_timeout_seconds", json!(0)),
        ("sandbox.network", json!("maybe")),
        ("sandbox.colour", json!(true)),
        ("rules", json!([allow("")])),
    ];
    for (key, value) in bad {
        let refused = file.update(|settings| set_setting(settings, key, value.clone()));
        assert_eq!(refused.map_err(|error| error.code()), Err("invalid"), "{key}");
    }
    assert_eq!(file.settings(), Ok(Settings { mode: Mode::Plan, ..Settings::default() }));
}

#[test]
fn a_linked_file_stays_linked_and_is_watched_where_it_really_is() {
    let home = Home::new();
    let real = home.write("dotfiles/sayso.json", r#"{"version": 1}"#);
    fs::create_dir_all(home.paths.config()).unwrap();
    symlink(&real, home.paths.settings()).unwrap();
    let file = SettingsFile::new(&home.paths);
    let (sender, changes) = mpsc::channel();
    let watcher = file.watch(move || sender.send(()).unwrap()).unwrap();

    file.update(add(deny("rm"))).unwrap();
    changes.recv_timeout(Duration::from_secs(60)).unwrap();
    assert!(file.path().is_symlink());
    assert_eq!(rules(&SettingsFile::at(real)), [deny("rm")]);

    drop(watcher);
    while changes.recv().is_ok() {}
}
