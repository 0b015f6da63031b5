//! sed scripts, which can run commands (`e`), and read (`r`) and write (`w`) files.

use std::iter::Peekable;
use std::str::Chars;

use crate::catalogue::Role;

type Cursor<'a> = Peekable<Chars<'a>>;

/// The files and shell lines that `script` names. `None` if it cannot be read, or runs the text
/// that it edits.
pub(crate) fn effects(script: &str) -> Option<Vec<(Role, String)>> {
    let (mut rest, mut found) = (script.chars().peekable(), Vec::new());
    while let Some(command) = rest.next() {
        match command {
            '/' => delimited(&mut rest, '/', true)?,
            '\\' => {
                let delimiter = rest.next()?;
                delimited(&mut rest, delimiter, true)?;
            }
            's' | 'y' => {
                let delimiter = rest.next()?;
                delimited(&mut rest, delimiter, command == 's')?;
                delimited(&mut rest, delimiter, false)?;
                while rest.next_if(|c| c.is_ascii_digit() || "gpiImM".contains(*c)).is_some() {}
            }
            'a' | 'i' | 'c' => {
                while let Some(c) = rest.next_if(|c| *c != '\n') {
                    rest.next_if(|_| c == '\\');
                }
            }
            '#' => drop(line(&mut rest)),
            ':' | 'b' | 't' | 'T' => {
                while rest.next_if_eq(&' ').is_some() {}
                while rest.next_if(|c| c.is_alphanumeric() || *c == '_').is_some() {}
            }
            'r' | 'R' => found.push((Role::Read, line(&mut rest))),
            'w' | 'W' => found.push((Role::Write, line(&mut rest))),
            'e' => found.push((Role::Line, Some(line(&mut rest)).filter(|line| !line.is_empty())?)),
            c if c.is_ascii_digit() || c.is_whitespace() || "$,~+!;{}IM=dDgGhHlnNpPqQxzF".contains(c) => {}
            _ => return None,
        }
    }
    Some(found)
}

fn line(rest: &mut Cursor) -> String {
    rest.take_while(|c| *c != '\n').collect::<String>().trim_start().to_owned()
}

/// Skips to the end of a regular expression or a replacement.
fn delimited(rest: &mut Cursor, delimiter: char, has_brackets: bool) -> Option<()> {
    loop {
        match rest.next()? {
            c if c == delimiter => return Some(()),
            '\\' => drop(rest.next()?),
            '[' if has_brackets => bracket(rest)?,
            _ => {}
        }
    }
}

/// In `[..]` the delimiter and the backslash are ordinary characters.
fn bracket(rest: &mut Cursor) -> Option<()> {
    rest.next_if_eq(&'^');
    rest.next_if_eq(&']');
    loop {
        match rest.next()? {
            ']' => return Some(()),
            '[' => {
                if let Some(mark) = rest.next_if(|c| ":.=".contains(*c)) {
                    while rest.next()? != mark || rest.next_if_eq(&']').is_none() {}
                }
            }
            _ => {}
        }
    }
}
