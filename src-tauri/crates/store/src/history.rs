//! Finds the versions of files that git would print from its index and its commits.
//!
//! A decision waits for it, so it looks only at recent commits, and only follows plain revisions.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use gix_index::hash::{Kind, ObjectId, Prefix};
use gix_object::{FindExt, FindHeader};
use gix_ref::file::ReferenceExt;
use sayso_policy::Changes;
use sayso_policy::secret::may_hold_credentials;

use crate::disk::MAX_SMALL_BYTES;
use crate::git::{self, Index};

/// How far back a log is followed.
const MAX_COMMITS: usize = 200;
/// How many commits and folders one look may read.
const MAX_OBJECTS: usize = 5000;
/// How many versions of files are read whose names tell nothing.
const MAX_UNLISTED: usize = 400;

/// A file's path from the top of the work tree, and its content's hash.
type Version = (PathBuf, ObjectId);
type Wanted<'a> = &'a dyn Fn(&Path) -> bool;

struct Commit {
    tree: ObjectId,
    parents: Vec<ObjectId>,
    time: i64,
}

pub(crate) struct History<'a> {
    index: Option<&'a Index>,
    objects: gix_odb::Handle,
    refs: gix_ref::file::Store,
    reads_left: Cell<usize>,
}

impl<'a> History<'a> {
    pub(crate) fn open(top: &Path, index: Option<&'a Index>) -> Option<Self> {
        let (own, common) = git::folders(top)?;
        let kind = index.map_or(Kind::Sha1, Index::hash_kind);
        Some(Self {
            index,
            objects: git::open_objects(&common.join("objects"), kind)?,
            refs: gix_ref::file::Store::for_linked_worktree(own, common, kind),
            reads_left: Cell::new(MAX_OBJECTS),
        })
    }

    /// The content of each wanted file before and after `changes`.
    pub(crate) fn versions(&self, changes: &Changes, wanted: Wanted) -> Vec<(PathBuf, String)> {
        let found = self.changed(changes, wanted).unwrap_or_else(|| self.recent(wanted));
        let is_listed = |(name, _): &Version| {
            name.parent()
                .zip(name.file_name())
                .is_some_and(|(folder, name)| may_hold_credentials(folder, name))
        };
        let (listed, others): (Vec<_>, Vec<_>) = found.into_iter().partition(is_listed);
        listed
            .into_iter()
            .chain(others.into_iter().take(MAX_UNLISTED))
            .filter_map(|(name, id)| Some((name, self.text(id)?)))
            .collect()
    }

    /// `None` if a revision cannot be followed, so that any version may be meant.
    fn changed(&self, changes: &Changes, wanted: Wanted) -> Option<BTreeSet<Version>> {
        let tree = |revision: &str| Some(self.commit(self.resolve(revision)?)?.tree);
        Some(match changes {
            Changes::Any => return None,
            Changes::Since(revision) => self.staged(Some(tree(revision)?), wanted),
            Changes::Between(from, to) => self.differences(Some(tree(from)?), tree(to)?, wanted),
            Changes::Until(revision) => self.differences(None, tree(revision)?, wanted),
            // It names one file, which is judged by that name.
            Changes::Of(revision) | Changes::File(revision) if revision.contains(':') => BTreeSet::new(),
            Changes::Of(revision) | Changes::File(revision) => match self.resolve(revision) {
                Some(id) if self.commit(id).is_none() => {
                    self.recent(wanted).into_iter().filter(|(_, own)| *own == id).collect()
                }
                id if matches!(changes, Changes::Of(_)) => self.log(vec![id?], Vec::new(), 1, wanted),
                _ => BTreeSet::new(),
            },
            Changes::Log { from, not, most, of_all_refs } => {
                let mut from = from.iter().map(|name| self.resolve(name)).collect::<Option<Vec<_>>>()?;
                from.extend(if *of_all_refs { self.tips() } else { Vec::new() });
                let not = not.iter().filter_map(|name| self.resolve(name)).collect();
                self.log(from, not, most.unwrap_or(MAX_COMMITS).min(MAX_COMMITS), wanted)
            }
        })
    }

    /// What is staged, and what recent commits have changed.
    fn recent(&self, wanted: Wanted) -> BTreeSet<Version> {
        &self.staged(None, wanted) | &self.log(self.tips(), Vec::new(), MAX_COMMITS, wanted)
    }

    fn text(&self, id: ObjectId) -> Option<String> {
        self.objects.try_header(&id).ok()?.filter(|header| header.size <= MAX_SMALL_BYTES)?;
        Some(
            encoding_rs::UTF_8.decode(self.objects.find_blob(&id, &mut Vec::new()).ok()?.data).0.into_owned(),
        )
    }

    fn spend(&self) -> Option<()> {
        self.reads_left.get().checked_sub(1).map(|left| self.reads_left.set(left))
    }

    fn commit(&self, id: ObjectId) -> Option<Commit> {
        self.spend()?;
        let mut buffer = Vec::new();
        let commit = self.objects.find_commit(&id, &mut buffer).ok()?;
        Some(Commit {
            tree: commit.tree(),
            parents: commit.parents().collect(),
            time: commit.time().ok()?.seconds,
        })
    }

    /// A ref or a hash, then any steps such as `~2` and `^`.
    fn resolve(&self, revision: &str) -> Option<ObjectId> {
        let (name, mut steps) = revision.split_at(revision.find(['~', '^']).unwrap_or(revision.len()));
        let name = match name {
            "@" => "HEAD",
            "stash@{0}" => "stash",
            name => name,
        };
        let by_ref = || self.refs.find(name).ok()?.peel_to_id(&self.refs, &self.objects).ok();
        let by_hash = || self.objects.lookup_prefix(Prefix::from_hex(name).ok()?, None).ok()??.ok();
        let mut id = by_ref().or_else(by_hash)?;
        while let Some((sign, rest)) = steps.split_at_checked(1) {
            let (digits, rest) = rest.split_at(rest.find(['~', '^']).unwrap_or(rest.len()));
            let number: usize = if digits.is_empty() { 1 } else { digits.parse().ok()? };
            let (times, parent) = if sign == "~" || number == 0 { (number, 0) } else { (1, number - 1) };
            for _ in 0..times {
                id = *self.commit(id)?.parents.get(parent)?;
            }
            steps = rest;
        }
        Some(id)
    }

    fn tips(&self) -> Vec<ObjectId> {
        let Ok(refs) = self.refs.iter() else { return Vec::new() };
        // An amended commit, or a stash but the latest, is only in a log.
        let logged = |name: &str| {
            let mut buffer = [0; 4096];
            let lines =
                self.refs.reflog_iter_rev(name, &mut buffer).ok().flatten().into_iter().flatten().flatten();
            lines.take(MAX_COMMITS).map(|line| line.new_oid).collect::<Vec<_>>()
        };
        let earlier = ["HEAD", "refs/stash"].into_iter().flat_map(logged).chain(self.resolve("MERGE_HEAD"));
        let all = refs.all().into_iter().flatten().flatten().take(MAX_COMMITS);
        all.filter_map(|mut tip| tip.peel_to_id(&self.refs, &self.objects).ok()).chain(earlier).collect()
    }

    /// What the latest `most` commits changed, of those that lead to `from` and not to `not`.
    fn log(
        &self,
        from: Vec<ObjectId>,
        not: Vec<ObjectId>,
        mut most: usize,
        wanted: Wanted,
    ) -> BTreeSet<Version> {
        let mut hidden: HashSet<ObjectId> = not.iter().copied().collect();
        let (mut commits, mut waiting, mut found) = (HashMap::new(), BinaryHeap::new(), BTreeSet::new());
        let mut next = [from, not].concat();
        while most > 0 {
            for id in std::mem::take(&mut next) {
                if let Some(commit) = (!commits.contains_key(&id)).then(|| self.commit(id)).flatten() {
                    waiting.push((commit.time, hidden.contains(&id), id));
                    commits.insert(id, commit);
                }
            }
            if waiting.iter().all(|(.., id)| hidden.contains(id)) {
                break;
            }
            let Some((id, commit)) = waiting.pop().and_then(|(.., id)| Some((id, commits.get(&id)?))) else {
                break;
            };
            next.clone_from(&commit.parents);
            if hidden.contains(&id) {
                hidden.extend(&commit.parents);
                continue;
            }
            most -= 1;
            // A merge shows only the files that differ from all of its parents.
            let against = |parent: &ObjectId| {
                let parent = self.commit(*parent);
                parent
                    .map(|parent| self.differences(Some(parent.tree), commit.tree, wanted))
                    .unwrap_or_default()
            };
            let shown = commit.parents.iter().map(against).reduce(|shown, other| &shown & &other);
            found.extend(shown.unwrap_or_else(|| self.differences(None, commit.tree, wanted)));
        }
        found
    }

    /// Both versions of each wanted file that differs between `tree` and the index.
    fn staged(&self, tree: Option<ObjectId>, wanted: Wanted) -> BTreeSet<Version> {
        let files = self.index.into_iter().flat_map(Index::files).filter(|file| wanted(file.path));
        let staged: BTreeSet<Version> = files.map(|file| (file.path.to_owned(), file.id)).collect();
        let committed = tree.map(|tree| self.differences(None, tree, wanted)).unwrap_or_default();
        // Where the tree was too large to read, a file that seems new may not be.
        let is_at = |(name, id): &Version| tree.and_then(|tree| self.find(tree, name)) == Some(*id);
        let added = staged.difference(&committed).filter(|version| !is_at(version));
        added.chain(committed.difference(&staged)).cloned().collect()
    }

    fn find(&self, tree: ObjectId, path: &Path) -> Option<ObjectId> {
        path.iter().try_fold(tree, |tree, name| Some(self.names(tree)?.get(name.as_bytes())?.1))
    }

    /// What a folder holds: each name with whether it is a folder, and its hash.
    fn names(&self, tree: ObjectId) -> Option<BTreeMap<Vec<u8>, (bool, ObjectId)>> {
        let mut buffer = Vec::new();
        let entries = self.objects.find_tree(&tree, &mut buffer).ok()?.entries.into_iter();
        Some(
            entries
                .map(|entry| (entry.filename.to_vec(), (entry.mode.is_tree(), entry.oid.to_owned())))
                .collect(),
        )
    }

    /// Both versions of each wanted file that differs between two trees.
    fn differences(&self, old: Option<ObjectId>, new: ObjectId, wanted: Wanted) -> BTreeSet<Version> {
        let (mut found, mut waiting) = (BTreeSet::new(), vec![(PathBuf::new(), [old, Some(new)])]);
        while let Some(((folder, trees), ())) = waiting.pop().zip(self.spend()) {
            let [old, new] = trees.map(|tree| tree.and_then(|tree| self.names(tree)).unwrap_or_default());
            for name in old.keys().filter(|name| !new.contains_key(*name)).chain(new.keys()) {
                let (path, sides) = (|| folder.join(OsStr::from_bytes(name)), [old.get(name), new.get(name)]);
                if old.get(name) == new.get(name) {
                    continue;
                }
                let of_kind = |folders: bool| {
                    sides.map(|side| side.filter(|(is, _)| *is == folders).map(|(_, id)| *id))
                };
                found.extend(
                    of_kind(false)
                        .into_iter()
                        .flatten()
                        .map(|id| (path(), id))
                        .filter(|(path, _)| wanted(path)),
                );
                waiting.extend((of_kind(true) != [None, None]).then(|| (path(), of_kind(true))));
            }
        }
        found
    }
}
