//! Reading and setting variables, and which of them a command may inherit.

use std::path::Path;
use std::rc::Rc;

use super::Walker;
use super::field::BLANKS;
use super::names::{
    COMMON_COUNTERS, COUNTERS, STEERING, ZSH_NUMBERS, ZSH_STEERING, is_inheritable, is_kept_by_zsh,
    is_volatile, is_zsh_table, tied_in_zsh,
};
use super::state::{Assigning, Exported, State, Variable};
use super::value::{Value, append, common_source, is_digits, made_from, or_missing, some_number, unknown};
use crate::limit::ITEM_BYTES;
use crate::shells::{DASH, ZSH};
use crate::syntax::{Binding, Bound, is_name};
use crate::{Assignment, Limit, Piece, Source, Span, Unknown, Word};

const STEERS: &str = "a variable that steers the shell";

impl Walker<'_> {
    /// Takes over what an outer line passed in.
    pub fn enter(&mut self) -> Result<(), Limit> {
        if let Some(arguments) = self.start.arguments.get(1..) {
            let words =
                self.start.arguments.first().filter(|first| !super::value::is_one_word(&first.pieces));
            self.state.arguments =
                Rc::new(Value::of_words(words.into_iter().chain(arguments).map(from_outer_line)));
        }
        for Assignment { name, value, exported } in self.start.inherited {
            // A name such as `BASH_FUNC_ls%%` defines a function.
            if !is_name(name) {
                self.flag(&(0..0), STEERS);
            }
            self.check_steering(name, &(0..0));
            // Shells differ on whether they take IFS from the environment.
            let value =
                if name == "IFS" { Value::anything() } else { Value::of_words([from_outer_line(value)]) };
            let (value, exported) = match exported {
                true => (value, Exported::Yes),
                false => (Value::Vague(made_from([value.source()])), Exported::No),
            };
            if self.assigning(name) == Assigning::Evaluates && !self.is_numeric(&value) {
                self.flag(&(0..0), super::arithmetic::NOT_NUMBERS);
            }
            let variable = Variable { value, exported, assigning: Assigning::Stores };
            self.store(name, variable)?;
        }
        Ok(())
    }

    pub fn lookup(&self, name: &str) -> Result<Value, Limit> {
        let path = |path: &Path| path.to_str().map_or_else(Value::anything, Value::text);
        let folder = |folders: &[_]| match folders {
            [folder] => path(std::path::PathBuf::as_path(folder)),
            _ => Value::Vague(Source::Other(Vec::new())),
        };
        let value = match (name, name.parse::<usize>(), &*self.state.arguments) {
            ("@" | "*", _, arguments) => arguments.clone(),
            ("?" | "$" | "#", ..) => Value::number(),
            ("!", ..) => Value::Vague(Source::NumberOrEmpty),
            (_, Ok(0), _) => match self.start.arguments.first() {
                Some(word) if self.calls.is_empty() => Value::of_words([from_outer_line(word)]),
                _ => Value::anything(),
            },
            (_, Ok(position), Value::Items(items)) => {
                Value::Items(items.get(position - 1).cloned().into_iter().collect())
            }
            (_, Ok(_), vague) => Value::Vague(or_missing(vague.source())),
            _ if COMMON_COUNTERS.contains(&name) && self.is_untouched(name) && !self.shell.is(DASH) => {
                Value::number()
            }
            _ if COUNTERS.contains(&name) => Value::Vague(Source::NumberOrEmpty),
            ("status", ..) if self.is_untouched(name) && self.shell.is(ZSH) => Value::number(),
            _ if self.may_differ_in_zsh(name) && self.shell.is(ZSH) => {
                let sources =
                    tied_in_zsh(name).chain([name]).map(|name| self.state.variable(name).value.source());
                Value::Vague(made_from(
                    sources.chain((name == "argv").then(|| self.state.arguments.source())),
                ))
            }
            // The last argument of the command before, which may have been any secret.
            ("_", ..) => Value::Vague(Source::Other(vec![name.to_owned()])),
            _ if is_volatile(name) || !is_name(name) => {
                Value::Vague(made_from(self.state.variables.get(name).map(|it| it.value.source())))
            }
            _ => match (self.state.variables.get(name), name) {
                (Some(variable), _) if variable.value != Variable::untouched(name).value => {
                    variable.value.clone()
                }
                // zsh's also has a NUL.
                (_, "IFS") if self.shell.is(ZSH) => Value::anything(),
                (_, "IFS") => Value::text(BLANKS),
                (_, "HOME") => path(self.start.home),
                (_, "PWD") => folder(&self.state.folders),
                (_, "OLDPWD") => folder(&self.state.previous),
                _ => Variable::untouched(name).value,
            },
        };
        self.spend(name.len() + ITEM_BYTES / 2 + value.weight())?;
        Ok(value)
    }

    /// Whether zsh may have another value under this name than the one that the line gave it.
    fn may_differ_in_zsh(&self, name: &str) -> bool {
        let is_array = name.ends_with("path") || matches!(name, "fignore" | "psvar" | "watch");
        is_kept_by_zsh(name) || tied_in_zsh(name).any(|other| is_array || !self.is_untouched(other))
    }

    /// Sets a variable, and gives the assignment for the command that does it.
    pub fn assign(&mut self, name: &str, value: Value, span: &Span) -> Result<Assignment, Limit> {
        self.spend(value.weight())?;
        let old = self.state.variable(name);
        let exported = self.exports_all || old.exported != Exported::No;
        let assignment = Assignment { name: name.to_owned(), value: as_word(name, &value, span), exported };
        if name == "PWD" && value.known_text().is_some() && value == self.lookup(name)? {
            return Ok(assignment);
        }
        self.check_steering(name, span);
        // The shell may refuse these, and then nothing after this runs.
        if is_volatile(name) || (name == "status" && self.shell.is(ZSH)) {
            self.may_abort()?;
        }
        let assigning = self.assigning(name);
        if assigning == Assigning::Evaluates && !self.is_numeric(&value) {
            self.flag(span, super::arithmetic::NOT_NUMBERS);
        }
        let value = match assigning {
            Assigning::Stores => value,
            Assigning::Alters | Assigning::Evaluates => {
                self.may_abort()?;
                self.spend(old.value.weight())?;
                let numeric =
                    self.is_numeric(&value) && (self.is_numeric(&old.value) || self.is_untouched(name));
                Value::Vague(match [old.value.source(), value.source()] {
                    [Source::Number(_), Source::Number(_)] => some_number(),
                    _ if numeric => Source::NumberOrEmpty,
                    sources => made_from(sources),
                })
            }
        };
        let exported = match old.exported {
            // Arrays are not exported.
            Exported::Yes if !matches!(&value, Value::Items(items) if items.len() == 1) => Exported::Maybe,
            Exported::No if self.exports_all => Exported::Maybe,
            exported => exported,
        };
        self.store(name, Variable { value, exported, assigning })?;
        Ok(assignment)
    }

    pub fn check_steering(&mut self, name: &str, span: &Span) {
        if STEERING.contains(&name) || (ZSH_STEERING.contains(&name) && self.shell.is(ZSH)) {
            self.flag(span, STEERS);
        }
    }

    pub fn assigning(&self, name: &str) -> Assigning {
        let evaluates = COUNTERS.contains(&name) || (ZSH_NUMBERS.contains(&name) && self.shell.is(ZSH));
        if evaluates { Assigning::Evaluates } else { self.state.variable(name).assigning }
    }

    /// Sets a variable where no command does: in a loop's header, in arithmetic, in `${x:=..}`.
    pub fn assign_alone(&mut self, name: &str, value: Value, span: &Span) -> Result<(), Limit> {
        let mut command = self.blank_command(span)?;
        let value = self.with_other_items(name, value);
        command.assignments.push(self.assign(name, value, span)?);
        self.emit(command).map(drop)
    }

    /// Assigning to an array's bare name sets its first item and keeps the others.
    pub fn with_other_items(&self, name: &str, value: Value) -> Value {
        if self.arrays.contains(name) { Value::Vague(self.widened(name, &value)) } else { value }
    }

    /// What holds for both `value` and what the variable has now.
    pub fn widened(&self, name: &str, value: &Value) -> Source {
        let old = self.state.variable(name);
        match value.source() {
            source if is_digits(&source) && self.is_untouched(name) => Source::NumberOrEmpty,
            source => common_source([old.value.source(), source]),
        }
    }

    pub fn is_untouched(&self, name: &str) -> bool {
        self.state
            .variables
            .get(name)
            .is_none_or(|variable| variable.value == Variable::untouched(name).value)
    }

    pub fn make_array(&mut self, name: &str, span: &Span) {
        if name == "IFS" || (is_zsh_table(name) && self.shell.is(ZSH)) {
            self.flag(span, STEERS);
        }
        self.arrays.insert(name.to_owned());
    }

    /// Expands `NAME=value` to what the variable would then hold.
    pub fn bound_value(&mut self, binding: &Binding) -> Result<Value, Limit> {
        let Binding { span, name, subscript, appends, value } = binding;
        let new = match value {
            Bound::Scalar(word) => Value::scalar(self.assigned(word)?),
            Bound::Array(words) => {
                let mut fields = Vec::new();
                words.iter().try_for_each(|word| self.fields(word, &mut fields))?;
                self.make_array(name, span);
                self.value_of_words(fields)
            }
        };
        if let Some(subscript) = subscript {
            self.arithmetic(subscript)?;
            self.make_array(name, span);
        }
        let whole = matches!(value, Bound::Array(_)) && subscript.is_none();
        // zsh adds to its read-only `status` before it refuses.
        if *appends && name == "status" && !self.is_numeric(&new) && self.shell.is(ZSH) {
            self.flag(span, super::arithmetic::NOT_NUMBERS);
        }
        // In zsh, `x[1]=y` changes one character of a plain variable.
        if subscript.is_some() && !self.is_numeric(&new) && self.shell.is(ZSH) {
            return Ok(Value::Vague(made_from([self.state.variable(name).value.source(), new.source()])));
        }
        if !appends {
            return Ok(if whole { new } else { self.with_other_items(name, new) });
        }
        Ok(match (self.lookup(name)?, new) {
            (Value::Items(old), Value::Items(new)) if whole => Value::Items([old, new].concat()),
            (Value::Items(old), Value::Items(new)) if !self.arrays.contains(name) => {
                let mut pieces = Vec::new();
                old.into_iter().chain(new).flatten().for_each(|piece| append(&mut pieces, piece));
                Value::scalar(pieces)
            }
            (Value::Items(old), new) if whole && old.is_empty() => new,
            (old, new) => match (old.source(), new.source()) {
                (old, new) if is_digits(&old) && is_digits(&new) => Value::Vague(Source::NumberOrEmpty),
                (old, new) if old == new && whole => Value::Vague(new),
                (old, new) => Value::Vague(made_from([old, new])),
            },
        })
    }

    pub fn change(&mut self, name: &str, change: impl FnOnce(&mut Variable)) -> Result<(), Limit> {
        let mut variable = Rc::unwrap_or_clone(self.state.variable(name));
        self.spend(variable.value.weight())?;
        change(&mut variable);
        self.store(name, variable)
    }

    fn store(&mut self, name: &str, variable: Variable) -> Result<(), Limit> {
        if is_inheritable(name, &variable) {
            self.inheritable.insert(name.to_owned());
        }
        self.state.store(name, Some(Rc::new(variable)), self.notes.budget)
    }

    /// Joins in a state that skipped some assignments. A counter that it lacks stays a number:
    /// what the environment had under that name is not the line's to choose.
    pub fn merge_skipped(&mut self, mut skipped: State) -> Result<(), Limit> {
        for (name, variable) in Rc::clone(&self.state.variables).iter() {
            self.spend(variable.value.weight())?;
            if !skipped.variables.contains_key(name) && self.is_numeric(&variable.value) {
                let variable = Variable { value: Value::Vague(Source::NumberOrEmpty), ..**variable };
                skipped.store(name, Some(Rc::new(variable)), self.notes.budget)?;
            }
        }
        self.merge(Some(skipped))
    }

    /// A variable that may not be exported has an unknown value: a child may see it, or the old one.
    pub fn inherited(&self, span: &Span) -> Result<Vec<Assignment>, Limit> {
        let mut inherited = Vec::new();
        for name in &self.inheritable {
            self.spend(name.len() + ITEM_BYTES / 4)?;
            let Some(variable) =
                self.state.variables.get(name.as_str()).filter(|it| is_inheritable(name, it))
            else {
                continue;
            };
            self.spend(variable.value.weight())?;
            let value = match &variable.value {
                Value::Items(items)
                    if variable.exported == Exported::Yes
                        && !self.arrays.contains(name)
                        && items.len() == 1 =>
                {
                    as_word(name, &variable.value, span)
                }
                _ if self.is_untouched(name) => continue,
                value => Word { span: span.clone(), pieces: vec![unknown(made_from([value.source()]))] },
            };
            inherited.push(Assignment {
                name: name.clone(),
                value,
                exported: variable.exported != Exported::No,
            });
        }
        Ok(inherited)
    }
}

/// The value of the variable `name`, as one word.
pub fn as_word(name: &str, value: &Value, span: &Span) -> Word {
    let pieces = match value.clone().shown_as(&format!("${name}")) {
        Value::Items(items) if items.len() <= 1 => items.concat(),
        Value::Vague(source) => vec![unknown(source)],
        Value::Items(items) => vec![unknown(made_from([Value::Items(items).source()]))],
    };
    Word { span: span.clone(), pieces }
}

/// An index into the outer line's commands means nothing in this one.
fn from_outer_line(word: &Word) -> Vec<Piece> {
    let translate = |piece: &Piece| match piece {
        Piece::Unknown(Unknown { source: Source::Output(_), splits }) => {
            Piece::Unknown(Unknown { source: Source::Other(Vec::new()), splits: *splits })
        }
        other => other.clone(),
    };
    word.pieces.iter().map(translate).collect()
}
