//! The uncommitted work that a git command is known to throw away, as far as its words tell.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::Guard;
use crate::act::{Place, Run};
use crate::catalogue::Invocation;
use crate::judge::Judge;
use crate::permit::git::Settings;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Discard {
    /// Where git runs.
    pub folder: PathBuf,
    /// Git's pathspecs, as whole paths that may hold wildcards. With none, all of the work tree is meant.
    pub paths: Vec<PathBuf>,
    /// `None` if it throws away the changes to tracked files.
    pub clean: Option<Clean>,
}

/// Which untracked files `git clean` takes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clean {
    pub ignored: Ignored,
    /// It also goes into folders in which nothing is tracked.
    pub folders: bool,
    /// It also takes the repositories among those folders.
    pub repositories: bool,
    /// The patterns given with `-e`.
    pub excludes: Vec<String>,
    /// The person's own list of ignored files.
    pub global_list: PathBuf,
}

/// What `git clean` does about ignored files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ignored {
    Spared,
    Too,
    Only,
}

impl Discard {
    pub(crate) fn of(run: &Run, judge: &Judge) -> Option<Self> {
        run.guards.iter().find(|raised| raised.guard == Guard::DiscardGit)?;
        let call = &run.shape.call;
        let known = folder_of(run).and_then(|folder| judge.paths.real(&folder));
        let folder = known.clone().or_else(|| judge.paths.real(&judge.request.cwd))?;
        let paths = |from| known.as_deref().and_then(|folder| pathspecs(call, from, folder));
        let dashes = call.flags.iter().find(|flag| flag.name == "--").map(|flag| flag.last);
        let (paths, clean) = match run.shape.names().next()? {
            "git clean" if call.operands.is_empty() => {
                (known.clone().map(|folder| vec![folder]), Some(Clean::of(call, &folder, judge)))
            }
            "git clean" => (paths(0), Some(Clean::of(call, &folder, judge))),
            "git restore" => (paths(0), None),
            // A commit among the operands matches no file.
            "git checkout" if dashes.is_some() || !["-f", "-B", "-p"].iter().any(|flag| call.has(flag)) => {
                (paths(dashes.unwrap_or_default()), None)
            }
            "git reset" | "git checkout" | "git switch" => (None, None),
            _ => return None,
        };
        Some(Self { folder, paths: paths.unwrap_or_default(), clean })
    }
}

/// Where git runs, if that can be told.
fn folder_of(run: &Run) -> Option<PathBuf> {
    let call = &run.shape.call;
    let start = run.shape.folder.clone().filter(|_| !call.has("--git-dir"))?;
    call.values("-C").try_fold(start, |folder, word| word.is_fixed().then(|| folder.join(&word.text)))
}

/// The operands after the word at `from`. `None` if they cannot all be told.
fn pathspecs(call: &Invocation, from: usize, folder: &Path) -> Option<Vec<PathBuf>> {
    let operands = call.operands.iter().filter(|(at, _)| *at > from).map(|(_, word)| word);
    let paths = operands.map(|word| {
        (word.is_fixed() && !word.text.starts_with(':')).then(|| crate::normalise(&folder.join(&word.text)))
    });
    paths.collect::<Option<_>>().filter(|_| !call.has("--pathspec-from-file"))
}

impl Clean {
    fn of(call: &Invocation, folder: &Path, judge: &Judge) -> Self {
        let settings = Settings::in_folder(Some(folder), judge.paths);
        let named = settings.values("core.excludesfile").last();
        let global_list = match named.map(|file| judge.paths.typed(file, Some(folder), true)) {
            Some(Place::At { real, .. }) => real,
            _ => judge.facts.home.join(".config/git/ignore"),
        };
        let folders = call.has("-d") || !call.operands.is_empty();
        Self {
            ignored: match (call.has("-X"), call.has("-x")) {
                (true, _) => Ignored::Only,
                (false, true) => Ignored::Too,
                (false, false) => Ignored::Spared,
            },
            folders,
            repositories: folders && call.flags.iter().filter(|flag| flag.name == "-f").count() > 1,
            excludes: call.values("-e").map(|pattern| pattern.text.clone()).collect(),
            global_list,
        }
    }
}
