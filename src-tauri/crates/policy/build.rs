//! Packs `catalogue/*.toml` into one text and a sorted index of offsets into it.
//!
//! The hook starts on every call, so the catalogue must cost nothing until an entry is looked up:
//! no parsing, and no pointers for the loader to relocate.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

/// Each way to type `name`, with the canonical spelling of each. In a word, `|` separates
/// commands and `/` separates synonyms.
fn spellings(name: &str) -> Vec<(String, String)> {
    name.split_whitespace().fold(vec![(String::new(), String::new())], |heads, word| {
        let mut longer = Vec::new();
        for (_, head) in heads.iter().filter(|(typed, canonical)| typed == canonical) {
            let join = |last: &str| format!("{head} {last}").trim_start().to_owned();
            for synonyms in word.split('|') {
                let first = synonyms.split('/').next().unwrap_or_default();
                longer.extend(synonyms.split('/').map(|synonym| (join(synonym), join(first))));
            }
        }
        longer
    })
}

/// A list of flags, with the file's `[flags]` set of that name in the place of each `$name`.
fn with_sets(list: &str, file: &toml::Table) -> Result<String, String> {
    let expand = |token| match str::strip_prefix(token, '$') {
        Some(name) => file
            .get("flags")
            .and_then(|sets| sets.get(name)?.as_str())
            .ok_or(format!("no set of flags is named {name}")),
        None => Ok(token),
    };
    let sets = list.split_whitespace().map(expand).collect::<Result<Vec<_>, _>>()?;
    Ok(sets.iter().flat_map(|set| set.split_whitespace()).collect::<Vec<_>>().join(" "))
}

/// A condition, with each test that has `<name>` in it written once for each word of the file's `[words]` set.
fn with_words(condition: &str, file: &toml::Table) -> Result<String, String> {
    let test = |test: &str| {
        let parts = test.split_once('<').and_then(|(start, rest)| Some((start, rest.split_once('>')?)));
        let Some((start, (name, end))) = parts else { return Ok(test.to_owned()) };
        let set = file.get("words").and_then(|sets| sets.get(name)?.as_str());
        let words = set.ok_or(format!("no set of words is named {name}"))?.split_whitespace();
        Ok(words.map(|word| format!("{start}{word}{end}")).collect::<Vec<_>>().join("|"))
    };
    let term = |term: &str| {
        let (not, tests) = term.strip_prefix('!').map_or(("", term), |tests| ("!", tests));
        Ok(not.to_owned() + &tests.split('|').map(test).collect::<Result<Vec<_>, String>>()?.join("|"))
    };
    Ok(condition.split_whitespace().map(term).collect::<Result<Vec<_>, String>>()?.join(" "))
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=catalogue");
    let mut files =
        fs::read_dir("catalogue")?.map(|file| Ok(file?.path())).collect::<std::io::Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "toml"));
    files.sort();

    // Entry 0 stands for a group of subcommands that has no entry of its own, such as `gh pr`.
    let mut entries = vec!["{}".to_owned()];
    let mut keys: BTreeMap<String, (String, usize)> = BTreeMap::new();
    let mut aliases = toml::Table::new();
    for file in &files {
        let tables: toml::Table = toml::from_str(&fs::read_to_string(file)?)
            .map_err(|error| format!("{}: {error}", file.display()))?;
        aliases.extend(tables.get("aliases").and_then(toml::Value::as_table).cloned().unwrap_or_default());
        for entry in tables.get("program").and_then(toml::Value::as_array).into_iter().flatten() {
            let mut entry = entry.as_table().cloned().ok_or("an entry is not a table")?;
            for (_, list) in
                entry.iter_mut().filter(|(field, _)| ["flags", "shared", "kinds"].contains(&field.as_str()))
            {
                *list = with_sets(list.as_str().unwrap_or_default(), &tables)?.into();
            }
            let cases = entry.get_mut("cases").and_then(toml::Value::as_array_mut).into_iter().flatten();
            for condition in cases.filter_map(|case| case.get_mut("if")) {
                *condition = with_words(condition.as_str().unwrap_or_default(), &tables)?.into();
            }
            let name = entry.remove("name").ok_or("an entry has no name")?;
            entry.retain(|field, _| !["is", "not", "checked"].contains(&field));
            for (typed, canonical) in spellings(name.as_str().unwrap_or_default()) {
                if keys.insert(typed.clone(), (canonical, entries.len())).is_some() {
                    return Err(format!("{}: `{typed}` has two entries", file.display()).into());
                }
            }
            entries.push(serde_json::to_string(&entry)?);
        }
    }
    for (alias, target) in aliases {
        let found = target.as_str().and_then(|target| keys.get(target)).cloned();
        if keys.insert(alias.clone(), found.ok_or(format!("`{alias}` stands for no entry"))?).is_some() {
            return Err(format!("`{alias}` is an alias and has an entry").into());
        }
    }
    for key in keys.keys().cloned().collect::<Vec<_>>() {
        for group in key.match_indices(' ').filter_map(|(end, _)| key.get(..end)) {
            keys.entry(group.to_owned()).or_insert_with(|| (group.to_owned(), 0));
        }
    }

    let mut text = String::new();
    let mut place = |piece: &str| {
        text.push_str(piece);
        format!("({}, {})", text.len() - piece.len(), text.len())
    };
    let mut code = format!("static KEYS: [(Place, Place, u32); {}] = [", keys.len());
    for (typed, (canonical, entry)) in &keys {
        write!(code, "({}, {}, {entry}),", place(typed), place(canonical))?;
    }
    write!(code, "];\nstatic ENTRIES: [Place; {}] = [", entries.len())?;
    for entry in &entries {
        write!(code, "{},", place(entry))?;
    }
    write!(code, "];\nconst TEXT: &str = {text:?};")?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    Ok(fs::write(out.join("catalogue.rs"), code)?)
}
