//! A secret that is bound to hosts. A confined command gets a stand-in, and only those hosts get the value.

use url::Url;

use super::value::{is_maskable, issuers_prefix};
use crate::InputError;
use crate::pattern::{Address, DomainPattern};

/// A shorter value could turn up in a download by chance, and be taken out of it.
const MIN_BYTES: usize = 8;
/// Servers take no longer header.
const MAX_BYTES: usize = 8 << 10;

/// The usual names of a service's token, its hosts, and its programs that run outside the sandbox and read that name.
const SERVICES: &[(&str, &str, &str)] = &[
    ("GITHUB_TOKEN GH_TOKEN GITHUB_PAT", "api.github.com github.com uploads.github.com", "gh hub"),
    ("GITLAB_TOKEN GLAB_TOKEN", "gitlab.com", "glab"),
    ("NPM_TOKEN NODE_AUTH_TOKEN", "registry.npmjs.org", ""),
    ("OPENAI_API_KEY", "api.openai.com", ""),
    ("ANTHROPIC_API_KEY", "api.anthropic.com", ""),
    ("GEMINI_API_KEY", "generativelanguage.googleapis.com", ""),
    ("MISTRAL_API_KEY", "api.mistral.ai", ""),
    ("GROQ_API_KEY", "api.groq.com", ""),
    ("DEEPSEEK_API_KEY", "api.deepseek.com", ""),
    ("XAI_API_KEY", "api.x.ai", ""),
    ("OPENROUTER_API_KEY", "openrouter.ai", ""),
    ("REPLICATE_API_TOKEN", "api.replicate.com", ""),
    ("HF_TOKEN HUGGING_FACE_HUB_TOKEN", "huggingface.co router.huggingface.co", ""),
    ("STRIPE_SECRET_KEY STRIPE_API_KEY STRIPE_SECRET", "api.stripe.com files.stripe.com", "stripe"),
    ("SLACK_BOT_TOKEN SLACK_TOKEN", "slack.com", ""),
    ("SENDGRID_API_KEY", "api.sendgrid.com", ""),
    ("RESEND_API_KEY", "api.resend.com", ""),
    ("SENTRY_AUTH_TOKEN", "sentry.io us.sentry.io de.sentry.io", ""),
    ("LINEAR_API_KEY", "api.linear.app", ""),
    ("NOTION_TOKEN NOTION_API_KEY", "api.notion.com", ""),
    ("CLOUDFLARE_API_TOKEN", "api.cloudflare.com", "wrangler"),
    ("DIGITALOCEAN_ACCESS_TOKEN", "api.digitalocean.com", "doctl"),
    ("HEROKU_API_KEY", "api.heroku.com", "heroku"),
    ("NETLIFY_AUTH_TOKEN", "api.netlify.com", "netlify"),
    ("VERCEL_TOKEN", "api.vercel.com", "vercel"),
];

/// A variable's name and its hosts, each a domain pattern.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Binding {
    pub name: String,
    pub hosts: Vec<String>,
}

impl Binding {
    /// Whether this server may have the value.
    #[must_use]
    pub fn takes(&self, host: &str, port: u16) -> bool {
        let address = Url::parse(&format!("https://{host}:{port}")).ok().as_ref().and_then(Address::of);
        address.is_some_and(|address| self.takes_address(&address))
    }

    pub(crate) fn takes_address(&self, address: &Address) -> bool {
        self.hosts.iter().filter_map(|host| DomainPattern::new(host).ok()).any(|host| host.matches(address))
    }

    /// Whether one of its hosts is written with this port.
    #[must_use]
    pub fn names_port(&self, port: u16) -> bool {
        self.hosts.iter().any(|host| host.ends_with(&format!(":{port}")))
    }

    /// Whether a command's text has the variable's name as a word.
    #[must_use]
    pub fn is_named_in(&self, text: &str) -> bool {
        text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').any(|word| word == self.name)
    }

    /// Whether `program` is known to take its login from this variable.
    #[must_use]
    pub fn is_read_by(&self, program: &str) -> bool {
        service(&self.name)
            .is_some_and(|(.., programs)| programs.split_whitespace().any(|own| own == program))
    }
}

fn service(name: &str) -> Option<&'static (&'static str, &'static str, &'static str)> {
    SERVICES.iter().find(|(names, ..)| names.split(' ').any(|own| own == name))
}

/// The hosts that a variable with a well-known name is usually meant for.
#[must_use]
pub fn usual_hosts(name: &str) -> Vec<String> {
    service(name).iter().flat_map(|(_, hosts, _)| hosts.split(' ')).map(str::to_owned).collect()
}

/// The hosts in what a person typed, each once and in its one spelling. An item may be a list, or an `https://` address.
/// No message quotes it, since a token is easily pasted into the wrong field.
pub fn parse_hosts(typed: &[String]) -> Result<Vec<String>, InputError> {
    let words = typed.iter().flat_map(|item| item.split(|c: char| c == ',' || c.is_whitespace()));
    let mut hosts = Vec::new();
    for host in words.filter(|word| !word.is_empty()).map(parse_host) {
        let host = host?;
        hosts.extend((!hosts.contains(&host)).then_some(host));
    }
    Ok(hosts)
}

fn parse_host(word: &str) -> Result<String, InputError> {
    let refuse =
        |problem: &str, help: &str| InputError { problem: problem.to_owned(), help: help.to_owned() };
    let no_host = || refuse("that is not a host", "write one such as `api.github.com` or `*.example.com`");
    let lower = word.to_lowercase();
    let bare = lower.strip_prefix("https://").unwrap_or(&lower);
    if bare.contains("://") {
        return Err(refuse(
            "a secret is only sent over HTTPS",
            "write the host alone, such as `api.github.com`",
        ));
    }
    let bare = bare.trim_end_matches('/');
    if bare.contains(['/', '?', '#']) {
        return Err(refuse("a secret is bound to a whole host, and not to a path", "write the host alone"));
    }
    let (wild, rest) = bare.strip_prefix("*.").map_or(("", bare), |rest| ("*.", rest));
    if bare == "*" || (!wild.is_empty() && !rest.trim_end_matches('.').contains('.')) {
        return Err(refuse("that would let anyone's host have the secret", "name the service's own domain"));
    }
    let is_plain = rest.chars().all(|c| c.is_alphanumeric() || "-_.:[]".contains(c))
        && !rest.starts_with('.')
        && !rest.contains("..")
        && (rest.contains('.') || !super::value::is_token(word));
    let url = Url::parse(&format!("https://{rest}")).ok().filter(|_| is_plain).ok_or_else(no_host)?;
    let port = url.port().or(rest.ends_with(":443").then_some(443));
    let host = Address::of(&url).ok_or_else(no_host)?.host;
    Ok(format!("{wild}{host}{}", port.map(|port| format!(":{port}")).unwrap_or_default()))
}

/// Why a value cannot be bound, as the end of a sentence about it.
#[must_use]
pub fn why_unbindable(value: &str) -> Option<&'static str> {
    if value.len() < MIN_BYTES || !is_maskable(value) {
        Some("is too short or common to be taken out of a reply")
    } else if value.len() > MAX_BYTES || value.contains(char::is_control) || value.trim() != value {
        Some("cannot go in a header, which takes one line with no space around it")
    } else {
        None
    }
}

/// As long as `value`, with its issuer's prefix and the same kind of characters. `random` has a byte for each of its bytes.
#[must_use]
pub fn stand_in(value: &str, random: &[u8]) -> String {
    let prefix = issuers_prefix(value);
    let rest = value.strip_prefix(prefix).unwrap_or(value);
    let body = rest.trim_end_matches('=');
    let is_all = |alphabet: &&str| body.chars().all(|c| alphabet.contains(c) || "-_.:".contains(c));
    let narrow = ["0123456789", "0123456789abcdef", "0123456789ABCDEF"].into_iter().find(is_all);
    // Where `-` and `_` are among the random characters, their places are part of the secret.
    let kept = if narrow.is_some() { "-_.:" } else { ".:" };
    let wide = if body.contains(char::is_lowercase) {
        "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
    } else {
        "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    };
    let alphabet = narrow.unwrap_or(wide).as_bytes();
    let drawn = body.bytes().zip(random).filter_map(|(byte, random)| {
        let other = alphabet.get(usize::from(*random) % alphabet.len());
        Some(char::from(if kept.as_bytes().contains(&byte) { byte } else { *other? }))
    });
    prefix.chars().chain(drawn).chain(rest.chars().skip(body.chars().count())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stand_in_has_the_shape_and_nothing_else() {
        for (value, expected) in [
            ("ghp_R4nd-m_T0kenXyz12345", "ghp_zzzzzzzzzzzzzzzzzzzz"),
            ("sk-ant-api03-Ab1Cd2Ef3Gh4Ij5", "sk-ant-api03-zzzzzzzzzzzzzzz"),
            ("3f9c0a7b-e1d2-4c58-a6f0-7d913b5e82c4", "dddddddd-dddd-dddd-dddd-dddddddddddd"),
            ("deploy:p@ss w\u{f6}rd!", "zzzzzz:zzzzzzzzzzz"),
            ("c2FtcGxlIGtleQ==", "zzzzzzzzzzzzzz=="),
        ] {
            assert_eq!(stand_in(value, &[61; 64]), expected);
            assert_eq!(value.len(), expected.len());
        }
    }

    #[test]
    fn typed_hosts_get_one_spelling() {
        let parse = |text: &str| parse_hosts(&[text.to_owned()]).map(|hosts| hosts.join(" ")).ok();
        for (typed, hosts) in [
            ("API.GitHub.com., https://api.github.com/", "api.github.com"),
            ("a.test:443 *.b.test localhost:8443 [::1]:9", "a.test:443 *.b.test localhost:8443 [::1]:9"),
            ("b\u{fc}cher.test", "xn--bcher-kva.test"),
            (" ", ""),
        ] {
            assert_eq!(parse(typed).as_deref(), Some(hosts));
        }
        for typed in "* *.com *.com. a*.test http://a.test a.test/v1 me@a.test .a.test a.test:x ghp_R4nd0mT0kenXyz12345"
            .split(' ')
        {
            assert_eq!(parse(typed), None, "{typed}");
        }
    }

    #[test]
    fn a_binding_takes_its_hosts_and_no_other() {
        let hosts = ["api.a.test", "b.test:8443", "*.c.test"].map(str::to_owned).to_vec();
        let binding = Binding { name: "TOKEN".into(), hosts };
        for (host, port, takes) in [
            ("api.a.test", 443, true),
            ("API.a.test.", 8443, true),
            ("a.test", 443, false),
            ("x.api.a.test", 443, false),
            ("api.a.test.evil.test", 443, false),
            ("b.test", 8443, true),
            ("b.test", 443, false),
            ("x.c.test", 443, true),
            ("xc.test", 443, false),
        ] {
            assert_eq!(binding.takes(host, port), takes, "{host}:{port}");
        }
    }

    #[test]
    fn each_usual_host_is_spelt_as_it_is_stored() {
        for name in SERVICES.iter().flat_map(|(names, ..)| names.split(' ')) {
            assert_eq!(parse_hosts(&usual_hosts(name)).unwrap(), usual_hosts(name));
        }
    }
}
