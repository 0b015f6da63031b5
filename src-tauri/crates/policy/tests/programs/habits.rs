//! What a program needs in order to work, and what it does whatever its arguments are.
//! The data, and the meaning of each field, is in `habits.toml`.

use globset::Glob;
use toml::{Table, Value};

pub struct Habits(Vec<Value>);

fn is_like(pattern: &str, text: &str) -> bool {
    Glob::new(pattern).unwrap().compile_matcher().is_match(text)
}

impl Habits {
    pub fn of(command: &str) -> Self {
        let file: Table = toml::from_str(include_str!("habits.toml")).unwrap();
        let holds = |habit: &&Value| is_like(habit["of"].as_str().unwrap(), command);
        Self(file["habit"].as_array().unwrap().iter().filter(holds).cloned().collect())
    }

    /// The last one's value for this field.
    pub fn get(&self, field: &str) -> Option<&str> {
        self.0.iter().rev().find_map(|habit| habit.get(field)?.as_str())
    }

    /// Whether a pattern in this field matches `text`.
    pub fn cover(&self, field: &str, text: &str) -> bool {
        let lists = self.0.iter().filter_map(|habit| habit.get(field)?.as_str());
        lists.flat_map(str::split_whitespace).any(|pattern| is_like(pattern, text))
    }
}
