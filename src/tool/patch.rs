//! Patches: Codex's `*** Begin Patch` form and unified diffs, read file by file, and the first written.

/// What a patch does to one file.
#[derive(Debug, Default, PartialEq)]
pub struct Change {
    pub path: String,
    /// The lines that go, with their context. `None` when the whole file is written or deleted.
    pub old: Option<String>,
    pub new: String,
}

pub fn changes(patch: &str) -> Vec<Change> {
    let mut changes = codex_changes(patch);
    // A line of one form can be a line of text in the other, and must not hide that form's files.
    if changes.is_empty() || !patch.trim_start().starts_with("*** Begin Patch") {
        changes.extend(unified_changes(patch));
    }
    changes
}

/// Codex trims a header line before it reads it.
fn codex_header(line: &str) -> Option<(&str, &str)> {
    let (action, path) = line.trim().strip_prefix("*** ")?.split_once(':')?;
    matches!(action, "Add File" | "Update File" | "Delete File" | "Move to").then(|| (action, path.trim()))
}

fn codex_changes(patch: &str) -> Vec<Change> {
    let mut changes: Vec<Change> = Vec::new();
    for line in patch.lines() {
        match (codex_header(line), changes.last_mut()) {
            // A move empties the old path, and the edits land at the new one.
            (Some(("Move to", path)), Some(moved)) => {
                let old = moved.old.take();
                changes.push(Change { path: path.into(), old, new: String::new() });
            }
            (Some((action, path)), _) => {
                changes.push(Change {
                    path: path.into(),
                    old: (action == "Update File").then(String::new),
                    new: String::new(),
                });
            }
            (None, Some(change)) => change.take(line),
            (None, None) => {}
        }
    }
    changes
}

fn unified_changes(patch: &str) -> Vec<Change> {
    let path = |line: &str, marker: &str, side: &str| {
        let path = line.strip_prefix(marker)?.split('\t').next()?.trim();
        Some(path.strip_prefix(side).unwrap_or(path).to_owned())
    };
    let mut changes: Vec<Change> = Vec::new();
    let mut lines = patch.lines().peekable();
    while let Some(line) = lines.next() {
        let before = path(line, "--- ", "a/");
        if let Some(after) = lines.peek().and_then(|next| path(next, "+++ ", "b/")).filter(|_| before.is_some()) {
            lines.next();
            let before = before.filter(|before| before != "/dev/null");
            let old = before.as_ref().map(|_| String::new());
            changes.extend(before.filter(|before| *before != after).map(|path| Change { path, ..Change::default() }));
            changes.extend((after != "/dev/null").then(|| Change { path: after, old, new: String::new() }));
        } else if let Some(change) = changes.last_mut() {
            change.take(line);
        }
    }
    changes
}

impl Change {
    fn take(&mut self, line: &str) {
        let (mark, text) = line.split_at_checked(1).unwrap_or(if line.is_empty() { (" ", "") } else { ("", "") });
        if let (Some(old), " " | "-") = (&mut self.old, mark) {
            old.extend([text, "\n"]);
        }
        if mark == "+" || (mark == " " && self.old.is_some()) {
            self.new.extend([text, "\n"]);
        }
    }
}

/// The changes in Codex's form.
pub fn write(changes: &[Change]) -> String {
    let marked = |mark: char, text: &str| text.lines().map(|line| format!("{mark}{line}\n")).collect::<String>();
    let section = |Change { path, old, new }: &Change| {
        let path = path.replace(['\n', '\r'], " ");
        match old {
            Some(old) => format!("*** Update File: {path}\n@@\n{}{}", marked('-', old), marked('+', new)),
            None => format!("*** Add File: {path}\n{}", marked('+', new)),
        }
    };
    format!("*** Begin Patch\n{}*** End Patch\n", changes.iter().map(section).collect::<String>())
}
