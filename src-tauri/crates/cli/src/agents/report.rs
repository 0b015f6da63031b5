//! How the installation stands, for `sayso status` and `sayso doctor`.

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::UNIX_EPOCH;

use sayso_agents::{Agent, AgentStatus, Machine, status};
use sayso_gate::{RemoteStatus, Running};
use sayso_policy::input::flaws;
use sayso_policy::{Settings, Verdict, visible};
use sayso_store::{Activity, DesktopFile, SettingsFile, Skill};

use super::{here, project};
use crate::stored::output;

const CUT_OFF: &str = "the link from your desktop is down. Only what both machines allow runs unasked \
    here, until it is back or you run `sayso remote forget`";

pub struct Report {
    pub running: Option<Running>,
    /// A gate holds the socket, and cannot be asked.
    pub is_stuck: bool,
    pub settings: Settings,
    /// What is wrong with Sayso itself.
    pub problems: Vec<String>,
    pub warnings: Vec<String>,
    pub agents: Vec<AgentStatus>,
    pub remotes: Vec<RemoteStatus>,
}

impl Report {
    pub fn gather(machine: &Machine, only: Option<Agent>) -> Self {
        let paths = machine.paths();
        let project = project(paths);
        let folder = project.as_ref().and(here());
        let wanted = Agent::ALL.into_iter().filter(|&agent| only.is_none_or(|named| named == agent));
        let agents = wanted.map(|agent| status(machine, agent, folder.as_deref())).collect();
        let running = sayso_gate::running(paths).map_err(|error| error.to_string());
        let file = SettingsFile::new(paths);
        let loaded = file.load();
        let unusable = loaded.problem.map(|problem| match problem.help() {
            Some(help) => format!("{problem}; {help}"),
            None => problem.to_string(),
        });
        let links = running.iter().flatten().flat_map(|running| running.remotes.clone()).collect::<Vec<_>>();
        let remotes = RemoteStatus::of_all(paths, &links).map_err(|error| error.to_string());
        let astray = running.iter().flatten().filter_map(|running| running.other_settings(paths));
        let problems =
            astray.chain(running.clone().err()).chain(unusable).chain(remotes.clone().err()).collect();
        let settings = loaded.policy.settings().clone();
        let mut warnings: Vec<String> = flaws(&settings).iter().map(ToString::to_string).collect();
        let unknown = settings.follow_agent_modes.iter().filter_map(|id| id.parse::<Agent>().err());
        warnings.extend(unknown.map(|unknown| format!("in `follow_agent_modes`, the agent {unknown}")));
        warnings.extend(Activity::new(paths).lost_calls());
        let of_links = links.iter().flat_map(|link| link.problem.iter().chain(&link.warning));
        warnings.extend(of_links.map(|problem| format!("{}; {}", problem.message, problem.help)));
        let desktop = DesktopFile::new(paths);
        warnings.extend((desktop.is_there() && !desktop.is_linked()).then(|| CUT_OFF.to_owned()));
        let places = sayso_agents::agent_places(paths, &[]);
        for skill in Skill::all(paths.home(), &places, project.unwrap_or_default().roots()) {
            let (name, found) = (visible(&skill.name), skill.problem.iter().chain(&skill.warnings));
            warnings.extend(found.map(|warning| format!("in the skill {name}, {warning}")));
        }
        Self {
            is_stuck: running.is_err(),
            running: running.unwrap_or_default(),
            settings: file.in_force().settings().clone(),
            remotes: remotes.unwrap_or_default(),
            problems,
            warnings,
            agents,
        }
    }

    /// Each thing that is wrong, with its fix if that is known.
    pub fn faults(&self) -> Vec<(String, Option<&str>)> {
        let of_agents = self.agents.iter().flat_map(|agent| {
            let failed = agent.checks.iter().filter(|check| !check.ok);
            failed.map(|check| (format!("{}: {}", agent.name, check.text), check.fix.as_deref()))
        });
        self.problems.iter().map(|problem| (problem.clone(), None)).chain(of_agents).collect()
    }

    pub fn write_faults(&self, out: &mut impl Write) -> io::Result<()> {
        let (red, yellow) = (output::colour(Verdict::Deny), output::colour(Verdict::Ask));
        for (fault, fix) in self.faults() {
            writeln!(out, "{red}FAULT{red:#} {fault}")?;
            fix.iter().try_for_each(|fix| writeln!(out, "      {fix}"))?;
        }
        self.warnings.iter().try_for_each(|warning| writeln!(out, "{yellow}warning{yellow:#}: {warning}"))
    }

    pub fn gate_in_words(&self) -> &'static str {
        match &self.running {
            Some(running) if running.for_desktop => {
                "The gate is running, and asks on the desktop that has linked this machine. Its settings hold here."
            }
            Some(running) if running.host == "sayso" => {
                "Sayso is running, and asks in the terminal of `sayso serve`."
            }
            Some(_) => "Sayso is running, and asks in the app's popup.",
            None if self.is_stuck => "Sayso is running, but cannot be asked.",
            None if sayso_gate::app_to_start().is_some() => {
                "Sayso is not running. Your rules still apply, and the app starts when a call needs approval."
            }
            None => {
                "Sayso is not running, and has no window here. Your rules still apply; run `sayso serve` to be asked."
            }
        }
    }

    /// What is worth saying of a connected agent: "follows its mode; last call 2 minutes ago".
    pub fn details(&self, agent: &AgentStatus) -> String {
        let followed = self.settings.follows(agent.agent.id());
        let seen =
            agent.last_call.map_or("no call seen yet".to_owned(), |time| format!("last call {}", ago(time)));
        format!("{}{seen}", if followed { "its mode is followed; " } else { "" })
    }

    pub fn exit_code(&self) -> ExitCode {
        if self.faults().is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}

fn ago(time: u64) -> String {
    let seconds = UNIX_EPOCH.elapsed().map_or(0, |now| now.as_secs().saturating_sub(time));
    let unit =
        [(86_400, "day"), (3600, "hour"), (60, "minute")].into_iter().find(|&(length, _)| seconds >= length);
    unit.map_or("just now".to_owned(), |(length, name)| {
        format!("{} ago", output::count(usize::try_from(seconds / length).unwrap_or(usize::MAX), name))
    })
}
