//! A call as another program of the same name takes it. On macOS, `head a -n b` prints the file `b`.

use std::collections::HashSet;

use super::beside::made_beside;
use super::command::SurveyedCommand;
use super::uses::{Use, has_empty_suffix, uses_of};
use super::{Limit, Survey};
use crate::act::{Access, By};
use crate::arg::{Arg, Origin};
use crate::catalogue::{Class, Context, Dialect, Profile, Role};
use crate::dialect::sed;
use crate::standing::Doubt;

impl Survey<'_> {
    /// The uses that only the other program would make of the words.
    pub(super) fn other_uses(
        &mut self,
        call: &mut SurveyedCommand,
        usual: &[Use],
    ) -> Result<Vec<Use>, Limit> {
        let Some(parsed) = call.parsed.other_reading(call.words) else { return Ok(Vec::new()) };
        let profile = Profile::of(&parsed, &Context::NONE);
        if profile.class() == Class::Other && !profile.has_doubts() {
            call.profile.doubt(Doubt::ReadOtherwise);
            call.profile.guards.extend(profile.guards.iter().cloned());
        }
        let known: HashSet<_> = usual.iter().map(|(role, arg, _)| (*role, &arg.text)).collect();
        let mut found = Vec::new();
        let uses = uses_of(&parsed, &profile, &call.scene.input);
        for (_, backup, _) in made_beside(&parsed, &uses) {
            self.touch(&backup, Access::MayWrite, None, By::Command(call.id), &call.scene)?;
        }
        for (role, arg, at) in uses {
            match role {
                _ if known.contains(&(role, &arg.text)) => {}
                Role::Text | Role::Literal | Role::Any => {}
                Role::Program if call.dialect() == Some(Dialect::Sed) && arg.is_known() => {
                    let named = sed::bsd_effects(&arg.text).into_iter();
                    found.extend(named.map(|(role, name)| (role, Arg::known(name), None)));
                }
                // The name of one of the project's files, taken for a script, leads nowhere else.
                Role::Program if matches!(arg.origin(), Some(Origin::Listed(_) | Origin::Match(..))) => {}
                Role::Program => call.profile.doubt(Doubt::ReadOtherwise),
                _ => found.push((role, arg, at)),
            }
        }
        if has_empty_suffix(call.parsed) {
            // To GNU's sed the empty word is the script, and the next one a file.
            let script = usual.iter().find(|(role, _, at)| *role == Role::Program && at.is_some());
            found.extend(
                script
                    .filter(|(_, arg, _)| arg.is_known())
                    .map(|(_, arg, _)| (Role::Edit, arg.clone(), None)),
            );
        }
        found.retain(|(role, arg, _)| self.has_effect(call, *role, arg));
        Ok(found)
    }

    /// A file that is not there is not read, and an edit that also makes the file `-v` is still an edit.
    fn has_effect(&self, call: &SurveyedCommand, role: Role, arg: &Arg) -> bool {
        let makes = matches!(role, Role::Write | Role::Dest | Role::Wipe | Role::Fill)
            || (role == Role::Edit && call.profile.class() == Class::Read);
        let is_trifle = call.profile.class() == Class::Edit && !arg.text.contains(['/', '.']);
        let is_number = arg.is_name() && !makes;
        !is_number
            && ((makes && !is_trifle)
                || self.real_path(arg, &call.scene).is_none_or(|real| self.is_there(&real)))
    }
}
