//! Everything that `sayso serve` waits for, in one queue.

use std::io::{self, BufRead};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Instant;

use sayso_gate::Event;
use tokio::signal::unix::{SignalKind, signal};

pub enum Input {
    Line { text: String, read_at: Instant },
    Gate(Event),
    Quit,
}

/// Starts to pass on typed lines and signals. The sender is for the gate's events.
pub fn start() -> io::Result<(Sender<Input>, Receiver<Input>)> {
    let (sender, inputs) = mpsc::channel();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let listen = |kind| runtime.block_on(async { signal(kind) });
    let mut interrupt = listen(SignalKind::interrupt())?;
    let mut terminate = listen(SignalKind::terminate())?;
    let mut hangup = listen(SignalKind::hangup())?;
    let signals = sender.clone();
    std::thread::spawn(move || {
        runtime.block_on(async {
            tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {}, _ = hangup.recv() => {} }
        });
        let _ = signals.send(Input::Quit);
    });
    let lines = sender.clone();
    std::thread::spawn(move || {
        for line in io::stdin().lock().split(b'\n').map_while(Result::ok) {
            let text = String::from_utf8_lossy(&line).into_owned();
            let _ = lines.send(Input::Line { text, read_at: Instant::now() });
        }
        let _ = lines.send(Input::Quit);
    });
    Ok((sender, inputs))
}
