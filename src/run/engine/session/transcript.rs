//! The conversation so far, in the form that hooks read through `transcript_path`.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::{Session, short_hash};
use crate::agent;
use crate::base::files::{append_line, create_private_folder, open_for_append, open_regular};
use crate::base::json::{Json, Object};
use crate::base::model::{Decision, Event, Project, Verdict};
use crate::contract::Call;

/// Each line ends with its own identifier, so that the next line finds its parent without reading the file.
const BEFORE_ID: &str = ",\"uuid\":\"";
const AFTER_ID: &str = "\"}\n";
const ID_LENGTH: usize = 36;

impl Session {
    /// Some hooks recognise the agent by this folder's name in the transcript's path.
    fn transcripts_folder(&self) -> PathBuf {
        self.folder.join(agent::FALLBACK.folders[0])
    }

    pub(super) fn main_transcript(&self) -> PathBuf {
        self.transcripts_folder().join("transcript.jsonl")
    }

    /// A subagent has a transcript of its own.
    fn transcript_of(&self, call: &Call) -> PathBuf {
        match call.fields.given("agent_id") {
            Some(id) => self.transcripts_folder().join(format!("agent-{}.jsonl", short_hash(&id.to_text()))),
            None => self.main_transcript(),
        }
    }

    pub(super) fn create_transcript(&self) -> io::Result<()> {
        create_private_folder(&self.transcripts_folder())?;
        open_for_append(&self.main_transcript()).map(drop)
    }

    /// The model has spoken before the hooks run: they find its tool call or its last message in the transcript.
    pub(super) fn record_before_hooks(&self, call: &mut Call, project: &Project) -> io::Result<()> {
        let mut paths = Object::default().with("transcript_path", self.main_transcript().as_path());
        if call.event == Event::SUBAGENT_STOP {
            paths.set("agent_transcript_path", self.transcript_of(call).as_path());
        }
        for (key, path) in paths.iter() {
            if call.text(key).is_empty() {
                call.fields.set(key, path.clone());
            }
        }
        if self.is_hosts {
            call.fields_for = Some((agent::FALLBACK, paths));
        }
        if call.event.is_after_tool() && call.fields.given("tool_use_id").is_none() {
            self.recall_tool_use_id(call)?;
        }
        if call.event == Event::PRE_TOOL_USE || call.event.is_stop() { self.append_turn(call, project) } else { Ok(()) }
    }

    /// A prompt and a result are recorded as the model gets them: not if blocked, and after any redaction.
    pub(super) fn record_after_hooks(&self, call: &Call, project: &Project, decision: &Decision) -> io::Result<()> {
        let is_denied = decision.decision == Verdict::Deny;
        let mut call = call.clone();
        if call.event == Event::PRE_TOOL_USE && is_denied {
            call.event = Event::POST_TOOL_USE_FAILURE;
            call.result = decision.reason.clone().map(Json::from);
        } else if call.event == Event::PRE_TOOL_USE {
            return self.remember_tool_use_id(&call, decision);
        } else if call.event.is_after_tool() {
            call.result = decision.updated_result.clone().or(call.result);
        } else if call.event != Event::USER_PROMPT_SUBMIT || is_denied {
            return Ok(());
        }
        self.append_turn(&call, project)
    }

    fn append_turn(&self, call: &Call, project: &Project) -> io::Result<()> {
        let Some(line) = agent::transcript_line(call, &project.start) else { return Ok(()) };
        let path = self.transcript_of(call);
        let parent = last_id(&path).map_or_else(Json::null, Json::from);
        let line = Object::default().with("parentUuid", parent).filled_from(&line).with("uuid", Call::new_id());
        append_line(&path, format!("{}\n", Json::from(line)).as_bytes()).map(drop)
    }
}

fn last_id(transcript: &Path) -> Option<String> {
    let mut tail = [0; BEFORE_ID.len() + ID_LENGTH + AFTER_ID.len()];
    let (mut file, _) = open_regular(transcript).ok()?;
    file.seek(SeekFrom::End(-(tail.len() as i64))).ok()?;
    file.read_exact(&mut tail).ok()?;
    Some(str::from_utf8(&tail).ok()?.strip_prefix(BEFORE_ID)?.strip_suffix(AFTER_ID)?.to_owned())
}
