//! How Claude Code matches a `Bash(…)` Deny or Ask against a line.

use std::path::Path;

use sayso_policy::Verdict;
use sayso_shell::{Piece, Start, Written};

use crate::rules::matcher::{Finding, Subject, Wild, base_name, starts_with_words};
use crate::rules::wrappers::look_behind;

const MAX_WRAPPERS: usize = 32;

pub(super) enum Pattern {
    Exact(String),
    /// `git push:*`, in which any other `*` is only a star.
    Prefix(String),
    Wildcard(Vec<Wild>),
}

impl Pattern {
    pub(super) fn new(argument: &str) -> Self {
        let text = argument.replace("\\(", "(").replace("\\)", ")").replace("\\\\", "\\");
        if let Some(prefix) = text.strip_suffix(":*").filter(|prefix| !prefix.is_empty()) {
            return Self::Prefix(single_spaced(prefix));
        }
        let spaced = single_spaced(text.trim());
        let pieces: Vec<Vec<Wild>> = spaced.split("\\*").map(Wild::stars).collect();
        let wild = pieces.join(&Wild::Char('*'));
        if wild.contains(&Wild::AnyText) { Self::Wildcard(wild) } else { Self::Exact(text) }
    }

    fn matches(&self, text: &str) -> bool {
        match self {
            Self::Exact(whole) => text == whole,
            Self::Prefix(prefix) => starts_with_words(text, prefix),
            Self::Wildcard(wild) => {
                let bare = Wild::without_tail(wild).filter(|bare| !bare.contains(&Wild::AnyText));
                Wild::matches(wild, text) || bare.is_some_and(|bare| Wild::matches(bare, text))
            }
        }
    }
}

fn single_spaced(text: &str) -> String {
    let mut chars: Vec<char> = text.chars().map(|c| if c == '\t' { ' ' } else { c }).collect();
    chars.dedup_by(|next, last| (*next, *last) == (' ', ' '));
    chars.into_iter().collect()
}

pub(super) struct CommandRule {
    pub(super) action: Verdict,
    pub(super) original: String,
    pub(super) pattern: Pattern,
}

pub(super) fn find(rules: &[CommandRule], subject: &Subject) -> Option<Finding> {
    let (line, written) = subject.shell.as_ref()?;
    let mut spellings = Spellings::default();
    spellings.add_commands(written, 0);
    spellings.add_resolved(line);
    // An exact rule is tried on the whole line too, and so is any rule if the line has a pipe.
    let mut whole = Spellings { texts: vec![line.trim().to_owned()], ..Spellings::default() };
    whole.add_words(&written.outline, 0);
    let is_piped = written.outline.contains(&"|");
    let hits = rules.iter().filter(|rule| {
        let on_whole = is_piped || matches!(rule.pattern, Pattern::Exact(_));
        let mut texts = spellings.texts.iter().chain(whole.texts.iter().filter(|_| on_whole));
        texts.any(|text| rule.pattern.matches(text))
    });
    let doubt = rules.first().filter(|_| spellings.past_limit).map(|rule| {
        Finding::doubt(
            &rule.original,
            &format!("a command has more than the limit of {MAX_WRAPPERS} wrappers"),
        )
    });
    Finding::strictest(hits.filter_map(|rule| Finding::of(rule.action, &rule.original, None)).chain(doubt))
}

/// The texts that it tries a rule on.
#[derive(Default)]
struct Spellings {
    texts: Vec<String>,
    past_limit: bool,
}

impl Spellings {
    fn add_commands(&mut self, written: &Written, depth: usize) {
        for command in &written.commands {
            let assignments = || command.assignments.iter().copied();
            let texts: Vec<&str> =
                assignments().chain(command.words.iter().map(|word| &*word.text)).collect();
            let unquoted: Vec<&str> =
                assignments().chain(command.words.iter().map(|word| word.unquoted.as_str())).collect();
            if texts.is_empty() {
                self.texts.push(single_spaced(&command.whole));
            }
            if texts != unquoted {
                self.add_words(&texts, depth);
            }
            for line in self.add_words(&unquoted, depth) {
                match sayso_shell::written(&line) {
                    Ok(inner) if !self.past_limit => self.add_commands(&inner, depth + 1),
                    _ => self.past_limit = true,
                }
            }
        }
    }

    /// Gives the lines that a wrapper among them is handed as text.
    fn add_words(&mut self, words: &[&str], depth: usize) -> Vec<String> {
        let inner = look_behind(words);
        self.past_limit |= inner.starts.len() + depth > MAX_WRAPPERS;
        for words in inner.starts.iter().take(MAX_WRAPPERS).filter_map(|&start| words.get(start..)) {
            let (text, program) = (words.join(" "), words.first().copied().unwrap_or_default());
            let folder = program.len() - base_name(program).len();
            self.texts.extend(text.get(folder..).filter(|_| folder > 0).map(single_spaced));
            self.texts.push(single_spaced(&text));
        }
        inner.lines
    }

    /// It knows the variables that the line itself sets, as in `X=push; git $X`.
    fn add_resolved(&mut self, line: &str) {
        if !line.contains('$') {
            return;
        }
        let start = Start {
            home: Path::new("~"),
            folders: &[],
            is_folder: &|_| true,
            prints: &|_| None,
            arguments: &[],
            inherited: &[],
        };
        for command in sayso_shell::read(line, &start).map(|line| line.commands).unwrap_or_default() {
            let text = |piece: &Piece| match piece {
                Piece::Text(text) | Piece::Glob(text) => text.clone(),
                Piece::Unknown(_) => "$".to_owned(),
            };
            let words: Vec<String> =
                command.words.iter().map(|word| word.pieces.iter().map(text).collect()).collect();
            self.add_words(&words.iter().map(String::as_str).collect::<Vec<_>>(), 0);
        }
    }
}
