//! Gathers the findings of all hooks, so that each fault is reported once however many hooks have it.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use super::body::Body;
use crate::base::document::Finding;
use crate::base::model::{Code, Severity, Span};

/// A fault of a script file that has one right answer.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct ScriptRepair {
    pub path: PathBuf,
    /// `NotExecutable` or `CrlfScript`.
    pub code: Code,
}

#[derive(Default)]
pub struct LintReport {
    pub findings: Vec<Finding>,
    pub script_repairs: Vec<ScriptRepair>,
    /// The scripts that were not read, each with the reason.
    pub unread: BTreeMap<PathBuf, &'static str>,
    /// Whether the code of the latest hook was all seen, and has no way to block.
    pub never_blocks: bool,
    /// The latest finding in a branch that is not taken.
    dropped: Option<Finding>,
    excused: HashSet<FindingPlace>,
    causes: HashSet<(Code, String)>,
}

#[derive(PartialEq, Eq, Hash)]
struct FindingPlace {
    path: PathBuf,
    span: Span,
    code: Code,
}

impl LintReport {
    pub fn push(&mut self, finding: Finding) -> &mut Finding {
        self.findings.push_mut(finding)
    }

    pub fn push_warning(&mut self, finding: Finding) -> &mut Finding {
        self.push(finding).warning()
    }

    /// An error at a piece of a body's text. It is dropped if that is in a branch that is not taken.
    pub fn add(
        &mut self,
        body: &Body,
        code: Code,
        span: &Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> &mut Finding {
        let finding = Finding::error(code, &body.document, body.locate(span), message, help);
        if body.takes_place(span) { self.push(finding) } else { self.dropped.insert(finding) }
    }

    pub fn warn(
        &mut self,
        body: &Body,
        code: Code,
        span: &Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> &mut Finding {
        self.add(body, code, span, message, help).warning()
    }

    /// Notes that a piece of a script works for this hook. A warning about it from another hook is then dropped,
    /// because a script may serve several events or agents.
    pub fn excuse(&mut self, body: &Body, code: Code, span: &Span) {
        if !body.unit.is_in_config {
            self.excused.insert(FindingPlace { path: body.document.path.clone(), span: body.locate(span), code });
        }
    }

    /// Whether this is the first fault with its cause, such as one missing program, which is then reported once.
    pub fn is_first(&mut self, code: Code, cause: &str) -> bool {
        self.causes.insert((code, cause.to_owned()))
    }

    /// The findings in the order in which they came. Of several at one place, an error is kept before a warning.
    pub fn distinct_findings(&mut self) -> Vec<Finding> {
        let mut findings = std::mem::take(&mut self.findings);
        let is_error = |finding: &Finding| finding.severity == Severity::Error;
        self.excused.extend(findings.iter().filter(|finding| is_error(finding)).map(FindingPlace::of));
        findings.retain(|finding| is_error(finding) || !self.excused.contains(&FindingPlace::of(finding)));
        let mut seen = HashSet::new();
        findings.retain(|finding| seen.insert(FindingPlace::of(finding)));
        findings
    }
}

impl FindingPlace {
    fn of(finding: &Finding) -> Self {
        Self { path: finding.document.path.clone(), span: finding.span.clone(), code: finding.code }
    }
}
