//! Gathers what each adapter declares of its agent's files, for the guards, the boundary and the sandbox.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use sayso_policy::places::{AgentPlaces, Moved};
use sayso_store::{Paths, resolve};
use serde::{Deserialize, Serialize};

use crate::adapter::{Declared, Move};
use crate::{Agent, AgentError, Machine, guests};

const VERSION: u32 = 1;

fn declared() -> impl Iterator<Item = &'static Declared> {
    Agent::ALL.into_iter().map(|agent| agent.adapter().places()).chain(guests::PLACES)
}

/// Every agent's places, at their usual spots and as `moved` says. It looks at nothing else.
#[must_use]
pub fn declared_places(moved: &[Moved]) -> AgentPlaces {
    AgentPlaces::new(&declared().map(|declared| &declared.footprint).collect::<Vec<_>>(), moved)
}

/// As [`declared_places`], and also where this process's variables put them, and where `connect` found them.
#[must_use]
pub fn agent_places(paths: &Paths, told: &[Moved]) -> AgentPlaces {
    declared_places(&all_moved(paths, told))
}

fn all_moved(paths: &Paths, told: &[Moved]) -> Vec<Moved> {
    let mut moved = Machine::new(paths).moved();
    add(&mut moved, told.iter().cloned().chain(remembered(&file(paths))));
    moved
}

/// Gives [`agent_places`] for call after call, and builds them anew only when something has moved.
#[derive(Debug, Default)]
pub struct PlacesCache(Mutex<Option<(Vec<Moved>, Arc<AgentPlaces>)>>);

impl PlacesCache {
    pub fn get(&self, paths: &Paths, told: &[Moved]) -> Arc<AgentPlaces> {
        let moved = all_moved(paths, told);
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|(before, _)| *before != moved);
        let (_, places) = last.get_or_insert_with(|| (moved.clone(), Arc::new(declared_places(&moved))));
        Arc::clone(places)
    }
}

fn add(list: &mut Vec<Moved>, more: impl IntoIterator<Item = Moved>) {
    for moved in more {
        if !list.contains(&moved) {
            list.push(moved);
        }
    }
}

impl Machine {
    /// The places of all agents that its variables put elsewhere. One agent may run another, or another's hook.
    #[must_use]
    pub fn moved(&self) -> Vec<Moved> {
        declared().flat_map(|declared| self.moved_by(declared.moves)).collect()
    }

    /// Each as it is named, and with its links followed.
    fn moved_by(&self, moves: &[Move]) -> Vec<Moved> {
        let mut found = Vec::new();
        for Move { variable, usual, below } in moves {
            let Some(named) = self.path_in(variable) else { continue };
            let named: PathBuf = named.join(below).components().collect();
            if named != self.home().join(usual) {
                let spots = [resolve(&named), named].into_iter().filter(|to| to.to_str().is_some());
                add(&mut found, spots.map(|to| Moved { usual: (*usual).to_owned(), to }));
            }
        }
        found
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    moved: Vec<Moved>,
}

fn file(paths: &Paths) -> PathBuf {
    paths.data().join("connections/moved.json")
}

/// Whether a connected agent keeps its files where a variable says, which this process may lack.
pub(crate) fn any_connected_elsewhere(paths: &Paths) -> bool {
    !remembered(&file(paths)).is_empty()
}

fn remembered(file: &Path) -> Vec<Moved> {
    let stored = || serde_json::from_str::<Stored>(&sayso_store::read_text(file).ok()??).ok();
    stored().map(|stored| stored.moved).unwrap_or_default()
}

/// Where an agent's folders were when it was connected, so that they are guarded from callers that lack its variables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Whereabouts {
    file: PathBuf,
    moved: Vec<Moved>,
    is_connected: bool,
}

impl Whereabouts {
    pub(crate) fn new(machine: &Machine, agent: Agent, is_connected: bool) -> Self {
        Self {
            file: file(machine.paths()),
            moved: machine.moved_by(agent.adapter().places().moves),
            is_connected,
        }
    }

    pub(crate) fn save(&self) -> Result<(), AgentError> {
        let before = remembered(&self.file);
        let mut moved = before.clone();
        if self.is_connected {
            add(&mut moved, self.moved.iter().cloned());
        } else {
            moved.retain(|own| !self.moved.contains(own));
        }
        let text = (moved != before).then(|| serde_json::to_string(&Stored { version: VERSION, moved }).ok());
        Ok(text.flatten().map_or(Ok(()), |text| sayso_store::write_atomic(&self.file, text))?)
    }
}
