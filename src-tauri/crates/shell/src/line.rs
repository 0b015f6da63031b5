//! What a shell line comes to once it has been read: a flat list of commands, and the stretches
//! that could not be read. Nothing here knows what a program does with its arguments.

use std::ops::Range;
use std::path::PathBuf;

/// Byte offsets into the text that was read. Whatever sits in `eval` or `trap` text has the span
/// of that `eval` or `trap`.
pub type Span = Range<usize>;

/// Everything that a shell could run for a line is in `commands`, or `unreadable` is not empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Line {
    /// In the order that they would start, so a substitution comes before the command that uses it.
    /// Where shells differ on a command, as on `a $x` when `x` has a blank, each version is given.
    pub commands: Vec<Command>,
    pub unreadable: Vec<Unreadable>,
    /// It starts a command that it does not wait for, with `&` or `coproc`.
    pub detaches: bool,
}

/// One simple command. A `for` loop over known words gives one for each value, and a call of a
/// function defined on the line gives the commands of its body.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Command {
    pub span: Span,
    /// The program and its arguments, after brace, tilde and known-variable expansion, field
    /// splitting and quote removal. Empty for bare assignments, and for the redirects of a compound
    /// command. `[[ .. ]]` is a command named `[[`, and so is a `case` on a variable of the environment,
    /// or an expansion that cuts one.
    pub words: Vec<Word>,
    /// Its own `NAME=value` prefixes. For bare assignments, `export`, `declare`, `read`, `unset`,
    /// a loop's variable and the like: every variable that it sets.
    pub assignments: Vec<Assignment>,
    /// Variables that the line may have changed before this command and that it may inherit: the
    /// exported ones, and any whose name could be in the environment already. Empty if it only assigns or exports.
    pub inherited: Vec<Assignment>,
    pub redirects: Vec<Redirect>,
    pub stdin: Stdin,
    /// Its complaints may be in its output, as after `2>&1`. They quote its arguments.
    pub mixes_errors: bool,
    /// Every folder that it may run in, as `cd` left it. Empty when the folder is not known.
    pub folders: Vec<PathBuf>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Word {
    pub span: Span,
    /// Neighbouring text is joined, so a fully known word is one `Text`, or nothing if it is empty.
    pub pieces: Vec<Piece>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    Text(String),
    /// An unquoted `*`, `?` or `[..]`, as written.
    Glob(String),
    /// A value that only running the line would tell.
    Unknown(Unknown),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unknown {
    pub source: Source,
    /// Unquoted, or `"$@"`: it may become any number of words.
    pub splits: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// Comes from this variable of the environment, whole or cut, also by way of other variables.
    Environment(String),
    /// The unchanged output of one pipeline, or lines or fields of it, by `$(..)`, `read` or a loop.
    /// Holds the index in [`Line::commands`] of the pipeline's last command.
    Output(usize),
    /// One of the paths that this absolute glob matches, as in `for f in src/*.rs`.
    Match(String),
    /// At least one digit, perhaps after a minus sign. Holds how it was written, to be shown: `$$`,
    /// `$?`, `${#x}`, `$RANDOM`, `$((n + 1))`, or `$i` for a variable that may hold several.
    Number(String),
    /// A number that may be missing, such as `$!` or `${PIPESTATUS[1]}`. So `.en$!v` may be `.env`.
    NumberOrEmpty,
    /// The `/dev/fd` path of a process substitution.
    Pipe,
    /// Anything else. Holds the variables of the environment that went into it.
    Other(Vec<String>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assignment {
    pub name: String,
    pub value: Word,
    /// The line may have exported it: as a prefix, by `export` or under `set -a`. After a bare `X=1`
    /// this is false, and a child sees the value only if the environment had `X` already.
    pub exported: bool,
}

impl Assignment {
    #[must_use]
    pub fn exported(name: &str, value: Word) -> Self {
        Self { name: name.to_owned(), value, exported: true }
    }
}

/// A redirect that opens a file. Copying or closing a descriptor is not one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Redirect {
    pub span: Span,
    pub opens: Opens,
    pub target: Word,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opens {
    Read,
    Overwrite,
    Append,
    ReadWrite,
}

/// Where a command's input comes from, also when an enclosing group or loop supplies it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Stdin {
    #[default]
    Inherited,
    /// A heredoc or a here-string.
    Text(Word),
    File(Word),
    /// The output of the command at this index in [`Line::commands`], and of no other.
    Command(usize),
    /// A pipe from several commands, or another descriptor.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unreadable {
    pub span: Span,
    /// A lowercase phrase for the person, such as "a syntax error".
    pub why: &'static str,
}

impl Word {
    #[must_use]
    pub fn known(text: &str, span: Span) -> Self {
        let pieces = if text.is_empty() { Vec::new() } else { vec![Piece::Text(text.to_owned())] };
        Self { span, pieces }
    }

    /// The word's value, when it holds no glob and nothing unknown.
    #[must_use]
    pub fn text(&self) -> Option<&str> {
        match self.pieces.as_slice() {
            [] => Some(""),
            [Piece::Text(text)] => Some(text),
            _ => None,
        }
    }
}
