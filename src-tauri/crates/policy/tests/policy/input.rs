//! What a person types is taken as it was meant, or refused with the remedy.

use sayso_policy::*;
use serde_json::{Value, json};

use crate::world::{bash, judge, rule, with_rules};

/// What is stored, or a piece of the remedy.
type Expected = Result<&'static str, &'static str>;

#[track_caller]
fn check(typed: &str, outcome: Result<String, InputError>, expected: Expected) {
    let as_expected = match &outcome {
        Ok(stored) => expected.is_ok_and(|meant| meant == stored),
        Err(error) => expected.is_err_and(|help| error.help.contains(help)),
    };
    assert!(as_expected, "{typed}: {outcome:?}, not {expected:?}");
}

#[test]
fn a_pattern_that_could_never_match_is_put_right_or_refused() {
    let rows: &[(&str, Expected)] = &[
        ("domain .github.com", Err("`github.com` for that host, or `*.github.com`")),
        ("domain a.com,b.com", Err("each domain by itself")),
        ("domain \"docs.rs\"", Ok("docs.rs")),
        ("domain a..test", Err("a host alone")),
        ("domain my–site.test", Err("a host alone")),
        ("command Bash(touch:*)", Err("such as `touch *`")),
        ("command touch:*", Ok("touch *")),
        ("command git push:*", Ok("git push *")),
        ("command git push —force", Err("plain `-` or `--`")),
        ("command rm –rf *", Err("plain `-` or `--`")),
        ("command git cherry‑pick *", Err("plain `-` or `--`")),
        ("command git commit -m “wip”", Err("a plain `'`")),
        ("command 'git push'", Ok("git push")),
        ("command `make`", Ok("make")),
        ("command $ git push", Ok("git push")),
        ("command rm, mv", Err("each command by itself")),
        ("command https://evil.test/a", Err("a domain rule")),
        ("command github.com", Err("a domain rule")),
        ("command *.example.org", Err("a domain rule")),
        ("command mcp__github__delete_repo", Err("a tool rule")),
        ("command write_file", Err("a tool rule")),
        ("command WebFetch", Err("a tool rule")),
        ("command .env", Err("a read or write rule")),
        ("command **/*.pem", Err("a read or write rule")),
        ("command Read(.env)", Err("a read rule for `.env`")),
        ("command WebFetch(domain:docs.rs)", Err("a domain rule for `docs.rs`")),
        ("command ^rm .*", Err("`*` for any text")),
        ("command git push.*", Err("`*` for any text")),
        ("command git push ...", Ok("git push *")),
        ("command git {push,pull} *", Err("each command by itself")),
        ("command mysql -p[secret] shop", Err("`*` in its place")),
        ("read \"secrets/**\"", Ok("secrets/**")),
        ("write '~/My Notes'", Ok("~/My Notes")),
        ("read Read(./.env)", Err("such as `./.env`")),
        ("read $PROJECT/keys", Err("from `~/`")),
        ("read *.pem,*.key", Err("in braces")),
        ("read src\\keys", Err("write `/`")),
        ("read !src/**", Err("a later rule")),
        ("tool wirte_file", Err("write `write_file`")),
        ("tool mcp__github", Ok("mcp__github__*")),
        ("tool Write, Edit", Err("each tool by itself")),
        ("tool Bash(rm:*)", Err("the name alone")),
    ];
    for (text, expected) in rows {
        let typed = rule(&format!("deny {text}"));
        check(text, input::rule(&typed).map(|rule| rule.pattern), *expected);
    }
}

#[test]
fn a_pattern_that_works_is_left_as_it_is() {
    for text in [
        "domain *.github.com",
        "domain localhost:3000",
        "domain [::1]:80",
        "domain bücher.test",
        "domain *",
        "command *",
        "command npm run test:*",
        "command yarn test:*",
        "command rails test:*",
        "command cut -d, -f1",
        "command LANGS=a,b make",
        "command '/opt/My App/run'",
        "command git commit -m 'a — b'",
        "command cat notes–old.txt",
        "command go test ...",
        "command mkfs.*",
        "command rm .*",
        "command *.sh",
        "command deploy.sh",
        "command grep",
        "command apply_patch",
        "command jq '{a,b}' *",
        "command curl https://docs.rs/*",
        "read *.{pem,key}",
        "read ~/a,b/**",
        "read $HOME/keys",
        "read app/\\[id\\]/**",
        "read app/(shop)/**",
        "tool mcp__db__*",
        "tool mcp__db__query",
        "tool batch",
        "tool Task",
        "tool WebFetch",
    ] {
        let typed = rule(&format!("deny {text}"));
        assert_eq!((input::rule(&typed), input::rule_flaw(&typed)), (Ok(typed.clone()), None));
    }
}

/// The default settings with `text` as the value of `key`, or as its only item.
fn settings_with(key: &str, text: &str) -> Settings {
    let mut all = serde_json::to_value(Settings::default()).unwrap();
    let value = all.pointer_mut(key).unwrap();
    *value = if value.is_array() { json!([text]) } else { json!(text) };
    serde_json::from_value(all).unwrap()
}

#[test]
fn a_setting_that_could_never_work_is_put_right_or_refused() {
    let rows: &[(&str, &str, Expected)] = &[
        ("/allowed_outside_paths", "~/notes/*", Ok("~/notes")),
        ("/allowed_outside_paths", "\"~/My Notes/*\"", Ok("~/My Notes")),
        ("/allowed_outside_paths", "~/My\\ Notes", Ok("~/My Notes")),
        ("/allowed_outside_paths", "~/notes/**", Ok("~/notes/**")),
        ("/allowed_outside_paths", "../shared", Ok("../shared")),
        ("/allowed_outside_paths", "~/code/*/docs", Err("each folder in full")),
        ("/allowed_outside_paths", "/*", Err("each folder in full")),
        ("/allowed_outside_paths", "~/a, ~/b", Err("each folder by itself")),
        ("/allowed_outside_paths", "$TMPDIR", Err("from `~/`")),
        ("/projects", "'~/notes'", Ok("~/notes")),
        ("/listed_programs", "go build", Err("such as `go`")),
        ("/listed_programs", "python*", Err("one name in full")),
        ("/listed_programs", "/usr/bin/go", Ok("go")),
        ("/listed_programs", "./gradlew", Ok("./gradlew")),
        ("/read_only_commands", "*", Err("one program's name")),
        ("/read_only_commands", "* status", Err("one program's name")),
        ("/read_only_commands", "/usr/bin/*", Err("one program's name")),
        ("/read_only_commands", "A=* *", Err("one program's name")),
        ("/read_only_commands", "t*", Err("one program's name")),
        ("/read_only_commands", "tracker show | less", Err("one command")),
        ("/read_only_commands", "tracker-* show *", Ok("tracker-* show *")),
        ("/read_only_commands", "bash *", Err("what it starts")),
        ("/read_only_commands", "python3", Err("what it starts")),
        ("/read_only_commands", "sh -c *", Err("what it starts")),
        ("/read_only_commands", "uv run *", Err("what it starts")),
        ("/read_only_commands", "npx *", Err("what it starts")),
        ("/read_only_commands", "python3 report.py *", Ok("python3 report.py *")),
        ("/read_only_commands", "node --version", Ok("node --version")),
        ("/wrappers", "*", Err("one program's name")),
        ("/wrappers", "'*' --", Err("one program's name")),
        ("/wrappers", "with-env —", Err("plain `-` or `--`")),
        ("/wrappers", "with-env *", Ok("with-env *")),
        ("/classifier/endpoint", "localhost:11434/v1", Err("the whole address")),
        ("/classifier/endpoint", "my model", Err("the whole address")),
        ("/classifier/endpoint", " https://api.test/v1 ", Ok("https://api.test/v1")),
        ("/focus_shortcut", "Ctrl+C", Err("two modifiers")),
        ("/focus_shortcut", "Cmd+V", Err("two modifiers")),
        ("/focus_shortcut", "Ctrl+Shift+KeyC", Err("two modifiers")),
        ("/focus_shortcut", "Alt+Tab", Err("two modifiers")),
        ("/focus_shortcut", "Shift+Y", Err("two modifiers")),
        ("/focus_shortcut", "Ctrl+Alt+Banana", Err("two modifiers")),
        ("/focus_shortcut", "Super+Y", Ok("Super+Y")),
        ("/focus_shortcut", "F9", Ok("F9")),
        ("/focus_shortcut", "", Ok("")),
    ];
    for (key, text, expected) in rows {
        let stored = input::settings(&Settings::default(), settings_with(key, text)).map(|settings| {
            let value = serde_json::to_value(settings).unwrap().pointer(key).unwrap().clone();
            value.get(0).unwrap_or(&value).as_str().map(str::to_owned).unwrap()
        });
        check(text, stored, *expected);
    }
}

#[test]
fn what_is_stored_already_loads_is_pointed_out_and_hinders_no_other_change() {
    let stored = Settings {
        wrappers: vec!["with-env --".into(), "*".into()],
        focus_shortcut: "Ctrl+C".into(),
        ..with_rules(&["allow command ls", "deny domain .github.com", "deny command a\u{600}b"])
    };
    assert!(Policy::new(stored.clone()).is_ok());
    let places: Vec<Value> = input::flaws(&stored).iter().map(|flaw| json!([flaw.key, flaw.index])).collect();
    assert_eq!(json!(places), json!([["rules", 1], ["rules", 2], ["wrappers", 1], ["focus_shortcut", null]]));
    assert_eq!(input::flaws(&Settings::default()), []);

    let mut changed = Settings { mode: Mode::Plan, ..stored.clone() };
    changed.wrappers.push("in-env".into());
    assert_eq!(input::settings(&stored, changed.clone()), Ok(changed));
    let old = stored.rules[1].clone();
    let edit = RuleEdit::Change { index: 1, new: Rule { action: Verdict::Ask, ..old.clone() }, old };
    let notes = crate::editing::apply(&stored.rules, &edit).unwrap().notes;
    assert_eq!(notes.iter().map(|note| note.kind).collect::<Vec<_>>(), [NoteKind::Flawed]);
}

#[test]
fn every_control_format_and_odd_space_character_is_spelt_out() {
    let by_class = |c: &char| (c.is_control() || c.is_whitespace()) && !"\n\t ".contains(*c);
    assert_eq!(('\0'..=char::MAX).filter(by_class).find(|c| !is_hidden(*c)), None);
    assert_eq!(visible("a\u{1bca0}\tb"), "a<U+1BCA0>\tb");
}

#[test]
fn a_stored_entry_that_would_let_anything_run_counts_for_nothing() {
    for (key, text, line, verdict) in [
        ("/read_only_commands", "frobnicate *", "frobnicate ls", Verdict::Allow),
        ("/read_only_commands", "*", "frobnicate ls", Verdict::Ask),
        ("/read_only_commands", "python3 *", "python3 tool.py", Verdict::Ask),
        ("/wrappers", "frobnicate", "frobnicate ls", Verdict::Allow),
        ("/wrappers", "*", "frobnicate ls", Verdict::Ask),
        ("/wrappers", "f*", "frobnicate ls", Verdict::Ask),
    ] {
        assert_eq!(judge(&settings_with(key, text), &bash(line)).verdict, verdict, "{key} {text}");
    }
}
