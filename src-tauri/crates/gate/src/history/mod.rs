//! What the activity can tell about the rules. Each runs on its caller's thread and holds no lock that
//! a decision needs.

mod planned;
mod preview;
mod suggestion;

use std::collections::HashMap;
use std::path::PathBuf;

pub use planned::Planned;
pub use preview::{ChangedCall, Preview, PreviewError};
use sayso_policy::{Policy, Request};
pub use suggestion::Suggestion;

use crate::Checker;
use crate::checker::Situation;

const MAX_SCENES: usize = 1000;

/// Many past calls share a project, whose files need be read only once.
#[derive(Default)]
struct Scenes(HashMap<(PathBuf, Option<PathBuf>), Situation>);

impl Scenes {
    fn of(&mut self, checker: &Checker, policy: &Policy, request: &Request) -> &Situation {
        if self.0.len() >= MAX_SCENES {
            self.0.clear();
        }
        let start = request.project.as_ref().unwrap_or(&request.cwd);
        // The session's skills are today's, and were not active then.
        let scene = || checker.scene(policy, &Request { session: None, ..request.clone() });
        self.0.entry((start.clone(), request.skill.clone())).or_insert_with(scene)
    }
}
