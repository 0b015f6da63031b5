//! What a value says about itself: that it is a token, or that ordinary text is full of it.

use std::sync::LazyLock;

use url::{Host, Url};

use super::name::{
    is_bundler_login, may_name_secret, mentions_secret, names_a_slot, names_in_passing, names_password,
    names_public, names_secret, names_setting, names_weakly, repeats_name,
};
use super::text;
use crate::words::is_among;

/// How issuers start their tokens.
const PREFIXES: &str = "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- gldt- glrt- glptt- glsa_ glc_ sk- sk_live_ sk_test_ \
    rk_live_ rk_test_ whsec_ xoxb- xoxp- xoxa- xoxs- xoxe- xoxr- xapp- AKIA ASIA AIza ya29. GOCSPX- npm_ pypi- \
    rubygems_ hf_ r8_ gsk_ xai- pplx- dop_v1_ doo_v1_ dor_v1_ dckr_pat_ SG. xkeysib- shpat_ shpss_ shpca_ \
    sq0atp- sq0csp- sbp_ sb_secret_ sntrys_ sntryu_ lin_api_ ntn_ nfp_ figd_ fo1_ hvs. hvb. dp.pt. dp.st. pul- \
    pscale_tkn_ pscale_pw_ tskey- PMAK- ATATT3 AGE-SECRET-KEY-1 dapi shppa_ gloas- glcbt- sgp_ LTAI sk_prod_ rk_prod_ xoxe.xox xoxc- CLOJARS_ lsv2_ npg_ NRAK- eyJ";
/// What people put where no secret is needed, and what settings usually hold.
const COMMON_WORDS: &str = "production development staging testing sandbox default enabled disabled undefined \
    localhost password passwd secret changeme changethis changeit change-me change_me example placeholder postgres \
    postgresql mariadb sqlite sqlite3 mongodb rabbitmq memcached database mailpit mailhog laravel django \
    console warning verbose critical public private master server client system username administrator \
    wordpress drupal symfony homestead magento nextcloud grafana airflow superset metabase elastic \
    elasticsearch opensearch clickhouse cassandra influxdb couchbase localstack supabase \
    oauth1 oauth2 saml2 argon2 argon2i argon2id pbkdf2 sha256 sha512 hs256 hs512 rs256 es256 aes256 base64 \
    minioadmin";
/// A value that is made of these alone is a placeholder, which the project's samples and tests have too.
const FILLER_WORDS: &str = "my a the some test testing dev development local dummy fake mock sample example demo \
    placeholder default change replace me this api access client app jwt secret key token password";
/// With those, the words that stock passwords are made of.
const STOCK_WORDS: &str = "pass passwd passw0rd p@ssw0rd p@ssword admin root user guest abc qwerty super strong your in \
    production postgres mysql redis mongo db not needed";
const MAX_STOCK_BYTES: usize = 48;
/// Values that switch something, or say that there is no secret.
const NO_VALUE: &str = "true false yes no on off none null nil undefined required optional always never auto \
    basic bearer digest token string str include omit same-origin";
/// A message or a hint about a password has one of these.
const SENTENCE_WORDS: &str = "the your you and for not must should can cannot enter please see ask from with \
    too are was has have does this here goes password passwords required invalid";
const FILE_ENDINGS: &str = "json pem key crt p12 pfx jks txt yml yaml toml env gpg pub";
/// Most words of a language, and most names of programs, have no more letters.
const MAX_WORD_LETTERS: usize = 7;
/// A longer run of letters is no word, nor two that are joined.
const MAX_LONG_WORD_LETTERS: usize = 15;
/// Shorter values, such as `true` and `8080`, turn up everywhere by chance.
pub(super) const MIN_SECRET_BYTES: usize = 6;
const MIN_TOKEN_BYTES: usize = 16;
/// A number with fewer digits is a port, a size or a date.
const MIN_SECRET_DIGITS: usize = 8;
/// A run of letters and digits that is at least so long is no word.
const MIN_RANDOM_BYTES: usize = 20;

fn count(text: &str, test: fn(&u8) -> bool) -> usize {
    text.bytes().filter(test).count()
}

/// Whether a known issuer made it.
pub(super) fn is_issued(word: &str) -> bool {
    // `sk-learn-is-a-package` has neither a digit nor a capital, and `ASIA_PACIFIC_REGION` has no long run.
    let is_random = |rest: &str| {
        let (digits, upper) = (count(rest, u8::is_ascii_digit), count(rest, u8::is_ascii_uppercase));
        let is_mixed = digits > 0 && upper >= 3 && count(rest, u8::is_ascii_lowercase) >= 3;
        is_mixed || (digits + upper > 1 && rest.split(['-', '_', '.']).any(|run| run.len() >= 10))
    };
    word.len() >= MIN_TOKEN_BYTES
        && PREFIXES.split_ascii_whitespace().filter_map(|prefix| word.strip_prefix(prefix)).any(is_random)
}

/// How its issuer starts every token of this kind. Empty if that is not known.
pub(super) fn issuers_prefix(value: &str) -> &'static str {
    let kinds = "sk-ant- sk-ant-api03- sk-ant-oat01- sk-proj- sk-svcacct- sk-or-v1-";
    let all = PREFIXES.split_ascii_whitespace().chain(kinds.split(' '));
    let leaves_enough = |rest: &str| rest.len() >= MIN_SECRET_DIGITS;
    let own = all.filter(|prefix| value.strip_prefix(prefix).is_some_and(leaves_enough));
    own.max_by_key(|prefix| prefix.len()).unwrap_or_default()
}

/// Whether a word is a token, with no name to say so.
pub(super) fn is_token(word: &str) -> bool {
    // A long name in camel case has few digits and capitals; a random one has many of each.
    let is_random = word.len() >= 32
        && count(word, u8::is_ascii_digit) >= 3
        && count(word, u8::is_ascii_uppercase) * 4 >= word.len()
        && count(word, u8::is_ascii_lowercase) * 4 >= word.len();
    is_random || is_issued(word)
}

/// Whether what stands in a secret's place is none: a switch, a mark, or the variable or file that has it.
pub(super) fn is_no_value(value: &str) -> bool {
    // A generated password may start with `$` or `/` too.
    let is_mixed = count(value, u8::is_ascii_digit) > 1
        && count(value, u8::is_ascii_uppercase) > 0
        && count(value, u8::is_ascii_lowercase) > 0;
    let is_reference = |rest: &str| {
        rest.starts_with(['{', '('])
            || (!is_mixed && rest.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'))
    };
    // `Summer2024.key` is more likely a password.
    let is_file = has_file_ending(value)
        && !value.contains([':', '@'])
        && (!is_mixed || value.contains(['/', '-', '_']));
    let from_root = value.strip_prefix('/').filter(|rest| rest.contains('/') || !is_mixed);
    let is_path = is_file
        || ["~/", "/~/", "./", "../"].iter().any(|start| value.starts_with(start))
        || from_root.is_some_and(|rest| rest.rsplit('/').next().is_some_and(|name| name.contains('.')));
    is_path
        || value.strip_prefix('$').is_some_and(is_reference)
        || ["{{", "<%", "%(", "#{"].iter().any(|start| value.starts_with(start))
        || [super::MARK, super::UNSURE_MARK, "%s", "%s\\n"].contains(&value)
        || (value.starts_with('<') && value.ends_with('>'))
        || value.trim_matches(['*', '.', ' ', '…']).is_empty()
        || (value.len() <= 2 && value.bytes().all(|byte| byte.is_ascii_digit()))
        || is_among(NO_VALUE, &value.trim_start_matches('=').to_ascii_lowercase())
        || is_version(value)
}

/// What follows the name of a package such as `tiktoken`: `=0.7.0`, `^2` or `4.4.0-rc1`.
fn is_version(value: &str) -> bool {
    let bare = value.trim_start_matches(['=', '^', '~', '<', '>', 'v']);
    let end = bare.find(|c: char| !c.is_ascii_digit() && !".*".contains(c)).unwrap_or(bare.len());
    let (number, stage) = bare.split_at(end);
    let stage = stage.trim_matches(|c: char| c.is_ascii_digit() || "-.".contains(c)).to_ascii_lowercase();
    number.starts_with(|c: char| c.is_ascii_digit())
        && (number.contains('.') || value.starts_with(['=', '^', '~']))
        && number.split('.').all(|part| part.len() <= 4)
        && (stage.is_empty() || is_among("a b x rc alpha beta dev post snapshot release final", &stage))
}

fn has_file_ending(value: &str) -> bool {
    value.rsplit_once('.').is_some_and(|(_, ending)| is_among(FILE_ENDINGS, ending))
}

/// Whether the value is a word that source code is full of, and its name does not outweigh that.
pub(super) fn is_only_a_word(name: &str, value: &str) -> bool {
    let is_word = |word: &str| {
        word.len() <= MAX_LONG_WORD_LETTERS && word.bytes().all(|byte| byte.is_ascii_alphabetic())
    };
    // A random value changes its letter case far more often than `accessToken` does.
    let humps = value.as_bytes().windows(2).filter(|pair| matches!(pair, [b'a'..=b'z', b'A'..=b'Z'])).count();
    let is_plain = value.split(['-', '_', '.', ':']).all(is_word)
        && humps <= 2
        && (names_weakly(name) || repeats_name(name, value) || names_a_slot(name, value));
    (is_plain || (is_identifier(value) && names_in_passing(name))) && is_maskable(value)
}

/// `localStorage`, `/reset-password`, `auth-service:8080` or `app.hashers.Argon2Hasher`.
fn is_identifier(value: &str) -> bool {
    let host = value.rsplit_once(':').filter(|(host, port)| is_port(port) && host.contains(['-', '.']));
    let bare = host.map_or(value, |(host, _)| host);
    let is_word = |word: &str| {
        let has_letters = (3..=MAX_LONG_WORD_LETTERS).contains(&word.len())
            && word.bytes().all(|byte| byte.is_ascii_lowercase());
        has_letters || is_common(word) || is_among("db id in v1 v2 v3", word)
    };
    bare.starts_with(|c: char| c.is_ascii_lowercase() || c == '/')
        && bare.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c))
        && (host.is_some() || bare.contains(|c: char| c.is_ascii_uppercase() || "_./".contains(c)))
        && crate::words::spaced(bare).split_whitespace().all(is_word)
}

/// Several words in small letters that are no sentence, as an app password or a passphrase is.
pub(super) fn is_passphrase(value: &str) -> bool {
    let is_word = |word: &str| {
        word.len() >= 3
            && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
            && !is_among(SENTENCE_WORDS, word)
    };
    value.split(' ').count() >= 3 && value.split(' ').all(is_word)
}

/// Whether it is what a sample file holds in a secret's place.
pub(super) fn is_sample(value: &str) -> bool {
    let value = value.to_ascii_lowercase();
    is_among(
        "your-* your_* *-here *_here xxxx* replace* change-* change_* *changeme* mypass* cachepass todo* enc[* |*|",
        &value,
    ) || ["op://", "env:", "env(", "process.env", "os.environ"].iter().any(|start| value.starts_with(start))
}

/// Whether taking `value` out of any text would leave ordinary text alone.
#[must_use]
pub fn is_maskable(value: &str) -> bool {
    let value = value.trim();
    let is_number = value.bytes().all(|byte| byte.is_ascii_digit() || b".:,-".contains(&byte));
    let is_usual_number = is_number
        && (value.len() < MIN_SECRET_DIGITS || value.contains(['.', ':', ',']) || value.ends_with("000"));
    let host = value.split(':').next().filter(|_| value.rsplit(':').next().is_some_and(is_port));
    value.len() >= MIN_SECRET_BYTES
        && !is_usual_number
        && !is_short_word(value)
        && host != Some("localhost")
        && !is_common(value)
        && !is_placeholder(value)
        && !is_local_address(value)
}

pub(super) fn is_common(value: &str) -> bool {
    let value = value.to_ascii_lowercase();
    is_among(COMMON_WORDS, &value) || is_stock(&value)
}

/// `password123`, `test_pass!` or `yourstrong@passw0rd`: what tutorials, seeds and tests all use.
fn is_stock(value: &str) -> bool {
    static WORDS: LazyLock<Vec<&str>> = LazyLock::new(|| {
        [FILLER_WORDS, STOCK_WORDS].iter().flat_map(|list| list.split_whitespace()).collect()
    });
    if value.len() > MAX_STOCK_BYTES {
        return false;
    }
    let bare = value.trim_end_matches('!');
    let words = bare.trim_end_matches(|c: char| c.is_ascii_digit());
    if !"1234567890".starts_with(bare.get(words.len()..).unwrap_or_default()) {
        return false;
    }
    // Each place in it that some words lead up to.
    let mut reached = vec![0];
    for at in 0..words.len() {
        let Some(rest) = words.get(at..).filter(|_| reached.contains(&at)) else { continue };
        let known = WORDS.iter().copied().chain(["-", "_", "@"]).filter(|word| rest.starts_with(word));
        reached.extend(known.map(|word| at + word.len()));
    }
    !bare.is_empty() && reached.contains(&words.len())
}

/// `test-key` or `YOUR_API_KEY`.
fn is_placeholder(value: &str) -> bool {
    let value = value.to_ascii_lowercase();
    let words = || value.split(['-', '_', ' ']);
    let is_prompt = words().next() == Some("your") && is_among("*key *secret *token *password *here", &value);
    words().all(|word| word.bytes().all(|byte| byte.is_ascii_lowercase()))
        && (is_prompt || words().all(|word| is_among(FILLER_WORDS, word)))
}

/// `strict` or `Webshop`.
pub(super) fn is_short_word(value: &str) -> bool {
    value.len() <= MAX_WORD_LETTERS
        && value
            .bytes()
            .enumerate()
            .all(|(at, byte)| byte.is_ascii_lowercase() || (at == 0 && byte.is_ascii_uppercase()))
}

fn is_port(text: &str) -> bool {
    text.parse::<u16>().is_ok()
}

/// `http://localhost:3000`, `postgres://postgres:postgres@db/app`: every README has these.
fn is_local_address(value: &str) -> bool {
    let Some(url) = value.contains("://").then(|| Url::parse(value).ok()).flatten() else { return false };
    let is_local = url.host_str().and_then(|host| Host::parse(host).ok()).is_none_or(|host| match host {
        Host::Domain(name) => !name.contains('.'),
        Host::Ipv4(address) => address.is_loopback() || address.is_unspecified(),
        Host::Ipv6(address) => address.is_loopback(),
    });
    is_local && !has_random_run(value) && secrets_inside(value).next().is_none()
}

/// The secrets that are only a piece of `value`, such as the password in a URL.
pub(super) fn secrets_inside(value: &str) -> impl Iterator<Item = &str> {
    let found = text::secrets(value).into_iter().filter_map(|found| value.get(found.range));
    found.filter(move |piece| piece.len() < value.len() && is_maskable(piece) && !is_also_named(piece, value))
}

/// Whether a URL in `text` has `password` as its user or its database too: `postgres://shop:shop@db/shop_dev`.
pub(super) fn is_also_named(password: &str, text: &str) -> bool {
    let repeats = |rest: &str| {
        let (login, place) = rest.split(char::is_whitespace).next()?.split_once('@')?;
        let (user, own) = login.split_once(':')?;
        let database = place.split_once('/').map_or("", |(_, path)| path.trim_end_matches(['"', '\'']));
        Some(own == password && (user == password || starts_name(password, database)))
    };
    text.split("://").skip(1).any(|rest| repeats(rest) == Some(true))
}

/// Whether `name` is `word`, or is like `word_dev`.
fn starts_name(word: &str, name: &str) -> bool {
    name.split_at_checked(word.len()).is_some_and(|(start, rest)| {
        start.eq_ignore_ascii_case(word) && (rest.is_empty() || rest.starts_with(['_', '-', '?']))
    })
}

/// `OPENAI_API_KEY` or `env.S3_SECRET`: it says where a secret is.
pub(super) fn is_variable_name(value: &str) -> bool {
    let name = value.rsplit('.').next().unwrap_or(value);
    name.contains('_')
        && name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
        && !has_random_run(value)
        && !name.ends_with(|c: char| c.is_ascii_digit())
        && names_secret(name)
}

pub(super) fn is_uuid(value: &str) -> bool {
    value.split('-').map(str::len).eq([8, 4, 4, 4, 12])
}

/// Long, with digits and letters of both cases, though signs may break it up.
pub(super) fn is_mixed(value: &str) -> bool {
    value.len() >= MIN_RANDOM_BYTES && has_each_kind(value, 3)
}

/// At `least` so many digits, capitals and small letters.
fn has_each_kind(value: &str, least: usize) -> bool {
    [u8::is_ascii_digit, u8::is_ascii_uppercase, u8::is_ascii_lowercase]
        .into_iter()
        .all(|test| count(value, test) >= least)
}

pub(super) fn has_random_run(value: &str) -> bool {
    let is_random = |run: &str| {
        run.len() >= MIN_RANDOM_BYTES
            && count(run, u8::is_ascii_digit) > 0
            && count(run, u8::is_ascii_alphabetic) > 0
    };
    value.split(|c: char| !c.is_ascii_alphanumeric()).any(is_random)
}

/// Whether the value shows itself to be a secret, or to hold one, whatever it is called.
fn shows_a_secret(value: &str) -> bool {
    let address = value.contains("://").then(|| Url::parse(value).ok()).flatten();
    // A webhook has its token in the path, and a DSN in the place of the user.
    let opens_something = |url: Url| url.password().is_some() || has_random_run(value);
    is_issued(value)
        || value.contains("PRIVATE KEY")
        || secrets_inside(value).next().is_some()
        || (address.is_some_and(opens_something) && !is_local_address(value))
}

/// Whether a variable is a secret, by its name and its value.
#[must_use]
pub fn is_secret_variable(name: &str, value: &str) -> bool {
    let value = value.trim();
    if names_public(name) {
        // The keys that are made for browsers are mostly JSON web tokens.
        let has_password = Url::parse(value).is_ok_and(|url| url.password().is_some_and(is_maskable));
        let is_for_browsers = value.starts_with("eyJ")
            || (value.starts_with("AIza") && ["FIREBASE", "MAP"].iter().any(|word| name.contains(word)));
        return has_password || (is_issued(value) && !is_for_browsers);
    }
    if is_only_a_word(name, value) && !is_issued(value) {
        return false;
    }
    let is_uuid = is_uuid(value);
    let is_generated = value.len() >= 12
        && !value.contains([' ', '/', '@'])
        && value.matches(['-', '.', '_']).count() < 3
        && has_each_kind(value, 2);
    // `scott/tiger@db`, `admin:tiger1`.
    let is_login = (is_bundler_login(name) && is_maskable(value))
        || (["DSN", "CONN"].iter().any(|word| name.contains(word))
            && value.contains('@')
            && !value.contains("://"))
        || (may_name_secret(name)
            && value.contains(|c: char| c.is_ascii_digit())
            && !value.starts_with('/')
            && !value.contains("://")
            && is_maskable(value));
    // No shell is left to fill a stored value in, so only `$NAME` in capitals can be meant as a reference.
    let is_literal = value
        .strip_prefix('$')
        .is_some_and(|rest| !rest.starts_with(['{', '(']) && rest.contains(char::is_lowercase));
    let is_password = names_password(name) && has_file_ending(value) && !value.contains('/');
    shows_a_secret(value)
        || is_login
        || (names_secret(name) && (is_literal || is_password || !is_no_value(value)))
        || (mentions_secret(name) && (has_random_run(value) || is_uuid) && !is_no_value(value))
        || (!names_setting(name) && (has_random_run(value) || is_uuid || is_generated))
}

/// In development the password is often the name of the database, which is everywhere. It is if one of `variables`
/// has the same value and is no secret.
#[must_use]
pub fn is_a_name<'v>(value: &str, mut variables: impl Iterator<Item = (&'v str, &'v str)>) -> bool {
    is_maskable(value)
        && !value.contains(|c: char| c.is_ascii_digit())
        && variables.any(|(other, own)| {
            (starts_name(value, own) && !is_secret_variable(other, own)) || is_also_named(value, own)
        })
}

/// Whether nothing but a wish to be safe could have marked the variable secret.
#[must_use]
pub fn is_plainly_a_setting(name: &str, value: &str) -> bool {
    !is_secret_variable(name, value)
        && (names_setting(name) || names_public(name) || !is_maskable(value) || is_only_a_word(name, value))
}
