//! What a call says about a hook that waits for approval. The model reads these too, so they never invite it to approve.

use std::path::Path;

use super::LostApproval;
use crate::base::model::text::count;
use crate::base::model::{Notice, RunCode};
use crate::contract::{ConfigFile, Hook, Trust};
use crate::run::load::{Config, Location};

impl Config<'_> {
    /// Why a hook was skipped. `changed_file` is what [`super::ApprovalState::Changed`] gave.
    pub fn unapproved_notice(&self, hook: &Hook, changed_file: Option<&str>) -> Notice {
        let label = hook.label();
        let folder = &hook.source.folder;
        let Some(file) = changed_file else {
            let why = match hook.source.trust {
                Trust::Withheld => "the project's setting for its plugin is not approved",
                _ => "it is not approved",
            };
            let message = format!("{label} was skipped: {why}. {}", self.advice(folder));
            return Notice::new(RunCode::Untrusted, message, hook.path());
        };
        // A relative path may have found another script here, and only a review from here would show that one.
        let start = &self.project.start;
        let advice = self.advice_on_change(if start.starts_with(folder) { start } else { folder });
        let message = format!("{label} was skipped: {file} has changed since it was approved. {advice}");
        Notice::new(RunCode::Changed, message, hook.path())
    }

    pub fn lost_notice(&self, lost: &LostApproval) -> Notice {
        let advice =
            self.advice_on_change(lost.folder.ancestors().find(|above| above.is_dir()).unwrap_or(&lost.folder));
        let source = self.shown_path(&lost.source);
        let message =
            format!("{} in {source} was approved, and is now edited, deleted or unreadable. {advice}", lost.label);
        Notice::new(RunCode::Changed, message, &lost.source)
    }

    /// `None` when all the file's settings are in force.
    pub fn unapproved_settings_notice(&self, file: &ConfigFile) -> Option<Notice> {
        let waiting = file.settings.iter().filter(|setting| !setting.applies).count();
        if waiting == 0 {
            return None;
        }
        let path = &file.source.path;
        let settings = count(waiting, "setting");
        let advice = self.advice(&file.source.folder);
        let message = format!("{}: {settings} not approved, and so not in force. {advice}", path.display());
        Some(Notice::new(RunCode::Untrusted, message, path))
    }

    fn advice(&self, folder: &Path) -> String {
        format!("To the user: review it in your own terminal, with {}", self.remedy(folder))
    }

    fn advice_on_change(&self, folder: &Path) -> String {
        format!("Only the user may approve the change. {}", self.advice(folder))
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
