//! Printing, and the exit codes.

use std::io::{self, BufWriter, IsTerminal, Write};

use anstream::adapter::strip_str;
use anstream::{AutoStream, ColorChoice};
use anyhow::Context;
use serde::Serialize;

use super::page::{Page, visible_lines};
use crate::base::json;
use crate::base::model::{Decision, Environment, Error, ErrorCode, Failure, OUTPUT_VERSION, Verdict};
use crate::process::stdio::{BlockingWriter, terminal_width};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    Failure = 1,
    Deny = 2,
    Ask = 3,
    /// clap's own 2 would read as a deny.
    Usage = 64,
}

impl Exit {
    pub fn failure_if(failed: bool) -> Self {
        if failed { Self::Failure } else { Self::Success }
    }
}

/// A reader that has gone away is no error.
pub fn print(text: &str) -> anyhow::Result<()> {
    match BlockingWriter(io::stdout()).write_all(text.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to stdout"),
    }
}

pub fn print_json(value: &impl Serialize) -> anyhow::Result<()> {
    print(&json::line(value))
}

/// Prints a report, with its colours only where they are wanted.
pub fn show(report: &str) -> anyhow::Result<()> {
    match AutoStream::choice(&io::stdout()) {
        ColorChoice::Never => print(&strip_str(report).to_string()),
        _ => print(report),
    }
}

/// Prints a line on stderr, with control characters spelt out.
pub fn tell(text: &str) {
    _ = writeln!(BufWriter::new(BlockingWriter(io::stderr())), "{}", visible_lines(text));
}

pub fn warn(text: &str) {
    tell(&format!("hookrun: warning: {text}"));
}

pub fn page(environment: &Environment) -> Page {
    Page::new(terminal_width(), std::env::current_dir().ok(), environment.home())
}

/// Prints `document`, which holds `decision`, and gives the decision's exit code.
pub fn print_decision(document: &impl Serialize, decision: &Decision) -> anyhow::Result<Exit> {
    let printed = print_json(document);
    if !decision.notices.is_empty() && io::stderr().is_terminal() {
        for notice in &decision.notices {
            tell(&format!("hookrun: {}", notice.message));
        }
    }
    // The exit code carries a deny or an ask even if stdout is lost. A go-ahead must not hide a lost rewrite.
    match decision.decision {
        Verdict::None | Verdict::Allow => printed.map(|()| Exit::Success),
        Verdict::Ask => Ok(Exit::Ask),
        Verdict::Deny => {
            tell(decision.reason.as_deref().unwrap_or_default());
            Ok(Exit::Deny)
        }
    }
}

/// Reports that hookrun could not do the job.
pub fn fail(error: &anyhow::Error, as_json: bool) -> Exit {
    let code = error.downcast_ref::<Error>().map_or(ErrorCode::Io, |error| error.code);
    let failure = Failure { version: OUTPUT_VERSION, error: code.because(format!("{error:#}")) };
    if as_json {
        _ = print_json(&failure);
    }
    tell(&format!("hookrun: {}", failure.error));
    Exit::Failure
}
