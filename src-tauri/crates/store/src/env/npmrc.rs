//! Reads the logins in an `.npmrc` as variables, each with the registry that npm would send it to.

use std::collections::BTreeMap;

use sayso_policy::secret::{parse_hosts, why_unbindable};

use super::{Dotenv, LeftOut};
use crate::Secret;

/// Only lines such as `//npm.example.com/:_authToken=…` count. The rest of the file is npm's own business.
pub(super) fn parse(text: &str) -> Dotenv {
    let mut file = Dotenv { values: BTreeMap::new(), hosts: BTreeMap::new(), left_out: Vec::new() };
    // Of two lines with one key the later counts.
    let mut logins = BTreeMap::new();
    for (line, number) in text.lines().map(str::trim).zip(1..) {
        if let Some((key, value)) = line.split_once('=').filter(|_| !line.starts_with(['#', ';'])) {
            logins.insert(key.trim(), (value.trim(), number));
        }
    }
    for (key, (value, line)) in logins {
        match login(key, value) {
            Ok(Some((host, value))) => file.add_login(host, value),
            Ok(None) => {}
            Err(reason) => file.left_out.push(LeftOut { line, reason }),
        }
    }
    file.left_out.sort_by_key(|left| left.line);
    file
}

fn login<'a>(key: &str, written: &'a str) -> Result<Option<(String, &'a str)>, String> {
    let (registry, kind) = key.rsplit_once(':').unwrap_or(("", key));
    if kind == "_password" {
        return Err("`_password` is not read; give that registry an `_authToken` or an `_auth`".to_owned());
    }
    if !["_authToken", "_auth"].contains(&kind) {
        return Ok(None);
    }
    let host = registry.strip_prefix("//").and_then(|rest| rest.split('/').next());
    let host = host.and_then(|host| parse_hosts(&[host.to_owned()]).ok()?.pop());
    let host = host.ok_or_else(|| format!("`{kind}` names no registry"))?;
    let quoted = ['"', '\''].into_iter().find_map(|quote| written.strip_prefix(quote)?.split(quote).next());
    let value = quoted.unwrap_or_else(|| written.split([';', '#']).next().unwrap_or_default().trim());
    if value.contains("${") {
        return Err(format!("the token for {host} comes from a variable, so bind that variable"));
    }
    match why_unbindable(value) {
        Some(why) => Err(format!("the token for {host} {why}")),
        None => Ok(Some((host, value))),
    }
}

impl Dotenv {
    /// One token for several registries is one variable.
    fn add_login(&mut self, host: String, value: &str) {
        let known = self.values.iter().find(|(_, own)| own.expose() == value).map(|(name, _)| name.clone());
        let name = known.unwrap_or_else(|| {
            let spelt = host.to_ascii_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            let first = if host == "registry.npmjs.org" {
                "NPM_TOKEN".to_owned()
            } else {
                format!("NPM_TOKEN_{spelt}")
            };
            let later = (2..=self.values.len() + 1).map(|count| format!("{first}_{count}"));
            let mut names = [first.clone()].into_iter().chain(later);
            names.find(|name| !self.values.contains_key(name)).unwrap_or_default()
        });
        self.values.insert(name.clone(), Secret::new(value));
        let hosts = self.hosts.entry(name).or_default();
        hosts.extend((!hosts.contains(&host)).then_some(host));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_token_becomes_a_variable_with_its_registry() {
        let file = parse(
            "@shop:registry=https://npm.a.test:8443/\r\n//registry.npmjs.org/:_authToken=older-7c41d09b\r\n\
             //registry.npmjs.org/:_authToken = \"newer-7c41d09b\"\n; //old.test/:_authToken=gone-7c41d09b\n\
             //npm.a.test:8443/one/:_authToken=first-7c41d09b # mine\n//npm.a.test:8443/two/:_auth=c2hvcDo3YzQx==\n\
             //z.test/:_authToken=newer-7c41d09b\n//b.test/:_authToken=${B}\n_authToken=loose-7c41d09b\n",
        );
        let found: Vec<String> = (file.values.iter())
            .map(|(name, value)| format!("{name} {} {}", value.expose(), file.hosts[name].join(",")))
            .collect();
        assert_eq!(
            found,
            [
                "NPM_TOKEN newer-7c41d09b registry.npmjs.org,z.test",
                "NPM_TOKEN_NPM_A_TEST_8443 first-7c41d09b npm.a.test:8443",
                "NPM_TOKEN_NPM_A_TEST_8443_2 c2hvcDo3YzQx== npm.a.test:8443",
            ]
        );
        assert_eq!(file.left_out.iter().map(|left| left.line).collect::<Vec<_>>(), [8, 9]);
    }
}
