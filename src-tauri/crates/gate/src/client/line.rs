//! Lets one thread end another's wait, which withdraws its request.

use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex};

use crate::{WireError, lock};

#[derive(Default)]
pub(super) struct Line(Mutex<State>);

#[derive(Default)]
enum State {
    #[default]
    Idle,
    Open(UnixStream),
    HungUp,
}

impl Line {
    pub(super) fn attach(&self, stream: &UnixStream) -> Result<(), WireError> {
        let mut state = lock(&self.0);
        if matches!(*state, State::HungUp) {
            return Err(WireError::Closed);
        }
        *state = State::Open(stream.try_clone()?);
        Ok(())
    }
}

/// Hangs up when it is dropped.
pub(super) struct HangUp(pub(super) Arc<Line>);

impl Drop for HangUp {
    fn drop(&mut self) {
        if let State::Open(stream) = std::mem::replace(&mut *lock(&self.0.0), State::HungUp) {
            let _ = stream.shutdown(Shutdown::Both);
        }
    }
}
