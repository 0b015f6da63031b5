//! What the secrets that are bound to hosts change about a plan.

use sayso_policy::Disk;

use crate::sandbox::confinement::Confinement;
use crate::tokens::{Token, with_stand_ins};

impl Confinement {
    /// Where a settings file has a bound secret, its copy gets the stand-in and not a blank.
    pub(crate) fn with_stand_ins(mut self, tokens: &[Token]) -> Self {
        for (file, copy) in self.copies.iter_mut().filter(|_| !tokens.is_empty()) {
            if let Some(text) = self.disk.text(file).and_then(|text| with_stand_ins(&text, tokens)) {
                *copy = text;
            }
        }
        self
    }
}
