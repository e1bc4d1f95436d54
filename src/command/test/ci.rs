//! `test`'s results for CI: JUnit XML, and GitHub's annotations.

use std::path::Path;

use super::results::{CaseResult, Results};
use crate::base::model::text::{count, shorten};
use crate::command::shared::page::visible_lines;

/// `--format json` has a longer payload whole.
const LONGEST_PAYLOAD: usize = 4000;

/// Paths are given from `root`, since CI knows a test by its names on every machine.
pub fn junit(results: &Results, root: &Path) -> String {
    let counts = format!(r#"name="hookrun" tests="{}" failures="{}""#, results.cases.len(), results.failures());
    let cases: String = results.cases.iter().map(|case| format!("    {}\n", test_case(case, root))).collect();
    let mut unreached = String::new();
    for hook in &results.unreached {
        unreached += &format!("No case reached {}:{} ({})\n", portable(&hook.source, root), hook.line, hook.command);
    }
    let start = format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n  <testsuite {counts}>\n");
    format!("{start}{cases}    <system-out>{}</system-out>\n  </testsuite>\n</testsuites>\n", escape_xml(&unreached))
}

fn test_case(case: &CaseResult, root: &Path) -> String {
    let name = escape_xml(&case.name);
    let class = case.source.as_ref().map_or("hookrun".to_owned(), |file| escape_xml(&portable(file, root)));
    let seconds = case.duration_ms / 1000.0;
    let failure = match case.problems.first() {
        Some(first) => format!("<failure message=\"{}\">{}</failure>", escape_xml(first), escape_xml(&details(case))),
        None => String::new(),
    };
    format!("<testcase name=\"{name}\" classname=\"{class}\" time=\"{seconds:.3}\">{failure}</testcase>")
}

/// An error for each failed case, at its line, and then the count.
pub fn github(results: &Results, root: &Path, warns_of_notes: bool) -> String {
    let mut commands = String::new();
    for note in results.cases.iter().filter(|case| warns_of_notes && case.passed).flat_map(|case| &case.notes) {
        commands += &format!("::warning::{}\n", escape_message(note));
    }
    for case in results.cases.iter().filter(|case| !case.passed) {
        let place = case.source.as_ref().zip(case.line);
        let place = place.map(|(file, line)| format!("file={},line={line},", escape_property(&portable(file, root))));
        let properties = format!("{}title={}", place.unwrap_or_default(), escape_property(&case.name));
        commands += &format!("::error {properties}::{}\n", escape_message(&details(case)));
    }
    commands + &format!("{}, {} failed\n", count(results.cases.len(), "case"), results.failures())
}

/// All that is known of why a case failed.
fn details(case: &CaseResult) -> String {
    let mut lines = case.problems.clone();
    lines.extend(case.notes.iter().map(|note| format!("note: {note}")));
    for (form, payload) in case.failed_forms() {
        lines.push(format!("payload {form}: {}", shorten(&payload.to_string(), LONGEST_PAYLOAD)));
    }
    lines.join("\n")
}

/// The path from the root with `/` on every system, or only the file's name when it is elsewhere.
fn portable(path: &str, root: &Path) -> String {
    let path = Path::new(path);
    let Ok(inside) = path.strip_prefix(root) else {
        return path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    };
    inside.iter().map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("/")
}

fn escape_xml(text: &str) -> String {
    visible_lines(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn escape_message(text: &str) -> String {
    visible_lines(text).replace('%', "%25").replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_message(text).replace(':', "%3A").replace(',', "%2C")
}
