//! A line's commands as they are written, which is what the agents match their own rules against.
//!
//! Nothing is expanded or followed, so this says nothing of what would run.

use std::borrow::Cow;

use crate::limit::Budget;
use crate::syntax::{
    self, Argument, Binding, Bound, End, Form, Header, List, Notes, Origin, Part, RawWord, Runs, Statement,
    Target,
};
use crate::{Limit, Shells, Span};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Written<'a> {
    /// Every simple command, also those in substitutions, loops and functions.
    pub commands: Vec<WrittenCommand<'a>>,
    /// The words and operators of the outermost list, without redirects and comments.
    pub outline: Vec<&'a str>,
    /// It has only fixed words, joined by `&&`, `||`, `;` and `|`.
    pub is_plain: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WrittenCommand<'a> {
    pub assignments: Vec<&'a str>,
    /// From the program on.
    pub words: Vec<WrittenWord<'a>>,
    /// Up to its last word.
    pub text: Cow<'a, str>,
    /// With the redirects and heredocs after that.
    pub whole: Cow<'a, str>,
    /// It comes after `&&`, `||` or `|`.
    pub follows: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WrittenWord<'a> {
    pub text: Cow<'a, str>,
    pub unquoted: String,
}

const TIME: &str = "time";

pub fn written(text: &str) -> Result<Written<'_>, Limit> {
    let budget = Budget::for_line(text)?;
    let mut notes = Notes::new(&budget, Shells::Agent.set());
    let list = syntax::parse(text, Origin::At(0), &mut notes)?;
    let mut reader = Reader { text, found: Written { is_plain: true, ..Written::default() } };
    reader.found.outline = reader.list(&list);
    Ok(reader.found)
}

struct Reader<'a> {
    text: &'a str,
    found: Written<'a>,
}

impl<'a> Reader<'a> {
    fn at(&self, span: &Span) -> &'a str {
        self.text.get(span.clone()).unwrap_or_default()
    }

    /// Gives the list's outline.
    fn list(&mut self, list: &List) -> Vec<&'a str> {
        let mut outline = Vec::new();
        for chain in list {
            for (place, pipeline) in chain.pipelines.iter().enumerate() {
                self.found.is_plain &= !pipeline.negated;
                outline.extend(match pipeline.runs {
                    Runs::Always => None,
                    Runs::OnSuccess => Some("&&"),
                    Runs::OnFailure => Some("||"),
                });
                for (stage, statement) in pipeline.stages.iter().enumerate() {
                    outline.extend((stage > 0).then_some("|"));
                    outline.extend(self.statement(
                        statement,
                        place + stage > 0,
                        pipeline.timed && stage == 0,
                    ));
                }
            }
            self.found.is_plain &= chain.end != End::Background;
            outline.push(if chain.end == End::Background { "&" } else { ";" });
        }
        outline.pop_if(|last| *last == ";");
        outline
    }

    fn statement(&mut self, statement: &Statement, follows: bool, timed: bool) -> Vec<&'a str> {
        let mut end = statement.span.end;
        for redirection in &statement.redirections {
            self.found.is_plain = false;
            let word = match &redirection.target {
                Target::File(_, word) | Target::Copy(_, word) | Target::HereString(word) => Some(word),
                Target::Heredoc(body) => body.get(),
            };
            end = end.max(redirection.span.end).max(word.map_or(0, |word| word.span.end));
            self.words(word);
        }
        let Form::Simple { bindings, arguments } = &statement.form else {
            self.compound(&statement.form);
            return vec![self.at(&statement.span)];
        };
        let time = timed.then(|| self.at(&(0..statement.span.start)).rfind(TIME)).flatten();
        let start = time.unwrap_or(statement.span.start);
        let assignments: Vec<&str> = bindings.iter().map(|binding| self.binding(binding)).collect();
        let mut outline: Vec<&str> = assignments.iter().copied().chain(time.map(|_| TIME)).collect();
        let mut words =
            Vec::from_iter(time.map(|_| WrittenWord { text: TIME.into(), unquoted: TIME.into() }));
        // In backticks with an escape, every span is that of all their text.
        let is_placed = !matches!(arguments.first(), Some(Argument::Word(word))
            if word.bare().is_some_and(|bare| bare != self.at(&word.span).replace("\\\n", "")));
        let mut last = bindings.last().map_or(start, |binding| binding.span.end);
        for argument in arguments {
            let (text, unquoted, span) = match argument {
                Argument::Word(word) => {
                    self.words([word]);
                    (self.at(&word.span), unquoted(word), &word.span)
                }
                Argument::Binding(binding) => (self.binding(binding), None, &binding.span),
            };
            last = span.end;
            outline.push(text);
            let unquoted = unquoted.unwrap_or_else(|| text.to_owned());
            words.push(WrittenWord {
                text: if is_placed { text.into() } else { unquoted.clone().into() },
                unquoted,
            });
        }
        let [text, whole] = [last, end].map(|end| {
            let joined = || words.iter().map(|word| &*word.text).collect::<Vec<_>>().join(" ");
            if is_placed { self.at(&(start..end)).into() } else { joined().into() }
        });
        self.found.commands.push(WrittenCommand { assignments, words, text, whole, follows });
        outline
    }

    fn compound(&mut self, form: &Form) {
        self.found.is_plain = false;
        let lists: Vec<&List> = match form {
            Form::Simple { .. } => return,
            Form::Test(words) => return self.words(words),
            Form::Arithmetic(word) => return self.words([word]),
            Form::Function(function) => return self.statements([&function.body]),
            Form::Coprocess(_, statement) => return self.statements([&**statement]),
            Form::Loose(statements) => return self.statements(statements),
            Form::Group(list) | Form::Subshell(list) => vec![list],
            Form::If(lists) => lists.iter().collect(),
            Form::While { condition, body, .. } => vec![condition, body],
            Form::For(header, body) => {
                match header {
                    Header::Each { words, .. } => self.words(words.iter().flatten()),
                    Header::Counting(words) => self.words(words.iter()),
                }
                vec![body]
            }
            Form::Case(word, arms) => {
                self.words(arms.iter().flat_map(|arm| &arm.patterns).chain([word]));
                arms.iter().map(|arm| &arm.body).collect()
            }
        };
        for list in lists {
            self.list(list);
        }
    }

    fn statements<'s>(&mut self, statements: impl IntoIterator<Item = &'s Statement>) {
        for statement in statements {
            self.statement(statement, false, false);
        }
    }

    fn binding(&mut self, binding: &Binding) -> &'a str {
        self.found.is_plain = false;
        self.words(&binding.subscript);
        match &binding.value {
            Bound::Scalar(word) => self.words([word]),
            Bound::Array(words) => self.words(words),
        }
        self.at(&binding.span)
    }

    fn words<'w>(&mut self, words: impl IntoIterator<Item = &'w RawWord>) {
        words.into_iter().flat_map(|word| &word.parts).for_each(|part| self.part(part));
    }

    fn part(&mut self, part: &Part) {
        self.found.is_plain &= match part {
            Part::Bare(text) => !text.contains(['*', '?', '[', '{', '~']),
            Part::Quoted(_) | Part::Unsure(..) | Part::Modifier => true,
            _ => false,
        };
        match part {
            Part::Parameter(parameter, _) => {
                self.words(parameter.subscript.iter().chain([&parameter.operand]))
            }
            Part::Substitution(list, _) | Part::Process(list, _) => drop(self.list(list)),
            Part::Arithmetic(inner, _) => self.words([&inner.0]),
            Part::Bare(_) | Part::Quoted(_) | Part::Unsure(..) | Part::Opaque | Part::Modifier => {}
        }
    }
}

/// `None` for a word with more in it than text and variables.
fn unquoted(word: &RawWord) -> Option<String> {
    let texts = word.parts.iter().map(|part| match part {
        Part::Bare(text) | Part::Quoted(text) | Part::Unsure(text, _) => Some(text.as_str()),
        Part::Parameter(parameter, _) => Some(parameter.written.as_str()),
        Part::Modifier => Some(""),
        Part::Substitution(..) | Part::Arithmetic(..) | Part::Process(..) | Part::Opaque => None,
    });
    texts.collect()
}
