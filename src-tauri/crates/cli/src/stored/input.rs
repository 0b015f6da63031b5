//! What these subcommands take in besides flags: a project, a file, a secret.

use std::fs::File;
use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use rustix::termios::{LocalModes, OptionalActions, SpecialCodeIndex, tcgetattr, tcsetattr};
use sayso_gate::Project;
use sayso_store::{Error, Paths, Secret, SettingsFile, decode_text, resolve};

/// Well past what the store takes, so that its own limit is the one that is named.
const MAX_SECRET_BYTES: u64 = 1 << 20;
/// With its line end. Linux drops what is typed past it.
const TERMINAL_LINE_BYTES: usize = 4096;
/// How long a terminal must be quiet for a paste to be over.
const PASTE_PAUSE_TENTHS: u8 = 2;

/// The project that holds `folder`, as the gate will see it.
pub fn project(paths: &Paths, folder: &Path) -> Result<PathBuf, Error> {
    Ok(find_project(paths, folder)?.main().unwrap_or(folder).to_owned())
}

/// The project that holds `folder`, with its worktrees.
pub fn find_project(paths: &Paths, folder: &Path) -> Result<Project, Error> {
    let folder = resolve(folder);
    let help = "change to a project's folder, or name one with `--project`";
    if !folder.is_dir() {
        return Err(Error::invalid(format!("{} is not a folder", folder.display()), help));
    }
    let policy = SettingsFile::new(paths).load().policy;
    let project = Project::find(paths, &policy.settings().projects, &folder);
    let project = project.main().is_some().then_some(project);
    project.ok_or_else(|| Error::invalid(format!("{} is in no project", folder.display()), help))
}

/// The text of a file or a pipe. `-` is standard input.
pub fn text(path: &Path) -> Result<String, Error> {
    if path == Path::new("-") {
        return decode_text(io::stdin().lock(), path);
    }
    decode_text(File::open(path).map_err(|error| Error::reading(path, &error))?, path)
}

/// Standard input without its last line end. A terminal is asked for one line, and does not show it.
pub fn secret(what: &str) -> Result<Secret, Error> {
    let mut value = String::new();
    let failed = |error| Error::reading(Path::new("standard input"), &error);
    if io::stdin().is_terminal() {
        let rest = read_unseen(what, &mut value).map_err(failed)?;
        let help = "nothing was changed; pipe the value in, or add `< FILE` to this command";
        if !rest.trim_ascii().is_empty() {
            return Err(Error::invalid("the value has several lines, and this prompt takes one", help));
        }
        if value.len() >= TERMINAL_LINE_BYTES {
            return Err(Error::invalid("the value is longer than a terminal's line can be", help));
        }
    } else {
        io::stdin().take(MAX_SECRET_BYTES).read_to_string(&mut value).map_err(failed)?;
    }
    // A failed command or an unset variable at the other end of the pipe must not wipe what is there.
    if value.trim().is_empty() {
        return Err(Error::invalid(
            "standard input is empty or blank",
            "nothing was changed; pipe the value in, or run this in a terminal to type it",
        ));
    }
    let line = value.strip_suffix("\r\n").or(value.strip_suffix('\n'));
    Ok(Secret::new(line.unwrap_or(&value)))
}

/// Reads a line into `value`, and gives whatever was pasted after it.
fn read_unseen(what: &str, value: &mut String) -> io::Result<Vec<u8>> {
    let stdin = io::stdin();
    let usual = tcgetattr(&stdin)?;
    let mut quiet = usual.clone();
    quiet.local_modes.remove(LocalModes::ECHO);
    quiet.local_modes.insert(LocalModes::ECHONL);
    tcsetattr(&stdin, OptionalActions::Now, &quiet)?;
    let _ = write!(io::stderr(), "{what} (not shown): ");
    let read = stdin.lock().read_line(value);
    let read = read.and_then(|_| {
        // Not by lines, since the last one of a paste may have no end.
        quiet.local_modes.remove(LocalModes::ICANON);
        quiet.special_codes[SpecialCodeIndex::VMIN] = 0;
        quiet.special_codes[SpecialCodeIndex::VTIME] = PASTE_PAUSE_TENTHS;
        tcsetattr(&stdin, OptionalActions::Now, &quiet)?;
        let mut rest = Vec::new();
        stdin.lock().take(MAX_SECRET_BYTES).read_to_end(&mut rest).map(|_| rest)
    });
    // Flushing keeps the rest of a pasted key from reaching the shell as commands.
    tcsetattr(&stdin, OptionalActions::Flush, &usual)?;
    read
}
