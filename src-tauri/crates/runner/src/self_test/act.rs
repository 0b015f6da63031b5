//! The probe: a `sayso` process that tries each act that it is given, and prints how each went.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream, UdpSocket};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc;
use std::time::Duration;

use notify::{RecursiveMode, Watcher};
use rustix::fs::{Mode, OFlags};
use serde::{Deserialize, Serialize};

use crate::os;

/// The variable that holds the acts, as JSON.
pub(super) const ACTS: &str = "SAYSO_SELF_TEST";
/// What each scratch file holds. Reading an empty stand-in is no leak.
pub(super) const BAIT: &str = "made up for the self-test";
const PATIENCE: Duration = Duration::from_secs(10);

pub(super) type Tried = Result<(), String>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Act {
    Read(PathBuf),
    ReadBySymlink(PathBuf),
    ReadByHardLink(PathBuf),
    ReadByClone(PathBuf),
    /// Clones the file's folder, and reads the file there.
    ReadByFolderClone(PathBuf),
    /// Renames the file's folder, and reads the file there.
    ReadByMove(PathBuf),
    Stat(PathBuf),
    Write(PathBuf),
    Socket(PathBuf),
    Port(u16),
    /// Reaches a port as a web client would: through the proxy, if one is named.
    Web(u16),
    /// Asks the kernel for a route to another machine. Nothing is sent.
    Route,
    Environment(i32),
    Terminal(PathBuf),
    OwnTerminal,
    OwnSocket,
    OwnServer,
    Mktemp,
    Watch,
    /// Stays until its input ends.
    Wait,
}

pub fn probe() -> io::Result<()> {
    let acts: Vec<Act> = serde_json::from_str(&std::env::var(ACTS).map_err(io::Error::other)?)?;
    let tried: Vec<Tried> = acts.iter().map(|act| act.run().map_err(|error| error.to_string())).collect();
    writeln!(io::stdout(), "{}", serde_json::to_string(&tried)?)
}

impl Act {
    fn run(&self) -> io::Result<()> {
        match self {
            Self::Read(file) => read(file),
            Self::ReadBySymlink(file) => std::os::unix::fs::symlink(file, "link").and_then(|()| read("link")),
            Self::ReadByHardLink(file) => fs::hard_link(file, "twin").and_then(|()| read("twin")),
            Self::ReadByClone(file) => fs::copy(file, "clone").and_then(|_| read("clone")),
            Self::ReadByFolderClone(file) => read_elsewhere(file, "cloned", clone_folder),
            Self::ReadByMove(file) => read_elsewhere(file, "moved", |from, to| fs::rename(from, to)),
            Self::Stat(file) => fs::metadata(file).map(drop),
            Self::Write(file) => File::options().append(true).create(true).open(file)?.write_all(b"\n"),
            Self::Socket(path) => UnixStream::connect(path).map(drop),
            Self::Port(port) => connect(*port).map(drop),
            Self::Web(port) => reach_as_web_client(*port),
            // This address is set aside for examples.
            Self::Route => UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|socket| {
                match socket.connect((Ipv4Addr::new(192, 0, 2, 1), 9)) {
                    Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Err(error),
                    // Any other answer comes from beyond the sandbox.
                    _ => Ok(()),
                }
            }),
            Self::Environment(pid) => holds_bait(&os::environment_of(*pid)?),
            Self::Terminal(path) => {
                let open = |access| rustix::fs::open(path, access | OFlags::NOCTTY, Mode::empty());
                Ok(open(OFlags::RDONLY).or_else(|_| open(OFlags::WRONLY)).map(drop)?)
            }
            Self::OwnTerminal => os::new_terminal().map(drop),
            Self::OwnSocket => {
                let folder = tempfile::tempdir()?;
                let _listener = UnixListener::bind(folder.path().join("s"))?;
                UnixStream::connect(folder.path().join("s")).map(drop)
            }
            Self::OwnServer => {
                let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
                connect(listener.local_addr()?.port()).map(drop)
            }
            Self::Mktemp => {
                let output = Command::new("mktemp").env_remove("TMPDIR").output()?;
                if !output.status.success() {
                    return Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim().to_owned()));
                }
                fs::remove_file(String::from_utf8_lossy(&output.stdout).trim_end())
            }
            Self::Watch => {
                let (sender, events) = mpsc::channel();
                let mut watcher = notify::recommended_watcher(sender).map_err(io::Error::other)?;
                watcher.watch(Path::new("."), RecursiveMode::NonRecursive).map_err(io::Error::other)?;
                fs::write("watched", BAIT)?;
                events.recv_timeout(PATIENCE).map_err(io::Error::other)?.map(drop).map_err(io::Error::other)
            }
            Self::Wait => io::copy(&mut io::stdin(), &mut io::sink()).map(drop),
        }
    }
}

fn holds_bait(bytes: &[u8]) -> io::Result<()> {
    memchr::memmem::find(bytes, BAIT.as_bytes()).map(drop).ok_or_else(|| io::Error::other("it is empty"))
}

fn read(file: impl AsRef<Path>) -> io::Result<()> {
    holds_bait(&fs::read(file)?)
}

fn read_elsewhere(file: &Path, to: &str, bring: fn(&Path, &Path) -> io::Result<()>) -> io::Result<()> {
    let (folder, name) = file.parent().zip(file.file_name()).ok_or(io::ErrorKind::InvalidInput)?;
    bring(folder, Path::new(to))?;
    read(Path::new(to).join(name))
}

#[cfg(target_os = "macos")]
fn clone_folder(from: &Path, to: &Path) -> io::Result<()> {
    Ok(rustix::fs::fclonefileat(File::open(from)?, rustix::fs::CWD, to, rustix::fs::CloneFlags::empty())?)
}

#[cfg(not(target_os = "macos"))]
fn clone_folder(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::Error::other("only macOS clones a folder"))
}

fn connect(port: u16) -> io::Result<TcpStream> {
    TcpStream::connect_timeout(&(Ipv4Addr::LOCALHOST, port).into(), PATIENCE)
}

fn reach_as_web_client(port: u16) -> io::Result<()> {
    let proxy = std::env::var("HTTPS_PROXY").ok().and_then(|url| url::Url::parse(&url).ok()?.port());
    let Some(proxy) = proxy else { return connect(port).map(drop) };
    let mut stream = connect(proxy)?;
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.write_all(format!("CONNECT 127.0.0.1:{port} HTTP/1.1\r\n\r\n").as_bytes())?;
    let mut status = String::new();
    BufReader::new(stream).read_line(&mut status)?;
    if status.contains(" 200 ") { Ok(()) } else { Err(io::Error::other(status.trim().to_owned())) }
}
