//! The variables that hooks hand to the agent's later shell commands.
//!
//! Each hook writes to a file of its own, since one that writes with `>` would otherwise erase the others' lines.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;

use super::Session;
use crate::agent;
use crate::base::files::{append_line, create_private_folder, read_regular, unless_absent};
use crate::base::model::Environment;
use crate::contract::Hook;
use crate::process::Job;
use crate::shell::Script;

const MAX_BYTES: u64 = 1 << 20;

pub struct Exports {
    /// The script that the caller sources: the session's, else the one that its environment names.
    script: Option<PathBuf>,
    /// Holds the hooks' own files when there is no session.
    scratch: OnceCell<Option<TempDir>>,
}

impl Exports {
    pub fn new(session: Option<&Session>, environment: &Environment) -> Self {
        let callers_own = || environment.path(agent::FALLBACK.exports_variable()?).map(Path::to_owned);
        Self { script: session.map(Session::env_file).or_else(callers_own), scratch: OnceCell::new() }
    }

    /// The file for one run without a session. `None` leaves the hook with the caller's own variable, as for an async
    /// hook, which hookrun does not outlive.
    pub fn scratch_file(&self, hook: &Hook, run_number: usize) -> Option<PathBuf> {
        if self.script.is_none() || hook.is_async {
            return None;
        }
        let scratch = self.scratch.get_or_init(|| TempDir::with_prefix("hookrun-").ok()).as_ref()?;
        // Hooks export tokens, and everyone may look into the temporary folder.
        let folder = scratch.path().join("exports");
        create_private_folder(&folder).ok()?;
        Some(folder.join(format!("{}-{run_number}.sh", hook.dialect().name)))
    }

    /// Moves what a hook wrote to the end of the caller's script.
    pub fn collect(&self, file: &Path) -> io::Result<()> {
        self.script.as_ref().map_or(Ok(()), |script| move_lines(file, script))
    }
}

pub fn give_exports_file(job: &mut Job, variable: &str, file: &Path) {
    job.environment.set(variable, file);
    // Only a file that exists can be made writable in the sandbox. Without it, the hook reports the failure.
    if let Some(sandbox) = &mut job.sandbox
        && fs::write(file, "").is_ok()
    {
        sandbox.writable.push(file.to_owned());
    }
}

pub fn move_lines(file: &Path, script: &Path) -> io::Result<()> {
    let Some((mut lines, _)) = read_regular(file, MAX_BYTES)? else { return Ok(()) };
    unless_absent(fs::remove_file(file))?;
    if lines.trim_ascii().is_empty() {
        return Ok(());
    }
    // One open quote, as a full disk or a timeout leaves, would swallow every later export.
    if Script::parse(&String::from_utf8_lossy(&lines)).is_err() {
        return Err(io::Error::other("the exports are cut short, or have a syntax error"));
    }
    if !lines.ends_with(b"\n") {
        lines.push(b'\n');
    }
    append_line(script, &lines).map(drop)
}
