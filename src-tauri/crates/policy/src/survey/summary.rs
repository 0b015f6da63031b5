//! Says in plain words what a command does: "Deletes src/ and all in it".

use crate::FileKind;
use crate::act::{Access, FileUse, Place};
use crate::catalogue::Profile;
use crate::path::Resolver;

/// How many files or hosts a summary names before it counts the rest.
const MAX_NAMED: usize = 3;

#[derive(Debug, Default)]
pub(super) struct Summary {
    lists: Names,
    reads: Names,
    writes: Names,
    deletes: Names,
    pub hosts: Names,
    pub moves: bool,
    pub transfers: Vec<crate::act::Transfer>,
    /// What it reads is a script.
    pub runs: bool,
    /// It starts another command.
    pub starts: bool,
}

#[derive(Debug, Default)]
pub(super) struct Names {
    first: Vec<String>,
    has_folder: bool,
    more: usize,
}

impl Names {
    pub fn push(&mut self, name: String) {
        if self.first.len() >= MAX_NAMED {
            self.more += 1;
        } else if !self.first.contains(&name) {
            self.first.push(name);
        }
    }

    fn text(&self) -> Option<String> {
        let (last, others) = self.first.split_last()?;
        Some(match (others.join(", "), self.more) {
            (others, 0) if others.is_empty() => last.clone(),
            (others, 0) => format!("{others} and {last}"),
            (others, more) => format!("{others}, {last} and {more} more"),
        })
    }
}

impl Summary {
    pub fn file(&mut self, touch: &FileUse, paths: &Resolver) {
        let name = match &touch.place {
            Place::At { real, .. } => paths.name(real),
            Place::Unknown(text) => text.clone(),
        };
        let name = paths.with_numbers(name);
        let is_folder = touch.real().is_some_and(|real| paths.entry(real) == FileKind::Folder);
        self.reads.has_folder |= is_folder && touch.access == Access::Read;
        match (touch.access, &touch.sweep) {
            (Access::List | Access::Enter, _) => self.lists.push(name),
            (Access::Read | Access::MayRead, _) => self.reads.push(name),
            (Access::Write | Access::MayWrite, _) => self.writes.push(name),
            (Access::Delete, Some(sweep)) if sweep.file_links => {
                self.deletes.push(format!("what it finds in {name}"))
            }
            (Access::Delete, Some(_)) if is_folder && !self.moves => {
                self.deletes.push(format!("{name} and all in it"))
            }
            (Access::Delete, _) => self.deletes.push(name),
        }
    }

    /// `None` if there is nothing to say but the command's name.
    pub fn text(&self, profile: &Profile) -> Option<String> {
        let (reads, writes, deletes, hosts) =
            (self.reads.text(), self.writes.text(), self.deletes.text(), self.hosts.text());
        let fill = |text: String, (slot, names): (&str, &Option<String>)| match text.contains(slot) {
            true => Some(text.replace(slot, names.as_ref()?)),
            false => Some(text),
        };
        let lists = self.lists.text();
        let slots = [("{reads}", &reads), ("{writes}", &writes), ("{lists}", &lists)];
        let says = profile.says.and_then(|says| slots.into_iter().try_fold(says.to_owned(), fill));
        Some(match (says, reads, writes, deletes, hosts) {
            (_, Some(folder), ..) if self.runs && self.reads.has_folder => {
                format!("Runs the code in {folder}")
            }
            (_, Some(script), ..) if self.runs => format!("Runs the script {script}"),
            (_, Some(files), _, _, Some(hosts)) => format!("Sends {files} to {hosts}"),
            (Some(says), _, _, _, Some(hosts)) => format!("{says} ({hosts})"),
            (Some(says), ..) => says,
            (_, _, Some(files), _, Some(hosts)) => format!("Downloads from {hosts} to {files}"),
            (.., Some(hosts)) => format!("Connects to {hosts}"),
            (_, _, Some(to), Some(from), _) if self.moves => format!("Moves {from} to {to}"),
            (_, _, _, Some(files), _) => format!("Deletes {files}"),
            (_, Some(from), Some(to), ..) => format!("Reads {from} and writes {to}"),
            (_, _, Some(files), ..) => format!("Changes {files}"),
            (_, Some(files), ..) if !self.starts => format!("Reads {files}"),
            _ => format!("Looks at {}", lists?),
        })
    }
}
