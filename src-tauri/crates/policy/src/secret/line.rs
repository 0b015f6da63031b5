//! Finds the secrets that are typed into a shell line, from its words as the shell would pass them on.
//! The catalogue says which arguments of a program are secret.

use std::collections::HashMap;
use std::path::Path;

use sayso_shell::{Command, Piece, Start, Stdin, Word};

use super::name::names_secret;
use super::text::{self, without_scheme};
use super::value::is_no_value;
use crate::arg::Arg;
use crate::catalogue::{self, Context, Invocation, Profile, Role};
use crate::survey::assignment;
use crate::words::is_among;

/// Text inside text, as in `ssh host "bash -c '…'"`. Deeper than this it is read as plain text.
const MAX_DEPTH: usize = 4;
/// A program that another starts is looked for among so many words.
const MAX_WRAPPER_WORDS: usize = 24;
/// Of a longer command, the catalogue is asked only about so many words.
const MAX_PARSED_WORDS: usize = 200;
const MAX_LEAD_BYTES: usize = 24;
/// Stands for a value that is not known, and so is not typed.
const UNKNOWN: char = '\0';

/// A secret, and what stands right before it. A short one is hidden only after its lead.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Typed {
    pub lead: String,
    pub value: String,
}

impl Typed {
    pub fn new(lead: &str, value: &str) -> Self {
        let near = lead
            .get(lead.ceil_char_boundary(lead.len().saturating_sub(MAX_LEAD_BYTES))..)
            .unwrap_or_default();
        Self {
            lead: near.rsplit([UNKNOWN, '\n']).next().unwrap_or_default().to_owned(),
            value: value.to_owned(),
        }
    }
}

pub(super) fn in_text(text: &str) -> impl Iterator<Item = Typed> {
    let typed = |found: text::Found| Some(Typed::new(text.get(..found.range.start)?, text.get(found.range)?));
    text::secrets(text).into_iter().filter_map(typed).filter(|typed| !typed.value.contains(UNKNOWN))
}

/// `known` are values to look for besides, which may be written in a way that only the shell decodes.
pub(super) fn in_line(line: &str, known: &[String]) -> Vec<Typed> {
    let mut reader = Reader { known, found: Vec::new() };
    reader.line(line, 0);
    reader.found.sort();
    reader.found.dedup();
    reader.found
}

struct Reader<'a> {
    known: &'a [String],
    found: Vec<Typed>,
}

/// A word's value, with [`UNKNOWN`] for each piece that is not typed.
fn value_of(word: &Word) -> String {
    let mut value = String::new();
    for piece in &word.pieces {
        match piece {
            Piece::Text(text) | Piece::Glob(text) => value.push_str(text),
            Piece::Unknown(_) => value.push(UNKNOWN),
        }
    }
    value
}

/// As [`value_of`], and a variable that the line may have `set` is taken to have that value.
fn likely_value(word: &Word, line: &str, set: &HashMap<&str, String>) -> String {
    let value = value_of(word);
    let written = line.get(word.span.clone()).filter(|_| value.matches(UNKNOWN).count() == 1);
    let reference =
        written.and_then(|written| written.rsplit_once('$')).map(|(_, rest)| rest.trim_start_matches('{'));
    let name = reference.and_then(|rest| rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next());
    name.and_then(|name| set.get(name))
        .map_or_else(|| value.clone(), |assigned| value.replace(UNKNOWN, assigned))
}

impl Reader<'_> {
    fn line(&mut self, text: &str, depth: usize) {
        let start = Start {
            home: Path::new("/~"),
            folders: &[],
            prints: &|_| None,
            is_folder: &|_| true,
            arguments: &[],
            inherited: &[],
        };
        let read = (depth < MAX_DEPTH).then(|| sayso_shell::read(text, &start).ok()).flatten();
        // Inside a word, what does not read as shell is more likely code in another language.
        let read = read.filter(|line| depth == 0 || line.unreadable.is_empty());
        let Some(line) = read else { return self.plain(text) };
        let first = self.found.len();
        let mut set: HashMap<&str, String> = HashMap::new();
        for command in &line.commands {
            let words: Vec<String> =
                command.words.iter().map(|word| likely_value(word, text, &set)).collect();
            self.command(command, &words, &line.commands, depth);
            set.extend(command.assignments.iter().map(|set| (set.name.as_str(), value_of(&set.value))));
        }
        if !line.unreadable.is_empty() {
            self.plain(text);
        } else if text.contains('#') {
            let comments = text.lines().filter_map(|line| line.split_once('#'));
            self.found.extend(comments.flat_map(|(_, comment)| in_text(comment)));
        }
        if text.contains('$') {
            self.follow(first, text, &line.commands);
        }
    }

    /// Text that cannot be read as shell is cut at its spaces.
    fn plain(&mut self, text: &str) {
        self.found.extend(in_text(text));
        for command in text.split(['\n', ';', '|', '&']) {
            let words = command.split_whitespace().take(MAX_PARSED_WORDS);
            let words: Vec<String> = words.map(|word| word.trim_matches(['"', '\'']).to_owned()).collect();
            self.by_catalogue(&words);
        }
    }

    fn add(&mut self, lead: &str, value: &str) {
        let bare = without_scheme(value);
        let lead = format!("{lead}{}", value.strip_suffix(bare).unwrap_or_default());
        if !is_no_value(bare) && !bare.contains(UNKNOWN) {
            self.found.push(Typed::new(&lead, bare));
        }
    }

    fn command(&mut self, command: &Command, words: &[String], all: &[Command], depth: usize) {
        for set in &command.assignments {
            let (lead, value) = (format!("{}=", set.name), value_of(&set.value));
            if names_secret(&set.name) {
                self.add(&lead, &value);
            }
            self.inside(&value, depth);
        }
        let reads_one = self.by_catalogue(words) || words.iter().any(|word| asks_for_input(word));
        for (at, word) in words.iter().enumerate() {
            self.by_name(word, words.get(..at).unwrap_or_default());
            self.inside(word, depth);
        }
        if let [program, format, values @ ..] = words
            && program == "printf"
        {
            self.formatted(format, values);
        }
        let (lead, input) = match &command.stdin {
            Stdin::Text(text) => {
                self.inside(&value_of(text), depth);
                ("", Some(text))
            }
            Stdin::Command(index) => {
                let prints = |words: &&[Word]| words.first().and_then(Word::text).is_some_and(is_printer);
                let words = all.get(*index).map(|source| source.words.as_slice()).filter(prints);
                (" ", words.and_then(|words| words.get(1..)?.last()))
            }
            Stdin::Inherited | Stdin::File(_) | Stdin::Unknown => ("", None),
        };
        // `echo me:X | base64` makes a header's credentials.
        let login = input.map(value_of).filter(|_| words.first().is_some_and(|program| program == "base64"));
        if let Some((user, password)) =
            login.as_deref().filter(|login| !login.contains(' ')).and_then(|login| login.split_once(':'))
        {
            self.add(&format!("{user}:"), password);
        }
        if let Some(input) = input.filter(|_| reads_one) {
            value_of(input).lines().for_each(|line| self.add(lead, line.trim_end_matches("\\n")));
        }
    }

    /// `printf 'TOKEN=%s' X`.
    fn formatted(&mut self, format: &str, values: &[String]) {
        let values = values.get(..MAX_PARSED_WORDS).unwrap_or(values);
        let mut fillings = values.iter().map(String::as_str).chain(std::iter::repeat(""));
        let filled: String = format
            .replace("\\n", "\n")
            .split("%s")
            .flat_map(|piece| [piece, fillings.next().unwrap_or_default()])
            .collect();
        for typed in in_text(&filled).filter(|typed| values.contains(&typed.value)) {
            self.add(" ", &typed.value);
        }
    }

    /// A word may be JSON or a URL, or a shell line of its own.
    fn inside(&mut self, word: &str, depth: usize) {
        self.found.extend(in_text(word));
        if word.contains([' ', '\n']) && may_be_a_line(word) {
            self.line(&word.replace(UNKNOWN, "${unknown}"), depth + 1);
        }
    }

    /// What any program would take for a secret: `--password X`, `TOKEN=X`, `login -p X`, `set api_key X`.
    fn by_name(&mut self, word: &str, before: &[String]) {
        let flag_value =
            word.strip_prefix("--").and_then(|flag| flag.split_once('=')).map(|(_, value)| value);
        for pair in [Some(word), flag_value].into_iter().flatten() {
            let is_name = |name: &str| {
                name.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:@[]".contains(c))
                    && names_secret(name)
            };
            if let Some((name, value)) = pair.split_once('=').filter(|(name, _)| is_name(name)) {
                // In a form, the next field starts at the `&`.
                let in_form = value.split_once('&').filter(|(_, next)| assignment(next).is_some());
                return self.add(&format!("{name}="), in_form.map_or(value, |(value, _)| value));
            }
        }
        let is_header = before.last().is_some_and(|flag| flag == "-H" || flag.ends_with("-header"));
        // A header's letter case means nothing, so `X-Key` says as much as `X_KEY`.
        let is_secret_header =
            |name: &str| is_header && (names_secret(name) || names_secret(&name.to_uppercase()));
        if let Some((name, value)) = word.split_once(':').filter(|(name, _)| is_secret_header(name)) {
            return self.add(&format!("{name}: "), value.trim());
        }
        let stores_secrets = before.iter().take(3).any(|word| is_among("secrets kv user-secrets", word));
        if let Some((name, value)) = assignment(word).filter(|_| stores_secrets) {
            return self.add(&format!("{name}="), value);
        }
        let Some((previous, earlier)) = before.split_last().filter(|_| !word.starts_with('-')) else {
            return;
        };
        // `mysql -psecret shop` has its password in the flag's own word.
        let mut recent = self.found.iter().rev().take(MAX_WRAPPER_WORDS);
        let is_short_flag = previous.starts_with('-') && !is_among("-pass* -pwd", previous);
        if is_short_flag && recent.any(|typed| previous.get(2..) == Some(&typed.value)) {
            return;
        }
        let has = |verbs: &str| earlier.iter().take(8).any(|word| is_among(verbs, &word.to_lowercase()));
        let is_named = !earlier.is_empty() && !previous.contains([' ', '=']) && names_secret(previous);
        let is_secret = match previous.as_str() {
            "-p" | "-P" | "-t" | "-k" => {
                has("login signin vsce ovsx")
                    || (previous == "-p" && has("supabase"))
                    || (previous == "-t" && has("vercel"))
            }
            "--key" => has("login signin"),
            "--creds" | "--src-creds" | "--dest-creds" => true,
            "--value" | "--body" | "--data" | "--string" => has("secret secrets put-parameter"),
            // Docker's `--secret id=npm,src=.npmrc` says where one is.
            flag if flag.starts_with('-') => {
                is_named && !word.starts_with("id=") && !(flag == "--secret" && has("config"))
            }
            "password" if has("mysqladmin mariadb-admin nmcli") => true,
            _ if word == "FOR" => false,
            "login" | "auth" => has("vault bao snyk"),
            // Bundler takes a host's name as the key of its login. Its settings have a known first word.
            host if host.contains('.') && has("bundle bundler") => {
                let is_setting = is_among("build.* local.* mirror.* path.*", host)
                    || host.strip_prefix("gem.").is_some_and(|rest| !rest.contains('.'));
                has("config") && !is_setting
            }
            // `config http-basic.host USER X`, `config set --secret NAME X`.
            _ if earlier.last().is_some_and(|key| is_among("http-basic.* --secret", key)) => has("config"),
            _ => {
                (is_named || is_among("pypi-token.* github-oauth.* gitlab-token.*", previous))
                    && has("set config *:set put")
            }
        };
        if is_secret {
            self.add(&format!("{previous} "), word);
        }
    }

    /// Asks the catalogue about each program among the first words. True if one reads a secret as its input.
    fn by_catalogue(&mut self, words: &[String]) -> bool {
        let mut reads_one = false;
        for (at, word) in words.iter().enumerate().take(MAX_WRAPPER_WORDS) {
            let Some(program) = catalogue::program_at(word) else { continue };
            let own = words.get(at..).unwrap_or_default();
            let args: Vec<Arg> = own.iter().take(MAX_PARSED_WORDS).map(Arg::known).collect();
            let call = Invocation::parse(Some(program), &args);
            let profile = Profile::of(&call, &Context::NONE);
            reads_one |= profile.reads_secret;
            let role_of = |index: usize| profile.role(index, call.operands.len());
            let operands = call
                .operands
                .iter()
                .enumerate()
                .filter_map(|(index, (at, arg))| Some((role_of(index)?, arg, *at)));
            let values = call
                .flags
                .iter()
                .flat_map(|flag| flag.values.iter().map(|(role, arg)| (*role, arg, flag.last)));
            for (role, arg, at) in values.chain(operands) {
                let secret = match role {
                    Role::Secret => Some(arg.text.as_str()),
                    // With no password, an API takes its key as the user.
                    Role::Login => match arg.text.split_once([':', '%', ',', '/']) {
                        Some((key, "")) => Some(key),
                        Some((_, password)) => Some(password),
                        None => call.values("-A").any(|kind| kind.is("bearer")).then_some(arg.text.as_str()),
                    },
                    Role::SecretPair | Role::Cookie => arg.text.split_once('=').map(|(_, value)| value),
                    _ => None,
                };
                if let (Some(secret), Some([.., previous, word])) = (secret, own.get(..=at)) {
                    // `influx -password X` is a long flag with one dash, and not `-p` with a password.
                    if is_among("-password -password=* -passwd -passwd=*", word) {
                        continue;
                    }
                    let lead =
                        word.rfind(secret).and_then(|at| word.get(..at)).filter(|lead| !lead.is_empty());
                    self.add(lead.unwrap_or(&format!("{previous} ")), secret);
                }
            }
        }
        reads_one
    }

    /// Follows the secrets found from `first` on, and the known ones, to where the line has them in
    /// another form: in a variable, or in `$'…'`.
    fn follow(&mut self, first: usize, text: &str, commands: &[Command]) {
        let typed = self.found.iter().skip(first).map(|typed| typed.value.clone()).take(MAX_PARSED_WORDS);
        let values: Vec<String> = typed.chain(self.known.iter().cloned()).collect();
        if values.is_empty() {
            return;
        }
        for command in commands {
            let set = command.assignments.iter().map(|set| (format!("{}=", set.name), &set.value, true));
            let pairs = command.words.iter().zip(command.words.iter().skip(1));
            let given = pairs.map(|(previous, word)| (value_of(previous) + " ", word, false));
            for (lead, word, is_set) in set.chain(given) {
                let written = text.get(word.span.clone()).unwrap_or_default();
                if !is_set && !written.contains('$') {
                    continue;
                }
                let whole = value_of(word);
                for (at, value) in
                    values.iter().filter_map(|value| Some((whole.find(value.as_str())?, value)))
                {
                    // With spaces in it, it may be the code that the command is given to run.
                    if is_set || !value.contains(' ') {
                        let own_lead = whole.get(..at).filter(|own| !own.is_empty());
                        self.found.push(Typed::new(own_lead.unwrap_or(&lead), value));
                    }
                    let escaped = written.split("$'").skip(1).filter(|text| text.contains('\\'));
                    self.found.extend(escaped.map(|text| Typed::new("", text.trim_end_matches('\''))));
                }
            }
        }
    }
}

fn is_printer(program: &str) -> bool {
    matches!(program, "echo" | "printf")
}

/// `--password-stdin`, `--with-token`.
fn asks_for_input(flag: &str) -> bool {
    let name = flag.strip_suffix("-stdin").or_else(|| flag.strip_prefix("--with"));
    flag.starts_with("--") && name.is_some_and(names_secret)
}

/// Prose and code have neither a flag nor an assignment in the shell's manner, mostly.
fn may_be_a_line(text: &str) -> bool {
    let starts_a_program = text.split_whitespace().next().and_then(catalogue::program_at).is_some();
    starts_a_program || text.contains(" -") || text.split_whitespace().any(|word| assignment(word).is_some())
}
