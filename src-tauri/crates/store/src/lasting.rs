//! Whether Sayso runs from a place that will still be there tomorrow. A hook, a link or a login item names that place.

use std::path::Path;

use rustix::fs::{StatVfsMountFlags, statvfs};
use sayso_policy::Platform;

use crate::Error;

/// `program` has its links resolved.
pub fn check_lasting(platform: Platform, program: &Path) -> Result<(), Error> {
    let is_read_only = statvfs(program).is_ok_and(|disk| disk.f_flag.contains(StatVfsMountFlags::RDONLY));
    match passing_place(platform, program, is_read_only) {
        Some(place) => Err(Error::invalid(
            format!("Sayso is running from {place}"),
            "quit Sayso, drag it to the Applications folder in Finder, and open it from there",
        )),
        None => Ok(()),
    }
}

fn passing_place(platform: Platform, program: &Path, is_read_only: bool) -> Option<&'static str> {
    if !platform.is_mac() {
        None
    } else if program.iter().any(|name| name == "AppTranslocation") {
        Some("a copy that macOS made of the download, which is gone once Sayso quits")
    } else {
        (program.starts_with("/Volumes") && is_read_only)
            .then_some("its disk image, which is gone once you eject it")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_disk_image_and_a_download_pass_but_a_second_disk_lasts() {
        for (folder, is_read_only, passes) in [
            ("/Volumes/Sayso", true, true),
            ("/private/var/folders/zz/x/T/AppTranslocation/1F0A/d", true, true),
            ("/Volumes/Work/Applications", false, false),
            ("/nix/store/x-sayso/Applications", true, false),
            ("/Applications", false, false),
        ] {
            let program = Path::new(folder).join("Sayso.app/Contents/MacOS/sayso");
            assert_eq!(passing_place(Platform::MacOs, &program, is_read_only).is_some(), passes, "{folder}");
            assert_eq!(passing_place(Platform::Linux, &program, is_read_only), None);
        }
    }
}
