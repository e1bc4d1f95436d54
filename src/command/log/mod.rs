//! `hookrun log`, and the reading of past calls that `test --replay` shares.

mod past_lines;
pub mod report;

use std::path::PathBuf;

use clap::{Args, ValueHint};
use jiff::{Span, SpanRelativeTo, Timestamp};
pub use past_lines::PastLines;
use report::{CallRow, LogOutput};

use super::shared::options::{Format, Sources, hide};
use super::shared::output;
use super::shared::output::Exit;
use crate::base::model::text::count;
use crate::base::model::{Environment, OUTPUT_VERSION, Verdict};
use crate::run::history::{LoggedCall, Usage};
use crate::run::load::{Config, Excludes, LoadScope, Request, whole_project};

pub const HOW_TO_RECORD: &str = "To record calls, give `fire` or `install` --record, or set HOOKRUN_RECORD=1.";

#[derive(Args)]
#[command(after_help = AFTER_HELP, mut_args(hide(&["dialect", "trust_project", "judge"])))]
pub struct LogArgs {
    /// A file that --log wrote [default: this project's calls in your history]
    #[arg(value_hint = ValueHint::FilePath)]
    file: Option<PathBuf>,
    /// Only the calls since this long ago (90m, 2d, 1w), or since this date in UTC
    #[arg(long, value_name = "WHEN", value_parser = parse_since)]
    since: Option<Timestamp>,
    /// Only the calls with this decision
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    decision: Vec<Verdict>,
    /// Show a row for each hook: its runs, denies, failures and times
    #[arg(long)]
    by_hook: bool,
    /// `json` is for programs
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    #[command(flatten)]
    sources: Sources,
}

const AFTER_HELP: &str = "\
Examples:
  hookrun log --since 2d --decision deny
  hookrun log --by-hook";

fn parse_since(text: &str) -> Result<Timestamp, &'static str> {
    if let Ok(time) = text.parse::<Timestamp>() {
        return Ok(time);
    }
    let time = if let Ok(date) = text.parse::<jiff::civil::DateTime>() {
        jiff::tz::Offset::UTC.to_timestamp(date)
    } else {
        let span = text.parse::<Span>();
        let duration = span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
        duration.and_then(|duration| Timestamp::now().saturating_sub(duration.abs()))
    };
    time.map_err(|_| "expected a length of time such as 90m, 12h, 2d or 1w, or a date such as 2026-01-31")
}

/// The calls that were read and not shown.
#[derive(Default)]
struct PassedOver {
    in_other_projects: usize,
    filtered_out: usize,
}

/// A line of the log, kept to be printed as it was written.
struct KeptLine {
    time: Timestamp,
    text: String,
}

impl LogArgs {
    pub fn run(&self, environment: &Environment) -> anyhow::Result<Exit> {
        match (self.by_hook, self.format) {
            (true, _) => self.show_hooks(environment)?,
            (false, Format::Json) => self.print_lines(environment)?,
            (false, Format::Human) => self.show_calls(environment)?,
        }
        Ok(Exit::Success)
    }

    fn show_calls(&self, environment: &Environment) -> anyhow::Result<()> {
        let mut rows = Vec::new();
        let passed_over = self.read_calls(environment, |call, _| rows.push(CallRow::new(call)))?;
        if rows.is_empty() {
            return output::show(&self.why_no_calls(&passed_over));
        }
        // Callers that run side by side may append out of order.
        rows.sort_by_key(|row| row.time);
        output::show(&output::page(environment).calls(&rows))
    }

    fn print_lines(&self, environment: &Environment) -> anyhow::Result<()> {
        let mut lines = Vec::new();
        self.read_calls(environment, |call, text| lines.push(KeptLine { time: call.time, text: text.to_owned() }))?;
        lines.sort_by_key(|line| line.time);
        let calls = lines.iter().map(|line| serde_json::from_str(&line.text)).collect::<Result<_, _>>()?;
        output::print_json(&LogOutput { version: OUTPUT_VERSION, calls: Some(calls), hooks: None })
    }

    fn show_hooks(&self, environment: &Environment) -> anyhow::Result<()> {
        let mut usage = Usage::default();
        let mut calls = 0;
        let passed_over = self.read_calls(environment, |call, _| {
            calls += 1;
            usage.add_call(call);
        })?;
        let mut request = self.sources.request(environment, self.sources.project()?)?;
        // The calls come from anywhere in the project, and so do their hooks.
        request.project = whole_project(&request.project, &Excludes::default(), &request.profile_paths());
        usage.add_configured(&Config::load(Request { scope: LoadScope::Everything, ..request })?);
        let hooks = usage.into_rows();
        if self.format == Format::Json {
            output::print_json(&LogOutput { version: OUTPUT_VERSION, calls: None, hooks: Some(hooks) })
        } else if calls == 0 {
            output::show(&self.why_no_calls(&passed_over))
        } else {
            output::show(&output::page(environment).hook_usage(&hooks, calls))
        }
    }

    /// Gives `visit` each call that the options select, with the text of its line.
    fn read_calls(
        &self,
        environment: &Environment,
        mut visit: impl FnMut(LoggedCall, &str),
    ) -> anyhow::Result<PassedOver> {
        let mut past = PastLines::open(self.file.as_deref(), environment, &self.sources.project()?)?;
        let mut passed_over = PassedOver::default();
        while let Some(line) = past.next_line()? {
            match LoggedCall::parse(&line) {
                Err(why) => past.skip(&why),
                Ok(call) if !past.is_of_project(&call) => passed_over.in_other_projects += 1,
                Ok(call) if !self.selects(&call) => passed_over.filtered_out += 1,
                Ok(call) => visit(call, &line),
            }
        }
        Ok(passed_over)
    }

    fn selects(&self, call: &LoggedCall) -> bool {
        let is_recent = self.since.is_none_or(|since| call.time >= since);
        is_recent && (self.decision.is_empty() || self.decision.contains(&call.decision))
    }

    fn why_no_calls(&self, passed_over: &PassedOver) -> String {
        if passed_over.filtered_out > 0 {
            format!("No call matches, out of {}.\n", passed_over.filtered_out)
        } else if self.file.is_some() {
            "The file has no call.\n".to_owned()
        } else if passed_over.in_other_projects > 0 {
            let others = count(passed_over.in_other_projects, "call");
            format!("No call is recorded for this project.\nOther projects have {others}; name one with --project.\n")
        } else {
            format!("No call is recorded.\n{HOW_TO_RECORD}\n")
        }
    }
}
