//! Follows a syntax tree as one shell would run it, taking every branch, and writes down the commands.
//!
//! A value is given only when it holds on every path that leads there. Otherwise it is unknown.

mod arithmetic;
mod brace;
mod builtin;
mod call;
mod command;
mod declare;
mod expand;
mod field;
mod flow;
mod folder;
mod hazard;
mod input;
mod names;
mod parameter;
mod redirect;
mod repeat;
mod state;
mod tilde;
mod value;
mod variable;
mod zsh;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::shells::Shell;
use crate::syntax::{Function, List, Notes, Statement};
use crate::{Command, Limit, Line, MAX_COMMANDS, Span, Start, Stdin};
use call::Trap;
use state::{Folders, State, Variable};
use value::Value;

pub fn walk<'a>(
    list: &List,
    start: &'a Start<'a>,
    shell: &'a Shell,
    notes: Notes<'a>,
) -> Result<Line, Limit> {
    let state = State {
        reached: true,
        variables: Rc::default(),
        functions: Rc::default(),
        arguments: Rc::new(Value::anything()),
        folders: start.folders.into(),
        previous: Folders::default(),
        pushed: Rc::default(),
        stdin: Rc::new(Stdin::Inherited),
    };
    let mut walker = Walker {
        start,
        shell,
        notes,
        commands: Vec::new(),
        words: 0,
        state,
        failed: None,
        jumps: Jumps::default(),
        calls: Vec::new(),
        evals: 0,
        defined: Vec::new(),
        called: BTreeSet::new(),
        timed: false,
        piped: None,
        forked: None,
        writer: None,
        counters: BTreeSet::new(),
        side_writers: 0,
        arrays: BTreeSet::new(),
        inheritable: BTreeSet::new(),
        exports_all: false,
        folders_may_vanish: false,
        detaches: false,
    };
    walker.enter()?;
    walker.script(list)?;
    walker.leave_shell()?;
    walker.uncalled_functions()?;
    Ok(Line { commands: walker.commands, unreadable: walker.notes.unreadable, detaches: walker.detaches })
}

struct Walker<'a> {
    start: &'a Start<'a>,
    shell: &'a Shell,
    notes: Notes<'a>,
    commands: Vec<Command>,
    detaches: bool,
    /// How many words have come of expanding.
    words: usize,
    /// After a statement: the state if it succeeded.
    state: State,
    /// After a statement: the state if it failed, when that differs.
    failed: Option<State>,
    jumps: Jumps,
    calls: Vec<FunctionCall>,
    /// How many texts of `eval` or `trap` are open.
    evals: usize,
    defined: Vec<Rc<Function>>,
    /// Those of `defined` that have been called.
    called: BTreeSet<*const Function>,
    /// A pipeline with `time` before it is being walked.
    timed: bool,
    /// The statement that is being walked as a later stage of a pipeline.
    piped: Option<*const Statement>,
    /// The statement that is being walked as an earlier stage, or in the background.
    forked: Option<*const Statement>,
    /// After a statement: the command whose output is all of the statement's output.
    writer: Option<usize>,
    /// The commands that print nothing but numbers.
    counters: BTreeSet<usize>,
    /// How many `>(..)` there have been. Each adds to the output of the command that it is in.
    side_writers: usize,
    /// Variables that may be arrays.
    arrays: BTreeSet<String>,
    /// Variables that a command may inherit, in some state or other.
    inheritable: BTreeSet<String>,
    /// `set -a` may be on.
    exports_all: bool,
    /// A command may have removed a folder, so that `cd` into it fails.
    folders_may_vanish: bool,
}

/// The states with which one shell process may go on somewhere else. A subshell has its own.
#[derive(Default)]
struct Jumps {
    /// For each loop that is open.
    loops: Vec<Loop>,
    returned: Option<State>,
    /// An error in an expansion or assignment drops the rest of the line, and bash reads the next.
    aborted: Option<State>,
    traps: Vec<Trap>,
    /// Every state since the first trap was set.
    trapped: Option<State>,
    /// How many of the walker's calls were open when this process began.
    outer_calls: usize,
}

impl Jumps {
    fn states(&mut self) -> impl Iterator<Item = &mut State> {
        let loops = self.loops.iter_mut().flat_map(|open| [&mut open.broke, &mut open.continued]);
        [&mut self.aborted, &mut self.returned].into_iter().chain(loops).flatten()
    }
}

#[derive(Default)]
struct Loop {
    broke: Option<State>,
    continued: Option<State>,
}

struct FunctionCall {
    function: Rc<Function>,
    /// What each variable that was made local may have been outside.
    shadowed: BTreeMap<String, Option<Rc<Variable>>>,
}

impl Walker<'_> {
    fn spend(&self, bytes: usize) -> Result<(), Limit> {
        self.notes.budget.spend(bytes)
    }

    fn flag(&mut self, span: &Span, why: &'static str) {
        self.notes.flag(span.clone(), why);
    }

    fn nested<T>(&mut self, walk: impl FnOnce(&mut Self) -> Result<T, Limit>) -> Result<T, Limit> {
        self.notes.descend()?;
        let walked = walk(self);
        self.notes.depth -= 1;
        walked
    }

    /// A command with no words yet, in the present folder and environment.
    fn blank_command(&self, span: &Span) -> Result<Command, Limit> {
        Ok(Command { inherited: self.inherited(span)?, ..self.inheriting_nothing(span)? })
    }

    /// As [`Self::blank_command`]. A statement that `only_assigns` starts nothing that could inherit a variable, and
    /// listing them for each of a run of `export` lines would take quadratic time.
    fn command_for(&self, statement: &Statement, only_assigns: bool) -> Result<Command, Limit> {
        if only_assigns && statement.redirections.is_empty() {
            self.inheriting_nothing(&statement.span)
        } else {
            self.blank_command(&statement.span)
        }
    }

    fn inheriting_nothing(&self, span: &Span) -> Result<Command, Limit> {
        self.spend(self.state.folders.iter().map(|folder| folder.as_os_str().len() / 8).sum())?;
        if let Stdin::Text(word) | Stdin::File(word) = &*self.state.stdin {
            self.spend(value::weight(&word.pieces))?;
        }
        Ok(Command {
            span: span.clone(),
            stdin: Stdin::clone(&self.state.stdin),
            folders: self.state.folders.to_vec(),
            ..Command::default()
        })
    }

    fn emit(&mut self, command: Command) -> Result<usize, Limit> {
        if self.commands.len() >= MAX_COMMANDS {
            return Err(Limit::Commands);
        }
        self.commands.push(command);
        Ok(self.commands.len() - 1)
    }

    /// Makes the present state hold for `other` too.
    fn merge(&mut self, other: Option<State>) -> Result<(), Limit> {
        if let Some(other) = other {
            self.state = self.state.clone().join(other, self.notes.budget)?;
        }
        Ok(())
    }

    /// Forgets whether the last statement succeeded.
    fn settle(&mut self) -> Result<(), Limit> {
        let failed = self.failed.take();
        self.merge(failed)
    }

    /// Goes on as if the last statement succeeded, and gives the state in which it failed.
    fn take_failed(&mut self) -> State {
        self.failed.take().unwrap_or_else(|| self.state.clone())
    }

    /// A state that holds for both.
    fn joined(&self, known: Option<State>, other: State) -> Result<Option<State>, Limit> {
        Ok(Some(match known {
            Some(known) => known.join(other, self.notes.budget)?,
            None => other,
        }))
    }

    fn may_abort(&mut self) -> Result<(), Limit> {
        let aborted = self.jumps.aborted.take();
        self.jumps.aborted = self.joined(aborted, self.state.clone())?;
        Ok(())
    }
}
