//! Gives each argument of a command its role, and follows that role to a file, a host or a command.

use std::sync::Arc;

use super::archives::doubt_printed_archive;
use super::beside::made_beside;
use super::command::SurveyedCommand;
use super::environment::assignment;
use super::printed::{may_add_text, may_echo_more_than_names};
use super::{Input, Limit, Survey, names};
use crate::act::{Access, Effect, Sweep};
use crate::arg::{Arg, Listing, Origin};
use crate::catalogue::{Class, Dialect, Flag, Invocation, Prints, Profile, Reach, Role, Suggest};
use crate::dialect::find::Find;
use crate::dialect::{awk, jq, patch, sed, tmux};
use crate::pattern::wildcard;
use crate::standing::Doubt;

/// An argument in its role. An operand has its place among the words.
pub(super) type Use = (Role, Arg, Option<usize>);

fn is_file(role: Role) -> bool {
    use Role::{Count, Delete, Edit, Fill, List, Move, Name, Read, Restore, Tracked, Wipe, Write};
    matches!(
        role,
        Read | List | Name | Count | Tracked | Write | Edit | Fill | Wipe | Delete | Move | Restore
    )
}

/// `sed -i '' SCRIPT`.
pub(super) fn has_empty_suffix(parsed: &Invocation) -> bool {
    let follows = |at: &usize| parsed.flags.iter().any(|flag| flag.name == "-i" && flag.last + 1 == *at);
    parsed.entry().is_some_and(|entry| entry.dialect == Some(Dialect::Sed))
        && parsed.operands.first().is_some_and(|(at, first)| first.is("") && follows(at))
}

/// `git diff -- "$A" b`. Given just two paths, it compares them wherever they are.
fn may_compare_any_files(parsed: &Invocation) -> bool {
    let is_unplaced = |arg: &Arg| matches!(arg.origin(), Some(Origin::Anywhere | Origin::Download));
    let after_first = |flag: &Flag| parsed.operands.first().is_some_and(|(at, _)| flag.last > *at);
    let has_revision = parsed.flags.iter().any(|flag| flag.name == "--" && after_first(flag));
    let may_be_two = parsed.operands.len() == 2 || parsed.operands.iter().any(|(_, arg)| arg.splits_freely());
    !has_revision && may_be_two && parsed.operands.iter().any(|(_, arg)| is_unplaced(arg))
}

/// Each argument of a call in its role.
pub(super) fn uses_of(parsed: &Invocation, profile: &Profile, input: &Input) -> Vec<Use> {
    let mut operands: Vec<&(usize, Arg)> = parsed.operands.iter().collect();
    let dialect = parsed.entry().and_then(|entry| entry.dialect);
    // BSD sed takes the suffix of `-i` as a word of its own.
    if has_empty_suffix(parsed) {
        operands.remove(0);
    }
    let operand = |(index, (at, arg)): (usize, &&(usize, Arg))| {
        let role = profile.role(index, operands.len()).unwrap_or(Role::Any);
        match (dialect, assignment(arg.known_start())) {
            (Some(Dialect::Dd), Some(("if", _))) => (Role::Read, arg.after(3), None),
            (Some(Dialect::Dd), Some(("of", _))) => (Role::Wipe, arg.after(3), None),
            (Some(Dialect::Tar), _) if is_file(role) && !arg.text.starts_with('/') => {
                let folder = parsed.values("-C").next().map(|folder| format!("{}/", folder.text));
                (role, folder.map_or_else(|| arg.clone(), |folder| arg.with_prefix(&folder)), Some(*at))
            }
            _ => (role, arg.clone(), Some(*at)),
        }
    };
    let flag = |(role, arg): (Role, &Arg)| match (dialect, role) {
        (Some(Dialect::Tar), Role::Dest)
            if profile.operands.and_then(|roles| roles.repeated()).is_some_and(is_file) =>
        {
            (Role::Write, arg.clone(), None)
        }
        (Some(Dialect::Tar), Role::Dest) => (Role::Read, arg.clone(), None),
        _ => (role, arg.clone(), None),
    };
    let mut uses: Vec<Use> = operands.iter().enumerate().map(operand).collect();
    // A device such as `/dev/null` does not count as input.
    let has_input = match input {
        Input::Inherited => false,
        Input::File(file) => file.is_known() && !file.text.starts_with("/dev/"),
        Input::Text(_) | Input::Pipe(_) => true,
    };
    let searches = profile.operands.and_then(|roles| roles.repeated()) == Some(Role::Read);
    let piped = has_input && searches && parsed.any_entry(|entry| entry.filters);
    // A listing may be empty, and then `xargs grep -r` has no file. `find` starts nothing for no `{}`.
    let may_vanish = |arg: &Arg| searches && arg.is_many_paths() && arg.text != "{}";
    if profile.here && !piped && !uses.iter().any(|(role, arg, _)| is_file(*role) && !may_vanish(arg)) {
        uses.extend(
            profile.operands.and_then(|roles| roles.repeated()).map(|role| (role, Arg::known("."), None)),
        );
    }
    uses.extend(parsed.flag_values().map(flag));
    uses
}

impl SurveyedCommand<'_> {
    pub fn dialect(&self) -> Option<Dialect> {
        self.parsed.entry().and_then(|entry| entry.dialect)
    }

    /// What a search or a recursive change reaches in a folder.
    fn sweep(&self) -> Sweep {
        let by_git = self.parsed.path.first().is_some_and(|known| known.key == "git");
        let mut sweep = Sweep { by_git, ..Sweep::of(self.profile.reach) };
        // grep searches whatever no glob names, if the first one leaves files out.
        let (mut sure, mut overrides) = (!self.parsed.has("--exclude-from"), Vec::new());
        // ripgrep puts each `--iglob` after every `-g`.
        let is_reordered = self.parsed.has("--iglob") && self.parsed.has("-g");
        for (role, glob) in self.parsed.flag_values() {
            match (role, glob.text.strip_prefix('!')) {
                (Role::Include | Role::Override, _) if !glob.is_known() => {
                    (sure, sweep.reach) = (false, Reach::Deep)
                }
                // To ripgrep it is a comment.
                (Role::Override, _) if glob.text.starts_with('#') => {}
                (Role::Override, Some(_)) if is_reordered => {}
                (Role::Override, left_out) => {
                    sweep.include.extend(left_out.is_none().then(|| glob.text.clone()));
                    overrides.push(glob.text.clone());
                }
                (Role::Include, _) => {
                    // A later glob wins over an earlier one that left files out.
                    sure &= sweep.exclude.is_empty() || sweep.reach < Reach::Deep;
                    sweep.exclude.clear();
                    sweep.include.push(glob.text.clone());
                }
                (Role::FileType, _) => {
                    let globs =
                        file_type(&glob.text).filter(|_| glob.is_known() && !self.parsed.has("--type-add"));
                    // One that is not known may take any file, hidden or not.
                    sweep.types.extend(globs.unwrap_or_else(|| vec!["*".to_owned()]));
                }
                (Role::Exclude, _) => sweep.exclude.push(glob.text.clone()),
                (Role::Prune, _) => sweep.prune.push(glob.text.clone()),
                _ => {}
            }
        }
        if let Some(glob) = self.parsed.entry().and_then(|entry| entry.opens.clone()) {
            (sweep.include, sweep.file_links) = (vec![glob], true);
        }
        if !sure {
            sweep.include.clear();
        } else if !overrides.is_empty() {
            sweep.overrides = self.scene.folder.clone().map(|folder| (folder, overrides));
        }
        sweep
    }
}

impl Survey<'_> {
    pub(super) fn effects(&mut self, call: &mut SurveyedCommand) -> Result<(), Limit> {
        if call.dialect() == Some(Dialect::Find) {
            return self.find(call);
        }
        let mut uses = uses_of(call.parsed, &call.profile, &call.scene.input);
        if call.dialect() == Some(Dialect::GitDiff) && self.compares_folders(call) {
            call.profile.reach = Reach::Deep;
            uses.iter_mut()
                .filter(|(role, ..)| *role == Role::Tracked)
                .for_each(|(role, ..)| *role = Role::Read);
        } else if call.profile.prints == Prints::Edits {
            uses.extend(self.edited_credentials(call));
        }
        uses.extend(self.stored_credentials(call)?);
        self.newly_staged(call)?;
        doubt_printed_archive(call, &uses);
        let (sweep, first) = (self.for_roots_as_written(call, &uses), self.acts.len());
        // Each argument may look through the flags.
        self.spend(uses.len() * call.parsed.flags.len() / 16)?;
        let more =
            [self.programs(call, &uses)?, self.other_uses(call, &uses)?, made_beside(call.parsed, &uses)];
        uses.extend(more.into_iter().flatten());
        self.rules_of_thumb(call, &uses)?;
        self.check_fed_command(call, &uses);
        if call.dialect() == Some(Dialect::GitDiff) && may_compare_any_files(call.parsed) {
            call.profile.doubt(Doubt::UnknownArgument);
        }
        let mut started = false;
        for (role, arg, at) in &uses {
            match role {
                Role::Any if started && at.is_some() => {}
                Role::Command | Role::Module | Role::Words | Role::Remote => {
                    started = *role != Role::Remote;
                    self.start(call, *role, arg, *at)?;
                    if at.is_none() {
                        break;
                    }
                }
                Role::RemoteLines => self.lines_elsewhere(call, arg)?,
                Role::Line => self.shell_text(call, arg, *at)?,
                Role::Shell | Role::Script => {
                    if !uses.iter().any(|(role, ..)| matches!(role, Role::Code | Role::Module)) {
                        self.script(call, *role, Some(arg), *at)?;
                    }
                }
                Role::Code | Role::Variable | Role::Setting | Role::SshOption | Role::Risky => {
                    self.steering(call, *role, arg)?
                }
                Role::ToolFlags if names::are_harmless_tool_flags(arg) => {}
                Role::ToolFlags => self.steering(call, Role::Risky, arg)?,
                Role::Task | Role::Goal | Role::Passed | Role::Makefile | Role::ModuleName => {
                    self.task(call, *role, arg, *at)?
                }
                _ => self.file_or_host(call, *role, arg, &uses, &sweep)?,
            }
        }
        self.without_operand(call, &uses)?;
        self.input_elsewhere(call)?;
        self.note_ruin(call, &uses);
        self.output(call, &uses, sweep, first);
        let may_wrap = call.parsed.path.is_empty() || (call.parsed.unknown_flag.is_some() && started);
        if call.vouched {
            self.make_guesses_reads(first);
        } else if may_wrap {
            self.suspect_tail(call.words.get(1..).unwrap_or_default(), &call.scene)?;
        }
        Ok(())
    }

    /// The call's sweep. ripgrep matches its globs against a path as it is written, so below `a/../a` or a link,
    /// a glob with a folder in it says nothing sure.
    fn for_roots_as_written(&self, call: &SurveyedCommand, uses: &[Use]) -> Sweep {
        let mut sweep = call.sweep();
        let Some((folder, globs)) = &mut sweep.overrides else { return sweep };
        let is_direct = |root: &Arg| {
            let text = root.text.strip_prefix("./").unwrap_or(&root.text);
            let text = text.strip_suffix('/').unwrap_or(text);
            let is_same = |real: std::path::PathBuf| {
                !self.paths.is_folder(&real) || real.as_os_str() == folder.join(text).as_os_str()
            };
            root.is(".") || root.is("./") || self.real_path(root, &call.scene).is_some_and(is_same)
        };
        let mut roots = uses.iter().filter(|(role, ..)| matches!(role, Role::Read | Role::List));
        if !roots.all(|(_, root, _)| is_direct(root)) {
            *globs = globs.iter().filter_map(|glob| for_any_root(glob)).collect();
        }
        sweep
    }

    /// Reads the sed, awk or jq programs, or the patch, and returns the files and commands that they name.
    fn programs(&mut self, call: &mut SurveyedCommand, uses: &[Use]) -> Result<Vec<Use>, Limit> {
        let mut programs: Vec<Arg> =
            uses.iter().filter(|(role, ..)| *role == Role::Program).map(|(_, arg, _)| arg.clone()).collect();
        if call.dialect() == Some(Dialect::Patch) && programs.is_empty() {
            programs.push(match &call.scene.input {
                Input::Text(text) => Arg::clone(text),
                _ => Arg::open("", false, Origin::Anywhere),
            });
        }
        if programs.is_empty() {
            return Ok(Vec::new());
        }
        let text = programs.iter().map(|program| program.text.as_str()).collect::<Vec<_>>().join("\n");
        let is_known = programs.iter().all(Arg::is_known);
        let is_file = |path: std::path::PathBuf| self.paths.entry(&path) == crate::FileKind::File;
        let named = match call.dialect() {
            Some(Dialect::Patch) => Some(patch::files(&text)),
            _ if !is_known => None,
            Some(Dialect::Sed) => sed::effects(&text),
            Some(Dialect::Awk) => awk::only_prints(&text).then(Vec::new),
            Some(Dialect::Tmux) => tmux::only_describes(&text).then(Vec::new),
            Some(Dialect::Yq) if text.ends_with(".yq") => None,
            Some(Dialect::Yq) if self.real_path(&Arg::known(&text), &call.scene).is_some_and(is_file) => {
                Some(vec![(Role::Read, text.clone())])
            }
            Some(Dialect::Yq) => jq::yq_only_filters(&text).then(Vec::new),
            _ => jq::only_filters(&text).then(Vec::new),
        };
        if !is_known && call.dialect() == Some(Dialect::Patch) && call.profile.class() == Class::Edit {
            call.profile.doubt(Doubt::UnknownPatch);
        } else if named.is_none() {
            call.profile.doubt(Doubt::ProgramDoesMore);
            if matches!(call.dialect(), Some(Dialect::Jq | Dialect::Yq)) && jq::uses_environment(&text) {
                call.profile.doubt(Doubt::PrintsEnvironment);
            }
            self.suspect_code(&text, call)?;
            if call.dialect() == Some(Dialect::Sed) {
                self.suspect_tail(&[Arg::known(text)], &call.scene)?;
            }
        }
        let to_use = |(role, text): (Role, String)| match role {
            Role::Line if text.is_empty() => (role, Arg::open("e", false, Origin::Anywhere), None),
            _ => (role, Arg::known(text), None),
        };
        Ok(named.into_iter().flatten().map(to_use).collect())
    }

    /// What a program does when the operand that it is waiting for is not there.
    fn without_operand(&mut self, call: &mut SurveyedCommand, uses: &[Use]) -> Result<(), Limit> {
        let first = call.profile.operands.and_then(|roles| roles.first());
        let has_code = uses.iter().any(|(role, ..)| matches!(role, Role::Code | Role::Module));
        if call.parsed.has("-s")
            && !call.parsed.has("-c")
            && matches!(call.dialect(), Some(Dialect::Bash | Dialect::Posix))
        {
            return self.script(call, Role::Shell, None, None);
        }
        if call.dialect() == Some(Dialect::Tar) && call.parsed.has("-x") && !call.parsed.has("-O") {
            let folder = call.parsed.values("-C").last().cloned().unwrap_or(Arg::known("."));
            self.file_or_host(call, Role::Fill, &folder, uses, &Sweep::default())?;
        }
        if let Some(role @ (Role::Shell | Role::Script)) =
            first.filter(|_| call.parsed.operands.is_empty() && !has_code)
        {
            self.script(call, role, None, None)?;
        }
        if call.profile.runner.is_some() && !call.summary.starts && !call.summary.runs {
            call.profile.doubt(Doubt::StartsUncovered);
            call.profile.suggest = call.profile.suggest.max(Suggest::Exact);
        }
        Ok(())
    }

    /// Works out what the command prints. `first` is the place of its first act.
    fn output(&mut self, call: &mut SurveyedCommand, uses: &[Use], sweep: Sweep, first: usize) {
        let files: Vec<&Arg> =
            uses.iter().filter(|(role, ..)| is_file(*role)).map(|(_, arg, _)| arg).collect();
        let is_plain_file =
            |arg: &Arg| self.real_path(arg, &call.scene).is_some_and(|real| !self.paths.is_folder(&real));
        call.output = match (call.profile.prints, &call.scene.input) {
            (Prints::Names | Prints::OneName | Prints::Count, _) if may_echo_more_than_names(call) => return,
            (Prints::Names | Prints::Count, _) => Origin::Name,
            (Prints::OneName, _) => Origin::OneName,
            (Prints::Path, _) => self.usual_output(call).unwrap_or(Origin::Anywhere),
            (Prints::Download, _) | (Prints::Lines, Input::Pipe(Origin::Download)) => {
                self.note_downloads(first);
                Origin::Download
            }
            _ if may_add_text(call) => return,
            (Prints::Lines, Input::Pipe(origin)) if files.is_empty() => origin.clone(),
            (Prints::Tracked, _) => {
                let reach = if self.may_list_untracked(call) { Reach::Deep } else { Reach::Tracked };
                listing(call, &[&Arg::known(".")], Sweep::of(reach))
            }
            (Prints::Files, _) if files.iter().all(|file| is_plain_file(file)) => {
                listing(call, &files, sweep)
            }
            (Prints::Paths, _) if call.dialect() == Some(Dialect::Pathspecs) => {
                let (roots, sweep) = self.listed_by(&files, sweep, &call.scene);
                listing(call, &roots.iter().collect::<Vec<_>>(), sweep)
            }
            (Prints::Paths, _) => listing(call, &files, sweep),
            _ => return,
        };
    }

    /// A diff against a commit also names the files that git has stopped tracking, which may still be there.
    fn may_list_untracked(&self, call: &SurveyedCommand) -> bool {
        let dashes = call.parsed.flags.iter().find(|flag| flag.name == "--").map(|flag| flag.last);
        let is_path = |arg: &Arg| self.real_path(arg, &call.scene).is_some_and(|real| self.is_there(&real));
        let before_dashes = call.parsed.operands.iter().filter(|(at, _)| dashes.is_none_or(|end| *at < end));
        let commits: Vec<&Arg> =
            before_dashes.map(|(_, arg)| arg).filter(|arg| dashes.is_some() || !is_path(arg)).collect();
        let mut filters = call.parsed.values("--diff-filter").peekable();
        let hides_deleted = |filter: &Arg| {
            filter.is("d") || (!filter.text.is_empty() && filter.text.chars().all(|c| "ACMRT".contains(c)))
        };
        let only_present = filters.peek().is_some() && filters.all(hides_deleted) && !call.parsed.has("-R");
        match commits.as_slice() {
            [] => call.parsed.has("--cached") && !only_present,
            [one] => {
                !only_present
                    || !one.is_known()
                    || ["..", "^!", "^@", "^-"].iter().any(|range| one.text.contains(range))
            }
            _ => true,
        }
    }

    fn find(&mut self, call: &mut SurveyedCommand) -> Result<(), Limit> {
        let find = Find::parse(call.words);
        let reach = if find.follows_links { Reach::Links } else { Reach::Deep };
        // Taking `.git` by its name is taking everything.
        let include = if find.names.iter().any(|name| wildcard(name, ".git")) {
            Vec::new()
        } else {
            find.names.clone()
        };
        let found =
            listing(call, &find.roots.iter().collect::<Vec<_>>(), Sweep { include, ..Sweep::of(reach) });
        let item = Arg::open("{}", false, found.unsplit());
        call.profile.suggest = Suggest::Exact;
        for root in &find.roots {
            self.file(call, root, Access::List, find.follows_links.then(|| Sweep::of(reach)))?;
        }
        for file in &find.writes {
            self.file_or_host(call, Role::Write, file, &[], &Sweep::default())?;
        }
        if find.deletes {
            call.profile.doubt(Doubt::DeletesFound);
            self.file(call, &item, Access::Delete, Some(Sweep::of(reach)))?;
        }
        if let Some(word) = &find.unknown {
            call.profile.doubt(Doubt::UnknownWord(word.clone()));
        }
        for (range, moves) in &find.commands {
            let words = call.words.get(range.clone()).unwrap_or_default();
            let item =
                Arg::open("{}", call.words.get(range.end).is_some_and(|end| end.is("+")), found.unsplit());
            let words: Vec<Arg> = words.iter().map(|word| word.filled("{}", &item)).collect();
            let mut scene = self.inner_scene(call, range.start, None);
            scene.folder = scene.folder.filter(|_| !moves);
            if !words.is_empty() {
                self.command(&words, &scene)?;
            }
        }
        call.output = if find.formats || find.unknown.is_some() { Origin::Anywhere } else { found };
        Ok(())
    }

    /// What a command was thought to perhaps use, from act `first` on, it is known to read.
    fn make_guesses_reads(&mut self, first: usize) {
        for act in self.acts.iter_mut().skip(first) {
            if let Effect::File(file) = &mut act.effect
                && file.access.is_guess()
            {
                file.access = Access::Read;
            }
        }
    }
}

fn listing(call: &SurveyedCommand, roots: &[&Arg], mut sweep: Sweep) -> Origin {
    let Some(folder) = call.scene.folder.clone() else { return Origin::Anywhere };
    if let [one] = roots
        && let Some(origin @ Origin::Listed(_)) = one.origin().filter(|_| sweep.reach == Reach::Shallow)
    {
        return origin.clone();
    }
    if roots.is_empty() || !roots.iter().all(|root| root.is_known()) {
        return Origin::Anywhere;
    }
    (sweep.file_links, sweep.splits_in) = (true, Some(folder.clone()));
    if sweep.reach == Reach::Shallow {
        (sweep.reach, sweep.depth) = (Reach::Unhidden, Some(1));
    }
    Origin::Listed(Arc::new(Listing {
        folder,
        roots: roots.iter().map(|root| root.text.clone()).collect(),
        sweep,
    }))
}

/// A glob that takes no less than `glob` does, however the path that leads to a file is written.
fn for_any_root(glob: &str) -> Option<String> {
    let name = glob.trim_start_matches('!').trim_start_matches("**/");
    let name = name.strip_suffix("/**").filter(|_| glob.starts_with("!**/")).unwrap_or(name);
    match name.trim_end_matches('/').rsplit_once('/') {
        None => Some(glob.to_owned()),
        Some(_) if glob.starts_with('!') => None,
        Some((_, last)) => Some(
            if last.contains(['}', ']']) || last.starts_with(['!', '#']) { "*" } else { last }.to_owned(),
        ),
    }
}

/// The globs that ripgrep has for a kind of file.
fn file_type(name: &str) -> Option<Vec<String>> {
    let mut types = ignore::types::TypesBuilder::new();
    let found = types.add_defaults().definitions().into_iter().find(|kind| kind.name() == name)?;
    Some(found.globs().to_vec())
}
