//! Joins what two shells make of one text. Where they agree a command is given once, and where they
//! differ both versions are given, side by side. Each shell's commands keep their order.

use std::collections::{HashMap, VecDeque};

use crate::{Command, Limit, MAX_COMMANDS, Piece, Source, Span, Stdin, Unknown};

pub fn join(ours: Vec<Command>, theirs: Vec<Command>) -> Result<Vec<Command>, Limit> {
    if ours.is_empty() || ours == theirs {
        return Ok(theirs);
    }
    let mut by_span: HashMap<Span, VecDeque<usize>> = HashMap::new();
    for (index, command) in ours.iter().enumerate() {
        by_span.entry(command.span.clone()).or_default().push_back(index);
    }
    let mut joined = Vec::with_capacity(ours.len());
    let (mut our_places, mut their_places) = (Vec::new(), Vec::new());
    let mut ours = ours.into_iter();
    for command in theirs {
        let command = renumbered(command, &their_places);
        let next = our_places.len();
        let twin = by_span
            .get_mut(&command.span)
            .and_then(|indices| std::iter::from_fn(|| indices.pop_front()).find(|index| *index >= next));
        for command in ours.by_ref().take(twin.map_or(0, |twin| twin + 1 - next)) {
            joined.push(renumbered(command, &our_places));
            our_places.push(joined.len() - 1);
        }
        if twin.is_none() || joined.last() != Some(&command) {
            joined.push(command);
        }
        their_places.push(joined.len() - 1);
    }
    for command in ours {
        joined.push(renumbered(command, &our_places));
        our_places.push(joined.len() - 1);
    }
    if joined.len() > MAX_COMMANDS { Err(Limit::Commands) } else { Ok(joined) }
}

/// `places` tells where each earlier command of the same reading has gone.
fn renumbered(mut command: Command, places: &[usize]) -> Command {
    let input = match &mut command.stdin {
        Stdin::Text(word) | Stdin::File(word) => Some(word),
        Stdin::Command(index) => {
            command.stdin = places.get(*index).map_or(Stdin::Unknown, |place| Stdin::Command(*place));
            None
        }
        Stdin::Inherited | Stdin::Unknown => None,
    };
    let values = command.assignments.iter_mut().chain(&mut command.inherited).map(|set| &mut set.value);
    let targets = command.redirects.iter_mut().map(|redirect| &mut redirect.target);
    let words = command.words.iter_mut().chain(values).chain(targets).chain(input);
    for piece in words.flat_map(|word| &mut word.pieces) {
        if let Piece::Unknown(Unknown { source, .. }) = piece
            && let Source::Output(index) = *source
        {
            *source = places.get(index).map_or(Source::Other(Vec::new()), |place| Source::Output(*place));
        }
    }
    command
}
