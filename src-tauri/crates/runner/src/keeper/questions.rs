//! The keeper's end of the line to its caller. A question goes to the caller while that is there, because it can
//! start the app and tell its own client. After that it goes straight to the gate.

use std::collections::HashMap;
use std::os::unix::net::UnixStream;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use rustix::process::Signal;
use sayso_policy::Request;

use super::process_tree::ProcessTree;
use crate::Ask;
use crate::wire::{self, Order, Report};

/// How long output may take to drain once the caller has gone.
const LAST_WORDS: Duration = Duration::from_secs(2);

type Answer = Result<(), String>;
type Question = (Request, Sender<Answer>);

pub(crate) struct Questions {
    control: UnixStream,
    /// The call that the command came from.
    request: Request,
    state: Mutex<State>,
    alone: Sender<Question>,
    pub(super) process_tree: OnceLock<ProcessTree>,
}

struct State {
    last_id: u32,
    /// `None` once the caller has gone.
    waiting: Option<HashMap<u32, Sender<Answer>>>,
    /// Taken by the thread that listens.
    gate: Option<(Receiver<Question>, Ask)>,
}

impl Questions {
    pub(super) fn new(control: UnixStream, request: Request, gate: Ask) -> Arc<Self> {
        let (alone, asked) = mpsc::channel();
        let state =
            Mutex::new(State { last_id: 0, waiting: Some(HashMap::new()), gate: Some((asked, gate)) });
        Arc::new(Self { control, request, state, alone, process_tree: OnceLock::new() })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A caller that has gone is no reason to stop.
    pub(super) fn report(&self, report: &Report) {
        let _turn = self.state();
        let _ = wire::send(&self.control, report, &[]);
    }

    /// A request of `tool` in the command's name.
    pub(crate) fn about(&self, tool: &str) -> Request {
        Request { tool: tool.into(), args: serde_json::Map::new(), ..self.request.clone() }
    }

    /// Waits for the gate's answer, and gives its refusal.
    pub(crate) fn ask(&self, request: Request) -> Answer {
        let (sender, answer) = mpsc::channel();
        let mut state = self.state();
        state.last_id += 1;
        let id = state.last_id;
        if let Some(waiting) = &mut state.waiting {
            waiting.insert(id, sender);
            let _ = wire::send(&self.control, &Report::Asks { id, request: Box::new(request.clone()) }, &[]);
        } else {
            drop(sender);
        }
        drop(state);
        answer.recv().unwrap_or_else(|_| {
            let (sender, answer) = mpsc::channel();
            let _ = self.alone.send((request, sender));
            answer.recv().unwrap_or_else(|_| Err("The command has ended.".to_owned()))
        })
    }

    /// Starts the thread that takes the caller's signals and answers. It must be where the person is.
    pub(crate) fn listen(self: &Arc<Self>) {
        let Some((asked, gate)) = self.state().gate.take() else { return };
        let this = Arc::clone(self);
        std::thread::spawn(move || {
            while let Ok((order, _)) = wire::receive(&this.control) {
                match order {
                    Order::Signal(number) => Signal::from_named_raw(number)
                        .into_iter()
                        .for_each(|signal| this.process_tree.wait().pass_on(signal)),
                    Order::Answer { id, answer } => {
                        let asker = this.state().waiting.as_mut().and_then(|waiting| waiting.remove(&id));
                        let _ = asker.map(|asker| asker.send(answer));
                    }
                }
            }
            this.state().waiting = None;
            std::thread::spawn(move || {
                for (request, asker) in asked {
                    let gate = Arc::clone(&gate);
                    let _ = std::thread::Builder::new().spawn(move || asker.send(gate(request)));
                }
            });
            if this.process_tree.wait().cancel() {
                std::thread::sleep(LAST_WORDS);
                std::process::exit(1);
            }
        });
    }
}
