//! Notices for a call that a guard was meant for, and that hookrun could not show to it as it will really run.

use std::collections::HashSet;
use std::path::Path;

use super::Engine;
use super::fold::Fold;
use super::plan::{Circumstances, Query, plan_call};
use crate::agent;
use crate::base::json::Object;
use crate::base::model::text::shorten;
use crate::base::model::{Code, Notice, RunCode, Status};
use crate::contract::{Call, Hook};
use crate::matcher::is_made_of;
use crate::run::caller::Caller;
use crate::tool::{DeclaredTool, Kind, Part, ToolCall};

/// A hook or a permission rule that a call went past.
struct PassedGuard<'a> {
    label: String,
    source: &'a Path,
}

impl Engine<'_> {
    pub(super) fn report_blind_spots(&self, circumstances: Circumstances, fold: &mut Fold) {
        let Some(tool) = fold.original_tool() else { return };
        let guard_source = fold.first_matched_source().map(Path::new).or_else(|| self.source_of_rule_for(tool));
        if let Some(notice) = guard_source.and_then(|source| missing_input_notice(tool, source)) {
            fold.votes.withdraw_allows();
            fold.not_judged(notice);
        } else if let Some(notice) = self.undeclared_tool_notice(&fold.call, circumstances) {
            fold.notice(notice);
        }
    }

    fn undeclared_tool_notice(&self, call: &Call, circumstances: Circumstances) -> Option<Notice> {
        let tool = call.tool.as_ref()?;
        if !call.event.is_before_tool() || !tool.is_undeclared() {
            return None;
        }
        self.near_name_notice(tool, call, circumstances).or_else(|| self.lookalike_notice(tool, call, circumstances))
    }

    /// Only letter case and separators count. Names that differ by a letter are often two real tools.
    fn near_name_notice(&self, tool: &ToolCall, call: &Call, circumstances: Circumstances) -> Option<Notice> {
        let near = self.caller.declared.iter().find(|declared| declared.is_named_like(&tool.name))?;
        let guard = self.passed_guard(near.standard_name.as_deref()?, call, circumstances)?;
        let name = shorten(&tool.name, 80);
        let message = format!(
            "The profile does not declare the tool '{name}', and {} did not see it. The nearest name there is '{}'; \
             if that is this tool, write {}",
            guard.label,
            near.name,
            table_of(&name)
        );
        Some(Notice::new(RunCode::UndeclaredTool, message, guard.source))
    }

    fn lookalike_notice(&self, tool: &ToolCall, call: &Call, circumstances: Circumstances) -> Option<Notice> {
        let kind = tool.undeclared_kind()?;
        // Guards on edits see a patch, one file at a time.
        let usual = agent::FALLBACK.tools.of_kind(if kind == Kind::Patch { Kind::Edit } else { kind })?.name;
        if agent::FALLBACK.tools.others.contains(&tool.name.as_str()) {
            return None;
        }
        let PassedGuard { label, source } = self.passed_guard(usual, call, circumstances)?;
        let name = shorten(&tool.name, 80);
        let remedy = if self.caller.host.is_some() {
            format!("Guard it with a hook whose matcher names '{name}'")
        } else {
            let standard = if kind == Kind::Patch { "apply_patch" } else { usual };
            format!("Declare the tool in a --profile, with `as = \"{standard}\"` under {}", table_of(&name))
        };
        let message = format!("The tool '{name}' looks like {usual} by its keys, and {label} did not see it. {remedy}");
        Some(Notice::new(RunCode::UndeclaredTool, message, source))
    }

    /// A guard of the standard tool that did not see the call.
    fn passed_guard(&self, standard_name: &str, call: &Call, circumstances: Circumstances) -> Option<PassedGuard<'_>> {
        let places = call.tool.as_ref()?.places.clone();
        let lookalike = Caller::standard().tool_call_in(standard_name, Object::default().into(), places).ok()?;
        Some(match self.guard_for_only(&lookalike, call, circumstances) {
            Some(hook) => PassedGuard { label: hook.label(), source: hook.path() },
            None => PassedGuard { label: "a permission rule".to_owned(), source: self.source_of_rule_for(&lookalike)? },
        })
    }

    /// A hook that would run for `lookalike`, and that does not run for `call`.
    fn guard_for_only(&self, lookalike: &ToolCall, call: &Call, circumstances: Circumstances) -> Option<&Hook> {
        let real_query = Query::of(call, self.is_plan_mode(call));
        let lookalike_query = Query { tool: Some(lookalike), fields: None, ..real_query };
        for loaded in self.config.selected() {
            let real_steps = plan_call(self.config, loaded, real_query, circumstances).steps;
            let matched = real_steps.iter().filter(|step| step.status != Status::NoMatch);
            let saw_it: HashSet<*const Hook> = matched.map(|step| std::ptr::from_ref(step.hook)).collect();
            for step in plan_call(self.config, loaded, lookalike_query, circumstances).steps {
                if step.status == Status::Active && !saw_it.contains(&std::ptr::from_ref(step.hook)) {
                    return Some(step.hook);
                }
            }
        }
        None
    }
}

fn missing_input_notice(tool: &ToolCall, source: &Path) -> Option<Notice> {
    let missing = tool.missing_input()?;
    let remedy = match tool.declared() {
        Some(declared) => keys_compared(declared, tool),
        None => "If the tool has keys or a job of its own, declare it in a --profile".to_owned(),
    };
    let name = shorten(&tool.name, 80);
    let message = format!("The call of '{name}' has {missing}, so its guards could not judge it. {remedy}");
    Some(Notice::new(RunCode::MissingInput, message, source))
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
