//! One setting at a time, by a dotted key such as `sandbox.network`.

use sayso_policy::{Settings, input};
use serde_json::Value;

use crate::{Error, json};

pub fn get_setting(settings: &Settings, key: &str) -> Result<Value, Error> {
    let mut all = serde_json::to_value(settings).map_err(json::unstorable)?;
    slot(&mut all, key).map(Value::take)
}

/// What is new in `value` is checked as something that a person has typed.
pub fn set_setting(settings: &mut Settings, key: &str, value: Value) -> Result<(), Error> {
    let mut all = serde_json::to_value(&*settings).map_err(json::unstorable)?;
    *slot(&mut all, key)? = value;
    let typed = serde_json::from_value(all).map_err(|error| {
        Error::invalid(format!("cannot set `{key}`: {error}"), "`sayso config --help` shows examples")
    })?;
    *settings = input::settings(settings, typed)?;
    Ok(())
}

/// Puts `item` in the list `key`, unless it is there.
pub fn add_item(settings: &mut Settings, key: &str, item: &str) -> Result<(), Error> {
    let mut items = items(settings, key)?;
    if !items.iter().any(|listed| listed == item) {
        items.push(item.into());
    }
    set_setting(settings, key, items.into())
}

/// Takes `item` out of the list `key`, and says whether it was there.
pub fn remove_item(settings: &mut Settings, key: &str, item: &str) -> Result<bool, Error> {
    let (removed, kept): (Vec<_>, Vec<_>) =
        items(settings, key)?.into_iter().partition(|listed| listed == item);
    set_setting(settings, key, kept.into())?;
    Ok(!removed.is_empty())
}

fn items(settings: &Settings, key: &str) -> Result<Vec<Value>, Error> {
    match get_setting(settings, key)? {
        Value::Array(items) => Ok(items),
        _ => Err(Error::invalid(format!("`{key}` is not a list"), "use `sayso config set`")),
    }
}

fn slot<'a>(all: &'a mut Value, key: &str) -> Result<&'a mut Value, Error> {
    let spelt = key.to_ascii_lowercase().replace('-', "_");
    spelt.split('.').try_fold(all, |value, name| value.get_mut(name)).ok_or_else(|| {
        Error::invalid(format!("there is no setting `{key}`"), "`sayso config list` shows them all")
    })
}
