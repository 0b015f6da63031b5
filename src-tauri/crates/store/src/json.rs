//! Reads the versioned JSON files strictly, and names the line of each fault.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use sayso_policy::RuleError;
use serde::de::{self, DeserializeOwned, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use crate::Error;

/// `text` must be an object whose `version` is `known`, with no key twice in any object.
pub(crate) fn parse<T: DeserializeOwned>(text: &str, path: &Path, known: u32) -> Result<T, Error> {
    #[derive(Deserialize)]
    struct Versioned {
        version: Option<u64>,
    }

    if !text.trim_start().starts_with('{') {
        let found = if text.trim().is_empty() { "the file is empty" } else { "this is not a JSON object" };
        return Err(Error::broken(
            path,
            1,
            format!("{found}; the least it needs is {{\"version\": {known}}}"),
        ));
    }
    let located = |error: serde_json::Error| Error::broken(path, error.line(), describe(&error, text));
    serde_json::from_str::<UniqueKeys>(text).map_err(located)?;
    match serde_json::from_str::<Versioned>(text).map_err(located)?.version {
        Some(found) if found == u64::from(known) => serde_json::from_str(text).map_err(located),
        Some(found) if found > u64::from(known) => Err(Error::Newer { path: path.to_owned(), found, known }),
        _ => Err(Error::broken(path, line_of_key(text, "version"), format!("it needs \"version\": {known}"))),
    }
}

/// `None` if there is no such file.
pub(crate) fn read<T: DeserializeOwned>(path: &Path, known: u32) -> Result<Option<T>, Error> {
    crate::read_text(path)?.map(|text| parse(&text, path, known)).transpose()
}

pub(crate) fn print(value: &impl Serialize) -> Result<String, Error> {
    Ok(serde_json::to_string_pretty(value).map_err(unstorable)? + "\n")
}

pub(crate) fn unstorable(error: serde_json::Error) -> Error {
    Error::invalid(error.to_string(), "use a name that is UTF-8 text")
}

fn describe(error: &serde_json::Error, text: &str) -> String {
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let at_fault = line.as_bytes().get(error.column().saturating_sub(1)..).unwrap_or_default();
    if error.is_syntax() && (at_fault.starts_with(b"//") || at_fault.starts_with(b"/*")) {
        return "JSON has no comments".to_owned();
    }
    if error.is_eof() {
        return "the file ends too soon: a closing bracket or quote is missing".to_owned();
    }
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(message.clone(), |(problem, _)| problem.to_owned())
}

/// The line where `key` first appears, or 1.
pub(crate) fn line_of_key(text: &str, key: &str) -> usize {
    text.find(&format!("\"{key}\"")).map_or(1, |offset| line_at(text, offset))
}

/// Places `error` on the line where its rule starts in the `rules` of `text`.
pub(crate) fn broken_rule(text: &str, path: &Path, error: &RuleError) -> Error {
    #[derive(Deserialize)]
    struct Listed<'a> {
        #[serde(borrow)]
        rules: Vec<&'a RawValue>,
    }

    let listed = serde_json::from_str::<Listed>(text).map(|listed| listed.rules).unwrap_or_default();
    let start = listed.get(error.number.saturating_sub(1)).map(|rule| rule.get().as_ptr().addr());
    let line = start.map_or(1, |start| line_at(text, start - text.as_ptr().addr()));
    Error::broken(path, line, format!("{error} ({})", error.help))
}

fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}

/// Any JSON value in which no object has a key twice. serde checks that for structs, not for maps.
struct UniqueKeys;

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Deserialize<'de> for UniqueKeys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self)
    }
}

macro_rules! accept {
    ($($method:ident($($value:ty)?)),+) => {
        $(fn $method<E>(self $(, _: $value)?) -> Result<Self, E> { Ok(self) })+
    };
}

impl<'de> Visitor<'de> for UniqueKeys {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    accept!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        while items.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self, A::Error> {
        let mut seen = BTreeSet::new();
        while let Some(Key(key)) = entries.next_key()? {
            if let Some(key) = seen.replace(key) {
                return Err(de::Error::custom(format_args!("the key `{key}` appears twice")));
            }
            entries.next_value::<Self>()?;
        }
        Ok(self)
    }
}
