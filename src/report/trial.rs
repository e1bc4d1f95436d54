//! `test` for people: one call in full, or a suite a line at a time.

use anstyle::Style;

use super::meaning::{effects, elsewhere};
use super::page::{BAD, DOUBTFUL, FAINT, GOOD, HEADING, Page, paint, visible, visible_lines};
use crate::contract::Call;
use crate::dialect;
use crate::engine::{Firing, Trace};
use crate::model::text::{count, shorten};
use crate::model::{Captured, Decision, Ending, HookOutcome, Outcome, Verdict};
use crate::process::Reading;
use crate::suite::{CaseResult, Results};

/// A longer payload or stream is cut; `--format json` and `fire` give the decision whole.
const LONGEST_SHOWN: usize = 2000;

type Row = (Style, String, String);

fn row(label: &str, text: &str) -> Row {
    (FAINT, label.to_owned(), visible_lines(&shorten(text.trim_end(), LONGEST_SHOWN)).replace('\t', "    "))
}

impl Page {
    /// With `compares`, the one hook is a command that the user gave, and other agents judge its answer too.
    pub fn trial(&self, call: &Call, Firing { decision, traces, .. }: &Firing, compares: bool) -> String {
        let tool = call.tool.as_ref().map(|tool| format!(" on {}", visible(&tool.name))).unwrap_or_default();
        let mut sections = vec![format!("{}{tool}\n", call.event)];
        for trace in traces {
            let hook = trace.hook;
            let place = if compares { String::new() } else { format!(", {}:{}", self.path(hook.path()), hook.line()) };
            let title = format!("{} ({}{place})", visible(&hook.handler.describe()), hook.dialect().name);
            sections.push(self.section(&title, self.labelled(trace_rows(trace))));
        }
        let skipped = decision.hooks.iter().filter(|hook| hook.outcome == HookOutcome::Skipped);
        let skipped = skipped.map(|hook| row(&format!("{}:{}", self.path(&hook.source), hook.line), &hook.command));
        sections.push(self.section("Skipped", self.labelled(skipped)));
        if decision.hooks.is_empty() {
            sections.push("No hook matched. `hookrun list` says why, given the same --event and --tool.\n".into());
        }
        if let Some(Trace { hook, outcome: Some(outcome), .. }) = traces.first().filter(|_| compares) {
            let others = dialect::ALL.iter().filter(|other| **other != hook.dialect()).map(|other| {
                let answer = elsewhere(other, call, &hook.handler.describe(), outcome);
                row(other.title, &answer.map_or("has no such event".into(), |answer| effects(&answer, call.event)))
            });
            sections.push(self.section("The same answer to other agents", self.labelled(others)));
        }
        // A run's own fault is beside the run already.
        let is_shown = |message: &str| {
            traces
                .iter()
                .any(|t| t.answer.fault.as_ref().is_some_and(|f| message == format!("{} {}", t.hook.label(), f.what)))
        };
        sections.push(self.section("Notices", self.notices(decision.notices.iter().filter(|n| !is_shown(&n.message)))));
        sections.push(self.decision(decision));
        sections.retain(|section| !section.is_empty());
        sections.join("\n")
    }

    fn decision(&self, decision: &Decision) -> String {
        let style = match decision.decision {
            Verdict::Deny => BAD,
            Verdict::Ask => DOUBTFUL,
            Verdict::Allow | Verdict::None => GOOD,
        };
        let mut rows: Vec<Row> = decision.reason.iter().map(|reason| row("reason", reason)).collect();
        let replacements = [("new input", &decision.updated_input), ("new result", &decision.updated_result)];
        rows.extend(replacements.iter().filter_map(|(label, json)| Some(row(label, &json.as_ref()?.to_string()))));
        for (label, texts) in
            [("context", &decision.context), ("feedback", &decision.feedback), ("message", &decision.messages)]
        {
            rows.extend(texts.iter().map(|text| row(label, text)));
        }
        rows.extend(decision.halt.iter().map(|reason| row("halt", reason)));
        format!("{} {}\n{}", paint(HEADING, "Decision:"), paint(style, decision.decision), self.labelled(rows))
    }

    pub fn case(&self, case: &CaseResult) -> String {
        let mark = if case.passed { paint(GOOD, "ok  ") } else { paint(BAD, "FAIL") };
        let notices = case.decision.iter().flat_map(|decision| &decision.notices);
        let problems = self.labelled(case.problems.iter().map(|problem| row("-", problem)));
        format!("{mark} {}\n{problems}{}", visible(&case.name), self.notices(notices))
    }

    pub fn summary(&self, results: &Results) -> String {
        let unreached = results.unreached.iter().map(|hook| {
            row(&format!("{}:{}", self.path(&hook.source), hook.line), &format!("{}: {}", hook.event, hook.command))
        });
        let unreached = self.section("\nNo case reached these hooks", self.labelled(unreached));
        let failed = results.cases.iter().filter(|case| !case.passed).count();
        let verdict = if failed == 0 { paint(GOOD, "all passed") } else { paint(BAD, format!("{failed} failed")) };
        format!("{unreached}\n{}: {verdict}\n", count(results.cases.len(), "case"))
    }
}

fn trace_rows(trace: &Trace) -> Vec<Row> {
    let mut rows = vec![row("received", &trace.payload.pieces().collect::<String>())];
    let Some(outcome) = &trace.outcome else {
        rows.push(row("means", "it was started and not waited for, so its answer counts for nothing"));
        return rows;
    };
    let stream = |label, captured: &Captured| (!captured.bytes.is_empty()).then(|| row(label, &captured.text()));
    rows.extend(stream("stdout", &outcome.stdout).into_iter().chain(stream("stderr", &outcome.stderr)));
    rows.push(row("ended", &format!("{} in {:.1} ms", ending(outcome), outcome.duration.as_secs_f64() * 1000.0)));
    rows.push(row("means", &meaning(trace, outcome)));
    rows
}

fn ending(outcome: &Outcome) -> String {
    match &outcome.ending {
        Ending::Exited(code) => format!("exit {code}"),
        Ending::Signalled(signal) => format!("signal {signal}"),
        Ending::TimedOut(_) => "a timeout".into(),
        Ending::LeftRunning => "its release".into(),
        Ending::SpawnFailed(_) => "a failure to start".into(),
    }
}

fn meaning(Trace { hook, answer, .. }: &Trace, outcome: &Outcome) -> String {
    let (dialect, event) = (hook.dialect(), hook.event);
    let (title, effects) = (dialect.title, effects(answer, event.event));
    let could_have_blocked = event.can_block() && answer.verdict != Verdict::Deny;
    match (&answer.fault, outcome.exit_code()) {
        (Some(_), Some(code @ 126..=127)) => {
            format!("the command could not start (exit {code}); to {title}: {effects}")
        }
        (Some(_), Some(code @ 1..)) if could_have_blocked => {
            format!("exit {code} does not block under {title}; to block, {}", (dialect.how_to_deny)(event.event))
        }
        (Some(_), Some(1..)) if !event.can_block() && event.event.is_gate() => {
            format!("a failure, and {title} lets no hook block {}", event.name)
        }
        (Some(fault), _) => format!("it {}; to {title}: {effects}", fault.what),
        (None, _) if matches!(dialect.streams.stdout, Reading::Never) && !outcome.stdout.bytes.is_empty() => {
            format!("{effects}; {title} does not read stdout")
        }
        (None, _) => effects,
    }
}
