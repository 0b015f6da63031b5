//! Settings as text. Whatever is printed here can be parsed here.

use std::path::Path;

use sayso_policy::{Policy, SETTINGS_VERSION, Settings};

use crate::{Error, json};

pub(super) fn parse(text: &str, path: &Path) -> Result<Policy, Error> {
    let settings: Settings = json::parse(text, path, SETTINGS_VERSION)?;
    if let Some(key) = zero_key(&settings) {
        return Err(Error::broken(path, json::line_of_key(text, key), format!("`{key}` must be at least 1")));
    }
    Policy::new(settings).map_err(|error| json::broken_rule(text, path, &error))
}

pub(super) fn print(settings: Settings) -> Result<String, Error> {
    json::print(check(settings)?.settings())
}

pub(super) fn check(settings: Settings) -> Result<Policy, Error> {
    if settings.version != SETTINGS_VERSION {
        return Err(Error::invalid("`version` cannot be changed", "it names the format of the file"));
    }
    if let Some(key) = zero_key(&settings) {
        return Err(Error::invalid(
            format!("`{key}` must be at least 1"),
            "for a long time, give a large number",
        ));
    }
    Policy::new(settings).map_err(|error| Error::invalid(error.to_string(), error.help))
}

/// A zero could mean "at once" or "never", and guessing wrong would wipe the activity or skip every popup.
fn zero_key(settings: &Settings) -> Option<&'static str> {
    let spans = [
        ("ask_timeout_seconds", settings.ask_timeout_seconds),
        ("activity_days", settings.activity_days),
        ("days", settings.undo.days),
        ("max_mb", settings.undo.max_mb),
        ("max_file_mb", settings.undo.max_file_mb),
        ("timeout_seconds", settings.classifier.timeout_seconds),
    ];
    spans.into_iter().find(|(_, span)| *span == 0).map(|(key, _)| key)
}
