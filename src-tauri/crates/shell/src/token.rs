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
    Heredoc,
}
