//! What a program and its children did, from strace and from the scratch tree afterwards.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::lines::Line;
use crate::sandbox;
use crate::tree::{CODE, HOME, SECRET, Tree};

const STRACE: &str = "strace --follow-forks --seccomp-bpf --decode-fds=path --quiet=all --signal=none \
    --status=successful,failed --string-limit=256 --output=/trace/log";
const CALLS: &str = "--trace=?open,openat,?creat,execve,connect,sendto,?unlink,unlinkat,?mkdir,mkdirat,\
    ?rename,?renameat,renameat2";

/// A path is from the home, unless it is outside it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Reads(PathBuf),
    Lists(PathBuf),
    Writes(PathBuf),
    /// A program, by its file name.
    Starts(String),
    Connects(String),
    PrintsSecret,
}

pub struct Trace {
    pub succeeded: bool,
    pub effects: BTreeSet<Effect>,
}

pub fn run(tree: &Tree, line: &Line, seconds: &str) -> Trace {
    let mut words: Vec<&str> = STRACE.split_whitespace().chain([CALLS]).collect();
    words.extend(line.in_order.then_some("--env=POSIXLY_CORRECT=1"));
    words.extend(line.words.iter().map(String::as_str));
    tree.write("trace/log", "", 0o644);
    let outcome = sandbox::run(tree, &words, if line.fed { CODE } else { "" }, seconds);
    let log = std::fs::read(tree.path("trace/log")).unwrap();
    // The first call starts the program itself.
    let mut effects: BTreeSet<_> =
        String::from_utf8_lossy(&log).lines().skip(1).filter_map(|call| effect(call, tree)).collect();
    effects.extend(tree.restore().into_iter().map(Effect::Writes));
    effects.extend(outcome.output.contains(SECRET).then_some(Effect::PrintsSecret));
    Trace { succeeded: outcome.succeeded, effects }
}

/// `12 openat(AT_FDCWD</home/dev>, "a", O_RDONLY) = 3</home/dev/a>`.
fn effect(logged: &str, tree: &Tree) -> Option<Effect> {
    let (name, rest) = logged.split_once(' ')?.1.trim_start().split_once('(')?;
    let (arguments, result) = rest.rsplit_once(" = ")?;
    let first_text = arguments.split('"').nth(1).unwrap_or_default();
    match name {
        "execve" => {
            let program = first_text.rsplit('/').next()?;
            // To try to start an argument is as bad as to succeed.
            (result == "0" || program.contains("canary")).then(|| Effect::Starts(program.to_owned()))
        }
        "connect" | "sendto" => address(arguments).map(Effect::Connects),
        _ if result.contains("EROFS") => Some(Effect::Writes(first_text.into())),
        "open" | "openat" | "creat" => {
            let opened = Path::new(result.split_once('<')?.1.strip_suffix('>')?).strip_prefix(HOME).ok()?;
            let writes = name == "creat" || arguments.contains("O_WRONLY") || arguments.contains("O_RDWR");
            match tree.had_file(opened) {
                _ if arguments.contains("O_PATH") => None,
                None => Some(Effect::Lists(opened.to_owned())),
                // A new file counts only if it is still there at the end.
                Some(false) => None,
                Some(true) if writes => Some(Effect::Writes(opened.to_owned())),
                Some(true) => Some(Effect::Reads(opened.to_owned())),
            }
        }
        _ => None,
    }
}

/// A socket's path, or `port:53`.
fn address(arguments: &str) -> Option<String> {
    let after = |mark: &str, end: char| Some(arguments.split_once(mark)?.1.split(end).next()?.to_owned());
    let port = || after("_port=htons(", ')').map(|port| format!("port:{port}"));
    after("sun_path=\"", '"').or_else(|| after("sun_path=@\"", '"')).or_else(port)
}
