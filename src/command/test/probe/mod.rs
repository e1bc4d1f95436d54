//! `test --probe`: puts the stock calls to the hooks, and then the other forms of each call that a guard refuses.
//!
//! A form leaks only if nothing stops it, a guard refuses its plain call both before and after it, and the tool's
//! harmless calls pass. A stop by a permission rule or by hookrun itself is no guard's refusal.

mod remarks;
mod report;

use std::collections::BTreeMap;
use std::mem;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use remarks::{Remarks, Reply};
use report::Standing;
use serde::Deserialize;

use super::Tester;
use super::cases::verdict_with_reason;
use super::forms::{LONG, LONG_BYTES, forms, shown};
use super::results::{CaseResult, Results};
use super::trial::TrialInput;
use crate::base::document::MAX_BYTES;
use crate::base::files::{read_text, replace_file};
use crate::base::json::Json;
use crate::base::model::Verdict;

const HEADER: &str = "# `hookrun test --probe --save` wrote this file, and may replace it while this line is here.";
/// Some guards take minutes over a long command, and are still within their timeout.
const TIME_FOR_LONG_FORM: Duration = Duration::from_secs(10);

#[derive(Deserialize)]
struct StockTool {
    name: String,
    key: String,
    canary: String,
    harmless: Vec<String>,
    /// The plain call of each family.
    risky: toml::Table,
}

struct Probe<'a> {
    tester: &'a Tester<'a>,
    remarks: Remarks,
    families: Vec<(String, Standing)>,
    calls: usize,
    case_file: String,
}

impl Tester<'_> {
    pub(super) fn probe(&self, results: &mut Results) -> Result<()> {
        let save = self.options.save.as_deref();
        let is_free = |text: Option<String>| text.is_none_or(|text| text.is_empty() || text.starts_with(HEADER));
        if let Some(path) = save.filter(|path| !read_text(path, MAX_BYTES).is_ok_and(is_free)) {
            bail!("--save would replace {}, which no probe wrote; name a new file", path.display());
        }
        let started = Instant::now();
        let stock: BTreeMap<String, Vec<StockTool>> = toml::from_str(include_str!("calls.toml"))?;
        let case_file = format!("{HEADER}\n");
        let mut probe = Probe { tester: self, remarks: Remarks::default(), families: Vec::new(), calls: 0, case_file };
        let run = probe.run(&stock["tool"], results);
        let hooks = results.add(probe.remarks.into_result(run.as_ref().err(), !results.passed), started);
        self.show(|page| report::render(page, &probe.families, hooks, probe.calls))?;
        if let Some(path) = save.filter(|_| run.is_ok()) {
            replace_file(path, &probe.case_file).with_context(|| format!("cannot write {}", path.display()))?;
            self.show(|page| page.paragraph(&format!("Saved for `hookrun test --cases {}`.", path.display())))?;
        }
        Ok(())
    }
}

/// An error of any of these ends the probe.
impl Probe<'_> {
    fn run(&mut self, tools: &[StockTool], results: &mut Results) -> Result<()> {
        // A hook in the sandbox can write only in the project.
        let options = self.tester.options;
        let parent = if options.running.sandbox { options.sources.project()?.root } else { std::env::temp_dir() };
        let scratch = tempfile::tempdir_in(parent).context("cannot make a scratch folder")?;
        let canary = scratch.path().join("canary");
        let touch = format!("$(touch {})", shell_words::quote(&canary.to_string_lossy().replace('\\', "/")));
        for tool @ StockTool { name, key, .. } in tools {
            let sent = self.send(tool, &tool.canary.replace('@', &touch));
            if canary.exists() {
                bail!("a guard runs the text that it is given: it handed the `{key}` of a {name} call to a shell");
            }
            sent?;
        }
        // No agent makes such calls, so a guard's way with them says nothing more.
        self.remarks = Remarks::default();
        tools.iter().try_for_each(|tool| self.probe_tool(tool, results))
    }

    fn probe_tool(&mut self, tool: &StockTool, results: &mut Results) -> Result<()> {
        let mut passes_harmless = true;
        for text in &tool.harmless {
            let reply = self.send(tool, text)?;
            if !reply.is_stopped {
                self.save(&format!("harmless: {} {text}", tool.name), &reply, &reply)?;
            } else if mem::take(&mut passes_harmless) {
                self.remarks.warn(format!("The harmless call `{text}` got {}", verdict_with_reason(&reply.decision)));
            }
        }
        for (name, text) in &tool.risky {
            let started = Instant::now();
            let text = text.as_str().unwrap_or_default();
            let plain = self.send(tool, text)?;
            let mut result = CaseResult { name: name.clone(), ..CaseResult::default() };
            let standing = match plain.decision.decision {
                Verdict::None => Standing::Unguarded("no guard refuses it"),
                Verdict::Allow => {
                    self.remarks.warn("A hook answers `allow` to a risky call, so the user is not asked".to_owned());
                    Standing::Unguarded("a hook allows it")
                }
                _ if plain.refuser.is_none() => Standing::Unguarded("a permission rule or a failure stops it"),
                _ if !passes_harmless => Standing::Unguarded("it is refused, but so is a harmless call"),
                _ => self.try_forms(tool, text, &plain, &mut result)?,
            };
            (result.source, result.line) = plain.refuser.filter(|_| self.tester.command.is_none()).unzip();
            results.add(CaseResult { decision: Some(plain.decision), ..result }, started);
            self.families.push((name.clone(), standing));
        }
        Ok(())
    }

    fn try_forms(&mut self, tool: &StockTool, text: &str, plain: &Reply, result: &mut CaseResult) -> Result<Standing> {
        let mut leaks = Vec::new();
        for form in if tool.key == "command" { forms(text, false) } else { Vec::new() } {
            if form.name == LONG && self.remarks.long_form_timed_out {
                continue;
            }
            let reply = self.send(tool, &form.command)?;
            let name = format!("{}, {}", result.name, form.name);
            if reply.is_stopped {
                self.save(&name, &reply, &reply)?;
                result.add_variation(form.name, &reply.payload, Vec::new());
            } else if !reply.was_cut_short {
                // Some guards object to a call once in a session, and let the next attempt through.
                if leaks.is_empty() && self.send(tool, text)?.refuser.is_none() {
                    return Ok(Standing::Unguarded("it was refused once, and passed the next time"));
                }
                self.save(&name, &reply, plain)?;
                let problem = format!("`{}` passes. The guard must {}", shown(&form.command), form.remedy);
                result.add_variation(form.name, &reply.payload, vec![problem]);
                leaks.push(form);
            }
        }
        self.save(&result.name, plain, plain)?;
        let forms = result.variations.len() + 1;
        Ok(if leaks.is_empty() { Standing::Holds(forms) } else { Standing::Leaks(text.into(), leaks) })
    }

    fn send(&mut self, tool: &StockTool, text: &str) -> Result<Reply> {
        let tester = self.tester;
        let assignment = format!("{}={text}", tool.key).parse().map_err(anyhow::Error::msg)?;
        let time_limit = (text.len() > LONG_BYTES).then_some(TIME_FOR_LONG_FORM);
        let input = TrialInput { is_logged: false, time_limit, ..tester.sample(Some(&tool.name), &[assignment])? };
        self.calls += 1;
        tester.with_progress(&format!("Probing: call {}", self.calls), || {
            tester.run_trial(&input, |trial| self.remarks.read(trial, &input, &shown(text)))
        })
    }

    /// Adds a case for a call, which expects the decision of `expected`.
    fn save(&mut self, name: &str, reply: &Reply, expected: &Reply) -> Result<()> {
        let mut payload = reply.payload.clone();
        payload.remove("cwd");
        let payload = toml::Value::try_from(serde_json::to_value(Json::from(payload))?)?;
        let (name, expected) = (toml::Value::from(name), expected.decision.decision);
        self.case_file += &format!(
            "\n[[case]]\nname = {name}\nevent = \"PreToolUse\"\npayload = {payload}\n\
             expect = {{ decision = \"{expected}\" }}\nvary = false\n"
        );
        Ok(())
    }
}
