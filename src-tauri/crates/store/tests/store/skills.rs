use sayso_policy::{ActiveSkill, ToolPolicy};
use sayso_store::Skill;

use crate::Home;

fn policy_of(text: &str) -> Result<ToolPolicy, String> {
    let home = Home::new();
    home.write("review/SKILL.md", text);
    ActiveSkill::from(Skill::read(&home.path("review"))).policy
}

#[test]
fn a_policy_reads_the_same_however_it_is_written() {
    let expected =
        ToolPolicy { allowed: Some(vec!["Read".into(), "grep".into()]), denied: vec!["bash".into()] };
    for text in [
        "---\ntool_policy:\n  allowed:\n    - Read\n    - grep\n  denied:\n    - bash\n---\nBody",
        "\u{feff}\r\n--- \r\ntool_policy:\r\n  allowed: [Read, grep]\r\n  denied: [bash]\r\n---\r\n",
        "---\nTool-Policy: {Allowed: [Read, grep], DENIED: [bash]}\n---",
        "---\ntoolPolicy:\n  allowed: Read, grep\n  denied: bash\n---",
    ] {
        assert_eq!(policy_of(text).as_ref(), Ok(&expected), "{text}");
    }
    let nothing = ToolPolicy { allowed: Some(Vec::new()), denied: Vec::new() };
    assert_eq!(policy_of("---\ntool_policy:\n  allowed: []\n---"), Ok(nothing));
}

#[test]
fn a_misspelt_tool_counts_as_the_one_that_was_meant_and_is_pointed_out() {
    let home = Home::new();
    let denied = "[wirte_file, shel, filesytem, mcp__db, network, Web, mcp__notes__*]";
    home.write("review/SKILL.md", format!("---\ntool_policy:\n  denied: {denied}\n---"));
    let skill = Skill::read(&home.path("review"));
    assert_eq!(skill.policy.unwrap().denied[7..], ["write_file", "shell", "filesystem", "mcp__db__*"]);
    let named: Vec<_> = skill.warnings.iter().filter_map(|warning| warning.split('`').nth(1)).collect();
    assert_eq!(named, ["wirte_file", "shel", "filesytem", "mcp__db", "network"]);
}

#[test]
fn a_skill_that_has_no_policy_limits_nothing() {
    for text in [
        "",
        "# No front matter",
        "---\n---",
        "---\nname: review\nallowed-tools: Read\n---\ntool_policy: is explained here",
        "---\nname: review\ndescription: Use it when: a colon makes this bad YAML\n---",
        "---\ndescription: Explains the tool policy\n# tool_policy: {denied: [bash]}\n---",
    ] {
        assert_eq!(policy_of(text), Ok(ToolPolicy::default()), "{text}");
    }
}

#[test]
fn what_may_be_meant_as_a_policy_is_never_ignored() {
    let cases = [
        ("---\nname: a\ntool_polcy:\n  denied: [bash]\n---", "line 3: `tool_polcy` looks like a misspelt"),
        ("---\ntools_policies: {denied: [bash]}\n---", "misspelt"),
        ("---\ntool_policy.denied: [bash]\n---", "misspelt"),
        ("---\ntool_policy:\n  deny: [bash]\n---", "has `deny`, and can have only"),
        ("---\ntool_policy:\ndenied: [bash]\n---", "indented under it"),
        ("---\ntool_policy:\n  allowed: [Read]\ndenied: [bash]\n---", "`denied` must be indented"),
        ("---\ntool_policy:\n  allowed:\n---", "must be a list"),
        ("---\ntool_policy:\n  denied: [[bash]]\n---", "must be a list"),
        ("---\ntool_policy:\n  denied: ['Bash(rm *)']\n---", "not the name of a tool"),
        ("---\ntool_policy:\n  denied:\n    - bash\n      edit\n---", "not the name of a tool"),
        ("---\nmetadata:\n  tool_policy: {denied: [bash]}\n---", "under `metadata`"),
        (
            "---\ndescription: |\n  Reviews\n  tool_policy:\n    denied: [bash]\n---",
            "line 4: `tool_policy` is inside another value",
        ),
        (
            "---\ntool_policy: {denied: [a]}\ntool_policy: {denied: [b]}\n---",
            "line 3: the front matter is not valid",
        ),
        ("---\ntool_policy: {denied: [a]}\nTOOL_POLICY: {denied: [b]}\n---", "appears twice"),
        (
            "---\ndescription: a: b\ntool policy: {denied: [bash]}\n---",
            "line 2: the front matter is not valid",
        ),
        ("---\ntool_policy: {denied: [bash]}\n", "between two `---` lines"),
        ("# Title\n---\ntool_policy: {denied: [bash]}\n---", "between two `---` lines"),
    ];
    for (text, words) in cases {
        let outcome = policy_of(text);
        assert!(outcome.as_ref().is_err_and(|problem| problem.contains(words)), "{text}: {outcome:?}");
    }
    assert!(Skill::read(&Home::new().path("absent")).problem.unwrap().contains("no such file"));
}

#[test]
fn skills_are_found_in_projects_the_home_folder_and_plugins() {
    let home = Home::new();
    let folders = [
        "shop/.agents/skills/review",
        ".claude/skills/folder",
        ".claude/plugins/cache/market/kit/1.0/skills/pdf",
    ];
    for (folder, name) in folders.iter().zip(["review", "Review", "pdf"]) {
        home.write(format!("{folder}/SKILL.md"), format!("---\nname: {name}\n---"));
    }
    home.write(".claude/skills/notes/README.md", "");
    std::os::unix::fs::symlink(
        "../.agents/skills",
        home.write("shop/.claude/x", "").with_file_name("skills"),
    )
    .unwrap();

    let (projects, agents) = ([home.path("shop")], sayso_agents::declared_places(&[]));
    let places = |skills: Vec<Skill>| skills.into_iter().map(|skill| skill.folder).collect::<Vec<_>>();
    let folders = folders.map(|folder| home.path(folder));
    assert_eq!(places(Skill::all(home.paths.home(), &agents, &projects)), folders);
    assert_eq!(places(Skill::named(home.paths.home(), &agents, &projects, "review")), folders[..2]);
    assert_eq!(places(Skill::named(home.paths.home(), &agents, &projects, "kit:pdf")), folders[2..]);
}
