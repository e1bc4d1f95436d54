//! Permission rules such as `Bash(git push *)` and `Edit(src/**)`, as a hook's `if`.
//!
//! A rule only narrows where a hook runs, so whatever cannot be told for sure counts as a match.

use std::path::Path;

use super::{glob, wildcard};
use crate::model::normalize;
use crate::shell::{Part, Script, Word};

/// A longer command is not worth reading: the hook can judge it.
const MAX_COMMAND_BYTES: usize = 64 * 1024;

#[derive(Debug)]
pub struct Rule<'a> {
    pub tool: &'a str,
    pub pattern: Option<&'a str>,
}

/// What a rule's pattern is tested against.
pub enum RuleSubject<'a> {
    Command(&'a str),
    File { path: &'a Path, project: &'a Path, cwd: &'a Path, home: Option<&'a Path> },
    Unknown,
}

impl<'a> Rule<'a> {
    pub fn parse(text: &'a str) -> Self {
        match text.trim().strip_suffix(')').and_then(|text| text.split_once('(')) {
            Some((tool, "" | "*")) => Self { tool, pattern: None },
            Some((tool, pattern)) => Self { tool, pattern: Some(pattern) },
            None => Self { tool: text.trim(), pattern: None },
        }
    }

    /// `mcp__server` and `mcp__server__*` name every tool of the server.
    pub fn names_tool(&self, name: &str) -> bool {
        let in_server = || name.strip_prefix(self.tool).is_some_and(|rest| rest.starts_with("__"));
        self.tool == name || (self.tool.starts_with("mcp__") && (wildcard(self.tool, name) || in_server()))
    }

    pub fn covers(&self, subject: &RuleSubject) -> bool {
        match (self.pattern, subject) {
            (Some(pattern), RuleSubject::Command(command)) => covers_command(pattern, command),
            (Some(pattern), RuleSubject::File { path, project, cwd, home }) => {
                covers_file(pattern, &normalize(&cwd.join(path)), [project, cwd], *home)
            }
            _ => true,
        }
    }
}

fn covers_command(pattern: &str, command: &str) -> bool {
    let script = Some(command).filter(|text| text.len() <= MAX_COMMAND_BYTES).and_then(|text| Script::parse(text).ok());
    let Some(script) = script.filter(|script| !script.has_heredoc_or_for && !command.contains("$((")) else {
        return true;
    };
    let pattern = pattern.strip_suffix(":*").map_or_else(|| pattern.to_owned(), |prefix| format!("{prefix} *"));
    let prefix = pattern.strip_suffix(" *");
    let names_only_a_program = prefix.is_some_and(|prefix| !prefix.contains([' ', '*']));
    if !names_only_a_program && script.commands.iter().any(|command| command.substituted) {
        return true;
    }
    let fits = |text: &str| wildcard(&pattern, text) || prefix.is_some_and(|prefix| wildcard(prefix, text));
    script.commands.iter().flat_map(|simple| simple.dialects()).any(|words| {
        let written: Vec<&str> = words.iter().map(|word| &command[word.span.clone()]).collect();
        let known: Vec<String> = words.iter().map_while(Word::literal).collect();
        // An expansion could become anything, so only the words before it can rule the pattern out.
        let could_become_it = || {
            let (start, fixed) = (known.join(" "), pattern.split('*').next().unwrap_or_default());
            let is_path =
                words[0].parts.iter().any(|part| matches!(part, Part::Text { text, .. } if text.contains('/')));
            if known.is_empty() {
                !is_path
            } else {
                fixed.starts_with(&format!("{start} ")) || (fixed != pattern && start.starts_with(fixed))
            }
        };
        fits(&written.join(" ")) || if known.len() == words.len() { fits(&known.join(" ")) } else { could_become_it() }
    })
}

/// Matches as a line of `.gitignore` does, whatever the case.
fn covers_file(pattern: &str, path: &Path, bases: [&Path; 2], home: Option<&Path>) -> bool {
    let pattern = pattern.strip_prefix("./").unwrap_or(pattern).trim_end_matches('/');
    let below = |base: &Path, pattern: &str| {
        let Ok(parsed) = glob::parse(pattern, |glob| glob.case_insensitive(true).literal_separator(true)) else {
            return true;
        };
        let matcher = parsed.compile_matcher();
        path.strip_prefix(base).is_ok_and(|inside| inside.ancestors().any(|part| matcher.is_match(part)))
    };
    if let Some(absolute) = pattern.strip_prefix("//") {
        below(Path::new("/"), absolute)
    } else if let Some(in_home) = pattern.strip_prefix("~/") {
        home.is_none_or(|home| below(home, in_home))
    } else if pattern.starts_with("**/") || !pattern.contains('/') {
        let inside = bases.into_iter().find(|base| path.starts_with(base));
        below(inside.unwrap_or(Path::new("/")), &format!("**/{pattern}"))
    } else {
        bases.into_iter().any(|base| below(base, pattern.trim_start_matches('/')))
    }
}
