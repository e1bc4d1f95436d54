//! Rules such as `Edit(src/**)`. They match as a line of `.gitignore` does, in any letter case.
//!
//! Paths are compared as lists of names. On Windows the drive's letter is the first name, so `C:\a` is `//c/a`.

use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::path_glob::PathGlob;
use super::{Match, RuleKind};
use crate::base::model::Platform;

/// An absolute path in both of its spellings. A rule matches if it matches either.
#[derive(Clone, Debug)]
pub struct RulePath {
    pub given: PathBuf,
    /// With every symbolic link followed.
    pub resolved: PathBuf,
}

/// The folders that a pattern can start from, and how paths below them are linked.
#[derive(Clone, Copy)]
pub struct RuleFolders<'a> {
    /// The folder that the rule's settings file is for.
    pub project: &'a RulePath,
    pub cwd: &'a RulePath,
    pub home: Option<&'a RulePath>,
    /// Follows the symbolic links in a path that a shell command names.
    pub resolve: &'a dyn Fn(&Path) -> PathBuf,
}

/// A path from the root, each name as [`comparable`] gives it.
type Names = Vec<String>;

pub(super) struct PathPattern {
    /// A pattern with backslashes has two readings on Windows.
    readings: Vec<AnchoredGlob>,
    exceptions: Vec<AnchoredGlob>,
    platform: Platform,
}

struct AnchoredGlob {
    glob: PathGlob,
    /// The folders that it may start from. There are none for `~/` without a home folder.
    starts: Vec<Names>,
    /// It is also tried from the root, for a path that is in none of `starts`.
    reaches_outside: bool,
}

impl PathPattern {
    pub fn new(pattern: &str, exceptions: &[&str], kind: RuleKind, folders: &RuleFolders) -> Self {
        Self::on_platform(Platform::CURRENT, pattern, exceptions, kind, folders)
    }

    fn on_platform(
        platform: Platform,
        pattern: &str,
        exceptions: &[&str],
        kind: RuleKind,
        folders: &RuleFolders,
    ) -> Self {
        let read = |patterns: &[&str]| -> Vec<AnchoredGlob> {
            let spellings = patterns.iter().flat_map(|pattern| spellings(pattern, platform));
            spellings.map(|pattern| AnchoredGlob::new(&pattern, kind, folders, platform)).collect()
        };
        let is_an_exception = kind == RuleKind::Permission && pattern.starts_with('!');
        let readings = if is_an_exception { Vec::new() } else { read(&[pattern]) };
        Self { readings, exceptions: read(exceptions), platform }
    }

    pub fn test(&self, path: &RulePath) -> Match {
        self.test_spelling(&path.given).max(self.test_spelling(&path.resolved))
    }

    fn test_spelling(&self, path: &Path) -> Match {
        let path = names(path, self.platform);
        if self.exceptions.iter().any(|exception| exception.test(&path) == Match::Yes) {
            return Match::No;
        }
        self.readings.iter().map(|reading| reading.test(&path)).max().unwrap_or(Match::No)
    }
}

/// macOS opens the same file in any letter case, and whether `é` is one character or `e` and an accent.
fn comparable(text: &str) -> String {
    text.to_lowercase().nfc().collect()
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
        let starts = |folders: &[&RulePath]| -> Vec<Names> {
            let paths = folders.iter().flat_map(|folder| [&folder.given, &folder.resolved]);
            let mut starts: Vec<Names> = paths.map(|path| names(path, platform)).collect();
            starts.dedup();
            starts
        };
        let anchored = |pattern, starts| Self { glob: PathGlob::new(pattern), starts, reaches_outside: false };
        if let Some(absolute) = pattern.strip_prefix("//") {
            return anchored(absolute, vec![Names::new()]);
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

    fn test(&self, path: &[String]) -> Match {
        if self.starts.is_empty() {
            return Match::Maybe;
        }
        let insides: Vec<&[String]> = self.starts.iter().filter_map(|start| path.strip_prefix(&start[..])).collect();
        if insides.is_empty() && self.reaches_outside {
            return self.glob.matches(path).into();
        }
        insides.iter().any(|inside| self.glob.matches(inside)).into()
    }
}

/// The path is split as text, and not with `Path`, so that the tests for Windows run on every system.
fn names(path: &Path, platform: Platform) -> Names {
    let mut text = comparable(&path.to_string_lossy());
    let mut names = Names::new();
    if platform.is_windows() {
        text = text.replace('\\', "/");
        let prefixes = ["//?/unc/", "//?/", "//./", "/"];
        let plain = prefixes.iter().find_map(|prefix| text.strip_prefix(prefix)).unwrap_or(&text);
        text = match split_drive(plain) {
            Some((drive, rest)) => format!("{drive}/{rest}"),
            None => plain.to_owned(),
        };
    }
    for name in text.split('/') {
        match name {
            "" | "." => {}
            ".." if platform.is_windows() && names.len() == 1 => {}
            ".." => _ = names.pop(),
            // Windows opens the same file for `a`, `a. ` and the stream `a::$DATA`.
            _ if platform.is_windows() => {
                let file = name.split(':').next().unwrap_or(name);
                names.push(file.trim_end_matches(['.', ' ']).to_owned());
            }
            _ => names.push(name.to_owned()),
        }
    }
    names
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
        let unlinked = |path: &str| RulePath { given: path.into(), resolved: path.into() };
        let project = unlinked(r"C:\Work\App");
        let home = unlinked(r"C:\Users\me");
        let folders = RuleFolders { project: &project, cwd: &project, home: Some(&home), resolve: &Path::to_owned };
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
            let parsed = PathPattern::on_platform(Platform::Windows, pattern, &[], RuleKind::Condition, &folders);
            assert_eq!(parsed.test(&unlinked(path)), matches.into(), "{pattern} on {path}");
        }
    }
}
