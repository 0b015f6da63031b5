//! Lists, pipelines, subshells and branches.

use std::rc::Rc;
use std::{mem, ptr};

use super::state::State;
use super::value::{Value, has_environment, made_from, source_of, text_of};
use super::{Jumps, Walker};
use crate::limit::ITEM_BYTES;
use crate::shells::{DASH, ZSH};
use crate::syntax::{Arm, Chain, End, Form, List, Pipeline, RawWord, Runs, Statement};
use crate::{Limit, Piece, Source, Stdin, Word};

pub const TIMED: &str = "a `time` that zsh reads differently";

impl Walker<'_> {
    /// A list that bash reads line by line: the whole text, or that of an `eval`.
    pub fn script(&mut self, list: &List) -> Result<(), Limit> {
        let mut stopped = None;
        for line in list.split_inclusive(|chain| chain.end != End::Semicolon) {
            // `eval` stops at a line that bash rejects, and the shell goes on.
            if self.evals > 0 {
                self.settle()?;
                stopped = self.joined(stopped, self.state.clone())?;
            }
            self.list(line)?;
            if let Some(aborted) = self.jumps.aborted.clone() {
                self.settle()?;
                self.merge_skipped(aborted)?;
                let ended = line.last().is_some_and(|chain| chain.end == End::Newline);
                if ended && self.notes.depth == 0 {
                    self.jumps.aborted = None;
                }
            }
        }
        if stopped.is_some() {
            let failed = self.take_failed();
            self.failed = self.joined(stopped, failed)?;
        }
        self.writer = self.writer.filter(|_| list.len() == 1);
        Ok(())
    }

    pub fn list(&mut self, list: &[Chain]) -> Result<(), Limit> {
        for chain in list {
            self.settle()?;
            if chain.end == End::Background {
                self.background(chain)?;
            } else {
                self.chain(chain, Self::pipeline)?;
            }
        }
        self.writer = self.writer.filter(|_| list.len() == 1);
        Ok(())
    }

    fn background(&mut self, chain: &Chain) -> Result<(), Limit> {
        self.detaches = true;
        if !self.shell.is(ZSH) {
            return self.subshell(|walker| walker.chain(chain, Self::pipeline)).map(drop);
        }
        // Of `cd x && a &`, zsh puts only `a` in the background.
        self.chain(chain, |walker, pipeline| {
            let last = pipeline.stages.last().map(ptr::from_ref);
            let outer = mem::replace(&mut walker.forked, last);
            walker.subshell(|walker| walker.pipeline(pipeline))?;
            walker.forked = outer;
            Ok(())
        })
    }

    /// `last` walks the chain's last pipeline.
    fn chain(
        &mut self,
        chain: &Chain,
        last: fn(&mut Self, &Pipeline) -> Result<(), Limit>,
    ) -> Result<(), Limit> {
        for (count, pipeline) in (1..).zip(&chain.pipelines) {
            let walk = if count == chain.pipelines.len() { last } else { Self::pipeline };
            let before = (count > 1 && self.jumps.states().next().is_some()).then(|| self.state.clone());
            match pipeline.runs {
                Runs::Always => walk(self, pipeline)?,
                Runs::OnSuccess => {
                    let skipped = self.take_failed();
                    walk(self, pipeline)?;
                    let failed = self.take_failed();
                    self.failed = self.joined(Some(skipped), failed)?;
                }
                Runs::OnFailure => {
                    let failed = self.take_failed();
                    let skipped = mem::replace(&mut self.state, failed);
                    walk(self, pipeline)?;
                    self.failed = Some(self.take_failed());
                    let ran = mem::replace(&mut self.state, skipped);
                    self.merge(Some(ran))?;
                }
            }
            let sets = before.is_some_and(|before| {
                !Rc::ptr_eq(&before.variables, &self.state.variables)
                    || !Rc::ptr_eq(&before.functions, &self.state.functions)
            });
            if sets && self.shell.is(ZSH) {
                self.finish_before_jumping()?;
            }
        }
        self.writer = self.writer.filter(|_| chain.pipelines.len() == 1);
        Ok(())
    }

    /// In `return && x=1`, zsh makes the assignment before it returns.
    fn finish_before_jumping(&mut self) -> Result<(), Limit> {
        for jump in self.jumps.states() {
            let (variables, functions) = (Rc::clone(&self.state.variables), Rc::clone(&self.state.functions));
            *jump = jump.clone().join(State { variables, functions, ..jump.clone() }, self.notes.budget)?;
        }
        Ok(())
    }

    fn pipeline(&mut self, pipeline: &Pipeline) -> Result<(), Limit> {
        let walk = |walker: &mut Self| match pipeline.stages.as_slice() {
            [only] => walker.statement(only),
            stages => walker.stages(stages),
        };
        if pipeline.timed && self.shell.is(ZSH) {
            // zsh may fork for what it times, and takes a `time` inside that for the program.
            if let Some(first) = pipeline.stages.first().filter(|_| self.timed) {
                self.flag(&first.span, TIMED);
            }
            let outer = mem::replace(&mut self.timed, true);
            self.perhaps(walk)?;
            self.timed = outer;
        } else {
            walk(self)?;
        }
        // When a redirection of a compound command fails, bash forgets the `!`.
        if pipeline.negated && pipeline.stages.iter().any(|stage| !stage.redirections.is_empty()) {
            self.settle()?;
        }
        if pipeline.negated
            && let Some(failed) = &mut self.failed
        {
            mem::swap(failed, &mut self.state);
        }
        Ok(())
    }

    fn stages(&mut self, stages: &[Statement]) -> Result<(), Limit> {
        let outer = (Rc::clone(&self.state.stdin), self.piped, self.forked);
        let Some((last, earlier)) = stages.split_last() else { return Ok(()) };
        for (index, stage) in earlier.iter().enumerate() {
            (self.piped, self.forked) =
                ((index > 0).then_some(ptr::from_ref(stage)), Some(ptr::from_ref(stage)));
            self.subshell(|walker| walker.statement(stage))?;
            self.state.stdin = Rc::new(self.writer.map_or(Stdin::Unknown, Stdin::Command));
        }
        (self.piped, self.forked) = (Some(ptr::from_ref(last)), outer.2);
        let pipe = Rc::clone(&self.state.stdin);
        // zsh runs the last stage in the shell itself.
        if !self.only_runs_program(last) && self.shell.is(ZSH) {
            self.statement(last)?;
            // With `pipefail`, the status is not the last stage's own.
            self.settle()?;
        } else {
            self.subshell(|walker| walker.statement(last))?;
        }
        self.restore_stdin(&pipe, &outer.0);
        self.piped = outer.1;
        Ok(())
    }

    /// Walks what runs in a process of its own, and gives the state in which that ended.
    pub fn subshell(&mut self, walk: impl FnOnce(&mut Self) -> Result<(), Limit>) -> Result<State, Limit> {
        let state = self.state.clone();
        let jumps =
            mem::replace(&mut self.jumps, Jumps { outer_calls: self.calls.len(), ..Jumps::default() });
        walk(self)?;
        self.leave_shell()?;
        self.jumps = jumps;
        Ok(mem::replace(&mut self.state, state))
    }

    pub fn statement(&mut self, statement: &Statement) -> Result<(), Limit> {
        self.spend(ITEM_BYTES)?;
        self.note_for_traps()?;
        // In these shells almost any error, such as a glob that matches nothing, ends an `eval`.
        if self.evals > 0 && self.shell.is(ZSH | DASH) {
            self.may_abort()?;
        }
        match &statement.form {
            Form::Simple { bindings, arguments } => return self.simple(statement, bindings, arguments),
            Form::Function(function) => self.define(function, &statement.span)?,
            Form::Coprocess(name, inner) => {
                self.detaches = true;
                self.subshell(|walker| {
                    walker.state.stdin = Rc::new(Stdin::Unknown);
                    walker.statement(inner)
                })?;
                for name in [name, &format!("{name}_PID")] {
                    self.assign_alone(name, Value::Vague(Source::NumberOrEmpty), &statement.span)?;
                }
            }
            _ => self.redirected(statement)?,
        }
        self.writer = None;
        Ok(())
    }

    /// A compound command, once its redirections are in place.
    pub fn compound(&mut self, statement: &Statement) -> Result<(), Limit> {
        match &statement.form {
            Form::Test(words) => self.conditional(words, &statement.span),
            Form::Arithmetic(expression) => self.arithmetic(expression),
            Form::Loose(statements) => statements.iter().try_for_each(|statement| {
                let before = self.state.clone();
                self.statement(statement)?;
                self.settle()?;
                self.merge(Some(before))
            }),
            form => self.nested(|walker| match form {
                Form::Group(list) => walker.list(list),
                Form::Subshell(list) => walker.subshell(|walker| walker.list(list)).map(drop),
                Form::If(sections) => walker.branches(sections),
                Form::Case(subject, arms) => walker.arms(subject, arms),
                Form::While { until, condition, body } => {
                    walker.while_loop(*until, condition, body, &statement.span)
                }
                Form::For(header, body) => walker.for_loop(header, body, &statement.span),
                _ => walker.statement(statement),
            }),
        }
    }

    fn branches(&mut self, sections: &[List]) -> Result<(), Limit> {
        let mut ends = None;
        for section in sections.chunks(2) {
            let [condition, body] = section else {
                section.iter().try_for_each(|otherwise| self.list(otherwise))?;
                break;
            };
            self.list(condition)?;
            let otherwise = self.take_failed();
            self.list(body)?;
            self.settle()?;
            let end = mem::replace(&mut self.state, otherwise);
            ends = self.joined(ends, end)?;
        }
        self.settle()?;
        self.merge(ends)
    }

    fn arms(&mut self, subject: &RawWord, arms: &[Arm]) -> Result<(), Limit> {
        let value = self.compared(subject)?;
        let mut ends = None;
        for arm in arms {
            for pattern in &arm.patterns {
                let pieces = self.perhaps(|walker| walker.compared(pattern))?;
                if !text_of(&pieces)
                    .is_some_and(|text| text == "*" || !text.contains(['*', '?', '[', '(', '<']))
                {
                    self.look_into(made_from([source_of(&value), source_of(&pieces)]), &pattern.span)?;
                }
            }
            let unmatched = self.state.clone();
            self.list(&arm.body)?;
            self.settle()?;
            let end = mem::replace(&mut self.state, unmatched);
            if arm.falls_through {
                self.merge(Some(end))?;
            } else {
                ends = self.joined(ends, end)?;
            }
        }
        self.merge(ends)
    }

    /// Expands a word of a `case`. `set -x` prints it, so one that may hold a secret is reported as a test.
    fn compared(&mut self, word: &RawWord) -> Result<Vec<Piece>, Limit> {
        let pieces = self.unsplit(word)?;
        if has_environment(&pieces) {
            let operand = Word { span: word.span.clone(), pieces: pieces.clone() };
            self.emit_test(vec![Word::known("-n", word.span.clone()), operand], &word.span)?;
        }
        Ok(pieces)
    }

    /// Walks something that the shell may skip.
    pub fn perhaps<T>(&mut self, walk: impl FnOnce(&mut Self) -> Result<T, Limit>) -> Result<T, Limit> {
        let before = self.state.clone();
        let walked = walk(self)?;
        self.settle()?;
        self.merge(Some(before))?;
        Ok(walked)
    }
}
