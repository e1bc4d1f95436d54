//! `--host` assumes a registration with this run's flags. This compares that with the one that is really there.

use std::collections::BTreeSet;

use super::Tester;
use super::report::Row;
use crate::base::files::canonicalize;
use crate::command::fire::FireArgs;
use crate::command::shared::options::{Format, Running, Sources};
use crate::command::shared::page::BAD;
use crate::command::status::check::{Agent, GapCode};
use crate::command::status::report_on;

impl Tester<'_> {
    pub(super) fn show_assumed_registration(&self) -> anyhow::Result<()> {
        let Some(host) = self.options.host else { return Ok(()) };
        let (name, title) = (host.name, host.title);
        let mut rows = Vec::new();
        // A fault that stops `status` must not change the exit code. The report sends the reader there anyway.
        if let Ok(project) = self.options.sources.project()
            && let Ok(report) = report_on(&[host], &project, self.environment, Format::Human)
        {
            for agent in &report.agents {
                rows.extend(gap_rows(agent, title));
                rows.extend(self.flag_rows(agent));
            }
        }
        self.show(|page| {
            let assumption = page.paragraph(&format!("This assumes that hookrun is registered in {title}."));
            let advice =
                page.paragraph(&format!("`hookrun status {name}` says which hooks are enforced in this folder."));
            format!("\n{assumption}{}{advice}", page.label_rows(rows))
        })
    }

    /// The flags that only the registration has, and those that make this run stricter than it.
    fn flag_rows(&self, agent: &Agent) -> Vec<Row> {
        let Some(registered) = agent.registered_calls.first().and_then(|call| FireArgs::of_registration(call).ok())
        else {
            return Vec::new();
        };
        let there = self.flags_in_force(&registered.sources, &registered.running);
        let here = self.flags_in_force(&self.options.sources, &self.options.running);
        let mut rows = Vec::new();
        for flag in there.difference(&here) {
            rows.push(Row::note(&format!("The registration has {flag}; pass it here too.")));
        }
        for flag in here.difference(&there).filter(|flag| ["--fail-closed", "--permissions"].contains(&flag.as_str())) {
            rows.push(Row::note(&format!("This run has {flag}, and the registration does not.")));
        }
        rows
    }

    /// The choices that can change a decision, from the flags or from a policy, each written as a flag.
    fn flags_in_force(&self, sources: &Sources, running: &Running) -> BTreeSet<String> {
        let project = self.options.sources.project();
        let request = project.and_then(|project| running.request_for_any_event(sources, self.environment, project));
        let Ok(request) = request else { return BTreeSet::new() };
        let choices = &request.policy.choices;
        let with_value = |flag: &str, value: &str| shell_words::join([flag, value]);
        let sorted = |names: &[String]| Vec::from_iter(BTreeSet::from_iter(names.to_vec()));
        let flags = [
            request.policy.fails_closed().then(|| "--fail-closed".to_owned()),
            (choices.permissions == Some(true)).then(|| "--permissions".to_owned()),
            request.trust_project.then(|| "--trust-project".to_owned()),
            request.judge().map(|judge| with_value("--judge", judge)),
            choices.dialects.as_deref().map(|names| with_value("--dialect", &sorted(names).join(","))),
            request.profile.as_ref().and_then(|path| Some(with_value("--profile", canonicalize(path).ok()?.to_str()?))),
        ];
        flags.into_iter().flatten().collect()
    }
}

/// Why the host, started in this folder, would not reach some hooks at all.
fn gap_rows(agent: &Agent, title: &str) -> Vec<Row> {
    let mut rows = Vec::new();
    for gap in &agent.gaps {
        if matches!(gap.code, GapCode::NotRegistered | GapCode::NotReadHere | GapCode::NotFound) {
            rows.push(Row::new("because", &format!("{}. {}.", gap.message, gap.help)));
        }
    }
    if !rows.is_empty() {
        let warning = format!("That is not so here: the real {title} may let through what this report stops.");
        rows.insert(0, Row::styled(BAD, "warning", &warning));
    }
    rows
}
