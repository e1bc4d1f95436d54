//! `--host` assumes a registration with this run's flags. This compares that with the one that is really there.

use std::collections::BTreeSet;

use super::Tester;
use super::suite::AssumedRegistration;
use crate::base::files::canonicalize;
use crate::command::registration::parse_arguments;
use crate::command::shared::options::{Running, Sources};
use crate::command::status::check::{Agent, GapCode};
use crate::command::status::{Format, report_on};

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
        let Some(registered) = agent.registered_calls.first().and_then(|call| parse_arguments(call).ok()) else {
            return;
        };
        let there = self.flags_in_force(&registered.sources, &registered.running);
        let here = self.flags_in_force(&self.options.sources, &self.options.running);
        assumed.flags_only_there.extend(there.difference(&here).cloned());
        let is_stricter = |flag: &&String| ["--fail-closed", "--permissions"].contains(&flag.as_str());
        assumed.flags_only_here.extend(here.difference(&there).filter(is_stricter).cloned());
    }

    /// The choices that can change a decision, from the flags or from a policy, each written as a flag.
    fn flags_in_force(&self, sources: &Sources, running: &Running) -> BTreeSet<String> {
        let request = self
            .options
            .sources
            .project()
            .and_then(|project| running.request_for_any_event(sources, self.environment, project));
        let Ok(request) = request else { return BTreeSet::new() };
        let choices = &request.policy.choices;
        let with_value = |flag: &str, value: &str| shell_words::join([flag, value]);
        let flags = [
            request.policy.fails_closed().then(|| "--fail-closed".to_owned()),
            (choices.permissions == Some(true)).then(|| "--permissions".to_owned()),
            request.trust_project.then(|| "--trust-project".to_owned()),
            request.judge().map(|judge| with_value("--judge", judge)),
            choices
                .dialects
                .as_ref()
                .map(|names| with_value("--dialect", &Vec::from_iter(BTreeSet::from_iter(names.clone())).join(","))),
            request.profile.as_ref().and_then(|path| Some(with_value("--profile", canonicalize(path).ok()?.to_str()?))),
        ];
        flags.into_iter().flatten().collect()
    }
}
