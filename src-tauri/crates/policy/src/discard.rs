//! The uncommitted work that a git command is known to throw away, as far as its words tell.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::Guard;
use crate::act::{Act, Place, Run};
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
    /// If not, the files only may be lost, as by a stash that is dropped later.
    pub is_certain: bool,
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

const STASHES: &[&str] = &["git stash", "git stash push", "git stash save"];

/// What the line's git commands do between them.
struct Line {
    drops_a_stash: bool,
    /// It takes away a file that has just been added.
    takes_staged: bool,
}

impl Discard {
    pub(crate) fn all(acts: &[Act], judge: &Judge) -> Vec<Self> {
        let runs = acts.iter().filter(|act| !act.guessed).filter_map(Act::command);
        let runs: Vec<&Run> = runs.filter(|run| run.shape.key == "git").collect();
        let has = |wanted: &[&str]| {
            runs.iter().any(|run| run.shape.names().next().is_some_and(|name| wanted.contains(&name)))
        };
        let mut all: Vec<Self> = runs.iter().filter_map(|run| Self::of(run, judge)).collect();
        let line = Line {
            drops_a_stash: has(&["git stash drop", "git stash clear"]),
            takes_staged: all.iter().any(|discard| discard.clean.is_none()) || has(STASHES),
        };
        all.extend(runs.iter().filter_map(|run| Self::by_way_of(run, &line, judge)).flatten());
        all
    }

    /// What a command puts where the same line or a later one can throw it away unseen.
    fn by_way_of(run: &Run, line: &Line, judge: &Judge) -> Option<Vec<Self>> {
        let (call, known) = (&run.shape.call, folder_of(run, judge));
        let folder = known.clone().or_else(|| judge.paths.real(&judge.request.cwd))?;
        let has = |flags: &[&str]| flags.iter().any(|flag| call.has(flag));
        let named = || known.as_deref().and_then(|folder| pathspecs(call, 0, folder)).unwrap_or_default();
        let discard = |ignored: Option<Ignored>, paths, is_certain| Self {
            folder: folder.clone(),
            paths,
            clean: ignored.map(|ignored| Clean {
                ignored,
                folders: true,
                repositories: false,
                excludes: Vec::new(),
                global_list: global_list(&folder, judge),
            }),
            is_certain,
        };
        let mut names = run.shape.names();
        Some(match (names.next()?, names.next()) {
            (name, _) if STASHES.contains(&name) => {
                // The words after `save` are a message.
                let paths = if name == "git stash save" { Vec::new() } else { named() };
                let untracked =
                    has(&["-a", "--all"]).then_some(Ignored::Too).or(has(&["-u"]).then_some(Ignored::Spared));
                let taken = untracked.map(Some).into_iter().chain(line.drops_a_stash.then_some(None));
                taken.map(|ignored| discard(ignored, paths.clone(), line.drops_a_stash)).collect()
            }
            ("git add", _) if line.takes_staged => {
                vec![discard(Some(if has(&["-f"]) { Ignored::Too } else { Ignored::Spared }), named(), false)]
            }
            // It deletes the ignored files in each folder that it leaves out.
            ("git sparse-checkout", _) | ("git", Some("sparse-checkout")) => {
                vec![discard(Some(Ignored::Only), Vec::new(), false)]
            }
            _ => return None,
        })
    }

    fn of(run: &Run, judge: &Judge) -> Option<Self> {
        run.guards.iter().find(|raised| raised.guard == Guard::DiscardGit)?;
        let (call, known) = (&run.shape.call, folder_of(run, judge));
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
        Some(Self { folder, paths: paths.unwrap_or_default(), clean, is_certain: true })
    }
}

/// Where git runs, if that can be told.
fn folder_of(run: &Run, judge: &Judge) -> Option<PathBuf> {
    let call = &run.shape.call;
    let start = run.shape.folder.clone().filter(|_| !call.has("--git-dir"))?;
    let folder =
        call.values("-C").try_fold(start, |folder, word| word.is_fixed().then(|| folder.join(&word.text)));
    judge.paths.real(&folder?)
}

/// The operands after the word at `from`. `None` if they cannot all be told.
fn pathspecs(call: &Invocation, from: usize, folder: &Path) -> Option<Vec<PathBuf>> {
    let operands = call.operands.iter().filter(|(at, _)| *at > from).map(|(_, word)| word);
    let paths = operands.map(|word| {
        (word.is_fixed() && !word.text.starts_with(':')).then(|| crate::normalise(&folder.join(&word.text)))
    });
    paths.collect::<Option<_>>().filter(|_| !call.has("--pathspec-from-file"))
}

fn global_list(folder: &Path, judge: &Judge) -> PathBuf {
    let settings = Settings::in_folder(Some(folder), judge.paths);
    let named = settings.values("core.excludesfile").last();
    match named.map(|file| judge.paths.typed(file, Some(folder), true)) {
        Some(Place::At { real, .. }) => real,
        _ => judge.facts.home.join(".config/git/ignore"),
    }
}

impl Clean {
    fn of(call: &Invocation, folder: &Path, judge: &Judge) -> Self {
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
            global_list: global_list(folder, judge),
        }
    }
}
