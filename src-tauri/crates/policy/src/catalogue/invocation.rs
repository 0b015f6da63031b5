//! Sorts a command's words into subcommands, flags and operands, the way that its program would.
//! Commands and the patterns of Deny and Ask rules are read alike, so spelling does not matter.

use std::ops::Range;

use super::flag::FlagSpec;
use super::{Class, Dialect, Known, ProgramEntry, Role, telling};
use crate::arg::Arg;
use crate::pattern::wildcard;

const MAX_KINDS: usize = 64;

/// The first of the synonyms that `name` is among, or else `name`.
fn usual_name<'a>(synonyms: &'a str, name: &'a str) -> &'a str {
    let has_it = |names: &&str| names.split('/').any(|known| known.eq_ignore_ascii_case(name));
    synonyms.split_whitespace().find(has_it).and_then(|names| names.split('/').next()).unwrap_or(name)
}

/// `-x`, `--name` or `--`, and not `-`, `-1` or `- item`.
pub(crate) fn looks_like_a_flag(word: &str) -> bool {
    word.strip_prefix('-').is_some_and(|rest| rest.starts_with(|c: char| c == '-' || c.is_ascii_alphabetic()))
}

#[derive(Clone, Debug)]
pub(crate) struct Flag {
    /// Canonical if the flag is known.
    pub name: String,
    pub values: Vec<(Role, Arg)>,
    /// The place of its last word.
    pub last: usize,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Invocation {
    /// The program, then each subcommand. Empty for a program that is not in the catalogue.
    pub path: Vec<Known>,
    /// How many of the words it takes to get past the last subcommand.
    pub named: usize,
    pub flags: Vec<Flag>,
    /// The place of the flag's value that starts a command, as in `python -m pytest`.
    pub handover: usize,
    /// Each with its place among the words.
    pub operands: Vec<(usize, Arg)>,
    /// The words that an Allow rule looks past.
    pub dressing: Vec<Range<usize>>,
    pub unknown_flag: Option<String>,
    /// The places of the words that hold a flag which the entry does not list.
    pub unlisted: Vec<usize>,
    /// A flag's value that is a flag itself, if the entry is wrong to think that the first takes a value.
    pub flag_as_value: Option<String>,
    /// The words are read as the entry's `also` and `flags_first` say.
    pub otherwise: bool,
    /// A value that only running the line would tell stands where a flag could.
    pub hidden_flag: bool,
    /// An unknown flag came first, so what looks like the subcommand may be its value.
    pub shaky: bool,
}

impl Invocation {
    /// `words` starts with the program, which `program` is the entry of.
    pub fn parse(program: Option<Known>, words: &[Arg]) -> Self {
        let start = Self { path: program.map(Known::lineage).unwrap_or_default(), ..Self::default() };
        if !start.any_entry(|entry| entry.dialect == Some(Dialect::Msbuild)) {
            return Self::read(start, words);
        }
        let with_dash = |word: &Arg| {
            let is_property =
                ["/p:", "/property:"].iter().any(|flag| word.text.starts_with(flag)) && word.is_fixed();
            match word.text.split_once(':').filter(|_| is_property) {
                Some((flag, _)) => word.after(flag.len()).with_prefix("-p"),
                None => word.clone(),
            }
        };
        Self::read(start, &words.iter().map(with_dash).collect::<Vec<_>>())
    }

    /// The call as another program of this name takes it, if that may differ.
    pub fn other_reading(&self, words: &[Arg]) -> Option<Self> {
        let entry = self.entry()?;
        let differs = !entry.also.0.is_empty() || (entry.flags_first && self.has_late_flag());
        let program = self.path.iter().take(1).copied().collect();
        differs.then(|| Self::read(Self { path: program, otherwise: true, ..Self::default() }, words))
    }

    fn has_late_flag(&self) -> bool {
        self.operands.first().is_some_and(|(at, _)| self.flags.iter().any(|flag| flag.last > *at))
    }

    /// The call if its flags end at the first operand, whatever its entry says. `None` if that is no different.
    pub fn with_flags_first(&self, words: &[Arg]) -> Option<Self> {
        let (first, _) = self.operands.first().filter(|_| self.has_late_flag())?;
        let mut call = Self::read(
            Self { path: self.path.iter().take(1).copied().collect(), ..Self::default() },
            words.get(..=*first)?,
        );
        call.operands.extend(words.iter().cloned().enumerate().skip(first + 1));
        Some(call)
    }

    fn read(start: Self, words: &[Arg]) -> Self {
        let mut call = Self { named: 1, ..start };
        let mut flags_over = false;
        let mut at = 1;
        while let Some(word) = words.get(at) {
            let dialect = call.entry().and_then(|entry| entry.dialect);
            let bare_cluster = at == 1 && dialect == Some(Dialect::Tar) && !word.text.starts_with('-');
            if flags_over || dialect == Some(Dialect::Find) {
                call.hidden_flag |= !flags_over && word.splits_freely();
                call.operands.push((at, word.clone()));
            } else if word.is("--") {
                call.flags.push(Flag { name: "--".to_owned(), values: Vec::new(), last: at });
                flags_over = true;
            } else if bare_cluster {
                at = call.bare_cluster(words);
            } else if call.is_flag(word) {
                at = call.flag(words, at);
                let last = call.flags.last().and_then(|flag| flag.values.last());
                flags_over = last.is_some_and(|(role, _)| role.ends_flags());
                call.handover = at;
            } else {
                flags_over = call.operand(words, at);
            }
            at += 1;
        }
        call
    }

    pub fn entry(&self) -> Option<&'static ProgramEntry> {
        self.path.last().map(|known| known.entry())
    }

    /// Whether the program, or a subcommand on the way to this one, is so.
    pub fn any_entry(&self, test: impl Fn(&ProgramEntry) -> bool) -> bool {
        self.path.iter().any(|known| test(known.entry()))
    }

    /// The place of the word that names a script, a module, or a program of the project's packages, that it starts.
    pub fn starts_at(&self) -> Option<usize> {
        let entry = self.entry()?;
        let module = self.flags.iter().find(|flag| flag.values.iter().any(|(role, _)| *role == Role::Module));
        let starts = match entry.operands.as_ref().and_then(|roles| roles.first()) {
            Some(Role::Script | Role::Shell) => {
                !self.has("-c") && !self.flag_values().any(|(role, _)| role == Role::Code)
            }
            Some(Role::Command) => entry.does.is_runner(),
            Some(Role::Task) => entry.starts_programs,
            _ => false,
        };
        module.map(|flag| flag.last).or(self.operands.first().filter(|_| starts).map(|(at, _)| *at))
    }

    /// `uv run tool.py`.
    pub fn runs_script(&self) -> bool {
        self.entry().is_some_and(|entry| entry.dialect == Some(Dialect::Scripts))
            && self.operands.first().is_some_and(|(_, first)| first.text.ends_with(".py"))
    }

    pub fn has(&self, name: &str) -> bool {
        self.flags.iter().any(|flag| flag.name == name)
    }

    pub fn values<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Arg> {
        self.flags
            .iter()
            .filter(move |flag| flag.name == name)
            .flat_map(|flag| &flag.values)
            .map(|(_, arg)| arg)
    }

    pub fn flag_values(&self) -> impl Iterator<Item = (Role, &Arg)> {
        self.flags.iter().flat_map(|flag| &flag.values).map(|(role, arg)| (*role, arg))
    }

    fn specs(&self) -> impl Iterator<Item = &'static FlagSpec> {
        let others = self.entry().filter(|_| self.otherwise).into_iter().flat_map(|entry| &entry.also.0);
        let own = others.chain(self.entry().into_iter().flat_map(|entry| &entry.flags.0));
        own.chain(self.path.iter().rev().flat_map(|known| &known.entry().shared.0))
    }

    pub(super) fn spec(&self, name: &str) -> Option<&'static FlagSpec> {
        self.specs().find(|spec| spec.names.iter().any(|known| known == name))
    }

    fn is_flag(&self, word: &Arg) -> bool {
        let text = word.known_start();
        let plus = text.starts_with('+') && self.operands.is_empty() && self.spec("+").is_some();
        plus || (text.starts_with('-') && (word.text != "-" || self.spec("-").is_some()))
    }

    /// Takes the operand or subcommand at `at`. True if no flags follow it.
    fn operand(&mut self, words: &[Arg], at: usize) -> bool {
        let Some(word) = words.get(at) else { return false };
        let follows_flag = |at: usize| words.get(at - 1).is_some_and(|word| word.text.starts_with('-'));
        let first = self.operands.is_empty();
        let may_descend = first
            || (self.unknown_flag.is_some()
                && self.operands.len() < 8
                && self.operands.iter().all(|(at, _)| follows_flag(*at)));
        let below = self.path.last().filter(|_| may_descend && word.is_known());
        if let Some(subcommand) = below.and_then(|known| known.subcommand(&word.text)) {
            self.shaky |= self.unknown_flag.is_some();
            self.operands.clear();
            self.path = subcommand.lineage();
            self.named = at + 1;
            return false;
        }
        let roles = self.entry().and_then(|entry| entry.operands.as_ref());
        let ends = roles.is_some_and(|roles| roles.hands_over(self.operands.len()))
            || (self.otherwise && self.any_entry(|entry| entry.flags_first));
        let may_be_subcommand = first
            && word.origin().is_some()
            && word.known_start().is_empty()
            && self.path.last().is_some_and(|known| known.has_subcommands());
        self.hidden_flag |= word.may_be_flag() || may_be_subcommand;
        match self.entry().and_then(|entry| entry.kinds.as_deref()).filter(|_| first && word.is_fixed()) {
            Some(kinds) => {
                let names = word.text.split([',', '/']).take(MAX_KINDS);
                self.operands.extend(names.map(|name| (at, Arg::known(usual_name(kinds, name)))));
            }
            None => self.operands.push((at, word.clone())),
        }
        ends
    }

    /// Takes the flag or flags at `at`, and returns the place of the last word that they use.
    fn flag(&mut self, words: &[Arg], at: usize) -> usize {
        let Some(word) = words.get(at) else { return at };
        let text = word.known_start();
        let one_dash = self.any_entry(|entry| entry.one_dash);
        let name = text.split('=').next().unwrap_or(text);
        let attached = (name.len() < text.len()).then(|| word.after(name.len() + 1));
        let whole = word.is_known() || attached.is_some();
        let numeric = name.len() > 1 && name.bytes().skip(1).all(|byte| byte.is_ascii_digit());
        let spec = self.spec(name).filter(|_| whole && (name.len() != 2 || attached.is_none() || one_dash));
        let spec = spec
            .or_else(|| self.spec(name.get(1..)?).filter(|_| whole && one_dash))
            .or_else(|| self.spec("-#").filter(|_| whole && numeric));
        if let Some(spec) = spec {
            return self.take(spec, attached, words, at, at);
        }
        if let Some(spec) = self.spec("+").filter(|_| text.starts_with('+')) {
            return self.take(spec, Some(word.after(1)), words, at, at);
        }
        if !one_dash && !text.starts_with("--") {
            return self.cluster(words, at);
        }
        if let Some((spec, value)) = self.joined(word).filter(|_| one_dash) {
            return self.take(spec, Some(value), words, at, at);
        }
        self.hidden_flag |= !whole || word.splits_freely();
        // GNU programs and git take any unambiguous start of a long flag.
        let abbreviates = |spec: &&FlagSpec| spec.names.iter().any(|known| known.starts_with(name));
        let abbreviated = self.specs().find(abbreviates).filter(|_| name.len() > 2 && !one_dash);
        self.unknown_flag.get_or_insert_with(|| name.to_owned());
        self.unlisted.push(at);
        // Any other entry is doubted for the flag, whatever follows it.
        let is_open_build = self.entry().is_some_and(|entry| entry.open && entry.does == Class::Build);
        let takes_more =
            |spec: &FlagSpec| is_open_build && spec.values.iter().any(|role| *role != Role::Text);
        if let Some(role) = telling::output_role(name).filter(|_| is_open_build) {
            let next = words.get(at + 1).filter(|next| attached.is_none() && !self.is_flag(next));
            let values = attached.or(next.cloned()).map(|value| (role, value)).into_iter().collect();
            let last = at + usize::from(next.is_some());
            self.hidden_flag |= next.is_some_and(Arg::may_be_flag);
            self.flags.push(Flag { name: name.to_owned(), values, last });
            return last;
        }
        match abbreviated {
            Some(spec) if spec.values.is_empty() || attached.is_some() || takes_more(spec) => {
                self.take(spec, attached, words, at, at)
            }
            Some(spec) => {
                self.flags.push(Flag { name: spec.name().to_owned(), values: Vec::new(), last: at });
                at
            }
            None => {
                let name =
                    name.strip_prefix('-').filter(|rest| one_dash && rest.starts_with('-')).unwrap_or(name);
                let values = attached.map(|value| (Role::Any, value)).into_iter().collect();
                self.flags.push(Flag { name: name.to_owned(), values, last: at });
                at
            }
        }
    }

    /// Where long flags have one dash, a value is joined on as in `-only-testing:App` or `-Clto`.
    fn joined(&self, word: &Arg) -> Option<(&'static FlagSpec, Arg)> {
        let text = word.known_start();
        let takes_value = |name: &str| self.spec(name).filter(|spec| !spec.values.is_empty());
        let by_colon = |(name, _): (&str, &str)| Some((takes_value(name)?, word.after(name.len() + 1)));
        let is_open = self.entry().is_some_and(|entry| entry.open);
        // Another long flag may start with the same small letter.
        let is_number = text.get(2..).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        let letter = text.get(..2).filter(|flag| is_open || is_number || flag.ends_with(char::is_uppercase));
        text.split_once(':').and_then(by_colon).or_else(|| Some((takes_value(letter?)?, word.after(2))))
    }

    fn cluster(&mut self, words: &[Arg], at: usize) -> usize {
        /// No program has this many short flags.
        const LONGEST: usize = 64;
        let Some(word) = words.get(at) else { return at };
        let (apart, mut last) = (self.any_entry(|entry| entry.values_apart), at);
        for (offset, letter) in word.known_start().char_indices().skip(1).take(LONGEST) {
            let name = format!("-{letter}");
            match self.spec(&name).or_else(|| self.spec("-#").filter(|_| letter.is_ascii_digit())) {
                Some(spec) if !spec.values.is_empty() => {
                    let rest = word.after(offset + letter.len_utf8());
                    if apart && rest.text.parse::<u32>().is_err() {
                        last = self.take(spec, None, words, at, last);
                        continue;
                    }
                    // Some programs drop the `=` of `-o=file`, and the path without it is the riskier.
                    let drops = rest.text.starts_with('=') && rest.text.len() > 1;
                    self.hidden_flag |= drops && spec.values.contains(&Role::Slot);
                    let rest = if drops { rest.after(1) } else { rest };
                    return self.take(spec, (!rest.text.is_empty()).then_some(rest), words, at, last);
                }
                Some(spec) => self.push(spec, Vec::new(), at),
                None => {
                    self.unknown_flag.get_or_insert_with(|| name.clone());
                    self.unlisted.extend((self.unlisted.last() != Some(&at)).then_some(at));
                    self.flags.push(Flag { name, values: Vec::new(), last: at });
                }
            }
        }
        self.hidden_flag |= !word.is_known() || word.text.len() > LONGEST;
        last
    }

    /// `tar czf FILE`: each letter that takes a value takes the next word.
    fn bare_cluster(&mut self, words: &[Arg]) -> usize {
        let mut last = 1;
        for letter in words.get(1).into_iter().flat_map(|word| word.text.chars()) {
            match self.spec(&format!("-{letter}")) {
                Some(spec) => last = self.take(spec, None, words, 1, last),
                None => self.unknown_flag = Some(letter.to_string()),
            }
        }
        last
    }

    fn take(
        &mut self,
        spec: &FlagSpec,
        mut attached: Option<Arg>,
        words: &[Arg],
        at: usize,
        mut last: usize,
    ) -> usize {
        let mut values = Vec::new();
        let takes_dashes = self.entry().is_some_and(|entry| entry.takes_dashes || entry.does == Class::Build);
        for &role in &spec.values {
            let next = || {
                let next = words.get(last + 1).filter(|_| !spec.optional)?;
                last += 1;
                // Git looks for some long flags before it reads the others, and does not split every cluster.
                let is_sure = takes_dashes
                    || (next.text.contains(' ') && !next.text.contains('='))
                    || (!next.text.starts_with("--")
                        && words.get(at).is_some_and(|own| spec.names.contains(&own.text)));
                let takes_anything =
                    matches!(role, Role::Program | Role::Code | Role::Line | Role::ToolFlags)
                        || (role == Role::Literal && is_sure);
                if !takes_anything && looks_like_a_flag(next.known_start()) {
                    self.flag_as_value.get_or_insert_with(|| next.text.clone());
                }
                Some(next.clone())
            };
            values.extend(attached.take().or_else(next).map(|value| (role, value)));
        }
        values.extend(attached.map(|value| (Role::Text, value)));
        for (role, value) in &mut values {
            let is_like = |choice: &String| value.is_known() && wildcard(choice, &value.text);
            if spec.choices.as_ref().is_some_and(|choices| !choices.iter().any(is_like)) {
                *role = Role::Risky;
            }
        }
        let moves_words =
            |value: &Arg| value.is_many() && !(value.is_name() && self.survives_a_shift(words, last));
        let hides_flag = values.iter().any(|(_, value)| value.splits_freely() || moves_words(value));
        self.hidden_flag |= hides_flag;
        if spec.dressing
            && words.get(at).is_some_and(|word| spec.names.iter().any(|name| word.text.starts_with(name)))
        {
            self.dressing.push(at..last + 1);
        }
        self.push(spec, values, last);
        last
    }

    /// Whether it does no more if the value at `at` is missing or is several, as in `gh run list -b $(…) -L 5`.
    /// Looking at a forge takes any operand, so only a later value that turns into a flag could matter.
    fn survives_a_shift(&self, words: &[Arg], at: usize) -> bool {
        let may_be_flag = |word: &Arg| word.text.starts_with('-') || word.may_be_flag();
        self.entry().is_some_and(|entry| entry.does == Class::Browse)
            && !words.get(at + 1..).unwrap_or_default().windows(2).any(|pair| pair.iter().all(may_be_flag))
    }

    fn push(&mut self, spec: &FlagSpec, mut values: Vec<(Role, Arg)>, last: usize) {
        if spec.stands_for.is_empty() {
            self.flags.push(Flag { name: spec.name().to_owned(), values, last });
        } else {
            let flags = spec.stands_for.iter().map(|name| Flag {
                name: name.clone(),
                values: std::mem::take(&mut values),
                last,
            });
            self.flags.extend(flags);
        }
    }
}
