//! Tells a script that crashed from one that chose to fail.

use crate::base::model::Outcome;
use crate::run::engine::Trace;

/// How Python and Node start the line about a mistake in the script itself. No guard throws these to refuse a call.
const MISTAKES: [&str; 14] = [
    "SyntaxError: ",
    "IndentationError: ",
    "TabError: ",
    "NameError: ",
    "UnboundLocalError: ",
    "ImportError: ",
    "ModuleNotFoundError: ",
    "AttributeError: ",
    "KeyError: ",
    "IndexError: ",
    "TypeError: ",
    "ReferenceError: ",
    "Error: Cannot find module ",
    "Error [ERR_MODULE_NOT_FOUND]: ",
];

/// The line that names the mistake. Python and Node exit 1 then, which is a deny to an agent that fails closed, and no
/// objection to the others.
pub fn interpreters_error(trace: &Trace, outcome: &Outcome) -> Option<String> {
    if outcome.exit_code() != Some(1) || trace.answer.fault.is_none() {
        return None;
    }
    let stderr = outcome.stderr.text();
    stderr.lines().find(|line| MISTAKES.iter().any(|start| line.starts_with(start))).map(String::from)
}
