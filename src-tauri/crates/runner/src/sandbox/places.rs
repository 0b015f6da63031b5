//! Maps of paths in which a path goes by the nearest entry that holds it.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Included, Unbounded};
use std::path::{Path, PathBuf};

/// What a map has for the nearest path that is, or holds, `path`.
pub(super) fn nearest<'a, T>(map: &'a BTreeMap<PathBuf, T>, path: &Path) -> Option<&'a T> {
    let mut above = path;
    loop {
        // The key just before a path either holds it, or shares with it every key that does.
        let (before, value) = map.range::<Path, _>((Unbounded, Included(above))).next_back()?;
        match above.ancestors().find(|part| before.starts_with(part))? {
            shared if shared == before => return Some(value),
            shared => above = shared,
        }
    }
}

/// The entries that lie inside `folder`.
pub(super) fn inside<'a, T>(
    map: &'a BTreeMap<PathBuf, T>,
    folder: &'a Path,
) -> impl Iterator<Item = (&'a PathBuf, &'a T)> {
    map.range::<Path, _>((Excluded(folder), Unbounded))
        .take_while(move |(inner, _)| inner.starts_with(folder))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_goes_by_the_nearest_place_that_holds_it() {
        let places: BTreeMap<PathBuf, &str> =
            ["/a", "/a/b/c", "/a/b/e/f", "/a b", "/z"].into_iter().map(|path| (path.into(), path)).collect();
        for (path, expected) in [
            ("/a/b/c/d", Some("/a/b/c")),
            ("/a/b/e/g", Some("/a")),
            ("/a/b", Some("/a")),
            ("/a b/c", Some("/a b")),
            ("/z", Some("/z")),
            ("/ab", None),
            ("/", None),
        ] {
            assert_eq!(nearest(&places, Path::new(path)).copied(), expected, "{path}");
        }
        assert_eq!(
            inside(&places, Path::new("/a")).map(|(_, name)| *name).collect::<Vec<_>>(),
            ["/a/b/c", "/a/b/e/f"]
        );
    }
}
