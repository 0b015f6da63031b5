//! Keeps the start and the end of a command's output, in a fixed amount of memory.

use std::collections::VecDeque;

const HALF_BYTES: usize = 32 << 10;

#[derive(Default)]
pub struct Output {
    start: Vec<u8>,
    end: VecDeque<u8>,
    left_out: usize,
}

impl Output {
    pub fn push(&mut self, chunk: &[u8]) {
        let (start, rest) = chunk.split_at(chunk.len().min(HALF_BYTES - self.start.len()));
        self.start.extend_from_slice(start);
        self.end.extend(rest);
        let excess = self.end.len().saturating_sub(HALF_BYTES);
        self.end.drain(..excess);
        self.left_out += excess;
    }

    pub fn into_text(mut self) -> String {
        if self.left_out > 0 {
            self.start.extend(format!("\n[{} bytes left out]\n", self.left_out).bytes());
        }
        self.start.extend(self.end);
        String::from_utf8_lossy(&self.start).into_owned()
    }
}
