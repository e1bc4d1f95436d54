//! Notices for a call that a guard was meant for, and that hookrun could not show to it as it will really run.

use std::path::Path;

use super::fold::Fold;
use super::{Engine, Omission};
use crate::agent;
use crate::base::json::{Json, Type};
use crate::base::model::text::shorten;
use crate::base::model::{Code, Event, Notice, RunCode};
use crate::contract::{Call, Hook};
use crate::matcher::is_made_of;
use crate::tool::{DeclaredTool, Part, ToolCall};

impl Engine<'_> {
    pub(super) fn report_blind_spots(&self, fold: &mut Fold) {
        let Some(tool) = fold.original_tool() else {
            if let Some(notice) = fold.first_guard.and_then(|source| missing_prompt_notice(&fold.call, source)) {
                fold.omit(Omission::MissingPrompt, notice);
            }
            return;
        };
        if tool.missing_input().is_some()
            && let Some(source) = fold.first_guard.or_else(|| self.source_of_rule_for(tool))
            && let Some(notice) = missing_input_notice(tool, source)
        {
            fold.omit(Omission::MissingInput, notice);
        } else if let Some(recognised) = self.recognised(&fold.call).and_then(|call| call.tool)
            && let Some(source) = fold.first_guard_of_recognised.or_else(|| self.source_of_rule_for(&recognised))
            && let Some(notice) = self.undeclared_tool_notice(&recognised, source)
        {
            let omission =
                if recognised.missing_input().is_some() { Omission::MissingInput } else { Omission::NotSelected };
            fold.votes.withdraw_allows();
            fold.omit(omission, notice);
        }
    }

    fn undeclared_tool_notice(&self, recognised: &ToolCall, source: &Path) -> Option<Notice> {
        let DeclaredTool { name: nearest, standard_name, .. } = recognised.declared()?;
        let (name, standard) = (shorten(&recognised.name, 80), standard_name.as_deref()?);
        let mut message = format!("The tool '{name}' was taken for {standard}, whose guards could only refuse it");
        if *nearest != recognised.name {
            message += &format!(
                ". The nearest name in the profile is '{nearest}'; if that is this tool, write {}",
                table_of(&name)
            );
        } else if self.caller.host.is_none() {
            message += &format!(". Declare it in a --profile, with `as = \"{standard}\"` under {}", table_of(&name));
        }
        Some(Notice::plain(RunCode::UndeclaredTool, message, source))
    }
}

/// For a prompt whose text seems to be under a key that no agent has.
fn missing_prompt_notice(call: &Call, source: &Path) -> Option<Notice> {
    if call.event != Event::USER_PROMPT_SUBMIT || call.fields.given("prompt").is_some() {
        return None;
    }
    let mut fields = call.other_fields();
    for dialect in agent::DIALECTS {
        for key in dialect.spec_for(call.event).map(|spec| dialect.payload_keys(spec)).unwrap_or_default() {
            fields.remove(key.name);
        }
    }
    let may_be_text = |value: &Json| matches!(value.kind(), Type::String | Type::Array | Type::Object);
    let (key, _) = fields
        .iter()
        .find(|(key, value)| *key != "active_skills" && may_be_text(value) && !value.is_empty_or_false())?;
    let message = format!(
        "The payload has `{}` and no `prompt`, so its guards saw no text. Send the text as `prompt`",
        shorten(key, 80)
    );
    Some(Notice::plain(RunCode::MissingInput, message, source))
}

fn missing_input_notice(tool: &ToolCall, source: &Path) -> Option<Notice> {
    let missing = tool.missing_input()?;
    let remedy = match tool.declared() {
        Some(declared) => keys_compared(declared, tool),
        None => "If the tool has keys or a job of its own, declare it in a --profile".to_owned(),
    };
    let name = shorten(&tool.name, 80);
    let message = format!("The call of '{name}' has {missing}, so its guards could not judge it. {remedy}");
    Some(Notice::plain(RunCode::MissingInput, message, source))
}

/// What the profile maps, beside the keys that the call has.
fn keys_compared(declared: &DeclaredTool, tool: &ToolCall) -> String {
    let pairs: Vec<String> = declared.keys.iter().map(|(standard, own)| format!("`{standard}` to `{own}`")).collect();
    let mapped = if pairs.is_empty() { "no keys".to_owned() } else { pairs.join(", ") };
    let input = tool.input.as_object().unwrap_or_default();
    let keys: Vec<String> = input.iter().map(|(key, _)| format!("`{key}`")).collect();
    let present = if keys.is_empty() { "no keys".to_owned() } else { keys.join(", ") };
    format!(
        "The profile maps {mapped}, and the call has {}. Check `keys` under {}",
        shorten(&present, 200),
        table_of(&declared.name)
    )
}

/// The header of a tool's table in a profile.
fn table_of(name: &str) -> String {
    if is_made_of(name, "_-") { format!("[tools.{name}]") } else { format!("[tools.\"{name}\"]") }
}

/// For a matcher of plain names that has missed the call, and that lists the caller's own name for the tool or the
/// right name in another letter case.
pub fn dead_matcher_notice(hook: &Hook, tool: &ToolCall, parts: &[Part]) -> Option<Notice> {
    let text = hook.selector.text.as_deref()?;
    if !hook.event.matches_tools() || !is_made_of(text, " _-,|") {
        return None;
    }
    let (listed, part) = text.split(['|', ',']).map(str::trim).find_map(|listed| {
        let is_near = |name: &str| name.eq_ignore_ascii_case(listed);
        let part = parts.iter().find(|part| is_near(&tool.name) || part.names().any(is_near))?;
        Some((listed, part))
    })?;
    let title = hook.dialect().title;
    let why = if part.names().any(|name| name == listed) {
        format!("{title} does not read it as a list of names")
    } else {
        format!("{title} calls this tool '{}', not '{listed}'", part.name)
    };
    let message = format!("The matcher '{}' missed this call, so its hooks did not run: {why}", shorten(text, 80));
    Some(Notice::new(Code::DeadMatcher, message, hook.path()))
}
