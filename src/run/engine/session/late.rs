//! The answers of hooks that nobody waited for, handed to the first call after they end.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::Session;
use crate::agent;
use crate::base::document::MAX_BYTES;
use crate::base::files::{is_absence, read_regular, replace_file};
use crate::base::model::{Decision, Notice, Outcome, RunCode, Verdict};
use crate::contract::{Call, EventSpec, Hook, Run};
use crate::process::{Reading, read_outcome};
use crate::run::engine::exports::move_lines;

const NOTE: &str = "hook";
const OUTCOME: &str = "outcome";

/// The files of one run, which differ only in their ending.
pub struct RunFiles(PathBuf);

impl RunFiles {
    pub fn exports(&self) -> PathBuf {
        self.0.with_extension("sh")
    }

    /// It appears when a run that was left running ends.
    pub fn outcome(&self) -> PathBuf {
        self.0.with_extension(OUTCOME)
    }

    fn note(&self) -> PathBuf {
        self.0.with_extension(NOTE)
    }
}

/// Which hook a run that was left running belongs to.
#[derive(Serialize, Deserialize)]
struct Note {
    dialect: String,
    event: String,
    label: String,
    source: String,
}

impl Session {
    pub(super) fn runs_folder(&self) -> PathBuf {
        self.folder.join("runs")
    }

    /// The names sort in the order that the runs started.
    pub(in crate::run::engine) fn files_for_run(&self) -> RunFiles {
        let name = format!("{:020}-{}", jiff::Timestamp::now().as_nanosecond(), Call::new_id());
        RunFiles(self.runs_folder().join(name))
    }

    pub(in crate::run::engine) fn await_late_answer(&self, files: &RunFiles, hook: &Hook, event: &EventSpec) {
        let note = Note {
            dialect: hook.dialect().name.into(),
            event: event.name.into(),
            label: hook.label(),
            source: hook.path().display().to_string(),
        };
        self.attempt(replace_file(&files.note(), &crate::base::json::line(&note)));
    }

    pub(super) fn collect_late_answers(&self, decision: &mut Decision) -> io::Result<()> {
        let mut ended = Vec::new();
        for entry in fs::read_dir(self.runs_folder())? {
            let path = entry?.path();
            if path.extension().is_some_and(|ending| ending == OUTCOME) {
                ended.push(path);
            }
        }
        ended.sort();
        for files in ended.into_iter().map(RunFiles) {
            match self.collect_late_answer(&files, decision) {
                // Another call has taken it, or the call that started it has yet to write its note.
                Err(error) if is_absence(&error) => {}
                result => _ = self.attempt(result),
            }
        }
        Ok(())
    }

    fn collect_late_answer(&self, files: &RunFiles, decision: &mut Decision) -> io::Result<()> {
        let (note, _) = read_regular(&files.note(), MAX_BYTES)?.ok_or(io::ErrorKind::NotFound)?;
        // Of several calls at once, only one can remove the note, and that one hands the answer on.
        fs::remove_file(files.note())?;
        let outcome = read_outcome(&files.outcome());
        fs::remove_file(files.outcome())?;
        add_answer(&serde_json::from_slice(&note)?, outcome?, decision);
        move_lines(&files.exports(), &self.env_file())
    }
}

/// The call that the hook was for is over, so only its texts count.
fn add_answer(note: &Note, mut outcome: Outcome, decision: &mut Decision) {
    let Some(dialect) = agent::dialect_named(&note.dialect) else { return };
    let Some(event) = dialect.event_named(&note.event) else { return };
    let stdout = &mut outcome.stdout.bytes;
    if let Reading::DetachWhen(asks_to_detach) = dialect.streams.stdout
        && asks_to_detach(stdout)
    {
        // The first line only asked not to be waited for.
        let rest = stdout.trim_ascii_start().splitn(2, |byte| *byte == b'\n').nth(1);
        *stdout = rest.unwrap_or_default().to_vec();
    }
    let answer = dialect.answer_for(&Run::plain(event, &outcome, ""));
    decision.context.extend(answer.context);
    decision.context.extend(answer.feedback);
    decision.messages.extend(answer.message);
    let notice = |code, what: &str| Notice::new(code, format!("{} {what}", note.label), Path::new(&note.source));
    if let Some(fault) = answer.fault {
        decision.notices.push(notice(fault.code, &fault.what));
    } else if answer.verdict == Verdict::Deny {
        let reason = answer.reason.map(|reason| format!(": {reason}")).unwrap_or_default();
        let what = format!("refused an earlier call, which went ahead because the hook is async{reason}");
        decision.notices.push(notice(RunCode::BadOutput, &what));
    }
}
