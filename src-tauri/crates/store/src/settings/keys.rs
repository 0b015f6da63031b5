//! One setting at a time, by a dotted key such as `sandbox.network`.

use sayso_policy::Settings;
use serde_json::Value;

use crate::{Error, json};

pub fn get_setting(settings: &Settings, key: &str) -> Result<Value, Error> {
    let mut all = serde_json::to_value(settings).map_err(json::unstorable)?;
    slot(&mut all, key).map(Value::take)
}

pub fn set_setting(settings: &mut Settings, key: &str, value: Value) -> Result<(), Error> {
    let mut all = serde_json::to_value(&*settings).map_err(json::unstorable)?;
    *slot(&mut all, key)? = value;
    *settings = serde_json::from_value(all).map_err(|error| {
        Error::invalid(format!("cannot set `{key}`: {error}"), "`sayso config --help` shows examples")
    })?;
    Ok(())
}

fn slot<'a>(all: &'a mut Value, key: &str) -> Result<&'a mut Value, Error> {
    let spelt = key.to_ascii_lowercase().replace('-', "_");
    spelt.split('.').try_fold(all, |value, name| value.get_mut(name)).ok_or_else(|| {
        Error::invalid(format!("there is no setting `{key}`"), "`sayso config list` shows them all")
    })
}
