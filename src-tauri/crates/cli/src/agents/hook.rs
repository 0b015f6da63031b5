//! `sayso hook`: the agent's payload in, the gate's answer out in the agent's words.
//!
//! It runs on every call. Most agents go ahead when a hook fails, so every failure becomes a Deny.

use std::io::{self, Read};
use std::panic::{self, UnwindSafe};
use std::path::Path;
use std::process::ExitCode;

use sayso_agents::{Agent, Machine, Reply};
use sayso_store::Paths;
use sayso_wire::{MAX_DROPPED_BYTES, cannot_judge};

#[must_use]
pub fn hook(agent: &str) -> ExitCode {
    let reply = match agent.parse() {
        Ok(agent) => never_panicking(agent, || answer(agent)),
        Err(unknown) => Reply::blocking(&format!("sayso: the agent {unknown}")),
    };
    reply.print().into()
}

/// The event after a tool has run. It never has anything to tell the agent.
#[must_use]
pub fn hook_ended() -> ExitCode {
    let payload = sayso_store::decode_text(io::stdin().lock(), Path::new("the payload"));
    if let (Ok(payload), Ok(paths)) = (payload, Paths::from_env()) {
        sayso_gate::has_run(&paths, &sayso_agents::take_running(&Machine::new(&paths), &payload));
    }
    ExitCode::SUCCESS
}

fn never_panicking(agent: Agent, answer: impl FnOnce() -> Reply + UnwindSafe) -> Reply {
    panic::catch_unwind(answer).unwrap_or_else(|_| agent.refusal(&cannot_judge("the hook crashed")))
}

fn answer(agent: Agent) -> Reply {
    let payload = sayso_store::decode_text(io::stdin().lock(), Path::new("the payload")).inspect_err(|_| {
        let _ = io::copy(&mut io::stdin().take(MAX_DROPPED_BYTES), &mut io::sink());
    });
    match payload.and_then(|payload| Ok((payload, Paths::from_env()?))) {
        Ok((payload, paths)) => sayso_gate::hook::reply(&paths, agent, &payload),
        Err(error) => agent.refusal(&cannot_judge(error)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_reaches_each_agent_as_its_own_deny() {
        for agent in Agent::ALL {
            let reply = never_panicking(agent, || panic!("a fault"));
            let said: serde_json::Value = serde_json::from_str(&reply.stdout).unwrap();
            let places = ["/hookSpecificOutput/permissionDecision", "/permissionDecision", "/decision"];
            let decision = places.iter().find_map(|place| said.pointer(place)?.as_str());
            assert_eq!((decision, reply.status), (Some("deny"), if agent == Agent::Droid { 2 } else { 0 }));
            assert!(reply.stdout.contains("the hook crashed"));
        }
    }
}
