//! Words and their quoting.

use super::scanner::{AMBIGUOUS_QUOTES, SYNTAX_ERROR, Scanner};
use super::tree::{Part, Quoting, RawWord};
use crate::limit::count_word;
use crate::{Limit, Opens, TokenKind};

/// Characters that end a word unless they are quoted.
pub fn is_delimiter(char: char) -> bool {
    matches!(char, ' ' | '\t' | '\n' | ';' | '&' | '|' | '(' | ')' | '<' | '>')
}

pub fn is_quote_or_expansion(char: char) -> bool {
    matches!(char, '\\' | '\'' | '"' | '$' | '`')
}

fn has_braces(written: &str) -> bool {
    written.matches('{').count() > written.matches("${").count() && written.contains([',', '.'])
}

/// Text in which `$` and backticks are live but nothing is split.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Enclosure {
    DoubleQuotes,
    Heredoc,
}

impl<'a> Scanner<'a, '_> {
    pub fn at_word(&mut self) -> bool {
        match self.peek() {
            Some('<' | '>') => self.sees("<(") || self.sees(">("),
            next => next.is_some_and(|char| !is_delimiter(char)),
        }
    }

    /// The word that starts here. It has no parts if none does.
    pub fn word(&mut self) -> Result<RawWord, Limit> {
        count_word(&mut self.notes.words)?;
        self.peek();
        let start = self.at;
        let (mut word, nested_quotes) = (RawWord::default(), self.nested_quotes);
        while self.at_word() {
            self.word_part(&mut word, is_delimiter)?;
        }
        word.span = self.span_from(start);
        // Brace expansion pairs quotes naively, so it reaches the braces in `"${x:-"{a,b}"}"`.
        if self.nested_quotes > nested_quotes && has_braces(self.since(start)) {
            self.flag(start, AMBIGUOUS_QUOTES);
        }
        self.check_word_for_zsh(&word, start);
        Ok(word)
    }

    /// Adds one quotation, expansion or run of plain text. A run ends before whatever `stops` it.
    pub fn word_part(&mut self, word: &mut RawWord, stops: fn(char) -> bool) -> Result<(), Limit> {
        // Text that joins the part before it takes no more room, and `dollar` counts for itself.
        let parts = word.parts.len();
        let is_counted = parts == 0 || self.sees("$");
        match self.peek() {
            Some('\\') => {
                self.at += 1;
                let escaped = self.take_char();
                // At the very end, bash keeps the backslash and zsh drops it.
                if escaped.is_empty() {
                    self.flag_for_zsh(self.at - 1);
                }
                word.push_text(if escaped.is_empty() { "\\" } else { escaped }, Quoting::Quoted);
            }
            Some('\'') => word.push_text(self.single_quoted(), Quoting::Quoted),
            Some('"') => self.double_quoted(word)?,
            Some('$') => self.dollar(word, Quoting::Bare)?,
            Some('`') => self.backticks(word, Quoting::Bare, None)?,
            Some('<') if self.sees("<(") => self.process(word, "<(", Opens::Read)?,
            Some('>') if self.sees(">(") => self.process(word, ">(", Opens::Overwrite)?,
            _ => {
                let run =
                    self.take_run(|char| stops(char) || is_quote_or_expansion(char) || "<>".contains(char));
                word.push_text(run, Quoting::Bare);
            }
        }
        if is_counted || word.parts.len() == parts { Ok(()) } else { count_word(&mut self.notes.words) }
    }

    fn process(&mut self, word: &mut RawWord, opener: &str, opens: Opens) -> Result<(), Limit> {
        let start = self.at;
        self.eat(opener);
        word.push(Part::Process(self.substitution(start)?, opens));
        Ok(())
    }

    pub fn single_quoted(&mut self) -> &'a str {
        let start = self.at;
        self.at += 1;
        let text = self.take(self.rest().find('\'').unwrap_or(self.rest().len()));
        self.close("'", start);
        self.colour(start..self.at, TokenKind::String);
        text
    }

    pub fn double_quoted(&mut self, word: &mut RawWord) -> Result<(), Limit> {
        let start = self.at;
        self.at += 1;
        self.colour(start..self.at, TokenKind::String);
        // `""` is a word, while `"$@"` may be none.
        if self.peek() == Some('"') {
            word.push_text("", Quoting::Quoted);
        }
        self.enclosed(word, Enclosure::DoubleQuotes)?;
        let end = self.at;
        self.close("\"", start);
        self.colour(end..self.at, TokenKind::String);
        Ok(())
    }

    pub fn enclosed(&mut self, word: &mut RawWord, enclosure: Enclosure) -> Result<(), Limit> {
        let (escapable, kind): (&[char], _) = match enclosure {
            Enclosure::DoubleQuotes => (&['$', '`', '\\', '"'], TokenKind::String),
            Enclosure::Heredoc => (&['$', '`', '\\'], TokenKind::Heredoc),
        };
        while let Some(next) = self.peek() {
            let start = self.at;
            match next {
                '"' if enclosure == Enclosure::DoubleQuotes => break,
                '$' => {
                    self.dollar(word, Quoting::Quoted)?;
                    if self.since(start) == "$" {
                        self.colour(start..self.at, kind);
                    }
                }
                '`' => self.backticks(word, Quoting::Quoted, Some(enclosure))?,
                '\\' => {
                    self.escaped(word, escapable);
                    self.colour(start..self.at, kind);
                }
                _ => {
                    word.push_text(self.take_run(|char| escapable.contains(&char)), Quoting::Quoted);
                    self.colour(start..self.at, kind);
                }
            }
        }
        Ok(())
    }

    /// A backslash inside quotes, which stays unless one of `escapable` follows.
    pub fn escaped(&mut self, word: &mut RawWord, escapable: &[char]) {
        self.at += 1;
        if !self.rest().starts_with(escapable) {
            word.push_text("\\", Quoting::Quoted);
        }
        word.push_text(self.take_char(), Quoting::Quoted);
    }

    /// Backticks end at the next one that is not escaped, whatever the quoting between them, and
    /// what they hold is unescaped once before it is read.
    pub fn backticks(
        &mut self,
        word: &mut RawWord,
        quoting: Quoting,
        enclosure: Option<Enclosure>,
    ) -> Result<(), Limit> {
        let start = self.at;
        self.at += 1;
        let mut text = String::new();
        while let Some(next) = self.peek().filter(|next| *next != '`') {
            if next != '\\' {
                text.push_str(self.take_run(|char| matches!(char, '\\' | '`')));
                continue;
            }
            self.at += 1;
            let escaped = self.take_char();
            match (escaped, quoting, enclosure) {
                ("$" | "`" | "\\", ..) | ("\"", _, Some(Enclosure::DoubleQuotes)) => {}
                ("\"", Quoting::Quoted, _) => self.flag(start, AMBIGUOUS_QUOTES),
                _ => text.push('\\'),
            }
            text.push_str(escaped);
        }
        let inside = start + 1..self.at;
        self.nested_quotes += usize::from(quoting == Quoting::Quoted && text.contains('"'));
        if !self.eat("`") {
            self.flag(start, SYNTAX_ERROR);
        }
        self.colour(start..inside.start, TokenKind::Operator);
        self.colour(inside.end..self.at, TokenKind::Operator);
        let list = self.nested(|scanner| scanner.inner(&text, inside, TokenKind::String)?.script())?;
        word.push(Part::Substitution(list, quoting));
        Ok(())
    }
}
