//! Bash 3.2, which macOS ships, looks for the end of a `$(..)` by counting quotes and parentheses,
//! with no regard for heredocs. Where it would stop elsewhere, a heredoc's text can become code.

/// Whether it would close the substitution, whose inside starts `text`, anywhere but at `end`.
/// If it finds no end at all, that is a syntax error and nothing runs.
pub fn ends_elsewhere(text: &str, end: usize) -> bool {
    // It heeds comments when it expands the word, but not always when it parses it.
    [true, false]
        .into_iter()
        .any(|comments| counted_end(text.as_bytes(), comments).is_some_and(|at| at != end))
}

fn counted_end(text: &[u8], comments: bool) -> Option<usize> {
    let mut closers = vec![b')'];
    let mut before = b' ';
    let mut bytes = text.iter().copied().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match (*closers.last()?, byte) {
            (closer, _) if closer == byte => drop(closers.pop()),
            (b'\'' | b'\n', _) => {}
            (_, b'\\') => drop(bytes.next()),
            (b')', b'#') if comments && before.is_ascii_whitespace() => closers.push(b'\n'),
            (b')', b'\'' | b'"' | b'`') | (b'"', b'`') => closers.push(byte),
            (b')', b'(') => closers.push(b')'),
            (b'"', b'(') if before == b'$' => closers.push(b')'),
            _ => {}
        }
        if closers.is_empty() {
            return Some(at);
        }
        before = byte;
    }
    None
}

#[cfg(test)]
mod tests {
    use super::ends_elsewhere;

    #[test]
    fn only_a_body_that_moves_the_end_counts() {
        for (body, after, moves) in [
            ("Fix it (at last)", "\"", false),
            ("It isn't closed", "\"", false),
            ("say \"a)\" and ')'", "\"", false),
            ("1) `rm x`", "\"", true),
            ("'", "\" ')\"; rm x; #'", true),
            ("# (\n)", "\"", true),
        ] {
            let inside = format!("cat <<'E'\n{body}\nE\n");
            assert_eq!(ends_elsewhere(&format!("{inside}){after}"), inside.len()), moves, "{body}");
        }
    }
}
