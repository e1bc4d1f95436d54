//! Runs a tool that a plugin declares, with the hooks around it.

use schemars::JsonSchema;
use serde::Serialize;

use super::plan::plugin_tools;
use super::{Engine, payload};
use crate::contract::{Call, Settings};
use crate::json::{Object, Wire};
use crate::model::text::{nearest, shorten};
use crate::model::{Decision, Ending, Error, ErrorCode, Event, Outcome, Verdict};
use crate::tool::result_text;

#[derive(Serialize, JsonSchema)]
pub struct ToolRun {
    #[serde(flatten)]
    pub decision: Decision,
    /// What the model is told. It is null while the user has yet to agree.
    pub result: Option<String>,
    pub is_error: bool,
}

/// What the caller says that the user has agreed to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Consent {
    None,
    TheCall,
    /// Also what its hooks ask, which the user cannot know of before they have run.
    TheHooksQuestion,
}

impl Engine<'_> {
    pub fn run_tool(&self, name: &str, input: Object, consent: Consent) -> Result<ToolRun, Error> {
        let fields = Object::default().with("tool_name", name).with("tool_input", input);
        let call = payload::call(&self.caller, Event::PRE_TOOL_USE, fields, &self.config.project.start)?;
        let mut run = self.run_with_hooks(name, &call, consent)?;
        self.record(&call, &mut run.decision);
        Ok(run)
    }

    /// `call` is the `PreToolUse` call for the tool.
    fn run_with_hooks(&self, name: &str, call: &Call, consent: Consent) -> Result<ToolRun, Error> {
        let offered = || self.config.selected().flat_map(|loaded| plugin_tools(self.config, loaded));
        let found = offered().find(|offer| offer.tool.name == name).ok_or_else(|| {
            let meant = nearest(name, offered().map(|offer| offer.tool.name.as_str()));
            let hint = meant.map_or("`hookrun list` shows the tools".into(), |meant| format!("the nearest is {meant}"));
            let notices: String = self.config.notices().iter().map(|notice| format!("\n{}", notice.message)).collect();
            ErrorCode::Tool.because(format!("no plugin declares the tool '{}'; {hint}{notices}", shorten(name, 80)))
        })?;
        if let Some(why) = found.withheld {
            return Err(ErrorCode::Tool.because(format!("the tool '{name}' is switched off: {why}")));
        }
        let (loaded, rules) = (found.loaded, found.rules);
        let denied = |decision: Decision| {
            let result = decision.reason.as_ref().map(|reason| (rules.denial)(name, reason));
            Ok(ToolRun { decision, result, is_error: true })
        };
        let unrun = |verdict, reason| Decision {
            decision: verdict,
            reason: Some(reason),
            notices: self.config.notices(),
            ..Decision::new(call.event)
        };
        let plan_mode = self.is_plan_mode(call).then(|| "plugin tools do not run in plan mode".to_owned());
        if let Some(reason) = plan_mode.or_else(|| (rules.forbids)(Settings::all(&loaded.files), name)) {
            return denied(unrun(Verdict::Deny, reason));
        } else if consent == Consent::None {
            let reason = format!("the tool '{name}' needs the user's consent; pass --approved once it is given");
            return Ok(ToolRun { decision: unrun(Verdict::Ask, reason), result: None, is_error: false });
        }

        let mut decision = self.fire(call).decision;
        if decision.decision == Verdict::Deny {
            return denied(decision);
        } else if decision.decision == Verdict::Ask && consent == Consent::TheCall {
            return Ok(ToolRun { decision, result: None, is_error: false });
        } else if decision.decision == Verdict::Ask {
            (decision.decision, decision.reason) = (Verdict::None, None);
        }
        let fields = call.fields.clone().with_some("tool_input", decision.updated_input.clone());
        let arguments = fields.get("tool_input").map(|input| Wire::of(input, "\n")).unwrap_or_default();
        let outcome = match self.job(&self.config.launch_context(loaded, &found.tool.command), arguments, rules.streams)
        {
            Ok(job) => self.runner.run(&job),
            Err(error) => Outcome::new(Ending::SpawnFailed(error)),
        };
        let (event, key, text) = match (rules.result)(name, &outcome) {
            Ok(text) => (Event::POST_TOOL_USE, "tool_response", text),
            Err(text) => (Event::POST_TOOL_USE_FAILURE, "error", text),
        };
        let after = payload::call(&self.caller, event, fields.with(key, text.as_str()), &self.config.project.start)?;
        decision.append(self.fire(&after).decision);
        // A hook that redacts the result must not leave the original beside it.
        let result = decision.updated_result.as_ref().map_or(text, |new| result_text(new).to_text());
        Ok(ToolRun { decision, result: Some(result), is_error: event == Event::POST_TOOL_USE_FAILURE })
    }
}
