//! Writes entries out, for a script or a spreadsheet.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use sayso_policy::visible;
use serde::Deserialize;
use ts_rs::TS;

use super::{Activity, Entry, Query};
use crate::Error;
use crate::file::private;

const COLUMNS: [&str; 9] =
    ["time", "agent", "project", "folder", "call", "verdict", "decided_by", "reason", "note"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ExportFormat {
    Csv,
    /// One entry a line.
    JsonLines,
}

impl ExportFormat {
    pub fn write_header(self, out: &mut impl Write) -> io::Result<()> {
        match self {
            Self::Csv => writeln!(out, "{}", COLUMNS.join(",")),
            Self::JsonLines => Ok(()),
        }
    }

    pub fn write(self, entry: &Entry, out: &mut impl Write) -> io::Result<()> {
        match self {
            Self::Csv => writeln!(out, "{}", cells(entry).map(|text| cell(&text)).join(",")),
            Self::JsonLines => writeln!(out, "{}", serde_json::to_string(entry)?),
        }
    }
}

impl Activity {
    /// Writes what `query` matches to a file, newest first, and says how many entries that was.
    pub fn export(&self, query: &Query, format: ExportFormat, path: &Path) -> Result<usize, Error> {
        let failed = |error| Error::writing(path, &error);
        let mut out = BufWriter::new(private().truncate(true).open(path).map_err(failed)?);
        if format == ExportFormat::Csv {
            // Excel reads a file without this mark in the machine's old code page.
            write!(out, "\u{feff}").map_err(failed)?;
        }
        format.write_header(&mut out).map_err(failed)?;
        let mut count = 0;
        for entry in self.entries(query) {
            format.write(&entry?, &mut out).map_err(failed)?;
            count += 1;
        }
        out.flush().map_err(failed)?;
        Ok(count)
    }
}

fn cells(entry: &Entry) -> [String; COLUMNS.len()] {
    [
        jiff::Timestamp::from_millisecond(entry.time).map(|time| format!("{time:.3}")).unwrap_or_default(),
        entry.agent.clone().unwrap_or_default(),
        entry
            .project
            .as_ref()
            .map(|project| entry.located(project).display().to_string())
            .unwrap_or_default(),
        entry.located(&entry.request.cwd).display().to_string(),
        entry.call.clone(),
        entry.verdict.to_string(),
        entry.decided_by.words().to_owned(),
        entry.reasons.join(". "),
        entry.note.clone().unwrap_or_default(),
    ]
}

/// One line of plain text. A spreadsheet runs what starts like a formula, and one that is set to
/// split at `;` or a tab ignores our quotes, so that each of those starts a cell too.
fn cell(text: &str) -> String {
    let mut cell = String::from('"');
    let mut at_start = true;
    for c in visible(text).chars() {
        if at_start && "=+-@＝＋－＠".contains(c) {
            cell.push('\'');
        }
        at_start = matches!(c, ';' | '\t') || (at_start && matches!(c, ' ' | '"'));
        if c == '"' {
            cell.push(c);
        }
        cell.push(c);
    }
    cell + "\""
}
