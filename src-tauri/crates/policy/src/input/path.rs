//! Path patterns, and the settings that name folders.

use super::{Checked, all_visible, correct, in_brackets, refuse, unquoted};
use crate::below_home;

pub(super) fn pattern(text: &str, exact: bool) -> Checked {
    any_path(text)?;
    if exact {
        return Ok(());
    }
    if text.starts_with('!') {
        return refuse(
            "starts with `!`, which negates nothing here",
            "add a later rule with the other action",
        );
    }
    if text.split('\\').skip(1).any(|rest| rest.starts_with(char::is_alphanumeric)) && !text.contains(r"\\") {
        return refuse("has a `\\` between its names", "write `/` there");
    }
    let outside_braces = text.split('{').map(|piece| piece.split_once('}').map_or(piece, |(_, after)| after));
    if outside_braces.filter_map(|piece| piece.split_once('*')).any(|(_, rest)| rest.contains(',')) {
        return refuse(
            "is a list, but a pattern is one glob",
            "add each by itself, or put the choices in braces, such as `*.{pem,key}`",
        );
    }
    Ok(())
}

/// A folder, which stands for all that is in it.
pub(super) fn folder(text: &str) -> Checked {
    const HELP: &str = "name each folder in full, such as `~/notes`";
    all_visible(text)?;
    any_path(text)?;
    let folder = text.strip_suffix("/**").unwrap_or(text);
    let all_in = ["/**/*", "/*"].into_iter().find_map(|end| folder.strip_suffix(end));
    match all_in.filter(|folder| !folder.is_empty()) {
        Some(folder) => correct("has a wildcard, but this setting takes a folder", folder),
        None if folder.contains(['*', '?']) => {
            refuse("has a wildcard, but this setting takes a folder", HELP)
        }
        None if folder.contains(r"\ ") => {
            correct("has a `\\`, which only a shell needs", &text.replace(r"\ ", " "))
        }
        None if text.is_empty() => refuse("names no folder", HELP),
        None if [",~", ", ~", ",/", ", /"].iter().any(|gap| folder.contains(gap)) => {
            refuse("is a list of folders", "add each folder by itself")
        }
        None => Ok(()),
    }
}

fn any_path(text: &str) -> Checked {
    unquoted(text)?;
    if let Some(inside) = in_brackets(text) {
        return refuse(
            "is an agent's own way to write a rule, and matches nothing here",
            format!("write the path alone, such as `{inside}`"),
        );
    }
    if text.contains("://") {
        return refuse("is a URL, not a path", "write the path alone, such as `~/notes`");
    }
    if text.starts_with(['$', '~']) && below_home(text).is_none() {
        return refuse(
            "starts with a name that Sayso does not expand",
            "write the path in full or from `~/`, or put `./` before a name in the project",
        );
    }
    Ok(())
}
