//! A command that has run outside may have made or replaced what the sandbox shows by name, such as `~/.gitconfig`.
//! The rest of its line is shown what the next line would be.

use std::sync::{Arc, PoisonError};

use super::Warden;
use crate::sandbox::Confinement;

impl Warden {
    pub(super) fn confinement(&self) -> &Confinement {
        self.renewed.lock().unwrap_or_else(PoisonError::into_inner).unwrap_or(&self.services.confinement)
    }

    pub(super) fn renew(&self) -> Option<()> {
        let (old, services) = (self.confinement(), Arc::clone(&self.services));
        (!old.permit.exits.is_empty()).then_some(())?;
        let mut new = self.setting.outside.run(move || Ok((services.plan)())).ok()?;
        if self.setting.covers.renew(old, &mut new).ok()? {
            // Another thread may still be going by the old one.
            *self.renewed.lock().unwrap_or_else(PoisonError::into_inner) = Some(Box::leak(Box::new(new)));
        }
        Some(())
    }
}
