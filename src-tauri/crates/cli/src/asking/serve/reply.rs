//! The answers that the terminal offers, and the reading of a typed one.

use std::io::{self, Write};

use anstyle::Style;
use sayso_gate::{Always, Answer, Prompt, PromptChoice, Scope};
use sayso_policy::RuleKind;

use crate::stored::output::DIM;

const KEY: Style = Style::new().bold();
/// Between the patterns of a choice that saves several rules. No command pattern holds it.
const PATTERN_BREAK: &str = ";;";

/// One way to answer.
struct Offer {
    key: &'static str,
    words: String,
    answer: Answer,
}

fn offers(prompt: &Prompt) -> Vec<Offer> {
    let offer = |key, words: &str, answer| Offer { key, words: words.to_owned(), answer };
    let allow = if prompt.cacheable { "Allow, and do not ask again until Sayso stops" } else { "Allow" };
    let mut offers = vec![
        offer("y", allow, Answer::Allow),
        offer("n", "Skip (or `n NOTE`, to tell the agent why)", Answer::Skip { note: None }),
        offer("o", "Allow once", Answer::AllowOnce),
    ];
    if prompt.offers_edits {
        offers.push(offer("e", "Allow edits in this project until Sayso stops", Answer::AllowEdits));
    }
    if prompt.offers_session {
        offers.push(offer(
            "s",
            "Allow this session's unmatched calls until your next prompt",
            Answer::AllowSession,
        ));
    }
    if prompt.offers_follow {
        let words =
            format!("Allow, and follow {}'s mode from now on. Rules and guards still apply", prompt.agent);
        offers.push(offer("f", &words, Answer::Follow));
    }
    if let Some(choice) = prompt.choices.first().filter(|_| prompt.offers_hour) {
        let hour = Answer::Always(Always { choice: 0, patterns: None, scope: Scope::Hour });
        offers.push(offer("h", &format!("Allow {} for an hour", described(choice)), hour));
    }
    // A key means the same whichever choice comes first, so a habit cannot save the wider rule.
    for (exact, here, everywhere) in [(false, "a", "aa"), (true, "x", "xx")] {
        let Some((index, choice)) =
            prompt.choices.iter().enumerate().find(|(_, choice)| choice.exact == exact)
        else {
            continue;
        };
        let always = |scope| Answer::Always(Always { choice: index, patterns: None, scope });
        let what = described(choice);
        if prompt.project.is_some() {
            offers.push(offer(here, &format!("Always allow {what} in this project"), always(Scope::Project)));
        }
        offers.push(offer(
            everywhere,
            &format!("Always allow {what} in all projects"),
            always(Scope::Everywhere),
        ));
    }
    offers
}

fn described(choice: &PromptChoice) -> String {
    let outside = if choice.rules.iter().any(|rule| rule.outside) { " outside the sandbox" } else { "" };
    if let Some(words) = &choice.words {
        return format!("{words}{outside}");
    }
    let rules = choice.rules.iter().map(|rule| match rule.kind {
        _ if let Some(words) = &rule.words => words.clone(),
        RuleKind::Command => format!("`{}`", rule.pattern),
        RuleKind::Read => format!("reading `{}`", rule.pattern),
        RuleKind::Write => format!("any change to `{}`", rule.pattern),
        kind => format!("{kind} `{}`", rule.pattern),
    });
    rules.collect::<Vec<_>>().join(" and ") + outside
}

pub fn offer(prompt: &Prompt, others: usize, out: &mut impl Write) -> io::Result<()> {
    writeln!(out)?;
    // A long request scrolls its heading out of sight.
    if let Some(machine) = &prompt.machine {
        writeln!(out, "  This request is from the machine {KEY}{machine}{KEY:#}.")?;
    }
    for Offer { key, words, .. } in offers(prompt) {
        writeln!(out, "  {KEY}{:2}{KEY:#}  {words}", key.to_uppercase())?;
    }
    if let Some(choice) = prompt.choices.iter().find(|choice| !choice.exact) {
        let patterns = vec!["PATTERN"; choice.rules.iter().filter(|rule| rule.words.is_none()).count()]
            .join(&format!(" {PATTERN_BREAK} "));
        let key = if prompt.project.is_some() { "a" } else { "aa" };
        writeln!(out, "      {DIM}`{key} {patterns}` saves your own instead{DIM:#}")?;
    }
    if others > 0 {
        writeln!(out, "  {KEY}L {KEY:#}  List the waiting requests, and pick another")?;
    }
    ask(out)
}

pub fn ask(out: &mut impl Write) -> io::Result<()> {
    write!(out, "{KEY}Allow? [y/n]{KEY:#} ")
}

/// `None` for anything that is not plainly one of the offers.
pub fn parse(prompt: &Prompt, line: &str) -> Option<Answer> {
    let (word, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
    let word = word.to_lowercase();
    let key = match word.as_str() {
        "yes" => "y",
        "no" | "no," | "n," => "n",
        word => word,
    };
    let answer = offers(prompt).into_iter().find(|offer| offer.key == key)?.answer;
    match (answer, rest.trim()) {
        (answer, "") => Some(answer),
        (Answer::Skip { .. }, note) => Some(Answer::Skip { note: Some(note.to_owned()) }),
        (Answer::Always(always), patterns) if !prompt.choices.get(always.choice)?.exact => {
            let mut patterns: Vec<String> =
                patterns.split(PATTERN_BREAK).map(|pattern| pattern.trim().to_owned()).collect();
            for (at, fixed) in prompt
                .choices
                .get(always.choice)?
                .rules
                .iter()
                .enumerate()
                .filter(|(_, rule)| rule.words.is_some())
            {
                patterns.insert(at.min(patterns.len()), fixed.pattern.clone());
            }
            Some(Answer::Always(Always { patterns: Some(patterns), ..always }))
        }
        _ => None,
    }
}

pub fn done(answer: &Answer) -> &'static str {
    match answer {
        Answer::Allow => "Allowed.",
        Answer::AllowOnce => "Allowed once.",
        Answer::AllowEdits => "Allowed, and so are further edits in this project.",
        Answer::AllowSession => "Allowed, and so are this session's unmatched calls. `r` revokes that.",
        Answer::Follow => "Allowed, and this agent's mode is followed from now on.",
        Answer::Always(Always { scope: Scope::Hour, .. }) => "Allowed for an hour. `r` revokes that.",
        Answer::Always(_) => "Allowed, and the rule is saved.",
        Answer::Skip { .. } => "Skipped.",
    }
}
