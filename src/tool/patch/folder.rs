//! The folder that a patch's paths start in, when it comes as a command: `cd infra && apply_patch <<'END' …`.

use std::path::PathBuf;

use crate::shell::{Join, Script};

const FIRST_LINES: [&str; 4] = ["*** ", "--- ", "+++ ", "diff "];

/// An empty path is the caller's own folder. `None` when the folder is known only when the command runs.
pub fn folder_of(patch: &str) -> Option<PathBuf> {
    let mut folder = PathBuf::new();
    let is_before_patch = |line: &&str| !FIRST_LINES.iter().any(|start| line.starts_with(start));
    let lines_before = || patch.lines().take_while(is_before_patch);
    if !lines_before().any(|line| line.contains("<<") || line.contains("apply_patch ")) {
        return Some(folder);
    }
    let Ok(script) = Script::parse(patch) else {
        let changes_folder = lines_before().flat_map(str::split_whitespace).any(|word| word == "cd" || word == "pushd");
        return if changes_folder { None } else { Some(folder) };
    };
    let mut is_past_a_patch = false;
    for command in &script.commands {
        let Some(operands) = command.folder_operands() else {
            is_past_a_patch |= command.here_text.is_some() || command.name() == "apply_patch";
            continue;
        };
        let lasts = script.subshells.is_empty()
            && !command.substituted
            && matches!(command.preceded_by, Join::Sequence | Join::And)
            && matches!(command.followed_by, Join::Sequence | Join::And);
        let operand = operands.last()?;
        if is_past_a_patch || !lasts || operand.is("-") || operand.has_unquoted(&['*', '?', '[', '{']) {
            return None;
        }
        folder.push(operand.literal()?);
    }
    Some(folder)
}
