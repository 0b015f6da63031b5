//! `sayso-hook AGENT [--ended]`: hands the agent's payload to the running gate, and prints the reply.
//!
//! It reads no payload and decides nothing. Unless the gate answers without asking anyone, this process becomes
//! `sayso hook`, which starts afresh and alone knows how to wait for a person or to do without a gate.

use std::env;
use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::os::unix::process::{CommandExt, parent_id};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Serialize;
use serde::de::IgnoredAny;

use crate::place::{SOCKET, runtime_folder};
use crate::{FROZEN, Firing, HookProcess, HookReply, QUIET, Receiver, WireError, cannot_judge, connect};
use crate::{file_view, send, tell};

pub const PROGRAM: &str = "sayso-hook";
pub const ENDED: &str = "--ended";

/// A larger payload is left to `sayso hook`.
const MAX_PAYLOAD_BYTES: usize = 512 << 10;
/// How many quiet spells a gate that still answers pings may take. Undo can be slow in a large project.
const MAX_QUIET_SPELLS: usize = 60;

/// Those of the gate's messages that this program sends.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Message<'a> {
    Hook(&'a Firing),
    Ping,
}

/// Gives the exit status.
#[must_use]
pub fn main(words: &[&OsStr]) -> u8 {
    #[expect(unsafe_code, reason = "Rust's own `main` would do this, and the program has none")]
    // SAFETY: it installs no handler.
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
    }
    let ended = words.get(1).is_some_and(|word| *word == ENDED);
    let failure = match std::panic::catch_unwind(|| run(words, ended)) {
        Ok(Ok(reply)) => return reply.print(),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "the hook crashed".to_owned(),
    };
    let _ = io::copy(&mut io::stdin().take(crate::MAX_DROPPED_BYTES), &mut io::sink());
    if ended { 0 } else { HookReply::blocking(&cannot_judge(failure)).print() }
}

fn run(words: &[&OsStr], ended: bool) -> io::Result<HookReply> {
    let sayso = crate::program_beside("sayso")?;
    let agent = words.first().and_then(|word| word.to_str());
    let agent = agent.filter(|agent| !agent.starts_with('-') && words.len() == 1 + usize::from(ended));
    let mut read = Vec::with_capacity(8192);
    if let Some(reply) = agent.and_then(|agent| ask_gate(agent, ended, &sayso, &mut read)) {
        return Ok(reply);
    }
    let mut command = Command::new(&sayso);
    if !read.is_empty() {
        command.stdin(input_again(&read)?);
    }
    let error = command.arg("hook").args(words).exec();
    Err(io::Error::other(format!("cannot start {}: {error}", sayso.display())))
}

/// `read` gets whatever this takes from standard input.
fn ask_gate(agent: &str, ended: bool, sayso: &Path, read: &mut Vec<u8>) -> Option<HookReply> {
    let home = env::home_dir().filter(|home| home.is_absolute())?.canonicalize().ok()?;
    let socket = runtime_folder(cfg!(target_os = "macos"), &home).join(SOCKET);
    let stream = connect(&socket, FROZEN).ok()??;
    let length = io::stdin().take(MAX_PAYLOAD_BYTES as u64).read_to_end(read).ok()?;
    let payload = str::from_utf8(read).ok().filter(|_| length < MAX_PAYLOAD_BYTES)?.to_owned();
    let firing = Firing { agent: agent.to_owned(), ended, payload, process: this_process(sayso.to_owned())? };
    stream.set_read_timeout(Some(QUIET)).ok()?;
    send(&stream, &Message::Hook(&firing)).ok()?;
    let mut replies = Receiver::new(&stream);
    for _ in 0..MAX_QUIET_SPELLS {
        match replies.receive::<Option<HookReply>>() {
            Err(WireError::Silent) => tell::<IgnoredAny>(&socket, &Message::Ping, FROZEN).ok()?,
            reply => return reply.ok()?,
        };
    }
    None
}

/// `None` if a variable is not UTF-8. It might be the one that names the agent's folder.
fn this_process(sayso: PathBuf) -> Option<HookProcess> {
    let variables = env::vars_os().map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    Some(HookProcess {
        variables: variables.collect::<Option<_>>()?,
        folder: env::current_dir().ok(),
        parent: parent_id(),
        sayso,
        view: file_view(),
    })
}

/// A pipe that gives `read`, and then the rest of standard input. A child fills it, because this process must
/// become `sayso hook`: an agent withdraws its call by killing the process that it started.
fn input_again(read: &[u8]) -> io::Result<io::PipeReader> {
    let (reader, mut writer) = io::pipe()?;
    #[expect(unsafe_code, reason = "no thread outlives `exec`, and a payload must not reach the disk")]
    // SAFETY: the process has one thread, so the child holds no lock that it cannot take.
    let child = unsafe { libc::fork() };
    match child {
        0 => {
            drop(reader);
            // A payload that is cut short is no JSON, and is refused.
            let _ = writer.write_all(read).and_then(|()| io::copy(&mut io::stdin(), &mut writer));
            std::process::exit(0)
        }
        ..0 => Err(io::Error::last_os_error()),
        _ => Ok(reader),
    }
}
