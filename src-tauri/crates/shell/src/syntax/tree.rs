//! The syntax tree. Lists and pipelines are flat, so its depth is the line's nesting.

use std::cell::OnceCell;
use std::rc::Rc;

use crate::shells::Set;
use crate::{Opens, Span};

pub type List = Vec<Chain>;

/// Pipelines joined by `&&` and `||`.
pub struct Chain {
    pub pipelines: Vec<Pipeline>,
    pub end: End,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    Semicolon,
    Newline,
    Background,
}

pub struct Pipeline {
    pub runs: Runs,
    pub negated: bool,
    pub timed: bool,
    pub stages: Vec<Statement>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Runs {
    Always,
    OnSuccess,
    OnFailure,
}

pub struct Statement {
    pub span: Span,
    pub form: Form,
    pub redirections: Vec<Redirection>,
}

pub enum Form {
    Simple {
        bindings: Vec<Binding>,
        arguments: Vec<Argument>,
    },
    /// What stands between `[[` and `]]`.
    Test(Vec<RawWord>),
    Arithmetic(RawWord),
    Group(List),
    Subshell(List),
    /// Conditions and bodies by turns, then the `else` body if there is one.
    If(Vec<List>),
    While {
        until: bool,
        condition: List,
        body: List,
    },
    For(Header, List),
    Case(RawWord, Vec<Arm>),
    Function(Rc<Function>),
    Coprocess(String, Box<Statement>),
    /// The commands that can be made out around a syntax error.
    Loose(Vec<Statement>),
}

pub enum Header {
    /// With no `in`, the words are the positional parameters.
    Each { name: String, words: Option<Vec<RawWord>>, select: bool },
    /// The three expressions of `for ((..;..;..))`.
    Counting(Box<[RawWord; 3]>),
}

pub struct Arm {
    pub patterns: Vec<RawWord>,
    pub body: List,
    pub falls_through: bool,
}

pub struct Function {
    pub name: String,
    pub body: Statement,
}

pub enum Argument {
    Word(RawWord),
    /// `NAME=value` after `export`, `local` and their kind, which is neither split nor globbed.
    Binding(Box<Binding>),
}

pub struct Binding {
    pub span: Span,
    pub name: String,
    pub subscript: Option<RawWord>,
    pub appends: bool,
    pub value: Bound,
}

pub enum Bound {
    Scalar(RawWord),
    Array(Vec<RawWord>),
}

pub struct Redirection {
    pub span: Span,
    pub descriptor: Descriptor,
    pub target: Target,
}

#[derive(PartialEq, Eq)]
pub enum Descriptor {
    Stdin,
    Other,
    /// `{name}>file` stores a new descriptor's number in the variable.
    Named(String),
}

pub enum Target {
    File(Opens, RawWord),
    /// `>&word` and `<&word`.
    Copy(Opens, RawWord),
    HereString(RawWord),
    /// Filled in once the scanner reaches the end of the line.
    Heredoc(Rc<OnceCell<RawWord>>),
}

/// A word as written, before any expansion.
#[derive(Default)]
pub struct RawWord {
    pub span: Span,
    pub parts: Vec<Part>,
}

pub enum Part {
    Bare(String),
    Quoted(String),
    Parameter(Box<Parameter>, Quoting),
    Substitution(List, Quoting),
    /// The expression, and how the whole was written.
    Arithmetic(Box<(RawWord, String)>, Quoting),
    /// `<(..)` when it opens for reading, `>(..)` otherwise.
    Process(List, Opens),
    /// Bytes that are not text.
    Opaque,
    /// Quoted text, of which these shells may make something else.
    Unsure(String, Set),
    /// Nothing, but zsh takes what follows for part of the parameter before, as in `$file:h`.
    Modifier,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    Bare,
    Quoted,
}

pub struct Parameter {
    pub span: Span,
    pub written: String,
    pub name: String,
    pub braced: bool,
    pub subscript: Option<RawWord>,
    pub operator: Operator,
    pub operand: RawWord,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    None,
    Length,
    /// `${!array[@]}`
    Keys,
    Default(Missing),
    Assign(Missing),
    Alternative(Missing),
    Require,
    TrimStart(Reach),
    TrimEnd(Reach),
    Slice,
    /// Replacing, changing case, quoting, and whatever could not be read.
    Rewrite,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Missing {
    Unset,
    UnsetOrEmpty,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Shortest,
    Longest,
}

impl RawWord {
    /// Its text, when it has no quoting and no expansion: only such a word can be a keyword.
    pub fn bare(&self) -> Option<&str> {
        match self.parts.as_slice() {
            [Part::Bare(text)] => Some(text),
            _ => None,
        }
    }

    pub fn push_text(&mut self, text: &str, quoting: Quoting) {
        match (self.parts.last_mut(), quoting) {
            (Some(Part::Bare(last)), Quoting::Bare) | (Some(Part::Quoted(last)), Quoting::Quoted) => {
                last.push_str(text);
            }
            (_, Quoting::Bare) => self.push(Part::Bare(text.to_owned())),
            (_, Quoting::Quoted) => self.push(Part::Quoted(text.to_owned())),
        }
    }

    pub fn push(&mut self, part: Part) {
        // Most words have one part, and a line may have millions of words.
        if self.parts.is_empty() {
            self.parts.reserve_exact(1);
        }
        self.parts.push(part);
    }
}

impl Statement {
    pub fn new(span: Span, form: Form) -> Self {
        Self { span, form, redirections: Vec::new() }
    }

    pub fn alone(self) -> List {
        let pipeline = Pipeline { runs: Runs::Always, negated: false, timed: false, stages: vec![self] };
        vec![Chain { pipelines: vec![pipeline], end: End::Semicolon }]
    }
}
