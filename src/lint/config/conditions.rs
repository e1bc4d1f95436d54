//! `if` rules that can never hold.

use super::tool_names::{equivalent_names, own_names};
use crate::contract::{Field, Hook};
use crate::lint::report::Report;
use crate::matcher::Rule;
use crate::model::Code;
use crate::model::text::{nearest, shorten};
use crate::tool::Kind;

const ONE_RULE: &str = "Write one rule, as in `Bash(git push *)`; a second rule needs a second handler";

pub fn check(hook: &Hook, report: &mut Report) {
    let Some(text) = hook.condition() else { return };
    let rule = Rule::parse(text);
    let tool = shorten(rule.tool, 80);
    let names = own_names(hook);
    let (message, help) = if !hook.event.matches_tools() {
        (format!("`if` is tested against a tool call, and {} has none", hook.event.name), "Remove it".to_owned())
    } else if rule.tool.starts_with("mcp__") {
        return;
    } else if rule.tool.contains('(') {
        (format!("'{tool}' does not end with `)`"), ONE_RULE.to_owned())
    } else if !names.contains(&rule.tool) {
        let help = nearest(rule.tool, names).map_or(ONE_RULE.to_owned(), |meant| format!("Write `{meant}`"));
        (format!("'{tool}' is not a tool of {}", hook.dialect().title), help)
    } else if is_left_out_by_the_matcher(hook, rule.tool) {
        let help = format!("Add {tool} to the matcher, or correct the rule");
        (format!("`if` is for {tool}, which the matcher leaves out"), help)
    } else if text.contains('(') && !text.trim().ends_with("(*)") && takes_no_pattern(hook, rule.tool) {
        let help = format!("Write `{tool}` alone, and test its input in the script");
        (format!("{} tests no pattern against a call of {tool}", hook.dialect().title), help)
    } else {
        return;
    };
    let finding = hook.finding(Code::DeadCondition, hook.span_of(Field::Condition), message, help);
    report.push(finding).costs("The hook never runs");
}

fn is_left_out_by_the_matcher(hook: &Hook, tool: &str) -> bool {
    let mut names = equivalent_names(hook.dialect(), tool);
    names.push(tool);
    names.iter().all(|name| hook.selector.matcher.test(name) == Ok(false))
}

/// A pattern in an `if` rule is for a command or a path, and these tools have neither.
fn takes_no_pattern(hook: &Hook, name: &str) -> bool {
    let tool = hook.dialect().tools.tools.iter().find(|tool| tool.name == name || tool.aliases.contains(&name));
    tool.is_some_and(|tool| matches!(tool.kind, Kind::Agent | Kind::WebFetch | Kind::WebSearch))
}
