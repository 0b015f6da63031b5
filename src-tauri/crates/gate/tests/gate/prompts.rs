use std::os::unix::fs::symlink;

use sayso_gate::{DiffKind, FileAction, FileChange, SandboxNote, SegmentKind, Subject};
use sayso_policy::{CellEdit, Change, Edit, Request, SandboxUse};
use serde_json::json;

use crate::support::*;

fn replace(old: &str, new: &str) -> Change {
    Change::Replace { old: old.to_owned(), new: new.to_owned(), all: false }
}

fn files(host: &Host, request: &Request) -> Vec<FileChange> {
    let Subject::Files { files } = host.prompt(request).subject.clone() else { panic!("not files") };
    files
}

fn lines(file: &FileChange) -> Vec<String> {
    let sign = |kind| match kind {
        DiffKind::Context => ' ',
        DiffKind::Added => '+',
        DiffKind::Removed => '-',
        DiffKind::Gap => '@',
    };
    file.diff.iter().map(|line| format!("{}{}", sign(line.kind), line.text)).collect()
}

#[test]
fn a_command_is_shown_whole_with_what_asks_marked() {
    let host = Host::new(json!({}));
    let line = "git status && npm install left-pad";
    let prompt = host.prompt(&Request { agent: Some("Claude Code".into()), ..host.bash(line) });
    let Subject::Command { segments } = &prompt.subject else { panic!("{prompt:?}") };
    assert_eq!(text(segments), line);
    let asking: Vec<_> = segments.iter().filter(|segment| segment.asks).cloned().collect();
    assert_eq!((text(&asking).as_str(), asking[0].kind), ("npm install left-pad", SegmentKind::Program));
    assert_eq!([&prompt.agent, &prompt.folder], ["Claude Code", "~/shop"]);
    assert_eq!(prompt.project.as_ref().unwrap().name, "shop");
}

#[test]
fn no_field_of_any_prompt_holds_a_hidden_character() {
    let host = Host::new(json!({}));
    let odd = "a\u{202e}\u{1b}[2J\u{9b}\rb";
    let cwd = host.add_project(odd);
    std::fs::write(cwd.join(odd), odd).unwrap();
    let mut tool = Request::new(format!("mcp__{odd}"), &cwd);
    tool.args.insert(odd.to_owned(), json!({ odd: [odd] }));
    let fetch = Request::fetch(format!("https://docs.test/{odd}"), &cwd);
    let edit = host.edit(odd, write(&odd.repeat(2)));
    for request in [host.bash(&format!("frob '{odd}'; bash './{odd}'")), tool, fetch, edit] {
        let prompt = host.prompt(&Request { agent: Some(odd.into()), cwd: cwd.clone(), ..request });
        let shown = serde_json::to_string(&*prompt).unwrap();
        assert!(shown.contains("<U+202E>"), "{shown}");
        for hidden in ["\u{202e}", "\u{9b}", "\"a\\u001b", "\\u001b[2J\\r", "\\rb\""] {
            assert!(!shown.contains(hidden), "{hidden:?} in {shown}");
        }
    }
}

#[test]
fn an_edit_is_a_diff_against_the_file_whatever_its_line_ends() {
    let host = Host::new(json!({}));
    for end in ["\n", "\r\n"] {
        host.write("a.txt", (1..=10_000).map(|n| format!("line {n}{end}")).collect::<String>());
        let mut request = host.edit("a.txt", replace("line 1\nline 2\n", "first\nline 2\n"));
        request.edits.push(Edit { path: "a.txt".into(), change: replace("line 10000\n", "") });
        let [file] = files(&host, &request).try_into().unwrap();
        let last = [" line 9997", " line 9998", " line 9999", "-line 10000"];
        assert_eq!(lines(&file)[..6], ["-line 1", "+first", " line 2", " line 3", " line 4", "@"]);
        assert_eq!(lines(&file)[6..], last);
        assert_eq!((file.action, file.added, file.removed), (FileAction::Change, 1, 2));
        assert_eq!((file.diff[9].old, file.note), (Some(10_000), None));
    }
}

#[test]
fn a_change_of_line_ends_is_named() {
    let host = Host::new(json!({}));
    let to_unix = "The line ends change from Windows (CRLF) to Unix (LF)";
    for (old, change, note, changed) in [
        ("a\r\nb\r\n", write("a\nb\n"), to_unix, 0),
        ("a\r\nb\r\n", write("a\nc\n"), to_unix, 1),
        ("a\nb\n", write("a\r\nb\r\n"), "The line ends change from Unix (LF) to Windows (CRLF)", 0),
        (
            "a\r\nb\n",
            replace("a\r\n", "a\n"),
            "The line ends change from a mix of LF and CRLF to Unix (LF)",
            0,
        ),
        ("a\r\nb\n", write("a\nb\r\n"), "Only line ends change", 0),
        ("a\nb\n", write("a\nb"), "The line end after the last line is removed", 1),
        ("a\r\nb\r\n", write("a\r\nb\r\n"), "The text stays the same", 0),
    ] {
        host.write("a.txt", old);
        let [file] = files(&host, &host.edit("a.txt", change.clone())).try_into().unwrap();
        assert_eq!((file.note.as_deref(), file.added), (Some(note), changed), "{old:?}, {change:?}");
    }
}

#[test]
fn a_notebook_edit_shows_the_cell_that_it_is_about() {
    let host = Host::new(json!({}));
    let cells = json!([{ "id": "intro", "source": "# Sales" }, { "source": ["load()\n", "train()\n"] }]);
    host.write("a.ipynb", json!({ "cells": cells }).to_string());
    let rows: [(&str, CellEdit, &str, &[&str]); 4] = [
        ("cell-1", CellEdit::Delete, "Deletes cell 2", &["-load()", "-train()"]),
        ("cell-1", CellEdit::Replace, "Changes cell 2", &[" load()", "-train()"]),
        ("intro", CellEdit::Insert, "Adds a cell after cell 1", &["+load()"]),
        ("gone", CellEdit::Delete, "Deletes the cell “gone”, which is not in the file", &[]),
    ];
    for (id, edit, note, expected) in rows {
        let change = Change::Cell { id: Some(id.into()), edit, source: "load()\n".into() };
        let [file] = files(&host, &host.edit("a.ipynb", change)).try_into().unwrap();
        assert_eq!(file.note.as_deref(), Some(note));
        assert_eq!(lines(&file), expected);
    }
}

#[test]
fn a_rewrite_of_ten_thousand_lines_is_shown_whole() {
    let host = Host::new(json!({}));
    let numbered = |word: &str| (0..10_000).map(|n| format!("{word} {n}\n")).collect::<String>();
    host.write("a.txt", numbered("old"));
    let [file] = files(&host, &host.edit("a.txt", write(&numbered("new")))).try_into().unwrap();
    assert_eq!((file.added, file.removed), (10_000, 10_000));
}

#[test]
fn a_patch_lists_each_file_with_what_happens_to_it() {
    let host = Host::new(json!({}));
    host.write("old.txt", "gone\n");
    host.write("a.txt", "one\ntwo\n");
    let mut request = host.edit("new.txt", write("new\n"));
    let patch = Change::Patch { diff: "@@\n one\n-two\n+2\n".into() };
    request.edits.push(Edit { path: "old.txt".into(), change: Change::Delete });
    request.edits.push(Edit { path: "a.txt".into(), change: patch });
    let shown: Vec<_> =
        files(&host, &request).iter().map(|file| (file.action, lines(file).join("|"))).collect();
    let wanted =
        [(FileAction::Create, "+new"), (FileAction::Delete, "-gone"), (FileAction::Change, " one|-two|+2")];
    assert_eq!(shown, wanted.map(|(action, lines)| (action, lines.to_owned())));
}

#[test]
fn a_link_shows_its_real_target() {
    let host = Host::new(json!({}));
    host.write("../vault/key.txt", "old\n");
    symlink("../vault", host.project.join("assets")).unwrap();
    let [file] = files(&host, &host.edit("assets/key.txt", write("new\n"))).try_into().unwrap();
    assert_eq!((file.path.as_str(), file.target.as_deref()), ("assets/key.txt", Some("~/vault/key.txt")));
    assert_eq!(lines(&file), ["-old", "+new"]);
    assert_eq!(files(&host, &host.edit("src/../b.txt", write("")))[0].target, None);
}

#[test]
fn nothing_from_a_credential_file_is_shown() {
    let host = Host::new(json!({}));
    let content = "DEBUG=hunter2\nPORT=1\n";
    symlink(host.write(".env", content), host.project.join("config")).unwrap();
    host.write("../.aws/config", content);
    let mut requests = vec![host.bash("source .env"), host.bash("bash config")];
    host.write("server.pem", format!("-----BEGIN {} KEY-----\n{content}", "PRIVATE"));
    requests.push(host.edit(".env.local", write("PASSWORD=hunter2\n")));
    for path in [".env", "config", "~/.aws/config", "server.pem"] {
        let changes =
            [replace("DEBUG", "TRACE"), replace("PORT=1", "PORT=2"), write("A=1\n"), Change::Delete];
        requests.extend(changes.map(|change| host.edit(path, change)));
    }
    for request in requests {
        let shown = serde_json::to_string(&*host.prompt(&request)).unwrap();
        assert!(!shown.contains("hunter2"), "{shown}");
    }
    assert_eq!(
        lines(&files(&host, &host.edit(".env", replace("PORT=1", "PORT=2")))[0]),
        ["-PORT=1", "+PORT=2"]
    );
}

#[test]
fn a_value_that_was_copied_from_a_credential_file_is_not_shown_around_an_edit() {
    let host = Host::new(json!({}));
    host.write(".env", "API_KEY=made-up-4be19c07d2a6f83e\n");
    host.write("client.js", "connect('made-up-4be19c07d2a6f83e');\nrun();\n");
    assert_eq!(
        lines(&files(&host, &host.edit("client.js", replace("run", "stop")))[0]),
        [" connect('[secret]');", "-run();", "+stop();"]
    );
}

#[test]
fn a_pipe_or_a_binary_file_gets_a_note_in_place_of_its_content() {
    let host = Host::new(json!({}));
    host.write("image", [0xff, 0xfe, 0]);
    assert!(std::process::Command::new("mkfifo").arg(host.project.join("pipe")).status().unwrap().success());
    for (path, why) in [("image", "not text"), ("pipe", "not a regular file")] {
        let [file] = files(&host, &host.edit(path, write("x\n"))).try_into().unwrap();
        assert!(file.note.as_ref().unwrap().ends_with(why), "{file:?}");
        assert_eq!(lines(&file), ["+x"]);
        let prompt = host.prompt(&host.bash(&format!("bash ./{path}")));
        assert!(prompt.scripts[0].note.as_ref().unwrap().ends_with(why), "{prompt:?}");
    }
}

#[test]
fn a_skills_script_is_shown_with_the_skills_name() {
    let host = Host::new(json!({}));
    host.write(".agents/skills/charts/SKILL.md", "---\nname: charts\n---\n");
    host.write(".agents/skills/charts/scripts/plot.py", "print(1)\n");
    let prompt = host.prompt(&host.bash("cd .agents/skills/charts && python3 scripts/plot.py"));
    assert_eq!(prompt.title, "wants to run a skill's script");
    assert_eq!(prompt.scripts[0].skill.as_deref(), Some("charts"));
    assert_eq!(text(&prompt.scripts[0].source), "print(1)\n");
}

#[test]
fn a_look_alike_domain_is_shown_in_punycode() {
    let host = Host::new(json!({}));
    let prompt = host.prompt(&Request::fetch("https://\u{430}pple.test:8443/a", &host.project));
    let Subject::Fetch { addresses } = &prompt.subject else { panic!("{prompt:?}") };
    assert_eq!(
        (addresses[0].domain.as_deref(), addresses[0].look_alike),
        (Some("xn--pple-43d.test:8443"), true)
    );
}

#[test]
fn a_connection_names_the_command_and_the_host() {
    let host = Host::new(json!({ "sandbox": { "enabled": true } }));
    let url = Some("https://registry.test:443".to_owned());
    let prompt = host.prompt(&Request { tool: "connect".into(), url, ..host.bash("npm ci") });
    let Subject::Connect { address, command } = &prompt.subject else { panic!("{prompt:?}") };
    assert_eq!((address.domain.as_deref(), text(command).as_str()), (Some("registry.test"), "npm ci"));
}

#[test]
fn how_a_command_stands_to_the_sandbox_is_said() {
    let host = Host::new(json!({ "sandbox": { "enabled": true, "auto_allow": false } }));
    for (sandbox, note) in [
        (SandboxUse::Inside, SandboxNote::Confined),
        (SandboxUse::Outside, SandboxNote::LeavesSayso),
        (SandboxUse::OutsideAgents, SandboxNote::LeavesAgents),
    ] {
        assert_eq!(host.prompt(&Request { sandbox, ..host.bash("frob") }).sandbox, Some(note));
    }
}

#[test]
fn a_tool_is_shown_with_its_arguments() {
    let host = Host::new(json!({}));
    let args = json!({ "title": "one\ntwo", "id": 7 }).as_object().unwrap().clone();
    let prompt = host.prompt(&Request { args, ..Request::new("mcp__tracker__issue", &host.project) });
    let Subject::Tool { name, args } = &prompt.subject else { panic!("{prompt:?}") };
    let args: Vec<_> = args.iter().map(|arg| format!("{}={}", arg.name, text(&arg.value))).collect();
    assert_eq!((name.as_str(), args.join(" ").as_str()), ("mcp__tracker__issue", "title=one\ntwo id=7"));
}
