//! How listings look. Colour is dropped unless a terminal is reading.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};
pub use sayso_policy::counted as count;
use sayso_policy::{Verdict, visible};
use serde::Serialize;

pub const DIM: Style = Style::new().dimmed();

pub fn stdout() -> impl Write {
    BufWriter::new(anstream::stdout().lock())
}

pub fn colour(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Allow => AnsiColor::Green.on_default(),
        Verdict::Ask => AnsiColor::Yellow.on_default(),
        Verdict::Deny => AnsiColor::Red.on_default(),
    }
}

pub fn json(value: &impl Serialize, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{}", serde_json::to_string_pretty(value)?)
}

pub fn path(path: &Path) -> String {
    visible(&path.to_string_lossy()).into_owned()
}

/// For the person, not for a script, so it goes to stderr.
pub fn note(text: &str) {
    let _ = writeln!(io::stderr(), "{text}");
}
