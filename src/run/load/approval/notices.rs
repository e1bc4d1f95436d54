//! What a call says about a hook that waits for approval. The model reads these too, so they never invite it to approve.

use std::path::{Path, PathBuf};

use super::LostApproval;
use crate::base::model::text::count;
use crate::base::model::{Code, ErrorCode, Notice, RunCode};
use crate::base::secrets;
use crate::contract::{ConfigFile, Hook, Setting};
use crate::run::load::{Config, Location};

/// Naming more files than this would bury the remedy.
const MOST_FILES_NAMED: usize = 3;

/// The hooks of one call that wait for `trust`. However many they are, the call has one notice of them.
#[derive(Default)]
pub struct AwaitingTrust {
    new: usize,
    changed: usize,
    unrunnable: usize,
    /// The file of the first hook that hookrun cannot run, and the remedy with the cause.
    first_unrunnable: Option<(PathBuf, String)>,
    /// The files to look at, as they are shown.
    files: Vec<String>,
    /// The first one's file, and the command that reviews it.
    first: Option<(PathBuf, String)>,
}

impl AwaitingTrust {
    /// `changed_file` is what [`super::ApprovalState::Changed`] gave.
    pub fn add_hook(&mut self, config: &Config, hook: &Hook, changed_file: Option<&str>) {
        let (start, folder) = (&config.project.start, &hook.source.folder);
        let Some(file) = changed_file else {
            self.new += 1;
            return self.add(config, hook.path(), folder, config.shown_path(hook.path()));
        };
        self.changed += 1;
        // A relative path may have found another script here, and only a review from here would show that one.
        self.add(config, hook.path(), if start.starts_with(folder) { start } else { folder }, file.to_owned());
    }

    pub fn add_lost(&mut self, config: &Config, lost: &LostApproval) {
        self.changed += 1;
        self.add(config, &lost.source, nearest_present(&lost.folder), config.shown_path(&lost.source));
    }

    pub fn add_unrunnable(&mut self, config: &Config, hook: &Hook, why: &str) {
        self.unrunnable += 1;
        if self.first_unrunnable.is_none() {
            let trust = config.trust_command(&config.project.start);
            let remedy = format!("The user must supply what is missing, or run `{trust} --skip`");
            self.first_unrunnable = Some((hook.path().into(), format!("{remedy}. {} cannot run: {why}", hook.place())));
        }
    }

    fn add(&mut self, config: &Config, source: &Path, folder: &Path, shown: String) {
        self.first.get_or_insert_with(|| (source.to_owned(), config.remedy(folder)));
        if self.files.len() <= MOST_FILES_NAMED && !self.files.contains(&shown) {
            self.files.push(shown);
        }
    }

    /// The remedy comes first, since hosts cut a long reason.
    pub fn into_notice(mut self) -> Option<Notice> {
        let Some((source, remedy)) = self.first else {
            let (source, mut message) = self.first_unrunnable?;
            if self.unrunnable > 1 {
                message += &format!(". Nor can {} more", self.unrunnable - 1);
            }
            return Some(Notice::plain(Code::Unsupported, message, &source));
        };
        let mut what = Vec::new();
        if self.new > 0 {
            what.push(format!("{} not approved yet", count(self.new, "hook")));
        }
        if self.changed > 0 {
            what.push(format!("{} changed or removed since the last approval", count(self.changed, "guard")));
        }
        if self.unrunnable > 0 {
            what.push(format!("{} that hookrun cannot run", count(self.unrunnable, "hook")));
        }
        if let Some(one_too_many) = self.files.get_mut(MOST_FILES_NAMED) {
            "…".clone_into(one_too_many);
        }
        let message = format!("The user must run {remedy}: {} ({})", what.join(", and "), self.files.join(", "));
        let code = if self.changed > 0 { RunCode::Changed } else { RunCode::Untrusted };
        Some(Notice::plain(code, message, &source))
    }
}

fn nearest_present(folder: &Path) -> &Path {
    folder.ancestors().find(|above| above.is_dir()).unwrap_or(folder)
}

impl Config<'_> {
    /// `None` unless the project's policy has a fault that the user has not skipped.
    pub fn policy_fault_notice(&self) -> Option<Notice> {
        let fault = self.request.policy.fault.as_ref().filter(|fault| !fault.is_skipped)?;
        let command = self.trust_command(&self.project.root);
        let message = format!("The user must fix the policy, or run `{command} --skip`: {}", fault.message);
        Some(Notice::plain(ErrorCode::Config, message, &self.policy_path()))
    }

    /// `None` when all the keys of the project's policy are in force.
    pub fn unapproved_policy_notice(&self) -> Option<Notice> {
        let keys = &self.request.policy.waiting;
        keys.first()?;
        Some(self.not_in_force_notice(&self.policy_path(), &format!("`{}`", keys.join("`, `")), &self.project.root))
    }

    pub fn lost_notice(&self, lost: &LostApproval) -> Notice {
        let (source, remedy) = (self.shown_path(&lost.source), self.remedy(nearest_present(&lost.folder)));
        let what = format!(
            "{} in {source} was approved, and is now edited, deleted or unreadable",
            secrets::hidden(lost.label)
        );
        Notice::new(RunCode::Changed, format!("{what}. The user must run {remedy}"), &lost.source)
    }

    /// `None` when none of the file's settings waits.
    pub fn unapproved_settings_notice(&self, file: &ConfigFile) -> Option<Notice> {
        let waits = |setting: &&Setting| !setting.applies && self.approvals.of_setting(&file.source, setting).is_none();
        let waiting = file.settings.iter().filter(waits).count();
        if waiting == 0 {
            return None;
        }
        Some(self.not_in_force_notice(&file.source.path, &count(waiting, "setting"), &file.source.folder))
    }

    fn not_in_force_notice(&self, path: &Path, what: &str, folder: &Path) -> Notice {
        let (shown, remedy) = (path.display(), self.remedy(folder));
        let message = format!("{shown}: {what} not approved, and so not in force. The user must run {remedy}");
        Notice::plain(RunCode::Untrusted, message, path)
    }

    /// The command that approves the hooks of a folder, and where to run it.
    pub fn remedy(&self, folder: &Path) -> String {
        format!("`{}` in {}", self.trust_command(folder), folder.display())
    }

    /// The command that approves the hooks of a folder when it is run there.
    pub fn trust_command(&self, folder: &Path) -> String {
        let mut command = String::from("hookrun trust");
        if Location::root_above(folder) != self.project.root {
            command += &format!(" --project {}", quoted(&self.project.root));
        }
        if let Some(profile) = &self.request.profile {
            command += &format!(" --profile {}", quoted(&std::path::absolute(profile).unwrap_or(profile.clone())));
        }
        command
    }
}

/// A path as the user's shell takes it. cmd has only double quotes, and no Windows path contains one.
fn quoted(path: &Path) -> String {
    let path = path.to_string_lossy();
    if cfg!(windows) { format!("\"{path}\"") } else { shell_words::quote(&path).into_owned() }
}
