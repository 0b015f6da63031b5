//! Has a model label a command that would otherwise ask only because nothing allows it.
//!
//! Only a plain SAFE lets it run. A timeout, an error or an odd reply leaves it to the person.

mod endpoint;
mod label;

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

pub use label::{Classification, Label};
use sayso_policy::{ClassifierSettings, Request, Verdict};
use sayso_store::Paths;
use serde_json::json;

use crate::checker::CheckedCall;
use crate::lock;
use crate::mask::Redactor;

/// A small model's context may not hold more, and it would then judge only part of the command.
const MAX_QUESTION_KIB: usize = 8;
const MAX_CACHED: usize = 4096;

/// `None` when the classifier has no say in the call.
pub(crate) type Consulted = Option<Result<Classification, ClassifierError>>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ClassifierError {
    #[error("no model is set for the classifier")]
    NoModel,
    #[error("the classifier's endpoint is not an http or https URL")]
    BadEndpoint,
    #[error("the command is longer than the classifier's limit of {MAX_QUESTION_KIB} KiB")]
    TooLong,
    #[error("the command could hold a secret of the project, and the keyring is locked or not answering")]
    SecretsUnknown,
    #[error("the command has a secret that could be code, so the classifier could not judge all of it")]
    HidesCode,
    #[error("the classifier's key cannot be used: {0}")]
    Key(String),
    #[error("cannot reach the classifier: {0}")]
    Unreachable(String),
    #[error("the classifier did not answer in time")]
    Timeout,
    #[error("the classifier answered with status {status}: {message}")]
    Status { status: u16, message: String },
    #[error("the classifier's reply is not SAFE, RISKY or DANGEROUS with a reason")]
    OddReply,
}

#[derive(Default)]
pub(crate) struct Classifier {
    answers: Mutex<HashMap<String, Classification>>,
}

impl Classifier {
    pub(crate) fn consult(
        &self,
        paths: &Paths,
        request: &Request,
        case: &CheckedCall,
        deadline: Option<Instant>,
    ) -> Consulted {
        let (settings, decision) = (case.policy.settings(), &case.decision);
        let command = request.command.as_deref().filter(|_| has_a_say(case))?;
        if command.len() > MAX_QUESTION_KIB << 10 {
            return Some(Err(ClassifierError::TooLong));
        }
        let mask = Redactor::for_decision(paths, &case.scene.project, request, decision);
        if mask.is_unsure() {
            return Some(Err(ClassifierError::SecretsUnknown));
        }
        if mask.may_hide_code() {
            return Some(Err(ClassifierError::HidesCode));
        }
        // Listed one by one, so that none hides in what was taken for a secret.
        let asking = decision.parts.iter().filter(|part| part.verdict == Verdict::Ask);
        let asking: Vec<_> = asking.map(|part| mask.text(&part.text)).collect();
        let question = json!({ "line": mask.command(command), "commands_in_it": asking }).to_string();
        if question.len() > (2 * MAX_QUESTION_KIB) << 10 {
            return Some(Err(ClassifierError::TooLong));
        }
        Some(self.classify(paths, &settings.classifier, &question, deadline))
    }

    fn classify(
        &self,
        paths: &Paths,
        settings: &ClassifierSettings,
        question: &str,
        deadline: Option<Instant>,
    ) -> Result<Classification, ClassifierError> {
        let key = (settings.provider, &settings.endpoint, &settings.model, question);
        let key = sayso_store::digest(json!(key).to_string().as_bytes());
        if let Some(known) = lock(&self.answers).get(&key) {
            return Ok(known.clone());
        }
        let left =
            deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
        let patience = Duration::from_secs(settings.timeout_seconds.into()).min(left);
        let answer = label::parse(&endpoint::ask(paths, settings, question, patience)?)?;
        let mut answers = lock(&self.answers);
        if answers.len() >= MAX_CACHED {
            answers.clear();
        }
        answers.insert(key, answer.clone());
        Ok(answer)
    }
}

pub(crate) fn has_a_say(case: &CheckedCall) -> bool {
    case.decision.verdict == Verdict::Ask
        && case.decision.classifiable
        && case.policy.settings().enable_llm_classifier
}

/// Has the model label a harmless command, to show that `settings` and the saved key work. Blocks.
pub fn test_classifier(
    paths: &Paths,
    settings: &ClassifierSettings,
) -> Result<Classification, ClassifierError> {
    let question = json!({ "line": "cargo --version", "commands_in_it": ["cargo --version"] });
    Classifier::default().classify(paths, settings, &question.to_string(), None)
}
