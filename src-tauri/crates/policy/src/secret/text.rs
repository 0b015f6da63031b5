//! Finds the secrets in text that is not a shell line: JSON, a URL, a header, SQL, a settings file.
//!
//! The text may be code that a person is about to approve, so a value that could be code is left in.

use std::ops::Range;

use super::name::names_secret;
use super::value::{has_random_run, is_issued, is_no_value, is_token};

/// A longer quoted text is no password.
const MAX_QUOTED_BYTES: usize = 4096;
/// How far back a quote's partner is looked for.
const MAX_LINE_BYTES: usize = 2000;
const MAX_AUTHORITY_BYTES: usize = 1000;
const MAX_PASSWORD_BYTES: usize = 128;
const SCHEMES: &[&str] = &["Bearer ", "bearer ", "Basic ", "basic ", "token ", "Token ", "ApiKey ", "Bot "];

pub(super) struct Found {
    pub range: Range<usize>,
    /// It is a secret by its own look, wherever it stands.
    pub is_issued: bool,
}

fn in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-.+".contains(c)
}

/// In order, and not overlapping.
pub(super) fn secrets(text: &str) -> Vec<Found> {
    let (mut found, mut at, mut previous) = (Vec::new(), 0, "");
    while let Some(start) = text.get(at..).and_then(|rest| rest.find(in_word)).map(|offset| at + offset) {
        let rest = text.get(start..).unwrap_or_default();
        let word = rest.split(|c| !in_word(c)).next().unwrap_or_default();
        at = start + word.len();
        let spot = Spot { text, word, start, previous };
        previous = word;
        let sure = |range| Found { range, is_issued: true };
        let by_name = |range| Found { range, is_issued: false };
        let secret = spot.private_key().map(sure).or_else(|| match is_token(word) {
            true => Some(Found { range: start..at, is_issued: is_issued(word) }),
            false => spot
                .url_password()
                .or_else(|| spot.dsn_password())
                .or_else(|| spot.assigned())
                .or_else(|| spot.spaced())
                .or_else(|| spot.passed())
                .map(by_name),
        });
        if let Some(secret) = secret {
            at = secret.range.end;
            found.push(secret);
        }
    }
    found
}

/// One word of a text, which may lead up to a secret.
struct Spot<'a> {
    text: &'a str,
    word: &'a str,
    start: usize,
    previous: &'a str,
}

impl Spot<'_> {
    fn rest(&self) -> &str {
        self.text.get(self.start + self.word.len()..).unwrap_or_default()
    }

    /// The place of `tail`, which is an end of the text.
    fn place(&self, tail: &str) -> usize {
        self.text.len() - tail.len()
    }

    /// What is between the frame's two lines.
    fn private_key(&self) -> Option<Range<usize>> {
        let rest = self.rest();
        let head = rest.get(..rest.floor_char_boundary(48)).filter(|_| self.word.ends_with("-----BEGIN"))?;
        let (kind, _) = head.split_once("-----").filter(|(kind, _)| kind.contains("PRIVATE KEY"))?;
        let body = rest.get(kind.len() + 5..)?;
        let is_key_text =
            |c: char| c.is_ascii_alphanumeric() || c.is_ascii_whitespace() || "+/=\\:,-".contains(c);
        let key = body.split(|c| !is_key_text(c)).next()?.split("-----END").next()?;
        let start = self.place(body) + key.len() - key.trim_start().len();
        Some(start..start + key.trim().len()).filter(|range| !range.is_empty())
    }

    fn url_password(&self) -> Option<Range<usize>> {
        let after = self.rest().strip_prefix("://")?;
        let near = after.get(..after.floor_char_boundary(MAX_AUTHORITY_BYTES))?;
        let address = near.split(char::is_whitespace).next()?;
        // A token may stand in the user's place, and a webhook has one at the end of its path.
        let login = address.split('/').next()?.split_once('@').map(|(login, _)| login.trim_end_matches(':'));
        let hook = ["hooks.slack.com/services/", "discord.com/api/webhooks/"]
            .iter()
            .find_map(|start| address.strip_prefix(start));
        let hook = hook.and_then(|path| path.split(['"', '\'', '?']).next()?.rsplit('/').next());
        // Redis takes a login of one word as the password.
        let has_no_user = ["redis", "rediss", "valkey", "valkeys"].contains(&self.word);
        if let Some(token) = login
            .filter(|login| !login.contains(':') && (has_no_user || has_random_run(login)))
            .or(hook)
            .filter(|token| !is_no_value(token))
        {
            let start = self.place(after) + address.find(token)?;
            return Some(start..start + token.len());
        }
        let (user, rest) =
            address.split_once(':').filter(|(user, _)| !user.contains(['/', '?', '"', '\'']))?;
        // People leave a slash in a password unescaped, but `host:80/a@b` has a port.
        let first = rest.split('/').next()?;
        let has_port = first.split(['?', '"', '\'', ',']).next()?.bytes().all(|byte| byte.is_ascii_digit());
        let password = match first.rsplit_once('@') {
            Some((password, _)) => password,
            None => rest.split_once('@').filter(|_| !has_port)?.0,
        };
        let start = self.place(after) + user.len() + 1;
        (!is_no_value(password)).then(|| start..start + password.len())
    }

    /// Go's `user:password@tcp(host)`.
    fn dsn_password(&self) -> Option<Range<usize>> {
        let after = self.rest().strip_prefix(':')?;
        let word =
            after.get(..after.floor_char_boundary(MAX_PASSWORD_BYTES))?.split(char::is_whitespace).next()?;
        let (password, _) = word.split_once("@tcp(").or_else(|| word.split_once("@unix("))?;
        (!is_no_value(password)).then(|| self.place(after)..self.place(after) + password.len())
    }

    /// `name=value`, `name: value`, `"name": "value"` and `name => 'value'`, also with escaped quotes.
    fn assigned(&self) -> Option<Range<usize>> {
        let after_name = self.rest().trim_start_matches(['"', '\'', '\\', ']']);
        let at_sign = after_name.trim_start_matches([' ', '\t']);
        let sign = ["=>", ":=", "=", ":", "("].into_iter().find(|sign| at_sign.starts_with(sign))?;
        let after_sign = at_sign.get(sign.len()..).filter(|after| !after.starts_with([':', '=']))?;
        // `${TOKEN:-}` gives a default.
        let is_query_key = self.word == "key" && self.is_in_a_form() && self.start > 0;
        if !(names_secret(self.word) || is_query_key)
            || self.text.get(..self.start).is_some_and(|lead| lead.ends_with("${"))
        {
            return None;
        }
        let is_tight = at_sign.len() == after_name.len() && sign == "=";
        let value = if is_tight { after_sign } else { after_sign.trim_start_matches([' ', '\t']) };
        let is_header = self.word.contains('-') || is_among_headers(self.word);
        let is_plain = is_header || !self.word.contains(char::is_lowercase) || self.is_in_a_form();
        // `auth:v2` is a name, `PASS: TestA` a result, and `set_password(a)` a call.
        let takes_bare = sign != "("
            && (sign != ":"
                || (self.word != "PASS"
                    && (is_header
                        || value.len() < after_sign.len()
                        || after_name.len() < self.rest().len())));
        let sets = sign != "(" || self.word.to_lowercase().starts_with("set") || self.word.contains(".set");
        self.quoted(value)
            .filter(|_| sets)
            .or_else(|| self.bare(without_scheme(value), is_plain).filter(|_| takes_bare))
    }

    /// A function of a well-known library that takes a password by its place: `bcrypt('value')`, `auth=('me', 'value')`.
    fn passed(&self) -> Option<Range<usize>> {
        let (word, rest) = (self.word, self.rest());
        let mut arguments =
            rest.strip_prefix('(').or_else(|| rest.strip_prefix("=(").filter(|_| word == "auth"))?;
        let before = match word.rsplit('.').next()? {
            "bcrypt" | "password_hash" | "make_password" | "generate_password_hash" => 0,
            "make" if self.previous == "Hash" => 0,
            "hash" | "hashSync" if word.starts_with("bcrypt") => 0,
            "auth" | "HTTPBasicAuth" => 1,
            "create_superuser" | "create_user" => 2,
            _ => return None,
        };
        for _ in 0..before {
            let near = arguments.get(..arguments.floor_char_boundary(MAX_PASSWORD_BYTES))?;
            let comma =
                near.find([',', ')']).filter(|at| near.get(*at..).is_some_and(|end| end.starts_with(',')))?;
            arguments = arguments.get(comma + 1..)?.trim_start();
        }
        self.quoted(arguments)
    }

    /// `?token=a`, `user=a&password=b`, `Server=a;Password=b`, or a whole word such as `password=b`.
    fn is_in_a_form(&self) -> bool {
        let before = self.text.get(..self.start).unwrap_or_default();
        self.rest().starts_with('=') && (before.is_empty() || before.ends_with(['?', '&', ';']))
    }

    /// `--password value`, `Bearer value`, and SQL's `PASSWORD 'value'` and `IDENTIFIED BY 'value'`.
    fn spaced(&self) -> Option<Range<usize>> {
        let value = self.rest().strip_prefix(' ')?;
        let is = |word: &str, wanted: &str| word.eq_ignore_ascii_case(wanted);
        if is(self.word, "password")
            && is(self.previous, "set")
            && let Some(rest) = value.strip_prefix("FOR ")
        {
            return self.quoted(rest.split_once("= ")?.1);
        }
        if is(self.word, "password") || (is(self.word, "by") && !is(self.previous, "order")) {
            let identifies = || {
                let from = self.text.floor_char_boundary(self.start.saturating_sub(60));
                self.text.get(from..self.start).is_some_and(|lead| lead.to_lowercase().contains("identified"))
            };
            let in_netrc =
                self.word == "password" && self.text.contains("login ") && self.text.contains("machine ");
            let quoted = self.quoted(value).filter(|_| is(self.word, "password") || identifies());
            return quoted.or_else(|| self.bare(value, false).filter(|_| in_netrc));
        }
        let is_flag = self.word.starts_with("--")
            && names_secret(self.word)
            && !value.starts_with('-')
            && !value.starts_with("id=");
        (is_flag || self.word == "Bearer").then(|| self.quoted(value).or_else(|| self.bare(value, false)))?
    }

    /// What is inside the quotes that `tail` starts with.
    fn quoted(&self, tail: &str) -> Option<Range<usize>> {
        let escapes = tail.len() - tail.trim_start_matches('\\').len();
        let opening = tail.get(..=escapes).filter(|opening| opening.ends_with(['"', '\'']))?;
        let inside = without_scheme(tail.get(opening.len()..)?);
        let near = inside.get(..inside.floor_char_boundary(MAX_QUOTED_BYTES))?.lines().next()?;
        let closes = |(at, _): &(usize, &str)| !near.get(..*at).is_some_and(|lead| lead.ends_with('\\'));
        let value = near.get(..near.match_indices(opening).find(closes)?.0)?;
        // In `print('token='); run('x')` the quote closes a string, and code follows it.
        let from = self.text.floor_char_boundary(self.place(tail).saturating_sub(MAX_LINE_BYTES));
        let line = self.text.get(from..self.place(tail))?.rsplit('\n').next()?;
        let is_code = line.matches(opening).count() % 2 == 1
            || value.contains("$(")
            || (value.contains('(') && !value.starts_with(char::is_alphanumeric))
            || (value.contains('(') && value.contains(' '));
        (!is_code && !is_no_value(value)).then(|| self.place(inside)..self.place(inside) + value.len())
    }

    /// The value that `tail` starts with. Unless the text `is_plain`, a name or a call is code.
    fn bare(&self, tail: &str, is_plain: bool) -> Option<Range<usize>> {
        let value = tail.split(|c: char| c.is_whitespace() || "'\"`&;|,)}<>\\".contains(c)).next()?;
        let is_name = value.chars().all(|c| c.is_alphabetic() || "_.?!/:".contains(c));
        let is_code = value.contains(['(', '[', '{']) || (is_name && !is_plain);
        (!is_code && !is_no_value(value)).then(|| self.place(tail)..self.place(tail) + value.len())
    }
}

fn is_among_headers(name: &str) -> bool {
    ["authorization", "cookie"].iter().any(|header| name.eq_ignore_ascii_case(header))
}

pub(super) fn without_scheme(value: &str) -> &str {
    SCHEMES.iter().find_map(|scheme| value.strip_prefix(scheme)).unwrap_or(value)
}
