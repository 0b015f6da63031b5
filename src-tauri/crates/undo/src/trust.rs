//! Which of the files that git takes to be clean it holds byte for byte, so that they need not be read.

use std::path::Path;

use rayon::prelude::*;

use crate::contents::known;
use crate::patterns::Patterns;
use crate::repo::{Commit, Objects};
use crate::state::{ContentSource, Name, Snapshot};
use crate::walk::{Found, Suspect};

/// How many files one thread asks a repository about.
const SHARE: usize = 20_000;

impl Found {
    /// Names the content of each suspect that git can give back as it is.
    pub fn trust_git(&mut self, previous: Option<&Snapshot>) {
        let is_unsure = |(name, suspect): &(&Name, &mut Suspect)| {
            suspect.committed.is_some()
                && known(previous, name, &suspect.version)
                    .is_none_or(|then| then.id == suspect.committed && then.source != ContentSource::Git)
        };
        let attributes = &self.global_attributes;
        let unsure = self.suspects.iter_mut().filter(is_unsure);
        for (commit, mut unsure) in Commit::share(&self.snapshot.commits, unsure, |(name, _)| name.path()) {
            unsure.par_chunks_mut(SHARE).for_each(|some| {
                let (objects, mut patterns) =
                    (commit.open(), Patterns::with_attributes(attributes, commit.top.path()));
                for (name, suspect) in some {
                    suspect.trust(name.path(), objects.as_ref(), &mut patterns);
                }
            });
        }
    }
}

impl Suspect {
    fn trust(&mut self, path: &Path, objects: Option<&Objects>, patterns: &mut Patterns) {
        // A partial clone, or a damaged repository, lists contents that it does not have.
        let Some((objects, size)) =
            objects.and_then(|objects| Some((objects, objects.size(self.committed?)?)))
        else {
            self.committed = None;
            return;
        };
        // Other line ends always give another size. A filter need not.
        if self.looks_clean
            && size == self.version.size()
            && !patterns.is_filtered(path, objects.commit.top.path())
        {
            self.version.id = self.committed;
        }
    }
}
