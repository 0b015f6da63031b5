use sayso_policy::*;

use crate::world::{PROJECT, bash, judge, remembering, rule, with_rules};

fn offered(settings: &Settings, request: &Request) -> Vec<String> {
    let show =
        |rule: &Rule| format!("{}{} {}", if rule.exact { "exact " } else { "" }, rule.kind, rule.pattern);
    judge(settings, request).always.iter().map(show).collect()
}

#[test]
fn the_first_choice_is_what_a_careful_person_would_write() {
    let rows: &[(&str, &[&str])] = &[
        ("pytest tests/test_a.py -q 2>&1 | tail", &["command pytest *"]),
        ("gh pr comment 7 --body-file - <<'E'\nshutdown\nE", &["command gh pr comment *"]),
        ("npm run dev -- --port 3000", &["command npm run dev *"]),
        ("npx prettier --write src", &["command npx prettier *"]),
        ("uv run pytest -x", &["command uv run pytest *"]),
        ("python3 -m pytest -x", &["command python3 -m pytest *"]),
        ("timeout 9 bash scripts/ci.sh --fast", &["command bash scripts/ci.sh *"]),
        ("git -C src commit -m x", &["command git commit *"]),
        ("aws ec2 describe-instances --output json", &["command aws ec2 describe-instances *"]),
        ("frobnicate --quiet show 12", &["command frobnicate --quiet show *"]),
        ("cargo build && rm out.log", &["command cargo build *", "exact command rm out.log"]),
        ("frobnicate delete 12", &["exact command frobnicate delete 12"]),
        ("python3 -c 'print(1)'", &["exact command python3 -c 'print(1)'"]),
        ("uv run python -c 1", &["exact command uv run python -c 1"]),
        ("sed -i s/a/b/ README.md", &["exact command sed -i s/a/b/ README.md"]),
        ("sudo systemctl restart nginx", &["exact command sudo systemctl restart nginx"]),
        ("date > ../shared/last.txt", &["exact write ~/shared/last.txt"]),
        ("cat ../library/src/a.rs", &["read ~/library/**"]),
        ("cat ~/notes/work/a.md", &["read ~/notes/work/**"]),
        ("cat ../vault/key.txt", &["exact read ~/vault/key.txt"]),
        (
            "gh api repos/a/b2/issues/7/comments -f body=ok",
            &["command gh api repos/a/b2/issues/{n}/comments *"],
        ),
        ("gh api -X PUT repos/a/b/pulls/7/merge", &["exact command gh api -X PUT repos/a/b/pulls/7/merge"]),
        ("node --no-warnings --test", &["command node --no-warnings --test *"]),
        ("java -jar app.jar", &["command java -jar app.jar *"]),
        ("mvn -q clean verify", &["command mvn -q clean verify *"]),
        ("turbo run test --filter=web", &["command turbo run test *"]),
        ("deno task dev", &["command deno task dev *"]),
        ("uvx ruff check", &["command uvx ruff check *"]),
        ("make -j 8", &["exact command make -j 8"]),
        ("make clean V=1", &["exact command make clean V=1"]),
        ("my-wrapper bash ci.sh", &["exact command my-wrapper bash ci.sh"]),
        ("gh secret set API --body plain", &[]),
        ("mysql -pplain app", &[]),
        ("python3 manage.py test app", &["command python3 manage.py test *"]),
        ("/home/dev/tools/check --all", &["exact command ~/tools/check --all"]),
        ("ls ~", &["exact read ~"]),
        ("python3 - <<'E'\nprint(1)\nE", &[]),
        ("rm \"$FILE\"", &[]),
        ("git push --force", &[]),
        ("npm publish", &[]),
        ("cat .env", &[]),
        ("curl -H 'Authorization: Bearer abc123' https://api.test", &[]),
        ("API_TOKEN=abc123 cargo test", &[]),
    ];
    for (line, rules) in rows {
        assert_eq!(offered(&Settings::default(), &bash(line)), *rules, "{line}");
    }
}

#[test]
fn an_install_offers_a_pattern_only_after_the_exact_call() {
    let choices = judge(&Settings::default(), &bash("npm install left-pad")).choices;
    let patterns: Vec<_> =
        choices.iter().map(|choice| (choice.exact, choice.rules[0].pattern.as_str())).collect();
    assert_eq!(patterns, [(true, "npm install left-pad"), (false, "npm install *")]);
}

#[test]
fn a_tool_gets_a_rule_for_itself_its_path_or_its_domain() {
    let file =
        |tool: &str, path: &str| Request { path: Some(path.to_owned()), ..Request::new(tool, PROJECT) };
    for (request, rule) in [
        (file("Edit", "src/main.rs"), "tool write_file"),
        (file("write_file", "../shared/style.md"), "exact write ~/shared/style.md"),
        (file("delete_file", "README.md"), "exact write README.md"),
        (Request::fetch("https://Docs.Test/a", PROJECT), "domain docs.test"),
        (Request::new("mcp__notes__save", PROJECT), "tool mcp__notes__save"),
    ] {
        assert_eq!(offered(&Settings::default(), &request), [rule]);
    }
}

#[test]
fn a_saved_rule_goes_first_or_right_after_the_ask_rule_that_prompted() {
    let settings =
        with_rules(&["deny command rm *", "ask command git push *", "deny command git push --force"]);
    let request = bash("make docs && git push origin docs");
    let saved = remembering(&settings, &judge(&settings, &request).always, &request).unwrap();
    let patterns: Vec<_> = saved.rules.iter().map(|rule| rule.pattern.as_str()).collect();
    assert_eq!(patterns, ["make docs *", "rm *", "git push *", "git push origin docs", "git push --force"]);
}

#[test]
fn an_edited_pattern_must_cover_the_call_and_override_no_other_rule() {
    let settings = with_rules(&["deny command git clean *", "ask command git push *"]);
    let save = |pattern: &str| {
        remembering(&settings, &[rule(pattern)], &bash("git push origin docs")).map(|saved| saved.rules.len())
    };
    assert_eq!(save("allow command git push origin *"), Ok(3));
    assert_eq!(save("allow command git pull *"), Err(RememberError::DoesNotCover));
    assert_eq!(
        save("allow command git *"),
        Err(RememberError::Overrides { number: 1, pattern: "git clean *".to_owned() })
    );
}
