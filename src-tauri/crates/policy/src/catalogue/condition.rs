//! When a case of an entry holds, written as `-f|--mirror !-n`: all of the terms, and in a term,
//! any of the tests.

use std::cell::OnceCell;

use serde::Deserialize;

use super::Invocation;
use crate::arg::Arg;
use crate::dialect::{sql, verbs};
use crate::pattern::{Fit, wildcard};

#[derive(Debug, Deserialize)]
#[serde(from = "String")]
pub(crate) struct Condition {
    terms: Vec<Term>,
    /// `sure`: a value that is not known meets no test.
    sure: bool,
}

/// What a condition can ask about besides the command's flags and operands.
pub(crate) struct Context<'a> {
    pub exists: &'a dyn Fn(&Arg) -> bool,
    /// The value of a variable that the line has set for the command.
    pub variable: &'a dyn Fn(&str) -> Option<&'a Arg>,
    /// The text that the line gives it as input.
    pub input: Option<&'a Arg>,
    /// The text that the line may pipe into it.
    pub piped: &'a str,
    /// The command's words, in order.
    pub words: &'a [Arg],
    pub on_macos: bool,
}

impl Context<'_> {
    /// For words that are on no line, such as a rule's.
    pub const NONE: Self =
        Self { exists: &|_| false, variable: &|_| None, input: None, piped: "", words: &[], on_macos: false };
}

#[derive(Debug)]
struct Term {
    negated: bool,
    tests: Vec<Test>,
}

#[derive(Debug)]
enum Test {
    /// `-f`, by its canonical name, or `--*-file`.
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
    /// `macos`: it runs on a Mac.
    Macos,
    /// `verb:delete*`: the verb of a cloud's command is like this.
    Verb(String),
    /// `name:s3/rm`: the words of a cloud's command, up to its verb, are like this.
    Name(String),
    /// `last:-1`: the last word is just this.
    Last(String),
    /// `text:flushall`: an argument or the input has this, and not as part of a longer word.
    Text(String),
    /// `sql`: an argument or the input is SQL that throws rows away.
    Sql,
}

impl From<String> for Condition {
    fn from(text: String) -> Self {
        let term = |word: &str| Term {
            negated: word.starts_with('!'),
            tests: word.trim_start_matches('!').split('|').map(Test::parse).collect(),
        };
        let (sure, text) = text.strip_prefix("sure ").map_or((false, text.as_str()), |rest| (true, rest));
        Self { terms: text.split_whitespace().map(term).collect(), sure }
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
        } else if word == "macos" {
            Self::Macos
        } else if word == "sql" {
            Self::Sql
        } else if let Some(like) = word.strip_prefix("verb:") {
            Self::Verb(like.to_owned())
        } else if let Some(like) = word.strip_prefix("name:") {
            Self::Name(like.to_owned())
        } else if let Some(text) = word.strip_prefix("last:") {
            Self::Last(text.to_owned())
        } else if let Some(text) = word.strip_prefix("text:") {
            Self::Text(text.to_owned())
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

    fn fit(&self, subject: &Subject) -> Fit {
        let Subject { call, context, .. } = subject;
        let like =
            |arg: &Arg, pattern: &str| arg.fit(pattern, |text| wildcard(pattern, &text.to_lowercase()));
        let hidden = if call.hidden_flag { Fit::Maybe } else { Fit::No };
        match self {
            Self::Flag(name) => {
                Fit::from(call.flags.iter().any(|flag| wildcard(name, &flag.name))).max(hidden)
            }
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
            Self::Macos => context.on_macos.into(),
            Self::Fed => context.input.is_some().into(),
            Self::Verb(pattern) => subject.name().map_or(Fit::Maybe, |name| {
                name.rsplit_once('/').is_some_and(|(_, verb)| wildcard(pattern, verb)).into()
            }),
            Self::Name(pattern) => subject.name().map_or(Fit::Maybe, |name| wildcard(pattern, name).into()),
            Self::Last(text) => {
                context.words.last().is_some_and(|word| word.is_fixed() && word.text == *text).into()
            }
            Self::Text(word) => subject.texts().iter().any(|text| has_word(text, word)).into(),
            Self::Sql => subject.texts().iter().any(|text| sql::destroys(text)).into(),
            Self::Glob => {
                call.operands.iter().any(|(_, arg)| arg.known_start().contains(['*', '?', '['])).into()
            }
        }
    }
}

/// A call, with what several tests need of it.
struct Subject<'a, 'c> {
    call: &'a Invocation,
    context: &'a Context<'c>,
    name: OnceCell<Option<String>>,
    texts: OnceCell<Vec<String>>,
}

impl Subject<'_, '_> {
    fn name(&self) -> Option<&str> {
        self.name.get_or_init(|| verbs::name(self.call).map(|words| words.join("/"))).as_deref()
    }

    /// Its arguments and its input, in lower case.
    fn texts(&self) -> &[String] {
        self.texts.get_or_init(|| {
            let operands = self.call.operands.iter().map(|(_, arg)| arg);
            let given = operands.chain(self.call.flag_values().map(|(_, arg)| arg)).chain(self.context.input);
            given.map(|arg| arg.text.as_str()).chain([self.context.piped]).map(str::to_lowercase).collect()
        })
    }
}

fn has_word(text: &str, word: &str) -> bool {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(word).any(|(at, _)| {
        let (before, after) =
            (text.get(..at).unwrap_or_default(), text.get(at + word.len()..).unwrap_or_default());
        let runs_on = |left: &str, right: &str| left.ends_with(in_word) && right.starts_with(in_word);
        !runs_on(before, word) && !runs_on(word, after)
    })
}

impl Condition {
    pub fn fit(&self, call: &Invocation, context: &Context) -> Fit {
        let subject = Subject { call, context, name: OnceCell::new(), texts: OnceCell::new() };
        let term = |term: &Term| {
            let fit = term.tests.iter().map(|test| test.fit(&subject)).fold(Fit::No, Fit::max);
            let fit = if self.sure { Fit::from(fit == Fit::Yes) } else { fit };
            if term.negated { !fit } else { fit }
        };
        self.terms.iter().map(term).fold(Fit::Yes, Fit::min)
    }

    pub fn reads_input(&self) -> bool {
        self.terms.iter().flat_map(|term| &term.tests).any(|test| matches!(test, Test::Text(_) | Test::Sql))
    }

    /// The flags that it tests, which a test checks against the entry's list.
    #[cfg(test)]
    pub fn flags(&self) -> impl Iterator<Item = &str> {
        self.terms.iter().flat_map(|term| &term.tests).filter_map(|test| match test {
            Test::Flag(name) if name.contains('*') => None,
            Test::Flag(name) | Test::Value(name, _) | Test::OtherValue(name, _) => Some(name.as_str()),
            Test::Operand(_)
            | Test::First(_)
            | Test::Count(_)
            | Test::Exists
            | Test::Glob
            | Test::Variable(..)
            | Test::Only
            | Test::Verb(_)
            | Test::Name(_)
            | Test::Last(_)
            | Test::Text(_)
            | Test::Sql
            | Test::Macos
            | Test::Fed => None,
        })
    }
}
