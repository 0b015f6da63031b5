//! What an approved command may touch in the sandbox. The engine works it out, the approval carries it, and the
//! runner reads no rule by itself.

mod block;
mod draft;
mod fence;
pub mod git;
mod installs;
mod needs;

use std::path::{Path, PathBuf};

pub(crate) use block::shown;
pub use block::{Block, SHARED_BY_TOOLS, Why};
pub(crate) use draft::draft;
pub use fence::{Change, Fence, Ruling};
pub(crate) use needs::{
    LEAVE_SANDBOX, Need, changes_the_world, leave_rule, loads_variables_for, need, reads_sayso,
};
use serde::{Deserialize, Serialize};

use crate::places::AgentPlaces;
use crate::{Network, Request, Verdict};

const WITH_INLINE_CODE: &str = "with_inline_code";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Permit {
    pub network: Network,
    pub work: Work,
    /// Code that is written into the line, or that cannot be read, would get whatever the line's build gets.
    pub has_inline_code: bool,
    pub agents: AgentPlaces,
    /// The settings' `allowed_outside_paths`, with no link followed.
    pub allowed_paths: Vec<PathBuf>,
    /// What the line names, and may use whoever approves it.
    opened: Vec<Opened>,
    /// What the line names, and may use only if a person approves it.
    asked: Vec<Opened>,
    /// What else the line names or its build may want outside the project, and no person has opened.
    pub unopened: Vec<PathBuf>,
    /// What the line does not name, and the person has let its build read.
    pub for_builds: Vec<PathBuf>,
    /// The path rules that hold here, one list for each source, in order.
    rules: Vec<Vec<PathRule>>,
    /// The programs whose reads were not checked, because the sandbox holds them.
    pub unchecked: Vec<String>,
    /// One of those is a search.
    pub searches: bool,
    /// It looks for processes or ports, and will find only the project's own.
    pub seeks_processes: bool,
    pub git: git::Use,
    /// The commands of the line that run outside the sandbox.
    pub exits: Vec<Exit>,
    /// All that asks is that git leaves to fetch or pull from the project's own remotes, so one answer does for all such lines.
    pub only_fetches: bool,
}

/// How much Sayso knows of what the line does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    /// It only reads, so it gets a read-only project and no network.
    Reads,
    /// Known programs change the files that it names.
    Edits,
    /// It runs the project's code, which may ask for the project's credential files.
    Builds,
    /// As `Builds`, and it installs packages, which may ask to set up git hooks.
    Installs,
    /// It runs code that is written into the line, or that cannot be read, and builds nothing.
    #[default]
    Unknown,
}

/// A file, or a folder with all in it that is not protected in its own right.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Opened {
    pub path: PathBuf,
    pub reach: OpenedFor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OpenedFor {
    Read,
    /// A redirect writes into it, and needs nothing of the folder that it is in.
    Fill,
    Write,
    /// It may be deleted or moved, with the protected files in it.
    Remove,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct PathRule {
    action: Verdict,
    writes: bool,
    pattern: String,
    exact: bool,
    /// Where the names before its first wildcard lead.
    bases: Vec<PathBuf>,
    /// It is an Allow that opens what it matches, and not just an exception to an earlier rule.
    opens: bool,
    names_credential: bool,
    names_runs_later: bool,
}

/// One command of a confined line that runs outside the sandbox.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exit {
    /// Where its program's name starts in the line.
    pub at: usize,
    /// Its words, up to the first that is only known when it runs.
    pub words: Vec<String>,
    pub has_more: bool,
    /// Where it runs, if that is known.
    pub folder: Option<PathBuf>,
    /// The names of the variables that the line sets for it.
    pub variables: Vec<String>,
}

impl Permit {
    /// The permit as it is handed out. What asked stays closed unless a person said yes.
    #[must_use]
    pub fn granted(mut self, by_person: bool) -> Self {
        let asked = std::mem::take(&mut self.asked);
        if by_person {
            self.opened.extend(asked);
        } else {
            self.unopened.extend(asked.into_iter().map(|asked| asked.path));
        }
        self
    }

    /// For a path that the person has let the project's builds read.
    pub fn open_to_read(&mut self, path: PathBuf) {
        self.for_builds.push(path.clone());
        self.opened.push(Opened { path, reach: OpenedFor::Read });
    }

    /// Whether the approved line itself names this file, to read it. A line that also runs code only loads it.
    #[must_use]
    pub fn names_to_read(&self, path: &Path) -> bool {
        matches!(self.work, Work::Reads | Work::Edits)
            && self.opened.iter().any(|opened| opened.reach == OpenedFor::Read && opened.path == path)
            && !self.for_builds.iter().any(|own| own == path)
    }

    /// A question about what inline code never gets unasked. In a line that has some, no earlier answer will do.
    #[must_use]
    pub fn question(&self, mut request: Request) -> Request {
        request.args.extend(self.has_inline_code.then(|| (WITH_INLINE_CODE.to_owned(), true.into())));
        request
    }
}

impl Request {
    /// Whether it is a question from inside the sandbox whose answer holds for its own line only.
    #[must_use]
    pub fn is_for_one_line(&self) -> bool {
        self.tool.kind().is_from_inside() && self.args.contains_key(WITH_INLINE_CODE)
    }
}

impl Work {
    #[must_use]
    pub fn builds(self) -> bool {
        matches!(self, Self::Builds | Self::Installs)
    }
}

impl Exit {
    /// Whether a command with these words is the one that was judged.
    #[must_use]
    pub fn takes(&self, words: &[String]) -> bool {
        words.starts_with(&self.words) && (self.has_more || words.len() == self.words.len())
    }
}
