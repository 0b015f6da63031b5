//! The files and hosts that a command's arguments name.

use std::path::{Path, PathBuf};

use super::command::Call;
use super::uses::Use;
use super::{Limit, MOST_FILES, Scene, Survey};
use crate::Entry;
use crate::act::{Access, By, Deed, Place, Sweep, Touch, Visit};
use crate::arg::{Arg, Origin, Value};
use crate::catalogue::{Class, Reach, Role, Suggest};
use crate::path::LONGEST_PATH;
use crate::pattern::Address;
use crate::places::BUILD_OUTPUT;

const SCRIPT_EXTENSIONS: &[&str] =
    &["sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "rb", "pl", "php", "lua", "ps1", "sql"];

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

/// `host:path`, as scp, rsync and git read it.
fn is_remote(text: &str) -> bool {
    text.split_once(':').is_some_and(|(host, _)| !host.is_empty() && !host.contains('/'))
}

impl Survey<'_> {
    pub(super) fn real_path(&self, arg: &Arg, scene: &Scene) -> Option<PathBuf> {
        match self.places(arg, true, scene).as_slice() {
            [(Place::At { real, .. }, None)] => Some(real.clone()),
            _ => None,
        }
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
            Value::Open { known: 0, origin: Origin::Temp, .. } => vec![place(&format!("/tmp/{}", arg.text))],
            Value::Open { .. } => unknown(),
            Value::Known | Value::Numbered | Value::Glob(_) | Value::Everything => vec![place(&arg.text)],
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
            return Ok(());
        }
        for (mut place, listed) in self.places(arg, access != Access::Delete, scene) {
            self.files += 1;
            if self.files > MOST_FILES {
                return Err(Limit::Files);
            }
            let mut sweep = match (listed, sweep.clone()) {
                // What is listed may be a folder, which a deep read then goes into.
                (Some(_), Some(deep)) if access == Access::Read => Some(deep),
                (listed, own) => listed.or(own),
            };
            if let Place::At { real, written } = &mut place {
                let parent = real.parent().filter(|parent| self.paths.within(self.paths.facts.home, parent));
                if let Some(parent) = parent
                    .filter(|_| arg.value == Value::Everything && access == Access::Delete && sweep.is_some())
                {
                    (*written, *real) = (parent.to_owned(), parent.to_owned());
                }
                sweep = sweep.filter(|_| self.paths.entry(real) != Entry::File);
                self.plants_flag |= access == Access::Write
                    && real.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"-"));
            }
            self.push(Deed::Touch(Touch { place, access, sweep, by }), scene);
        }
        Ok(())
    }

    pub(super) fn visit(&mut self, arg: &Arg, by_command: bool, scene: &Scene) -> Option<String> {
        let start = arg.known_start();
        let authority = start.split_once("://").map_or(start, |(_, rest)| rest);
        let host = authority.split(['/', '?', '#']).next().unwrap_or_default();
        // curl takes `{a,b}` as a choice, and a backslash as part of the user's name.
        let whole = (arg.is_known() || host.len() < authority.len())
            && !host.contains(['{', '\\'])
            && !arg.splits_freely();
        let address = whole.then(|| Address::typed(start)).flatten();
        let host = address.as_ref().map(|address| address.host.clone());
        self.push(
            Deed::Visit(Visit { text: arg.text.clone(), address, ambiguous: false, by_command }),
            scene,
        );
        host
    }

    pub(super) fn file(
        &mut self,
        call: &mut Call,
        arg: &Arg,
        access: Access,
        sweep: Option<Sweep>,
    ) -> Result<(), Limit> {
        let first = self.acts.len();
        self.touch(arg, access, sweep, By::Command(call.index), &call.scene)?;
        for act in self.acts.iter().skip(first) {
            let Deed::Touch(touch) = &act.deed else { continue };
            call.told.file(touch, self.paths);
            let is_output = |real: &Path| {
                Path::new(&self.paths.show(real))
                    .iter()
                    .any(|name| BUILD_OUTPUT.iter().any(|output| name == *output))
            };
            let is_work = !matches!(&touch.place, Place::At { real, .. } if is_output(real) || !self.boundary.in_project(real));
            call.destroys |= access == Access::Delete && is_work;
            if access == Access::Delete
                && touch.sweep.is_some()
                && call.profile.reach != Reach::Visible
                && arg.origin().is_some()
            {
                call.profile.demote("It deletes whatever is listed".to_owned());
            }
        }
        if access.changes()
            && matches!(call.profile.class, Class::Read | Class::Nothing)
            && self.acts.len() > first
        {
            call.profile.class = Class::Edit;
            call.profile.suggest = call.profile.suggest.max(Suggest::Exact);
            call.profile.says = None;
        }
        Ok(())
    }

    /// `all` is every argument of the command, and `sweep` what it reaches in a folder.
    pub(super) fn file_or_host(
        &mut self,
        call: &mut Call,
        role: Role,
        arg: &Arg,
        all: &[Use],
        sweep: &Sweep,
    ) -> Result<(), Limit> {
        let deep = (sweep.reach != Reach::Shallow).then(|| sweep.clone());
        let whole = || Some(Sweep::of(Reach::Deep));
        match role {
            Role::Read | Role::Write | Role::Send | Role::Script if arg.is("-") => Ok(()),
            Role::Any => self.guess(call, arg),
            Role::List => self.file(call, arg, Access::List, None),
            Role::Read => self.file(call, arg, Access::Read, deep),
            // git takes no path outside the work tree, but for `diff`, where a flag could hide too.
            Role::Tracked
                if !arg.is_known()
                    && !matches!(arg.origin(), Some(Origin::Listed(_) | Origin::Match(..))) =>
            {
                let path = arg.text.rsplit_once(':').map(|(_, path)| path).filter(|path| !path.contains('$'));
                path.map_or(Ok(()), |path| self.file(call, &Arg::known(path), Access::Read, None))
            }
            Role::Tracked => {
                let path = arg.text.rfind(':').filter(|_| arg.is_known()).map_or(0, |colon| colon + 1);
                let path = arg.after(if arg.text.starts_with(['/', '.']) || arg.text.starts_with(":/") {
                    0
                } else {
                    path
                });
                if arg.text.starts_with([':'])
                    && arg.text.contains(['!', '^', '(', '/'])
                    && !arg.text.contains(".env")
                {
                    return Ok(());
                }
                self.file(call, &path, Access::Read, deep)
            }
            Role::Write => self.file(call, arg, Access::Write, deep),
            Role::Restore => self.file(call, arg, Access::Write, Some(Sweep::of(Reach::Visible))),
            Role::Mount => {
                match arg.text.split_once(':').filter(|(folder, _)| folder.starts_with(['/', '.'])) {
                    Some((folder, _)) => self.file(call, &Arg::known(folder), Access::Read, whole()),
                    None => Ok(()),
                }
            }
            Role::Fill => self.file(call, arg, Access::Write, whole()),
            Role::Wipe => {
                call.destroys |= self.real_path(arg, &call.scene).is_none_or(|real| {
                    self.boundary.in_project(&real) && self.paths.entry(&real) == Entry::File
                });
                self.file(call, arg, Access::Write, None)
            }
            Role::Delete => self.file(call, arg, Access::Delete, deep),
            Role::Move => {
                call.told.moves = true;
                let destroys = call.destroys;
                self.touch(arg, Access::Read, None, By::Command(call.index), &call.scene)?;
                self.file(call, arg, Access::Delete, whole())?;
                call.destroys = destroys;
                Ok(())
            }
            Role::Link => self.link(call, arg, all),
            Role::Dest => self.destination(call, arg, all, deep.is_some() || call.told.moves),
            Role::Copy if is_remote(&arg.text) => self.file_or_host(call, Role::Url, arg, all, sweep),
            Role::Copy
                if all
                    .iter()
                    .rfind(|(role, ..)| *role == Role::Copy)
                    .is_some_and(|(_, last, _)| std::ptr::eq(last, arg)) =>
            {
                self.destination(call, arg, all, deep.is_some())
            }
            Role::Copy => self.file(call, arg, Access::Read, deep),
            Role::Repository if !arg.text.contains("://") && !is_remote(&arg.text) => match arg.is_known() {
                true => self.file(call, arg, Access::List, None),
                false => Ok(()),
            },
            Role::Url | Role::Repository => {
                match arg.text.get(..7).filter(|scheme| scheme.eq_ignore_ascii_case("file://")) {
                    Some(scheme) => self.file(call, &arg.after(scheme.len()), Access::Read, None),
                    None => {
                        let host = self.visit(arg, true, &call.scene);
                        call.told.hosts.push(host.unwrap_or_else(|| arg.text.clone()));
                        if role == Role::Repository {
                            call.profile
                                .demote("It names a host, and not one of the project's remotes".to_owned());
                        }
                        Ok(())
                    }
                }
            }
            Role::Send => self.file(call, arg, Access::Read, whole()),
            Role::Data => {
                // `@file`, `name=@file;type=..`, `name=<file`.
                let text = arg.known_start();
                let marked = text
                    .find(['@', '<'])
                    .filter(|&at| !text.get(..at).unwrap_or_default().contains([' ', '"', '&', ':']));
                let Some(at) = marked.filter(|&at| text.find('=').is_none_or(|equals| equals + 1 >= at))
                else {
                    return Ok(());
                };
                let mut file = arg.after(at + 1);
                file.text.truncate(file.text.find(';').unwrap_or(file.text.len()));
                self.file_or_host(call, Role::Send, &file, all, sweep)
            }
            _ => Ok(()),
        }
    }

    /// An argument that may be a path or a URL. It counts only if a guard or a rule would stop it.
    pub(super) fn guess(&mut self, call: &mut Call, arg: &Arg) -> Result<(), Limit> {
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
            if call.profile.class == Class::Build {
                call.profile.demote("It names a host".to_owned());
            }
        } else if !arg.text.is_empty() && arg.text.len() < LONGEST_PATH && !arg.text.contains('\n') {
            let access = if call.profile.class == Class::Other { Access::MayWrite } else { Access::MayRead };
            let first = self.acts.len();
            self.touch(arg, access, None, By::Command(call.index), &call.scene)?;
            self.remember_scripts(first, |path| {
                path.extension()
                    .is_some_and(|extension| SCRIPT_EXTENSIONS.iter().any(|known| extension == *known))
            });
            let strays = |act: &crate::act::Act| matches!(&act.deed, Deed::Touch(Touch { place: Place::At { real, .. }, .. }) if !self.boundary.holds(real));
            if call.profile.class != Class::Nothing && self.acts.iter().skip(first).any(strays) {
                call.profile.demote(format!("It names {}, which is outside the project", arg.text));
            }
        }
        Ok(())
    }

    /// Copying into a folder writes each source's name there.
    fn destination(&mut self, call: &mut Call, arg: &Arg, all: &[Use], deep: bool) -> Result<(), Limit> {
        let sweep = deep.then(|| Sweep::of(Reach::Deep));
        let is_folder = arg.text.ends_with('/')
            || self.real_path(arg, &call.scene).is_some_and(|real| self.paths.is_folder(&real));
        let is_source = |(role, source, at): &&Use| {
            matches!(role, Role::Read | Role::Move | Role::Link | Role::Copy)
                && at.is_some()
                && !std::ptr::eq(source, arg)
        };
        let mut sources = all.iter().filter(is_source).map(|(_, source, _)| source).peekable();
        if !is_folder || !arg.is_known() || sources.peek().is_none() {
            return self.file(call, arg, Access::Write, sweep);
        }
        for source in sources {
            let name = Path::new(&source.text).file_name().and_then(|name| name.to_str());
            // BSD cp and rsync copy what is in `dir/`, and not the folder itself.
            let contents = !call.told.moves && source.text.ends_with(['/', '.']);
            match name.filter(|_| source.is_known() && !contents) {
                Some(name) => self.file(
                    call,
                    &Arg::known(format!("{}/{name}", arg.text)),
                    Access::Write,
                    sweep.clone(),
                )?,
                None => self.file(call, arg, Access::Write, Some(Sweep::of(Reach::Deep)))?,
            }
        }
        Ok(())
    }

    /// A link gives its target a new name that later commands of the line could use unseen, so
    /// making one counts as reading and writing the target.
    fn link(&mut self, call: &mut Call, target: &Arg, all: &[Use]) -> Result<(), Limit> {
        let name = all
            .iter()
            .find(|(role, ..)| *role == Role::Dest)
            .and_then(|(_, name, _)| self.real_path(name, &call.scene));
        let mut scene = call.scene.clone();
        if let Some(name) = name.filter(|_| call.parsed.has("-s") && !call.parsed.has("-r")) {
            scene.folder =
                if self.paths.is_folder(&name) { Some(name) } else { name.parent().map(Path::to_owned) };
        }
        for access in [Access::Read, Access::Write] {
            self.touch(target, access, Some(Sweep::of(Reach::Deep)), By::Command(call.index), &scene)?;
        }
        Ok(())
    }

    /// The files written from act `first` on hold a download.
    pub(super) fn note_downloads(&mut self, first: usize) {
        let written = self.acts.iter().skip(first).filter_map(|act| match &act.deed {
            Deed::Touch(Touch { place: Place::At { real, .. }, access: Access::Write, .. }) => {
                Some(real.clone())
            }
            _ => None,
        });
        self.downloads.get_or_insert_default().extend(written);
    }

    /// `wget URL` and `curl -O URL` save under the URL's last name.
    pub(super) fn note_saved_under_own_name(&mut self, call: &Call, uses: &[Use]) {
        let names = uses
            .iter()
            .filter(|(role, ..)| *role == Role::Url)
            .filter_map(|(_, url, _)| url.text.rsplit('/').next());
        let paths = names.filter_map(|name| Some(call.scene.folder.as_ref()?.join(name)));
        self.downloads.get_or_insert_default().extend(paths);
    }
}
