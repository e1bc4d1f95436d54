//! `list` for people.

use std::path::Path;

use anstyle::Style;

use super::listing::{ListedHook, Listing};
use super::page::{DOUBTFUL, FAINT, GOOD, HEADING, Page, paint, visible};
use crate::contract::FileStatus;
use crate::engine::plan::Query;
use crate::model::Status;
use crate::model::text::{count, shorten};

const LONGEST_COMMAND: usize = 160;

impl Page {
    pub fn listing(&self, listing: &Listing, query: Query) -> String {
        let call = match (query.event, query.tool.map(|tool| visible(&tool.name))) {
            (Some(event), Some(tool)) => format!(" for {event} on {tool}"),
            (Some(event), None) => format!(" for {event}"),
            (None, Some(tool)) => format!(" for {tool}"),
            (None, None) => String::new(),
        };
        let project = self.folder(Path::new(&listing.project));
        let active = listing.hooks.iter().filter(|hook| hook.status == Status::Active).count();
        let mut sections = match listing.hooks.len() {
            0 => vec![format!("No hooks{call} in {project}.\n"), self.section("Looked in", self.sources(listing))],
            all => vec![
                format!("{}{call} in {project}, {active} active\n", count(all, "hook")),
                self.hooks(&listing.hooks),
            ],
        };
        let tools =
            listing.plugin_tools.iter().map(|tool| (Style::new(), tool.name.clone(), visible(&tool.description)));
        sections.push(self.section("Why not", self.reasons(&listing.hooks)));
        sections.push(self.section("Plugin tools", self.labelled(tools)));
        sections.push(self.section("Notices", self.notices(&listing.notices)));
        sections.retain(|section| !section.is_empty());
        sections.join("\n")
    }

    pub(super) fn section(&self, title: &str, body: String) -> String {
        if body.is_empty() { body } else { format!("{}\n{body}", paint(HEADING, title)) }
    }

    /// One table for all, so that the columns line up, with a heading before each file's rows.
    fn hooks(&self, hooks: &[ListedHook]) -> String {
        let cells = |hook: &ListedHook| {
            let matcher = visible(hook.matcher.as_deref().filter(|text| !text.is_empty()).unwrap_or("*"));
            let command = visible(&shorten(&hook.command, LONGEST_COMMAND));
            vec![hook.status.to_string(), hook.line.to_string(), hook.native_event.into(), matcher, command]
        };
        let titles = ["STATUS", "LINE", "EVENT", "MATCHER", "COMMAND"].map(String::from).to_vec();
        let mut rows =
            self.rows(&[titles].into_iter().chain(hooks.iter().map(cells)).collect::<Vec<_>>(), 3).into_iter();
        let mut text = paint(FAINT, rows.next().unwrap_or_default().join("\n")) + "\n";
        for file in hooks.chunk_by(|left, right| (left.dialect, &left.source) == (right.dialect, &right.source)) {
            let ListedHook { dialect, scope, source, .. } = &file[0];
            text += &format!("{} ({dialect}, {scope})\n", paint(HEADING, self.path(source)));
            for (hook, lines) in file.iter().zip(&mut rows) {
                let status = hook.status.to_string();
                text += &(lines.join("\n").replacen(&status, &paint(style(hook.status), &status), 1) + "\n");
            }
        }
        text
    }

    fn reasons(&self, hooks: &[ListedHook]) -> String {
        let mut rows = Vec::new();
        for hook in hooks {
            let row = reason(hook).map(|reason| (style(hook.status), hook.status.to_string(), visible(&reason)));
            rows.extend(row.filter(|row| !rows.contains(row)));
        }
        self.labelled(rows)
    }

    fn sources(&self, listing: &Listing) -> String {
        self.labelled(listing.sources.iter().map(|source| {
            let found = if source.status == FileStatus::Absent { "" } else { " (found)" };
            (FAINT, source.dialect.to_owned(), self.path(&source.path) + found)
        }))
    }
}

fn style(status: Status) -> Style {
    match status {
        Status::Active => GOOD,
        Status::Untrusted | Status::Changed | Status::Unsupported => DOUBTFUL,
        _ => FAINT,
    }
}

fn reason(hook: &ListedHook) -> Option<String> {
    let dialect = hook.dialect;
    Some(match (hook.status, &hook.detail) {
        (Status::Active, _) => return None,
        (Status::Changed, Some(file)) => format!("{file} is not as it was approved; run `hookrun trust`"),
        (Status::Untrusted | Status::Changed, _) => "it came with the project; approve it with `hookrun trust`".into(),
        (_, Some(detail)) => detail.clone(),
        (Status::NoMatch, None) => "its matcher does not match".into(),
        (Status::Disabled, None) => "a setting switches it off".into(),
        (Status::PlanMode, None) => format!("{dialect} skips tool hooks in plan mode"),
        (Status::Duplicate, None) => "the same hook is given again, and runs once".into(),
        (Status::Unsupported, None) => "hookrun runs only commands".into(),
        (Status::NotSelected, None) => format!("{dialect} hooks run only with --dialect {dialect}"),
    })
}
