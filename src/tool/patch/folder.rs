//! The folder that a patch's paths start in, when it comes as a command: `cd infra && apply_patch <<'END' …`.

use std::path::PathBuf;

use crate::shell::{Budget, Flow, FlowStep, HOLE, Machine, Script, Variables};

const FIRST_LINES: [&str; 4] = ["*** ", "--- ", "+++ ", "diff "];

/// A patch that comes after a failed `cd` is not meant to be applied.
struct EveryFolderExists;

impl Machine for EveryFolderExists {
    fn succeeds(&self, step: &FlowStep) -> Option<bool> {
        step.folder_entered().map(|_| true)
    }
}

/// An empty path is the caller's own folder. `None` when the folder is known only when the command runs.
pub fn folder_of(patch: &str) -> Option<PathBuf> {
    let is_before_patch = |line: &&str| !FIRST_LINES.iter().any(|start| line.starts_with(start));
    let lines_before = || patch.lines().take_while(is_before_patch);
    if !lines_before().any(|line| line.contains("<<") || line.contains("apply_patch ")) {
        return Some(PathBuf::new());
    }
    let Ok(script) = Script::parse(patch) else {
        let changes_folder = lines_before().flat_map(str::split_whitespace).any(|word| word == "cd" || word == "pushd");
        return if changes_folder { None } else { Some(PathBuf::new()) };
    };
    let flow = Flow::of(&script, Variables::default(), &EveryFolderExists, &mut Budget::default());
    if (flow.is_cut || !script.subshells.is_empty())
        && script.commands.iter().any(|command| matches!(command.name(), "cd" | "pushd"))
    {
        return None;
    }
    let has_patch =
        |step: &&FlowStep| step.command.redirections.here_text.is_some() || step.command.name() == "apply_patch";
    let mut folders = flow.steps.iter().filter(has_patch).map(|step| step.folder.as_str());
    let folder = folders.next().unwrap_or_default();
    (!folder.contains(HOLE) && folders.all(|other| other == folder)).then(|| folder.into())
}
