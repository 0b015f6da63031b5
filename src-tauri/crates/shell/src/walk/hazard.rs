//! Builtins and tests that can run code which is not written as a command.

use std::rc::Rc;

use super::Walker;
use super::arithmetic::NOT_NUMBERS;
use super::builtin::Options;
use super::names::MATCHES;
use super::state::Variable;
use super::value::{Value, is_one_word, made_from, source_of, unknown};
use crate::shells::ZSH;
use crate::syntax::{RawWord, is_name};
use crate::{Limit, Piece, Source, Span, Unknown, Word};

pub const CHANGES_THE_SHELL: &str = "a change to how the shell reads or runs commands";

const COMPARISONS: [&str; 6] = ["-eq", "-ne", "-lt", "-le", "-gt", "-ge"];

impl Walker<'_> {
    pub fn check_program(&mut self, name: &str, arguments: &[Word], span: &Span) {
        let with = |letters: &str| {
            let options = Options::read(arguments, "");
            options.open_ended || options.has(letters)
        };
        let any_holds =
            |char: char| arguments.iter().any(|word| word.text().is_none_or(|text| text.contains(char)));
        let changes = match name {
            "alias" => any_holds('='),
            "shopt" => with("su"),
            "hash" => with("p") || any_holds('='),
            "jobs" => with("x"),
            "compgen" => with("CFWV") || !Options::read(arguments, "A").operands.iter().all(is_plain_operand),
            "fc" => true,
            // Its options read and write files.
            "history" => {
                !arguments.iter().all(|word| self.is_numeric_word(word) && !may_start_with(word, '-'))
            }
            "enable" | "complete" | "bind" => !arguments.is_empty(),
            _ => false,
        };
        if changes {
            self.flag(span, CHANGES_THE_SHELL);
        }
    }

    /// `test -v 'a[$(cmd)]'` runs `cmd`, and an unquoted value can supply both words.
    /// In zsh so does `test -t`, which evaluates its operand as arithmetic.
    pub fn test(&mut self, arguments: &[Word], span: &Span) -> Result<(), Limit> {
        let may_be_anything = |piece: &Piece| match piece {
            Piece::Unknown(Unknown { source: Source::Environment(_) | Source::Pipe, .. }) => false,
            Piece::Unknown(_) => !self.is_numeric_piece(piece),
            Piece::Glob(_) => true,
            Piece::Text(_) => false,
        };
        let may_be = |option: &str, word: &Word| match word.text() {
            Some(text) => text == option,
            None => may_start_with(word, '-') && word.pieces.iter().any(may_be_anything),
        };
        let may_ask = |word: &Word| may_be("-v", word);
        let may_subscript = |word: &Word| {
            word.pieces.iter().any(|piece| {
                may_be_anything(piece) || matches!(piece, Piece::Text(text) if text.contains('['))
            })
        };
        let supplies_both = |word: &Word| {
            let splits = |piece: &Piece| matches!(piece, Piece::Unknown(Unknown { splits: true, .. }));
            word.pieces.iter().any(|piece| splits(piece) && may_be_anything(piece))
                || (!is_one_word(&word.pieces) && may_ask(word))
        };
        // An operator such as `-eq` is also the negative of a variable.
        let is_inert = |word: &Word| match word.text() {
            Some("=" | "==" | "!=" | "<" | ">" | "]" | ")") => true,
            Some(
                text @ ("-a" | "-o" | "-nt" | "-ot" | "-ef" | "-eq" | "-ne" | "-lt" | "-le" | "-gt" | "-ge"),
            ) => self.is_untouched(text.trim_start_matches('-')),
            _ => self.is_numeric_word(word),
        };
        let evaluates =
            |pair: &[Word]| matches!(pair, [first, second] if may_be("-t", first) && !is_inert(second));
        if arguments.iter().any(supplies_both)
            || (arguments.windows(2).any(evaluates) && self.shell.is(ZSH))
            || arguments
                .windows(2)
                .any(|pair| matches!(pair, [first, second] if may_ask(first) && may_subscript(second)))
        {
            self.flag(span, "a test whose unknown words could name a variable");
        }
        Ok(())
    }

    /// `[[ .. ]]`, which evaluates both sides of `-eq` and its kind as arithmetic.
    pub fn conditional(&mut self, written: &[RawWord], span: &Span) -> Result<(), Limit> {
        let mut words = Vec::new();
        let operator_at = |index: Option<usize>| written.get(index?)?.bare();
        for (index, word) in written.iter().enumerate() {
            let (before, after) = (operator_at(index.checked_sub(1)), operator_at(Some(index + 1)));
            let pieces = self.perhaps(|walker| {
                let pieces = walker.unsplit(word)?;
                if [before, after].iter().flatten().any(|operator| COMPARISONS.contains(operator))
                    || (before == Some("-t") && walker.shell.is(ZSH))
                {
                    walker.evaluate(&pieces, &word.span)?;
                }
                Ok(pieces)
            })?;
            let word = Word { span: word.span.clone(), pieces };
            if before == Some("-v") && !word.text().is_some_and(is_name) {
                self.flag(&word.span, NOT_NUMBERS);
            }
            words.push(word);
        }
        if written.iter().any(|word| word.bare() == Some("=~")) {
            self.note_match(&words)?;
        }
        self.emit_test(words, span)
    }

    /// What was matched is now in variables, which must name the same sources.
    fn note_match(&mut self, words: &[Word]) -> Result<(), Limit> {
        for name in MATCHES {
            let old = self.state.variable(name);
            let earlier = self.state.variables.get(name).map(|old| old.value.source());
            let value =
                Value::Vague(made_from(words.iter().map(|word| source_of(&word.pieces)).chain(earlier)));
            self.spend(value.weight())?;
            self.state.store(name, Some(Rc::new(Variable { value, ..*old })), self.notes.budget)?;
        }
        Ok(())
    }

    /// Reports `[[ value == * ]]` where the shell looks into a value from the environment. Whatever comes of
    /// that, even a length or a status, could spell a secret out letter by letter.
    pub fn look_into(&mut self, source: Source, span: &Span) -> Result<(), Limit> {
        if made_from([source.clone()]) == made_from([]) {
            return Ok(());
        }
        let value = Word { span: span.clone(), pieces: vec![unknown(source)] };
        self.emit_test(vec![value, Word::known("==", span.clone()), Word::known("*", span.clone())], span)
    }

    /// Reports `[[ words ]]`.
    pub fn emit_test(&mut self, mut words: Vec<Word>, span: &Span) -> Result<(), Limit> {
        words.insert(0, Word::known("[[", span.clone()));
        words.push(Word::known("]]", span.clone()));
        let command = self.blank_command(span)?;
        self.emit(crate::Command { words, ..command }).map(drop)
    }
}

fn is_plain_operand(word: &Word) -> bool {
    !may_start_with(word, '-')
}

/// Whether the word, or the first that it comes to, may start with `char`.
pub fn may_start_with(word: &Word, char: char) -> bool {
    match word.pieces.first() {
        Some(Piece::Text(text)) => text.starts_with(char),
        Some(Piece::Glob(_) | Piece::Unknown(_)) => true,
        None => false,
    }
}
