//! sed scripts, which can run commands (`e`), and read (`r`) and write (`w`) files.
//!
//! GNU's sed and BSD's cut a script into commands at different places, so it is read as each would.

use std::iter::Peekable;
use std::str::Chars;

use crate::catalogue::Role;

/// The files and shell lines that `script` names. An empty line is the text that is being edited.
/// `None` if it cannot be read.
pub(crate) fn effects(script: &str) -> Option<Vec<(Role, String)>> {
    let mut gnu = Reader::new(script, Sed::Gnu);
    gnu.commands()?;
    let mut found = gnu.found;
    let more: Vec<_> = bsd_effects(script).into_iter().filter(|effect| !found.contains(effect)).collect();
    found.extend(more);
    Some(found)
}

/// The files that BSD's sed opens. It opens each as it comes to it, and gives up at the first error.
pub(crate) fn bsd_effects(script: &str) -> Vec<(Role, String)> {
    let mut bsd = Reader::new(script, Sed::Bsd);
    bsd.commands();
    bsd.found
}

#[derive(Clone, Copy, PartialEq)]
enum Sed {
    Gnu,
    Bsd,
}

struct Reader<'a> {
    rest: Peekable<Chars<'a>>,
    sed: Sed,
    found: Vec<(Role, String)>,
}

/// Each file is compared with those found before it.
const MAX_FOUND: usize = 64;

impl<'a> Reader<'a> {
    fn new(script: &'a str, sed: Sed) -> Self {
        Self { rest: script.chars().peekable(), sed, found: Vec::new() }
    }

    fn commands(&mut self) -> Option<()> {
        let is_gnu = self.sed == Sed::Gnu;
        while let Some(command) = self.rest.next() {
            match command {
                '/' => self.delimited('/', true)?,
                '\\' => {
                    let delimiter = self.delimiter()?;
                    self.delimited(delimiter, true)?;
                }
                's' | 'y' => {
                    let delimiter = self.delimiter()?;
                    self.delimited(delimiter, command == 's')?;
                    self.delimited(delimiter, false)?;
                    if command == 's' {
                        self.substitution_flags()?;
                    }
                }
                'a' | 'i' | 'c' => self.text()?,
                '#' => drop(self.line()),
                ':' | 'b' | 't' if !is_gnu => drop(self.line()),
                ':' | 'b' | 't' | 'T' if is_gnu => self.label()?,
                'r' => self.name(Role::Read)?,
                'w' => self.name(Role::Write)?,
                'R' if is_gnu => self.name(Role::Read)?,
                'W' if is_gnu => self.name(Role::Write)?,
                'e' if is_gnu => self.name(Role::Line)?,
                '~' | 'M' | 'Q' | 'z' | 'F' if is_gnu => {}
                c if c.is_ascii_digit() || " \t\n\r\x0b\x0c$,+!;{}I=dDgGhHlnNpPqx".contains(c) => {}
                _ => return None,
            }
        }
        Some(())
    }

    fn skip(&mut self, test: impl Fn(char) -> bool) {
        while self.rest.next_if(|c| test(*c)).is_some() {}
    }

    fn skip_blanks(&mut self) {
        self.skip(|c| c == ' ' || c == '\t');
    }

    /// Nothing but the end of the command may come next.
    fn end(&mut self) -> Option<()> {
        self.skip_blanks();
        self.rest.peek().is_none_or(|c| ";\n}".contains(*c)).then_some(())
    }

    fn line(&mut self) -> String {
        self.skip_blanks();
        self.rest.by_ref().take_while(|c| *c != '\n').collect()
    }

    /// Versions differ on where a label with other characters ends.
    fn label(&mut self) -> Option<()> {
        self.skip_blanks();
        self.skip(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
        self.end()
    }

    fn substitution_flags(&mut self) -> Option<()> {
        loop {
            self.skip(|c| c.is_ascii_digit() || "gpiImM \t".contains(c));
            match self.rest.next_if(|c| "we".contains(*c)) {
                Some('w') => return self.name(Role::Write),
                Some(_) if self.sed == Sed::Gnu => self.add(Role::Line, String::new())?,
                Some(_) => return None,
                None => return self.end(),
            }
        }
    }

    /// The rest of the line is a file's name or a command.
    fn name(&mut self, role: Role) -> Option<()> {
        let name = self.line();
        // BusyBox's sed joins lines at a backslash, and trims a name.
        let is_plain = !name.contains(|c: char| c == '\\' || c.is_control()) && name.trim() == name;
        if self.sed == Sed::Gnu && !is_plain {
            return None;
        }
        self.add(role, if is_plain { name } else { name.trim().to_owned() })
    }

    fn add(&mut self, role: Role, name: String) -> Option<()> {
        self.found.push((role, name));
        (self.found.len() <= MAX_FOUND || self.sed == Sed::Bsd).then_some(())
    }

    /// What `a`, `i` and `c` put out. BSD's sed takes it only from the next line.
    fn text(&mut self) -> Option<()> {
        if self.sed == Sed::Bsd {
            self.line().trim().eq("\\").then_some(())?;
        }
        while let Some(c) = self.rest.next_if(|c| *c != '\n') {
            self.rest.next_if(|_| c == '\\');
        }
        Some(())
    }

    fn delimiter(&mut self) -> Option<char> {
        self.rest.next().filter(|c| c.is_ascii() && !"\\\n".contains(*c))
    }

    /// Skips to the end of a regular expression or a replacement.
    fn delimited(&mut self, delimiter: char, has_brackets: bool) -> Option<()> {
        loop {
            match self.rest.next()? {
                c if c == delimiter => return Some(()),
                '\n' => return None,
                '\\' => drop(self.rest.next()?),
                '[' if has_brackets => self.bracket()?,
                _ => {}
            }
        }
    }

    /// In `[..]` the delimiter and the backslash are ordinary characters.
    fn bracket(&mut self) -> Option<()> {
        self.rest.next_if_eq(&'^');
        self.rest.next_if_eq(&']');
        loop {
            match self.rest.next()? {
                ']' => return Some(()),
                '\n' => return None,
                '[' => {
                    if let Some(mark) = self.rest.next_if(|c| ":.=".contains(*c)) {
                        while self.rest.next()? != mark || self.rest.next_if_eq(&']').is_none() {}
                    }
                }
                _ => {}
            }
        }
    }
}
