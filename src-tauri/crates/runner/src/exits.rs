//! Takes single commands of a confined line out of the sandbox, and leaves the rest of the line in it.
//!
//! The line gets `sayso exec --out` before each such command. That hands its words and streams to a broker, which
//! is outside, and which runs them only if they are the words that were judged.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;

use sayso_policy::Request;
use sayso_policy::permit::Exit;
use serde::{Deserialize, Serialize};

use crate::process::{Control, Forwarder, Running};
use crate::quote::quote;
use crate::sandbox::{Access, Confinement};
use crate::wire::{self, Launch, Order, Trouble, Variable};
use crate::{Error, Program, program, sayso_program, tokens};

/// To open this tells the warden that a command has come back, and may have changed the person's files.
pub(crate) const CAME_BACK: &str = "/dev/.sayso/came-back";

/// What the command inside asks for. Its three streams are attached.
#[derive(Serialize, Deserialize)]
struct Wanted {
    at: usize,
    words: Vec<String>,
    folder: PathBuf,
    variables: HashMap<String, String>,
}

#[derive(Serialize, Deserialize)]
enum Answer {
    /// These are other words, as a loop or a function can give.
    Stay,
    Ended(i32),
    Failed(Trouble),
}

/// The same line, with each of `exits` sent through the descriptor `door`.
pub(crate) fn with_exits(program: &Program, exits: &[Exit], door: i32) -> io::Result<Program> {
    let (mut line, sayso) = (program.line(), sayso_program()?);
    for at in exits.iter().map(|exit| exit.at).collect::<BTreeSet<_>>().into_iter().rev() {
        if line.is_char_boundary(at) {
            line.insert_str(at, &format!("{} exec --out {door} {at} -- ", quote(&sayso.to_string_lossy())));
        }
    }
    Ok(Program::Line(line))
}

/// Gives the door. The broker ends when nothing holds that any more.
pub(crate) fn start_broker(launch: &Launch, confinement: &Confinement) -> io::Result<OwnedFd> {
    let mut launch = launch.clone();
    // A confined command could have put a `docker` of its own in the project.
    let own =
        launch.env.iter().rfind(|variable| variable.name == "PATH").map(|path| path.value.clone().into());
    let mut folders: Vec<PathBuf> =
        std::env::split_paths(&own.or_else(|| std::env::var_os("PATH")).unwrap_or_default()).collect();
    folders.sort_by_key(|folder| {
        let real = sayso_store::resolve(folder);
        folder.is_relative() || confinement.in_project(&real) || confinement.access(&real) == Access::Write
    });
    let value = std::env::join_paths(folders).map_err(io::Error::other)?.to_string_lossy().into_owned();
    launch.env.push(Variable { name: "PATH".to_owned(), value, secret: false });
    let (door, brokers_door) = UnixStream::pair()?;
    Command::new(sayso_program()?)
        .args(["exec", "--broker"])
        .stdin(OwnedFd::from(brokers_door))
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()?;
    wire::send(&door, &launch, &[])?;
    Ok(door.into())
}

/// The broker. Its standard input is the door, and the line's launch comes through that before the line starts.
pub fn broker() -> io::Result<()> {
    let door = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let (launch, _) = wire::receive::<Launch>(&door)?;
    std::thread::scope(|scope| {
        while let Some(asker) = wire::take_socket(&door) {
            let launch = &launch;
            scope.spawn(move || {
                let answer = serve(&asker, launch).unwrap_or_else(|error| Answer::Failed(error.into()));
                wire::send(&asker, &answer, &[])
            });
        }
    });
    Ok(())
}

fn serve(asker: &UnixStream, line: &Launch) -> Result<Answer, Error> {
    let (Wanted { at, words, folder, variables }, streams) = wire::receive(asker)?;
    let is_it = |exit: &&Exit| {
        exit.at == at && exit.takes(&words) && exit.folder.as_ref().is_none_or(|judged| *judged == folder)
    };
    let (Some(exit), [stdin, stdout, stderr]) =
        (line.permit.iter().flat_map(|permit| &permit.exits).find(is_it), streams.as_slice())
    else {
        return Ok(Answer::Stay);
    };
    let set = exit.variables.iter().filter_map(|name| {
        Some(Variable { name: name.clone(), value: variables.get(name)?.clone(), secret: false })
    });
    let (words, env) = tokens::for_exit(line, at, &words, &set.collect::<Vec<_>>());
    let launch = Launch {
        program: Program::Words(words),
        request: Request { cwd: folder, ..line.request.clone() },
        env,
        permit: None,
        shell: None,
        reports_folder: false,
        ..line.clone()
    };
    let running = Running::start(
        &launch,
        [stdin, stdout, stderr].map(AsFd::as_fd),
        Arc::new(|_| Err(String::new())),
        &mut || Ok(()),
    )?;
    drop(streams);
    let (control, orders) = (running.control(), asker.try_clone()?);
    std::thread::spawn(move || {
        while let Ok((Order::Signal(number), _)) = wire::receive(&orders) {
            control.signal(number);
        }
        control.cancel();
    });
    Ok(Answer::Ended(running.wait()?.status.into_raw()))
}

/// For `sayso exec --out`, inside the sandbox.
pub fn go_out(door: i32, at: usize, words: Vec<String>) -> Result<ExitStatus, Error> {
    #[expect(unsafe_code, reason = "a socket cannot be opened again by its name")]
    // SAFETY: the keeper left this descriptor open for the purpose. If it is not, each call on it fails.
    let door = unsafe { std::os::fd::BorrowedFd::borrow_raw(door.max(0)) };
    let own = wire::connect_through(door)?;
    let variables = std::env::vars_os()
        .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
        .collect();
    let (stdin, stdout, stderr) = (io::stdin(), io::stdout(), io::stderr());
    let wanted = Wanted { at, words, folder: std::env::current_dir()?, variables };
    wire::send(&own, &wanted, &[stdin.as_fd(), stdout.as_fd(), stderr.as_fd()])?;
    let mut forwarder = Forwarder::new(false);
    forwarder.catch()?;
    forwarder.pass_to(Control::new(own.try_clone()?));
    match wire::receive(&own)?.0 {
        Answer::Ended(status) => {
            let _ = std::fs::File::open(CAME_BACK);
            Ok(ExitStatus::from_raw(status))
        }
        Answer::Failed(trouble) => Err(trouble.into()),
        Answer::Stay => Err(program::become_it(Program::Words(wanted.words).command(&[], None))),
    }
}
