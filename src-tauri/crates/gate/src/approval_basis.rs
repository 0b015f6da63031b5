//! What an approval rests on besides the call's own text. When any of it changes, the approval is
//! for something that the person has not seen.

use std::collections::HashSet;
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use sayso_policy::permit::Exit;
use sayso_policy::{Decision, Script, Verdict};

/// A larger file is a program rather than a script, and is known by its size and times.
const MAX_SCRIPT_BYTES: u64 = 1 << 20;
/// So are the scripts of one call that come after this many bytes.
const MAX_TOTAL_BYTES: usize = 8 << 20;

/// A script's bytes, or why they are not at hand. Read once, so what is shown is what is approved.
pub(crate) struct ScriptBytes {
    bytes: Result<Vec<u8>, String>,
    fingerprint: String,
}

impl ScriptBytes {
    pub(crate) fn read_all(decision: &Decision) -> Vec<Self> {
        let mut total = 0;
        let read = |script: &Script| {
            let bytes = if total < MAX_TOTAL_BYTES {
                sayso_store::read_bytes(&script.path, MAX_SCRIPT_BYTES)
            } else {
                Err(io::Error::other("the call names too many scripts"))
            };
            total += bytes.as_ref().map_or(0, Vec::len);
            Self::new(script, bytes)
        };
        decision.scripts.iter().map(read).collect()
    }

    fn new(script: &Script, bytes: io::Result<Vec<u8>>) -> Self {
        let error = match bytes {
            Ok(bytes) => return Self { fingerprint: sayso_store::digest(&bytes), bytes: Ok(bytes) },
            Err(error) => error,
        };
        let stamp = script.path.metadata().ok().filter(std::fs::Metadata::is_file);
        let stamp = stamp.map(|file| (file.ino(), file.len(), file.ctime(), file.ctime_nsec()));
        let missing = error.kind() == ErrorKind::NotFound;
        let why = if missing { "the file is not there yet".to_owned() } else { error.to_string() };
        Self { bytes: Err(why), fingerprint: format!("{stamp:?}") }
    }

    pub(crate) fn text(&self) -> Result<&str, &str> {
        let bytes = self.bytes.as_ref().map_err(String::as_str)?;
        str::from_utf8(bytes).ok().filter(|text| !text.contains('\0')).ok_or("it is not text")
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ApprovalBasis {
    scripts: Vec<(PathBuf, String)>,
    /// The files that the call reaches. A link or a glob may lead elsewhere later.
    paths: HashSet<PathBuf>,
    confined: bool,
    /// The commands that would leave the sandbox.
    exits: Vec<Exit>,
}

impl ApprovalBasis {
    pub(crate) fn new(decision: &Decision, sources: &[ScriptBytes]) -> Self {
        let scripts = decision.scripts.iter().zip(sources);
        Self {
            scripts: scripts
                .map(|(script, source)| (script.path.clone(), source.fingerprint.clone()))
                .collect(),
            paths: decision.parts.iter().filter_map(|part| part.path.clone()).collect(),
            confined: decision.confined,
            exits: decision.permit.iter().flat_map(|permit| permit.exits.clone()).collect(),
        }
    }

    /// Whether `decision`, made later for the same call, asks nothing new.
    pub(crate) fn holds(&self, decision: &Decision, sources: &[ScriptBytes]) -> bool {
        let now = Self::new(decision, sources);
        let asking = decision.parts.iter().filter(|part| part.verdict == Verdict::Ask);
        self.scripts == now.scripts
            && self.confined == now.confined
            && now.exits.iter().all(|exit| self.exits.contains(exit))
            && asking.filter_map(|part| part.path.as_ref()).all(|path| self.paths.contains(path))
    }
}
