//! What `status` says to a person: a line for each agent, and then each remedy once, below the gaps that it closes.

use std::path::{Path, PathBuf};

use anstyle::Style;
use jiff::Timestamp;

use super::check::{Agent, Gap, Report};
use crate::base::model::Project;
use crate::base::model::text::count;
use crate::command::shared::page::{BAD, DOUBTFUL, FAINT, GAP, GOOD, HEADING, Page, paint, visible};

/// The longest verdict is "partly".
const VERDICT_WIDTH: usize = 6;

/// The gaps that one remedy closes.
struct Remedy<'a> {
    help: &'a str,
    gaps: Vec<SharedGap<'a>>,
}

struct SharedGap<'a> {
    message: &'a str,
    titles: Vec<&'a str>,
}

impl Page {
    /// Like `path`, but a file of the project above the start folder is shown by way of `..`.
    pub fn path_from(&self, path: &Path, project: &Project) -> String {
        if path.starts_with(&project.start) || !path.starts_with(&project.root) {
            return self.path(path);
        }
        let mut relative = PathBuf::new();
        for above in project.start.ancestors() {
            if let Ok(inside) = path.strip_prefix(above) {
                relative.extend(inside);
                break;
            }
            relative.push("..");
        }
        visible(&relative.to_string_lossy())
    }

    pub fn status(&self, report: &Report) -> String {
        if report.agents.is_empty() {
            return self.paragraph("No agent has settings here. Name one, as in `hookrun status codex`.");
        }
        let title_width = report.agents.iter().map(|agent| agent.title.len()).max().unwrap_or_default();
        let indent = title_width + VERDICT_WIDTH + 2 * GAP.len();
        let mut text = String::new();
        for agent in &report.agents {
            let (style, verdict) = verdict(agent);
            let verdict = paint(style, format!("{verdict:VERDICT_WIDTH$}"));
            text += &format!("{:title_width$}{GAP}{verdict}{GAP}{}\n", agent.title, summary(agent));
            for note in notes(agent) {
                text += &format!("{:indent$}{}\n", "", paint(FAINT, self.wrapped(&visible(&note), indent)));
            }
        }
        for Remedy { help, gaps } in remedies(report) {
            text += &format!("\n{}\n", paint(HEADING, self.wrapped(&visible(help), 0)));
            for SharedGap { message, titles } in gaps {
                let is_everywhere = titles.len() == report.agents.len();
                let line = if is_everywhere { message.to_owned() } else { format!("{}: {message}", titles.join(", ")) };
                text += &format!("  {}\n", self.wrapped(&visible(&line), 2));
            }
        }
        text
    }
}

fn summary(agent: &Agent) -> String {
    let Some(running) = agent.running_hooks else {
        return if agent.holds { "registered" } else { "not set up as it should be" }.to_owned();
    };
    let called = match agent.last_call {
        Some(time) => format!("last called hookrun here {}", ago(Timestamp::now().duration_since(time).as_secs())),
        None if agent.registered_calls.is_empty() => return format!("runs {}", count(running, "hook")),
        None => "has never called hookrun here".to_owned(),
    };
    format!("runs {}, and {called}", count(running, "hook"))
}

fn ago(seconds: i64) -> String {
    let (length, unit) =
        [(86_400, "day"), (3600, "hour")].into_iter().find(|(length, _)| seconds >= *length).unwrap_or((60, "minute"));
    // The time is renewed only once a minute.
    if seconds < 120 { "just now".to_owned() } else { format!("{} ago", count((seconds / length) as usize, unit)) }
}

/// Beside a gap, the reader has something to fix first.
fn notes(agent: &Agent) -> Vec<String> {
    let mut notes = agent.notes.clone();
    if agent.holds && !agent.unknown.is_empty() {
        notes.push(format!("hookrun cannot see {}", agent.unknown.join(", or ")));
    }
    notes
}

fn remedies(report: &Report) -> Vec<Remedy<'_>> {
    let mut remedies: Vec<Remedy> = Vec::new();
    for agent in &report.agents {
        for Gap { message, help, .. } in &agent.gaps {
            let remedy = match remedies.iter().position(|remedy| remedy.help == help) {
                Some(index) => &mut remedies[index],
                None => remedies.push_mut(Remedy { help, gaps: Vec::new() }),
            };
            match remedy.gaps.iter_mut().rfind(|gap| gap.message == message) {
                Some(gap) => gap.titles.push(agent.title),
                None => remedy.gaps.push(SharedGap { message, titles: vec![agent.title] }),
            }
        }
    }
    remedies
}

fn verdict(agent: &Agent) -> (Style, &'static str) {
    if agent.holds {
        (GOOD, "yes")
    } else if agent.running_hooks > Some(0) {
        (DOUBTFUL, "partly")
    } else {
        (BAD, "no")
    }
}
