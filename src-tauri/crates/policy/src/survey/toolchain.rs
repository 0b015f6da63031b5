//! Whether Go would download another version of itself, as it does for any command in a module that asks for one.

use std::path::Path;

use super::Survey;

/// Where Go's installer and the package managers put it.
const GO_ROOTS: &[&str] = &[
    "/usr/local/go",
    "/usr/lib/go",
    "/usr/lib/golang",
    "/opt/homebrew/opt/go/libexec",
    "/usr/local/opt/go/libexec",
];
/// The first version that downloads others.
const FIRST_TO_DOWNLOAD: [u32; 3] = [1, 21, 0];

/// `1.22` and `1.22rc1` both give 1, 22 and 0.
fn version(text: &str) -> [u32; 3] {
    let number = |part: &str| part.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok();
    let mut numbers = text.trim().split('.').map_while(number);
    [(); 3].map(|()| numbers.next().unwrap_or(0))
}

impl Survey<'_> {
    /// `file` is a `go.mod` or a `go.work`. Any of the installed versions may be the one that runs.
    pub(super) fn wants_newer_go(&self, file: &Path) -> bool {
        let disk = self.paths.facts.disk;
        let Some(text) = disk.text(file) else { return false };
        let installed = |root: &&str| {
            Some(version(disk.text(&Path::new(root).join("VERSION"))?.lines().next()?.strip_prefix("go")?))
        };
        let oldest = GO_ROOTS.iter().filter_map(installed).min().unwrap_or_default().max(FIRST_TO_DOWNLOAD);
        text.lines()
            .filter_map(|line| line.trim_start().strip_prefix("go"))
            .any(|wanted| version(wanted) > oldest)
    }
}
