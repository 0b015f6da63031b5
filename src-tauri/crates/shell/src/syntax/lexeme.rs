//! Cuts a list into lexemes: whole simple commands, and the keywords and operators between them.

use super::grammar;
use super::scanner::{SYNTAX_ERROR, Scanner};
use super::tree::{
    Argument, Descriptor, End, Form, Header, List, Part, RawWord, Redirection, Statement, Target,
};
use super::word::is_delimiter;
use crate::limit::ITEM_BYTES;
use crate::{Limit, MAX_COMMANDS, Opens, Span, TokenKind};

pub struct Lexeme {
    pub span: Span,
    pub kind: Kind,
    pub prefix: Prefix,
}

pub enum Kind {
    /// A simple command, `[[..]]` or `((..))`.
    Command(Statement),
    /// `name()` or `function name`.
    Function(String),
    /// From `for` up to its `do`.
    For(Header),
    /// From `case` through `in`.
    Case(RawWord),
    Patterns(Vec<RawWord>),
    /// `fi`, `done`, `esac`, `}` or `)`.
    Close(&'static str, Vec<Redirection>),
    End(End),
    /// Any other keyword or operator.
    Mark(&'static str),
}

/// What `!`, `time` and `coproc` say about the command that follows them.
#[derive(Default)]
pub struct Prefix {
    pub present: bool,
    pub negated: bool,
    pub timed: bool,
    pub coprocess: Option<String>,
}

/// One list while it is being cut.
#[derive(Default)]
pub struct Lexemes {
    pub done: Vec<Lexeme>,
    /// What closes each compound command that is open.
    open: Vec<&'static str>,
    pub prefix: Prefix,
    /// It has more than simple commands joined by newlines, `|`, `&&` and `||`.
    intricate: bool,
}

impl Lexemes {
    fn last(&self) -> Option<&Kind> {
        self.done.last().map(|lexeme| &lexeme.kind)
    }

    fn after_command(&self) -> bool {
        matches!(self.last(), Some(Kind::Command(_) | Kind::Close(..)))
    }

    pub fn after_pipe(&self) -> bool {
        matches!(self.last(), Some(Kind::Mark("|")))
    }

    /// `a |& b` is `a 2>&1 | b`.
    fn join_errors(&mut self, span: Span) {
        if let Some(Kind::Command(Statement { redirections, .. }) | Kind::Close(_, redirections)) =
            self.done.last_mut().map(|lexeme| &mut lexeme.kind)
        {
            let output = RawWord { span: span.clone(), parts: vec![Part::Bare("1".to_owned())] };
            let target = Target::Copy(Opens::Overwrite, output);
            redirections.push(Redirection { span, descriptor: Descriptor::Other, target });
        }
    }

    fn before_patterns(&self) -> bool {
        self.open.last() == Some(&"esac")
            && matches!(self.last(), Some(Kind::Case(_) | Kind::Mark(";;" | ";&")))
    }
}

const OPERATORS: [(&str, &str); 9] = [
    (";;&", ";&"),
    (";;", ";;"),
    (";&", ";&"),
    (";", ";"),
    ("&&", "&&"),
    ("&", "&"),
    ("||", "||"),
    ("|&", "|&"),
    ("|", "|"),
];

impl Scanner<'_, '_> {
    /// Reads to the end of the text or, inside a substitution, up to its `)`.
    pub fn script(&mut self) -> Result<List, Limit> {
        let (start, depth) = (self.at, self.notes.depth);
        let mut lexemes = Lexemes::default();
        loop {
            self.skip_blanks();
            let closes = self.in_substitution && !lexemes.open.contains(&")");
            match self.peek() {
                Some(')') if closes => break,
                Some(_) => self.lexeme(&mut lexemes)?,
                None => break,
            }
        }
        self.abandon_heredocs();
        self.notes.depth = depth;
        // Bash 5.2 prints a substitution's commands and parses them again. Around a heredoc it loses
        // a `;`, which makes one command of two, and misplaces the body in a compound command.
        if self.in_substitution && self.had_heredoc && lexemes.intricate {
            self.flag(start, "a heredoc among other commands in a substitution");
        }
        if lexemes.prefix.present {
            self.flag(start, SYNTAX_ERROR);
        }
        let span = self.span_from(start);
        let (list, well_formed) = grammar::arrange(lexemes.done, span);
        if !well_formed {
            self.flag(start, SYNTAX_ERROR);
        }
        Ok(list)
    }

    fn lexeme(&mut self, lexemes: &mut Lexemes) -> Result<(), Limit> {
        let start = self.at;
        self.notes.budget.spend(ITEM_BYTES)?;
        if self.eat("\n") {
            if lexemes.after_command() || lexemes.prefix.present {
                self.push(lexemes, start..self.at, Kind::End(End::Newline))?;
            } else if let Some(Lexeme { kind: Kind::End(end @ End::Semicolon), .. }) = lexemes.done.last_mut()
            {
                *end = End::Newline;
            }
            return self.read_heredocs();
        }
        if !self.sees("&>")
            && let Some(operator) = self.eat_one(&OPERATORS)
        {
            self.colour(start..self.at, TokenKind::Operator);
            // zsh's `&!` starts a job and disowns it.
            if operator == "&" && self.sees("!") {
                self.flag_for_zsh(start);
            }
            let kind = match operator {
                ";" => Kind::End(End::Semicolon),
                "&" => Kind::End(End::Background),
                ";;" | ";&" if lexemes.open.last() != Some(&"esac") => {
                    self.flag(start, SYNTAX_ERROR);
                    Kind::End(End::Semicolon)
                }
                "|&" => {
                    lexemes.join_errors(self.span_from(start));
                    Kind::Mark("|")
                }
                _ => Kind::Mark(operator),
            };
            return self.push(lexemes, start..self.at, kind);
        }
        if self.eat(")") {
            self.colour(start..self.at, TokenKind::Operator);
            return self.close_compound(lexemes, start, ")");
        }
        if lexemes.before_patterns() && !self.sees_keyword("esac") {
            let patterns = self.patterns()?;
            return self.push(lexemes, start..self.at, Kind::Patterns(patterns));
        }
        if let Some(expression) = self.double_parentheses(start)? {
            self.flag_for_sh(start);
            return self.push_with_redirections(lexemes, start, Form::Arithmetic(expression));
        }
        if self.eat("(") {
            self.colour(start..self.at, TokenKind::Operator);
            return self.open_compound(lexemes, start, Kind::Mark("("), ")");
        }
        if self.keyword(lexemes)? {
            return Ok(());
        }
        let statement = self.simple_command()?;
        let end = self.at;
        let kind = match function_name(&statement) {
            Some(name) if self.empty_parentheses() => Kind::Function(name.to_owned()),
            _ => Kind::Command(statement),
        };
        self.push(lexemes, start..end, kind)
    }

    pub fn empty_parentheses(&mut self) -> bool {
        let start = self.at;
        let found = self.eat("(") && {
            self.skip_blanks();
            self.eat(")")
        };
        if !found {
            self.at = start;
        }
        found
    }

    pub fn sees_keyword(&mut self, keyword: &str) -> bool {
        self.peek();
        let start = self.at;
        let found = self.eat(keyword) && self.peek().is_none_or(is_delimiter) && !self.at_word();
        self.at = start;
        found
    }

    pub fn push(&mut self, lexemes: &mut Lexemes, span: Span, kind: Kind) -> Result<(), Limit> {
        /// No construct needs more lexemes than this for each command in it, at the deepest nesting.
        const MAX_LEXEMES: usize = MAX_COMMANDS * 16;
        self.notes.commands += usize::from(matches!(kind, Kind::Command(_)));
        if self.notes.commands > MAX_COMMANDS || lexemes.done.len() > MAX_LEXEMES {
            return Err(Limit::Commands);
        }
        let span = self.locate(span);
        lexemes.intricate |=
            !matches!(kind, Kind::Command(_) | Kind::End(End::Newline) | Kind::Mark("|" | "&&" | "||"));
        // Bash needs no `;` between the end of a compound command and a keyword. The grammar does.
        let continues = matches!(kind, Kind::Close(..) | Kind::Mark("then" | "do" | "elif" | "else"));
        // It also takes `;;` for a `;`, unless there is one before it.
        if (continues || matches!(kind, Kind::Mark(";;" | ";&"))) && lexemes.after_command() {
            lexemes.done.push(Lexeme {
                span: span.clone(),
                kind: Kind::End(End::Semicolon),
                prefix: Prefix::default(),
            });
        }
        lexemes.done.push(Lexeme { span, kind, prefix: std::mem::take(&mut lexemes.prefix) });
        Ok(())
    }

    pub fn push_with_redirections(
        &mut self,
        lexemes: &mut Lexemes,
        start: usize,
        form: Form,
    ) -> Result<(), Limit> {
        let (redirections, end) = self.redirections()?;
        let statement = Statement { span: self.locate(start..end), form, redirections };
        self.push(lexemes, start..end, Kind::Command(statement))
    }

    pub fn open_compound(
        &mut self,
        lexemes: &mut Lexemes,
        start: usize,
        kind: Kind,
        closer: &'static str,
    ) -> Result<(), Limit> {
        self.notes.descend()?;
        lexemes.open.push(closer);
        self.push(lexemes, start..self.at, kind)
    }

    pub fn close_compound(
        &mut self,
        lexemes: &mut Lexemes,
        start: usize,
        closer: &'static str,
    ) -> Result<(), Limit> {
        if lexemes.open.pop_if(|open| *open == closer).is_some() {
            self.notes.depth -= 1;
        }
        let (redirections, end) = self.redirections()?;
        self.push(lexemes, start..end, Kind::Close(closer, redirections))
    }
}

fn function_name(statement: &Statement) -> Option<&str> {
    match &statement.form {
        Form::Simple { bindings, arguments } if bindings.is_empty() && statement.redirections.is_empty() => {
            match arguments.as_slice() {
                [Argument::Word(word)] => word.bare(),
                _ => None,
            }
        }
        _ => None,
    }
}
