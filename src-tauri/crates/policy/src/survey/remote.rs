//! A command that runs on another machine or in a container. It is guessed: only a guard, or a Deny or
//! Ask rule, counts.

use super::command::SurveyedCommand;
use super::{Input, Limit, Scene, Survey};
use crate::act::Run;
use crate::arg::Arg;
use crate::catalogue::{Class, Raised, RaisedBy, Role, Suggest};
use crate::guard::Guard;

impl Survey<'_> {
    /// `words` start at word `at` of `call`.
    pub(super) fn elsewhere(
        &mut self,
        call: &mut SurveyedCommand,
        words: &[Arg],
        at: usize,
    ) -> Result<(), Limit> {
        call.profile.suggest = call.profile.suggest.max(Suggest::Exact);
        let (scene, before) = (self.scene_elsewhere(call, at), self.runs.len());
        let is_line = words.first().is_some_and(|first| first.text.contains([' ', '\n', ';']));
        if is_line {
            let line = words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
            self.line_elsewhere(&line, &scene)?;
        } else if words.first().is_some_and(Arg::is_known) && self.may_guess(&scene) {
            self.command(words, &scene)?;
        }
        self.note_harm(call, before, logs_in(call));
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
    pub(super) fn input_elsewhere(&mut self, call: &mut SurveyedCommand) -> Result<(), Limit> {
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
        self.note_harm(call, before, true);
        Ok(())
    }

    /// The value of `aws ssm send-command --parameters`.
    pub(super) fn lines_elsewhere(&mut self, call: &mut SurveyedCommand, list: &Arg) -> Result<(), Limit> {
        let (scene, before) = (self.scene_elsewhere(call, call.words.len()), self.runs.len());
        for line in listed_lines(&list.text) {
            self.line_elsewhere(&line, &scene)?;
        }
        self.note_harm(call, before, true);
        Ok(())
    }

    /// Git holds no file of another machine's, and no mask knows the secrets in its environment or a container's.
    /// The commands from `first` on run there.
    fn note_harm(&self, call: &mut SurveyedCommand, first: usize, is_machine: bool) {
        let runs = || self.runs.iter().skip(first).filter_map(|(_, act)| act.command());
        if is_machine && runs().any(|run| run.destroys) {
            call.profile.guards.push(Raised { guard: Guard::DestroyData, by: RaisedBy::Path });
        }
        if runs().any(|run| run.standing.may_print(|_| false) || prints_a_secret_by_name(run)) {
            call.profile.guards.push(Raised { guard: Guard::Credentials, by: RaisedBy::Path });
        }
    }

    fn scene_elsewhere(&self, call: &SurveyedCommand, at: usize) -> Scene {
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

fn logs_in(call: &SurveyedCommand) -> bool {
    call.profile.role(0, 2) == Some(Role::Url) && call.profile.role(1, 2) == Some(Role::Remote)
}

/// `printenv API_KEY` or `echo $API_KEY`, and not a program that is handed the secret in order to use it.
fn prints_a_secret_by_name(run: &Run) -> bool {
    run.standing.first_class() == Class::Read && run.standing.may_print(crate::secret::names_secret)
}

/// The lines in `commands=a,b`, `commands=["a","b"]` or `{"commands":["a","b"]}`.
fn listed_lines(list: &str) -> Vec<String> {
    let Some((_, rest)) = list.split_once("commands") else { return Vec::new() };
    let rest = rest.trim_start_matches(['"', ':', '=', ' ', '\n']);
    let as_json = serde_json::Deserializer::from_str(rest).into_iter::<Vec<String>>().next();
    let bare = |line: &str| line.trim_matches(['[', ']', '}', '"', '\'', ' ']).to_owned();
    as_json.and_then(Result::ok).unwrap_or_else(|| rest.split(',').map(bare).collect())
}
