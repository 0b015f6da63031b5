//! The system that Sayso runs on, as a value. Code that only picks a path or a flag takes one, so that a test on
//! Linux can give it a Mac. `#[cfg]` is for calls that the other system does not have.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Platform {
    Linux,
    MacOs,
}

impl Platform {
    pub const HOST: Self = if cfg!(target_os = "macos") { Self::MacOs } else { Self::Linux };

    #[must_use]
    pub const fn is_mac(self) -> bool {
        matches!(self, Self::MacOs)
    }

    #[must_use]
    pub const fn pick<T: Copy>(self, linux: T, macos: T) -> T {
        match self {
            Self::Linux => linux,
            Self::MacOs => macos,
        }
    }

    /// Whether its usual disk ignores letter case. Deny rules and guards assume that any disk may.
    #[must_use]
    pub const fn folds_case(self) -> bool {
        self.is_mac()
    }
}
