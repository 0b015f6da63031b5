//! Arguments that are small languages of their own. Each reader that can let a call pass says only
//! whether the text does more than read and print, and says that it does whenever it is unsure.

pub(crate) mod awk;
pub(crate) mod find;
pub(crate) mod jq;
pub(crate) mod patch;
pub(crate) mod sed;
pub(crate) mod sql;
pub(crate) mod tmux;
pub(crate) mod verbs;
