//! `cd`, `pushd` and `popd`. Paths are followed as bash does by default: by name, not through links.

use std::mem;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use super::Walker;
use super::builtin::Options;
use super::state::{Folders, distinct};
use crate::{Limit, MAX_NESTING, Word};

/// No system has a longer path.
const MAX_PATH_LENGTH: usize = 4096;

impl Walker<'_> {
    pub fn move_folder(&mut self, builtin: &str, arguments: &[Word]) -> Result<(), Limit> {
        let before = self.state.clone();
        let options = Options::read(arguments, "");
        let plain = options.letters.chars().all(|letter| letter == 'L' && builtin == "cd");
        let mut pushed = Vec::clone(&before.pushed);
        let (folders, exist) = match (builtin, options.operands) {
            ("dirs", _) => {
                if !arguments.is_empty() {
                    self.state.pushed = Rc::default();
                }
                return Ok(());
            }
            ("cd", []) if plain => self.destination(self.lookup("HOME")?.known_text())?,
            ("cd", [back]) if plain && back.text() == Some("-") => (Rc::clone(&before.previous), true),
            ("cd", [target]) if plain => self.destination(target.text())?,
            ("pushd", [target])
                if plain && target.text().is_some_and(|text| !text.starts_with(['+', '-'])) =>
            {
                pushed.push(Rc::clone(&before.folders));
                self.destination(target.text())?
            }
            ("popd", []) if plain => (pushed.pop().unwrap_or_default(), true),
            _ => {
                pushed.clear();
                (Folders::default(), false)
            }
        };
        if pushed.len() > MAX_NESTING {
            pushed.clear();
        }
        let sure = exist && !folders.is_empty() && !self.folders_may_vanish;
        self.spend(folders.iter().map(|folder| folder.as_os_str().len()).sum())?;
        self.state.previous = mem::replace(&mut self.state.folders, folders);
        if self.state.folders.is_empty() {
            self.state.previous = Folders::default();
        }
        self.state.pushed = Rc::new(pushed);
        self.forget_matches()?;
        self.failed = Some(if sure { before.unreached() } else { before });
        Ok(())
    }

    fn forget_matches(&mut self) -> Result<(), Limit> {
        for (name, variable) in Rc::clone(&self.state.variables).iter() {
            self.spend(variable.value.weight() / 8)?;
            if let Some(value) = variable.value.after_moving() {
                self.change(name, |variable| variable.value = value)?;
            }
        }
        self.spend(self.state.arguments.weight() / 8)?;
        if let Some(arguments) = self.state.arguments.after_moving() {
            self.state.arguments = Rc::new(arguments);
        }
        Ok(())
    }

    /// Where `cd target` leads, and whether those folders all exist.
    fn destination(&self, target: Option<&str>) -> Result<(Folders, bool), Limit> {
        let unknown = Ok((Folders::default(), false));
        let Some(target) = target.filter(|target| target.len() < MAX_PATH_LENGTH && !target.starts_with('+'))
        else {
            return unknown;
        };
        let target = Path::new(target);
        let searched = matches!(target.components().next(), Some(Component::Normal(_)) | None);
        if searched && !(self.is_untouched("CDPATH") && self.is_untouched("cdpath")) {
            return unknown;
        }
        let root = [PathBuf::from("/")];
        let starts = if target.is_absolute() { &root } else { &*self.state.folders };
        let climbs = target.components().filter(|component| *component == Component::ParentDir).count();
        let mut exist = true;
        let mut folders = Vec::new();
        for start in starts {
            let written = start.join(target);
            self.spend(written.as_os_str().len() * (1 + climbs))?;
            let folder = by_name(&written);
            let found = (self.start.is_folder)(&folder);
            let found_through_links = if climbs > 0 { (self.start.is_folder)(&written) } else { found };
            // When the path by name leads nowhere, bash follows `..` through links instead.
            if (found_through_links && !found) || folder.as_os_str().len() >= MAX_PATH_LENGTH {
                return unknown;
            }
            // A shell refuses `cd missing/../src`.
            let mut climbed = target.ancestors().filter(|step| step.ends_with("..")).filter_map(Path::parent);
            exist &= climbed.all(|left| (self.start.is_folder)(&by_name(&start.join(left))))
                && found
                && (found_through_links || target.components().all(|it| it == Component::ParentDir));
            folders.push(folder);
        }
        Ok((distinct(folders.into_iter()), exist))
    }
}

fn by_name(path: &Path) -> PathBuf {
    let mut folder = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(folder.pop()),
            Component::CurDir => {}
            other => folder.push(other),
        }
    }
    folder
}
