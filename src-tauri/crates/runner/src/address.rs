//! Finds the addresses to connect to for a host. A public name never leads into a private network:
//! whoever owns the name chooses where it points, and the person approved the name.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};

use url::Host;

/// No stranger can register a name under these.
const LOCAL_DOMAINS: &[&str] = &["localhost", "local", "internal", "test", "lan", "home.arpa"];

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AddressError {
    #[error("cannot find the host {0}")]
    Unknown(String),
    #[error("{name} is a public name that leads to the private address {address}")]
    Private { name: String, address: IpAddr },
}

impl AddressError {
    #[must_use]
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Private { .. })
    }
}

/// The caller must connect to these, and not look the name up again.
pub(crate) fn addresses(host: &Host, port: u16) -> Result<Vec<SocketAddr>, AddressError> {
    let found = any_addresses(host, port)?;
    if let Host::Domain(name) = host { checked(name, found) } else { Ok(found) }
}

/// For a command that may reach any address.
pub(crate) fn any_addresses(host: &Host, port: u16) -> Result<Vec<SocketAddr>, AddressError> {
    let name = match host {
        Host::Ipv4(address) => return Ok(vec![(*address, port).into()]),
        Host::Ipv6(address) => return Ok(vec![(*address, port).into()]),
        Host::Domain(name) => name.as_str(),
    };
    if is_under(name, "localhost") {
        return Ok(vec![(Ipv4Addr::LOCALHOST, port).into(), (Ipv6Addr::LOCALHOST, port).into()]);
    }
    let found: Vec<SocketAddr> = (name, port).to_socket_addrs().into_iter().flatten().collect();
    if found.is_empty() { Err(AddressError::Unknown(name.to_owned())) } else { Ok(found) }
}

fn checked(name: &str, found: Vec<SocketAddr>) -> Result<Vec<SocketAddr>, AddressError> {
    let is_local_name = !name.contains('.') || LOCAL_DOMAINS.iter().any(|domain| is_under(name, domain));
    match found.iter().map(SocketAddr::ip).find(|&address| !is_local_name && is_private(address)) {
        Some(address) => Err(AddressError::Private { name: name.to_owned(), address }),
        None => Ok(found),
    }
}

fn is_under(name: &str, domain: &str) -> bool {
    name.trim_end_matches('.').strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

fn is_private(address: IpAddr) -> bool {
    let v4 = |high: u16, low: u16| is_private(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into());
    match address {
        IpAddr::V4(address) => {
            let reserved = matches!(address.octets(), [0 | 224.., ..] | [100, 64..=127, ..] | [192, 0, 0, _]);
            reserved || address.is_private() || address.is_loopback() || address.is_link_local()
        }
        IpAddr::V6(address) => match address.segments() {
            // An IPv4 address inside: compatible, mapped, NAT64 and 6to4.
            [0, 0, 0, 0, 0, 0 | 0xffff, high, low] | [0x64, 0xff9b, 0, 0, 0, 0, high, low] => v4(high, low),
            [0x2002, high, low, ..] => v4(high, low),
            [first, ..] => !(0x2000..0x4000).contains(&first),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(name: &str, addresses: &[&str]) -> Result<Vec<SocketAddr>, AddressError> {
        checked(name, addresses.iter().map(|address| SocketAddr::new(address.parse().unwrap(), 80)).collect())
    }

    #[test]
    fn a_public_name_may_not_have_any_private_address() {
        let private = "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.0.7 100.64.0.1 0.0.0.0 255.255.255.255 \
            ::1 :: fd00::1 fe80::1 ::ffff:10.0.0.1 64:ff9b::7f00:1 2002:c0a8:101::1";
        for address in private.split_whitespace() {
            let refusal =
                AddressError::Private { name: "example.com".into(), address: address.parse().unwrap() };
            assert_eq!(check("example.com", &["203.0.113.9", address]), Err(refusal));
        }
        for address in ["203.0.113.9", "172.32.0.1", "100.128.0.1", "2001:db8::1", "::ffff:203.0.113.9"] {
            assert!(check("example.com", &[address]).is_ok(), "{address}");
        }
    }

    #[test]
    fn a_local_name_may() {
        for name in ["nas", "printer.local", "shop.test.", "db.internal"] {
            assert!(check(name, &["10.0.0.2"]).is_ok(), "{name}");
        }
        for name in ["local.example.com", "example.contest", "ai."] {
            assert!(check(name, &["10.0.0.2"]).is_err(), "{name}");
        }
    }
}
