//! The catalogue's entries that say they are traced, read from their files.

use std::path::Path;

use toml::{Table, Value};

#[derive(Clone)]
pub struct Flag {
    pub name: String,
    /// The role of each value that it takes in the next words.
    pub values: Vec<String>,
}

/// One program or subcommand.
#[derive(Clone)]
pub struct Entry {
    /// The names that its program goes by, the usual one first.
    pub programs: Vec<String>,
    pub subcommands: Vec<String>,
    /// Each name of each flag.
    pub flags: Vec<Flag>,
    /// The roles of its operands, in the entry and then in each case that has others.
    pub operands: Vec<Vec<String>>,
    /// The flags that its cases test.
    pub telling: Vec<String>,
    /// The operands and values that its cases test for.
    pub words: Vec<String>,
    pub flags_first: bool,
}

impl Entry {
    pub fn name(&self) -> String {
        self.programs[..1].iter().chain(&self.subcommands).cloned().collect::<Vec<_>>().join(" ")
    }
}

pub fn traced() -> Vec<Entry> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("catalogue");
    let mut entries = Vec::new();
    for file in std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()) {
        if file.extension().is_some_and(|extension| extension == "toml") {
            let file: Table = toml::from_str(&std::fs::read_to_string(file).unwrap()).unwrap();
            let sources = file["program"].as_array().unwrap().iter();
            let sources = sources.filter(|source| text(source, "checked").contains("traced"));
            entries.extend(sources.flat_map(|source| commands(source, &file)));
        }
    }
    entries.sort_by_key(Entry::name);
    entries
}

fn text<'a>(table: &'a Value, field: &str) -> &'a str {
    table.get(field).and_then(Value::as_str).unwrap_or_default()
}

fn commands(source: &Value, file: &Table) -> Vec<Entry> {
    let cases = source.get("cases").and_then(Value::as_array).cloned().unwrap_or_default();
    let tests = || cases.iter().flat_map(|case| text(case, "if").split([' ', '|', '!']));
    let roles = |table: &Value| {
        let roles = table.get("operands")?.as_str()?.split_whitespace();
        Some(roles.map(|role| role.trim_end_matches('*').to_owned()).collect())
    };
    let own = roles(source).unwrap_or(vec!["any".to_owned()]);
    let words = tests().filter_map(|test| Some(test.split_once(['@', '^', '='])?.1));
    let words = words.chain(text(source, "accepts").split_whitespace());
    let listed = format!("{} {}", text(source, "flags"), text(source, "shared"));
    let mut entries = vec![Entry {
        programs: Vec::new(),
        subcommands: Vec::new(),
        flags: flags(&listed, file),
        operands: [own].into_iter().chain(cases.iter().filter_map(roles)).collect(),
        telling: tests()
            .filter(|test| test.starts_with('-') && !test.contains('='))
            .map(str::to_owned)
            .collect(),
        words: words.map(|word| word.replace('*', "")).filter(|word| !word.is_empty()).collect(),
        flags_first: source.get("flags_first").is_some(),
    }];
    for word in text(source, "name").split_whitespace() {
        let longer = |mut entry: Entry, synonyms: &str| {
            let names = synonyms.split('/').map(str::to_owned);
            if entry.programs.is_empty() {
                entry.programs.extend(names);
            } else {
                entry.subcommands.extend(names.take(1));
            }
            entry
        };
        let each = |entry: &Entry| word.split('|').map(|one| longer(entry.clone(), one)).collect::<Vec<_>>();
        entries = entries.iter().flat_map(each).collect();
    }
    entries
}

pub fn flags(list: &str, file: &Table) -> Vec<Flag> {
    let token = |token: &str| {
        if let Some(set) = token.strip_prefix('$') {
            return flags(text(&file["flags"], set), file);
        }
        if let Some(letters) = token.strip_prefix("-[").and_then(|rest| rest.strip_suffix(']')) {
            return letters.chars().map(|c| Flag { name: format!("-{c}"), values: Vec::new() }).collect();
        }
        let token = token.split(['>', '~']).next().unwrap();
        let (names, values) = match token.split_once('=') {
            Some((names, choices)) if choices.starts_with('{') => (names, vec![choices]),
            Some((names, roles)) if !roles.starts_with('?') => (names, roles.split(',').collect()),
            Some((names, _)) => (names, Vec::new()),
            None => (token, Vec::new()),
        };
        let flag = |name: &str| Flag {
            name: name.replace("-#", "-3"),
            values: values.iter().map(|role| (*role).to_owned()).collect(),
        };
        names.split('|').map(flag).collect()
    };
    list.split_whitespace().flat_map(token).collect()
}
