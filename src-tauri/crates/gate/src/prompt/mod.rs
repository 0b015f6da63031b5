//! Draws up what the popup and the terminal show, so that neither has to trust the agent's text.

mod diff;
mod files;
mod loss;
mod notebook;
mod past;
pub(crate) mod segment;
mod view;

use std::path::Path;

pub(crate) use diff::MAX_FILE_BYTES;
use sayso_policy::secret::UNSURE_MARK;
use sayso_policy::{
    AgentMode, Asking, Cause, Choice, Part, Request, SandboxUse, Tool, Verdict, redact, visible,
};
use sayso_store::{Origin, Paths};
pub use segment::{Segment, SegmentKind};
use serde_json::Value;
pub use view::*;

use crate::approval_basis::ScriptBytes;
use crate::checker::CheckedCall;
use crate::classifier::Consulted;
use crate::mask::Redactor;

const SESSION_LETTERS: usize = 6;
const MAX_NAME_LENGTH: usize = 40;
const MAX_CLAIM_LENGTH: usize = 300;

pub(crate) struct Drafter<'a> {
    pub(crate) home: &'a Path,
    pub(crate) mask: &'a Redactor,
}

impl Drafter<'_> {
    /// `sources` are those of the decision's scripts, in order. The caller sets when it expires.
    pub(crate) fn draft(
        &self,
        paths: &Paths,
        id: u32,
        request: &Request,
        case: &CheckedCall,
        sources: &[ScriptBytes],
        consulted: &Consulted,
    ) -> Prompt {
        let (decision, tool) = (&case.decision, request.tool.kind());
        let mut subject = self.subject(request, tool, case);
        if let Subject::Files { files } = &mut subject {
            files::hide_copied(files, || {
                case.undo(paths).secrets_on_disk(case.scene.project.tree().map(Path::to_owned).as_slice())
            });
        }
        let scripts = decision
            .scripts
            .iter()
            .zip(sources)
            .map(|(script, source)| self.script(script, source, &case.scene));
        let scripts: Vec<_> = scripts.collect();
        let hides_words = self.mask.is_unsure()
            && serde_json::json!((&subject, &scripts)).to_string().contains(UNSURE_MARK);
        Prompt {
            id,
            machine: None,
            agent: visible(&redact(request.agent.as_deref().unwrap_or("An agent"))).into_owned(),
            title: title(tool, &subject, scripts.iter().any(|script| script.skill.is_some())).to_owned(),
            category: tool.category(),
            project: case.scene.project.main().map(|main| self.project(main)),
            folder: self.path(&request.cwd),
            origin: self.origin(Origin::of(request, case.scene.project.branch())),
            subject,
            parts: decision.parts.iter().map(|part| self.part(part, tool)).collect(),
            scripts,
            skills: case.scene.skills.iter().map(|skill| self.mask.line(&skill.name)).collect(),
            sandbox: sandbox_note(request, case),
            loss: self.loss(paths, tool, case),
            classification: consulted.clone().and_then(Result::ok),
            classifier_problem: consulted.clone().and_then(Result::err).map(|error| error.to_string()),
            cacheable: decision.cacheable,
            offers_edits: decision.offers_edits && case.scene.project.main().is_some(),
            offers_hour: decision.asking > Asking::Restricted,
            offers_session: decision.asking == Asking::Unmatched && request.session.is_some(),
            offers_follow: request.agent_mode == AgentMode::Unasked && case.may_follow(request).is_some(),
            choices: self.mask.choices(decision).map(|choice| self.choice(choice)).collect(),
            hides_words,
            expires_at: 0,
        }
    }

    fn origin(&self, Origin { session, branch, subagent, claim }: Origin) -> Origin {
        let name = |name: String| sayso_policy::shortened(&visible(&redact(&name)), MAX_NAME_LENGTH);
        // Many ids start with the time, so two sessions differ only at the end.
        let ending =
            |id: String| id.chars().skip(id.chars().count().saturating_sub(SESSION_LETTERS)).collect();
        Origin {
            session: session.map(ending).map(name),
            branch: branch.map(name),
            subagent: subagent.map(name),
            claim: claim
                .map(|claim| sayso_policy::shortened(&self.mask.line(&redact(&claim)), MAX_CLAIM_LENGTH)),
        }
    }

    pub(crate) fn path(&self, path: &Path) -> String {
        let short = path.strip_prefix(self.home).map(|rest| Path::new("~").join(rest));
        let short: std::path::PathBuf = short.as_deref().unwrap_or(path).components().collect();
        visible(&short.to_string_lossy()).into_owned()
    }

    pub(crate) fn project(&self, main: &Path) -> ProjectName {
        let name = main.file_name().unwrap_or(main.as_os_str());
        ProjectName { name: visible(&name.to_string_lossy()).into_owned(), path: self.path(main) }
    }

    fn subject(&self, request: &Request, tool: Tool, case: &CheckedCall) -> Subject {
        let line = request.command.as_deref().unwrap_or_default();
        match tool {
            Tool::Bash | Tool::BrowserShell => {
                Subject::Command { segments: segment::command(line, &case.decision.parts, self.mask) }
            }
            Tool::Fetch => {
                let urls = request.url.iter().chain(&request.more_urls);
                Subject::Fetch { addresses: urls.map(|url| self.address(url)).collect() }
            }
            Tool::Connect => Subject::Connect {
                address: self.address(request.url.as_deref().unwrap_or_default()),
                command: segment::command(line, &[], self.mask),
            },
            Tool::BuildSecrets
            | Tool::BuildRead
            | Tool::BuildWrite
            | Tool::InstallHooks
            | Tool::ScriptedGit
            | Tool::UseSecret
            | Tool::RealSecret => Subject::Command { segments: segment::command(line, &[], self.mask) },
            Tool::ReadFile | Tool::ListDir | Tool::SearchFiles | Tool::WriteFile | Tool::DeleteFile => {
                Subject::Files { files: self.files(request, tool, &case.scene) }
            }
            _ => Subject::Tool { name: visible(&request.tool).into_owned(), args: self.args(request) },
        }
    }

    fn address(&self, text: &str) -> Address {
        let url = url::Url::parse(text).ok();
        let host = url.as_ref().and_then(url::Url::host_str);
        let port = url.as_ref().and_then(url::Url::port).map(|port| format!(":{port}")).unwrap_or_default();
        Address {
            url: self.mask.line(text),
            domain: host.map(|host| self.mask.line(&format!("{host}{port}"))),
            look_alike: host.is_some_and(|host| host.split('.').any(|label| label.starts_with("xn--"))),
        }
    }

    fn args(&self, request: &Request) -> Vec<Argument> {
        let argument = |name: &str, text: &str| Argument {
            name: self.mask.line(name),
            value: segment::plain(text, self.mask),
        };
        let Request { query, path, url, command, .. } = request;
        let fields = [("query", query), ("path", path), ("url", url), ("command", command)];
        let fields = fields.into_iter().filter_map(|(name, text)| Some(argument(name, text.as_deref()?)));
        let args = request.args.iter().map(|(name, value)| match value {
            Value::String(text) => argument(name, text),
            value => argument(name, &format!("{value:#}")),
        });
        fields.chain(args).collect()
    }

    fn part(&self, part: &Part, tool: Tool) -> PromptPart {
        PromptPart {
            kind: part.kind,
            text: self.mask.line(&part.text),
            summary: self.mask.sentence(&part.summary),
            verdict: part.verdict,
            reason: self.mask.sentence(&part.reason),
            // Nearly every project is asked about its env files, and red would soon mean nothing.
            guarded: part.verdict != Verdict::Allow
                && tool != Tool::BuildSecrets
                && matches!(part.cause, Cause::Guard { .. }),
        }
    }

    pub(crate) fn choice(&self, choice: &Choice) -> PromptChoice {
        let rules = choice.rules.iter();
        let rules = rules.map(|rule| PromptRule {
            kind: rule.kind,
            outside: rule.outside,
            words: rule
                .leaving_program()
                .map(|program| format!("other {} calls that are allowed already", self.mask.line(program))),
            pattern: self.mask.line(&rule.pattern),
        });
        PromptChoice {
            exact: choice.exact,
            words: choice.in_words().map(str::to_owned),
            rules: rules.collect(),
        }
    }
}

fn title(tool: Tool, subject: &Subject, of_a_skill: bool) -> &'static str {
    match subject {
        Subject::Command { .. } if tool == Tool::BuildSecrets => "runs a command that wants the env files",
        Subject::Command { .. } if tool == Tool::BuildRead => "runs a command that wants a hidden path",
        Subject::Command { .. } if tool == Tool::InstallHooks => "runs a command that sets up git hooks",
        Subject::Command { .. } if matches!(tool, Tool::ScriptedGit | Tool::BuildWrite) => {
            "runs a script that changes protected files"
        }
        Subject::Command { .. } if tool == Tool::UseSecret => "runs a command that uses a secret",
        Subject::Command { .. } if tool == Tool::RealSecret => "wants a secret's real value",
        Subject::Command { .. } if of_a_skill => "wants to run a skill's script",
        Subject::Command { .. } if tool == Tool::BrowserShell => "wants to run a browser command",
        Subject::Command { .. } => "wants to run a command",
        Subject::Fetch { addresses } if addresses.len() > 1 => "wants to fetch pages",
        Subject::Fetch { .. } => "wants to fetch a page",
        Subject::Connect { .. } => "wants to connect to a host",
        Subject::Files { files } => match files.as_slice() {
            [file] => match file.action {
                FileAction::Read => "wants to read a file",
                FileAction::List => "wants to list a folder",
                FileAction::Search => "wants to search files",
                FileAction::Create => "wants to create a file",
                FileAction::Change => "wants to edit a file",
                FileAction::Delete => "wants to delete a file",
            },
            _ => "wants to change files",
        },
        Subject::Tool { .. } if tool == Tool::WebSearch => "wants to search the web",
        Subject::Tool { .. } if tool == Tool::Skill => "wants to use a skill",
        Subject::Tool { .. } => "wants to use a tool",
    }
}

fn sandbox_note(request: &Request, case: &CheckedCall) -> Option<SandboxNote> {
    if request.sandbox == SandboxUse::OutsideAgents {
        Some(SandboxNote::LeavesAgents)
    } else if case.decision.has_exits() {
        Some(SandboxNote::NeedsOutside)
    } else if case.decision.parts.iter().any(|part| part.cause == Cause::LeavesSandbox) {
        Some(SandboxNote::LeavesSayso)
    } else {
        case.decision.confined.then_some(SandboxNote::Confined)
    }
}
