//! The files that a command's arguments name.

use std::path::{Path, PathBuf};

use super::command::SurveyedCommand;
use super::hosts::{is_remote, sent_file};
use super::uses::Use;
use super::{Limit, MAX_FILES, Scene, Survey};
use crate::FileKind;
use crate::act::{Access, Act, By, Effect, FileUse, Place, Sweep};
use crate::arg::{Arg, Origin, Value};
use crate::catalogue::{Class, Dialect, Raised, RaisedBy, Reach, Role};
use crate::guard::Guard;
use crate::path::{MAX_PATH_LENGTH, escape};
use crate::places::BUILD_OUTPUT;
use crate::secret::{Evidence, evidence, is_only_source};
use crate::standing::Doubt;

const SCRIPT_EXTENSIONS: &[&str] = &[
    "sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "rb", "pl", "php", "lua", "ps1", "sql", "go", "java",
];

const FILE_TESTS: &str = "-e -f -d -r -w -x -s -L -h";

fn is_code(path: &Path) -> bool {
    path.extension().is_some_and(|extension| SCRIPT_EXTENSIONS.iter().any(|known| extension == *known))
}

/// `u+s`, or a number with the set-user-id or the set-group-id bit.
fn may_run_as_owner(mode: &Arg) -> bool {
    let has_bit = |digits: &str| u32::from_str_radix(digits, 8).is_ok_and(|bits| bits & 0o6000 != 0);
    let sets = |clause: &str| clause.split_once(['+', '=']).is_some_and(|(_, set)| set.contains('s'));
    !mode.is_fixed()
        || mode.text.split(',').any(sets)
        || mode.text.split(|c: char| !c.is_ascii_digit()).any(has_bit)
}

/// Using these touches nothing.
fn is_stream(text: &str) -> bool {
    const STREAMS: &[&str] = &[
        "/dev/null",
        "/dev/stdin",
        "/dev/stdout",
        "/dev/stderr",
        "/dev/zero",
        "/dev/random",
        "/dev/urandom",
    ];
    STREAMS.contains(&text)
        || text.strip_prefix("/dev/fd/").is_some_and(|number| number.parse::<u32>().is_ok())
}

impl Survey<'_> {
    pub(super) fn real_path(&self, arg: &Arg, scene: &Scene) -> Option<PathBuf> {
        match self.places(arg, true, scene).as_slice() {
            [(Place::At { real, .. }, None)] => Some(real.clone()),
            _ => None,
        }
    }

    /// The sandbox hides the person's own folders, so there `[ -d ../lib ]` would be false with no word of why.
    pub(super) fn tested_files(&mut self, call: &SurveyedCommand) -> Result<(), Limit> {
        if !self.settings.sandbox.enabled || call.dialect() != Some(Dialect::Test) {
            return Ok(());
        }
        for pair in call.words.windows(2) {
            let [flag, word] = pair else { continue };
            let is_hidden = |real: PathBuf| {
                self.paths.is_personal(&real)
                    && !self.boundary.holds_to_read(&real)
                    && self.paths.entry(&real) != FileKind::Missing
            };
            if FILE_TESTS.split(' ').any(|test| flag.is(test))
                && self.real_path(word, &call.scene).is_some_and(is_hidden)
            {
                self.touch(word, Access::MayRead, None, By::Command(call.id), &call.scene)?;
            }
        }
        Ok(())
    }

    /// Each place that `arg` may be. One that stands for a listing of a folder has its sweep.
    fn places(&self, arg: &Arg, follow: bool, scene: &Scene) -> Vec<(Place, Option<Sweep>)> {
        let folder = scene.folder.as_deref();
        let place = |text: &str| (self.paths.place(text, folder, follow), None);
        let unknown = || vec![(Place::Unknown(arg.text.clone()), None)];
        match &arg.value {
            Value::Open { known: 0, origin: Origin::Listed(listing), .. }
                if folder == Some(&listing.folder) =>
            {
                let has_blank =
                    |root: &String| root.contains(|c: char| c.is_whitespace() || "'\"\\".contains(c));
                if listing.sweep.splits_in.is_some() && listing.roots.iter().any(has_blank) {
                    return unknown();
                }
                let root =
                    |root: &String| (self.paths.place(root, folder, true), Some(listing.sweep.clone()));
                listing.roots.iter().map(root).collect()
            }
            Value::Open { known: 0, origin: Origin::Match(glob, suffix), .. } => {
                match self.paths.expand(glob, folder) {
                    Some(found) if found.is_empty() => vec![place(&format!("{glob}{suffix}"))],
                    Some(found) => found.iter().map(|path| place(&format!("{path}{suffix}"))).collect(),
                    None => unknown(),
                }
            }
            Value::Open { known: 0, origin: Origin::Toolchain { folder: usual, rest }, splits } => {
                let inside = self.paths.expand(&format!("{}{rest}", escape(usual)), folder);
                // Where the tool is missing the rest is a path by itself, and an unquoted nothing is no word.
                let alone = match rest.as_str() {
                    "" => Some(splits.then(|| ".".to_owned()).into_iter().collect()),
                    rest => self.paths.expand(rest, folder),
                };
                let Some((inside, alone)) = inside.zip(alone) else { return unknown() };
                let is_there = |path: &&String| {
                    self.real_path(&Arg::known(*path), scene)
                        .is_none_or(|real| self.paths.entry(&real) != FileKind::Missing)
                };
                let inside = if inside.is_empty() { vec![format!("{usual}{rest}")] } else { inside };
                inside.iter().chain(alone.iter().filter(is_there)).map(|path| place(path)).collect()
            }
            Value::Open { .. } => unknown(),
            Value::Numbered(written) => {
                self.paths.note_numbered(&arg.text, written);
                vec![place(&arg.text)]
            }
            Value::Known | Value::Glob(_) | Value::Everything => vec![place(&arg.text)],
        }
    }

    pub(super) fn touch(
        &mut self,
        arg: &Arg,
        access: Access,
        sweep: Option<Sweep>,
        by: By,
        scene: &Scene,
    ) -> Result<(), Limit> {
        if arg.is_known() && is_stream(&arg.text) {
            // On Linux, `echo 3<file >/dev/fd/3` opens the file again, to write it.
            let is_descriptor = arg.text.starts_with("/dev/fd/") || arg.text.starts_with("/dev/std");
            if access == Access::Write && is_descriptor && self.reads_by_redirect {
                self.push(
                    Effect::File(FileUse { place: Place::Unknown(arg.text.clone()), access, sweep, by }),
                    scene,
                );
            }
            return Ok(());
        }
        for (mut place, listed) in self.places(arg, access != Access::Delete, scene) {
            self.spend([&listed, &sweep].into_iter().flatten().map(Sweep::size).sum())?;
            self.files += usize::from(!scene.guessed);
            if self.files > MAX_FILES {
                return Err(Limit::Files);
            }
            let mut sweep = match (listed, sweep.clone()) {
                // What is listed may be a folder, which a deep read then goes into.
                (Some(listed), Some(deep)) if access == Access::Read && !deep.file_links => {
                    // A search opens a path that it is given, though it is hidden, ignored or a link.
                    let depth = listed.depth.filter(|_| !listed.include.is_empty());
                    let given = Sweep { folder_links: true, depth, splits_in: None, ..listed.clone() };
                    if matches!(&place, Place::At { real, .. } if self.paths.is_folder(real)) {
                        self.push(
                            Effect::File(FileUse { place: place.clone(), access, sweep: Some(given), by }),
                            scene,
                        );
                    }
                    Some(Sweep { splits_in: listed.splits_in, ..deep })
                }
                (Some(listed), Some(_)) => Some(Sweep { depth: None, ..listed }),
                (listed, own) => listed.or(own),
            };
            if let Place::At { real, written } = &mut place {
                let takes_all = arg.value == Value::Everything && access == Access::Delete && sweep.is_some();
                if let Some(folder) = takes_all.then(|| self.home_or_above(arg, scene)).flatten() {
                    (*written, *real) = (folder.clone(), folder);
                }
                sweep = sweep.filter(|_| self.paths.entry(real) != FileKind::File);
                if access == Access::Write {
                    self.paths.note_made(real);
                }
            }
            self.push(Effect::File(FileUse { place, access, sweep, by }), scene);
        }
        Ok(())
    }

    /// The folder that holds the name `arg`, if that is the home folder or one above it. It is not the parent of
    /// where a link of that name leads.
    fn home_or_above(&self, arg: &Arg, scene: &Scene) -> Option<PathBuf> {
        let name = arg.text.trim_end_matches('/');
        let Place::At { real, .. } = self.paths.place(name, scene.folder.as_deref(), false) else {
            return None;
        };
        real.parent().filter(|parent| self.paths.within(self.paths.facts.home, parent)).map(Path::to_owned)
    }

    pub(super) fn file(
        &mut self,
        call: &mut SurveyedCommand,
        arg: &Arg,
        access: Access,
        sweep: Option<Sweep>,
    ) -> Result<(), Limit> {
        let first = self.acts.len();
        self.touch(arg, access, sweep, By::Command(call.id), &call.scene)?;
        for act in self.acts.iter().skip(first) {
            let Effect::File(touch) = &act.effect else { continue };
            call.summary.file(touch, self.paths);
            let is_work = match &touch.place {
                Place::At { real, .. } => self.boundary.in_project(real) && !self.is_output(real),
                Place::Unknown(_) => true,
            };
            call.destroys |= access == Access::Delete && is_work;
            if access == Access::Delete && touch.sweep.is_some() {
                let is_there = matches!(&touch.place, Place::At { real, .. } if self.paths.is_folder(real));
                if call.profile.reach != Reach::Visible && arg.origin().is_some() {
                    call.profile.doubt(Doubt::DeletesListed);
                } else if is_work && is_there && call.profile.class() == Class::Build {
                    call.profile.doubt(Doubt::EmptiesFolder);
                }
            }
        }
        if access.changes() && self.acts.len() > first {
            call.profile.writes();
        }
        Ok(())
    }

    /// `all` is every argument of the command, and `sweep` what it reaches in a folder.
    pub(super) fn file_or_host(
        &mut self,
        call: &mut SurveyedCommand,
        role: Role,
        arg: &Arg,
        all: &[Use],
        sweep: &Sweep,
    ) -> Result<(), Limit> {
        let deep = (sweep.reach != Reach::Shallow).then(|| sweep.clone());
        let whole = || Some(Sweep::of(Reach::Deep));
        match role {
            // To `tee` and `sort -o` it is a file like any other.
            Role::Write
                if arg.is("-")
                    && call.profile.class() == Class::Read
                    && call.dialect() != Some(Dialect::Tar) =>
            {
                self.file(call, arg, Access::Write, deep)
            }
            Role::Read | Role::Write | Role::Empty | Role::Send | Role::Script if arg.is("-") => Ok(()),
            Role::Cookie if arg.known_start().contains('=') => Ok(()),
            Role::Any | Role::Cookie => self.guess(call, arg),
            Role::Name if self.is_link(arg, &call.scene) => Ok(()),
            Role::Count if arg.is_known() && !arg.is("-") => self.file(call, arg, Access::Read, None),
            Role::List | Role::Name | Role::Count => {
                self.file(call, arg, Access::List, deep.filter(|sweep| sweep.reach == Reach::Links))
            }
            Role::Read => self.file(call, arg, Access::Read, deep),
            Role::Tracked => self.tracked(call, arg, deep),
            Role::Member => {
                Self::member(call, arg);
                Ok(())
            }
            Role::Write => self.file(call, arg, Access::Write, deep),
            Role::Edit => {
                self.touch(arg, Access::MayRead, None, By::Command(call.id), &call.scene)?;
                self.file(call, arg, Access::Write, deep)
            }
            Role::Restore => self.file(call, arg, Access::Write, Some(Sweep::of(Reach::Visible))),
            Role::Mount => self.mount(call, arg),
            Role::Fill => self.file(call, arg, Access::Write, whole()),
            Role::Empty => {
                if self.is_work_folder(arg, call) {
                    call.profile.doubt(Doubt::EmptiesFolder);
                }
                self.file(call, arg, Access::Write, whole())
            }
            Role::Mode if may_run_as_owner(arg) => {
                call.profile.doubt(Doubt::RunsAsOwner);
                Ok(())
            }
            // GNU's sed takes it as a pattern for a whole path.
            Role::Suffix if !arg.is_fixed() || arg.text.contains(['/', '*']) => {
                call.profile.doubt(Doubt::Argument(arg.text.clone()));
                Ok(())
            }
            Role::Wipe => {
                call.destroys |= self.real_path(arg, &call.scene).is_none_or(|real| {
                    self.boundary.in_project(&real) && self.paths.entry(&real) == FileKind::File
                });
                self.file(call, arg, Access::Write, None)
            }
            Role::Delete => self.file(call, arg, Access::Delete, deep),
            Role::Move => {
                call.summary.moves = true;
                let destroys = call.destroys;
                self.touch(arg, Access::Read, None, By::Command(call.id), &call.scene)?;
                self.file(call, arg, Access::Delete, whole())?;
                call.destroys = destroys;
                Ok(())
            }
            Role::Link => self.link(call, arg, all),
            Role::Dest if call.summary.moves && is_stream(&arg.text) => {
                call.profile.doubt(Doubt::MovesOntoDevice);
                call.destroys = true;
                Ok(())
            }
            Role::Dest => self.destination(call, arg, all, deep.is_some() || call.summary.moves),
            Role::Copy if is_remote(&arg.text) => self.file_or_host(call, Role::Url, arg, all, sweep),
            Role::Copy
                if all
                    .iter()
                    .rfind(|(role, ..)| *role == Role::Copy)
                    .is_some_and(|(_, last, _)| std::ptr::eq(last, arg)) =>
            {
                self.destination(call, arg, all, deep.is_some())
            }
            Role::Copy if call.parsed.has("--remove-source-files") => {
                self.file(call, arg, Access::Read, deep.clone())?;
                self.file(call, arg, Access::Delete, deep)
            }
            Role::Copy => self.file(call, arg, Access::Read, deep),
            Role::Url | Role::Download | Role::Repository | Role::Image => self.remote(call, role, arg),
            Role::Send => self.file(call, arg, Access::Read, whole()),
            Role::Data => match sent_file(arg) {
                Some(file) => self.file_or_host(call, Role::Send, &file, all, sweep),
                None => Ok(()),
            },
            _ => Ok(()),
        }
    }

    pub(super) fn is_output(&self, real: &Path) -> bool {
        Path::new(&self.paths.show(real)).iter().any(|name| BUILD_OUTPUT.iter().any(|output| name == *output))
    }

    /// Whether it is a link in the project.
    fn is_link(&self, arg: &Arg, scene: &Scene) -> bool {
        matches!(self.places(arg, false, scene).as_slice(), [(Place::At { real, .. }, None)]
            if self.boundary.in_project(real) && matches!(self.paths.entry(real), FileKind::Link(_)))
    }

    /// `echo ../*` lists a folder as `ls` does, and so does `echo "$f"` in a loop over that glob.
    pub(super) fn globbed_folders(&mut self, call: &SurveyedCommand, written: &[Arg]) -> Result<(), Limit> {
        for word in written {
            let found: Vec<String> = match (&word.value, word.origin()) {
                (Value::Glob(_), _) => {
                    let found = self.expand(std::slice::from_ref(word), &call.scene);
                    found.iter().map(|found| found.text.clone()).collect()
                }
                (_, Some(Origin::Match(glob, _))) => self.paths.expand(glob, None).unwrap_or_default(),
                _ => continue,
            };
            for found in found {
                if let Some((folder, _)) = found.trim_end_matches('/').rsplit_once('/') {
                    let folder = Arg::known(format!("{folder}/"));
                    self.touch(&folder, Access::List, None, By::Command(call.id), &call.scene)?;
                }
            }
        }
        Ok(())
    }

    /// A file in an archive, of which only the name is known.
    fn member(call: &mut SurveyedCommand, arg: &Arg) {
        let name = arg.text.rsplit('/').next().unwrap_or_default();
        if evidence(name) > Some(Evidence::Possible) {
            call.profile.guards.push(Raised { guard: Guard::Credentials, by: RaisedBy::Path });
        }
        // tar takes all that is in a folder.
        let may_be_folder = call.dialect() == Some(Dialect::Tar) && Path::new(name).extension().is_none();
        let is_source = is_only_source(&[name.to_owned()]);
        if !arg.is_known() || may_be_folder || (name.contains(['*', '?', '[', '\\']) && !is_source) {
            call.profile.doubt(Doubt::Argument(arg.text.clone()));
        }
    }

    /// `folder:place`, or `type=bind,source=folder,target=place`.
    fn mount(&mut self, call: &mut SurveyedCommand, arg: &Arg) -> Result<(), Limit> {
        let source = arg
            .text
            .split(',')
            .find_map(|field| field.strip_prefix("source=").or(field.strip_prefix("src=")));
        let folder = source.or(arg.text.split_once(':').map(|(folder, _)| folder));
        let Some(folder) = folder.filter(|folder| folder.starts_with(['/', '.'])).map(Arg::known) else {
            return Ok(());
        };
        self.touch(&folder, Access::MayWrite, None, By::Command(call.id), &call.scene)?;
        self.file(call, &folder, Access::Read, Some(Sweep::of(Reach::Deep)))
    }

    /// An argument that may be a path or a URL. It counts only if a guard or a rule would stop it.
    pub(super) fn guess(&mut self, call: &mut SurveyedCommand, arg: &Arg) -> Result<(), Limit> {
        let is_url = |arg: &Arg| {
            arg.text
                .split_once("://")
                .is_some_and(|(scheme, _)| scheme.chars().all(|c| c.is_ascii_alphabetic() || c == '+'))
        };
        let name =
            arg.known_start().split_once('=').map(|(name, _)| name).filter(|name| !name.contains(['/', ' ']));
        let skipped = name.map_or(0, |name| name.len() + 1);
        let arg = &arg.after(
            skipped + usize::from(arg.known_start().get(skipped..).is_some_and(|rest| rest.starts_with('@'))),
        );
        if is_url(arg) && !arg.text.contains(' ') {
            self.visit(arg, true, &call.scene);
            if matches!(call.profile.class(), Class::Build | Class::Read) {
                call.profile.doubt(Doubt::NamesHost);
            }
        } else if !arg.text.is_empty() && arg.text.len() < MAX_PATH_LENGTH && !arg.text.contains('\n') {
            let access =
                if call.profile.class() == Class::Other { Access::MayWrite } else { Access::MayRead };
            let first = self.acts.len();
            self.touch(arg, access, None, By::Command(call.id), &call.scene)?;
            self.remember_scripts(first, is_code);
            // A folder that the person has opened is for data: a build tool would run the code in it.
            let runs_code = call.profile.class() == Class::Build && !call.summary.runs && !call.is_script;
            let is_foreign = |real: &Path| {
                !self.boundary.holds(real) || (runs_code && is_code(real) && !self.boundary.in_project(real))
            };
            let strays = |act: &Act| matches!(&act.effect, Effect::File(FileUse { place: Place::At { real, .. }, .. }) if is_foreign(real));
            if call.profile.class() != Class::Nothing && self.acts.iter().skip(first).any(strays) {
                call.profile.doubt(Doubt::NamesOutside(arg.text.clone()));
            }
        }
        Ok(())
    }
}
