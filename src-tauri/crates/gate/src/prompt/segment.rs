//! Cuts an agent's text into stretches to colour, and spells out whatever could hide some of it.

use std::ops::Range;

use sayso_policy::{Part, Verdict, is_hidden, visible};
use sayso_shell::{Token, TokenKind};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::mask::Redactor;

/// Fewer blank lines or columns than these cannot push anything out of sight.
const BLANK_LINES: usize = 3;
const BLANK_COLUMNS: usize = 80;
const TAB_COLUMNS: usize = 8;

/// Its text may hold newlines and tabs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Segment {
    pub text: String,
    pub kind: SegmentKind,
    /// It is in a part that needs approval.
    pub asks: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum SegmentKind {
    Plain,
    Program,
    Flag,
    String,
    Variable,
    Operator,
    Keyword,
    Comment,
    Heredoc,
    /// Stands for what cannot be seen: `<U+202E>`, `<40 blank lines>`, `[secret]`.
    Hidden,
}

impl From<TokenKind> for SegmentKind {
    fn from(kind: TokenKind) -> Self {
        match kind {
            TokenKind::Program => Self::Program,
            TokenKind::Flag => Self::Flag,
            TokenKind::String => Self::String,
            TokenKind::Variable => Self::Variable,
            TokenKind::Operator => Self::Operator,
            TokenKind::Keyword => Self::Keyword,
            TokenKind::Comment => Self::Comment,
            TokenKind::Heredoc => Self::Heredoc,
        }
    }
}

pub(crate) fn command(line: &str, parts: &[Part], mask: &Redactor) -> Vec<Segment> {
    let asking = parts.iter().filter(|part| part.verdict == Verdict::Ask).filter_map(|part| part.span);
    let asking = asking.map(|(start, end)| start..end).collect();
    cut(line, &sayso_shell::highlight(line), asking, mask.in_command(line))
}

pub(super) fn plain(text: &str, mask: &Redactor) -> Vec<Segment> {
    cut(&mask.text(text), &[], Vec::new(), Vec::new())
}

/// Each of `secrets` is a stretch to leave out, with the mark for it.
fn cut(
    text: &str,
    tokens: &[Token],
    mut asking: Vec<Range<usize>>,
    secrets: Vec<(Range<usize>, &str)>,
) -> Vec<Segment> {
    let mut secrets = secrets.into_iter().peekable();
    asking.sort_by_key(|span| span.start);
    let mut asking = asking.into_iter().peekable();
    let mut tokens = tokens.iter().peekable();
    let mut segments = Segments::default();
    let mut at = 0;
    let mut blank_checked_to = 0;
    while let Some(rest) = text.get(at..)
        && let Some(c) = rest.chars().next()
    {
        while tokens.next_if(|token| token.span.end <= at).is_some() {}
        let token = tokens.peek().filter(|token| token.span.start <= at);
        let kind = token.map_or(SegmentKind::Plain, |token| token.kind.into());
        while asking.next_if(|span| span.end <= at).is_some() {}
        let asks = asking.peek().is_some_and(|span| span.start <= at);
        if let Some((secret, mark)) = secrets.next_if(|(secret, _)| secret.start <= at) {
            segments.push(mark, SegmentKind::Hidden, asks);
            at = at.max(secret.end);
            continue;
        }
        if at >= blank_checked_to && is_blank(c) {
            let run = rest.split(|c| !is_blank(c)).next().unwrap_or_default();
            blank_checked_to = at + run.len();
            if segments.push_long_blank(run, asks) {
                at = blank_checked_to;
                continue;
            }
        }
        let mut buffer = [0; 4];
        let letter = c.encode_utf8(&mut buffer);
        if is_hidden(c) {
            segments.push(&visible(letter), SegmentKind::Hidden, asks);
        } else {
            segments.push(letter, kind, asks);
        }
        at += c.len_utf8();
    }
    segments.0
}

fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n')
}

#[derive(Default)]
struct Segments(Vec<Segment>);

impl Segments {
    fn push(&mut self, text: &str, kind: SegmentKind, asks: bool) {
        match self.0.last_mut() {
            Some(last) if last.kind == kind && last.asks == asks => last.text.push_str(text),
            _ => self.0.push(Segment { text: text.to_owned(), kind, asks }),
        }
    }

    /// Pushes a short form of a run of white space, if it is long enough to need one.
    fn push_long_blank(&mut self, run: &str, asks: bool) -> bool {
        let columns = |line: &str| line.len() + line.matches('\t').count() * (TAB_COLUMNS - 1);
        let blank_lines = run.matches('\n').count().saturating_sub(1);
        if blank_lines < BLANK_LINES && run.split('\n').all(|line| columns(line) < BLANK_COLUMNS) {
            return false;
        }
        let mut lines: Vec<Option<&str>> = run.split('\n').map(Some).collect();
        if blank_lines >= BLANK_LINES {
            lines.splice(1..=blank_lines, [None]);
        }
        for (index, line) in lines.into_iter().enumerate() {
            if index > 0 {
                self.push("\n", SegmentKind::Plain, asks);
            }
            match line {
                None => self.push(&format!("<{blank_lines} blank lines>"), SegmentKind::Hidden, asks),
                Some("") => {}
                Some(line) if columns(line) < BLANK_COLUMNS => self.push(line, SegmentKind::Plain, asks),
                Some(line) => self.push(&format!("<{} spaces>", line.len()), SegmentKind::Hidden, asks),
            }
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str) -> String {
        plain(text, &Redactor::default()).into_iter().map(|segment| segment.text).collect()
    }

    #[test]
    fn ordinary_text_is_unchanged() {
        let text = "if a; then\n\tb 'é 漢'\n\n\nfi\n";
        assert_eq!(shown(text), text);
    }

    #[test]
    fn whatever_could_hide_text_is_spelt_out() {
        assert_eq!(shown("a\u{202e}b\u{1b}[2K\r"), "a<U+202E>b<U+001B>[2K<U+000D>");
        assert_eq!(shown(&format!("a{}  b", "\n \t".repeat(41))), "a\n<40 blank lines>\n \t  b");
        assert_eq!(shown(&format!("a{}b", " ".repeat(500))), "a<500 spaces>b");
        assert_eq!(shown(&format!("a{}\nb", "\t".repeat(20))), "a<20 spaces>\nb");
    }

    #[test]
    fn marks_and_colours_overlap_freely() {
        let tokens = [Token { span: 0..2, kind: TokenKind::Program }];
        let segments = cut("ab cd e", &tokens, vec![3..4, 1..5], Vec::new());
        let segments: Vec<_> = segments.iter().map(|s| (s.text.as_str(), s.kind, s.asks)).collect();
        use SegmentKind::{Plain, Program};
        assert_eq!(
            segments,
            [("a", Program, false), ("b", Program, true), (" cd", Plain, true), (" e", Plain, false)]
        );
    }
}
