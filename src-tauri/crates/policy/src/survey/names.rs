//! Arguments that choose what a program runs: tasks, build files, inline code and settings.

use super::command::SurveyedCommand;
use super::environment::assignment;
use super::outward::is_outward;
use super::thumb::has_shell_marks;
use super::{Limit, Survey};
use crate::act::Access;
use crate::arg::Arg;
use crate::catalogue::{self, Dialect, Role, Suggest};
use crate::standing::Doubt;

/// `git -c` settings that start no program and move no file.
const HARMLESS_SETTINGS: &str = "user.name=* user.email=* color.* advice.* core.quotepath=* core.pager=cat core.pager= \
    core.editor=true core.autocrlf=* core.abbrev=* core.filemode=* pager.*=false commit.gpgsign=* tag.gpgsign=* \
    init.defaultbranch=* diff.renames=* diff.noprefix=* log.* status.* pull.rebase=* merge.conflictstyle=* gc.auto=*";
/// ssh options that run a program here, or connect somewhere else.
const STEERING_SSH_OPTIONS: &str = "*command* *provider* include* hostname* proxyjump*";
/// Maven plugins that only check, format or report. Any other is code that it would download.
const CHECKING_PLUGINS: &str = "dependency:tree dependency:analyze dependency:list dependency:resolve help:describe \
    help:evaluate help:effective-pom help:*-profiles surefire:* failsafe:* compiler:* spotless:check spotless:apply \
    checkstyle:* spotbugs:* pmd:* jacoco:* javadoc:* enforcer:* spring-boot:run versions:display-*";

const SWITCHES: &str = "true false yes no on off debug";
/// What `make` and its like may be given after `--`.
const JOB_FLAGS: &str = "-j -k -v -s";
/// Usual names for a project's scripts that programs have too.
const SCRIPT_NAMES: &str = "test fmt size type tree help expand watch coverage perf open";

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// `-s -w -X main.version=1`, or `all=-N -l`.
pub(super) fn are_harmless_tool_flags(flags: &Arg) -> bool {
    const HARMLESS: &str = "-s -w -x -x=* -n -l -m -m=* -e -b -buildid= -trimpath -d=checkptr*";
    let text = flags.text.strip_prefix("all=").unwrap_or(&flags.text);
    let words: Vec<&str> = text.split_whitespace().map(|word| word.trim_matches(['\'', '"'])).collect();
    let defines = |pair: &[&str]| matches!(pair, ["-X", value] if value.contains('='));
    // What is not known may be more flags, unless it is a commit or a date.
    (flags.is_known() || flags.is_name())
        && words.first().is_none_or(|first| is_among(HARMLESS, first))
        && words
            .windows(2)
            .all(|pair| defines(pair) || pair.last().is_some_and(|word| is_among(HARMLESS, word)))
}

fn is_among(patterns: &str, text: &str) -> bool {
    crate::words::is_among(patterns, &text.to_lowercase())
}

impl Survey<'_> {
    /// An argument that no preset vouches for.
    pub(super) fn steering(
        &mut self,
        call: &mut SurveyedCommand,
        role: Role,
        arg: &Arg,
    ) -> Result<(), Limit> {
        if role == Role::Variable {
            let carries_one =
                call.scene.variables.iter().any(|set| set.name == arg.text && set.secret.is_some());
            if !arg.is_known() || self.may_be_secret(&arg.text) || carries_one {
                call.profile.doubt(Doubt::Secret(arg.text.clone()));
            }
            return Ok(());
        }
        call.profile.suggest = call.profile.suggest.max(Suggest::Exact);
        if role == Role::Code {
            call.profile.doubt(Doubt::InlineCode);
            call.profile.says = Some("Runs inline code");
            if call.dialect() == Some(Dialect::Foreign) || (!arg.is_known() && arg.known_start().is_empty()) {
                self.unreadable(&arg.text, "Runs code that Sayso cannot read", None, &call.scene);
                return self.suspect_text(&arg.text, &call.scene);
            }
            return self.suspect_code(&arg.text, call);
        }
        call.profile.doubt(Doubt::Argument(arg.text.clone()));
        let hides_a_program = match role {
            Role::Setting => arg.splits_freely() || !is_among(HARMLESS_SETTINGS, &arg.text),
            Role::SshOption => !arg.is_known() || is_among(STEERING_SSH_OPTIONS, arg.text.trim_start()),
            _ => false,
        };
        if hides_a_program {
            self.unreadable(
                &arg.text,
                "Uses a setting that can start another program or choose another host",
                None,
                &call.scene,
            );
        }
        self.guess(call, arg)
    }

    /// An argument that the `build` preset covers if it is the project's own and stays in the project.
    pub(super) fn task(
        &mut self,
        call: &mut SurveyedCommand,
        role: Role,
        arg: &Arg,
        at: Option<usize>,
    ) -> Result<(), Limit> {
        let text = arg.text.as_str();
        // `make -j $(nproc)`.
        let before = at.and_then(|at| call.words.get(at.checked_sub(1)?));
        if arg.is_name() && !arg.is_many() && before.is_some_and(|flag| flag.is("-j") || flag.is("--jobs")) {
            return Ok(());
        }
        let covered = match role {
            Role::Makefile => {
                self.file(call, arg, Access::List, None)?;
                let is_own = |real: std::path::PathBuf| {
                    self.boundary.in_project(&real) && !is_outward(&self.paths.show(&real))
                };
                text != "-" && self.real_path(arg, &call.scene).is_some_and(is_own)
            }
            Role::ModuleName => {
                let is_own = |real: std::path::PathBuf| self.boundary.in_project(&real);
                !text.contains(':') && self.real_path(arg, &call.scene).is_some_and(is_own)
            }
            Role::Passed => text.contains(['/', '.', ' ']) || text == "--release" || !is_outward(text),
            Role::Goal if text.contains(':') => is_among(CHECKING_PLUGINS, text),
            // `V=1` is a switch; `SHELL=./x` and `CC='rm -r'` are commands.
            _ if text.contains('=') => {
                self.suspect_text(&text.replace('=', " "), &call.scene)?;
                let is_switch = |(_, value): (&str, &str)| is_among(SWITCHES, value) || is_number(value);
                arg.is_known() && !is_outward(text) && assignment(text).is_some_and(is_switch)
            }
            // After `--`, a flag is for the tool that does the work.
            _ if text.starts_with('-') => {
                is_among(JOB_FLAGS, text.trim_end_matches(|c: char| c.is_ascii_digit()))
            }
            _ => arg.is_known() && !is_outward(text) && !has_shell_marks(text),
        };
        if !covered {
            call.profile.doubt(if is_outward(text) {
                Doubt::Outward(arg.text.clone())
            } else {
                Doubt::ForeignTask(arg.text.clone())
            });
        }
        if !matches!(role, Role::Task | Role::Goal) {
            return self.guess(call, arg);
        }
        // `make -j 8`, `make V=1` and `mvn clean` only lead up to the task.
        let leads_up = is_number(text) || text.contains('=') || (text == "clean" && takes_many(call));
        call.stem = at.filter(|_| !leads_up).map_or(call.stem, |at| at + 1);
        match at {
            _ if text.contains(['/', '.']) => self.guess(call, arg),
            Some(at) => self.installed_program(call, at),
            None => Ok(()),
        }
    }

    /// `pnpm rimraf src` runs a script of that name, or else the program.
    pub(super) fn installed_program(&mut self, call: &mut SurveyedCommand, at: usize) -> Result<(), Limit> {
        let words = call.words.get(at..).unwrap_or_default();
        let is_program = |name: &Arg| {
            let is_script = is_among(SCRIPT_NAMES, &name.text) && (name.is("fmt") || words.len() == 1);
            !is_script && catalogue::program(&name.text).is_some_and(|known| !known.entry().builtin)
        };
        if !call.parsed.any_entry(|entry| entry.starts_programs) || !words.first().is_some_and(is_program) {
            return Ok(());
        }
        let inner = self.command(words, &self.inner_scene(call, at, Some(call.parsed.named)))?;
        call.stem = at + inner.stem;
        call.profile.suggest = call.profile.suggest.max(inner.suggest);
        Ok(())
    }
}

fn takes_many(call: &SurveyedCommand) -> bool {
    call.profile.operands.is_some_and(|roles| matches!(roles.repeated(), Some(Role::Task | Role::Goal)))
}
