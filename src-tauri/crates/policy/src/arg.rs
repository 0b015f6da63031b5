//! One word of a command, with what is known of its value.

use std::path::PathBuf;
use std::sync::Arc;

use crate::act::Sweep;
use crate::pattern::Fit;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Arg {
    /// The value, with `$NAME` or `$(…)` where it is not known.
    pub text: String,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Known,
    /// Known but for some digits, which `text` has a `1` for. It holds the word as it was written.
    Numbered(String),
    /// A glob that has not been matched yet, in `globset`'s syntax.
    Glob(String),
    /// A match of a glob that takes everything in its folder, like `~/*`.
    Everything,
    Open {
        /// How many bytes at the start of `text` are known.
        known: usize,
        splits: bool,
        origin: Origin,
    },
}

/// Where an unknown value comes from.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Origin {
    Anywhere,
    /// Commits, branches or numbers, which are never flags. There may be none, or several.
    Name,
    /// As `Name`, and surely one. A word made of it has the origin `Name`, and does not split.
    OneName,
    /// The folder that a toolchain usually prints, and a glob for the text after it.
    Toolchain {
        folder: String,
        rest: String,
    },
    /// It was downloaded.
    Download,
    /// One of the paths that a command listed.
    Listed(Arc<Listing>),
    /// One of the matches of this absolute glob, and the text after it.
    Match(String, String),
}

impl Origin {
    /// The same, where each listed path stays one word, as with `xargs -0`.
    pub fn unsplit(&self) -> Self {
        let Self::Listed(listing) = self else { return self.clone() };
        let sweep = Sweep { splits_in: None, ..listing.sweep.clone() };
        Self::Listed(Arc::new(Listing { sweep, ..Listing::clone(listing) }))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Listing {
    /// The folder that the listed paths are relative to.
    pub folder: PathBuf,
    pub roots: Vec<String>,
    pub sweep: Sweep,
}

impl Arg {
    pub fn known(text: impl Into<String>) -> Self {
        Self { text: text.into(), value: Value::Known }
    }

    pub fn open(text: &str, splits: bool, origin: Origin) -> Self {
        Self { text: text.to_owned(), value: Value::Open { known: 0, splits, origin } }
    }

    pub fn is_known(&self) -> bool {
        !matches!(self.value, Value::Open { .. })
    }

    /// Whether it is the same each time that the line runs, a glob's matches aside.
    pub fn is_fixed(&self) -> bool {
        !matches!(self.value, Value::Open { .. } | Value::Numbered(_))
    }

    pub fn is(&self, text: &str) -> bool {
        self.is_known() && self.text == text
    }

    pub fn known_start(&self) -> &str {
        match self.value {
            Value::Open { known, .. } => self.text.get(..known).unwrap_or_default(),
            _ => &self.text,
        }
    }

    /// The rest of it after `bytes` of its known start.
    pub fn after(&self, bytes: usize) -> Self {
        let value = match &self.value {
            Value::Open { known, splits, origin } => {
                Value::Open { known: known.saturating_sub(bytes), splits: *splits, origin: origin.clone() }
            }
            Value::Numbered(written) => Value::Numbered(written.get(bytes..).unwrap_or_default().to_owned()),
            Value::Known | Value::Glob(_) | Value::Everything => Value::Known,
        };
        Self { text: self.text.get(bytes..).unwrap_or_default().to_owned(), value }
    }

    pub fn with_prefix(&self, prefix: &str) -> Self {
        let value = match &self.value {
            Value::Open { known, origin, .. } => {
                Value::Open { known: known + prefix.len(), splits: false, origin: origin.clone() }
            }
            Value::Numbered(written) => Value::Numbered(format!("{prefix}{written}")),
            Value::Known | Value::Glob(_) | Value::Everything => Value::Known,
        };
        Self { text: format!("{prefix}{}", self.text), value }
    }

    /// With `item` in the place of `slot`, as `find` and `xargs` do with `{}`.
    pub fn filled(&self, slot: &str, item: &Self) -> Self {
        match self.text.find(slot) {
            Some(_) if self.is(slot) => item.clone(),
            Some(at) => {
                let known = at.min(self.known_start().len());
                Self {
                    text: self.text.clone(),
                    value: Value::Open { known, splits: false, origin: Origin::Anywhere },
                }
            }
            None => self.clone(),
        }
    }

    pub fn origin(&self) -> Option<&Origin> {
        if let Value::Open { origin, .. } = &self.value { Some(origin) } else { None }
    }

    pub fn is_name(&self) -> bool {
        self.origin() == Some(&Origin::Name)
    }

    /// It may become several words of any kind.
    pub fn splits_freely(&self) -> bool {
        matches!(self.value, Value::Open { splits: true, origin: Origin::Anywhere, .. })
    }

    /// It stands for all the paths of a listing at once.
    pub fn is_many_paths(&self) -> bool {
        matches!(self.value, Value::Open { splits: true, origin: Origin::Listed(_), .. })
    }

    /// It may become no word or several, each of its own kind, and so move the words after it.
    pub fn is_many(&self) -> bool {
        match &self.value {
            Value::Open { splits: true, origin: Origin::Name | Origin::Listed(_), .. } => true,
            Value::Open { splits: true, origin: Origin::Toolchain { rest, .. }, .. } => rest.is_empty(),
            _ => false,
        }
    }

    pub fn may_be_flag(&self) -> bool {
        self.splits_freely() || matches!(self.value, Value::Open { known: 0, origin: Origin::Anywhere, .. })
    }

    /// Whether it is like `pattern`: by `test` if it is known, else by whether it could be.
    pub fn fit(&self, pattern: &str, test: impl Fn(&str) -> bool) -> Fit {
        let Value::Open { origin, .. } = &self.value else { return test(&self.text).into() };
        let (start, fixed) = (self.known_start(), pattern.split('*').next().unwrap_or_default());
        let name_like = pattern.trim_start_matches('*').starts_with(char::is_alphanumeric)
            && !pattern.contains([':', '=']);
        if pattern.bytes().all(|byte| byte == b'*')
            || (pattern.ends_with('*') && !start.is_empty() && test(start))
        {
            Fit::Yes
        } else if start.is_empty() && *origin == Origin::Name && !name_like {
            Fit::No
        } else if self.splits_freely() || start.starts_with(fixed) || fixed.starts_with(start) {
            Fit::Maybe
        } else {
            Fit::No
        }
    }
}
