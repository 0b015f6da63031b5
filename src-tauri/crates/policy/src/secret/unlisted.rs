//! Files that hold credentials under a name that no list has, so that only their content can tell.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::LazyLock;

use url::Url;

use super::content::{is_generated, is_real, shows_a_secret, without_public_keys};
use super::file::{
    DATA_EXTENSIONS, PUBLIC_NAMES, extension, in_package, is_for_tests, is_named_sample, listed,
    without_backup_ending,
};
use super::names_secret;
use super::value::{has_random_run, is_issued, is_mixed, is_sample, is_uuid};
use crate::words::{WordList, fold, is_among};
use crate::{Disk, FileKind};

/// With [`DATA_EXTENSIONS`], the kinds of file that are judged by their content under any name.
const OTHER_DATA_EXTENSIONS: &str =
    "jsonc json5 plist dat hcl config crt cer rsa pk8 local dev prod production staging";
/// These are source files, or hold keys that are made to be shipped.
const NOT_DATA: &str = "makefile dockerfile containerfile gemfile rakefile justfile jenkinsfile google-services.json \
    googleservice-info.plist";
/// A file that is named with these words alone holds a program's settings, such as `db.json` or `config.prod.yaml`.
const SETTINGS_WORDS: &str = "config configs configuration conf settings db database databases connection connections \
    datasource datasources secret secrets credentials creds keys app api my local dev development prod production staging";
/// People keep settings in these languages too.
pub(super) const SETTINGS_LANGUAGES: &str = "py js mjs cjs ts php rb";
/// Words in the name of a file whose keys are made up.
const MADE_UP_WORDS: &str = "test tests spec mock mocks fixture fixtures fake dummy";
/// A larger file is not looked into.
const MAX_BYTES: u64 = 32 * 1024;

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(['.', '-', '_']).filter(|word| !word.is_empty())
}

/// `name` is folded.
pub(super) fn names_settings(name: &str) -> bool {
    static WORDS: LazyLock<WordList> = LazyLock::new(|| WordList::new(SETTINGS_WORDS));
    name.rsplit_once('.').is_some_and(|(stem, ending)| {
        !stem.is_empty()
            && words(stem).all(|word| WORDS.has(word))
            && (is_among(DATA_EXTENSIONS, ending) || is_among(SETTINGS_LANGUAGES, ending))
    })
}

/// Whether a file of this name is data or settings, and so could hold a key.
#[must_use]
pub fn may_be_unlisted_key(name: &OsStr) -> bool {
    static DATA: LazyLock<[WordList; 2]> =
        LazyLock::new(|| [DATA_EXTENSIONS, OTHER_DATA_EXTENSIONS].map(WordList::new));
    let name = name.to_string_lossy();
    let name = fold(&name);
    let name = without_backup_ending(&name);
    (extension(name).is_none_or(|extension| DATA.iter().any(|list| list.has(extension)))
        || names_settings(name)
        || (is_named_sample(name) && listed(name).is_some()))
        && !is_among(NOT_DATA, name)
        && !is_among(PUBLIC_NAMES, name)
}

/// Whether it is a small file of data or settings, and its content leaves no doubt.
pub(crate) fn is_unlisted_key(path: &Path, disk: &dyn Disk) -> bool {
    let Some(name) = path.file_name().filter(|name| may_be_unlisted_key(name)) else { return false };
    let is_worth_a_look = !path.iter().any(|name| name == ".git")
        && in_package(path).is_none()
        && disk.size(path).is_some_and(|size| size <= MAX_BYTES);
    let is_text = |content: &String| !content.contains('\0') && !content.starts_with("#!");
    let Some(content) = is_worth_a_look.then(|| disk.text(path)).flatten().filter(is_text) else {
        return false;
    };
    let name = name.to_string_lossy();
    let name = fold(&name);
    let name = without_backup_ending(&name);
    let is_code = extension(name).is_some_and(|ending| is_among(SETTINGS_LANGUAGES, ending));
    let content = without_public_keys(&content);
    // In code, what follows `password =` is as often the name of something. Only a literal can be a secret.
    let is_literal = |value: &str| {
        let is_quoted =
            |(at, _)| content.get(..at).is_some_and(|before: &str| before.ends_with(['"', '\'', '`']));
        is_generated(value)
            && (content.match_indices(value).any(is_quoted) || content.contains(&format!(":{value}@")))
    };
    let has_password =
        || names_settings(name) && shows_a_secret(&content, if is_code { &is_literal } else { &is_real });
    // `example.com.key` is named like a sample, and a real one is kept out of git.
    let is_sample = is_named_sample(name);
    let has_key = has_private_key(&content) || has_token(&content, is_sample);
    if !has_key && (is_sample || !(has_far_login(&content) || has_password())) {
        return false;
    }
    if let Some(tracked) = disk.tracked_as(path) {
        return is_committed_key(&tracked, &content);
    }
    let top = path.ancestors().skip(1).find(|above| disk.entry(&above.join(".git")) != FileKind::Missing);
    match top.and_then(|top| path.strip_prefix(top).ok()) {
        // A fixture that was just written has passwords, but no real key.
        Some(below) => has_key || !is_for_tests(below),
        // A download, such as a module in Go's cache, has fixtures and no index to say so.
        None => !is_for_tests(path),
    }
}

/// Whether a file that git has at `path` is a key. One `git add -A` puts one there. Whatever else is committed was meant
/// to be read.
pub(super) fn is_committed_key(path: &Path, content: &str) -> bool {
    let name = path.file_name().unwrap_or_default();
    let folded = name.to_string_lossy();
    let folded = fold(&folded);
    let folded = without_backup_ending(&folded);
    may_be_unlisted_key(name)
        && content.len() as u64 <= MAX_BYTES
        && !content.starts_with("#!")
        && !extension(folded).is_some_and(|ending| is_among(SETTINGS_LANGUAGES, ending))
        && !is_named_sample(folded)
        && !is_for_tests(path)
        && in_package(path).is_none()
        && !words(folded).any(|word| is_among(MADE_UP_WORDS, word))
        && (has_private_key(content) || has_token(content, true))
}

fn has_private_key(content: &str) -> bool {
    // A few words of a header may come first. In prose, more do.
    let starts_as_a_key = |body: &str| body.split_whitespace().take(5).any(has_random_run);
    content.split("-----BEGIN").skip(1).any(|block| {
        let mut parts = block.split("-----");
        parts.next().is_some_and(|head| head.contains("PRIVATE KEY"))
            && parts.next().is_some_and(starts_as_a_key)
    })
}

/// A token of a known issuer, or a long random value under the name of a login. In a file that `is_shared`, only a
/// token of a kind that is never handed to browsers counts.
fn has_token(content: &str, is_shared: bool) -> bool {
    let names_login = |name: &str| {
        let small = name.to_ascii_lowercase();
        is_among("*token *secret *key *password *pass", &small)
            && !is_among("*page* *next* *continuation* *cursor* *sync*", &small)
            && names_secret(name)
    };
    let is_key = |(name, word): (&str, &str)| {
        // Any JSON in base64 starts as a web token does.
        let is_token = || is_issued(word) && (!word.starts_with("eyJ") || word.matches('.').count() == 2);
        let counts = || match is_shared {
            true => is_issued(word) && !is_among("eyJ* AIza* AKIA* ASIA* *_test_*", word),
            false => is_token() || names_login(name),
        };
        let is_random = has_random_run(word) || is_mixed(word) || is_uuid(word);
        is_random && counts() && !is_sample(word) && !word.contains("EXAMPLE")
    };
    let words = || {
        content
            .split(|c: char| !c.is_ascii_alphanumeric() && !"_-.+/~".contains(c))
            .filter(|word| !word.is_empty())
    };
    !content.contains("kind: SealedSecret") && [""].into_iter().chain(words()).zip(words()).any(is_key)
}

/// An address with a password, for a machine that is neither this one nor a container beside it.
fn has_far_login(content: &str) -> bool {
    let is_far =
        |host: &str| host.contains('.') && !is_among("127.* 0.0.0.0 *example.com *example.org", host);
    content
        .split(|c: char| c.is_whitespace() || "\"'`<>=,".contains(c))
        .filter(|word| word.contains("://"))
        .filter_map(|word| Url::parse(word.trim_start_matches("jdbc:")).ok())
        .any(|url| {
            url.password().is_some_and(|password| is_real(password) && !password.starts_with(['$', '%']))
                && url.host_str().is_some_and(is_far)
        })
}
