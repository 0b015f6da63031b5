//! Drives a real gate over a real socket in a temporary home. No command in here is ever run.
#![cfg(test)]

mod approvals;
mod classifier;
mod closed;
mod faults;
mod git_history;
mod grants;
mod handover;
mod history;
mod project;
mod prompts;
mod skills;
mod support;
mod waiting;
