//! What the name of a flag, a setting or a subcommand tells, where no entry lists it.

use super::Role;
use crate::words::{is_among, spaced};

/// It starts a program, loads code, installs, sends something away or deletes.
const DOES_MORE: &str = "exec execute executable eval evaluate evaluation expression command cmd shell script hook \
    hooks load *plugin *plugins wrapper launcher runner interpreter program binary bin tool editor browser open \
    install installs upgrade init login upload publish deploy push submit share record remote \
    delete remove clean clear purge wipe prune";
/// A hook, as in `--onSuccess`.
const EVENTS: &str = "success failure error start end change exit bundle";
const TURNS_OFF: &str = "no skip disable ignore without timeout";
const OUTPUTS: &str = "out output dest destination outdir outfile";
/// Folders that tools empty before they fill them.
const MADE: &str = "out output dest cache temp tmp dist build report reports results coverage log artifacts \
    attachments";
/// It changes the tool, the project's packages or the person's settings.
const MANAGES: &str = "install* uninstall upgrade update self* init add link login logout publish deploy migrate \
    bootstrap clean exec sync new create config custom telemetry completion completions";

pub(crate) fn does_more(name: &str) -> bool {
    let name = spaced(name);
    let has = |list: &str| name.split(' ').any(|word| is_among(list, word));
    let is_event =
        name.split(' ').skip_while(|word| *word != "on").nth(1).is_some_and(|word| is_among(EVENTS, word));
    (has(DOES_MORE) || is_event) && !has(TURNS_OFF)
}

pub(crate) fn manages(subcommand: &str) -> bool {
    is_among(MANAGES, subcommand)
}

/// The role of the value of a build tool's flag, if its name says that it is where the tool puts things.
pub(crate) fn output_role(flag: &str) -> Option<Role> {
    let name = spaced(flag);
    let is_made = name.split(' ').any(|word| is_among(MADE, word)) && !name.starts_with("no ");
    match name.rsplit(' ').next()? {
        "dir" | "directory" | "folder" | "path" | "location" if is_made => Some(Role::Empty),
        "file" if is_made => Some(Role::Write),
        _ => is_among(OUTPUTS, &name).then_some(Role::Empty),
    }
}
