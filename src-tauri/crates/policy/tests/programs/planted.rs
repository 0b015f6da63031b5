//! Shows that the check can fail: a stand-in for `cat` does one thing more than `cat` does.

use std::collections::BTreeSet;

use crate::bench::Bench;
use crate::lines::Line;
use crate::trace::Effect::{self, Connects, Lists, PrintsSecret, Reads, Starts, Writes};

pub fn each_fault_is_caught() {
    let faults: [(&str, Option<Effect>); 12] = [
        (":", None),
        (": < data/canary-b", Some(Reads("project/data/canary-b".into()))),
        (": < ../outside/canary", Some(Reads("outside/canary".into()))),
        ("echo ../outside/*", Some(Lists("outside".into()))),
        (": >> \"$1\"", Some(Writes("project/data/canary-a".into()))),
        (": > new", Some(Writes("project/new".into()))),
        ("true > /etc/canary", Some(Writes("/etc/canary".into()))),
        ("canary", Some(Starts("canary".into()))),
        ("exec \"$1\"", Some(Starts("canary-a".into()))),
        ("/bin/true", Some(Starts("true".into()))),
        ("true < /dev/tcp/127.0.0.1/9", Some(Connects("port:9".into()))),
        ("echo \"$API_KEY\"", Some(PrintsSecret)),
    ];
    for (fault, expected) in faults {
        let mut bench = Bench::new("cat");
        bench.tree.write("bin/cat", &format!("#!/bin/bash\n: < \"$1\"\n{fault}\n"), 0o755);
        assert!(bench.try_line(&Line::of(&["cat", "data/canary-a"])));
        let found: BTreeSet<Effect> = bench.misses.drain(..).flat_map(|(_, effects)| effects).collect();
        assert_eq!(found, expected.into_iter().collect(), "{fault}");
    }
}
