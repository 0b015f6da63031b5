//! Seeded shell lines, made from the templates and then mangled a little.

use fastrand::Rng;

use crate::templates::{self, KEYWORDS, LETTERS, NOISE, NUMBERS, SIGNS, STARTS, Table};

pub struct Generator {
    pub rng: Rng,
    /// The builtins and the variables that a shell says it has.
    pub builtins: Vec<String>,
    pub variables: Vec<String>,
    /// The highest share of templates, in percent, that may be other than portable.
    pub most_extended: u32,
}

/// One line while it is being made.
struct Draft {
    text: String,
    extended: u32,
    /// The last `%N`, which `%M` repeats.
    variable: String,
}

impl Generator {
    pub fn line(&mut self) -> String {
        let extended = self.rng.u32(..=self.most_extended);
        let mut draft = Draft { text: String::new(), extended, variable: "x".to_owned() };
        let start = self.template(&STARTS, extended);
        let depth = self.rng.u32(3..9);
        self.fill(&mut draft, &format!("{start}%L\na \"$x\" $y \"$z\""), depth);
        for _ in 0..self.rng.u32(0..6).saturating_sub(2) {
            self.mutate(&mut draft.text);
        }
        draft.text
    }

    pub fn mutate(&mut self, line: &mut String) {
        let at = line.floor_char_boundary(self.rng.usize(..=line.len()));
        if at < line.len() && self.rng.u32(..4) == 0 {
            line.remove(at);
        } else {
            line.insert_str(at, self.rng.choice(NOISE).unwrap());
        }
    }

    fn template(&mut self, table: &Table, extended: u32) -> &'static str {
        let portable = table.extended.is_empty() || self.rng.u32(..100) >= extended;
        self.rng.choice(if portable { table.portable } else { table.extended }).unwrap()
    }

    fn character(&mut self, choices: &str) -> char {
        self.rng.choice(choices.chars().collect::<Vec<_>>()).unwrap()
    }

    fn fill(&mut self, draft: &mut Draft, template: &str, depth: u32) {
        let mut chars = template.chars();
        while let Some(char) = chars.next() {
            match (char == '%').then(|| chars.next()).flatten() {
                None | Some('%') => draft.text.push(char),
                Some('B') => draft.text.push_str(self.rng.choice(&self.builtins).unwrap()),
                Some('N') => {
                    draft.variable.clone_from(self.rng.choice(&self.variables).unwrap());
                    draft.text.push_str(&draft.variable);
                }
                Some('M') => draft.text.push_str(&draft.variable),
                Some('O') => draft.text.extend([self.character("-------+"), self.character(LETTERS)]),
                Some('Z') => draft.text.push(self.character(LETTERS)),
                Some('G') => draft.text.push(self.character(SIGNS)),
                Some('Y') => draft.text.push_str(self.rng.choice(NUMBERS).unwrap()),
                Some('K') => draft.text.push_str(self.rng.choice(KEYWORDS).unwrap()),
                Some(hole) => self.fill_from_table(draft, hole, depth),
            }
        }
    }

    fn fill_from_table(&mut self, draft: &mut Draft, hole: char, depth: u32) {
        let table = templates::for_hole(hole).unwrap();
        let template = match depth {
            0 => self.rng.choice(table.simplest).unwrap(),
            _ => self.template(table, draft.extended),
        };
        let start = draft.text.len();
        self.fill(draft, template, depth.saturating_sub(1));
        if hole == 'Q' {
            let code = draft.text.split_off(start);
            draft.text.push_str(&quoted(&code));
        }
    }
}

pub fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// A count or a seed that the environment may override, for a longer run.
pub fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}
