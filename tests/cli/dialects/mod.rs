use crate::support::*;

mod agents;
mod antigravity;
mod claude;
mod claude_answers;
mod claude_front_matter;
mod claude_plugins;
mod claurst;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod jan;
mod jcode;
mod qwen;

/// The messages of the errors that `validate` finds, one a line.
fn errors(world: &World) -> String {
    let findings = world.run("validate --format json").json()["findings"].as_array().unwrap().clone();
    let errors = findings.iter().filter(|finding| finding["severity"] == "error");
    errors.map(|finding| finding["message"].as_str().unwrap()).collect::<Vec<_>>().join("\n")
}
