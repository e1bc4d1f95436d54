//! Patches between `*** Begin Patch` and `*** End Patch`, as OpenAI's models write them.

use super::PatchedFile;

pub const BEGIN: &str = "*** Begin Patch";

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

/// The action and the path of a line such as `*** Add File: a`.
fn header(line: &str, headers: Headers) -> Option<(String, String)> {
    let line = if headers == Headers::Unindented { line } else { line.trim_start() };
    let (action, path) = line.strip_prefix("***")?.split_once(':')?;
    let path = if headers == Headers::Trimmed { path.trim() } else { path.strip_prefix(' ').unwrap_or(path) };
    Some((action.split_whitespace().collect::<Vec<_>>().join(" "), path.to_owned()))
}

pub fn changes(patch: &str, headers: Headers) -> Vec<PatchedFile> {
    let mut changes: Vec<PatchedFile> = Vec::new();
    for line in patch.lines() {
        let header = header(line, headers);
        match header.as_ref().map(|(action, path)| (action.as_str(), path.clone())) {
            Some(("Add File" | "Delete File", path)) => changes.push(PatchedFile::whole_file(path)),
            Some(("Update File", path)) => changes.push(PatchedFile::edit(path)),
            // Hermes writes a move as `OLD -> NEW`.
            Some(("Move File", paths)) => {
                changes.extend(paths.splitn(2, "->").map(|path| PatchedFile::whole_file(path.trim().to_owned())));
            }
            // A move empties the old path, and the edits land at the new one.
            Some(("Move to", path)) => {
                let old = changes.last_mut().and_then(|moved| moved.old.take());
                changes.push(PatchedFile { path, old, new: String::new() });
            }
            _ => {
                if let Some(change) = changes.last_mut() {
                    change.add_line(line);
                }
            }
        }
    }
    changes
}

/// A delete, or a move to `destination`. Either path may be a folder.
pub struct Removal {
    pub path: String,
    pub destination: Option<String>,
}

pub fn removals(patch: &str) -> Vec<Removal> {
    let mut removals = Vec::new();
    for (action, path) in patch.lines().filter_map(|line| header(line, Headers::Trimmed)) {
        if action == "Delete File" {
            removals.push(Removal { path, destination: None });
        } else if action == "Move File"
            && let Some((from, to)) = path.split_once("->")
        {
            removals.push(Removal { path: from.trim().to_owned(), destination: Some(to.trim().to_owned()) });
        }
    }
    removals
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
