//! Speaks the hook protocol of each coding agent, and connects it.
