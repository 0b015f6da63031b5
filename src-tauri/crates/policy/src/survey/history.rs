//! The credential files that git would print from its index or its commits.

use std::path::Path;

use super::command::SurveyedCommand;
use super::uses::Use;
use super::{Limit, MAX_BYTES, Survey};
use crate::Changes;
use crate::arg::Arg;
use crate::catalogue::{Patches, Raised, RaisedBy, Role};
use crate::guard::Guard;
use crate::secret::{held_credentials, holds_credentials, is_worth_reading};

/// How many times one call may look into a repository.
const MAX_LOOKS: usize = 1024;
/// Ways to name a commit that are not followed.
const INTRICATE: [&str; 6] = ["^!", "^-", "^@", "^{", ":/", "@{"];
/// With these, a merge or a stash shows what it has from another line of commits.
const SHOWS_MERGES: [&str; 3] = ["-m", "--diff-merges", "--first-parent"];
const HEAD: &str = "HEAD";
/// With no other flags than these, `git log -3` shows the latest three commits. A filter makes it look further back.
const KEEPS_THE_LATEST: &str = "-# -n -p -U -w -b --stat --oneline --format --pretty --date --color --no-color --graph --decorate --reverse --";

/// `a..b` and `a...b`, where a missing end is `HEAD`.
fn range(text: &str) -> Option<(String, String)> {
    let end = |name: &str| if name.is_empty() { HEAD } else { name }.to_owned();
    text.split_once("...").or_else(|| text.split_once("..")).map(|(from, to)| (end(from), end(to)))
}

fn log(revisions: &[&str], most: Option<usize>, of_all_refs: bool) -> Changes {
    let (mut from, mut not) = (Vec::new(), Vec::new());
    for revision in revisions {
        match (range(revision), revision.strip_prefix('^')) {
            (Some((start, end)), _) => {
                not.push(start);
                from.push(end);
            }
            (None, Some(start)) => not.push(start.to_owned()),
            (None, None) => from.push((*revision).to_owned()),
        }
    }
    from.extend(from.is_empty().then(|| HEAD.to_owned()));
    Changes::Log { from, not, most, of_all_refs }
}

/// How many commits a log is limited to, if they are the latest.
fn latest(call: &SurveyedCommand) -> Option<usize> {
    let is_plain = |name: &str| KEEPS_THE_LATEST.split(' ').any(|plain| plain == name);
    let mut most = None;
    for flag in call.parsed.flags.iter().filter(|flag| !["-C", "-P"].contains(&flag.name.as_str())) {
        let written = match flag.name.as_str() {
            "-n" => flag.values.first().map(|(_, count)| count.text.as_str()),
            "-#" => call.words.get(flag.last).map(|word| word.text.trim_start_matches('-')),
            name if is_plain(name) => continue,
            _ => None,
        };
        most = Some(written?.parse().ok()?);
    }
    most
}

fn changes(call: &SurveyedCommand, patches: Patches, revisions: &[&str], has_paths: bool) -> Vec<Changes> {
    let between = |(from, to): (String, String)| Changes::Between(from, to);
    // With a count or a range, `git show` is a log.
    let walks =
        ["-#", "-n", "--all", "--branches", "--tags", "--remotes"].iter().any(|flag| call.parsed.has(flag))
            || revisions.iter().any(|revision| revision.starts_with('^'));
    let patches = if patches == Patches::Named && walks { Patches::Log } else { patches };
    let is_intricate = |revision: &&str| {
        (INTRICATE.iter().any(|sign| revision.contains(sign)) && *revision != "stash@{0}")
            || (patches == Patches::Log && revision.contains("..."))
    };
    let starts_elsewhere = ["--reflog", "-g", "--walk-reflogs", "--merge", "--glob", "--not", "--boundary"]
        .iter()
        .any(|flag| call.parsed.has(flag))
        || call.parsed.path.last().is_some_and(|known| known.key == "git reflog");
    let is_own_kind = matches!(patches, Patches::File | Patches::Stashed | Patches::Searched);
    if !is_own_kind && (starts_elsewhere || revisions.iter().any(is_intricate)) {
        // Any recent commit may be meant.
        return vec![log(&[], None, true)];
    }
    match (patches, revisions) {
        (Patches::Log, _) => {
            let of_all_refs =
                ["--all", "--branches", "--tags", "--remotes"].iter().any(|flag| call.parsed.has(flag));
            vec![log(revisions, latest(call).filter(|_| !has_paths), of_all_refs)]
        }
        (Patches::Searched, _) => revisions.iter().map(|name| Changes::Until((*name).to_owned())).collect(),
        (Patches::Stashed, [] | ["stash@{0}" | "0"]) if call.words.iter().any(|word| word.is("show")) => {
            vec![between(("stash^".to_owned(), "stash".to_owned()))]
        }
        (Patches::Stashed, _) => vec![Changes::Any],
        (Patches::File, _) => revisions.iter().map(|name| Changes::File((*name).to_owned())).collect(),
        (Patches::Named, []) => vec![Changes::Of(HEAD.to_owned())],
        (Patches::Named, [from, to]) if call.words.iter().any(|word| word.is("diff-tree")) => {
            vec![between(((*from).to_owned(), (*to).to_owned()))]
        }
        (Patches::Named, _) => revisions
            .iter()
            .map(|name| {
                if name.contains("..") { log(&[name], None, false) } else { Changes::Of((*name).to_owned()) }
            })
            .collect(),
        (Patches::Compared, []) => Vec::new(),
        (Patches::Staged, []) => vec![Changes::Since(HEAD.to_owned())],
        (Patches::Compared | Patches::Staged, [one]) if one.contains("...") => {
            vec![log(revisions, None, false)]
        }
        (Patches::Compared | Patches::Staged, [one]) => {
            vec![range(one).map_or_else(|| Changes::Since((*one).to_owned()), between)]
        }
        (Patches::Compared | Patches::Staged, [from, to, ..]) => {
            vec![between(((*from).to_owned(), (*to).to_owned()))]
        }
    }
}

impl Survey<'_> {
    /// Returns the files that still hold credentials, and raises the guard for those that only did.
    pub(super) fn stored_credentials(&mut self, call: &mut SurveyedCommand) -> Result<Vec<Use>, Limit> {
        let (disk, folder) = (self.paths.facts.disk, call.scene.folder.clone());
        let Some((patches, top)) =
            call.profile.patches.zip(folder.as_deref().and_then(|folder| self.top_of(folder)))
        else {
            return Ok(Vec::new());
        };
        let (revisions, pathspecs) = self.revisions_and_pathspecs(call);
        // A word that is not known may be any commit, `REV:path` or a file's hash.
        let is_open = revisions.iter().any(|revision| !revision.is_known())
            || (patches == Patches::File && pathspecs.iter().any(|path| !path.is_fixed()));
        let is_unknown = is_open
            || (matches!(patches, Patches::Named | Patches::Log)
                && SHOWS_MERGES.iter().any(|flag| call.parsed.has(flag)));
        // These show a file under the names that it had before, too.
        let takes_any = ["--full-diff", "--follow", "-L"].iter().any(|flag| call.parsed.has(flag))
            || (matches!(patches, Patches::Named | Patches::File)
                && revisions.iter().any(|name| !name.is_known()));
        let revisions: Vec<&str> = revisions.iter().map(|revision| revision.text.as_str()).collect();
        let is_taken = self.taken_by(if takes_any { &[] } else { &pathspecs }, &call.scene);
        let wanted = |file: &Path| is_worth_reading(file) && is_taken(file);
        let changes = if is_unknown {
            vec![Changes::Any]
        } else {
            changes(call, patches, &revisions, !pathspecs.is_empty())
        };
        self.spend(changes.len() * (MAX_BYTES / MAX_LOOKS))?;
        let mut files: Vec<_> = changes
            .iter()
            .flat_map(|changes| disk.stored(top, changes, &wanted))
            .filter(|(name, content)| held_credentials(name, content))
            .map(|(name, _)| top.join(name))
            .collect();
        files.sort();
        files.dedup();
        let (still, once): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|file| holds_credentials(file, disk));
        if !once.is_empty() {
            call.profile.guards.push(Raised { guard: Guard::Credentials, by: RaisedBy::Path });
        }
        Ok(still.iter().map(|file| (Role::Read, Arg::known(file.to_string_lossy()), None)).collect())
    }
}
