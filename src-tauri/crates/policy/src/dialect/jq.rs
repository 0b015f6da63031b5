//! jq and yq filters, which can print the environment and load other files.

const REACHES_OUT: &[&str] =
    &["env", "ENV", "strenv", "envsubst", "import", "include", "modulemeta", "eval", "system", "strload"];

pub(crate) fn only_filters(filter: &str) -> bool {
    !names(filter).iter().any(|name| REACHES_OUT.contains(&name.as_str()) || name.starts_with("load"))
}

pub(crate) fn uses_environment(filter: &str) -> bool {
    names(filter).iter().any(|name| ["env", "ENV", "strenv", "envsubst"].contains(&name.as_str()))
}

/// yq needs no space between two of its words, as in `true andenv(A)`.
pub(crate) fn yq_only_filters(filter: &str) -> bool {
    !names(filter).iter().any(|name| REACHES_OUT.iter().chain(&["load"]).any(|word| name.contains(word)))
}

/// The names of the functions and variables that it uses. `.env` is a field, and the `env` of `{env: 1}` a key.
fn names(filter: &str) -> Vec<String> {
    let stripped = without_strings(filter);
    let code = stripped.as_deref().unwrap_or(filter);
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '.';
    let (mut names, mut open, mut before) = (Vec::new(), Vec::new(), None);
    for piece in code.split_inclusive(|c| !is_in_word(c)) {
        let word = piece.trim_end_matches(|c| !is_in_word(c));
        let after = piece.chars().last().filter(|c| !is_in_word(*c));
        let is_key = open.last() == Some(&'{')
            && matches!(before, Some('{' | ','))
            && (after == Some(':') || (word == "include" && matches!(after, Some(',' | '}'))));
        // A bracket in a string could hide the slice `.[0, env:1]`.
        let may_be_slice = stripped.is_none() && before == Some(',');
        let name = word.trim_start_matches(|c: char| c.is_ascii_digit());
        names.extend(name.split('.').next().filter(|_| !is_key || may_be_slice).map(str::to_owned));
        match after {
            Some(bracket @ ('{' | '[' | '(')) => open.push(bracket),
            Some('}' | ']' | ')') => drop(open.pop()),
            _ => {}
        }
        before = after.filter(|c| !c.is_whitespace()).or(before.filter(|_| word.is_empty()));
    }
    names
}

/// `None` where code could pass for a string: in an interpolation, after a comment, or after a
/// quote that yq takes as part of a name.
fn without_strings(filter: &str) -> Option<String> {
    if filter.contains("\\(") {
        return None;
    }
    let (mut code, mut rest) = (String::new(), filter.chars());
    while let Some(c) = rest.next() {
        match c {
            '"' if code.is_empty() || code.ends_with([' ', '(', '[', '{', ',', '=', '|', ':']) => loop {
                match rest.next()? {
                    '"' => break,
                    '\\' => drop(rest.next()),
                    _ => {}
                }
            },
            '"' | '#' => return None,
            c => code.push(c),
        }
    }
    Some(code)
}
