//! `list` for people.

use std::collections::HashSet;
use std::path::Path;

use anstyle::Style;

use super::listing::{ListedHook, ListedRegistration, Listing};
use crate::base::model::Status;
use crate::base::model::text::{count, shorten};
use crate::command::shared::page::{DOUBTFUL, FAINT, GAP, GOOD, HEADING, Page, cell, joined, paint, visible, width_of};
use crate::contract::FileStatus;
use crate::run::engine::plan::Query;

const TITLES: [&str; 4] = ["STATUS", "LINE", "EVENT", "MATCHER"];
/// A wider matcher does not widen its column, and sends its command to the next line.
const WIDEST_MATCHER: usize = 24;
const LONGEST_COMMAND: usize = 160;
/// Where a command starts when it has a line of its own.
const COMMAND_INDENT: usize = 6;

/// One line of the table, as plain text.
struct TableRow {
    /// Those under [`TITLES`].
    cells: [String; 4],
    command: String,
    /// Of the first cell.
    style: Style,
}

impl Page {
    pub fn listing(&self, listing: &Listing, query: Query) -> String {
        let event = query.event.map(|event| event.to_string());
        let asked_about: Vec<String> = event.into_iter().chain(query.tool.map(|tool| visible(&tool.name))).collect();
        let call = if asked_about.is_empty() { String::new() } else { format!(" for {}", asked_about.join(" on ")) };
        let project = self.folder(Path::new(&listing.project));
        let hooks: Vec<&ListedHook> = listing.hooks.iter().filter(|hook| !hook.is_registration).collect();
        let registrations: String = listing.registrations.iter().map(|one| self.registration(one)).collect();

        let mut sections = Vec::new();
        if hooks.is_empty() {
            sections.push(format!("No hooks{call} in {project}.\n"));
            sections.push(registrations);
            sections.push(self.section("Looked in", self.sources(listing)));
        } else {
            let active = hooks.iter().filter(|hook| hook.status == Status::Active).count();
            let summary = format!("{}{call} in {project}, {active} active", count(hooks.len(), "hook"));
            sections.push(self.wrapped(&summary, 0) + "\n");
            sections.push(self.table(&hooks) + &registrations);
        }
        let tools =
            listing.plugin_tools.iter().map(|tool| (Style::new(), visible(&tool.name), visible(&tool.description)));
        sections.push(self.section("Why not", self.reasons(&hooks, &listing.trust_command)));
        if let Some(tool) = query.tool.filter(|tool| tool.described.is_none() && !tool.name.starts_with("mcp__")) {
            let name = visible(&tool.name);
            sections.push(self.paragraph(&format!(
                "hookrun does not know what `{name}` does. If it runs commands or touches files, declare it in a profile."
            )));
        }
        sections.push(self.section("Plugin tools", self.labelled(tools)));
        sections.push(self.section("Notices", self.notices(&listing.notices)));
        joined(sections)
    }

    /// One table for all, so that the columns line up, with a heading before each file's rows.
    fn table(&self, hooks: &[&ListedHook]) -> String {
        let titles = TableRow { cells: TITLES.map(String::from), command: "COMMAND".into(), style: Style::new() };
        let rows: Vec<TableRow> = hooks.iter().map(|hook| TableRow::of(hook)).collect();
        let mut widths = TITLES.map(str::len);
        for row in &rows {
            for (width, text) in widths.iter_mut().zip(&row.cells) {
                if width_of(text) <= WIDEST_MATCHER {
                    *width = width_of(text).max(*width);
                }
            }
        }

        let mut text = paint(FAINT, self.row(&titles, widths)) + "\n";
        let mut previous: Option<&ListedHook> = None;
        for (hook, row) in hooks.iter().zip(&rows) {
            if previous.is_none_or(|previous| previous.source != hook.source || previous.dialect != hook.dialect) {
                text += &format!("{} ({})\n", paint(HEADING, self.path(&hook.source)), origin(hook));
            }
            text += &(self.row(row, widths) + "\n");
            previous = Some(hook);
        }
        text
    }

    /// The command follows the cells if it fits there, and otherwise goes below them.
    fn row(&self, row: &TableRow, widths: [usize; 4]) -> String {
        let mut line = String::new();
        let mut used = 0;
        for (index, (text, width)) in row.cells.iter().zip(widths).enumerate() {
            let style = if index == 0 { row.style } else { Style::new() };
            let needed = GAP.len() + width.max(width_of(text));
            if index > 0 && GAP.len() + width_of(text) > self.room_after(used) {
                line = format!("{}\n{}", line.trim_end(), " ".repeat(COMMAND_INDENT - GAP.len()));
                used = COMMAND_INDENT - GAP.len();
            }
            line += &format!("{GAP}{}", cell(style, text, width));
            used += needed;
        }
        if GAP.len() + width_of(&row.command) <= self.room_after(used) {
            return format!("{line}{GAP}{}", row.command);
        }
        format!("{}\n{}{}", line.trim_end(), " ".repeat(COMMAND_INDENT), self.wrapped(&row.command, COMMAND_INDENT))
    }

    fn registration(&self, ListedRegistration { agent, path, is_switched_off }: &ListedRegistration) -> String {
        let state = if *is_switched_off { ", switched off" } else { "" };
        format!("{} (hookrun's registration in {agent}{state})\n", paint(HEADING, self.path(path)))
    }

    fn reasons(&self, hooks: &[&ListedHook], trust_command: &str) -> String {
        let mut rows = Vec::new();
        let mut seen = HashSet::new();
        for hook in hooks {
            let Some(reason) = reason(hook, trust_command) else { continue };
            if seen.insert(format!("{} {reason}", hook.status)) {
                rows.push((style(hook.status), hook.status.to_string(), visible(&reason)));
            }
        }
        self.labelled(rows)
    }

    fn sources(&self, listing: &Listing) -> String {
        self.labelled(listing.sources.iter().map(|source| {
            let found = match source.status {
                FileStatus::Absent => "",
                FileStatus::Loaded => " (found)",
                FileStatus::Invalid => " (broken)",
            };
            (FAINT, source.dialect.to_owned(), self.path(&source.path) + found)
        }))
    }
}

impl TableRow {
    fn of(hook: &ListedHook) -> Self {
        let matcher = hook.matcher.as_deref().filter(|text| !text.is_empty()).unwrap_or("*");
        Self {
            cells: [hook.status.to_string(), hook.line.to_string(), hook.native_event.to_owned(), visible(matcher)],
            command: visible(&first_words(&hook.command)),
            style: style(hook.status),
        }
    }
}

/// The start of a long command, cut between two words where it has more than one.
fn first_words(command: &str) -> String {
    let start = shorten(command, LONGEST_COMMAND);
    match start.rsplit_once(' ') {
        Some((whole_words, _)) if start != command => format!("{whole_words} …"),
        _ => start.into_owned(),
    }
}

/// Whose file a hook is in, as in `claude, project, skill deploy`.
fn origin(hook: &ListedHook) -> String {
    let mut origin = format!("{}, {}", hook.dialect, hook.scope);
    if let Some(name) = &hook.subagent {
        origin += &format!(", only for the subagent {}", visible(name));
    }
    if let Some(name) = &hook.skill {
        origin += &format!(", only with the skill {}", visible(name));
    }
    origin
}

fn style(status: Status) -> Style {
    match status {
        Status::Active => GOOD,
        Status::Untrusted | Status::Changed | Status::Unsupported => DOUBTFUL,
        _ => FAINT,
    }
}

fn reason(hook: &ListedHook, trust_command: &str) -> Option<String> {
    let dialect = hook.dialect;
    Some(match (hook.status, &hook.detail) {
        (Status::Active, None) => return None,
        (Status::Skipped, _) => format!("you chose to go without it; `{trust_command}` offers it again"),
        (Status::Changed, Some(file)) => format!("{file} is not as it was approved; run `{trust_command}`"),
        (Status::Untrusted | Status::Changed, _) => {
            format!("it came with the project; approve it with `{trust_command}`")
        }
        (_, Some(detail)) => detail.clone(),
        (Status::NoMatch, None) => "its matcher does not match".into(),
        (Status::Disabled, None) => "a setting switches it off".into(),
        (Status::PlanMode, None) => format!("{dialect} skips tool hooks in plan mode"),
        (Status::Duplicate, None) => "the same hook is given again, and runs once".into(),
        (Status::Unsupported, None) => format!("hookrun cannot run this `{}` handler", hook.handler),
        (Status::NotSelected, None) => format!("{dialect} hooks run only with --dialect {dialect}"),
    })
}
