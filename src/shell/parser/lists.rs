//! Commands joined by `;`, `&`, `&&`, `||` and `|`.

use super::compound::{CLOSERS, OPENERS};
use super::{Parsed, ShellParser};
use crate::shell::tree::ShellNode;
use crate::shell::{Join, Runs};

impl ShellParser<'_> {
    /// Reads commands up to whatever closes the list.
    pub fn command_list(&mut self) -> Parsed<Vec<(Join, ShellNode)>> {
        let mut items = Vec::new();
        let outer_substitutions = self.substitutions.len();
        let mut may_go_on = true;
        while may_go_on {
            let line_end = self.at;
            self.skip_lines()?;
            if self.depth == 0 && self.text[line_end..self.at].contains('\n') {
                self.sound_length = self.at;
            }
            // Those of here-documents are read only after their line.
            items.extend(self.substitutions.drain(outer_substitutions..));
            if self.is_at_end_of_list() {
                break;
            }
            let mut item = self.nested(Self::and_or_list)?;
            self.skip_blanks();
            if self.is_at_case_break() {
                may_go_on = false;
            } else if self.eat(";") {
                self.join_with(Join::Sequence);
            } else if self.eat("&") {
                self.join_with(Join::Background);
                item = ShellNode::Subshell(Box::new(item));
            } else {
                may_go_on = self.is_at("\n");
            }
            items.push((Join::Sequence, item));
        }
        Ok(items)
    }

    pub fn non_empty_list(&mut self) -> Parsed<ShellNode> {
        let items = self.command_list()?;
        if items.is_empty() { self.unexpected() } else { Ok(ShellNode::List(items)) }
    }

    fn is_at_end_of_list(&self) -> bool {
        let closes_substitution = self.is_at(")") || (self.is_in_braced_substitution && self.is_at("}"));
        self.rest().is_empty() || closes_substitution || self.is_at_case_break() || CLOSERS.contains(&self.keyword())
    }

    fn is_at_case_break(&self) -> bool {
        self.is_at(";;") || self.is_at(";&")
    }

    fn and_or_list(&mut self) -> Parsed<ShellNode> {
        let mut items = vec![(Join::Sequence, self.pipeline()?)];
        loop {
            let join = if self.eat("&&") {
                Join::And
            } else if self.eat("||") {
                Join::Or
            } else {
                return Ok(ShellNode::List(items));
            };
            self.join_with(join);
            self.skip_lines()?;
            items.push((join, self.in_branch(Runs::Sometimes, Self::pipeline)?));
        }
    }

    fn pipeline(&mut self) -> Parsed<ShellNode> {
        let is_negated = self.pipeline_prefixes();
        let mut stages = Vec::new();
        loop {
            self.skip_blanks();
            let stage_start = self.script.commands.len();
            let is_compound = self.is_at_compound();
            stages.push(self.command()?);
            self.skip_blanks();
            let start = self.at;
            let goes_on = !self.is_at("||") && self.eat("|");
            if is_compound && (goes_on || stages.len() > 1) {
                self.script.subshells.push(stage_start..self.script.commands.len());
            }
            if !goes_on {
                break;
            }
            if self.eat("&") {
                self.bashism(start, "`|&`");
            }
            self.join_with(Join::Pipe);
            self.skip_lines()?;
        }
        let pipeline = if stages.len() == 1 { stages.remove(0) } else { ShellNode::Pipeline(stages) };
        Ok(if is_negated { ShellNode::Not(Box::new(pipeline)) } else { pipeline })
    }

    /// Reads each `!`, and bash's `time` and `coproc` where they are not followed by a simple command. Says
    /// whether the pipeline is negated.
    fn pipeline_prefixes(&mut self) -> bool {
        let mut is_negated = false;
        loop {
            self.skip_blanks();
            let start = self.at;
            if self.eat_keyword("!") {
                if is_negated {
                    self.bashism(start, "a second `!`");
                }
                is_negated = !is_negated;
            } else if self.eat_keyword("time") || self.eat_keyword("coproc") {
                self.eat_keyword("-p");
                self.skip_blanks();
                if !self.is_at_compound() && self.keyword() != "!" {
                    self.at = start;
                    return is_negated;
                }
                self.bashism(start, "`time` or `coproc` before a compound command");
            } else {
                return is_negated;
            }
            self.script.has_structure = true;
        }
    }

    /// Reads one command, and puts the substitutions in its words before it.
    pub fn command(&mut self) -> Parsed<ShellNode> {
        let outer_substitutions = self.substitutions.len();
        let command = if self.is_at_compound() {
            self.compound_command()?
        } else if CLOSERS.contains(&self.keyword()) || matches!(self.keyword(), "in" | "!") {
            return self.unexpected();
        } else {
            self.simple_command()?
        };
        if self.substitutions.len() == outer_substitutions {
            return Ok(command);
        }
        let substitutions = self.substitutions.drain(outer_substitutions..);
        Ok(ShellNode::List(substitutions.chain([(Join::Sequence, command)]).collect()))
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
