//! Takes one change to the settings back, and keeps whatever others have changed since.

use sayso_policy::{RulesUndo, Settings};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Error, json};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Undo {
    rules: RulesUndo,
    /// Each other setting that changed: its key, and its value before and after.
    keys: Vec<(String, Value, Value)>,
}

impl Undo {
    /// `None` if nothing changed.
    pub(super) fn between(before: &Settings, after: &Settings) -> Result<Option<Self>, Error> {
        let values = without_rules(before)?.into_iter().zip(without_rules(after)?);
        let changed = values.filter(|(old, new)| old != new).map(|((key, old), (_, new))| (key, old, new));
        Ok((before != after).then(|| Self {
            rules: RulesUndo::between(&before.rules, &after.rules),
            keys: changed.collect(),
        }))
    }

    pub(super) fn apply(&self, settings: &mut Settings) -> Result<(), Error> {
        let mut values = without_rules(settings)?;
        for (key, before, after) in &self.keys {
            match (values.get_mut(key), before, after) {
                (Some(Value::Array(now)), Value::Array(before), Value::Array(after)) => {
                    now.retain(|item| before.contains(item) || !after.contains(item));
                    for (index, item) in before.iter().enumerate() {
                        if !after.contains(item) && !now.contains(item) {
                            now.insert(index.min(now.len()), item.clone());
                        }
                    }
                }
                (Some(now), ..) if now == after => *now = before.clone(),
                // Someone has set it since, and theirs is the later word.
                (Some(_) | None, ..) => {}
            }
        }
        let rules = self.rules.apply(&settings.rules)?;
        *settings = Settings { rules, ..serde_json::from_value(values.into()).map_err(json::unstorable)? };
        Ok(())
    }
}

fn without_rules(settings: &Settings) -> Result<Map<String, Value>, Error> {
    let rest = Settings { rules: Vec::new(), ..settings.clone() };
    serde_json::to_value(rest).and_then(serde_json::from_value).map_err(json::unstorable)
}
