//! A command line or a script file, as a tree.

use std::collections::HashSet;
use std::ops::Range;

use super::{Join, Redirections, SimpleCommand, Variable, Word};
use crate::base::model::Span;

#[derive(Debug, Default)]
pub struct Script {
    pub(super) root: ShellNode,
    /// The leaves of the tree, in order of their ends. So a substitution's commands come before the one that holds it.
    pub commands: Vec<SimpleCommand>,
    pub functions: Vec<ShellFunction>,
    /// The body of each here-document, and the word after each `<<<`.
    pub here_texts: Vec<Word>,
    /// Every use of a variable.
    pub variables: Vec<Variable>,
    /// The name of a variable, for each time that the script gives it a value.
    pub assigned: Vec<String>,
    /// The variables that arithmetic or `${name:=value}` may change.
    pub(super) computed: HashSet<String>,
    /// The commands of each compound command that runs in a subshell: in parentheses, or as a stage of a pipeline.
    pub subshells: Vec<Range<usize>>,
    pub case_patterns: Vec<Word>,
    /// Syntax that bash has and `sh` may not, with a name for each.
    pub bashisms: Vec<(Span, &'static str)>,
    /// It has a `for` loop, or a here-document whose delimiter is not quoted.
    pub has_for_or_heredoc: bool,
    /// The script may run commands that are not in `commands`. Bash evaluates a variable in arithmetic as code.
    pub may_hide_commands: bool,
    /// The script has an operator, an assignment, a redirection or a compound command.
    pub(super) has_structure: bool,
}

#[derive(Debug)]
pub(super) enum ShellNode {
    /// An index into `Script::commands`.
    Command(usize),
    /// Each item with the operator before it, which is `;`, `&&` or `||`. An empty list succeeds.
    List(Vec<(Join, ShellNode)>),
    Pipeline(Vec<ShellNode>),
    Not(Box<ShellNode>),
    /// `( … )`, or a command in the background.
    Subshell(Box<ShellNode>),
    /// It comes before the command that holds it, whose words read its output as the variable of this name.
    Substitution(String, Box<ShellNode>),
    /// A compound command, the index of its first command, and its redirections.
    Redirected(Box<ShellNode>, usize, Box<Redirections>),
    /// Each condition with its branch. That of `else` is an empty list.
    If(Vec<(ShellNode, ShellNode)>),
    Case(Box<Word>, Vec<CaseArm>),
    /// The variable, its values, and the body.
    For(String, Vec<Word>, Box<ShellNode>),
    /// The condition and the body.
    While(Box<ShellNode>, Box<ShellNode>),
    /// The definition of one of `Script::functions`.
    Function(usize),
}

#[derive(Debug)]
pub(super) struct CaseArm {
    /// A part of `Script::case_patterns`.
    pub patterns: Range<usize>,
    pub body: ShellNode,
    /// It ends in `;&` or `;;&`.
    pub falls_through: bool,
}

#[derive(Debug)]
pub struct ShellFunction {
    pub name: String,
    pub(super) body: ShellNode,
}

#[derive(Debug)]
pub struct SyntaxError {
    pub at: usize,
    pub message: String,
    /// The length of the whole lines before it, which a shell runs all the same.
    pub sound_length: usize,
}

impl Default for ShellNode {
    fn default() -> Self {
        Self::List(Vec::new())
    }
}

impl Script {
    /// A program and arguments that no shell will read.
    pub fn verbatim<'w>(argv: impl IntoIterator<Item = &'w str>) -> Self {
        let command = SimpleCommand::of_words(argv.into_iter().map(Word::verbatim).collect());
        Self { root: ShellNode::Command(0), commands: vec![command], ..Self::default() }
    }

    /// The words, when the script is one program with its arguments and nothing else.
    pub fn plain_words(&self) -> Option<&[Word]> {
        match self.commands.as_slice() {
            [command] if !self.has_structure && self.bashisms.is_empty() => Some(&command.words),
            _ => None,
        }
    }

    pub fn here_text(&self, command: &SimpleCommand) -> Option<&Word> {
        Some(&self.here_texts[command.redirections.here_text?])
    }
}
