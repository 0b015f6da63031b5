use std::fs;
use std::io::Write;

use sayso_store::DecidedBy::Read;
use sayso_store::{Activity, Query, Recorder, spool};

use crate::Home;
use crate::calls::{SPOOL, calls, logged, record, spool_earlier};

const DATABASE: &str = "activity/activity.db";

#[test]
fn a_corrupt_database_is_set_aside_whole_and_recording_goes_on() {
    for intact in [0, 4096] {
        let home = Home::new();
        logged(&home, &[record("before", Read)]);
        let path = home.paths.data().join(DATABASE);
        let mut bytes = fs::read(&path).unwrap();
        bytes[intact..].fill(0xab);
        fs::write(&path, &bytes).unwrap();

        Recorder::start(&home.paths, || ()).record(record("after", Read));
        let activity = Activity::new(&home.paths);
        assert_eq!(calls(&activity, &Query::default()), ["after"]);
        let kept: Vec<_> = activity.set_aside().iter().map(|file| fs::read(file).unwrap()).collect();
        assert!(kept == [bytes]);
        activity.clear().unwrap();
        assert!(activity.set_aside().is_empty());
    }
}

#[test]
fn a_row_that_will_not_parse_is_passed_over_and_still_expires() {
    for damage in
        [r#"replace(entry, '"decided_by":"', '"decided_by":"later_')"#, "CAST(x'ff' AS TEXT)", "x'00'"]
    {
        let home = Home::new();
        let keep = |days: u32| {
            home.write(home.paths.settings(), format!(r#"{{"version": 1, "activity_days": {days}}}"#));
        };
        keep(30);
        spool_earlier(&home, &record("odd", Read), 5);
        let activity = logged(&home, &[record("sound", Read)]);
        let connection = rusqlite::Connection::open(home.paths.data().join(DATABASE)).unwrap();
        for change in [format!("entries SET entry = {damage}"), "calls SET request = '['".to_owned()] {
            let table = change.split(' ').next().unwrap();
            let sql = format!("UPDATE {change} WHERE id = (SELECT min(id) FROM {table})");
            assert_eq!(connection.execute(&sql, []), Ok(1));
        }
        assert_eq!(calls(&activity, &Query::default()), ["sound"]);
        let mut past = Vec::new();
        let visit = |call: sayso_store::PastCall| {
            past.extend(call.request.command);
            std::ops::ControlFlow::Continue(())
        };
        activity.past_calls(visit).unwrap();
        assert_eq!(past, ["sound"]);
        keep(1);
        activity.catch_up().unwrap();
        assert_eq!(activity.count_past_calls(), Ok(1));
        assert!(activity.set_aside().is_empty());
    }
}

#[test]
fn a_running_recorder_follows_a_database_that_was_replaced() {
    let home = Home::new();
    let recorder = Recorder::start(&home.paths, || ());
    recorder.flush();
    fs::remove_dir_all(home.paths.data()).unwrap();
    let activity = logged(&home, &[record("by another process", Read)]);
    recorder.record(record("by the recorder", Read));
    drop(recorder);
    assert_eq!(calls(&activity, &Query::default()), ["by the recorder", "by another process"]);
}

#[test]
fn a_newer_database_is_left_alone_and_calls_wait_for_it() {
    let home = Home::new();
    let activity = logged(&home, &[record("before", Read)]);
    let set_version = |version: u32| {
        let connection = rusqlite::Connection::open(home.paths.data().join(DATABASE)).unwrap();
        connection.pragma_update(None, "user_version", version).unwrap();
    };
    set_version(3);
    let recorder = Recorder::start(&home.paths, || ());
    recorder.record(record("meanwhile", Read));
    recorder.flush();
    assert_eq!(recorder.problem().map(|error| error.code()), Some("newer"));
    drop(recorder);
    set_version(2);
    activity.catch_up().unwrap();
    assert_eq!(calls(&activity, &Query::default()), ["meanwhile", "before"]);
}

#[test]
fn a_torn_line_costs_no_other_and_a_spool_read_twice_counts_once() {
    let home = Home::new();
    let path = home.paths.data().join(SPOOL);
    spool(&home.paths, &record("first", Read)).unwrap();
    fs::OpenOptions::new().append(true).open(&path).unwrap().write_all(b"\n{\"version\":1,\"ent").unwrap();
    spool(&home.paths, &record("second", Read)).unwrap();
    let spooled = fs::read(&path).unwrap();
    logged(&home, &[]);
    fs::write(&path, spooled).unwrap();
    assert_eq!(calls(&logged(&home, &[]), &Query::default()), ["second", "first"]);
}

#[test]
fn writers_and_readers_at_once_lose_nothing() {
    let home = Home::new();
    let (activity, recorder) = (Activity::new(&home.paths), Recorder::start(&home.paths, || ()));
    std::thread::scope(|scope| {
        for writer in 0..6 {
            let (home, activity, recorder) = (&home, &activity, &recorder);
            scope.spawn(move || {
                for round in 0..100 {
                    let record = record(&format!("job {writer} {round}"), Read);
                    if writer == 0 {
                        recorder.record(record)
                    } else {
                        spool(&home.paths, &record).unwrap()
                    }
                    if round % 20 == writer {
                        activity.catch_up().unwrap();
                    }
                }
            });
        }
    });
    drop(recorder);
    activity.catch_up().unwrap();
    assert_eq!((calls(&activity, &Query::default()).len(), activity.count_past_calls()), (600, Ok(600)));
}
