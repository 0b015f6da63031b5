//! Simple commands: assignments, words and redirections.

use super::keyword::KEYWORDS;
use super::scanner::{NOT_PORTABLE, SYNTAX_ERROR, Scanner};
use super::tree::{Argument, Binding, Bound, Descriptor, Form, RawWord, Redirection, Statement, Target};
use super::word::is_delimiter;
use super::{is_name, is_name_char};
use crate::shells::{DASH, OLD_BASH, ZSH};
use crate::{Limit, Opens, TokenKind};

const DECLARATIONS: [&str; 5] = ["declare", "export", "local", "readonly", "typeset"];

#[derive(Clone, Copy)]
enum Arrow {
    File(Opens),
    Both(Opens),
    Copy(Opens),
    HereString,
    Heredoc { strips_tabs: bool },
}

const ARROWS: [(&str, Arrow); 12] = [
    ("<<<", Arrow::HereString),
    ("<<-", Arrow::Heredoc { strips_tabs: true }),
    ("<<", Arrow::Heredoc { strips_tabs: false }),
    ("<&", Arrow::Copy(Opens::Read)),
    ("<>", Arrow::File(Opens::ReadWrite)),
    ("<", Arrow::File(Opens::Read)),
    (">>", Arrow::File(Opens::Append)),
    (">&", Arrow::Copy(Opens::Overwrite)),
    (">|", Arrow::File(Opens::Overwrite)),
    (">", Arrow::File(Opens::Overwrite)),
    ("&>>", Arrow::Both(Opens::Append)),
    ("&>", Arrow::Both(Opens::Overwrite)),
];

impl Scanner<'_, '_> {
    pub fn simple_command(&mut self) -> Result<Statement, Limit> {
        let start = self.at;
        let (mut bindings, mut arguments, mut redirections) = (Vec::new(), Vec::new(), Vec::new());
        let (mut end, mut declares) = (start, false);
        loop {
            let item = self.at;
            if let Some(redirection) = self.redirection()? {
                redirections.push(redirection);
            } else if !self.at_word() {
                break;
            } else if (arguments.is_empty() || declares)
                && let Some(binding) = self.binding(arguments.is_empty())?
            {
                if declares {
                    arguments.push(Argument::Binding(Box::new(binding)))
                } else {
                    bindings.push(binding)
                }
            } else {
                let word = self.word()?;
                if arguments.is_empty() {
                    declares = word.bare().is_some_and(|program| DECLARATIONS.contains(&program));
                    // zsh takes `>f time a` for `time a >f`, and so does bash inside a substitution.
                    if bindings.is_empty() && word.bare().is_some_and(|name| KEYWORDS.contains(&name)) {
                        self.flag(item, NOT_PORTABLE);
                    }
                    self.check_program_for_zsh(&word, item);
                    self.colour_word(item, TokenKind::Program);
                } else if self.since(item).starts_with('-') {
                    self.colour_word(item, TokenKind::Flag);
                }
                arguments.push(Argument::Word(word));
            }
            end = self.at;
            self.skip_blanks();
        }
        Ok(Statement {
            span: self.locate(start..end),
            form: Form::Simple { bindings, arguments },
            redirections,
        })
    }

    /// Colours a word up to its first quote or expansion, which has a colour of its own.
    fn colour_word(&mut self, start: usize, kind: TokenKind) {
        if self.notes.tokens.is_some() {
            let written = self.since(start);
            let plain = written.find(['\'', '"', '$', '`', '<', '>']).unwrap_or(written.len());
            self.colour(start..start + plain, kind);
        }
    }

    fn binding(&mut self, before_program: bool) -> Result<Option<Binding>, Limit> {
        let (start, commands) = (self.at, self.notes.commands);
        let name = self.take_while(is_name_char);
        let named = self.at;
        let subscript = if is_name(&name) && self.eat("[") { Some(self.subscript(start)?) } else { None };
        // Only before the program, and only in bash, does `a[x; y]` stay in one piece.
        if subscript.is_some() && self.since(start).contains(is_delimiter) {
            if before_program {
                self.flag_in(ZSH | DASH, start, NOT_PORTABLE)
            } else {
                self.flag(start, SYNTAX_ERROR)
            }
        }
        let Some(appends) = self.eat_one(&[("=", false), ("+=", true)]).filter(|_| is_name(&name)) else {
            if subscript.is_some() {
                self.flag(start, SYNTAX_ERROR);
                self.notes.commands = commands;
                self.rewind(named)?;
            }
            self.at = start;
            return Ok(None);
        };
        // To dash these are the names of programs.
        if appends || subscript.is_some() {
            self.flag_for_sh(start);
        }
        self.colour(start..named, TokenKind::Variable);
        let value =
            if self.eat("(") { Bound::Array(self.array(start)?) } else { Bound::Scalar(self.word()?) };
        Ok(Some(Binding { span: self.span_from(start), name, subscript, appends, value }))
    }

    fn array(&mut self, start: usize) -> Result<Vec<RawWord>, Limit> {
        let mut items = Vec::new();
        self.skip_lines()?;
        while self.at_word() {
            let (item, keyed) = (self.at, self.sees("["));
            items.push(self.word()?);
            if keyed {
                self.flag(item, "an array with subscripts");
            }
            self.skip_lines()?;
        }
        self.close(")", start);
        if self.at_word() {
            self.flag(start, SYNTAX_ERROR);
        }
        Ok(items)
    }

    /// The redirections after a compound command, and the offset at which the last one ends.
    pub fn redirections(&mut self) -> Result<(Vec<Redirection>, usize), Limit> {
        let (mut redirections, mut end) = (Vec::new(), self.at);
        loop {
            self.skip_blanks();
            let Some(redirection) = self.redirection()? else { return Ok((redirections, end)) };
            redirections.push(redirection);
            end = self.at;
        }
    }

    fn redirection(&mut self) -> Result<Option<Redirection>, Limit> {
        if !self.peek().is_some_and(|next| next.is_ascii_digit() || "<>&{".contains(next)) {
            return Ok(None);
        }
        let start = self.at;
        let descriptor = self.descriptor();
        let reads = self.sees("<");
        self.check_redirection_for_zsh(start);
        let arrow = if self.at_word() { None } else { self.eat_one(&ARROWS) };
        let Some(arrow) = arrow else {
            self.at = start;
            return Ok(None);
        };
        self.colour(start..self.at, TokenKind::Operator);
        // zsh's `>! file` overwrites the file.
        if self.sees("!") {
            self.flag_for_zsh(start);
        }
        self.skip_blanks();
        if !self.at_word() {
            self.flag(start, SYNTAX_ERROR);
        }
        let target = match arrow {
            Arrow::Heredoc { strips_tabs } => self.heredoc(start, strips_tabs)?,
            Arrow::HereString => Target::HereString(self.word()?),
            Arrow::Copy(opens) => Target::Copy(opens, self.copied()?),
            Arrow::File(opens) => Target::File(opens, self.word()?),
            Arrow::Both(opens) => {
                // To dash, `a &>f b` is two commands, the first in the background.
                self.flag_for_sh(start);
                Target::File(opens, self.word()?)
            }
        };
        let descriptor = descriptor.unwrap_or(if reads { Descriptor::Stdin } else { Descriptor::Other });
        Ok(Some(Redirection { span: self.span_from(start), descriptor, target }))
    }

    /// After `>&` a `-` is a whole word, so `>&-rm` closes the descriptor and runs `rm`.
    fn copied(&mut self) -> Result<RawWord, Limit> {
        let start = self.at;
        if !self.eat("-") {
            return self.word();
        }
        if self.at_word() {
            self.flag(start, SYNTAX_ERROR);
        }
        Ok(RawWord { span: self.span_from(start), parts: vec![super::Part::Bare("-".to_owned())] })
    }

    /// Reads the `2` of `2>`, or the `{name}` of `{name}>`.
    fn descriptor(&mut self) -> Option<Descriptor> {
        let start = self.at;
        let descriptor = if self.eat("{") {
            let name = self.take_while(is_name_char);
            // `{a[$(cmd)]}>file` evaluates the subscript.
            if self.sees("[") && is_name(&name) {
                self.flag(start, "an array with subscripts");
            }
            (is_name(&name) && self.eat("}")).then_some(Descriptor::Named(name))
        } else {
            let number = self.take_while(|char| char.is_ascii_digit()).parse::<i32>().ok();
            number.map(|number| if number == 0 { Descriptor::Stdin } else { Descriptor::Other })
        };
        if descriptor.is_some() && self.sees("&>") {
            self.flag_for_zsh(start);
        }
        if descriptor.is_none() || !(self.sees("<") || self.sees(">")) {
            self.at = start;
            return None;
        }
        // To some shells, anything but one digit is an argument.
        if self.since(start).len() > 1 {
            let named = matches!(descriptor, Some(Descriptor::Named(_)));
            self.flag_in(if named { OLD_BASH | ZSH | DASH } else { ZSH | DASH }, start, NOT_PORTABLE);
        }
        descriptor
    }
}
