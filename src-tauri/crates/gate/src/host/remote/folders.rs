//! Keeps the far gate from judging by other settings than its callers have. SSH starts it without the variables of
//! the person's shell, and one of those may move the settings.

use std::path::{Path, PathBuf};

use sayso_store::{Paths, resolve, shown};

use crate::{Gate, Running};

impl Gate {
    /// Why a caller whose settings file is `theirs` cannot be judged here. Only a far gate minds.
    pub(in crate::host) fn other_settings(&self, theirs: impl FnOnce() -> PathBuf) -> Option<String> {
        self.0.desktop.as_ref().and_then(|_| mismatch(&self.paths().settings(), &theirs()))
    }
}

impl Running {
    /// Why this gate refuses every call of a process that has `paths`, if it does.
    #[must_use]
    pub fn other_settings(&self, paths: &Paths) -> Option<String> {
        mismatch(Path::new(self.far_settings.as_ref()?), &paths.settings())
    }
}

fn mismatch(of_gate: &Path, of_caller: &Path) -> Option<String> {
    let differ = of_gate != of_caller
        && (of_gate.exists() || of_caller.exists())
        && resolve(of_gate) != resolve(of_caller);
    differ.then(|| {
        format!(
            "the desktop's link reads this machine's settings from {}, but the agent's shell has them in {}. Keep \
             only the second file and run `sayso connect` in that shell, or give both the same `XDG_CONFIG_HOME`",
            shown(of_gate),
            shown(of_caller)
        )
    })
}
