//! Why a call asks, which settles who besides the person may answer it.

use crate::act::{Act, Effect};
use crate::judge::Judge;
use crate::reason::Reason;
use crate::standing::Doubt;
use crate::{Cause, SandboxUse};

/// Ordered so that `min` combines the parts of a call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Asking {
    /// A rule or a guard asks, or might. Only the person answers, and each time.
    #[default]
    Restricted,
    /// It would open Sayso's sandbox or print one of the project's secrets. A pattern that is allowed for a time answers it.
    Opens,
    /// Nothing covers it, but it reaches outside the project or risks a loss. It may also be left to the agent.
    Risky,
    /// Nothing covers it, and that is all. A grant to the agent's session answers it too.
    Unmatched,
}

impl Asking {
    /// For a part that asks. `act` is absent if the part is about the whole call.
    pub(crate) fn of(act: Option<&Act>, reason: &Reason, judge: &Judge) -> Self {
        if matches!(reason, Reason::LeavesSandbox) && judge.request.sandbox == SandboxUse::OutsideAgents {
            return if judge.settings.sandbox.enabled { Self::Restricted } else { Self::Risky };
        }
        if !reason.is_routine() || matches!(reason.cause(), Cause::Guard { .. }) {
            return Self::Restricted;
        }
        let run = act.and_then(Act::command);
        let names = judge.facts.env_names;
        let prints_ours = !names.is_empty()
            && run.is_some_and(|run| run.standing.may_print(|name| names.iter().any(|own| own == name)));
        let is_outside = reason.cause() == Cause::Boundary;
        if judge.tool.is_from_inside()
            || reason.cause() == Cause::LeavesSandbox
            || (is_outside && judge.confines())
            || prints_ours
        {
            return Self::Opens;
        }
        let is_risky = is_outside
            || matches!(reason, Reason::NothingAllows(Some(Doubt::NotKept(_))))
            || act.is_some_and(|act| matches!(act.effect, Effect::Unreadable { .. }))
            || run.is_some_and(|run| run.standing.may_print(|name| judge.is_secret_variable(name)));
        if is_risky { Self::Risky } else { Self::Unmatched }
    }
}
