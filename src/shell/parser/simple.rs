//! A simple command: assignments, a program, its arguments, and redirections among them.

use super::tokens::{ends_word, first_unmatched};
use super::words::Quoting;
use super::{Parsed, ShellParser};
use crate::shell::tree::ShellNode;
use crate::shell::word::is_name_char;
use crate::shell::{HOLE, ShellAssignment, SimpleCommand, Word, WordPart, is_name};

impl ShellParser<'_> {
    pub fn simple_command(&mut self) -> Parsed<ShellNode> {
        let start = self.at;
        let mut command = SimpleCommand::default();
        let mut end = start;
        loop {
            let takes_assignments = command.words.is_empty() || command.declares();
            if self.is_at_redirection() {
                self.redirection(&mut command.redirections)?;
                self.script.has_structure = true;
            } else if takes_assignments && self.assignment(&mut command)? {
                self.script.has_structure = true;
            } else if let Some(word) = self.word()? {
                if end == start && self.function_parentheses(start)? {
                    return self.function_body(&word);
                }
                command.words.push(word);
            } else {
                break;
            }
            end = self.at;
        }
        if end == start {
            return self.unexpected();
        }
        self.script.assigned.extend(command.variables_set().map(str::to_owned));
        if command.starts_with(&["let"]) {
            self.note_computed(start, end);
        }
        let SimpleCommand { words, assignments, redirections, .. } = command;
        Ok(self.add_command(SimpleCommand { assignments, redirections, ..SimpleCommand::of_words(words) }, start, end))
    }

    /// Reads the `()` of a function's definition, if it follows the word that starts at `name_start`.
    fn function_parentheses(&mut self, name_start: usize) -> Parsed<bool> {
        let name_end = self.at;
        self.skip_blanks();
        if !self.eat("(") {
            self.at = name_end;
            return Ok(false);
        }
        self.expect_closing_parenthesis()?;
        if !is_name(&self.text[name_start..name_end]) {
            self.bashism(name_start, "such a name for a function");
        }
        Ok(true)
    }

    /// Reads `NAME=value`, `NAME+=value`, `NAME[key]=value` or `NAME=(a b)`, if one comes next.
    fn assignment(&mut self, command: &mut SimpleCommand) -> Parsed<bool> {
        let start = self.at;
        let rest = self.rest();
        let after_name = rest.trim_start_matches(is_name_char);
        let name = &rest[..rest.len() - after_name.len()];
        let subscript_length = subscript_length(after_name);
        if !is_name(name) || !["=", "+="].iter().any(|operator| after_name[subscript_length..].starts_with(operator)) {
            return Ok(false);
        }
        self.at += name.len();
        if subscript_length > 0 {
            self.rest_as_word(self.at + subscript_length, Quoting::None)?;
        }
        let appends = self.eat("+");
        self.eat("=");
        self.script.assigned.push(name.to_owned());

        let is_array = self.eat("(");
        if is_array || subscript_length > 0 {
            self.bashism(start, "an array");
            self.script.computed.insert(name.to_owned());
        } else if appends {
            self.bashism(start, "`+=`");
        }
        if is_array {
            for (index, value) in self.array_items()?.into_iter().enumerate() {
                let name = if index == 0 { name } else { "" };
                command.assignments.push(ShellAssignment { name: name.to_owned(), value });
            }
            return Ok(true);
        }
        let mut value = self.word()?.unwrap_or(Word { span: self.span_from(self.at), ..Word::default() });
        if appends {
            value.parts.insert(0, WordPart::Variable(self.variable(name, start, Quoting::DoubleQuotes)));
            value.text.insert(0, HOLE);
        }
        command.assignments.push(ShellAssignment { name: name.to_owned(), value });
        Ok(true)
    }

    fn array_items(&mut self) -> Parsed<Vec<Word>> {
        let mut items = Vec::new();
        self.skip_lines()?;
        while let Some(item) = self.word()? {
            items.push(item);
            self.skip_lines()?;
        }
        self.expect_closing_parenthesis()?;
        Ok(items)
    }
}

/// The length of the `[…]` at the start of `text`, or 0. One with a blank or an operator in it is left as a word.
fn subscript_length(text: &str) -> usize {
    let Some(inside) = text.strip_prefix('[') else { return 0 };
    let in_word = inside.split(ends_word).next().unwrap_or_default();
    first_unmatched(in_word, '[', ']').map_or(0, |length| length + "[]".len())
}
