//! The command of a shell call, read once for all the rules that are tested against it.

use std::cell::OnceCell;

use super::command_pattern::CommandPattern;
use super::path::{PathPattern, RuleFolders};
use super::posix::PosixCommands;
use super::shell_files::{Access, NamedFiles};
use super::{Match, RuleKind};
use crate::shell::{powershell, program_name};

/// The commands of a longer text would take too much memory.
const LONGEST_READ: usize = 1 << 20;

#[derive(Default)]
pub struct CommandLine {
    text: String,
    is_powershell: bool,
    reading: OnceCell<Reading>,
    files_read: OnceCell<NamedFiles>,
    files_written: OnceCell<NamedFiles>,
}

enum Reading {
    Posix(Box<PosixCommands>),
    PowerShell(powershell::Line),
    /// It is too long, too deeply nested, or not valid.
    Unreadable,
}

impl CommandLine {
    pub(super) fn posix(text: String) -> Self {
        Self { text, is_powershell: false, ..Self::default() }
    }

    pub(super) fn powershell(text: String) -> Self {
        Self { text, is_powershell: true, ..Self::default() }
    }

    fn reading(&self) -> &Reading {
        self.reading.get_or_init(|| {
            if self.text.len() > LONGEST_READ {
                Reading::Unreadable
            } else if self.is_powershell {
                Reading::PowerShell(powershell::parse(&self.text))
            } else {
                PosixCommands::read(&self.text).map_or(Reading::Unreadable, |read| Reading::Posix(Box::new(read)))
            }
        })
    }

    pub(super) fn test(&self, written_pattern: &str, kind: RuleKind) -> Match {
        let pattern = CommandPattern::new(written_pattern);
        match self.reading() {
            Reading::Posix(commands) => commands.test(&pattern, kind),
            Reading::PowerShell(line) => test_powershell(written_pattern, line),
            // Padding a command, or ending it with a syntax error, must not get it past a permission rule.
            Reading::Unreadable if pattern.occurs_in(&self.text) => Match::Yes,
            Reading::Unreadable => Match::Maybe,
        }
    }

    pub(super) fn test_files(&self, access: Access, pattern: &PathPattern, folders: &RuleFolders) -> Match {
        let cell = match access {
            Access::Read => &self.files_read,
            Access::Write => &self.files_written,
        };
        let files = cell.get_or_init(|| match self.reading() {
            Reading::Posix(commands) => NamedFiles::of_posix(commands.script(), access, folders),
            Reading::PowerShell(line) => NamedFiles::of_powershell(line, access, folders),
            Reading::Unreadable => NamedFiles::unknown(),
        });
        files.test(pattern)
    }
}

/// PowerShell ignores letter case, and an alias such as `rm` is the same as its command.
fn test_powershell(written_pattern: &str, line: &powershell::Line) -> Match {
    let lower_case = written_pattern.trim().to_lowercase();
    let (name, rest) = lower_case.split_at(lower_case.find([' ', ':']).unwrap_or(lower_case.len()));
    let pattern = CommandPattern::new(&(powershell::canonical_name(name) + rest));
    let mut verdict = if line.may_hide_commands { Match::Maybe } else { Match::No };
    for words in &line.commands {
        let arguments: String = words[1..].iter().map(|word| format!(" {}", word.to_lowercase())).collect();
        for name in [words[0].as_str(), program_name(&words[0])] {
            let command = powershell::canonical_name(name) + &arguments;
            if pattern.matches(&command) {
                return Match::Yes;
            }
            // A variable or a splatted list could become anything.
            if let Some(unknown) = arguments.find(['$', '@'])
                && pattern.could_match_after(&command[..command.len() - arguments.len() + unknown])
            {
                verdict = Match::Maybe;
            }
        }
    }
    verdict
}
