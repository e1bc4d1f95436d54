//! The checks that only `validate` makes. Loading has found the rest. No hook is run.
//!
//! `config` checks the files themselves. For each piece of the code that a command runs, `script` works out its
//! facts, and `code` judges those by the rules of the hook's dialect. `fix` applies the repairs that findings carry.

mod body;
mod code;
mod config;
pub mod fix;
mod inspection;
pub mod lone_scripts;
mod reading;
pub mod reference;
pub mod repeats;
mod report;
mod script;
#[cfg(test)]
mod tests;
mod wording;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

pub use code::INSTALL_IT;
pub use config::{policy_fault, refused_syntax};
pub use reading::{Scripts, scripts_run};
use report::{LintReport, ScriptRepair};

use crate::base::document::{FileFormat, Finding, Loss};
use crate::base::model::Code;
use crate::code::HookCode;
use crate::contract::{ConfigFile, FileStatus, Hook, Source};
use crate::run::load::Config;

#[derive(Default)]
pub struct Validation<'a> {
    pub files: Vec<&'a ConfigFile>,
    /// The policy files that were checked too.
    pub policies: Vec<PathBuf>,
    /// Those of each config file by place, followed by those in the scripts that it is the first to run.
    pub findings: Vec<Finding>,
    /// The scripts that were not read, each with the reason.
    pub unread: BTreeMap<PathBuf, &'static str>,
    script_repairs: Vec<ScriptRepair>,
}

/// Reviews the files that `is_wanted` picks.
pub fn review_only<'a>(config: &'a Config, is_wanted: &dyn Fn(&Source) -> bool) -> Validation<'a> {
    let scripts = Scripts::default();
    let mut report = LintReport::default();
    let mut files = Vec::new();
    let mut first_readers = HashMap::new();
    for loaded in &config.dialects {
        let mut duplicates = config::Duplicates::default();
        let mut review = |file: &'a ConfigFile, report: &mut LintReport| {
            // Of two findings with one code and place the first is kept, and these checks know more than loading.
            config::check(file, report);
            add_findings_of_loading(file, report);
            for hook in file.commands() {
                duplicates.check(hook, &code::check(config.launch_context(loaded, hook), &scripts, report), report);
            }
        };
        for file in loaded.files.iter().filter(|file| counts(file) && is_wanted(&file.source)) {
            let first_reader = *first_readers.entry(&file.source.path).or_insert(loaded.dialect);
            if first_reader != loaded.dialect && file.source.plugin.is_some() {
                let mut of_second_reader = LintReport::default();
                review(file, &mut of_second_reader);
                config::check_shared(file, &of_second_reader.findings, &mut report);
                continue;
            }
            let first = report.findings.len();
            review(file, &mut report);
            report.findings[first..].sort_by_cached_key(|finding| {
                let path = &finding.document.path;
                (*path != file.source.path, path.clone(), finding.span.start)
            });
            files.push(file);
        }
    }
    let findings = report.distinct_findings();
    Validation { files, findings, unread: report.unread, script_repairs: report.script_repairs, policies: Vec::new() }
}

fn add_findings_of_loading(file: &ConfigFile, report: &mut LintReport) {
    for finding in &file.findings {
        // Few skills and subagents have hooks, and a link to one is often valid only on its author's machine.
        if finding.code == Code::Unreadable && finding.document.format() == FileFormat::FrontMatter {
            if report.is_first(Code::Unreadable, "front matter") {
                report
                    .push_warning(finding.clone())
                    .costs("If it has hooks, they never run. Other such files are not listed");
            }
        } else if finding.code != Code::IgnoredField || !is_status_message(finding) {
            report.push(finding.clone());
        }
    }
}

/// That field only labels a spinner, so the hook does all of its job under an agent that ignores it.
fn is_status_message(finding: &Finding) -> bool {
    let key = finding.document.text.get(finding.span.clone()).unwrap_or_default();
    key.trim_matches(['"', '\'']) == "statusMessage"
}

/// The faults of a plugin that is switched off cost nothing.
fn counts(file: &ConfigFile) -> bool {
    file.status != FileStatus::Absent && !(file.is_off && file.source.plugin.is_some())
}

/// What `validate` knows of one hook.
#[derive(Default)]
pub struct HookReview {
    pub code: HookCode,
    pub never_blocks: bool,
    /// Its own, and those for which its agent drops its whole file.
    pub findings: Vec<Finding>,
}

pub fn review_hook(config: &Config, hook: &Hook) -> HookReview {
    let Some(loaded) = config.dialects.iter().find(|loaded| loaded.dialect == hook.dialect()) else {
        return HookReview::default();
    };
    let mut report = LintReport::default();
    let code = code::check(config.launch_context(loaded, hook), &Scripts::default(), &mut report);
    report.findings.extend(refused_syntax(&hook.document, hook.dialect()));
    for file in loaded.files.iter().filter(|file| file.source.path == hook.path()) {
        report.findings.extend(file.findings.iter().filter(|finding| finding.loss == Some(Loss::File)).cloned());
    }
    HookReview { code, never_blocks: report.never_blocks, findings: report.findings }
}
