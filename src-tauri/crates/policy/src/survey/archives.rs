//! An archive may hold its files as they are, so a read that prints one prints all of them, as `tar -xO` would.

use super::Input;
use super::command::SurveyedCommand;
use super::uses::Use;
use crate::arg::{Arg, Origin};
use crate::catalogue::{Class, Dialect, Prints, Role};
use crate::standing::Doubt;
use crate::words::{fold, is_among};

const ARCHIVES: &str =
    "*.tar *.tar.gz *.tar.bz2 *.tar.xz *.tar.zst *.tar.z *.tgz *.taz *.tbz *.tbz2 *.txz *.tzst *.zip";

/// These list an archive, or print only the files in it that the line names.
const ARCHIVERS: &str = "unzip zipinfo jar 7z* bsdtar";

pub(super) fn doubt_printed_archive(call: &mut SurveyedCommand, uses: &[Use]) {
    let prints_content = call.profile.class() == Class::Read
        && call.dialect() != Some(Dialect::Tar)
        && call.parsed.path.first().is_none_or(|program| !is_among(ARCHIVERS, program.key))
        && !matches!(call.profile.prints, Prints::Nothing | Prints::Summary | Prints::Names | Prints::Paths);
    let input = if let Input::File(file) = &call.scene.input { Some(file) } else { None };
    let mut read = uses.iter().filter(|(role, ..)| *role == Role::Read).map(|(_, file, _)| file).chain(input);
    let is_archive = |name: &String| is_among(ARCHIVES, &fold(name));
    let may_be_one = |file: &Arg| match file.origin() {
        Some(Origin::Match(glob, suffix)) => is_archive(&format!("{glob}{suffix}")),
        Some(Origin::Listed(listing)) => listing.roots.iter().chain(&listing.sweep.include).any(is_archive),
        _ => is_archive(&file.text),
    };
    if let Some(archive) = read.find(|file| prints_content && may_be_one(file)) {
        call.profile.doubt(Doubt::Argument(archive.text.clone()));
    }
}
