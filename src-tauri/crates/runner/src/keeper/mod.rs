//! The keeper is a second `sayso` process, the command's parent. In the sandbox it is the first process.
//!
//! It checks the walls, starts the command, masks its output and passes on signals. It outlives a
//! caller that is killed outright, for just long enough to end all that the command started.

mod family;
mod pump;
mod walls;

use std::io::{self, Read};
use std::net::TcpListener;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::sync::Arc;
use std::time::Duration;

use family::Family;
use pump::Pumps;
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::process::{Pid, Signal};

use crate::mask::Mask;
use crate::wire::{self, Ending, Launch, Report};
use crate::{program, proxy, sandbox};

/// How long output may take to drain once the caller has gone.
const LAST_WORDS: Duration = Duration::from_secs(2);

/// Serves the caller at the other end of standard input.
pub fn keep() -> io::Result<()> {
    let control = Arc::new(UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?));
    let (launch, streams) = wire::receive::<Launch>(&control)?;
    let [stdin, stdout, stderr] =
        <[OwnedFd; 3]>::try_from(streams).map_err(|_| io::ErrorKind::InvalidData)?;
    family::stand_apart(launch.terminal_group.is_some());
    let listener = match launch.walls.as_ref().map(walls::complete).transpose() {
        Ok(listener) => listener.flatten(),
        Err(cause) => return wire::send(&control, &Report::NotConfined { cause }, &[]),
    };
    if let Err(error) = std::env::set_current_dir(&launch.cwd) {
        let (program, cause) = (launch.cwd.display().to_string(), error.to_string());
        return wire::send(&control, &Report::NotStarted { program, found: true, cause }, &[]);
    }

    let folder_pipe = launch.reports_folder.then(io::pipe).transpose()?;
    let mut command = match &folder_pipe {
        Some((_, writer)) => {
            fcntl_setfd(writer, FdFlags::empty())?;
            launch.program.reporting_folder(writer.as_raw_fd()).command(&launch.env)
        }
        None => launch.program.command(&launch.env),
    };
    if let Some(listener) = &listener {
        command.envs(proxy::variables(listener.local_addr()?.port()));
    }
    let secrets = launch.env.iter().filter(|variable| variable.secret).map(|secret| secret.value.as_str());
    let (mut pumps, [stdout, stderr]) =
        Pumps::new(stdout, stderr, Mask::new(secrets)?, launch.walls.is_some())?;
    command.stdin(stdin).stdout(stdout).stderr(stderr).process_group(launch.terminal_group.unwrap_or(0));
    let child = match command.spawn() {
        Ok(child) => Pid::from_child(&child),
        Err(error) => {
            let (program, found, cause) = program::failure(&command, &error);
            return wire::send(&control, &Report::NotStarted { program, found, cause }, &[]);
        }
    };
    drop(command);

    // From here on a caller that has gone is no reason to stop: the command must be ended first.
    let family = Arc::new(Family::new(child, launch.terminal_group.is_none()));
    let attached: Vec<_> = listener.iter().map(TcpListener::as_fd).collect();
    let _ = wire::send(&control, &Report::Started, &attached);
    drop(listener);
    obey(Arc::clone(&control), Arc::clone(&family));
    pumps.start();
    let wait_status = family.wait(launch.walls.is_some())?;

    let set_aside =
        launch.walls.iter().flat_map(|walls| &walls.watched).filter_map(sandbox::Watched::restore).collect();
    let looks_blocked = pumps.catch_up(wait_status != 0);
    let folder = folder_pipe.and_then(|(reader, _)| read_folder(reader));
    let _ =
        wire::send(&control, &Report::Ended(Ending { wait_status, folder, looks_blocked, set_aside }), &[]);
    if launch.walls.is_none() {
        // What the command left running in the background is still masked.
        pumps.finish();
    }
    Ok(())
}

fn obey(control: Arc<UnixStream>, family: Arc<Family>) {
    std::thread::spawn(move || {
        while let Ok((number, _)) = wire::receive::<i32>(&control) {
            if let Some(signal) = Signal::from_named_raw(number) {
                family.pass_on(signal);
            }
        }
        if family.cancel() {
            std::thread::sleep(LAST_WORDS);
            std::process::exit(1);
        }
    });
}

fn read_folder(reader: io::PipeReader) -> Option<String> {
    // A subshell in the background may hold the pipe open.
    let waiting = rustix::io::ioctl_fionread(&reader).ok()?;
    let folder = io::read_to_string(reader.take(waiting)).ok()?;
    folder.strip_suffix('\n').map(str::to_owned)
}
