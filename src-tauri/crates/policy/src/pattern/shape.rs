//! A command with its spelling taken away: the program, its subcommands, a set of flags, and operands.

use std::borrow::Cow;
use std::path::PathBuf;

use super::{Fit, wildcard};
use crate::arg::{Arg, Origin};
use crate::catalogue::{self, Class, Dialect, Flag, Invocation, Profile, Role};

#[derive(Clone, Debug, Default)]
pub(crate) struct Shape {
    /// See [`catalogue::program_key`].
    pub key: String,
    pub call: Invocation,
    /// The program's file name and its arguments, globs matched.
    pub line: String,
    pub folder: Option<PathBuf>,
    /// The text that the line feeds it, unless it only reads.
    pub input: Option<String>,
    /// The same thing said otherwise: `manage.py flush` for `python manage.py flush`.
    pub others: Vec<Shape>,
}

/// `./build/` and `build` are one operand.
fn bare(path: &str) -> &str {
    let trimmed = path.trim_start_matches("./").trim_end_matches('/');
    if trimmed.is_empty() { path } else { trimmed }
}

/// `uv run python manage.py` starts two things, one inside the other.
const MAX_STARTED: usize = 3;

/// The program or the script that `call` starts, as a command of its own, then what that starts.
fn started(words: &[Arg], call: &Invocation, folder: &Option<PathBuf>) -> Vec<Shape> {
    let (mut found, mut words): (Vec<Shape>, _) = (Vec::new(), Cow::Borrowed(words));
    while let Some(at) =
        found.last().map_or(call, |last| &last.call).starts_at().filter(|_| found.len() < MAX_STARTED)
    {
        let mut inner = words.get(at..).unwrap_or_default().to_vec();
        let Some(program) = inner.first_mut().filter(|program| program.is_known()) else { break };
        if let Some((name, _version)) = program.text.rsplit_once('@').filter(|(name, _)| !name.is_empty()) {
            *program = Arg::known(name);
        }
        found.push(Shape::parse(&inner, folder.clone()));
        words = Cow::Owned(inner);
    }
    found
}

/// Stands for whichever package manager runs a script.
pub(super) const ANY_MANAGER: &str = "package.json";

fn package_script(words: &[Arg], call: &Invocation, folder: &Option<PathBuf>) -> Option<Shape> {
    let (at, _) = call.operands.first().filter(|(_, script)| script.text != "*")?;
    let rest = words.get(*at..).filter(|_| call.entry().is_some_and(|entry| entry.package_script))?;
    let words: Vec<Arg> = [Arg::known(ANY_MANAGER)]
        .into_iter()
        .chain(rest.iter().filter(|word| word.text != "--").cloned())
        .collect();
    Some(Shape::parse(&words, folder.clone()))
}

/// The remote's branch that a refspec leads to.
fn branch_of(refspec: &str) -> &str {
    let target = refspec.rsplit([':', '+']).next().unwrap_or_default();
    target.trim_start_matches("refs/").trim_start_matches("heads/")
}

/// A push that leaves its branch to git, as `git push` and `git push origin HEAD` do, could be one to any branch.
fn with_unnamed_branch(call: &Invocation, profile: &Profile) -> Option<Invocation> {
    let is_any = |(_, word): &(usize, Arg)| {
        let branch = branch_of(&word.text);
        word.is_known() && (["HEAD", "@", ""].contains(&branch) || branch.contains('*'))
    };
    let is_unnamed =
        || (call.operands.len() < 2 && !call.has("--tags")) || call.operands.iter().skip(1).any(is_any);
    (profile.role(1, 2) == Some(Role::Refspec) && is_unnamed()).then(|| {
        let mut call = call.clone();
        let unknown = (usize::MAX, Arg::open("…", false, Origin::Name));
        let missing = if call.operands.is_empty() { 2 } else { 1 };
        call.operands.extend(std::iter::repeat_n(unknown, missing));
        call
    })
}

impl Shape {
    fn of_words(words: &[Arg], call: Invocation, folder: Option<PathBuf>) -> Self {
        let name = words.first().and_then(|program| program.text.rsplit('/').next()).unwrap_or_default();
        let mut line = name.to_owned();
        words.iter().skip(1).for_each(|word| line.extend(["\0", word.known_start()]));
        Self { key: catalogue::program_key(name), call, line, folder, ..Self::default() }
    }

    fn parse(words: &[Arg], folder: Option<PathBuf>) -> Self {
        let program = words.first().and_then(|program| catalogue::program_at(&program.text));
        Self::of_words(words, Invocation::parse(program, words), folder)
    }

    pub(super) fn of_pattern(words: &[String]) -> Self {
        let words: Vec<Arg> = words.iter().map(Arg::known).collect();
        let mut shape = Self::parse(&words, None);
        shape.others = started(&words, &shape.call, &None);
        // `npx *` is about the runner, whatever it starts.
        shape.others.retain(|other| !other.key.contains('*'));
        shape.others.extend(package_script(&words, &shape.call, &None));
        shape
    }

    /// A call as Deny and Ask rules see it.
    pub fn of_command(
        words: &[Arg],
        parsed: &Invocation,
        profile: &Profile,
        folder: Option<PathBuf>,
        input: Option<&Arg>,
    ) -> Self {
        let mut call = parsed.clone();
        let (flags, commands): (Vec<&str>, Vec<&str>) =
            profile.means.iter().partition(|meant| meant.starts_with('-'));
        call.flags.extend(flags.iter().map(|name| Flag {
            name: (*name).to_owned(),
            values: Vec::new(),
            last: 0,
        }));
        for (index, (at, word)) in parsed.operands.iter().enumerate() {
            if word.is_known() && profile.role(index, parsed.operands.len()) == Some(Role::Refspec) {
                let branch = branch_of(&word.text);
                call.operands.extend((branch != word.text).then(|| (*at, Arg::known(branch))));
            }
        }
        if parsed.entry().is_some_and(|entry| entry.dialect == Some(Dialect::Gradle)) {
            let task = |(at, word): &(usize, Arg)| {
                Some((*at, Arg::known(word.text.rsplit_once(':').filter(|_| word.is_known())?.1)))
            };
            call.operands.extend(parsed.operands.iter().filter_map(task));
        }
        let meant = |command: &str| {
            let mut other =
                Self::parse(&command.split(' ').map(Arg::known).collect::<Vec<_>>(), folder.clone());
            other.call.flags.extend(call.flags.iter().cloned());
            other.call.operands.extend(call.operands.iter().cloned());
            other
        };
        // What a runner starts is a command of its own.
        let by_name = if profile.runner.is_some() && !parsed.runs_script() {
            Vec::new()
        } else {
            started(words, parsed, &folder)
        };
        let script = package_script(words, parsed, &folder);
        let unnamed =
            with_unnamed_branch(&call, profile).map(|call| Self::of_words(words, call, folder.clone()));
        let others = commands.into_iter().map(meant).chain(by_name).chain(script).chain(unnamed).collect();
        let input = input.filter(|_| profile.class() != Class::Read).map(|text| text.text.clone());
        Self { input, others, ..Self::of_words(words, call, folder) }
    }

    /// This shape, then the others.
    pub fn all(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(&self.others)
    }

    /// As [`Self::fit`], for any way to say the two.
    pub(super) fn fit_any(&self, command: &Self, exact: bool, with_home: &dyn Fn(&str) -> Cow<str>) -> Fit {
        let pairs = self.all().flat_map(|pattern| command.all().map(move |shape| (pattern, shape)));
        pairs.map(|(pattern, shape)| pattern.fit(shape, exact, with_home)).fold(Fit::No, Fit::max)
    }

    /// Whether `command` does what this pattern describes.
    fn fit(&self, command: &Self, exact: bool, with_home: &dyn Fn(&str) -> Cow<str>) -> Fit {
        if !wildcard(&self.key, &command.key) {
            return Fit::No;
        }
        let like = |pattern: &str, arg: &Arg| {
            let pattern = with_home(pattern);
            let same = |text: &str| {
                if exact { bare(&pattern) == bare(text) } else { wildcard(bare(&pattern), bare(text)) }
            };
            let from_folder = |text: &str| {
                let folder = command.folder.as_ref()?.to_str()?;
                Some(match text.strip_prefix(folder).and_then(|rest| rest.strip_prefix('/')) {
                    Some(rest) => same(rest),
                    None => {
                        !pattern.starts_with("/*")
                            && !text.starts_with('/')
                            && pattern.starts_with(folder)
                            && same(&format!("{folder}/{}", bare(text)))
                    }
                })
            };
            arg.fit(&pattern, |text| {
                same(text) || (!exact && wildcard(&pattern, text)) || from_folder(text) == Some(true)
            })
        };
        let same_size = || self.call.flags.len() == command.call.flags.len() && self.size() == command.size();
        if exact && !same_size() {
            return Fit::No;
        }
        let flags = self.call.flags.iter().filter(|flag| flag.name != "--" || self.call.flags.len() == 1);
        flags.map(|flag| command.has_flag(flag, &like)).fold(self.fit_words(command, &like), Fit::min)
    }

    /// `yarn build` and `yarn run build` are one command.
    pub(super) fn runs_task_by_name(&self) -> bool {
        self.call.entry().is_some_and(|entry| entry.starts_programs)
    }

    /// Its subcommands and operands, under their usual names.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let operands = self.call.operands.iter().map(|(_, arg)| arg.text.as_str());
        self.call.path.last().map(|known| known.key).into_iter().chain(operands)
    }

    fn size(&self) -> usize {
        self.call.path.len() + self.call.operands.len()
    }

    fn has_flag(&self, wanted: &Flag, like: &dyn Fn(&str, &Arg) -> Fit) -> Fit {
        // A flag that is not known may have its value in the next word.
        let operands = || self.call.operands.iter().map(|(_, arg)| arg);
        let value = |flag: &Flag| match (wanted.values.first(), flag.values.first()) {
            (None, _) => Fit::Yes,
            (Some((_, wanted)), Some((_, found))) => {
                like(&wanted.text.to_lowercase(), &Arg { text: found.text.to_lowercase(), ..found.clone() })
                    .max(like(&wanted.text, found))
            }
            (Some((_, wanted)), None) => {
                operands().map(|arg| like(&wanted.text, arg)).fold(Fit::No, Fit::max)
            }
        };
        let is_any = wanted.name == "-*";
        let named = self.call.flags.iter().filter(|flag| wildcard(&wanted.name, &flag.name));
        let otherwise = if self.call.hidden_flag { Fit::Maybe } else { Fit::No };
        named.map(value).fold(otherwise.max(is_any.into()), Fit::max)
    }

    /// Compares the subcommands and operands.
    fn fit_words(&self, command: &Self, like: &dyn Fn(&str, &Arg) -> Fit) -> Fit {
        let subcommands = |call: &Invocation| -> Vec<Arg> {
            call.path
                .iter()
                .skip(1)
                .map(|known| Arg::known(known.key.rsplit(' ').next().unwrap_or_default()))
                .collect()
        };
        let (wanted_subcommands, mut found_subcommands) =
            (subcommands(&self.call), subcommands(&command.call));
        if self.runs_task_by_name() && command.runs_task_by_name() && !command.call.operands.is_empty() {
            found_subcommands.clone_from(&wanted_subcommands);
        }
        let wanted = wanted_subcommands.iter().chain(self.call.operands.iter().map(|(_, arg)| arg));
        let values =
            command.call.flag_values().filter(|(role, _)| *role == catalogue::Role::Any).map(|(_, arg)| arg);
        let found: Vec<&Arg> = found_subcommands
            .iter()
            .chain(command.call.operands.iter().map(|(_, arg)| arg))
            .chain(values)
            .collect();

        // A subcommand is in its place or it is not one: `git log push` pushes nothing.
        let is_group = self
            .call
            .path
            .last()
            .is_some_and(|known| known.has_subcommands() && known.entry().operands.is_none());
        let placed = wanted_subcommands.len()
            + usize::from(is_group || found_subcommands.len() > wanted_subcommands.len());
        let unknown_program = command.call.path.is_empty();
        let (mut fit, mut at, mut free) = (Fit::Yes, 0, false);
        for (index, word) in wanted.enumerate() {
            if word.text == "*" {
                free = true;
                continue;
            }
            let rest = found.get(at..).unwrap_or_default();
            let in_place = index < placed && !free && !command.call.shaky;
            let fits =
                rest.iter().take(if in_place { 1 } else { usize::MAX }).map(|arg| like(&word.text, arg));
            let Some((offset, best)) =
                fits.enumerate().min_by_key(|(_, fit)| !*fit).filter(|(_, fit)| *fit != Fit::No)
            else {
                return Fit::No;
            };
            // What was passed over may be a flag's value, or the real subcommand.
            let unsure = offset > 0
                && !free
                && if unknown_program { offset > command.call.flags.len() } else { index < placed };
            fit = fit.min(best).min(if unsure { Fit::Maybe } else { Fit::Yes });
            let splits = rest.get(offset).is_some_and(|arg| arg.splits_freely());
            at += offset + usize::from(!splits);
        }
        fit
    }
}
