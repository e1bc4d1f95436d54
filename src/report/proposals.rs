//! What `trust` shows before it asks. Nothing is shortened: the user approves what is on the screen.

use super::page::{DOUBTFUL, FAINT, Page, visible};
use crate::contract::{Field, Hook, Setting, SettingKind};
use crate::load::{Config, Proposal, Subject};
use crate::trust::Approval;

impl Page {
    pub fn proposals(&self, config: &Config, proposals: &[Proposal], missing_approvals: &[&Approval]) -> String {
        let mut sections = Vec::new();
        for file in proposals.chunk_by(|left, right| left.approval.source == right.approval.source) {
            let Approval { source, dialect, .. } = &file[0].approval;
            let title = format!("{} ({dialect})", self.path(config.project.root.join(source)));
            sections.push(self.section(&title, self.labelled(file.iter().map(row))));
        }
        let gone = missing_approvals
            .iter()
            .map(|old| (DOUBTFUL, "gone".into(), visible(&format!("{} in {}", old.label, old.source))));
        sections.push(self.section("Approved before, and now edited or deleted", self.labelled(gone)));
        sections.push(self.section("Notices", self.notices(&config.notices())));
        sections.into_iter().filter(|section| !section.is_empty()).map(|section| section + "\n").collect()
    }
}

fn row(proposal: &Proposal) -> (anstyle::Style, String, String) {
    let mut lines = match proposal.subject {
        Subject::Hook(hook) => hook_lines(hook),
        Subject::Setting(setting) => vec![setting_line(setting)],
    };
    let files: Vec<&str> = proposal.approval.files.keys().map(String::as_str).collect();
    lines.extend((!files.is_empty()).then(|| format!("  with the present contents of {}", files.join(", "))));
    let (style, state) = match (proposal.is_approved, proposal.is_edited) {
        (true, _) => (FAINT, "approved"),
        (_, true) => (DOUBTFUL, "changed"),
        _ => (DOUBTFUL, "new"),
    };
    (style, state.into(), lines.iter().map(|line| visible(line)).collect::<Vec<_>>().join("\n"))
}

fn hook_lines(hook: &Hook) -> Vec<String> {
    let matcher = hook.selector.text.as_ref().map(|text| format!(" on {text}")).unwrap_or_default();
    let condition = hook.field(Field::Condition).map(|rule| format!(" if {rule}")).unwrap_or_default();
    let mut lines = vec![format!("{}{matcher}{condition}: {}", hook.event.name, hook.handler.describe())];
    lines.extend(hook.is_async.then(|| "  in the background, where it can block nothing".into()));
    lines.extend(hook.field(Field::Cwd).map(|folder| format!("  in {folder}")));
    lines.extend(
        hook.command().iter().flat_map(|command| &command.env).map(|(name, value)| format!("  with {name}={value}")),
    );
    lines
}

fn setting_line(Setting { group, name, value, .. }: &Setting) -> String {
    match group {
        SettingKind::Env => format!("for every hook, yours too: {name}={value}"),
        SettingKind::Plugin => format!("plugin {name} = {value}"),
        SettingKind::Switch => format!("{name} = {value}"),
        SettingKind::Item => format!("{name} has {value}"),
    }
}
