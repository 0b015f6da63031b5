//! The engine from outside. No command in here is ever executed.
#![expect(clippy::unwrap_used, clippy::indexing_slicing, reason = "a test fails by panicking")]

mod always;
mod cases;
mod editing;
mod explanations;
mod input;
mod interleaving;
mod limits;
mod mac;
mod properties;
mod rules;
mod secrets;
mod world;
