//! Commands that hold other commands: groups, `if`, loops, `case` and functions. Bash's `[[` and `((` are here too.

use super::redirections::Redirections;
use super::{Context, Parsed, Parser};
use crate::shell::{Command, Join, Runs, Word, is_name};

pub const OPENERS: [&str; 9] = ["if", "while", "until", "for", "select", "case", "{", "[[", "function"];
pub const CLOSERS: [&str; 8] = ["then", "elif", "else", "fi", "do", "done", "esac", "}"];

impl Parser<'_> {
    pub fn compound_command(&mut self, pipeline_start: usize) -> Parsed {
        let first_inside = self.script.commands.len();
        let outer_context = self.context;
        match self.keyword() {
            "if" => self.if_clause()?,
            "while" | "until" => self.while_clause()?,
            "for" | "select" => self.for_clause()?,
            "case" => self.case_clause()?,
            "{" => self.brace_group()?,
            "[[" => self.double_brackets()?,
            "function" => self.function_with_keyword()?,
            _ => self.parentheses()?,
        }
        self.context = outer_context;
        self.script.has_structure = true;
        if let Some(first) = self.own_commands_from(first_inside).next()
            && first.upstream.is_empty()
        {
            first.upstream = pipeline_start..first_inside;
        }

        let mut redirections = Redirections::default();
        while self.redirection(&mut redirections)? {
            // After a file's name, `done` or `}` is an ordinary word, and no word may come here.
            self.skip_blanks();
            if CLOSERS.contains(&self.keyword()) {
                return self.unexpected();
            }
        }
        self.redirect_commands_from(first_inside, redirections);
        Ok(())
    }

    /// The commands from an index on, without those in their substitutions.
    pub fn own_commands_from(&mut self, start: usize) -> impl Iterator<Item = &mut Command> {
        let depth = self.context.substitution_depth;
        self.script.commands[start..].iter_mut().filter(move |command| command.substitution_depth == depth)
    }

    fn brace_group(&mut self) -> Parsed {
        self.expect_keyword("{")?;
        self.non_empty_list()?;
        self.expect_keyword("}")
    }

    /// Reads a subshell, or `((…))`.
    fn parentheses(&mut self) -> Parsed {
        let start = self.at;
        if let Some(end) = self.arithmetic_end()? {
            let command = self.new_command();
            self.arithmetic(end)?;
            self.bashism(start, "`((…))`");
            self.add_command(Command { span: self.span_from(start), ..command });
            return Ok(());
        }
        self.eat("(");
        let first = self.script.commands.len();
        self.non_empty_list()?;
        self.script.subshells.push(first..self.script.commands.len());
        self.expect_closing_parenthesis()
    }

    fn if_clause(&mut self) -> Parsed {
        self.expect_keyword("if")?;
        let in_else = self.context.runs.max(Runs::Otherwise);
        loop {
            self.condition()?;
            self.expect_keyword("then")?;
            self.context.runs = Runs::Sometimes;
            self.non_empty_list()?;
            self.context.runs = in_else;
            if !self.eat_keyword("elif") {
                break;
            }
        }
        if self.eat_keyword("else") {
            self.non_empty_list()?;
        }
        self.expect_keyword("fi")
    }

    fn condition(&mut self) -> Parsed {
        let outer_context = self.context;
        self.context.is_condition = true;
        self.non_empty_list()?;
        self.context = outer_context;
        Ok(())
    }

    fn while_clause(&mut self) -> Parsed {
        self.at += self.keyword().len();
        self.condition()?;
        self.loop_body()
    }

    fn for_clause(&mut self) -> Parsed {
        let start = self.at;
        if self.eat_keyword("select") {
            self.bashism(start, "`select`");
        } else {
            self.expect_keyword("for")?;
        }
        self.script.has_for_loop = true;
        self.skip_blanks();
        let header_start = self.at;
        if let Some(end) = self.arithmetic_end()? {
            self.arithmetic(end)?;
            self.bashism(header_start, "`for ((…))`");
            self.skip_blanks();
            self.eat(";");
        } else {
            self.loop_variable_and_values()?;
        }
        self.skip_lines()?;
        if self.keyword() == "{" {
            self.bashism(start, "a loop with braces in place of `do`");
            self.context.runs = Runs::Sometimes;
            return self.brace_group();
        }
        self.loop_body()
    }

    fn loop_variable_and_values(&mut self) -> Parsed {
        let start = self.at;
        self.required_word()?;
        let name = &self.text[start..self.at];
        if !is_name(name) {
            return self.fail(start, "a loop needs the name of a variable here");
        }
        self.script.assigned.push(name.to_owned());
        self.skip_blanks();
        if self.eat(";") {
            return Ok(());
        }
        self.skip_lines()?;
        if self.eat_keyword("in") {
            self.skip_blanks();
            while self.word()?.is_some() {
                self.skip_blanks();
            }
            self.eat(";");
        }
        Ok(())
    }

    fn loop_body(&mut self) -> Parsed {
        self.expect_keyword("do")?;
        self.context.runs = Runs::Sometimes;
        self.non_empty_list()?;
        self.expect_keyword("done")
    }

    fn case_clause(&mut self) -> Parsed {
        self.expect_keyword("case")?;
        self.required_word()?;
        self.expect_keyword("in")?;
        self.skip_lines()?;
        let in_default_arm = self.context.runs.max(Runs::Otherwise);
        while self.keyword() != "esac" && !self.rest().is_empty() {
            let is_default = self.case_patterns()?;
            self.context.runs = if is_default { in_default_arm } else { Runs::Sometimes };
            self.command_list()?;
            let start = self.at;
            if self.eat(";;&") || self.eat(";&") {
                self.bashism(start, "`;&`");
            } else if !self.eat(";;") {
                break;
            }
            self.skip_lines()?;
        }
        self.expect_keyword("esac")
    }

    /// Reads `a|b)`, and says whether one of the patterns is `*`.
    fn case_patterns(&mut self) -> Parsed<bool> {
        let mut matches_all = false;
        self.eat("(");
        loop {
            let pattern = self.required_word()?;
            matches_all |= pattern.is("*") && pattern.has_unquoted(&['*']);
            self.script.case_patterns.push(pattern);
            self.skip_blanks();
            if !self.eat("|") {
                break;
            }
        }
        self.expect_closing_parenthesis()?;
        Ok(matches_all)
    }

    /// Inside `[[ ]]`, operators and parentheses are ordinary text.
    fn double_brackets(&mut self) -> Parsed {
        let start = self.at;
        let first_inner = self.script.commands.len();
        let mut test = self.new_command();
        test.words.extend(self.word()?);
        self.bashism(start, "`[[ … ]]`");
        while !self.eat_keyword("]]") {
            let is_regex = test.words.last().is_some_and(|word| word.is("=~"));
            let word = if is_regex { self.regex_word()? } else { self.word()? };
            if let Some(word) = word {
                test.words.push(word);
            } else if self.next_char().is_none() {
                return self.fail(start, "`[[` has no `]]`");
            }
        }
        test.span = self.span_from(start);
        test.inner = first_inner..self.script.commands.len();
        self.add_command(test);
        Ok(())
    }

    fn function_with_keyword(&mut self) -> Parsed {
        let start = self.at;
        self.expect_keyword("function")?;
        self.bashism(start, "`function`");
        let name = self.required_word()?;
        self.skip_blanks();
        // In `function f ( a )`, the parentheses are the body.
        if self.rest().strip_prefix('(').is_some_and(|rest| rest.trim_start_matches([' ', '\t']).starts_with(')')) {
            self.eat("(");
            self.expect_closing_parenthesis()?;
        }
        self.function_body(&name)
    }

    pub fn function_body(&mut self, name: &Word) -> Parsed {
        let index = self.script.functions.len();
        self.script.functions.push(name.literal().unwrap_or_default());
        self.script.function_spans.push(name.span.clone());
        self.script.has_structure = true;
        self.skip_lines()?;

        let outer_context = self.context;
        self.context = Context { runs: Runs::Always, is_condition: false, function: Some(index), ..outer_context };
        self.list.join = Join::Sequence;
        self.nested(|parser| parser.command(parser.script.commands.len()))?;
        self.context = outer_context;
        // An operator after the definition is not about the body's last command.
        self.list.last_command = None;
        self.script.function_spans[index].end = self.place_in_script(self.at);
        Ok(())
    }
}
