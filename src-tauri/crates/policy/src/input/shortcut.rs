//! The keys that bring the popup into focus. While a call waits, no other program gets them.

use super::{Checked, refuse};

const HELP: &str = "choose keys with two modifiers, such as `CmdOrCtrl+Alt+Y`";

/// Besides letters, digits and function keys, as the desktop's library spells them.
const NAMED_KEYS: &str = "` \\ [ ] , = - . ' ; / backquote backslash bracketleft bracketright comma equal minus \
    period quote semicolon slash pause pausebreak capslock end home insert pagedown pageup printscreen scrolllock \
    numlock audiovolumedown audiovolumeup audiovolumemute volumedown volumeup volumemute mediaplay mediapause \
    mediaplaypause mediastop mediatracknext mediatrackprev mediatrackprevious";
/// With any one modifier, these edit text or switch windows on some desktop.
const EVERYDAY_KEYS: &str = "a c q s t v w x z f4 enter space tab escape esc backspace delete \
    up down left right arrowup arrowdown arrowleft arrowright";
const NUMPAD_KEYS: &str = "0 1 2 3 4 5 6 7 8 9 add plus decimal divide enter equal multiply subtract";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Modifier {
    Control,
    Alt,
    Super,
    Shift,
}

fn modifier(name: &str) -> Option<Modifier> {
    match name {
        "ctrl" | "control" | "cmdorctrl" | "cmdorcontrol" | "commandorctrl" | "commandorcontrol" => {
            Some(Modifier::Control)
        }
        "alt" | "option" => Some(Modifier::Alt),
        "super" | "cmd" | "command" => Some(Modifier::Super),
        "shift" => Some(Modifier::Shift),
        _ => None,
    }
}

/// Empty means none.
pub(super) fn keys(text: &str) -> Checked {
    if text.is_empty() {
        return Ok(());
    }
    let lower = text.to_lowercase();
    let mut names = lower.rsplit('+').map(str::trim);
    let key = names.next().unwrap_or_default();
    let key = ["key", "digit"]
        .iter()
        .find_map(|start| key.strip_prefix(start).filter(|rest| rest.len() == 1))
        .unwrap_or(key);
    let is_among = |list: &str, key: &str| list.split(' ').any(|name| name == key);
    let is_function_key = (1..=24).any(|number| key == format!("f{number}"));
    let on_numpad = key.strip_prefix("numpad").or(key.strip_prefix("num"));
    let is_key = is_function_key
        || (key.len() == 1 && key.chars().all(|c| c.is_ascii_alphanumeric()))
        || is_among(NAMED_KEYS, key)
        || is_among(EVERYDAY_KEYS, key)
        || on_numpad.is_some_and(|key| is_among(NUMPAD_KEYS, key));
    let Some(held) = names.map(modifier).collect::<Option<Vec<_>>>().filter(|_| is_key) else {
        return refuse("is not a shortcut", HELP);
    };

    let strong =
        [Modifier::Control, Modifier::Alt, Modifier::Super].iter().filter(|own| held.contains(own)).count();
    let is_taken = match strong {
        0 => !is_function_key,
        1 => is_among(EVERYDAY_KEYS, key) || (held == [Modifier::Control] && !is_function_key),
        _ => false,
    };
    if is_taken {
        refuse("is needed by other programs, and Sayso would take it from them", HELP)
    } else {
        Ok(())
    }
}
