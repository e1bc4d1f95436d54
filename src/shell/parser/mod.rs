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

use super::{Command, Join, Runs, Script, SyntaxError};
use crate::base::model::Span;

const MAX_DEPTH: usize = 64;

type Parsed<T = ()> = Result<T, SyntaxError>;

struct Parser<'a> {
    text: &'a str,
    /// The position in `text` of what is read next.
    at: usize,
    /// Between backquotes, `text` is a copy without the escapes. This has each position's place in the script.
    positions: Option<Vec<usize>>,
    script: Script,
    context: Context,
    list: ListState,
    depth: usize,
    /// How many more bytes may be scanned to tell `((…))` from two subshells.
    lookahead_left: usize,
}

/// What the constructs around a command mean for it.
#[derive(Clone, Copy, Default)]
struct Context {
    runs: Runs,
    is_condition: bool,
    function: Option<usize>,
    substitution_depth: usize,
    /// The `}` of `${ a; }` need not be a word of its own.
    is_in_braced_substitution: bool,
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

pub fn parse(text: &str) -> Parsed<Script> {
    let mut parser = Parser {
        text,
        at: 0,
        positions: None,
        script: Script::default(),
        context: Context::default(),
        list: ListState::default(),
        depth: 0,
        lookahead_left: text.len().saturating_mul(MAX_DEPTH),
    };
    parser.whole_text()?;
    Ok(parser.script)
}

impl Parser<'_> {
    fn whole_text(&mut self) -> Parsed {
        self.command_list()?;
        if self.rest().is_empty() { Ok(()) } else { self.unexpected() }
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

    /// Runs `parse` on the commands of a substitution.
    fn in_substitution(&mut self, parse: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        let outer_list = mem::take(&mut self.list);
        self.context.substitution_depth += 1;
        let parsed = self.nested(parse);
        self.context.substitution_depth -= 1;
        self.list = outer_list;
        parsed
    }

    /// A command that starts here, with all that its surroundings say about it.
    fn new_command(&mut self) -> Command {
        let Context { runs, is_condition, function, substitution_depth, .. } = self.context;
        Command {
            preceded_by: mem::take(&mut self.list.join),
            conditional: runs != Runs::Always || function.is_some(),
            runs,
            is_condition,
            function,
            substituted: substitution_depth > 0,
            substitution_depth,
            ..Command::default()
        }
    }

    /// Returns the command's index.
    fn add_command(&mut self, command: Command) -> usize {
        let index = self.script.commands.len();
        self.script.commands.push(command);
        self.list.last_command = Some(index);
        index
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
        Err(SyntaxError { at: self.place_in_script(at), message: message.into() })
    }

    fn too_deep<T>(&self) -> Parsed<T> {
        self.fail(self.at, "it is nested too deeply to read")
    }
}
