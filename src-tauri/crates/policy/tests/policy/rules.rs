use sayso_policy::*;

use crate::world::{bash, judge, rule, with_facts, with_rules};

#[test]
fn a_rule_that_could_never_match_is_an_error_that_says_why() {
    for (text, message) in [
        ("deny command git\u{a0}push", "rule 2 has a hidden character in `git<U+00A0>push`"),
        ("deny command  ", "rule 2 has an empty pattern"),
        (
            "deny command curl * | sh",
            "rule 2 has the pattern `curl * | sh`, which has `|`, but a pattern is one command",
        ),
        ("deny command rm 'a", "rule 2 has the pattern `rm 'a`, which has a quote that is not closed"),
        (
            "deny domain https://bad.test/x",
            "rule 2 has the pattern `https://bad.test/x`, which is not a domain",
        ),
        ("deny tool Bash(rm:*)", "rule 2 has the pattern `Bash(rm:*)`, which is not a tool's name"),
        (
            "deny read a/[b",
            "rule 2 has the pattern `a/[b`, which is not a path glob: unclosed character class; missing ']'",
        ),
    ] {
        assert_eq!(Policy::new(with_rules(&["allow command ls", text])).unwrap_err().to_string(), message);
    }
}

#[test]
fn a_rule_is_shadowed_only_by_a_later_one_that_matches_all_that_it_does() {
    for (earlier, later, shadowed) in [
        ("deny command git push *", "allow command git *", true),
        ("allow command git status", "ask command git", true),
        ("allow command git *", "deny command git push *", false),
        ("allow command cargo", "deny command cargo test", false),
        ("allow domain a.cdn.test", "deny domain *.cdn.test", true),
        ("allow domain cdn.test", "deny domain *.cdn.test", false),
        ("deny write src/gen/*.rs", "allow write src/**", true),
        ("deny write ~/a", "allow write **", false),
        ("deny write src/**", "allow read src/**", false),
        ("allow tool Edit", "ask tool write_file", true),
    ] {
        let shadows = Policy::new(with_rules(&[earlier, later])).unwrap().shadows();
        assert_eq!(shadows, [shadowed.then_some(1), None], "{earlier}, {later}");
    }
}

#[test]
fn team_rules_tighten_at_once_and_allow_only_after_review() {
    let own = Policy::new(with_rules(&["allow command npm *", "deny command make clean"])).unwrap();
    let rules =
        ["deny command npm publish", "allow command npm publish --dry-run", "allow command make *"].map(rule);
    for (line, unreviewed, reviewed) in [
        ("npm publish", Verdict::Deny, Verdict::Deny),
        ("npm publish --dry-run", Verdict::Deny, Verdict::Allow),
        ("make test", Verdict::Ask, Verdict::Allow),
        ("make clean", Verdict::Deny, Verdict::Deny),
    ] {
        let verdict = |reviewed| {
            let team = TeamRules { rules: Ok(RuleSet::new(&rules).unwrap()), reviewed, last_good: None };
            with_facts(&bash(line), |facts| {
                decide(&own, &bash(line), &Facts { team: Some(&team), ..facts }).verdict
            })
        };
        assert_eq!((verdict(false), verdict(true)), (unreviewed, reviewed), "{line}");
    }
}

#[test]
fn an_agents_own_rules_only_tighten() {
    let agent_rules =
        ["allow command make *", "deny command npm *", "allow command npm test"].map(rule).to_vec();
    let verdict = |line| {
        judge(
            &with_rules(&["allow command npm *"]),
            &Request { agent_rules: agent_rules.clone(), ..bash(line) },
        )
        .verdict
    };
    assert_eq!(["make", "npm ci", "npm test"].map(verdict), [Verdict::Ask, Verdict::Deny, Verdict::Allow]);
}

#[test]
fn a_rule_that_the_agents_adapter_matched_only_tightens() {
    let settings = with_rules(&["allow command npm *", "deny command rm *"]);
    for (matched, line, verdict) in [
        ("deny command a | b", "npm test", Verdict::Deny),
        ("ask command a | b", "npm test", Verdict::Ask),
        ("ask command a | b", "rm a", Verdict::Deny),
        ("allow command *", "make", Verdict::Ask),
    ] {
        let request = Request { agent_match: Some(rule(matched)), ..bash(line) };
        assert_eq!(judge(&settings, &request).verdict, verdict, "{matched}");
    }
}

#[test]
fn letter_case_hides_nothing_where_the_disk_ignores_it() {
    let policy =
        Policy::new(with_rules(&["allow command *", "deny command rmdir *", "deny read private/**"]))
            .unwrap();
    for (line, verdict) in [
        ("RMDIR a", Verdict::Deny),
        ("cat Private/a", Verdict::Deny),
        ("tee .Git/Hooks/x", Verdict::Ask),
        ("RM -rf ~", Verdict::Deny),
    ] {
        let decision = with_facts(&bash(line), |facts| {
            decide(&policy, &bash(line), &Facts { platform: sayso_policy::Platform::MacOs, ..facts })
        });
        assert_eq!(decision.verdict, verdict, "{line}");
    }
}

#[test]
fn a_command_is_confined_only_when_its_caller_will_confine_it() {
    let settings =
        Settings { sandbox: SandboxSettings { enabled: true, ..Default::default() }, ..Settings::default() };
    let outcome = |request: Request| {
        let decision = judge(&settings, &request);
        (decision.verdict, decision.confined)
    };
    assert_eq!(outcome(bash("make")), (Verdict::Allow, true));
    assert_eq!(outcome(Request { sandbox: SandboxUse::Unable, ..bash("make") }), (Verdict::Deny, false));
    assert_eq!(outcome(Request { sandbox: SandboxUse::Outside, ..bash("ls") }), (Verdict::Ask, false));
    assert_eq!(outcome(bash(&format!("{OUTSIDE_MARK}\nls"))), (Verdict::Ask, false));
}

#[test]
fn a_skills_policy_can_name_a_whole_category() {
    let policy = ToolPolicy { allowed: Some(vec!["git".to_owned()]), denied: vec!["Web".to_owned()] };
    let skills = [ActiveSkill { name: "tidy".to_owned(), policy: Ok(policy) }];
    let reason = |tool: &str| {
        let request = Request { tool: tool.into(), ..bash("ls") };
        let settings = Policy::new(Settings::default()).unwrap();
        with_facts(&request, |facts| decide(&settings, &request, &Facts { skills: &skills, ..facts }))
            .parts
            .remove(0)
            .reason
    };
    let expected =
        ["It only reads", "The skill tidy denies web_search", "The skill tidy allows only these tools: git"];
    assert_eq!(["git_log", "web_search", "bash"].map(reason), expected);
}

#[test]
fn pgrep_may_print_the_environment_only_on_a_mac() {
    let policy = Policy::new(Settings::default()).unwrap();
    for (line, platform, verdict) in [
        ("pgrep -fl node", Platform::MacOs, Verdict::Ask),
        ("pgrep -f node", Platform::MacOs, Verdict::Allow),
        ("pgrep -fl node", Platform::Linux, Verdict::Allow),
    ] {
        let found =
            with_facts(&bash(line), |facts| decide(&policy, &bash(line), &Facts { platform, ..facts }));
        assert_eq!(found.verdict, verdict, "{line}");
    }
}
