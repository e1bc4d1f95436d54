//! A suite's results as JUnit XML.

use super::page::visible_lines;
use crate::suite::{CaseResult, Results};

fn escape(text: &str) -> String {
    visible_lines(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub fn render(results: &Results) -> String {
    let (tests, failures) = (results.cases.len(), results.cases.iter().filter(|case| !case.passed).count());
    let counts = format!(r#"name="hookrun" tests="{tests}" failures="{failures}""#);
    let cases: String = results.cases.iter().map(case).collect();
    let unreached: String = results
        .unreached
        .iter()
        .map(|hook| format!("No case reached {}:{} ({})\n", hook.source, hook.line, hook.command))
        .collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n  <testsuite {counts}>\n{cases}    \
        <system-out>{}</system-out>\n  </testsuite>\n</testsuites>\n",
        escape(&unreached)
    )
}

fn case(case: &CaseResult) -> String {
    let (name, file) = (escape(&case.name), escape(case.source.as_deref().unwrap_or("hookrun")));
    let failure = case
        .problems
        .first()
        .map(|first| format!("<failure message=\"{}\">{}</failure>", escape(first), escape(&case.problems.join("\n"))));
    let (seconds, failure) = (case.duration_ms / 1000.0, failure.unwrap_or_default());
    format!("    <testcase name=\"{name}\" classname=\"{file}\" time=\"{seconds:.3}\">{failure}</testcase>\n")
}
