//! The session that hookrun keeps by itself inside a host.
//!
//! Claude Code's hooks read a transcript in Claude Code's form, which no other host writes, and a skill's hooks run
//! only once the skill has been invoked. Nothing is kept where no such hook exists.

use std::path::Path;
use std::time::Duration;

use super::HostCall;
use super::own_files::with_every_hook;
use crate::agent;
use crate::base::model::Event;
use crate::contract::ConfigFile;
use crate::contract::host::Host;
use crate::run::engine::Session;
use crate::run::load::{Config, LoadScope, Request};

/// Some hosts never say that a session has ended.
const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// Whether hookrun learns which skills are invoked in a host, and so runs their hooks there.
pub fn sees_skills(host: &Host, request: &Request) -> bool {
    request.policy.choices.transcript != Some(false)
        && host.tools.tools.iter().any(|tool| tool.same_as == Some("Skill"))
}

impl HostCall {
    /// Where this conversation's session is, if one may be kept. It need not exist.
    pub fn session(&self, request: &Request) -> Option<Session> {
        let host = self.recipient.host;
        if host.dialect == Some(agent::FALLBACK)
            || request.policy.choices.transcript == Some(false)
            || self.particulars.is_skipped
        {
            return None;
        }
        let id = self.payload.text("session_id").filter(|id| !id.is_empty())?;
        Some(Session::for_host(&request.environment.state_folder()?.join("sessions"), host.name, &id))
    }

    /// Whether the session has begun, or begins with this call.
    pub fn needs(&self, session: &Session, config: &Config) -> bool {
        if config.request().scope == LoadScope::Nothing {
            return false;
        }
        if session.exists() {
            return true;
        }
        // A file that is loaded for one event keeps its first hook, and drops those of other events.
        let has_work = |file: &ConfigFile| file.hooks.iter().any(|hook| hook.can_run() && !hook.is_registration());
        let has_hooks = |file: &ConfigFile| {
            has_work(file)
                || (!file.hooks.is_empty()
                    && !file.is_off
                    && with_every_hook(file, config).as_ref().is_some_and(has_work))
        };
        let mut claudes = config.selected().filter(|loaded| loaded.dialect == agent::FALLBACK);
        let begins = claudes.any(|loaded| loaded.files.iter().any(has_hooks))
            || (self.invokes_skill() && config.has_skill_hooks());
        if begins && let Some(all_sessions) = session.folder.parent() {
            remove_old(all_sessions);
        }
        begins
    }

    fn invokes_skill(&self) -> bool {
        let name = self.payload.text("tool_name").unwrap_or_default();
        let tool = self.recipient.host.tools.by_name_or_alias(&name);
        self.event == Event::POST_TOOL_USE && tool.is_some_and(|tool| tool.same_as == Some("Skill"))
    }
}

/// What cannot be removed now is tried again when the next session begins.
fn remove_old(all_sessions: &Path) {
    for entry in all_sessions.read_dir().into_iter().flatten().flatten() {
        let session = Session::at(&entry.path());
        if session.age().is_some_and(|age| age > KEPT_FOR) {
            session.remove();
        }
    }
}
