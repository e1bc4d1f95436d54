//! Commands joined by `;`, `&`, `&&`, `||` and `|`.

use super::compound::{CLOSERS, OPENERS};
use super::{Parsed, Parser};
use crate::shell::{Join, Runs};

impl Parser<'_> {
    /// Reads commands up to whatever closes the list, and returns how many there were.
    pub fn command_list(&mut self) -> Parsed<usize> {
        let mut count = 0;
        loop {
            self.skip_lines()?;
            if self.is_at_end_of_list() {
                return Ok(count);
            }
            self.nested(Self::and_or_list)?;
            count += 1;
            self.skip_blanks();
            if self.is_at_case_break() {
                return Ok(count);
            } else if self.eat(";") {
                self.join_with(Join::Sequence);
            } else if self.eat("&") {
                self.join_with(Join::Background);
            } else if !self.is_at("\n") {
                return Ok(count);
            }
        }
    }

    pub fn non_empty_list(&mut self) -> Parsed {
        if self.command_list()? == 0 { self.unexpected() } else { Ok(()) }
    }

    fn is_at_end_of_list(&self) -> bool {
        let closes_substitution = self.is_at(")") || (self.context.is_in_braced_substitution && self.is_at("}"));
        self.rest().is_empty() || closes_substitution || self.is_at_case_break() || CLOSERS.contains(&self.keyword())
    }

    fn is_at_case_break(&self) -> bool {
        self.is_at(";;") || self.is_at(";&")
    }

    fn and_or_list(&mut self) -> Parsed {
        let outer_runs = self.context.runs;
        loop {
            self.pipeline()?;
            if self.eat("&&") {
                self.join_with(Join::And);
            } else if self.eat("||") {
                self.join_with(Join::Or);
            } else {
                break;
            }
            self.skip_lines()?;
            self.context.runs = Runs::Sometimes;
        }
        self.context.runs = outer_runs;
        Ok(())
    }

    fn pipeline(&mut self) -> Parsed {
        self.pipeline_prefixes();
        let pipeline_start = self.script.commands.len();
        loop {
            self.skip_blanks();
            let stage_start = self.script.commands.len();
            let is_compound = self.is_at_compound();
            self.command(pipeline_start)?;
            self.skip_blanks();
            let is_piped = stage_start > pipeline_start || (self.is_at("|") && !self.is_at("||"));
            if is_compound && is_piped {
                self.script.subshells.push(stage_start..self.script.commands.len());
            }
            let start = self.at;
            if self.is_at("||") || !self.eat("|") {
                return Ok(());
            }
            if self.eat("&") {
                self.bashism(start, "`|&`");
            }
            if is_compound {
                for command in self.own_commands_from(stage_start) {
                    command.stdout_redirected = true;
                }
            }
            self.join_with(Join::Pipe);
            self.skip_lines()?;
        }
    }

    /// Reads each `!`, and bash's `time` and `coproc` where they are not followed by a simple command.
    fn pipeline_prefixes(&mut self) {
        let mut is_negated = false;
        loop {
            self.skip_blanks();
            let start = self.at;
            if self.eat_keyword("!") {
                if is_negated {
                    self.bashism(start, "a second `!`");
                }
                is_negated = true;
            } else if self.eat_keyword("time") || self.eat_keyword("coproc") {
                self.eat_keyword("-p");
                self.skip_blanks();
                if !self.is_at_compound() && self.keyword() != "!" {
                    self.at = start;
                    return;
                }
                self.bashism(start, "`time` or `coproc` before a compound command");
            } else {
                return;
            }
            self.script.has_structure = true;
        }
    }

    /// `pipeline_start` is the index of the first command of the pipeline that this one is in.
    pub fn command(&mut self, pipeline_start: usize) -> Parsed {
        if self.is_at_compound() {
            self.compound_command(pipeline_start)
        } else if CLOSERS.contains(&self.keyword()) || matches!(self.keyword(), "in" | "!") {
            self.unexpected()
        } else {
            self.simple_command(pipeline_start)
        }
    }

    pub fn is_at_compound(&self) -> bool {
        self.is_at("(") || OPENERS.contains(&self.keyword())
    }

    fn join_with(&mut self, join: Join) {
        self.script.has_structure = true;
        // In `{ a & } || b`, the first command keeps its own operator.
        if let Some(index) = self.list.last_command
            && self.script.commands[index].followed_by == Join::Sequence
        {
            self.script.commands[index].followed_by = join;
        }
        self.list.join = join;
    }
}
