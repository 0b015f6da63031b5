//! The builtins that store what they read or compute in variables that they are given by name.

use super::Walker;
use super::builtin::Options;
use super::declare::UNKNOWN_NAME;
use super::value::{Value, is_one_word, made_from, source_of};
use crate::shells::{DASH, ZSH};
use crate::syntax::is_name;
use crate::{Command, Limit, Source, Span, Stdin, Word};

impl Walker<'_> {
    pub fn input(&mut self, builtin: &str, arguments: &[Word], command: &mut Command) -> Result<(), Limit> {
        let span = &command.span.clone();
        let default = |name: &str| Word::known(name, span.clone());
        let from_arguments = || made_from(arguments.iter().map(|word| source_of(&word.pieces)));
        let (options, names, source): (_, Vec<Word>, _) = match builtin {
            "read" => {
                let options = self.read_options(arguments, span);
                let mut names: Vec<Word> = options.values_of('a').chain(options.operands).cloned().collect();
                if names.is_empty() {
                    names.push(default("REPLY"));
                }
                let whole = (names.len() == 1 && !options.has("a")) || self.splitting().only_at_blanks();
                let source = read_source(&command.stdin, &options, whole);
                (options, names, source)
            }
            "mapfile" | "readarray" => {
                let options = Options::read(arguments, "dnOsuCc");
                if options.has("C") {
                    self.flag(span, "a callback that `mapfile` runs");
                }
                let names = vec![options.operands.first().cloned().unwrap_or_else(|| default("MAPFILE"))];
                let source = read_source(&command.stdin, &options, true);
                (options, names, source)
            }
            "getopts" => {
                let mut options = Options::read(arguments, "");
                // Shells differ on whether `getopts -a x` has an option, and so on which word is the name.
                options.open_ended |= options.operands.len() < arguments.len()
                    || options.operands.first().is_some_and(|letters| !is_one_word(&letters.pieces));
                let names = options.operands.get(1).cloned().into_iter().chain([default("OPTARG")]).collect();
                let source = made_from([from_arguments(), self.state.arguments.source()]);
                (options, names, source)
            }
            "wait" => {
                let mut options = Options::read(arguments, "p");
                options.open_ended &=
                    !arguments.iter().flat_map(|word| &word.pieces).all(|it| self.is_numeric_piece(it));
                let names = options.values_of('p').cloned().collect();
                (options, names, from_arguments())
            }
            _ => {
                let mut options = Options::read(arguments, "v");
                // A lone word cannot be both `-v NAME` and a format.
                options.open_ended &= !matches!(arguments, [only] if is_one_word(&only.pieces));
                let mut names: Vec<Word> = options.values_of('v').cloned().collect();
                if let Some((format, values)) = options.operands.split_first()
                    && format.text().is_none_or(has_count_conversion)
                {
                    names.extend(values.iter().filter(|value| value.text().is_none_or(is_name)).cloned());
                }
                (options, names, from_arguments())
            }
        };
        if options.open_ended {
            self.flag(span, UNKNOWN_NAME);
        }
        let fills_array = options.has("a") || matches!(builtin, "mapfile" | "readarray");
        let before = (!names.is_empty()).then(|| self.state.clone());
        for word in &names {
            let Some(name) = self.variable_name(word, span) else { continue };
            let mut value = Value::Vague(source.clone());
            if fills_array && !options.has("O") {
                self.make_array(name, span);
            } else {
                value = self.with_other_items(name, value);
            }
            command.assignments.push(self.assign(name, value, span)?);
        }
        // After an error in its options or its input, a builtin leaves the variable as it was.
        if !options.only(self.plain_letters(builtin))
            || (builtin == "read" && options.operands.is_empty() && self.shell.is(DASH))
        {
            self.merge(before)?;
        } else if !matches!(
            (builtin, &command.stdin),
            ("read" | "mapfile" | "readarray", Stdin::Command(_) | Stdin::Text(_))
        ) {
            self.failed = self.joined(before, self.state.clone())?;
        }
        Ok(())
    }

    fn read_options<'w>(&mut self, arguments: &'w [Word], span: &Span) -> Options<'w> {
        if !self.shell.is(ZSH) {
            return Options::read(arguments, "adinNptu");
        }
        // zsh stops at `-a`, `-i`, `-N` and `-p`, and takes no value after `-n`. It evaluates that of `-t`.
        let options = Options::read(arguments, "adiNptu");
        let is_number =
            |text: &str| !text.is_empty() && text.chars().all(|it| it.is_ascii_digit() || it == '.');
        let counts =
            options.values_of('t').chain(options.values_of('u')).all(|it| it.text().is_some_and(is_number));
        if !counts || !options.letters.chars().all(|it| it.is_ascii_digit() || "adinNprstu".contains(it)) {
            self.flag(span, "options that the `read` of zsh takes differently");
        }
        options
    }

    /// Options with which a builtin that succeeds has surely set its variables.
    fn plain_letters(&self, builtin: &str) -> &'static str {
        match builtin {
            "read" if self.shell.is(DASH) => "r",
            "read" if self.shell.is(ZSH) => "dr",
            "read" => "adr",
            "mapfile" | "readarray" => "dt",
            "printf" if !self.shell.is(DASH) => "v",
            _ => "",
        }
    }
}

/// `whole` is false when a line may be cut at any character.
fn read_source(stdin: &Stdin, options: &Options, whole: bool) -> Source {
    let by_lines = options.values_of('d').all(|delimiter| matches!(delimiter.text(), Some("" | "\n")));
    match stdin {
        Stdin::Command(index) if whole && by_lines => Source::Output(*index),
        Stdin::Text(word) => made_from([source_of(&word.pieces)]),
        _ => Source::Other(Vec::new()),
    }
}

/// `%n` stores a count in the variable that its argument names.
fn has_count_conversion(format: &str) -> bool {
    let after_flags = |rest: &str| {
        rest.trim_start_matches(|char: char| char.is_ascii_digit() || "#'-+ .*hjlLtz".contains(char))
            .starts_with('n')
    };
    format.split('%').skip(1).any(after_flags)
}
