//! The files that git's arguments stand for: pathspecs, `revision:path`, and what a diff prints unasked.

use std::path::{Path, PathBuf};

use super::command::SurveyedCommand;
use super::uses::Use;
use super::{Limit, Scene, Survey};
use crate::FileKind;
use crate::act::{Access, Place, Sweep};
use crate::arg::{Arg, Origin};
use crate::catalogue::{Patches, Prints, Raised, RaisedBy, Reach, Role};
use crate::guard::Guard;
use crate::pattern::wildcard;
use crate::permit::git::{INCLUDES, MAX_INCLUDES, Settings};
use crate::secret::{holds_credentials, is_worth_reading, without_secrets};

/// Git has no braces, but a sweep's globs do.
const WILDCARDS: [char; 7] = ['*', '?', '[', ']', '\\', '{', '}'];

/// All that a pathspec can match is in `root`, and has a name like `name`.
struct Pathspec {
    root: Arg,
    name: Option<String>,
}

/// What follows the magic of a pathspec that leaves files out.
fn left_out(text: &str) -> Option<&str> {
    let (magic, path) = split_magic(text);
    (magic.contains(['!', '^']) || magic.contains("exclude")).then_some(path)
}

/// `:(top)a` is `top` and `a`, and `:/a` is `/` and `a`.
fn split_magic(text: &str) -> (&str, &str) {
    let Some(rest) = text.strip_prefix(':') else { return ("", text) };
    rest.strip_prefix('(').and_then(|long| long.split_once(')')).unwrap_or_else(|| {
        let (magic, path) = rest.split_at(rest.len() - rest.trim_start_matches(['/', '!', '^']).len());
        (magic, path.strip_prefix(':').unwrap_or(path))
    })
}

/// `stash@{1}^3` is the commit that holds the untracked files of a stash.
fn is_untracked_stash(text: &str) -> bool {
    text.contains("stash") && text.contains("^3") && !text.contains(':')
}

impl Survey<'_> {
    /// Whether a file that git's settings in `file` include, at any depth, holds a secret.
    pub(super) fn includes_a_secret(&self, file: &Path) -> bool {
        let (disk, mut waiting) = (self.paths.facts.disk, vec![file.to_owned()]);
        for opened in 0..MAX_INCLUDES {
            let Some(file) = waiting.pop() else { return false };
            let text = disk.text(&file).unwrap_or_default();
            if opened > 0 && without_secrets(&text).is_some() {
                return true;
            }
            for name in Settings::parse(text.as_bytes()).unwrap_or_default().values(INCLUDES) {
                if let Place::At { real, .. } = self.paths.typed(name, file.parent(), true) {
                    waiting.push(real);
                }
            }
        }
        true
    }

    fn pathspec(&self, arg: &Arg, scene: &Scene) -> Pathspec {
        if !arg.is_known() {
            return Pathspec { root: arg.clone(), name: None };
        }
        let (magic, path) = split_magic(&arg.text);
        let top = scene.folder.as_deref().and_then(|folder| self.top_of(folder));
        let top = top.filter(|_| magic.contains('/') || magic.contains("top"));
        let start = top.map(|top| format!("{}/", top.display())).unwrap_or_default();
        // A wildcard matches `/` too, so only the text around all of them is sure.
        let (folder, name) = match (path.split_once(WILDCARDS), path.rsplit_once(WILDCARDS)) {
            _ if left_out(&arg.text).is_some() => ("", None),
            _ if magic.contains("icase") => (path.trim_end_matches(path.trim_start_matches("../")), None),
            (Some((before, _)), Some((_, after))) => {
                let name = after.rsplit_once('/').map_or(format!("*{after}"), |(_, name)| name.to_owned());
                (before.trim_end_matches(|c| c != '/'), Some(name).filter(|name| name.len() > 1))
            }
            _ => (path, None),
        };
        // `app/[id]/api` is also the folder of just that name.
        let written = self.real_path(&Arg::known(format!("{start}{path}")), scene);
        let name = name.filter(|_| written.is_some_and(|real| !self.paths.is_folder(&real)));
        Pathspec { root: Arg::known(start + if folder.is_empty() { "." } else { folder }), name }
    }

    /// The folders that a listing of `pathspecs` keeps to, and `sweep` narrowed to their names.
    pub(super) fn listed_by(&self, pathspecs: &[&Arg], sweep: Sweep, scene: &Scene) -> (Vec<Arg>, Sweep) {
        let takes = |arg: &&&Arg| left_out(&arg.text).is_none();
        let has_others = pathspecs.iter().any(|arg| takes(&arg));
        let (roots, names): (Vec<Arg>, Vec<Option<String>>) = pathspecs
            .iter()
            .filter(|arg| !has_others || takes(arg))
            .map(|arg| self.pathspec(arg, scene))
            .map(|pathspec| (pathspec.root, pathspec.name))
            .unzip();
        (roots, Sweep { include: names.into_iter().collect::<Option<_>>().unwrap_or_default(), ..sweep })
    }

    /// Whether git would take `folder`, or one above it in the project, for a bare repository. Such a folder can be
    /// committed, with settings that start a program.
    pub(super) fn in_bare_repository(&self, folder: &Path) -> bool {
        let has = |folder: &Path, name: &str| self.is_there(&folder.join(name));
        let is_below_top = |folder: &&Path| {
            folder.parent().is_some_and(|parent| self.boundary.in_project(parent)) && !has(folder, ".git")
        };
        let is_bare = |folder: &Path| {
            has(folder, "HEAD")
                && (has(folder, "objects") || has(folder, "commondir"))
                && !folder.iter().any(|name| name == ".git")
        };
        folder.ancestors().take_while(is_below_top).any(is_bare)
    }

    /// A git revision, path or `revision:path`.
    pub(super) fn tracked(
        &mut self,
        call: &mut SurveyedCommand,
        arg: &Arg,
        sweep: Option<Sweep>,
    ) -> Result<(), Limit> {
        let text = arg.text.as_str();
        let is_path = text.starts_with(['/', '.']);
        if is_untracked_stash(text) && !call.parsed.has("--name-only") {
            call.profile.guards.push(Raised { guard: Guard::Credentials, by: RaisedBy::Path });
        }
        // git takes no path outside the work tree, but for `diff`, where a flag could hide too.
        if !arg.is_known() && !is_path && !matches!(arg.origin(), Some(Origin::Listed(_) | Origin::Match(..)))
        {
            // What a command prints may be nothing.
            let text = text.replace("$(…)", "");
            let path = text.rsplit_once(':').map(|(_, path)| path);
            let path = path.filter(|path| !path.is_empty() && !path.contains('$'));
            return path.map_or(Ok(()), |path| self.file(call, &Arg::known(path), Access::Read, None));
        }
        let magic = text.strip_prefix(":(").and_then(|rest| rest.split_once(')')).map(|(_, path)| path);
        let after_colon = text.rsplit_once(':').filter(|_| arg.is_known() && !is_path).map(|(_, path)| path);
        let is_pattern = arg.is_known() && (text.starts_with(':') || text.contains(WILDCARDS));
        let is_missing = || {
            self.real_path(arg, &call.scene).is_some_and(|real| self.paths.entry(&real) == FileKind::Missing)
        };
        match (sweep, magic.or(after_colon)) {
            // `HEAD@{1}` is no pattern.
            (Some(sweep), _) if is_pattern && !text.contains("@{") && !text.contains("^{") => {
                let Pathspec { root, name } = self.pathspec(arg, &call.scene);
                let sweep = Sweep { include: name.into_iter().collect(), ..sweep };
                self.file(call, &root, Access::Read, Some(sweep))
            }
            // A search goes through the whole tree for a revision.
            (sweep @ Some(_), None) if is_missing() => self.file(call, &Arg::known("."), Access::Read, sweep),
            _ if left_out(text).is_some() => Ok(()),
            (sweep, Some(path)) => {
                self.file(call, &Arg::known(path.trim_start_matches('/')), Access::Read, sweep)
            }
            (sweep, None) => self.file(call, arg, Access::Read, sweep),
        }
    }

    /// Given two paths that are not both in a work tree, `git diff` compares all the files in them.
    pub(super) fn compares_folders(&self, call: &SurveyedCommand) -> bool {
        let Some(folder) = call.scene.folder.as_deref() else { return false };
        let top = self.top_of(folder).filter(|_| !folder.iter().any(|name| name == ".git"));
        let is_apart = |arg: &Arg| match self.paths.place(&arg.text, Some(folder), true) {
            Place::At { real, written } => {
                // Git takes `../shop/a` for a path outside, although it leads back in.
                let leaves = |top: &Path| {
                    let mut steps = Path::new(&arg.text).ancestors().filter(|step| step.ends_with(".."));
                    steps.any(|step| !crate::normalise(&folder.join(step)).starts_with(top))
                };
                top.is_none_or(|top| !real.starts_with(top) || !written.starts_with(top) || leaves(top))
            }
            Place::Unknown(_) => true,
        };
        let may_be_path = |arg: &Arg| {
            arg.text.starts_with('/')
                || self.real_path(arg, &call.scene).is_none_or(|real| self.is_there(&real))
        };
        let is_toolchain = |arg: &Arg| matches!(arg.origin(), Some(Origin::Toolchain { .. }));
        matches!(call.parsed.operands.as_slice(), [(_, a), (_, b)]
            if may_be_path(a) && may_be_path(b) && [a, b].into_iter().any(|arg| is_toolchain(arg) || is_apart(arg)))
    }

    /// Tells whether a file is among those that `pathspecs` take. With none, that is every file.
    pub(super) fn taken_by(&self, pathspecs: &[&Arg], scene: &Scene) -> impl Fn(&Path) -> bool + use<> {
        let real = |arg: &Arg| self.real_path(arg, scene);
        let is_plain = |arg: &&&Arg| arg.is_known() && !split_magic(&arg.text).0.contains(['/', ',']);
        let skipped: Vec<PathBuf> = pathspecs
            .iter()
            .filter(is_plain)
            .filter_map(|arg| {
                let path = real(&Arg::known(left_out(&arg.text)?))?;
                (!arg.text.ends_with('/') || self.paths.is_folder(&path)).then_some(path)
            })
            .collect();
        // One that is not known may be any path.
        let taken: Vec<(Option<PathBuf>, Option<String>)> = pathspecs
            .iter()
            .filter(|arg| left_out(&arg.text).is_none())
            .map(|arg| self.pathspec(arg, scene))
            .map(|Pathspec { root, name }| (real(&root), name))
            .collect();
        move |file| {
            let takes = |(root, name): &(Option<PathBuf>, Option<String>)| {
                root.as_ref().is_none_or(|root| file.starts_with(root))
                    && name
                        .as_ref()
                        .is_none_or(|name| file.iter().any(|own| wildcard(name, &own.to_string_lossy())))
            };
            (taken.is_empty() || taken.iter().any(takes))
                && !skipped.iter().any(|folder| file.starts_with(folder))
        }
    }

    /// A git command's operands, as its revisions and its pathspecs.
    pub(super) fn revisions_and_pathspecs<'c>(
        &self,
        call: &SurveyedCommand<'c>,
    ) -> (Vec<&'c Arg>, Vec<&'c Arg>) {
        let operands = &call.parsed.operands;
        let has_pattern = call.profile.patches == Some(Patches::Searched)
            && !["-e", "-f"].iter().any(|flag| call.parsed.has(flag));
        let mut dashes = call.parsed.flags.iter().find(|flag| flag.name == "--").map(|flag| flag.last);
        // A `--` before the pattern only ends the flags.
        if has_pattern && operands.first().zip(dashes).is_some_and(|((at, _), end)| end < *at) {
            dashes = operands.iter().skip(1).find(|(_, arg)| arg.is("--")).map(|(at, _)| *at);
        }
        let is_revision = |at: usize, arg: &Arg| match dashes {
            Some(end) => at < end,
            None if !arg.is_fixed()
                || arg.is_name()
                || arg.text.contains("@{")
                || arg.text.contains("^{") =>
            {
                true
            }
            None => {
                let root = self.pathspec(arg, &call.scene).root;
                self.real_path(&root, &call.scene).is_some_and(|real| !self.is_there(&real))
            }
        };
        let (mut revisions, mut pathspecs) = (Vec::new(), Vec::new());
        // The verbose diff of `git status` is of all files, whichever it is given.
        if call.parsed.path.last().is_some_and(|known| known.key == "git status") {
            return (revisions, pathspecs);
        }
        for (at, arg) in operands.iter().skip(usize::from(has_pattern)).filter(|(at, _)| Some(*at) != dashes)
        {
            let may_be_revision = is_revision(*at, arg);
            revisions.extend(may_be_revision.then_some(arg));
            let may_be_either = dashes.is_none() && !arg.is_fixed() && !arg.is_name();
            pathspecs.extend((!may_be_revision || may_be_either).then_some(arg));
        }
        (revisions, pathspecs)
    }

    /// After `git add -A`, the same line's `git diff --cached` prints files that git does not track yet.
    pub(super) fn newly_staged(&mut self, call: &mut SurveyedCommand) -> Result<(), Limit> {
        let key = call.parsed.path.last().map(|known| known.key);
        // The sandbox keeps git from reading them.
        if self.settings.sandbox.enabled || call.scene.guessed {
            return Ok(());
        }
        if key == Some("git add") && !call.parsed.has("-u") && !call.parsed.has("-n") {
            let sweep = Sweep::of(if call.parsed.has("-f") { Reach::Deep } else { Reach::Unignored });
            let sweep = Sweep { by_git: true, ..sweep };
            let pathspecs: Vec<&Arg> = call.parsed.operands.iter().map(|(_, arg)| arg).collect();
            let (roots, sweep) = self.listed_by(&pathspecs, sweep, &call.scene);
            let top = call.scene.folder.as_deref().and_then(|folder| self.top_of(folder)).map(Path::to_owned);
            let mut places: Vec<PathBuf> =
                roots.iter().filter_map(|root| self.real_path(root, &call.scene)).collect();
            places.extend(top.filter(|_| roots.is_empty() || places.len() < roots.len()));
            self.staged.extend(places.into_iter().map(|place| (place, sweep.clone())));
        } else if call.profile.patches.is_some()
            || call.profile.prints == Prints::Edits
            || key == Some("git grep")
        {
            for (place, sweep) in std::mem::take(&mut self.staged) {
                self.file(call, &Arg::known(place.to_string_lossy()), Access::Read, Some(sweep))?;
            }
        }
        Ok(())
    }

    /// The tracked credential files whose edits the command prints, as `git diff` does.
    pub(super) fn edited_credentials(&self, call: &SurveyedCommand) -> Vec<Use> {
        let disk = self.paths.facts.disk;
        let Some(top) = call.scene.folder.as_deref().and_then(|folder| self.top_of(folder)) else {
            return Vec::new();
        };
        let is_taken = self.taken_by(&self.revisions_and_pathspecs(call).1, &call.scene);
        let is_shown = |file: &PathBuf| {
            is_worth_reading(file) && is_taken(file) && disk.is_edited(file) && holds_credentials(file, disk)
        };
        let files = disk.tracked_in(top).into_iter().flatten().map(|(file, _)| file);
        files.filter(is_shown).map(|file| (Role::Read, Arg::known(file.to_string_lossy()), None)).collect()
    }
}
