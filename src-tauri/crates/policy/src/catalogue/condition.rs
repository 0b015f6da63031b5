//! When a case of an entry holds, written as `-f|--mirror !-n`: all of the terms, and in a term,
//! any of the tests.

use serde::Deserialize;

use super::Invocation;
use crate::arg::Arg;
use crate::pattern::{Fit, wildcard};

#[derive(Debug, Deserialize)]
#[serde(from = "String")]
pub(crate) struct Condition(Vec<Term>);

/// What a condition can ask about besides the command's words.
pub(crate) struct Context<'a> {
    pub exists: &'a dyn Fn(&Arg) -> bool,
    /// The value of a variable that the line has set for the command.
    pub variable: &'a dyn Fn(&str) -> Option<&'a Arg>,
    /// The text that the line gives it as input.
    pub input: Option<&'a Arg>,
}

impl Context<'_> {
    /// For words that are on no line, such as a rule's.
    pub const NONE: Self = Self { exists: &|_| false, variable: &|_| None, input: None };
}

#[derive(Debug)]
struct Term {
    negated: bool,
    tests: Vec<Test>,
}

#[derive(Debug)]
enum Test {
    /// `-f`, by its canonical name.
    Flag(String),
    /// `-X=get`: some use of the flag has such a value, in any letter case.
    Value(String, String),
    /// `-X!=get`: some use of the flag has another value.
    OtherValue(String, String),
    /// `@+*`: some operand is like this, in any letter case.
    Operand(String),
    /// `^get`: the first operand is like this.
    First(String),
    /// `#2`: there are at least so many operands.
    Count(usize),
    /// `only`: it has one flag, and no operand.
    Only,
    /// `exists`: some operand is a file or folder that is there.
    Exists,
    /// `glob`: some operand has a wildcard that the program would match by itself.
    Glob,
    /// `$HUSKY=0`: the line has set this variable to such a value.
    Variable(String, String),
    /// `fed`: the line gives it a heredoc or a here-string.
    Fed,
}

impl From<String> for Condition {
    fn from(text: String) -> Self {
        let term = |word: &str| Term {
            negated: word.starts_with('!'),
            tests: word.trim_start_matches('!').split('|').map(Test::parse).collect(),
        };
        Self(text.split_whitespace().map(term).collect())
    }
}

impl Test {
    fn parse(word: &str) -> Self {
        if word == "exists" {
            Self::Exists
        } else if word == "glob" {
            Self::Glob
        } else if word == "only" {
            Self::Only
        } else if word == "fed" {
            Self::Fed
        } else if let Some((name, like)) = word.strip_prefix('$').and_then(|rest| rest.split_once('=')) {
            Self::Variable(name.to_owned(), like.to_owned())
        } else if let Some(like) = word.strip_prefix('@') {
            Self::Operand(like.to_owned())
        } else if let Some(like) = word.strip_prefix('^') {
            Self::First(like.to_owned())
        } else if let Some(count) = word.strip_prefix('#').and_then(|count| count.parse().ok()) {
            Self::Count(count)
        } else if let Some((flag, like)) = word.split_once("!=") {
            Self::OtherValue(flag.to_owned(), like.to_owned())
        } else if let Some((flag, like)) = word.split_once('=') {
            Self::Value(flag.to_owned(), like.to_owned())
        } else {
            Self::Flag(word.to_owned())
        }
    }

    fn fit(&self, call: &Invocation, context: &Context) -> Fit {
        let like =
            |arg: &Arg, pattern: &str| arg.fit(pattern, |text| wildcard(pattern, &text.to_lowercase()));
        let hidden = if call.hidden_flag { Fit::Maybe } else { Fit::No };
        match self {
            Self::Flag(name) => Fit::from(call.has(name)).max(hidden),
            Self::Value(name, pattern) => {
                call.values(name).map(|arg| like(arg, pattern)).fold(hidden, Fit::max)
            }
            Self::OtherValue(name, pattern) => {
                call.values(name).map(|arg| !like(arg, pattern)).fold(hidden, Fit::max)
            }
            Self::Operand(pattern) => {
                call.operands.iter().map(|(_, arg)| like(arg, pattern)).fold(Fit::No, Fit::max)
            }
            Self::First(pattern) => call.operands.first().map_or(Fit::No, |(_, arg)| like(arg, pattern)),
            Self::Count(count) => Fit::from(call.operands.len() >= *count).max(hidden),
            Self::Exists => Fit::from(call.operands.iter().any(|(_, arg)| (context.exists)(arg))).max(hidden),
            Self::Variable(name, pattern) => {
                (context.variable)(name).map_or(Fit::No, |value| like(value, pattern))
            }
            Self::Only => (call.flags.len() == 1 && call.operands.is_empty()).into(),
            Self::Fed => context.input.is_some().into(),
            Self::Glob => {
                call.operands.iter().any(|(_, arg)| arg.known_start().contains(['*', '?', '['])).into()
            }
        }
    }
}

impl Condition {
    pub fn fit(&self, call: &Invocation, context: &Context) -> Fit {
        let term = |term: &Term| {
            let fit = term.tests.iter().map(|test| test.fit(call, context)).fold(Fit::No, Fit::max);
            if term.negated { !fit } else { fit }
        };
        self.0.iter().map(term).fold(Fit::Yes, Fit::min)
    }

    /// The flags that it tests, which a test checks against the entry's list.
    #[cfg(test)]
    pub fn flags(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(|term| &term.tests).filter_map(|test| match test {
            Test::Flag(name) | Test::Value(name, _) | Test::OtherValue(name, _) => Some(name.as_str()),
            Test::Operand(_)
            | Test::First(_)
            | Test::Count(_)
            | Test::Exists
            | Test::Glob
            | Test::Variable(..)
            | Test::Only
            | Test::Fed => None,
        })
    }
}
