//! What `trust` shows before it asks. Nothing is shortened: the user approves what is on the screen.

use std::collections::HashSet;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use similar::{ChangeTag, TextDiff};

use crate::base::model::text::count;
use crate::command::shared::page::{DOUBTFUL, FAINT, HEADING, Page, paint, visible, visible_lines};
use crate::run::load::{Change, FileChange, Proposal, Review, Section};
use crate::run::trust::dotenv;

const ADDED: Style = AnsiColor::Green.on_default();
const REMOVED: Style = AnsiColor::Red.on_default();
/// After this a diff is still right, and may be longer than it need be.
const TIME_FOR_A_DIFF: Duration = Duration::from_secs(1);

impl Page {
    /// What is new, changed or deleted in the folders that are being approved.
    pub fn proposals(&self, review: &Review) -> String {
        let waiting: Vec<&Proposal> = review.here.proposals.iter().filter(|proposal| proposal.is_offered()).collect();
        let mut shown_diffs = HashSet::new();
        let mut sections = Vec::new();
        for of_one_file in waiting.chunk_by(|left, right| left.source == right.source) {
            let mut body = String::new();
            for proposal in of_one_file {
                body += &self.proposal(proposal, &mut shown_diffs);
            }
            let Proposal { source, approval, .. } = of_one_file[0];
            sections.push(self.section(&format!("{} ({})", self.path(source), approval.dialect), body));
        }
        let deleted = review.here.deleted.iter().map(|deleted| {
            (DOUBTFUL, "gone".to_owned(), format!("{} in {}", visible(&deleted.label()), self.path(&deleted.source)))
        });
        sections.push(self.section("Approved before, and now edited or deleted", self.labelled(deleted)));
        let unrunnable = review.unrunnable.iter().map(|hook| (DOUBTFUL, self.path(&hook.source), visible(&hook.text)));
        let title = "Cannot run. A tool call that one of these matches will ask";
        sections.push(self.section(title, self.labelled(unrunnable)));
        sections.push(self.section("Notices", self.notices(&review.notices)));
        sections.retain(|section| !section.is_empty());
        sections.into_iter().map(|section| section + "\n").collect()
    }

    /// Names the files in other folders that have something to approve.
    pub fn waiting_elsewhere(&self, review: &Review) -> String {
        let Section { proposals, deleted, .. } = &review.elsewhere;
        let waiting = proposals.iter().filter(|proposal| proposal.waits()).map(|proposal| &proposal.source);
        let mut sources: Vec<_> = waiting.chain(deleted.iter().map(|deleted| &deleted.source)).collect();
        if sources.is_empty() {
            return String::new();
        }
        sources.sort();
        let mut text = format!("\n{}\n", paint(HEADING, "Waiting in other folders"));
        for of_one_file in sources.chunk_by(|left, right| left == right) {
            text += &format!("  {}: {} to review\n", self.path(of_one_file[0]), count(of_one_file.len(), "change"));
        }
        text + &format!("Run `{} --all` to review these too.\n", visible(&review.command))
    }

    /// `shown_diffs` has the files whose diff is above, since several hooks may cover one script.
    fn proposal<'p>(&self, proposal: &'p Proposal, shown_diffs: &mut HashSet<[&'p str; 3]>) -> String {
        let mut lines = proposal.description.clone();
        let files: Vec<&str> = proposal.present_files().collect();
        if !files.is_empty() {
            lines.push(format!("with the present contents of {}", files.join(", ")));
        }
        lines.extend(proposal.not_followed.iter().map(|what| format!("could not follow {what}")));
        lines.extend(proposal.not_covered.iter().map(|what| format!("does not cover {what}")));
        let text = lines.iter().map(|line| visible(line)).collect::<Vec<_>>().join("\n  ");

        self.labelled([(DOUBTFUL, change_word(proposal).to_owned(), text)]) + &differences(proposal, shown_diffs)
    }
}

pub fn change_word(proposal: &Proposal) -> &'static str {
    match proposal.change {
        Change::Edited { .. } => "changed",
        Change::Skipped => "skipped",
        Change::New | Change::None => "new",
    }
}

/// How an edited hook differs from its approval.
pub fn differences<'p>(proposal: &'p Proposal, shown_diffs: &mut HashSet<[&'p str; 3]>) -> String {
    let Change::Edited { old_description, files } = &proposal.change else { return String::new() };
    let mut shown = match old_description {
        Some(old) if *old != proposal.description => {
            diff(&proposal.approval.source, &as_text(old), &as_text(&proposal.description))
        }
        Some(_) if files.is_empty() => {
            remark("What changed is the file's `env`, or a secret that is not shown. Look in the file.")
        }
        None if files.is_empty() => remark("The store does not have the approved text to compare with."),
        _ => String::new(),
    };
    for file in files {
        if shown_diffs.insert([&file.name, &file.old.hash, &file.new.hash]) {
            shown += &file_change(file);
        }
    }
    shown
}

fn as_text(description: &[String]) -> String {
    description.iter().map(|line| visible(line) + "\n").collect()
}

fn remark(text: &str) -> String {
    format!("  {}\n", visible(text))
}

fn file_change(FileChange { name, old, new }: &FileChange) -> String {
    let mut text = String::new();
    if new.is_absent() {
        text += &remark(&format!("{name} is gone, or cannot be read."));
    } else if !old.is_absent() && old.is_executable() != new.is_executable() {
        text += &remark(&format!("{name} is {} executable.", if new.is_executable() { "now" } else { "no longer" }));
    }
    if old.has_same_bytes(new) {
        return text;
    }
    text + &match (&old.text, &new.text) {
        (Some(old), Some(new)) if old != new => diff(name, old, new),
        (Some(_), Some(_)) if new.is_absent() => String::new(),
        (Some(_), Some(_)) => remark(&format!("{name} has changed, in a part that is not shown or is not text.")),
        (None, Some(_)) => remark(&format!("{name} has changed. The store does not have its approved text.")),
        (_, None) => remark(&format!("{name} has changed. It is too large to show, or is not text.")),
    }
}

/// A unified diff, at the left margin as other tools print it.
fn diff(name: &str, old: &str, new: &str) -> String {
    let name = visible(name);
    let mut text = paint(FAINT, format!("--- {name} (approved)")) + "\n" + &paint(FAINT, format!("+++ {name}")) + "\n";
    let lines = TextDiff::configure().timeout(TIME_FOR_A_DIFF).diff_lines(old, new);
    for hunk in lines.unified_diff().iter_hunks() {
        text += &(paint(FAINT, hunk.header()) + "\n");
        for change in hunk.iter_changes() {
            let style = match change.tag() {
                ChangeTag::Insert => ADDED,
                ChangeTag::Delete => REMOVED,
                ChangeTag::Equal => Style::new(),
            };
            let line = change.value().strip_suffix('\n').unwrap_or(change.value());
            text += &(paint(style, format!("{}{}", change.tag(), visible_lines(&dotenv::shown_line(line)))) + "\n");
        }
    }
    text
}
