//! Code that runs away from where it is written: functions, `eval` and traps.

use std::collections::BTreeMap;
use std::mem;
use std::rc::Rc;

use super::state::{Definitions, Folders, State, Variable};
use super::value::{Value, made_from};
use super::{FunctionCall, Walker, zsh};
use crate::shells::ZSH;
use crate::syntax::{self, Function, Origin};
use crate::{Command, Limit, Span, Word};

pub const UNCALLED: &str = "a function that runs without being called";

/// Functions that bash or zsh calls by itself.
const HOOKS: [&str; 9] = [
    "chpwd",
    "command_not_found_handle",
    "command_not_found_handler",
    "periodic",
    "precmd",
    "preexec",
    "zsh_directory_name",
    "zshaddhistory",
    "zshexit",
];

pub struct Trap {
    text: String,
    span: Span,
    fires: Fires,
}

#[derive(PartialEq, Eq)]
enum Fires {
    AtExit,
    OnSignal,
    /// `ERR`, `DEBUG` and `RETURN` may fire inside subshells too, in states that are not kept.
    Anywhere,
}

impl Walker<'_> {
    pub fn define(&mut self, function: &Rc<Function>, span: &Span) -> Result<(), Limit> {
        let name = function.name.as_str();
        let hook = name.starts_with("TRAP") || HOOKS.contains(&name);
        if hook || self.exports_all {
            self.flag(span, UNCALLED);
        }
        if self.timed {
            self.flag(span, super::flow::TIMED);
        }
        // In POSIX mode, and in `sh`, these builtins come before any function.
        let certain = !super::builtin::is_special(name);
        self.defined.push(Rc::clone(function));
        self.state.define(name, Definitions { bodies: vec![Rc::clone(function)], certain }, self.notes.budget)
    }

    pub fn call(&mut self, function: &Rc<Function>, arguments: Value, span: &Span) -> Result<(), Limit> {
        if self.calls.iter().any(|call| Rc::ptr_eq(&call.function, function)) {
            self.flag(span, "a function that calls itself");
            return Ok(());
        }
        self.called.insert(Rc::as_ptr(function));
        self.spend(arguments.weight() + self.state.arguments.weight() / 8)?;
        let outer_arguments = mem::replace(&mut self.state.arguments, Rc::new(arguments));
        let outer_folders = Rc::clone(&self.state.folders);
        let outer_returned = self.jumps.returned.take();
        let outer_aborted = self.jumps.aborted.take();
        self.calls.push(FunctionCall { function: Rc::clone(function), shadowed: BTreeMap::new() });
        self.statement(&function.body)?;
        self.settle()?;
        let returned = mem::replace(&mut self.jumps.returned, outer_returned);
        self.merge(returned)?;

        let shadowed = self.calls.pop().map(|call| call.shadowed).unwrap_or_default();
        let aborted = mem::replace(&mut self.jumps.aborted, outer_aborted);
        let leave = |mut state: State| -> Result<State, Limit> {
            state.arguments =
                match (state.folders != outer_folders).then(|| outer_arguments.after_moving()).flatten() {
                    Some(moved) => Rc::new(moved),
                    None => Rc::clone(&outer_arguments),
                };
            for (name, outside) in &shadowed {
                let outside = outside.clone().unwrap_or_else(|| Rc::new(Variable::untouched(name)));
                let inside = state.variable(name);
                self.notes.budget.spend(outside.value.weight() + inside.value.weight())?;
                state.store(name, Some(Rc::new(outside.join(&inside))), self.notes.budget)?;
            }
            Ok(state)
        };
        let (state, aborted) = (leave(self.state.clone())?, aborted.map(leave).transpose()?);
        self.state = state;
        if let Some(aborted) = aborted {
            let known = self.jumps.aborted.take();
            self.jumps.aborted = self.joined(known, aborted)?;
        }
        Ok(())
    }

    pub fn leave_function(&mut self, plain: bool, span: &Span) -> Result<(), Limit> {
        // In `f() { eval return | a; }` the stage's process leaves `f`, and runs the rest of the line too.
        if self.evals > 0 && !self.calls.is_empty() && self.calls.len() == self.jumps.outer_calls {
            self.flag(span, "a `return` from `eval` in a subshell");
        }
        let returned = self.jumps.returned.take();
        self.jumps.returned = self.joined(returned, self.state.clone())?;
        self.state.reached &= !plain || self.calls.len() == self.jumps.outer_calls;
        Ok(())
    }

    /// An agent's shell may outlive the line, so a body counts even if nothing here calls it.
    pub fn uncalled_functions(&mut self) -> Result<(), Limit> {
        let mut next = 0;
        while let Some(function) = self.defined.get(next).cloned() {
            next += 1;
            if !self.called.contains(&Rc::as_ptr(&function)) {
                self.subshell(|walker| walker.call(&function, Value::anything(), &function.body.span))?;
            }
        }
        Ok(())
    }

    pub fn eval(&mut self, arguments: &[Word], span: &Span) -> Result<(), Limit> {
        let arguments = without_dashes(arguments);
        match arguments.iter().map(Word::text).collect::<Option<Vec<&str>>>() {
            Some(texts) => self.run_text(&texts.join(" "), span),
            None => {
                self.flag(span, "`eval` of text that is not known");
                self.forget_variables()
            }
        }
    }

    fn run_text(&mut self, text: &str, span: &Span) -> Result<(), Limit> {
        self.spend(text.len() * 8)?;
        self.nested(|walker| {
            (walker.notes.commands, walker.notes.words) = (0, 0);
            let list = syntax::parse(text, Origin::Within(span.clone()), &mut walker.notes)?;
            walker.evals += 1;
            walker.script(&list)?;
            walker.evals -= 1;
            Ok(())
        })
    }

    /// Tells whether the arguments set a trap, as opposed to listing or clearing some.
    pub fn trap(&mut self, arguments: &[Word], span: &Span) -> bool {
        if arguments.first().and_then(Word::text).is_some_and(|first| matches!(first, "-l" | "-p")) {
            return false;
        }
        let Some((action, signals)) = without_dashes(arguments).split_first() else { return false };
        match action.text() {
            None => self.flag(span, "a trap whose text is not known"),
            Some(_) if signals.iter().any(|signal| signal.text().is_none()) => {
                self.flag(span, "a trap whose signal is not known");
                return false;
            }
            Some("" | "-") => return false,
            Some(_) if signals.is_empty() => return false,
            Some(text) => {
                let anywhere = |name: &str| {
                    ["DEBUG", "ERR", "RETURN", "ZERR"].iter().any(|it| name.eq_ignore_ascii_case(it))
                };
                let fires = match () {
                    () if signals.iter().all(|signal| matches!(signal.text(), Some("EXIT" | "0"))) => {
                        // In zsh, one that a function sets fires when that returns.
                        if !self.calls.is_empty() && self.shell.is(ZSH) {
                            Fires::OnSignal
                        } else {
                            Fires::AtExit
                        }
                    }
                    () if signals.iter().any(|signal| signal.text().is_none_or(anywhere)) => Fires::Anywhere,
                    () => Fires::OnSignal,
                };
                self.jumps.traps.push(Trap { text: text.to_owned(), span: span.clone(), fires });
            }
        }
        true
    }

    pub fn note_for_traps(&mut self) -> Result<(), Limit> {
        if !self.jumps.traps.is_empty() {
            let trapped = self.jumps.trapped.take();
            self.jumps.trapped = self.joined(trapped, self.state.clone())?;
        }
        Ok(())
    }

    /// Ends a shell process. Its traps are read now, in a state that holds wherever they may fire.
    pub fn leave_shell(&mut self) -> Result<(), Limit> {
        self.settle()?;
        self.note_for_traps()?;
        for Trap { text, span, fires } in mem::take(&mut self.jumps.traps) {
            let start = self.jumps.trapped.clone().unwrap_or_else(|| self.state.clone());
            let (commands, functions) = (self.commands.len(), self.defined.len());
            let mut sets_trap = false;
            self.subshell(|walker| {
                walker.state = start;
                if fires == Fires::Anywhere {
                    walker.forget_variables()?;
                    walker.state.folders = Folders::default();
                    walker.state.arguments = Rc::new(Value::anything());
                }
                walker.run_text(&text, &span)?;
                sets_trap = !walker.jumps.traps.is_empty();
                walker.nested(Self::leave_shell)
            })?;
            // The states cannot tell: what is unknown here may be known where the trap fires.
            let changes = self.commands.iter().skip(commands).any(may_change_shell);
            if (changes || sets_trap || self.defined.len() > functions) && fires != Fires::AtExit {
                self.flag(&span, "a trap that changes the shell");
            }
            self.writer = None;
        }
        Ok(())
    }

    /// After code that was not seen: any variable may have been changed, any function removed.
    pub fn forget_variables(&mut self) -> Result<(), Limit> {
        for (name, variable) in Rc::clone(&self.state.variables).iter() {
            self.spend(variable.value.weight())?;
            let value = Value::Vague(made_from([variable.value.source()]));
            let variable = Variable { value, ..**variable };
            self.state.store(name, Some(Rc::new(variable)), self.notes.budget)?;
        }
        for name in Rc::clone(&self.state.functions).keys() {
            self.undefine(name)?;
        }
        Ok(())
    }

    pub fn undefine(&mut self, name: &str) -> Result<(), Limit> {
        let Some(definitions) = self.state.functions.get(name) else { return Ok(()) };
        self.spend(definitions.bodies.len() * crate::limit::ITEM_BYTES)?;
        let definitions = Definitions { bodies: definitions.bodies.clone(), certain: false };
        self.state.define(name, definitions, self.notes.budget)
    }
}

fn may_change_shell(command: &Command) -> bool {
    let changes = |name: &str| zsh::is_checked(name) && !matches!(name, "[" | "exit" | "printf" | "test");
    !command.assignments.is_empty() || command.words.first().is_some_and(|it| it.text().is_none_or(changes))
}

pub fn without_dashes(arguments: &[Word]) -> &[Word] {
    match arguments.split_first() {
        Some((first, rest)) if first.text() == Some("--") => rest,
        _ => arguments,
    }
}
