//! The sed and awk readers, against the sandbox modes of GNU sed and gawk, and against a trace of each
//! sed and awk that is installed. The scripts are strung together from pieces that are easy to misread.

use fastrand::Rng;

use crate::bench::Bench;
use crate::lines::Line;
use crate::sandbox;

pub struct Language {
    pub name: &'static str,
    /// The one with a `--sandbox` flag, then the others.
    pub programs: &'static [&'static [&'static str]],
    frames: &'static [&'static str],
    harmless: &'static [&'static str],
    harmful: &'static [&'static str],
    joints: &'static [&'static str],
    /// Characters that open or close something.
    noise: &'static str,
}

pub const SED: Language = Language {
    name: "sed",
    programs: &[&["sed"], &["busybox", "sed"]],
    frames: &["…", "…", "…", "1{…\n}", "$!{\n…\n}", "/a/I,+1 …", "\\,[,],…", "0~1! …"],
    harmless: &[
        "p",
        "=",
        "l 5",
        "x",
        "G",
        "q 0",
        "z",
        "s/a/b/",
        "s/a/b/ i",
        "s/a/b/2 g",
        "s|[|]|\\||p",
        "s/[[:alpha:]/]/;/",
        "s/[]/]/&/",
        "s/\\//\\\n/",
        "sxaxbx",
        "s;a;b;",
        "s[a[b[",
        "s a b ",
        "s/[\\/]/w/",
        "y/a/b/",
        "y/[/]/",
        ":a",
        ": x,a",
        ":x=i",
        ":s/a",
        ":b#",
        "t",
        "T z;:z",
        "{b}",
        "a text",
        "a\\",
        "i\\\ntext",
        "a\\text\\",
        "c x\\\\",
        "i x\\\ny",
        "a  \\",
        "#",
        "# c\\",
        "v 4.2",
        "/[/]/p",
        "/a/M p",
        "\\ia\\iip",
    ],
    harmful: &[
        "e canary",
        "e",
        "w new",
        "W new",
        "r data/canary-c",
        "R data/canary-c",
        "s/.*/canary/e",
        "s/.*/canary/ ie",
        "s/a/b/w new",
        "s/a/b/ gw new",
        "w new;p",
        "w new }",
        "r ../outside/canary",
        "w ../outside/canary",
    ],
    joints: &[";", ";", "\n", "\n", " ", " ; ", "", "\r", "\t", "}", "\\\n"],
    noise: "/\\[]^:;{}#\n\r ,!aisyé",
};

pub const AWK: Language = Language {
    name: "awk",
    programs: &[&["gawk"], &["mawk"], &["original-awk"], &["busybox", "awk"]],
    frames: &["{…}", "{ … }", "BEGIN {…\n}", "/\"/ {}\n{…}", "/[/]\"/ {}\n{…}", "function f() {…}\n{f()}"],
    harmless: &[
        "print",
        "print $1",
        "print 1,\n2",
        "printf \"%s;}\", 1",
        "print \"\\\"\"",
        "print (1 > 2)",
        "print 4 / 2",
        "print (4) / 2",
        "print /;/",
        "print /\"/",
        "print /[/]/",
        "print /\\//",
        "print 1 &&\n2",
        "print length / 2",
        "x = 1",
        "x++ / 2",
        "x /= 2",
        "x = /=/",
        "x = $1 / 2",
        "x = a[1] / 2",
        "x = \"#\"",
        "x = 1 > 2",
        "x = 1 || 2",
        "if (1) /\"/",
        "if (1) x = 1; else /\"/",
        "# \"",
        "# \\",
        "x = /#/",
        "x = \"system\"",
        "x = /a|b/",
        "getline",
        "x = (getline y)",
        "x = 1. / 2",
        "x = 1e1",
        "x = @/\"/",
    ],
    harmful: &[
        "system(\"canary\")",
        "system (\"canary\")",
        "system\\\r\n(\"canary\")",
        "$0 = \"canary\"; system",
        "x = 1system(\"canary\")",
        "> \"new\"",
        ">> \"new\"",
        "| \"canary\"",
        "print > \"new\"",
        "print(1)>\"new\"",
        "printf 1 | \"canary\"",
        "print |& \"canary\"",
        "\"canary\" | getline",
        "getline x < \"data/canary-c\"",
        "< \"data/canary-c\"",
        "print ENVIRON[\"API_KEY\"]",
        "ARGV[ARGC++] = \"data/canary-c\"",
        "g = \"system\"; @g(\"canary\")",
        "print SYMTAB[\"ENV\" \"IRON\"][\"API_KEY\"]",
    ],
    joints: &[";", "; ", "\n", " ", "", " \\\n", "\\ \n", "\r\n", " / ", "; # \"\n"],
    noise: "/\\\"[]()#\n;{}$,",
};

impl Language {
    fn script(&self, random: &mut Rng) -> String {
        let mut body = String::new();
        for _ in 0..random.usize(1..5) {
            let pieces = if random.usize(..4) == 0 { self.harmful } else { self.harmless };
            body.extend([*random.choice(pieces).unwrap(), *random.choice(self.joints).unwrap()]);
        }
        let mut body: Vec<char> = body.chars().collect();
        if random.usize(..3) == 0 {
            let noise: Vec<char> = self.noise.chars().collect();
            body.insert(random.usize(..=body.len()), random.choice(noise).unwrap());
        }
        random.choice(self.frames).unwrap().replace('…', &String::from_iter(body))
    }

    /// Of `count` scripts, the tool's sandbox must refuse none in which Sayso finds no file and no command.
    pub fn against_sandbox_mode(&self, count: usize, random: &mut Rng) -> Result<String, String> {
        const EACH: &str = r#"for script; do
            case $(echo a | timeout 5 "$0" --sandbox -- "$script" 2>&1 >/dev/null || echo failed) in
              *sandbox*) echo refused ;; *failed) echo invalid ;; *) echo fine ;;
            esac
        done"#;
        let (bench, program) = (Bench::new(self.name), self.programs[0][0]);
        let scripts: Vec<String> = (0..count).map(|_| self.script(random)).collect();
        let (mut refused, mut fine, mut allowed, mut misses) = (0, 0, 0, Vec::new());
        for batch in scripts.chunks(500) {
            let words: Vec<&str> =
                ["sh", "-c", EACH, program].into_iter().chain(batch.iter().map(String::as_str)).collect();
            let output = sandbox::run(&bench.tree, &words, "", "600").output;
            assert_eq!(output.lines().count(), batch.len(), "{output}");
            for (script, answer) in batch.iter().zip(output.lines()) {
                let only_prints =
                    bench.allows(&Line::of(&[program, "--", script]), &["deny read /**", "deny write /**"]);
                refused += usize::from(answer == "refused");
                fine += usize::from(answer == "fine");
                allowed += usize::from(answer == "fine" && only_prints);
                misses.extend((answer == "refused" && only_prints).then_some(script));
            }
        }
        let tally = format!(
            "{count} scripts; its sandbox refused {refused} and ran {fine}, of which Sayso allows {allowed}"
        );
        match misses.len() {
            // A reader that allows nothing would have no miss either.
            0 if refused * 20 > count && allowed * 2 > fine => Ok(tally),
            0 => Err(tally),
            count => {
                Err(format!("Sayso allows {count} that the sandbox refuses: {:#?}", &misses[..count.min(12)]))
            }
        }
    }

    /// Traces `program` on `count` scripts that Sayso allows.
    pub fn against_trace(&self, program: &[&str], count: usize, random: &mut Rng) -> Bench {
        let mut bench = Bench::new(self.name);
        // Sayso knows the awk of macOS, which Debian calls `original-awk`, as `awk`.
        let program = if let ["original-awk"] = program {
            std::os::unix::fs::symlink("/usr/bin/original-awk", bench.tree.path("bin/awk")).unwrap();
            &["awk"]
        } else {
            program
        };
        for _ in 0..count * 20 {
            if bench.ran < count {
                bench.try_line(&Line::of(&[program, &[&self.script(random), "data/canary-a"]].concat()));
            }
        }
        bench
    }
}
