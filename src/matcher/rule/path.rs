//! Rules such as `Edit(src/**)`. They match as a line of `.gitignore` does, in any letter case.
//!
//! Paths are compared as texts in which each name follows a slash. On Windows the drive's letter is the first name, so
//! `C:\a` is `/c/a`.

use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::path_glob::PathGlob;
use super::{Match, RuleKind};
use crate::base::model::Platform;

/// An absolute path as it is given, and with its symbolic links followed. A rule matches if it matches either.
pub struct RulePath(Vec<String>);

/// The folders that a pattern can start from, and what a rule may ask of the disk.
#[derive(Clone, Copy)]
pub struct RuleFolders<'a> {
    /// The folder that the rule's settings file is for.
    pub project: &'a Path,
    pub cwd: &'a Path,
    pub home: Option<&'a Path>,
    /// Follows the symbolic links in a path.
    pub resolve: &'a dyn Fn(&Path) -> PathBuf,
    pub is_folder: &'a dyn Fn(&Path) -> bool,
}

/// A pattern with backslashes has two readings on Windows.
pub(super) struct PathPattern(Vec<AnchoredGlob>);

struct AnchoredGlob {
    glob: PathGlob,
    /// The folders that it may start from. There are none for `~/` without a home folder.
    starts: Vec<String>,
    /// It is also tried from the root, for a path that is in none of `starts`.
    reaches_outside: bool,
}

impl RulePath {
    pub fn new(given: &Path, resolved: &Path) -> Self {
        let mut spellings = vec![normal_form(given, Platform::CURRENT)];
        if resolved.as_os_str() != given.as_os_str() {
            spellings.push(normal_form(resolved, Platform::CURRENT));
        }
        Self(spellings)
    }

    pub(super) fn spellings(&self) -> &[String] {
        &self.0
    }
}

impl RuleFolders<'_> {
    pub fn both_ways(&self, path: &Path) -> RulePath {
        RulePath::new(path, &(self.resolve)(path))
    }
}

impl PathPattern {
    pub fn new(pattern: &str, kind: RuleKind, folders: &RuleFolders, platform: Platform) -> Self {
        let spellings = spellings(pattern, platform);
        Self(spellings.iter().map(|pattern| AnchoredGlob::new(pattern, kind, folders, platform)).collect())
    }

    pub fn test(&self, path: &str) -> Match {
        self.0.iter().map(|reading| reading.test(path)).max().unwrap_or(Match::No)
    }

    /// Whether a text has every name that the pattern spells out.
    pub fn occurs_in(&self, text: &str) -> bool {
        self.0.iter().any(|reading| reading.glob.occurs_in(text))
    }
}

/// macOS opens the same file in any letter case, and whether `é` is one character or `e` and an accent.
pub(super) fn comparable(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.to_lowercase().nfc().collect() }
}

/// The pattern in lower case and with forward slashes. On Windows a backslash may be a separator or an escape.
fn spellings(pattern: &str, platform: Platform) -> Vec<String> {
    let pattern = comparable(pattern.trim());
    if !platform.is_windows() {
        return vec![pattern];
    }
    let mut spellings = vec![pattern.replace("\\\\", "/").replace('\\', "/"), pattern];
    if spellings[1].starts_with("\\\\") {
        // The path of a network share.
        spellings[0].insert(0, '/');
    }
    spellings.dedup();
    for spelling in &mut spellings {
        if let Some((drive, rest)) = split_drive(spelling.trim_start_matches('/')) {
            *spelling = format!("//{drive}/{rest}");
        }
    }
    spellings
}

impl AnchoredGlob {
    fn new(pattern: &str, kind: RuleKind, folders: &RuleFolders, platform: Platform) -> Self {
        let starts = |paths: &[&Path]| -> Vec<String> {
            let mut paths: Vec<PathBuf> =
                paths.iter().flat_map(|path| [path.into(), (folders.resolve)(path)]).collect();
            paths.dedup();
            paths.iter().map(|path| normal_form(path, platform)).collect()
        };
        let anchored = |pattern, starts| Self { glob: PathGlob::new(pattern), starts, reaches_outside: false };
        if let Some(absolute) = pattern.strip_prefix("//") {
            return anchored(absolute, vec![String::new()]);
        }
        if let Some(in_home) = pattern.strip_prefix("~/") {
            return anchored(in_home, starts(folders.home.as_slice()));
        }
        if let Some(in_project) = pattern.strip_prefix('/') {
            return anchored(in_project, starts(&[folders.project]));
        }
        let pattern = pattern.strip_prefix("./").unwrap_or(pattern);
        let starts = starts(&[folders.project, folders.cwd]);
        // To a permission rule, though not to an `if` rule, `infra/**` is `infra` and so matches at any depth.
        let folder = if kind == RuleKind::Permission { pattern.strip_suffix("/**") } else { None };
        let is_one_name = !folder.unwrap_or(pattern).trim_end_matches('/').contains('/');
        if is_one_name || pattern.starts_with("**/") {
            let glob = PathGlob::new(&format!("**/{pattern}"));
            return Self { glob, starts, reaches_outside: kind == RuleKind::Condition };
        }
        anchored(pattern, starts)
    }

    fn test(&self, path: &str) -> Match {
        if self.starts.is_empty() {
            return Match::Maybe;
        }
        if !self.glob.may_match(path) {
            return Match::No;
        }
        let inside = |start: &String| path.strip_prefix(start).filter(|rest| rest.is_empty() || rest.starts_with('/'));
        let mut insides = self.starts.iter().filter_map(inside).peekable();
        if insides.peek().is_none() && self.reaches_outside {
            return self.glob.matches(path).into();
        }
        insides.any(|inside| self.glob.matches(inside)).into()
    }
}

/// The path is split as text, and not with `Path`, so that the tests for Windows run on every system.
fn normal_form(path: &Path, platform: Platform) -> String {
    let mut text = comparable(&path.to_string_lossy());
    if platform.is_windows() {
        text = text.replace('\\', "/");
        let prefixes = ["//?/unc/", "//?/", "//./", "/"];
        let plain = prefixes.iter().find_map(|prefix| text.strip_prefix(prefix)).unwrap_or(&text);
        text = match split_drive(plain) {
            Some((drive, rest)) => format!("{drive}/{rest}"),
            None => plain.to_owned(),
        };
    }
    let mut normal = String::with_capacity(text.len());
    for name in text.split('/') {
        match name {
            "" | "." => {}
            ".." if platform.is_windows() && normal.rfind('/') == Some(0) => {}
            ".." => normal.truncate(normal.rfind('/').unwrap_or(0)),
            // Windows opens the same file for `a`, `a. ` and the stream `a::$DATA`.
            _ if platform.is_windows() => {
                normal.extend(["/", name.split(':').next().unwrap_or(name).trim_end_matches(['.', ' '])]);
            }
            _ => normal.extend(["/", name]),
        }
    }
    normal
}

/// `c` and `/a` of `c:/a`.
fn split_drive(path: &str) -> Option<(&str, &str)> {
    let (drive, rest) = path.split_once(':')?;
    let is_a_letter = matches!(drive.as_bytes(), [b'a'..=b'z']);
    is_a_letter.then_some((drive, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_has_backslashes_drives_and_more_names_for_one_file() {
        let (project, home) = (Path::new(r"C:\Work\App"), Some(Path::new(r"C:\Users\me")));
        let folders = RuleFolders { project, cwd: project, home, resolve: &Path::to_owned, is_folder: &|_| true };
        for (pattern, path, matches) in [
            ("infra/**", r"c:\work\app\INFRA\a", true),
            ("infra/**", "C:/Work/App/infra/a", true),
            ("infra/**", r"\\?\C:\Work\App\infra\a", true),
            ("infra/**", "/c/Work/App/infra/a", true),
            ("infra/**", r"C:\Work\App\src\..\infra. \a", true),
            ("infra/**", r"D:\Work\App\infra\a", false),
            (r"infra\**", r"C:\Work\App\infra\a", true),
            (r".\infra\*.tf", r"C:\Work\App\infra\a.tf", true),
            (r"app/\[id\]/**", r"C:\Work\App\app\[id]\a", true),
            (".env", r"C:\Work\App\.env::$DATA", true),
            (r"~\.ssh\**", r"C:\Users\me\.ssh\a", true),
            ("//c/secrets/**", r"C:\Secrets\a", true),
            ("//**/.env", r"D:\a\.env", true),
            (r"C:\Secrets\**", r"c:\..\secrets\a", true),
            ("C:/Secrets/**", r"D:\Secrets\a", false),
            (r"\\server\share\**", r"\\?\UNC\server\share\a", true),
        ] {
            let parsed = PathPattern::new(pattern, RuleKind::Condition, &folders, Platform::Windows);
            let found = parsed.test(&normal_form(path.as_ref(), Platform::Windows));
            assert_eq!(found, matches.into(), "{pattern} on {path}");
        }
    }
}
