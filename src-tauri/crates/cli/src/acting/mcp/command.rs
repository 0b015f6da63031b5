//! Runs an approved command for a client, within a time limit and with its output capped.

use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::sync::Arc;
use std::time::Duration;

use sayso_policy::Request;
use sayso_runner::{ApprovedCommand, Ask, Control, Ended, Error, Job, Program, Running};
use tokio::net::unix::pipe::Receiver;
use tokio::sync::watch;
use tokio::task::spawn_blocking;

use super::output::Output;
use super::tools::{Reply, ToolCall};

/// A call that is dropped takes its command with it.
struct CancelOnDrop(Control);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

pub async fn run(
    call: ToolCall,
    request: Request,
    program: Program,
    approval: ApprovedCommand,
    limit: Duration,
) -> Reply {
    let (_running, ended) = watch::channel(());
    let ask = asking(call.clone(), ended);
    let mut output = Output::default();
    let result = async {
        let (reader, writer) = io::pipe()?;
        let start = spawn_blocking(move || -> Result<(Running, CancelOnDrop), Error> {
            let (paths, env) = (&call.session.paths, call.session.env());
            let job = Job {
                paths,
                program,
                request: &request,
                approval: &approval,
                env,
                reports_folder: false,
                shell: None,
                ask,
            };
            let running =
                job.start([std::fs::File::open("/dev/null")?.as_fd(), writer.as_fd(), writer.as_fd()])?;
            let guard = CancelOnDrop(running.control());
            Ok((running, guard))
        });
        let (running, guard) = start.await.map_err(io::Error::from)??;
        collect(running, &guard.0, Receiver::from_owned_fd(reader.into())?, &mut output, limit).await
    };
    let (Ended { status, note, .. }, timed_out) = result.await.map_err(|error| {
        format!("Sayso: {error}{}", error.help().map(|help| format!("\nhelp: {help}")).unwrap_or_default())
    })?;
    let failure = match (status.code(), status.signal()) {
        (Some(0), _) => None,
        _ if timed_out => Some(format!("[timed out after {} seconds, and was killed]", limit.as_secs_f64())),
        (Some(code), _) => Some(format!("[exit status {code}]")),
        (None, signal) => Some(format!("[killed by signal {}]", signal.unwrap_or_default())),
    };
    let mut text = output.into_text();
    for line in failure.iter().chain(&note) {
        text.push_str(if text.is_empty() || text.ends_with('\n') { "" } else { "\n" });
        text.push_str(line);
    }
    if failure.is_none() { Ok(text) } else { Err(text) }
}

/// Also says whether the time ran out.
async fn collect(
    running: Running,
    control: &Control,
    pipe: Receiver,
    output: &mut Output,
    limit: Duration,
) -> Result<(Ended, bool), Error> {
    let mut waiting = spawn_blocking(|| running.wait());
    let mut deadline = std::pin::pin!(tokio::time::sleep(limit));
    let (mut open, mut timed_out) = (true, false);
    let mut buffer = vec![0; 64 << 10];
    let ended = loop {
        tokio::select! {
            ended = &mut waiting => break ended.map_err(io::Error::from)??,
            () = &mut deadline, if !timed_out => {
                timed_out = true;
                control.cancel();
            }
            _ = pipe.readable(), if open => {
                if let Ok(count) = pipe.try_read(&mut buffer) {
                    open = count > 0;
                    output.push(buffer.get(..count).unwrap_or_default());
                }
                tokio::task::yield_now().await;
            }
        }
    };
    // Something in the background may hold the pipe open, so take only what is in it now.
    let pipe = std::fs::File::from(pipe.into_nonblocking_fd()?);
    let mut rest = Vec::new();
    (&pipe).take(rustix::io::ioctl_fionread(&pipe)?).read_to_end(&mut rest)?;
    output.push(&rest);
    Ok((ended, timed_out))
}

/// Once the command has ended, its keeper puts a question that still waits again, if anything is left to need it.
fn asking(call: ToolCall, ended: watch::Receiver<()>) -> Ask {
    let runtime = tokio::runtime::Handle::current();
    Arc::new(move |request| {
        let mut ended = ended.clone();
        runtime.block_on(async {
            tokio::select! {
                answer = call.ask(request) => answer.map(drop),
                _ = ended.changed() => Err("The command has ended.".to_owned()),
            }
        })
    })
}
