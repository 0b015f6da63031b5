//! What a confined command may touch, as data.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Included, Unbounded};
use std::path::{Path, PathBuf};

use sayso_policy::Network;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Write,
    /// An empty folder whose content is thrown away. Seatbelt cannot give one, and makes it read-only.
    Scratch,
    Read,
    Hidden,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Folder,
    File,
    Missing,
    /// Missing, and so important that Linux holds its name with a placeholder.
    Reserved,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub access: Access,
    pub kind: Kind,
}

/// Every path has its links resolved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Confinement {
    /// A path goes by the nearest place that holds it, and is read-only if there is none.
    pub places: BTreeMap<PathBuf, Place>,
    /// Links in writable folders that lead to a protected place, and so must not be replaced.
    pub links: BTreeSet<PathBuf>,
    pub network: Network,
    /// Where the command may have Unix sockets of its own.
    pub project: Vec<PathBuf>,
    /// Folders of the user's that the self-test tries to write in.
    pub forbidden: Vec<PathBuf>,
}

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

impl Confinement {
    pub(crate) fn access(&self, path: &Path) -> Access {
        nearest(&self.places, path).map_or(Access::Read, |place| place.access)
    }

    /// Writable folders above a protected place. Renaming one would take the protection off the path.
    pub(super) fn pinned(&self) -> BTreeSet<&Path> {
        let protected = self.places.iter().filter(|(_, place)| place.access != Access::Write);
        let above =
            protected.map(|(path, _)| path).chain(&self.links).flat_map(|path| path.ancestors().skip(1));
        let mut above: BTreeSet<&Path> = above.collect();
        above.retain(|folder| self.access(folder) == Access::Write);
        above
    }

    /// The places inside `path` that are easier on the command than it is.
    pub(super) fn exceptions<'a>(&'a self, path: &'a Path, access: Access) -> impl Iterator<Item = &'a Path> {
        let inside = self
            .places
            .range(path.to_owned()..)
            .skip(1)
            .take_while(move |(inner, _)| inner.starts_with(path));
        let easier = move |place: &Place| {
            place.access == Access::Write || (place.access, access) == (Access::Read, Access::Hidden)
        };
        inside.filter(move |(_, place)| easier(place)).map(|(inner, _)| inner.as_path())
    }
}

#[cfg(test)]
pub(super) fn example(network: Network) -> Confinement {
    use {Access::*, Kind::*};
    let places = [
        ("/home/me/.ssh", Hidden, Folder),
        ("/home/me/.ssh/known_hosts", Read, File),
        ("/home/me/app", Write, Folder),
        ("/home/me/app/.claude", Read, Reserved),
        ("/home/me/app/.env", Hidden, File),
        ("/home/me/app/.git/config", Read, File),
        ("/home/me/app/.vscode/tasks.json", Read, Missing),
        ("/home/me/app/docs", Read, Folder),
        ("/home/me/app/docs/drafts", Write, Folder),
        ("/run", Scratch, Folder),
        ("/tmp", Write, Folder),
    ];
    Confinement {
        places: places
            .into_iter()
            .map(|(path, access, kind)| (path.into(), Place { access, kind }))
            .collect(),
        links: ["/home/me/app/.husky".into()].into(),
        network,
        project: vec!["/home/me/app".into()],
        forbidden: Vec::new(),
    }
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
    }
}
