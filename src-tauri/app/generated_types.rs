//! Keeps `ui/src/generated` equal to the Rust types that cross into the windows.

use std::collections::BTreeMap;
use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

fn export(folder: &Path) {
    let config = ts_rs::Config::new().with_large_int("number").with_out_dir(folder);
    crate::settings::export_types(&config).unwrap();
    crate::popup::export_types(&config).unwrap();
    fs::write(folder.join("hiddenCharacters.ts"), hidden_characters()).unwrap();
}

fn hidden_characters() -> String {
    let range = |range: RangeInclusive<char>| {
        format!("{}-{}", range.start().escape_unicode(), range.end().escape_unicode())
    };
    let ranges: String = sayso_policy::hidden_characters().map(range).collect();
    format!(
        "// `make types` writes this file from `sayso_policy::hidden_characters`.\n\nexport const HIDDEN = /[{ranges}]/u;\n"
    )
}

fn files(root: &Path) -> BTreeMap<PathBuf, String> {
    let mut found = BTreeMap::new();
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else {
                found.insert(path.strip_prefix(root).unwrap().to_owned(), fs::read_to_string(&path).unwrap());
            }
        }
    }
    found
}

#[test]
fn the_committed_types_are_current() {
    let committed = Path::new(env!("CARGO_MANIFEST_DIR")).join("ui/src/generated");
    if std::env::var_os("SAYSO_WRITE_TYPES").is_some() {
        fs::create_dir_all(&committed).unwrap();
        fs::remove_dir_all(&committed).unwrap();
        return export(&committed);
    }
    let fresh = tempfile::tempdir().unwrap();
    export(fresh.path());
    let (fresh, committed) = (files(fresh.path()), files(&committed));
    let stale: Vec<_> = fresh
        .keys()
        .chain(committed.keys())
        .filter(|name| fresh.get(*name) != committed.get(*name))
        .collect();
    assert!(stale.is_empty(), "run `make types`; these are stale: {stale:?}");
}
