//! The files that a path or a module's name may mean.

use std::path::{Path, PathBuf};

use ignore::gitignore::GitignoreBuilder;

use crate::base::document::MAX_BYTES;
use crate::base::files::{is_executable, read_text};
use crate::matcher::wildcard;
use crate::shell::{CodeLanguage, has_script_ending};

/// What Node, Bun and tsx try after a path that has no ending.
const NODE_ENDINGS: [&str; 9] = ["js", "mjs", "cjs", "jsx", "json", "ts", "mts", "cts", "tsx"];

/// Whether a file is a script or a program.
pub fn is_code(path: &Path) -> bool {
    has_script_ending(&path.to_string_lossy()) || is_executable(path)
}

/// The files that an interpreter may run when it is given this path: `node h` runs `h.js` or `h/index.js`.
pub fn files_at(path: &Path, language: Option<CodeLanguage>) -> Vec<PathBuf> {
    let mut files = vec![path.to_owned()];
    match language {
        _ if path.is_file() => return files,
        Some(CodeLanguage::Python) => files.push(path.join("__main__.py")),
        // With a `package.json`, that file decides.
        Some(CodeLanguage::JavaScript) if !path.join("package.json").is_file() => {
            for ending in NODE_ENDINGS {
                files.extend([path.with_added_extension(ending), path.join("index").with_extension(ending)]);
            }
            // TypeScript names `a.ts` as `a.js`.
            files.extend(["ts", "mts", "cts", "tsx", "d.ts"].map(|ending| path.with_extension(ending)));
        }
        _ => {}
    }
    files.sort();
    files.dedup();
    files.retain(|file| file.is_file());
    files
}

/// The scripts and programs that a path with a `*` in its last name matches.
pub fn matching_files(path: &Path) -> Vec<PathBuf> {
    let pattern = path.file_name().unwrap_or_default().to_string_lossy();
    let entries = path.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
    let matching = entries.filter(|entry| wildcard(&pattern, &entry.file_name().to_string_lossy()));
    let mut files: Vec<PathBuf> = matching.map(|entry| entry.path()).filter(|file| is_code(file)).collect();
    files.sort();
    files
}

/// The files below `folder` that importing `a.b.c` runs: those of `a`, of `a.b` and of `a.b.c`.
pub(super) fn module_files(folder: &Path, name: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    let mut package = folder.to_owned();
    for part in name.split('.').filter(|part| !part.is_empty()) {
        files.push(package.join(format!("{part}.py")));
        package.push(part);
        if !package.is_dir() {
            break;
        }
        files.push(package.join("__init__.py"));
    }
    files.retain(|file| file.is_file());
    files
}

/// Whether a file such as `.gitignore`, between a path and the project's root, has a line that matches the path.
/// `pattern_of` gives the pattern of each line that counts.
pub fn nearest_git_match(path: &Path, root: &Path, name: &str, pattern_of: fn(&str) -> Option<&str>) -> bool {
    for folder in path.ancestors().skip(1).take_while(|folder| folder.starts_with(root)) {
        let Ok(Some(text)) = read_text(&folder.join(name), MAX_BYTES) else { continue };
        let mut builder = GitignoreBuilder::new(folder);
        for pattern in text.lines().filter_map(pattern_of) {
            // Git skips a line that it cannot read.
            _ = builder.add_line(None, pattern);
        }
        let Ok(lines) = builder.build() else { continue };
        let found = lines.matched_path_or_any_parents(path, false);
        if !found.is_none() {
            return found.is_ignore();
        }
    }
    false
}
