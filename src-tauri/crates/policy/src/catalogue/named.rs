//! The guards that a call raises by the name of the task or script that it starts, as `npm run db:reset`
//! and `python manage.py flush` do. Commands and the patterns of Allow rules are read alike.

use super::{Context, Flag, Invocation, Profile, Raised, RaisedBy, Role, program_at};
use crate::arg::Arg;
use crate::guard::Guard;
use crate::words::{is_among, spaced};

const DATA: &str = "db dbs database databases schema schemas table tables sql sqlite postgres pg mysql mongo mongodb redis \
    ecto prisma drizzle knex sequelize typeorm supabase alembic flyway liquibase migrate migration migrations \
    volume volumes bucket buckets cluster infra terraform tf cdk pulumi";
const DESTROYING: &str =
    "drop reset wipe nuke purge destroy truncate flush flushall erase recreate rollback replant";
/// Words that destroy only beside these others: `db:down` stops a container, and `migrate:down` drops tables.
const PAIRS: &[(&str, &str)] = &[
    ("migrate migration migrations", "down fresh refresh revert undo redo"),
    ("db database databases flyway tables volumes", "clean clear delete fresh undo"),
    ("data", "wipe nuke purge destroy erase"),
];
const JOINED: &str = "dropdb resetdb wipedb nukedb dbreset dbdrop";
const PUBLISHING: &str = "publish unpublish";
/// A name with one of these tries something out, or makes a file.
const HARMLESS: &str = "test tests spec check lint verify validate dry dryrun preview plan status help generate \
    make new";
/// With these, publishing stays on this machine.
const UNPUBLISHED: &str = "local m2 pre prepare vendor assets stub stubs lang config build";
/// With these, a task runner only says what it would do.
const SHOWING_FLAGS: &str = "-n -T -D";
const MAX_WORDS: usize = 4;

/// The words of an Allow rule's pattern as a call, and every guard that they raise by themselves.
pub(crate) fn raised_by_pattern(words: &[Arg], exact: bool) -> (Invocation, Vec<Raised>) {
    let call = Invocation::parse(words.first().and_then(|word| program_at(&word.text)), words);
    let context = Context { exists: &|_| exact, words, ..Context::NONE };
    let profile = Profile::of(&call, &context);
    let raised = [guards(&call, &profile, &context), profile.guards].concat();
    (call, raised)
}

/// `profile` is that of `call`, which the words in `context` were sorted into.
pub(crate) fn guards(call: &Invocation, profile: &Profile, context: &Context) -> Vec<Raised> {
    let is_script = call.runs_script() || matches!(profile.role(0, 1), Some(Role::Script | Role::Shell));
    let starts_first = call.operands.first().is_some_and(|(at, _)| call.starts_at() == Some(*at));
    let mut raised = of_tasks(call, profile, context.words);
    if is_script && starts_first {
        // What seems to be the script may be the value of a flag that is not known.
        let places = call.operands.iter().take(if call.unknown_flag.is_some() { MAX_WORDS } else { 1 });
        let scripts = places.filter_map(|(at, _)| context.words.get(*at..));
        raised.extend(scripts.flat_map(|words| of_script(words, context)));
    } else if is_undescribed(call) {
        // `publish` means many things to programs that are not the project's own.
        let is_own = context.words.first().is_some_and(|program| program.text.contains('/'));
        let guard = guard_of(context.words.iter()).filter(|guard| is_own || *guard == Guard::DestroyData);
        raised.extend(guard.map(by_name));
    }
    raised
}

/// A program that the catalogue does not have, or a subcommand that it does not: `composer db:reset`.
fn is_undescribed(call: &Invocation) -> bool {
    match call.path.as_slice() {
        [] => true,
        [program] => program.has_subcommands() && !program.entry().open && program.entry().operands.is_none(),
        _ => false,
    }
}

fn of_tasks(call: &Invocation, profile: &Profile, words: &[Arg]) -> Vec<Raised> {
    let in_role = |wanted: &'static [Role]| {
        let has_it =
            move |index| profile.role(index, call.operands.len()).is_some_and(|role| wanted.contains(&role));
        call.operands.iter().enumerate().filter(move |(index, _)| has_it(*index)).map(|(_, (_, word))| word)
    };
    let by_flag = call.flag_values().filter(|(role, _)| *role == Role::Task).map(|(_, task)| task);
    let mut tasks = in_role(&[Role::Task, Role::Goal]).chain(by_flag).peekable();
    let only_shows = || {
        let shows = |flag: &Flag| flag.values.is_empty() && is_among(SHOWING_FLAGS, &flag.name);
        call.only_rehearses(words) || call.flags.iter().any(shows)
    };
    // A package manager runs its script whatever flags it is given.
    if tasks.peek().is_none() || (!call.any_entry(|entry| entry.package_script) && only_shows()) {
        return Vec::new();
    }
    let passed: Vec<&Arg> = in_role(&[Role::Passed]).take(MAX_WORDS).collect();
    // To `make` and its like, a task of this name is a build.
    let may_release = profile.role(0, 2) == Some(Role::Task) && profile.role(1, 2) == Some(Role::Passed);
    let publish = Arg::known("publish");
    let guard = |task: &Arg| {
        let task = if may_release && task.is("release") { &publish } else { task };
        guard_of([task].into_iter().chain(passed.iter().copied()))
    };
    tasks.filter_map(guard).map(by_name).collect()
}

/// A script that the catalogue knows, such as `manage.py`, is judged by its entry, and any other by its name.
fn of_script<'a>(words: &'a [Arg], context: &Context<'a>) -> Vec<Raised> {
    let Some(known) = words.first().and_then(|script| program_at(&script.text)) else {
        return guard_of(words.iter()).map(by_name).into_iter().collect();
    };
    let profile = Profile::of(&Invocation::parse(Some(known), words), &Context { words, ..*context });
    profile.guards.into_iter().filter(|raised| !raised.guard.refuses()).collect()
}

fn by_name(guard: Guard) -> Raised {
    Raised { guard, by: RaisedBy::Name }
}

/// `words` are a task or a script, and what is passed to it.
fn guard_of<'a>(mut words: impl Iterator<Item = &'a Arg>) -> Option<Guard> {
    let first = words.next()?.text.as_str();
    // `db/reset` is a task, and `db/reset.sh` a script whose folder says as much.
    let own = first.rmatch_indices('/').nth(1).and_then(|(at, _)| first.get(at..)).unwrap_or(first);
    let own = spaced(Some(own).filter(|name| !name.contains('='))?);
    let passed = words.take(MAX_WORDS).filter(|word| word.is_known()).map(|word| word.text.as_str());
    let is_word = |word: &&str| !word.contains(['/', '.', ' ', '=']);
    let passed =
        passed.filter(is_word).filter(|word| !word.starts_with('-') || is_among("--dry* --help", word));
    let all = passed.fold(own.clone(), |all, word| format!("{all} {}", spaced(word)));
    let has = |text: &str, list: &str| text.split(' ').any(|word| is_among(list, word));
    let is_pair = |(things, verbs): &(&str, &str)| has(&all, things) && has(&all, verbs);
    if has(&all, HARMLESS) {
        None
    } else if has(&all, JOINED) || is_pair(&(DATA, DESTROYING)) || PAIRS.iter().any(is_pair) {
        Some(Guard::DestroyData)
    } else {
        (has(&own, PUBLISHING) && !has(&all, UNPUBLISHED)).then_some(Guard::Publish)
    }
}
