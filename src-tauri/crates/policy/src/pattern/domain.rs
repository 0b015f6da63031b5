//! Hosts, and the domain patterns that match them by whole labels.

use url::{Host, Url};

use super::Problem;

/// A host in its one spelling: lower case, punycode, no final dot, IPv4 as four numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Address {
    pub host: String,
    port: Option<u16>,
}

fn spell(host: &str) -> Option<String> {
    let host = match Host::parse(host).ok()? {
        Host::Ipv6(ip) => ip.to_ipv4_mapped().map_or(Host::Ipv6(ip), Host::Ipv4),
        host => host,
    };
    Some(host.to_string().trim_end_matches('.').to_owned()).filter(|host| !host.is_empty())
}

impl Address {
    pub fn of(url: &Url) -> Option<Self> {
        Some(Self { host: spell(url.host_str()?)?, port: url.port_or_known_default() })
    }

    pub fn is_local(&self) -> bool {
        ["localhost", "127.0.0.1", "0.0.0.0", "[::1]"].contains(&self.host.as_str())
            || self.host.ends_with(".localhost")
    }

    /// What "Always allow" saves. On this machine and its network, each port is another program.
    pub fn as_pattern(&self) -> String {
        let is_address = self.host.parse::<std::net::Ipv4Addr>().is_ok() || self.host.starts_with('[');
        match self.port.filter(|port| (self.is_local() || is_address) && ![80, 443].contains(port)) {
            Some(port) => format!("{}:{port}", self.host),
            None => self.host.clone(),
        }
    }

    /// The host in a command's argument: a URL, `host/path` or `user@host:path`.
    pub fn typed(text: &str) -> Option<Self> {
        if text.contains("://") {
            return Self::of(&Url::parse(text).ok()?);
        }
        let by_web = Url::parse(&format!("http://{text}")).ok();
        Self::of(&by_web.or_else(|| Url::parse(&format!("ssh://{}", text.split(':').next()?)).ok())?)
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct DomainPattern {
    /// Empty, with `subdomains`, for every host.
    host: String,
    subdomains: bool,
    port: Option<u16>,
}

impl DomainPattern {
    pub fn new(text: &str) -> Result<Self, Problem> {
        let text = text.trim();
        if text == "*" {
            return Ok(Self { host: String::new(), subdomains: true, port: None });
        }
        let (rest, subdomains) = text.strip_prefix("*.").map_or((text, false), |rest| (rest, true));
        let with_port = rest.rsplit_once(':').and_then(|(host, port)| Some((host, Some(port.parse().ok()?))));
        let (host, port) = with_port.unwrap_or((rest, None));
        let help = "write a host alone, such as `docs.rs` or `*.github.com`";
        let host = spell(host)
            .filter(|host| !host.contains('*'))
            .ok_or_else(|| ("is not a domain".to_owned(), help))?;
        Ok(Self { host, subdomains, port })
    }

    fn takes(&self, host: &str) -> bool {
        match host.strip_suffix(&self.host) {
            Some(labels) if self.subdomains => self.host.is_empty() || labels.ends_with('.'),
            labels => labels == Some(""),
        }
    }

    pub fn matches(&self, address: &Address) -> bool {
        let is_loopback = |host: &str| ["localhost", "127.0.0.1", "[::1]"].contains(&host);
        let is_same = !self.subdomains && is_loopback(&self.host) && is_loopback(&address.host);
        (is_same || self.takes(&address.host)) && self.port.is_none_or(|port| address.port == Some(port))
    }

    /// Its labels from the last to the first, and an empty one if it takes no subdomain.
    pub fn subject(&self) -> Vec<String> {
        let labels = self.host.rsplit('.').filter(|label| !label.is_empty());
        labels.chain((!self.subdomains).then_some("")).map(str::to_owned).collect()
    }

    pub fn covers(&self, other: &Self) -> bool {
        let hosts = (self.subdomains || !other.subdomains) && self.takes(&other.host);
        self == other || (hosts && self.port.is_none_or(|port| other.port == Some(port)))
    }
}
