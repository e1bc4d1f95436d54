//! Case files. Their keys are a stored format: add, never change or remove.

use std::path::Path;

use anyhow::{Context, anyhow, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use toml::Spanned;

use crate::base::document::{Document, MAX_BYTES};
use crate::base::files::read_regular;
use crate::base::model::{Decision, Verdict};
use crate::base::secrets::hidden;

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
        let suite: Self = toml::from_str(&document.text).map_err(|error| match error.span() {
            Some(span) => anyhow!("line {}: {}", document.line(span.start), error.message()),
            None => anyhow!("{}", error.message()),
        })?;
        ensure!(!suite.cases.is_empty(), "it has no [[case]]");
        let mut cases = Vec::new();
        for spanned in suite.cases {
            let line = document.line(spanned.span().start);
            let case = Case { line, ..spanned.into_inner() };
            let example = r#"`expect = { decision = "deny" }`"#;
            ensure!(!case.expect.is_empty(), "line {line}: the case expects nothing; give it {example} or the like");
            let seeks_empty_text = case.expect.texts().contains(&Some(""));
            ensure!(!seeks_empty_text, "line {line}: the case looks for an empty text, which any answer contains");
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

    fn texts(&self) -> [Option<&str>; 3] {
        [&self.reason_contains, &self.context_contains, &self.feedback_contains].map(Option::as_deref)
    }

    /// Each way in which the decision falls short.
    pub fn misses(&self, decision: &Decision) -> Vec<String> {
        let mut misses = Vec::new();
        if let Some(wanted) = self.decision.filter(|wanted| *wanted != decision.decision) {
            misses.push(format!("expected {wanted}, got {}", verdict_with_reason(decision)));
        }
        let given =
            [("reason", decision.reason.as_slice()), ("context", &decision.context), ("feedback", &decision.feedback)];
        for (wanted, (name, texts)) in self.texts().into_iter().zip(given) {
            let text = texts.join("\n");
            if let Some(wanted) = wanted.filter(|wanted| !text.contains(wanted)) {
                let got = if text.is_empty() { "none".to_owned() } else { format!("'{}'", hidden(&text)) };
                misses.push(format!("expected the {name} to contain '{wanted}', got {got}"));
            }
        }
        let rewrite = decision.updated_input.as_ref().and_then(|input| serde_json::to_value(input).ok());
        if let Some(wanted) = self.updated_input.as_ref().filter(|wanted| rewrite.as_ref() != Some(wanted)) {
            let got = rewrite.map_or("no rewrite".to_owned(), |rewrite| hidden(&rewrite.to_string()));
            misses.push(format!("expected the input {wanted}, got {got}"));
        }
        misses
    }
}

/// `deny (infra/ is managed by terraform)`
pub fn verdict_with_reason(decision: &Decision) -> String {
    match &decision.reason {
        Some(reason) => format!("{} ({})", decision.decision, hidden(reason)),
        None => decision.decision.to_string(),
    }
}
