//! A home folder in memory, with one git project in it.

use std::path::{Path, PathBuf};

use sayso_policy::*;

pub const PROJECT: &str = "/home/dev/project";
const FILES: &str = "project/.git/config project/README.md project/src/main.rs project/src/lib.rs project/docs/guide.md
    project/private/sample.txt project/deploy/prod.yaml project/services/api/go.mod project/.env project/.env.example
    project/ls project/.agents/skills/charts/SKILL.md project/.agents/skills/charts/scripts/plot.py
    project/.agents/skills/review/SKILL.md project/odd/--pre=x project/odd/a.txt fix/.git fix/src/main.rs
    project-old/notes.txt shared/style.md vault/key.txt Downloads/a.csv library/.git/config library/src/a.rs
    quiet/.git/config quiet/.gitignore quiet/.env quiet/a.rs .ssh/id_ed25519 .aws/credentials .bashrc
    .claude/settings.json .config/sayso/settings.json dotfiles/zshrc";
const LINKS: &[(&str, &str)] = &[
    ("project/assets", "../vault"),
    ("project/docs/key.pub", "../../.ssh/id_ed25519"),
    ("project/loop", "loop"),
    (".zshrc", "dotfiles/zshrc"),
];

struct Home;

fn everything() -> impl Iterator<Item = (PathBuf, Entry)> {
    let files = FILES.split_whitespace().map(|file| (file, Entry::File));
    let links = LINKS.iter().map(|(link, target)| (*link, Entry::Link(target.into())));
    files.chain(links).map(|(path, entry)| (Path::new("/home/dev").join(path), entry))
}

impl Disk for Home {
    fn entry(&self, path: &Path) -> Entry {
        match everything().find(|(file, _)| file.starts_with(path)) {
            Some((file, entry)) if file == path => entry,
            Some(_) => Entry::Folder,
            None if path == Path::new("/tmp") => Entry::Folder,
            None => Entry::Missing,
        }
    }

    fn list(&self, folder: &Path) -> Vec<(String, Entry)> {
        let name = |(file, _): (PathBuf, Entry)| {
            Some(file.strip_prefix(folder).ok()?.iter().next()?.to_str()?.to_owned())
        };
        let names: std::collections::BTreeSet<String> = everything().filter_map(name).collect();
        names.into_iter().map(|name| (name.clone(), self.entry(&folder.join(name)))).collect()
    }

    fn text(&self, path: &Path) -> Option<String> {
        (path == Path::new("/home/dev/quiet/.gitignore")).then(|| "target\r\n.env*\r\n".to_owned())
    }
}

/// Calls `then` with the facts that the gate would gather for `request`.
pub fn with_facts<T>(request: &Request, then: impl FnOnce(Facts) -> T) -> T {
    let start = request.project.as_ref().unwrap_or(&request.cwd);
    let main = [PathBuf::from(PROJECT), PathBuf::from("/home/dev/fix")];
    let roots = match start {
        start if main.iter().any(|root| start.starts_with(root)) => main.to_vec(),
        start if start == Path::new("/home/dev") => Vec::new(),
        start => vec![start.clone()],
    };
    let names = |names: &str| names.split(' ').map(str::to_owned).collect();
    let review = ToolPolicy {
        allowed: Some(names("read_file search_files run_command delete_file")),
        denied: names("delete_file"),
    };
    let skills: Vec<_> = request
        .skill
        .iter()
        .map(|_| ActiveSkill { name: "review".to_owned(), policy: Ok(review.clone()) })
        .collect();
    then(Facts {
        disk: &Home,
        home: Path::new("/home/dev"),
        roots: &roots,
        own: &[PathBuf::from("/home/dev/.config/sayso")],
        skills: &skills,
        team: None,
        env_names: &names("DATA_DIR"),
        edits_allowed: false,
        folds_case: false,
    })
}

/// `ACTION KIND PATTERN`.
pub fn rule(text: &str) -> Rule {
    let words: Vec<&str> = text.splitn(3, ' ').collect();
    Rule::new(words[0].parse().unwrap(), words[1].parse().unwrap(), words[2])
}

pub fn with_rules(rules: &[&str]) -> Settings {
    Settings { rules: rules.iter().map(|text| rule(text)).collect(), ..Settings::default() }
}

pub fn bash(line: &str) -> Request {
    Request::bash(line, PROJECT)
}

pub fn judge(settings: &Settings, request: &Request) -> Decision {
    with_facts(request, |facts| decide(&Policy::new(settings.clone()).unwrap(), request, &facts))
}

/// The settings after "Always allow" has saved `rules`.
pub fn remembering(
    settings: &Settings,
    rules: &[Rule],
    request: &Request,
) -> Result<Settings, RememberError> {
    let policy = Policy::new(settings.clone()).unwrap();
    let rules = with_facts(request, |facts| remember(&policy, rules, request, &facts))?;
    Ok(Settings { rules, ..settings.clone() })
}
