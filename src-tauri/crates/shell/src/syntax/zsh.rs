//! Text that bash takes as it stands, and in which zsh finds syntax of its own.

use super::scanner::{Scanner, ZSH_ONLY};
use super::tree::{Operator, Part, Quoting, RawWord};
use super::word::is_delimiter;
use crate::shells::ZSH;

/// zsh's reserved words, and an alias that it starts with. Unlike bash, it may also know them after an
/// assignment.
const RESERVED: [&str; 24] = [
    "!",
    "[[",
    "case",
    "coproc",
    "do",
    "done",
    "elif",
    "else",
    "end",
    "esac",
    "fi",
    "float",
    "for",
    "foreach",
    "function",
    "if",
    "integer",
    "nocorrect",
    "repeat",
    "run-help",
    "select",
    "then",
    "until",
    "while",
];

/// The letters that make `$name:h` one expansion. These take no argument.
const PLAIN_MODIFIERS: &str = "aAcehlPqQrtu";
const OTHER_MODIFIERS: &str = "fFgswWx&";

/// How far the text after a name is looked at. Whatever goes on for longer is flagged.
const LOOKAHEAD: usize = 256;

/// zsh also takes letters beyond ASCII for part of a name.
fn is_name_char(char: char) -> bool {
    super::is_name_char(char) || (!char.is_ascii() && char.is_alphanumeric())
}

impl Scanner<'_, '_> {
    pub fn flag_for_zsh(&mut self, start: usize) {
        self.flag_in(ZSH, start, ZSH_ONLY);
    }

    pub fn check_word_for_zsh(&mut self, word: &RawWord, start: usize) {
        // `=rm` is the path of rm.
        let after_equals = self.since(start).strip_prefix('=').and_then(|rest| rest.chars().next());
        // After a `[`, the `!` of `$!` is taken for part of a glob.
        let negates = self.since(start).split_once('[').is_some_and(|(_, after)| after.contains("$!"));
        if after_equals.is_some_and(|char| !matches!(char, '=' | '~')) || negates || closes_group(word) {
            self.flag_for_zsh(start);
        }
    }

    pub fn check_program_for_zsh(&mut self, word: &RawWord, start: usize) {
        let Some(Part::Bare(text)) = word.parts.first() else { return };
        let after_name = text.trim_start_matches(is_name_char);
        // `1=x` and `é=x` are assignments, and `{rm x}` is a group.
        let assigns = after_name.len() < text.len() && after_name.starts_with(['=', '+', '[']);
        let assigns = assigns && self.since(start).contains('=');
        let groups = text.starts_with('{') && word.bare() != Some("{}");
        if assigns || groups || word.bare().is_some_and(|name| RESERVED.contains(&name)) {
            self.flag_for_zsh(start);
        }
    }

    /// With a `]` that nothing opened, `((..))` is two subshells.
    pub fn check_arithmetic_for_zsh(&mut self, start: usize) {
        let open = self.since(start).chars().try_fold(0_usize, |open, char| match char {
            '[' => Some(open + 1),
            ']' => open.checked_sub(1),
            _ => Some(open),
        });
        if open != Some(0) {
            self.flag_for_zsh(start);
        }
    }

    /// `<1-9>` is a glob.
    pub fn check_redirection_for_zsh(&mut self, start: usize) {
        let digit = |char: char| char.is_ascii_digit();
        let upper =
            self.rest().strip_prefix('<').and_then(|it| it.trim_start_matches(digit).strip_prefix('-'));
        if upper.is_some_and(|upper| upper.trim_start_matches(digit).starts_with('>')) {
            self.flag_for_zsh(start);
        }
    }

    /// Looks at what follows `$name`, or a lone `$` if the name is empty. Tells whether zsh takes some
    /// of it for part of the expansion, in a way that changes the value but evaluates nothing.
    pub fn zsh_reads_on(&mut self, name: &str, start: usize) -> bool {
        self.peek();
        let whole = self.rest();
        let rest = whole.get(..whole.floor_char_boundary(LOOKAHEAD)).unwrap_or_default();
        let cut_short = rest.len() < whole.len();
        let starts_parameter = |char: char| is_name_char(char) || "@*#?-$!{\\".contains(char);
        // `$=name`, `$~name`, `$^name`, `$+name` and `$#name`.
        let after_flags = if name.is_empty() { rest.trim_start_matches(['=', '~', '^', '+']) } else { rest };
        let has_flags = after_flags.len() < rest.len();
        if (has_flags || name == "#") && after_flags.chars().next().map_or(cut_short, starts_parameter) {
            self.flag_for_zsh(start);
        }
        // `$12` and `$café` are one name each.
        let after = if name.chars().all(is_name_char) { rest.trim_start_matches(is_name_char) } else { rest };
        let longer = after.len() < rest.len();
        if name.is_empty() && !longer {
            return has_flags;
        }
        let modifiers = after.strip_prefix(':').filter(|modifiers| {
            modifiers
                .starts_with(|letter| PLAIN_MODIFIERS.contains(letter) || OTHER_MODIFIERS.contains(letter))
        });
        if after.starts_with('[')
            || (longer && (after.starts_with("\\\n") || (after.len() < 2 && cut_short)))
            || modifiers.is_some_and(|modifiers| !only_modify(modifiers, cut_short))
        {
            self.flag_for_zsh(start);
        }
        longer || modifiers.is_some()
    }

    /// Checks the word of `${name:-word}` and its kind, which starts at `start`.
    pub fn check_operand_for_zsh(
        &mut self,
        word: &RawWord,
        operator: Operator,
        quoting: Quoting,
        start: usize,
    ) {
        let has = |found: &dyn Fn(&str) -> bool| {
            word.parts.iter().any(|part| matches!(part, Part::Bare(text) if found(text)))
        };
        // `*(e:cmd:)` and `=(cmd)` run `cmd`.
        let globs = quoting == Quoting::Bare && has(&|text| text.contains(['(', ')', '|', '<']));
        // `${x:h}` has a modifier where bash has an offset, and `${x:#y}` and `${x::=y}` are operators.
        let is_number = |text: &str| text.starts_with(|it: char| it.is_ascii_digit() || " $(-".contains(it));
        let slices_otherwise = operator == Operator::Slice && !self.since(start).split(':').all(is_number);
        if globs || slices_otherwise || has(&|text| text.contains("=(")) {
            self.flag_for_zsh(start);
        }
    }
}

/// zsh cuts a last `}` off a word, unless the word opened it.
fn closes_group(word: &RawWord) -> bool {
    if !matches!(word.parts.last(), Some(Part::Bare(text)) if text.ends_with('}')) {
        return false;
    }
    let texts =
        word.parts.iter().filter_map(|part| if let Part::Bare(text) = part { Some(text) } else { None });
    let (mut open, mut unopened) = (0_usize, false);
    for char in texts.flat_map(|text| text.chars()) {
        unopened = char == '}' && open == 0;
        open = (open + usize::from(char == '{')).saturating_sub(usize::from(char == '}'));
    }
    unopened
}

/// Whether the modifiers that start `text` evaluate nothing. `:F:n:` evaluates `n`, and `:s/a/b/`
/// takes in the rest of the word, so that must be plain: `git show $commit:src/main.rs`.
fn only_modify(text: &str, cut_short: bool) -> bool {
    let after_letter = text.strip_prefix(|it| PLAIN_MODIFIERS.contains(it));
    if after_letter.is_some_and(|rest| !rest.starts_with([':', '\\'])) {
        return true;
    }
    let after = text.trim_start_matches(|char: char| char.is_alphanumeric() || "/._-:@+,".contains(char));
    let run = text.strip_suffix(after).unwrap_or_default();
    let repeats = run.contains('F') && (!run.starts_with('s') || run.contains(':'));
    let ends = after.strip_prefix('"').unwrap_or(after).chars().next().map_or(!cut_short, is_delimiter);
    ends && !repeats
}
