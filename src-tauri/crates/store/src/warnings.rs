//! The log of the app's warnings. An app that a hook started has no terminal to print them in.
//!
//! No call's text goes in here, and whatever looks like a secret is taken out of the rest.

use std::fs;
use std::io::Write;

use sayso_policy::{redact, visible};

use crate::Paths;
use crate::file::{create_private_folder, private};

/// At this size the file replaces the one before it, and a new one starts.
const MAX_LOG_BYTES: u64 = 128 << 10;
const MAX_LINE_CHARS: usize = 1000;

/// If this fails, there is nowhere left to say so.
pub fn log_warning(paths: &Paths, text: &str) {
    let log = paths.log();
    let _ = log.parent().map(create_private_folder);
    if fs::metadata(&log).is_ok_and(|found| found.len() >= MAX_LOG_BYTES) {
        let _ = fs::rename(&log, log.with_extension("old.log"));
    }
    let text: String = visible(&redact(text).replace('\n', "; ")).chars().take(MAX_LINE_CHARS).collect();
    let line = format!("{:.0} {text}\n", jiff::Timestamp::now());
    let _ = private().append(true).open(&log).and_then(|mut file| file.write_all(line.as_bytes()));
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::MetadataExt;

    use super::*;

    #[test]
    fn the_log_is_private_and_small_and_holds_no_secret() {
        let home = tempfile::tempdir().unwrap();
        let paths = Paths::under(home.path());
        log_warning(&paths, "cannot reach https://me:hunter2hunter2@a.test/\nhelp: \x1b[2J");
        let text = fs::read_to_string(paths.log()).unwrap();
        assert!(
            text.contains("cannot reach") && !text.contains("hunter2") && !text.contains('\x1b'),
            "{text}"
        );
        assert_eq!((text.lines().count(), fs::metadata(paths.log()).unwrap().mode() & 0o777), (1, 0o600));
        (0..400).for_each(|_| log_warning(&paths, &"word ".repeat(400)));
        let files = crate::children(paths.log().parent().unwrap());
        assert_eq!(files.len(), 2);
        assert!(files.iter().all(|file| fs::metadata(file).unwrap().len() < MAX_LOG_BYTES + 2000));
    }
}
