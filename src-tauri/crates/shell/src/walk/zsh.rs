//! zsh's builtins. Many evaluate an argument as arithmetic, where `path[$(cmd)]` runs `cmd`. So only
//! the forms that are listed here are readable.

use super::Walker;
use super::arithmetic::NOT_NUMBERS;
use super::builtin::Options;
use super::hazard::CHANGES_THE_SHELL;
use super::value::is_one_word;
use crate::{Piece, Span, Word};

#[derive(PartialEq, Eq)]
enum Builtin {
    /// It evaluates no argument, and changes nothing that the reader follows.
    Inert,
    /// The rest of the walk knows what it does.
    Followed,
    /// Its arguments are arithmetic.
    Counts,
    Unread,
}

fn builtin(name: &str) -> Option<Builtin> {
    Some(match name {
        ":" | "bg" | "disown" | "echo" | "false" | "fg" | "jobs" | "kill" | "limit" | "log" | "pwd"
        | "rehash" | "suspend" | "times" | "true" | "ttyctl" | "type" | "ulimit" | "umask" | "unalias"
        | "unlimit" | "whence" | "where" | "which" => Builtin::Inert,
        "." | "[" | "alias" | "builtin" | "cd" | "chdir" | "command" | "declare" | "dirs" | "eval"
        | "exec" | "export" | "getopts" | "hash" | "let" | "local" | "popd" | "print" | "printf"
        | "pushd" | "read" | "readonly" | "set" | "source" | "test" | "trap" | "typeset" | "unset"
        | "wait" => Builtin::Followed,
        "break" | "bye" | "continue" | "exit" | "history" | "logout" | "return" | "shift" => Builtin::Counts,
        "-" | "autoload" | "bindkey" | "compadd" | "comparguments" | "compcall" | "compctl"
        | "compdescribe" | "compfiles" | "compgroups" | "compquote" | "compset" | "comptags" | "comptry"
        | "compvalues" | "disable" | "echotc" | "echoti" | "emulate" | "enable" | "fc" | "float"
        | "functions" | "getln" | "integer" | "noglob" | "private" | "pushln" | "r" | "sched" | "setopt"
        | "unfunction" | "unhash" | "unsetopt" | "vared" | "zcompile" | "zformat" | "zle" | "zmodload"
        | "zparseopts" | "zregexparse" | "zstyle" => Builtin::Unread,
        _ => return None,
    })
}

/// Whether zsh needs any check of this name that other shells do not.
pub fn is_checked(name: &str) -> bool {
    builtin(name).is_some_and(|builtin| builtin != Builtin::Inert)
}

impl Walker<'_> {
    pub fn check_zsh_builtin(&mut self, name: &str, arguments: &[Word], span: &Span) {
        let fault = match (builtin(name), name) {
            (Some(Builtin::Unread), _) => Some(CHANGES_THE_SHELL),
            (Some(Builtin::Counts), _) => {
                (!arguments.iter().all(|word| self.is_numeric_word(word))).then_some(NOT_NUMBERS)
            }
            (_, "printf") => (!self.formats_only_numbers(arguments)).then_some(NOT_NUMBERS),
            (_, "print") => {
                let options = Options::read(arguments, "");
                (options.open_ended || !options.only("lnNr")).then_some(CHANGES_THE_SHELL)
            }
            (_, "exec") => {
                self.execs_inside(arguments).then_some("an `exec` of anything but a plain program")
            }
            _ => None,
        };
        if let Some(why) = fault {
            self.flag(span, why);
        }
    }

    /// To other shells, what follows `exec` is always a program.
    fn execs_inside(&self, arguments: &[Word]) -> bool {
        let options = Options::read(arguments, "");
        options.open_ended
            || !options.letters.is_empty()
            || options.operands.first().is_some_and(|program| {
                program.text().is_none_or(|name| is_checked(name) || self.state.functions.contains_key(name))
            })
    }

    /// Whether each value that `printf` would evaluate is a number.
    fn formats_only_numbers(&self, arguments: &[Word]) -> bool {
        let options = Options::read(arguments, "v");
        // zsh takes an option that it does not know for the format.
        let operands = if options.only("v") { options.operands } else { arguments };
        let Some((format, values)) = operands.split_first() else { return true };
        let Some(conversions) = format.text().and_then(conversions) else {
            return values.is_empty() && is_one_word(&format.pieces);
        };
        if !conversions.contains(&Conversion::Number) {
            return true;
        }
        let mut in_step = true;
        values.iter().zip(conversions.iter().cycle()).all(|(value, conversion)| {
            in_step &= is_one_word(&value.pieces);
            (in_step && *conversion == Conversion::Text) || self.is_numeric_word(value) || is_decimal(value)
        })
    }
}

fn is_decimal(word: &Word) -> bool {
    let digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit() || b".-".contains(&byte));
    matches!(word.pieces.as_slice(), [Piece::Text(text)] if digits(text))
}

#[derive(PartialEq, Eq)]
enum Conversion {
    Text,
    Number,
}

/// What a format does with each value in turn. `None` if it has anything but the usual conversions.
fn conversions(format: &str) -> Option<Vec<Conversion>> {
    // Escapes are replaced first, and these may come to a `%`.
    if format.contains("\\%") || ((format.contains("\\u") || format.contains("\\U")) && format.contains("25"))
    {
        return None;
    }
    let mut conversions = Vec::new();
    let mut chars = format.chars();
    while chars.any(|char| char == '%') {
        loop {
            match chars.next()? {
                '%' => break,
                '0'..='9' | '-' | '+' | ' ' | '#' | '.' | '\'' | 'l' => {}
                '*' => conversions.push(Conversion::Number),
                letter => {
                    conversions.push(match letter {
                        's' | 'b' | 'q' | 'c' => Conversion::Text,
                        'd' | 'i' | 'o' | 'u' | 'x' | 'X' | 'e' | 'E' | 'f' | 'g' | 'G' => Conversion::Number,
                        _ => return None,
                    });
                    break;
                }
            }
        }
    }
    Some(conversions)
}
