//! What each hook received. The payload is shown once, and after that only what differs from it.

use crate::base::json::{Json, Object};
use crate::run::engine::Trace;

#[derive(Default)]
pub struct Received {
    /// How many runs have been described.
    runs: usize,
    /// The first run of each dialect, which its later runs are compared with.
    firsts: Vec<FirstRun>,
}

struct FirstRun {
    number: usize,
    dialect: &'static str,
    payload: Object,
}

impl Received {
    /// Call it for each run in order. Runs are numbered from 1.
    pub fn describe(&mut self, trace: &Trace) -> String {
        self.runs += 1;
        let text: String = trace.payload.pieces().collect();
        let Ok(payload) = Object::parse(text.clone()) else { return text };
        let dialect = trace.hook.dialect().name;
        let same_dialect = self.firsts.iter().find(|first| first.dialect == dialect);
        let description = match same_dialect.or(self.firsts.first()) {
            Some(earlier) => compare(&payload, earlier),
            None => text,
        };
        if same_dialect.is_none() {
            self.firsts.push(FirstRun { number: self.runs, dialect, payload });
        }
        description
    }
}

fn compare(payload: &Object, earlier: &FirstRun) -> String {
    let mut changed = Object::default();
    for (key, value) in payload.iter() {
        if earlier.payload.get(key) != Some(value) {
            changed.set(key, value.clone());
        }
    }
    let missing: Vec<&str> = earlier.payload.iter().map(|(key, _)| key).filter(|key| !payload.has(key)).collect();

    let mut description = format!("the same as hook {}", earlier.number);
    if !changed.is_empty() {
        description += &format!(", with {}", Json::from(changed));
    }
    if !missing.is_empty() {
        description += &format!(", without {}", missing.join(", "));
    }
    description
}
