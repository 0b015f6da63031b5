//! The files that a line destroys without naming them so: it moves them first, or copies a folder over them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::FileKind;
use crate::act::{Act, By, CommandId, Transfer};
use crate::judge::Judge;
use crate::path::Resolver;
use crate::stake::{Fate, Named, fate};

/// How many of a line's moves are followed, and how many names are compared in the folders that it copies.
/// What lies beyond is still kept, as [`Fate::Risked`].
const MAX_MOVES: usize = 200;
pub(crate) const MAX_NAMES: usize = 5000;

pub(crate) struct Indirect {
    /// The command that moves or copies.
    pub through: CommandId,
    /// What destroys the file in the end.
    pub by: By,
    pub lost: Named,
}

pub(crate) fn of(acts: &[Act], judge: &Judge) -> Vec<Indirect> {
    let acts: Vec<&Act> = acts.iter().filter(|act| !act.guessed).collect();
    let mut found = moved_first(&acts, judge);
    let mut names_left = MAX_NAMES;
    for run in acts.iter().filter_map(|act| act.command()).filter(|run| !run.moves) {
        let spares = ["-n", "--no-clobber", "--ignore-existing"].iter().any(|flag| run.shape.call.has(flag));
        let copies = run.transfers.iter().filter(|_| !spares);
        let met = copies.flat_map(|copy| copied_over(copy, judge.paths, &mut names_left));
        found.extend(met.filter(|(_, kind)| *kind == FileKind::File).map(|(path, _)| Indirect {
            through: run.id,
            by: By::Command(run.id),
            lost: Named { path, fate: Fate::Overwritten, deep: false },
        }));
    }
    found
}

/// Follows each deletion and overwriting back through the moves before it, as in `mv api old && rm -r old`.
fn moved_first(acts: &[&Act], judge: &Judge) -> Vec<Indirect> {
    let files = || acts.iter().enumerate().filter_map(|(at, act)| Some((at, act.file()?)));
    let last_act: HashMap<CommandId, usize> = files()
        .filter_map(|(at, file)| if let By::Command(id) = file.by { Some((id, at)) } else { None })
        .collect();
    let moving = acts.iter().filter_map(|act| act.command()).filter(|run| run.moves);
    let moves: Vec<_> =
        moving.flat_map(|run| run.transfers.iter().map(|moved| (run.id, moved))).take(MAX_MOVES).collect();
    let mut found = Vec::new();
    for (at, file) in files().filter(|_| !moves.is_empty()) {
        let destroyed = fate(file, judge.commands).filter(|fate| fate.destroys()).zip(file.real());
        let Some((fate, real)) = destroyed else { continue };
        let (deep, mut names) = (file.sweep.is_some(), vec![real.to_owned()]);
        let earlier = moves.iter().rev().filter(|(id, _)| last_act.get(id).is_some_and(|last| *last < at));
        for (id, Transfer { from, to }) in earlier {
            let origin = |name: &PathBuf| match judge.paths.below(name, to) {
                Some(rest) => Some(from.iter().chain(rest).collect::<PathBuf>()),
                None => (deep && judge.paths.within(to, name)).then(|| from.clone()),
            };
            let Some(path) = names.iter().find_map(origin) else { continue };
            names.push(path.clone());
            found.push(Indirect { through: *id, by: file.by, lost: Named { path, fate, deep } });
        }
    }
    found
}

/// The files and links below `to` that have a namesake below `from`.
pub(crate) fn copied_over(
    Transfer { from, to }: &Transfer,
    paths: &Resolver,
    names_left: &mut usize,
) -> Vec<(PathBuf, FileKind)> {
    let (mut found, mut waiting) = (Vec::new(), vec![PathBuf::new()]);
    let is_folder = |path: &Path| paths.entry(path) == FileKind::Folder;
    if !is_folder(from) || !is_folder(to) {
        return found;
    }
    while let Some(folder) = waiting.pop().filter(|_| *names_left > 0) {
        let listed = paths.facts.disk.list(&from.join(&folder)).unwrap_or_default();
        for (name, entry) in listed.into_iter().take(*names_left) {
            *names_left -= 1;
            let there = to.join(&folder).join(&name);
            match (entry == FileKind::Folder, paths.entry(&there)) {
                (true, FileKind::Folder) => waiting.push(folder.join(name)),
                (false, kind @ FileKind::File) | (_, kind @ FileKind::Link(_)) => found.push((there, kind)),
                _ => {}
            }
        }
    }
    found
}
