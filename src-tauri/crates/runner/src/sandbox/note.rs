//! Tells an agent what the sandbox stopped. To a program, a denial is just another error.

use std::collections::BTreeSet;
use std::path::Path;

use sayso_policy::OUTSIDE_MARK;
use sayso_policy::permit::{Block, Change, SHARED_BY_TOOLS, Why};
use sayso_policy::secret::is_tool_settings;

use super::confinement::{Confinement, Known, Use};

const MAX_TOLD: usize = 8;
/// Programs try to write these, and do as well without.
const NOISE: &[&str] = &[
    "__pycache__",
    "telemetry",
    "configstore",
    "_logs",
    ".global-cache",
    ".package-cache",
    ".package-cache-mutate",
    ".lesshst",
];
pub(super) const SEEKS_UNAIDED: &str = "In a script, `lsof` and `fuser` do not find a server that an earlier command started. They do in the line itself.";
pub(super) const HALF_DONE: &str = "Git was not allowed to change a protected file, so a checkout or a stash may be half done, and uncommitted work may be missing. The person can bring it back with `sayso undo`.";
/// How Seatbelt's refusals are worded.
const SIGN: &[u8] = b"ot permitted";
const NESTS: &str = "A program tried to start a sandbox of its own, and they do not nest. Give `swift` the flag `--disable-sandbox`, and Chromium `--no-sandbox`.";
const MAX_LINE_BYTES: usize = 2000;

/// When a block is worth telling.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Weight {
    Always,
    /// Many programs look for a login that they do not need.
    IfItFailed,
    Noise,
}

pub(super) fn weight(Block { path, writes, why }: &Block, confinement: &Confinement) -> Weight {
    let is_among_settings = path
        .strip_prefix(&confinement.home)
        .is_ok_and(|rest| rest.as_os_str().as_encoded_bytes().starts_with(b"."));
    let is_tools_folder = || {
        path.extension().is_none()
            && SHARED_BY_TOOLS.iter().any(|name| path.parent() == Some(&confinement.home.join(name)))
    };
    match why {
        // Perl reads it whenever it looks a user up, and Debian's `psql` starts through Perl.
        Why::Credential if !writes && path == Path::new("/etc/shadow") => Weight::Noise,
        // A program that has saved a file opens its folder, to flush that.
        Why::Outside if !writes && confinement.drafts.contains_key(path) => Weight::IfItFailed,
        // Go and others try to make one for their statistics on every run.
        Why::Outside if *writes && is_tools_folder() => Weight::IfItFailed,
        Why::Outside | Why::OnlyReads if path.iter().any(|name| NOISE.iter().any(|noise| name == *noise)) => {
            Weight::Noise
        }
        Why::RunsLater if path.iter().any(|name| name == "__pycache__") => Weight::Noise,
        // `git status` would save what it has learnt.
        Why::OnlyReads if path.ends_with("index.lock") => Weight::Noise,
        Why::Outside if path.ends_with("index.lock") => Weight::IfItFailed,
        // The line itself names the file, so a copy of it would silently lack the secrets.
        Why::Filtered if confinement.permit.unopened.contains(path) => Weight::Always,
        Why::Filtered if is_tool_settings(path) || path.parent() != Some(&confinement.home) => {
            Weight::IfItFailed
        }
        Why::Filtered => Weight::Noise,
        Why::Rule(_) => Weight::Always,
        Why::Socket => Weight::IfItFailed,
        _ if confinement.env_files.contains(path) => Weight::Always,
        _ if !writes && is_among_settings && !confinement.in_project(path) => Weight::IfItFailed,
        _ => Weight::Always,
    }
}

/// The logins in the home folder that the library at `path` would use. It checks that one is there before it opens it,
/// so the warden never sees it try.
#[cfg(target_os = "linux")]
pub(super) fn logins_used_by(path: &Path) -> impl Iterator<Item = &'static str> {
    const LIBRARIES: [(&str, &str); 6] = [
        ("libpq", ".pgpass"),
        ("libmysqlclient", ".my.cnf"),
        ("libmariadb", ".my.cnf"),
        ("netrc.", ".netrc"),
        ("botocore", ".aws/credentials"),
        ("credential-provider-ini", ".aws/credentials"),
    ];
    let is_used = |start: &str| {
        path.iter().rev().take(3).any(|name| name.as_encoded_bytes().starts_with(start.as_bytes()))
    };
    LIBRARIES.into_iter().filter(move |(start, _)| is_used(start)).map(|(_, login)| login)
}

/// What the command could not see: the servers at the ports in `taken`, or else whichever process it missed.
pub(super) fn unseen(taken: &BTreeSet<u16>, has_missed: bool) -> Option<String> {
    let ports: Vec<String> = taken.iter().map(|port| format!("localhost:{port}")).collect();
    if !ports.is_empty() {
        return Some(format!(
            "A program outside the sandbox is listening on {}. The command can neither see nor stop it.",
            ports.join(" and ")
        ));
    }
    (has_missed && !sayso_policy::Platform::HOST.is_mac())
        .then(|| "It sees only the processes that this project's confined commands started.".to_owned())
}

/// `is_suspected` says that the output tells of some refusal.
pub(super) fn note(refused: &[String], blocks: &[Block], is_suspected: bool, home: &Path) -> Option<String> {
    let mut lines: Vec<String> =
        refused.iter().cloned().chain(blocks.iter().map(|block| block.told(home))).collect();
    if let Some(more) = lines.len().checked_sub(MAX_TOLD).filter(|more| *more > 0) {
        lines.splice(MAX_TOLD.., [format!("It blocked {more} more.")]);
    }
    lines.extend(
        (lines.is_empty() && is_suspected)
            .then(|| "It may have blocked what the output says is not permitted.".to_owned()),
    );
    (!lines.is_empty()).then(|| {
        format!(
            "sayso: this command ran in Sayso's sandbox.\n{}\nhelp: if it needs more, send it again with \
             `{OUTSIDE_MARK}` as its first line. The person is always asked.",
            lines.join("\n")
        )
    })
}

/// Seatbelt tells Sayso nothing, so there the lines of output that tell of a refusal are kept.
#[derive(Default)]
pub(crate) struct Signs {
    line: Vec<u8>,
    found: Vec<String>,
}

impl Signs {
    pub(crate) fn push(&mut self, chunk: &[u8]) {
        let mut text = std::mem::take(&mut self.line);
        text.extend_from_slice(chunk);
        let (whole, rest) = text.split_at(memchr::memrchr(b'\n', &text).map_or(0, |end| end + 1));
        if self.found.len() < MAX_TOLD && memchr::memmem::find(whole, SIGN).is_some() {
            let lines =
                whole.split(|byte| *byte == b'\n').filter(|line| memchr::memmem::find(line, SIGN).is_some());
            self.found.extend(lines.take(MAX_TOLD).map(|line| String::from_utf8_lossy(line).into_owned()));
        }
        self.line.extend(rest.iter().skip(rest.len().saturating_sub(MAX_LINE_BYTES)));
    }

    pub(crate) fn found(&self) -> &[String] {
        &self.found
    }
}

/// The remedy, if those lines tell of a second sandbox.
pub(super) fn nested(complaints: &[String]) -> Option<String> {
    complaints.iter().any(|line| line.contains("sandbox_apply")).then(|| NESTS.to_owned())
}

/// The closed paths that such a line names.
pub(super) fn blocks_in(line: &str, confinement: &Confinement) -> Vec<Block> {
    let block = |word: &str| {
        let path =
            sayso_store::resolve(&confinement.roots.first().map_or(Path::new("/"), |root| root).join(word));
        let known = Known { is_credential: confinement.is_credential(&path), is_new: &|_| false };
        let why = |what| confinement.closed_to(&path, what, &known);
        let read = why(Use::Read).filter(|_| path.exists()).map(|why| (false, why));
        let (writes, why) = read.or_else(|| Some((true, why(Use::Change(Change::Write))?)))?;
        Some(Block { path, writes, why })
    };
    // The first word is the program's own name.
    let words = line.split([' ', '\'', '"', ':', '`', '(', ')', ',']).skip(1);
    words
        .filter(|word| word.contains('/') || (word.starts_with('.') && word.len() > 1))
        .filter_map(block)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_tells_of_a_refusal_is_found_across_chunks() {
        let mut signs = Signs::default();
        b"fine\ntouch: /a/b: Operation not permitted\nfine\n".chunks(3).for_each(|chunk| signs.push(chunk));
        assert_eq!(signs.found(), ["touch: /a/b: Operation not permitted"]);
        assert_eq!(nested(signs.found()), None);
        signs.push(b"sandbox-exec: sandbox_apply: Operation not permitted\n");
        assert_eq!(nested(signs.found()).as_deref(), Some(NESTS));
    }
}
