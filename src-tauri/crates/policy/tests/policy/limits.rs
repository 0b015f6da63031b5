use sayso_policy::{Cause, Request, Settings, Verdict};

use crate::world::{PROJECT, bash, judge};

#[test]
fn input_at_a_limit_is_judged() {
    for line in [
        format!("echo '{}'", "a".repeat((4 << 20) - 7)),
        "true;".repeat(10_000),
        format!("{}ls", "nice ".repeat(64)),
    ] {
        assert_eq!(judge(&Settings::default(), &bash(&line)).verdict, Verdict::Allow);
    }
}

#[test]
fn input_past_a_limit_is_refused_by_its_name() {
    for (line, limit) in [
        (format!("echo {}", "a".repeat(64 << 20)), "MiB"),
        ("true;".repeat(10_001), "000 commands"),
        (format!("sh -c '{}';", "true;".repeat(6_000)).repeat(2), "000 commands"),
        (format!("{}ls", "nice ".repeat(65)), "64 levels"),
        (format!("{}ls", "env ".repeat(100_000)), "200,000 words"),
        (format!("echo {}", "a ".repeat(3 << 20)), "300,000 words"),
        (format!("{}ls{}", "echo $(".repeat(100), ")".repeat(100)), "64 levels"),
    ] {
        let decision = judge(&Settings::default(), &bash(&line));
        assert_eq!((decision.verdict, &decision.parts[0].cause), (Verdict::Deny, &Cause::Invalid), "{limit}");
        assert!(decision.reasons[0].contains(limit), "{:?}", decision.reasons);
    }
}

#[test]
fn a_malformed_request_is_refused_with_the_cause() {
    for (request, cause) in [
        (Request::new("bash", PROJECT), "a bash request needs a `command`"),
        (Request::new("read_file", PROJECT), "a read_file request needs a `path`"),
        (Request::new("", PROJECT), "the request names no tool"),
        (Request::bash("ls", "src"), "`cwd` must be an absolute path"),
        (bash("ls\0; rm x"), "the command has a NUL character"),
        (Request::fetch("ftp://a.test/", PROJECT), "`ftp://a.test/` is not an http or https URL"),
    ] {
        let decision = judge(&Settings::default(), &request);
        assert_eq!(
            (decision.verdict, decision.reasons),
            (Verdict::Deny, vec![format!("Cannot be judged: {cause}")])
        );
    }
}
