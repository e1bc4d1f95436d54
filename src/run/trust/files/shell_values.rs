//! What the words of a shell script come to, as far as that can be known without running it.

use std::collections::HashMap;
use std::path::Path;

use crate::base::model::Environment;
use crate::shell::{Command, Part, Word};

/// How many variables deep a path is followed, as from `$LIB` to `$ROOT/lib`.
const DEEPEST_VARIABLE: usize = 4;
const LONGEST_PATH: usize = 4096;

/// As much of a word's value as can be known without running the script.
#[derive(Clone, Default)]
pub struct KnownPath {
    /// The text after the last part that is worked out as the script runs.
    pub text: String,
    /// There is such a part, like the `$(dirname "$0")` of `$(dirname "$0")/lib.sh`.
    pub has_unknown_start: bool,
}

/// Works out words from the script's own assignments and the hook's environment.
pub struct Values<'a> {
    assigned: HashMap<&'a str, Vec<&'a Word>>,
    /// The variables that are worked out already.
    known: HashMap<&'a str, Vec<KnownPath>>,
    environment: &'a Environment,
}

impl<'a> Values<'a> {
    pub fn new(commands: &'a [Command], environment: &'a Environment) -> Self {
        let mut assigned: HashMap<&str, Vec<&Word>> = HashMap::new();
        for command in commands {
            for (name, value) in command.named_assignments() {
                assigned.entry(name).or_default().push(value);
            }
        }
        Self { assigned, known: HashMap::new(), environment }
    }

    /// The word's text, if all of it is known and it can have no other.
    pub fn only_text_of(&mut self, word: &Word) -> Option<String> {
        if let Some(text) = word.literal() {
            return Some(text);
        }
        match self.of(word).as_slice() {
            [only] if !only.has_unknown_start => Some(only.text.clone()),
            _ => None,
        }
    }

    /// A variable that is assigned in several places gives several values.
    pub fn of(&mut self, word: &Word) -> Vec<KnownPath> {
        self.of_word(word, 0)
    }

    fn of_word(&mut self, word: &Word, depth: usize) -> Vec<KnownPath> {
        const MOST_VALUES: usize = 16;
        let mut paths = vec![KnownPath::default()];
        for part in &word.parts {
            let endings = self.of_part(part, depth);
            let mut longer = Vec::new();
            for path in &paths {
                longer.extend(endings.iter().map(|ending| path.followed_by(ending)));
            }
            paths = if longer.len() > MOST_VALUES { vec![KnownPath::unknown()] } else { longer };
        }
        paths
    }

    fn of_part(&mut self, part: &Part, depth: usize) -> Vec<KnownPath> {
        let environment = self.environment;
        let known = match part {
            Part::Text { text, .. } => Some(text.as_str()),
            Part::Home => environment.home().and_then(Path::to_str),
            Part::Variable(variable) if self.assigned.contains_key(variable.name.as_str()) => {
                return self.of_assigned(&variable.name, depth);
            }
            // The shell sets it anew, so the caller's value says nothing.
            Part::Variable(variable) if variable.name == "PWD" => None,
            Part::Variable(variable) => environment.get(&variable.name).and_then(|value| value.to_str()),
            _ => None,
        };
        match known {
            Some(text) => vec![KnownPath { text: text.to_owned(), has_unknown_start: false }],
            None => vec![KnownPath::unknown()],
        }
    }

    fn of_assigned(&mut self, name: &str, depth: usize) -> Vec<KnownPath> {
        let Some((&name, _)) = self.assigned.get_key_value(name) else { return vec![KnownPath::unknown()] };
        if let Some(paths) = self.known.get(name) {
            return paths.clone();
        }
        // This also stands for the variable inside its own value, as in `DIR=$DIR/lib`.
        self.known.insert(name, vec![KnownPath::unknown()]);
        if depth < DEEPEST_VARIABLE {
            let mut paths = Vec::new();
            for value in self.assigned[name].clone() {
                paths.extend(self.of_word(value, depth + 1));
            }
            self.known.insert(name, paths);
        }
        self.known[name].clone()
    }
}

impl KnownPath {
    fn unknown() -> Self {
        Self { text: String::new(), has_unknown_start: true }
    }

    fn followed_by(&self, ending: &Self) -> Self {
        if ending.has_unknown_start {
            ending.clone()
        } else if self.text.len() + ending.text.len() > LONGEST_PATH {
            Self::unknown()
        } else {
            Self { text: format!("{}{}", self.text, ending.text), has_unknown_start: self.has_unknown_start }
        }
    }
}
