//! `sayso hook`: the agent's payload in, the gate's answer out in the agent's words.
//!
//! It runs on every call. Most agents go ahead when a hook fails, so every failure becomes a Deny.

use std::io::{self, Read, Write};
use std::panic::{self, UnwindSafe};
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use sayso_agents::{Agent, Call, Event, Hindrance, Machine, Reply, is_first_notice, read_event};
use sayso_gate::{Grant, Outcome};
use sayso_policy::{AgentMode, Request, SandboxUse, Tool};
use sayso_runner::{Approval, ShellKeeps};
use sayso_store::{Paths, SettingsFile};

/// An agent that cannot finish writing may take the hook for broken, so the rest is read and dropped.
const MAX_DROPPED_BYTES: u64 = 1 << 30;

const CANNOT_ASK: &str = "Sayso refused this call. It needs approval, and Sayso has no window here. The person can \
    answer such calls by running `sayso serve` in another terminal.";

#[must_use]
pub fn hook(agent: &str) -> ExitCode {
    let reply = match agent.parse() {
        Ok(agent) => never_panicking(agent, || answer(agent)),
        Err(unknown) => Reply::blocking(&format!("sayso: the agent {unknown}")),
    };
    let mut out = io::stdout().lock();
    let written = out.write_all(reply.stdout.as_bytes()).and_then(|()| out.flush());
    let reply = written.map_or_else(|error| Reply::blocking(&cannot(error)), |()| reply);
    let _ = io::stderr().write_all(reply.stderr.as_bytes());
    ExitCode::from(reply.status)
}

/// The event after a tool has run. It never has anything to tell the agent.
#[must_use]
pub fn hook_ended() -> ExitCode {
    let payload = sayso_store::decode_text(io::stdin().lock(), Path::new("the payload"));
    if let (Ok(payload), Ok(paths)) = (payload, Paths::from_env()) {
        for kept in sayso_agents::take_running(&Machine::new(&paths), &payload) {
            sayso_gate::finish(&paths, Some(kept));
        }
    }
    ExitCode::SUCCESS
}

fn never_panicking(agent: Agent, answer: impl FnOnce() -> Reply + UnwindSafe) -> Reply {
    panic::catch_unwind(answer).unwrap_or_else(|_| Reply::refusal(agent, &cannot("the hook crashed")))
}

fn cannot(problem: impl std::fmt::Display) -> String {
    format!("Sayso could not judge this call, so it did not run: {problem}. Tell the person.")
}

fn answer(agent: Agent) -> Reply {
    let payload = sayso_store::decode_text(io::stdin().lock(), Path::new("the payload")).inspect_err(|_| {
        let _ = io::copy(&mut io::stdin().take(MAX_DROPPED_BYTES), &mut io::sink());
    });
    let (payload, paths) = match payload.and_then(|payload| Ok((payload, Paths::from_env()?))) {
        Ok(both) => both,
        Err(error) => return Reply::refusal(agent, &cannot(error)),
    };
    let machine = Machine::new(&paths);
    match read_event(&machine, agent, &payload) {
        Event::Settled(reply) => reply,
        Event::Call(call) => settle(&machine, agent, *call, &payload),
        Event::NewPrompt { session, skill } => {
            sayso_gate::new_prompt(&paths, &session);
            // The agent loads this skill whatever the gate would say of it.
            match skill.map_or(Ok(()), |skill| activate(&machine, &skill)) {
                Ok(()) => Reply::default(),
                Err(message) => Reply::blocking(&message),
            }
        }
    }
}

/// Only the hook has the agent's variables, which may move its skills from where the gate looks.
fn activate(machine: &Machine, skill: &Request) -> Result<(), String> {
    sayso_gate::activate_skill(machine.paths(), skill)
        .map_err(|error| cannot(format!("the skill's tool policy cannot be put in force: {error}")))
}

/// The gate has left the call to the agent.
struct Left {
    question: Option<String>,
}

fn settle(machine: &Machine, agent: Agent, call: Call, payload: &str) -> Reply {
    let (paths, deadline) = (machine.paths(), Instant::now() + agent.patience());
    let (mut granted, mut kept, mut left) = (None, Vec::new(), None);
    for request in &call.requests {
        match sayso_gate::ask(paths, request, Some(deadline)) {
            Outcome::Approved(grant) => {
                kept.extend(grant.kept);
                granted = Some(grant);
            }
            Outcome::LeftToAgent { grant, question } => {
                kept.extend(grant.kept);
                granted = Some(grant);
                left = Some(Left { question: question.or(left.and_then(|left: Left| left.question)) });
            }
            Outcome::Refused(refusal) => {
                let sandboxed = || SettingsFile::new(paths).load().policy.settings().sandbox.enabled;
                let hindrance =
                    call.hindrance.as_ref().filter(|_| request.sandbox == SandboxUse::Unable && sandboxed());
                return call.refuse(&hindrance.map_or(refusal.message.clone(), |hindrance| {
                    format!("{} {}", refusal.message, unconfinable(hindrance))
                }));
            }
        }
    }
    let mut skills = call.requests.iter().filter(|request| request.tool.kind() == Tool::Skill);
    if let Err(message) = skills.try_for_each(|skill| activate(machine, skill)) {
        return call.refuse(&message);
    }
    match granted {
        Some(grant) => carry_out(machine, agent, call, grant, left, &|line| {
            sayso_agents::note_running(machine, payload, line, &kept)
        }),
        None => call.refuse(&cannot("it asks for nothing")),
    }
}

/// `runs` is told when the call goes ahead, with its line if that is rewritten.
fn carry_out(
    machine: &Machine,
    agent: Agent,
    call: Call,
    grant: Grant,
    left: Option<Left>,
    runs: &dyn Fn(Option<&str>),
) -> Reply {
    let Grant { roots, permit, has_env, by_person, .. } = grant;
    let approve = |call: Call, line: Option<String>, notice: Option<&str>| {
        runs(line.as_deref());
        match &left {
            Some(Left { question }) => call
                .leave(machine, question.as_deref(), line, notice)
                .unwrap_or_else(|| Reply::refusal(agent, CANNOT_ASK)),
            None => call.approve(machine, by_person, line, notice),
        }
    };
    let Some(request) = call.shell() else { return approve(call, None, None) };
    match &call.hindrance {
        Some(hindrance) if permit.is_some() => call.refuse(&unconfinable(hindrance)),
        Some(Hindrance { cause, fix }) => {
            let words = |who: &str| {
                format!(
                    "Sayso could not give this command the project's env vars, because {cause}. {who} can {fix}."
                )
            };
            let notice = has_env.then(|| words("The person"));
            // Gemini shows the notice itself, and the others have no way to.
            let shows =
                matches!(agent, Agent::Claude | Agent::Codex) && request.agent_mode != AgentMode::Plan;
            let shown = (has_env && shows && is_first_notice(machine, request.session.as_deref()))
                .then(|| words("You"));
            let reply = approve(call, None, notice.as_deref());
            shown.iter().fold(reply, |reply, notice| reply.showing(notice))
        }
        None => match sayso_runner::rewrite(
            machine.paths(),
            request,
            &Approval { roots, permit, has_env },
            match agent {
                Agent::Claude => ShellKeeps::FolderAndProfile,
                Agent::Copilot => ShellKeeps::Folder,
                _ => ShellKeeps::Nothing,
            },
        ) {
            Ok(line) => approve(call, line, None),
            Err(error) => call.refuse(&cannot(error)),
        },
    }
}

fn unconfinable(Hindrance { cause, fix }: &Hindrance) -> String {
    format!(
        "Sayso cannot put this command in its sandbox, because {cause}. The person can {fix}, or turn Sayso's sandbox off."
    )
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
