//! Turns words into shell text that bash and zsh read back as exactly those words.
//!
//! `shell_words::quote` leaves braces, `!` and keywords bare, so what was judged would not be what runs.

use std::borrow::Cow;

const KEYWORDS: &[&str] = &[
    "case", "coproc", "do", "done", "elif", "else", "esac", "fi", "for", "function", "if", "in", "select",
    "then", "time", "until", "while",
];

pub(crate) fn quote(word: &str) -> Cow<'_, str> {
    let plain = |c: char| c.is_ascii_alphanumeric() || "_-./:,+@=".contains(c);
    // zsh reads `=ls` as the path of `ls`.
    if !word.is_empty() && !word.starts_with('=') && word.chars().all(plain) {
        Cow::Borrowed(word)
    } else {
        Cow::Owned(single_quoted(word))
    }
}

fn single_quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// The line that runs the program `words[0]` with the other words as its arguments.
pub(crate) fn join(words: &[String]) -> String {
    let quoted = words.iter().enumerate().map(|(index, word)| {
        let is_syntax = index == 0 && (word.contains('=') || KEYWORDS.contains(&word.as_str()));
        if is_syntax { Cow::Owned(single_quoted(word)) } else { quote(word) }
    });
    quoted.collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bash_reads_back_each_word() {
        let words =
            ["", "a b", "it's", "{a,b}", "~", "$HOME", "*", "!x", "#", "a\nb", "=ls", "`id`", "é", "\\"];
        let line = join(
            &[&["printf", r"%s\0"], &words[..]].concat().into_iter().map(Into::into).collect::<Vec<_>>(),
        );
        let output = std::process::Command::new("bash").args(["-c", &line]).output().unwrap();
        assert_eq!(String::from_utf8(output.stdout).unwrap(), words.join("\0") + "\0");
    }

    #[test]
    fn a_program_is_never_read_as_an_assignment_or_a_keyword() {
        for (words, line) in
            [(["A=1", "b=2"], "'A=1' b=2"), (["time", "ls"], "'time' ls"), (["ls", "-l"], "ls -l")]
        {
            assert_eq!(join(&words.map(Into::into)), line);
        }
    }
}
