//! What the last self-test found. It holds until Sayso or the system is upgraded.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use sayso_store::{Paths, read_text, write_atomic};
use serde::{Deserialize, Serialize};

use crate::sayso_program;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    installation: String,
    leaks: Vec<String>,
}

pub(super) enum Known {
    NeverTested,
    /// A test has begun, or was of another installation.
    Due,
    /// The checks in which something forbidden worked.
    Leaks(Vec<String>),
}

fn file(paths: &Paths) -> PathBuf {
    paths.data().join("self-test.json")
}

/// Such as `Darwin 24.3.0 arm64`.
#[must_use]
pub fn system() -> String {
    let own = rustix::system::uname();
    [own.sysname(), own.release(), own.machine()].map(|part| part.to_string_lossy()).join(" ")
}

fn installation() -> String {
    let binary = sayso_program().and_then(std::fs::metadata).map(|found| (found.len(), found.mtime()));
    let (length, time) = binary.unwrap_or_default();
    format!("{} {length} {time} {}", env!("CARGO_PKG_VERSION"), system())
}

pub(super) fn read(paths: &Paths) -> Known {
    let Some(text) = read_text(&file(paths)).transpose() else { return Known::NeverTested };
    let record = text.ok().and_then(|text| serde_json::from_str::<Record>(&text).ok());
    let current = record.filter(|record| record.version == VERSION && record.installation == installation());
    current.map_or(Known::Due, |record| Known::Leaks(record.leaks))
}

/// With `None`, a test is due.
pub(super) fn write(paths: &Paths, leaks: Option<Vec<String>>) -> Result<(), sayso_store::Error> {
    let installation = leaks.as_ref().map(|_| installation()).unwrap_or_default();
    let record = Record { version: VERSION, installation, leaks: leaks.unwrap_or_default() };
    write_atomic(&file(paths), format!("{}\n", serde_json::json!(record)))
}
