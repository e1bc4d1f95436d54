//! What `status` and `install` say to a person.

use std::path::{Path, PathBuf};

use anstyle::Style;

use super::check::{Agent, Report};
use crate::agent;
use crate::base::model::Project;
use crate::base::model::text::{count, joined_with_and};
use crate::command::registration::{Place, Registration, install_command, passed_on};
use crate::command::shared::page::{BAD, DOUBTFUL, FAINT, GOOD, Page, paint, visible};
use crate::contract::ProjectFiles;
use crate::contract::host::Host;

/// The longest verdict is "partly".
const VERDICT_WIDTH: usize = 6;
const COLUMN_GAP: &str = "  ";

pub struct Installed<'a> {
    pub place: &'a Place,
    pub registration: &'a Registration,
    /// The file did not have this very registration before.
    pub is_new: bool,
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
        let indent = title_width + VERDICT_WIDTH + 2 * COLUMN_GAP.len();
        let mut text = String::new();
        for agent in &report.agents {
            let (style, verdict) = verdict(agent);
            let verdict = paint(style, format!("{verdict:VERDICT_WIDTH$}"));
            let items = self.column_for(agent, indent);
            let column = items.join(&format!("\n{:indent$}", ""));
            text += &format!("{:title_width$}{COLUMN_GAP}{verdict}{COLUMN_GAP}{column}\n", agent.title);
        }
        text
    }

    fn column_for(&self, agent: &Agent, indent: usize) -> Vec<String> {
        let gaps: Vec<String> =
            agent.gaps.iter().map(|gap| visible(&format!("{}. {}", gap.message, gap.help))).collect();
        let mut items = match gaps.as_slice() {
            [] => vec![count(agent.running_hooks, "hook")],
            [only] => vec![self.wrapped(only, indent)],
            several => several.iter().map(|gap| format!("- {}", self.wrapped(gap, indent + 2))).collect(),
        };
        if !agent.unselected.is_empty() {
            let dialects = agent.unselected.join(", ");
            let note = format!("The hooks of {dialects} are not selected; `hookrun install --dialect` picks them");
            items.push(paint(FAINT, self.wrapped(&note, indent)));
        }
        // Beside a gap, the reader has something to mend first.
        if agent.holds && !agent.unknown.is_empty() {
            let note = format!("hookrun cannot see {}", agent.unknown.join(", or "));
            items.push(paint(FAINT, self.wrapped(&visible(&note), indent)));
        }
        items
    }

    pub fn installed(&self, installed: &Installed) -> String {
        let Installed { place, registration, is_new } = installed;
        let path = self.path(&place.path);
        if !is_new {
            return self.paragraph(&format!("hookrun is registered in {path} already.")) + "\n";
        }
        let events = count(registration.entries.len(), "event");
        let done = self.paragraph(&format!("Registered `{}` for {events} in {path}.", registration.describe()));
        done + &self.paragraph(place.host.installer.next_step) + "\n"
    }

    /// What holds for several of the hosts, said once.
    pub fn after_installing(&self, registrations: &[Registration], is_for_project: bool) -> String {
        let mut text = String::new();
        let is_run = |name: &&str| registrations.iter().any(|registration| registration.dialects.contains(name));
        let dialects: Vec<&str> = agent::DIALECTS.iter().map(|dialect| dialect.name).filter(is_run).collect();
        if !dialects.is_empty() {
            text +=
                &self.paragraph(&format!("hookrun runs the hooks of {}; --dialect picks others.", dialects.join(", ")));
        }

        let mut hosts: Vec<&Host> = registrations.iter().map(|registration| registration.host).collect();
        hosts.retain(|host| host.installer.project_files == ProjectFiles::StartFolder);
        if is_for_project && !hosts.is_empty() {
            let titles: Vec<&str> = hosts.iter().map(|host| host.title).collect();
            let names: Vec<&str> = hosts.iter().map(|host| host.name).collect();
            let command = install_command(&names, true, &passed_on(&registrations[0].arguments));
            text += &self.paragraph(&format!(
                "Started in a subfolder, {} will not read the project's file. To cover subfolders too, run `{command}`.",
                joined_with_and(&titles)
            ));
        }
        if text.is_empty() { text } else { text + "\n" }
    }

    fn paragraph(&self, text: &str) -> String {
        self.wrapped(&visible(text), 0) + "\n"
    }
}

fn verdict(agent: &Agent) -> (Style, &'static str) {
    if agent.holds {
        (GOOD, "yes")
    } else if agent.running_hooks > 0 {
        (DOUBTFUL, "partly")
    } else {
        (BAD, "no")
    }
}
