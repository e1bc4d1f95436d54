//! Notices for a call that a guard was meant for, and that hookrun could not show to it as it will really run.

use std::path::Path;

use super::fold::Fold;
use super::plan::{Query, plan};
use super::{Engine, Omission};
use crate::agent;
use crate::base::json::{Json, Type};
use crate::base::model::text::shorten;
use crate::base::model::{Code, Event, Notice, RunCode};
use crate::contract::{Call, Hook};
use crate::matcher::is_made_of;
use crate::tool::{Kind, MOST_FILES, Missing, Part, Tool, ToolCall};

impl Engine<'_> {
    pub(super) fn report_blind_spots(&self, fold: &mut Fold) {
        let Some(tool) = fold.original_tool() else {
            if let Some(notice) = fold.first_guard.and_then(|source| missing_prompt_notice(&fold.call, source)) {
                fold.omit(Omission::MissingPrompt, notice);
            }
            return;
        };
        let too_many = fold.readings.are_too_many.then_some(Missing::TooManyReadings);
        if let Some(missing) = tool.missing_input().or(too_many)
            && let Some(source) = fold.first_guard.or_else(|| self.source_of_guard_for(tool, &missing, fold.call.event))
        {
            fold.omit(Omission::MissingInput, missing_input_notice(tool, &missing, source));
        } else if let Some(recognised) = &fold.readings.recognised
            && let Some(source) = fold.first_guard_of_recognised.or_else(|| self.source_of_rule_for(recognised))
        {
            let notice = self.undeclared_tool_notice(&tool.name, recognised, source);
            let omission =
                if recognised.missing_input().is_some() { Omission::MissingInput } else { Omission::NotSelected };
            fold.votes.withdraw_allows();
            fold.omit(omission, notice);
        }
    }

    /// The file of a rule or a guard that watches what a call may do, when it is not known what that is.
    fn source_of_guard_for(&self, tool: &ToolCall, missing: &Missing, event: Event) -> Option<&Path> {
        let possible_tools: &[&str] = match missing {
            _ if !event.is_before_tool() => &[],
            Missing::Form(_) => &["Bash", "Read", "Write", "Edit"],
            Missing::Text => &["Write", "Edit"],
            Missing::Input(_) => &[],
            // A guard with an `if` rule has missed what it was shown, and may be meant for what it was not.
            _ if tool.kind() == Some(Kind::Patch) => &["Write", "Edit"],
            _ => &[agent::FALLBACK.tools.of_kind(tool.kind()?)?.name],
        };
        for bare in possible_tools.iter().filter_map(|name| tool.bare(name)) {
            let query = Query { event: Some(event), tool: Some(&bare), ..Query::default() };
            let mut steps = self.origins().flat_map(|origin| plan(origin.config, origin.loaded, query).steps);
            let guard = steps.find(|step| step.runs() && !step.hook.is_async).map(|step| step.hook.path());
            if let Some(source) = guard.or_else(|| self.source_of_rule_for(&bare)) {
                return Some(source);
            }
        }
        self.source_of_rule_for(tool)
    }

    fn undeclared_tool_notice(&self, called: &str, recognised: &ToolCall, source: &Path) -> Notice {
        let name = shorten(called, 80);
        let standard = recognised.described.and_then(|tool| tool.same_as).unwrap_or("a tool with several jobs");
        let mut message = format!("The tool '{name}' was taken for {standard}, whose guards could only refuse it");
        if recognised.name != called {
            let (nearest, table) = (&recognised.name, table_of(&name));
            message +=
                &format!(". The nearest name in the profile is '{nearest}'; if that is this tool, write {table}");
        } else if self.caller.host.is_none() {
            message += &format!(". Declare it in a --profile, with `as = \"{standard}\"` under {}", table_of(&name));
        }
        Notice::plain(RunCode::UndeclaredTool, message, source)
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

fn missing_input_notice(tool: &ToolCall, missing: &Missing, source: &Path) -> Notice {
    let check_keys = || match tool.declared() {
        Some(declared) => keys_compared(declared, tool),
        None => "If the tool has keys or a job of its own, declare it in a --profile".to_owned(),
    };
    let (problem, remedy) = match missing {
        Missing::Input(what) => (format!("has {what}"), check_keys()),
        Missing::Text => ("has no text".into(), check_keys()),
        Missing::Form(name) => {
            ("fits none of the tool's forms".into(), format!("In a --profile, add one to {}", table_of(name)))
        }
        Missing::Workspace(folder) => (
            format!("names a file in {}, which is not on this machine", folder.display()),
            "If the tools see the project elsewhere, name that folder as `workspace` in a --profile".into(),
        ),
        Missing::TooManyFiles => (format!("changes more than {MOST_FILES} files"), "Name a smaller folder".into()),
        Missing::TooManyReadings => {
            ("can be read in too many ways".into(), "Give a plain, full path, or a command as text".into())
        }
    };
    let name = shorten(&tool.name, 80);
    let message = format!("The call of '{name}' {problem}, so its guards could not judge it. {remedy}");
    Notice::plain(RunCode::MissingInput, message, source)
}

/// What the profile maps, beside the keys that the call has.
fn keys_compared(declared: &Tool, tool: &ToolCall) -> String {
    let pairs: Vec<String> = declared.renames().iter().map(|key| format!("`{}` to `{}`", key.from, key.to)).collect();
    let mapped = if pairs.is_empty() { "no keys".to_owned() } else { pairs.join(", ") };
    let input = tool.input.as_object().unwrap_or_default();
    let keys: Vec<String> = input.iter().map(|(key, _)| format!("`{key}`")).collect();
    let present = if keys.is_empty() { "no keys".to_owned() } else { keys.join(", ") };
    format!(
        "The profile maps {mapped}, and the call has {}. Check `keys` under {}",
        shorten(&present, 200),
        table_of(declared.name)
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
