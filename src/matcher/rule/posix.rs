//! The commands that a line of POSIX shell or bash runs, as the texts that a rule's pattern is tested against.

use std::collections::BTreeSet;

use super::command_pattern::CommandPattern;
use super::{Match, RuleKind};
use crate::shell::{HOLE, ShellLine, SimpleCommand, Word, WordPart};

/// Each wrapper costs a copy of the command's text. Past this many, only the innermost command is looked at.
const MOST_WRAPPERS: usize = 8;

/// Each text is a program and its arguments, joined by single spaces.
#[derive(Default)]
pub struct PosixCommands {
    /// As they are written, without their quotes, and as they are expanded.
    texts: BTreeSet<String>,
    /// For each command that has a piece which is known only when it runs, the text before that.
    certain_starts: BTreeSet<String>,
    /// It may run commands that are not among these.
    is_incomplete: bool,
    /// Claude Code does not look into these forms, and runs a hook whatever they hold.
    has_for_or_heredoc: bool,
    has_substitution: bool,
}

impl PosixCommands {
    /// An `if` rule sees what Claude Code sees. A permission rule also sees through runners, `sh -c` and `eval`, and
    /// takes `/bin/rm` for `rm`.
    pub fn of(line: &ShellLine, kind: RuleKind) -> Self {
        let mut commands = Self::default();
        let is_permission = kind == RuleKind::Permission;
        for part in line.parts.iter().filter(|part| is_permission || !part.is_inline) {
            let script = &part.script;
            commands.is_incomplete |= script.may_hide_commands;
            commands.has_for_or_heredoc |= script.has_for_or_heredoc;
            for command in &script.commands {
                commands.add_written(command, &part.text);
                // It does read `"$(cat <<'END' …)"`, in which models write commit messages.
                commands.has_substitution |= command.substituted && command.redirections.here_text.is_none();
            }
            for step in &part.steps {
                for words in layers(&step.command) {
                    commands.add(words, is_permission);
                }
            }
        }
        if is_permission {
            for words in line.commands() {
                commands.add(words, true);
            }
            // A pattern may be about a whole line, as `curl * | sh` is.
            commands.texts.extend(line.parts.iter().map(|part| part.text.trim().to_owned()));
        }
        commands
    }

    fn add(&mut self, words: &[Word], also_by_file_name: bool) {
        let text = Word::join(words);
        if also_by_file_name && let Some(slash) = words[0].text.rfind('/') {
            self.texts.insert(text[slash + 1..].to_owned());
        }
        self.texts.insert(text);
    }

    fn add_written(&mut self, command: &SimpleCommand, text: &str) {
        self.is_incomplete |= command.layers().nth(MOST_WRAPPERS).is_some();
        for words in layers(command) {
            let unquoted: Vec<_> = words.iter().map(|word| word.unquoted(|read| format!("${}", read.name))).collect();
            let mut heads = words.iter().enumerate().map(|(index, word)| (index, certain_head(word, index == 0)));
            if let Some((index, Some(head))) = heads.find(|(_, head)| head.is_some()) {
                let before: String = unquoted[..index].iter().map(|word| format!("{word} ")).collect();
                self.certain_starts.insert(before + head);
            }
            self.texts.insert(unquoted.join(" "));
            // A substitution has commands of its own, and needs no copy for each level around it.
            if !words.iter().flat_map(Word::variables).any(|variable| variable.is_substitution()) {
                let written: Vec<&str> = words.iter().filter_map(|word| text.get(word.span.clone())).collect();
                self.texts.insert(written.join(" "));
            }
        }
    }

    pub fn test(&self, pattern: &CommandPattern, kind: RuleKind) -> Match {
        if self.texts.iter().any(|text| pattern.matches(text)) {
            return Match::Yes;
        }
        let is_too_complex = self.has_for_or_heredoc || (self.has_substitution && !pattern.names_only_a_program());
        let has_doubt = self.is_incomplete
            || (kind == RuleKind::Condition && is_too_complex)
            || self.certain_starts.iter().any(|start| pattern.could_match_after(start));
        if has_doubt { Match::Maybe } else { Match::No }
    }
}

fn layers(command: &SimpleCommand) -> impl Iterator<Item = &[Word]> {
    let wrappers = command.layers().count() - 1;
    command.layers().take(wrappers.min(MOST_WRAPPERS)).chain([command.innermost()]).filter(|words| !words.is_empty())
}

/// The start of a word that is certain, if the rest of it is not.
fn certain_head(word: &Word, is_program: bool) -> Option<&str> {
    if word.has_brace_expansion() || (is_program && word.is_pattern && !word.is("[") && !word.is("[[")) {
        return word.text.split(['{', '*', '?', '[', HOLE]).next();
    }
    // Rules write the home folder as `~` or `$HOME` too, so it is matched as it is written.
    let is_known = |part: &WordPart| match part {
        WordPart::Text { .. } | WordPart::Home => true,
        WordPart::Variable(variable) => is_program && variable.name == "HOME",
        WordPart::Computed => false,
    };
    if word.parts.iter().all(is_known) { None } else { word.text.split(HOLE).next() }
}
