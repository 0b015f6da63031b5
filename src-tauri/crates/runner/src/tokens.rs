//! Decides what a command gets of the secrets that are bound to hosts.
//!
//! In the sandbox it gets stand-ins. Outside there is no proxy to swap one, so it gets the real value only if the person
//! says so, and otherwise goes without and is told why.

use std::collections::{BTreeMap, HashMap};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use sayso_policy::Request;
use sayso_policy::permit::{Exit, Permit};
use sayso_policy::secret::{Binding, without_secrets};
use sayso_store::EnvVar;
use serde::{Deserialize, Serialize};

use crate::Ask;
use crate::wire::{Launch, Variable};

/// Each starts the program that its next word names.
const RUNNERS: [&str; 4] = ["npx", "bunx", "pnpm", "yarn"];

/// A bound secret. It travels apart from the command's variables, which hold only its stand-in.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Token {
    pub binding: Binding,
    pub value: String,
    pub stand_in: String,
    /// The commands that leave the sandbox and may have the real value, by their place in the line.
    exits: BTreeMap<usize, Given>,
}

/// How a command outside the sandbox gets a real value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Given {
    /// Under the variable's own name. Confined code may have made its arguments, so a stand-in there stays one.
    InEnvironment,
    /// The person saw the line that names it.
    WhereverNamed,
}

#[derive(Default)]
pub(crate) struct Environment {
    pub variables: Vec<Variable>,
    pub tokens: Vec<Token>,
    /// For the agent: what was kept from a command that runs outside the sandbox.
    pub note: Option<String>,
}

impl Environment {
    /// `own` are the variables in which the command differs from this process, apart from the project's.
    pub(crate) fn new(
        own: &[(String, String)],
        stored: Vec<EnvVar>,
        permit: Option<&Permit>,
        request: &Request,
        ask: &Ask,
    ) -> Self {
        let mut tokens: Vec<Token> = stored.iter().filter_map(Token::of).collect();
        // One value may hold another.
        tokens.sort_by_key(|token| std::cmp::Reverse(token.value.len()));
        // The agent's own environment may have the same token, under any name.
        let inherited = std::env::vars_os()
            .filter(|_| permit.is_some() && !tokens.is_empty())
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
            .filter(|(_, value)| !swaps(value, &to_stand_ins(&tokens)).is_empty());
        let own = inherited.chain(own.iter().cloned());
        let own =
            own.map(|(name, value)| Variable { name, value: disguised(&value, &tokens), secret: false });
        let stored = stored.into_iter().map(|EnvVar { name, value, secret, bound }| Variable {
            value: bound.map_or_else(|| disguised(value.expose(), &tokens), |bound| bound.stand_in),
            name,
            secret,
        });
        let mut this = Self { variables: own.chain(stored).collect(), tokens, note: None };
        let withheld = match permit {
            Some(permit) => this.settle_exits(&permit.exits, request, ask),
            None => this.settle_line(request, ask),
        };
        this.note = (!withheld.is_empty()).then(|| withheld.join("\n"));
        this
    }

    fn settle_line(&mut self, request: &Request, ask: &Ask) -> Vec<String> {
        let line = request.command.as_deref().unwrap_or_default();
        let (mut given, mut withheld) = (Vec::new(), Vec::new());
        for token in &self.tokens {
            let mut words = line.split(|c: char| c.is_whitespace() || ";&|()`/".contains(c));
            let is_wanted =
                token.binding.is_named_in(line) || words.any(|word| token.binding.is_read_by(word));
            match is_wanted.then(|| ask(token.question(request, None))) {
                Some(Ok(())) => given.push(token),
                refused => withheld.push(token.withheld("this command", refused.is_some())),
            }
        }
        self.variables = outside(&self.variables, &self.tokens, &given);
        withheld
    }

    fn settle_exits(&mut self, exits: &[Exit], request: &Request, ask: &Ask) -> Vec<String> {
        let line = request.command.as_deref().unwrap_or_default();
        let mut withheld = Vec::new();
        for token in &mut self.tokens {
            // A line with several exits asks once for each program.
            let mut answers = HashMap::new();
            for exit in exits {
                let mut words = exit.words.iter().map(String::as_str);
                let program = words.find(|word| !RUNNERS.contains(word)).unwrap_or("a command");
                let is_named = exit.words.iter().any(|word| token.binding.is_named_in(word))
                    || ((exit.has_more || !exit.variables.is_empty()) && token.binding.is_named_in(line));
                let reader = Some(program).filter(|program| !is_named && token.binding.is_read_by(program));
                let answer = (reader.is_some() || is_named).then(|| {
                    *answers.entry(reader).or_insert_with(|| ask(token.question(request, reader)).is_ok())
                });
                if answer == Some(true) {
                    token
                        .exits
                        .insert(exit.at, if is_named { Given::WhereverNamed } else { Given::InEnvironment });
                } else if program != "sayso" {
                    let sentence = token.withheld(&format!("`{program}`"), answer.is_some());
                    withheld.extend((!withheld.contains(&sentence)).then_some(sentence));
                }
            }
        }
        withheld
    }
}

impl Token {
    fn of(variable: &EnvVar) -> Option<Self> {
        let bound = variable.bound.clone()?;
        Some(Self {
            binding: Binding { name: variable.name.clone(), hosts: bound.hosts },
            value: variable.value.expose().to_owned(),
            stand_in: bound.stand_in,
            exits: BTreeMap::new(),
        })
    }

    #[cfg(test)]
    pub(crate) fn example(value: &str, stand_in: &str) -> Self {
        let binding = Binding { name: "TOKEN".into(), hosts: vec!["a.test".into()] };
        Self { binding, value: value.into(), stand_in: stand_in.into(), exits: BTreeMap::new() }
    }

    /// With a `program`, the answer holds for that program. Without, it holds for this line.
    fn question(&self, request: &Request, program: Option<&str>) -> Request {
        let args = [("name", Some(self.binding.name.as_str())), ("program", program)].into_iter();
        let args = args.filter_map(|(field, value)| Some((field.to_owned(), value?.into()))).collect();
        Request { tool: "real_secret".into(), args, ..request.clone() }
    }

    fn withheld(&self, from: &str, was_asked: bool) -> String {
        let Binding { name, hosts } = &self.binding;
        let step = if was_asked {
            "The real value was asked for, and not given.".to_owned()
        } else {
            format!(
                "If it needs the real value, put `{name}=\"${name}\"` before it, and the person is asked."
            )
        };
        let hosts = hosts.join(", ");
        let told = format!(
            "sayso: {from} ran outside the sandbox, so without {name}, which is bound to {hosts}. {step}"
        );
        sayso_policy::visible(&told).into_owned()
    }
}

/// `tokens`, and for a value that is bound under several names, each of its stand-ins under each name. A file that has
/// the value can get only one of them.
pub(crate) fn with_twins(tokens: &[Token]) -> Vec<Token> {
    let twins = tokens.iter().flat_map(|token| {
        let others =
            tokens.iter().filter(|other| other.value == token.value && other.stand_in != token.stand_in);
        others.map(|other| Token { stand_in: other.stand_in.clone(), ..token.clone() })
    });
    tokens.iter().cloned().chain(twins).collect()
}

/// What to find, and what to put in its place.
type Swap = (String, String);

fn to_stand_ins(tokens: &[Token]) -> Vec<Swap> {
    tokens.iter().map(|token| (token.value.clone(), token.stand_in.clone())).collect()
}

fn to_values<'a>(tokens: impl IntoIterator<Item = &'a Token>) -> Vec<Swap> {
    tokens.into_iter().map(|token| (token.stand_in.clone(), token.value.clone())).collect()
}

fn swapped(text: &str, swaps: &[Swap]) -> String {
    swaps.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to))
}

/// Those of `wanted` that `text` has, and one for each word in base64 that holds some, as Basic credentials do.
fn swaps(text: &str, wanted: &[Swap]) -> Vec<Swap> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"+/".contains(c));
    let encoded = words.filter(|_| !wanted.is_empty()).filter_map(|word| {
        let plain = String::from_utf8(STANDARD_NO_PAD.decode(word).ok()?).ok()?;
        let new = swapped(&plain, wanted);
        (new != plain).then(|| (word.to_owned(), STANDARD_NO_PAD.encode(new)))
    });
    encoded.chain(wanted.iter().filter(|(from, _)| text.contains(from)).cloned()).collect()
}

fn disguised(text: &str, tokens: &[Token]) -> String {
    swapped(text, &swaps(text, &to_stand_ins(tokens)))
}

fn revealed(text: &str, given: &[&Token]) -> String {
    swapped(text, &swaps(text, &to_values(given.iter().copied())))
}

/// `variables` with the real values of the `given` tokens. One that would hold another stand-in is left out.
fn outside(variables: &[Variable], tokens: &[Token], given: &[&Token]) -> Vec<Variable> {
    let real = |variable: &Variable| Variable { value: revealed(&variable.value, given), ..variable.clone() };
    let is_whole = |variable: &Variable| swaps(&variable.value, &to_values(tokens)).is_empty();
    variables.iter().map(real).filter(is_whole).collect()
}

/// The words and the variables for the command at `at`, which leaves the sandbox. `set` is what the line sets for it.
pub(crate) fn for_exit(
    line: &Launch,
    at: usize,
    words: &[String],
    set: &[Variable],
) -> (Vec<String>, Vec<Variable>) {
    let given = |least: Given| -> Vec<&Token> {
        line.tokens.iter().filter(|token| token.exits.get(&at).is_some_and(|given| *given >= least)).collect()
    };
    let named = given(Given::WhereverNamed);
    let own = outside(&line.env, &line.tokens, &given(Given::InEnvironment));
    (
        words.iter().map(|word| revealed(word, &named)).collect(),
        [own, outside(set, &line.tokens, &named)].concat(),
    )
}

/// A settings file with stand-ins for the bound secrets in it, and no other secret. `None` if it has no bound one.
pub(crate) fn with_stand_ins(text: &str, tokens: &[Token]) -> Option<String> {
    let found = Some(swaps(text, &to_stand_ins(tokens))).filter(|found| !found.is_empty())?;
    // A reference to a variable is no secret, so it stays.
    let steps = found.into_iter().enumerate().map(|(number, (real, stand_in))| {
        let mark = format!("${{SAYSO_STAND_IN_{number}}}");
        ((real, mark.clone()), (mark, stand_in))
    });
    let (to_marks, from_marks): (Vec<Swap>, Vec<Swap>) = steps.unzip();
    let marked = swapped(text, &to_marks);
    Some(swapped(&without_secrets(&marked).unwrap_or(marked), &from_marks))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_settings_file_keeps_a_stand_in_and_loses_other_secrets() {
        let tokens = [Token::example("real-7c41d09be2f6", "fake-000000000001")];
        let text =
            "//a.test/:_authToken=real-7c41d09be2f6\n//b.test/:_authToken=other-9be2f6a87c41\nfund=false\n";
        assert_eq!(
            with_stand_ins(text, &tokens).unwrap(),
            "//a.test/:_authToken=fake-000000000001\n//b.test/:_authToken=\nfund=false\n"
        );
        assert_eq!(with_stand_ins("fund=false\n", &tokens), None);
    }
}
