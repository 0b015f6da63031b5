//! Reads an agent's JSON Lines transcript from its end, for what its payloads leave out.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use memchr::memmem;
use serde_json::Value;

const CHUNK: u64 = 32 << 10;
const MAX_SCAN: u64 = 64 << 20;

/// What `pick` makes of the last record that it accepts. Only lines with one of `marks` are parsed.
pub(crate) fn last<T>(path: &Path, marks: &[&str], mut pick: impl FnMut(&Value) -> Option<T>) -> Option<T> {
    let length = path.metadata().ok().filter(|found| found.is_file())?.len();
    let file = File::open(path).ok()?;
    let finders: Vec<memmem::Finder> = marks.iter().map(memmem::Finder::new).collect();
    let (mut end, mut size, mut buffer) = (length, CHUNK, Vec::new());
    while end > 0 && length - end < MAX_SCAN && size <= MAX_SCAN {
        let start = end.saturating_sub(size);
        buffer.resize(usize::try_from(end - start).ok()?, 0);
        file.read_exact_at(&mut buffer, start).ok()?;
        let cut = if start == 0 { Some(0) } else { memchr::memchr(b'\n', &buffer).map(|at| at + 1) };
        let Some(cut) = cut.filter(|&cut| cut < buffer.len()) else {
            size *= 4;
            continue;
        };
        let mut lines = buffer.get(cut..)?;
        while !lines.is_empty() {
            let (earlier, line) = lines.split_at(memchr::memrchr(b'\n', lines).unwrap_or(0));
            if finders.iter().any(|finder| finder.find(line).is_some())
                && let Some(found) = serde_json::from_slice(line).ok().and_then(|record| pick(&record))
            {
                return Some(found);
            }
            lines = earlier;
        }
        end = start + cut as u64;
    }
    None
}

pub(crate) fn text<'a>(record: &'a Value, pointer: &str) -> Option<&'a str> {
    record.pointer(pointer)?.as_str()
}
