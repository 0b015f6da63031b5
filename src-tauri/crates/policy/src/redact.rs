//! Takes what looks like a secret out of text that is about to be stored or sent on.

use std::borrow::Cow;
use std::ops::Range;

const MARK: &str = "[secret]";
const LONGEST_USER: usize = 128;
/// How issuers start their tokens.
const PREFIXES: &[&str] = &[
    "ghp_",
    "gho_",
    "ghu_",
    "ghs_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "sk-",
    "sk_live_",
    "sk_test_",
    "rk_live_",
    "whsec_",
    "xoxb-",
    "xoxp-",
    "xoxa-",
    "xoxs-",
    "xapp-",
    "AKIA",
    "ASIA",
    "AIza",
    "ya29.",
    "npm_",
    "pypi-",
    "hf_",
    "dop_v1_",
    "SG.",
    "eyJ",
];
/// How the names of secrets end, with no `-` or `_`.
const NAMES: &[&str] = &[
    "token",
    "secret",
    "password",
    "passwd",
    "passphrase",
    "pass",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "credential",
    "credentials",
    "authorization",
    "auth",
    "cookie",
    "signature",
    "sig",
];

fn in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-.+".contains(c)
}

fn names_secret(word: &str) -> bool {
    let bare = word.to_ascii_lowercase().replace(['-', '_', '.'], "");
    let whole = |name: &&str| {
        name.len() > 4 || word.to_ascii_lowercase().rsplit(['-', '_', '.']).next() == Some(name)
    };
    NAMES.iter().filter(|name| bare.ends_with(*name)).any(whole)
        || word.ends_with("_KEY")
        || word.ends_with("_PWD")
}

fn is_token(word: &str) -> bool {
    let count = |test: fn(&u8) -> bool| word.bytes().filter(test).count();
    let (digits, upper, lower) =
        (count(u8::is_ascii_digit), count(u8::is_ascii_uppercase), count(u8::is_ascii_lowercase));
    let issued =
        word.len() >= 16 && digits + upper > 0 && PREFIXES.iter().any(|prefix| word.starts_with(prefix));
    // A long name in camel case has few digits and capitals; a random one has many of each.
    issued || (word.len() >= 32 && digits >= 3 && upper * 4 >= word.len() && lower * 4 >= word.len())
}

/// The value that starts at `at`, quoted or not. A reference such as `$TOKEN` is no secret.
fn value(text: &str, at: usize) -> Option<Range<usize>> {
    let rest = text.get(at..)?;
    let quote = rest.chars().next().filter(|c| "'\"".contains(*c));
    let start = at + usize::from(quote.is_some());
    let rest = text.get(start..)?;
    let ends = |c: char| {
        quote.map_or_else(|| c.is_whitespace() || "'\"&;|,)}".contains(c), |quote| c == quote || c == '\n')
    };
    if rest.starts_with(['$', '`', '-', '*']) || rest.starts_with(MARK) {
        return None;
    }
    rest.split(ends).next().filter(|found| !found.is_empty()).map(|found| start..start + found.len())
}

/// The secret in or after the word at `word`.
fn secret_at(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let (name, rest) = (text.get(word.clone())?, text.get(word.end..)?);
    let from = |rest: &str| text.len() - rest.len();
    if is_token(name) {
        return Some(word);
    }
    if name == "-----BEGIN" && rest.get(..40).unwrap_or(rest).contains("PRIVATE KEY") {
        return Some(word.start..rest.find("-----END").map_or(text.len(), |end| word.end + end));
    }
    if let Some(after) = rest.strip_prefix("://") {
        let authority = after.split(|c: char| c == '/' || c.is_whitespace()).next()?;
        let (user, password) = authority.rsplit_once('@')?.0.split_once(':')?;
        let start = from(after) + user.len() + 1;
        return (!password.starts_with('$') && password != MARK).then(|| start..start + password.len());
    }
    if matches!(name, "-u" | "--user") {
        let start = from(rest.strip_prefix([' ', '='])?);
        let login = value(text.get(..text.floor_char_boundary(start + LONGEST_USER))?, start)?;
        let secret = value(text, login.start + text.get(login.clone())?.find(':')? + 1)?;
        return (!text.get(secret.clone())?.bytes().all(|byte| byte.is_ascii_digit())).then_some(secret);
    }
    let spaced = name == "Bearer" || (name.starts_with('-') && names_secret(name));
    let assigned = || {
        rest.trim_start_matches(['"', '\''])
            .strip_prefix(['=', ':'])
            .filter(|after| names_secret(name) && !after.starts_with([':', '=']))
    };
    let after = rest.strip_prefix(' ').filter(|_| spaced).or_else(assigned)?;
    let after = if rest.starts_with('=') { after } else { after.trim_start_matches(' ') };
    let scheme = ["Bearer ", "bearer ", "Basic ", "token ", "Token "]
        .iter()
        .find_map(|scheme| after.strip_prefix(scheme));
    value(text, from(scheme.unwrap_or(after)))
}

/// `text` with whatever looks like a token, a key or a password replaced by `[secret]`.
#[must_use]
pub fn redact(text: &str) -> Cow<'_, str> {
    let (mut clean, mut copied, mut at) = (String::new(), 0, 0);
    while let Some(start) = text.get(at..).and_then(|rest| rest.find(in_word)).map(|offset| at + offset) {
        at = text
            .get(start..)
            .and_then(|rest| rest.find(|c| !in_word(c)))
            .map_or(text.len(), |length| start + length);
        if let Some(secret) = secret_at(text, start..at) {
            clean.extend([text.get(copied..secret.start).unwrap_or_default(), MARK]);
            (copied, at) = (secret.end, secret.end);
        }
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(clean + text.get(copied..).unwrap_or_default()) }
}
