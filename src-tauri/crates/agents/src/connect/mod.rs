//! Connecting and disconnecting, as a plan that can be shown before it is applied.

mod undo;

use std::path::{Path, PathBuf};
use std::{fs, io};

use imara_diff::{Algorithm, BasicLineDiffPrinter, Diff, InternedInput, UnifiedDiffConfig};
use sayso_policy::{redact, visible};
use sayso_store::{Error, write_atomic};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::config::read_exactly;
use crate::places::Whereabouts;
use crate::wiring::{Content, Wiring, hooks_file, program_in};
use crate::{Agent, AgentError, Check, Machine, codex};

const BOM: &str = "\u{feff}";

/// What becomes of the agent's own prompt, where a hook cannot skip it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum OwnPrompt {
    #[default]
    Unchanged,
    Keep,
    Remove,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct ConnectionPlan {
    pub agent: Agent,
    /// Empty if there is nothing to do.
    pub changes: Vec<ConfigChange>,
    pub notes: Vec<String>,
    #[serde(skip)]
    whereabouts: Whereabouts,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct ConfigChange {
    pub path: PathBuf,
    pub action: ConfigAction,
    /// A unified diff that is safe to print.
    pub diff: String,
    #[serde(skip)]
    before: Option<String>,
    #[serde(skip)]
    after: Option<String>,
    #[serde(skip)]
    undo: undo::Note,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ConfigAction {
    Create,
    Update,
    Delete,
}

pub fn plan_connect(
    machine: &Machine,
    agent: Agent,
    prompt: OwnPrompt,
) -> Result<ConnectionPlan, AgentError> {
    let mut plan = plan(machine, agent, Some((&machine.program()?, prompt)))?;
    let mended = plan.changes.iter().find_map(|change| change.mends(agent));
    for check in agent.adapter().obstacles(machine, None) {
        plan.notes.push(if Some(&check) == mended.as_ref() {
            let name = agent.name();
            format!("This also removes a trailing comma. {name} ignores a file with one, and will now obey all of it.")
        } else {
            format!("{} {}", check.text, check.fix.unwrap_or_default())
        });
    }
    if !plan.changes.is_empty() {
        plan.notes
            .push(format!("Restart {} if it is running: it reads its hooks when it starts.", agent.name()));
    }
    Ok(plan)
}

pub fn plan_disconnect(machine: &Machine, agent: Agent) -> Result<ConnectionPlan, AgentError> {
    plan(machine, agent, None)
}

/// `wanted` is the `sayso` to connect to, or nothing to disconnect.
pub(crate) fn plan(
    machine: &Machine,
    agent: Agent,
    wanted: Option<(&str, OwnPrompt)>,
) -> Result<ConnectionPlan, AgentError> {
    let wiring = agent.adapter().wiring(machine, wanted.map_or("sayso", |(program, _)| program));
    plan_for(machine, agent, wanted, wiring)
}

/// Whether the agent is connected to `program` in full, but for the hook that tells when a call has ended.
pub(crate) fn only_lacks_ending(machine: &Machine, agent: Agent, program: &str) -> bool {
    /// The digests of opencode's plugin and Copilot's hooks without it, for a program called `sayso`.
    const WITHOUT: [&str; 2] = [
        "11ba669348716ebf8d05a6bdf623d0a231deccf1e1477e087ffa0827d1a7bdb5",
        "c13073c2db73787440bcb52918cc3510e65615b589e00983c465f4455c9df4f3",
    ];
    let without = |(path, content): (PathBuf, Content)| {
        let content = match content {
            Content::Hooks(mut events) => {
                events.retain(|(_, group)| !group.to_string().contains(hooks_file::ENDED));
                let handlers =
                    events.iter_mut().filter_map(|(_, group)| group.pointer_mut("/hooks/0")?.as_object_mut());
                handlers.for_each(|handler| drop(handler.shift_remove(hooks_file::STATUS)));
                Content::Hooks(events)
            }
            Content::Whole(full) => {
                let is_known = |text: &String| {
                    let plain =
                        text.replace(&*shell_words::quote(program), "sayso").replace(program, "sayso");
                    WITHOUT.contains(&sayso_store::digest(plain.as_bytes()).as_str())
                };
                Content::Whole(read_exactly(&path).ok().flatten().filter(is_known).unwrap_or(full))
            }
            other => other,
        };
        (path, content)
    };
    let wiring = agent.adapter().wiring(machine, program).into_iter().map(without).collect();
    let wanted = Some((program, OwnPrompt::Unchanged));
    plan(machine, agent, wanted).is_ok_and(|full| !full.changes.is_empty())
        && plan_for(machine, agent, wanted, wiring).is_ok_and(|plan| plan.changes.is_empty())
}

fn plan_for(
    machine: &Machine,
    agent: Agent,
    wanted: Option<(&str, OwnPrompt)>,
    wiring: Wiring,
) -> Result<ConnectionPlan, AgentError> {
    let whereabouts = Whereabouts::new(machine, agent, wanted.is_some());
    let mut plan = ConnectionPlan { agent, changes: Vec::new(), notes: Vec::new(), whereabouts };
    let mut hooks = codex::HooksChange::default();
    for (path, content) in wiring {
        let before = read_exactly(&path)?;
        let mut undo = undo::Note::new(machine, &path);
        let after = match content {
            Content::Whole(text) => whole(&path, before.as_deref(), agent, wanted.map(|_| text))?,
            Content::NoPrompt { text, warning } => {
                let removed = match wanted {
                    Some((_, OwnPrompt::Unchanged)) => before.is_some(),
                    Some((_, OwnPrompt::Remove)) => true,
                    Some((_, OwnPrompt::Keep)) | None => false,
                };
                plan.notes.extend(removed.then(|| warning.to_owned()));
                whole(&path, before.as_deref(), agent, removed.then_some(text))?
            }
            Content::Hooks(events) => {
                let is_bare = agent.adapter().holds_only_events(&path);
                let set = |text: &str, connect| {
                    hooks_file::set(text, &path, agent, is_bare, if connect { &events } else { &[] })
                };
                let after = shared(before.as_deref(), wanted.is_some(), &mut undo, set)?;
                hooks =
                    codex::HooksChange { path: path.clone(), before: before.clone(), after: after.clone() };
                after
            }
            Content::CodexTrust => {
                let set = |text: &str, connect| codex::retrust(text, &path, &hooks, connect);
                shared(before.as_deref(), wanted.is_some(), &mut undo, set)?
            }
        };
        if after != before {
            plan.changes.push(ConfigChange::new(path, before, after, undo));
        }
    }
    // Whatever opens the agent wide must go before the hook does.
    if wanted.is_none() {
        plan.changes.reverse();
    }
    Ok(plan)
}

fn whole(
    path: &Path,
    before: Option<&str>,
    agent: Agent,
    after: Option<String>,
) -> Result<Option<String>, AgentError> {
    let is_ours =
        |text: &str| text.contains(&format!(" connect {}", agent.id())) || program_in(text, agent).is_some();
    match before.filter(|text| !is_ours(text)) {
        Some(_) if after.is_some() => {
            Err(AgentError::shape(path, "this file is in the way, and Sayso did not write it"))
        }
        Some(theirs) => Ok(Some(theirs.to_owned())),
        None => Ok(after),
    }
}

/// A file that holds the person's settings too. `set` puts our part in, or takes it out.
fn shared(
    before: Option<&str>,
    connect: bool,
    undo: &mut undo::Note,
    set: impl Fn(&str, bool) -> Result<String, AgentError>,
) -> Result<Option<String>, AgentError> {
    let edit = |text: &str, connect| match text.strip_prefix(BOM) {
        Some(rest) => Ok(format!("{BOM}{}", set(rest, connect)?)),
        None => set(text, connect),
    };
    let original = match before {
        Some(text) => undo.original(text).map_or_else(|| edit(text, false).map(Some), Ok)?,
        None => None,
    };
    if !connect {
        return Ok(original);
    }
    let after = edit(before.unwrap_or_default(), true)?;
    undo.record(&after, original.as_deref());
    Ok(Some(after))
}

impl ConfigChange {
    fn new(path: PathBuf, before: Option<String>, after: Option<String>, undo: undo::Note) -> Self {
        let action = match (&before, &after) {
            (None, _) => ConfigAction::Create,
            (_, None) => ConfigAction::Delete,
            _ => ConfigAction::Update,
        };
        let lines =
            InternedInput::new(before.as_deref().unwrap_or_default(), after.as_deref().unwrap_or_default());
        let mut compared = Diff::compute(Algorithm::Myers, &lines);
        compared.postprocess_lines(&lines);
        let mut layout = UnifiedDiffConfig::default();
        layout.context_len(1);
        let diff = compared.unified_diff(&BasicLineDiffPrinter(&lines.interner), layout, &lines).to_string();
        let diff = diff.lines().map(|line| format!("{}\n", visible(&redact(line)))).collect();
        Self { path, action, diff, before, after, undo }
    }

    /// The obstacle that goes if the change makes the file plain JSON.
    fn mends(&self, agent: Agent) -> Option<Check> {
        let check = |text: &Option<String>| {
            Check::unless_plain_json(agent, &self.path, text.as_deref()?.trim_start_matches(BOM))
        };
        check(&self.before).filter(|_| check(&self.after).is_none())
    }

    fn apply(&self) -> Result<(), AgentError> {
        match &self.after {
            Some(text) => write_atomic(&self.path, text)?,
            None => remove(&self.path).map_err(|error| Error::writing(&self.path, &error))?,
        }
        self.undo.save()
    }
}

/// Of a link that led nowhere before Sayso wrote through it, only the target goes.
fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path.canonicalize()?)
}

impl ConnectionPlan {
    /// Changes nothing if a file is no longer as the plan found it.
    pub fn apply(&self) -> Result<(), AgentError> {
        for change in &self.changes {
            if read_exactly(&change.path)? != change.before {
                return Err(AgentError::Changed { path: change.path.clone() });
            }
        }
        self.changes.iter().try_for_each(ConfigChange::apply)?;
        self.whereabouts.save()
    }
}
