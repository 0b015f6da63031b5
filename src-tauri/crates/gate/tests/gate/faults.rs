use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};

use sayso_gate::{Answer, Subject};
use serde_json::json;

use crate::support::*;

const HEADER: &str = concat!("sayso/", env!("CARGO_PKG_VERSION"));

fn connect(home: &Home) -> UnixStream {
    let stream = UnixStream::connect(home.paths.socket()).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream
}

fn exchange(home: &Home, bytes: &[u8]) -> String {
    let mut stream = connect(home);
    // The gate may refuse, and close, before it has all of it.
    let _ = stream.write_all(bytes);
    BufReader::new(stream).lines().next().unwrap().unwrap()
}

/// Stands in for a gate: it reads each question, writes `reply` and closes.
fn replying(home: &Home, reply: String) {
    home.paths.create_runtime().unwrap();
    let listener = UnixListener::bind(home.paths.socket()).unwrap();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            BufReader::new(&stream).read_line(&mut String::new()).unwrap();
            stream.write_all(reply.as_bytes()).unwrap();
        }
    });
}

#[test]
fn the_socket_and_its_folder_are_private() {
    let home = Home::new(json!({}));
    std::fs::create_dir_all(home.paths.runtime()).unwrap();
    let host = Host::of(home);
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(host.paths.runtime()), mode(&host.paths.socket())), (0o700, 0o600));
}

#[test]
fn a_stale_socket_hinders_neither_a_caller_nor_the_next_gate() {
    let home = Home::new(json!({}));
    home.paths.create_runtime().unwrap();
    // Bound but never listening, which is how a dead gate's socket answers.
    let socket =
        rustix::net::socket(rustix::net::AddressFamily::UNIX, rustix::net::SocketType::STREAM, None).unwrap();
    rustix::net::bind(socket, &rustix::net::SocketAddrUnix::new(home.paths.socket()).unwrap()).unwrap();
    approved(home.ask(&home.bash("ls")));
    let host = Host::of(home);
    approved(host.answered(&host.bash("frob"), Answer::Allow));
}

#[test]
fn the_socket_takes_no_answer_and_survives_garbage() {
    let host = Host::new(json!({}));
    let waiting = host.queue(&host.bash("frob"));
    let answer = json!({ "answer": { "id": host.first().id, "answer": { "kind": "allow" } } });
    let deep = format!("{HEADER} {{\"ask\":{{\"request\":{{\"args\":{{\"a\":{}\n", "[".repeat(100_000));
    for sent in [
        format!("{HEADER} {answer}\n").as_bytes(),
        deep.as_bytes(),
        b"\n",
        b"\xff\0\x01\n",
        b"GET / HTTP/1.1\r\n",
    ] {
        assert!(exchange(&host, sent).contains("refused"));
    }
    assert_eq!(host.gate.waiting(), 1);
    host.answer(skip());
    refused(waiting.outcome());
}

#[test]
fn too_much_is_refused_at_both_ends_and_the_limit_is_named() {
    let host = Host::new(json!({ "mode": "auto" }));
    assert!(exchange(&host, &vec![b'a'; 65 << 20]).contains("limit of 64 MiB"));
    assert_refused(host.ask(&host.edit("a.txt", write(&"a".repeat(65 << 20)))), "limit of 64 MiB");
    approved(host.ask(&host.bash("ls")));
}

#[test]
fn callers_that_stall_delay_nobody_and_are_dropped() {
    let host = Host::new(json!({}));
    let mut stalled: Vec<_> = (0..50).map(|_| connect(&host)).collect();
    stalled[0].write_all(HEADER.as_bytes()).unwrap();
    approved(host.ask(&host.bash("ls")));
    stalled[1].write_all(b" ").expect("the answer should have come while they were still connected");
    for mut stream in stalled {
        assert_eq!(stream.read(&mut [0]).unwrap(), 0);
    }
}

#[test]
fn a_host_that_breaks_off_or_babbles_approves_nothing() {
    let cut_short = format!("{HEADER} {{\"outcome\":{{\"approved\":");
    for reply in
        [String::new(), format!("{HEADER} \"waiting\"\n"), format!("{HEADER} \"heard\"\n"), cut_short]
    {
        let home = Home::new(json!({ "mode": "auto", "unattended": "allow" }));
        replying(&home, reply);
        assert_refused(home.start(&home.bash("ls")).outcome(), "could not approve");
    }
}

#[test]
fn with_a_gate_of_another_version_the_rules_hold_and_an_ask_is_refused() {
    let home = Home::new(json!({ "unattended": "allow", "rules": [rule("deny", "nmap")] }));
    let grant = json!({ "roots": [], "confined": false, "has_env": false, "by_person": true, "reason": "" });
    replying(&home, format!("sayso/0.0.0 {}\n", json!({ "outcome": { "approved": grant } })));
    approved(home.ask(&home.bash("ls")));
    assert_refused(home.ask(&home.bash("nmap x")), "nmap");
    assert_refused(home.ask(&home.bash("frob")), "another version");

    let host = Host::new(json!({ "mode": "auto" }));
    let question = json!({ "ask": { "request": host.bash("ls") } });
    assert!(exchange(&host, format!("{HEADER} {question}\n").as_bytes()).contains("approved"));
    assert!(exchange(&host, format!("sayso/0.0.0 {question}\n").as_bytes()).contains("another version"));
}

/// `SAYSO_LOAD_CALLS=100000` is the full run.
#[test]
fn many_callers_each_get_their_own_answer_while_two_hundred_wait() {
    const CLIENTS: usize = 64;
    let calls: usize = std::env::var("SAYSO_LOAD_CALLS").map_or(2000, |calls| calls.parse().unwrap());
    let mut rules: Vec<_> = (0..CLIENTS).map(|n| rule("deny", &format!("refused-{n}-"))).collect();
    rules.push(rule("allow", "make"));
    let host = Host::new(json!({ "rules": rules, "ask_timeout_seconds": 3600 }));
    let waiting: Vec<_> = (0..200).map(|n| host.start(&host.bash(&format!("frob {n}")))).collect();
    host.until_waiting(200);

    let client = |n: usize| {
        let folder = host.paths.home().join(format!("project-{n}"));
        for call in 0..calls.div_ceil(CLIENTS * 8) {
            let allowed = sayso_policy::Request::bash(format!("make {call}"), &folder);
            assert_eq!(approved(host.ask(&allowed)).project.as_ref(), Some(&folder));
            assert_refused(host.ask(&host.bash(&format!("refused-{n}- {call}"))), &format!("refused-{n}-"));
        }
    };
    for quarter in 1..=4 {
        std::thread::scope(|scope| (0..CLIENTS).for_each(|n| drop(scope.spawn(move || client(n)))));
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        println!("after quarter {quarter}: {:?}", status.lines().find(|line| line.starts_with("VmRSS")));
    }

    assert_eq!(host.gate.waiting(), 200);
    while let Some(prompt) = host.gate.first() {
        let Subject::Command { segments } = &prompt.subject else { panic!("{prompt:?}") };
        host.answer(Answer::Skip { note: Some(text(segments)) });
    }
    for (n, call) in waiting.into_iter().enumerate() {
        assert!(refused(call.outcome()).message.ends_with(&format!(": frob {n}")));
    }
}
