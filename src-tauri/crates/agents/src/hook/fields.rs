//! Typed access to a payload. A field of the wrong type is an error, never a default.

use std::path::PathBuf;
use std::sync::LazyLock;

use sayso_policy::visible;
use serde_json::{Map, Value};

use super::{Reply, ReplyFormat};

/// Why a call cannot be judged.
#[derive(Debug)]
pub(crate) struct Unreadable(pub(crate) String);

impl Unreadable {
    pub(crate) fn refusal(&self, dialect: ReplyFormat) -> Reply {
        dialect.deny(&format!("Sayso cannot read this call, so it did not run: {}.", visible(&self.0)))
    }

    pub(crate) fn event(name: &str) -> Self {
        Self(format!("`{name}` is not an event that this hook handles"))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Fields<'a>(&'a Map<String, Value>);

impl<'a> Fields<'a> {
    pub(crate) fn of(value: &'a Value) -> Result<Self, Unreadable> {
        value.as_object().map(Self).ok_or_else(|| Unreadable("it is not a JSON object".to_owned()))
    }

    pub(crate) fn get(self, key: &str) -> Option<&'a Value> {
        self.0.get(key).filter(|value| !value.is_null())
    }

    pub(crate) fn has(self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// Whichever of the spellings it has, or else the first.
    pub(crate) fn spelling<'k>(self, keys: &[&'k str]) -> &'k str {
        let is_filled = |key: &&&str| self.get(key).is_some_and(|value| value != "");
        keys.iter().find(is_filled).or(keys.first()).copied().unwrap_or_default()
    }

    pub(crate) fn optional(self, key: &str) -> Result<Option<&'a str>, Unreadable> {
        self.get(key).map(|value| value.as_str().ok_or_else(|| not(key, "text"))).transpose()
    }

    pub(crate) fn text(self, key: &str) -> Result<&'a str, Unreadable> {
        self.optional(key)?.ok_or_else(|| Unreadable(format!("`{key}` is missing")))
    }

    /// One text or a list of them.
    pub(crate) fn texts(self, key: &str) -> Result<Vec<&'a str>, Unreadable> {
        match self.get(key) {
            Some(Value::Array(items)) => {
                items.iter().map(|item| item.as_str().ok_or_else(|| not(key, "a list of text"))).collect()
            }
            _ => Ok(self.optional(key)?.into_iter().collect()),
        }
    }

    /// Anything but false counts, since agents take `"true"` for true.
    pub(crate) fn flag(self, key: &str) -> bool {
        self.get(key).is_some_and(|value| value != false && value != "false")
    }

    /// Empty if it is missing: a tool may take no arguments.
    pub(crate) fn object(self, key: &str) -> Result<Self, Unreadable> {
        static EMPTY: LazyLock<Map<String, Value>> = LazyLock::new(Map::new);
        self.get(key).map_or(Ok(Self(&EMPTY)), |value| Self::of(value).map_err(|_| not(key, "an object")))
    }

    pub(crate) fn folder(self, key: &str) -> Result<PathBuf, Unreadable> {
        let path = PathBuf::from(self.text(key)?);
        if path.is_absolute() { Ok(path) } else { Err(not(key, "an absolute path")) }
    }

    pub(crate) fn to_map(self) -> Map<String, Value> {
        self.0.clone()
    }
}

fn not(key: &str, expected: &str) -> Unreadable {
    Unreadable(format!("`{key}` is not {expected}"))
}
