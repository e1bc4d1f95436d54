//! A shell command as text, as a list of words, and as a program with `args`.

use std::path::Path;

use super::operation::Operation;
use super::{Form, Key, Kind, Tool};
use crate::base::json::{Json, Object, Type};

const ARGV: &str = "argv";
pub const ARGS: &str = "args";

/// A command that the caller gave as a list.
pub struct WordList {
    /// The key that holds it: `argv`, or the command's own.
    name: &'static str,
    pub words: Vec<String>,
}

impl WordList {
    /// Some tools take such a list as the words of one command, and others run each item. `argv` is always words.
    pub fn may_be_commands(&self) -> bool {
        self.name != ARGV
    }

    /// A program's name has no space in it.
    pub fn is_likelier_commands(&self) -> bool {
        self.may_be_commands() && self.words.first().is_some_and(|first| first.contains([' ', '{']))
    }
}

/// Nobody lists `-l` as a command of its own.
pub fn is_option(word: &str) -> bool {
    word.starts_with('-') && word.chars().all(|letter| letter.is_alphanumeric() || "-_=./".contains(letter))
}

impl Operation {
    pub fn command_name(&self) -> &'static str {
        self.key(Key::COMMAND).unwrap_or_default()
    }

    /// It makes no copy, which is dear for a long command.
    pub fn has_command_as_text(&self, input: &Object) -> bool {
        input.get(self.command_name()).is_some_and(|command| command.kind() == Type::String)
    }

    /// The list of words, when that is what will run.
    pub fn word_list(&self) -> Option<WordList> {
        let input = self.object();
        let takes_argv = input.has(ARGV) && (self.form == Form::Argv || !input.has(self.command_name()));
        let name = if takes_argv { ARGV } else { self.command_name() };
        let words =
            input.get(name).filter(|_| self.kind == Kind::Shell)?.as_array()?.iter().map(Json::to_text).collect();
        Some(WordList { name, words })
    }

    /// The `args` beside a command that is text, as they would follow it.
    fn arguments(&self) -> Option<String> {
        let input = self.object();
        let arguments = input.get(ARGS).filter(|_| self.has_command_as_text(&input))?;
        match arguments.as_array() {
            Some(words) if words.is_empty() => None,
            Some(words) => Some(shell_words::join(words.iter().map(Json::to_text))),
            None => (arguments.kind() == Type::String).then(|| arguments.to_text()),
        }
    }

    /// The whole command as a shell would be given it.
    pub fn command_line(&self) -> Option<String> {
        match (self.word_list(), self.arguments()) {
            (Some(list), _) => Some(shell_words::join(list.words)),
            (None, Some(arguments)) => Some(format!("{} {arguments}", self.text(Key::COMMAND)?)),
            (None, None) => self.text(Key::COMMAND),
        }
    }

    /// Gives `input`, which has the keys of `tool` already, the command in the form that `tool` takes.
    pub fn with_command_for(&self, tool: &Tool, mut input: Object) -> Object {
        let command = tool.key(Key::COMMAND).unwrap_or_default();
        let list = self.word_list();
        if list.is_some() || self.arguments().is_some() {
            input.remove(if list.is_some() { ARGV } else { ARGS });
            input = input.with_some(command, self.command_line());
        }
        match (list, input.get(command).cloned()) {
            (Some(list), _) if tool.form == Form::Argv => input
                .with(command, list.words.join(" "))
                .with(ARGV, list.words.into_iter().map(Json::from).collect::<Vec<_>>()),
            (None, Some(text)) if tool.form == Form::Argv => input.with(ARGV, through_shell(text)),
            _ => input,
        }
    }

    /// Gives the command among a rewrite's changes the form that the caller used. `None` when that is not sure.
    pub fn with_callers_command(&self, mut changes: Object) -> Option<Object> {
        let name = self.command_name();
        let Some(text) = changes.text(name) else { return Some(changes) };
        if let Some(list) = self.word_list() {
            if list.may_be_commands() && !list.words.iter().any(|word| is_option(word)) {
                return None;
            }
            if !self.object().has(name) {
                changes.remove(name);
            }
            changes.set(list.name, through_shell(text.into()));
        } else if self.arguments().is_some() {
            // The tool may have no shell, so only a line of plain words means the same to every tool.
            let words = shell_words::split(&text).ok().filter(|words| shell_words::join(words) == text)?;
            let (program, arguments) = words.split_first()?;
            changes.set(name, program.as_str());
            changes.set(ARGS, arguments.iter().map(|word| word.as_str().into()).collect::<Vec<Json>>());
        }
        Some(changes)
    }
}

fn through_shell(command: Json) -> Json {
    vec!["sh".into(), "-c".into(), command].into()
}

/// A command with the folder `new` wherever it names `old`. `None` when it does not.
pub fn with_folder_replaced(line: &str, old: &Path, new: &Path) -> Option<String> {
    let old = old.to_string_lossy();
    let is_in_name = |letter: char| letter.is_alphanumeric() || "._-".contains(letter);
    let new = shell_words::quote(&new.to_string_lossy()).into_owned();
    let mut pieces = line.split(old.as_ref());
    let mut replaced = pieces.next()?.to_owned();
    for piece in pieces {
        let is_whole = !replaced.ends_with(is_in_name) && !piece.starts_with(is_in_name);
        replaced.extend([if is_whole { new.as_str() } else { &old }, piece]);
    }
    (replaced != line).then_some(replaced)
}
