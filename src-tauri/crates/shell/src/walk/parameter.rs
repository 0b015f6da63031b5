//! `$name` and `${name..}`.

use super::Walker;
use super::field::{Fields, Splitting};
use super::tilde::Tildes;
use super::value::{Value, common_source, cut_from, made_from, or_missing, source_of, text_of};
use crate::shells::ZSH;
use crate::syntax::{Missing, Operator, Parameter, Part, Quoting, RawWord, Reach, is_name};
use crate::{Limit, Piece, Source};

/// Which items of a value an expansion stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Items {
    One,
    /// `$@`
    Each,
    /// `$*`
    Joined,
}

impl Walker<'_> {
    pub fn parameter(
        &mut self,
        parameter: &Parameter,
        quoting: Quoting,
        fields: &mut Fields,
    ) -> Result<(), Limit> {
        if parameter.braced {
            self.nested(|walker| walker.apply(parameter, quoting, fields))
        } else {
            self.apply(parameter, quoting, fields)
        }
    }

    fn apply(&mut self, parameter: &Parameter, quoting: Quoting, fields: &mut Fields) -> Result<(), Limit> {
        let (value, items) = self.select(parameter)?;
        let operand = &parameter.operand;
        let is_cut = matches!(
            parameter.operator,
            Operator::TrimStart(_) | Operator::TrimEnd(_) | Operator::Slice | Operator::Rewrite
        );
        // In zsh, `${x[1]}` is the first letter.
        let is_letter = parameter.subscript.is_some() && items == Items::One;
        let at_blanks = matches!(self.splitting(), Splitting::At(marks) if marks.trim().is_empty());
        if is_cut || is_letter || (quoting == Quoting::Bare && fields.splits() && !at_blanks) {
            self.look_into(value.source(), &parameter.span)?;
        }
        let value = match parameter.operator {
            Operator::None => value,
            Operator::Length => {
                fields.unknown(Source::Number(parameter.written.clone()), quoting);
                return Ok(());
            }
            Operator::Keys
                if self.state.variable(&parameter.name).assigning == super::state::Assigning::Stores =>
            {
                Value::Vague(Source::NumberOrEmpty)
            }
            Operator::Keys => Value::Vague(made_from([value.source()])),
            Operator::Require => {
                let message = made_from([self.skippable(operand)?]);
                self.may_abort()?;
                // The shell prints the message, whatever the command is.
                if message != made_from([]) {
                    self.flag(&parameter.span, "an error message with a variable of the environment in it");
                }
                value
            }
            Operator::Default(missing) | Operator::Assign(missing) | Operator::Alternative(missing) => {
                let is_missing = if items == Items::One { is_missing(&value, missing) } else { None };
                return self.choose(parameter, value, is_missing, quoting, fields);
            }
            Operator::TrimStart(_) | Operator::TrimEnd(_) => {
                let pattern =
                    self.perhaps(|walker| walker.single(operand, Splitting::Pattern, Tildes::AtStart))?;
                self.look_into(source_of(&pattern), &parameter.span)?;
                // To zsh, `(a|b)` and `<1-9>` are patterns too.
                let groups =
                    |part: &Part| matches!(part, Part::Bare(text) if text.contains(['(', ')', '|', '<']));
                let known =
                    value.known_text().filter(|_| !(operand.parts.iter().any(groups) && self.shell.is(ZSH)));
                let trimmed = known.and_then(|text| trim(text, &pattern, parameter.operator));
                trimmed.map_or_else(|| Value::Vague(cut_from(value.source())), Value::text)
            }
            Operator::Slice => {
                self.perhaps(|walker| walker.arithmetic(operand))?;
                // `${@:0}` starts with the shell's own name, and `${x[@]:1}` cuts a plain variable.
                Value::Vague(if items == Items::One {
                    cut_from(value.source())
                } else {
                    made_from([value.source()])
                })
            }
            Operator::Rewrite => {
                let replacement = self.skippable(operand)?;
                self.look_into(replacement.clone(), &parameter.span)?;
                // Old bash has no `${x^^}`.
                self.may_abort()?;
                Value::Vague(made_from([value.source(), replacement]))
            }
        };
        self.add(value, items, quoting, fields)
    }

    fn select(&mut self, parameter: &Parameter) -> Result<(Value, Items), Limit> {
        let selector = parameter.subscript.as_ref().map_or(Some(parameter.name.as_str()), RawWord::bare);
        let items = match selector {
            Some("@") => Items::Each,
            Some("*") => Items::Joined,
            _ => Items::One,
        };
        if let (Some(subscript), Items::One) = (&parameter.subscript, items) {
            self.arithmetic(subscript)?;
        }
        let value = self.lookup(&parameter.name)?;
        // zsh counts an array's items from one, and its bare name stands for all of them.
        let in_array = parameter.subscript.is_some() || self.arrays.contains(&parameter.name);
        let is_one_number = self.is_numeric(&value) && parameter.subscript.is_some();
        let value = match value {
            value if items == Items::One && in_array && !is_one_number && self.shell.is(ZSH) => {
                Value::Vague(made_from([value.source()]))
            }
            value if items == Items::One && in_array => Value::Vague(or_missing(value.source())),
            Value::Vague(Source::Number(_)) if items != Items::One => Value::Vague(Source::NumberOrEmpty),
            value => value,
        };
        Ok((value.shown_as(&parameter.written), items))
    }

    /// `${x:-word}`, `${x:=word}` and `${x:+word}`.
    fn choose(
        &mut self,
        parameter: &Parameter,
        value: Value,
        is_missing: Option<bool>,
        quoting: Quoting,
        fields: &mut Fields,
    ) -> Result<(), Limit> {
        let Parameter { name, operator, operand, span, .. } = parameter;
        let alternative = matches!(operator, Operator::Alternative(_));
        if is_missing == Some(alternative) {
            self.skippable(operand)?;
            return self.add(value, Items::One, quoting, fields);
        }
        let assigns = matches!(operator, Operator::Assign(_));
        let has_quotes = operand.parts.iter().any(|part| !matches!(part, Part::Bare(_)));
        // In an assignment, a tilde after a `:` in the word is expanded too.
        let has_late_tilde =
            operand.parts.iter().any(|part| matches!(part, Part::Bare(text) if text.contains(":~")));
        let splits_as_written = quoting == Quoting::Quoted || !has_quotes || !fields.splits();
        if is_missing.is_some() && !assigns && splits_as_written && !has_late_tilde {
            fields.expanded(&[], quoting);
            return self.operand(operand, fields);
        }
        let word = self.skippable(operand)?;
        let source = if alternative { made_from([word]) } else { common_source([value.source(), word]) };
        let source = Value::Vague(source).shown_as(&parameter.written).source();
        if assigns {
            self.may_abort()?;
            if is_name(name) {
                self.assign_alone(name, Value::Vague(source.clone()), span)?;
            }
        }
        // The name or the word may be `"$@"`, which is any number of words.
        if quoting == Quoting::Quoted && (is_each(parameter) || has_each(operand)) {
            fields.unknown_words(source);
        } else {
            fields.unknown(source, quoting);
        }
        Ok(())
    }

    /// Expands a word that bash may have no need of.
    fn skippable(&mut self, word: &RawWord) -> Result<Source, Limit> {
        Ok(source_of(&self.perhaps(|walker| walker.unsplit(word))?))
    }

    fn add(
        &mut self,
        value: Value,
        items: Items,
        quoting: Quoting,
        fields: &mut Fields,
    ) -> Result<(), Limit> {
        let separate = fields.splits() && (items == Items::Each || quoting == Quoting::Bare);
        let spaced = matches!(self.splitting(), Splitting::At(separators) if separators.starts_with(' '));
        match (&value, items) {
            (Value::Items(values), _) if values.is_empty() && !(separate && items == Items::Each) => {
                fields.expanded(&[], quoting);
            }
            (Value::Items(values), _)
                if values.len() <= 1 || spaced || (separate && quoting == Quoting::Quoted) =>
            {
                for (index, pieces) in values.iter().enumerate() {
                    match (index, separate) {
                        (0, _) => {}
                        (_, true) => fields.end_word(),
                        (_, false) => fields.written(" ", Quoting::Quoted),
                    }
                    if quoting == Quoting::Bare && !pieces.is_empty() && self.shell.is(ZSH) {
                        fields.whole(pieces);
                    } else {
                        fields.expanded(pieces, quoting);
                    }
                }
            }
            (_, Items::One) => fields.unknown(value.source(), quoting),
            (_, _) if separate && quoting == Quoting::Quoted => fields.unknown_words(value.source()),
            (_, _) if separate => fields.unknown(value.source(), quoting),
            (_, _) => fields.unknown(made_from([value.source()]), quoting),
        }
        Ok(())
    }
}

fn is_each(parameter: &Parameter) -> bool {
    parameter.name == "@" || parameter.subscript.as_ref().and_then(RawWord::bare) == Some("@")
}

fn has_each(word: &RawWord) -> bool {
    word.parts
        .iter()
        .any(|part| matches!(part, Part::Parameter(inner, _) if is_each(inner) || has_each(&inner.operand)))
}

fn is_missing(value: &Value, missing: Missing) -> Option<bool> {
    let Value::Items(items) = value else { return None };
    let Some(pieces) = items.first() else { return Some(true) };
    if missing == Missing::Unset || pieces.iter().any(|piece| matches!(piece, Piece::Text(_))) {
        return Some(false);
    }
    text_of(pieces).map(str::is_empty)
}

/// `${x#pattern}` and its kind, for the usual patterns: text, with perhaps a `*` on the far side.
fn trim<'a>(text: &'a str, pattern: &[Piece], operator: Operator) -> Option<&'a str> {
    let kept = match (operator, pattern) {
        (Operator::TrimStart(_), [Piece::Text(start)]) => text.strip_prefix(start.as_str()),
        (Operator::TrimEnd(_), [Piece::Text(end)]) => text.strip_suffix(end.as_str()),
        (Operator::TrimStart(reach), [Piece::Glob(star), Piece::Text(mark)]) if star == "*" => {
            let cut = if reach == Reach::Shortest { text.split_once(mark) } else { text.rsplit_once(mark) };
            cut.map(|(_, after)| after)
        }
        (Operator::TrimEnd(reach), [Piece::Text(mark), Piece::Glob(star)]) if star == "*" => {
            let cut = if reach == Reach::Shortest { text.rsplit_once(mark) } else { text.split_once(mark) };
            cut.map(|(before, _)| before)
        }
        _ => return None,
    };
    Some(kept.unwrap_or(text))
}
