//! Heredocs. The operator names a delimiter, and the body starts after the next newline.

use std::cell::OnceCell;
use std::rc::Rc;

use super::scanner::{SYNTAX_ERROR, Scanner};
use super::tree::{Part, Quoting, RawWord, Target};
use super::word::Enclosure;
use crate::shells::{DASH, OLD_BASH, ZSH};
use crate::{Limit, TokenKind};

const UNCLEAR_END: &str = "a heredoc whose end is not clear";

pub struct Pending {
    start: usize,
    delimiter: String,
    quoted: bool,
    strips_tabs: bool,
    body: Rc<OnceCell<RawWord>>,
}

impl Scanner<'_, '_> {
    /// Reads the delimiter after the `<<` at `start`.
    pub fn heredoc(&mut self, start: usize, strips_tabs: bool) -> Result<Target, Limit> {
        let written = self.at;
        let word = self.word()?;
        self.colour(written..self.at, TokenKind::Operator);
        let mut pending =
            Pending { start, delimiter: String::new(), quoted: false, strips_tabs, body: Rc::default() };
        for part in &word.parts {
            if let Part::Bare(text) | Part::Quoted(text) | Part::Unsure(text, _) = part {
                pending.delimiter.push_str(text);
                pending.quoted |= !matches!(part, Part::Bare(_));
            }
        }
        if word.parts.is_empty() {
            self.flag(start, SYNTAX_ERROR);
        } else if self.since(written).contains(['$', '`', '\t', '\x01', '\x7f'])
            || pending.delimiter.contains('\n')
            || word.parts.iter().any(|part| matches!(part, Part::Process(..)))
        {
            self.flag(start, UNCLEAR_END);
        }
        let target = Target::Heredoc(Rc::clone(&pending.body));
        self.heredocs.push(pending);
        self.had_heredoc = true;
        Ok(target)
    }

    /// Reads the bodies that are due, right after a newline.
    pub fn read_heredocs(&mut self) -> Result<(), Limit> {
        for pending in std::mem::take(&mut self.heredocs) {
            let start = self.at;
            let (text, end) = self.body(&pending);
            let mut word = RawWord { span: self.locate(start..end), parts: Vec::new() };
            if pending.quoted || !text.contains(['$', '`', '\\']) {
                self.colour(start..end, TokenKind::Heredoc);
                let may_be_joined = self.in_substitution && text.contains("\\\n");
                word.push(if may_be_joined { Part::Unsure(text, OLD_BASH) } else { Part::Quoted(text) });
            } else {
                word.push_text("", Quoting::Quoted);
                self.inner(&text, start..end, TokenKind::Heredoc)?.enclosed(&mut word, Enclosure::Heredoc)?;
            }
            self.colour(end..end + self.since(end).trim_end_matches('\n').len(), TokenKind::Operator);
            pending.body.get_or_init(|| word);
        }
        Ok(())
    }

    /// Flags heredocs that a substitution leaves open: shells differ on where their bodies are.
    pub fn abandon_heredocs(&mut self) {
        if let Some(pending) = self.heredocs.pop().filter(|_| self.in_substitution) {
            self.flag(pending.start, UNCLEAR_END);
        }
    }

    /// The body's text, and the offset at which it ends.
    fn body(&mut self, pending: &Pending) -> (String, usize) {
        let mut text = String::new();
        while !self.rest().is_empty() {
            let (start, length) = (self.at, text.len());
            let joined = self.body_line(pending, &mut text);
            // Shells differ on whether they strip the tabs or join the lines first.
            if joined && pending.strips_tabs && self.since(start).contains('\t') {
                self.flag_in(ZSH | DASH, start, UNCLEAR_END);
            }
            let line = text.get(length..).unwrap_or_default();
            // Inside `$(..)` old bash joins continued lines even here, which may make or hide the end.
            if pending.quoted
                && self.in_substitution
                && let Some(head) = line.strip_suffix('\\')
                && (pending.delimiter.starts_with(head)
                    || self.rest().trim_start_matches('\t').starts_with(&pending.delimiter))
            {
                self.flag_in(OLD_BASH, start, UNCLEAR_END);
            }
            match line.strip_prefix(&pending.delimiter) {
                Some("") => {
                    if joined {
                        self.flag(start, UNCLEAR_END);
                    }
                    text.truncate(length);
                    return (text, start);
                }
                // Inside `$(..)` bash also stops at `EOF)`, where other shells read on.
                Some(after) if self.in_substitution && after.contains(')') => {
                    self.flag(start, UNCLEAR_END);
                    let written = self.since(start);
                    self.at =
                        start + written.find(&pending.delimiter).map_or(0, |at| at + pending.delimiter.len());
                    text.truncate(length);
                    return (text, start);
                }
                _ => text.push('\n'),
            }
        }
        if text.ends_with("\\\n") {
            self.flag(pending.start, UNCLEAR_END);
        }
        (text, self.at)
    }

    /// Appends one line, and tells whether it was joined from several by `\<newline>`.
    fn body_line(&mut self, pending: &Pending, text: &mut String) -> bool {
        let (length, mut joined) = (text.len(), false);
        loop {
            let mut line = self.take(self.rest().find('\n').unwrap_or(self.rest().len()));
            let ended = !self.take(1).is_empty();
            if pending.strips_tabs && text.len() == length {
                line = line.trim_start_matches('\t');
            }
            text.push_str(line);
            let backslashes = line.len() - line.trim_end_matches('\\').len();
            if pending.quoted || !ended || backslashes.is_multiple_of(2) {
                return joined;
            }
            text.pop();
            joined = true;
        }
    }
}
