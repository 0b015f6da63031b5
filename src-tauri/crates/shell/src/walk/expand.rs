//! Expands words: braces, tildes, substitutions. Parameters are in `parameter`.

use std::borrow::Cow;
use std::rc::Rc;

use super::Walker;
use super::brace::{self, Atom, Braces};
use super::field::{Fields, Splitting};
use super::value::{Value, append, made_from, source_of, unknown, weight};
use crate::syntax::{Descriptor, List, Part, Quoting, RawWord, Redirection, is_name};
use crate::{Command, Limit, Opens, Piece, Source, Stdin, Unknown, Word};

/// A part of a word, after braces.
enum Segment<'a> {
    Bare(Cow<'a, str>),
    Other(&'a Part),
}

/// Where bash looks for a tilde, beside the start of the word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tildes {
    AtStart,
    /// After each `:`.
    InValue,
    /// After the first `=` and each `:`, in an argument such as `of=~/disk`.
    InAssignment,
    Nowhere,
}

impl Walker<'_> {
    /// Adds the words that an argument comes to.
    pub fn fields(&mut self, word: &RawWord, words: &mut Vec<Word>) -> Result<(), Limit> {
        let assigns = matches!(word.parts.first(), Some(Part::Bare(text)) if starts_assignment(text));
        // Some versions of bash do not split a word that has a lone `$`, as in `^$x$`.
        let may_stay_whole =
            word.parts.iter().any(|part| matches!(part, Part::Bare(text) if text.contains('$')));
        let (variants, tildes) = if brace::may_expand(&word.parts) {
            let mut braces = Braces { budget: self.notes.budget, unreadable: false };
            let variants: Vec<_> = braces.expand(&word.parts)?.iter().map(|atoms| gather(atoms)).collect();
            if braces.unreadable {
                self.flag(&word.span, brace::AMBIGUOUS_BRACES);
            }
            let tildes = if assigns && variants.len() == 1 { Tildes::InAssignment } else { Tildes::AtStart };
            (variants, tildes)
        } else {
            (vec![segments(word)], if assigns { Tildes::InAssignment } else { Tildes::AtStart })
        };
        for segments in variants {
            let mut fields = Fields::new(self.splitting());
            self.segments(&segments, tildes, Fields::written, &mut fields)?;
            let mut fields = fields.finish();
            if may_stay_whole && fields.len() > 1 {
                let source = made_from(fields.iter().map(|pieces| source_of(pieces)));
                fields = vec![vec![Piece::Unknown(Unknown { source, splits: true })]];
            }
            for pieces in fields {
                self.spend(weight(&pieces))?;
                words.push(Word { span: word.span.clone(), pieces });
            }
        }
        Ok(())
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
        self.segments(&segments(word), tildes, Fields::written, &mut fields)?;
        let pieces = fields.finish().pop().unwrap_or_default();
        self.spend(weight(&pieces))?;
        Ok(pieces)
    }

    /// The word of `${x:-word}`, whose unquoted text is split like any result of an expansion.
    pub fn operand(&mut self, word: &RawWord, fields: &mut Fields) -> Result<(), Limit> {
        self.segments(&segments(word), Tildes::AtStart, Fields::expanded_text, fields)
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
        tildes: Tildes,
        add_text: fn(&mut Fields, &str, Quoting),
        fields: &mut Fields,
    ) -> Result<(), Limit> {
        for (index, segment) in segments.iter().enumerate() {
            let text = match segment {
                Segment::Bare(text) => text,
                Segment::Other(part) => {
                    self.part(part, fields)?;
                    continue;
                }
            };
            if tildes == Tildes::Nowhere || !text.contains('~') {
                add_text(fields, text, Quoting::Bare);
                continue;
            }
            let (head, tail) = match text.find('=') {
                Some(at) if index == 0 && tildes == Tildes::InAssignment => text.split_at(at + 1),
                _ => ("", &**text),
            };
            if !head.is_empty() {
                add_text(fields, head, Quoting::Bare);
            }
            for (position, stretch) in
                tail.split_inclusive(|char| char == ':' && tildes != Tildes::AtStart).enumerate()
            {
                let (prefix, rest) = stretch.split_at(stretch.find(['/', ':']).unwrap_or(stretch.len()));
                let starts = prefix.starts_with('~') && (index == 0 || position > 0);
                match segments.get(index + 1).filter(|_| rest.is_empty()) {
                    None if starts => self.tilde(prefix, fields)?,
                    // Bash leaves `~"/x"` and `~$x` alone, and zsh does not.
                    Some(_) if starts => fields.unknown(Source::Other(Vec::new()), Quoting::Quoted),
                    _ => {
                        add_text(fields, stretch, Quoting::Bare);
                        continue;
                    }
                }
                if !rest.is_empty() {
                    add_text(fields, rest, Quoting::Bare);
                }
            }
        }
        Ok(())
    }

    fn tilde(&mut self, prefix: &str, fields: &mut Fields) -> Result<(), Limit> {
        let value = match prefix {
            "~" => self.lookup("HOME")?,
            "~+" => self.lookup("PWD")?,
            "~-" => self.lookup("OLDPWD")?,
            _ => Value::anything(),
        };
        match value.known_text() {
            Some(text) => fields.written(text, Quoting::Quoted),
            // With no such user, `~*` is left as a glob.
            None if prefix.contains(['*', '?', '[', ' ', '\t', '\n']) => {
                fields.unknown_words(Source::Other(Vec::new()))
            }
            None => fields.unknown(made_from([value.source()]), Quoting::Quoted),
        }
        Ok(())
    }

    fn part(&mut self, part: &Part, fields: &mut Fields) -> Result<(), Limit> {
        match part {
            Part::Bare(text) => fields.written(text, Quoting::Bare),
            Part::Quoted(text) => fields.written(text, Quoting::Quoted),
            Part::Opaque => fields.unknown(Source::Other(Vec::new()), Quoting::Quoted),
            Part::Parameter(parameter, quoting) => self.parameter(parameter, *quoting, fields)?,
            Part::Arithmetic(arithmetic, quoting) => {
                let (expression, written) = &**arithmetic;
                self.nested(|walker| walker.arithmetic(expression))?;
                fields.unknown(Source::Number(written.clone()), *quoting);
            }
            Part::Substitution(list, quoting) => {
                let output = self.substitution(list)?;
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
        self.nested(|walker| walker.subshell(|walker| walker.list(list)))?;
        let Some((index, command)) = self.writer.and_then(|index| Some((index, self.commands.get(index)?)))
        else {
            return Ok(vec![unknown(Source::Other(Vec::new()))]);
        };
        let last_stage = list.last().and_then(|chain| chain.pipelines.last()?.stages.last());
        let redirections = last_stage.map(|stage| stage.redirections.as_slice()).unwrap_or_default();
        let Some(pieces) = known_output(command, redirections) else {
            return Ok(vec![unknown(Source::Output(index))]);
        };
        self.spend(weight(&pieces))?;
        Ok(pieces)
    }
}

/// The output of `pwd`, and of `cat` given a heredoc, less its last newlines.
fn known_output(command: &Command, redirections: &[Redirection]) -> Option<Vec<Piece>> {
    let ([program], []) = (command.words.as_slice(), command.assignments.as_slice()) else { return None };
    let mut pieces = match (program.text()?, redirections, &command.stdin, command.folders.as_slice()) {
        ("pwd", [], _, [folder]) => vec![Piece::Text(folder.to_str()?.to_owned())],
        ("cat", [Redirection { descriptor: Descriptor::Stdin, .. }], Stdin::Text(word), _) => {
            word.pieces.clone()
        }
        _ => return None,
    };
    if let Some(Piece::Text(last)) = pieces.pop_if(|last| matches!(last, Piece::Text(_))) {
        append(&mut pieces, Piece::Text(last.trim_end_matches('\n').to_owned()));
    }
    Some(pieces)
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
