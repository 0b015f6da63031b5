//! Reserved words, and the words that belong to them: a loop's header, `case` patterns, `[[..]]`.

use super::lexeme::{Kind, Lexemes};
use super::scanner::{NOT_PORTABLE, SYNTAX_ERROR, Scanner, ZSH_ONLY};
use super::tree::{Form, Header, Quoting, RawWord};
use super::word::is_delimiter;
use super::{is_name, is_name_char};
use crate::shells::{DASH, OLD_BASH, POSIX, ZSH};
use crate::{Limit, TokenKind};

pub const KEYWORDS: [&str; 22] = [
    "if", "then", "elif", "else", "fi", "while", "until", "for", "select", "do", "done", "case", "esac",
    "in", "function", "{", "}", "[[", "]]", "!", "time", "coproc",
];

impl Scanner<'_, '_> {
    /// Reads a reserved word, if one is next.
    pub fn keyword(&mut self, lexemes: &mut Lexemes) -> Result<bool, Limit> {
        let start = self.at;
        let Some(keyword) = KEYWORDS.into_iter().find(|keyword| self.sees_keyword(keyword)) else {
            return Ok(false);
        };
        if keyword == "time" && (lexemes.after_pipe() || lexemes.prefix.coprocess.is_some() || !self.time()) {
            self.at = start;
            return Ok(false);
        }
        if keyword != "time" {
            self.eat(keyword);
        }
        self.colour(start..self.at, TokenKind::Keyword);
        match keyword {
            "time" => self.flag_for_sh(start),
            "select" => self.flag(start, "a menu, which prints its words"),
            "coproc" => self.flag_in(OLD_BASH | ZSH | DASH, start, NOT_PORTABLE),
            _ => {}
        }
        match keyword {
            "if" => self.open_compound(lexemes, start, Kind::Mark(keyword), "fi")?,
            "while" | "until" => self.open_compound(lexemes, start, Kind::Mark(keyword), "done")?,
            "{" => self.open_compound(lexemes, start, Kind::Mark(keyword), "}")?,
            "fi" | "done" | "esac" | "}" => self.close_compound(lexemes, start, keyword)?,
            "for" | "select" => {
                let header = self.header(start, keyword == "select")?;
                self.open_compound(lexemes, start, Kind::For(header), "done")?;
            }
            "case" => {
                self.skip_blanks();
                let subject = self.word()?;
                if !self.eat_in()? || subject.parts.is_empty() {
                    self.flag(start, SYNTAX_ERROR);
                }
                self.open_compound(lexemes, start, Kind::Case(subject), "esac")?;
            }
            "function" => {
                let name = self.function_header(start)?;
                self.push(lexemes, start..self.at, Kind::Function(name))?;
            }
            "[[" => {
                let words = self.test(start)?;
                self.push_with_redirections(lexemes, start, Form::Test(words))?;
            }
            "!" | "time" | "coproc" => self.prefix(lexemes, start, keyword),
            _ => self.push(lexemes, start..self.at, Kind::Mark(keyword))?,
        }
        Ok(true)
    }

    /// Reads `time` or `time -p`. To zsh an option is the command to be timed, and to `sh` it makes
    /// `time` the program of that name.
    fn time(&mut self) -> bool {
        let start = self.at;
        self.eat("time");
        self.peek();
        if self.rest().trim_start_matches([' ', '\t', '\\', '\n']).starts_with('-') {
            self.flag_in(ZSH | POSIX, start, NOT_PORTABLE);
        }
        for option in ["-p", "--"] {
            let before = self.at;
            self.take_while(|char| matches!(char, ' ' | '\t'));
            if !(self.sees_keyword(option) && self.eat(option)) {
                self.at = before;
            }
        }
        !self.rest().trim_start_matches([' ', '\t']).starts_with('-')
    }

    fn prefix(&mut self, lexemes: &mut Lexemes, start: usize, keyword: &str) {
        // With extglob on, `!(x)` runs the first file that is not named x.
        if keyword == "!" && (self.sees("(") || lexemes.after_pipe()) {
            self.flag(start, SYNTAX_ERROR);
        }
        // zsh takes a second `time` or `!` for a program.
        if lexemes.prefix.present {
            self.flag_for_zsh(start);
        }
        lexemes.prefix.present = true;
        lexemes.prefix.timed |= keyword == "time";
        lexemes.prefix.negated ^= keyword == "!";
        if keyword == "coproc" {
            self.skip_blanks();
            let unnamed = self.at;
            let name = self.take_while(is_name_char);
            let spaced = !self.take_while(|char| matches!(char, ' ' | '\t')).is_empty();
            let compound = self.sees("(")
                || ["{", "if", "while", "until", "for", "select", "case", "[["]
                    .iter()
                    .any(|it| self.sees_keyword(it));
            let named = spaced && compound && is_name(&name) && !KEYWORDS.contains(&name.as_str());
            if !named {
                self.at = unnamed;
            }
            lexemes.prefix.coprocess = Some(if named { name } else { "COPROC".to_owned() });
        }
    }

    fn function_header(&mut self, start: usize) -> Result<String, Limit> {
        self.skip_blanks();
        let name = self.word()?.bare().unwrap_or_default().to_owned();
        self.skip_blanks();
        self.empty_parentheses();
        self.flag_for_sh(start);
        if name.is_empty() {
            self.flag(start, SYNTAX_ERROR);
        }
        Ok(name)
    }

    fn eat_in(&mut self) -> Result<bool, Limit> {
        self.skip_lines()?;
        let start = self.at;
        let found = self.sees_keyword("in") && self.eat("in");
        self.colour(start..self.at, TokenKind::Keyword);
        Ok(found)
    }

    fn header(&mut self, start: usize, select: bool) -> Result<Header, Limit> {
        self.skip_blanks();
        let header = if !select && self.eat("((") {
            let mut expressions: Box<[RawWord; 3]> = Box::default();
            for (expression, closer) in expressions.iter_mut().zip([";", ";", "))"]) {
                *expression = self.arithmetic(['(', ')'], ';')?;
                self.close(closer, start);
            }
            Header::Counting(expressions)
        } else {
            let named = self.at;
            let name = self.take_while(is_name_char);
            self.colour(named..self.at, TokenKind::Variable);
            if !is_name(&name) || self.at_word() {
                self.flag(start, SYNTAX_ERROR);
            }
            Header::Each { name, words: if self.eat_in()? { Some(self.words()?) } else { None }, select }
        };
        self.skip_blanks();
        let end = self.at;
        self.eat(";");
        self.colour(end..self.at, TokenKind::Operator);
        Ok(header)
    }

    fn words(&mut self) -> Result<Vec<RawWord>, Limit> {
        let mut words = Vec::new();
        self.skip_blanks();
        while self.at_word() {
            words.push(self.word()?);
            self.skip_blanks();
        }
        Ok(words)
    }

    /// Reads `a | b)` at the start of an arm.
    pub fn patterns(&mut self) -> Result<Vec<RawWord>, Limit> {
        let start = self.at;
        let mut patterns = Vec::new();
        self.eat("(");
        loop {
            let alternative = self.words()?;
            if alternative.len() != 1 {
                self.flag(start, SYNTAX_ERROR);
            }
            patterns.extend(alternative);
            if !self.eat("|") {
                break;
            }
        }
        self.close(")", start);
        Ok(patterns)
    }

    /// The operands and operators up to `]]`.
    fn test(&mut self, start: usize) -> Result<Vec<RawWord>, Limit> {
        let mut words: Vec<RawWord> = Vec::new();
        loop {
            self.skip_blanks();
            if self.sees("\n") {
                self.flag_for_sh(start);
                self.skip_lines()?;
            }
            let item = self.at;
            if self.sees_keyword("]]") && self.eat("]]") {
                self.colour(item..self.at, TokenKind::Keyword);
                return Ok(words);
            }
            if words.last().and_then(RawWord::bare) == Some("=~") {
                words.push(self.regex()?);
            } else if self.at_word() {
                words.push(self.word()?);
                // Here bash allows `@(a|b)` and zsh allows `x(#qe:cmd:)`.
                if self.sees("(") {
                    self.flag(item, ZSH_ONLY);
                }
            } else if let Some(operator) =
                ["&&", "||", "(", ")", "<", ">"].into_iter().find(|it| self.eat(it))
            {
                self.colour(item..self.at, TokenKind::Operator);
                self.flag_for_sh(start);
                let mut word = RawWord { span: self.span_from(item), parts: Vec::new() };
                word.push_text(operator, Quoting::Bare);
                words.push(word);
            } else {
                self.flag(start, SYNTAX_ERROR);
                return Ok(words);
            }
        }
    }

    /// After `=~`, a `|` is part of the word, and so is anything between parentheses.
    fn regex(&mut self) -> Result<RawWord, Limit> {
        let start = self.at;
        let (mut word, mut open) = (RawWord::default(), 0_usize);
        while let Some(next) = self.peek() {
            if !is_delimiter(next) || self.at_word() {
                self.word_part(&mut word, is_delimiter)?;
            } else if open > 0 || matches!(next, '(' | '|') {
                open = open + usize::from(next == '(') - usize::from(next == ')');
                word.push_text(self.take_char(), Quoting::Bare);
                self.flag_for_sh(start);
            } else {
                break;
            }
        }
        if ["=(", "(#"].iter().any(|runs| self.since(start).contains(runs)) {
            self.flag_for_zsh(start);
        }
        word.span = self.span_from(start);
        Ok(word)
    }
}
