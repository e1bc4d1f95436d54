//! Faults of a whole file: what hookrun reads and an agent does not, its switches, and the other agents that read it.

use std::collections::HashSet;
use std::rc::Rc;

use crate::agent;
use crate::base::document::{Document, Encoding, FileFormat, Finding, JsonExtension, liberties};
use crate::base::model::{Code, Severity};
use crate::command::validate::lint::report::LintReport;
use crate::contract::{ConfigFile, Dialect, FileStatus, Loss};

pub fn check(file: &ConfigFile, report: &mut LintReport) {
    let Some(document) = &file.document else { return };
    let first = file.commands().next();
    // A manifest with no hooks of its own still decides whether its plugin loads.
    if file.status != FileStatus::Loaded || (first.is_none() && file.source.plugin.is_none()) {
        return;
    }
    report.findings.extend(syntax_faults(document, file.source.dialect));
    dropped_by_another_agent(file, report);
    if file.is_off
        && let Some(first) = first
        && let Some(why) = &first.off
    {
        let message = format!("the hooks of this file are switched off: {why}");
        let help = "Remove that setting, or the hooks";
        report.push_warning(first.finding(Code::HooksOff, first.span.clone(), message, help));
    }
}

/// The first thing in a file's text that hookrun reads past, and for which this agent drops the file.
pub fn refused_syntax(document: &Rc<Document>, dialect: &Dialect) -> Option<Finding> {
    syntax_faults(document, dialect).into_iter().next()
}

fn syntax_faults(document: &Rc<Document>, dialect: &Dialect) -> Vec<Finding> {
    let mut faults = Vec::new();
    let mut add = |code, span, message, help| {
        faults.push_mut(Finding::error(code, document, span, message, help)).loses(Loss::File, dialect.title);
    };
    let is_json = document.format() == FileFormat::Json;
    let encoding = match document.encoding {
        Encoding::Utf8WithBom if !dialect.lint.reads_bom && is_json => Some((0, "starts with a byte order mark")),
        Encoding::Utf16 => Some((0, "is UTF-16")),
        Encoding::Malformed => Some((document.text.find('\u{fffd}').unwrap_or(0), "has bytes that are not UTF-8")),
        Encoding::Utf8 | Encoding::Utf8WithBom => None,
    };
    if let Some((offset, problem)) = encoding {
        add(Code::Encoding, offset..offset, format!("the file {problem}"), "Save it as UTF-8, with no byte order mark");
    }
    for (extension, span) in if is_json { liberties(&document.text) } else { Vec::new() } {
        let (what, help) = match extension {
            JsonExtension::Comment if dialect.lint.reads_comments => continue,
            JsonExtension::Comment => ("comments", "Remove the comment"),
            JsonExtension::TrailingComma => ("trailing commas", "Remove the comma"),
            JsonExtension::StrayCharacter => {
                ("this character here", r"Write \n or \t inside a string, and plain spaces outside")
            }
        };
        add(Code::LooseJson, span, format!("{} does not take {what}", dialect.title), help);
    }
    faults
}

fn dropped_by_another_agent(file: &ConfigFile, report: &mut LintReport) {
    for other in agent::DIALECTS {
        if let Some(hook) = file.hooks.iter().find(|hook| (other.lint.drops_foreign_file)(hook)) {
            let message = format!("{} also reads this file, and takes no empty matcher", other.title);
            let help = "Leave each empty matcher out, which matches everything too";
            report
                .push_warning(hook.finding(Code::EmptyMatcher, hook.selector.span.clone(), message, help))
                .costs(Loss::File.in_words(other.title));
        }
    }
}

/// A plugin may be made for several agents, which all load one file. It need not work in each, so the errors that a
/// second agent has in it are one warning.
pub fn check_shared(file: &ConfigFile, findings: &[Finding], report: &mut LintReport) {
    let dialect = file.source.dialect;
    let mut known = HashSet::new();
    for earlier in report.findings.iter_mut().filter(|earlier| earlier.document.path == file.source.path) {
        known.insert((earlier.code, earlier.span.start));
        let key = earlier.document.text.get(earlier.span.clone()).unwrap_or_default();
        if earlier.code == Code::UnknownEvent && dialect.event_named(key.trim_matches('"')).is_some() {
            earlier.warning().costs(format!("Only {} runs its hooks", dialect.title));
        }
    }
    let errors = findings.iter().filter(|finding| finding.severity == Severity::Error);
    let mut in_the_file = errors.filter(|finding| finding.document.path == file.source.path);
    if let Some(first) = in_the_file.find(|finding| !known.contains(&(finding.code, finding.span.start))) {
        let message = format!("{} loads this file too, and there {}", dialect.title, first.message);
        let help = format!("Give each agent its own file. `hookrun validate {}:FILE` shows the rest", dialect.name);
        report.push_warning(Finding { message, help, repair: None, ..first.clone() });
    }
}
