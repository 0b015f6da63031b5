//! What the keeper does for a confined command while it runs: it asks the person, masks secrets and notes each block.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::JoinHandle;

use sayso_policy::permit::{Block, Work};
use sayso_policy::secret::secrets_in;
use sayso_policy::{Disk, Request};
use sayso_store::Paths;

use super::Confinement;
use super::note::{self, Weight};
use crate::keeper::Questions;
use crate::mask::Secrets;
use crate::proxy::Hosts;

const MAX_BLOCKS: usize = 200;
/// So many of one command's blocks go to the activity.
const MAX_LOGGED: usize = 10;

pub(crate) type Planner = Box<dyn Fn() -> Confinement + Send + Sync>;

#[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux has a warden"))]
pub(crate) struct Services {
    pub paths: Paths,
    pub confinement: Confinement,
    pub hosts: Arc<Hosts>,
    pub questions: Arc<Questions>,
    /// The output passes through the keeper, so a secret that is learnt later is masked too.
    pub masks_later: bool,
    secrets: Secrets,
    blocks: Mutex<Blocks>,
    reads_env_files: OnceLock<bool>,
    installs_hooks: OnceLock<bool>,
    scripts_git: OnceLock<bool>,
    changes: Mutex<HashMap<PathBuf, bool>>,
    /// Makes the plan again, from the files as they are now.
    pub(super) plan: Planner,
}

#[derive(Default)]
struct Blocks {
    seen: Vec<Block>,
    possible: BTreeSet<Block>,
    /// The ports that it wanted or looked for, which a server outside has.
    taken: BTreeSet<u16>,
    /// A script has looked for the process that has a port.
    seeks_unaided: bool,
    logging: Vec<JoinHandle<()>>,
}

#[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux has a warden"))]
impl Services {
    pub(crate) fn new(
        paths: Paths,
        plan: Planner,
        hosts: Hosts,
        questions: Arc<Questions>,
        secrets: Secrets,
        has_terminal: bool,
    ) -> Self {
        let mut services = Self {
            paths,
            masks_later: false,
            confinement: plan(),
            hosts: Arc::new(hosts),
            questions,
            secrets,
            blocks: Mutex::default(),
            reads_env_files: OnceLock::new(),
            installs_hooks: OnceLock::new(),
            scripts_git: OnceLock::new(),
            changes: Mutex::default(),
            plan,
        };
        // An earlier build may have written one into a file that this command prints.
        let Confinement { env_files, other_masked, git_logins, .. } = &services.confinement;
        env_files.iter().chain(other_masked).for_each(|file| services.mask_file(file));
        for text in git_logins {
            // A word by itself would be taken for a secret.
            services.secrets.add(secrets_in(text).into_iter().filter(|secret| secret != text));
        }
        let has_files = !env_files.is_empty() || !other_masked.is_empty();
        let runs_code = !matches!(services.confinement.permit.work, Work::Reads | Work::Edits);
        services.masks_later = runs_code && (!has_terminal || has_files);
        for path in &services.confinement.permit.unopened {
            let why = services.confinement.hides(path).filter(|_| path.exists());
            services.blocks().seen.extend(why.map(|why| Block { path: path.clone(), writes: false, why }));
        }
        services
    }

    fn blocks(&self) -> MutexGuard<'_, Blocks> {
        self.blocks.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn mask_file(&self, file: &Path) {
        let text = self.confinement.disk.text(file).unwrap_or_default();
        self.secrets.add(secrets_in(&text));
    }

    pub(super) fn may_read_env_files(&self) -> bool {
        *self.reads_env_files.get_or_init(|| self.build_may(self.questions.about("build_secrets")))
    }

    pub(super) fn may_read_key(&self, file: &Path) -> bool {
        self.build_may(super::linked::question("build_read", &self.questions.about("bash"), file))
    }

    fn build_may(&self, request: Request) -> bool {
        self.questions.ask(self.confinement.permit.question(request)).is_ok()
    }

    pub(super) fn may_change(&self, file: &Path) -> bool {
        let ask = || {
            self.questions
                .ask(super::linked::question("build_write", &self.questions.about("bash"), file))
                .is_ok()
        };
        let mut answers = self.changes.lock().unwrap_or_else(PoisonError::into_inner);
        *answers.entry(file.to_owned()).or_insert_with(ask)
    }

    /// For a file that the command may have wanted, such as one that it opened for an update and got only to read.
    pub(super) fn may_have_blocked(&self, block: Block) {
        let mut blocks = self.blocks();
        if blocks.possible.len() < MAX_BLOCKS {
            blocks.possible.insert(block);
        }
    }

    pub(super) fn may_install_hooks(&self) -> bool {
        *self.installs_hooks.get_or_init(|| self.build_may(self.questions.about("install_hooks")))
    }

    /// `first` is the protected file that git came to first.
    pub(super) fn may_script_git(&self, first: &Path) -> bool {
        let path = Some(first.to_string_lossy().into_owned());
        let ask = || self.questions.ask(Request { path, ..self.questions.about("scripted_git") }).is_ok();
        *self.scripts_git.get_or_init(ask)
    }

    pub(super) fn seeks_unaided(&self) {
        self.blocks().seeks_unaided = true;
    }

    pub(super) fn found_taken(&self, port: u16) {
        self.blocks().taken.insert(port);
    }

    pub(super) fn blocked(&self, block: Block) {
        let (weight, mut blocks) = (note::weight(&block, &self.confinement), self.blocks());
        if weight != Weight::Noise && blocks.seen.len() < MAX_BLOCKS && !blocks.seen.contains(&block) {
            // A server may run for hours, so the person does not have to wait for its end.
            if weight == Weight::Always {
                self.log(&block, &mut blocks);
            }
            blocks.seen.push(block);
        }
    }

    fn log(&self, block: &Block, blocks: &mut Blocks) {
        let request = block.as_request(&self.questions.about("bash"), &self.confinement.home);
        if let Some(request) = request.filter(|_| blocks.logging.len() < MAX_LOGGED) {
            let questions = Arc::clone(&self.questions);
            blocks.logging.extend(std::thread::Builder::new().spawn(move || drop(questions.ask(request))));
        }
    }

    /// For the agent, once the command has ended. `complaints` are lines of its output that tell of a refusal.
    pub(crate) fn note(&self, failed: bool, complaints: &[String]) -> Option<String> {
        complaints
            .iter()
            .flat_map(|line| note::blocks_in(line, &self.confinement))
            .for_each(|block| self.blocked(block));
        let mut blocks = self.blocks();
        let mut told = blocks.seen.clone();
        told.retain(|block| failed || note::weight(block, &self.confinement) == Weight::Always);
        told.sort_by_key(|block| note::weight(block, &self.confinement));
        for block in told.iter().filter(|block| note::weight(block, &self.confinement) == Weight::IfItFailed)
        {
            self.log(block, &mut blocks);
        }
        told.extend(blocks.possible.iter().filter(|block| failed && !blocks.seen.contains(block)).cloned());
        let logging = std::mem::take(&mut blocks.logging);
        let seeks = self.confinement.permit.seeks_processes;
        let unseen = note::unseen(&blocks.taken, failed && seeks).filter(|_| failed || seeks);
        let unseen = unseen.or_else(|| blocks.seeks_unaided.then(|| note::SEEKS_UNAIDED.to_owned()));
        drop(blocks);
        logging.into_iter().for_each(|thread| drop(thread.join()));
        let half_done = (self.scripts_git.get() == Some(&false)).then(|| note::HALF_DONE.to_owned());
        let refused: Vec<String> = self
            .hosts
            .notes(failed)
            .into_iter()
            .chain(half_done)
            .chain(unseen)
            .chain(note::nested(complaints))
            .collect();
        note::note(&refused, &told, !complaints.is_empty(), &self.confinement.home)
    }
}
