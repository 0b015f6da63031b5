//! The ways that programs commonly write a value, for everything that masks one.

use percent_encoding::percent_decode_str;

use super::value::{has_random_run, is_maskable, secrets_inside};
use crate::visible;

/// Shorter lines of a many-line secret, such as a lone `}`, give nothing away.
const MIN_LINE_BYTES: usize = 16;

const END_BYTES: usize = 12;
/// What URL encoders leave as it is, besides letters and digits.
const KEPT_IN_URLS: [&str; 7] = [
    "-._~",                 // RFC 3986
    "-._~/",                // Python's `quote`
    "-._~$&+=:@",           // Go's `PathEscape`
    "-._~!*'()",            // `encodeURIComponent`
    "-._~!*'();/?:@&=+$,#", // `encodeURI`
    "-._*",                 // HTML forms
    "-._",                  // PHP's `urlencode`
];

/// Each way that `secret`, or a secret inside it, may be written. The longest comes first. There is
/// none for a value that ordinary text would hold by chance.
#[must_use]
pub fn spellings(secret: &str) -> Vec<String> {
    let mut all: Vec<String> = pieces(secret).iter().flat_map(|piece| encodings(piece)).collect();
    all.sort_by(|a, b| b.len().cmp(&a.len()).then_with(|| a.cmp(b)));
    all.dedup();
    all
}

/// `secret` and what is a secret by itself in it: a long line, one key of a list, or a URL's password, also decoded.
pub(super) fn pieces(secret: &str) -> Vec<String> {
    let secret = secret.trim();
    // `-----BEGIN PRIVATE KEY-----` is in every program that reads one.
    let is_telling =
        |line: &&str| line.len() >= MIN_LINE_BYTES && !(line.starts_with("-----") && line.ends_with("-----"));
    let lines = secret.lines().map(str::trim).filter(is_telling);
    // Laravel writes its key as `base64:…`.
    let bare = secret.strip_prefix("base64:");
    // Keys that take turns are kept in one variable, with commas between them.
    let is_key = |item: &&str| has_random_run(item) && !item.contains([' ', '"', '\n']);
    let keys = secret.split(',').map(str::trim).filter(is_key);
    let mut all: Vec<String> =
        [secret].into_iter().chain(lines).chain(bare).chain(keys).map(str::to_owned).collect();
    for inside in secrets_inside(secret) {
        // A key inside JSON is printed with its lines apart.
        all.extend(inside.split("\\n").filter(is_telling).map(str::to_owned));
        all.extend([inside.to_owned(), percent_decode_str(inside).decode_utf8_lossy().into_owned()]);
    }
    all.retain(|piece| is_maskable(piece));
    all.sort();
    all.dedup();
    all
}

/// As it is, with either line end, inside JSON, a URL, HTML or a shell's quotes, and as Sayso shows it.
fn encodings(secret: &str) -> Vec<String> {
    let json = serde_json::Value::from(secret).to_string();
    let json = json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or_default();
    let lines: Vec<&str> = secret.lines().collect();
    let mut all = vec![secret.to_owned(), lines.join("\n"), lines.join("\r\n"), visible(secret).into_owned()];
    for json in [json.to_owned(), ascii_json(json)] {
        all.extend([json.replace('/', "\\/"), json]);
    }
    let escaped = |needs: &dyn Fn(char) -> bool| {
        secret.chars().flat_map(|c| needs(c).then_some('\\').into_iter().chain([c])).collect()
    };
    let html = secret.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    all.extend([
        escaped(&|c| "$`\"\\".contains(c)),
        escaped(&|c| " !\"$&'()*,;<>?[\\]^`{|}".contains(c)),
        secret.replace('\'', "'\\''"),
    ]);
    all.extend([html.replace('\'', "&#x27;"), html.replace('\'', "&#39;"), html]);
    // Test runners shorten a long value to its two ends.
    let ends = [secret.get(..END_BYTES), secret.get(secret.len().saturating_sub(END_BYTES)..)];
    let is_random = |end: &&str| {
        end.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && end.matches(|c: char| c.is_ascii_digit()).count() > 1
            && end.contains(char::is_alphabetic)
    };
    all.extend(
        ends.into_iter()
            .flatten()
            .filter(|_| secret.len() >= 2 * END_BYTES)
            .filter(is_random)
            .map(str::to_owned),
    );
    for kept in KEPT_IN_URLS {
        for digits in [b"0123456789ABCDEF", b"0123456789abcdef"] {
            let url = percent_encoded(secret, kept, digits);
            all.extend([url.replace("%20", "+"), url]);
        }
    }
    all
}

fn ascii_json(json: &str) -> String {
    let mut text = String::new();
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => text.push(byte.into()),
            _ => text.push_str(&format!("\\u{unit:04x}")),
        }
    }
    text
}

fn percent_encoded(secret: &str, kept: &str, digits: &[u8; 16]) -> String {
    let mut text = String::new();
    for byte in secret.bytes() {
        if byte.is_ascii_alphanumeric() || kept.as_bytes().contains(&byte) {
            text.push(byte.into());
        } else {
            let halves = [byte >> 4, byte & 15].into_iter().filter_map(|half| digits.get(usize::from(half)));
            text.push('%');
            text.extend(halves.copied().map(char::from));
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_common_encoders_print_is_a_spelling() {
        for (secret, printed) in [
            ("wJalrXUtn/K7MDENG+bPxRfiCY", "wJalrXUtn/K7MDENG%2BbPxRfiCY"),
            ("plumtree/orchard99", "plumtree%2Forchard99"),
            ("plumtree/orchard99", "plumtree%2forchard99"),
            ("plumtree/orchard99", r"plumtree\/orchard99"),
            ("a b/c!~*", "a%20b/c%21~%2A"),
            ("a b/c!~*", "a+b%2Fc%21~%2A"),
            ("a b/c!~*", "a%20b%2Fc!~*"),
            ("a b/c!~*", "a+b%2Fc%21%7E*"),
            ("a b/c!~*", "a%20b/c!~*"),
            ("caf\u{e9}\"", "caf%C3%A9%22"),
            ("caf\u{e9}\"", "caf\\u00e9\\\""),
            ("one\r\ntwo\r\n", "one\ntwo"),
            ("one\ntwo", "one\r\ntwo"),
        ] {
            assert!(spellings(secret).iter().any(|spelling| spelling == printed), "{printed}");
        }
        assert_eq!(spellings(" hunter2\n"), ["hunter2"]);
        assert!(spellings(" ").is_empty());
    }
}
