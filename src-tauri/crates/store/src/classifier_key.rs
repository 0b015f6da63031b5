//! The key for the classifier's endpoint.

use std::path::PathBuf;

use crate::file::remove_if_there;
use crate::keyring::{self, Unlock};
use crate::paths::KEY_MARKER;
use crate::{Error, Paths, Secret, write_atomic};

const ACCOUNT: &str = "classifier";

/// A file says that there is a key, so a local model that needs none works with no keyring.
#[derive(Clone, Debug)]
pub struct ClassifierKey {
    marker: PathBuf,
}

impl ClassifierKey {
    #[must_use]
    pub fn new(paths: &Paths) -> Self {
        Self { marker: paths.data().join(KEY_MARKER) }
    }

    /// Does not touch the keyring.
    #[must_use]
    pub fn is_set(&self) -> bool {
        self.marker.exists()
    }

    pub fn get(&self) -> Result<Option<Secret>, Error> {
        if self.is_set() { keyring::read(ACCOUNT, Unlock::Ask) } else { Ok(None) }
    }

    pub fn set(&self, key: &Secret) -> Result<(), Error> {
        let key = key.expose().trim();
        if key.is_empty() {
            return Err(Error::invalid("the key is empty", "delete the key if the endpoint needs none"));
        }
        keyring::write(ACCOUNT, &key)?;
        write_atomic(&self.marker, "{\"version\": 1}\n")
    }

    pub fn delete(&self) -> Result<(), Error> {
        if self.is_set() {
            keyring::delete(ACCOUNT)?;
        }
        remove_if_there(&self.marker)
    }
}
