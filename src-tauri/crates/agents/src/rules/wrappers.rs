//! The programs that Claude Code and Gemini look behind, for the command that they start.

use super::matcher::base_name;
use crate::launch;

/// The letters of its options that take a value, and how many operands come before the command.
fn syntax(program: &str) -> Option<(&'static str, usize)> {
    Some(match program {
        "builtin" | "command" | "nocorrect" | "noglob" | "nohup" | "pkexec" | "setsid" => ("", 0),
        "chrt" | "taskset" => ("DPT", 1),
        "doas" => ("Cu", 0),
        "env" => ("CPSu", 0),
        "exec" => ("a", 0),
        "flock" => ("Ew", 1),
        "ionice" => ("cnp", 0),
        "ltrace" | "strace" => ("abeEIoOpPsSuUX", 0),
        "nice" => ("n", 0),
        "nsenter" | "unshare" => ("GRStw", 0),
        "script" => ("c", 1),
        "stdbuf" => ("eio", 0),
        "sudo" => ("CDghpRrTtUu", 0),
        "time" => ("fo", 0),
        "timeout" => ("ks", 1),
        "watch" => ("nq", 0),
        "xargs" => ("adEIJLnPRsS", 0),
        _ => return None,
    })
}

/// What a command starts.
#[derive(Default)]
pub(crate) struct Inner {
    /// Where a command may begin among the words, in order. The first is the command itself.
    pub(crate) starts: Vec<usize>,
    /// Shell lines that a wrapper is given as text, as by `watch` and `flock -c`.
    pub(crate) lines: Vec<String>,
}

pub(crate) fn look_behind(words: &[&str]) -> Inner {
    let mut inner = Inner::default();
    let mut pending = std::collections::BTreeSet::from([0]);
    while let Some(start) = pending.pop_first() {
        let Some((first, rest)) = words.get(start..).and_then(<[&str]>::split_first) else { break };
        inner.starts.push(start);
        let program = base_name(first);
        if is_assignment(first) {
            pending.insert(start + 1);
            continue;
        }
        let Some((valued, operands)) = syntax(program) else { continue };
        let (mut at, mut operands) = (0, operands);
        while let Some(&word) = rest.get(at) {
            let next = rest.get(at + 1).copied();
            match (program, word) {
                ("command", "-v" | "-V") => at = rest.len(),
                ("flock" | "script", "-c" | "--command") | ("env", "-S" | "--split-string") => {
                    inner.lines.extend(rest.get(at + 1..).map(|words| words.join(" ")));
                    at = rest.len();
                }
                (_, "--") => at += 1,
                // Whether a long option takes a value is not known, so both are tried.
                _ if word.starts_with("--") => {
                    let may_be_value = next.is_some_and(|next| !next.starts_with('-')) && !word.contains('=');
                    pending.extend(may_be_value.then_some(start + at + operands + 3));
                    at += 1;
                }
                _ if word.starts_with('-') => {
                    at += 1 + usize::from(word.find(|c| valued.contains(c)) == Some(word.len() - 1));
                }
                _ if operands > 0 => (at, operands) = (at + 1, operands - 1),
                _ => break,
            }
        }
        if program == "watch" {
            inner.lines.extend(rest.get(at..).map(|words| words.join(" ")));
        }
        pending.insert(start + 1 + at);
    }
    inner
}

fn is_assignment(word: &str) -> bool {
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "_+".contains(c));
    word.split_once('=').is_some_and(|(name, _)| !name.is_empty() && is_name(name))
}

/// The words of each command of a line without their quotes, and those of the lines that it gives to `sh -c`.
pub(crate) fn commands_in(written: &sayso_shell::Written) -> Vec<Vec<String>> {
    let mut found = Vec::new();
    for command in &written.commands {
        let words: Vec<String> = command.words.iter().map(|word| word.unquoted.clone()).collect();
        let is_shell = words.first().is_some_and(|program| launch::is_shell(base_name(program)));
        let flag = words.iter().position(|word| is_shell && word.starts_with('-') && word.ends_with('c'));
        // Each level doubles the quoting, so the limit on a line's length bounds the depth.
        let inner = flag.and_then(|at| sayso_shell::written(words.get(at + 1)?).ok());
        found.extend(inner.iter().flat_map(commands_in));
        found.push(words);
    }
    found
}
