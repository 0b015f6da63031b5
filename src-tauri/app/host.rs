//! The running gate, which every window and command reaches through Tauri's state.

use sayso_gate::Gate;
use sayso_store::Paths;

pub struct Host {
    pub paths: Paths,
    pub gate: Gate,
}
