//! Case files. Their keys are a stored format: add, never change or remove.

use std::path::Path;

use anyhow::{Context, bail};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::document::{Document, MAX_BYTES};
use crate::model::{Decision, Verdict};
use crate::process::read_regular;

/// A file of cases for `hookrun test --cases`, in TOML.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Suite {
    #[serde(default, rename = "case")]
    pub cases: Vec<Case>,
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
    /// A suite that could not fail is an error.
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let (bytes, _) = read_regular(path, MAX_BYTES)?.context("there is no such file")?;
        let document = Document::new(path, &bytes);
        let suite: Self = toml::from_str(&document.text).map_err(|error| {
            let line = error.span().map(|span| format!("line {}: ", document.line(span.start))).unwrap_or_default();
            anyhow::anyhow!("{line}{}", error.message())
        })?;
        if suite.cases.is_empty() {
            bail!("it has no [[case]]");
        }
        for (number, Case { expect, .. }) in (1..).zip(&suite.cases) {
            let texts = [&expect.reason_contains, &expect.context_contains, &expect.feedback_contains];
            if *expect == Expect::default() {
                bail!("case {number} expects nothing; give it `expect = {{ decision = \"deny\" }}` or the like");
            } else if texts.iter().any(|text| text.as_deref() == Some("")) {
                bail!("case {number} looks for an empty text, which any answer contains");
            }
        }
        Ok(suite)
    }
}

impl Expect {
    /// Each way in which the decision falls short.
    pub fn misses(&self, decision: &Decision) -> Vec<String> {
        let mut misses = Vec::new();
        if let Some(wanted) = self.decision.filter(|wanted| *wanted != decision.decision) {
            let reason = decision.reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
            misses.push(format!("expected {wanted}, got {}{reason}", decision.decision));
        }
        let texts = [
            ("reason", &self.reason_contains, decision.reason.as_slice()),
            ("context", &self.context_contains, &decision.context),
            ("feedback", &self.feedback_contains, &decision.feedback),
        ];
        for (name, wanted, got) in texts {
            let got = got.join("\n");
            if let Some(wanted) = wanted.as_ref().filter(|wanted| !got.contains(*wanted)) {
                let got = if got.is_empty() { "none".into() } else { format!("'{got}'") };
                misses.push(format!("expected the {name} to contain '{wanted}', got {got}"));
            }
        }
        let input = decision.updated_input.as_ref().map(ToString::to_string);
        let as_value = input.as_ref().and_then(|text| serde_json::from_str::<Value>(text).ok());
        if let Some(wanted) = self.updated_input.as_ref().filter(|wanted| as_value.as_ref() != Some(*wanted)) {
            misses.push(format!("expected the input {wanted}, got {}", input.as_deref().unwrap_or("no rewrite")));
        }
        misses
    }
}
