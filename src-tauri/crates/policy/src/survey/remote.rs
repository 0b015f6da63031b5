//! A command that runs on another machine or in a container. It is guessed: only a guard, or a Deny or
//! Ask rule, counts.

use super::command::Call;
use super::{Input, Limit, Scene, Survey};
use crate::arg::Arg;
use crate::catalogue::{Raised, RaisedBy, Role, Suggest};
use crate::guard::Guard;

impl Survey<'_> {
    /// `words` start at word `at` of `call`.
    pub(super) fn elsewhere(&mut self, call: &mut Call, words: &[Arg], at: usize) -> Result<(), Limit> {
        call.profile.suggest = call.profile.suggest.max(Suggest::Exact);
        let (scene, before) = (self.scene_elsewhere(call, at), self.runs.len());
        let is_line = words.first().is_some_and(|first| first.text.contains([' ', '\n', ';']));
        if is_line {
            let line = words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
            self.line_elsewhere(&line, &scene)?;
        } else if words.first().is_some_and(Arg::is_known) && self.may_guess(&scene) {
            self.command(words, &scene)?;
        }
        self.note_deletes(call, before);
        // A flag that is not known may have taken the first word, and a program that is not known may be a wrapper.
        let mut found = self.runs.iter().skip(before).filter_map(|(_, act)| act.command()).peekable();
        if found.peek().is_none()
            || call.parsed.unknown_flag.is_some()
            || found.any(|run| run.shape.call.path.is_empty())
        {
            self.suspect_tail(words, &Scene { folder: None, ..call.scene.clone() })?;
        }
        Ok(())
    }

    /// Given no command, `ssh` runs its input.
    pub(super) fn input_elsewhere(&mut self, call: &mut Call) -> Result<(), Limit> {
        if !logs_in(call) || call.parsed.operands.len() != 1 {
            return Ok(());
        }
        let line = call.scene.input.text().map_or(&*call.scene.piped, |text| &text.text).replace("\n;", "\n");
        let scene = Scene {
            input: Input::Inherited,
            piped: "".into(),
            around: Vec::new(),
            ..self.scene_elsewhere(call, 0)
        };
        let before = self.runs.len();
        self.line_elsewhere(&line, &scene)?;
        self.note_deletes(call, before);
        Ok(())
    }

    /// Git holds no file of another machine's. The commands from `first` on run there.
    fn note_deletes(&self, call: &mut Call, first: usize) {
        let mut runs = self.runs.iter().skip(first).filter_map(|(_, act)| act.command());
        if logs_in(call) && runs.any(|run| run.destroys) {
            call.profile.guards.push(Raised { guard: Guard::DestroyData, by: RaisedBy::Path });
        }
    }

    fn scene_elsewhere(&self, call: &Call, at: usize) -> Scene {
        Scene { folder: None, guessed: true, variables: Vec::new(), ..self.inner_scene(call, at, None) }
    }

    fn line_elsewhere(&mut self, line: &str, scene: &Scene) -> Result<(), Limit> {
        self.spend(line.len())?;
        if self.may_guess(scene) {
            self.line(&line.replace("$(…)", "${value}"), &[], scene)
        } else {
            Ok(())
        }
    }
}

fn logs_in(call: &Call) -> bool {
    call.profile.role(0, 2) == Some(Role::Url) && call.profile.role(1, 2) == Some(Role::Remote)
}
