//! What is known of the shell at one point of the line. It is cheap to copy, and where two paths
//! meet their states are joined into one that holds for both.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use super::value::Value;
use crate::limit::{Budget, ITEM_BYTES};
use crate::syntax::Function;
use crate::{Limit, Source, Stdin};

/// Beyond this many possible folders, the folder counts as unknown.
const MAX_FOLDERS: usize = 16;

#[derive(Clone, PartialEq)]
pub struct State {
    /// False after `exit` and its kind. Commands there are still reported, but change nothing.
    pub reached: bool,
    /// Only those that the line touched. The rest are as the environment has them.
    pub variables: Rc<BTreeMap<Rc<str>, Rc<Variable>>>,
    pub functions: Rc<BTreeMap<Rc<str>, Rc<Definitions>>>,
    pub arguments: Rc<Value>,
    pub folders: Folders,
    /// Where `cd -` leads.
    pub previous: Folders,
    /// The top of `pushd`'s stack. What lies below it is unknown.
    pub pushed: Rc<Vec<Folders>>,
    pub stdin: Rc<Stdin>,
}

/// Every folder that it may be. Empty when it is unknown.
pub type Folders = Rc<[PathBuf]>;

#[derive(Clone, PartialEq, Eq)]
pub struct Variable {
    pub value: Value,
    pub exported: Exported,
    pub assigning: Assigning,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exported {
    No,
    Maybe,
    Yes,
}

/// What an assignment may do, from the least surprising to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Assigning {
    Stores,
    /// It may be read-only, or change the case of what it is given.
    Alters,
    /// It may be an integer, which evaluates what it is given.
    Evaluates,
}

#[derive(Clone)]
pub struct Definitions {
    pub bodies: Vec<Rc<Function>>,
    /// False when a call may also reach the program of that name.
    pub certain: bool,
}

impl PartialEq for Definitions {
    fn eq(&self, other: &Self) -> bool {
        self.certain == other.certain
            && self.bodies.iter().map(Rc::as_ptr).eq(other.bodies.iter().map(Rc::as_ptr))
    }
}

impl Eq for Definitions {}

impl Variable {
    pub fn untouched(name: &str) -> Self {
        let value = Value::Vague(Source::Environment(name.to_owned()));
        Self { value, exported: Exported::No, assigning: Assigning::Stores }
    }

    pub fn join(&self, other: &Self) -> Self {
        Self {
            value: self.value.join(&other.value),
            exported: if self.exported == other.exported { self.exported } else { Exported::Maybe },
            assigning: self.assigning.max(other.assigning),
        }
    }
}

impl State {
    pub fn unreached(&self) -> Self {
        Self { reached: false, ..self.clone() }
    }

    pub fn variable(&self, name: &str) -> Rc<Variable> {
        self.variables.get(name).cloned().unwrap_or_else(|| Rc::new(Variable::untouched(name)))
    }

    pub fn store(
        &mut self,
        name: &str,
        variable: Option<Rc<Variable>>,
        budget: &Budget,
    ) -> Result<(), Limit> {
        budget.spend(name.len())?;
        let variables = unshared(&mut self.variables, budget)?;
        match variable {
            Some(variable) => variables.insert(name.into(), variable),
            None => variables.remove(name),
        };
        Ok(())
    }

    pub fn define(&mut self, name: &str, definitions: Definitions, budget: &Budget) -> Result<(), Limit> {
        budget.spend(name.len())?;
        unshared(&mut self.functions, budget)?.insert(name.into(), Rc::new(definitions));
        Ok(())
    }

    pub fn join(mut self, other: Self, budget: &Budget) -> Result<Self, Limit> {
        if self.reached != other.reached {
            return Ok(if self.reached { self } else { other });
        }
        join_maps(&mut self.variables, &other.variables, budget, |name, ours, theirs| {
            let untouched = Variable::untouched(name);
            let (ours, theirs) = (ours.unwrap_or(&untouched), theirs.unwrap_or(&untouched));
            (ours.join(theirs), ours.value.weight() + theirs.value.weight())
        })?;
        join_maps(&mut self.functions, &other.functions, budget, |_, ours, theirs| {
            let mut bodies = ours.map(|ours| ours.bodies.clone()).unwrap_or_default();
            for body in theirs.iter().flat_map(|theirs| &theirs.bodies) {
                if !bodies.iter().any(|known| Rc::ptr_eq(known, body)) {
                    bodies.push(Rc::clone(body));
                }
            }
            let certain = [ours, theirs].iter().all(|side| side.is_some_and(|side| side.certain));
            let cost = bodies.len() * bodies.len();
            (Definitions { bodies, certain }, cost)
        })?;
        if !Rc::ptr_eq(&self.arguments, &other.arguments) {
            budget.spend(self.arguments.weight() + other.arguments.weight())?;
            self.arguments = Rc::new(self.arguments.join(&other.arguments));
        }
        self.folders = either(&self.folders, &other.folders);
        self.previous = either(&self.previous, &other.previous);
        if !Rc::ptr_eq(&self.pushed, &other.pushed) && self.pushed != other.pushed {
            self.pushed = Rc::default();
        }
        if !Rc::ptr_eq(&self.stdin, &other.stdin) {
            self.stdin = Rc::new(Stdin::Unknown);
        }
        Ok(self)
    }
}

pub fn either(ours: &Folders, theirs: &Folders) -> Folders {
    if Rc::ptr_eq(ours, theirs) {
        return Rc::clone(ours);
    }
    if ours.is_empty() || theirs.is_empty() {
        return Folders::default();
    }
    distinct(ours.iter().chain(theirs.iter()).cloned())
}

pub fn distinct(folders: impl Iterator<Item = PathBuf>) -> Folders {
    let mut distinct = Vec::new();
    for folder in folders {
        if !distinct.contains(&folder) {
            distinct.push(folder);
        }
    }
    if distinct.len() > MAX_FOLDERS { Folders::default() } else { distinct.into() }
}

type Map<T> = BTreeMap<Rc<str>, Rc<T>>;

fn unshared<'a, T>(map: &'a mut Rc<Map<T>>, budget: &Budget) -> Result<&'a mut Map<T>, Limit> {
    if Rc::strong_count(map) > 1 {
        budget.spend(map.len() * ITEM_BYTES / 8)?;
    }
    Ok(Rc::make_mut(map))
}

/// `join` gives the joined entry and what it cost.
fn join_maps<T>(
    ours: &mut Rc<Map<T>>,
    theirs: &Rc<Map<T>>,
    budget: &Budget,
    join: impl Fn(&str, Option<&T>, Option<&T>) -> (T, usize),
) -> Result<(), Limit> {
    if Rc::ptr_eq(ours, theirs) {
        return Ok(());
    }
    let mut joined = Vec::new();
    for name in ours.keys().chain(theirs.keys().filter(|name| !ours.contains_key(*name))) {
        budget.spend(name.len() + ITEM_BYTES / 4)?;
        match (ours.get(name), theirs.get(name)) {
            (Some(one), Some(other)) if Rc::ptr_eq(one, other) => {}
            (one, other) => {
                let (entry, cost) = join(name, one.map(Rc::as_ref), other.map(Rc::as_ref));
                budget.spend(cost + ITEM_BYTES)?;
                joined.push((Rc::clone(name), Rc::new(entry)));
            }
        }
    }
    unshared(ours, budget)?.extend(joined);
    Ok(())
}
