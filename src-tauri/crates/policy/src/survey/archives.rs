//! A tar archive holds its files as they are, so a read that prints one prints all of them, as `tar -xO` would.

use super::Input;
use super::command::Call;
use super::uses::Use;
use crate::catalogue::{Class, Dialect, Prints, Role};
use crate::standing::Doubt;
use crate::words::{fold, is_among};

const TAR_ARCHIVES: &str =
    "*.tar *.tar.gz *.tar.bz2 *.tar.xz *.tar.zst *.tar.z *.tgz *.taz *.tbz *.tbz2 *.txz *.tzst";

pub(super) fn doubt_printed_archive(call: &mut Call, uses: &[Use]) {
    let prints_content = call.profile.class() == Class::Read
        && call.dialect() != Some(Dialect::Tar)
        && !matches!(call.profile.prints, Prints::Nothing | Prints::Summary | Prints::Names | Prints::Paths);
    let input = if let Input::File(file) = &call.scene.input { Some(file) } else { None };
    let mut read = uses.iter().filter(|(role, ..)| *role == Role::Read).map(|(_, file, _)| file).chain(input);
    if let Some(archive) = read.find(|file| prints_content && is_among(TAR_ARCHIVES, &fold(&file.text))) {
        call.profile.doubt(Doubt::Argument(archive.text.clone()));
    }
}
