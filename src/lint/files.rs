//! What hookrun reads and the home agent does not, and switches that turn a file's hooks off.

use crate::contract::{ConfigFile, FileStatus, Loss};
use crate::document::{Encoding, Finding, JsonExtension, liberties};
use crate::model::Code;

pub fn check(file: &ConfigFile, findings: &mut Vec<Finding>) {
    let Some(document) = file.document.as_ref().filter(|_| file.status == FileStatus::Loaded) else { return };
    let Some(first) = file.commands().next() else { return };
    let (dialect, facts) = (file.source.dialect, &file.source.dialect.lint);
    let mut report = |code, span, message: String, help: &str| {
        findings
            .push_mut(Finding::error(code, document, span, message, help))
            .costs(Loss::File.in_words(dialect.title));
    };
    let (at, problem) = match document.encoding {
        Encoding::Utf8WithBom if !facts.reads_bom && !document.is_toml() => (0, Some("starts with a byte order mark")),
        Encoding::Utf16 => (0, Some("is UTF-16")),
        Encoding::Malformed => (document.text.find('\u{fffd}').unwrap_or(0), Some("has bytes that are not UTF-8")),
        _ => (0, None),
    };
    if let Some(problem) = problem {
        report(Code::Encoding, at..at, format!("the file {problem}"), "Save it as UTF-8, with no byte order mark");
    }
    for (liberty, span) in if document.is_toml() { Vec::new() } else { liberties(&document.text) } {
        let (what, help) = match liberty {
            JsonExtension::Comment if facts.reads_comments => continue,
            JsonExtension::Comment => ("comments", "Remove the comment"),
            JsonExtension::TrailingComma => ("trailing commas", "Remove the comma"),
            JsonExtension::StrayCharacter => {
                ("this character here", r"Write \n or \t inside a string, and plain spaces outside")
            }
        };
        report(Code::LooseJson, span, format!("{} does not take {what}", dialect.title), help);
    }
    if let Some(why) = first.off.as_ref().filter(|_| file.is_off) {
        let message = format!("the hooks of this file are switched off: {why}");
        let finding = first.finding(Code::HooksOff, first.span.clone(), message, "Remove that setting, or the hooks");
        findings.push_mut(finding).warning();
    }
}
