//! The flags that a program takes, written as `-r|-R|--recursive -o=write --color=? -s={ours,ort} -D>-d,-f`.

use serde::Deserialize;

use super::Role;

#[derive(Debug)]
pub(crate) struct FlagSpec {
    /// The first is the canonical one.
    pub names: Vec<String>,
    /// The role of each value that it takes.
    pub values: Vec<Role>,
    /// Patterns for the values that are harmless. Any other is [`Role::Risky`].
    pub choices: Option<Vec<String>>,
    /// It takes a value only when that is attached.
    pub optional: bool,
    /// The flags that it is short for.
    pub stands_for: Vec<String>,
    /// An Allow rule looks past it.
    pub dressing: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Flags(pub Vec<FlagSpec>);

impl TryFrom<String> for Flags {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let mut specs = Vec::new();
        for token in text.split_whitespace() {
            // `-[abc]` is three flags without values.
            match token.strip_prefix("-[").and_then(|rest| rest.strip_suffix(']')) {
                Some(letters) => {
                    specs.extend(letters.chars().filter_map(|c| FlagSpec::parse(&format!("-{c}")).ok()))
                }
                None => specs.push(FlagSpec::parse(token)?),
            }
        }
        Ok(Self(specs))
    }
}

impl FlagSpec {
    fn parse(token: &str) -> Result<Self, String> {
        let (token, dressing) = token.strip_suffix('~').map_or((token, false), |token| (token, true));
        let (token, stands_for) = token.split_once('>').unwrap_or((token, ""));
        let (token, choices) = match token.strip_suffix('}').and_then(|token| token.split_once('{')) {
            Some((token, choices)) => (token, Some(choices.split(',').map(str::to_owned).collect())),
            None => (token, None),
        };
        let (names, values) =
            token.split_once('=').map_or((token, None), |(names, values)| (names, Some(values)));
        let optional = values.is_some_and(|values| values.starts_with('?'));
        let roles = values.into_iter().flat_map(|values| values.trim_start_matches('?').split(','));
        Ok(Self {
            names: names.split('|').map(str::to_owned).collect(),
            values: roles
                .map(|role| if role.is_empty() { Ok(Role::Text) } else { Role::parse(role) })
                .collect::<Result<_, _>>()?,
            choices,
            optional,
            stands_for: stands_for.split_terminator(',').map(str::to_owned).collect(),
            dressing,
        })
    }

    pub fn name(&self) -> &str {
        self.names.first().map_or("", String::as_str)
    }
}
