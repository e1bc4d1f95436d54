//! Patches between `*** Begin Patch` and `*** End Patch`, as OpenAI's models write them.

use super::PatchedFile;

pub const BEGIN: &str = "*** Begin Patch";

enum Action {
    WholeFile,
    Update,
    Move,
}

/// How a tool reads a header line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Headers {
    /// As most do: without the white space around the line and around its path.
    Trimmed,
    /// With the path as it stands, which each tool then trims in its own way.
    Untrimmed,
    /// The same, and a line that is indented is no header.
    Unindented,
}

fn header(line: &str, headers: Headers) -> Option<(Action, String)> {
    let line = if headers == Headers::Unindented { line } else { line.trim_start() };
    let (action, path) = line.strip_prefix("*** ")?.split_once(':')?;
    let action = match action {
        "Add File" | "Delete File" => Action::WholeFile,
        "Update File" => Action::Update,
        "Move to" => Action::Move,
        _ => return None,
    };
    let path = if headers == Headers::Trimmed { path.trim() } else { path.strip_prefix(' ').unwrap_or(path) };
    Some((action, path.to_owned()))
}

pub fn changes(patch: &str, headers: Headers) -> Vec<PatchedFile> {
    let mut changes: Vec<PatchedFile> = Vec::new();
    for line in patch.lines() {
        match header(line, headers) {
            Some((Action::WholeFile, path)) => changes.push(PatchedFile::whole_file(path)),
            Some((Action::Update, path)) => changes.push(PatchedFile::edit(path)),
            // A move empties the old path, and the edits land at the new one.
            Some((Action::Move, path)) => {
                let old = changes.last_mut().and_then(|moved| moved.old.take());
                changes.push(PatchedFile { path, old, new: String::new() });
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

pub fn write(changes: &[PatchedFile]) -> String {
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
