//! Expands words: braces and substitutions. Parameters are in `parameter`, and tildes in `tilde`.

use std::borrow::Cow;
use std::rc::Rc;

use super::Walker;
use super::brace::{self, Atom, Braces};
use super::field::{Fields, Splitting};
use super::tilde::{AddText, Run, Tildes};
use super::value::{Value, append, has_environment, made_from, source_of, unknown, weight};
use crate::limit::count_word;
use crate::shells::{DASH, POSIX, ZSH};
use crate::syntax::{
    Chain, Descriptor, End, Form, List, Operator, Part, Pipeline, Quoting, RawWord, Redirection, Statement,
    Target, is_name,
};
use crate::{Command, Limit, Opens, Piece, Source, Span, Stdin, Unknown, Word};

/// A part of a word, after braces.
enum Segment<'a> {
    Bare(Cow<'a, str>),
    Other(&'a Part),
}

impl Walker<'_> {
    /// Adds the words that an argument comes to.
    pub fn fields(&mut self, word: &RawWord, words: &mut Vec<Word>) -> Result<(), Limit> {
        self.expand(word, self.splitting(), words)
    }

    pub fn expand(
        &mut self,
        word: &RawWord,
        splitting: Splitting,
        words: &mut Vec<Word>,
    ) -> Result<(), Limit> {
        let has = |char: char| {
            word.parts.iter().any(|part| matches!(part, Part::Bare(text) if text.contains(char)))
        };
        let braces_are_late = has('{') && self.braces_meet_values(word) && self.shell.is(ZSH);
        let variants = if brace::may_expand(&word.parts) && !self.shell.is(DASH) {
            let mut braces = Braces { budget: self.notes.budget, shell: self.shell, unreadable: false };
            let variants: Vec<_> = braces.expand(&word.parts)?.iter().map(|atoms| gather(atoms)).collect();
            if braces.unreadable {
                self.flag(&word.span, brace::AMBIGUOUS_BRACES);
            }
            variants
        } else {
            vec![segments(word)]
        };
        let assigns = matches!(word.parts.first(), Some(Part::Bare(text)) if starts_assignment(text));
        let in_assignment = assigns && variants.len() == 1 && has('~') && !self.shell.is(ZSH | POSIX);
        let tildes = if in_assignment { Tildes::InAssignment } else { Tildes::AtStart };
        let (several, globs) = (variants.len() > 1, may_glob(word));
        for segments in variants {
            let mut fields = Fields::new(splitting.clone());
            // zsh keeps the empty word of `{a,}`.
            if several && segments.is_empty() && self.shell.is(ZSH) {
                fields.written("", Quoting::Quoted);
            }
            self.segments(&segments, &word.span, tildes, Fields::written, &mut fields)?;
            // Some versions of bash do not split a word that has a lone `$`, as in `^$x$`.
            if braces_are_late || (has('$') && fields.is_split()) {
                fields.blur();
            }
            let names_program = fields.names_program;
            for pieces in fields.finish()? {
                count_word(&mut self.words)?;
                self.spend(weight(&pieces))?;
                self.note_complaint(word, &pieces, globs || names_program)?;
                let pieces = self.with_portable_globs(pieces)?;
                words.push(Word { span: word.span.clone(), pieces });
            }
        }
        Ok(())
    }

    /// When a glob or a `=program` finds nothing, zsh prints the word, whatever the command is. If the word
    /// may hold a secret, that is reported as an `echo`.
    fn note_complaint(&mut self, word: &RawWord, pieces: &[Piece], may_fail: bool) -> Result<(), Limit> {
        if !(may_fail && has_environment(pieces) && self.shell.is(ZSH)) {
            return Ok(());
        }
        let shown = Word { span: word.span.clone(), pieces: vec![unknown(made_from([source_of(pieces)]))] };
        let words = vec![Word::known("echo", word.span.clone()), shown];
        let command = self.blank_command(&word.span)?;
        self.emit(Command { words, stdin: Stdin::Inherited, ..command }).map(drop)
    }

    /// zsh expands braces last. So `{$x}` may be a range, and `$(a){b,c}` is split before they count.
    fn braces_meet_values(&self, word: &RawWord) -> bool {
        let mut open = 0_usize;
        word.parts.iter().any(|part| match part {
            Part::Bare(text) => {
                for char in text.chars() {
                    open = (open + usize::from(char == '{')).saturating_sub(usize::from(char == '}'));
                }
                false
            }
            Part::Quoted(text) => open > 0 && text.contains('.'),
            Part::Parameter(parameter, _) => {
                let is_plain = |text: &str| !text.is_empty() && !text.contains('.');
                let variable = self.state.variable(&parameter.name);
                let is_one = parameter.operator == Operator::None
                    && parameter.subscript.is_none()
                    && !matches!(parameter.name.as_str(), "@" | "*")
                    && !self.arrays.contains(&parameter.name);
                !is_one || (open > 0 && !variable.value.known_text().is_some_and(is_plain))
            }
            Part::Substitution(_, Quoting::Bare) => true,
            _ => open > 0,
        })
    }

    /// Makes a word unknown if this shell gives a glob in it another meaning than bash does.
    fn with_portable_globs(&mut self, pieces: Vec<Piece>) -> Result<Vec<Piece>, Limit> {
        let has =
            |needle: &str| pieces.iter().any(|it| matches!(it, Piece::Glob(glob) if glob.contains(needle)));
        // In zsh, a glob that matches nothing is an error.
        if has("") && self.shell.is(ZSH) {
            self.may_abort()?;
        }
        let doubles_slash =
            pieces.iter().any(|piece| matches!(piece, Piece::Text(text) if text.contains("//")));
        let goes_further = has("***") || (has("**") && doubles_slash);
        // zsh follows links with `***/`, and `**//` may be the root. To dash `[^a]` is `^` or `a`.
        if (goes_further && self.shell.is(ZSH)) || (has("[^") && self.shell.is(DASH)) {
            return Ok(vec![Piece::Unknown(Unknown {
                source: made_from([source_of(&pieces)]),
                splits: true,
            })]);
        }
        Ok(pieces)
    }

    /// A word that is neither split nor globbed.
    pub fn unsplit(&mut self, word: &RawWord) -> Result<Vec<Piece>, Limit> {
        self.single(word, Splitting::None, Tildes::AtStart)
    }

    /// The value in an assignment.
    pub fn assigned(&mut self, word: &RawWord) -> Result<Vec<Piece>, Limit> {
        self.single(word, Splitting::None, Tildes::InValue)
    }

    pub fn single(
        &mut self,
        word: &RawWord,
        splitting: Splitting,
        tildes: Tildes,
    ) -> Result<Vec<Piece>, Limit> {
        let mut fields = Fields::new(splitting);
        self.segments(&segments(word), &word.span, tildes, Fields::written, &mut fields)?;
        let names_program = fields.names_program;
        let pieces = fields.finish()?.pop().unwrap_or_default();
        self.note_complaint(word, &pieces, names_program)?;
        self.spend(weight(&pieces))?;
        Ok(pieces)
    }

    /// The word of `${x:-word}`, whose unquoted text is split like any result of an expansion.
    pub fn operand(&mut self, word: &RawWord, fields: &mut Fields) -> Result<(), Limit> {
        // zsh does not split it.
        let add_text = if self.shell.is(ZSH) { Fields::written } else { Fields::expanded_text };
        self.segments(&segments(word), &word.span, Tildes::AtStart, add_text, fields)
    }

    pub fn splitting(&self) -> Splitting {
        match self.state.variables.get("IFS").filter(|_| !self.is_untouched("IFS")).map(|ifs| &ifs.value) {
            None => Splitting::at_blanks(),
            Some(Value::Items(items)) if items.is_empty() => Splitting::at_blanks(),
            Some(value) => match value.known_text() {
                Some(text) if text.len() <= 16 => Splitting::At(text.to_owned()),
                _ => Splitting::Unknown,
            },
        }
    }

    fn segments(
        &mut self,
        segments: &[Segment],
        span: &Span,
        tildes: Tildes,
        add_text: AddText,
        fields: &mut Fields,
    ) -> Result<(), Limit> {
        for (index, segment) in segments.iter().enumerate() {
            match segment {
                Segment::Bare(text) => {
                    let run = Run { text, first: index == 0, last: index + 1 == segments.len(), span };
                    self.bare_text(&run, tildes, add_text, fields)?;
                }
                Segment::Other(part) => self.part(part, fields)?,
            }
        }
        Ok(())
    }

    fn part(&mut self, part: &Part, fields: &mut Fields) -> Result<(), Limit> {
        match part {
            Part::Bare(text) => fields.written(text, Quoting::Bare),
            Part::Quoted(text) => fields.written(text, Quoting::Quoted),
            // It may hold a NUL, which zsh keeps and a program takes for the end of the word.
            Part::Opaque if self.shell.is(ZSH) => fields.blur(),
            Part::Unsure(text, shells) if !self.shell.is(*shells) => fields.written(text, Quoting::Quoted),
            Part::Opaque | Part::Unsure(..) => fields.unknown(Source::Other(Vec::new()), Quoting::Quoted),
            Part::Modifier if self.shell.is(ZSH) => fields.blur(),
            Part::Modifier => {}
            Part::Parameter(parameter, quoting) => self.parameter(parameter, *quoting, fields)?,
            Part::Arithmetic(arithmetic, quoting) => {
                let (expression, written) = &**arithmetic;
                self.nested(|walker| walker.arithmetic(expression))?;
                fields.unknown(Source::Number(written.clone()), *quoting);
            }
            Part::Substitution(list, quoting) => {
                let output = self.substitution(list)?;
                // zsh splits the output, but finds no glob in it.
                let wild = |piece: &Piece| matches!(piece, Piece::Text(text) if text.contains(['*', '?', '[', ']', '\\']));
                if *quoting == Quoting::Bare && output.iter().any(wild) && self.shell.is(ZSH) {
                    fields.blur();
                }
                fields.expanded(&output, *quoting);
            }
            Part::Process(list, opens) => {
                self.nested(|walker| {
                    walker.subshell(|walker| {
                        if *opens != Opens::Read {
                            walker.state.stdin = Rc::new(Stdin::Unknown);
                        }
                        walker.list(list)
                    })
                })?;
                self.side_writers += usize::from(*opens != Opens::Read);
                fields.unknown(Source::Pipe, Quoting::Quoted);
            }
        }
        Ok(())
    }

    fn substitution(&mut self, list: &List) -> Result<Vec<Piece>, Limit> {
        let first = self.commands.len();
        self.nested(|walker| {
            walker.subshell(|walker| match only_reads(list) {
                Some(statement) => walker.bare_assignments(statement, &[]),
                None => walker.list(list),
            })
        })?;
        let Some((index, command)) = self.writer.and_then(|index| Some((index, self.commands.get(index)?)))
        else {
            return Ok(vec![unknown(Source::Other(Vec::new()))]);
        };
        let last_stage = list.last().and_then(|chain| chain.pipelines.last()?.stages.last());
        let redirections = last_stage.map(|stage| stage.redirections.as_slice()).unwrap_or_default();
        let is_alone = index == first && index + 1 == self.commands.len() && redirections.is_empty();
        let printed =
            || is_alone.then(|| (self.start.prints)(command)).flatten().map(|text| vec![Piece::Text(text)]);
        let Some(pieces) = known_output(command, redirections).or_else(printed) else {
            return Ok(vec![unknown(Source::Output(index))]);
        };
        self.spend(weight(&pieces))?;
        Ok(pieces)
    }
}

fn may_glob(word: &RawWord) -> bool {
    word.parts.iter().any(|part| match part {
        Part::Bare(text) => text.contains(['*', '?', '[']),
        Part::Parameter(parameter, Quoting::Bare) => {
            matches!(parameter.operator, Operator::Default(_) | Operator::Alternative(_))
                && may_glob(&parameter.operand)
        }
        _ => false,
    })
}

/// The inside of `$(<file)`, for which no shell starts a program.
fn only_reads(list: &List) -> Option<&Statement> {
    let [Chain { pipelines, end: End::Semicolon }] = list.as_slice() else { return None };
    let [Pipeline { stages, negated: false, .. }] = pipelines.as_slice() else { return None };
    let [statement @ Statement { form: Form::Simple { bindings, arguments }, .. }] = stages.as_slice() else {
        return None;
    };
    let reads = matches!(
        statement.redirections.as_slice(),
        [Redirection { descriptor: Descriptor::Stdin, target: Target::File(Opens::Read, _), .. }]
    );
    (reads && bindings.is_empty() && arguments.is_empty()).then_some(statement)
}

/// The output of `pwd`, and of `cat` given a heredoc, less its last newlines.
fn known_output(command: &Command, redirections: &[Redirection]) -> Option<Vec<Piece>> {
    let ([program], []) = (command.words.as_slice(), command.assignments.as_slice()) else { return None };
    let mut pieces = match (program.text()?, redirections, &command.stdin, command.folders.as_slice()) {
        ("pwd", [], _, [folder]) => vec![Piece::Text(folder.to_str()?.to_owned())],
        ("cat", [Redirection { descriptor: Descriptor::Stdin, target, .. }], Stdin::Text(word), _)
            if is_fixed(target) =>
        {
            word.pieces.clone()
        }
        _ => return None,
    };
    if let Some(Piece::Text(last)) = pieces.pop_if(|last| matches!(last, Piece::Text(_))) {
        append(&mut pieces, Piece::Text(last.trim_end_matches('\n').to_owned()));
    }
    Some(pieces)
}

/// An expansion in a heredoc may fail, and then `cat` prints nothing.
fn is_fixed(target: &Target) -> bool {
    let word = match target {
        Target::Heredoc(body) => body.get(),
        Target::HereString(word) => Some(word),
        Target::File(..) | Target::Copy(..) => None,
    };
    word.is_some_and(|word| {
        word.parts.iter().all(|part| matches!(part, Part::Bare(_) | Part::Quoted(_) | Part::Unsure(..)))
    })
}

/// `NAME=`, `NAME+=` or `NAME[..]=`.
fn starts_assignment(text: &str) -> bool {
    let Some((target, _)) = text.split_once('=') else { return false };
    let target = target.strip_suffix('+').unwrap_or(target);
    is_name(target.strip_suffix(']').and_then(|it| it.split_once('[')).map_or(target, |(name, _)| name))
}

fn segments(word: &RawWord) -> Vec<Segment<'_>> {
    let segments = word.parts.iter().map(|part| match part {
        Part::Bare(text) => Segment::Bare(Cow::Borrowed(text)),
        other => Segment::Other(other),
    });
    segments.collect()
}

fn gather<'a>(atoms: &[Atom<'a>]) -> Vec<Segment<'a>> {
    let mut segments = Vec::new();
    for atom in atoms {
        match (segments.last_mut(), atom) {
            (Some(Segment::Bare(text)), Atom::Char(char)) => text.to_mut().push(*char),
            (_, Atom::Char(char)) => segments.push(Segment::Bare(char.to_string().into())),
            (_, Atom::Part(part)) => segments.push(Segment::Other(part)),
        }
    }
    segments
}
