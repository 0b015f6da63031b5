//! The guards that a call raises by the name of the task or script that it starts, as `npm run db:reset`
//! and `python manage.py flush` do. Commands and the patterns of Allow rules are read alike.

use super::{Context, Invocation, Profile, Raised, RaisedBy, Role, program_at};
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
const MOST_WORDS: usize = 4;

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
    let role = |index: usize| profile.role(index, call.operands.len());
    let is_script = call.runs_script() || matches!(role(0), Some(Role::Script | Role::Shell));
    let script =
        call.starts_at().filter(|at| is_script && call.operands.first().is_some_and(|(own, _)| own == at));
    let mut raised = match script.and_then(|at| context.words.get(at..)) {
        Some(words) => of_script(words, context),
        None if call.path.is_empty() => {
            // `publish` means many things to programs that are not the project's own.
            let is_own = context.words.first().is_some_and(|program| program.text.contains('/'));
            let guard = guard_of(context.words.iter()).filter(|guard| is_own || *guard == Guard::DestroyData);
            guard.map(by_name).into_iter().collect()
        }
        None => Vec::new(),
    };
    // A package manager runs its script whatever flags it is given.
    let of_package = call.any_entry(|entry| entry.package_script);
    let mut tasks = (0..call.operands.len())
        .filter(|index| matches!(role(*index), Some(Role::Task | Role::Goal)))
        .peekable();
    if tasks.peek().is_none() || (!of_package && (call.only_rehearses(context.words) || call.has("-n"))) {
        return raised;
    }
    for index in tasks {
        let is_its = |(at, _): &(usize, _)| *at == index || role(*at) == Some(Role::Passed);
        let words =
            call.operands.iter().enumerate().skip(index).take_while(is_its).map(|(_, (_, word))| word);
        // Elsewhere a task of this name may be a build.
        let releases = of_package && matches!(call.operands.as_slice(), [(_, task)] if task.is("release"));
        raised.extend(guard_of(words).or(releases.then_some(Guard::Publish)).map(by_name));
    }
    raised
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
    let own = spaced(words.next()?.text.rsplit('/').next().filter(|name| !name.contains('='))?);
    let passed = words.take(MOST_WORDS).filter(|word| word.is_known()).map(|word| word.text.as_str());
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
