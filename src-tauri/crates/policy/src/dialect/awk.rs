//! awk programs, which can run commands, open files and print the environment.
//!
//! Awks disagree on whether a `/` starts a regular expression and on where one ends, so every way to cut the
//! program into words is followed.

use std::collections::HashSet;

/// A regular expression may be scanned from each `/`, so its length and its places are bounded.
const LONGEST: usize = 16 * 1024;
/// The awk of macOS runs the current line for a bare `system`.
const REACHES_OUT: &[&str] = &["system", "ENVIRON", "ARGV", "ARGC", "SYMTAB", "FUNCTAB", "extension"];
/// After these, some awk takes a `/` to start a regular expression.
const KEYWORDS: &str =
    "print printf return else do in case exit getline length BEGIN END delete next break continue";

/// What the last word was.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum After {
    Operator,
    Value,
    /// Either, like the `)` of `(a + b)` or of `if (a)`.
    Unsure,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    at: usize,
    after: After,
    /// In a `print`, how many brackets are open. With none, `>` sends the output to a file.
    printing: Option<u8>,
    /// In a statement with `getline`, where `<` takes the input from a file.
    getting: bool,
}

pub(crate) fn only_prints(program: &str) -> bool {
    let start = Place { at: 0, after: After::Operator, printing: None, getting: false };
    let (mut waiting, mut seen) = (vec![start], HashSet::new());
    while let Some(place) = waiting.pop() {
        if program.len().max(seen.len()).max(waiting.len()) > LONGEST {
            return false;
        }
        if place.at < program.len() && seen.insert(place) {
            let Some(next) = step(program.as_bytes(), place) else { return false };
            waiting.extend(next);
        }
    }
    true
}

/// The places that the word at `place` may lead to: none after an error. `None` if it does more than print.
fn step(program: &[u8], place: Place) -> Option<Vec<Place>> {
    let rest = program.get(place.at..)?;
    let over = |length: usize, after: After| Place { at: place.at + length, after, ..place };
    let run = |test: fn(&u8) -> bool| rest.iter().take_while(|byte| test(byte)).count();
    let new_statement = Place { printing: None, getting: false, ..over(1, After::Operator) };
    let next = match rest {
        [b' ' | b'\t' | b'\r', ..] => over(1, place.after),
        [b'\\', b'\n', ..] => over(2, place.after),
        [b'#', ..] => over(run(|byte| *byte != b'\n'), place.after),
        [b'\n', ..] if place.after == After::Operator || place.printing > Some(0) => over(1, After::Operator),
        [b'\n' | b';' | b'{' | b'}', ..] => new_statement,
        [b'"', ..] => {
            return Some(closing(rest, b'"', false).map(|end| over(end, After::Value)).into_iter().collect());
        }
        [b'/', after @ ..] => {
            let divides = place.after != After::Operator;
            let starts_pattern = place.after != After::Value || after.starts_with(b"=");
            let ends = if starts_pattern { pattern_ends(rest) } else { Vec::new() };
            let patterns = ends.into_iter().map(|end| over(end, After::Unsure));
            return Some(patterns.chain(divides.then(|| over(1, After::Operator))).collect());
        }
        [b'|', b'|', ..] => over(2, After::Operator),
        [b'+', b'+', ..] | [b'-', b'-', ..] => over(2, After::Unsure),
        [b'|' | b'@' | b'\\', ..] => return None,
        [b'>', ..] if place.printing == Some(0) => return None,
        [b'<', ..] if place.getting => return None,
        [b'(', ..] => {
            let deeper = place.printing.map(|open| open.checked_add(1));
            Place { printing: deeper.map_or(Some(None), |open| open.map(Some))?, ..over(1, After::Operator) }
        }
        [b')', ..] => {
            Place { printing: place.printing.map(|open| open.saturating_sub(1)), ..over(1, After::Unsure) }
        }
        [b']' | b'.', ..] => over(1, After::Value),
        [first, ..] if first.is_ascii_alphanumeric() || *first == b'_' => {
            let length = run(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
            let word = str::from_utf8(rest.get(..length)?).ok()?;
            // A name may follow a number with nothing between them.
            let in_number = first.is_ascii_digit() || program.get(..place.at)?.ends_with(b".");
            let is = |name: &str| word == name || (in_number && word.ends_with(name));
            if REACHES_OUT.iter().any(|name| is(name)) {
                return None;
            }
            Place {
                printing: if is("print") || is("printf") { Some(0) } else { place.printing },
                getting: place.getting || is("getline"),
                ..over(length, if KEYWORDS.split(' ').any(is) { After::Unsure } else { After::Value })
            }
        }
        _ => over(1, After::Operator),
    };
    Some(vec![next])
}

/// The lengths that the regular expression at the start of `text` may have. Awks differ on where a bracket in
/// one ends, so past a bracket that is not plain it may end at any `/`.
fn pattern_ends(text: &[u8]) -> Vec<usize> {
    let Some(first) = closing(text, b'/', false) else { return Vec::new() };
    let is_odd = |pair: &[u8]| matches!(pair, b"\\]" | b"[." | b"[=");
    if closing(text, b'/', true) == Some(first) && !text.windows(2).take(first).any(is_odd) {
        return vec![first];
    }
    let line = text.iter().zip(1..).skip(first - 1).take_while(|(byte, _)| **byte != b'\n');
    line.filter(|(byte, _)| **byte == b'/').map(|(_, end)| end).collect()
}

/// The length of the string or regular expression that `text` starts with.
fn closing(text: &[u8], mark: u8, has_brackets: bool) -> Option<usize> {
    let (mut at, mut open) = (1, 0_usize);
    loop {
        at += match text.get(at..)? {
            [] | [b'\n', ..] => return None,
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', ..] => 2,
            [b'[', after @ ..] if has_brackets && (open == 0 || after.starts_with(b":")) => {
                open += 1;
                let first = [&b"^]"[..], b"]"].into_iter().find(|start| after.starts_with(start));
                1 + first.map_or(0, <[u8]>::len)
            }
            [b']', ..] if open > 0 => {
                open -= 1;
                1
            }
            [byte, ..] if *byte == mark && open == 0 => return Some(at + 1),
            _ => 1,
        };
    }
}
