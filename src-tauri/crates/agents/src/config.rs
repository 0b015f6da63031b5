//! Reads the agents' own settings files.

use std::path::{Path, PathBuf};

use jsonc_parser::ParseOptions;
use jsonc_parser::errors::ParseError;
use sayso_store::{Error, children, read_text};
use serde_json::{Map, Value};
use toml_edit::{DocumentMut, Item, TableLike};

use crate::AgentError;

/// JSON with comments and trailing commas.
pub(crate) const JSONC: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// With its byte order mark and its line ends, which the person's editor will want to find again.
pub(crate) fn read_exactly(path: &Path) -> Result<Option<String>, AgentError> {
    // This refuses what is not a text file of a sensible size.
    let found = read_text(path)?;
    Ok(found
        .map(|_| std::fs::read_to_string(path))
        .transpose()
        .map_err(|error| Error::reading(path, &error))?)
}

pub(crate) fn read_json(path: &Path) -> Result<Option<Value>, AgentError> {
    read_text(path)?.map(|text| parse_json(&text, path)).transpose()
}

/// Always an object. A blank file is an empty one, as it is to the agents.
pub(crate) fn parse_json(text: &str, path: &Path) -> Result<Value, AgentError> {
    match jsonc_parser::parse_to_serde_value(text, &JSONC).map_err(|error| broken_json(path, &error))? {
        None => Ok(Value::Object(Map::new())),
        Some(object @ Value::Object(_)) => Ok(object),
        Some(_) => Err(AgentError::shape(path, "this is not a JSON object")),
    }
}

pub(crate) fn broken_json(path: &Path, error: &ParseError) -> AgentError {
    broken(path, error.line_display(), &error.kind().to_string())
}

pub(crate) fn read_toml(path: &Path) -> Result<Option<DocumentMut>, AgentError> {
    read_text(path)?.map(|text| parse_toml(&text, path)).transpose()
}

pub(crate) fn parse_toml(text: &str, path: &Path) -> Result<DocumentMut, AgentError> {
    text.parse().map_err(|error: toml_edit::TomlError| {
        let before = text.bytes().take(error.span().map_or(0, |span| span.start));
        broken(path, before.filter(|&byte| byte == b'\n').count() + 1, error.message())
    })
}

/// A TOML list of tables, however it is written.
pub(crate) fn tables(list: Option<&Item>) -> Vec<&dyn TableLike> {
    let headed =
        list.and_then(Item::as_array_of_tables).into_iter().flatten().map(|table| table as &dyn TableLike);
    let inline =
        list.and_then(Item::as_array).into_iter().flatten().filter_map(|item| item.as_inline_table());
    headed.chain(inline.map(|table| table as &dyn TableLike)).collect()
}

/// One text or a list of them.
pub(crate) fn texts<'a>(table: &'a dyn TableLike, key: &str) -> Vec<&'a str> {
    let listed =
        table.get(key).and_then(Item::as_array).into_iter().flatten().filter_map(|item| item.as_str());
    listed.chain(table.get(key).and_then(Item::as_str)).collect()
}

fn broken(path: &Path, line: usize, problem: &str) -> AgentError {
    sayso_store::Error::Broken { path: path.to_owned(), line, problem: problem.to_lowercase() }.into()
}

/// The value at a JSON pointer in a file, if the file can be read and has one.
pub(crate) fn setting(path: &Path, pointer: &str) -> Option<Value> {
    read_json(path).ok()??.pointer_mut(pointer).map(Value::take)
}

/// Of `files`, from the weakest to the strongest, the one whose value counts.
pub(crate) fn strongest(files: &[PathBuf], pointer: &str) -> Option<(PathBuf, Value)> {
    files.iter().rev().find_map(|path| Some((path.clone(), setting(path, pointer)?)))
}

pub(crate) fn is_on(settings: &Value, pointer: &str) -> bool {
    settings.pointer(pointer) == Some(&Value::Bool(true))
}

pub(crate) fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    children(folder).into_iter().filter(|path| path.extension().is_some_and(|end| end == extension)).collect()
}

/// The folders from the top of the git work tree down to `start`, or `start` alone outside one.
pub(crate) fn down_to(start: &Path) -> Vec<&Path> {
    let top = start.ancestors().position(|folder| folder.join(".git").exists());
    let mut folders: Vec<&Path> = start.ancestors().take(top.unwrap_or(0) + 1).collect();
    folders.reverse();
    folders
}
