//! Reads the calls in a `.rules` file whose arguments are text and lists. Codex writes no other
//! Starlark, and anything else is reported, not guessed at.

use std::iter::Peekable;
use std::str::Chars;

use serde_json::{Map, Value};

const MAX_DEPTH: usize = 8;

pub(super) struct Statement {
    pub(super) function: String,
    pub(super) arguments: Map<String, Value>,
}

/// The statements that could be read, and the line of the first one that could not.
pub(super) fn parse(text: &str) -> (Vec<Statement>, Option<usize>) {
    let mut reader = Reader { rest: text.chars().peekable(), line: 1 };
    let mut statements = Vec::new();
    while reader.peek().is_some() {
        let line = reader.line;
        match reader.statement() {
            Some(statement) => statements.push(statement),
            None => return (statements, Some(line)),
        }
    }
    (statements, None)
}

struct Reader<'a> {
    rest: Peekable<Chars<'a>>,
    line: usize,
}

impl Reader<'_> {
    /// The next character that is neither space nor comment.
    fn peek(&mut self) -> Option<char> {
        loop {
            match *self.rest.peek()? {
                '#' => while self.rest.next_if(|&c| c != '\n').is_some() {},
                c if c.is_whitespace() => self.line += usize::from(self.rest.next() == Some('\n')),
                c => return Some(c),
            }
        }
    }

    fn eat(&mut self, wanted: char) -> bool {
        self.peek() == Some(wanted) && self.rest.next().is_some()
    }

    fn name(&mut self, followed_by: char) -> Option<String> {
        self.peek();
        let name: String =
            std::iter::from_fn(|| self.rest.next_if(|&c| c.is_ascii_alphanumeric() || c == '_')).collect();
        (!name.is_empty() && self.eat(followed_by)).then_some(name)
    }

    fn statement(&mut self) -> Option<Statement> {
        let function = self.name('(')?;
        let arguments = self.items(')', |reader| Some((reader.name('=')?, reader.value(0)?)))?;
        Some(Statement { function, arguments: arguments.into_iter().collect() })
    }

    fn items<T>(&mut self, close: char, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(',') && self.peek() != Some(close) {
                return None;
            }
        }
        Some(items)
    }

    fn value(&mut self, depth: usize) -> Option<Value> {
        self.peek();
        match self.rest.next()? {
            '[' if depth < MAX_DEPTH => self.items(']', |reader| reader.value(depth + 1)).map(Value::Array),
            quote @ ('"' | '\'') => self.text(quote).map(Value::String),
            _ => None,
        }
    }

    fn text(&mut self, quote: char) -> Option<String> {
        let mut text = String::new();
        loop {
            text.push(match self.rest.next().filter(|&c| c != '\n')? {
                c if c == quote => return Some(text),
                '\\' => match self.rest.next()? {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    c @ ('\\' | '"' | '\'') => c,
                    _ => return None,
                },
                c => c,
            });
        }
    }
}
