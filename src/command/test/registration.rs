//! `--host` assumes a registration with this run's flags. This compares that with the one that is really there.

use std::collections::BTreeSet;
use std::path::Path;

use super::Tester;
use super::suite::AssumedRegistration;
use crate::base::files::canonicalize;
use crate::command::registration::{FAIL_CLOSED, passed_on};
use crate::command::status::check::{Agent, GapCode};
use crate::command::status::{Format, report_on};

const PERMISSIONS: &str = "--permissions";

/// A flag of a registration.
struct Flag<'a> {
    name: &'a str,
    value: Option<&'a str>,
}

impl Tester<'_> {
    pub(super) fn show_assumed_registration(&self) -> anyhow::Result<()> {
        let Some(hosted) = self.options.host else { return Ok(()) };
        let mut assumed = AssumedRegistration::new(hosted.0);
        // A fault that stops `status` must not change the exit code. The report sends the reader there anyway.
        if let Ok(project) = self.options.sources.project()
            && let Ok(report) = report_on(&[hosted.0], &project, self.environment, Format::Human)
        {
            for agent in &report.agents {
                self.compare_with(agent, &mut assumed);
            }
        }
        self.show(|page| page.assumed_registration(&assumed))
    }

    fn compare_with(&self, agent: &Agent, assumed: &mut AssumedRegistration) {
        for gap in &agent.gaps {
            if matches!(gap.code, GapCode::NotRegistered | GapCode::NotReadHere | GapCode::NotFound) {
                assumed.gaps.push(gap.clone());
            }
        }
        let registered: Vec<Flag> = agent.registered_arguments.iter().flat_map(|words| flags_in(words)).collect();
        for flag in &registered {
            let text = shell_words::join([flag.name].into_iter().chain(flag.value));
            if self.lacks(flag) && !assumed.flags_only_there.contains(&text) {
                assumed.flags_only_there.push(text);
            }
        }
        if agent.registered_arguments.is_empty() {
            return;
        }
        let running = &self.options.running;
        for (name, is_set) in [(FAIL_CLOSED, running.fail_closed), (PERMISSIONS, running.permissions)] {
            if is_set && !registered.iter().any(|flag| flag.name == name) {
                assumed.flags_only_here.push(name.to_owned());
            }
        }
    }

    /// Only the flags that can change a decision count.
    fn lacks(&self, flag: &Flag) -> bool {
        let sources = &self.options.sources;
        let value = flag.value.unwrap_or_default();
        match flag.name {
            FAIL_CLOSED => !self.options.running.fail_closed,
            PERMISSIONS => !self.options.running.permissions,
            "--trust-project" => !sources.trust_project,
            "--judge" => sources.judge.as_deref() != flag.value,
            "--dialect" => {
                let here: BTreeSet<&str> = sources.dialect.iter().map(String::as_str).collect();
                here != value.split(',').collect()
            }
            "--profile" => {
                let real = |path: &Path| canonicalize(path).ok();
                sources.profile.as_deref().is_none_or(|path| real(path) != real(Path::new(value)))
            }
            _ => false,
        }
    }
}

fn flags_in(arguments: &[String]) -> Vec<Flag<'_>> {
    let mut flags: Vec<Flag> = Vec::new();
    for word in passed_on(arguments) {
        if word.starts_with("--") {
            flags.push(match word.split_once('=') {
                Some((name, value)) => Flag { name, value: Some(value) },
                None => Flag { name: word, value: None },
            });
        } else if let Some(flag) = flags.last_mut() {
            flag.value = Some(word);
        }
    }
    flags
}
