//! Reads a repository's index, commits and contents. It writes nothing there, and never runs git.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use gix_hash::{Kind, ObjectId};
use gix_index::entry::Mode;
use gix_index::extension::Tree;
use gix_object::tree::EntryKind;
use gix_object::{FindExt, FindHeader};
use gix_ref::file::ReferenceExt;
pub(crate) use sayso_store::git::folders;
use sayso_store::git::open_objects;
use serde::{Deserialize, Serialize};

use crate::state::{ContentSource, Name, State, Version};

/// No path can have more names than this.
const MAX_DEPTH: usize = 2048;
/// How many bytes of paths one look may list from commits. A few trees that name each other can stand for endless files.
const MAX_LISTED_BYTES: usize = 256 << 20;
/// What each listed path counts for, beside its length.
const LISTED_BYTES: usize = 64;
/// For reading an index and its commit. A named pipe in place of one of git's files would block for ever.
const MAX_TIME: Duration = Duration::from_secs(10);
/// Enough for `MAX_DEPTH`.
const STACK_BYTES: usize = 16 << 20;

/// The commit that a work tree was on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Commit {
    pub top: Name,
    objects: Name,
    pub tree: ObjectId,
    /// Git only knows whether a file can be run. This is the mode of those that cannot.
    pub usual_mode: u32,
}

/// What a commit has at a path.
type Listed = (EntryKind, ObjectId);

pub(crate) struct Objects {
    pub commit: Commit,
    handle: gix_odb::Handle,
    listed_bytes: Cell<usize>,
}

/// Whether git would check out a file or folder of this name. A commit or an index can be made to hold any.
pub(crate) fn is_plain(name: &[u8]) -> bool {
    !matches!(name, b"" | b"." | b"..") && !name.eq_ignore_ascii_case(b".git") && !name.contains(&b'/')
}

/// The usual mode of a folder, or of a file that can be run.
pub(crate) fn runnable(mode: u32) -> u32 {
    mode | (mode & 0o444) >> 2
}

fn joined(folder: &[u8], name: &[u8]) -> Vec<u8> {
    [folder, name].concat()
}

impl Commit {
    pub fn open(&self) -> Option<Objects> {
        Some(Objects {
            handle: open_objects(self.objects.path(), self.tree.kind())?,
            commit: self.clone(),
            listed_bytes: Cell::default(),
        })
    }

    /// Whether the repository no longer has it.
    pub fn is_gone(&self) -> bool {
        self.open().and_then(|objects| objects.list(&[], Some(self.tree))).is_none()
    }

    /// The same commit, in the repository that `other` has it in.
    pub fn read_from(&self, other: &Self) -> Self {
        Self { objects: other.objects.clone(), ..self.clone() }
    }

    /// Gives each of `items` to the innermost of `commits` that has its path in its work tree.
    pub fn share<T>(
        commits: &[Self],
        items: impl Iterator<Item = T>,
        path: impl Fn(&T) -> &Path,
    ) -> impl Iterator<Item = (&Self, Vec<T>)> {
        let mut shares: HashMap<_, _> =
            commits.iter().map(|commit| (commit.top.path().as_os_str(), (commit, Vec::new()))).collect();
        for item in items {
            let top = path(&item).ancestors().find(|above| shares.contains_key(above.as_os_str()));
            if let Some((top, _)) = top.and_then(|top| shares.get_key_value(top.as_os_str())) {
                shares.entry(top).and_modify(|(_, share)| share.push(item));
            }
        }
        shares.into_values().filter(|(_, share)| !share.is_empty())
    }
}

impl Objects {
    pub fn content(&self, id: ObjectId) -> Option<Vec<u8>> {
        Some(self.handle.find_blob(&id, &mut Vec::new()).ok()?.data.to_vec())
    }

    pub fn size(&self, id: ObjectId) -> Option<u64> {
        Some(self.handle.try_header(&id).ok()??.size)
    }

    /// A folder's name ends in `/`, which is also how the index sorts it.
    fn list(&self, folder: &[u8], tree: Option<ObjectId>) -> Option<BTreeMap<Vec<u8>, Listed>> {
        let (Some(tree), mut buffer) = (tree, Vec::new()) else { return Some(BTreeMap::new()) };
        if self.is_spent() {
            return None;
        }
        let entries = self.handle.find_tree(&tree, &mut buffer).ok()?.entries;
        self.listed_bytes.set(self.listed_bytes.get() + entries.len() * (folder.len() + LISTED_BYTES));
        let entries = entries.into_iter().filter(|entry| is_plain(entry.filename)).map(|entry| {
            let name = joined(entry.filename, if entry.mode.is_tree() { b"/" } else { b"" });
            (name, (entry.mode.kind(), entry.oid.to_owned()))
        });
        Some(entries.collect())
    }

    fn is_spent(&self) -> bool {
        self.listed_bytes.get() > MAX_LISTED_BYTES
    }

    /// What the commit has at each of `paths`, which are sorted.
    pub fn states<'p>(&self, paths: impl Iterator<Item = &'p Name>) -> BTreeMap<&'p Name, State> {
        let mut lists: BTreeMap<ObjectId, BTreeMap<Vec<u8>, Listed>> = BTreeMap::new();
        let mut find = |path: &Path| {
            let rest = path.strip_prefix(self.commit.top.path()).ok()?;
            let names = rest.as_os_str().as_bytes().split_inclusive(|byte| *byte == b'/');
            names.into_iter().try_fold((EntryKind::Tree, self.commit.tree), |(_, tree), name| {
                let list =
                    lists.entry(tree).or_insert_with(|| self.list(&[], Some(tree)).unwrap_or_default());
                list.get(name).or_else(|| list.get(&joined(name, b"/"))).copied()
            })
        };
        let state = |(kind, id): Listed| {
            let mode = match kind {
                EntryKind::Blob => Some(self.commit.usual_mode),
                EntryKind::BlobExecutable => Some(runnable(self.commit.usual_mode)),
                EntryKind::Link => None,
                EntryKind::Tree => return Some(State::Folder { mode: runnable(self.commit.usual_mode) }),
                EntryKind::Commit => return None,
            };
            Some(State::File(Version {
                mode,
                id: Some(id),
                stamp: None,
                source: ContentSource::Git,
                holds_credentials: false,
            }))
        };
        paths.filter_map(|path| Some((path, state(find(path.path())?)?))).collect()
    }

    /// The commit's files and folders that are not the same in `other`, in the folders that `matters` takes.
    pub fn differences(&self, other: Option<ObjectId>, matters: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let (mut found, mut waiting) = (Vec::new(), vec![(Vec::new(), self.commit.tree, other)]);
        while let Some((folder, ours, theirs)) = waiting.pop() {
            found.push(self.commit.top.path().join(OsStr::from_bytes(&folder)).components().collect());
            let theirs = self.list(&folder, theirs).unwrap_or_default();
            for (name, listed) in self.list(&folder, Some(ours)).unwrap_or_default() {
                let (path, there) = (joined(&folder, &name), theirs.get(&name));
                match listed {
                    _ if there == Some(&listed) => {}
                    (EntryKind::Tree, _)
                        if !matters(&self.commit.top.path().join(OsStr::from_bytes(&path))) => {}
                    (EntryKind::Tree, id) => waiting.push((path, id, there.map(|(_, id)| *id))),
                    _ => found.push(self.commit.top.path().join(OsStr::from_bytes(&path))),
                }
            }
        }
        found
    }
}

/// A work tree's index, beside its commit.
pub(crate) struct Repo {
    pub commit: Commit,
    pub index: gix_index::File,
    /// The paths at which the index and the commit differ.
    pub staged: BTreeSet<Vec<u8>>,
}

impl Repo {
    /// `None` if git could give nothing back: there is no commit yet, or the repository cannot be read.
    pub fn read(top: &Path) -> Option<Self> {
        let ((sender, receiver), top) = (std::sync::mpsc::channel(), top.to_owned());
        // On a thread of its own, a panic over a damaged file also ends only the reading.
        let read = move || drop(sender.send(Self::read_here(&top)));
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn(read).ok()?;
        receiver.recv_timeout(MAX_TIME).ok()?
    }

    fn read_here(top: &Path) -> Option<Self> {
        let (own, common) = folders(top)?;
        let config = sayso_store::read_text(&common.join("config")).ok()?.unwrap_or_default().to_lowercase();
        let is_sha256 = config.lines().any(|line| line.contains("objectformat") && line.contains("sha256"));
        let kind = if is_sha256 { Kind::Sha256 } else { Kind::Sha1 };
        let file = Some(own.join("index")).filter(|file| file.is_file())?;
        let index = gix_index::File::at(file, kind, true, gix_index::decode::Options::default()).ok()?;
        let (objects, refs) =
            (common.join("objects"), gix_ref::file::Store::for_linked_worktree(own, common, kind));
        let handle = open_objects(&objects, kind)?;
        let head = refs.find("HEAD").ok()?.peel_to_id(&refs, &handle).ok()?;
        let tree = handle.find_commit_iter(&head, &mut Vec::new()).ok()?.tree_id().ok()?;
        let commit =
            Commit { top: top.into(), objects: objects.into(), tree, usual_mode: usual_mode(top, &index) };
        let objects = Objects { commit, handle, listed_bytes: Cell::default() };
        let mut staged = BTreeSet::new();
        compare(&objects, &index, (&[], index.entries()), Some(tree), index.tree(), &mut staged)?;
        Some(Self { commit: objects.commit, index, staged })
    }
}

/// What most of a sample of the tracked files have.
fn usual_mode(top: &Path, index: &gix_index::File) -> u32 {
    const SAMPLE: usize = 9;
    let entries = index.entries().iter().step_by(index.entries().len() / SAMPLE + 1);
    let mode =
        |entry: &gix_index::Entry| rustix::fs::lstat(top.join(OsStr::from_bytes(entry.path(index)))).ok();
    let modes: Vec<u32> =
        entries.filter_map(mode).filter_map(|stat| Some(Version::unread(&stat)?.mode? & 0o666)).collect();
    modes
        .iter()
        .copied()
        .max_by_key(|mode| modes.iter().filter(|other| *other == mode).count())
        .unwrap_or(0o644)
}

/// Adds the paths below `folder` at which the index's `entries` are not the commit's `tree`.
fn compare(
    objects: &Objects,
    index: &gix_index::File,
    (folder, mut entries): (&[u8], &[gix_index::Entry]),
    tree: Option<ObjectId>,
    remembered: Option<&Tree>,
    staged: &mut BTreeSet<Vec<u8>>,
) -> Option<()> {
    if remembered
        .is_some_and(|known| known.num_entries == Some(entries.len() as u32) && Some(known.id) == tree)
    {
        return Some(());
    }
    folder.iter().filter(|byte| **byte == b'/').nth(MAX_DEPTH).is_none().then_some(())?;
    let mut listed = objects.list(folder, tree)?;
    while let Some(first) = entries.first() {
        let path = first.path(index);
        let name = path.get(folder.len()..)?.split_inclusive(|byte| *byte == b'/').next()?;
        let (there, below) = (listed.remove(name), joined(folder, name));
        let count = if name.ends_with(b"/") {
            entries.partition_point(|entry| entry.path(index).starts_with(&below))
        } else {
            1
        };
        let (these, rest) = entries.split_at_checked(count.max(1))?;
        entries = rest;
        if let Some(name) = name.strip_suffix(b"/").filter(|_| first.mode != Mode::DIR || **path != below) {
            let child = remembered.and_then(|known| known.children.iter().find(|child| *child.name == *name));
            compare(objects, index, (&below, these), there.map(|(_, id)| id), child, staged)?;
        } else if there != first.mode.to_tree_entry_mode().map(|mode| (mode.kind(), first.id))
            || first.stage_raw() != 0
        {
            staged.insert(below);
        }
    }
    for (name, (kind, id)) in listed {
        match kind {
            EntryKind::Tree => {
                compare(objects, index, (&joined(folder, &name), &[]), Some(id), None, staged)?
            }
            _ => drop(staged.insert(joined(folder, &name))),
        }
    }
    Some(())
}
