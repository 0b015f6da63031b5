//! Words that may be a command: what follows a program that we do not know, and text that could
//! not be read. They never allow anything; they only let a guard or a Deny rule ask.

use super::{Limit, Scene, Survey};
use crate::act::{Access, By};
use crate::arg::Arg;
use crate::catalogue;

/// How many commands one call may have tried this way, and how many words each may have.
pub(super) const MAX_GUESSES: usize = 2000;
const MAX_WORDS: usize = 64;
/// A longer command counts as several.
const WORDS_A_GUESS: usize = 8;

impl Survey<'_> {
    /// Tries each word that names a program as the start of a command, and each quoted text as a line.
    pub(super) fn suspect_tail(&mut self, words: &[Arg], scene: &Scene) -> Result<(), Limit> {
        if scene.guessed {
            return Ok(());
        }
        for (at, word) in words.iter().enumerate() {
            if word.text.contains(' ') {
                for piece in commands_in(&word.text) {
                    // In prose, only a program that a rule names is worth a question.
                    for at in 0..piece.len() {
                        self.guess_command(piece.get(at..).unwrap_or_default(), at == 0, scene)?;
                    }
                }
            } else {
                self.guess_command(words.get(at..).unwrap_or_default(), true, scene)?;
            }
        }
        Ok(())
    }

    /// The words of a command whose program is not known.
    pub(super) fn suspect(&mut self, words: &[Arg], scene: &Scene) -> Result<(), Limit> {
        let guessed = Scene { guessed: true, ..scene.clone() };
        for word in words.iter().take(MAX_WORDS).filter(|word| word.is_known() && !word.text.is_empty()) {
            self.touch(
                word,
                Access::MayWrite,
                None,
                By::Redirect { empties: false, appends: false },
                &guessed,
            )?;
        }
        self.suspect_tail(words, scene)
    }

    pub(super) fn suspect_text(&mut self, text: &str, scene: &Scene) -> Result<(), Limit> {
        for words in commands_in(text) {
            if !self.may_guess(scene) {
                break;
            }
            let words: Vec<Arg> = words.iter().map(|word| self.with_home(word)).collect();
            self.suspect(&words, scene)?;
        }
        Ok(())
    }

    /// Counts a guess. Running out of them leaves the rest unread.
    pub(super) fn may_guess(&mut self, scene: &Scene) -> bool {
        if self.guesses == 1 {
            self.unreadable(
                "…",
                "Contains too many words that may be commands",
                None,
                &Scene { guessed: false, ..scene.clone() },
            );
        }
        self.guesses = self.guesses.saturating_sub(1);
        self.guesses > 0
    }

    pub(super) fn with_home(&self, word: &Arg) -> Arg {
        match crate::path::below_home(&word.text) {
            Some(rest) => Arg::known(self.paths.facts.home.join(rest).to_string_lossy()),
            None => word.clone(),
        }
    }

    fn guess_command(&mut self, words: &[Arg], for_guards: bool, scene: &Scene) -> Result<(), Limit> {
        let Some(key) =
            words.first().filter(|word| word.is_known()).map(|word| catalogue::program_key(&word.text))
        else {
            return Ok(());
        };
        let is_named = self.rules.iter().any(|rules| rules.restricts_program(&key));
        // A bare `shutdown` or `sudo` at the end is more likely a word than a command.
        if (is_named || (for_guards && words.len() > 1 && catalogue::program(&key).is_some()))
            && words.chunks(WORDS_A_GUESS).take(MAX_WORDS / WORDS_A_GUESS).all(|_| self.may_guess(scene))
        {
            let words: Vec<Arg> = words.iter().take(MAX_WORDS).map(|word| self.with_home(word)).collect();
            self.command(
                &words,
                &Scene { guessed: true, depth: scene.depth + 1, around: Vec::new(), ..scene.clone() },
            )?;
        }
        Ok(())
    }
}

/// Cuts text into commands and words with no regard for quoting.
fn commands_in(text: &str) -> impl Iterator<Item = Vec<Arg>> {
    let words = |command: &str| {
        let words = command.split([' ', '\t', '<', '>']).filter(|word| !word.is_empty()).take(MAX_WORDS);
        words.map(|word| Arg::known(word.replace(['\'', '"', '\\'], ""))).collect::<Vec<_>>()
    };
    text.split([';', '&', '|', '(', ')', '`', '\n']).map(words).filter(|words| !words.is_empty())
}
