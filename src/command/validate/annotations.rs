//! Findings for CI systems: GitHub's workflow commands, and SARIF 2.1.0.

use std::collections::BTreeSet;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use super::lint::{Validation, reference};
use crate::base::document::Finding;
use crate::base::model::Code;
use crate::command::shared::page::visible;

const NOT_IN_A_URI_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

fn full_message(finding: &Finding) -> String {
    visible(&format!("{}. {}", finding.message_with_cost(), finding.help))
}

/// Both formats separate folders with `/` on every system.
fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

pub fn github(review: &Validation, root: &Path) -> String {
    let mut lines = String::new();
    for finding in &review.findings {
        let path = &finding.document.path;
        let file = visible(&with_slashes(path.strip_prefix(root).unwrap_or(path)));
        let file = file.replace('%', "%25").replace(':', "%3A").replace(',', "%2C");
        let place = format!("file={file},line={},col={}", finding.line(), finding.column());
        let message = full_message(finding).replace('%', "%25");
        lines += &format!("::{} {place},title={}::{message}\n", finding.severity, finding.code);
    }
    lines
}

pub fn sarif(review: &Validation, root: &Path) -> Value {
    let codes: BTreeSet<Code> = review.findings.iter().map(|finding| finding.code).collect();
    let rules: Vec<Value> = codes.into_iter().map(rule).collect();
    let results: Vec<Value> = review.findings.iter().map(|finding| result(finding, root)).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "hookrun", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "originalUriBaseIds": {"%SRCROOT%": {"uri": file_uri(&root.join(""))}},
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    })
}

fn rule(code: Code) -> Value {
    let entry = reference::entry(code);
    let help = format!("{}\n\n`hookrun validate --explain {code}` shows an example.", entry.text);
    json!({
        "id": code,
        "shortDescription": message(&entry.summary),
        "fullDescription": message(&entry.text),
        "help": message(&help),
    })
}

fn result(finding: &Finding, root: &Path) -> Value {
    let document = &finding.document;
    let file = match document.path.strip_prefix(root) {
        Ok(inside) => json!({"uri": uri_path(inside), "uriBaseId": "%SRCROOT%"}),
        Err(_) => json!({"uri": file_uri(&document.path)}),
    };
    let region = json!({
        "startLine": finding.line(),
        "startColumn": finding.column(),
        "endLine": document.line(finding.span.end),
        "endColumn": document.column(finding.span.end),
    });
    json!({
        "ruleId": finding.code,
        "level": finding.severity,
        "message": message(&full_message(finding)),
        "locations": [{"physicalLocation": {"artifactLocation": file, "region": region}}],
    })
}

/// In SARIF, `{0}` is a placeholder, so a brace that is text is written twice.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}")})
}

fn uri_path(path: &Path) -> String {
    percent_encode(with_slashes(path).as_bytes(), NOT_IN_A_URI_PATH).to_string()
}

fn file_uri(path: &Path) -> String {
    format!("file:///{}", uri_path(path).trim_start_matches('/'))
}
