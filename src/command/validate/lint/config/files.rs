//! What hookrun reads and an agent does not, and switches that turn a file's hooks off.

use std::rc::Rc;

use crate::agent;
use crate::base::document::{Document, Encoding, Finding, Format, JsonExtension, liberties};
use crate::base::model::Code;
use crate::command::validate::lint::report::Report;
use crate::contract::{ConfigFile, Dialect, FileStatus, Loss};

pub fn check(file: &ConfigFile, report: &mut Report) {
    let Some(document) = &file.document else { return };
    let first = file.commands().next();
    // A manifest with no hooks of its own still decides whether its plugin loads.
    if file.status != FileStatus::Loaded || (first.is_none() && file.source.plugin.is_none()) {
        return;
    }
    syntax(document, file.source.dialect, report);
    dropped_by_another_agent(file, report);
    if file.is_off
        && let Some(first) = first
        && let Some(why) = &first.off
    {
        let message = format!("the hooks of this file are switched off: {why}");
        let help = "Remove that setting, or the hooks";
        report.push(first.finding(Code::HooksOff, first.span.clone(), message, help)).warning();
    }
}

/// The first thing in a file's text that hookrun reads past, and for which this agent drops the file.
pub fn refused_syntax(document: &Rc<Document>, dialect: &Dialect) -> Option<Finding> {
    let mut report = Report::default();
    syntax(document, dialect, &mut report);
    report.findings.into_iter().next()
}

fn syntax(document: &Rc<Document>, dialect: &Dialect, report: &mut Report) {
    encoding(document, dialect, report);
    if document.format() == Format::Json {
        json_extensions(document, dialect, report);
    }
}

fn encoding(document: &Rc<Document>, dialect: &Dialect, report: &mut Report) {
    let (offset, problem) = match document.encoding {
        Encoding::Utf8WithBom if !dialect.lint.reads_bom && document.format() == Format::Json => {
            (0, "starts with a byte order mark")
        }
        Encoding::Utf16 => (0, "is UTF-16"),
        Encoding::Malformed => (document.text.find('\u{fffd}').unwrap_or(0), "has bytes that are not UTF-8"),
        Encoding::Utf8 | Encoding::Utf8WithBom => return,
    };
    let help = "Save it as UTF-8, with no byte order mark";
    let finding = Finding::error(Code::Encoding, document, offset..offset, format!("the file {problem}"), help);
    report.push(finding).loses(Loss::File, dialect.title);
}

fn json_extensions(document: &Rc<Document>, dialect: &Dialect, report: &mut Report) {
    for (extension, span) in liberties(&document.text) {
        let (what, help) = match extension {
            JsonExtension::Comment if dialect.lint.reads_comments => continue,
            JsonExtension::Comment => ("comments", "Remove the comment"),
            JsonExtension::TrailingComma => ("trailing commas", "Remove the comma"),
            JsonExtension::StrayCharacter => {
                ("this character here", r"Write \n or \t inside a string, and plain spaces outside")
            }
        };
        let message = format!("{} does not take {what}", dialect.title);
        report.push(Finding::error(Code::LooseJson, document, span, message, help)).loses(Loss::File, dialect.title);
    }
}

fn dropped_by_another_agent(file: &ConfigFile, report: &mut Report) {
    for other in agent::DIALECTS {
        if let Some(hook) = file.hooks.iter().find(|hook| (other.lint.drops_foreign_file)(hook)) {
            let message = format!("{} also reads this file, and takes no empty matcher", other.title);
            let help = "Leave each empty matcher out, which matches everything too";
            report
                .push(hook.finding(Code::EmptyMatcher, hook.selector.span.clone(), message, help))
                .warning()
                .costs(Loss::File.in_words(other.title));
        }
    }
}
