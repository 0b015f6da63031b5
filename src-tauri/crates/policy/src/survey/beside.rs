//! The files that a program makes beside those that it is given: `a.gz` for `gzip a`.

use super::uses::Use;
use crate::arg::Arg;
use crate::catalogue::{Dialect, Invocation, Role};

/// Each kind of compressed file, by a part of the names of its programs.
const ENDINGS: &[(&str, &str)] = &[("zstd", ".zst"), ("xz", ".xz"), ("zip2", ".bz2"), ("zip", ".gz")];

pub(super) fn made_beside(call: &Invocation, uses: &[Use]) -> Vec<Use> {
    let program = call.path.first().map_or("", |known| known.key);
    let ending = ENDINGS.iter().find(|(part, _)| program.contains(part)).map_or("", |(_, ending)| ending);
    let name = |file: &str| match call.entry()?.dialect? {
        Dialect::Sed => Some(format!("{file}{}", call.values("-i").last()?.text)),
        Dialect::Compressor if call.has("-d") || program.contains("un") => {
            // Given `a`, gunzip looks for `a.gz`.
            Some(match file.rsplit_once('.').filter(|(_, end)| !end.contains('/')) {
                Some((stem, "tgz" | "taz" | "tbz" | "tbz2" | "txz" | "tzst")) => format!("{stem}.tar"),
                Some((stem, _)) if !stem.is_empty() && !stem.ends_with('/') => stem.to_owned(),
                _ => format!("{file}{ending}"),
            })
        }
        Dialect::Compressor => Some(format!("{file}{ending}")),
        _ => None,
    };
    let edited = uses.iter().filter(|(role, file, _)| *role == Role::Edit && file.is_fixed());
    edited.filter_map(|(_, file, _)| Some((Role::Write, Arg::known(name(&file.text)?), None))).collect()
}
