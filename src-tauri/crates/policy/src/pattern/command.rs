//! Command patterns. An Allow matches a command as it is spelt; a Deny or Ask matches its shape.

use std::borrow::Cow;
use std::path::Path;
use std::rc::Rc;
use std::sync::OnceLock;

use super::shape::ANY_MANAGER;
use super::{Fit, Problem, Shape, wildcard};
use crate::act::Run;
use crate::arg::{Arg, Value};
use crate::catalogue::{self, Class, Raised, RaisedBy, Suggest};
use crate::path::below_home;
use crate::program_rules::is_word;
use crate::survey::assignment;
use crate::words::fold;

/// Between words, where no word can have it.
const GAP: &str = "\0";
/// In place of an unknown value, so that only a `*` can match it.
const UNKNOWN: char = '\u{1}';

/// In a pattern, one whole number in a path.
const NUMBER: &str = "/{n}";

/// `text` with `{n}` for each name after a slash that is all digits.
pub(crate) fn with_numbers_marked(text: &str) -> String {
    let mut names = text.split('/');
    let first = names.next().unwrap_or_default().to_owned();
    names.fold(first, |text, name| match name.trim_start_matches(|c: char| c.is_ascii_digit()) {
        rest if rest.len() < name.len() && (rest.is_empty() || rest.starts_with([' ', '\0'])) => {
            text + NUMBER + rest
        }
        _ => text + "/" + name,
    })
}

/// A command's words, as an Allow rule sees them.
#[derive(Clone, Debug)]
pub(crate) struct Spelling {
    line: Rc<str>,
    words: usize,
    /// What the rules that could match it are filed under.
    pub key: String,
    has_glob: bool,
    /// Set when these are the words of a wrapper around the command.
    pub wraps: Option<Wraps>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Wraps {
    /// How many of the last words are the inner command.
    pub tail: usize,
    /// For a runner, the number of words that name it: 2 for `uv run`.
    pub runner: Option<usize>,
}

impl Spelling {
    pub fn new<'a>(words: impl Iterator<Item = &'a Arg>, key: &str) -> Self {
        let (mut line, mut has_glob, mut count) = (String::new(), false, 0);
        for word in words {
            line.push_str(if count == 0 { "" } else { GAP });
            line.push_str(if matches!(word.value, Value::Numbered(_)) { "" } else { word.known_start() });
            line.extend((!word.is_fixed()).then_some(UNKNOWN));
            has_glob |= matches!(word.value, Value::Glob(_));
            count += 1;
        }
        Self { line: line.into(), words: count, key: key.to_owned(), has_glob, wraps: None }
    }

    /// The same words, as the spelling of a command that they start.
    pub fn around(&self, wraps: Wraps) -> Self {
        // A glob's matches would move the place where the inner command starts.
        let tail = if self.has_glob { 1 } else { wraps.tail };
        Self { wraps: Some(Wraps { tail, ..wraps }), ..self.clone() }
    }
}

/// What narrows down the rules that could match a command.
#[derive(Default)]
pub(crate) struct Outline<'a> {
    /// The keys of its program and of the wrappers around it.
    pub programs: Vec<&'a str>,
    /// All that is in it, in any spelling. `None` if some of that is not known, or too long to sift.
    pub texts: Option<Vec<&'a str>>,
    /// Where it runs, if that is known.
    pub folder: Option<&'a Path>,
}

impl<'a> Outline<'a> {
    pub fn of(run: &'a Run) -> Self {
        let call = &run.shape.call;
        let lines = run.spellings.iter().map(|spelling| &*spelling.line);
        let texts: Vec<&str> = lines
            .chain(run.shape.all().flat_map(|shape| shape.names().chain([shape.line.as_str()])))
            .collect();
        let operands = run.shape.all().flat_map(|shape| &shape.call.operands);
        let mut values = operands.map(|(_, arg)| arg).chain(call.flag_values().map(|(_, arg)| arg));
        let is_plain =
            !call.hidden_flag && values.all(Arg::is_known) && texts.iter().all(|text| text.len() < 4096);
        Self {
            programs: run
                .spellings
                .iter()
                .map(|spelling| spelling.key.as_str())
                .chain(run.shape.others.iter().map(|other| other.key.as_str()))
                .collect(),
            texts: is_plain.then_some(texts),
            folder: run.shape.folder.as_deref(),
        }
    }
}

#[derive(Debug)]
pub(crate) struct CommandPattern {
    words: Vec<String>,
    line: String,
    exact: bool,
    /// It has a glob character outside quotes: `rm *` and `rm '*'` are different exact commands.
    has_glob: bool,
    shape: OnceLock<Box<Shape>>,
}

/// The characters of `text` that are neither quoted nor escaped.
fn unquoted(text: &str) -> impl Iterator<Item = char> {
    let (mut quote, mut escaped) = (None, false);
    text.chars().filter(move |&c| {
        let bare = quote.is_none() && !escaped;
        match (std::mem::take(&mut escaped), quote, c) {
            (false, None | Some('"'), '\\') => escaped = true,
            (false, None, '\'' | '"') => quote = Some(c),
            (false, Some(open), _) if open == c => quote = None,
            _ => {}
        }
        bare
    })
}

fn with_home<'a>(word: &'a str, home: &Path) -> Cow<'a, str> {
    match below_home(word) {
        Some("") if !word.ends_with('/') => home.to_string_lossy().into_owned().into(),
        Some(rest) => format!("{}/{rest}", home.display()).into(),
        None => word.into(),
    }
}

impl CommandPattern {
    pub fn new(text: &str, exact: bool) -> Result<Self, Problem> {
        let words = shell_words::split(text.trim()).map_err(|_| {
            ("has a quote that is not closed".to_owned(), "close the quote, or put a `\\` before it")
        })?;
        if words.is_empty() || text.contains(['\0', UNKNOWN]) {
            return Err(("names no command".to_owned(), "write a command, such as `git push --force`"));
        }
        if let Some(operator) = unquoted(text.trim()).find(|c| "|&;<>\n".contains(*c)) {
            let help = "write a rule for each command, and a `write` rule for a redirect";
            return Err((format!("has `{}`, but a pattern is one command", operator.escape_default()), help));
        }
        let has_glob = unquoted(text).any(|c| "*?[".contains(c));
        Ok(Self { line: words.join(GAP), words, exact, has_glob, shape: OnceLock::new() })
    }

    /// The words from the program on.
    fn command(&self) -> &[String] {
        let at = self.words.iter().take_while(|word| assignment(word).is_some()).count();
        self.words.get(at..).unwrap_or_default()
    }

    /// The [`Spelling::key`] of all that it can match. `None` if the program is a wildcard.
    pub fn key(&self) -> Option<String> {
        let wild = |word: &String| !self.exact && word.contains('*');
        let program = self.command().first().filter(|_| !self.words.first().is_some_and(wild))?;
        (!wild(program)).then(|| catalogue::program_key(program))
    }

    /// The keys of the programs and scripts that it may name after a runner or an interpreter.
    pub fn started_keys(&self) -> impl Iterator<Item = String> {
        let names = self
            .command()
            .iter()
            .skip(1)
            .filter(|word| !word.starts_with('-') && !word.contains('*'))
            .take(3);
        let keys = names.map(|name| {
            catalogue::program_key(
                name.rsplit_once('@').filter(|(name, _)| !name.is_empty()).map_or(name, |(name, _)| name),
            )
        });
        let program = self.command().first().and_then(|program| catalogue::program_at(program));
        keys.chain(program.filter(|known| known.entry().package_script).map(|_| ANY_MANAGER.to_owned()))
    }

    /// A word that is in every command that it matches, as an Allow or, if `wide`, as a Deny or Ask.
    pub fn needed_word(&self, wide: bool) -> Option<String> {
        if !wide {
            return self.command().iter().skip(1).rfind(|word| is_word(word)).cloned();
        }
        let shape = self.shape().all().last()?;
        let operand =
            shape.call.operands.iter().map(|(_, arg)| arg.text.as_str()).rfind(|word| is_word(word));
        let subcommand = || {
            shape.call.path.get(1..)?.last()?.key.rsplit(' ').next().filter(|_| !shape.runs_task_by_name())
        };
        operand.or_else(subcommand).filter(|word| is_word(word)).map(str::to_owned)
    }

    /// How many words come before the first wildcard.
    fn literal_words(&self) -> usize {
        self.words.iter().take_while(|word| self.exact || !word.contains('*')).count()
    }

    pub fn words(&self) -> &[String] {
        &self.words
    }

    fn matches_line(&self, pattern: &str, line: &str, gap: &str) -> bool {
        let numbered = (!self.exact && pattern.contains(NUMBER)).then(|| with_numbers_marked(line));
        let line = numbered.as_deref().unwrap_or(line);
        if self.exact {
            pattern == line
        } else if pattern.contains('*') {
            let bare = pattern.strip_suffix('*').and_then(|pattern| pattern.strip_suffix(gap));
            wildcard(pattern, line) || bare.is_some_and(|bare| wildcard(bare, line))
        } else {
            line.strip_prefix(pattern).is_some_and(|rest| rest.is_empty() || rest.starts_with(gap))
        }
    }

    fn line(&self, home: &Path) -> Cow<'_, str> {
        if self.line.contains(['~', '$']) {
            self.words.iter().map(|word| with_home(word, home)).collect::<Vec<_>>().join(GAP).into()
        } else {
            Cow::Borrowed(&self.line)
        }
    }

    pub fn takes(&self, spelling: &Spelling, home: &Path) -> bool {
        let same_globs = !self.exact || self.has_glob || !spelling.has_glob;
        same_globs && self.matches_line(&self.line(home), &spelling.line, GAP)
    }

    pub fn allows(&self, run: &Run, home: &Path) -> bool {
        let reaches = |spelling: &Spelling, wraps: Wraps| {
            // `timeout *` must not allow whatever follows. `uv run *` means to, short of the drastic.
            let mild = run.suggest == Suggest::Pattern || run.shape.call.path.is_empty();
            let by_runner =
                |named| mild && (self.literal_words() >= named || run.standing.class() == Class::Build);
            self.literal_words() + wraps.tail > spelling.words || wraps.runner.is_some_and(by_runner)
        };
        let fits = |spelling: &Spelling| {
            self.takes(spelling, home) && spelling.wraps.is_none_or(|wraps| reaches(spelling, wraps))
        };
        !(self.exact && run.fed) && run.spellings.iter().any(|spelling| fits(spelling))
    }

    pub fn stops(&self, run: &Run, home: &Path) -> Fit {
        // A rule for everything meets what `timeout` starts, and a later Allow for that should hold.
        if run.only_wraps && self.line == "*" {
            return Fit::No;
        }
        let line = self.line(home).replace(GAP, " ");
        let own = run.spellings.iter().filter(|spelling| spelling.wraps.is_none());
        let mut lines = own.map(|spelling| &*spelling.line).chain([run.shape.line.as_str()]);
        if lines.any(|spelt| self.matches_line(&line, &spelt.replace(GAP, " "), " ")) {
            return Fit::Yes;
        }
        // `*DROP TABLE*` is about some text, wherever it stands and however it is cased.
        if !self.exact && line.starts_with('*') && line.ends_with('*') && !line.contains(" -") {
            let texts = [&run.shape.line].into_iter().chain(&run.shape.input);
            let spaced = |text: &str| {
                fold(
                    &text
                        .split([' ', '\0', '\n', '\t'])
                        .filter(|word| !word.is_empty())
                        .collect::<Vec<_>>()
                        .join(" "),
                )
                .into_owned()
            };
            if texts.into_iter().any(|text| wildcard(&fold(&line), &spaced(text))) {
                return Fit::Yes;
            }
        }
        if self.command().len() < self.words.len() {
            return Fit::No;
        }
        self.shape().fit_any(&run.shape, self.exact, &|word| with_home(word, home))
    }

    fn shape(&self) -> &Shape {
        self.shape.get_or_init(|| Box::new(Shape::of_pattern(self.command())))
    }

    /// Whether the pattern's own words raise each guard that `run` does.
    pub fn names_guards_of(&self, run: &Run) -> bool {
        let is_program = |word: &String| catalogue::program_key(word) == run.shape.key;
        // `ssh host 'dropdb shop'` has the command in its last word.
        let quoted = self.words.last().filter(|_| !self.words.iter().any(is_program));
        let quoted = quoted.and_then(|line| shell_words::split(line).ok());
        let from_program = quoted.as_ref().unwrap_or(&self.words).iter().skip_while(|word| !is_program(word));
        let words: Vec<Arg> =
            from_program.filter(|word| self.exact || *word != "*").map(Arg::known).collect();
        let (call, named) = catalogue::named::raised_by_pattern(&words, self.exact);
        let same_command =
            call.path.last().map(|known| known.key) == run.shape.call.path.last().map(|known| known.key);
        let is_whole = (self.exact || !self.line.contains('*')) && self.words.len() >= run.words.len();
        let is_named = |raised: &Raised| named.contains(raised) || (raised.by == RaisedBy::Path && is_whole);
        !words.is_empty() && same_command && run.guards.iter().all(is_named)
    }

    /// Whether it matches every command that `other` does, as far as their text shows.
    pub fn covers(&self, other: &Self) -> bool {
        if self.exact {
            return other.exact && self.line == other.line;
        }
        let is_prefix = !other.exact && !other.line.contains('*');
        let fits = |line: &str| self.matches_line(&self.line, line, GAP);
        let bare = other.line.strip_suffix("\0*").filter(|_| !other.exact);
        fits(&other.line)
            && bare.is_none_or(fits)
            && (!is_prefix || fits(&format!("{}{GAP}{UNKNOWN}", other.line)))
    }

    /// The program and the subcommands of all that it can match. Empty if the program is a wildcard.
    pub fn subject(&self) -> Vec<String> {
        let Some(program) = self.key() else { return Vec::new() };
        let shape = self.shape();
        let named = if shape.runs_task_by_name() { 1 } else { self.literal_words() };
        let subcommands = shape.call.path.iter().take(named).skip(1).map(|known| known.key.to_owned());
        [program].into_iter().chain(subcommands).collect()
    }

    /// Whether an Allow with it also covers what its command starts, as `uv run *` does.
    pub fn is_runner(&self) -> bool {
        self.shape().call.entry().is_some_and(|entry| entry.does.is_runner())
    }
}
