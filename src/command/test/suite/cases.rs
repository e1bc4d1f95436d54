//! Case files. Their keys are a stored format: add, never change or remove.

use std::path::Path;

use anyhow::{Context, bail};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use toml::Spanned;

use crate::base::document::{Document, MAX_BYTES};
use crate::base::files::read_regular;
use crate::base::json::Json;
use crate::base::model::{Decision, Verdict};

/// A file of cases for `hookrun test --cases`, in TOML.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Suite {
    #[serde(default, rename = "case")]
    #[schemars(with = "Vec<Case>")]
    cases: Vec<Spanned<Case>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub name: Option<String>,
    /// Unless the payload has `hook_event_name`.
    pub event: Option<String>,
    /// What `fire` would read.
    #[serde(default)]
    pub payload: Map<String, Value>,
    pub expect: Expect,
    /// `false` exempts the case from `--vary`.
    pub vary: Option<bool>,
    /// Where it starts in its file.
    #[serde(skip)]
    pub line: usize,
}

/// At least one of these.
#[derive(Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Expect {
    pub decision: Option<Verdict>,
    pub reason_contains: Option<String>,
    pub context_contains: Option<String>,
    pub feedback_contains: Option<String>,
    /// The whole of the rewritten input.
    pub updated_input: Option<Value>,
}

impl Suite {
    /// The cases of a file. A suite that could not fail is an error.
    pub fn read(path: &Path) -> anyhow::Result<Vec<Case>> {
        let (bytes, _) = read_regular(path, MAX_BYTES)?.context("there is no such file")?;
        let document = Document::new(path, &bytes);
        let suite: Self = match toml::from_str(&document.text) {
            Ok(suite) => suite,
            Err(error) => match error.span() {
                Some(span) => bail!("line {}: {}", document.line(span.start), error.message()),
                None => bail!("{}", error.message()),
            },
        };
        if suite.cases.is_empty() {
            bail!("it has no [[case]]");
        }
        let mut cases = Vec::new();
        for spanned in suite.cases {
            let line = document.line(spanned.span().start);
            let case = Case { line, ..spanned.into_inner() };
            if case.expect.is_empty() {
                bail!(
                    "line {line}: the case expects nothing; give it `expect = {{ decision = \"deny\" }}` or the like"
                );
            }
            if case.expect.looks_for_empty_text() {
                bail!("line {line}: the case looks for an empty text, which any answer contains");
            }
            cases.push(case);
        }
        Ok(cases)
    }
}

impl Expect {
    pub fn decision(decision: Option<Verdict>) -> Self {
        Self { decision, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    fn looks_for_empty_text(&self) -> bool {
        let texts = [&self.reason_contains, &self.context_contains, &self.feedback_contains];
        texts.iter().any(|text| text.as_deref() == Some(""))
    }

    /// Each way in which the decision falls short.
    pub fn misses(&self, decision: &Decision) -> Vec<String> {
        let checks = [
            wrong_verdict(self.decision, decision),
            missing_text("reason", self.reason_contains.as_deref(), decision.reason.as_slice()),
            missing_text("context", self.context_contains.as_deref(), &decision.context),
            missing_text("feedback", self.feedback_contains.as_deref(), &decision.feedback),
            wrong_input(self.updated_input.as_ref(), decision.updated_input.as_ref()),
        ];
        checks.into_iter().flatten().collect()
    }
}

fn wrong_verdict(wanted: Option<Verdict>, decision: &Decision) -> Option<String> {
    let wanted = wanted?;
    if wanted == decision.decision {
        return None;
    }
    Some(format!("expected {wanted}, got {}", verdict_with_reason(decision)))
}

/// `deny (infra/ is managed by terraform)`
pub(super) fn verdict_with_reason(decision: &Decision) -> String {
    match &decision.reason {
        Some(reason) => format!("{} ({reason})", decision.decision),
        None => decision.decision.to_string(),
    }
}

fn missing_text(name: &str, wanted: Option<&str>, texts: &[String]) -> Option<String> {
    let wanted = wanted?;
    let text = texts.join("\n");
    if text.contains(wanted) {
        return None;
    }
    let got = if text.is_empty() { "none".to_owned() } else { format!("'{text}'") };
    Some(format!("expected the {name} to contain '{wanted}', got {got}"))
}

fn wrong_input(wanted: Option<&Value>, rewrite: Option<&Json>) -> Option<String> {
    let wanted = wanted?;
    let Some(rewrite) = rewrite else { return Some(format!("expected the input {wanted}, got no rewrite")) };
    if serde_json::to_value(rewrite).is_ok_and(|rewrite| rewrite == *wanted) {
        return None;
    }
    Some(format!("expected the input {wanted}, got {rewrite}"))
}
