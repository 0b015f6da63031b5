//! `$'..'`, whose backslash escapes can spell any program's name.

use std::iter::Peekable;
use std::str::Bytes;

use super::scanner::Scanner;
use crate::TokenKind;

impl Scanner<'_, '_> {
    /// Reads from the opening quote. `None` when the value is not text, or depends on the shell.
    pub fn escape_quoted(&mut self, start: usize) -> Option<String> {
        self.at += 1;
        let inside = self.at;
        while !self.rest().is_empty() && !self.rest().starts_with('\'') {
            if self.take_char() == "\\" {
                self.take_char();
            }
        }
        let text = self.since(inside);
        self.close("'", start);
        self.colour(start..self.at, TokenKind::String);
        if text.contains("\\'") {
            self.flag_for_sh(start);
        }
        unescape(text)
    }
}

fn unescape(text: &str) -> Option<String> {
    let mut value = Vec::with_capacity(text.len());
    let mut bytes = text.bytes().peekable();
    while let Some(byte) = bytes.next() {
        if byte != b'\\' {
            value.push(byte);
            continue;
        }
        if bytes.peek().is_some_and(|digit| (b'0'..b'8').contains(digit)) {
            value.push(u8::try_from(number(&mut bytes, 8, 3)?).ok()?);
            continue;
        }
        let single = match bytes.next()? {
            b'a' => 0x07,
            b'b' => 0x08,
            b'e' | b'E' => 0x1b,
            b'f' => 0x0c,
            b'n' => b'\n',
            b'r' => b'\r',
            b't' => b'\t',
            b'v' => 0x0b,
            b'x' => u8::try_from(number(&mut bytes, 16, 2)?).ok()?,
            letter @ (b'u' | b'U') => {
                let char = char::from_u32(number(&mut bytes, 16, if letter == b'u' { 4 } else { 8 })?)?;
                value.extend(char.encode_utf8(&mut [0; 4]).as_bytes());
                continue;
            }
            same @ (b'\\' | b'\'' | b'"' | b'?') => same,
            // Before anything else bash keeps the backslash and zsh drops it.
            _ => return None,
        };
        value.push(single);
    }
    String::from_utf8(value).ok().filter(|value| !value.contains('\0'))
}

fn number(bytes: &mut Peekable<Bytes>, radix: u32, most_digits: usize) -> Option<u32> {
    std::iter::from_fn(|| {
        char::from(bytes.next_if(|byte| char::from(*byte).is_digit(radix))?).to_digit(radix)
    })
    .take(most_digits)
    .reduce(|number, digit| number * radix + digit)
}
