//! Unified diffs, with the headers that git adds for renames, modes and empty or binary files.

use super::PatchedFile;

const NO_FILE: &str = "/dev/null";

pub fn changes(patch: &str) -> Vec<PatchedFile> {
    let lines: Vec<&str> = patch.lines().collect();
    let mut reader = DiffReader::default();
    let mut at = 0;
    while at < lines.len() {
        at += reader.read(&lines[at..]);
    }
    reader.end_git_section();
    reader.changes
}

#[derive(Default)]
struct DiffReader {
    changes: Vec<PatchedFile>,
    /// The files that git's headers have named, and that no `+++` line has named yet.
    git_paths: Vec<String>,
    /// What git has put before the paths of the current file.
    prefixes: Prefixes,
    /// How many more lines the current hunk says that it has for the new file.
    new_lines_left: usize,
}

/// git's settings can replace `a/` and `b/`, for instance with `i/` and `w/`.
struct Prefixes {
    before: String,
    after: String,
}

impl Default for Prefixes {
    fn default() -> Self {
        Self { before: "a/".into(), after: "b/".into() }
    }
}

impl Prefixes {
    /// `old/` and `new/`, for `old/x` and `new/x`. `None` unless the paths differ in their first name alone.
    fn between(before: &str, after: &str) -> Option<Self> {
        let (first_before, rest_before) = before.split_once('/')?;
        let (first_after, rest_after) = after.split_once('/')?;
        let is_same_file = first_before != first_after && rest_before == rest_after;
        is_same_file.then(|| Self { before: format!("{first_before}/"), after: format!("{first_after}/") })
    }
}

impl DiffReader {
    /// Reads the first of `lines`, or the first two if they belong together, and says how many it read.
    fn read(&mut self, lines: &[&str]) -> usize {
        let line = lines[0];
        let starts_hunk = |index: usize| lines.get(index).is_some_and(|line| line.starts_with("@@"));
        // An added line that starts with `++ ` looks like a header. Counts are often wrong, so a hunk after it decides.
        let is_in_hunk = self.new_lines_left > 0;
        if let Some(before) = line.strip_prefix("--- ")
            && let Some(after) = lines.get(1).and_then(|next| next.strip_prefix("+++ "))
            && (!is_in_hunk || starts_hunk(2))
        {
            self.start_file(header_path(before, &self.prefixes.before), header_path(after, &self.prefixes.after));
            return 2;
        }
        match line.strip_prefix("+++ ") {
            Some(after) if !is_in_hunk || starts_hunk(1) => {
                self.start_file(None, header_path(after, &self.prefixes.after));
            }
            _ => self.read_other_line(line),
        }
        1
    }

    fn read_other_line(&mut self, line: &str) {
        if let Some(paths) = line.strip_prefix("diff --git ") {
            self.end_git_section();
            self.read_git_header(paths);
        } else if let Some(path) =
            ["rename from ", "rename to ", "copy to "].iter().find_map(|word| line.strip_prefix(word))
        {
            self.git_paths.push(unquote(path.trim_end()));
        } else if line.starts_with("@@") {
            self.new_lines_left = new_line_count(line).unwrap_or(0);
        } else if let Some(change) = self.changes.last_mut() {
            change.add_line(line);
            if !line.starts_with(['-', '\\']) {
                self.new_lines_left = self.new_lines_left.saturating_sub(1);
            }
        }
    }

    /// Reads `diff --git a/PATH b/PATH`. Where the two paths differ, the lines of a rename or a copy follow.
    fn read_git_header(&mut self, paths: &str) {
        self.prefixes = Prefixes::default();
        let paths = paths.trim();
        let Some((before, after)) = paths.split_at_checked(paths.len() / 2) else { return };
        let (Some(before), Some(after)) = (header_path(before, ""), header_path(after, "")) else { return };
        if before == after {
            // It has no prefixes, and `git apply` takes the first name off all the same.
            self.git_paths.extend(before.split_once('/').map(|(_, rest)| rest.to_owned()));
            self.git_paths.push(before);
        } else if let Some(prefixes) = Prefixes::between(&before, &after) {
            self.git_paths.push(after[prefixes.after.len()..].to_owned());
            self.prefixes = prefixes;
        }
    }

    fn start_file(&mut self, before: Option<String>, after: Option<String>) {
        let has_git_header = !self.git_paths.is_empty();
        self.prefixes = Prefixes::default();
        self.git_paths.retain(|path| Some(path) != before.as_ref() && Some(path) != after.as_ref());
        self.end_git_section();
        let is_edit = before.is_some();
        // `diff -ru old new` names one file in two folders, and `patch -p1` changes the file below them.
        let below_folders = match (&before, &after) {
            (Some(before), Some(after)) if !has_git_header => {
                Prefixes::between(before, after).map(|prefixes| after[prefixes.after.len()..].to_owned())
            }
            _ => None,
        };
        if before != after {
            self.changes.extend(before.map(PatchedFile::whole_file));
        }
        self.changes.extend(after.map(if is_edit { PatchedFile::edit } else { PatchedFile::whole_file }));
        self.changes.extend(below_folders.map(PatchedFile::edit));
    }

    /// A file that is only renamed, emptied or given a mode has no hunk.
    fn end_git_section(&mut self) {
        self.new_lines_left = 0;
        self.changes.extend(self.git_paths.drain(..).map(PatchedFile::whole_file));
    }
}

/// The `4` of `@@ -1,3 +1,4 @@`.
fn new_line_count(hunk_header: &str) -> Option<usize> {
    let range = hunk_header.split(' ').find_map(|word| word.strip_prefix('+'))?;
    match range.split_once(',') {
        Some((_, count)) => count.parse().ok(),
        None => Some(1),
    }
}

/// The path of a `---` or `+++` line, which may have a time after a tab.
fn header_path(text: &str, prefix: &str) -> Option<String> {
    let path = unquote(text.split('\t').next().unwrap_or_default().trim());
    (path != NO_FILE).then(|| path.strip_prefix(prefix).unwrap_or(&path).to_owned())
}

/// git puts a path with unusual characters in quotes, with the escapes of C.
fn unquote(path: &str) -> String {
    let Some(quoted) = path.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else { return path.to_owned() };
    let mut unquoted = Vec::new();
    let mut bytes = quoted.bytes();
    while let Some(byte) = bytes.next() {
        if byte != b'\\' {
            unquoted.push(byte);
            continue;
        }
        unquoted.push(match bytes.next().unwrap_or(b'\\') {
            b'a' => 0x07,
            b'b' => 0x08,
            b't' => b'\t',
            b'n' => b'\n',
            b'v' => 0x0b,
            b'f' => 0x0c,
            b'r' => b'\r',
            first @ b'0'..=b'3' => {
                let digits = [first].into_iter().chain(bytes.by_ref().take(2));
                digits.fold(0, |value, digit| value * 8 + (digit & 7))
            }
            other => other,
        });
    }
    String::from_utf8_lossy(&unquoted).into_owned()
}
