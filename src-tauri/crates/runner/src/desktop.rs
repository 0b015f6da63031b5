//! The variables that lead to the person's desktop: the keyring's bus and the display.
//!
//! Gemini CLI blanks them for its commands but not for its hooks, so a ticket carries them across.

use std::ffi::OsString;

use serde::{Deserialize, Serialize};

pub(crate) const VARIABLES: &[&str] =
    &["DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY"];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Desktop(Vec<(String, String)>);

impl Desktop {
    #[must_use]
    pub fn of(variable: impl Fn(&str) -> Option<OsString>) -> Self {
        let set = |&name: &&str| Some((name.to_owned(), variable(name)?.into_string().ok()?));
        Self(VARIABLES.iter().filter_map(set).collect())
    }

    /// Sets those that this process lacks, and gives them blank, as its command should see them.
    /// For `sayso exec` alone, before it starts a thread.
    #[must_use]
    pub fn adopt(self) -> Vec<(String, String)> {
        let mut blanked = Vec::new();
        for (name, lent) in self.0.into_iter().filter(|(name, _)| value(name).is_none()) {
            #[expect(unsafe_code, reason = "the keyring library takes the bus's address from nowhere else")]
            // SAFETY: the process has one thread, so nothing reads the environment meanwhile.
            unsafe {
                std::env::set_var(&name, lent);
            }
            blanked.push((name, String::new()));
        }
        blanked
    }
}

fn value(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
