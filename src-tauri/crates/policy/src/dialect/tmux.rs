//! tmux's formats, which can run a command, as in `#(date)`, and print any variable of the environment.

use crate::words::is_among;

const OWN_VARIABLES: &str =
    "session_* window_* pane_* client_* cursor_* history_* pid version host host_short";

pub(crate) fn only_describes(format: &str) -> bool {
    let is_own = |name: &str| {
        is_among(OWN_VARIABLES, name) && !name.contains(|c: char| c != '_' && !c.is_ascii_lowercase())
    };
    format.split('#').skip(1).all(|rest| match rest.strip_prefix('{') {
        Some(rest) => {
            let rest =
                ["?", "t:", "b:", "==:", "!=:"].iter().find_map(|how| rest.strip_prefix(how)).unwrap_or(rest);
            rest.is_empty() || rest.split([',', '}']).next().is_some_and(is_own)
        }
        None => !rest.starts_with('('),
    })
}
