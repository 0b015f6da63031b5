//! The gate's socket as both ends know it, and `sayso-hook`, the small hook that speaks on it.
//!
//! It knows nothing of rules or of agents, so that a program which links only this starts fast.

mod firing;
mod line;
pub mod place;
mod process;
pub mod relay;
mod socket;

pub use firing::{Firing, HookProcess, HookReply, MAX_DROPPED_BYTES, cannot_judge, file_view};
pub use line::{Receiver, WireError, decode, encode, send};
pub use process::{parent_of, program_beside};
pub use socket::{FROZEN, QUIET, check_peer, connect, tell};
