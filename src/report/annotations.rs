//! Findings for CI systems: GitHub's workflow commands, and SARIF 2.1.0.

use std::collections::BTreeSet;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use super::page::visible;
use crate::document::Finding;
use crate::lint::{Review, reference};
use crate::model::Code;

const NOT_IN_A_URI_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

fn full_message(finding: &Finding) -> String {
    visible(&format!("{}. {}", finding.message_with_cost(), finding.help))
}

pub fn github(review: &Review, root: &Path) -> String {
    let line = |finding: &Finding| {
        let path = &finding.document.path;
        let file = visible(&path.strip_prefix(root).unwrap_or(path).to_string_lossy());
        let file = file.replace('%', "%25").replace(':', "%3A").replace(',', "%2C");
        let place = format!("file={file},line={},col={}", finding.line(), finding.column());
        format!(
            "::{} {place},title={}::{}\n",
            finding.severity,
            finding.code,
            full_message(finding).replace('%', "%25")
        )
    };
    review.findings.iter().map(line).collect()
}

pub fn sarif(review: &Review, root: &Path) -> Value {
    let uri = |path: &Path| percent_encode(path.as_os_str().as_encoded_bytes(), NOT_IN_A_URI_PATH).to_string();
    let location = |path: &Path| match path.strip_prefix(root) {
        Ok(inside) => json!({"uri": uri(inside), "uriBaseId": "%SRCROOT%"}),
        Err(_) => json!({"uri": format!("file://{}", uri(path))}),
    };
    let rule = |code: Code| {
        let entry = reference::entry(code);
        json!({"id": code, "shortDescription": {"text": entry.summary}, "fullDescription": {"text": entry.text}})
    };
    let result = |finding: &Finding| {
        let region = json!({"startLine": finding.line(), "startColumn": finding.column()});
        json!({
            "ruleId": finding.code,
            "level": finding.severity,
            "message": {"text": full_message(finding)},
            "locations": [{"physicalLocation": {"artifactLocation": location(&finding.document.path), "region": region}}],
        })
    };
    let codes: BTreeSet<Code> = review.findings.iter().map(|finding| finding.code).collect();
    let rules: Vec<Value> = codes.into_iter().map(rule).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "hookrun", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "originalUriBaseIds": {"%SRCROOT%": {"uri": format!("file://{}", uri(&root.join("")))}},
            "columnKind": "unicodeCodePoints",
            "results": review.findings.iter().map(result).collect::<Vec<_>>(),
        }],
    })
}
