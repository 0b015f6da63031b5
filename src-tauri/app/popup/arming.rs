//! Which request may be approved: only the one on screen, once a person has had time to notice it.
//!
//! The page holds back input for the same time. This check does not trust the page to.

use std::time::{Duration, Instant};

/// Longer than the gap in a double click.
pub const DELAY: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, Default)]
pub enum Arming {
    #[default]
    Nothing,
    Sent(u32),
    Painted(u32, Instant),
}

impl Arming {
    /// The request that the page was last given.
    pub fn request(self) -> Option<u32> {
        match self {
            Self::Nothing => None,
            Self::Sent(id) | Self::Painted(id, _) => Some(id),
        }
    }

    pub fn painted(&mut self, id: u32, now: Instant) {
        if self.request() == Some(id) {
            *self = Self::Painted(id, now);
        }
    }

    pub fn may_approve(self, id: u32, now: Instant) -> bool {
        matches!(self, Self::Painted(shown, at) if shown == id && now.duration_since(at) >= DELAY)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_painted_request_may_be_approved_and_only_after_the_delay() {
        let start = Instant::now();
        let mut arming = Arming::Sent(1);
        assert!(!arming.may_approve(1, start + DELAY));
        arming.painted(1, start);
        assert!(!arming.may_approve(1, start + DELAY / 2));
        assert!(!arming.may_approve(2, start + DELAY));
        assert!(arming.may_approve(1, start + DELAY));
    }

    #[test]
    fn a_late_paint_of_the_request_before_arms_neither() {
        let start = Instant::now();
        let mut arming = Arming::Sent(2);
        arming.painted(1, start);
        assert!(!arming.may_approve(1, start + DELAY));
        assert!(!arming.may_approve(2, start + DELAY));
    }
}
