//! What is a secret: a name, a value, an argument or a file. The guards, the sandbox, the output mask,
//! the popup, the activity, suggestions and the classifier all ask here.
//!
//! It errs towards hiding what is typed as a secret, and never takes a value for one that ordinary
//! text would hold by chance.

mod bound;
mod content;
mod file;
mod home;
mod line;
mod name;
mod outline;
mod scrubber;
mod spellings;
mod text;
mod unlisted;
mod value;

pub use bound::{Binding, parse_hosts, stand_in, usual_hosts, why_unbindable};
pub use content::{secrets_in, without_secrets};
pub(crate) use file::{
    Evidence, evidence, held_credentials, is_credential_by, is_only_source, is_worth_reading,
    takes_no_credential,
};
pub use file::{holds_credentials, is_env_file, is_tool_settings, may_hold_credentials};
pub(crate) use home::{HOME_CREDENTIALS, HOME_SETTINGS};
pub use name::names_secret;
pub use outline::Outline;
pub use scrubber::{Scrubber, redact, redact_tokens};
pub use spellings::spellings;
pub(crate) use unlisted::is_unlisted_key;
pub use unlisted::may_be_unlisted_key;
pub use value::{is_a_name, is_maskable, is_plainly_a_setting, is_secret_variable};

/// Stands where a secret was.
pub const MARK: &str = "[secret]";
/// Stands for a word that could be a secret, while the keyring cannot say.
pub const UNSURE_MARK: &str = "[hidden]";
