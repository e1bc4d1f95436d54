//! `if` rules that can never hold.

use super::dead::Dead;
use super::rule_patterns::{self, ONE_RULE};
use super::tool_names::{equivalent_names, own_names};
use crate::base::model::Code;
use crate::base::model::text::{nearest, shorten};
use crate::command::validate::lint::report::LintReport;
use crate::contract::{Field, Hook};
use crate::matcher::Rule;

pub fn check(hook: &Hook, report: &mut LintReport) {
    let Some(text) = hook.condition() else { return };
    let Some(flaw) = flaw(hook, &Rule::parse(text)) else { return };
    let span = hook.span_of(Field::Condition);
    let finding = report.push(hook.finding(Code::DeadCondition, span, flaw.message, flaw.help));
    if flaw.is_certain {
        finding.costs("The hook never runs");
    } else {
        finding.warning().costs("The hook misses the calls that it seems to be for");
    }
}

fn flaw(hook: &Hook, rule: &Rule) -> Option<Dead> {
    if !hook.event.matches_tools() {
        let message = format!("`if` is tested against a tool call, and {} has none", hook.event.name);
        return Some(Dead::certain(message, "Remove it"));
    }
    if rule.tool.starts_with("mcp__") {
        return None;
    }
    let tool = shorten(rule.tool, 80);
    if rule.tool.contains('(') {
        return Some(Dead::certain(format!("'{tool}' does not end with `)`"), ONE_RULE));
    }
    let names = own_names(hook);
    if !names.contains(&rule.tool) {
        let help = nearest(rule.tool, names).map_or(ONE_RULE.to_owned(), |meant| format!("Write `{meant}`"));
        return Some(Dead::certain(format!("'{tool}' is not a tool of {}", hook.dialect().title), help));
    }
    let spellings = equivalent_names(hook.dialect(), rule.tool).into_iter().chain([rule.tool]);
    if hook.selector.matcher.test_any(spellings) == Ok(false) {
        let help = format!("Add {tool} to the matcher, or correct the rule");
        return Some(Dead::certain(format!("`if` is for {tool}, which the matcher leaves out"), help));
    }
    rule_patterns::flaw(hook.dialect(), rule)
}
