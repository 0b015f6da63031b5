//! Works out a line's permit from its acts and their reasons.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::{Need, Opened, OpenedFor, PathRule, Permit, Work, git};
use crate::act::{Access, Act, By, Effect, FileUse, Place, Run};
use crate::catalogue::Class;
use crate::explain::Judged;
use crate::guard::Guard;
use crate::judge::Judge;
use crate::reason::Reason;
use crate::ruleset::Pattern;
use crate::words::is_among;
use crate::{Rule, RuleKind, RuleSet, Verdict};

/// Their hook managers run from the `prepare` script.
const PACKAGE_MANAGERS: &str = "npm pnpm yarn bun";
const INSTALLS: &str = "*install *ci *add prepare postinstall husky npm pnpm yarn";
const SQLITE_JOURNALS: [&str; 3] = ["-journal", "-wal", "-shm"];
const SEEK_PROCESSES: &str = "ps pgrep pidof pkill killall kill lsof fuser ss netstat kill-port fkill";

pub(crate) fn draft(acts: &[Act], judged: &[Judged], judge: &Judge) -> Permit {
    let has_inline_code = has_inline_code(acts, judge);
    let mut permit = Permit {
        network: judge.settings.sandbox.network,
        work: work(acts, judge, has_inline_code),
        has_inline_code,
        agents: judge.facts.agents.clone(),
        allowed_paths: allowed_paths(judge),
        rules: path_rules(judge),
        exits: judge.leaving.exits.clone(),
        ..Permit::default()
    };
    let mut questions = judged.iter().filter(|judged| judged.part.verdict == Verdict::Ask).peekable();
    permit.only_fetches = questions.peek().is_some()
        && questions.all(|judged| {
            matches!(judged.reason, Reason::NeedsOutside { need: Need::Remote, is_known: true })
        });
    let asking: BTreeSet<*const Act> = judged
        .iter()
        .filter(|judged| judged.part.verdict == Verdict::Ask)
        .filter_map(|judged| judged.act.map(std::ptr::from_ref))
        .collect();
    let (mut opened, mut asked, mut unchecked) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for act in acts {
        let asks = asking.contains(&std::ptr::from_ref(act));
        match &act.effect {
            // Inline code names it, and the popup has said so.
            Effect::File(file) if act.guessed && asks && judge.holds(file) => {
                asked.extend(opening(file, judge).filter(|found| !judge.paths.is_folder(&found.path)))
            }
            _ if act.guessed => {}
            Effect::Command(run) if run.shape.key == "git" && judge.confines_command(run.id) => {
                permit.git.add(run)
            }
            Effect::Command(run) if is_among(SEEK_PROCESSES, &run.shape.key) => {
                permit.seeks_processes |= judge.confines_command(run.id)
            }
            Effect::File(file) if judge.holds(file) => {
                if judge.leaves_unchecked(file) {
                    permit.searches |= file.sweep.is_some();
                    unchecked.insert(reader(file, judge));
                }
                match opening(file, judge) {
                    Some(found) if asks => asked.extend(with_journals(found, file, judge)),
                    Some(found) if judge.opens(file) => opened.extend(with_journals(found, file, judge)),
                    Some(found) if !judge.is_inside(file) && !file.access.changes() => {
                        permit.unopened.push(found.path)
                    }
                    Some(_) | None => {}
                }
            }
            _ => {}
        }
    }
    Permit {
        opened: opened.into_iter().collect(),
        asked: asked.into_iter().collect(),
        unchecked: unchecked.into_iter().collect(),
        git: git::Use { keys: BTreeSet::from_iter(permit.git.keys).into_iter().collect(), ..permit.git },
        ..permit
    }
}

/// The name of the process that would open the file.
fn reader(file: &FileUse, judge: &Judge) -> String {
    let By::Command(id) = file.by else { return "bash".to_owned() };
    let program = judge.commands.get(&id).and_then(|run| run.program.as_deref());
    program.and_then(|program| program.rsplit('/').next()).unwrap_or("bash").to_owned()
}

fn opening(file: &FileUse, judge: &Judge) -> Option<Opened> {
    let path = file.real().filter(|path| !path.starts_with("/dev") && !path.starts_with("/proc"))?.to_owned();
    let runs_there =
        || matches!(file.by, By::Command(id) if judge.commands.get(&id).is_some_and(|run| !only_reads(run)));
    let reach = match (file.access, file.by) {
        // A build or a commit in another folder writes there.
        (Access::Enter, _) if runs_there() => OpenedFor::Write,
        (Access::MayRead, _) if runs_there() && judge.may_be_output(file) => OpenedFor::Write,
        (Access::Enter | Access::List | Access::Read | Access::MayRead, _) => OpenedFor::Read,
        (Access::Write, By::Redirect { .. }) => OpenedFor::Fill,
        (Access::Write | Access::MayWrite, _) => OpenedFor::Write,
        (Access::Delete, _) => OpenedFor::Remove,
    };
    Some(Opened { path, reach })
}

/// SQLite keeps its latest changes beside the database, and gives old rows if it does not find them.
fn with_journals(found: Opened, file: &FileUse, judge: &Judge) -> Vec<Opened> {
    let ending = found.path.extension().unwrap_or_default().to_string_lossy();
    let is_database = !judge.is_inside(file)
        && matches!(found.reach, OpenedFor::Read | OpenedFor::Write)
        && file.access != Access::Enter
        && (is_among("db db3 sqlite sqlite3", &ending) || reader(file, judge) == "sqlite3");
    let beside = |ending: &&str| {
        let mut path = found.path.clone();
        path.as_mut_os_string().push(ending);
        Opened { path, reach: found.reach }
    };
    let journals: Vec<Opened> = SQLITE_JOURNALS.iter().filter(|_| is_database).map(beside).collect();
    [found].into_iter().chain(journals).collect()
}

fn only_reads(run: &Run) -> bool {
    // It saves git's index first, and gives up if it cannot.
    let saves_index = || run.shape.key == "git" && run.shape.line.contains("lfs\0status");
    matches!(run.standing.class(), Class::Nothing | Class::Read) && !saves_index()
}

fn has_inline_code(acts: &[Act], judge: &Judge) -> bool {
    acts.iter().filter(|act| !act.guessed).any(|act| match &act.effect {
        Effect::Command(run) => judge.confines_command(run.id) && run.standing.runs_inline_code(),
        effect => matches!(effect, Effect::Unreadable { .. }),
    })
}

fn work(acts: &[Act], judge: &Judge, has_inline_code: bool) -> Work {
    let acts = || acts.iter().filter(|act| !act.guessed);
    let is_known = |run: &&Run| judge.confines_command(run.id) && !run.standing.runs_inline_code();
    let runs = || acts().filter_map(Act::command).filter(is_known);
    let is_plain = |run: &Run| {
        matches!(run.standing.first_class(), Class::Nothing | Class::Read | Class::Edit)
            && !run.standing.may_start_code()
    };
    let installs = |run: &Run| {
        let names = || run.shape.names();
        let is_install =
            names().next().is_some_and(|entry| entry.ends_with(" install") || entry.ends_with(" add"))
                || names().last().is_some_and(|name| is_among(INSTALLS, name));
        (is_among(PACKAGE_MANAGERS, &run.shape.key) && is_install)
            || is_among("husky lefthook simple-git-hooks", &run.shape.key)
    };
    let leaves_a_mark = |act: &Act| match &act.effect {
        Effect::File(file) => {
            file.access.changes()
                && !file.access.is_guess()
                && !file
                    .real()
                    .is_some_and(|real| real.starts_with("/dev") || judge.boundary.is_temporary(real))
        }
        Effect::Host(host) => !host.by_command,
        _ => false,
    };
    if runs().any(installs) {
        Work::Installs
    } else if !runs().all(is_plain) {
        Work::Builds
    } else if has_inline_code {
        Work::Unknown
    } else if runs().all(only_reads) && !acts().any(leaves_a_mark) {
        Work::Reads
    } else {
        Work::Edits
    }
}

fn allowed_paths(judge: &Judge) -> Vec<PathBuf> {
    let written = |text: &String| {
        let start = judge.facts.roots.first().map(PathBuf::as_path);
        match judge.paths.typed(text.trim().trim_end_matches("/**"), start, true) {
            Place::At { written, .. } => Some(written),
            Place::Unknown(_) => None,
        }
    };
    judge.settings.allowed_outside_paths.iter().filter_map(written).collect()
}

fn path_rules(judge: &Judge) -> Vec<Vec<PathRule>> {
    let of = |(set, allows): (&RuleSet, Allows)| -> Vec<PathRule> {
        let all = [RuleKind::Read, RuleKind::Write].into_iter().flat_map(|kind| set.of_kind(kind));
        let counts = |rule: &Rule| {
            // An agent holds a rule for every file against the files that a line names. Here it would stop each build.
            let is_for_named =
                allows == Allows::Except && rule.action != Verdict::Allow && rule.pattern == "**";
            judge.holds_here(rule)
                && (rule.action != Verdict::Allow || allows != Allows::Nothing)
                && !is_for_named
        };
        let ruled = all.filter(|(rule, _)| counts(rule)).filter_map(|(rule, pattern)| {
            let Pattern::Path(pattern) = pattern else { return None };
            let opens = rule.action == Verdict::Allow && allows == Allows::Open && !judge.has_lapsed(rule);
            let names = |guard, access| opens && judge.pattern_names(pattern, guard, access);
            Some(PathRule {
                action: rule.action,
                writes: rule.kind == RuleKind::Write,
                pattern: rule.pattern.clone(),
                exact: rule.exact,
                bases: pattern.bases(judge.paths, rule.action != Verdict::Allow),
                opens,
                names_credential: names(Guard::Credentials, Access::Read),
                names_runs_later: names(Guard::RunsLater, Access::Write),
            })
        });
        ruled.collect()
    };
    let team = judge.facts.team.and_then(|team| match &team.rules {
        Ok(rules) => Some((rules, if team.reviewed { Allows::Open } else { Allows::Nothing })),
        Err(_) => Some((team.last_good.as_ref()?, Allows::Nothing)),
    });
    let others = judge.neighbours.iter().flat_map(|other| &other.rules).map(|rules| (rules, Allows::Nothing));
    let sets = [(judge.rules, Allows::Open), (judge.agent_rules, Allows::Except)]
        .into_iter()
        .chain(team)
        .chain(judge.limits.map(|(rules, _)| (rules, Allows::Except)))
        .chain(others);
    sets.map(of).filter(|rules| !rules.is_empty()).collect()
}

/// What the Allow rules of one source do.
#[derive(Clone, Copy, PartialEq)]
enum Allows {
    Open,
    Except,
    Nothing,
}
