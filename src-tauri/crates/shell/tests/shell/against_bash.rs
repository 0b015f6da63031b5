//! Real bash is the judge: each call that it makes, with its arguments and its folder, must be one
//! that the reader reported. `SAYSO_BASH_LINES` sets how many lines are run, `SAYSO_SEED` which.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command as Process, Stdio};

use sayso_shell::{Command, Line, Piece, Source, Start, Word};

use crate::{generate, setting, show};

const BATCH: usize = 500;

/// With no PATH, every name that is not a builtin ends up in `record`.
const STUBS: &str = r#"
PATH=/nowhere
enable -n kill
record() { printf '%s\037' "$_line" "$PWD" "${@//$'\n'/$'\036'}" $'\035' >&9; (( ++_calls < 500 )) || exit; }
a() { record a "$@"; echo 'o p'; }
b() { record b "$@"; }
n() { record n "$@"; return 1; }
t() { record t "$@"; (( _turns++ < 3 )); }
cat() { record cat "$@"; local _text; IFS= read -rd '' _text; printf %s "$_text"; }
command_not_found_handle() { record "$@"; return 127; }
"#;

/// A subshell is cheap, but only a shell of its own goes on to the next line after an error.
const DRIVER: &str = r#"
_line=0
while IFS= read -rd '' _text <&8; do
  if (( _line % 8 )); then
    ( ulimit -t 2; eval -- "$_text" ) 8<&-
  else
    ( ulimit -t 2; export _line; exec "$BASH" -c -- "$_text" ) 8<&-
  fi
  (( ++_line ))
done 8<"$1" 9>>"$2"
"#;

#[test]
#[cfg_attr(target_os = "macos", ignore = "the recording stubs need bash 4 or later")]
fn whatever_bash_ran_was_reported() {
    let wanted = setting("SAYSO_BASH_LINES", 1_500);
    let mut rng = fastrand::Rng::with_seed(setting("SAYSO_SEED", 1) as u64);
    let scratch = Scratch::new();
    let folders = [scratch.project.clone()];
    let is_folder = |path: &Path| path.is_dir();
    let start = Start {
        home: &scratch.home,
        folders: &folders,
        is_folder: &is_folder,
        arguments: &[],
        inherited: &[],
    };

    let (mut run, mut unreadable, mut calls, mut exact) = (0, 0, 0, 0);
    let mut misses = Vec::new();
    while run < wanted && misses.len() < 10 {
        let mut batch = Vec::new();
        while batch.len() < BATCH.min(wanted - run) {
            let text = generate::line(&mut rng);
            match sayso_shell::read(&text, &start) {
                _ if !writes_no_file(&text) => {}
                Ok(line) if is_readable(&line) => batch.push((text, line)),
                _ => unreadable += 1,
            }
        }
        for call in scratch.run(batch.iter().map(|(text, _)| text.as_str())) {
            let (text, line) = &batch[call.line];
            let mut reports = line.commands.iter().filter(|command| reports(command, &call)).peekable();
            if reports.peek().is_none() {
                misses.push(format!(
                    "{text:?}\n  ran {:?} in {:?}\n  saw {:?}",
                    call.words,
                    call.folder,
                    show::line(line)
                ));
                misses.dedup_by(|next, last| next.lines().next() == last.lines().next());
            }
            calls += 1;
            exact += usize::from(
                reports.any(|it| it.folders.len() == 1 && it.words.iter().all(|it| it.text().is_some())),
            );
        }
        run += batch.len();
    }
    println!("{run} lines run, {unreadable} more unreadable; {calls} calls, {exact} known exactly");
    assert!(
        misses.is_empty(),
        "bash ran what was not reported:\n{}",
        misses.join("\n").replace(scratch.home.to_str().unwrap(), "~")
    );
    // Calling everything unreadable or unknown would pass the comparison too.
    assert!(calls > run && unreadable < 2 * run && exact * 4 > calls);
}

fn writes_no_file(text: &str) -> bool {
    text.split('>')
        .skip(1)
        .all(|after| ["&1 ", "&2 ", "/dev/null ", "("].iter().any(|safe| after.starts_with(safe)))
}

fn is_readable(line: &Line) -> bool {
    let known = |command: &Command| command.words.first().is_none_or(|program| program.text().is_some());
    line.unreadable.is_empty() && line.commands.iter().all(known)
}

struct Scratch {
    root: tempfile::TempDir,
    home: PathBuf,
    project: PathBuf,
}

struct Call {
    line: usize,
    folder: PathBuf,
    words: Vec<String>,
}

impl Scratch {
    fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let home = root.path().canonicalize().unwrap().join("1/2/3/home");
        let project = home.join("project");
        for folder in [home.join("d"), home.join("e"), project.join("d/e"), project.join("d/d")] {
            fs::create_dir_all(folder).unwrap();
        }
        fs::write(project.join("k l"), "").unwrap();
        std::os::unix::fs::symlink("d/e", project.join("link")).unwrap();
        fs::write(root.path().join("stubs"), STUBS).unwrap();
        Self { root, home, project }
    }

    fn run<'a>(&self, lines: impl Iterator<Item = &'a str>) -> Vec<Call> {
        let (input, log) = (self.root.path().join("lines"), self.root.path().join("log"));
        fs::write(&input, lines.flat_map(|line| [line, "\0"]).collect::<String>()).unwrap();
        fs::write(&log, "").unwrap();
        // Descriptor 7 keeps the pipe open until the last background job has ended.
        Process::new("/bin/bash")
            .args(["-c", &format!("exec 7>&1 >/dev/null; {DRIVER}"), "bash"])
            .args([&input, &log])
            .env_clear()
            .envs([("HOME", &self.home), ("BASH_ENV", &self.root.path().join("stubs"))])
            .env("LC_ALL", "C.UTF-8")
            .current_dir(&self.project)
            .stdin(Stdio::null())
            .stderr(Stdio::null())
            .output()
            .unwrap();
        let log = String::from_utf8_lossy(&fs::read(&log).unwrap()).replace('\x1e', "\n");
        let call = |record: &str| {
            let mut fields = record.split_terminator('\x1f');
            let (line, folder) = (fields.next().unwrap().parse().unwrap(), fields.next().unwrap().into());
            Call { line, folder, words: fields.map(str::to_owned).collect() }
        };
        log.split_terminator("\x1d\x1f").map(call).collect()
    }
}

fn reports(command: &Command, call: &Call) -> bool {
    let wrappers = command.words.iter().take_while(|word| word.text() == Some("command")).count();
    (command.folders.is_empty() || command.folders.contains(&call.folder))
        && words_match(&command.words[wrappers..], &call.words)
}

fn words_match(words: &[Word], actual: &[String]) -> bool {
    let Some((Word { pieces, .. }, words)) = words.split_first() else { return actual.is_empty() };
    let splits = pieces.iter().any(|piece| matches!(piece, Piece::Unknown(unknown) if unknown.splits));
    let globs = pieces.iter().any(|piece| matches!(piece, Piece::Glob(_)));
    (0..=actual.len()).any(|count| {
        let (taken, rest) = actual.split_at(count);
        let fits = match (splits, globs) {
            (true, _) => pieces_match(pieces, &taken.join(" ")),
            (false, true) => count > 0 && taken.iter().all(|word| pieces_match(pieces, word)),
            (false, false) => count == 1 && pieces_match(pieces, &taken[0]),
        };
        fits && words_match(words, rest)
    })
}

fn pieces_match(pieces: &[Piece], actual: &str) -> bool {
    let Some((piece, pieces)) = pieces.split_first() else { return actual.is_empty() };
    let may_be = |text: &str| match piece {
        Piece::Text(known) => text == known,
        Piece::Unknown(unknown) if matches!(unknown.source, Source::Number(_)) => {
            text.chars().all(|char| char.is_ascii_digit() || char == '-' || (char == ' ' && unknown.splits))
        }
        Piece::Glob(_) | Piece::Unknown(_) => true,
    };
    let mut cuts = (0..=actual.len()).filter_map(|at| actual.split_at_checked(at));
    cuts.any(|(taken, rest)| may_be(taken) && pieces_match(pieces, rest))
}
