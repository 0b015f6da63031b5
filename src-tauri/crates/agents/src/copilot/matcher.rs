//! How Copilot matches a denied `shell(…)` or URL against a call.

use sayso_shell::WrittenCommand;
use url::Url;

use crate::rules::matcher::{Subject, Wild, base_name, starts_with_words};

/// It knows a command of these by its subcommand, and any other by its program alone.
const WITH_SUBCOMMANDS: &[&str] = &[
    "bundle", "cargo", "composer", "conda", "dotnet", "flutter", "gh", "git", "glab", "go", "gradle", "mvn",
    "npm", "npx", "pip", "pnpm", "poetry", "swift", "yarn",
];
const GIT_OPTIONS_WITH_VALUES: &[&str] = &["-C", "-c", "--git-dir", "--work-tree", "--namespace"];
const FETCHERS: &[&str] = &["curl", "wget"];

/// A `*` is a wildcard only in a closing `:*`.
pub(super) fn runs(pattern: &str, subject: &Subject) -> bool {
    let fits = |text: &str| {
        pattern.strip_suffix(":*").map_or(text == pattern, |start| starts_with_words(text, start))
    };
    commands(subject).any(|command| fits(&command.text) || fits(&identifier(command)))
}

fn commands<'a>(subject: &'a Subject) -> impl Iterator<Item = &'a WrittenCommand<'a>> {
    subject.shell.iter().flat_map(|(_, written)| &written.commands)
}

fn identifier(command: &WrittenCommand) -> String {
    let mut words = command.words.iter().map(|word| &*word.text);
    let program = words.next().unwrap_or_default();
    while let Some(word) = words.next().filter(|_| WITH_SUBCOMMANDS.contains(&program)) {
        if !word.starts_with('-') {
            return format!("{program} {word}");
        } else if program != "git" {
            break;
        } else if GIT_OPTIONS_WITH_VALUES.contains(&word) {
            words.next();
        }
    }
    program.to_owned()
}

/// A pattern with no scheme is for https. One with a path is for that path, or with `/*` for all below it.
pub(super) fn visits(pattern: &str, subject: &Subject) -> bool {
    let (scheme, rest) = pattern.split_once("://").unwrap_or(("https", pattern));
    let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
    let (authority, path) = (Wild::stars(&authority.to_lowercase()), path.trim_end_matches('/'));
    let fits = |url: Url| {
        let (host, given) = (url.host_str().unwrap_or_default(), url.path().trim_matches('/'));
        let with_port = format!("{host}:{}", url.port_or_known_default().unwrap_or_default());
        url.scheme() == scheme
            && (Wild::matches(&authority, host) || Wild::matches(&authority, &with_port))
            && (path.is_empty()
                || path.strip_suffix("/*") == Some(given)
                || Wild::matches(&Wild::stars(path), given))
    };
    let fetches = |command: &&WrittenCommand| {
        command.words.iter().any(|word| FETCHERS.contains(&base_name(&word.unquoted)))
    };
    let words = commands(subject).filter(fetches).flat_map(|command| &command.words);
    let named = words.map(|word| word.unquoted.strip_prefix("--url=").unwrap_or(&word.unquoted));
    let fetched = subject.request.url.iter().chain(&subject.request.more_urls).map(String::as_str);
    named.chain(fetched).filter_map(|text| Url::parse(text).ok()).any(fits)
}
