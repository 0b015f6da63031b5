//! What Sayso knows about programs. The knowledge is data, in `catalogue/*.toml`; the format is
//! described in `catalogue/README.md`. An entry is parsed the first time that it is looked up.

mod condition;
mod entry;
mod flag;
mod help;
mod invocation;
pub(crate) mod named;
mod profile;
mod rehearsal;
pub(crate) mod telling;

use std::sync::{LazyLock, OnceLock};

pub(crate) use condition::Context;
pub(crate) use entry::{Class, Dialect, Patches, Prints, ProgramEntry, Reach, Role, Suggest};
pub(crate) use invocation::{Flag, Invocation, looks_like_a_flag};
pub(crate) use profile::{Profile, Raised, RaisedBy};

/// The entry that stands for each program that an adapter declares.
pub(crate) const ANY_AGENT: &str = "aider";

type Place = (u32, u32);

include!(concat!(env!("OUT_DIR"), "/catalogue.rs"));

static PARSED: LazyLock<Vec<OnceLock<Box<ProgramEntry>>>> =
    LazyLock::new(|| ENTRIES.iter().map(|_| OnceLock::new()).collect());

/// A program, or one of its subcommands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Known {
    /// The canonical spelling, such as `npm install` for `npm i`.
    pub key: &'static str,
    index: usize,
}

fn text((start, end): Place) -> &'static str {
    TEXT.get(start as usize..end as usize).unwrap_or_default()
}

fn find(typed: &str) -> Option<Known> {
    let at = KEYS.binary_search_by(|(key, ..)| text(*key).cmp(typed)).ok()?;
    KEYS.get(at).map(|&(_, key, index)| Known { key: text(key), index: index as usize })
}

/// Looks a program up by its file name. `python3.12` and `mkfs.ext4` are found by their stem.
pub(crate) fn program(name: &str) -> Option<Known> {
    if name.contains(' ') {
        return None;
    }
    let unversioned = || find(name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-'));
    let family = || find(name.split_once(['.', '_'])?.0).filter(|known| known.entry().family);
    let of_git = || find(&format!("git {}", name.strip_prefix("git-")?));
    // `docker-credential-*` stands for each of that program's helpers.
    let helper =
        || name.match_indices('-').nth(1).and_then(|(at, _)| find(&format!("{}-*", name.get(..at)?)));
    let versioned = || unversioned().filter(|known| known.entry().family);
    // Sayso's AppImage takes the same arguments as its command.
    let own_image = || {
        let name = name.to_lowercase();
        (name.starts_with("sayso") && name.ends_with(".appimage")).then(|| find("sayso"))?
    };
    find(name).or_else(versioned).or_else(family).or_else(of_git).or_else(helper).or_else(own_image)
}

fn file_name(word: &str) -> String {
    word.rsplit('/').next().unwrap_or(word).to_lowercase()
}

/// Looks a program up by any path to it, in any letter case.
pub(crate) fn program_at(word: &str) -> Option<Known> {
    program(&file_name(word))
}

/// The name that every spelling of a program shares: `/usr/bin/python3.12` gives `python`.
pub(crate) fn program_key(word: &str) -> String {
    let name = file_name(word);
    program(&name).and_then(|known| known.key.split(' ').next()).map_or(name, str::to_owned)
}

impl Known {
    /// Its program, then each subcommand down to it.
    pub fn lineage(self) -> Vec<Self> {
        let above = self.key.match_indices(' ').filter_map(|(end, _)| find(self.key.get(..end)?));
        above.chain([self]).collect()
    }

    pub fn subcommand(self, word: &str) -> Option<Self> {
        (!word.contains(' ')).then(|| find(&format!("{} {word}", self.key))).flatten()
    }

    pub fn has_subcommands(self) -> bool {
        let head = format!("{} ", self.key);
        let at = KEYS.partition_point(|(key, ..)| text(*key) < head.as_str());
        KEYS.get(at).is_some_and(|(key, ..)| text(*key).starts_with(&head))
    }

    #[expect(clippy::expect_used, clippy::indexing_slicing, reason = "a test loads every entry")]
    pub fn entry(self) -> &'static ProgramEntry {
        PARSED[self.index].get_or_init(|| serde_json::from_str(text(ENTRIES[self.index])).expect(self.key))
    }
}

#[cfg(test)]
mod tests;
