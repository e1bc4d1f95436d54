//! Commands that hold other commands: groups, `if`, loops, `case` and functions. Bash's `[[` and `((` are here too.

use super::{Parsed, ShellParser};
use crate::shell::command::Placement;
use crate::shell::tree::{CaseArm, ShellFunction, ShellNode};
use crate::shell::{Join, Redirections, Runs, SimpleCommand, Word, WordPart, is_name};

pub const OPENERS: [&str; 9] = ["if", "while", "until", "for", "select", "case", "{", "[[", "function"];
pub const CLOSERS: [&str; 8] = ["then", "elif", "else", "fi", "do", "done", "esac", "}"];

impl ShellParser<'_> {
    pub fn compound_command(&mut self) -> Parsed<ShellNode> {
        let first = self.script.commands.len();
        let body = match self.keyword() {
            "if" => self.if_clause()?,
            "while" | "until" => self.while_clause()?,
            "for" | "select" => self.for_clause()?,
            "case" => self.case_clause()?,
            "{" => self.list_between("{", "}")?,
            "[[" => self.double_brackets()?,
            "function" => self.function_with_keyword()?,
            _ => self.parentheses()?,
        };
        self.script.has_structure = true;
        let mut redirections: Option<Box<Redirections>> = None;
        while self.is_at_redirection() {
            self.redirection(redirections.get_or_insert_default())?;
            // After a file's name, `done` or `}` is an ordinary word, and no word may come here.
            self.skip_blanks();
            if CLOSERS.contains(&self.keyword()) {
                return self.unexpected();
            }
        }
        let Some(redirections) = redirections else { return Ok(body) };
        // As in `case x in esac >file`. The step for the redirections needs a command to belong to.
        if self.script.commands.len() == first {
            self.add_command(SimpleCommand::default(), self.at, self.at);
        }
        Ok(ShellNode::Redirected(Box::new(body), first, redirections))
    }

    fn list_between(&mut self, opener: &str, closer: &str) -> Parsed<ShellNode> {
        self.expect_keyword(opener)?;
        let list = self.non_empty_list()?;
        self.expect_keyword(closer)?;
        Ok(list)
    }

    /// Reads a subshell, or `((…))`.
    fn parentheses(&mut self) -> Parsed<ShellNode> {
        let start = self.at;
        if let Some(end) = self.arithmetic_end()? {
            self.arithmetic(end)?;
            self.bashism(start, "`((…))`");
            return Ok(self.add_command(SimpleCommand::default(), start, self.at));
        }
        self.eat("(");
        let first = self.script.commands.len();
        let body = self.non_empty_list()?;
        self.script.subshells.push(first..self.script.commands.len());
        self.expect_closing_parenthesis()?;
        Ok(ShellNode::Subshell(Box::new(body)))
    }

    fn if_clause(&mut self) -> Parsed<ShellNode> {
        self.expect_keyword("if")?;
        let mut arms = vec![self.condition_and_branch()?];
        while self.eat_keyword("elif") {
            arms.push(self.in_branch(Runs::Otherwise, Self::condition_and_branch)?);
        }
        if self.eat_keyword("else") {
            arms.push((ShellNode::default(), self.in_branch(Runs::Otherwise, Self::non_empty_list)?));
        }
        self.expect_keyword("fi")?;
        Ok(ShellNode::If(arms))
    }

    fn condition_and_branch(&mut self) -> Parsed<(ShellNode, ShellNode)> {
        let condition = self.condition()?;
        self.expect_keyword("then")?;
        Ok((condition, self.in_branch(Runs::Sometimes, Self::non_empty_list)?))
    }

    fn condition(&mut self) -> Parsed<ShellNode> {
        let was_condition = std::mem::replace(&mut self.place.is_condition, true);
        let condition = self.non_empty_list();
        self.place.is_condition = was_condition;
        condition
    }

    fn while_clause(&mut self) -> Parsed<ShellNode> {
        let is_until = self.keyword() == "until";
        self.at += self.keyword().len();
        let mut condition = self.condition()?;
        if is_until {
            condition = ShellNode::Not(Box::new(condition));
        }
        let body = self.in_branch(Runs::Sometimes, |parser| parser.list_between("do", "done"))?;
        Ok(ShellNode::While(Box::new(condition), Box::new(body)))
    }

    fn for_clause(&mut self) -> Parsed<ShellNode> {
        let start = self.at;
        if self.eat_keyword("select") {
            self.bashism(start, "`select`");
        } else {
            self.expect_keyword("for")?;
        }
        self.script.has_for_or_heredoc = true;
        self.skip_blanks();
        let header_start = self.at;
        let mut name = "";
        let mut values = vec![Word::default()];
        values[0].push(WordPart::Computed);
        if let Some(end) = self.arithmetic_end()? {
            self.arithmetic(end)?;
            self.bashism(header_start, "`for ((…))`");
        } else {
            self.required_word()?;
            name = &self.text[header_start..self.at];
            if !is_name(name) {
                return self.fail(header_start, "a loop needs the name of a variable here");
            }
            self.script.assigned.push(name.to_owned());
            self.skip_blanks();
            if !self.is_at(";") {
                self.loop_values(&mut values)?;
            }
        }
        self.skip_blanks();
        if !self.text[..self.at].trim_end_matches([' ', '\t']).ends_with('\n') {
            self.eat(";");
        }
        self.skip_lines()?;
        let (opener, closer) = if self.keyword() == "{" { ("{", "}") } else { ("do", "done") };
        if opener == "{" {
            self.bashism(start, "a loop with braces in place of `do`");
        }
        let body = self.in_branch(Runs::Sometimes, |parser| parser.list_between(opener, closer))?;
        Ok(ShellNode::For(name.to_owned(), values, Box::new(body)))
    }

    /// Reads `in a b`, if it comes next.
    fn loop_values(&mut self, values: &mut Vec<Word>) -> Parsed {
        self.skip_lines()?;
        if self.eat_keyword("in") {
            values.clear();
            self.skip_blanks();
            while let Some(value) = self.word()? {
                values.push(value);
                self.skip_blanks();
            }
        }
        Ok(())
    }

    fn case_clause(&mut self) -> Parsed<ShellNode> {
        self.expect_keyword("case")?;
        let subject = self.required_word()?;
        self.expect_keyword("in")?;
        self.skip_lines()?;
        let mut arms = Vec::new();
        while self.keyword() != "esac" && !self.rest().is_empty() {
            let first_pattern = self.script.case_patterns.len();
            let runs = if self.case_patterns()? { Runs::Otherwise } else { Runs::Sometimes };
            let patterns = first_pattern..self.script.case_patterns.len();
            let body = ShellNode::List(self.in_branch(runs, Self::command_list)?);
            let start = self.at;
            let falls_through = self.eat(";;&") || self.eat(";&");
            arms.push(CaseArm { patterns, body, falls_through });
            if falls_through {
                self.bashism(start, "`;&`");
            } else if !self.eat(";;") {
                break;
            }
            self.skip_lines()?;
        }
        self.expect_keyword("esac")?;
        Ok(ShellNode::Case(Box::new(subject), arms))
    }

    /// Reads `a|b)`, and says whether one of the patterns is `*`.
    fn case_patterns(&mut self) -> Parsed<bool> {
        let mut matches_all = false;
        self.eat("(");
        loop {
            let pattern = self.required_word()?;
            matches_all |= pattern.is("*") && pattern.is_pattern;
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
    fn double_brackets(&mut self) -> Parsed<ShellNode> {
        let start = self.at;
        let mut words = Vec::from_iter(self.word()?);
        self.bashism(start, "`[[ … ]]`");
        while !self.eat_keyword("]]") {
            let is_regex = words.last().is_some_and(|word| word.is("=~"));
            let word = if is_regex { self.regex_word()? } else { self.word()? };
            match word {
                Some(word) => words.push(word),
                None => match self.next_char() {
                    Some('\n') => {}
                    Some(operator) => words.push(Word::verbatim(&operator.to_string())),
                    None => return self.fail(start, "`[[` has no `]]`"),
                },
            }
        }
        Ok(self.add_command(SimpleCommand::of_words(words), start, self.at))
    }

    fn function_with_keyword(&mut self) -> Parsed<ShellNode> {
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

    pub fn function_body(&mut self, name: &Word) -> Parsed<ShellNode> {
        let index = self.script.functions.len();
        self.script.functions.push(ShellFunction { name: name.text.clone(), body: ShellNode::default() });
        self.script.has_structure = true;
        self.skip_lines()?;

        let outer = self.place;
        self.place = Placement { runs: Runs::Always, is_condition: false, function: Some(index), ..outer };
        self.list.join = Join::Sequence;
        self.script.functions[index].body = self.in_branch(Runs::Always, |parser| parser.nested(Self::command))?;
        self.place = Placement { branch: self.place.branch, ..outer };
        // An operator after the definition is not about the body's last command.
        self.list.last_command = None;
        Ok(ShellNode::Function(index))
    }
}
