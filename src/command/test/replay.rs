//! `test --replay`: past tool calls, put to today's hooks.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::bail;

use super::suite::{CaseResult, Difference, Replay, Results};
use super::trial::Input;
use super::{Tester, suite};
use crate::agent;
use crate::base::model::text::count;
use crate::base::model::{Decision, Error, ErrorCode, Event, Project, Verdict, milliseconds};
use crate::command::log::{HOW_TO_RECORD, PastLines, next_line};
use crate::run::history::{PastCall, PastCalls};

/// Of the distinct doubts, and of the distinct notices.
const MOST_REMARKS: usize = 20;

/// What came of one past call.
struct Replayed {
    decision: Decision,
    doubts: Vec<String>,
}

impl Tester<'_> {
    pub(super) fn replay(&self, file: Option<&Path>, results: &mut Results) -> anyhow::Result<()> {
        let started = Instant::now();
        let project = self.options.sources.project()?;
        let mut past = PastCalls::default();
        let mut replay = Replay { calls: 0, differences: Vec::new() };
        let mut doubts = Vec::new();
        let mut notes = Vec::new();
        let mut cut_calls = 0;
        self.for_each_call(file, &project, &mut past, |call| {
            replay.calls += 1;
            let replayed = with_progress(replay.calls, || self.replay_call(call, &project))?;
            cut_calls += usize::from(call.payload_cut);
            add_remarks(&mut doubts, replayed.doubts);
            add_remarks(&mut notes, replayed.decision.notices.iter().map(|notice| notice.message.clone()));
            if replayed.decision.decision != call.decision {
                replay.differences.push(Difference::new(call, replayed.decision));
            }
            Ok(())
        })?;
        // A replay of nothing would pass.
        if replay.calls == 0 {
            bail!(ErrorCode::Payload.because(why_nothing(file, past.without_payload)));
        }
        if past.without_payload > 0 {
            notes.push(format!("Left out, for lack of a recorded payload: {}", count(past.without_payload, "call")));
        }
        if cut_calls > 0 {
            notes.push(format!("Judged only in part, since the history cut a long text: {}", count(cut_calls, "call")));
        }
        replay.differences.sort_by(|one, other| one.time.cmp(&other.time));
        for difference in &replay.differences {
            self.show(|page| page.difference(difference))?;
        }
        self.show(|page| page.replay_summary(&replay, &doubts, &notes))?;

        results.add(CaseResult {
            name: "replay".to_owned(),
            problems: replay.differences.iter().map(Difference::as_problem).chain(doubts).collect(),
            notes,
            duration_ms: milliseconds(started.elapsed()),
            ..CaseResult::default()
        });
        results.replay = Some(replay);
        Ok(())
    }

    fn replay_call(&self, call: &PastCall, project: &Project) -> anyhow::Result<Replayed> {
        // The hooks to try are this project's, wherever the call was made.
        let mut payload = call.payload.clone().with("project_root", project.root.as_path());
        // A host's own name for the event means nothing here. With no name, a tool call is taken as `PreToolUse`.
        payload.remove("hook_event_name");
        payload.remove("event");
        let recorded_host = call.host.as_deref().and_then(agent::host_named);
        let input = Input { event_name: None, payload, recorded_host };
        let replayed = self
            .run_trial(&input, |trial| Ok(Replayed { decision: trial.decision.clone(), doubts: suite::doubts(trial) }));
        let error = match replayed {
            Ok(replayed) => return Ok(replayed),
            Err(error) => error,
        };
        // A payload that hookrun refuses stops that call, as it would under `fire`. Any other failure stops them all.
        if error.downcast_ref::<Error>().is_none_or(|error| error.code != ErrorCode::Payload) {
            return Err(error);
        }
        let reason = Some(format!("hookrun refuses the call: {error}"));
        let decision = Decision { decision: Verdict::Deny, reason, ..Decision::new(Event::PRE_TOOL_USE) };
        Ok(Replayed { decision, doubts: Vec::new() })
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
            let mut source = PastLines::open(path.as_deref(), self.environment, project)?;
            for mut lines in source.files {
                while let Some(line) = next_line(&mut lines)? {
                    match past.in_line(&line.text, |call| source.project.includes(call.project.as_deref())) {
                        Ok(calls) => calls.iter().try_for_each(&mut visit)?,
                        Err(why) => source.warnings.skip(&line, &why),
                    }
                }
            }
            source.warnings.finish();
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
        Some(path) => format!("{} holds no PreToolUse call", path.display()),
        None => "no PreToolUse call is recorded for this project".to_owned(),
    };
    format!(
        "nothing to replay: {why}.\n{HOW_TO_RECORD}\nOr name one of Claude Code's transcripts, which are in ~/.claude/projects."
    )
}

/// A broken hook says the same of every call, so each remark is kept once.
fn add_remarks(remarks: &mut Vec<String>, more: impl IntoIterator<Item = String>) {
    for remark in more {
        if remarks.len() < MOST_REMARKS && !remarks.contains(&remark) {
            remarks.push(remark);
        }
    }
}

/// Shows a call's number on stderr while `replay` works on it, if that is a terminal.
fn with_progress<T>(number: usize, replay: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return replay();
    }
    let text = format!("Replaying call {number}");
    _ = write!(io::stderr(), "{text}\r");
    let replayed = replay();
    _ = write!(io::stderr(), "{}\r", " ".repeat(text.len()));
    replayed
}
