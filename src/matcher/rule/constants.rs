//! The variables that a command line sets once, to plain text, as in `file=.env; cat $file`.

use std::collections::HashMap;

use crate::shell::Script;

/// A longer value is not filled in, since each use of the variable would copy it.
const LONGEST_VALUE: usize = 64;

pub type Constants<'a> = HashMap<&'a str, String>;

pub fn constants(script: &Script) -> Constants<'_> {
    let mut times_set: HashMap<&str, usize> = HashMap::new();
    for name in &script.assigned {
        *times_set.entry(name).or_default() += 1;
    }
    let mut constants = Constants::new();
    for command in &script.commands {
        for (name, value) in command.assigned_names.iter().zip(&command.assignments) {
            if times_set.get(name.as_str()) == Some(&1)
                && let Some(value) = value.literal()
                && value.len() <= LONGEST_VALUE
            {
                constants.insert(name, value);
            }
        }
    }
    constants
}
