//! Decides a request from the rules, the guards and the program catalogue.
//!
//! It opens no file, reads no clock and looks at no environment: callers pass [`Facts`].

mod decision;
mod engine;
mod facts;
mod keyword;
pub mod places;
mod request;
mod rule;
mod ruleset;
mod settings;
mod tool;
mod visible;

pub use decision::*;
pub use engine::*;
pub use facts::*;
pub use keyword::UnknownKeyword;
pub use request::*;
pub use rule::*;
pub use ruleset::*;
pub use settings::*;
pub use tool::*;
pub use visible::*;
