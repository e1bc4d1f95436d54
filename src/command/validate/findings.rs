//! What `validate` found. Its keys are a released interface: add, never change or remove.

use schemars::JsonSchema;
use serde::Serialize;

use super::lint::Validation;
use crate::base::document::Finding;
use crate::base::model::{OUTPUT_VERSION, Severity};

#[derive(Serialize, JsonSchema)]
pub struct Findings {
    version: u32,
    findings: Vec<Reported>,
    /// The config and policy files that were checked.
    checked: Vec<String>,
    /// The scripts that hooks run, and that were not read.
    unread: Vec<UnreadScript>,
}

#[derive(Serialize, JsonSchema)]
struct UnreadScript {
    path: String,
    reason: &'static str,
}

#[derive(Serialize, JsonSchema)]
struct Reported {
    /// `hookrun validate --explain CODE` explains it.
    code: String,
    severity: Severity,
    message: String,
    help: String,
    /// The config file or the script that has the fault.
    source: String,
    line: usize,
    /// In characters, from 1.
    column: usize,
}

impl Findings {
    pub fn of(review: &Validation) -> Self {
        let reported = |finding: &Finding| Reported {
            code: finding.code.to_string(),
            severity: finding.severity,
            message: finding.message_with_cost(),
            help: finding.help.clone(),
            source: finding.document.path.display().to_string(),
            line: finding.line(),
            column: finding.column(),
        };
        let checked = review.files.iter().map(|file| &file.source.path).chain(&review.policies);
        let unread = review.unread.iter();
        Self {
            version: OUTPUT_VERSION,
            findings: review.findings.iter().map(reported).collect(),
            checked: checked.map(|path| path.display().to_string()).collect(),
            unread: unread.map(|(path, reason)| UnreadScript { path: path.display().to_string(), reason }).collect(),
        }
    }
}
