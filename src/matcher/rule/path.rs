//! Rules such as `Edit(src/**)`. They match as a line of `.gitignore` does, in any letter case.

use std::path::{Path, PathBuf};

use super::Match;
use super::path_glob::PathGlob;

/// An absolute path in both of its spellings. A rule matches if it matches either.
#[derive(Clone, Debug)]
pub struct RulePath {
    pub given: PathBuf,
    /// With every symbolic link followed.
    pub resolved: PathBuf,
}

/// The folders that a pattern can start from.
#[derive(Clone, Copy)]
pub struct RuleFolders<'a> {
    /// The folder that the rule's settings file is for.
    pub project: &'a RulePath,
    pub cwd: &'a RulePath,
    pub home: Option<&'a RulePath>,
}

pub(super) fn test(pattern: &str, file: &RulePath, folders: &RuleFolders) -> Match {
    let pattern = pattern.to_lowercase();
    let pattern = pattern.strip_prefix("./").unwrap_or(&pattern);
    let is_below = |base: &RulePath, pattern: &str| {
        let glob = PathGlob::new(pattern);
        [&file.given, &file.resolved].into_iter().any(|path| {
            [&base.given, &base.resolved]
                .into_iter()
                .any(|base| names(path).strip_prefix(names(base).as_slice()).is_some_and(|inside| glob.matches(inside)))
        })
    };
    let root = RulePath { given: "/".into(), resolved: "/".into() };
    if let Some(absolute) = pattern.strip_prefix("//") {
        is_below(&root, absolute).into()
    } else if let Some(in_home) = pattern.strip_prefix("~/") {
        folders.home.map_or(Match::Maybe, |home| is_below(home, in_home).into())
    } else if pattern.starts_with("**/") || !pattern.trim_end_matches('/').contains('/') {
        let base = [folders.project, folders.cwd].into_iter().find(|base| is_below(base, ""));
        is_below(base.unwrap_or(&root), &format!("**/{pattern}")).into()
    } else {
        (is_below(folders.project, pattern) || is_below(folders.cwd, pattern)).into()
    }
}

fn names(path: &Path) -> Vec<String> {
    crate::model::normalize(path).iter().skip(1).map(|name| name.to_string_lossy().to_lowercase()).collect()
}
