//! What a call could change in the project, so that Undo can keep it first, and which losses Undo could not make good.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::act::{Access, Act, By, CommandId, Effect, FileUse, Place, Run};
use crate::catalogue::{Class, Reach};
use crate::ignores::is_ignored;
use crate::judge::Judge;
use crate::places::BUILD_OUTPUT;
use crate::secret::is_only_source;
use crate::words::is_among;
use crate::{Discard, FileKind, Tool, checkout, indirect};

/// They write to a file, and leave what is in it.
const KEEPS_CONTENT: &str = "touch mkdir chmod chown chgrp";
const CHOOSES_FOLDER: &str =
    "-C --prefix --cwd --dir --directory --project --work-tree --git-dir --manifest-path";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stake {
    /// The work trees in which it could do anything.
    pub trees: Vec<PathBuf>,
    pub discards: Vec<Discard>,
    /// It may go on after its caller thinks that it has ended.
    pub lingers: bool,
    /// The files and folders that it is known to change.
    pub named: Vec<Named>,
    /// It is known to delete something outside the project, or in git's own folder.
    pub deletes_elsewhere: bool,
    /// Git may write files from another commit, which it does over ignored files without a word.
    #[serde(default)]
    pub checks_out: bool,
    /// The work trees whose `.git` it deletes, or deletes from. Git cannot be counted on for their files.
    #[serde(default)]
    pub loses_git: Vec<PathBuf>,
    /// It deletes only the files of certain names in a folder, as `find -name` does.
    #[serde(default)]
    pub picks_by_name: bool,
    /// Besides its discards, it has a command whose effects are not all known, such as `git stash drop`.
    #[serde(default)]
    pub does_more: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Named {
    pub path: PathBuf,
    pub fate: Fate,
    /// If it is a folder, all in it is meant.
    pub deep: bool,
}

/// What happens to a file, from the mildest to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Fate {
    /// It is added to, moved or given another mode, or it is only one of those that may be written.
    Changed,
    /// It may well be destroyed: it is in a folder that is copied or unpacked into, or it is moved to where it may be lost.
    Risked,
    Overwritten,
    Deleted,
}

impl Fate {
    #[must_use]
    pub fn destroys(self) -> bool {
        self >= Self::Overwritten
    }
}

impl Stake {
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.trees.is_empty() && self.named.is_empty()
    }
}

fn is_in_git_folder(real: &Path) -> bool {
    real.iter().any(|name| name == ".git")
}

/// The work tree whose commits may go with `deleted`.
fn loses_git(deleted: &Path) -> Option<&Path> {
    let git = deleted.ancestors().find(|above| above.ends_with(".git"))?;
    git.parent().filter(|_| {
        deleted == git || ["objects", "modules"].iter().any(|name| deleted.starts_with(git.join(name)))
    })
}

pub(crate) fn only_looks(run: &Run) -> bool {
    run.vouched || matches!(run.standing.class(), Class::Nothing | Class::Read | Class::Browse | Class::Cloud)
}

pub(crate) fn fate(file: &FileUse, commands: &HashMap<CommandId, &Run>) -> Option<Fate> {
    let run = if let By::Command(id) = file.by { commands.get(&id) } else { None };
    let spares = run.is_some_and(|run| is_among(KEEPS_CONTENT, &run.shape.key));
    let takes_any = file
        .sweep
        .as_ref()
        .is_some_and(|sweep| sweep.reach >= Reach::Deep && !is_only_source(&sweep.include));
    Some(match file.access {
        Access::Delete if run.is_some_and(|run| run.moves) => Fate::Changed,
        Access::Delete => Fate::Deleted,
        Access::Write if takes_any && !spares => Fate::Risked,
        Access::Write if spares || file.sweep.is_some() => Fate::Changed,
        Access::Write if matches!(file.by, By::Redirect { appends: true, .. }) => Fate::Changed,
        Access::Write => Fate::Overwritten,
        Access::Enter | Access::List | Access::Read | Access::MayRead | Access::MayWrite => return None,
    })
}

/// `mv a link` and `sed -i` replace the link itself, and do not write to what it leads to. So does `ln -n` with a link
/// to a folder, which is otherwise the folder to write in.
fn replaced_links(file: &FileUse, judge: &Judge) -> Vec<PathBuf> {
    let (Place::At { real, written }, Access::Write) = (&file.place, file.access) else { return Vec::new() };
    let run = if let By::Command(id) = file.by { judge.commands.get(&id) } else { None };
    let may_be_folder = run.is_some_and(|run| is_among("ln gln", &run.shape.key));
    let link = |written: &Path| {
        let own = judge.paths.real(written.parent()?)?.join(written.file_name()?);
        let is_link = matches!(judge.paths.entry(&own), FileKind::Link(_));
        (is_link && judge.boundary.in_project(&own) && !is_in_git_folder(&own)).then_some(own)
    };
    let named = written.ancestors().take(if may_be_folder { 2 } else { 1 });
    named.filter(|_| written != real).filter_map(link).collect()
}

/// `detaches` says whether the line may start something that it does not wait for.
pub(crate) fn of(acts: &[Act], detaches: bool, judge: &Judge) -> Stake {
    let mut stake = Stake::default();
    if !judge.settings.undo.enabled || judge.tool.is_from_inside() {
        return stake;
    }
    let mut is_open = matches!(judge.tool, Tool::Other | Tool::LspEdit | Tool::GitWrite | Tool::BrowserShell);
    let mut named: BTreeMap<&Path, (Fate, bool)> = BTreeMap::new();
    for act in acts.iter().filter(|act| !act.guessed) {
        match &act.effect {
            Effect::Command(run) => {
                stake.checks_out |= checkout::writes_another_commit(run);
                is_open |= stake.checks_out || (!only_looks(run) && !run.names_its_files);
            }
            Effect::Unreadable { .. } => is_open = true,
            Effect::File(file) => match (fate(file, judge.commands), file.real()) {
                (Some(_), None) => is_open = true,
                (Some(fate), Some(real)) if judge.boundary.in_project(real) && !is_in_git_folder(real) => {
                    // Git removes a worktree or a submodule whole, with no `-r`.
                    let takes_a_tree = fate == Fate::Deleted
                        && (judge.facts.roots.iter().any(|root| root == real)
                            || (judge.paths.is_folder(real)
                                && judge.paths.entry(&real.join(".git")) == FileKind::File));
                    stake.picks_by_name |= fate == Fate::Deleted
                        && file.sweep.as_ref().is_some_and(|sweep| !sweep.include.is_empty());
                    let known = named.entry(real).or_insert((fate, false));
                    *known = (known.0.max(fate), known.1 || file.sweep.is_some() || takes_a_tree);
                }
                (Some(Fate::Deleted), Some(real)) => {
                    stake.loses_git.extend(loses_git(real).map(Path::to_owned));
                    stake.deletes_elsewhere |=
                        !judge.boundary.is_temporary(real) && judge.paths.entry(real) != FileKind::Missing;
                }
                _ => {}
            },
            Effect::Host(_) | Effect::Tool | Effect::Nothing => {}
        }
    }
    stake.discards = Discard::all(acts, judge);
    let is_other = |act: &&Act| match &act.effect {
        Effect::Command(run) => !only_looks(run) && !run.names_its_files,
        effect => matches!(effect, Effect::Unreadable { .. }),
    };
    let others = acts.iter().filter(|act| !act.guessed).filter(is_other).count();
    stake.does_more = others > stake.discards.iter().filter(|discard| discard.is_certain).count();
    let (indirect, risked) = (indirect::of(acts, judge), risked_moves(acts, judge, is_open));
    let lost = indirect.iter().map(|found| (found.lost.path.as_path(), found.lost.fate, found.lost.deep));
    let runs = acts.iter().filter(|act| !act.guessed).filter_map(Act::command);
    let removed = runs.flat_map(|run| checkout::removed_worktrees(run, judge.facts.roots));
    let lost = lost.chain(removed.map(|(root, fate)| (root, fate, true)));
    for (path, fate, deep) in lost.chain(risked.into_iter().map(|path| (path, Fate::Risked, false))) {
        if judge.boundary.in_project(path) && !is_in_git_folder(path) {
            let known = named.entry(path).or_insert((fate, false));
            *known = (known.0.max(fate), known.1 || deep);
        }
    }
    let written = acts.iter().filter(|act| !act.guessed).filter_map(Act::file);
    let links: Vec<PathBuf> = written.flat_map(|file| replaced_links(file, judge)).collect();
    for link in &links {
        named.entry(link).or_insert((Fate::Changed, false));
    }
    stake.named =
        named.into_iter().map(|(path, (fate, deep))| Named { path: path.to_owned(), fate, deep }).collect();
    if is_open {
        stake.trees = trees(acts, judge);
    }
    let has_own_session = || acts.iter().filter_map(Act::command).any(|run| run.shape.key == "setsid");
    stake.lingers = !stake.is_empty() && (detaches || has_own_session());
    stake
}

/// What the line moves, if it may then be lost: it leaves the project, another part of the line could destroy it,
/// or it takes the place of a file that Undo would put back.
fn risked_moves<'a>(acts: &'a [Act], judge: &Judge, is_open: bool) -> Vec<&'a Path> {
    let files = acts.iter().filter(|act| !act.guessed).filter_map(Act::file);
    let harms = |file: &&FileUse| fate(file, judge.commands) > Some(Fate::Changed);
    let mut harming = files.clone().filter(harms).map(|file| file.by);
    let first = harming.next();
    let is_one_command = harming.all(|by| Some(by) == first);
    let leaves = files.clone().any(|file| {
        file.access == Access::Write && !file.real().is_some_and(|real| judge.boundary.in_project(real))
    });
    let replaces = files.clone().any(|file| {
        file.access == Access::Write
            && file.real().is_some_and(|real| judge.paths.entry(real) == FileKind::File)
    });
    let moved = files
        .filter(|file| file.access == Access::Delete && fate(file, judge.commands) == Some(Fate::Changed));
    let is_at_risk =
        |file: &&FileUse| is_open || leaves || replaces || !is_one_command || first != Some(file.by);
    moved.filter(is_at_risk).filter_map(FileUse::real).collect()
}

/// Whether the folder that the command works in is only known when it runs.
fn runs_anywhere(run: &Run) -> bool {
    let moving = run.shape.call.flags.iter().filter(|flag| is_among(CHOOSES_FOLDER, &flag.name));
    run.shape.folder.is_none() || moving.flat_map(|flag| &flag.values).any(|(_, value)| !value.is_fixed())
}

/// Each of its words as a path, since any may name the folder to work in.
fn paths_given(run: &Run) -> impl Iterator<Item = PathBuf> {
    let call = &run.shape.call;
    let values = call.flags.iter().flat_map(|flag| &flag.values).map(|(_, word)| word);
    let words = values.chain(call.operands.iter().map(|(_, word)| word)).filter(|word| word.is_fixed());
    words.filter_map(|word| Some(run.shape.folder.as_ref()?.join(&word.text)))
}

/// The work trees that the call runs in or names, and those inside them. The others are somebody else's work.
fn trees(acts: &[Act], judge: &Judge) -> Vec<PathBuf> {
    let roots = judge.facts.roots;
    let acting = acts.iter().filter_map(Act::command).filter(|run| !only_looks(run));
    let changes_unknown = |file: &FileUse| fate(file, judge.commands).is_some() && file.real().is_none();
    if acting.clone().any(runs_anywhere) || acts.iter().filter_map(Act::file).any(changes_unknown) {
        return roots.to_vec();
    }
    // Git stays out of a worktree that is inside its own. A script does not.
    let is_only_git = acting.clone().next().is_some()
        && acting.clone().all(|run| run.shape.key == "git" || run.names_its_files)
        && !acts.iter().any(|act| matches!(act.effect, Effect::Unreadable { .. }));
    let cwd = judge.paths.real(&judge.request.cwd);
    let given: Vec<PathBuf> = acting
        .filter(|_| roots.len() > 1)
        .flat_map(paths_given)
        .filter_map(|path| judge.paths.real(&path))
        .collect();
    let files = acts.iter().filter_map(|act| act.file()?.real());
    let folders = acts.iter().filter_map(|act| act.command()?.shape.folder.as_deref());
    let root_of = |path: &Path| {
        roots.iter().filter(|root| judge.paths.within(path, root)).max_by_key(|root| root.as_os_str().len())
    };
    let mut trees: Vec<&PathBuf> = cwd
        .as_deref()
        .into_iter()
        .chain(files)
        .chain(folders)
        .chain(given.iter().map(PathBuf::as_path))
        .filter_map(root_of)
        .collect();
    trees.extend(roots.first().filter(|_| trees.is_empty()));
    if !is_only_git {
        let is_reached = |root: &&PathBuf| trees.iter().any(|tree| judge.paths.within(root, tree));
        trees = roots.iter().filter(is_reached).collect();
    }
    trees.sort();
    trees.dedup();
    trees.into_iter().cloned().collect()
}

/// For each command, redirect or tool: the first file of the project's that it is known to destroy, and that Undo could not keep.
#[derive(Default)]
pub(crate) struct Losses {
    unkept: Vec<(By, PathBuf)>,
    /// The commands that change more than single files of the project.
    sweeping: Vec<CommandId>,
}

impl Losses {
    pub fn of(acts: &[Act], judge: &Judge) -> Self {
        let (undo, mut losses) = (&judge.settings.undo, Self::default());
        if !undo.enabled {
            return losses;
        }
        let is_work = |real: &Path| {
            !Path::new(&judge.paths.show(real)).iter().any(|name| BUILD_OUTPUT.iter().any(|own| name == *own))
        };
        let is_single = |real: &Path| {
            judge.boundary.is_scratch(real)
                || (judge.boundary.in_project(real)
                    && !(is_in_git_folder(real) || (judge.paths.is_folder(real) && is_work(real))))
        };
        let files = acts.iter().filter(|act| !act.guessed).filter_map(Act::file);
        let direct =
            files.filter_map(|file| Some((file.by, file.by, fate(file, judge.commands)?, file.real())));
        let indirect = indirect::of(acts, judge);
        let indirect = indirect.iter().map(|found| {
            (By::Command(found.through), found.by, found.lost.fate, Some(found.lost.path.as_path()))
        });
        let mut ignored: HashMap<PathBuf, bool> = HashMap::new();
        // Undo takes a folder with such a name for a build's only if git ignores it.
        let mut is_built = |real: &Path| {
            let is_named = |folder: &&Path| BUILD_OUTPUT.iter().any(|name| folder.ends_with(name));
            let is_whole = |folder: &Path| {
                *ignored.entry(folder.to_owned()).or_insert_with(|| is_ignored(judge.paths, folder, true))
            };
            !is_work(real)
                && (real.ancestors().filter(is_named).any(is_whole)
                    || [real, &real.with_file_name("file")]
                        .iter()
                        .all(|file| is_ignored(judge.paths, file, false)))
        };
        let mut room = undo.bytes_for_one_call();
        for (through, by, fate, real) in direct.chain(indirect) {
            if let By::Command(id) = by
                && !real.is_some_and(is_single)
            {
                losses.sweeping.push(id);
            }
            let is_lost = |real: &&Path| fate.destroys() && judge.boundary.in_project(real);
            let Some(real) = real.filter(is_lost).filter(|real| !is_built(real)) else { continue };
            let Some(size) = judge.facts.disk.size(real).filter(|size| *size > 0) else { continue };
            let is_kept = if is_in_git_folder(real) {
                // These are made anew, or are guarded as things that run later.
                real.extension().is_some_and(|extension| extension == "lock") || fate == Fate::Overwritten
            } else {
                judge.facts.can_keep && size <= undo.bytes_for_one_file() && size <= room
            };
            room = room.saturating_sub(size);
            losses.unkept.extend((!is_kept).then(|| (through, real.to_owned())));
        }
        losses
    }

    pub fn unkept_by(&self, id: CommandId) -> Option<&Path> {
        self.unkept.iter().find(|(by, _)| *by == By::Command(id)).map(|(_, path)| path.as_path())
    }

    pub fn is_unkept(&self, file: &FileUse) -> bool {
        self.unkept.iter().any(|(by, path)| *by == file.by && Some(path.as_path()) == file.real())
    }

    /// Whether all that the command destroys is single files that Undo keeps.
    pub fn spare(&self, run: &Run) -> bool {
        !run.standing.has_doubts() && !self.sweeping.contains(&run.id) && self.unkept_by(run.id).is_none()
    }
}
