//! Rules of thumb that hold for every entry, so that a mistake or a gap in one does not become an Allow.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::command::SurveyedCommand;
use super::uses::Use;
use super::{Limit, Survey};
use crate::FileKind;
use crate::act::{Access, By};
use crate::arg::Arg;
use crate::catalogue::{Class, Context, Profile, Role, Suggest, looks_like_a_flag, telling};
use crate::guard::{Guard, PathGuards};
use crate::standing::Doubt;

/// How many pieces of one value are tried as paths.
const MAX_PIECES: usize = 64;

impl Survey<'_> {
    pub(super) fn rules_of_thumb(&mut self, call: &mut SurveyedCommand, uses: &[Use]) -> Result<(), Limit> {
        let is_build = call.profile.class() == Class::Build && !call.is_script;
        // A script's arguments are its own business, and a wrapper's are the next command's.
        let handed_over = uses.iter().filter(|(role, ..)| role.ends_flags()).filter_map(|(.., at)| *at).min();
        let read: HashSet<_> =
            uses.iter().filter(|(role, ..)| *role == Role::Read).map(|(_, arg, _)| &arg.text).collect();
        let is_builtin = call.parsed.any_entry(|entry| entry.builtin);
        if !is_builtin {
            flags_in_disguise(call, handed_over);
        }
        for (role, arg, at) in
            uses.iter().filter(|(.., at)| at.zip(handed_over).is_none_or(|(at, end)| at < end))
        {
            if is_builtin
                || matches!(role, Role::Literal | Role::Program | Role::Data | Role::Line | Role::Code)
            {
                continue;
            }
            if arg.known_start().starts_with('@') && self.existing(&arg.after(1), call).is_some() {
                // Many programs take more arguments from such a file.
                call.profile.doubt(Doubt::Argument(arg.text.clone()));
                self.touch(&arg.after(1), Access::MayRead, None, By::Command(call.id), &call.scene)?;
            }
            if *role == Role::Text && at.is_none() && !read.contains(&arg.text) {
                self.text_value(call, arg)?;
            }
            if is_build && matches!(role, Role::Text | Role::Any | Role::Makefile | Role::ModuleName) {
                self.build_argument(call, *role, arg, at.is_none());
            } else if is_build && arg.text.starts_with("~/") {
                // The shell leaves `--out=~/a` as it is, and many tools do not.
                self.paths_in(call, &arg.text);
            }
        }
        if is_build {
            self.unlisted(call);
        }
        Ok(())
    }

    pub(super) fn is_there(&self, real: &Path) -> bool {
        self.paths.entry(real) != FileKind::Missing || self.paths.was_made(real)
    }

    fn existing(&self, arg: &Arg, call: &SurveyedCommand) -> Option<PathBuf> {
        self.real_path(arg, &call.scene).filter(|real| !arg.text.is_empty() && self.is_there(real))
    }

    /// A flag's value that names a file may be read, if the entry is wrong about the flag.
    fn text_value(&mut self, call: &mut SurveyedCommand, value: &Arg) -> Result<(), Limit> {
        let Some(real) = self.existing(value, call) else { return Ok(()) };
        // `cut -d /` names no place.
        let is_mark = value.text.chars().all(|c| "/.".contains(c));
        if !is_mark && !self.boundary.holds_to_read(&real) && !real.starts_with("/dev") {
            call.profile.doubt(Doubt::NamesOutside(value.text.clone()));
        }
        self.touch(value, Access::MayRead, None, By::Command(call.id), &call.scene)
    }

    /// A build tool's argument may hold paths, code or a setting: `-Wl,-o,FILE`, `-Dexec.args=…`.
    fn build_argument(&self, call: &mut SurveyedCommand, role: Role, arg: &Arg, is_value: bool) {
        let text = arg.text.as_str();
        let setting = text.split_once('=').filter(|_| role == Role::Text && is_value);
        let pieces = || text.split(['=', ',', ' ']);
        let is_input = ["-", "/dev/stdin"].contains(&text) || text.starts_with("/dev/fd/");
        let written = if arg.is_name() { text.replace("$(…)", "") } else { text.to_owned() };
        let has_marks = role == Role::Text && is_value && has_shell_marks(&written);
        let hands_on = pieces().any(|piece| piece.starts_with('-') && telling::does_more(piece));
        let is_configuration = text.starts_with('{') && telling::does_more(text);
        if has_marks
            || (hands_on && is_value)
            || is_configuration
            || setting.is_some_and(|(name, _)| telling::does_more(name))
        {
            steers(call, text);
        } else if pieces().any(|piece| piece.starts_with("data:")) || (is_input && role == Role::Any) {
            call.profile.doubt(Doubt::InlineCode);
            call.profile.suggest = call.profile.suggest.max(Suggest::Exact);
        } else if is_value && text.contains("://") {
            call.profile.doubt(Doubt::NamesHost);
        } else if is_value || (role == Role::Any && text.contains([',', '='])) {
            self.paths_in(call, text);
        }
        if let Some((_, folder)) = setting.filter(|(name, _)| telling::output_role(name) == Some(Role::Empty))
            && self.is_work_folder(&Arg::known(folder), call)
        {
            call.profile.doubt(Doubt::EmptiesFolder);
        }
    }

    /// Whether it is a folder of the project's that no build makes.
    pub(super) fn is_work_folder(&self, arg: &Arg, call: &SurveyedCommand) -> bool {
        let is_work = |real: PathBuf| {
            self.paths.is_folder(&real) && self.boundary.in_project(&real) && !self.is_output(&real)
        };
        self.real_path(arg, &call.scene).is_some_and(is_work)
    }

    /// Each path in `text` may be written.
    fn paths_in(&self, call: &mut SurveyedCommand, text: &str) {
        let guards = PathGuards { paths: self.paths, boundary: self.boundary };
        let pieces: Vec<&str> =
            text.split([',', '=', ':', ';', '"']).filter(|piece| piece.contains(['/', '.'])).collect();
        let strays = |piece: &&&str| match self.real_path(&self.with_home(&Arg::known(**piece)), &call.scene)
        {
            Some(real) if real.starts_with("/dev") => guards.by_name(&real, Access::Write).is_some(),
            Some(real) => {
                !self.boundary.holds(&real) || guards.by_name(&real, Access::Write) == Some(Guard::RunsLater)
            }
            None => true,
        };
        let too_many = pieces.get(MAX_PIECES);
        if let Some(piece) = too_many.or_else(|| pieces.iter().find(strays)) {
            call.profile.doubt(Doubt::MayChange((*piece).to_owned()));
        }
    }

    /// An open entry takes any flag and any subcommand, short of one whose name says that it does more than build.
    fn unlisted(&self, call: &mut SurveyedCommand) {
        let (words, parsed) = (call.words, call.parsed);
        for (at, word) in parsed.unlisted.iter().filter_map(|at| Some((*at, words.get(*at)?))) {
            let name = word.text.split('=').next().unwrap_or_default();
            if telling::does_more(name) {
                steers(call, name);
            } else if name.starts_with("--") {
                // The next word may be its value.
                let next = words.get(at + 1).filter(|next| name == word.text && !next.text.starts_with('-'));
                next.into_iter().for_each(|next| self.paths_in(call, &next.text));
            } else {
                // `-o../file`.
                self.paths_in(call, name.trim_start_matches(|c: char| c == '-' || c.is_ascii_alphabetic()));
            }
        }
        let is_tool = parsed.path.len() == 1 && parsed.entry().is_some_and(|entry| entry.open);
        if let Some((_, verb)) = parsed.operands.first().filter(|_| is_tool)
            && telling::manages(&verb.text)
            && self.existing(verb, call).is_none()
        {
            steers(call, &verb.text);
        }
    }
}

/// Programs disagree on where flags end: `git blame` takes them after `--`, and `git config` takes none after an operand.
fn flags_in_disguise(call: &mut SurveyedCommand, handed_over: Option<usize>) {
    let parsed = call.parsed;
    if matches!(call.profile.class(), Class::Build | Class::Other) || call.is_script {
        return;
    }
    let takes_dashes = parsed.entry().is_some_and(|entry| entry.takes_dashes);
    let end = parsed.flags.iter().find(|flag| flag.name == "--").map_or(usize::MAX, |flag| flag.last);
    let mut after_the_end =
        parsed.operands.iter().filter(|(at, _)| *at > end && handed_over.is_none_or(|start| *at < start));
    if !takes_dashes
        && let Some((_, word)) = after_the_end.find(|(_, word)| looks_like_a_flag(word.known_start()))
    {
        call.profile.doubt(Doubt::Argument(word.text.clone()));
    }
    if call.profile.class() == Class::Read
        && let Some(stopped) = parsed.with_flags_first(call.words)
    {
        let profile = Profile::of(&stopped, &Context::NONE);
        if profile.class() != Class::Read && !profile.has_doubts() {
            call.profile.doubt(Doubt::ReadOtherwise);
        }
    }
}

/// Whether `value` could be more than a value to a shell line that a build puts it in.
pub(super) fn has_shell_marks(value: &str) -> bool {
    value.contains("$(") || value.contains(['`', ';', '|', '&', '>', '\n'])
}

fn steers(call: &mut SurveyedCommand, word: &str) {
    call.profile.doubt(Doubt::Argument(word.to_owned()));
    call.profile.suggest = call.profile.suggest.max(Suggest::Exact);
}
