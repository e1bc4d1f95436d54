//! The skills that a conversation has invoked, and their `once` hooks that have had their run.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Session;
use crate::agent;
use crate::base::files::{append_line, read_regular};
use crate::base::json;
use crate::base::json::Object;
use crate::base::model::Event;
use crate::contract::{Active, Call, Hook, Owner};

#[derive(Default)]
pub struct Skills {
    invoked: Vec<String>,
    /// By `once_key`.
    pub spent_hooks: HashSet<String>,
}

impl Skills {
    pub fn active(&self, call: &Call) -> Active {
        Active::of(call.event, &call.fields, &self.invoked)
    }
}

/// One line of the file.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum SkillLine {
    Invoked(String),
    Spent { skill: String, hook: String },
}

/// Tells a `once` hook from all others.
pub fn once_key(hook: &Hook) -> String {
    format!("{}:{}", hook.path().display(), hook.span.start)
}

impl Session {
    fn skills_file(&self) -> PathBuf {
        self.folder.join("skills.jsonl")
    }

    /// The subagent and the skills whose hooks `call` needs. A file that cannot be read is reported when the call is made.
    pub fn active(&self, call: &Call) -> Active {
        let mut skills = self.skills().unwrap_or_default();
        skills.invoked.extend(invoked_skill(call));
        skills.active(call)
    }

    /// Like `active`, without a skill that this very call invokes.
    pub fn active_before(&self, event: Event, payload: &Object) -> Active {
        Active::of(event, payload, &self.skills().unwrap_or_default().invoked)
    }

    pub(super) fn skills(&self) -> io::Result<Skills> {
        let Some((bytes, _)) = read_regular(&self.skills_file(), u64::MAX - 1)? else { return Ok(Skills::default()) };
        let mut invoked = HashSet::new();
        let mut spent_by_skill: HashMap<String, Vec<String>> = HashMap::new();
        // A line that a kill has torn costs only itself.
        for entry in bytes.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()) {
            match entry {
                // Invoking a skill again gives its `once` hooks another run.
                SkillLine::Invoked(skill) => {
                    spent_by_skill.remove(&skill);
                    invoked.insert(skill);
                }
                SkillLine::Spent { skill, hook } => spent_by_skill.entry(skill).or_default().push(hook),
            }
        }
        let spent_hooks = spent_by_skill.into_values().flatten().collect();
        Ok(Skills { invoked: invoked.into_iter().collect(), spent_hooks })
    }

    pub(super) fn record_invoked_skill(&self, call: &Call) -> io::Result<()> {
        invoked_skill(call).map_or(Ok(()), |skill| self.append(&SkillLine::Invoked(skill)))
    }

    pub(in crate::run::engine) fn spend(&self, hooks: &[&Hook]) {
        for hook in hooks {
            if let Some(Owner::Skill(skill)) = &hook.source.owner {
                self.attempt(self.append(&SkillLine::Spent { skill: skill.clone(), hook: once_key(hook) }));
            }
        }
    }

    fn append(&self, entry: &SkillLine) -> io::Result<()> {
        append_line(&self.skills_file(), json::line(entry).as_bytes()).map(drop)
    }
}

/// A profile may give the tool that invokes a skill another name and other keys.
fn invoked_skill(call: &Call) -> Option<String> {
    let Some(tool) = &call.tool else { return agent::invoked_skill(call) };
    if tool.kind().is_some() {
        return None;
    }
    let part = tool.parts(&agent::FALLBACK.tools).pop()?;
    let fields = call.fields.clone().with("tool_name", part.name).with("tool_input", part.input);
    agent::invoked_skill(&Call::new(call.event, fields, None))
}
