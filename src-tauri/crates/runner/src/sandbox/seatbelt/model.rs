//! A model of Seatbelt, made from other sandboxes' profiles and reports. It shows what a profile says, not what
//! Apple's compiler makes of it. A word that it does not know is a panic.
#![expect(clippy::string_slice, reason = "it cuts only at ASCII marks")]

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex::Regex;

const OPERATIONS: &str = "default file-read* file-read-data file-read-metadata file-read-xattr file-write* \
    file-write-create file-write-data file-write-unlink file-write-mode file-clone file-link file-ioctl iokit-open \
    ipc-posix-sem ipc-posix-shm mach-lookup network-bind network-inbound network-outbound nvram* nvram-get \
    process-exec process-fork process-info* process-info-pidinfo pseudo-tty signal sysctl-read sysctl-write \
    system-fcntl system-socket user-preference-read appleevent-send lsopen";
/// `deny default` does not reach these. Chromium's profile names the first two, and Codex's the last.
const OPEN_BY_DEFAULT: [&str; 5] = ["process-info*", "nvram*", "file-clone", "file-link", "system-fcntl"];

/// What an operation is done to: each filter's name with the value that it is compared with.
pub type Subject<'a> = [(&'a str, &'a str)];

#[derive(Debug)]
enum Form {
    Word(String),
    Pattern(Regex),
    List(Vec<Form>),
}

struct Rule {
    allows: bool,
    operations: Vec<String>,
    /// Any one of them is enough.
    filters: Vec<Form>,
}

pub struct Model(Vec<Rule>);

impl Model {
    /// From the arguments that `sandbox-exec` would get.
    pub fn of(command: &Command) -> Self {
        let arguments: Vec<_> = command.get_args().map(|word| word.to_string_lossy()).collect();
        let parameters =
            arguments.iter().filter_map(|word| word.strip_prefix("-D")?.split_once('=')).collect();
        let text = format!("{})", arguments[1]);
        let mut rest = text.as_str();
        let forms = list(&mut rest, &parameters);
        assert_eq!(rest, "", "a parenthesis too many");
        Self(forms.into_iter().skip(1).map(Rule::of).collect())
    }

    /// Panics if the two accounts of precedence differ on it.
    pub fn allows(&self, operation: &str, subject: &Subject) -> bool {
        assert!(is_known(operation), "{operation}");
        let family = operation.match_indices('-').map(|(at, _)| format!("{}*", &operation[..at])).rev();
        let mut names: Vec<String> = [operation.to_owned()].into_iter().chain(family).collect();
        let is_open = names.iter().any(|name| OPEN_BY_DEFAULT.contains(&name.as_str()))
            || value(subject, "xpc-service-name").is_some();
        names.extend((!is_open).then(|| "default".to_owned()));
        let is_about = |rule: &&Rule| rule.operations.iter().any(|own| names.contains(own));
        let fits =
            |rule: &&Rule| rule.filters.is_empty() || rule.filters.iter().any(|own| matches(own, subject));
        let matching: Vec<&Rule> = self.0.iter().filter(is_about).filter(fits).collect();
        let last = matching.last().is_none_or(|rule| rule.allows);
        let narrowest = names.iter().find_map(|name| {
            let own = matching.iter().filter(|rule| rule.operations.contains(name));
            own.max_by_key(|rule| !rule.filters.is_empty())
        });
        assert_eq!(
            last,
            narrowest.is_none_or(|rule| rule.allows),
            "{operation} {subject:?} depends on precedence"
        );
        last
    }

    pub fn allows_on(&self, operation: &str, path: &Path, kind: &str) -> bool {
        self.allows(operation, &[("path", path.to_str().unwrap()), ("vnode-type", kind)])
    }
}

fn is_known(operation: &str) -> bool {
    OPERATIONS.split_whitespace().any(|known| known == operation)
}

impl Rule {
    fn of(form: Form) -> Self {
        let Form::List(parts) = form else { panic!("{form:?} is no rule") };
        let (words, filters): (Vec<_>, Vec<_>) =
            parts.into_iter().partition(|part| matches!(part, Form::Word(_)));
        let operations: Vec<String> = words[1..].iter().map(|word| word.word().to_owned()).collect();
        assert!(
            ["allow", "deny"].contains(&words[0].word()) && operations.iter().all(|own| is_known(own)),
            "{words:?}"
        );
        Self { allows: words[0].word() == "allow", operations, filters }
    }
}

impl Form {
    fn word(&self) -> &str {
        let Self::Word(word) = self else { panic!("{self:?} is no word") };
        word
    }
}

/// Reads up to the closing parenthesis.
fn list(rest: &mut &str, parameters: &HashMap<&str, &str>) -> Vec<Form> {
    fn until<'a>(rest: &mut &'a str, skipped: usize, end: char) -> &'a str {
        let (inside, after) = rest[skipped..].split_once(end).unwrap();
        *rest = after;
        inside
    }
    let mut forms = Vec::new();
    loop {
        *rest = rest.trim_start();
        match rest.chars().next().expect("a parenthesis is not closed") {
            ';' => _ = until(rest, 1, '\n'),
            '"' => forms.push(Form::Word(until(rest, 1, '"').to_owned())),
            '#' => forms.push(Form::Pattern(Regex::new(until(rest, 2, '"')).unwrap())),
            ')' => {
                *rest = &rest[1..];
                return forms;
            }
            '(' => {
                *rest = &rest[1..];
                let inner = list(rest, parameters);
                forms.push(match inner[0].word() {
                    "param" => Form::Word(parameters[inner[1].word()].to_owned()),
                    _ => Form::List(inner),
                });
            }
            _ => {
                let (word, after) = rest.split_at(rest.find([' ', '\n', ')']).unwrap());
                forms.push(Form::Word(word.to_owned()));
                *rest = after;
            }
        }
    }
}

fn value<'a>(subject: &Subject<'a>, name: &str) -> Option<&'a str> {
    subject.iter().find(|(own, _)| *own == name).map(|(_, value)| *value)
}

fn matches(filter: &Form, subject: &Subject) -> bool {
    let Form::List(parts) = filter else { panic!("{filter:?} is no filter") };
    let (name, arguments) = (parts[0].word(), &parts[1..]);
    let any = |key: &str, fits: fn(&str, &str) -> bool| {
        value(subject, key).is_some_and(|value| arguments.iter().any(|wanted| fits(value, wanted.word())))
    };
    match name {
        "require-all" => arguments.iter().all(|inner| matches(inner, subject)),
        "require-not" => !matches(&arguments[0], subject),
        "literal" => any("path", |path, wanted| path == wanted),
        "subpath" => any("path", |path, wanted| PathBuf::from(path).starts_with(wanted)),
        "regex" => value(subject, "path")
            .is_some_and(|path| matches!(&arguments[0], Form::Pattern(pattern) if pattern.is_match(path))),
        "local" | "remote" => value(subject, name).is_some_and(|host| {
            ["*:*".to_owned(), format!("{host}:*")].iter().any(|own| own == arguments[1].word())
        }),
        "sysctl-name-prefix" | "xpc-service-name-prefix" => {
            any(name.trim_end_matches("-prefix"), |value, wanted| value.starts_with(wanted))
        }
        "extension"
        | "fcntl-command"
        | "global-name"
        | "iokit-registry-entry-class"
        | "socket-domain"
        | "socket-protocol"
        | "sysctl-name"
        | "target"
        | "vnode-type" => any(name, |value, wanted| value == wanted),
        _ => panic!("{name} is no filter"),
    }
}

#[test]
fn the_last_match_wins_within_a_family_and_some_operations_stay_open() {
    let mut command = Command::new("sandbox-exec");
    let profile = r#"(version 1) (deny default) (allow file-write* (subpath (param "A"))) ; (deny file-write*)
        (deny file-write-unlink (literal "/a/b"))"#;
    let model = Model::of(command.args(["-p", profile, "-DA=/a"]));
    for (operation, path, expected) in [
        ("file-write-data", "/a/b", true),
        ("file-write-unlink", "/a/b", false),
        ("file-write-unlink", "/a/b/c", true),
        ("file-write-data", "/ab", false),
        ("file-read-data", "/a", false),
        ("process-info-pidinfo", "", true),
    ] {
        assert_eq!(model.allows(operation, &[("path", path)]), expected, "{operation} {path}");
    }
}
