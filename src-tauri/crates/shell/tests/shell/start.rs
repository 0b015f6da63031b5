//! Where the lines of these tests start.

use std::path::{Path, PathBuf};

use sayso_shell::{Limit, Line, Start};

/// Starts in `/p`, with `/h` as home. The folders that exist are those, `/`, `/p/src` and `/p/docs`.
pub fn with_start<T>(read: impl FnOnce(Start) -> T) -> T {
    let is_folder =
        |path: &Path| ["/", "/h", "/p", "/p/src", "/p/docs"].iter().any(|it| path == Path::new(it));
    let folders = [PathBuf::from("/p")];
    read(Start {
        home: Path::new("/h"),
        folders: &folders,
        prints: &|_| None,
        is_folder: &is_folder,
        arguments: &[],
        inherited: &[],
    })
}

pub fn read(text: &str) -> Result<Line, Limit> {
    with_start(|start| sayso_shell::read(text, &start))
}
