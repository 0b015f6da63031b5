//! Whatever starts with `$`: parameters, substitutions and arithmetic.

use super::scanner::{AMBIGUOUS_QUOTES, NOT_PORTABLE, SYNTAX_ERROR, Scanner, ZSH_ONLY};
use super::tree::{List, Missing, Operator, Parameter, Part, Quoting, RawWord, Reach};
use super::word::is_quote_or_expansion;
use super::{is_name, is_name_char, old_bash};
use crate::limit::count_word;
use crate::shells::{DASH, OLD_BASH, ZSH};
use crate::{Limit, TokenKind};

const SPECIAL_PARAMETERS: &str = "@*#?-$!";

const OPERATORS: [(&str, Operator); 16] = [
    (":-", Operator::Default(Missing::UnsetOrEmpty)),
    (":=", Operator::Assign(Missing::UnsetOrEmpty)),
    (":+", Operator::Alternative(Missing::UnsetOrEmpty)),
    (":?", Operator::Require),
    ("-", Operator::Default(Missing::Unset)),
    ("=", Operator::Assign(Missing::Unset)),
    ("+", Operator::Alternative(Missing::Unset)),
    ("?", Operator::Require),
    ("##", Operator::TrimStart(Reach::Longest)),
    ("#", Operator::TrimStart(Reach::Shortest)),
    ("%%", Operator::TrimEnd(Reach::Longest)),
    ("%", Operator::TrimEnd(Reach::Shortest)),
    (":", Operator::Slice),
    ("/", Operator::Rewrite),
    ("^", Operator::Rewrite),
    (",", Operator::Rewrite),
];

impl Scanner<'_, '_> {
    pub fn dollar(&mut self, word: &mut RawWord, quoting: Quoting) -> Result<(), Limit> {
        count_word(&mut self.notes.words)?;
        let start = self.at;
        self.at += 1;
        match self.peek() {
            Some('(') => match self.double_parentheses(start)? {
                Some(expression) => {
                    word.push(Part::Arithmetic(Box::new((expression, self.written(start))), quoting))
                }
                None => {
                    self.eat("(");
                    word.push(Part::Substitution(self.substitution(start)?, quoting));
                }
            },
            Some('[') => {
                self.at += 1;
                let expression = self.subscript(start)?;
                word.push(Part::Arithmetic(Box::new((expression, self.written(start))), quoting));
                self.flag_for_sh(start);
            }
            Some('{') => {
                self.at += 1;
                let parameter = self.nested(|scanner| scanner.braced(start, quoting))?;
                word.push(Part::Parameter(parameter, quoting));
            }
            Some('\'') if quoting == Quoting::Bare => match self.escape_quoted(start) {
                // Only the newest dash has these quotes, and old bash has no `\u`.
                Some(text) if self.since(start).contains("\\u") || self.since(start).contains("\\U") => {
                    word.push(Part::Unsure(text, OLD_BASH | DASH));
                }
                Some(text) => word.push(Part::Unsure(text, DASH)),
                None => word.push(Part::Opaque),
            },
            Some('"') if quoting == Quoting::Bare => {
                // Only bash drops the `$`.
                word.push(Part::Unsure(String::new(), ZSH | DASH));
                self.double_quoted(word)?;
            }
            _ => self.unbraced(word, start, quoting),
        }
        Ok(())
    }

    fn unbraced(&mut self, word: &mut RawWord, start: usize, quoting: Quoting) {
        let name = match self.peek() {
            Some(digit) if digit.is_ascii_digit() => self.take_char().to_owned(),
            _ => self.parameter_name(),
        };
        let (written, end) = (self.written(start), self.at);
        let modified = self.zsh_reads_on(&name, start).then_some(Part::Modifier);
        // Brace expansion takes the end of `$${` for the start of a parameter, and old bash
        // that of `$$'` for the start of a quotation.
        if name == "$" && quoting == Quoting::Bare && (self.sees("{") || self.sees("'")) {
            self.flag(start, AMBIGUOUS_QUOTES);
        }
        if name.is_empty() {
            word.push_text("$", quoting);
            return word.parts.extend(modified);
        }
        self.colour(start..end, TokenKind::Variable);
        let (span, operator, operand) = (self.span_from(start), Operator::None, RawWord::default());
        let parameter = Parameter { span, written, name, braced: false, subscript: None, operator, operand };
        word.push(Part::Parameter(Box::new(parameter), quoting));
        word.parts.extend(modified);
    }

    fn parameter_name(&mut self) -> String {
        match self.peek() {
            Some(special) if SPECIAL_PARAMETERS.contains(special) => self.take_char().to_owned(),
            Some(digit) if digit.is_ascii_digit() => self.take_while(|char| char.is_ascii_digit()),
            _ => self.take_while(is_name_char),
        }
    }

    fn braced(&mut self, start: usize, quoting: Quoting) -> Result<Box<Parameter>, Limit> {
        let length = !self.sees("#}") && self.eat("#");
        let indirect = !length && !self.sees("!}") && self.eat("!");
        // In `${$(cmd)}`, which is zsh's, the `$` is no name.
        let name = if self.sees("$(") || self.sees("${") { String::new() } else { self.parameter_name() };
        self.colour(start..self.at, TokenKind::Variable);
        let subscript = if is_name(&name) && self.eat("[") { Some(self.subscript(start)?) } else { None };
        // zsh has flags in `${x[(e)y]}`.
        if subscript.is_some() && self.since(start).contains("[(") {
            self.flag_for_zsh(start);
        }
        let whole_array = matches!(subscript.as_ref().and_then(RawWord::bare), Some("@" | "*"));

        let mut fault = name.is_empty().then_some(ZSH_ONLY);
        let operator = match (self.sees("}"), length, indirect) {
            (true, true, _) => Some(Operator::Length),
            (true, _, true) if whole_array => Some(Operator::Keys),
            (_, _, true) => {
                fault = Some("a variable named by another variable");
                None
            }
            (true, ..) => Some(Operator::None),
            (false, true, _) => None,
            (false, ..) if self.sees("@P") => {
                fault = Some("a value expanded as a prompt");
                None
            }
            (false, ..) if ["@Q}", "@U}", "@L}", "@u}", "@E}"].iter().any(|form| self.sees(form)) => {
                Some(Operator::Rewrite)
            }
            (false, ..) => self.eat_one(&OPERATORS),
        };
        let operand = self.operand(operator, quoting)?;
        let end = self.at;
        self.close("}", start);
        self.colour(end..self.at, TokenKind::Variable);
        if let Some(why) = fault.or(operator.is_none().then_some(SYNTAX_ERROR)) {
            self.flag(start, why);
        }
        let (span, operator) = (self.span_from(start), operator.unwrap_or(Operator::Rewrite));
        Ok(Box::new(Parameter {
            span,
            written: self.written(start),
            name,
            braced: true,
            subscript,
            operator,
            operand,
        }))
    }

    /// What follows the operator in `${name..}`.
    fn operand(&mut self, operator: Option<Operator>, quoting: Quoting) -> Result<RawWord, Limit> {
        let start = self.at;
        let mut word = RawWord::default();
        let is_pattern =
            matches!(operator, Some(Operator::TrimStart(_) | Operator::TrimEnd(_) | Operator::Rewrite));
        let as_text = if is_pattern { Quoting::Bare } else { quoting };
        while let Some(next) = self.peek().filter(|next| *next != '}') {
            let part = self.at;
            match next {
                _ if quoting == Quoting::Bare => self.word_part(&mut word, |char| char == '}')?,
                // Between double quotes, single ones hide a `}` but not always a substitution.
                '\'' | '$' if next == '\'' || self.sees("$'") => {
                    let text = if self.eat("$") {
                        self.escape_quoted(part)
                    } else {
                        Some(self.single_quoted().to_owned())
                    };
                    if text.as_ref().is_none_or(|text| text.contains(['$', '`', '"', '\\', '}', '\''])) {
                        self.flag(part, AMBIGUOUS_QUOTES);
                    }
                    word.push(Part::Opaque);
                }
                '"' => {
                    self.double_quoted(&mut word)?;
                    // Bash takes these quotes out and reads what is left again: `"$"(cmd)` runs.
                    if !is_pattern && (self.since(part).contains('\\') || self.since(part).ends_with("$\"")) {
                        self.flag(part, AMBIGUOUS_QUOTES);
                    }
                }
                '$' if self.sees("$\"") => {
                    self.at += 1;
                    self.flag(part, AMBIGUOUS_QUOTES);
                }
                '$' => self.dollar(&mut word, as_text)?,
                '`' => self.backticks(&mut word, Quoting::Quoted, None)?,
                '<' | '>' if self.sees("<(") || self.sees(">(") => {
                    self.word_part(&mut word, |char| char == '}')?;
                    self.flag(part, AMBIGUOUS_QUOTES);
                }
                '\\' if !is_pattern => self.escaped(&mut word, &['$', '`', '\\', '"', '}']),
                '\\' => self.word_part(&mut word, |char| char == '}')?,
                _ => word.push_text(
                    self.take_run(|char| "}<>".contains(char) || is_quote_or_expansion(char)),
                    as_text,
                ),
            }
        }
        self.nested_quotes += usize::from(quoting == Quoting::Quoted && self.since(start).contains('"'));
        // Bash ends `${x:-{a} #b}` at the first `}`. zsh and brace expansion end it at the second.
        let opens_brace = |part: &Part| matches!(part, Part::Bare(text) if text.contains('{'));
        if quoting == Quoting::Bare && word.parts.iter().any(opens_brace) {
            self.flag(start, NOT_PORTABLE);
        }
        self.check_operand_for_zsh(&word, operator.unwrap_or(Operator::Rewrite), quoting, start);
        word.span = self.span_from(start);
        Ok(word)
    }

    /// The commands up to the `)` that closes the `$(`, `<(` or `>(` at `start`.
    pub fn substitution(&mut self, start: usize) -> Result<List, Limit> {
        self.colour(start..self.at, TokenKind::Operator);
        let outer = (std::mem::take(&mut self.heredocs), self.in_substitution, self.had_heredoc);
        (self.in_substitution, self.had_heredoc) = (true, false);
        let (inside, ahead) = (self.at, self.rest());
        let list = self.nested(Self::script)?;
        let may_mislead = ["<<", "case", "#"].iter().any(|it| self.since(inside).contains(it));
        if may_mislead && self.notes.shells.meets(OLD_BASH) {
            self.notes.budget.spend(ahead.len() / 4)?;
            if old_bash::ends_elsewhere(ahead, self.at - inside) {
                self.flag(start, "a substitution that the bash of macOS ends elsewhere");
            }
        }
        (self.heredocs, self.in_substitution, self.had_heredoc) = outer;
        let end = self.at;
        self.close(")", start);
        self.colour(end..self.at, TokenKind::Operator);
        Ok(list)
    }

    /// Reads `((..))` if that is what is next, and not two subshells.
    pub fn double_parentheses(&mut self, start: usize) -> Result<Option<RawWord>, Limit> {
        let (open, commands, words) = (self.at, self.notes.commands, self.notes.words);
        if !self.eat("((") {
            return Ok(None);
        }
        let inside = self.at;
        let expression = self.arithmetic(['(', ')'], ')')?;
        let end = self.at;
        if self.eat("))") {
            self.check_arithmetic_for_zsh(inside);
            self.colour(start..inside, TokenKind::Operator);
            self.colour(end..self.at, TokenKind::Operator);
            return Ok(Some(expression));
        }
        self.flag(start, "a `((` that is not arithmetic");
        (self.notes.commands, self.notes.words) = (commands, words);
        self.rewind(open)?;
        Ok(None)
    }

    /// Reads on from a `[`, through its `]`.
    pub fn subscript(&mut self, start: usize) -> Result<RawWord, Limit> {
        let expression = self.arithmetic(['[', ']'], ']')?;
        self.close("]", start);
        Ok(expression)
    }

    /// Reads up to an `end` or a closing bracket that is outside all `brackets`. Single quotes and
    /// backslashes are kept, so that the expression is not taken for plain numbers later.
    pub fn arithmetic(&mut self, brackets: [char; 2], end: char) -> Result<RawWord, Limit> {
        self.nested(|scanner| {
            let start = scanner.at;
            let mut word = RawWord::default();
            let (mut open, [opener, closer]) = (0_usize, brackets);
            while let Some(next) = scanner.peek().filter(|next| open > 0 || (*next != end && *next != closer))
            {
                match next {
                    '$' => scanner.dollar(&mut word, Quoting::Quoted)?,
                    '`' => scanner.backticks(&mut word, Quoting::Quoted, None)?,
                    '"' => scanner.double_quoted(&mut word)?,
                    '\\' => scanner.escaped(&mut word, &[]),
                    _ => {
                        open = open + usize::from(next == opener) - usize::from(next == closer);
                        word.push_text(scanner.take_char(), Quoting::Bare);
                    }
                }
            }
            word.span = scanner.span_from(start);
            Ok(word)
        })
    }
}
