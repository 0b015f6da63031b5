//! Tells the desktop what the far gate holds: its prompts, its approvals and its new activity.

use std::collections::{BTreeSet, HashSet};
use std::io;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, UNIX_EPOCH};

use sayso_store::{Entry, Query};

use super::line::{MAX_MESSAGE_MIB, Outbox};
use super::message::{Asked, FromFar, MAX_APPROVALS, MAX_ENTRIES};
use super::received::cut;
use crate::{Answer, Event, Gate, Prompt, WireError, now_ms};

const MAX_APPROVAL_LENGTH: usize = 1000;
/// Of the calls made while the link was down, only the latest are reported.
const MAX_BACKLOG: usize = 10_000;
/// An entry may be written after one that is this much newer.
const LATE_MICROSECONDS: i64 = 10_000_000;
/// Lets a burst of calls share one report.
const ACTIVITY_PACE: Duration = Duration::from_millis(200);

pub(super) struct Reports {
    held: Receiver<()>,
    activity: Receiver<()>,
}

/// The gate's `on_event`, which never waits, and what it wakes.
pub(super) fn channel() -> (impl Fn(Event) + Send + Sync + 'static, Reports) {
    let ((wake_held, held), (wake_activity, activity)) = (mpsc::sync_channel(1), mpsc::sync_channel(1));
    let on_event = move |event| {
        let _ = if event == Event::Activity { &wake_activity } else { &wake_held }.try_send(());
    };
    (on_event, Reports { held, activity })
}

impl Reports {
    pub(super) fn start(self, gate: &Gate, outbox: &Outbox, reported_until: Option<i64>) -> io::Result<()> {
        let thread = || std::thread::Builder::new().name("link".to_owned());
        let (own_gate, own_outbox) = (gate.clone(), outbox.clone());
        thread().spawn(move || report_held(&own_gate, &own_outbox, &self.held))?;
        let (gate, outbox) = (gate.clone(), outbox.clone());
        let from = reported_until.unwrap_or(i64::MAX).min(now());
        thread().spawn(move || report_activity(&gate, &outbox, &self.activity, from)).map(drop)
    }
}

fn report_held(gate: &Gate, outbox: &Outbox, changes: &Receiver<()>) -> Result<(), WireError> {
    let (mut asked, mut approved) = (HashSet::new(), Vec::new());
    for () in changes {
        let queue = gate.state().queue.clone();
        let waiting: HashSet<u32> = queue.iter().map(|shown| shown.prompt.id).collect();
        asked.difference(&waiting).try_for_each(|id| outbox.send(&FromFar::Gone(*id)))?;
        for shown in queue.iter().filter(|shown| !asked.contains(&shown.prompt.id)) {
            let message = FromFar::Asks(Box::new(Asked {
                prompt: Prompt::clone(&shown.prompt),
                choices: shown.choices.clone(),
                project: shown
                    .case
                    .scene
                    .project
                    .main()
                    .filter(|main| main.to_str().is_some())
                    .map(Into::into),
                left_ms: shown.prompt.expires_at.saturating_sub(now_ms()),
            }));
            if let Err(WireError::TooLarge) = outbox.send(&message) {
                let note =
                    format!("Nobody saw it: it is larger than the link's limit of {MAX_MESSAGE_MIB} MiB.");
                let _ = gate.answer(shown.prompt.id, Answer::Skip { note: Some(note) });
            }
        }
        asked = waiting;
        let mut approvals = gate.approvals();
        approvals.truncate(MAX_APPROVALS);
        approvals
            .iter_mut()
            .flat_map(|approval| &mut approval.call)
            .for_each(|call| cut(call, MAX_APPROVAL_LENGTH));
        if approvals != approved {
            outbox.send(&FromFar::Approvals(approvals.clone()))?;
            approved = approvals;
        }
    }
    Ok(())
}

fn report_activity(gate: &Gate, outbox: &Outbox, changes: &Receiver<()>, from: i64) -> Result<(), WireError> {
    let (mut until, mut recent) = (from, BTreeSet::new());
    // The recorder's first event comes once it has taken in the calls that were decided without a gate.
    for () in changes {
        let floor = from.max(until - LATE_MICROSECONDS);
        recent = recent.split_off(&floor);
        let query = Query { since: Some(floor / 1000), limit: Some(MAX_BACKLOG), ..Query::default() };
        let found = gate.activity().entries(&query).filter_map(Result::ok);
        let mut new: Vec<Entry> = found
            .filter(|entry| entry.id > floor && entry.machine.is_none() && recent.insert(entry.id))
            .collect();
        // Even with none, Undo may have learnt what a call changed.
        loop {
            let entries: Vec<Entry> = std::iter::from_fn(|| new.pop()).take(MAX_ENTRIES).collect();
            until = entries.last().map_or(until, |entry| until.max(entry.id));
            outbox.send(&FromFar::Activity { entries, sent_at: now(), until })?;
            if new.is_empty() {
                break;
            }
        }
        std::thread::sleep(ACTIVITY_PACE);
    }
    Ok(())
}

/// Microseconds since 1970, as the id of an entry is.
fn now() -> i64 {
    UNIX_EPOCH.elapsed().ok().and_then(|since| since.as_micros().try_into().ok()).unwrap_or_default()
}
