//! awk programs, which can run commands, open files and print the environment.

/// Each `print` is scanned to the end of its statement, so length is bounded.
const LONGEST: usize = 16 * 1024;

pub(crate) fn only_prints(program: &str) -> bool {
    const REACHES_OUT: &[&str] = &["ENVIRON", "ARGV", "ARGC", "SYMTAB", "\\\n"];
    let calls = |name: &str| program.split(name).skip(1).any(|after| after.trim_start().starts_with('('));
    // By itself, `getline` takes the next line of the input.
    let opens = program.contains("getline") && program.contains(['<', '|']);
    program.len() <= LONGEST
        && !calls("system")
        && !opens
        && !program.split('@').skip(1).any(loads_or_calls)
        && !REACHES_OUT.iter().any(|word| program.contains(word))
        && !program.match_indices("print").any(|(at, _)| redirects(program.get(at..).unwrap_or_default()))
}

/// Whether the text after an `@` is gawk's `@load "name"` or `@variable(..)`.
fn loads_or_calls(text: &str) -> bool {
    let after_name = text.trim_start().trim_start_matches(|c: char| c.is_alphanumeric() || "_:".contains(c));
    after_name.trim_start().starts_with(['(', '"'])
}

/// Whether the statement at the start of `text` may send its output to a file or a command.
fn redirects(text: &str) -> bool {
    let mut rest = text.chars();
    let mut depth = 0_usize;
    while let Some(c) = rest.next() {
        match c {
            '"' => {
                while let Some(c) = rest.next().filter(|c| *c != '"') {
                    if c == '\\' {
                        rest.next();
                    }
                }
            }
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            '>' | '|' if depth == 0 => return true,
            ';' | '}' => return false,
            // A regular expression or a comment can hide any of the above.
            '/' | '#' => return rest.as_str().contains(['>', '|']),
            _ => {}
        }
    }
    false
}
