//! What the name of a variable, a flag or a field says about its value.

use crate::words::is_among;

/// A word of a name that makes its value a secret. Each is also found at the end of a longer word,
/// as in `PGPASSWORD`.
const SECRET_ENDINGS: &str = "token secret password passwd passphrase apikey accesskey secretkey privatekey \
    authkey credential credentials authorization cookie storepass keypass sshpass requirepass masterauth";
/// As [`SECRET_ENDINGS`], but only as the name's whole last word: `bypass` is no password.
const SECRET_LAST_WORDS: &str = "pass pwd pw passin passout passcode auth sig signature salt pepper pat psk jwt \
    bearer otp mnemonic phrase sessionid";
/// These end as `DBPASS` and `MYSQLPWD` do, and are no passwords.
const NOT_PASSWORDS: &str = "*bypass *compass *askpass surpass overpass underpass multipass lowpass highpass bandpass \
    onepass twopass firstpass renderpass xpass oldpwd";
/// After a secret's name, these name the same secret: `password_confirmation`.
const REPEAT_WORDS: &str = "confirmation confirm again repeat new old current plain plaintext";
/// After a secret's name, these say which of several it is.
const WHICH_WORDS: &str = "key keys base value prod production stage staging dev development test qa uat live local \
    old new admin root app primary secondary replica read write ro rw readonly";
/// Before `key`, these make it one that opens something, in any letter case.
const KINDS_OF_KEY: &str = "api access secret private signing encryption master license licence app auth client \
    account service session deploy admin role shared subscription hmac jwt write";
/// Before `key`, these make it one that opens nothing.
const OTHER_KEYS: &str = "public publishable pub anon site cache primary sort partition foreign idempotency range \
    hash routing object row map lookup project storage";
/// As a name's last word, these make it say something about a secret, or be no secret at all.
const SETTING_WORDS: &str = "file path dir folder name id ids type kind ttl length len size limit count max min \
    expiry expire expires expiration lifetime timeout interval age stdin env var header prefix suffix mode policy \
    provider driver method algorithm endpoint url uri host hosts hostname domain port region bucket user \
    username email address level channel stack connection store locale timezone tz version debug enabled \
    disabled required secure database db schema module origin origins disk mailer scheme encryption cluster \
    environment backend engine rounds reset ref arn format helper source from samesite site audience issuer scope scopes hasher broker \
    strategy guard model theme role types symbol subject title label sha commit revision tag image pattern redirect \
    callback seconds minutes hours days ms";
/// `--no-password` and `--with-token` are switches, and `MAX_TOKEN` is a number.
const SWITCH_WORDS: &str =
    "no with without ask show skip use has is max min num print require allow generate";
/// A framework gives the variables that start so to every visitor's browser.
const PUBLIC_PREFIXES: &[&str] =
    &["NEXT_PUBLIC_", "NUXT_PUBLIC_", "EXPO_PUBLIC_", "PUBLIC_", "VITE_", "REACT_APP_", "GATSBY_", "MIX_"];
/// No name is longer.
const MAX_NAME_BYTES: usize = 200;

/// In lower case: `--dbPassword` and `DB_PASSWORD` both give `db` and `password`.
fn words(name: &str) -> Vec<String> {
    let spaced = crate::words::spaced(name);
    let bare = |word: &str| word.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
    spaced.split(' ').map(bare).filter(|word| !word.is_empty()).collect()
}

/// Whether what is given this name is a secret.
#[must_use]
pub fn names_secret(name: &str) -> bool {
    if name.len() > MAX_NAME_BYTES || matches!(name, "PWD" | "OLDPWD" | "pwd") {
        return false;
    }
    let mut words = words(name);
    if matches!(words.as_slice(), [.., named, last] if is_password(named) && named != "pass" && is_among(REPEAT_WORDS, last))
    {
        words.pop();
    }
    let Some((last, before)) = words.split_last() else { return false };
    // SonarQube calls its token a login, and Vault calls a role's password an id.
    if is_among("*sonar_login *vault*_secret_id *role_secret_id", &words.join("_")) {
        return true;
    }
    let is_a_span = last == "in" && before.last().is_some_and(|word| word.starts_with("expire"));
    if is_among(SETTING_WORDS, last)
        || is_a_span
        || before.first().is_some_and(|first| is_among(SWITCH_WORDS, first))
    {
        return false;
    }
    let is_secret = |word: &String| SECRET_ENDINGS.split_whitespace().any(|end| word.ends_with(end));
    let in_capitals = !name.contains(char::is_lowercase);
    let is_key = matches!(last.as_str(), "key" | "keys")
        && before
            .last()
            .is_some_and(|kind| is_among(KINDS_OF_KEY, kind) || (in_capitals && !is_among(OTHER_KEYS, kind)));
    // `SECRET_KEY_BASE` and `API_TOKEN_STAGING` name one in the middle; `tokenizer_config` in code does not.
    let inside = (in_capitals || name.eq_ignore_ascii_case("secret_key_base"))
        && (before.iter().any(is_secret)
            || ["API_KEY", "_PASS_", "_PWD_"].iter().any(|word| name.contains(word)));
    let is_last = is_among(SECRET_LAST_WORDS, last)
        && (last != "phrase" || before.iter().any(|word| is_among("seed recovery pass", word)));
    // In small letters, `getpass` and `lastpass` are code and programs.
    let is_joined =
        is_password(last) && (in_capitals || is_among("db* *sql* admin* root* user* bind* smtp*", last));
    is_secret(last) || is_last || is_key || inside || is_joined
}

fn is_password(word: &str) -> bool {
    is_among("*password *passwd *passphrase *pass *pwd *pw", word) && !is_among(NOT_PASSWORDS, word)
}

pub(super) fn names_password(name: &str) -> bool {
    words(name).last().is_some_and(|last| is_password(last))
}

/// Whether the name is as often that of a cookie, a header or a queue: `CSRF_COOKIE`, `REDIS_QUEUE_KEY`.
pub(super) fn names_weakly(name: &str) -> bool {
    let words = words(name);
    let is_weak = match words.as_slice() {
        [.., kind, last] if last == "key" => !is_among(KINDS_OF_KEY, kind),
        [.., last] => last == "cookie",
        [] => false,
    };
    is_weak && !words.iter().any(|word| is_password(word) || is_among("*secret private *crypt* sign*", word))
}

/// Whether the name has a secret's word in it, but ends as the name of something else: `TOKEN_STORAGE`, `AUTH_FLOW`.
pub(super) fn names_in_passing(name: &str) -> bool {
    let ends_otherwise =
        |last: &String| !names_secret(last) && !is_password(last) && !is_among(WHICH_WORDS, last);
    words(name).last().is_some_and(ends_otherwise) && (names_secret(name) || may_name_secret(name))
}

/// Whether each word of `value` is a word of `name`.
pub(super) fn repeats_name(name: &str, value: &str) -> bool {
    let own = words(name);
    words(value).iter().all(|word| own.contains(word))
}

/// Whether a key's value names the place where something is kept: `SESSION_KEY=shop_session`.
pub(super) fn names_a_slot(name: &str, value: &str) -> bool {
    matches!(words(name).as_slice(), [.., kind, last] if last == "key" && !names_secret(kind) && words(value).last() == Some(kind))
}

/// Whether a setting's name has to do with a secret, so that a random value is one: `DATA_ENCRYPTION`.
pub(super) fn mentions_secret(name: &str) -> bool {
    let words = words(name);
    words.iter().any(|word| is_password(word) || is_among("*secret *token encryption", word))
        && !words
            .iter()
            .any(|word| is_among("public address sha commit arn url uri host endpoint name", word))
}

/// Whether an env var of this name holds a login or a key. In code, such a name is too common to tell.
pub(super) fn may_name_secret(name: &str) -> bool {
    let words = words(name);
    !names_setting(name)
        && (words.iter().any(|word| word.ends_with("auth"))
            || words == ["key"]
            || words.last().is_some_and(|last| is_among("iv pin", last)))
}

/// Whether the name is that of an ordinary setting, such as `APP_NAME` or `DB_HOST`.
pub(super) fn names_setting(name: &str) -> bool {
    names_public_key(name) || words(name).last().is_some_and(|last| is_among(SETTING_WORDS, last))
}

pub(super) fn names_public_key(name: &str) -> bool {
    ["PUBLIC_KEY", "PUBLISHABLE_KEY", "SITE_KEY"].iter().any(|end| name.ends_with(end))
}

/// Whether a framework publishes the variable, and its name does not say that this is a mistake.
pub(super) fn names_public(name: &str) -> bool {
    PUBLIC_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        && !["SECRET", "PASSWORD", "PRIVATE"].iter().any(|word| name.contains(word))
}

/// `BUNDLE_GEMS__EXAMPLE__COM`.
pub(super) fn is_bundler_login(name: &str) -> bool {
    name.starts_with("BUNDLE_")
        && name.contains("__")
        && !is_among("BUNDLE_BUILD__* BUNDLE_GEM__* BUNDLE_MIRROR__* BUNDLE_LOCAL__*", name)
}
