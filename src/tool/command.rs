//! A shell command as text, and as a list of words.

use super::known::KnownCall;
use super::{Form, Key, Part, Tool};
use crate::base::json::{Json, Object};

const ARGV: &str = "argv";

/// A command that the caller gave as a list.
pub struct WordList {
    /// The key that holds it: `argv`, or the command's own.
    name: &'static str,
    pub words: Vec<String>,
}

fn command_name(keys: &[(Key, &'static str)]) -> &'static str {
    Key::COMMAND.name_in(keys).unwrap_or_default()
}

impl KnownCall {
    /// The list of words, when that is what will run.
    pub fn word_list(&self) -> Option<WordList> {
        let input = self.object();
        let command = command_name(&self.spelling.0);
        let takes_argv = input.has(ARGV) && (self.form == Form::Argv || !input.has(command));
        let name = if takes_argv { ARGV } else { command };
        let words = input.get(name)?.as_array()?.iter().map(Json::to_text).collect();
        Some(WordList { name, words })
    }

    /// Gives `input`, which has the keys of `tool` already, the command in the form that `tool` takes.
    pub fn with_command_for(&self, tool: &Tool, mut input: Object) -> Object {
        let command = command_name(tool.keys);
        match self.word_list() {
            Some(list) if tool.form == Form::Argv => {
                input.set(command, list.words.join(" "));
                input.set(ARGV, list.words.into_iter().map(Json::from).collect::<Vec<_>>());
            }
            Some(list) => {
                input.remove(ARGV);
                input.set(command, shell_words::join(list.words));
            }
            None if tool.form == Form::Argv => {
                if let Some(text) = input.get(command).cloned() {
                    input.set(ARGV, through_shell(text));
                }
            }
            None => {}
        }
        input
    }

    /// Gives a rewrite, which has the caller's keys already, the command in the form that the caller used.
    pub fn with_callers_command(&self, mut rewrite: Object, part: &Part) -> Object {
        let given = self.object();
        let command = command_name(&self.spelling.0);
        if !given.has(ARGV) && rewrite.get(ARGV) == part.get(ARGV).as_ref() {
            rewrite.remove(ARGV);
        }
        let Some(list) = self.word_list() else { return rewrite };
        let Some(text) = rewrite.remove(command) else { return rewrite };
        if given.has(command) {
            rewrite.set(command, text.clone());
        }
        match given.get(list.name) {
            Some(words) if part.value(Key::COMMAND).as_ref() == Some(&text) => rewrite.with(list.name, words.clone()),
            _ => rewrite.with(list.name, through_shell(text)),
        }
    }
}

fn through_shell(command: Json) -> Json {
    vec!["sh".into(), "-c".into(), command].into()
}
