//! What the text of a file shows: whether it has a secret, which, and the same text without them.

use super::name::{is_bundler_login, names_password, names_public, names_public_key};
use super::value::{
    is_a_name, is_also_named, is_common, is_issued, is_maskable, is_no_value, is_only_a_word, is_passphrase,
    is_sample, is_secret_variable, is_short_word, is_variable_name,
};
use super::{names_secret, text};

/// In a file of more variables, their values are not compared with one another.
const MAX_COMPARED: usize = 1000;
const PUBLIC_BLOCKS: &[&str] = &[
    "CERTIFICATE",
    "PUBLIC KEY",
    "PARAMETERS-----",
    "X509 CRL",
    "SIGNATURE-----",
    "AGE ENCRYPTED FILE",
    "PGP MESSAGE",
];

pub(super) fn is_commit(word: &str) -> bool {
    word.len() == 40 && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// `content` without the keys that are made to be seen: those for browsers, and the one that Django marks as insecure.
pub(super) fn without_public_keys(content: &str) -> String {
    let is_public = |line: &&str| {
        let is_for_all = |(name, value)| {
            (names_public(name) || names_public_key(name)) && !is_secret_variable(name, value)
        };
        variable(line).is_some_and(is_for_all)
            || (line.contains("SECRET_KEY") && line.contains("django-insecure-"))
    };
    content.split_inclusive('\n').filter(|line| !is_public(line)).collect()
}

/// The name and the value on a line of an env file.
fn variable(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.split_once('=')?;
    let name = name.trim().trim_start_matches("export ");
    let value = value.split(" #").next()?.trim().trim_matches(['"', '\'']);
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_').then_some((name, value))
}

pub(super) fn is_public(content: &str) -> bool {
    let content = content.trim_start_matches('\u{feff}').trim();
    content.is_empty()
        || content.starts_with("ssh-")
        || (content.contains("-----BEGIN") && PUBLIC_BLOCKS.iter().any(|block| content.contains(block)))
}

/// `content` with a mark in the place of each value that SOPS has encrypted.
fn without_encrypted_values(content: &str) -> String {
    let mut values = content.split("ENC[AES256_GCM,");
    let first = values.next().unwrap_or_default().to_owned();
    values.fold(first, |kept, value| {
        kept + "${ENCRYPTED}" + value.split_once(']').map_or(value, |(_, rest)| rest)
    })
}

/// `content` without checksums such as `sha256-…`, and without SSH's public keys.
fn without_checksums(content: &str) -> String {
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || "+/=".contains(c);
    ["sha256-", "sha384-", "sha512-", "ssh-rsa ", "ssh-ed25519 ", "ecdsa-sha2-nistp256 "].iter().fold(
        content.to_owned(),
        |content, start| {
            let pieces = content.split(start).enumerate();
            pieces
                .map(|(at, piece)| if at == 0 { piece } else { piece.trim_start_matches(is_base64) })
                .collect()
        },
    )
}

/// `content` without its certificates, public keys, checksums, signatures and ciphertext, which look as random as any secret.
pub(super) fn without_public_blocks(content: &str) -> String {
    let content = without_checksums(&without_encrypted_values(content));
    let mut blocks = content.split("-----BEGIN");
    let first = blocks.next().unwrap_or_default().to_owned();
    blocks.fold(first, |kept, block| {
        let is_public =
            block.lines().next().is_some_and(|head| PUBLIC_BLOCKS.iter().any(|kind| head.contains(kind)));
        let after = block.split_once("-----END").and_then(|(_, end)| end.split_once("-----"));
        kept + after.filter(|_| is_public).map_or(block, |(_, rest)| rest)
    })
}

/// Whether a value in a secret's place is more than a sample or a sentence.
pub(super) fn is_real(value: &str) -> bool {
    let foreign = value.chars().filter(|c| !c.is_ascii()).count();
    let is_latin = foreign == 0 || (has_digit(value) && foreign * 3 <= value.chars().count());
    (is_maskable(value) || (is_short_word(value) && value.len() >= 6 && !is_common(value)))
        && !is_sample(value)
        && !is_variable_name(value)
        && (is_passphrase(value)
            || (is_latin && value.matches(' ').count() < 2 && (!value.contains(' ') || has_digit(value))))
}

pub(super) fn is_generated(value: &str) -> bool {
    // `primary-500` is the name of something.
    let is_plain = |piece: &str| {
        piece.bytes().all(|byte| byte.is_ascii_lowercase()) || piece.bytes().all(|byte| byte.is_ascii_digit())
    };
    let is_name = value.contains('-') && value.split('-').all(is_plain);
    !is_name && is_real(value) && value.len() >= 8 && has_digit(value) && !value.contains(' ')
}

fn has_digit(value: &str) -> bool {
    value.contains(|c: char| c.is_ascii_digit())
}

/// `counts` says whether a value in a secret's place is one.
pub(super) fn shows_a_secret(content: &str, counts: &dyn Fn(&str) -> bool) -> bool {
    if content.contains('\0') || content.contains("kind: SealedSecret") {
        return false;
    }
    let content = &without_public_keys(&without_public_blocks(content));
    // A file of one word, such as `master.key`, is that word.
    let alone = content.trim();
    let is_one = !alone.contains([' ', '\n', '=', '{', '/']) && has_digit(alone) && counts(alone);
    let is_key =
        ["PRIVATE KEY", "PuTTY-User-Key", "client-key-data:"].iter().any(|sign| content.contains(sign));
    is_key
        || is_one
        || content.lines().filter_map(named_value).any(counts)
        || text::secrets(content).into_iter().filter_map(|found| content.get(found.range)).any(counts)
}

/// The secrets in a credential file's `content`, for masking.
#[must_use]
pub fn secrets_in(content: &str) -> Vec<&str> {
    let variables: Vec<(&str, &str)> = content.lines().filter_map(variable).collect();
    let is_a_word = |value: &str| {
        let mut own = variables.iter().filter(|(_, own)| *own == value).peekable();
        (own.peek().is_some() && own.all(|(name, _)| is_only_a_word(name, value)))
            || is_a_name(value, variables.iter().copied())
    };
    let of_variable = |line| {
        let (name, value) = variable(line)?;
        (!value.contains("://") && is_secret_variable(name, value)).then_some(value)
    };
    let alone = Some(content.trim()).filter(|word| !word.contains([' ', '\n', '=']));
    let by_line = content.lines().flat_map(|line| [of_variable(line), named_value(line)]).flatten();
    let by_look = text::secrets(content).into_iter().filter_map(|found| content.get(found.range));
    by_line
        .chain(by_look)
        .chain(alone)
        .filter(|value| is_maskable(value) && !is_no_value(value) && !is_variable_name(value))
        .filter(|value| {
            variables.len() > MAX_COMPARED || !variables.iter().any(|(_, own)| is_also_named(value, own))
        })
        .filter(|value| {
            variables.len() > MAX_COMPARED
                || value.contains(|c: char| c.is_ascii_digit())
                || is_issued(value)
                || !is_a_word(value)
        })
        .collect()
}

/// A tool's settings with each secret left blank. `None` if they hold none.
#[must_use]
pub fn without_secrets(content: &str) -> Option<String> {
    let blank = |line: &str| {
        let by_look = text::secrets(line).into_iter().filter_map(|found| line.get(found.range));
        let secrets =
            by_look.chain(named_value(line)).filter(|value| !is_no_value(value) && !is_common(value));
        secrets.fold(line.to_owned(), |line, secret| {
            line.rsplit_once(secret)
                .map_or_else(|| line.clone(), |(before, after)| format!("{before}{after}"))
        })
    };
    let keyless = content.split("-----BEGIN").enumerate().map(|(index, block)| {
        match block.split_once("PRIVATE KEY-----") {
            Some((_, key)) if index > 0 => {
                key.split_once("PRIVATE KEY-----").map_or("", |(_, rest)| rest).to_owned()
            }
            _ if index > 0 => format!("-----BEGIN{block}"),
            _ => block.to_owned(),
        }
    });
    let kept: String = keyless.collect::<String>().split_inclusive('\n').map(blank).collect();
    (kept != content).then_some(kept)
}

/// What follows a secret's name on a line, in whatever syntax: `password: X`, `define('PASSWORD', 'X')`,
/// `<add key="Password" value="X"/>`.
fn named_value(line: &str) -> Option<&str> {
    let line = line.split(" #").next()?;
    let pair = line
        .split_once(['=', ':'])
        .map(|(name, value)| (name, value.trim_matches([' ', '\r', '"', '\'', ','])));
    if let Some((_, value)) = pair.filter(|(name, value)| is_passphrase(value) && names_password(name)) {
        return Some(value);
    }
    let is_syntax = |c: char| c.is_whitespace() || "\"'=:,;<>(){}[]".contains(c);
    let mut words = line.split(is_syntax).filter(|word| !word.is_empty() && *word != "value");
    let name = words.by_ref().find(|word| names_secret(word) || is_bundler_login(word))?;
    let (value, after) = (words.next()?, words.next());
    // With more after it, it is a sentence or a call. An XML tag closes, and Bundler has `user:password`.
    let ends = after.is_none_or(|word| {
        word.starts_with('/') || word == "." || is_bundler_login(name) || name.starts_with("--")
    });
    let is_reference = line.contains("{{") || (line.contains(['$', '%']) && line.contains(['{', '(', '<']));
    let is_name = line.trim_start().starts_with("secretKey:");
    (ends && !is_reference && !is_name && !is_no_value(value)).then_some(value)
}
