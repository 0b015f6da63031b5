//! Builds the words that one written word comes to: field splitting, and finding the globs.

use super::value::{append, cut_from, is_one_word, made_from, source_of};
use crate::syntax::Quoting;
use crate::{Limit, MAX_WORDS, Piece, Source, Unknown};

pub const BLANKS: &str = " \t\n";
/// The longest `[..]` that is read as a glob. A longer one is an unknown value.
const MAX_BRACKET_LENGTH: usize = 256;
/// After this many expansions that may all be empty, the word is taken to be empty so far.
const MAX_EMPTY_RUN: usize = 16;

/// Of one word: as many expansions or wildcards as a line may have, with text between them.
const MAX_PIECES: usize = 2 * MAX_WORDS + 1;

/// What becomes of unquoted expansions.
#[derive(Clone)]
pub enum Splitting {
    /// As in an assignment: there is one word, and no glob.
    None,
    /// As in `${x%pattern}`: there is one word, with globs.
    Pattern,
    /// At these characters of `IFS`.
    At(String),
    /// `IFS` is not known.
    Unknown,
}

impl Splitting {
    pub fn at_blanks() -> Self {
        Self::At(BLANKS.to_owned())
    }

    pub fn only_at_blanks(&self) -> bool {
        matches!(self, Self::At(separators) if separators.chars().all(|char| BLANKS.contains(char)))
    }
}

enum Stretch {
    /// Text in which wildcards are live.
    Live(String),
    Fixed(Piece),
}

pub struct Fields {
    pub splitting: Splitting,
    done: Vec<Vec<Piece>>,
    /// `None` until something makes a word, if only an empty one.
    open: Option<Vec<Stretch>>,
    /// zsh may take some of it for `=program`.
    pub names_program: bool,
    blurred: bool,
    /// A value has been cut, if only of a blank at its end.
    split: bool,
}

impl Fields {
    pub fn new(splitting: Splitting) -> Self {
        Self { splitting, done: Vec::new(), open: None, names_program: false, blurred: false, split: false }
    }

    pub fn splits(&self) -> bool {
        !matches!(self.splitting, Splitting::None | Splitting::Pattern)
    }

    /// Gives up on the word: only the variables that went into it are kept.
    pub fn blur(&mut self) {
        self.blurred = true;
    }

    pub fn is_split(&self) -> bool {
        self.split
    }

    /// Whether what comes next may be the start of a word or, `in_value`, follow a `:`.
    pub fn may_start(&self, in_value: bool) -> bool {
        for stretch in self.open.iter().flatten().rev().take(MAX_EMPTY_RUN) {
            match stretch {
                Stretch::Live(text) | Stretch::Fixed(Piece::Text(text) | Piece::Glob(text))
                    if text.is_empty() => {}
                Stretch::Live(text) | Stretch::Fixed(Piece::Text(text) | Piece::Glob(text)) => {
                    return in_value && text.ends_with(':');
                }
                Stretch::Fixed(Piece::Unknown(Unknown { source: Source::Number(_), .. })) => return false,
                Stretch::Fixed(Piece::Unknown(unknown)) if unknown.splits || in_value => return true,
                Stretch::Fixed(Piece::Unknown(_)) => {}
            }
        }
        true
    }

    /// Adds text as it was written, which is never split.
    pub fn written(&mut self, text: &str, quoting: Quoting) {
        let open = self.open.get_or_insert_default();
        match (open.last_mut(), quoting) {
            (Some(Stretch::Live(last)), Quoting::Bare) => last.push_str(text),
            (_, Quoting::Bare) if !matches!(self.splitting, Splitting::None) => {
                open.push(Stretch::Live(text.to_owned()))
            }
            _ => open.push(Stretch::Fixed(Piece::Text(text.to_owned()))),
        }
    }

    pub fn unknown(&mut self, source: Source, quoting: Quoting) {
        let splits = quoting == Quoting::Bare && self.splits();
        // Cut at other characters, `./etc` could become `/etc`.
        let source = if splits && !self.splitting.only_at_blanks() { cut_from(source) } else { source };
        self.open.get_or_insert_default().push(Stretch::Fixed(Piece::Unknown(Unknown { source, splits })));
    }

    /// Adds `"$@"` when the number of items is unknown.
    pub fn unknown_words(&mut self, source: Source) {
        let piece = Piece::Unknown(Unknown { source, splits: self.splits() });
        self.open.get_or_insert_default().push(Stretch::Fixed(piece));
    }

    /// Adds the result of an expansion.
    pub fn expanded(&mut self, pieces: &[Piece], quoting: Quoting) {
        if quoting == Quoting::Quoted {
            self.open.get_or_insert_default();
        }
        for piece in pieces {
            match piece {
                Piece::Text(text) | Piece::Glob(text) => self.expanded_text(text, quoting),
                Piece::Unknown(unknown) => self.unknown(unknown.source.clone(), quoting),
            }
        }
    }

    /// Adds an unquoted value as zsh does: it is neither split nor globbed, but makes no word if it is
    /// empty. What is not known is still said to split, which covers that and keeps the readings alike.
    pub fn whole(&mut self, pieces: &[Piece]) {
        for piece in pieces {
            match piece {
                Piece::Text(text) | Piece::Glob(text) => self.written(text, Quoting::Quoted),
                Piece::Unknown(unknown) => self.unknown(unknown.source.clone(), Quoting::Bare),
            }
        }
    }

    pub fn expanded_text(&mut self, text: &str, quoting: Quoting) {
        let separators = match (&self.splitting, quoting) {
            (Splitting::None, _) | (_, Quoting::Quoted) => return self.written(text, quoting),
            (Splitting::Pattern, Quoting::Bare) => Some(""),
            (Splitting::At(separators), Quoting::Bare) => Some(separators.as_str()),
            (Splitting::Unknown, Quoting::Bare) => None,
        };
        // Other separators make empty fields, in ways that differ between shells.
        let separators = separators.filter(|separators| {
            separators.len() <= 16
                && !text.contains(|char| separators.contains(char) && !BLANKS.contains(char))
        });
        let Some(separators) = separators.map(str::to_owned) else {
            return self.unknown(Source::Other(Vec::new()), quoting);
        };
        for (index, field) in text.split(|char| separators.contains(char)).enumerate() {
            if index > 0 {
                self.end_word();
            }
            if !field.is_empty() {
                self.written(field, quoting);
            }
        }
    }

    pub fn end_word(&mut self) {
        self.split = true;
        // Past the limit, `finish` fails.
        if let Some(stretches) = self.open.take().filter(|_| self.done.len() <= MAX_WORDS) {
            self.done.push(find_globs(stretches, self.splits()));
        }
    }

    pub fn finish(mut self) -> Result<Vec<Vec<Piece>>, Limit> {
        self.end_word();
        if self.done.len() > MAX_WORDS || self.done.iter().any(|pieces| pieces.len() > MAX_PIECES) {
            return Err(Limit::Words);
        }
        if !self.blurred {
            return Ok(self.done);
        }
        let source = made_from(self.done.iter().map(|pieces| source_of(pieces)));
        Ok(vec![vec![Piece::Unknown(Unknown { source, splits: self.splits() })]])
    }
}

fn find_globs(stretches: Vec<Stretch>, splits: bool) -> Vec<Piece> {
    let may_close = |stretch: &Stretch| match stretch {
        Stretch::Live(text) => text.contains(']'),
        Stretch::Fixed(piece) => matches!(piece, Piece::Unknown(Unknown { splits: true, .. })),
    };
    let last_closer = stretches.iter().rposition(may_close);
    let mut pieces = Vec::new();
    let (mut escapes, mut unclear_bracket) = (false, false);
    for (index, stretch) in stretches.into_iter().enumerate() {
        let text = match stretch {
            Stretch::Live(text) if text.contains(['*', '?', '[', '\\']) => text,
            Stretch::Live(text) => {
                append(&mut pieces, Piece::Text(text));
                continue;
            }
            Stretch::Fixed(piece) => {
                append(&mut pieces, piece);
                continue;
            }
        };
        escapes |= text.contains('\\');
        let closes_later = last_closer.is_some_and(|last| last > index);
        let after_last_closer = text.rfind(']').map_or(text.len(), |at| text.len() - at);
        let mut rest = text.as_str();
        while let Some((plain, wild)) = rest.find(['*', '?', '[']).map(|at| rest.split_at(at)) {
            if pieces.len() > MAX_PIECES {
                return pieces;
            }
            append(&mut pieces, Piece::Text(plain.to_owned()));
            let bracket = if wild.starts_with('[') { bracket_length(wild) } else { Some(1) };
            let (taken, after) = wild.split_at(bracket.unwrap_or(1));
            // In `[a"b"]` the quoted text is part of the glob.
            unclear_bracket |= bracket.is_none()
                && (closes_later || (wild.len() > after_last_closer && !wild.starts_with("[]")));
            let piece =
                if bracket.is_some() { Piece::Glob(taken.to_owned()) } else { Piece::Text(taken.to_owned()) };
            append(&mut pieces, piece);
            rest = after;
        }
        append(&mut pieces, Piece::Text(rest.to_owned()));
    }
    // A backslash that came out of a variable escapes, but only in a word that is a glob.
    if unclear_bracket || (escapes && (!splits || !is_one_word(&pieces))) {
        return vec![Piece::Unknown(Unknown { source: made_from([source_of(&pieces)]), splits })];
    }
    pieces
}

/// The length of the `[..]` that `text` starts with.
fn bracket_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let first = 1 + usize::from(matches!(bytes.get(1), Some(b'!' | b'^')));
    let (mut at, mut in_class) = (first, false);
    while at < MAX_BRACKET_LENGTH {
        match (bytes.get(at)?, bytes.get(at + 1)) {
            (b'/', _) => return None,
            (b'[', Some(b':' | b'.' | b'=')) => in_class = true,
            (b']', _) if in_class => in_class = false,
            (b']', _) if at > first => return Some(at + 1),
            _ => {}
        }
        at += 1;
    }
    None
}
