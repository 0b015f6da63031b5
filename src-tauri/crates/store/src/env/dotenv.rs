//! Reads a .env file. `${NAME}` and `$NAME` stand for another variable of the same file, and otherwise
//! stay as written. The dotenv crates would fill them in from our own environment, or with nothing,
//! which corrupts a password that has a `$`.

use std::collections::BTreeMap;
use std::path::Path;

use super::{MAX_VALUE_KIB, is_name};
use crate::{Error, Secret};

/// Stands for a `$` that names no variable, until the references are filled in. No value may hold it.
const DOLLAR: char = '\0';
const MAX_REFERENCE_DEPTH: usize = 32;

/// One `NAME=value`.
struct Definition<'a> {
    name: &'a str,
    line: usize,
    text: String,
}

/// The values in `text` by name. Of two with one name the later counts, as in a shell. Errors call
/// the file `path`, and quote none of it.
pub fn parse_dotenv(text: &str, path: &Path) -> Result<BTreeMap<String, Secret>, Error> {
    let definitions = definitions(text, path)?;
    let mut file =
        File { places: BTreeMap::new(), values: vec![None; definitions.len()], definitions: &definitions };
    for (place, definition) in definitions.iter().enumerate() {
        file.places.entry(definition.name).or_default().push(place);
    }
    let mut values = BTreeMap::new();
    for (place, Definition { name, line, .. }) in definitions.iter().enumerate() {
        let value = file.value(place, 0).map_err(|problem| Error::broken(path, *line, problem))?;
        values.insert((*name).to_owned(), Secret::new(value.replace(DOLLAR, "$")));
    }
    Ok(values)
}

fn definitions<'a>(text: &'a str, path: &Path) -> Result<Vec<Definition<'a>>, Error> {
    let mut found = Vec::new();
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
        let (name, written) = line.split_once('=').ok_or_else(|| broken("this is not NAME=value"))?;
        let name = match name.trim_end().split_once(char::is_whitespace) {
            Some((word, name)) if word.eq_ignore_ascii_case("export") => name.trim_start(),
            _ => name.trim_end(),
        };
        if !is_name(name) {
            return Err(broken("a name has only letters, digits and `_`, and does not start with a digit"));
        }
        let text = unquoted(written, lines.by_ref().map(|(line, _)| line)).map_err(broken)?;
        found.push(Definition { name, line: number, text });
    }
    Ok(found)
}

fn unquoted<'a>(
    written: &'a str,
    later_lines: impl Iterator<Item = &'a str>,
) -> Result<String, &'static str> {
    let mut chars = written.trim_start().chars();
    match chars.next() {
        Some(quote @ ('"' | '\'' | '`')) => quoted(quote, std::iter::once(chars.as_str()).chain(later_lines)),
        Some('“' | '”' | '‘' | '’') => Err("the value starts with a curly quote; use a straight one"),
        _ => {
            let before_comment = [" #", "\t#"]
                .iter()
                .fold(written, |text, mark| text.split_once(mark).map_or(text, |(value, _)| value));
            Ok(before_comment.trim().replace("\\$", &DOLLAR.to_string()))
        }
    }
}

fn quoted<'a>(quote: char, lines: impl Iterator<Item = &'a str>) -> Result<String, &'static str> {
    let mut value = String::new();
    for line in lines {
        let mut chars = line.chars();
        while let Some(c) = chars.next() {
            if c == quote {
                let rest = chars.as_str().trim_start();
                let ends = rest.is_empty() || rest.starts_with('#');
                return if ends { Ok(value) } else { Err("there is more text after the closing quote") };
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
    values: Vec<Option<String>>,
}

impl File<'_> {
    fn value(&mut self, place: usize, depth: usize) -> Result<String, String> {
        if let Some(Some(known)) = self.values.get(place) {
            return Ok(known.clone());
        }
        if depth > MAX_REFERENCE_DEPTH {
            return Err("its value refers to variables that refer back to it".to_owned());
        }
        let text = self.definitions.get(place).map_or("", |definition| &definition.text);
        let value = self.filled(text, place, depth)?;
        self.values.get_mut(place).into_iter().for_each(|slot| *slot = Some(value.clone()));
        Ok(value)
    }

    /// `text`, which is in the definition at `place`, with its references filled in.
    fn filled(&mut self, mut text: &str, place: usize, depth: usize) -> Result<String, String> {
        let mut value = String::new();
        while let Some((before, after)) = text.split_once('$') {
            value.push_str(before);
            let (name, default, rest) = reference(after);
            let named = self.meant(name, place).map(|other| self.value(other, depth + 1)).transpose()?;
            match (named, default) {
                (Some(named), default) if !named.is_empty() || default.is_none() => value.push_str(&named),
                (_, Some(default)) if depth < MAX_REFERENCE_DEPTH => {
                    value.push_str(&self.filled(default, place, depth + 1)?)
                }
                _ => {
                    value.push('$');
                    text = after;
                    continue;
                }
            }
            text = rest;
            if value.len() > MAX_VALUE_KIB << 10 {
                return Err(format!("its value grows past the limit of {MAX_VALUE_KIB} KiB"));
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

/// The name and the default in `NAME`, `{NAME}` or `{NAME:-default}`, and the text after it.
fn reference(text: &str) -> (&str, Option<&str>, &str) {
    let name_in =
        |text: &str| text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len());
    let Some(inside) = text.strip_prefix('{') else {
        let (name, rest) = text.split_at(name_in(text));
        return (name, None, rest);
    };
    let (name, after) = inside.split_at(name_in(inside));
    let mut open = 0_usize;
    let closes = |c: char| {
        open += usize::from(c == '{');
        c == '}' && open.checked_sub(1).map(|fewer| open = fewer).is_none()
    };
    match (after.strip_prefix('}'), after.strip_prefix(":-").and_then(|rest| rest.split_once(closes))) {
        (Some(rest), _) => (name, None, rest),
        (None, Some((default, rest))) if is_name(name) => (name, Some(default), rest),
        _ => ("", None, text),
    }
}
