//! A command's class, which decides whether it runs unasked.
//!
//! The class is set once, from what the program is. All that is learnt afterwards can only make it stricter.

use crate::catalogue::Class;

#[derive(Clone, Debug, Default)]
pub(crate) struct Standing {
    class: Class,
    doubts: Vec<Doubt>,
}

/// Why a command is not the read, or the everyday work, that its program usually is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Doubt {
    UnknownFlag(String),
    UnknownWord(String),
    UnknownArgument,
    FlagAsValue(String),
    /// Another program of this name takes the same words to mean more.
    ReadOtherwise,
    TooManyArguments,
    UnknownScript,
    UnknownPatch,
    /// It is started by a path, and only has the name of a program that Sayso knows.
    OtherProgram,
    NotInstalled(String),
    DownloadsVersion,
    ForeignScript,
    RunsOutside,
    BareRepository,
    RunsDownload,
    RunsInput,
    InlineCode,
    ProgramDoesMore,
    StartsProgram,
    /// A runner is covered only as far as what it starts is.
    StartsUncovered,
    Variable(String),
    LaterCommands(String),
    Argument(String),
    /// The name of a task or a script says that it deploys, publishes or the like.
    Outward(String),
    /// A task or a build file that is not known to be the project's own.
    ForeignTask(String),
    NamesHost,
    NamesOtherRemote,
    NamesOutside(String),
    /// A build tool is given this path, which is outside the project or is run later.
    MayChange(String),
    RunsAsOwner,
    /// This variable may hold one.
    Secret(String),
    PrintsEnvironment,
    DeletesListed,
    DeletesFound,
    EmptiesFolder,
    MovesOntoDevice,
    /// It destroys this file, and Undo could not bring it back.
    NotKept(String),
}

impl Standing {
    pub fn new(class: Class) -> Self {
        Self { class, doubts: Vec::new() }
    }

    pub fn doubted(doubt: Doubt) -> Self {
        Self { class: Class::Nothing, doubts: vec![doubt] }
    }

    pub fn class(&self) -> Class {
        if self.doubts.is_empty() { self.class } else { Class::Other }
    }

    /// What the program usually is, whatever is doubted about this call.
    pub fn first_class(&self) -> Class {
        self.class
    }

    pub fn is_outward(&self) -> bool {
        self.doubts.iter().any(|doubt| matches!(doubt, Doubt::Outward(_)))
    }

    pub fn runs_inline_code(&self) -> bool {
        use Doubt::{InlineCode, ProgramDoesMore, RunsDownload, RunsInput, UnknownScript};
        self.doubts.iter().any(|doubt| {
            matches!(doubt, InlineCode | RunsInput | RunsDownload | UnknownScript | ProgramDoesMore)
        })
    }

    /// Whether a program that only reads or edits may, in this call, run other code.
    pub fn may_start_code(&self) -> bool {
        self.doubts.iter().any(|doubt| matches!(doubt, Doubt::OtherProgram | Doubt::Variable(_)))
    }

    pub fn has_doubts(&self) -> bool {
        !self.doubts.is_empty()
    }

    pub fn doubt(&mut self, doubt: Doubt) {
        self.doubts.extend((self.doubts.last() != Some(&doubt)).then_some(doubt));
    }

    /// What changes a file is no read. True if it was one.
    pub fn writes(&mut self) -> bool {
        let was_a_read = matches!(self.class(), Class::Nothing | Class::Read);
        self.class = if was_a_read { Class::Edit } else { self.class };
        was_a_read
    }

    /// The doubt that cost it its class, if it had one to lose.
    pub fn lost_by(&self) -> Option<&Doubt> {
        self.doubts.first().filter(|doubt| self.class != Class::Other && **doubt != Doubt::StartsUncovered)
    }

    /// As [`Self::may_print_a_secret`], but only for the variables that `is_secret` takes for one.
    pub fn may_print(&self, is_secret: impl Fn(&str) -> bool) -> bool {
        self.doubts.iter().any(|doubt| {
            matches!(doubt, Doubt::Secret(name) if is_secret(name)) || *doubt == Doubt::PrintsEnvironment
        })
    }

    pub fn may_print_a_secret(&self) -> bool {
        self.may_print(|_| true)
    }
}
