//! The stretches of a line that the popup colours.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    pub span: Span,
    pub kind: TokenKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TokenKind {
    Program,
    Flag,
    String,
    Variable,
    Operator,
    Keyword,
    Comment,
    /// A body, without its delimiters.
    Heredoc,
}

/// Sorts tokens, drops those that overlap an earlier one, and joins neighbours of one kind.
pub(crate) fn in_order(mut tokens: Vec<Token>) -> Vec<Token> {
    tokens.sort_by_key(|token| token.span.start);
    tokens.dedup_by(|next, last| {
        let continues = next.span.start == last.span.end && next.kind == last.kind;
        if continues {
            last.span.end = next.span.end;
        }
        continues || next.span.start < last.span.end
    });
    tokens
}
