//! One firing of an agent's hook: its payload in, the gate's answer out in the agent's words.
//!
//! It runs in `sayso hook`, and in the gate on behalf of `sayso-hook`. So all that it knows of the hook's process
//! comes from the [`Machine`].

use std::cell::Cell;
use std::convert::Infallible;
use std::time::Instant;

use sayso_agents::{Agent, Call, Event, Hindrance, Machine, Reply, Running, is_first_notice, read_event};
use sayso_policy::{AgentMode, Request, SandboxUse, Tool};
use sayso_runner::{ApprovedCommand, Desktop, Issuer};
use sayso_store::{Paths, SettingsFile};
use sayso_wire::cannot_judge;

use crate::{Grant, Outcome, keeping};

const CANNOT_ASK: &str = "Sayso refused this call. It needs approval, and Sayso has no window here. The person can \
    answer such calls by running `sayso serve` in another terminal.";

/// The way to the gate.
pub(crate) trait Judge {
    /// Why a call cannot be settled this way.
    type Declined;

    fn ask(&mut self, request: &Request) -> Result<Outcome, Self::Declined>;
    fn new_prompt(&self, session: &str);
}

struct Client<'a> {
    paths: &'a Paths,
    deadline: Instant,
}

impl Judge for Client<'_> {
    type Declined = Infallible;

    fn ask(&mut self, request: &Request) -> Result<Outcome, Infallible> {
        Ok(crate::ask(self.paths, request, Some(self.deadline)))
    }

    fn new_prompt(&self, session: &str) {
        crate::new_prompt(self.paths, session);
    }
}

/// For a process that is itself the hook. Blocks while a person is asked.
#[must_use]
pub fn reply(paths: &Paths, agent: Agent, payload: &str) -> Reply {
    let mut client = Client { paths, deadline: Instant::now() + agent.patience() };
    let Ok(reply) = answer(&Machine::new(paths), agent, payload, &mut client);
    reply
}

pub(crate) fn answer<J: Judge>(
    machine: &Machine,
    agent: Agent,
    payload: &str,
    judge: &mut J,
) -> Result<Reply, J::Declined> {
    Ok(match read_event(machine, agent, payload) {
        Event::Settled(reply) => reply,
        Event::Call(call) => settle(machine, agent, *call, payload, judge)?,
        Event::NewPrompt { session, skill } => {
            // If this fails the skills stay active, which refuses more and never less.
            let _ = crate::forget_skills(machine.paths(), &session);
            judge.new_prompt(&session);
            // The agent loads this skill whatever the gate would say of it.
            match skill.map_or(Ok(()), |skill| activate(machine, &skill)) {
                Ok(()) => Reply::default(),
                Err(message) => Reply::blocking(&message),
            }
        }
    })
}

/// Only the hook has the agent's variables, which may move its skills from where the gate looks.
fn activate(machine: &Machine, skill: &Request) -> Result<(), String> {
    crate::activate_skill(machine.paths(), &Request { moved: machine.moved(), ..skill.clone() })
        .map_err(|error| cannot_judge(format!("the skill's tool policy cannot be put in force: {error}")))
}

/// The gate has left the call to the agent.
struct Left {
    question: Option<String>,
}

fn settle<J: Judge>(
    machine: &Machine,
    agent: Agent,
    mut call: Call,
    payload: &str,
    judge: &mut J,
) -> Result<Reply, J::Declined> {
    let (paths, moved) = (machine.paths(), machine.moved());
    call.requests.iter_mut().for_each(|request| request.moved.clone_from(&moved));
    let (mut kept, goes_ahead) = (Running::default(), Cell::new(false));
    let undo = || keeping::undo(paths, &SettingsFile::new(paths));
    let reply = ask(machine, &call, judge, &mut kept).map(|answer| match answer {
        Ok((grant, left)) => {
            let is_unasked = call.requests.iter().all(|request| request.agent_mode == AgentMode::Unasked);
            let agent_may_ask = left.as_ref().is_some_and(|left| left.question.is_some() || !is_unasked);
            carry_out(machine, agent, call, grant, left, &|line| {
                goes_ahead.set(true);
                sayso_agents::note_running(machine, payload, line, &kept);
                kept.ids().filter(|_| agent_may_ask).for_each(|id| drop(undo().set_may_not_run(id, true)));
            })
        }
        Err(message) => call.refuse(&message),
    });
    // What changes later is not the doing of a call that never ran.
    kept.ids().filter(|_| !goes_ahead.get()).for_each(|id| drop(undo().abandon(id)));
    reply
}

/// The grant for a call, or the words of its refusal.
type Answered = Result<(Grant, Option<Left>), String>;

/// Asks about each of the call's requests, and adds to `kept` what Undo has kept for them.
fn ask<J: Judge>(
    machine: &Machine,
    call: &Call,
    judge: &mut J,
    kept: &mut Running,
) -> Result<Answered, J::Declined> {
    let (paths, mut granted, mut left) = (machine.paths(), None, None);
    for request in &call.requests {
        let grant = match judge.ask(request)? {
            Outcome::Approved(grant) => grant,
            Outcome::LeftToAgent { grant, question } => {
                left = Some(Left { question: question.or(left.and_then(|left: Left| left.question)) });
                grant
            }
            Outcome::Refused(refusal) => {
                let sandboxed = || SettingsFile::new(paths).in_force().settings().sandbox.enabled;
                let hindrance =
                    call.hindrance.as_ref().filter(|_| request.sandbox == SandboxUse::Unable && sandboxed());
                return Ok(Err(hindrance.map_or(refusal.message.clone(), |hindrance| {
                    format!("{} {}", refusal.message, unconfinable(hindrance))
                })));
            }
        };
        kept.ending.extend(grant.kept);
        kept.lingering.extend(grant.lingering);
        granted = Some(grant);
    }
    let mut skills = call.requests.iter().filter(|request| request.tool.kind() == Tool::Skill);
    let grant = granted.ok_or_else(|| cannot_judge("it asks for nothing"));
    Ok(skills.try_for_each(|skill| activate(machine, skill)).and(grant).map(|grant| (grant, left)))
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
        let reply = match &left {
            Some(Left { question }) => call.leave(machine, question.as_deref(), line.clone(), notice),
            None => Some(call.approve(machine, by_person, line.clone(), notice)),
        };
        reply.inspect(|_| runs(line.as_deref())).unwrap_or_else(|| agent.refusal(CANNOT_ASK))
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
            let show = agent.showing().filter(|_| {
                has_env
                    && request.agent_mode != AgentMode::Plan
                    && is_first_notice(machine, request.session.as_deref())
            });
            let shown = words("You");
            show.iter().fold(approve(call, None, notice.as_deref()), |reply, show| show(reply, &shown))
        }
        None => {
            let desktop = Desktop::of(|name| machine.variable(name));
            let issuer = Issuer { keeps: agent.shell_keeps(), desktop, sayso: machine.relayed_sayso() };
            match sayso_runner::rewrite(
                machine.paths(),
                request,
                &ApprovedCommand { roots, permit, has_env },
                issuer,
            ) {
                Ok(line) => approve(call, line, None),
                Err(error) => call.refuse(&cannot_judge(error)),
            }
        }
    }
}

fn unconfinable(Hindrance { cause, fix }: &Hindrance) -> String {
    format!(
        "Sayso cannot put this command in its sandbox, because {cause}. The person can {fix}, or turn Sayso's sandbox off."
    )
}
