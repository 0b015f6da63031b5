//! Lets an agent's own shell run a command that a hook has approved, with the project's env vars and
//! in the sandbox. The line that the agent gets holds a ticket, never a value.
//!
//! A ticket is a file in the runtime folder, which the guards protect and the sandbox hides.

use std::fs::{self, DirBuilder};
use std::io::ErrorKind;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use sayso_policy::{Request, ShellKeeps};
use sayso_shell::TokenKind;
use sayso_store::{Paths, digest, resolve};
use serde::{Deserialize, Serialize};

use crate::program::DESCRIBE_SHELL;
use crate::quote::quote;
use crate::{AgentShell, ApprovedCommand, Desktop, Error, sayso_program};

const VERSION: u32 = 2;
const PROFILE_FD: u8 = 9;
const ID_BYTES: usize = 16;
/// The agent may show a prompt of its own before it runs the line, and the person may be away.
const LIFETIME: Duration = Duration::from_hours(24);

#[derive(Serialize, Deserialize)]
struct Ticket {
    version: u32,
    expires: SystemTime,
    /// A digest, since a command may spell out a secret.
    command: String,
    /// Without its command, and with no prompt to hand the running command's questions to.
    request: Request,
    approval: ApprovedCommand,
    desktop: Desktop,
    has_profile: bool,
}

/// What a ticket was issued for.
#[derive(Debug)]
pub struct Redeemed {
    pub request: Request,
    pub approval: ApprovedCommand,
    pub desktop: Desktop,
    pub shell: AgentShell,
}

/// The hook that a line is rewritten for.
#[derive(Debug)]
pub struct Issuer<'a> {
    pub keeps: ShellKeeps,
    pub desktop: Desktop,
    /// Its `sayso`, unless that is the one beside this program.
    pub sayso: Option<&'a Path>,
}

/// The line for the agent to run in place of the request's command, if it needs another.
pub fn rewrite(
    paths: &Paths,
    request: &Request,
    approval: &ApprovedCommand,
    Issuer { keeps, desktop, sayso }: Issuer,
) -> Result<Option<String>, Error> {
    let Some(command) = request.command.as_ref().filter(|_| approval.permit.is_some() || approval.has_env)
    else {
        return Ok(None);
    };
    let mut random = [0; ID_BYTES];
    getrandom::fill(&mut random).map_err(|error| std::io::Error::other(error.to_string()))?;
    let id = format!("{:032x}", u128::from_be_bytes(random));
    let ticket = Ticket {
        version: VERSION,
        expires: SystemTime::now() + LIFETIME,
        command: digest(command.as_bytes()),
        request: Request {
            command: None,
            agent_match: None,
            args: serde_json::Map::new(),
            claim: None,
            agent_prompt: None,
            ..request.clone()
        },
        approval: approval.clone(),
        desktop,
        has_profile: keeps == ShellKeeps::FolderAndProfile,
    };
    paths.create_runtime()?;
    let path = file(paths, &id)?;
    let write = || {
        DirBuilder::new().recursive(true).mode(0o700).create(folder(paths))?;
        fs::write(&path, serde_json::to_vec(&ticket)?)
    };
    write().map_err(|error| sayso_store::Error::writing(&path, &error))?;
    let sayso = sayso.map_or_else(sayso_program, |given| Ok(given.to_owned()))?;
    Ok(Some(line(&sayso, &id, command, keeps)))
}

/// Uses up a ticket, and gives what it was issued for.
pub fn redeem(paths: &Paths, id: &str, command: &str, cwd: &Path) -> Result<Redeemed, Error> {
    let path = file(paths, id)?;
    let ticket = read(&path, command);
    // Of two callers that have both read it, only one can remove it.
    match fs::remove_file(&path) {
        Ok(()) => remove_expired(paths),
        Err(error) if error.kind() == ErrorKind::NotFound => return Err(UNKNOWN),
        Err(_) => return Err(OUT_OF_REACH),
    }
    let Ticket { request, approval, desktop, has_profile, .. } = ticket?;
    if resolve(&request.cwd) != resolve(cwd) {
        return Err(Error::Ticket("was issued for another folder"));
    }
    let described = has_profile.then(|| fs::read(format!("/dev/fd/{PROFILE_FD}")).ok()).flatten();
    let shell =
        described.map(|text| AgentShell::described(&String::from_utf8_lossy(&text))).unwrap_or_default();
    Ok(Redeemed {
        request: Request { command: Some(command.to_owned()), ..request },
        approval,
        desktop,
        shell,
    })
}

/// Notes the folder that a ticket's command ended in, for [`epilogue`].
pub fn note_folder(paths: &Paths, id: &str, ended_in: &str) -> Result<(), Error> {
    Ok(fs::write(file(paths, id)?.with_extension("folder"), ended_in)?)
}

/// Shell text that moves the agent's shell to where the command ended, and keeps its exit status.
#[must_use]
pub fn epilogue(paths: Option<&Paths>, id: &str, status: u8) -> String {
    let ended_in = paths
        .and_then(|paths| file(paths, id).ok())
        .map(|path| path.with_extension("folder"))
        .and_then(|path| {
            let ended_in = fs::read_to_string(&path).ok()?;
            fs::remove_file(path).ok().map(|()| ended_in)
        });
    let change = ended_in.map(|folder| format!("builtin cd -- {}; ", quote(&folder)));
    format!("{}(exit {status})", change.unwrap_or_default())
}

/// Whether a line could leave its shell in another folder.
#[must_use]
pub fn may_change_folder(command: &str) -> bool {
    let mut words = command.split(|c: char| c.is_whitespace() || ";&|(){}'\"\\".contains(c));
    words.any(|word| matches!(word, "cd" | "pushd" | "popd" | "source" | "." | "eval"))
}

const UNKNOWN: Error = Error::Ticket("has been used already, or was never issued");
const OUT_OF_REACH: Error =
    Error::Ticket("cannot be used up, as happens inside an agent's own sandbox; turn that one off");

fn line(program: &Path, id: &str, command: &str, keeps: ShellKeeps) -> String {
    let has_profile = keeps == ShellKeeps::FolderAndProfile;
    let program = program.to_string_lossy();
    let exec = format!("{} exec", quote(&program));
    let profile = if has_profile {
        format!(" {PROFILE_FD}< <({{ {DESCRIBE_SHELL}; }} 2>/dev/null)")
    } else {
        String::new()
    };
    let run = format!("{exec} {id} -- {}{profile}", quote(command));
    // The agent holds its rules against this line too, and many people deny `eval`.
    let moves = keeps != ShellKeeps::Nothing && may_change_folder(command);
    let run = if moves { format!("{run}; . /dev/stdin <<<\"$({exec} {id} --after $?)\"") } else { run };
    // Claude Code goes by the last program of the line to tell whether status 1 is an error. This keeps any status.
    if has_profile && answers_no_with_1(command) { format!("{run} && test 1") } else { run }
}

/// Whether the line ends in a program for which status 1 is an answer, such as "no match".
fn answers_no_with_1(line: &str) -> bool {
    let tokens = sayso_shell::highlight(line);
    let last = tokens.iter().rfind(|token| token.kind == TokenKind::Program);
    let (before, rest) = last.and_then(|token| line.split_at_checked(token.span.start)).unwrap_or_default();
    let is_nested =
        before.matches('(').count() > before.matches(')').count() || before.matches('`').count() % 2 == 1;
    let mut words = rest.split_whitespace().filter(|_| !is_nested);
    matches!(
        (words.next(), words.next()),
        (Some("grep" | "egrep" | "fgrep" | "rg" | "diff" | "test" | "["), _)
            | (Some("git"), Some("grep" | "diff"))
    )
}

fn folder(paths: &Paths) -> PathBuf {
    paths.runtime().join("tickets")
}

fn file(paths: &Paths, id: &str) -> Result<PathBuf, Error> {
    let well_formed = id.len() == 2 * ID_BYTES && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    if well_formed { Ok(folder(paths).join(id)) } else { Err(UNKNOWN) }
}

fn read(path: &Path, command: &str) -> Result<Ticket, Error> {
    let ticket = fs::read(path).ok().and_then(|bytes| serde_json::from_slice::<Ticket>(&bytes).ok());
    let ticket = ticket.filter(|ticket| ticket.version == VERSION).ok_or(UNKNOWN)?;
    // A clock that was set back must not lengthen its life.
    if !ticket.expires.duration_since(SystemTime::now()).is_ok_and(|left| left <= LIFETIME) {
        return Err(Error::Ticket("has expired"));
    }
    if ticket.command != digest(command.as_bytes()) {
        return Err(Error::Ticket("was issued for another command"));
    }
    Ok(ticket)
}

fn remove_expired(paths: &Paths) {
    for entry in fs::read_dir(folder(paths)).into_iter().flatten().flatten() {
        let age = entry.metadata().and_then(|found| found.modified()).ok().and_then(|at| at.elapsed().ok());
        if age.is_some_and(|age| age > LIFETIME) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WITH_ENV: ApprovedCommand = ApprovedCommand { roots: Vec::new(), permit: None, has_env: true };

    fn issuer() -> Issuer<'static> {
        Issuer { keeps: ShellKeeps::Folder, desktop: Desktop::of(|_| None), sayso: None }
    }

    fn issue(paths: &Paths, command: &str) -> (String, String) {
        let line =
            rewrite(paths, &Request::bash(command, paths.home()), &WITH_ENV, issuer()).unwrap().unwrap();
        (shell_words::split(&line).unwrap()[2].clone(), line)
    }

    fn refusal(paths: &Paths, id: &str, command: &str, cwd: &Path) -> String {
        redeem(paths, id, command, cwd).unwrap_err().to_string()
    }

    #[test]
    fn a_command_with_nothing_to_apply_is_left_alone() {
        let home = tempfile::tempdir().unwrap();
        let plain = ApprovedCommand { has_env: false, ..WITH_ENV };
        assert_eq!(
            rewrite(&Paths::under(home.path()), &Request::bash("ls", "/"), &plain, issuer()).unwrap(),
            None
        );
    }

    #[test]
    fn a_ticket_works_once_for_its_own_command_and_folder() {
        let home = tempfile::tempdir().unwrap();
        let paths = Paths::under(home.path());
        let (id, _) = issue(&paths, "make");
        let redeemed = redeem(&paths, &id, "make", home.path()).unwrap();
        assert_eq!((redeemed.request, redeemed.approval), (Request::bash("make", paths.home()), WITH_ENV));
        assert!(refusal(&paths, &id, "make", home.path()).contains("used already"));
        assert!(refusal(&paths, &issue(&paths, "make").0, "env", home.path()).contains("another command"));
        assert!(refusal(&paths, &issue(&paths, "make").0, "make", Path::new("/")).contains("another folder"));
        assert!(refusal(&paths, "../gate.sock", "make", home.path()).contains("never issued"));
    }

    #[test]
    fn status_1_is_an_answer_only_from_the_last_program() {
        for (line, expected) in [
            ("grep a b", true),
            ("cd src && cat a | rg x 2>/dev/null", true),
            ("git diff --exit-code", true),
            ("[ -e a ]", true),
            ("grep a b && make", false),
            ("echo 'a | grep b'", false),
            ("make $(grep a b)", false),
        ] {
            assert_eq!(answers_no_with_1(line), expected, "{line}");
        }
    }

    #[test]
    fn a_ticket_expires() {
        let home = tempfile::tempdir().unwrap();
        let paths = Paths::under(home.path());
        for expires in [SystemTime::now() - Duration::from_secs(1), SystemTime::now() + 2 * LIFETIME] {
            let (id, _) = issue(&paths, "make");
            let path = file(&paths, &id).unwrap();
            let ticket = Ticket { expires, ..read(&path, "make").unwrap() };
            fs::write(path, serde_json::to_vec(&ticket).unwrap()).unwrap();
            assert!(refusal(&paths, &id, "make", home.path()).contains("expired"));
        }
    }
}
