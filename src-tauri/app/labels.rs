//! The names by which Tauri knows the two windows.

pub const POPUP: &str = "popup";
pub const SETTINGS: &str = "settings";
