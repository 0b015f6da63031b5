//! Which shells may run a text.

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
}
