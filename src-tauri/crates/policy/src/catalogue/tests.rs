//! Checks every entry of the catalogue against the examples beside it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::*;
use crate::act::Effect;
use crate::boundary::Boundary;
use crate::path::Resolver;
use crate::survey::Survey;
use crate::{Disk, Facts, Settings};

struct Project;

impl Disk for Project {
    fn size(&self, _: &Path) -> Option<u64> {
        None
    }

    fn entry(&self, path: &Path) -> crate::FileKind {
        match path.strip_prefix("/home/dev/app").ok().and_then(Path::to_str) {
            Some("src" | "docs") => crate::FileKind::Folder,
            Some("README.md") => crate::FileKind::File,
            Some("node_modules" | "node_modules/.bin") => crate::FileKind::Folder,
            Some(name) if name.starts_with("node_modules/.bin/") => crate::FileKind::File,
            _ => crate::FileKind::Missing,
        }
    }

    fn list(&self, _: &Path) -> Option<Vec<(std::ffi::OsString, crate::FileKind)>> {
        Some(Vec::new())
    }

    fn text(&self, _: &Path) -> Option<String> {
        None
    }

    fn is_new_and_ours(&self, _: &Path) -> bool {
        false
    }

    fn team_rules(&self, _: &Path) -> Option<Result<Vec<crate::Rule>, String>> {
        None
    }

    fn tracked_as(&self, _: &Path) -> Option<PathBuf> {
        None
    }

    fn stored(&self, _: &Path, _: &crate::Changes, _: &dyn Fn(&Path) -> bool) -> Vec<(PathBuf, String)> {
        Vec::new()
    }

    fn is_edited(&self, _: &Path) -> bool {
        false
    }

    fn tracked_in(&self, _: &Path) -> Option<Vec<(PathBuf, bool)>> {
        None
    }
}

/// The class and guards of each command in `line` that belongs to one of `keys`.
fn outcomes(line: &str, keys: &BTreeSet<&str>) -> Vec<(Class, Vec<crate::guard::Guard>)> {
    let (roots, settings) = ([PathBuf::from("/home/dev/app")], Settings::default());
    let facts = Facts {
        disk: &Project,
        home: Path::new("/home/dev"),
        roots: &roots,
        own: &[],
        agents: &crate::places::AgentPlaces::default(),
        skills: &[],
        team: None,
        env_names: &[],
        bindings: &[],
        edits_allowed: false,
        can_keep: true,
        platform: crate::Platform::Linux,
    };
    let paths = Resolver::new(&facts);
    let boundary = Boundary::new(&paths, &[], false);
    let survey = Survey::new(&settings, &[], &paths, &boundary, &roots[0]).read(line).unwrap();
    let runs = survey.acts.iter().filter(|act| !act.guessed).filter_map(|act| match &act.effect {
        Effect::Command(run) => Some(run),
        _ => None,
    });
    let belongs =
        |key: &str| keys.contains(key) || keys.iter().any(|own| key.starts_with(&format!("{own} ")));
    runs.filter(|run| run.shape.call.path.last().is_some_and(|known| belongs(known.key)))
        .map(|run| (run.standing.class(), run.guards.iter().map(|raised| raised.guard).collect()))
        .collect()
}

fn all() -> impl Iterator<Item = Known> {
    KEYS.iter().map(|&(_, key, index)| Known { key: text(key), index: index as usize })
}

/// The entries as they are written, in the order that the build numbered them.
fn sources() -> Vec<toml::Table> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("catalogue");
    let files: BTreeSet<_> = std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect();
    let programs = |file: &PathBuf| {
        let table: toml::Table = toml::from_str(&std::fs::read_to_string(file).unwrap()).unwrap();
        table["program"]
            .as_array()
            .unwrap()
            .iter()
            .map(|entry| entry.as_table().unwrap().clone())
            .collect::<Vec<_>>()
    };
    files.iter().filter(|file| file.extension().unwrap() == "toml").flat_map(programs).collect()
}

#[test]
fn every_entry_matches_its_examples_and_not_its_near_misses() {
    let mut wrong = Vec::new();
    for (source, index) in sources().iter().zip(1..) {
        let keys: BTreeSet<&str> =
            all().filter(|known| known.index == index).map(|known| known.key).collect();
        let entry = all().find(|known| known.index == index).unwrap().entry();
        let class = match entry.does {
            Class::Runner | Class::Package => Class::Build,
            Class::Download => Class::Other,
            class => class,
        };
        let expected = (class, entry.guard.into_iter().collect::<Vec<_>>());
        let lines =
            |field: &str| source.get(field).map_or(Vec::new(), |lines| lines.as_array().unwrap().clone());
        if lines("is").is_empty() {
            wrong.push(format!("{keys:?} has no example"));
        }
        for (field, is) in [("is", true), ("not", false)] {
            for line in lines(field) {
                let found = outcomes(line.as_str().unwrap(), &keys);
                if found.is_empty() || found.contains(&expected) != is {
                    wrong.push(format!("{field} {line}: {found:?}"));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_case_tests_flags_by_their_canonical_names() {
    let mut wrong = BTreeSet::new();
    for known in all() {
        let words: Vec<_> = known.key.split(' ').map(crate::arg::Arg::known).collect();
        let call = Invocation::parse(find(&words[0].text), &words);
        for flag in known.entry().cases.iter().flat_map(|case| case.condition.flags()) {
            if flag != "--" && call.spec(flag).is_none_or(|spec| spec.name() != flag) {
                wrong.insert(format!("{}: {flag}", known.key));
            }
        }
    }
    assert_eq!(wrong, BTreeSet::new());
}

#[test]
fn an_unknown_flag_makes_any_read_of_files_not_a_read() {
    let reads =
        all().filter(|known| matches!(known.entry().does, Class::Read | Class::Browse) && known.entry().open);
    let open: Vec<_> = reads.map(|known| known.key).collect();
    assert_eq!(open, ["[", "[[", "basename", "dirname", "echo", "printf", "test"]);
}

#[test]
fn every_entry_says_how_it_was_checked() {
    // These can run unasked under the defaults. The list may only get shorter.
    const UNCHECKED_READS: &str =
        "gofmt Rscript bun vm_stat launchctl dotnet brew pipx where asdf tokei builtin xcrun";
    let mut unchecked_reads = BTreeSet::new();
    let sources = sources();
    for (source, index) in sources.iter().zip(1..) {
        let known = all().find(|known| known.index == index).unwrap();
        let checked = source.get("checked").and_then(toml::Value::as_str).unwrap_or_default();
        let is_valid = ["traced", "manual", "traced manual", "examples"].contains(&checked);
        assert!(is_valid, "`{}` needs a `checked` field: see the catalogue's README", known.key);
        let entry = known.entry();
        let mut classes = entry.cases.iter().filter_map(|case| case.does).chain([entry.does]);
        if checked == "examples" && classes.any(|class| matches!(class, Class::Read | Class::Nothing)) {
            unchecked_reads.extend(source["name"].as_str().unwrap().split(['|', '/', ' ']).next());
        }
    }
    assert_eq!(unchecked_reads, UNCHECKED_READS.split_whitespace().collect());
}

#[test]
fn it_covers_at_least_150_programs() {
    let programs: BTreeSet<_> = all().map(|known| known.key.split(' ').next().unwrap()).collect();
    assert!(programs.len() >= 150, "{}", programs.len());
}
