//! What the guards learn from the adapters.

use sayso_agents::{Agent, OwnPrompt, agent_places, declared_places, plan_connect, plan_disconnect};
use sayso_policy::places::AgentPlaces;

use crate::home::Home;

const VARIABLES: [&str; 8] = [
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "GEMINI_CLI_HOME",
    "COPILOT_HOME",
    "XDG_CONFIG_HOME",
    "PI_CODING_AGENT_DIR",
    "QWEN_HOME",
    "FACTORY_HOME_OVERRIDE",
];

fn guards(home: &Home, places: &AgentPlaces, path: &std::path::Path) -> bool {
    places.home_runs_later().any(|place| path.starts_with(home.path(place)))
}

#[test]
fn each_file_that_connect_writes_is_guarded_and_each_agent_is_known_as_one() {
    let (home, places) = (Home::new(), declared_places(&[]));
    for agent in Agent::ALL {
        assert!(places.programs.iter().any(|program| program == agent.id()), "{agent:?}");
        for change in plan_connect(&home.machine, agent, OwnPrompt::Remove).unwrap().changes {
            assert!(guards(&home, &places, &change.path), "{}", change.path.display());
        }
    }
}

#[test]
fn a_moved_folder_is_guarded_by_its_variable_and_without_it_while_it_is_connected() {
    for agent in Agent::ALL {
        let home = Home::new();
        let machine = VARIABLES.iter().fold(home.machine.clone(), |machine, name| {
            machine.with_variable(name, home.path("moved").join(name))
        });
        let plan = plan_connect(&machine, agent, OwnPrompt::Remove).unwrap();
        let are_guarded = |places| plan.changes.iter().all(|change| guards(&home, &places, &change.path));
        let are_remembered = || are_guarded(agent_places(machine.paths(), &[]));
        assert!(are_guarded(declared_places(&machine.moved())) && !are_remembered(), "{agent:?}");
        plan.apply().unwrap();
        assert!(are_remembered(), "{agent:?}");
        plan_disconnect(&machine, agent).unwrap().apply().unwrap();
        assert!(!are_remembered(), "{agent:?}");
    }
}

#[test]
fn the_tools_and_agents_that_opencode_and_kilo_load_from_a_project_are_guarded() {
    let places = declared_places(&[]);
    for path in [".opencode/tool", ".opencode/agents", ".kilo/tools", ".kilo/mcp.json", ".kilocode/mode"] {
        assert!(places.project_obeyed.iter().any(|obeyed| obeyed == path), "{path}");
    }
}
