//! The files that a path or a module's name may mean.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};

use crate::base::document::MAX_BYTES;
use crate::base::files::{is_executable, read_text};
use crate::matcher::wildcard;
use crate::shell::{CodeLanguage, has_script_ending};
use crate::tool::matching_entries;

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

/// The scripts and programs that a path with a `*` in its last name matches, hidden names included.
pub fn matching_files(path: &Path) -> Vec<PathBuf> {
    let pattern = path.file_name().unwrap_or_default().to_string_lossy();
    let entries = matching_entries(path.parent().unwrap_or(Path::new("")), |name| wildcard(&pattern, name));
    entries.into_iter().filter(|file| is_code(file)).collect()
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

/// Whether git ignores a path below `root`. `repository` is the checkout that has the `.git` folder.
pub fn is_git_ignored(path: &Path, root: &Path, repository: &Path) -> bool {
    let mut lists: Vec<_> = path.ancestors().skip(1).map(|folder| (folder, folder.join(".gitignore"))).collect();
    lists.push((root, repository.join(".git/info/exclude")));
    lists.extend(gitconfig_excludes_path().map(|users_own| (root, users_own)));
    for (folder, list) in lists.iter().filter(|(folder, _)| folder.starts_with(root) && path.starts_with(root)) {
        let Ok(Some(text)) = read_text(list, MAX_BYTES) else { continue };
        let patterns = git_patterns(folder, text.lines());
        let found = patterns.matched_path_or_any_parents(path, false);
        if !found.is_none() {
            return found.is_ignore();
        }
    }
    false
}

/// What `.gitattributes` files give a path, the strongest first. A pattern for a folder gives nothing to its files.
pub fn git_attributes(path: &Path, root: &Path) -> Vec<String> {
    let mut attributes = Vec::new();
    for folder in path.ancestors().skip(1).take_while(|folder| folder.starts_with(root)) {
        let Ok(Some(text)) = read_text(&folder.join(".gitattributes"), MAX_BYTES) else { continue };
        for mut words in text.lines().rev().map(str::split_whitespace) {
            if git_patterns(folder, words.next()).matched(path, false).is_ignore() {
                attributes.extend(words.rev().map(str::to_owned));
            }
        }
    }
    attributes
}

fn git_patterns<'p>(folder: &Path, patterns: impl IntoIterator<Item = &'p str>) -> Gitignore {
    let mut builder = GitignoreBuilder::new(folder);
    for pattern in patterns {
        // Git skips a line that it cannot read.
        _ = builder.add_line(None, pattern);
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
