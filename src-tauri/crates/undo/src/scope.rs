//! Which of a project's files one call's snapshots are of.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use gix_hash::ObjectId;
use sayso_policy::{Discard, Fate, Stake};
use sayso_store::{Paths, path_key};
use serde::{Deserialize, Serialize};

use crate::built;
use crate::contents::{ContentWriter, Wanted};
use crate::discarded::Discarded;
use crate::state::{ContentSource, Name, Snapshot, Unkept};
use crate::store::{self, Store, TREES};
use crate::walk::{Found, Start, Suspect, Walk};
use crate::{nearby, now, sqlite};

/// Copying this much is quicker than reading a large repository's index to see whether git has it.
const SMALL_BYTES: u64 = 64 << 10;
const FEW: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scope {
    /// The project's main folder, then its linked worktrees.
    pub roots: Vec<Name>,
    pub trees: Vec<Name>,
    /// Sorted, each with its fate and whether all in it is meant.
    pub named: Vec<(Name, Fate, bool)>,
    pub discards: Vec<Discard>,
    /// Git may write over any ignored file. Only the look before the call needs to know.
    #[serde(skip)]
    pub checks_out: bool,
    /// The work trees whose commits the call deletes. That too matters only before it.
    #[serde(skip)]
    pub loses_git: Vec<PathBuf>,
}

impl Scope {
    pub fn new(roots: &[PathBuf], stake: &Stake) -> Self {
        let mut named: Vec<_> =
            stake.named.iter().map(|named| (Name::from(&named.path), named.fate, named.deep)).collect();
        let written = stake.named.iter().filter(|named| named.fate != Fate::Deleted);
        let links = nearby::hard_links(roots, written.map(|named| named.path.as_path()));
        let partners = named.iter().flat_map(|(name, ..)| sqlite::partners(name));
        let is_new =
            |name: &Name| name.path().is_file() && !stake.named.iter().any(|own| own.path == name.path());
        let partners: BTreeSet<Name> =
            partners.chain(links.into_iter().map(Name::from)).filter(is_new).collect();
        named.extend(partners.into_iter().map(|name| (name, Fate::Changed, false)));
        named.sort();
        let names = |paths: &[PathBuf]| paths.iter().map(Name::from).collect();
        Self {
            roots: names(roots),
            trees: names(&stake.trees),
            named,
            discards: stake.discards.clone(),
            checks_out: stake.checks_out,
            loses_git: stake.loses_git.clone(),
        }
    }

    pub fn project(&self) -> &Path {
        self.roots.first().map_or(Path::new("/"), Name::path)
    }

    fn root_of(&self, path: &Path) -> Option<&Path> {
        let roots = self.roots.iter().map(Name::path).filter(|root| path.starts_with(root));
        roots.max_by_key(|root| root.as_os_str().len())
    }

    /// The worst that the call is known to do to `path`.
    pub fn fate(&self, path: &Path) -> Option<Fate> {
        let named = |above: &Path| {
            let at = self
                .named
                .binary_search_by(|(name, ..)| name.path().as_os_str().cmp(above.as_os_str()))
                .ok()?;
            self.named.get(at).filter(|(_, _, deep)| *deep || above == path).map(|(_, fate, _)| *fate)
        };
        path.ancestors().take_while(|_| !self.named.is_empty()).filter_map(named).max()
    }

    pub fn covers(&self, path: &Path) -> bool {
        self.trees.iter().any(|tree| path.starts_with(tree.path())) || self.fate(path).is_some()
    }

    /// Those of `folders` in which the call is known to destroy files.
    pub fn destroys_in<'f>(&self, folders: &'f [Name]) -> Vec<&'f Name> {
        let discarded = Discarded::new(self.discards.iter().filter(|discard| discard.is_certain));
        let goes = |path: &Path| self.fate(path).is_some_and(Fate::destroys) || discarded.has_folder(path);
        let mut found: Vec<_> = folders.iter().filter(|name| goes(name.path())).collect();
        found.dedup();
        found
    }

    /// `folder` ends in `/`.
    pub fn reaches_into(&self, folder: &Path) -> bool {
        let next = self.named.partition_point(|(name, ..)| name.path().as_os_str() < folder.as_os_str());
        self.covers(folder.components().as_path())
            || self.named.get(next).is_some_and(|(name, ..)| name.path().starts_with(folder))
    }

    pub fn wanted(&self, path: &Path, suspect: &Suspect) -> Wanted {
        let fate = self.fate(path);
        let even_if_secret =
            fate >= Some(Fate::Risked) || self.checks_out || suspect.is_discarded || suspect.is_tracked;
        let is_at_stake = fate.is_some() || suspect.is_discarded || suspect.is_tracked;
        Wanted { is_named: fate.is_some(), is_at_stake, even_if_secret }
    }

    /// Where the last look at the work tree is kept. Only a look at all of it is.
    pub fn cache(&self, store: &Path) -> PathBuf {
        let first = self.trees.first().map(Name::path).or_else(|| self.root_of(self.named.first()?.0.path()));
        store.join(TREES).join(path_key(first.unwrap_or(self.project())))
    }

    fn is_small(&self) -> bool {
        let is_small = |(name, ..): &(Name, Fate, bool)| {
            !name.path().symlink_metadata().is_ok_and(|found| found.is_dir() || found.len() > SMALL_BYTES)
        };
        self.trees.is_empty() && self.named.len() <= FEW && self.named.iter().all(is_small)
    }

    pub fn walk(&self, paths: &Paths, previous: Option<&Snapshot>, asks_git: bool) -> Found {
        let time = now();
        let whole = self.trees.iter().map(|tree| Start {
            path: tree.path(),
            root: tree.path(),
            is_named: false,
            deep: true,
            goes: false,
        });
        let named = self.named.iter().filter_map(|(name, fate, deep)| {
            let root = self.root_of(name.path())?;
            Some(Start { path: name.path(), root, is_named: true, deep: *deep, goes: *fate == Fate::Deleted })
        });
        // People patch a dependency where it lies, in a folder that is otherwise passed over.
        let in_build_folder = self.discards.iter().filter_map(|discard| {
            let top = discard.folder.ancestors().find(|above| above.join(".git").exists())?;
            let root = self.root_of(top)?;
            let is_built =
                top.ancestors().take_while(|above| *above != root).any(|above| built::is_built(above, root));
            is_built.then_some(Start { path: top, root: top, is_named: false, deep: true, goes: false })
        });
        let desktop = paths.desktop();
        let own = [paths.data(), paths.config(), paths.runtime(), &desktop];
        let (discarded, starts) = (
            Discarded::new(self.discards.iter()),
            whole.chain(named).chain(in_build_folder).collect::<Vec<_>>(),
        );
        let mut found = Walk::new(previous, &own, &self.roots, &discarded)
            .without_git(&self.loses_git)
            .run(&starts, asks_git);
        for (name, suspect) in &mut found.suspects {
            suspect.is_discarded = discarded.has_file(name.path(), suspect.is_tracked)
                || (suspect.was_tracked && discarded.has_file(name.path(), true));
        }
        // The walk of one work tree passes over another that is inside it, which has its own walk.
        if !found.snapshot.is_cut_short {
            found.snapshot.skipped.retain(|name| !self.trees.contains(name));
        }
        found.global_attributes = paths.home().join(".config/git/attributes");
        found.snapshot.time = time;
        found
    }

    /// Looks at the files and reads the new ones, which needs no lock.
    /// `before` is from the start of the same call.
    pub fn look(
        &self,
        paths: &Paths,
        settings: &sayso_policy::UndoSettings,
        before: Option<&Snapshot>,
    ) -> Look {
        let is_small = self.is_small();
        let previous = (!is_small).then(|| store::read(&self.cache(&store::folder(paths)))).flatten();
        let keeper = ContentWriter {
            settings,
            previous: previous.as_ref(),
            only_plans: false,
            wanted: &|path, suspect| self.wanted(path, suspect),
        };
        let find = |asks_git| {
            let mut found = self.walk(paths, previous.as_ref(), asks_git);
            keeper.choose(&mut found);
            found
        };
        let mut found = find(!is_small);
        // Whether a credential file is kept turns on whether git tracks it.
        if is_small
            && found.suspects.values().any(|suspect| suspect.version.unkept() == Some(Unkept::Credentials))
        {
            found = find(true);
        }
        self.spare_copies(&mut found, previous.iter().chain(before).flat_map(Snapshot::credentials));
        Look { found, previous }
    }

    /// After `cp .env old` or `mv .env old`, the new name no longer tells that the file holds credentials.
    fn spare_copies(&self, found: &mut Found, known: impl Iterator<Item = ObjectId>) {
        let seen = found.suspects.values().filter_map(|suspect| suspect.version.credentials());
        let secret: HashSet<ObjectId> = known.chain(seen).collect();
        for (name, suspect) in &mut found.suspects {
            if suspect.version.source == ContentSource::Store
                && suspect.version.id.is_some_and(|id| secret.contains(&id))
            {
                suspect.version.holds_credentials = true;
                if !self.wanted(name.path(), suspect).even_if_secret {
                    suspect.version.source = ContentSource::Nowhere(Unkept::Credentials);
                }
            }
        }
    }

    pub fn keep(&self, Look { found, previous }: Look, store: &mut Store) -> Snapshot {
        let cache = self.cache(&store.folder);
        // A sweep may have taken the last look's contents since it was read.
        let is_held =
            previous.as_ref().is_some_and(|previous| store.ledger.swept < previous.time && cache.exists());
        let held: HashSet<ObjectId> =
            previous.iter().filter(|_| is_held).flat_map(Snapshot::stored).map(|(id, _)| id).collect();
        let is_news = found.suspects.values().any(|suspect| {
            suspect.looks_clean
                || suspect
                    .version
                    .stamp
                    .zip(previous.as_ref())
                    .is_none_or(|(stamp, last)| stamp.is_fresh(last.time))
        });
        let keeper = ContentWriter {
            settings: store.settings,
            previous: None,
            only_plans: false,
            wanted: &|path, suspect| self.wanted(path, suspect),
        };
        let snapshot = keeper.store(found, store, &held);
        let is_same = is_held
            && !is_news
            && previous.is_some_and(|last| last.files == snapshot.files && last.commits == snapshot.commits);
        if !self.trees.is_empty() && !is_same {
            // Without it the next look only takes longer.
            let _ = store.write(&cache, &snapshot, snapshot.stored());
        }
        snapshot
    }
}

pub(crate) struct Look {
    found: Found,
    previous: Option<Snapshot>,
}
