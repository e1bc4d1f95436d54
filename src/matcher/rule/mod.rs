//! Claude Code's rules, such as `Bash(git push *)` and `Edit(src/**)`: a hook's `if`, or a permission rule.
//!
//! A rule is tested in one of two strengths. An `if` rule only narrows where a hook runs, so whatever cannot be told
//! counts as a match (`may_match`). A permission rule denies by itself, so it needs a real one (`surely_matches`).

mod command_line;
mod command_pattern;
mod constants;
mod domain;
mod path;
mod path_glob;
mod posix;
mod shell_files;

use command_line::CommandLine;
use command_pattern::CommandPattern;
use path::PathPattern;
pub use path::{RuleFolders, RulePath};
use shell_files::Access;

use super::wildcard;
use crate::base::json::Object;

const SHELL_TOOLS: [&str; 2] = ["Bash", "Monitor"];
const EDIT_TOOLS: [&str; 4] = ["Edit", "Write", "MultiEdit", "NotebookEdit"];
const SEARCH_TOOLS: [&str; 2] = ["Grep", "Glob"];
/// The inputs that a pattern is tested against, which `Tool(key:value)` therefore cannot name.
const MAIN_INPUTS: [&str; 5] = ["command", "file_path", "notebook_path", "path", "url"];

#[derive(Debug)]
pub struct Rule<'a> {
    pub tool: &'a str,
    /// The text in parentheses. Without it, the rule is for every call of the tool.
    pub pattern: Option<&'a str>,
    kind: RuleKind,
    /// The patterns of later rules such as `Read(!public.key)`, without the `!`.
    exceptions: Vec<&'a str>,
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
        let (tool, pattern) = match text.strip_suffix(')').and_then(|text| text.split_once('(')) {
            Some((tool, "" | "*")) => (tool, None),
            Some((tool, pattern)) => (tool, Some(pattern)),
            None => (text, None),
        };
        Self { tool, pattern, kind, exceptions: Vec::new() }
    }

    /// Whether a text starts as a rule with a pattern and is none, as `Bash(ls *` and `Bash (ls *)`. People also put
    /// comments into lists of rules, and those do not count.
    pub fn has_misplaced_parenthesis(text: &str) -> bool {
        let Some((before, _)) = text.split_once('(') else { return false };
        let name = before.trim();
        let is_name = name.starts_with(|first: char| first.is_ascii_alphabetic()) && super::is_made_of(name, "_-*");
        is_name && Rule::permission(text).tool != name
    }

    /// Takes in the exceptions among the rules that follow this one in its list, as `.gitignore` does.
    pub fn followed_by(mut self, later_rules: impl IntoIterator<Item = &'a str>) -> Self {
        for later in later_rules.into_iter().map(Self::permission).filter(|later| later.tool == self.tool) {
            self.exceptions.extend(later.pattern.and_then(|pattern| pattern.strip_prefix('!')));
        }
        self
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

    pub fn may_match(&self, subject: &CallSubject, folders: &RuleFolders) -> bool {
        self.test(subject, folders) != Match::No
    }

    pub fn surely_matches(&self, subject: &CallSubject, folders: &RuleFolders) -> bool {
        self.test(subject, folders) == Match::Yes
    }

    /// Whether a permission rule of the form `Agent(model:opus)` matches a tool's input.
    pub fn matches_input(&self, input: &Object) -> bool {
        let Some((key, wanted)) = self.pattern.and_then(|pattern| pattern.split_once(':')) else { return false };
        let key = key.trim();
        !MAIN_INPUTS.contains(&key) && input.given(key).is_some_and(|value| wildcard(wanted.trim(), &value.to_text()))
    }

    fn test(&self, subject: &CallSubject, folders: &RuleFolders) -> Match {
        let Some(pattern) = self.pattern else { return Match::Yes };
        let paths = || PathPattern::new(pattern, &self.exceptions, self.kind, folders);
        match (subject, self.tool) {
            (CallSubject::Command(line), "Read") => line.test_files(Access::Read, &paths(), folders),
            (CallSubject::Command(line), "Edit") => line.test_files(Access::Write, &paths(), folders),
            (CallSubject::Command(line), _) => line.test(pattern, self.kind),
            (CallSubject::File(path), _) | (CallSubject::Search { folder: path, .. }, "Read") => paths().test(path),
            (CallSubject::Search { pattern: text, .. } | CallSubject::Name(text), _) => {
                CommandPattern::new(pattern).matches(text).into()
            }
            (CallSubject::Url(url), _) => domain::test(pattern, url),
            (CallSubject::Unknown, _) => Match::Maybe,
        }
    }
}
