//! Commands that take all of the project, change all of a folder that the system runs from, or fork without end.

use std::path::Path;

use super::Survey;
use super::command::SurveyedCommand;
use super::uses::Use;
use crate::act::Place;
use crate::arg::{Arg, Origin, Value};
use crate::catalogue::{Raised, RaisedBy, Reach, Role};
use crate::guard::Guard;
use crate::words::{Folded, is_among};

/// Folded, so the root is the empty path.
const SYSTEM: &str = "/bin /sbin /lib* /boot /boot/* /dev /etc /home /opt /opt/homebrew /root /run /srv /sys /usr /usr/bin /usr/sbin \
    /usr/lib* /usr/share /usr/include /usr/local /var /var/lib /var/log /applications /system /system/* /users /private \
    /private/etc /private/var";

impl Survey<'_> {
    pub(super) fn note_ruin(&self, call: &mut SurveyedCommand, uses: &[Use]) {
        let ruins = |(role, arg, _): &Use| match role {
            Role::Delete => self.takes_all_of_the_project(call, arg),
            Role::Write if call.profile.reach >= Reach::Deep => self
                .real_path(arg, &call.scene)
                .is_some_and(|real| is_system(&real) && !self.boundary.in_project(&real)),
            _ => false,
        };
        if uses.iter().any(ruins) {
            call.profile.guards.push(Raised { guard: Guard::Ruin, by: RaisedBy::Path });
        }
    }

    /// Whether `arg` comes from `*` at the project's top.
    fn takes_all_of_the_project(&self, call: &SurveyedCommand, arg: &Arg) -> bool {
        let path = match &arg.value {
            Value::Everything => &arg.text,
            Value::Open { known: 0, origin: Origin::Match(glob, rest), .. }
                if glob.ends_with("/*") && rest.is_empty() =>
            {
                glob
            }
            _ => return false,
        };
        let folder = path.trim_end_matches('/').rsplit_once('/').map_or(".", |(folder, _)| folder);
        matches!(self.paths.place(folder, call.scene.folder.as_deref(), true), Place::At { real, .. }
            if !folder.is_empty() && self.paths.facts.roots.contains(&real))
    }
}

/// Whether the line has a function that pipes itself into itself in the background: `f() { f | f & }`.
pub(super) fn has_fork_bomb(line: &str) -> bool {
    let line: String = line.split_whitespace().collect();
    line.split("(){")
        .skip(1)
        .filter_map(|body| body.split_once('&')?.0.split_once('|'))
        .any(|(left, right)| left == right)
}

fn is_system(real: &Path) -> bool {
    let folded = Folded::new(real);
    folded.as_str().is_empty() || is_among(SYSTEM, folded.as_str())
}
