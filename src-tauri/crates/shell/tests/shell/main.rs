//! The shell reader, through its public interface. `tests/differential` compares it with real shells.
#![cfg(test)]

mod differences;
#[path = "../common/generate.rs"]
mod generate;
mod highlighting;
mod limits;
mod reading;
#[path = "../common/show.rs"]
mod show;
mod start;
#[path = "../common/templates.rs"]
mod templates;
mod unreadable;
