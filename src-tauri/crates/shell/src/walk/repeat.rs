//! Loops. One over known words is unrolled; any other is walked until its state stops changing.

use std::mem;
use std::rc::Rc;

use super::state::{Assigning, Folders, State};
use super::value::{Value, common_source, is_one_word, made_from, unknown};
use super::{Loop, Walker};
use crate::syntax::{Header, List, RawWord};
use crate::{Limit, Piece, Source, Span, Word};

/// A loop over more words than this is walked once, with its variable unknown.
const MAX_UNROLLED: usize = 1_000;
const MAX_PASSES: usize = 16;

impl Walker<'_> {
    pub fn while_loop(
        &mut self,
        until: bool,
        condition: &List,
        body: &List,
        span: &Span,
    ) -> Result<(), Limit> {
        self.looping(|walker| {
            walker.repeatedly(span, |walker| {
                walker.list(condition)?;
                let mut done = walker.take_failed();
                if until {
                    mem::swap(&mut done, &mut walker.state);
                }
                walker.iteration(body)?;
                Ok(Some(done))
            })
        })
    }

    pub fn for_loop(&mut self, header: &Header, body: &List, span: &Span) -> Result<(), Limit> {
        self.looping(|walker| match header {
            Header::Each { name, words, select } => walker.each(name, words.as_deref(), *select, body, span),
            Header::Counting(expressions) => {
                let [first, condition, step] = &**expressions;
                walker.arithmetic(first)?;
                walker.repeatedly(span, |walker| {
                    walker.arithmetic(condition)?;
                    walker.iteration(body)?;
                    walker.arithmetic(step)?;
                    Ok(None)
                })
            }
        })
    }

    fn each(
        &mut self,
        name: &str,
        words: Option<&[RawWord]>,
        select: bool,
        body: &List,
        span: &Span,
    ) -> Result<(), Limit> {
        let mut fields = Vec::new();
        for word in words.unwrap_or_default() {
            self.fields(word, &mut fields)?;
        }
        let values = match (words, &*self.state.arguments) {
            (Some(_), _) => fields.into_iter().map(|field| self.value_of_words(vec![field])).collect(),
            (None, Value::Items(items)) => items.iter().cloned().map(Value::scalar).collect(),
            (None, vague) => vec![vague.clone()],
        };
        self.spend(values.iter().map(Value::weight).sum())?;
        let values = match () {
            () if select => vec![Value::Vague(made_from(values.iter().map(Value::source)))],
            () if values.len() > MAX_UNROLLED => {
                vec![Value::Vague(common_source(values.iter().map(Value::source)))]
            }
            () => values,
        };
        if values.is_empty() {
            return self.perhaps(|walker| walker.iteration(body));
        }
        let folders = Rc::clone(&self.state.folders);
        let here = |walker: &Self, value: Value| match value.after_moving() {
            Some(moved) if walker.state.folders != folders => moved,
            _ => value,
        };
        for value in values {
            // A loop ends when its variable turns out to be read-only.
            if self.assigning(name) != Assigning::Stores {
                self.leave_iteration(true, false)?;
            }
            let Value::Vague(source) = value else {
                self.assign_alone(name, here(self, value), span)?;
                self.iteration(body)?;
                continue;
            };
            self.repeatedly(span, |walker| {
                if select {
                    walker.assign("REPLY", Value::anything(), span)?;
                }
                walker.assign_alone(
                    name,
                    here(walker, Value::scalar(vec![unknown(source.clone())])),
                    span,
                )?;
                walker.iteration(body)?;
                Ok(None)
            })?;
        }
        Ok(())
    }

    /// The items that expanded words come to. A lone glob stands for its matches.
    pub fn value_of_words(&self, words: Vec<Word>) -> Value {
        if let [word] = words.as_slice()
            && !is_one_word(&word.pieces)
            && let Some(glob) = self.absolute_glob(word)
        {
            return Value::Vague(Source::Match(glob));
        }
        Value::of_words(words.into_iter().map(|word| word.pieces))
    }

    fn absolute_glob(&self, word: &Word) -> Option<String> {
        // A literal `*` in a name could not be told from a wildcard.
        let literal = |text: &str| !text.contains(['*', '?', '[', '\\']);
        let mut glob = String::new();
        for piece in &word.pieces {
            match piece {
                Piece::Text(text) if literal(text) => glob.push_str(text),
                Piece::Glob(text) => glob.push_str(text),
                Piece::Text(_) | Piece::Unknown(_) => return None,
            }
        }
        if glob.starts_with('/') {
            return Some(glob);
        }
        let [folder] = &*self.state.folders else { return None };
        Some(format!("{}/{glob}", folder.to_str().filter(|folder| literal(folder))?.trim_end_matches('/')))
    }

    fn looping(&mut self, walk: impl FnOnce(&mut Self) -> Result<(), Limit>) -> Result<(), Limit> {
        self.jumps.loops.push(Loop::default());
        walk(self)?;
        let broke = self.jumps.loops.pop().and_then(|ended| ended.broke);
        self.merge(broke)
    }

    fn iteration(&mut self, body: &List) -> Result<(), Limit> {
        self.list(body)?;
        self.settle()?;
        let continued = self.jumps.loops.last_mut().and_then(|open| open.continued.take());
        self.merge(continued)
    }

    /// Walks something that runs any number of times, keeping the commands of the pass that starts
    /// from a state that holds for all of them. A pass may give the state in which the loop ends.
    fn repeatedly(
        &mut self,
        span: &Span,
        mut pass: impl FnMut(&mut Self) -> Result<Option<State>, Limit>,
    ) -> Result<(), Limit> {
        let (commands, traps) = (self.commands.len(), self.jumps.traps.len());
        for passes in 1.. {
            let entry = self.state.clone();
            let done = pass(self)?;
            let end = mem::replace(&mut self.state, entry.clone());
            self.merge(Some(end))?;
            if !Rc::ptr_eq(&self.state.variables, &entry.variables) {
                self.spend(entry.variables.values().map(|variable| variable.value.weight()).sum())?;
            }
            let settled = self.state == entry;
            if settled || passes == MAX_PASSES {
                if !settled {
                    self.flag(span, "a loop that keeps changing the shell");
                }
                self.state = done.unwrap_or(entry);
                break;
            }
            if passes > 1 && self.state.folders != entry.folders {
                self.state.folders = Folders::default();
            }
            self.commands.truncate(commands);
            self.jumps.traps.truncate(traps);
        }
        Ok(())
    }

    /// `break` and `continue`. With a count, or from a function, it may leave any loop that is open.
    pub fn leave_iteration(&mut self, breaks: bool, plain: bool) -> Result<(), Limit> {
        let plain = plain && self.calls.len() == self.jumps.outer_calls;
        let mut loops = mem::take(&mut self.jumps.loops);
        for open in loops.iter_mut().rev().take(if plain { 1 } else { usize::MAX }) {
            if breaks || !plain {
                open.broke = self.joined(open.broke.take(), self.state.clone())?;
            }
            if !breaks || !plain {
                open.continued = self.joined(open.continued.take(), self.state.clone())?;
            }
        }
        self.state.reached &= !plain || loops.is_empty();
        self.jumps.loops = loops;
        Ok(())
    }
}
