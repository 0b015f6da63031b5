//! What Allow remembers until the gate stops.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use sayso_policy::permit::Permit;
use sayso_policy::{PartKind, Request, SandboxSettings, Tool};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::grants::{Lasts, TimedGrant};
use crate::approval_basis::{ApprovalBasis, ScriptBytes};
use crate::checker::CheckedCall;
use crate::{ProjectName, Prompt, Segment, Subject, now_ms};

/// A session approval, as Settings lists it. Its text holds no hidden character.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Approval {
    pub id: u32,
    /// The linked machine that it holds on.
    pub machine: Option<String>,
    /// The command or other call. Absent for "Allow edits in this project".
    pub call: Option<String>,
    pub project: Option<ProjectName>,
    pub folder: String,
    /// Milliseconds since 1970.
    #[ts(type = "number")]
    pub time: u64,
    pub lasts: Lasts,
}

/// The same call, in the same folder of the same project, whichever agent makes it.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct CallKey(String);

impl CallKey {
    pub(super) fn of(request: &Request, case: &CheckedCall) -> Self {
        let Request { command, url, more_urls, query, path, glob, edits, args, sandbox, .. } = request;
        let tool = request.tool.kind().names().first().copied().unwrap_or(&request.tool);
        // A real value that is not for one known program is for this line alone.
        let is_for_the_line = request.tool.kind() == Tool::RealSecret && !args.contains_key("program");
        if request.tool.kind().is_from_inside() && !is_for_the_line && !request.is_for_one_line() {
            // The answer is about the host or the files, whichever of the project's commands asks next.
            return Self(sayso_store::digest(
                format!("{:?}", (case.scene.project.main(), tool, url, args)).as_bytes(),
            ));
        }
        if let Some(permit) = fetching(case) {
            let folders: BTreeSet<_> = permit.exits.iter().map(|exit| &exit.folder).collect();
            return Self(sayso_store::digest(format!("fetches {folders:?}").as_bytes()));
        }
        let place = (case.scene.project.main(), sayso_store::resolve(&request.cwd));
        let call = (place, tool, command, url, more_urls, query, path, glob, edits, args, sandbox);
        Self(sayso_store::digest(format!("{call:?}").as_bytes()))
    }
}

/// The permit of a line whose only question is whether git may leave the sandbox to fetch.
fn fetching(case: &CheckedCall) -> Option<&Permit> {
    case.decision.permit.as_deref().filter(|permit| permit.only_fetches)
}

struct Remembered {
    listed: Approval,
    basis: ApprovalBasis,
    sandbox: SandboxSettings,
    /// The answer was Skip.
    is_declined: bool,
}

#[derive(Default)]
pub(super) struct Approvals {
    calls: HashMap<CallKey, Remembered>,
    edits: HashMap<PathBuf, Approval>,
    pub(super) grants: Vec<TimedGrant>,
}

/// What became of a call's approval.
#[derive(PartialEq, Eq)]
pub(super) enum Standing {
    Holds,
    Declined,
    Lapsed,
    Absent,
}

impl Approvals {
    pub(super) fn remember(
        &mut self,
        key: CallKey,
        prompt: &Prompt,
        case: &CheckedCall,
        basis: ApprovalBasis,
        is_declined: bool,
    ) {
        // What a command asks for as it runs is approved for the whole project.
        let opens = prompt
            .parts
            .first()
            .filter(|part| part.kind == PartKind::Tool && matches!(prompt.subject, Subject::Command { .. }));
        let text = opens.map_or_else(|| call_text(&prompt.subject), |part| part.summary.clone());
        let text = fetching(case).map_or(text, |_| "git fetch and git pull, outside the sandbox".to_owned());
        let listed =
            listed(prompt, Some(if is_declined { format!("Skipped: {text}") } else { text }), &prompt.folder);
        self.calls.insert(
            key,
            Remembered { listed, basis, sandbox: case.policy.settings().sandbox.clone(), is_declined },
        );
    }

    pub(super) fn allow_edits(&mut self, project: &Path, prompt: &Prompt) {
        let folder = prompt.project.as_ref().map_or(&prompt.folder, |project| &project.path);
        self.edits.insert(project.to_owned(), listed(prompt, None, folder));
    }

    pub(super) fn edits_allowed(&self, project: &Path) -> bool {
        self.edits.contains_key(project)
    }

    pub(super) fn standing(
        &mut self,
        key: &CallKey,
        case: &CheckedCall,
        sources: &[ScriptBytes],
    ) -> Standing {
        let Some(remembered) = self.calls.get(key) else { return Standing::Absent };
        if remembered.sandbox == case.policy.settings().sandbox
            && (fetching(case).is_some() || remembered.basis.holds(&case.decision, sources))
        {
            return if remembered.is_declined { Standing::Declined } else { Standing::Holds };
        }
        self.calls.remove(key);
        Standing::Lapsed
    }

    /// Drops those given under another sandbox setting, and says whether there were any.
    pub(super) fn lapse(&mut self, sandbox: &SandboxSettings) -> bool {
        self.calls.extract_if(|_, remembered| remembered.sandbox != *sandbox).count() > 0
    }

    /// The latest first.
    pub(super) fn list(&self) -> Vec<Approval> {
        let calls = self.calls.values().map(|remembered| &remembered.listed);
        let grants = self.grants.iter().map(|grant| &grant.listed);
        let mut all: Vec<Approval> = calls.chain(self.edits.values()).chain(grants).cloned().collect();
        all.sort_by_key(|approval| std::cmp::Reverse((approval.time, approval.id)));
        all
    }

    pub(super) fn revoke(&mut self, id: u32) {
        self.calls.retain(|_, remembered| remembered.listed.id != id);
        self.edits.retain(|_, approval| approval.id != id);
        self.grants.retain(|grant| grant.listed.id != id);
    }
}

pub(super) fn listed(prompt: &Prompt, call: Option<String>, folder: &str) -> Approval {
    Approval {
        id: prompt.id,
        machine: None,
        call,
        project: prompt.project.clone(),
        folder: folder.to_owned(),
        time: now_ms(),
        lasts: Lasts::UntilQuit,
    }
}

pub(super) fn call_text(subject: &Subject) -> String {
    let joined = |segments: &[Segment]| segments.iter().map(|part| part.text.as_str()).collect::<String>();
    let words: Vec<String> = match subject {
        Subject::Command { segments } => return joined(segments),
        Subject::Connect { address, .. } => return address.domain.as_ref().unwrap_or(&address.url).clone(),
        Subject::Fetch { addresses } => addresses.iter().map(|address| address.url.clone()).collect(),
        Subject::Files { files } => {
            files.iter().map(|file| format!("{} {}", file.action.word(), file.path)).collect()
        }
        Subject::Tool { name, args } => {
            let args = args.iter().map(|arg| format!("{}={}", arg.name, joined(&arg.value)));
            std::iter::once(name.clone()).chain(args).collect()
        }
    };
    words.join(" ")
}
