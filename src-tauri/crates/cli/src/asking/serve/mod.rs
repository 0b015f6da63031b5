//! `sayso serve`: the gate, with this terminal in place of the popup.

mod inputs;
mod reply;
pub(super) mod screen;

use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};

use inputs::Input;
use rustix::termios::{QueueSelector, tcflush};
use sayso_gate::{Always, Answer, AnswerError, Event, Gate, Prompt, Queued, RemoteStatus, StartError};
use sayso_store::Paths;

use crate::stored::output;
use crate::{CommandResult, Failure};

pub const EXAMPLES: &str = "Examples:
  sayso serve                  in a second terminal or tmux pane, beside the agent
  ssh -t HOST sayso serve      for agents that run on another machine";

/// Between one request and the next, so that an answer meant for the first misses the second.
const PAUSE: Duration = Duration::from_millis(500);
/// Skipped calls are checked first, and they are what matters here.
const PREVIEW_LIMIT: Duration = Duration::from_secs(2);

pub fn run() -> CommandResult {
    // `yes | sayso serve` would be a gate that allows everything.
    if !io::stdin().is_terminal() {
        return Err(
            Failure::new("`sayso serve` takes answers only from a terminal").help("over SSH, use `ssh -t`")
        );
    }
    let (sender, inputs) = inputs::start()?;
    let started = Gate::start(Paths::from_env()?, move |event| drop(sender.send(Input::Gate(event))));
    let gate = started.map_err(|error| match error {
        StartError::AlreadyRunning => {
            Failure::from(error).help("quit the app or the other `sayso serve` first")
        }
        StartError::Store(_) | StartError::Thread(_) => Failure::from(error),
    })?;
    let mut desk = Prompter {
        gate: &gate,
        out: output::stdout(),
        open: None,
        closed_at: None,
        problem: None,
        remotes: Vec::new(),
    };
    let served = desk.greet().and_then(|()| {
        inputs.iter().take_while(|input| !matches!(input, Input::Quit)).try_for_each(|input| desk.take(input))
    });
    gate.stop();
    served?;
    Ok(ExitCode::SUCCESS)
}

struct Prompter<'a, W> {
    gate: &'a Gate,
    out: W,
    open: Option<Open>,
    closed_at: Option<Instant>,
    /// What was last said to be wrong with the settings.
    problem: Option<sayso_store::Error>,
    /// The links, as they were last reported.
    remotes: Vec<RemoteStatus>,
}

/// The request on the screen.
struct Open {
    prompt: Arc<Prompt>,
    shown_at: Instant,
    /// The person has been told what this would let through.
    warned_of: Option<Always>,
    /// The queue as it was last listed, which is what a number refers to.
    listed: Vec<Queued>,
}

impl<W: Write> Prompter<'_, W> {
    fn greet(&mut self) -> io::Result<()> {
        writeln!(self.out, "Sayso is listening, and will ask here. Ctrl-C stops it.")?;
        self.take(Input::Gate(Event::Settings))
    }

    fn take(&mut self, input: Input) -> io::Result<()> {
        match input {
            Input::Line { text, .. } if text.trim().eq_ignore_ascii_case("r") => self.revoke_grants()?,
            Input::Line { text, read_at } => {
                if let Some(open) = self.open.take_if(|open| open.shown_at < read_at) {
                    self.open = self.answer(open, &text)?;
                    self.closed_at = Some(Instant::now());
                }
            }
            Input::Gate(Event::Settings) => self.report_settings()?,
            Input::Gate(Event::Remotes) => self.report_remotes()?,
            Input::Gate(Event::OpenSettings) => {
                writeln!(self.out, "\nThe app cannot start while this runs. Ctrl-C stops it.")?;
            }
            Input::Gate(_) | Input::Quit => {}
        }
        self.show_first()?;
        self.out.flush()
    }

    fn revoke_grants(&mut self) -> io::Result<()> {
        let grants = self.gate.grants();
        grants.iter().for_each(|grant| self.gate.revoke(grant.id));
        writeln!(self.out, "Revoked {}.", output::count(grants.len(), "grant"))?;
        if self.open.is_some() { reply::ask(&mut self.out) } else { Ok(()) }
    }

    fn others(&self) -> usize {
        self.gate.waiting().saturating_sub(1)
    }

    fn report_settings(&mut self) -> io::Result<()> {
        let loaded = self.gate.settings().load();
        if loaded.problem != self.problem {
            let said = super::check::settings_problem(&loaded);
            writeln!(self.out, "\n{}", said.as_deref().unwrap_or("The settings can be read again."))?;
            self.problem = loaded.problem;
        }
        Ok(())
    }

    fn report_remotes(&mut self) -> io::Result<()> {
        let remotes = self.gate.remotes();
        for remote in remotes.iter().filter(|remote| !self.remotes.contains(remote)) {
            match (&remote.problem, &remote.account) {
                (Some(problem), _) => {
                    writeln!(self.out, "\nNot linked: {}\nhelp: {}", problem.message, problem.help)?
                }
                (None, Some(account)) => {
                    writeln!(self.out, "\n{}", super::remote::linked(&remote.name, account))?
                }
                (None, None) => {}
            }
        }
        self.remotes = remotes;
        Ok(())
    }

    fn show_first(&mut self) -> io::Result<()> {
        let first = self.gate.first().map(|prompt| prompt.id);
        if self.open.take_if(|open| Some(open.prompt.id) != first).is_some() {
            writeln!(
                self.out,
                "\nWithdrawn: the agent stopped waiting, the time ran out, or the call changed."
            )?;
            self.closed_at = Some(Instant::now());
        }
        if self.open.is_some() || first.is_none() {
            return Ok(());
        }
        self.out.flush()?;
        std::thread::sleep(self.closed_at.map_or(Duration::ZERO, |at| PAUSE.saturating_sub(at.elapsed())));
        let Some(prompt) = self.gate.first() else { return Ok(()) };
        screen::prompt(&prompt, self.others(), &mut self.out)?;
        reply::offer(&prompt, self.others(), &mut self.out)?;
        // This drops half a line. A whole one has been read already, and is known by its time.
        tcflush(io::stdin(), QueueSelector::IFlush)?;
        self.open = Some(Open { prompt, shown_at: Instant::now(), warned_of: None, listed: Vec::new() });
        Ok(())
    }

    /// Gives the request back if it is still open.
    fn answer(&mut self, mut open: Open, line: &str) -> io::Result<Option<Open>> {
        if line.trim().eq_ignore_ascii_case("l") {
            open.listed = self.gate.queue();
            screen::queue(&open.listed, &mut self.out)?;
            return reply::ask(&mut self.out).map(|()| Some(open));
        }
        if let Some(picked) =
            line.trim().parse().ok().and_then(|number: usize| open.listed.get(number.checked_sub(1)?))
        {
            self.gate.pick(picked.id);
            return Ok(None);
        }
        let Some(answer) = reply::parse(&open.prompt, line) else {
            return reply::offer(&open.prompt, self.others(), &mut self.out).map(|()| Some(open));
        };
        if let Answer::Always(always) = &answer
            && open.warned_of.as_ref() != Some(always)
            && self.warn(open.prompt.id, always)?
        {
            open.warned_of = Some(always.clone());
            return reply::ask(&mut self.out).map(|()| Some(open));
        }
        let done = reply::done(&answer);
        match self.gate.answer(open.prompt.id, answer) {
            Ok(()) => writeln!(self.out, "{done}").map(|()| None),
            Err(error @ (AnswerError::Gone | AnswerError::Changed)) => {
                writeln!(self.out, "Not answered: {error}.").map(|()| None)
            }
            Err(error) => {
                writeln!(self.out, "Not answered: {}.", sayso_policy::visible(&error.to_string()))?;
                reply::ask(&mut self.out).map(|()| Some(open))
            }
        }
    }

    /// Says so if the rule would allow calls that the person has skipped.
    fn warn(&mut self, id: u32, always: &Always) -> io::Result<bool> {
        let started = Instant::now();
        let in_time = |_: &_| {
            if started.elapsed() < PREVIEW_LIMIT { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        self.gate.recorder().flush();
        let preview = self.gate.preview_always(id, always, in_time).ok();
        let Some(preview) = preview.filter(|preview| preview.skipped_now_allowed > 0) else {
            return Ok(false);
        };
        screen::skipped(&preview, &mut self.out).map(|()| true)
    }
}
