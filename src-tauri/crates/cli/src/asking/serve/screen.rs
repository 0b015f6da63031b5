//! Prints a request. The gate has made its text safe; a margin keeps the agent's lines apart from ours.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use sayso_gate::{
    Address, DiffKind, FileChange, Label, Preview, Prompt, Queued, SandboxNote, Segment, SegmentKind, Subject,
};
use sayso_policy::Verdict;

use crate::stored::output::{DIM, colour};

const BOLD: Style = Style::new().bold();
const ALARM: Style = AnsiColor::Red.on_default().bold();
const MARGIN: &str = "  │ ";

pub fn prompt(prompt: &Prompt, others: usize, out: &mut impl Write) -> io::Result<()> {
    // The bell marks the window or the tmux pane.
    let machine = prompt.machine.as_ref().map(|machine| format!("On {machine}: ")).unwrap_or_default();
    write!(out, "\x07\n{BOLD}{machine}{} {}{BOLD:#}", prompt.agent, prompt.title)?;
    if others > 0 {
        write!(out, " {DIM}({others} more waiting){DIM:#}")?;
    }
    writeln!(out)?;
    if let Some(project) = &prompt.project {
        writeln!(out, "  {DIM}Project{DIM:#}  {} ({})", project.name, project.path)?;
    }
    writeln!(out, "  {DIM}Folder{DIM:#}   {}", prompt.folder)?;
    let origin = &prompt.origin;
    for (what, name) in
        [("Branch", &origin.branch), ("Session", &origin.session), ("Subagent", &origin.subagent)]
    {
        name.iter().try_for_each(|name| writeln!(out, "  {DIM}{what:8}{DIM:#} {name}"))?;
    }
    for skill in &prompt.skills {
        writeln!(out, "  {DIM}Skill{DIM:#}    {skill}")?;
    }
    for script in &prompt.scripts {
        let skill = script.skill.as_ref().map(|skill| format!(", of the skill {skill}")).unwrap_or_default();
        writeln!(out, "\n  Script {BOLD}{}{BOLD:#}{skill}", script.path)?;
        match &script.note {
            Some(note) => writeln!(out, "  {note}")?,
            None => text(&script.source, out)?,
        }
    }
    writeln!(out)?;
    subject(&prompt.subject, out)?;
    origin.claim.iter().try_for_each(|claim| writeln!(out, "  {DIM}The agent says:{DIM:#} {claim}"))?;
    writeln!(out)?;
    reasons(prompt, out)
}

fn subject(subject: &Subject, out: &mut impl Write) -> io::Result<()> {
    match subject {
        Subject::Command { segments } => text(segments, out),
        Subject::Fetch { addresses } => addresses.iter().try_for_each(|each| address(each, out)),
        Subject::Connect { address: host, command } => {
            text(command, out)?;
            domain(host, "Host", out)
        }
        Subject::Files { files } => files.iter().try_for_each(|each| file(each, out)),
        Subject::Tool { name, args } => {
            writeln!(out, "  Tool {BOLD}{name}{BOLD:#}")?;
            args.iter()
                .try_for_each(|arg| writeln!(out, "  {}:", arg.name).and_then(|()| text(&arg.value, out)))
        }
    }
}

fn reasons(prompt: &Prompt, out: &mut impl Write) -> io::Result<()> {
    for part in &prompt.parts {
        let (verdict, style) = (part.verdict, colour(part.verdict));
        writeln!(out, "  {style}{verdict:5}{style:#}  {}", part.text)?;
        if verdict != Verdict::Allow {
            let style = if part.guarded { ALARM } else { DIM };
            writeln!(out, "         {}\n         {style}{}{style:#}", part.summary, part.reason)?;
        }
    }
    if prompt.hides_words {
        writeln!(
            out,
            "  The keyring is locked or not answering, so each word that could be a secret is [hidden]"
        )?;
    }
    if let Some(loss) = &prompt.loss {
        let style = if loss.can_be_undone { BOLD } else { ALARM };
        writeln!(out, "  {style}{}. {}{style:#}", loss.what, loss.undo)?;
    }
    if let Some(note) = prompt.sandbox {
        let style = if note == SandboxNote::Confined { DIM } else { ALARM };
        writeln!(out, "  {style}{}{style:#}", note.words())?;
    }
    if let Some(said) = &prompt.classification {
        let style = if said.label == Label::Dangerous { ALARM } else { BOLD };
        writeln!(out, "  The classifier says {style}{}{style:#}: {}", said.label.as_str(), said.reason)?;
    }
    if let Some(problem) = &prompt.classifier_problem {
        writeln!(out, "  {DIM}No label: {problem}{DIM:#}")?;
    }
    Ok(())
}

fn text(segments: &[Segment], out: &mut impl Write) -> io::Result<()> {
    write!(out, "{MARGIN}")?;
    for Segment { text, kind, asks } in segments {
        let style = if *asks { style_of(*kind).underline() } else { style_of(*kind) };
        write!(out, "{style}{}{style:#}", text.replace('\n', &format!("{style:#}\n{MARGIN}{style}")))?;
    }
    writeln!(out)
}

fn style_of(kind: SegmentKind) -> Style {
    match kind {
        SegmentKind::Plain | SegmentKind::Heredoc => Style::new(),
        SegmentKind::Program => BOLD,
        SegmentKind::Flag => AnsiColor::Cyan.on_default(),
        SegmentKind::String => AnsiColor::Green.on_default(),
        SegmentKind::Variable => AnsiColor::Yellow.on_default(),
        SegmentKind::Operator | SegmentKind::Keyword => AnsiColor::Magenta.on_default(),
        SegmentKind::Comment => DIM,
        SegmentKind::Hidden => ALARM.invert(),
    }
}

fn address(address: &Address, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "  URL      {}", address.url)?;
    domain(address, "Domain", out)
}

fn domain(address: &Address, label: &str, out: &mut impl Write) -> io::Result<()> {
    if let Some(domain) = &address.domain {
        writeln!(out, "  {label:9}{BOLD}{domain}{BOLD:#}")?;
    }
    if address.look_alike {
        writeln!(out, "  {ALARM}Its name has letters outside ASCII, and may imitate another{ALARM:#}")?;
    }
    Ok(())
}

pub fn file(file: &FileChange, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "  {} {BOLD}{}{BOLD:#}", file.action.word(), file.path)?;
    if let Some(target) = &file.target {
        writeln!(out, "  {ALARM}Through a link, this is {target}{ALARM:#}")?;
    }
    if let Some(note) = &file.note {
        writeln!(out, "  {DIM}{note}{DIM:#}")?;
    }
    for line in &file.diff {
        let (sign, style) = match line.kind {
            DiffKind::Context => (' ', Style::new()),
            DiffKind::Added => ('+', colour(Verdict::Allow)),
            DiffKind::Removed => ('-', colour(Verdict::Deny)),
            DiffKind::Gap => ('…', DIM),
        };
        let number = line.new.or(line.old).map(|number| number.to_string()).unwrap_or_default();
        writeln!(out, "{MARGIN}{DIM}{number:>5}{DIM:#} {style}{sign}{}{style:#}", line.text)?;
    }
    Ok(())
}

pub fn queue(queue: &[Queued], out: &mut impl Write) -> io::Result<()> {
    for (index, Queued { who, origin, call, .. }) in queue.iter().enumerate() {
        writeln!(out, "  {BOLD}{:<3}{BOLD:#} {who}  {DIM}{origin}{DIM:#}\n    {MARGIN}{call}", index + 1)?;
    }
    writeln!(out, "  Type a number to see that request.")
}

pub fn skipped(preview: &Preview, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{ALARM}That rule would also allow what you have skipped before:{ALARM:#}")?;
    for call in preview.calls.iter().filter(|call| call.skipped > 0 && call.after == Verdict::Allow) {
        writeln!(out, "{MARGIN}{}", call.call)?;
    }
    writeln!(out, "Give the same answer again to save it anyway.")
}
