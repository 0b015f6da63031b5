//! Versioned items in the OS keyring. There is no other place for them to go.
//!
//! Each use connects anew, so a keyring that starts after Sayso is found on the next try.

use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use keyring_core::Entry;
use keyring_core::api::CredentialStoreApi;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Error, json};

const SERVICE: &str = "sayso";
const ITEM_VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unlock {
    /// The keyring may ask the person for their password.
    Ask,
    /// A locked or slow keyring is an error.
    Never,
    /// As `Never`, for a keyring that did not answer the last time.
    NeverAndBriefly,
}

impl Unlock {
    fn patience(self) -> Duration {
        match self {
            Self::Ask => Duration::from_secs(90),
            Self::Never => Duration::from_secs(2),
            Self::NeverAndBriefly => Duration::from_millis(200),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Item<T> {
    version: u32,
    content: T,
}

pub(crate) fn read<T: DeserializeOwned>(account: &str, unlock: Unlock) -> Result<Option<T>, Error> {
    let Some(bytes) = with_entry(account, unlock, Entry::get_secret)? else { return Ok(None) };
    // serde's own message could quote a value.
    let damaged = |_| Error::Keyring { cause: format!("its item `{SERVICE}`, `{account}` is damaged") };
    let Item::<serde_json::Value> { version, content } = serde_json::from_slice(&bytes).map_err(damaged)?;
    if version > ITEM_VERSION {
        let path = Path::new("the keyring item").to_owned();
        return Err(Error::Newer { path, found: version.into(), known: ITEM_VERSION });
    }
    serde_json::from_value(content).map(Some).map_err(damaged)
}

pub(crate) fn write(account: &str, content: &impl Serialize) -> Result<(), Error> {
    let text = serde_json::to_string(&Item { version: ITEM_VERSION, content }).map_err(json::unstorable)?;
    with_entry(account, Unlock::Ask, move |entry| entry.set_password(&text))?
        .ok_or_else(|| Error::Keyring { cause: "it has no default collection".to_owned() })
}

pub(crate) fn delete(account: &str) -> Result<(), Error> {
    with_entry(account, Unlock::Ask, Entry::delete_credential).map(drop)
}

/// A made-up item, with which the self-test tries the keyring. It is deleted when this is dropped.
pub struct TrialItem(());

impl TrialItem {
    const ACCOUNT: &str = "self-test";

    /// `None` on a system that has no keyring at all.
    pub fn write() -> Result<Option<Self>, Error> {
        if !is_present() {
            return Ok(None);
        }
        write(Self::ACCOUNT, &true).map(|()| Some(Self(())))
    }

    /// Reads the one that this or another process wrote.
    pub fn read() -> Result<(), Error> {
        let found = read::<bool>(Self::ACCOUNT, Unlock::Ask)?;
        found
            .map(drop)
            .ok_or_else(|| Error::Keyring { cause: "it lacks an item that was just saved".to_owned() })
    }
}

impl Drop for TrialItem {
    fn drop(&mut self) {
        let _ = delete(Self::ACCOUNT);
    }
}

/// `None` if there is no such item. It runs on a thread of its own, since an unlock dialog that
/// nobody sees would block for ever.
fn with_entry<T: Send + 'static>(
    account: &str,
    unlock: Unlock,
    action: impl FnOnce(&Entry) -> keyring_core::Result<T> + Send + 'static,
) -> Result<Option<T>, Error> {
    let (sender, outcome) = mpsc::channel();
    let account = account.to_owned();
    std::thread::Builder::new()
        .spawn(move || drop(sender.send(act(&account, unlock, action))))
        .map_err(|error| Error::Keyring { cause: error.to_string() })?;
    match outcome.recv_timeout(unlock.patience()) {
        Ok(Ok(found)) => Ok(Some(found)),
        Ok(Err(keyring_core::Error::NoEntry)) => Ok(None),
        Ok(Err(error)) => Err(explain(&error)),
        Err(_) => Err(Error::KeyringSilent),
    }
}

#[cfg(target_os = "macos")]
fn is_present() -> bool {
    true
}

/// The Keychain asks for the password when it is locked, and also when another binary made the item.
#[cfg(target_os = "macos")]
fn act<T>(
    account: &str,
    unlock: Unlock,
    action: impl FnOnce(&Entry) -> keyring_core::Result<T>,
) -> keyring_core::Result<T> {
    use std::sync::{Mutex, PoisonError};

    use security_framework::os::macos::keychain::SecKeychain;

    // Its dialogs are switched on and off for the whole process.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let _silence = (unlock != Unlock::Ask)
        .then(SecKeychain::disable_user_interaction)
        .transpose()
        .map_err(|error| keyring_core::Error::PlatformFailure(error.into()))?;
    action(&apple_native_keyring_store::keychain::Store::new()?.build(SERVICE, account, None)?)
}

#[cfg(target_os = "macos")]
fn explain(error: &keyring_core::Error) -> Error {
    /// `errSecInteractionNotAllowed`: it wanted to ask, and may not.
    const LOCKED: i32 = -25308;

    match error {
        keyring_core::Error::PlatformFailure(inner)
            if inner
                .downcast_ref::<security_framework::base::Error>()
                .is_some_and(|inner| inner.code() == LOCKED) =>
        {
            Error::KeyringLocked
        }
        _ => Error::Keyring { cause: error.to_string() },
    }
}

#[cfg(not(target_os = "macos"))]
fn is_present() -> bool {
    secret_service::blocking::SecretService::connect(secret_service::EncryptionType::Plain).is_ok()
}

#[cfg(not(target_os = "macos"))]
fn act<T>(
    account: &str,
    unlock: Unlock,
    action: impl FnOnce(&Entry) -> keyring_core::Result<T>,
) -> keyring_core::Result<T> {
    use secret_service::EncryptionType;
    use secret_service::blocking::SecretService;

    if unlock != Unlock::Ask {
        // The store below would raise the unlock dialog. This session carries no secret.
        SecretService::connect(EncryptionType::Plain)
            .and_then(|service| service.get_default_collection()?.ensure_unlocked())
            .map_err(|error| keyring_core::Error::NoStorageAccess(error.into()))?;
    }
    action(&zbus_secret_service_keyring_store::Store::new()?.build(SERVICE, account, None)?)
}

#[cfg(not(target_os = "macos"))]
fn explain(error: &keyring_core::Error) -> Error {
    use keyring_core::Error::{NoStorageAccess, PlatformFailure};
    use secret_service::Error::{Locked, NoResult, Prompt, Unavailable, Zbus};

    const ABSENT: &str = "no Secret Service is running";

    let (NoStorageAccess(inner) | PlatformFailure(inner)) = error else {
        return Error::Keyring { cause: error.to_string() };
    };
    let cause = match inner.downcast_ref() {
        Some(Locked | Prompt) => return Error::KeyringLocked,
        Some(NoResult) => "it has no default collection".to_owned(),
        Some(Unavailable | Zbus(zbus::Error::Connection(..))) => ABSENT.to_owned(),
        Some(Zbus(zbus::Error::MethodError(name, ..))) if name.ends_with(".ServiceUnknown") => {
            ABSENT.to_owned()
        }
        _ => inner.to_string(),
    };
    Error::Keyring { cause }
}
