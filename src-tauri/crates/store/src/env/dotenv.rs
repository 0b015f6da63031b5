//! Reads a .env file. `$NAME` stays as written: expanding it could corrupt a secret, or copy in one
//! of ours. The dotenv crates all expand it, which is why this is not one of them.

use std::collections::BTreeMap;
use std::path::Path;

use super::{EnvVar, is_name};
use crate::{Error, Secret};

/// The variables in `text` by name, all marked secret. Of two with one name the later counts, as in
/// a shell. Errors call the file `path`, and quote none of it.
pub fn parse_dotenv(text: &str, path: &Path) -> Result<Vec<EnvVar>, Error> {
    let mut vars = BTreeMap::new();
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
        let value = value(written, lines.by_ref().map(|(line, _)| line)).map_err(broken)?;
        vars.insert(name, EnvVar { name: name.to_owned(), value: Secret::new(value), secret: true });
    }
    Ok(vars.into_values().collect())
}

fn value<'a>(written: &'a str, later_lines: impl Iterator<Item = &'a str>) -> Result<String, &'static str> {
    let mut chars = written.trim_start().chars();
    match chars.next() {
        Some(quote @ ('"' | '\'' | '`')) => quoted(quote, std::iter::once(chars.as_str()).chain(later_lines)),
        Some('“' | '”' | '‘' | '’') => Err("the value starts with a curly quote; use a straight one"),
        _ => {
            let before_comment = [" #", "\t#"]
                .iter()
                .fold(written, |text, mark| text.split_once(mark).map_or(text, |(value, _)| value));
            Ok(before_comment.trim().to_owned())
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
                value.push(c);
                continue;
            }
            match chars.next() {
                Some('n') => value.push('\n'),
                Some('r') => value.push('\r'),
                Some('t') => value.push('\t'),
                Some(escaped @ ('"' | '\\' | '$' | '`')) => value.push(escaped),
                other => value.extend(std::iter::once('\\').chain(other)),
            }
        }
        value.push('\n');
    }
    Err("this quote is never closed")
}
