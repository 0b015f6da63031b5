//! Kilo's CLI, a fork of opencode 1 with folders and tools of its own.

mod places;

use crate::Agent;
use crate::hook::tools::{Requests, Tools};
use crate::opencode::Opencode;

const BOOKKEEPING: &[&str] =
    &["board_post", "board_read", "cancel_wakeup", "cron_list", "goal", "schedule_wakeup"];

pub(crate) const KILO: Opencode = Opencode {
    agent: Agent::Kilo,
    places: &places::PLACES,
    files: &["kilo.json", "kilo.jsonc", "opencode.json", "opencode.jsonc"],
    more_tools,
    reading_agents: &["ask", "explore", "plan"],
    sandbox: Some("/sandbox/enabled"),
    limits: &[
        "Started with --pure, or if the plugin does not load, it runs calls without Sayso.",
        "Without --auto, `kilo run` refuses what its own rules would ask about, even after Sayso has approved.",
        "A subagent has a session of its own, so the active skill's tool_policy does not bind it.",
        "While its own sandbox is on, commands get neither env vars nor Sayso's sandbox.",
    ],
};

/// Without this, a name with `_` in it would be taken for an MCP tool's.
fn more_tools(name: &str, tools: Tools) -> Option<Requests> {
    let only_looks = || {
        tools
            .input
            .get("action")
            .is_some_and(|action| ["list", "status", "logs", "stop"].iter().any(|own| action == own))
    };
    Some(match name {
        "background_process" | "interactive_terminal" if tools.input.has("command") => {
            tools.shell(Some("workdir"))
        }
        "background_process" if only_looks() => tools.bookkeeping(),
        "background_process" | "cron_create" | "cron_delete" | "kilo_local_recall" | "link_pr" => {
            tools.other(name)
        }
        "semantic_search" => tools.search("path", "include"),
        _ if BOOKKEEPING.contains(&name) => tools.bookkeeping(),
        _ => return None,
    })
}
