//! Runs a tool that a plugin declares, with the hooks around it.

use schemars::JsonSchema;
use serde::Serialize;

use super::Engine;
use super::plan::{Offer, plugin_tools};
use crate::base::json::{Object, Wire};
use crate::base::model::text::{nearest, shorten};
use crate::base::model::{Decision, Error, ErrorCode, Event, Verdict};
use crate::contract::{Call, Settings};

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
pub enum ToolConsent {
    None,
    TheCall,
    /// Also what its hooks ask, which the user cannot know of before they have run.
    TheHooksQuestion,
}

impl<'a> Engine<'a> {
    pub fn run_tool(&self, name: &str, input: Object, consent: ToolConsent) -> Result<ToolRun, Error> {
        let fields = Object::default().with("tool_name", name).with("tool_input", input);
        let call = self.call(Event::PRE_TOOL_USE, fields)?;
        let offer = self.find_tool(name)?;
        let decision = self.decide_before_tool(&offer, &call, consent);
        let mut run = match decision.decision {
            Verdict::None | Verdict::Allow => self.run_allowed_tool(&offer, &call, decision)?,
            Verdict::Ask => ToolRun { decision, result: None, is_error: false },
            Verdict::Deny => {
                let result = decision.reason.as_ref().map(|reason| (offer.rules.denial)(name, reason));
                ToolRun { decision, result, is_error: true }
            }
        };
        self.record(&call, &mut run.decision);
        Ok(run)
    }

    fn find_tool(&self, name: &str) -> Result<Offer<'a>, Error> {
        let mut offers: Vec<Offer> =
            self.config.selected().flat_map(|loaded| plugin_tools(self.config, loaded)).collect();
        let Some(index) = offers.iter().position(|offer| offer.tool.name == name) else {
            let mut message = format!("no plugin declares the tool '{}'; ", shorten(name, 80));
            match nearest(name, offers.iter().map(|offer| offer.tool.name.as_str())) {
                Some(meant) => message += &format!("the nearest is {meant}"),
                None => message += "`hookrun list` shows the tools",
            }
            for notice in self.config.notices() {
                message += &format!("\n{}", notice.message);
            }
            return Err(ErrorCode::Tool.because(message));
        };
        let offer = offers.swap_remove(index);
        match &offer.withheld {
            Some(why) => Err(ErrorCode::Tool.because(format!("the tool '{name}' is switched off: {why}"))),
            None => Ok(offer),
        }
    }

    /// Plan mode, the settings and the user's consent come first, and no hook runs for a call that they stop.
    fn decide_before_tool(&self, offer: &Offer, call: &Call, consent: ToolConsent) -> Decision {
        let name = &offer.tool.name;
        let without_hooks = |verdict, reason: String| Decision {
            decision: verdict,
            reason: Some(reason),
            notices: self.config.notices(),
            ..Decision::new(call.event)
        };
        if self.is_plan_mode(call) {
            return without_hooks(Verdict::Deny, "plugin tools do not run in plan mode".into());
        }
        if let Some(reason) = (offer.rules.forbids)(Settings::all(&offer.loaded.files), name) {
            return without_hooks(Verdict::Deny, reason);
        }
        if consent == ToolConsent::None {
            let reason = format!("the tool '{name}' needs the user's consent; pass --approved once it is given");
            return without_hooks(Verdict::Ask, reason);
        }
        let mut decision = self.fire(call.clone()).decision;
        if decision.decision == Verdict::Ask && consent == ToolConsent::TheHooksQuestion {
            decision.decision = Verdict::None;
            decision.reason = None;
        }
        decision
    }

    fn run_allowed_tool(&self, offer: &Offer, call: &Call, mut decision: Decision) -> Result<ToolRun, Error> {
        let fields = call.fields.clone().with_some("tool_input", decision.updated_input.clone());
        let arguments = fields.get("tool_input").map(|input| Wire::of(input, "\n")).unwrap_or_default();
        let context = self.config.launch_context(offer.loaded, &offer.tool.command);
        let outcome = self.runner.run_all(&[self.command_job(&context, arguments, offer.rules.streams)]).remove(0);

        let told = (offer.rules.result)(&offer.tool.name, &outcome);
        let mut after = match &told {
            Ok(text) => self.call(Event::POST_TOOL_USE, fields.with("tool_response", text.as_str()))?,
            Err(text) => self.call(Event::POST_TOOL_USE_FAILURE, fields.with("error", text.as_str()))?,
        };
        after.use_id(call.tool_use_id());
        decision.append(self.fire(after).decision);

        let is_error = told.is_err();
        let (Ok(text) | Err(text)) = told;
        // A hook that redacts the result must not leave the original beside it.
        let result = decision.updated_result_text.clone().unwrap_or(text);
        Ok(ToolRun { decision, result: Some(result), is_error })
    }
}
