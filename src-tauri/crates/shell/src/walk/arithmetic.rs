//! Arithmetic. Bash evaluates the value of any variable in it, and `a[$(cmd)]` in such a value runs
//! `cmd`. So an expression is readable only when all that goes into it is known to be a number.

use std::collections::BTreeSet;

use super::Walker;
use super::builtin::Options;
use super::field::Splitting;
use super::hazard::may_start_with;
use super::state::Assigning;
use super::tilde::Tildes;
use super::value::{Value, is_digits, is_one_word, source_of};
use crate::shells::ZSH;
use crate::syntax::{RawWord, is_name, is_name_char};
use crate::{Command, Limit, Piece, Source, Span, Stdin, Word};

pub const NOT_NUMBERS: &str = "arithmetic on a value that may not be a number";

/// Stands for a number that is not known, in the text of an expression.
const SOME_NUMBER: char = '\0';

impl Walker<'_> {
    pub fn arithmetic(&mut self, expression: &RawWord) -> Result<(), Limit> {
        let pieces = self.single(expression, Splitting::None, Tildes::Nowhere)?;
        self.evaluate(&pieces, &expression.span)
    }

    /// Checks an expression that has been expanded, and follows its assignments.
    pub fn evaluate(&mut self, pieces: &[Piece], span: &Span) -> Result<(), Limit> {
        let mut text = String::new();
        let mut readable = true;
        for piece in pieces {
            match piece {
                Piece::Text(known) => text.push_str(known),
                piece => {
                    readable &= self.is_numeric_piece(piece);
                    text.push(SOME_NUMBER);
                }
            }
        }
        readable &=
            text.chars().all(|char| is_operand_char(char) || " \t\n+-*/%<>=!&|^~?:,()[]".contains(char));
        self.may_abort()?;

        let changes = ["++", "--", "<<=", ">>="].iter().any(|operator| text.contains(operator))
            || ["==", "!=", "<=", ">="]
                .iter()
                .fold(text.clone(), |text, it| text.replace(it, ""))
                .contains('=');
        readable &= is_plain_for_zsh(&text, changes) || !self.shell.is(ZSH);
        let mut assigned = Vec::new();
        let (mut rest, first) = (text.as_str(), text.trim_start().len());
        while let Some((before, from)) = rest.find(is_operand_char).map(|at| rest.split_at(at)) {
            let (operand, after) =
                from.split_at(from.find(|char| !is_operand_char(char)).unwrap_or(from.len()));
            rest = after;
            if !is_name(operand) {
                // A number that is not known may be empty, and leave a name: `${n}x`.
                let known = operand.trim_start_matches(SOME_NUMBER);
                readable &= known.is_empty() || known.starts_with(|first: char| first.is_ascii_digit());
                continue;
            }
            let (before, after) = (before.trim_end(), after.trim_start());
            let stepped = before.ends_with("++") || before.ends_with("--");
            // After an operator, as in `!x = 1`, zsh evaluates the name before it finds the mistake.
            let starts = before.ends_with(',') || from.len() == first;
            let only_set = starts && after.starts_with('=') && !after.starts_with("==");
            readable &= only_set || self.is_numeric(&self.lookup(operand)?);
            if after.starts_with('[') && changes {
                self.make_array(operand, span);
            }
            if changes && (stepped || after.starts_with('[') || starts_with_assignment(after)) {
                assigned.push(operand);
            }
        }
        if !readable {
            self.flag(span, NOT_NUMBERS);
        }
        // Only `i = 0` is sure to happen. Anything longer may fail or be skipped.
        let sure = text.split_once('=').is_some_and(|(name, number)| {
            is_name(name.trim())
                && number.trim().parse::<u32>().is_ok_and(|parsed| parsed.to_string() == number.trim())
        });
        assigned.sort_unstable();
        assigned.dedup();
        for name in assigned {
            let number = Value::number();
            let value = if sure {
                number
            } else if self.is_numeric(&self.state.variable(name).value) {
                let was_number = matches!(self.state.variable(name).value.source(), Source::Number(_));
                if was_number { number } else { Value::Vague(Source::NumberOrEmpty) }
            } else {
                Value::Vague(self.widened(name, &number))
            };
            let old = self.state.variable(name);
            let was_set = matches!(&old.value, Value::Items(items) if items.len() == 1)
                || matches!(old.value, Value::Vague(Source::Number(_)));
            self.assign_alone(name, value, span)?;
            // zsh makes a new variable an integer, which evaluates all that it is given later.
            if !was_set && self.shell.is(ZSH) {
                self.change(name, |variable| variable.assigning = Assigning::Evaluates)?;
            }
        }
        Ok(())
    }

    pub fn is_numeric(&self, value: &Value) -> bool {
        match value {
            Value::Items(items) => items.iter().flatten().all(|piece| self.is_numeric_piece(piece)),
            Value::Vague(source) => self.is_numeric_source(source),
        }
    }

    pub fn is_numeric_word(&self, word: &Word) -> bool {
        word.pieces.iter().all(|piece| self.is_numeric_piece(piece))
    }

    pub fn is_numeric_piece(&self, piece: &Piece) -> bool {
        match piece {
            Piece::Text(text) => text
                .trim_matches([' ', '\t', '\n'])
                .trim_start_matches('-')
                .bytes()
                .all(|byte| byte.is_ascii_digit()),
            Piece::Unknown(unknown) => self.is_numeric_source(&unknown.source),
            Piece::Glob(_) => false,
        }
    }

    fn is_numeric_source(&self, source: &Source) -> bool {
        match source {
            Source::Number(_) | Source::NumberOrEmpty => true,
            Source::Output(index) => self.counters.contains(index),
            _ => false,
        }
    }
}

/// Whether zsh is sure to give a decimal integer. `[##36] 22` is `M` there, `1e3` and `2 ** -1` have
/// a point, and a variable that is made from `16#f` is shown in that base.
fn is_plain_for_zsh(text: &str, changes: bool) -> bool {
    let digit = |char: char| char.is_ascii_digit() || char == SOME_NUMBER;
    let is_plain = |operand: &str| {
        is_name(operand)
            || operand.chars().all(digit)
            || (!changes
                && (operand.starts_with("0x") || (operand.starts_with(digit) && operand.contains('#'))))
    };
    let is_subscript = |before: &str| before.ends_with(is_name_char);
    let is_literal = |exponent: &str| exponent.trim_start().starts_with(|it: char| it.is_ascii_digit());
    text.split(|char| !is_operand_char(char)).all(is_plain)
        && text.rsplit('[').skip(1).all(is_subscript)
        && !text.contains("[(")
        && text.split("**").skip(1).all(is_literal)
}

fn is_operand_char(char: char) -> bool {
    is_name_char(char) || matches!(char, '#' | SOME_NUMBER)
}

fn starts_with_assignment(text: &str) -> bool {
    let operators = ["++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="];
    operators.iter().any(|operator| text.starts_with(operator))
        || (text.starts_with('=') && !text.starts_with("=="))
}

/// Whether a command prints nothing but numbers. These are what agents count and time with.
/// `counters` are the earlier commands that do.
pub fn prints_numbers(command: &Command, counters: &BTreeSet<usize>) -> bool {
    let Some((program, arguments)) = command.words.split_first() else { return false };
    let number = |word: &Word| is_digits(&source_of(&word.pieces));
    let all = |known: &dyn Fn(&str) -> bool| arguments.iter().all(|word| word.text().is_some_and(known));
    match program.text() {
        Some("seq") => arguments.iter().all(number),
        Some("grep") => counts_matches(arguments),
        Some("tr") => {
            matches!(arguments, [flag, set] if flag.text() == Some("-d") && set.text().is_some())
                && matches!(&command.stdin, Stdin::Command(index) if counters.contains(index))
        }
        Some("nproc") => arguments.is_empty(),
        Some("wc") => all(&|flag| matches!(flag, "-l" | "-c" | "-w" | "-m")),
        Some("id") => !arguments.is_empty() && all(&|flag| matches!(flag, "-u" | "-g")),
        Some("date") => {
            arguments.iter().any(|word| word.text() != Some("-u"))
                && all(&|word| matches!(word, "-u" | "+%s" | "+%s%N" | "+%s%3N"))
        }
        _ => false,
    }
}

/// `grep -c` on one input. Given several, it prints their names too.
fn counts_matches(arguments: &[Word]) -> bool {
    let options = Options::read(arguments, "");
    options.has("c")
        && options.letters.chars().all(|letter| "cEFivwx".contains(letter))
        && options.operands.len() <= 2
        && options.operands.iter().all(|word| is_one_word(&word.pieces) && !may_start_with(word, '-'))
}
