//! What the secrets that are bound to hosts change about a plan.

use sayso_policy::Disk;

use crate::sandbox::confinement::{Access, Confinement};
use crate::tokens::{Token, with_stand_ins};

impl Confinement {
    /// Where a settings file has a bound secret, its copy gets the stand-in and not a blank.
    pub(crate) fn with_stand_ins(mut self, tokens: &[Token]) -> Self {
        for file in self.copyable.iter().filter(|_| !tokens.is_empty()) {
            let is_shown =
                self.copies.contains_key(file) || matches!(self.access(file), Access::Read | Access::Write);
            if let Some(text) =
                self.disk.text(file).filter(|_| is_shown).and_then(|text| with_stand_ins(&text, tokens))
            {
                self.copies.insert(file.clone(), text);
            }
        }
        self
    }
}
