//! What the self-test asks of the running gate. On macOS the app has its own access to folders and to the Keychain,
//! so no other process can try these for it.

use std::path::Path;
use std::time::Duration;

use sayso_store::{Error, Paths, TrialItem};
use serde::{Deserialize, Serialize};

use crate::WireError;
use crate::wire::{self, Message, Receiver};

/// The system may ask the person about each of the two.
const PATIENCE: Duration = Duration::from_secs(180);

/// It says only whether each worked.
#[derive(Debug, Serialize, Deserialize)]
pub struct Examined {
    /// The app hosts the gate, and not `sayso serve`.
    pub is_app: bool,
    pub lists_folder: Result<(), String>,
    pub reads_trial_item: Result<(), String>,
}

pub(crate) fn examine(folder: &Path) -> Examined {
    Examined {
        is_app: std::env::current_exe()
            .is_ok_and(|program| !sayso_store::resolve(&program).ends_with("sayso")),
        lists_folder: std::fs::read_dir(folder)
            .map(drop)
            .map_err(|error| Error::reading(folder, &error).to_string()),
        reads_trial_item: TrialItem::read().map_err(|error| error.to_string()),
    }
}

/// `None` when no gate is running.
pub fn examine_host(paths: &Paths, folder: &Path) -> Result<Option<Examined>, WireError> {
    let Some(stream) = crate::client::connect(&paths.socket(), PATIENCE)? else { return Ok(None) };
    stream.set_read_timeout(Some(PATIENCE))?;
    wire::send(&stream, &Message::Examine(folder.to_owned()))?;
    Receiver::new(&stream).receive().map(Some)
}
