//! What these subcommands take in besides flags: a project, a file, a secret.

use std::fs::File;
use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use rustix::termios::{LocalModes, OptionalActions, tcgetattr, tcsetattr};
use sayso_gate::Project;
use sayso_store::{Error, Paths, Secret, SettingsFile, decode_text, resolve};

/// Well past what the store takes, so that its own limit is the one that is named.
const MAX_SECRET_BYTES: u64 = 1 << 20;

/// The project that holds `folder`, as the gate will see it.
pub fn project(paths: &Paths, folder: &Path) -> Result<PathBuf, Error> {
    let folder = resolve(folder);
    let help = "change to a project's folder, or name one with `--project`";
    if !folder.is_dir() {
        return Err(Error::invalid(format!("{} is not a folder", folder.display()), help));
    }
    let policy = SettingsFile::new(paths).load().policy;
    let project = Project::find(paths.home(), &policy.settings().projects, &folder);
    let main = project.main().map(Path::to_owned);
    main.ok_or_else(|| Error::invalid(format!("{} is in no project", folder.display()), help))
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
    let read = if io::stdin().is_terminal() {
        read_unseen(what, &mut value)
    } else {
        io::stdin().take(MAX_SECRET_BYTES).read_to_string(&mut value)
    };
    // A command that failed at the other end of the pipe must not wipe the value that is there.
    if read.map_err(|error| Error::reading(Path::new("standard input"), &error))? == 0 {
        return Err(Error::invalid(
            "standard input is empty",
            "pipe the value in, or run this in a terminal to type it",
        ));
    }
    let line = value.strip_suffix("\r\n").or(value.strip_suffix('\n'));
    Ok(Secret::new(line.unwrap_or(&value)))
}

fn read_unseen(what: &str, value: &mut String) -> io::Result<usize> {
    let stdin = io::stdin();
    let usual = tcgetattr(&stdin)?;
    let mut quiet = usual.clone();
    quiet.local_modes.remove(LocalModes::ECHO);
    quiet.local_modes.insert(LocalModes::ECHONL);
    tcsetattr(&stdin, OptionalActions::Now, &quiet)?;
    let _ = write!(io::stderr(), "{what} (not shown): ");
    let read = stdin.lock().read_line(value);
    // Flushing keeps the rest of a pasted key from reaching the shell as commands.
    tcsetattr(&stdin, OptionalActions::Flush, &usual)?;
    read
}
