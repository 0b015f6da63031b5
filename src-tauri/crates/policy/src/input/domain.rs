//! Domain patterns.

use super::command::DASHES;
use super::{Checked, refuse, unquoted};

pub(super) fn pattern(text: &str) -> Checked {
    unquoted(text)?;
    if text.contains([',', ';', ' ']) {
        return refuse("is a list, but a pattern is one domain", "add each domain by itself");
    }
    if let Some(host) = text.strip_prefix('.') {
        return refuse(
            "starts with a dot, as no host does",
            format!("write `{host}` for that host, or `*.{host}` for its subdomains"),
        );
    }
    let is_foreign = |c: char| DASHES.contains(&c) || "!\"$&'()+=`{}~“”‘’".contains(c);
    if text.contains(is_foreign) || text.contains("..") {
        return refuse("is not a domain", "write a host alone, such as `docs.rs` or `*.github.com`");
    }
    Ok(())
}
