//! A recursive descent over the grammar of POSIX `sh`, with bash's common additions.
//!
//! Each file reads one level of the grammar: `lists` joins commands, `compound` and `simple` read one command,
//! `redirections` reads its files, and `words` and `expansions` read one word. `tokens` has what they share.
//!
//! A model writes much of this text, so the time taken is linear in its length and the nesting is limited.

mod compound;
mod expansions;
mod lists;
mod redirections;
mod simple;
mod tokens;
mod words;

use std::mem;

use redirections::Heredoc;

use super::command::Placement;
use super::tree::ShellNode;
use super::{Join, Runs, Script, SimpleCommand, SyntaxError};
use crate::base::model::Span;

const MAX_DEPTH: usize = 64;

type Parsed<T = ()> = Result<T, SyntaxError>;

#[derive(Default)]
struct ShellParser<'a> {
    text: &'a str,
    /// The position in `text` of what is read next.
    at: usize,
    /// Between backquotes, `text` is a copy without the escapes. This has each position's place in the script.
    positions: Option<Vec<usize>>,
    script: Script,
    place: Placement,
    is_in_substitution: bool,
    /// The `}` of `${ a; }` need not be a word of its own.
    is_in_braced_substitution: bool,
    list: ListState,
    /// The substitutions that are read and not yet in the tree.
    substitutions: Vec<(Join, ShellNode)>,
    depth: usize,
    /// How many more bytes may be scanned to tell `((…))` from two subshells.
    lookahead_left: usize,
    /// Where the last line ends that is a whole command.
    sound_length: usize,
}

/// What one command leaves for the next. A substitution has a state of its own.
#[derive(Default)]
struct ListState {
    last_command: Option<usize>,
    /// The operator that the next command follows.
    join: Join,
    /// Here-documents whose bodies start at the next line.
    heredocs: Vec<Heredoc>,
}

impl Script {
    /// Accepts POSIX `sh` and bash's common additions.
    pub fn parse(text: &str) -> Parsed<Self> {
        let mut parser =
            ShellParser { text, lookahead_left: text.len().saturating_mul(MAX_DEPTH), ..ShellParser::default() };
        parser.script.root = parser.whole_text()?;
        Ok(parser.script)
    }

    /// As much as a shell would run: after an error, the lines before it.
    pub fn parse_sound_lines(text: &str) -> (Self, Option<SyntaxError>) {
        match Self::parse(text) {
            Ok(script) => (script, None),
            Err(error) => (Self::parse(&text[..error.sound_length]).unwrap_or_default(), Some(error)),
        }
    }
}

impl ShellParser<'_> {
    fn whole_text(&mut self) -> Parsed<ShellNode> {
        let list = self.command_list()?;
        if self.rest().is_empty() { Ok(ShellNode::List(list)) } else { self.unexpected() }
    }

    /// Runs `parse` one level deeper, within a limit that keeps the stack from overflowing.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return self.too_deep();
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Runs `parse` as if the text ended at `end`.
    fn up_to<T>(&mut self, end: usize, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let whole = self.text;
        self.text = &whole[..end];
        let parsed = self.nested(parse);
        self.text = whole;
        parsed
    }

    /// Runs `parse` on commands that are on a path of their own, which is taken as often as `runs` says.
    fn in_branch<T>(&mut self, runs: Runs, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer_runs = self.place.runs;
        self.place.runs = outer_runs.max(runs);
        self.place.branch += 1;
        let parsed = parse(self);
        self.place.runs = outer_runs;
        self.place.branch += 1;
        parsed
    }

    /// Runs `parse` on the commands of a substitution, and returns the name under which words read its output.
    fn in_substitution(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<ShellNode>) -> Parsed<String> {
        let outer_list = mem::take(&mut self.list);
        let outer_place = self.place;
        let name = format!("({}", self.place_in_script(self.at));
        let was_in_one = mem::replace(&mut self.is_in_substitution, true);
        let body = self.nested(parse)?;
        self.is_in_substitution = was_in_one;
        self.place = outer_place;
        self.list = outer_list;
        self.substitutions.push((Join::Sequence, ShellNode::Substitution(name.clone(), Box::new(body))));
        Ok(name)
    }

    /// `start` is where its text begins.
    fn add_command(&mut self, command: SimpleCommand, start: usize, end: usize) -> ShellNode {
        let span = self.place_in_script(start)..self.place_in_script(end);
        let index = self.script.commands.len();
        let preceded_by = mem::take(&mut self.list.join);
        let substituted = self.is_in_substitution;
        self.script.commands.push(SimpleCommand { span, place: self.place, substituted, preceded_by, ..command });
        self.list.last_command = Some(index);
        ShellNode::Command(index)
    }

    fn place_in_script(&self, position: usize) -> usize {
        self.positions.as_ref().map_or(position, |positions| positions[position])
    }

    fn span_from(&self, start: usize) -> Span {
        self.place_in_script(start)..self.place_in_script(self.at)
    }

    /// Records that the text from `start` to here is syntax that only bash has.
    fn bashism(&mut self, start: usize, name: &'static str) {
        self.script.bashisms.push((self.span_from(start), name));
    }

    fn fail<T>(&self, at: usize, message: impl Into<String>) -> Parsed<T> {
        Err(SyntaxError { at: self.place_in_script(at), message: message.into(), sound_length: self.sound_length })
    }

    fn too_deep<T>(&self) -> Parsed<T> {
        self.fail(self.at, "it is nested too deeply to read")
    }
}
