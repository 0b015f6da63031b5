//! Where "Make a rule from this" starts.

use sayso_policy::{Cause, Decision, PartKind, Rule, RuleKind, RuleSource, Verdict};
use sayso_store::{DecidedBy, Entry};
use serde::Serialize;
use tauri::AppHandle;
use ts_rs::TS;

use super::work;
use crate::error::Result;

#[derive(Serialize, TS)]
pub struct Seed {
    /// What "Always allow" would offer, or else the part that decided.
    rule: Rule,
    /// The earliest place where an Allow takes effect, so that it overrides no more than it must.
    allow_at: usize,
}

#[tauri::command]
pub async fn rule_from(app: AppHandle, entry: Entry) -> Result<Seed> {
    work(app, move |host| Ok(seed(&entry, &host.gate.explain(&entry.request).decision))).await
}

fn seed(entry: &Entry, today: &Decision) -> Seed {
    let action = if entry.decided_by == DecidedBy::Skip { Verdict::Deny } else { Verdict::Allow };
    let in_the_way = today.parts.iter().filter_map(|part| match part.cause {
        Cause::Rule { source: RuleSource::Settings, index, .. } if part.verdict != Verdict::Allow => {
            Some(index)
        }
        _ => None,
    });
    Seed {
        rule: Rule { action, ..today.always.first().cloned().unwrap_or_else(|| deciding_part(entry)) },
        allow_at: in_the_way.max().map_or(0, |index| index + 1),
    }
}

fn deciding_part(entry: &Entry) -> Rule {
    let part = entry.parts.iter().rev().max_by_key(|part| (part.verdict, part.cause != Cause::Read));
    let (kind, pattern) = part.map_or((RuleKind::Tool, &entry.request.tool), |part| match part.kind {
        PartKind::Command | PartKind::Unreadable => (RuleKind::Command, &part.text),
        PartKind::Read => (RuleKind::Read, &part.text),
        PartKind::Write => (RuleKind::Write, &part.text),
        PartKind::Host => (RuleKind::Domain, &part.text),
        PartKind::Tool => (RuleKind::Tool, &entry.request.tool),
    });
    // Nothing vouches for a wider pattern, and a star in the call must not come to mean "any text".
    let exact = !matches!(kind, RuleKind::Tool | RuleKind::Domain);
    Rule { exact, ..Rule::new(Verdict::Allow, kind, pattern) }
}
