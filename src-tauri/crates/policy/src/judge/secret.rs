//! The verdicts on a secret that is bound to hosts, and the words for them.

use super::Judge;
use crate::Tool;
use crate::pattern::Address;
use crate::reason::Reason;

impl Judge<'_> {
    fn argument(&self, field: &str) -> Option<&str> {
        self.request.args.get(field)?.as_str()
    }

    fn address(&self) -> Option<Address> {
        Address::typed(self.request.url.as_deref()?)
    }

    /// The names of the secrets that a confined command can use at `address`.
    pub fn secrets_at(&self, address: &Address) -> Vec<&str> {
        let has_proxy = self.confines() || [Tool::Connect, Tool::UseSecret].contains(&self.tool);
        let bound = self.facts.bindings.iter().filter(|binding| has_proxy && binding.takes_address(address));
        bound.map(|binding| binding.name.as_str()).collect()
    }

    /// The connection was judged before. So a use needs no prompt, unless a rule says so.
    pub(super) fn use_of_secret(&self) -> Reason {
        let is_bound = |(name, address): (&str, Address)| self.secrets_at(&address).contains(&name);
        if self.argument("name").zip(self.address()).is_some_and(is_bound) {
            self.tool_rule().unwrap_or(Reason::BoundToHost)
        } else {
            Reason::Invalid("The project has no such secret that is bound to this host".to_owned())
        }
    }

    /// Whether a question about a real value is for one program, and so has an answer that can last.
    pub fn names_a_reader(&self) -> bool {
        self.argument("program").is_some()
    }

    /// The secret's name, and what the request would do with it.
    pub fn about_secret(&self) -> (String, String) {
        let name = self.argument("name").unwrap_or("a secret");
        let summary = match (self.tool == Tool::UseSecret, self.argument("program")) {
            (true, _) => {
                format!("Uses {name} at {}", self.address().map_or("a host".into(), |at| at.as_pattern()))
            }
            (false, Some(program)) => format!("Gives the real value of {name} to `{program}`"),
            (false, None) => format!("Gives the real value of {name} to this command"),
        };
        (name.to_owned(), summary)
    }
}
