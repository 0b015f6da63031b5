//! Numbers as a person writes them.

#[must_use]
pub fn with_commas(number: usize) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", with_commas(thousands), number % 1000),
    }
}

/// "1 file", "1,200 files".
#[must_use]
pub fn counted(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", with_commas(number), if number == 1 { "" } else { "s" })
}
