use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use sayso_gate::{ClassifierError, Label, test_classifier};
use sayso_policy::Request;
use sayso_store::DecidedBy;
use serde_json::{Value, json};

use crate::support::*;

/// A model on the loopback interface, and the requests that it has had.
struct Model {
    endpoint: String,
    requests: Arc<Mutex<Vec<(String, Value)>>>,
}

impl Model {
    /// With no `reply` it never answers.
    fn new(reply: Option<(&'static str, Value)>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let model = Self {
            endpoint: format!("http://{}/v1", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let requests = Arc::clone(&model.requests);
        std::thread::spawn(move || {
            let mut held = Vec::new();
            for stream in listener.incoming() {
                let mut stream = BufReader::new(stream.unwrap());
                let head: Vec<_> = stream
                    .by_ref()
                    .lines()
                    .map_while(Result::ok)
                    .take_while(|line| !line.is_empty())
                    .collect();
                let Some(length) = head.iter().find_map(|line| line.strip_prefix("content-length: ")) else {
                    continue;
                };
                let body = serde_json::from_reader(stream.by_ref().take(length.parse().unwrap()))
                    .unwrap_or_default();
                requests.lock().unwrap().push((head.join("\n"), body));
                match &reply {
                    Some((status, body)) => {
                        let head = format!("HTTP/1.1 {status}\r\ncontent-length: {}", body.to_string().len());
                        write!(stream.get_mut(), "{head}\r\n\r\n{body}").unwrap();
                    }
                    None => held.push(stream),
                }
            }
        });
        model
    }

    fn saying(text: &str) -> Self {
        Self::new(Some(("200 OK", json!({ "choices": [{ "message": { "content": text } }] }))))
    }

    fn settings(&self) -> Value {
        let classifier = json!({ "endpoint": self.endpoint, "model": "small", "timeout_seconds": 60 });
        json!({ "enable_llm_classifier": true, "classifier": classifier })
    }

    fn requests(&self) -> Vec<(String, Value)> {
        self.requests.lock().unwrap().clone()
    }
}

#[test]
fn safe_runs_and_the_answer_is_cached() {
    let model = Model::saying("SAFE: prints a version");
    let host = Host::new(model.settings());
    for _ in 0..2 {
        assert!(!approved(host.ask(&host.bash("frob --version"))).by_person);
    }
    let [(head, body)] = model.requests().try_into().unwrap();
    assert!(head.starts_with("POST /v1/chat/completions "), "{head}");
    assert_eq!(body["model"], "small");
    assert!(body["messages"][1]["content"].as_str().unwrap().contains("frob --version"));
    assert_eq!(host.until_recorded(2), [DecidedBy::Classifier; 2]);
}

#[test]
fn it_works_with_no_gate_and_for_unattended_calls() {
    let home = Home::new(Model::saying("SAFE: fine").settings());
    approved(home.ask(&Request { unattended: true, ..home.bash("frob") }));
    home.set(Model::saying("RISKY: unknown").settings());
    refused(home.ask(&home.bash("frob")));
}

#[test]
fn the_other_labels_prompt_with_their_reason() {
    for (reply, label) in
        [("RISKY: installs code", Label::Risky), ("DANGEROUS: installs code", Label::Dangerous)]
    {
        let host = Host::new(Model::saying(reply).settings());
        let said = host.prompt(&host.bash("npm install left-pad")).classification.clone().unwrap();
        assert_eq!((said.label, said.reason.as_str()), (label, "installs code"));
    }
}

#[test]
fn it_has_no_say_over_rules_guards_the_boundary_or_other_tools_or_when_off() {
    let model = Model::saying("SAFE: fine");
    let mut settings = model.settings();
    settings["rules"] = json!([rule("ask", "make"), rule("deny", "nmap")]);
    let host = Host::new(settings.clone());
    refused(host.ask(&host.bash("frob; nmap x")));
    for line in ["frob; make", "git reset --hard", "frob > ../notes.txt", "$PROGRAM"] {
        host.prompt(&host.bash(line));
    }
    host.prompt(&host.edit("a.txt", write("x")));
    host.prompt(&Request::fetch("https://docs.test/", &host.project));
    settings["enable_llm_classifier"] = json!(false);
    host.set(settings);
    host.prompt(&host.bash("frob"));
    assert_eq!(model.requests(), []);
}

#[test]
fn secrets_are_removed_first() {
    let model = Model::saying("SAFE: fine");
    let host = Host::new(model.settings());
    let token = format!("ghp_{}", "a1B2".repeat(9));
    approved(host.ask(&host.bash(&format!("frob --token {token}"))));
    let sent = model.requests()[0].1.to_string();
    assert!(sent.contains("frob --token") && !sent.contains(&token), "{sent}");
}

#[test]
fn a_fault_asks_and_says_why() {
    let mut silent = Model::new(None).settings();
    silent["classifier"]["timeout_seconds"] = json!(1);
    let failing = Model::new(Some(("404 Not Found", json!({ "error": { "message": "no such model" } }))));
    let moved = Model::new(Some(("307 Temporary Redirect\r\nlocation: /elsewhere", json!({}))));
    for (settings, line, why) in [
        (silent, "frob".to_owned(), "in time"),
        (Model::saying("Looks SAFE to me").settings(), "frob".to_owned(), "reply is not"),
        (failing.settings(), "frob".to_owned(), "404: no such model"),
        (moved.settings(), "frob".to_owned(), "307"),
        (Model::saying("SAFE").settings(), format!("frob {}", "a ".repeat(5000)), "limit"),
    ] {
        let host = Host::new(settings);
        let problem = host.prompt(&host.bash(&line)).classifier_problem.clone().unwrap();
        assert!(problem.contains(why), "{problem}");
    }
    assert_eq!(moved.requests().len(), 1);
}

#[test]
fn a_slow_model_delays_no_other_call() {
    let model = Model::new(None);
    let mut settings = model.settings();
    settings["classifier"]["timeout_seconds"] = json!(100);
    let host = Host::new(settings);
    let _slow: Vec<_> = (0..20).map(|n| host.start(&host.bash(&format!("frob {n}")))).collect();
    let deadline = std::time::Instant::now() + PATIENCE;
    while model.requests().len() < 20 {
        assert!(std::time::Instant::now() < deadline);
        approved(host.ask(&host.bash("ls")));
    }
    approved(host.ask(&host.bash("ls")));
    assert_eq!(host.gate.waiting(), 0);
}

#[test]
fn the_test_button_speaks_to_anthropics_api_and_names_what_is_missing() {
    let content =
        json!([{ "type": "thinking", "thinking": "RISKY? No." }, { "type": "text", "text": "SAFE: reads" }]);
    let model = Model::new(Some(("200 OK", json!({ "content": content }))));
    let home = Home::new(json!({}));
    let test = |endpoint: &str, model: &str| {
        let settings =
            json!({ "provider": "anthropic", "endpoint": endpoint, "model": model, "timeout_seconds": 60 });
        test_classifier(&home.paths, &serde_json::from_value(settings).unwrap())
    };
    let bare = model.endpoint.trim_end_matches("/v1");
    for endpoint in [bare.to_owned(), format!("{bare}/v1/"), format!("{bare}/v1/messages")] {
        assert_eq!(test(&endpoint, "small").unwrap().label, Label::Safe);
        let (head, body) = model.requests().pop().unwrap();
        assert!(head.starts_with("POST /v1/messages ") && head.contains("anthropic-version"), "{head}");
        assert!(body["system"].is_string() && body["max_tokens"].as_u64() > Some(1024));
    }
    assert_eq!(test(&model.endpoint, " "), Err(ClassifierError::NoModel));
    assert_eq!(test("localhost:11434", "small"), Err(ClassifierError::BadEndpoint));
}
