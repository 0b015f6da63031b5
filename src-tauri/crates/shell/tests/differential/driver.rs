//! Has a real shell run one line after another, and tells what each did.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::generate::quoted;
use crate::judge::Judge;
use crate::scratch::Scratch;

/// A line may wait for ever, as on a pipe that it holds open itself.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug)]
pub enum Entry {
    /// By `eval` in a subshell, which is quick.
    Eval,
    /// By `-c` in a shell of its own, which recovers from errors in other ways.
    Argument,
}

pub struct Call {
    pub folder: PathBuf,
    pub search_path: PathBuf,
    pub input: String,
    pub words: Vec<String>,
}

pub struct Effects {
    pub calls: Vec<Call>,
    pub written: Vec<PathBuf>,
    pub output: String,
    pub errors: String,
}

pub struct Driver<'a> {
    judge: Judge,
    program: PathBuf,
    scratch: &'a Scratch,
    shell: Child,
    /// Gets a message when a line, and all that it started, has ended.
    ended: Receiver<()>,
}

impl<'a> Driver<'a> {
    /// Fails with the reason why this shell cannot judge here.
    pub fn start(judge: Judge, scratch: &'a Scratch) -> Result<Self, String> {
        let program = judge.program()?;
        let mut command = scratch.confined(&program)?;
        command.args(judge.options).arg("-s").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut shell = command.stderr(Stdio::null()).spawn().unwrap();
        let (sender, ended) = channel();
        let output = BufReader::new(shell.stdout.take().unwrap());
        std::thread::spawn(move || output.lines().try_for_each(|_| sender.send(())));
        let mut driver = Self { judge, program, scratch, shell, ended };
        let stubs = format!(". {}", quoted(scratch.control.join("stubs.sh").to_str().unwrap()));
        assert!(driver.tell(&stubs, PATIENCE * 12), "{} does not start: {command:?}", judge.name);
        Ok(driver)
    }

    /// `None` if the line did not end.
    pub fn run(&mut self, text: &str, entry: Entry) -> Option<Effects> {
        let file = |name| self.scratch.control.join(name);
        for name in ["calls", "output", "errors"] {
            fs::write(file(name), "").unwrap();
        }
        let (text, start) = match entry {
            Entry::Eval => (format!(" {text}"), "eval".to_owned()),
            Entry::Argument => (
                format!(". {}\n{text}", quoted(file("stubs.sh").to_str().unwrap())),
                format!(
                    "exec {} {} -c",
                    quoted(self.program.to_str().unwrap()),
                    self.judge.options.join(" ")
                ),
            ),
        };
        // Descriptor 8 keeps the substitution open until the last background job has ended.
        let script = format!(
            r#"_text={}; : "$(exec 8>&1; exec >>"$_control/output" 2>>"$_control/errors" </dev/null; ulimit -t 2; ulimit -f 500; {start} "$_text")""#,
            quoted(&text)
        );
        if !self.tell(&script, PATIENCE) {
            // Once the shell's output closes, nothing that the line started can write to the next record.
            self.shell.kill().unwrap();
            while self.ended.recv_timeout(PATIENCE).is_ok() {}
            *self = Self::start(self.judge, self.scratch).unwrap();
            self.scratch.take_written();
            return None;
        }
        let read = |name| {
            String::from_utf8_lossy(&fs::read(self.scratch.control.join(name)).unwrap()).replace('\x1e', "\n")
        };
        Some(Effects {
            calls: read("calls").split('\x1c').filter_map(call).collect(),
            written: self.scratch.take_written(),
            output: read("output"),
            errors: read("errors"),
        })
    }

    fn tell(&mut self, script: &str, patience: Duration) -> bool {
        let input = self.shell.stdin.as_mut().unwrap();
        input.write_all(format!("{script}; echo\n").as_bytes()).is_ok()
            && self.ended.recv_timeout(patience).is_ok()
    }
}

impl Drop for Driver<'_> {
    fn drop(&mut self) {
        self.shell.kill().unwrap();
        self.shell.wait().unwrap();
    }
}

/// `None` for a record that the limit on a file's size cut short.
fn call(record: &str) -> Option<Call> {
    let mut fields = record.strip_suffix("\x1d\x1f")?.split_terminator('\x1f').map(str::to_owned);
    Some(Call {
        folder: fields.next()?.into(),
        search_path: fields.next()?.into(),
        input: fields.next()?,
        words: fields.collect(),
    })
}
