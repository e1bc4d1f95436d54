//! A simple command: assignments, a program, its arguments, and redirections among them.

use super::redirections::Redirections;
use super::tokens::ends_word;
use super::words::Quoting;
use super::{Parsed, Parser};
use crate::shell::{Command, Word, is_name, is_name_char, wrappers};

/// Their arguments are the names of variables that they set.
const INPUT_READERS: [&str; 4] = ["read", "getopts", "mapfile", "readarray"];

impl Parser<'_> {
    pub fn simple_command(&mut self, pipeline_start: usize) -> Parsed {
        let start = self.at;
        let first_inner = self.script.commands.len();
        let mut command = self.new_command();
        let mut redirections = Redirections::default();
        let mut takes_assignments = true;
        let mut end = start;
        loop {
            if self.redirection(&mut redirections)? || (takes_assignments && self.assignment(&mut command)?) {
                self.script.has_structure = true;
            } else if let Some(word) = self.word()? {
                if end == start && self.function_parentheses(start)? {
                    return self.function_body(&word);
                }
                command.words.push(word);
                if command.words.len() == 1 {
                    takes_assignments = command.declares();
                }
            } else {
                break;
            }
            end = self.at;
        }
        if end == start {
            return self.unexpected();
        }

        command.span = self.place_in_script(start)..self.place_in_script(end);
        command.upstream = pipeline_start..first_inner;
        command.inner = first_inner..self.script.commands.len();
        command.wrapped_programs = wrappers::wrapped_programs(&command.words);
        self.record_variables_set_by(&command);
        let index = self.add_command(command);
        self.redirect_commands_from(index, redirections);
        Ok(())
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

    fn record_variables_set_by(&mut self, command: &Command) {
        if command.starts_with_any(&INPUT_READERS) {
            let names = command.words[1..].iter().filter_map(Word::literal).filter(|word| is_name(word));
            self.script.assigned.extend(names);
        }
        if let [program, option, name, ..] = command.words.as_slice()
            && program.is("printf")
            && option.is("-v")
        {
            self.script.assigned.extend(name.literal());
        }
    }

    /// Reads `NAME=value`, `NAME+=value`, `NAME[key]=value` or `NAME=(a b)`, if one comes next.
    fn assignment(&mut self, command: &mut Command) -> Parsed<bool> {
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
            self.bashism(start, "an array");
        }
        let appends = self.eat("+");
        self.eat("=");
        self.script.assigned.push(name.to_owned());

        let values = if self.eat("(") {
            self.bashism(start, "an array");
            self.array_items()?
        } else {
            if appends {
                self.bashism(start, "`+=`");
            }
            let empty = Word { span: self.span_from(self.at), parts: Vec::new() };
            vec![self.word()?.unwrap_or(empty)]
        };
        // Only the first item of an array is named, so that a long name is not copied for each.
        let mut name = name;
        for value in values {
            command.assigned_names.push(name.to_owned());
            command.assignments.push(value);
            name = "";
        }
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
    if !text.starts_with('[') {
        return 0;
    }
    let mut open_brackets = 0;
    for (index, character) in text.char_indices() {
        match character {
            '[' => open_brackets += 1,
            ']' if open_brackets == 1 => return index + 1,
            ']' => open_brackets -= 1,
            _ if ends_word(character) => break,
            _ => {}
        }
    }
    0
}
