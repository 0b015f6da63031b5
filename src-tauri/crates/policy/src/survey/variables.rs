//! What the variables that a line sets do to its commands, and to later ones.

use std::rc::Rc;

use sayso_shell::Command;

use super::command::{SurveyedCommand, quoted};
use super::environment::Variable;
use super::outward::is_outward;
use super::{Scene, Survey};
use crate::act::Run;
use crate::arg::{Arg, Origin};
use crate::catalogue::{Class, Suggest};
use crate::pattern::Spelling;
use crate::secret::names_secret;
use crate::standing::{Doubt, Standing};

impl Survey<'_> {
    /// Returns the variables that an Allow rule must not look past, as words.
    pub(super) fn apply_variables(&self, call: &mut SurveyedCommand) -> Vec<Arg> {
        let plain = call.parsed.any_entry(|entry| entry.plain);
        let real =
            |folder: &str| self.real_path(&Arg::known(folder), &call.scene).filter(|_| !folder.contains('$'));
        let mut words = Vec::new();
        for variable in call.scene.variables.iter().filter(|variable| variable.matters(plain)) {
            let in_project = |folder: &str| real(folder).is_some_and(|path| self.boundary.in_project(&path));
            let is_held = |folder: &str| real(folder).is_some_and(|path| self.boundary.holds(&path));
            let stays = variable.search_path().map(|mut folders| folders.all(in_project));
            let stays = stays.or_else(|| variable.work_folder().map(is_held));
            if plain && stays.is_some() {
                continue;
            }
            // `UPDATE_SNAPSHOTS=1 npm test` is as much the project's own business as `make test V=1`.
            let is_switch =
                call.profile.class() == Class::Build && variable.is_switch() && !is_outward(&variable.name);
            if stays != Some(true) && !is_switch {
                call.profile.doubt(Doubt::Variable(variable.name.clone()));
                let least = if variable.steers() { Suggest::Exact } else { Suggest::Pattern };
                call.profile.suggest = call.profile.suggest.max(least);
            }
            words.push(variable.as_word());
        }
        // `ls` prints what is in `TIME_STYLE`, and many programs quote a setting that they cannot use.
        let is_builtin = call.parsed.any_entry(|entry| entry.builtin);
        let is_setting = |set: &&Variable| plain && !is_builtin && set.exported && !names_secret(&set.name);
        let carried = |set: &Variable| set.secret.clone().filter(|secret| *secret != set.name);
        if let Some(name) = call.scene.variables.iter().filter(is_setting).find_map(carried) {
            call.profile.doubt(Doubt::Secret(name));
        }
        if let Some(name) = call.scene.secret.clone().filter(|_| self.may_print_its_words(call)) {
            call.profile.doubt(Doubt::Secret(name));
        }
        words
    }

    /// `DEBUG="$API_KEY"` puts a secret where anything may print it.
    pub(super) fn disguise(&mut self, name: &str, secret: &str, scene: &Scene) {
        let word = Arg::open(&format!("${secret}"), false, Origin::Anywhere).with_prefix(&format!("{name}="));
        self.setting(name, &word, Doubt::Secret(secret.to_owned()), scene);
    }

    /// `PATH=./bin` alone changes what later commands are, in a shell that outlives the line.
    pub(super) fn assignments(&mut self, command: &Command, scene: &Scene) {
        let is_set = |variable: &&Variable| command.assignments.iter().any(|set| set.name == variable.name);
        let steering = |variable: &&Variable| variable.steers() && variable.search_path().is_none();
        for variable in scene.variables.iter().filter(steering).filter(is_set) {
            self.setting(
                &variable.name,
                &variable.as_word(),
                Doubt::LaterCommands(variable.name.clone()),
                scene,
            );
        }
    }

    /// Adds the assignment `word` as a command of its own.
    fn setting(&mut self, name: &str, word: &Arg, doubt: Doubt, scene: &Scene) {
        let run = Run {
            id: self.new_id(),
            words: vec![quoted(word)],
            shown: vec![quoted(word)],
            spellings: vec![Rc::new(Spelling::new([word].into_iter(), ""))],
            suggest: Suggest::Exact,
            varies: !word.is_fixed(),
            summary: format!("Sets {name}"),
            standing: Standing::doubted(doubt),
            ..Run::default()
        };
        self.push_command(run, self.acts.len(), scene);
    }
}
