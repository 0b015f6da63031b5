//! The names that `cp`, `mv`, `ln` and `rsync` make.

use std::path::Path;

use super::command::SurveyedCommand;
use super::uses::Use;
use super::{Limit, Survey};
use crate::act::{Access, By, Place, Sweep, Transfer};
use crate::arg::Arg;
use crate::catalogue::{Dialect, Reach, Role};
use crate::indirect;

impl Survey<'_> {
    /// Copying into a folder writes each source's name there.
    pub(super) fn destination(
        &mut self,
        call: &mut SurveyedCommand,
        arg: &Arg,
        all: &[Use],
        deep: bool,
    ) -> Result<(), Limit> {
        let sweep = deep.then(|| Sweep::of(Reach::Deep));
        let mirrors = call.dialect() == Some(Dialect::Mirror) && call.parsed.has("--delete");
        let access = if mirrors { Access::Delete } else { Access::Write };
        let is_folder = arg.text.ends_with('/')
            || self.real_path(arg, &call.scene).is_some_and(|real| self.paths.is_folder(&real));
        let is_source = |(role, source, at): &&Use| {
            matches!(role, Role::Read | Role::Move | Role::Link | Role::Copy)
                && at.is_some()
                && !std::ptr::eq(source, arg)
        };
        let mut sources = all.iter().filter(is_source).map(|(_, source, _)| source).peekable();
        if !is_folder || !arg.is_known() || sources.peek().is_none() {
            sources.filter(|_| deep).try_for_each(|source| self.note_transfer(call, source, arg))?;
            return self.file(call, arg, access, sweep);
        }
        for source in sources {
            let name = Path::new(&source.text).file_name().and_then(|name| name.to_str());
            // BSD cp and rsync copy what is in `dir/`, and not the folder itself.
            let contents = !call.summary.moves && source.text.ends_with(['/', '.']);
            let inside = name.filter(|_| source.is_known() && !contents);
            let inside = inside.map(|name| Arg::known(format!("{}/{name}", arg.text)));
            if deep {
                self.note_transfer(call, source, inside.as_ref().unwrap_or(arg))?;
            }
            match inside {
                Some(inside) => self.file(call, &inside, access, sweep.clone())?,
                None => self.file(call, arg, access, Some(Sweep::of(Reach::Deep)))?,
            }
        }
        Ok(())
    }

    fn note_transfer(
        &mut self,
        call: &mut SurveyedCommand,
        source: &Arg,
        destination: &Arg,
    ) -> Result<(), Limit> {
        let (folder, follows) = (call.scene.folder.as_deref(), !call.summary.moves);
        let real = |arg: &Arg| match arg.is_known().then(|| self.paths.place(&arg.text, folder, follows))? {
            Place::At { real, .. } => Some(real),
            Place::Unknown(_) => None,
        };
        let transfer = real(source).zip(real(destination)).map(|(from, to)| Transfer { from, to });
        // A copy writes through the links that it meets.
        let mut names_left = indirect::MAX_NAMES;
        let met = transfer
            .iter()
            .filter(|_| follows)
            .flat_map(|copy| indirect::copied_over(copy, self.paths, &mut names_left));
        let links: Vec<_> = met.filter(|(_, kind)| matches!(kind, crate::FileKind::Link(_))).collect();
        self.spend(indirect::MAX_NAMES - names_left)?;
        call.summary.transfers.extend(transfer);
        links.iter().try_for_each(|(link, _)| {
            self.file(call, &Arg::known(link.to_string_lossy()), Access::Write, None)
        })
    }

    /// A link gives its target a new name that later commands of the line could use unseen, so
    /// making one counts as reading and writing the target.
    pub(super) fn link(
        &mut self,
        call: &mut SurveyedCommand,
        target: &Arg,
        all: &[Use],
    ) -> Result<(), Limit> {
        let name = all
            .iter()
            .rfind(|(role, ..)| *role == Role::Dest)
            .and_then(|(_, name, _)| self.real_path(name, &call.scene));
        let mut scene = call.scene.clone();
        if let Some(name) = name.filter(|_| call.parsed.has("-s") && !call.parsed.has("-r")) {
            scene.folder =
                if self.paths.is_folder(&name) { Some(name) } else { name.parent().map(Path::to_owned) };
        }
        for access in [Access::Read, Access::Write] {
            self.touch(target, access, Some(Sweep::of(Reach::Deep)), By::Command(call.id), &scene)?;
        }
        Ok(())
    }
}
