//! The keeper is a second `sayso` process, the command's parent. It stays outside the sandbox.
//!
//! It confines and starts the command, masks its output and passes on signals. It stays for as long as the command
//! leaves something in the background, and outlives a caller that is killed outright long enough to end it all.

mod process_tree;
pub(crate) mod processes;
mod pump;
mod questions;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, IsTerminal, Read};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;

use process_tree::ProcessTree;
use pump::Pumps;
pub(crate) use questions::Questions;
use rustix::io::{FdFlags, fcntl_setfd};
use sayso_policy::secret::{is_secret_variable, names_secret, secrets_in};

use crate::mask::Secrets;
use crate::program::{self, Streams};
use crate::proxy::{Bound, Hosts};
use crate::sandbox::{self, Confinement, Folders, Services, Surroundings};
use crate::wire::{self, CommandEnd, Launch, Report};
use crate::{Ask, Error, background, exits, sayso_program};

/// What the keeper holds while the command runs.
struct Kept {
    pumps: Pumps,
    folder: Option<io::PipeReader>,
    services: Option<Arc<Services>>,
}

/// Serves the caller at the other end of standard input. `gate` asks once that caller has gone.
pub fn keep(gate: Ask) -> io::Result<()> {
    let control = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let (launch, streams) = wire::receive::<Launch>(&control)?;
    let streams = <[OwnedFd; 3]>::try_from(streams).map_err(|_| io::ErrorKind::InvalidData)?;
    process_tree::stand_apart(launch.terminal_group.is_some());
    let questions = Questions::new(control, launch.request.clone(), gate);
    let Kept { mut pumps, folder, services } = match start(&launch, streams, &questions) {
        Ok(kept) => kept,
        Err(error) => {
            questions.report(&Report::Failed(error.into()));
            return Ok(());
        }
    };
    questions.report(&Report::Started);
    pumps.start();
    let process_tree = questions.process_tree.wait();
    let wait_status = process_tree.wait()?;
    let complaints = pumps.catch_up();
    let note = services.as_ref().and_then(|services| services.note(wait_status != 0, &complaints));
    let listed = (services.is_some() && process_tree.any_left())
        .then(|| background::list_self(&launch, Arc::clone(&questions), stop));
    questions.report(&Report::Ended(CommandEnd { wait_status, folder: folder.and_then(read_folder), note }));
    process_tree.wait_for_confined();
    drop(listed);
    // What the command left running in the background is still masked.
    pumps.finish();
    Ok(())
}

fn stop(questions: &Questions) {
    questions.process_tree.wait().stop();
}

fn start(
    launch: &Launch,
    [stdin, stdout, stderr]: Streams,
    questions: &Arc<Questions>,
) -> Result<Kept, Error> {
    let cwd = &launch.request.cwd;
    std::env::set_current_dir(cwd).map_err(|error| Error::Start {
        program: cwd.display().to_string(),
        found: true,
        cause: error.to_string(),
    })?;
    let secrets = Secrets::default();
    secrets.add(launch.env.iter().filter(|variable| variable.secret).map(|secret| secret.value.as_str()));
    secrets.add(launch.tokens.iter().map(|token| token.value.as_str()));
    let has_terminal = stdout.is_terminal() || stderr.is_terminal();
    let services = confine(launch, questions, &secrets, has_terminal)?.map(Arc::new);

    // The command inherits these, and the keeper closes its own copies once it has started.
    let mut inherited: Vec<OwnedFd> = Vec::new();
    let mut inherit = |fd: OwnedFd| -> io::Result<i32> {
        fcntl_setfd(&fd, FdFlags::empty())?;
        inherited.push(fd);
        Ok(inherited.last().map_or(-1, AsRawFd::as_raw_fd))
    };
    let mut program = launch.program.clone();
    if let Some(confinement) =
        services.as_ref().map(|services| &services.confinement).filter(|own| !own.permit.exits.is_empty())
    {
        let door = inherit(exits::start_broker(launch, confinement)?)?;
        program = exits::with_exits(&program, &confinement.permit.exits, door)?;
    }
    let (folder, folder_end) = launch.reports_folder.then(io::pipe).transpose()?.unzip();
    if let Some(writer) = folder_end {
        program = program.reporting_folder(inherit(writer.into())?);
    }
    let (prelude, prelude_end) = launch
        .shell
        .as_ref()
        .filter(|shell| !shell.definitions.is_empty())
        .map(|_| io::pipe())
        .transpose()?
        .unzip();
    if let Some(reader) = prelude {
        program = program.after_prelude(inherit(reader.into())?);
    }
    let mut command = program.command(&launch.env, launch.shell.as_ref());
    command.current_dir(cwd);
    // A bound secret that is withheld must not let the agent's own variable of that name show through.
    for name in launch.tokens.iter().map(|token| &token.binding.name) {
        if !launch.env.iter().any(|variable| variable.name == *name) {
            command.env_remove(name);
        }
    }

    let watches = services.is_some() && launch.paths.platform().is_mac();
    let masks = !secrets.is_empty() || services.as_ref().is_some_and(|services| services.masks_later);
    let (pumps, [stdout, stderr]) = Pumps::new([stdout, stderr], &secrets, masks, watches)?;
    let streams = [stdin, stdout, stderr];
    let (child, confined) = match &services {
        Some(services) => sandbox::start(command, streams, &sayso_store::resolve(cwd), services)
            .map(|started| (started.child, Some(started.confined)))?,
        None => (program::spawn(command, streams, launch.terminal_group.unwrap_or(0)), None),
    };
    let _ = questions.process_tree.set(ProcessTree::new(child?, launch.terminal_group.is_none(), confined));
    questions.listen();
    if let Some((mut writer, shell)) = prelude_end.zip(launch.shell.clone()) {
        std::thread::spawn(move || io::Write::write_all(&mut writer, shell.definitions.as_bytes()));
    }
    Ok(Kept { pumps, folder, services })
}

fn confine(
    launch: &Launch,
    questions: &Arc<Questions>,
    secrets: &Secrets,
    has_terminal: bool,
) -> Result<Option<Services>, Error> {
    let Some(permit) = launch.permit.as_deref() else { return Ok(None) };
    launch.paths.create_runtime()?;
    let own = launch.env.iter().map(|variable| (variable.name.clone().into(), variable.value.clone().into()));
    let variables: BTreeMap<OsString, OsString> = std::env::vars_os().chain(own).collect();
    // Code that runs unasked may print its environment, where the agent's own keys are.
    let inherited: Vec<(String, String)> = std::env::vars_os()
        .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
        .collect();
    let is_key = |(name, value): &&(String, String)| names_secret(name) && is_secret_variable(name, value);
    secrets.add(
        inherited
            .iter()
            .filter(is_key)
            .map(|(_, value)| value.as_str())
            .filter(|value| !value.starts_with('/')),
    );
    secrets.add(
        inherited
            .iter()
            .filter(|(_, value)| value.contains("://") && value.contains('@'))
            .flat_map(|(_, url)| secrets_in(url).into_iter().filter(move |secret| secret != url)),
    );
    let bound = Bound::new(launch, permit, questions, &variables)?;
    let hosts = Hosts::new(Arc::clone(questions), &variables, permit.network, bound);
    let tokens = launch.tokens.clone();
    let (permit, paths, roots) = (permit.clone(), launch.paths.clone(), launch.roots.clone());
    let (cwd, line, program) =
        (sayso_store::resolve(&launch.request.cwd), launch.program.line(), sayso_program()?);
    let plan = move || {
        let folders = Folders::new(&paths, &variables);
        let around =
            Surroundings { paths: &paths, roots: &roots, cwd: &cwd, line: &line, folders, program: &program };
        Confinement::new(permit.clone(), &around).with_stand_ins(&tokens)
    };
    Ok(Some(Services::new(
        launch.paths.clone(),
        Box::new(plan),
        hosts,
        Arc::clone(questions),
        secrets.clone(),
        has_terminal,
    )))
}

fn read_folder(reader: io::PipeReader) -> Option<String> {
    // A subshell in the background may hold the pipe open.
    let waiting = rustix::io::ioctl_fionread(&reader).ok()?;
    let folder = io::read_to_string(reader.take(waiting)).ok()?;
    folder.strip_suffix('\n').map(str::to_owned)
}
