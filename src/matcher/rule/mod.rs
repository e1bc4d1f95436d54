//! Claude Code's rules, such as `Bash(git push *)` and `Edit(src/**)`: a hook's `if`, or a permission rule.
//!
//! A rule is tested in one of two strengths. An `if` rule only narrows where a hook runs, so whatever cannot be told
//! counts as a match (`may_match`). A permission rule denies by itself, so it needs a real one (`surely_matches`).

mod command;
mod domain;
mod path;
mod path_glob;

use std::path::Path;

use command::CommandLine;
pub use path::{RuleFolders, RulePath};

use super::wildcard;

/// The tools that a permission rule for the first one covers as well.
const TOOL_FAMILIES: [(&str, &[&str]); 3] =
    [("Edit", &["Write", "MultiEdit", "NotebookEdit"]), ("Read", &["Grep", "Glob"]), ("Bash", &["Monitor"])];

#[derive(Debug)]
pub struct Rule<'a> {
    pub tool: &'a str,
    /// The text in parentheses. Without it, the rule is for every call of the tool.
    pub pattern: Option<&'a str>,
    kind: RuleKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum RuleKind {
    Condition,
    Permission,
}

/// What a rule's pattern is tested against. Make one for a call, and test every rule with it.
pub enum CallSubject {
    /// Made by `CallSubject::command` or `CallSubject::powershell`.
    Command(CommandLine),
    File(RulePath),
    /// The address that `WebFetch` is given.
    Url(String),
    /// The type of a subagent, or the name of a skill.
    Name(String),
    Unknown,
}

impl CallSubject {
    /// The command is parsed once, when the first rule needs it.
    pub fn command(text: String) -> Self {
        Self::Command(CommandLine::posix(text))
    }

    pub fn powershell(text: String) -> Self {
        Self::Command(CommandLine::powershell(text))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Match {
    No,
    /// It depends on something that is known only when the call runs.
    Maybe,
    Yes,
}

impl From<bool> for Match {
    fn from(matches: bool) -> Self {
        if matches { Self::Yes } else { Self::No }
    }
}

impl<'a> Rule<'a> {
    /// A hook's `if` rule.
    pub fn parse(text: &'a str) -> Self {
        Self::new(text, RuleKind::Condition)
    }

    /// A rule of `permissions.deny` or `permissions.ask`.
    pub fn permission(text: &'a str) -> Self {
        Self::new(text, RuleKind::Permission)
    }

    fn new(text: &'a str, kind: RuleKind) -> Self {
        let text = text.trim();
        match text.strip_suffix(')').and_then(|text| text.split_once('(')) {
            Some((tool, "" | "*")) => Self { tool, pattern: None, kind },
            Some((tool, pattern)) => Self { tool, pattern: Some(pattern), kind },
            None => Self { tool: text, pattern: None, kind },
        }
    }

    /// Whether the rule is about the tool that Claude Code calls `name`.
    pub fn names_tool(&self, name: &str) -> bool {
        if self.tool == name {
            return true;
        }
        if self.tool.starts_with("mcp__") {
            // `mcp__server` and `mcp__server__*` both name every tool of the server.
            let is_in_server = name.strip_prefix(self.tool).is_some_and(|rest| rest.starts_with("__"));
            return is_in_server || wildcard(self.tool, name);
        }
        self.kind == RuleKind::Permission
            && self.pattern.is_some()
            && TOOL_FAMILIES.iter().any(|(head, others)| self.tool == *head && others.contains(&name))
    }

    pub fn may_match(&self, subject: &CallSubject, folders: &RuleFolders) -> bool {
        self.test(subject, folders) != Match::No
    }

    pub fn surely_matches(&self, subject: &CallSubject, folders: &RuleFolders) -> bool {
        self.test(subject, folders) == Match::Yes
    }

    fn test(&self, subject: &CallSubject, folders: &RuleFolders) -> Match {
        let Some(pattern) = self.pattern else { return Match::Yes };
        match subject {
            CallSubject::Command(line) => line.test(pattern),
            CallSubject::File(file) => path::test(pattern, file, folders),
            CallSubject::Url(url) => domain::test(pattern, url),
            CallSubject::Name(name) => command::fits(pattern, name).into(),
            CallSubject::Unknown => Match::Maybe,
        }
    }

    pub fn covers(&self, subject: &RuleSubject) -> bool {
        let same = |path: &Path| RulePath { given: path.to_owned(), resolved: path.to_owned() };
        let root = same(Path::new("/"));
        let nowhere = RuleFolders { project: &root, cwd: &root, home: None };
        match subject {
            RuleSubject::Command(text) => self.may_match(&CallSubject::command((*text).to_owned()), &nowhere),
            RuleSubject::File { path, project, cwd, home } => {
                let home = home.map(same);
                let folders = RuleFolders { project: &same(project), cwd: &same(cwd), home: home.as_ref() };
                self.may_match(&CallSubject::File(same(&cwd.join(path))), &folders)
            }
            RuleSubject::Unknown => true,
        }
    }
}

pub enum RuleSubject<'a> {
    Command(&'a str),
    File { path: &'a Path, project: &'a Path, cwd: &'a Path, home: Option<&'a Path> },
    Unknown,
}
