//! Decides a request from the rules, the guards and the program catalogue.
//!
//! It opens no file, reads no clock and looks at no environment: callers pass [`Facts`].

mod act;
mod action;
mod arg;
mod boundary;
mod call;
mod catalogue;
mod decision;
mod dialect;
mod editing;
mod engine;
mod explain;
mod facts;
mod guard;
mod ignores;
pub mod input;
mod judge;
mod keyword;
mod neighbours;
mod path;
mod pattern;
pub mod permit;
pub mod places;
mod reason;
mod request;
mod rule;
mod ruleset;
pub mod secret;
mod settings;
mod shelf;
mod skill;
mod standing;
mod suggest;
mod survey;
mod sweep;
mod tool;
mod visible;
mod wording;
mod words;

pub use action::{Action, InvalidRequest};
pub use decision::*;
pub use editing::*;
pub use engine::*;
pub use facts::*;
pub use guard::{Guard, GuardInfo, guards};
pub use input::InputError;
pub use keyword::UnknownKeyword;
pub use path::{below_home, compile_glob, normalise};
pub use request::*;
pub use rule::*;
pub use ruleset::{RuleError, RuleSet};
pub use secret::redact;
pub use settings::*;
pub use tool::*;
pub use visible::*;
