//! The command of a shell call, read once for all the rules that are tested against it.

use std::cell::OnceCell;

use super::command_pattern::CommandPattern;
use super::path::{RuleFolders, RulePath, comparable};
use super::posix::PosixCommands;
use super::{Match, RuleKind};
use crate::shell::{LONGEST_READ, NamedPaths, ShellLine, powershell, program_name};

/// Following a path's links costs system calls. Any more paths are tested as they are written.
const MOST_RESOLVED: usize = 10_000;

#[derive(Clone, Copy)]
pub(super) enum FileAccess {
    Read,
    Write,
}

#[derive(Default)]
pub struct CommandLine {
    text: String,
    is_powershell: bool,
    parsed: OnceCell<ParsedLine>,
    /// By `RuleKind`.
    commands: [OnceCell<PosixCommands>; 2],
    /// By `FileAccess`.
    files: [OnceCell<CommandFiles>; 2],
}

enum ParsedLine {
    Posix(ShellLine),
    PowerShell(powershell::PowerShellLine),
}

pub(super) struct CommandFiles {
    pub paths: Vec<RulePath>,
    /// Where the paths from an unknown folder would lead, if that is one of the usual folders.
    pub guesses: Vec<RulePath>,
    /// The command may reach files that its text does not show, as through `$name` or `*`.
    pub may_have_more: bool,
    /// The text that could not be read and the folder that it starts in, as paths are compared.
    pub unread: Option<String>,
}

impl CommandLine {
    pub(super) fn new(text: String, is_powershell: bool) -> Self {
        Self { text, is_powershell, ..Self::default() }
    }

    fn parsed(&self, folders: &RuleFolders) -> &ParsedLine {
        self.parsed.get_or_init(|| {
            if self.is_powershell {
                let start = &self.text[..self.text.floor_char_boundary(LONGEST_READ)];
                return ParsedLine::PowerShell(powershell::parse(start));
            }
            ParsedLine::Posix(ShellLine::read(&self.text, folders.cwd, folders.home, folders.is_folder))
        })
    }

    fn unread(&self, folders: &RuleFolders) -> &str {
        match self.parsed(folders) {
            ParsedLine::Posix(line) => &line.unread,
            ParsedLine::PowerShell(_) if self.text.len() > LONGEST_READ => &self.text,
            ParsedLine::PowerShell(_) => "",
        }
    }

    pub(super) fn test(&self, written_pattern: &str, kind: RuleKind, folders: &RuleFolders) -> Match {
        let pattern = CommandPattern::new(written_pattern);
        let found = match self.parsed(folders) {
            ParsedLine::Posix(line) => {
                self.commands[kind as usize].get_or_init(|| PosixCommands::of(line, kind)).test(&pattern, kind)
            }
            ParsedLine::PowerShell(line) => test_powershell(written_pattern, line),
        };
        match self.unread(folders) {
            "" => found,
            // Padding a command, or ending it with a syntax error, must not get it past a permission rule.
            unread if pattern.occurs_in(unread) => Match::Yes,
            unread if pattern.has_its_words_in(unread) => found.max(Match::Unread),
            _ => found.max(Match::Maybe),
        }
    }

    pub(super) fn files(&self, access: FileAccess, folders: &RuleFolders) -> &CommandFiles {
        self.files[access as usize].get_or_init(|| self.named_files(access, folders))
    }

    fn named_files(&self, access: FileAccess, folders: &RuleFolders) -> CommandFiles {
        let named = match (self.parsed(folders), access) {
            (ParsedLine::Posix(line), FileAccess::Read) => line.files_read(),
            (ParsedLine::Posix(line), FileAccess::Write) => line.files_changed(),
            (ParsedLine::PowerShell(line), _) => powershell_files(line, access, folders),
        };
        let mut paths = Vec::new();
        for path in named.sure.iter().chain(&named.partly_known) {
            let is_resolved = paths.len() < MOST_RESOLVED;
            paths.push(if is_resolved { folders.both_ways(path) } else { RulePath::new(path, path) });
        }
        let mut guesses = Vec::new();
        for start in [folders.cwd, folders.project].into_iter().chain(folders.home) {
            for relative in &named.unplaced {
                let path = start.join(relative);
                guesses.push(RulePath::new(&path, &path));
            }
        }
        let unread = Some(self.unread(folders)).filter(|unread| !unread.is_empty());
        let unread = unread.map(|text| comparable(&format!("{}\n{text}", folders.cwd.display())));
        CommandFiles { paths, guesses, may_have_more: named.may_have_more, unread }
    }
}

/// The list is never complete, since PowerShell reaches files in many more ways than through its common commands.
fn powershell_files(line: &powershell::PowerShellLine, access: FileAccess, folders: &RuleFolders) -> NamedPaths {
    let mut paths = NamedPaths { may_have_more: true, ..NamedPaths::default() };
    for words in &line.commands {
        let named = match access {
            FileAccess::Read => powershell::files_read(words),
            FileAccess::Write => powershell::files_written(words),
        };
        for file in named {
            let file = file.replace('\\', "/");
            match file.strip_prefix("~/") {
                Some(in_home) => paths.sure.extend(folders.home.map(|home| home.join(in_home))),
                None => paths.sure.push(folders.cwd.join(file)),
            }
        }
    }
    paths
}

/// PowerShell ignores letter case, and an alias such as `rm` is the same as its command.
fn test_powershell(written_pattern: &str, line: &powershell::PowerShellLine) -> Match {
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
