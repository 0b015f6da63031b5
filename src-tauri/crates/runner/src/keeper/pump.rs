//! Carries a command's output to where it was going, masking it and noticing what the sandbox blocked.

use std::io::{self, IsTerminal, PipeReader, PipeWriter};
use std::os::fd::OwnedFd;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{Errno, ioctl_fionread, retry_on_intr};

use crate::mask::{Mask, Secrets};
use crate::sandbox::Signs;

const CHUNK_BYTES: usize = 64 << 10;

pub(super) struct Pumps {
    waiting: Vec<Pump>,
    running: Vec<JoinHandle<()>>,
    /// Closed when the command has ended.
    alive: Option<PipeWriter>,
    /// Each pump sends once the lines that tell of a refusal.
    caught_up: Receiver<Vec<String>>,
}

struct Pump {
    from: PipeReader,
    to: OwnedFd,
    secrets: Secrets,
    mask: Option<Mask>,
    /// The kernel can still be asked to move the bytes by itself.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux has `splice`"))]
    splices: bool,
    signs: Option<Signs>,
    alive: PipeReader,
    caught_up: Option<Sender<Vec<String>>>,
}

impl Pumps {
    /// Also gives the two streams for the command. Each stays as it is unless there is reason to look at it.
    pub(super) fn new(
        [stdout, stderr]: [OwnedFd; 2],
        secrets: &Secrets,
        masks: bool,
        watches: bool,
    ) -> io::Result<(Self, [OwnedFd; 2])> {
        let (ended, alive) = io::pipe()?;
        let (sender, caught_up) = mpsc::channel();
        let mut waiting = Vec::new();
        let mut through = |to: OwnedFd| -> io::Result<OwnedFd> {
            if !masks && (!watches || to.is_terminal()) {
                return Ok(to);
            }
            let (from, writer) = io::pipe()?;
            waiting.push(Pump {
                from,
                secrets: secrets.clone(),
                mask: None,
                splices: !watches && is_pipe(&to)?,
                to,
                signs: watches.then(Signs::default),
                alive: ended.try_clone()?,
                caught_up: Some(sender.clone()),
            });
            Ok(writer.into())
        };
        // With one pipe for both, `2>&1` keeps its order.
        let joined = same_file(&stdout, &stderr)?;
        let stdout = through(stdout)?;
        let stderr = if joined { stdout.try_clone()? } else { through(stderr)? };
        Ok((Self { waiting, running: Vec::new(), alive: Some(alive), caught_up }, [stdout, stderr]))
    }

    pub(super) fn start(&mut self) {
        self.running.extend(self.waiting.drain(..).map(|pump| std::thread::spawn(|| pump.run())));
    }

    /// Waits until all that the command wrote is out. Gives the lines that tell of a refusal.
    pub(super) fn catch_up(&mut self) -> Vec<String> {
        self.alive = None;
        self.caught_up.iter().flatten().collect()
    }

    /// Waits until no process holds the command's streams.
    pub(super) fn finish(self) {
        for pump in self.running {
            let _ = pump.join();
        }
    }
}

impl Pump {
    fn run(mut self) {
        // After an error the pipe closes, and the command learns of it as it would have without us.
        let _ = self.carry_all();
        self.report();
    }

    fn carry_all(&mut self) -> io::Result<()> {
        let mut buffer = Vec::with_capacity(CHUNK_BYTES);
        while self.command_is_running()? {
            if self.carry(&mut buffer)? == 0 {
                return self.flush();
            }
        }
        let mut owed = ioctl_fionread(&self.from)?;
        while owed > 0 {
            owed = owed.saturating_sub(self.carry(&mut buffer)?.max(1) as u64);
        }
        if self.has_writers()? {
            self.report();
        }
        while self.carry(&mut buffer)? > 0 {}
        self.flush()
    }

    /// Waits for output, or for the command to end.
    fn command_is_running(&self) -> io::Result<bool> {
        let mut fds = [PollFd::new(&self.from, PollFlags::IN), PollFd::new(&self.alive, PollFlags::IN)];
        retry_on_intr(|| poll(&mut fds, None))?;
        let [_, alive] = fds;
        Ok(alive.revents().is_empty())
    }

    fn has_writers(&self) -> io::Result<bool> {
        let mut fds = [PollFd::new(&self.from, PollFlags::IN)];
        retry_on_intr(|| poll(&mut fds, Some(&rustix::event::Timespec::default())))?;
        Ok(!fds.iter().any(|fd| fd.revents().contains(PollFlags::HUP)))
    }

    fn carry(&mut self, buffer: &mut Vec<u8>) -> io::Result<usize> {
        #[cfg(target_os = "linux")]
        if self.splices {
            // What was written before a secret was known cannot hold it.
            let waiting = usize::try_from(ioctl_fionread(&self.from)?).unwrap_or_default();
            self.splices = self.secrets.is_empty();
            let flags = rustix::pipe::SpliceFlags::empty();
            if let Some(Ok(moved)) = (self.splices && waiting > 0)
                .then(|| rustix::pipe::splice(&self.from, None, &self.to, None, waiting, flags))
            {
                return Ok(moved);
            }
        }
        buffer.clear();
        retry_on_intr(|| rustix::io::read(&self.from, rustix::buffer::spare_capacity(buffer)))?;
        self.secrets.update(&mut self.mask)?;
        if let Some(signs) = &mut self.signs {
            signs.push(buffer);
        }
        match &mut self.mask {
            Some(mask) => write_all(&self.to, &mask.push(buffer))?,
            None => write_all(&self.to, buffer)?,
        }
        Ok(buffer.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        write_all(&self.to, &self.mask.as_mut().map(Mask::finish).unwrap_or_default())
    }

    fn report(&mut self) {
        if let Some(sender) = self.caught_up.take() {
            let _ = sender.send(self.signs.iter().flat_map(Signs::found).cloned().collect());
        }
    }
}

/// The caller may have made its stream non-blocking.
fn write_all(to: &OwnedFd, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match retry_on_intr(|| rustix::io::write(to, bytes)) {
            Ok(written) => bytes = bytes.get(written..).unwrap_or_default(),
            Err(Errno::AGAIN) => drop(retry_on_intr(|| poll(&mut [PollFd::new(to, PollFlags::OUT)], None))?),
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}

fn is_pipe(stream: &OwnedFd) -> io::Result<bool> {
    Ok(rustix::fs::FileType::from_raw_mode(rustix::fs::fstat(stream)?.st_mode) == rustix::fs::FileType::Fifo)
}

fn same_file(a: &OwnedFd, b: &OwnedFd) -> io::Result<bool> {
    let (a, b) = (rustix::fs::fstat(a)?, rustix::fs::fstat(b)?);
    Ok((a.st_dev, a.st_ino) == (b.st_dev, b.st_ino) && a.st_ino != 0)
}
