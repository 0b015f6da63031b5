//! The position in the text, and what scanning notes on the side.
//!
//! Bash drops `\<newline>` before it looks at anything, even inside `$(` or `&&`. So do `peek`,
//! `eat` and `take_while`. Only `rest` and `take` see the text as it is.

use super::heredoc::Pending;
use crate::limit::Budget;
use crate::shells::{DASH, Set, ZSH};
use crate::{Limit, MAX_NESTING, Span, Token, TokenKind, Unreadable};

pub const SYNTAX_ERROR: &str = "a syntax error";
pub const AMBIGUOUS_QUOTES: &str = "quotes that shells read in different ways";
pub const NOT_PORTABLE: &str = "syntax that shells read in different ways";
pub const ZSH_ONLY: &str = "syntax that zsh reads differently";

/// Where a text lies in the line that the person sees.
#[derive(Clone)]
pub enum Origin {
    /// Byte for byte, from this offset.
    At(usize),
    /// Somewhere in here: it was unquoted or expanded on the way.
    Within(Span),
}

pub struct Notes<'a> {
    pub budget: &'a Budget,
    pub shells: Set,
    pub unreadable: Vec<Unreadable>,
    /// Collected only for highlighting.
    pub tokens: Option<Vec<Token>>,
    pub depth: usize,
    pub commands: usize,
    pub words: usize,
}

impl<'a> Notes<'a> {
    pub fn new(budget: &'a Budget, shells: Set) -> Self {
        Self { budget, shells, unreadable: Vec::new(), tokens: None, depth: 0, commands: 0, words: 0 }
    }

    pub fn flag(&mut self, span: Span, why: &'static str) {
        /// The person needs a reason or two. More would only cost time.
        const MOST: usize = 100;
        let unreadable = Unreadable { span, why };
        if self.unreadable.len() < MOST && !self.unreadable.contains(&unreadable) {
            self.unreadable.push(unreadable);
        }
    }

    pub fn descend(&mut self) -> Result<(), Limit> {
        self.depth += 1;
        if self.depth > MAX_NESTING { Err(Limit::Nesting) } else { Ok(()) }
    }
}

pub struct Scanner<'a, 'b> {
    text: &'a str,
    pub at: usize,
    origin: Origin,
    pub notes: &'a mut Notes<'b>,
    pub heredocs: Vec<Pending>,
    pub in_substitution: bool,
    pub had_heredoc: bool,
    /// How often double quotes stood in a `${..}` or backticks that were in double quotes themselves.
    pub nested_quotes: usize,
}

impl<'a, 'b> Scanner<'a, 'b> {
    pub fn new(text: &'a str, origin: Origin, notes: &'a mut Notes<'b>) -> Self {
        Self {
            text,
            at: 0,
            origin,
            notes,
            heredocs: Vec::new(),
            in_substitution: false,
            had_heredoc: false,
            nested_quotes: 0,
        }
    }

    /// A scanner for `text`, which was made from the stretch `from`. If that changed it, the whole
    /// stretch is coloured as `kind`.
    pub fn inner<'c>(
        &'c mut self,
        text: &'c str,
        from: Span,
        kind: TokenKind,
    ) -> Result<Scanner<'c, 'b>, Limit> {
        self.notes.budget.spend(text.len())?;
        let origin = match &self.origin {
            Origin::At(offset) if self.text.get(from.clone()) == Some(text) => {
                Origin::At(offset + from.start)
            }
            _ => {
                self.colour(from.clone(), kind);
                Origin::Within(self.locate(from))
            }
        };
        Ok(Scanner::new(text, origin, self.notes))
    }

    pub fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    pub fn since(&self, start: usize) -> &'a str {
        self.text.get(start..self.at).unwrap_or_default()
    }

    /// The text from `start`, to show for a number. A long one is only hinted at.
    pub fn written(&self, start: usize) -> String {
        const LONGEST: usize = 40;
        Some(self.since(start)).filter(|text| text.len() <= LONGEST).unwrap_or("$((…))").to_owned()
    }

    pub fn take(&mut self, bytes: usize) -> &'a str {
        let start = self.at;
        self.at = (start + bytes).min(self.text.len());
        self.since(start)
    }

    pub fn take_char(&mut self) -> &'a str {
        self.take(self.rest().chars().next().map_or(0, char::len_utf8))
    }

    /// Takes at least one character, and stops before the next that is `special`.
    pub fn take_run(&mut self, special: impl Fn(char) -> bool) -> &'a str {
        let start = self.at;
        self.take_char();
        self.take(self.rest().find(special).unwrap_or(self.rest().len()));
        self.since(start)
    }

    pub fn peek(&mut self) -> Option<char> {
        while self.rest().starts_with("\\\n") {
            let start = self.at;
            self.at += 2;
            // zsh and dash do not always look past it for the rest of an operator or an expansion.
            let before = self.text.get(..start).and_then(|before| before.chars().next_back());
            let joins = |before: char| match before {
                '&' | '|' | ';' => self.rest().starts_with(['&', '|', ';', '>', '!']),
                _ => "$<>(){}[]#!=:+-%/~^@*?".contains(before) && !self.rest().starts_with([' ', '\t']),
            };
            if before.is_some_and(joins) && self.notes.shells.meets(ZSH | DASH) {
                self.flag(start, "a line that is continued in the middle of a word");
            }
        }
        self.rest().chars().next()
    }

    pub fn eat(&mut self, expected: &str) -> bool {
        self.peek();
        let start = self.at;
        let found = expected.chars().all(|char| self.peek() == Some(char) && !self.take_char().is_empty());
        if !found {
            self.at = start;
        }
        found
    }

    pub fn sees(&mut self, expected: &str) -> bool {
        self.peek();
        let start = self.at;
        let found = self.eat(expected);
        self.at = start;
        found
    }

    /// Eats the first of `choices` that is next, and gives what goes with it.
    pub fn eat_one<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        choices.iter().find(|(text, _)| self.eat(text)).map(|(_, choice)| *choice)
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> String {
        let mut taken = String::new();
        while self.peek().is_some_and(&wanted) {
            taken.push_str(self.take_char());
        }
        taken
    }

    /// Skips blanks and a comment, but not the newline after it.
    pub fn skip_blanks(&mut self) {
        while matches!(self.peek(), Some(' ' | '\t')) {
            self.at += 1;
        }
        if self.peek() == Some('#') {
            let start = self.at;
            self.take_run(|char| char == '\n');
            self.colour(start..self.at, TokenKind::Comment);
        }
    }

    pub fn skip_lines(&mut self) -> Result<(), Limit> {
        self.skip_blanks();
        while self.eat("\n") {
            self.read_heredocs()?;
            self.skip_blanks();
        }
        Ok(())
    }

    /// Eats a closing quote or bracket.
    pub fn close(&mut self, closer: &str, start: usize) {
        if !self.eat(closer) {
            self.flag(start, SYNTAX_ERROR);
        }
    }

    pub fn locate(&self, span: Span) -> Span {
        match &self.origin {
            Origin::At(offset) => offset + span.start..offset + span.end,
            Origin::Within(outer) => outer.clone(),
        }
    }

    pub fn span_from(&self, start: usize) -> Span {
        self.locate(start..self.at)
    }

    pub fn flag(&mut self, start: usize, why: &'static str) {
        self.notes.flag(self.span_from(start), why);
    }

    /// Flags the text if one of `shells` may read it.
    pub fn flag_in(&mut self, shells: Set, start: usize, why: &'static str) {
        if self.notes.shells.meets(shells) {
            self.flag(start, why);
        }
    }

    /// Flags bash syntax in which dash, the `sh` of Debian and Ubuntu, would find other commands.
    pub fn flag_for_sh(&mut self, start: usize) {
        self.flag_in(DASH, start, "bash syntax that sh reads differently");
    }

    pub fn colour(&mut self, span: Span, kind: TokenKind) {
        if let (Some(tokens), Origin::At(offset), false) =
            (&mut self.notes.tokens, &self.origin, span.is_empty())
        {
            tokens.push(Token { span: offset + span.start..offset + span.end, kind });
        }
    }

    pub fn nested<T>(&mut self, scan: impl FnOnce(&mut Self) -> Result<T, Limit>) -> Result<T, Limit> {
        let depth = self.notes.depth;
        self.notes.descend()?;
        let scanned = scan(self);
        self.notes.depth = depth;
        scanned
    }

    /// Goes back to read a stretch in another way, which the line has to pay for.
    pub fn rewind(&mut self, to: usize) -> Result<(), Limit> {
        self.notes.budget.spend((self.at - to) * crate::limit::ITEM_BYTES)?;
        self.at = to;
        Ok(())
    }
}
