use std::fs;
use std::os::unix::fs::PermissionsExt;

use sayso_policy::{Change, Edit, Request};
use sayso_store::DecidedBy::Allow;
use sayso_store::{Entry, ExportFormat, Query, Record, Recorder, spool};
use serde_json::json;

use crate::Home;
use crate::calls::{SPOOL, calls, entries, logged, record};

/// The entry for `record`, having checked that `private` is nowhere in what was written.
fn kept(record: &Record, private: &str) -> Entry {
    let home = Home::new();
    spool(&home.paths, record).unwrap();
    let written = fs::read_to_string(home.paths.data().join(SPOOL)).unwrap();
    assert!(!written.contains(private), "{written}");
    entries(&logged(&home, &[]), &Query::default()).remove(0)
}

#[test]
fn file_contents_in_a_shell_line_are_left_out_and_its_commands_kept() {
    let long = "private words ".repeat(80);
    let cases = [
        ("cat > a <<'E'\nprivate\nmore\nE\nmake".to_owned(), "cat > a <<'E'\n[left out]\nE\nmake"),
        ("sh -c 'cat > a <<E\nprivate\nE\nmake'".to_owned(), "sh -c 'cat > a <<E\n[left out]\nE\nmake'"),
        ("cat > a <<E && sh a\nprivate\nE".to_owned(), "cat > a <<E && sh a\n[left out]\nE"),
        (format!("printf '{long}' > a && make"), "printf '[left out]' > a && make"),
        (format!("echo {} | base64 -d > a", "private0".repeat(140)), "echo [left out] | base64 -d > a"),
    ];
    for (line, expected) in cases {
        let entry = kept(&record(&line, Allow), "private");
        assert_eq!((entry.call.as_str(), entry.abridged), (expected, true));
    }
    assert!(!kept(&record("echo 'short' > a", Allow), "private").abridged);
}

#[test]
fn text_that_a_shell_runs_is_kept() {
    let long = "make step; ".repeat(200);
    for line in ["bash <<E\nrm -r build\nE", "cat <<E | sh\nrm x\nE", &format!("/bin/bash -e -lc '{long}'")] {
        assert_eq!(kept(&record(line, Allow), "[left out]").call, line);
    }
}

#[test]
fn an_edit_keeps_its_paths_alone() {
    let edit = |path: &str, change| Edit { path: path.into(), change };
    let replace = Change::Replace { old: "private".into(), new: "private too".into(), all: false };
    let request = Request {
        edits: vec![edit("a.rs", replace), edit("b.rs", Change::Delete)],
        ..Request::new("edit", "/code/shop")
    };
    let entry = kept(&Record { request, ..record("", Allow) }, "private");
    assert_eq!(entry.call, "edit a.rs b.rs");
    assert_eq!(
        entry.request.edits,
        [edit("a.rs", Change::Write { content: String::new() }), edit("b.rs", Change::Delete)]
    );
}

#[test]
fn a_tools_arguments_lose_contents_and_passwords() {
    let args = json!({ "repo": "shop", "draft": true, "files": [{ "content": "private" }], "x": "private ".repeat(99), "password": "private-9fK2" });
    let request =
        Request { args: args.as_object().unwrap().clone(), ..Request::new("mcp__git__push", "/code/shop") };
    let entry = kept(&Record { request, ..record("", Allow) }, "private");
    let expected = json!({ "repo": "shop", "draft": true, "files": [{ "content": "[left out]" }], "x": "[left out]", "password": "[secret]" });
    assert_eq!(json!(entry.request.args), expected);
}

#[test]
fn a_token_is_removed_from_the_call_its_parts_and_the_note() {
    let token = format!("ghp_{}", "a1B2c3".repeat(6));
    let record =
        Record { note: Some(format!("Not {token}")), ..record(&format!("deploy {token} now"), Allow) };
    assert_eq!(kept(&record, &token).call, "deploy [secret] now");
}

#[test]
fn a_huge_call_makes_a_small_entry() {
    let entry = kept(&record(&"echo é; ".repeat(20_000), Allow), "private");
    assert!(entry.abridged && serde_json::to_string(&entry).unwrap().len() < 64 << 10);
}

#[test]
fn the_files_are_private_and_clearing_leaves_no_trace_in_them() {
    let home = Home::new();
    let activity = logged(&home, &[record("telltale one", Allow)]);
    let recorder = Recorder::start(&home.paths, || ());
    recorder.record(record("telltale two", Allow));
    recorder.flush();
    spool(&home.paths, &record("telltale three", Allow)).unwrap();
    activity.clear().unwrap();

    let folder = home.paths.data().join("activity");
    for file in ["activity.db", "activity.db-wal"].map(|name| folder.join(name)) {
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
        assert!(!String::from_utf8_lossy(&fs::read(&file).unwrap()).contains("telltale"), "{file:?}");
    }
    recorder.record(record("afterwards", Allow));
    drop(recorder);
    assert_eq!(calls(&activity, &Query::default()), ["afterwards"]);
}

#[test]
fn no_cell_of_an_export_can_be_a_formula() {
    let home = Home::new();
    let commands = ["=1+1", " @SUM(A1)", "x;\"=1\t+2", "a,\"b\"\n-c\u{1b}"];
    let activity = logged(&home, &commands.map(|command| record(command, Allow)));
    let path = home.path("export.csv");
    assert_eq!(activity.export(&Query::default(), ExportFormat::Csv, &path), Ok(4));
    let text = fs::read_to_string(path).unwrap();
    let cells: Vec<_> =
        text.lines().skip(1).map(|row| row.split_once("shop\",\"/code/shop\",").unwrap().1).collect();
    let cells: Vec<_> = cells.iter().map(|rest| rest.split_once(",\"allow\"").unwrap().0).collect();
    assert_eq!(cells, ["\"a,\"\"b\"\"↵-c<U+001B>\"", "\"x;\"\"'=1\t'+2\"", "\" '@SUM(A1)\"", "\"'=1+1\""]);
}

#[test]
fn the_secrets_that_version_1_kept_are_taken_out_of_its_files() {
    let home = Home::new();
    let exported = "export DB_PASSWORD=[secret] && ./login.sh $DB_PASSWORD";
    let mut login = record(exported, Allow);
    login.decision.parts[0].text = "./login.sh second".to_owned();
    let activity = logged(&home, &[record("mysql first shop", Allow), login, record("make", Allow)]);
    let folder = home.paths.data().join("activity");
    let old = rusqlite::Connection::open(folder.join("activity.db")).unwrap();
    old.execute_batch("UPDATE entries SET entry = replace(entry, 'login.sh second', 'login.sh pear9d52')")
        .unwrap();
    for (table, column) in [("entries", "entry"), ("entries", "searched"), ("calls", "request")] {
        old.execute_batch(&format!("UPDATE {table} SET {column} = replace({column}, 'first', '-pplum7c41')"))
            .unwrap();
    }
    old.execute_batch("DROP TABLE unscrubbed; PRAGMA user_version = 1").unwrap();
    let holds = |secret: &str| {
        let mut files = sayso_store::children(&folder).into_iter().filter_map(|file| fs::read(file).ok());
        files.any(|bytes| String::from_utf8_lossy(&bytes).contains(secret))
    };
    assert!(holds("plum7c41") && holds("pear9d52"));

    activity.catch_up().unwrap();
    assert!(!holds("plum7c41") && !holds("pear9d52"));
    assert_eq!(calls(&activity, &Query::default()), ["make", exported, "mysql -p[secret] shop"]);
    assert_eq!(calls(&activity, &Query { text: Some("mysql".into()), ..Query::default() }).len(), 1);
    assert_eq!(activity.count_past_calls(), Ok(3));
}
