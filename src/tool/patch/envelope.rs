//! Patches between `*** Begin Patch` and `*** End Patch`, as OpenAI's models write them.

use super::Change;

pub const BEGIN: &str = "*** Begin Patch";

enum Action {
    WholeFile,
    Update,
    Move,
}

/// The tools trim a header line before they read it.
fn header(line: &str) -> Option<(Action, String)> {
    let (action, path) = line.trim().strip_prefix("*** ")?.split_once(':')?;
    let action = match action {
        "Add File" | "Delete File" => Action::WholeFile,
        "Update File" => Action::Update,
        "Move to" => Action::Move,
        _ => return None,
    };
    Some((action, path.trim().to_owned()))
}

pub fn changes(patch: &str) -> Vec<Change> {
    let mut changes: Vec<Change> = Vec::new();
    for line in patch.lines() {
        match header(line) {
            Some((Action::WholeFile, path)) => changes.push(Change::whole_file(path)),
            Some((Action::Update, path)) => changes.push(Change::edit(path)),
            // A move empties the old path, and the edits land at the new one.
            Some((Action::Move, path)) => {
                let old = changes.last_mut().and_then(|moved| moved.old.take());
                changes.push(Change { path, old, new: String::new() });
            }
            None => {
                if let Some(change) = changes.last_mut() {
                    change.add_line(line);
                }
            }
        }
    }
    changes
}

pub fn write(changes: &[Change]) -> String {
    let mut patch = format!("{BEGIN}\n");
    for change in changes {
        let path = change.path.replace(['\n', '\r'], " ");
        match &change.old {
            Some(old) => {
                patch += &format!("*** Update File: {path}\n@@\n");
                push_lines(&mut patch, "-", old);
            }
            None => patch += &format!("*** Add File: {path}\n"),
        }
        push_lines(&mut patch, "+", &change.new);
    }
    patch + "*** End Patch\n"
}

fn push_lines(patch: &mut String, mark: &str, text: &str) {
    for line in text.lines() {
        patch.extend([mark, line, "\n"]);
    }
}
