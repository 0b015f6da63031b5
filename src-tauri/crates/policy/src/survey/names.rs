//! Arguments that choose what a program runs: tasks, build files, inline code and settings.

use super::command::{Call, is_outward};
use super::environment::{assignment, may_be_secret};
use super::{Limit, Survey};
use crate::act::Access;
use crate::arg::Arg;
use crate::catalogue::{Dialect, Role, Suggest};
use crate::pattern::wildcard;

/// `git -c` settings that start no program and move no file.
const HARMLESS_SETTINGS: &str = "user.name=* user.email=* color.* advice.* core.quotepath=* core.pager=cat core.pager= \
    core.editor=true core.autocrlf=* core.abbrev=* core.filemode=* pager.*=false commit.gpgsign=* tag.gpgsign=* \
    init.defaultbranch=* diff.renames=* diff.noprefix=* log.* status.* pull.rebase=* merge.conflictstyle=* gc.auto=*";
/// ssh options that run a program here, or connect somewhere else.
const STEERING_SSH_OPTIONS: &str = "*command* *provider* include* hostname* proxyjump*";
/// Maven plugins that only check, format or report. Any other is code that it would download.
const CHECKING_PLUGINS: &str = "dependency:tree dependency:analyze dependency:list dependency:resolve help:* surefire:* \
    failsafe:* compiler:* spotless:* checkstyle:* spotbugs:* pmd:* jacoco:* javadoc:* enforcer:* versions:display-*";

fn is_among(patterns: &str, text: &str) -> bool {
    patterns.split_whitespace().any(|pattern| wildcard(pattern, &text.to_lowercase()))
}

impl Survey<'_> {
    /// An argument that no preset vouches for.
    pub(super) fn steering(&mut self, call: &mut Call, role: Role, arg: &Arg) -> Result<(), Limit> {
        if role == Role::Variable {
            if !arg.is_known() || may_be_secret(&arg.text, self.paths.facts.env_names) {
                call.profile.demote(format!("${} may hold a secret", arg.text));
            }
            return Ok(());
        }
        call.profile.suggest = call.profile.suggest.max(Suggest::Exact);
        if role == Role::Code {
            call.profile.demote("It runs code that is written into the command".to_owned());
            call.profile.says = Some("Runs inline code");
            if call.dialect() == Some(Dialect::Foreign) || (!arg.is_known() && arg.known_start().is_empty()) {
                self.unreadable(&arg.text, "code that Sayso cannot read", None, &call.scene);
                self.suspect_text(&arg.text, &call.scene)?;
            }
            return Ok(());
        }
        call.profile.demote(format!("`{}` can change what it runs", arg.text));
        let hides_a_program = match role {
            Role::Setting => arg.splits_freely() || !is_among(HARMLESS_SETTINGS, &arg.text),
            Role::SshOption => !arg.is_known() || is_among(STEERING_SSH_OPTIONS, arg.text.trim_start()),
            _ => false,
        };
        if hides_a_program {
            self.unreadable(
                &arg.text,
                "a setting that can start another program or choose another host",
                None,
                &call.scene,
            );
        }
        self.guess(call, arg)
    }

    /// An argument that the `build` preset covers if it is the project's own and stays in the project.
    pub(super) fn task(
        &mut self,
        call: &mut Call,
        role: Role,
        arg: &Arg,
        at: Option<usize>,
    ) -> Result<(), Limit> {
        let text = arg.text.as_str();
        let covered = match role {
            Role::Makefile => {
                self.file(call, arg, Access::List, None)?;
                let is_own = |real: std::path::PathBuf| {
                    self.boundary.in_project(&real) && !is_outward(&self.paths.show(&real))
                };
                text != "-" && self.real_path(arg, &call.scene).is_some_and(is_own)
            }
            Role::ModuleName => arg.is_known() && !text.contains(':'),
            Role::Passed => text.contains(['/', '.', ' ']) || text == "--release" || !is_outward(text),
            Role::Goal if text.contains(':') => is_among(CHECKING_PLUGINS, text),
            // `V=1` is a switch; `SHELL=./x` and `CC='rm -r'` are commands.
            _ => {
                arg.is_known()
                    && !is_outward(text)
                    && assignment(text).is_none_or(|(_, value)| is_among("0 1 true false", value))
            }
        };
        if !covered {
            call.profile.demote(format!("`{text}` may reach beyond the project"));
        }
        if matches!(role, Role::Task | Role::Goal) && !text.contains(['/', '.']) {
            call.stem =
                if call.stem == 0 && !text.contains('=') { at.map_or(0, |at| at + 1) } else { call.stem };
            // The project's installed programs can be started like its tasks.
            let starts_program =
                role == Role::Task && at.is_some() && call.parsed.any_entry(|entry| entry.starts_programs);
            return match at.filter(|_| starts_program) {
                Some(at) => self.installed_program(call, at),
                None => Ok(()),
            };
        }
        if role == Role::Task && call.stem == 0 {
            call.stem = at.map_or(0, |at| at + 1);
        }
        self.guess(call, arg)
    }

    /// `pnpm rimraf src` runs a script of that name, or else the program.
    fn installed_program(&mut self, call: &mut Call, at: usize) -> Result<(), Limit> {
        let words = call.words.get(at..).unwrap_or_default();
        let Some(known) = words.first().and_then(|name| crate::catalogue::program(&name.text)) else {
            return Ok(());
        };
        if known.entry().builtin || known.entry().does == crate::catalogue::Class::Read {
            return Ok(());
        }
        let inner = self.command(words, &self.inner_scene(call, at, Some(call.parsed.named)))?;
        call.stem = at + inner.stem;
        call.profile.suggest = call.profile.suggest.max(inner.suggest);
        Ok(())
    }
}
