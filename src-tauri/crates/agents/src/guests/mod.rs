//! Agents that run another's hook with payloads of their own. Each is written from its documentation and from
//! payloads that others recorded, and has never been run.

mod cursor;
mod devin;
mod vscode;

use crate::adapter::Declared;
use crate::hook::tools::Requests;
use crate::hook::{Fields, ReplyFormat, Unreadable};
use crate::{Call, Event, Machine};

pub(crate) const PLACES: [&Declared; 3] = [&cursor::PLACES, &devin::PLACES, &vscode::PLACES];

/// `None` if no guest sent the payload.
pub(crate) fn read(machine: &Machine, payload: Fields) -> Option<Event> {
    let (event, dialect) = if payload.has("cursor_version") {
        (cursor::read(payload), cursor::DIALECT)
    } else if vscode::sent(machine, payload) {
        (vscode::read(machine, payload), vscode::DIALECT)
    } else if devin::sent(machine, payload) {
        (devin::read(machine, payload), devin::DIALECT)
    } else {
        return None;
    };
    Some(event.unwrap_or_else(|unreadable| Event::Settled(unreadable.refusal(dialect))))
}

fn call(name: &str, dialect: ReplyFormat, requests: Requests, input: Fields) -> Result<Event, Unreadable> {
    let mut call = Call::new(dialect, requests?, input);
    call.hinder(
        format!("Sayso has not been tested with {name}, and changes none of its commands"),
        "use another agent",
    );
    Ok(call.into())
}
