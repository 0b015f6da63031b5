//! Binds a secret to hosts. A binding ends only when the person ends it, whatever happens to the value.

use std::path::Path;

use sayso_policy::secret::{parse_hosts, stand_in, why_unbindable};
use serde::{Deserialize, Serialize};

use super::{EnvStore, MarkedBy, New};
use crate::Error;

/// The hosts that may have a secret, and what a confined command gets in its place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bound {
    pub hosts: Vec<String>,
    /// It is random, and lasts as long as the value, so one command can leave it in a file for the next.
    pub stand_in: String,
}

impl Bound {
    /// `None` with no host. `known` is the stand-in that this value has already.
    pub(super) fn new(
        name: &str,
        value: &str,
        hosts: &[String],
        known: Option<&str>,
    ) -> Result<Option<Self>, Error> {
        let hosts = parse_hosts(hosts)?;
        if hosts.is_empty() {
            return Ok(None);
        }
        if let Some(why) = why_unbindable(value) {
            let problem = format!("`{name}` cannot be bound to a host, since its value {why}");
            return Err(Error::invalid(problem, "bind only a token or a password that is sent in a header"));
        }
        let mut random = vec![0; value.len()];
        getrandom::fill(&mut random)
            .map_err(|error| Error::invalid(format!("cannot make a stand-in: {error}"), "try again"))?;
        Ok(Some(Self { hosts, stand_in: known.map_or_else(|| stand_in(value, &random), str::to_owned) }))
    }
}

impl EnvStore {
    /// Binds a variable to `hosts` alone, which makes it a secret. With none, commands get its value again.
    pub fn bind(&self, project: &Path, name: &str, hosts: &[String]) -> Result<(), Error> {
        self.change(project, |listed, values| {
            let kept = values.get(name).filter(|_| listed.contains_key(name));
            let kept = kept.ok_or_else(|| super::no_such_variable(project, name))?;
            let secret = kept.secret || !hosts.is_empty();
            let value = crate::Secret::new(&kept.value);
            Ok(vec![New { name, value, secret, marked_by: MarkedBy::Person, hosts: Some(hosts) }])
        })
    }
}
