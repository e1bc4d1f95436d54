//! A finished run, and the words for the ways in which it can fail.

use super::Printed;
use crate::base::model::text::{non_blank, shorten};
use crate::base::model::{Ending, Fault, Outcome, RunCode};
use crate::base::secrets;
use crate::contract::{Call, EventSpec, Hook};
use crate::tool::Part;

/// What runtimes print after the error itself.
const CRASH_TRAILERS: [&str; 4] = ["Node.js v", "Bun v", "(Use `node", "note: run with `RUST_BACKTRACE"];
const LONGEST_QUOTE: usize = 300;

/// One finished run, with all that a decoder may know of it.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub event: &'static EventSpec,
    pub outcome: &'a Outcome,
    pub call: Option<&'a Call>,
    pub part: Option<&'a Part>,
    pub command: &'a str,
    /// `None` for a command that has no options.
    pub hook: Option<&'a Hook>,
}

impl<'a> Run<'a> {
    /// A run of a command with no options.
    pub fn plain(event: &'static EventSpec, outcome: &'a Outcome, command: &'a str) -> Self {
        Self { event, outcome, call: None, part: None, command, hook: None }
    }

    /// A run of a hook, with its options.
    pub fn of(hook: &'a Hook, outcome: &'a Outcome) -> Self {
        let command = hook.command().map_or("", |command| &command.text);
        Self { hook: Some(hook), ..Self::plain(hook.event, outcome, command) }
    }

    /// Whether the hook asked that its own failure blocks. Nobody waits for an async one.
    pub fn fails_closed(&self) -> bool {
        self.hook.is_some_and(|hook| hook.fails_closed && !hook.is_async)
    }

    pub fn code(&self) -> Option<i32> {
        self.outcome.exit_code()
    }

    pub fn printed(&self) -> Printed {
        Printed::read(&self.outcome.stdout.text())
    }

    pub fn stderr(&self) -> Option<String> {
        non_blank(self.outcome.stderr.text())
    }

    /// How the run ended, taken as a failure.
    pub fn ending(&self) -> Fault {
        let (code, what) = match &self.outcome.ending {
            Ending::Exited(code) => (RunCode::Exit, format!("exited {code}")),
            Ending::Signalled(signal) => (RunCode::Signal, format!("exited signal {signal}")),
            Ending::TimedOut(limit) if limit.is_zero() => {
                (RunCode::Timeout, "was not reached before the deadline".into())
            }
            Ending::TimedOut(limit) => {
                let to_the_millisecond = (limit.as_secs_f64() * 1000.0).round() / 1000.0;
                (RunCode::Timeout, format!("timed out after {to_the_millisecond}s"))
            }
            Ending::LeftRunning => (RunCode::Exit, "was left running".into()),
            Ending::SpawnFailed(error) => (RunCode::Spawn, format!("could not start: {error}")),
        };
        Fault { code, what }
    }

    /// The ending, with the line of stderr that names the error.
    pub fn failure(&self) -> Fault {
        let mut fault = self.ending();
        if let Some(said) = self.stderr() {
            fault.what =
                format!("{}: {}", fault.what, shorten(&secrets::hidden(error_line(&said).trim()), LONGEST_QUOTE));
        }
        fault
    }

    /// The fault of an exit 2 that an agent passes over because it gave no reason.
    pub fn silent_block(&self) -> Fault {
        Fault { code: RunCode::Exit, what: "exited 2 with nothing on stderr, which does not block".into() }
    }

    /// Why an `http` hook has no response to read.
    pub fn failed_request(&self) -> Fault {
        let mut fault = self.ending();
        if let (Some(_), Some(why)) = (self.code(), self.stderr()) {
            fault.what = format!("failed: {}", shorten(&why, LONGEST_QUOTE));
        }
        fault
    }
}

/// The last line that names an error, else the last that is no stack frame and no runtime's footer.
fn error_line(stderr: &str) -> &str {
    let is_message = |line: &&str| {
        line.starts_with(|first: char| !first.is_whitespace())
            && line.contains(char::is_alphanumeric)
            && !CRASH_TRAILERS.iter().any(|trailer| line.starts_with(trailer))
    };
    let mut messages = stderr.lines().rev().filter(is_message);
    let named = messages.clone().find(|line| names_an_error(line));
    named.or(messages.next()).unwrap_or(stderr)
}

/// Such as `TypeError: …`, `Error [ERR_X]: …`, `json.JSONDecodeError: …` or `panic: …`.
fn names_an_error(line: &str) -> bool {
    let first_word = line.split([':', ' ']).next().unwrap_or_default().to_lowercase();
    first_word.ends_with("error") || first_word.ends_with("exception") || first_word == "panic"
}

#[cfg(test)]
mod tests {
    use super::error_line;

    #[test]
    fn the_line_that_names_the_error_is_quoted() {
        for (stderr, line) in [
            (
                "a.js:1\nthrow e\n^\n\nError: boom\n    at x (a.js:1) {\n  code: 'X'\n}\n\nNode.js v22.1.0",
                "Error: boom",
            ),
            ("throw 'boom'\n^\nboom\n(Use `node --trace-uncaught ...`)\n\nNode.js v22.1.0", "boom"),
            ("Traceback (most recent call last):\n  File \"a\"\nKeyError: 'x'", "KeyError: 'x'"),
            ("panic: boom\n\ngoroutine 1 [running]:\nmain.main()\n\ta.go:4\nexit status 2", "panic: boom"),
            ("thread 'main' panicked at a.rs:1:1:\nboom\nnote: run with `RUST_BACKTRACE=1`", "boom"),
            ("Invalid input: [\n  {\n    \"code\": 1\n  }\n]", "Invalid input: ["),
            ("checking\nsh: 1: jq: not found", "sh: 1: jq: not found"),
        ] {
            assert_eq!(error_line(stderr), line);
        }
    }
}
