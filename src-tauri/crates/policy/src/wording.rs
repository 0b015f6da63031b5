//! The words for each reason. Nothing reads them back.

use crate::permit::Need;
use crate::reason::{Detour, Outside, Reason, RuleAt};
use crate::standing::Doubt;
use crate::{RuleSource, Verdict};

/// A reason, as the second half of a sentence.
pub(crate) struct Clause {
    text: String,
    /// It starts with a name, which is never given a capital.
    starts_with_name: bool,
}

impl Clause {
    fn of(text: impl Into<String>) -> Self {
        Self { text: text.into(), starts_with_name: false }
    }

    fn named(text: String) -> Self {
        Self { text, starts_with_name: true }
    }

    fn and(self, more: &str) -> Self {
        Self { text: self.text + more, ..self }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// As a sentence of its own.
    pub fn sentence(&self) -> String {
        let mut letters = self.text.chars();
        let first = letters
            .next()
            .map(|first| if self.starts_with_name { first } else { first.to_ascii_uppercase() });
        first.into_iter().chain(letters).collect()
    }
}

fn rule_name(RuleAt { source, index, rule }: &RuleAt) -> String {
    match source {
        RuleSource::Settings => format!("rule {}, `{}`", index + 1, rule.pattern),
        RuleSource::Team => format!("the project's rule {}, `{}`", index + 1, rule.pattern),
        RuleSource::Machine => format!("this machine's own rule {}, `{}`", index + 1, rule.pattern),
        RuleSource::Desktop => format!("the desktop's rule {}, `{}`", index + 1, rule.pattern),
        RuleSource::Agent => format!("the agent's own rule `{}`", rule.pattern),
    }
}

pub(crate) fn reason(reason: &Reason) -> Clause {
    let text = match reason {
        Reason::Invalid(problem) | Reason::RulesUnreadable(problem) => return Clause::named(problem.clone()),
        Reason::Skill(refusal) => refusal,
        Reason::Unlisted(program) => &format!("`{program}` is not one of the listed programs"),
        Reason::UnlistedUnreadable => "Only listed programs may run, and this cannot be checked",
        Reason::Plan => "Plan mode allows only reads",
        Reason::CannotConfine => "the sandbox is on, and this call cannot run in it",
        Reason::NoRulesToConfineBy(problem) => {
            &format!("the sandbox cannot tell what those rules deny: {problem}")
        }
        Reason::Blocked => "the sandbox blocked it",
        Reason::NetworkOff => "the sandbox's network is off",
        Reason::NeedsOutside { need: Need::Remote, is_known: true } => {
            "it needs a login from outside the sandbox, and one Allow covers this project's fetches and pulls"
        }
        Reason::NeedsOutside { need, .. } => {
            let what = match need {
                Need::Login | Need::Remote => "a login",
                Need::Service => "a service's socket",
                Need::System => "parts of this computer",
                Need::Desktop => "a desktop",
                Need::SigningKey => "a signing key",
            };
            &format!("it needs {what} from outside the sandbox")
        }
        Reason::BuildSecrets => {
            "their secrets are masked in the output, and reads and inline code never get them"
        }
        Reason::WithInlineCode(_) => "its inline code could do the same, so the answer is for this line only",
        Reason::BuildRead => "the sandbox hides it, and it would stay read-only",
        Reason::BuildWrite => "it is run or obeyed later, outside the sandbox too",
        Reason::InstallHooks => "git runs hooks later, outside the sandbox too",
        Reason::ScriptedGit => "they are run or obeyed later, outside the sandbox too",
        Reason::RealSecret => "it runs outside the sandbox, where it could send the value anywhere",
        Reason::BoundToHost => "the secret is bound to this host, and the command has only a stand-in",
        Reason::Rule(at) => {
            let verb = match at.rule.action {
                Verdict::Allow => "Allowed",
                Verdict::Ask => "Held for approval",
                Verdict::Deny => "Denied",
            };
            let own = at.rule.reason.as_deref().map(str::trim).filter(|reason| !reason.is_empty());
            &format!("{verb} by {}{}", rule_name(at), own.map(|own| format!(": {own}")).unwrap_or_default())
        }
        Reason::Guard(guard) | Reason::MayRaise(guard) => {
            let ending = if guard.refuses() { "is never allowed" } else { "always needs approval" };
            &format!("{} {ending}", guard.info().title)
        }
        Reason::Reaches { file, stop, detour } => {
            let detour = detour.as_ref().map(|way| format!(". {} would leave it out", self::detour(way)));
            &format!("it would reach {file}. {}{}", self::reason(stop).sentence(), detour.unwrap_or_default())
        }
        Reason::MayMatch(at) => &format!("it may fall under {}", rule_name(at)),
        Reason::MayMatchAny => "Sayso cannot tell whether a Deny or Ask rule applies",
        Reason::DisguisedHost => "the URL has a user name or a backslash, which can disguise its host",
        Reason::TooManyFiles => "it has too many files to check; name a smaller folder",
        Reason::ClosedFolder(folder) => {
            &format!("Sayso may not look into {folder}, so it cannot tell what is there")
        }
        Reason::LeavesSandbox => "Leaving a sandbox always needs approval",
        Reason::Outside(Outside::NoProject) => "the agent was not started in a project",
        Reason::Outside(Outside::Project) => "it is outside the project",
        Reason::Outside(Outside::Unknown) => "the path is not known to be inside the project",
        Reason::NothingAllows(Some(why)) => return doubt(why).and(", and no rule allows it"),
        Reason::NothingAllows(None) => "no rule allows it",
        Reason::Unreadable => "no rule can allow what Sayso cannot read",
        Reason::Reads => "it only reads",
        Reason::DoesNothing => "it does nothing by itself",
        Reason::ChangesNothing => "it changes nothing",
        Reason::OwnPlan => "it is the agent's own plan",
        Reason::Preset(preset) => &format!("the {preset} preset covers it"),
        Reason::Auto => "Auto mode allows it",
        Reason::Unconfirmed => "Confirm Commands is off",
        Reason::AgentAcceptsEdits => "the agent is set to accept edits",
        Reason::EditsAllowed => "Edits in this project are allowed until Sayso quits",
        Reason::Confined => "it runs in the sandbox",
    };
    Clause::of(text)
}

fn detour(detour: &Detour) -> String {
    match detour {
        Detour::ListFewer => "Listing only the files that are needed".to_owned(),
        Detour::HiddenFile(name) => format!("`grep --exclude={name}` or plain `rg`"),
        Detour::Folder(name) => format!("`grep --exclude-dir={name}` or `rg -g '!{name}'`"),
        Detour::File(name) => format!("`grep --exclude={name}` or `rg -g '!{name}'`"),
        Detour::Narrower => "A narrower folder or file glob".to_owned(),
    }
}

fn doubt(doubt: &Doubt) -> Clause {
    let text = match doubt {
        Doubt::UnknownFlag(flag) => &format!("Sayso does not know its flag {flag}"),
        Doubt::UnknownWord(word) => &format!("Sayso does not know its `{word}`"),
        Doubt::UnknownArgument => "it has an argument that is only known when it runs",
        Doubt::FlagAsValue(word) => {
            &format!("`{word}` may be a flag, and not the value of the one before it")
        }
        Doubt::ReadOtherwise => "another program of this name would do more with these arguments",
        Doubt::TooManyArguments => "it has more arguments than Sayso knows it to take",
        Doubt::UnknownScript => "the script is only known when it runs",
        Doubt::UnknownPatch => "the patch is only known when it runs",
        Doubt::OtherProgram => "it is not the program of that name on the PATH",
        Doubt::NotInstalled(name) => {
            &format!("`{name}` is not installed in the project, so it would be downloaded")
        }
        Doubt::DownloadsVersion => "it downloads the version that it names",
        Doubt::ForeignScript => "the script is not the project's own",
        Doubt::BareRepository => "git would obey the settings of a bare repository among the project's files",
        Doubt::RunsOutside => "it runs outside the project",
        Doubt::RunsDownload => "it runs a download",
        Doubt::RunsInput => "it runs whatever code it is given",
        Doubt::InlineCode => "it runs code that is written into the command",
        Doubt::ProgramDoesMore => "its program may do more than print",
        Doubt::StartsProgram | Doubt::StartsUncovered => "it starts another program",
        Doubt::Variable(name) => return Clause::named(format!("{name} can change what it does")),
        Doubt::LaterCommands(name) => {
            return Clause::named(format!("{name} can change what later commands do"));
        }
        Doubt::Argument(word) => &format!("`{word}` can change what it runs"),
        Doubt::Outward(word) | Doubt::ForeignTask(word) => &format!("`{word}` may reach beyond the project"),
        Doubt::NamesHost => "it names a host",
        Doubt::NamesOtherRemote => "it names a host, and not one of the project's remotes",
        Doubt::NamesOutside(path) => &format!("it names {path}, which is outside the project"),
        Doubt::MayChange(path) => &format!("it names {path}, which a build should not change"),
        Doubt::RunsAsOwner => "these permissions may let a file run as its owner",
        Doubt::Secret(name) => &format!("${name} may hold a secret"),
        Doubt::PrintsEnvironment => "it prints the environment",
        Doubt::DeletesListed => "it deletes whatever is listed",
        Doubt::DeletesFound => "it deletes what it finds",
        Doubt::EmptiesFolder => "it empties a folder that no build makes",
        Doubt::NotKept(file) => &format!("Undo cannot keep {file}"),
        Doubt::MovesOntoDevice => "it moves files onto a device",
    };
    Clause::of(text)
}
