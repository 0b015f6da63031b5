//! What a window receives when a command fails. It branches on `code` and shows `message`.

use std::io::Write;

use serde::Serialize;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, Serialize)]
pub struct Error {
    pub code: &'static str,
    pub message: String,
    /// The remedy.
    pub help: Option<String>,
}

impl Error {
    pub fn new(code: &'static str, message: impl ToString) -> Self {
        Self { code, message: message.to_string(), help: None }
    }

    pub fn with_help(self, help: Option<impl ToString>) -> Self {
        Self { help: help.map(|help| help.to_string()), ..self }
    }
}

impl<E: std::error::Error + 'static> From<E> for Error {
    fn from(error: E) -> Self {
        match (&error as &dyn std::error::Error).downcast_ref::<sayso_store::Error>() {
            Some(stored) => Self::new(stored.code(), stored).with_help(stored.help()),
            None => Self::new("failed", error),
        }
    }
}

/// For work that no window waits on, and that the gate can do without.
pub fn report<E: std::fmt::Display>(attempt: &str, outcome: std::result::Result<(), E>) {
    if let Err(error) = outcome {
        tell(&format!("warning: cannot {attempt}: {error}"));
    }
}

/// Says it in the terminal, if there is one, and in the log.
pub fn tell(text: &str) {
    // Not `eprintln!`, which panics once the terminal that started the app has closed.
    let _ = writeln!(std::io::stderr(), "{text}");
    log(text);
}

fn log(text: &str) {
    if let Ok(paths) = sayso_store::Paths::from_env() {
        sayso_store::log_warning(&paths, text);
    }
}

/// Only the place is logged. The message may quote a call.
pub fn log_panics() {
    let print = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        panic.location().iter().for_each(|place| log(&format!("error: the app failed at {place}")));
        print(panic);
    }));
}
