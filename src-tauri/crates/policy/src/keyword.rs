//! Enums that people type as a word, in a settings file or on the command line, in any letter case.

/// A word that is none of a keyword's choices.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{}` is not one of {}", crate::visible(found), choices.join(", "))]
pub struct UnknownKeyword {
    pub found: String,
    pub choices: &'static [&'static str],
}

macro_rules! keyword {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, ts_rs::TS)]
        #[serde(try_from = "String")]
        pub enum $name { $($(#[$doc])* #[serde(rename = $word)] #[ts(rename = $word)] $variant,)+ }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            #[must_use]
            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $word,)+ }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = crate::UnknownKeyword;

            fn from_str(word: &str) -> Result<Self, Self::Err> {
                let found = Self::ALL.iter().find(|choice| choice.as_str().eq_ignore_ascii_case(word.trim()));
                found.copied().ok_or_else(|| Self::Err { found: word.to_owned(), choices: &[$($word),+] })
            }
        }

        impl TryFrom<String> for $name {
            type Error = crate::UnknownKeyword;

            fn try_from(word: String) -> Result<Self, Self::Error> {
                word.parse()
            }
        }
    };
}

pub(crate) use keyword;

/// For `skip_serializing_if`.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
