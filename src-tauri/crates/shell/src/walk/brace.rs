//! Brace expansion, which comes before all others and sees only unquoted text.

use crate::limit::{Budget, ITEM_BYTES};
use crate::shells::{OLD_BASH, Shell, ZSH};
use crate::syntax::{Part, Quoting, is_name_char};
use crate::{Limit, MAX_BRACE_WORDS, MAX_NESTING};

pub const AMBIGUOUS_BRACES: &str = "braces that shells expand in different ways";

/// One unquoted character, or any other part of the word.
#[derive(Clone, Copy)]
pub enum Atom<'a> {
    Char(char),
    Part(&'a Part),
}

type Words<'a> = Vec<Vec<Atom<'a>>>;

pub fn may_expand(parts: &[Part]) -> bool {
    let has =
        |needle: &str| parts.iter().any(|part| matches!(part, Part::Bare(text) if text.contains(needle)));
    has("{") && has("}") && (has(",") || has(".."))
}

pub struct Braces<'a> {
    pub budget: &'a Budget,
    pub shell: &'a Shell,
    /// Bash expands braces in the text as written, and here that comes out differently.
    pub unreadable: bool,
}

impl Braces<'_> {
    pub fn expand<'a>(&mut self, parts: &'a [Part]) -> Result<Words<'a>, Limit> {
        let mut atoms = Vec::new();
        for part in parts {
            match part {
                Part::Bare(text) => atoms.extend(text.chars().map(Atom::Char)),
                other => atoms.push(Atom::Part(other)),
            }
        }
        let words = self.words(&atoms, 0)?;
        self.unreadable |= !is_balanced(&atoms) && self.shell.is(ZSH);
        // `$a{b,c}` is `$ab $ac`, and `{$,}a` is `$a a`.
        self.unreadable |= words.iter().flat_map(|word| word.windows(2)).any(|pair| match pair {
            [Atom::Part(Part::Parameter(parameter, Quoting::Bare)), Atom::Char(next)] => {
                !parameter.braced && parameter.name.starts_with(is_name_char) && is_name_char(*next)
            }
            [Atom::Char('$'), _] => true,
            _ => false,
        });
        Ok(words)
    }

    fn words<'a>(&mut self, atoms: &[Atom<'a>], depth: usize) -> Result<Words<'a>, Limit> {
        if depth > MAX_NESTING {
            return Err(Limit::Nesting);
        }
        let mut words = vec![Vec::new()];
        let mut rest = atoms;
        while let Some((before, inside, after)) = self.first_group(rest)? {
            let choices = match split_at_commas(inside).as_slice() {
                [only] => self.sequence(only)?,
                alternatives => {
                    let mut choices = Vec::new();
                    for alternative in alternatives {
                        choices.extend(self.words(alternative, depth + 1)?);
                        within_limit(choices.len())?;
                    }
                    choices
                }
            };
            words = self.product(&words, before, &choices)?;
            rest = after;
        }
        self.product(&words, rest, &[Vec::new()])
    }

    fn product<'a>(
        &self,
        starts: &Words<'a>,
        middle: &[Atom<'a>],
        ends: &[Vec<Atom<'a>>],
    ) -> Result<Words<'a>, Limit> {
        within_limit(starts.len().saturating_mul(ends.len()))?;
        let pairs = starts.iter().flat_map(|start| ends.iter().map(move |end| (start, end)));
        pairs
            .map(|(start, end)| {
                self.budget.spend(ITEM_BYTES / 4 + 4 * (start.len() + middle.len() + end.len()))?;
                Ok([start, middle, end].concat())
            })
            .collect()
    }

    /// Cuts around the first `{..}` that holds a comma or `..`. Until one has been seen, bash takes
    /// a `}` for plain text: `{a}b,c}` is `a}b c`.
    fn first_group<'a, 'b>(&mut self, atoms: &'b [Atom<'a>]) -> Result<Option<Group<'a, 'b>>, Limit> {
        let is = |at: usize, char: char| matches!(atoms.get(at), Some(Atom::Char(found)) if *found == char);
        for open in (0..atoms.len()).filter(|open| is(*open, '{') && !(*open == 0 && is(1, '}'))) {
            let (mut depth, mut separated) = (0_usize, false);
            for at in open + 1..atoms.len() {
                self.budget.spend(1)?;
                if is(at, '}') && depth == 0 && separated {
                    // After an escaped blank bash skips a `{}` too.
                    self.unreadable |= is(open + 1, '}');
                    let part = |range| atoms.get(range).unwrap_or_default();
                    return Ok(Some((part(0..open), part(open + 1..at), part(at + 1..atoms.len()))));
                }
                depth = (depth + usize::from(is(at, '{'))).saturating_sub(usize::from(is(at, '}')));
                separated |=
                    depth == 0 && (is(at, ',') || (is(at, '.') && is(at + 1, '.') && !is(at + 2, '}')));
            }
        }
        Ok(None)
    }

    /// `{1..9}`, `{01..20..2}` or `{a..z}`. Anything else stays as written.
    fn sequence<'a>(&mut self, inside: &[Atom<'a>]) -> Result<Words<'a>, Limit> {
        let text = inside.iter().map(|atom| if let Atom::Char(char) = atom { Some(*char) } else { None });
        let text: Option<String> = text.collect();
        let mut range = text.as_deref().and_then(Range::parse);
        if let Some(text) = text.as_deref().filter(|text| !is_plain_range(text)) {
            let has_step = text.matches("..").count() > 1;
            // zsh has rules of its own for steps and signs, and drops the braces of `{1..2..0}`.
            let numeric = text.chars().all(|char| char.is_ascii_digit() || ".+-".contains(char));
            self.unreadable |=
                (numeric || range.is_some()) && !is_padded_or_stepped(text) && self.shell.is(ZSH);
            // Old bash knows neither steps nor padding.
            if range.is_some() && self.shell.is(OLD_BASH) {
                range = range.filter(|_| !has_step).map(|range| Range { width: 0, ..range });
            }
        }
        let Some(range) = range else {
            // zsh expands `{1..$n}`, and either shell may make something of the rest.
            self.unreadable |= text.is_none_or(|text| {
                text.contains(['{', ',', '\r', '\x0b', '\x0c']) || text.chars().count() == 4
            });
            return Ok(vec![[&[Atom::Char('{')], inside, &[Atom::Char('}')]].concat()]);
        };
        let count = usize::try_from(range.first.abs_diff(range.last) / range.step).unwrap_or(usize::MAX);
        within_limit(count.saturating_add(1))?;
        self.budget.spend(count * (range.width + ITEM_BYTES))?;
        let step = i128::from(range.step) * if range.first <= range.last { 1 } else { -1 };
        let numbers = std::iter::successors(Some(i128::from(range.first)), |number| Some(number + step));
        let spell = |number: i128| match u8::try_from(number) {
            Ok(letter) if range.letters => vec![Atom::Char(letter.into())],
            _ => format!("{number:0width$}", width = range.width).chars().map(Atom::Char).collect(),
        };
        Ok(numbers.take(count + 1).map(spell).collect())
    }
}

type Group<'a, 'b> = (&'b [Atom<'a>], &'b [Atom<'a>], &'b [Atom<'a>]);

struct Range {
    first: i64,
    last: i64,
    step: u64,
    width: usize,
    letters: bool,
}

impl Range {
    fn parse(text: &str) -> Option<Self> {
        let mut ends = text.splitn(3, "..");
        let (first, last) = (ends.next()?, ends.next()?);
        let step = ends.next().map_or(Ok(1), str::parse::<i64>).ok()?.unsigned_abs().max(1);
        if let ([first], [last]) = (first.as_bytes(), last.as_bytes())
            && ([first, last].iter().all(|end| end.is_ascii_lowercase())
                || [first, last].iter().all(|end| end.is_ascii_uppercase()))
        {
            return Some(Self {
                first: (*first).into(),
                last: (*last).into(),
                step,
                width: 0,
                letters: true,
            });
        }
        let padded = [first, last].iter().any(|end| {
            let digits = end.strip_prefix('-').unwrap_or(end);
            digits.len() > 1 && digits.starts_with('0')
        });
        let width = if padded { first.len().max(last.len()).min(usize::from(u16::MAX)) } else { 0 };
        Some(Self { first: first.parse().ok()?, last: last.parse().ok()?, step, width, letters: false })
    }
}

fn is_whole_number(text: &str) -> bool {
    text.parse::<u32>().is_ok_and(|number| number.to_string() == text)
}

/// `1..9` or `a..z`, which every shell with braces counts alike.
fn is_plain_range(text: &str) -> bool {
    let is_letter = |end: &str| matches!(end.as_bytes(), [letter] if letter.is_ascii_alphabetic());
    text.split_once("..").is_some_and(|(first, last)| {
        (is_whole_number(first) && is_whole_number(last)) || (is_letter(first) && is_letter(last))
    })
}

/// `01..20` or `0..20..5`, which zsh counts as bash does.
fn is_padded_or_stepped(text: &str) -> bool {
    match text.split("..").collect::<Vec<_>>().as_slice() {
        [first, last] => {
            first.len() == last.len()
                && [first, last].iter().all(|end| end.parse::<u32>().is_ok() && !end.starts_with('+'))
        }
        [first, last, step] => [first, last, step].iter().all(|it| is_whole_number(it)) && *step != "0",
        _ => false,
    }
}

/// zsh pairs braces strictly, where bash skips those that lead nowhere.
fn is_balanced(atoms: &[Atom]) -> bool {
    let depth = atoms.iter().try_fold(0_usize, |depth, atom| match atom {
        Atom::Char('{') => Some(depth + 1),
        Atom::Char('}') => depth.checked_sub(1),
        _ => Some(depth),
    });
    depth == Some(0)
}

fn split_at_commas<'a, 'b>(atoms: &'b [Atom<'a>]) -> Vec<&'b [Atom<'a>]> {
    let mut depth = 0_usize;
    let is_comma = |atom: &Atom| {
        match atom {
            Atom::Char('{') => depth += 1,
            Atom::Char('}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && matches!(atom, Atom::Char(','))
    };
    atoms.split(is_comma).collect()
}

fn within_limit(words: usize) -> Result<(), Limit> {
    if words > MAX_BRACE_WORDS { Err(Limit::Braces) } else { Ok(()) }
}
