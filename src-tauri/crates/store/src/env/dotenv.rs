//! Reads a .env file. `${NAME}` and `$NAME` stand for another variable of the same file. A value that needs
//! more than the file is left out, and any other `$` stays as written. The dotenv crates would fill it in
//! from our own environment, or with nothing, which corrupts a password that has one.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;
use ts_rs::TS;

use super::{MAX_VALUE_KIB, is_name};
use crate::{Error, Secret};

/// Stands for a `$` that names no variable, until the references are filled in. No value may hold it.
const DOLLAR: char = '\0';
const MAX_REFERENCE_DEPTH: usize = 32;

/// Every shell has these, so `$HOME` is a reference even where `$WORD` is a piece of a password.
const EVERYWHERE: [&str; 8] = ["HOME", "PATH", "PWD", "USER", "LOGNAME", "HOSTNAME", "TMPDIR", "UID"];

#[derive(Debug)]
pub struct Dotenv {
    pub values: BTreeMap<String, Secret>,
    /// The hosts of the variables for which the file names any.
    pub hosts: BTreeMap<String, Vec<String>>,
    pub left_out: Vec<LeftOut>,
}

/// A line that some dotenv library takes, and that gives Sayso nothing to store.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct LeftOut {
    pub line: usize,
    /// It names the variable, and quotes none of its value.
    pub reason: String,
}

/// One `NAME=value`.
struct Definition<'a> {
    name: &'a str,
    line: usize,
    text: String,
}

/// Why a definition has no value.
#[derive(Clone)]
enum Fault {
    /// Only that variable is left out, for this reason.
    Needs(&'static str),
    /// The whole file is refused.
    Broken(String),
}

/// The values in `text` by name. Of two with one name the later counts, as in a shell. Errors call
/// the file `path`, and quote none of it.
pub fn parse_dotenv(text: &str, path: &Path) -> Result<Dotenv, Error> {
    let (definitions, mut left_out) = definitions(text, path)?;
    let mut file =
        File { places: BTreeMap::new(), values: vec![None; definitions.len()], definitions: &definitions };
    for (place, definition) in definitions.iter().enumerate() {
        file.places.entry(definition.name).or_default().push(place);
    }
    let mut values = BTreeMap::new();
    for (place, &Definition { name, line, .. }) in definitions.iter().enumerate() {
        match file.value(place, 0) {
            Err(Fault::Broken(problem)) => return Err(Error::broken(path, line, problem)),
            _ if file.places.get(name).and_then(|places| places.last()) != Some(&place) => {}
            Ok(value) => drop(values.insert(name.to_owned(), Secret::new(value.replace(DOLLAR, "$")))),
            Err(Fault::Needs(what)) => {
                left_out.push(LeftOut { line, reason: format!("`{name}` needs {what}") })
            }
        }
    }
    left_out.sort_by_key(|left| left.line);
    Ok(Dotenv { values, hosts: BTreeMap::new(), left_out })
}

fn definitions<'a>(text: &'a str, path: &Path) -> Result<(Vec<Definition<'a>>, Vec<LeftOut>), Error> {
    let (mut found, mut left_out) = (Vec::new(), Vec::new());
    if let Some((_, number)) = text.lines().zip(1..).find(|(line, _)| line.contains(DOLLAR)) {
        return Err(Error::broken(path, number, "this line has a NUL character, which no variable can hold"));
    }
    let mut lines = text.lines().zip(1..);
    while let Some((line, number)) = lines.next() {
        let line = line.trim_start();
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let broken = |problem| Error::broken(path, number, problem);
        let mut leave_out = |reason: String| left_out.push(LeftOut { line: number, reason });
        let line = match line.split_once(char::is_whitespace) {
            Some((word, rest))
                if word.eq_ignore_ascii_case("export") && !rest.trim_start().starts_with('=') =>
            {
                rest.trim_start()
            }
            _ => line,
        };
        let Some((name, written)) = name_and_value(line) else {
            let bare = without_comment(line);
            // Any other lone word may be the rest of a secret that was broken over two lines.
            if bare.contains(|c: char| c.is_ascii_uppercase())
                && is_name(bare)
                && !bare.contains(char::is_lowercase)
            {
                leave_out("this is a name with no value".to_owned());
            } else if !["set -a", "set +a"].contains(&bare) {
                return Err(broken("this is not NAME=value"));
            }
            continue;
        };
        if !is_name(&name.replace(['.', '-'], "_")) {
            return Err(broken("a name has only letters, digits and `_`, and does not start with a digit"));
        }
        let text = unquoted(written, lines.by_ref().map(|(line, _)| line)).map_err(broken)?;
        if is_name(name) {
            found.push(Definition { name, line: number, text });
        } else {
            leave_out(format!("`{name}` is not a name that a shell takes"));
        }
    }
    Ok((found, left_out))
}

/// `NAME=value`, or `NAME: value` as Node, Ruby and Compose also take it.
fn name_and_value(line: &str) -> Option<(&str, &str)> {
    let as_in_yaml =
        line.split_once(':').filter(|(name, value)| is_name(name) && value.starts_with([' ', '\t']));
    as_in_yaml.or_else(|| line.split_once('=')).map(|(name, value)| (name.trim_end(), value))
}

fn without_comment(text: &str) -> &str {
    [" #", "\t#"]
        .iter()
        .fold(text, |text, mark| text.split_once(mark).map_or(text, |(value, _)| value))
        .trim()
}

fn unquoted<'a>(
    written: &'a str,
    later_lines: impl Iterator<Item = &'a str>,
) -> Result<String, &'static str> {
    let mut chars = written.trim_start().chars();
    match chars.next() {
        Some(quote @ ('"' | '\'' | '`')) => quoted(quote, std::iter::once(chars.as_str()).chain(later_lines)),
        Some('“' | '”' | '‘' | '’') => Err("the value starts with a curly quote; use a straight one"),
        _ => Ok(without_comment(written).replace("\\$", &DOLLAR.to_string())),
    }
}

fn quoted<'a>(quote: char, lines: impl Iterator<Item = &'a str>) -> Result<String, &'static str> {
    let ends_value = |rest: &str| rest.trim_start().chars().next().is_none_or(|next| next == '#');
    let mut value = String::new();
    for line in lines {
        let mut chars = line.chars();
        while let Some(c) = chars.next() {
            if c == quote {
                let ends = ends_value(chars.as_str());
                return if ends { Ok(value) } else { Err("there is more text after the closing quote") };
            }
            // `'Let\'s go'`, but `'C:\'` ends there.
            if (c, quote) == ('\\', '\'')
                && chars.as_str().strip_prefix(quote).is_some_and(|rest| !ends_value(rest))
            {
                value.extend(chars.next());
                continue;
            }
            if c != '\\' || quote != '"' {
                value.push(if c == '$' && quote != '"' { DOLLAR } else { c });
                continue;
            }
            match chars.next() {
                Some('n') => value.push('\n'),
                Some('r') => value.push('\r'),
                Some('t') => value.push('\t'),
                Some('$') => value.push(DOLLAR),
                Some(escaped @ ('"' | '\\' | '`')) => value.push(escaped),
                other => value.extend(std::iter::once('\\').chain(other)),
            }
        }
        value.push('\n');
    }
    Err("this quote is never closed")
}

struct File<'a> {
    definitions: &'a [Definition<'a>],
    /// The places of each name's definitions, in order.
    places: BTreeMap<&'a str, Vec<usize>>,
    /// Each definition's value, once its references are filled in.
    values: Vec<Option<Result<String, Fault>>>,
}

impl File<'_> {
    fn value(&mut self, place: usize, depth: usize) -> Result<String, Fault> {
        if let Some(Some(known)) = self.values.get(place) {
            return known.clone();
        }
        let text = self.definitions.get(place).map_or("", |definition| &definition.text);
        let value = self.filled(text, place, depth);
        self.values.get_mut(place).into_iter().for_each(|slot| *slot = Some(value.clone()));
        value
    }

    /// `text`, which is in the definition at `place`, with its references filled in.
    fn filled(&mut self, mut text: &str, place: usize, depth: usize) -> Result<String, Fault> {
        if depth > MAX_REFERENCE_DEPTH {
            return Err(Fault::Broken("its value refers to variables that refer back to it".to_owned()));
        }
        let mut value = String::new();
        while let Some((before, after)) = text.split_once('$') {
            value.push_str(before);
            if is_command(after) {
                return Err(Fault::Needs("a command's output"));
            }
            let Reference { name, form, rest } = reference(after);
            let named = self.meant(name, place).map(|other| self.value(other, depth + 1)).transpose()?;
            let is_own = self.definitions.get(place).is_some_and(|own| own.name == name);
            let outside = Fault::Needs("a variable that the file does not set");
            if named.is_none() && EVERYWHERE.contains(&name) {
                return Err(outside);
            }
            let named = named.filter(|named| {
                !named.is_empty() || !matches!(form, Form::Choice { unless_empty: true, .. })
            });
            match (form, named) {
                (Form::Choice { sign: '+', word, .. }, Some(_))
                | (Form::Choice { sign: '-', word, .. }, None) => {
                    value.push_str(&self.filled(word, place, depth + 1)?);
                }
                (Form::Choice { sign: '+', .. }, None) => {}
                (_, Some(named)) => value.push_str(&named),
                (Form::Bare, None) if !is_own => {
                    value.push('$');
                    text = after;
                    continue;
                }
                (_, None) => return Err(outside),
            }
            text = rest;
            if value.len() > MAX_VALUE_KIB << 10 {
                return Err(Fault::Broken(format!("its value grows past the limit of {MAX_VALUE_KIB} KiB")));
            }
        }
        Ok(value + text)
    }

    /// The definition that `name` stands for at `place`: the last one before it, or else the last after it.
    fn meant(&self, name: &str, place: usize) -> Option<usize> {
        let places = self.places.get(name)?;
        let earlier = places.get(..places.partition_point(|other| *other < place))?.last();
        let is_own = self.definitions.get(place)?.name == name;
        earlier.or(places.last().filter(|_| !is_own)).copied()
    }
}

/// Whether what follows a `$` is `(whoami)` or `(cat VERSION)`. A generated password may have `$(` too.
fn is_command(text: &str) -> bool {
    let inside = text.strip_prefix('(').and_then(|rest| rest.split_once(')'));
    inside.is_some_and(|(words, _)| {
        words.contains(' ') || (words.len() > 1 && words.bytes().all(|byte| byte.is_ascii_lowercase()))
    })
}

/// What follows a `$`. The name is empty if that is no reference.
struct Reference<'a> {
    name: &'a str,
    form: Form<'a>,
    rest: &'a str,
}

#[derive(Clone, Copy)]
enum Form<'a> {
    Bare,
    Braced,
    /// `${NAME-word}`, `${NAME+word}` or `${NAME?word}`. After a colon, an empty value counts as none.
    Choice {
        sign: char,
        word: &'a str,
        unless_empty: bool,
    },
}

fn reference(text: &str) -> Reference<'_> {
    let name_in =
        |text: &str| text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len());
    let Some(inside) = text.strip_prefix('{') else {
        let (name, rest) = text.split_at(name_in(text));
        return Reference { name, form: Form::Bare, rest };
    };
    let (name, after) = inside.split_at(name_in(inside));
    let mut open = 0_usize;
    let closes = |c: char| {
        open += usize::from(c == '{');
        c == '}' && open.checked_sub(1).map(|fewer| open = fewer).is_none()
    };
    let mut choice = after.strip_prefix(':').unwrap_or(after).chars();
    let sign = choice.next().filter(|sign| "-+?".contains(*sign));
    let found = match sign {
        Some(sign) => choice
            .as_str()
            .split_once(closes)
            .map(|(word, rest)| (Form::Choice { sign, word, unless_empty: after.starts_with(':') }, rest)),
        None => after.strip_prefix('}').map(|rest| (Form::Braced, rest)),
    };
    match found.filter(|_| is_name(name)) {
        Some((form, rest)) => Reference { name, form, rest },
        None => Reference { name: "", form: Form::Bare, rest: text },
    }
}
