//! The variables that a command line sets once, to plain text, as in `file=.env; cat $file`.

use std::collections::HashMap;

use crate::shell::Script;

/// A longer value is not filled in, since each use of the variable would copy it.
const LONGEST_VALUE: usize = 64;

pub type Constants<'a> = HashMap<&'a str, String>;

pub fn constants(script: &Script) -> Constants<'_> {
    let times_set = script.assignment_counts();
    let mut constants = Constants::new();
    for command in &script.commands {
        for (name, value) in command.named_assignments() {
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
