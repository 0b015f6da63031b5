//! A simple command: expands it, and finds out whether it is a function, a builtin or a program.

use std::mem;
use std::rc::Rc;

use super::arithmetic::prints_numbers;
use super::declare::Declared;
use super::redirect::{Opened, keeps_errors_apart};
use super::state::{Definitions, Exported, Variable};
use super::value::{Value, append, made_from};
use super::{Walker, brace, builtin, zsh};
use crate::shells::{DASH, ZSH};
use crate::syntax::{Argument, Binding, Bound, Form, Part, Statement};
use crate::{Assignment, Command, Limit, Piece, Stdin, Word};

/// A variable that is set for one command: what it was before, and what it was set to.
struct Temporary<'a> {
    name: &'a str,
    before: Option<Rc<Variable>>,
    during: Rc<Variable>,
}

impl Walker<'_> {
    pub fn simple(
        &mut self,
        statement: &Statement,
        bindings: &[Binding],
        arguments: &[Argument],
    ) -> Result<(), Limit> {
        let side_writers = self.side_writers;
        let forked = (self.forked == Some(std::ptr::from_ref(statement))).then(|| self.state.clone());
        let mut words = Vec::new();
        let mut declared = Declared::new();
        for argument in arguments {
            match argument {
                Argument::Word(word) => self.fields(word, &mut words)?,
                Argument::Binding(binding) => self.declared_word(binding, &mut words, &mut declared)?,
            }
        }
        // zsh expands the words before it forks, so the shell itself keeps what they assign.
        if forked.is_some_and(|before| !Rc::ptr_eq(&before.variables, &self.state.variables))
            && self.shell.is(ZSH)
        {
            self.flag(&statement.span, "an assignment inside a word, which only zsh keeps");
        }
        if words.is_empty() {
            return self.without_program(statement, bindings);
        }
        self.with_program(statement, bindings, words, &declared)?;
        self.writer = self.writer.filter(|_| side_writers == self.side_writers);
        Ok(())
    }

    /// Whether a statement is sure to leave the shell as it was, even if it runs in the shell itself.
    pub fn only_runs_program(&self, statement: &Statement) -> bool {
        let Form::Simple { bindings, arguments } = &statement.form else { return false };
        let Some(Argument::Word(program)) = arguments.first() else { return false };
        let is_text = |argument: &Argument| match argument {
            Argument::Word(word) => word.parts.iter().all(|it| matches!(it, Part::Bare(_) | Part::Quoted(_))),
            Argument::Binding(_) => false,
        };
        let is_program = |name: &str| !zsh::is_checked(name) && !self.state.functions.contains_key(name);
        bindings.is_empty() && program.bare().is_some_and(is_program) && arguments.iter().all(is_text)
    }

    fn with_program(
        &mut self,
        statement: &Statement,
        bindings: &[Binding],
        words: Vec<Word>,
        declared: &Declared,
    ) -> Result<(), Limit> {
        let mut opened = self.open(statement)?;
        let only_exports = words.first().and_then(Word::text) == Some("export")
            && !self.state.functions.contains_key("export")
            && bindings.is_empty()
            && !declared.is_empty()
            && declared.len() + 1 == words.len();
        let mut command = self.command_for(statement, only_exports)?;
        command.words = words;
        command.mixes_errors = !statement.redirections.iter().all(keeps_errors_apart);
        command.redirects = mem::take(&mut opened.redirects);
        if let Some(stdin) = &opened.stdin {
            command.stdin = stdin.clone();
        }
        let program = command.words.first().and_then(Word::text).unwrap_or_default();
        let definitions = self.state.functions.get(program).cloned();
        // An unknown program word may come to nothing, which leaves plain assignments.
        let persists = definitions.is_some() || program.is_empty() || builtin::keeps_assignments(program);
        let temporaries = self.prefixes(bindings, &mut command)?;
        let replaces_stdin = opened.stdin.is_some() && self.unwrapped(&command.words).0 == Some("exec");

        let mut writer = None;
        self.under(opened, |walker| match definitions {
            Some(definitions) => walker.functions(&definitions, command, declared),
            None => {
                writer = walker.builtin_or_program(command, declared)?;
                Ok(())
            }
        })?;
        if replaces_stdin {
            self.settle()?;
            self.state.stdin = Rc::new(Stdin::Unknown);
        }
        self.writer = writer;
        if let Some(index) = writer {
            let counts = |command: &Command| !command.mixes_errors && prints_numbers(command, &self.counters);
            if self.commands.get(index).is_some_and(counts) {
                self.counters.insert(index)
            } else {
                self.counters.remove(&index)
            };
        }
        self.restore(temporaries, persists)
    }

    fn declared_word(
        &mut self,
        binding: &Binding,
        words: &mut Vec<Word>,
        declared: &mut Declared,
    ) -> Result<(), Limit> {
        // Unlike in a plain assignment, `export a={b,c}` expands the braces.
        if matches!(&binding.value, Bound::Scalar(word) if brace::may_expand(&word.parts)) {
            self.flag(&binding.span, brace::AMBIGUOUS_BRACES);
        }
        let value = self.bound_value(binding)?;
        let mut pieces = vec![Piece::Text(format!("{}=", binding.name))];
        super::variable::as_word(&binding.name, &value, &binding.span)
            .pieces
            .into_iter()
            .for_each(|piece| append(&mut pieces, piece));
        declared.insert(words.len(), (binding.name.clone(), value, matches!(binding.value, Bound::Array(_))));
        words.push(Word { span: binding.span.clone(), pieces });
        Ok(())
    }

    fn without_program(&mut self, statement: &Statement, bindings: &[Binding]) -> Result<(), Limit> {
        self.bare_assignments(statement, bindings)?;
        // zsh gives redirections that stand alone to `cat`, or to a pager that acts as one.
        if bindings.is_empty() && !statement.redirections.is_empty() && self.shell.is(ZSH) {
            let cat = Word::known("cat", statement.span.clone());
            let bare = self.commands.last().cloned().unwrap_or_default();
            if ["cat", "more", "pager"].iter().any(|name| self.state.functions.contains_key(*name)) {
                self.flag(&statement.span, super::call::UNCALLED);
            }
            self.emit(Command { words: vec![cat], redirects: Vec::new(), ..bare })?;
        }
        Ok(())
    }

    pub fn bare_assignments(&mut self, statement: &Statement, bindings: &[Binding]) -> Result<(), Limit> {
        let mut command = self.command_for(statement, true)?;
        // Bash assigns first. The others redirect first, and assign nothing if that fails.
        let redirects_first =
            !bindings.is_empty() && !statement.redirections.is_empty() && self.shell.is(ZSH | DASH);
        let opened = redirects_first.then(|| self.open(statement)).transpose()?;
        let unassigned = opened.as_ref().filter(|opened| opened.may_fail).map(|_| self.state.clone());
        for binding in bindings {
            let value = self.bound_value(binding)?;
            command.assignments.push(self.assign(&binding.name, value, &binding.span)?);
        }
        self.merge(unassigned)?;
        let Opened { redirects, stdin, .. } = opened.map_or_else(|| self.open(statement), Ok)?;
        command.redirects = redirects;
        command.stdin = stdin.unwrap_or(command.stdin);
        self.emit(command)?;
        self.writer = None;
        Ok(())
    }

    fn prefixes<'a>(
        &mut self,
        bindings: &'a [Binding],
        command: &mut Command,
    ) -> Result<Vec<Temporary<'a>>, Limit> {
        let mut temporaries = Vec::new();
        for binding in bindings {
            let name = binding.name.as_str();
            let mut value = self.bound_value(binding)?;
            // Before a command, `a=(b c)` is that very text.
            if matches!(binding.value, Bound::Array(_)) {
                value = Value::Vague(made_from([value.source()]));
            }
            let before = self.state.variables.get(name).cloned();
            command
                .assignments
                .push(Assignment { exported: true, ..self.assign(name, value, &binding.span)? });
            self.change(name, |variable| variable.exported = Exported::Yes)?;
            temporaries.push(Temporary { name, before, during: self.state.variable(name) });
        }
        Ok(temporaries)
    }

    /// Undoes the prefixes. Whether they outlast a function or a special builtin depends on the shell.
    fn restore(&mut self, temporaries: Vec<Temporary>, persists: bool) -> Result<(), Limit> {
        let budget = self.notes.budget;
        for Temporary { name, before, during } in temporaries.into_iter().rev() {
            let left = self.jumps.states().filter(|_| persists);
            for state in [&mut self.state].into_iter().chain(&mut self.failed).chain(left) {
                let now = state.variable(name);
                budget.spend(now.value.weight())?;
                let restored = if persists || now != during {
                    Some(Rc::new(before.as_deref().unwrap_or(&Variable::untouched(name)).join(&now)))
                } else {
                    before.clone()
                };
                state.store(name, restored, budget)?;
            }
        }
        Ok(())
    }

    fn functions(
        &mut self,
        definitions: &Definitions,
        command: Command,
        declared: &Declared,
    ) -> Result<(), Limit> {
        let span = command.span.clone();
        let arguments = self.value_of_words(command.words.iter().skip(1).cloned().collect());
        let before = self.state.clone();
        let mut ends = None;
        if definitions.certain {
            self.emit_dressing(command)?;
        } else {
            self.builtin_or_program(command, declared)?;
            self.settle()?;
            ends = Some(self.state.clone());
        }
        for function in &definitions.bodies {
            self.state = before.clone();
            self.call(function, Value::clone(&arguments), &span)?;
            ends = self.joined(ends, self.state.clone())?;
        }
        self.state = ends.unwrap_or(before);
        Ok(())
    }

    /// Reports the assignments and redirects of a command whose words are read in place.
    pub fn emit_dressing(&mut self, command: Command) -> Result<(), Limit> {
        if command.assignments.is_empty() && command.redirects.is_empty() {
            return Ok(());
        }
        self.emit(Command { words: Vec::new(), ..command }).map(drop)
    }
}
