//! Which shells may run a text, and which of them a reading holds for.

use std::cell::Cell;
use std::ops::BitOr;

/// The shells that a text must be safe in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shells {
    /// A line that an agent runs itself: bash or zsh.
    #[default]
    Agent,
    Bash,
    Zsh,
    Dash,
    /// `sh`, which is bash or dash.
    Sh,
    /// Text that a program hands to `sh` or to `$SHELL`, as `watch` and `su -c` do.
    Any,
    /// A shell that the reader has not been compared with, such as ksh. The text is unreadable,
    /// though its commands are still reported.
    Unknown,
}

impl Shells {
    /// What a program of this name or path is.
    #[must_use]
    pub fn named(program: &str) -> Self {
        match program.rsplit('/').next() {
            Some("bash") => Self::Bash,
            Some("zsh") => Self::Zsh,
            Some("dash") => Self::Dash,
            Some("sh" | "ash") => Self::Sh,
            _ => Self::Unknown,
        }
    }

    pub(crate) fn set(self) -> Set {
        match self {
            Self::Agent => NEW | OLD | ZSH,
            Self::Bash => BASH,
            Self::Zsh => ZSH,
            Self::Dash => DASH,
            Self::Sh => POSIX,
            Self::Any | Self::Unknown => BASH | ZSH | DASH,
        }
    }
}

/// Some of the six shells that the reader tells apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Set(u8);

const NEW: Set = Set(1);
const OLD: Set = Set(1 << 1);
const NEW_AS_SH: Set = Set(1 << 2);
const OLD_AS_SH: Set = Set(1 << 3);
pub(crate) const ZSH: Set = Set(1 << 4);
pub(crate) const DASH: Set = Set(1 << 5);

pub(crate) const BASH: Set = Set(NEW.0 | NEW_AS_SH.0 | OLD_BASH.0);
/// Bash 3.2, which macOS ships.
pub(crate) const OLD_BASH: Set = Set(OLD.0 | OLD_AS_SH.0);
/// dash, and bash when it is started as `sh` or with `--posix`.
pub(crate) const POSIX: Set = Set(NEW_AS_SH.0 | OLD_AS_SH.0 | DASH.0);

impl Set {
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitOr for Set {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The shell that one walk follows. It keeps track of the others that would have answered each question
/// the same, since the walk then holds for them too. So most lines are walked only once.
pub(crate) struct Shell {
    followed: Set,
    alike: Cell<Set>,
}

impl Shell {
    pub fn first_of(shells: Set) -> Option<Self> {
        let followed = Set(1_u8.checked_shl(shells.0.trailing_zeros())?);
        Some(Self { followed, alike: Cell::new(shells) })
    }

    /// Ask only where the answer matters: each question may cost another walk.
    pub fn is(&self, shells: Set) -> bool {
        let is = self.followed.meets(shells);
        let alike = self.alike.get();
        self.alike.set(if is { Set(alike.0 & shells.0) } else { alike.without(shells) });
        is
    }

    pub fn alike(&self) -> Set {
        self.alike.get()
    }
}
