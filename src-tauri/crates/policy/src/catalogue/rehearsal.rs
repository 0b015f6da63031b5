//! Tells a dry run, or a call for help, from the real thing. A program that has no such flag stops with an error.

use super::{Flag, Invocation};
use crate::arg::Arg;
use crate::words::is_among;

const FLAGS: &str =
    "--help -help --dry-run -dry-run --dryrun --dryRun --dry --pretend --preview-only --what-if";
/// The values that leave a dry run switched on.
const ON: &str = "true client server";
const OFF: &str = "false none";

impl Invocation {
    /// `words` are those that it was sorted from.
    pub fn only_rehearses(&self, words: &[Arg]) -> bool {
        let is_it = |flag: &&Flag| {
            let by_spec = |name: &str| self.spec(name).is_some_and(|spec| spec.name() == flag.name);
            is_among(FLAGS, &flag.name) || FLAGS.split(' ').any(by_spec)
        };
        // npm takes the word after `--dry-run` for its value.
        let is_on = |flag: &Flag| {
            flag.values.iter().all(|(_, value)| value.is_known() && is_among(ON, &value.text))
                && !words.get(flag.last + 1).is_some_and(|next| is_among(OFF, &next.text))
        };
        let mut given = self.flags.iter().filter(is_it).peekable();
        let asks_for_help = self.spec("-h").is_none()
            && self.flags.last().is_some_and(|flag| flag.name == "-h")
            && words.last().is_some_and(|word| word.is("-h"));
        let names_a_topic = matches!(self.operands.as_slice(), [(1, first), _, ..] if first.is("help"));
        asks_for_help
            || names_a_topic
            || (given.peek().is_some() && given.all(is_on) && !self.has("--no-dry-run"))
    }
}
