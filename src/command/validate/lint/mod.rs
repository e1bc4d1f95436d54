//! The checks that only `validate` makes. Loading has found the rest. No hook is run.
//!
//! `config` checks the files themselves. For each piece of the code that a command runs, `script` works out its
//! facts, and `code` judges those by the rules of the hook's dialect. `fix` applies the repairs that findings carry.

mod body;
mod code;
mod config;
pub mod fix;
mod inspection;
pub mod reference;
mod report;
mod script;
mod wording;

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

pub use code::scripts_run;
pub use config::refused_syntax;
use report::{Report, ScriptRepair};
pub use script::Scripts;

use crate::base::document::{Finding, Format, Loss};
use crate::base::model::Code;
use crate::code::HookCode;
use crate::contract::{ConfigFile, FileStatus, Hook, Source};
use crate::run::load::Config;

pub struct Review<'a> {
    pub files: Vec<&'a ConfigFile>,
    /// Those of each config file by place, followed by those in the scripts that it is the first to run.
    pub findings: Vec<Finding>,
    /// The scripts that were not read, each with the reason.
    pub unread: BTreeMap<PathBuf, &'static str>,
    script_repairs: Vec<ScriptRepair>,
}

/// Reviews the files that `is_wanted` picks.
pub fn review_only<'a>(config: &'a Config, is_wanted: &dyn Fn(&Source) -> bool) -> Review<'a> {
    let scripts = Scripts::default();
    let mut report = Report::default();
    let mut files = Vec::new();
    for loaded in &config.dialects {
        let mut duplicates = config::Duplicates::default();
        for file in loaded.files.iter().filter(|file| counts(file) && is_wanted(&file.source)) {
            let first = report.findings.len();
            // Of two findings with one code and place the first is kept, and these checks know more than loading.
            config::check(file, &mut duplicates, &mut report);
            add_findings_of_loading(file, &mut report);
            for hook in file.commands().filter(|hook| hook.command().is_some()) {
                code::check(config.launch_context(loaded, hook), &scripts, &mut report);
            }
            report.findings[first..].sort_by_cached_key(|finding| {
                let path = &finding.document.path;
                (*path != file.source.path, path.clone(), finding.span.start)
            });
            files.push(file);
        }
    }
    Review { files, findings: report.distinct_findings(), unread: report.unread, script_repairs: report.script_repairs }
}

fn add_findings_of_loading(file: &ConfigFile, report: &mut Report) {
    // A field with no effect is often on every handler, and is reported once for each name.
    let mut idle_fields = HashSet::new();
    for finding in &file.findings {
        // Few skills and subagents have hooks, and a link to one is often valid only on its author's machine.
        if finding.code == Code::Unreadable && finding.document.format() == Format::FrontMatter {
            if report.is_first(Code::Unreadable, "front matter") {
                report
                    .push(finding.clone())
                    .warning()
                    .costs("If it has hooks, they never run. Other such files are not listed");
            }
            continue;
        }
        let is_idle_field = matches!(finding.code, Code::IgnoredField | Code::UnknownField);
        if finding.code == Code::IgnoredField && is_status_message(finding) {
            continue;
        }
        if !is_idle_field || idle_fields.insert(&finding.message) {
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
    /// Its own, and those for which its agent drops its whole file.
    pub findings: Vec<Finding>,
}

pub fn review_hook(config: &Config, hook: &Hook) -> HookReview {
    let Some(loaded) = config.dialects.iter().find(|loaded| loaded.dialect == hook.dialect()) else {
        return HookReview::default();
    };
    let mut report = Report::default();
    let code = match hook.command() {
        Some(_) => code::check(config.launch_context(loaded, hook), &Scripts::default(), &mut report),
        None => HookCode::default(),
    };
    report.findings.extend(refused_syntax(&hook.document, hook.dialect()));
    for file in loaded.files.iter().filter(|file| file.source.path == hook.path()) {
        report.findings.extend(file.findings.iter().filter(|finding| finding.loss == Some(Loss::File)).cloned());
    }
    HookReview { code, findings: report.findings }
}
