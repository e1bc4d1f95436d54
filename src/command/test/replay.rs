//! `test --replay`: past tool calls, put to today's hooks.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::bail;

use super::Tester;
use super::cases::verdict_with_reason;
use super::doubts::doubts;
use super::report::Row;
use super::results::{CaseResult, Difference, Replay, Results, add_remarks, without_secrets};
use super::trial::TrialInput;
use crate::agent;
use crate::base::model::text::count;
use crate::base::model::{Decision, Error, ErrorCode, Event, Project};
use crate::base::secrets;
use crate::command::log::{HOW_TO_RECORD, PastLines};
use crate::command::shared::page::{BAD, FAINT, GOOD, Page, joined, paint, verdict_style};
use crate::run::history::{PastCall, PastCalls, subject_of};

impl Tester<'_> {
    pub(super) fn replay(&self, file: Option<&Path>, results: &mut Results) -> anyhow::Result<()> {
        let started = Instant::now();
        let project = self.options.sources.project()?;
        let mut past = PastCalls::default();
        let mut replay = Replay::default();
        let mut result = CaseResult { name: "replay".to_owned(), ..CaseResult::default() };
        let mut cut_calls = 0;
        self.for_each_call(file, &project, &mut past, |call| {
            replay.calls += 1;
            cut_calls += usize::from(call.payload_cut);
            let progress = format!("Replaying call {}", replay.calls);
            let decision = self.with_progress(&progress, || self.replay_call(call, &project, &mut result.problems))?;
            add_remarks(&mut result.notes, decision.notices.iter().map(|notice| notice.message.clone()));
            if decision.decision != call.decision {
                replay.differences.push(Difference {
                    time: call.time.map(|time| format!("{time:.3}")),
                    subject: secrets::hidden(&subject_of(call.payload.text("tool_name").as_deref(), &call.payload)),
                    payload: call.payload.clone().into(),
                    payload_cut: call.payload_cut,
                    was: call.decision,
                    decision: without_secrets(decision),
                });
            }
            Ok(())
        })?;
        // A replay of nothing would pass.
        if replay.calls == 0 {
            bail!(ErrorCode::Payload.because(why_nothing(file, past.without_payload)));
        }
        let notes = &mut result.notes;
        if past.without_payload > 0 {
            notes.push(format!("Left out, for lack of a recorded payload: {}", count(past.without_payload, "call")));
        }
        if cut_calls > 0 {
            notes.push(format!("Judged only in part, since the history cut a long text: {}", count(cut_calls, "call")));
        }
        replay.differences.sort_by(|one, other| one.time.cmp(&other.time));
        self.show(|page| report(page, &replay, &result))?;

        let differences = replay.differences.iter().map(|Difference { subject, was, decision, .. }| {
            format!("{subject}: was {was}, is now {}", verdict_with_reason(decision))
        });
        result.problems.splice(..0, differences);
        results.add(result, started);
        results.replay = Some(replay);
        Ok(())
    }

    fn replay_call(&self, call: &PastCall, project: &Project, problems: &mut Vec<String>) -> anyhow::Result<Decision> {
        // The hooks to try are this project's, wherever the call was made.
        let mut payload = call.payload.clone().with("project_root", project.root.as_path());
        // A host's own name for the event means nothing here. With no name, a tool call is taken as `PreToolUse`.
        payload.remove("hook_event_name");
        payload.remove("event");
        let recorded_host = call.host.as_deref().and_then(agent::host_named);
        let replayed = self.run_trial(&TrialInput { recorded_host, ..TrialInput::new(None, payload) }, |trial| {
            add_remarks(problems, doubts(trial));
            Ok(trial.decision.clone())
        });
        match replayed {
            // A payload that hookrun refuses stops that call, as it would under `fire`. Other failures stop them all.
            Err(error) if error.downcast_ref::<Error>().is_some_and(|error| error.code == ErrorCode::Payload) => {
                let mut decision = Decision::new(Event::PRE_TOOL_USE);
                decision.deny(format!("hookrun refuses the call: {error}"));
                Ok(decision)
            }
            other => other,
        }
    }

    /// It holds one line at a time, since a transcript can be larger than the memory.
    fn for_each_call(
        &self,
        file: Option<&Path>,
        project: &Project,
        past: &mut PastCalls,
        mut visit: impl FnMut(&PastCall) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let paths = match file {
            Some(folder) if folder.is_dir() => files_in(folder)?.into_iter().map(Some).collect(),
            _ => vec![file.map(Path::to_owned)],
        };
        for path in paths {
            let mut lines = PastLines::open(path.as_deref(), self.environment, project)?;
            while let Some(line) = lines.next_line()? {
                match past.in_line(&line, |call| lines.is_of_project(call)) {
                    Ok(calls) => calls.iter().try_for_each(&mut visit)?,
                    Err(why) => lines.skip(&why),
                }
            }
        }
        Ok(())
    }
}

/// Claude Code keeps a folder for each project, with a file for each conversation and subfolders for subagents.
fn files_in(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in ignore::WalkBuilder::new(folder).standard_filters(false).sort_by_file_path(Path::cmp).build() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|ending| ending == "jsonl") && path.is_file() {
            files.push(path);
        }
    }
    Ok(files)
}

fn why_nothing(file: Option<&Path>, without_payload: usize) -> String {
    let why = match file {
        Some(path) if without_payload > 0 => {
            format!("{} has {}, but --log keeps no payloads", path.display(), count(without_payload, "PreToolUse call"))
        }
        Some(path) => format!("{} has no PreToolUse call", path.display()),
        None => "no PreToolUse call is recorded for this project".to_owned(),
    };
    let transcripts = "Or name one of Claude Code's transcripts, which are in ~/.claude/projects.";
    format!("nothing to replay: {why}.\n{HOW_TO_RECORD}\n{transcripts}")
}

/// The problems of `result` are the doubts about the hooks.
fn report(page: &Page, replay: &Replay, result: &CaseResult) -> String {
    let mut sections = Vec::new();
    for Difference { time, subject, payload_cut, was, decision, .. } in &replay.differences {
        let [was, now] = [*was, decision.decision].map(|verdict| paint(verdict_style(verdict), verdict));
        let time = time.as_ref().map_or(String::new(), |time| format!("  {}", paint(FAINT, time)));
        let mut rows = vec![Row::new("call", subject)];
        rows.extend(decision.reason.iter().map(|reason| Row::new("reason", reason)));
        if *payload_cut {
            rows.push(Row::note("a long text in this call was cut when it was recorded, which may be why"));
        }
        sections.push(format!("{was} -> {now}{time}\n{}", page.label_rows(rows)));
    }
    let verdict = match replay.differences.len() {
        0 if result.problems.is_empty() => paint(GOOD, "no decision differs"),
        0 => paint(BAD, "no decision differs, but not every hook judged them"),
        1 => paint(BAD, "1 decision differs"),
        differences => paint(BAD, format!("{differences} decisions differ")),
    };
    sections.extend([page.list("Notices", &result.notes), page.list("Failed", &result.problems)]);
    sections.push(format!("{} replayed: {verdict}\n", count(replay.calls, "call")));
    joined(sections)
}
