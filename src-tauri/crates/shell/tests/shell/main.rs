//! The shell reader, through its public interface.
#![cfg(test)]

mod against_bash;
mod generate;
mod highlighting;
mod limits;
mod reading;
mod show;
mod unreadable;

/// A count or a seed that the environment may override, for a longer run.
fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}
