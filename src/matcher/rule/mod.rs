//! Claude Code's rules, such as `Bash(git push *)` and `Edit(src/**)`: a hook's `if`, or a permission rule.
//!
//! An `if` rule only narrows where a hook runs, so any `Match` but `No` will do for it. A permission rule denies by
//! itself, so it needs a `Yes`.

mod command_line;
mod command_pattern;
mod domain;
mod path;
mod path_glob;
mod posix;

use std::cell::OnceCell;

use command_line::{CommandLine, FileAccess};
use command_pattern::CommandPattern;
use path::PathPattern;
pub use path::{RuleFolders, RulePath};

use super::wildcard;
use crate::base::json::Object;
use crate::base::model::Platform;

const SHELL_TOOLS: [&str; 2] = ["Bash", "Monitor"];
const EDIT_TOOLS: [&str; 4] = ["Edit", "Write", "MultiEdit", "NotebookEdit"];
const SEARCH_TOOLS: [&str; 2] = ["Grep", "Glob"];
/// The inputs that a pattern is tested against, which `Tool(key:value)` therefore cannot name.
const MAIN_INPUTS: [&str; 5] = ["command", "file_path", "notebook_path", "path", "url"];

/// It keeps its paths once it has been tested, so it serves one call.
pub struct Rule<'a> {
    pub tool: &'a str,
    /// The text in parentheses. Without it, the rule is for every call of the tool.
    pub pattern: Option<&'a str>,
    kind: RuleKind,
    /// The later rules of its list that are written as `Read(!public.key)` is.
    exceptions: &'a [Rule<'a>],
    paths: OnceCell<PathPattern>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum RuleKind {
    Condition,
    Permission,
}

/// What a rule's pattern is tested against. Make one for a call, and test every rule with it.
pub enum CallSubject {
    /// Made by `CallSubject::command` or `CallSubject::powershell`.
    Command(Box<CommandLine>),
    File(RulePath),
    /// A call of `Grep` or `Glob`. Their own rules are about the pattern, and `Read` rules are about the folder.
    Search {
        pattern: String,
        folder: RulePath,
    },
    /// The address that `WebFetch` is given.
    Url(String),
    /// The type of a subagent, or the name of a skill.
    Name(String),
    Unknown,
}

impl CallSubject {
    /// The command is parsed once, when the first rule needs it.
    pub fn command(text: String) -> Self {
        Self::Command(Box::new(CommandLine::new(text, false)))
    }

    pub fn powershell(text: String) -> Self {
        Self::Command(Box::new(CommandLine::new(text, true)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    No,
    /// It depends on something that is known only when the call runs.
    Maybe,
    /// A part of the command could not be read, and its text holds the words or the names that the rule is about.
    Unread,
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
        let (tool, pattern) = match text.strip_suffix(')').and_then(|text| text.split_once('(')) {
            Some((tool, "" | "*")) => (tool, None),
            Some((tool, pattern)) => (tool, Some(pattern)),
            None => (text, None),
        };
        Self { tool, pattern, kind, exceptions: &[], paths: OnceCell::new() }
    }

    /// Whether a text starts as a rule with a pattern and is none, as `Bash(ls *` and `Bash (ls *)`. People also put
    /// comments into lists of rules, and those do not count.
    pub fn has_misplaced_parenthesis(text: &str) -> bool {
        let Some((before, _)) = text.split_once('(') else { return false };
        let name = before.trim();
        let is_name = name.starts_with(|first: char| first.is_ascii_alphabetic()) && super::is_made_of(name, "_-*");
        is_name && Rule::permission(text).tool != name
    }

    pub fn is_exception(&self) -> bool {
        self.kind == RuleKind::Permission && self.pattern.is_some_and(|pattern| pattern.starts_with('!'))
    }

    /// Takes in the exceptions that follow this rule in its list, as `.gitignore` does.
    pub fn followed_by(self, exceptions: &'a [Self]) -> Self {
        Self { exceptions, ..self }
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
        if self.kind == RuleKind::Condition {
            return false;
        }
        // A permission rule about files holds for every tool that reaches them. A file that may not be read may not
        // be edited either.
        let is_among = |tools: &[&str]| tools.contains(&name);
        match (self.tool, self.pattern) {
            ("Bash", _) => is_among(&SHELL_TOOLS),
            ("Edit", Some(_)) => is_among(&EDIT_TOOLS) || is_among(&SHELL_TOOLS),
            ("Read", Some(_)) => is_among(&EDIT_TOOLS) || is_among(&SHELL_TOOLS) || is_among(&SEARCH_TOOLS),
            ("Read", None) => is_among(&EDIT_TOOLS),
            (tool, _) => wildcard(tool, name),
        }
    }

    /// Whether a permission rule of the form `Agent(model:opus)` matches a tool's input.
    pub fn matches_input(&self, input: &Object) -> bool {
        let Some((key, wanted)) = self.pattern.and_then(|pattern| pattern.split_once(':')) else { return false };
        let key = key.trim();
        !MAIN_INPUTS.contains(&key) && input.given(key).is_some_and(|value| wildcard(wanted.trim(), &value.to_text()))
    }

    pub fn test(&self, subject: &CallSubject, folders: &RuleFolders) -> Match {
        let Some(pattern) = self.pattern else { return Match::Yes };
        match (subject, self.tool) {
            _ if self.is_exception() => Match::No,
            (CallSubject::Command(line), "Read") => self.test_files(line, FileAccess::Read, folders),
            (CallSubject::Command(line), "Edit") => self.test_files(line, FileAccess::Write, folders),
            (CallSubject::Command(line), _) => line.test(pattern, self.kind, folders),
            (CallSubject::File(path), _) | (CallSubject::Search { folder: path, .. }, "Read") => {
                self.test_path(path, folders)
            }
            (CallSubject::Search { pattern: text, .. } | CallSubject::Name(text), _) => {
                CommandPattern::new(pattern).matches(text).into()
            }
            (CallSubject::Url(url), _) => domain::test(pattern, url),
            (CallSubject::Unknown, _) => Match::Maybe,
        }
    }

    fn test_files(&self, line: &CommandLine, access: FileAccess, folders: &RuleFolders) -> Match {
        let files = line.files(access, folders);
        let least = match &files.unread {
            Some(text) if self.paths(folders).occurs_in(text) => Match::Unread,
            _ if files.guesses.iter().any(|path| self.test_path(path, folders) == Match::Yes) => Match::Unread,
            None if !files.may_have_more => Match::No,
            _ => Match::Maybe,
        };
        files.paths.iter().map(|path| self.test_path(path, folders)).fold(least, Match::max)
    }

    fn test_path(&self, path: &RulePath, folders: &RuleFolders) -> Match {
        let mut found = Match::No;
        for spelling in path.spellings() {
            let lifts_it = |other: &Self| other.tool == self.tool && other.paths(folders).test(spelling) == Match::Yes;
            let result = self.paths(folders).test(spelling);
            if result > found && !self.exceptions.iter().any(lifts_it) {
                found = result;
            }
        }
        found
    }

    fn paths(&self, folders: &RuleFolders) -> &PathPattern {
        self.paths.get_or_init(|| {
            let pattern = self.pattern.unwrap_or_default();
            PathPattern::new(&pattern[usize::from(self.is_exception())..], self.kind, folders, Platform::CURRENT)
        })
    }
}
