//! The things that a call would do, before any of them is judged.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use sayso_shell::Span;

use crate::catalogue::{Raised, Reach, Suggest};
use crate::guard::Guard;
use crate::pattern::{Address, Shape, Spelling};
use crate::permit::Exit;
use crate::standing::Standing;

#[derive(Debug)]
pub(crate) struct Act {
    pub span: Option<Span>,
    /// It only may happen: the words follow a program that could be a wrapper, or could not be
    /// read. It counts only if a guard or a Deny or Ask rule would stop it, and then it asks.
    pub guessed: bool,
    /// It is in the `command` of a tool of unknown meaning, so what would refuse it in a shell still does.
    pub is_spelt_out: bool,
    pub effect: Effect,
}

#[derive(Debug)]
pub(crate) enum Effect {
    Command(Box<Run>),
    File(FileUse),
    Host(HostUse),
    Unreadable {
        text: String,
        summary: String,
        guard: Option<Guard>,
    },
    /// A call of a tool that names no file, host or command.
    Tool,
    /// A shell line with no command in it.
    Nothing,
}

/// Tells the commands of one call apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct CommandId(pub usize);

#[derive(Debug, Default)]
pub(crate) struct Run {
    pub id: CommandId,
    /// As it is saved in a rule: quoted, without harmless dressing.
    pub words: Vec<String>,
    /// As `words`, with `$$` and the like as they were written.
    pub shown: Vec<String>,
    /// What an Allow rule may match: its own spellings, then those of the wrappers around it.
    pub spellings: Vec<Rc<Spelling>>,
    /// What a Deny or Ask rule may match.
    pub shape: Shape,
    /// The name that the list of programs must have. `None` for the shell's own commands.
    pub program: Option<String>,
    pub standing: Standing,
    /// The person has listed it among the commands that only read.
    pub vouched: bool,
    pub guards: Vec<Raised>,
    pub suggest: Suggest,
    /// How many of `words` a suggested pattern keeps.
    pub stem: usize,
    /// The suggestion for the runner around it covers it.
    pub in_runner: bool,
    /// It starts another command, and does nothing else.
    pub only_wraps: bool,
    /// It runs code that is not in its words, so no exact rule can stand for it.
    pub fed: bool,
    /// It has a value that is only known when it runs.
    pub varies: bool,
    /// It deletes or empties something in the project that a build would not make again.
    pub destroys: bool,
    /// It only edits, and each file that it changes is among the acts.
    pub names_its_files: bool,
    /// What it deletes, it has put elsewhere.
    pub moves: bool,
    /// What it moves or copies, and where to.
    pub transfers: Vec<Transfer>,
    /// All that it does is to delete in temporary space that counts as inside.
    pub tidies: bool,
    pub summary: String,
    /// Another command starts it.
    pub is_started: bool,
    /// With the sandbox on: how to take it out of the line, if its program is a word of the line itself.
    pub start: Option<Box<Exit>>,
    /// Its summary only gives its name.
    pub only_named: bool,
}

#[derive(Debug)]
pub(crate) struct Transfer {
    pub from: PathBuf,
    pub to: PathBuf,
}

#[derive(Debug)]
pub(crate) struct FileUse {
    pub place: Place,
    pub access: Access,
    /// Set when it goes into a folder.
    pub sweep: Option<Sweep>,
    pub by: By,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    At {
        /// With every link followed.
        real: PathBuf,
        /// With only `.` and `..` taken out.
        written: PathBuf,
    },
    Unknown(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    /// The command runs in this folder.
    Enter,
    List,
    Read,
    Write,
    Delete,
    /// A program is given this path, and may read it.
    MayRead,
    MayWrite,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum By {
    Command(CommandId),
    Redirect {
        /// It only empties the file.
        empties: bool,
        /// It leaves what the file has.
        appends: bool,
    },
    Tool,
}

/// Which files below a folder are reached.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Sweep {
    pub reach: Reach,
    /// Globs on the file name. Empty for every file.
    pub include: Vec<String>,
    /// The globs of the kinds of file that it is limited to. Empty for every kind.
    pub types: Vec<String>,
    /// The folder that the command is in, and ripgrep's `-g` globs. They take the place of the other globs.
    pub overrides: Option<(PathBuf, Vec<String>)>,
    pub exclude: Vec<String>,
    /// Globs on the names of folders that are not entered.
    pub prune: Vec<String>,
    /// It stands for the paths that a command listed, so a link to a file is followed.
    pub file_links: bool,
    /// The listed paths are searched, so a listed link to a folder is followed too.
    pub folder_links: bool,
    /// Only git's own ignore files count.
    pub by_git: bool,
    /// The listed paths may be split into words, which are then relative to this folder.
    pub splits_in: Option<PathBuf>,
    /// How many names deep it goes, if not all the way.
    pub depth: Option<usize>,
}

#[derive(Debug)]
pub(crate) struct HostUse {
    pub text: String,
    /// `None` when the host is only known at run time.
    pub address: Option<Address>,
    /// Programs disagree on which host this names.
    pub ambiguous: bool,
    /// A command names it, so with no rule of its own it shares that command's verdict.
    pub by_command: bool,
}

impl Act {
    /// The act, as part of a line that a tool of unknown meaning is handed. It can then allow nothing.
    pub fn handed_to_a_tool(self) -> Option<Self> {
        let act = Self { span: None, guessed: true, is_spelt_out: !self.guessed, ..self };
        (!matches!(act.effect, Effect::Nothing)).then_some(act)
    }

    pub fn file(&self) -> Option<&FileUse> {
        if let Effect::File(file) = &self.effect { Some(file) } else { None }
    }

    pub fn command(&self) -> Option<&Run> {
        if let Effect::Command(run) = &self.effect { Some(run) } else { None }
    }
}

impl FileUse {
    pub fn real(&self) -> Option<&Path> {
        if let Place::At { real, .. } = &self.place { Some(real) } else { None }
    }

    /// Whether a file tool changes this one file.
    pub fn is_edit(&self) -> bool {
        self.by == By::Tool && self.sweep.is_none() && matches!(self.access, Access::Write | Access::Delete)
    }
}

impl Access {
    pub fn changes(self) -> bool {
        matches!(self, Self::Write | Self::Delete | Self::MayWrite)
    }

    pub fn is_guess(self) -> bool {
        matches!(self, Self::MayRead | Self::MayWrite)
    }
}

impl Sweep {
    pub fn size(&self) -> usize {
        [&self.include, &self.types, &self.exclude, &self.prune]
            .into_iter()
            .chain(self.overrides.as_ref().map(|(_, globs)| globs))
            .flatten()
            .map(|glob| glob.len() + 24)
            .sum()
    }

    pub fn of(reach: Reach) -> Self {
        Self { reach, ..Self::default() }
    }
}
