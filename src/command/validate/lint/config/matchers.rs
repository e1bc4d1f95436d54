//! Matchers that match nothing, or everything.

use super::dead::Dead;
use super::tool_names::{self, may_match};
use crate::base::document::{FileFormat, Repair, TextEdit};
use crate::base::model::text::shorten;
use crate::base::model::{Code, Severity};
use crate::command::validate::lint::fix::replacing_string;
use crate::command::validate::lint::report::LintReport;
use crate::contract::{ConfigFile, Field, Hook, Only, Subject};
use crate::matcher::{Matcher, Rule};

/// A matcher that a person wrote has fewer, and each costs a compilation.
const MOST_ALTERNATIVES: usize = 100;

pub fn check(file: &ConfigFile, hook: &Hook, report: &mut LintReport) {
    let (selector, event) = (&hook.selector, hook.event);
    let Some(text) = selector.text.as_deref() else { return };
    if matches!(selector.matcher, Matcher::All) {
        return;
    }
    let title = hook.dialect().title;
    let at_matcher = |code, message: String, help| hook.finding(code, selector.span.clone(), message, help);
    if event.subject != Subject::Ignored
        && let Some(problem) = selector.matcher.compile_problem()
    {
        let message = format!("matcher '{}' is not a valid {problem}", shorten(text, 80));
        let help = "Correct the pattern, or leave it out to match everything";
        report.push(at_matcher(Code::BadMatcher, message, help)).costs("It never matches");
        return;
    }
    match event.subject {
        Subject::Ignored if text != ".*" && !may_match(&selector.matcher, "any_subject") => {
            let message = format!("{title} ignores a matcher on {}", event.name);
            let finding = at_matcher(Code::IgnoredMatcher, message, "Remove the matcher");
            report.push_warning(finding).costs("The hook runs every time");
        }
        Subject::Fixed(subject) if !may_match(&selector.matcher, subject) => {
            let message = format!("on {}, {title} tests the matcher against '{subject}'", event.name);
            report.push(at_matcher(Code::DeadMatcher, message, "Remove the matcher")).costs("The hook never runs");
        }
        Subject::Command if text.starts_with(char::is_uppercase) && tool_names::is_any_agents(text) => {
            let message = format!("on {}, {title} tests the matcher against the command's text", event.name);
            let cost = format!("The hook runs only for commands with '{text}' in them");
            report.push(at_matcher(Code::DeadMatcher, message, "Remove the matcher")).costs(cost);
        }
        Subject::Key(_, [_, ..]) => alternatives(file, hook, report),
        Subject::Tool | Subject::RealTool if !matches!(event.only, Some(Only::Mcp)) => alternatives(file, hook, report),
        _ => {}
    }
}

/// `Edit(*.env)` and `*.env` do not compile, because they were never meant as a regex.
pub fn check_broken(file: &ConfigFile, hook: &Hook, report: &mut LintReport) {
    let selector = &hook.selector;
    if !hook.event.matches_tools() || selector.matcher.problem().is_none() {
        return;
    }
    let text = shorten(selector.text.as_deref().unwrap_or_default(), 80);
    let rule = tool_names::permission_rule(hook.dialect(), &text);
    let Some(dead) = rule.or_else(|| tool_names::path_pattern(hook.dialect(), &text)) else { return };
    let finding = report.push(hook.finding(Code::BadMatcher, selector.span.clone(), dead.message, dead.help));
    finding.costs("It is no valid pattern, and never matches").repair = moving_rule(file, hook);
}

/// `None` when the alternative matches, or may.
fn judge(hook: &Hook, written: &str, matcher: &Matcher) -> Option<Dead> {
    let Subject::Key(key, values) = hook.event.subject else { return tool_names::judge(hook, written, matcher) };
    if values.iter().any(|value| may_match(matcher, value)) {
        return None;
    }
    let help = format!("Write one of {}, or leave the matcher out for all", values.join(", "));
    Some(Dead::certain(format!("'{written}' is no `{key}` of {}", hook.event.name), help))
}

fn alternatives(file: &ConfigFile, hook: &Hook, report: &mut LintReport) {
    let selector = &hook.selector;
    let mut alternatives = selector.matcher.alternatives();
    alternatives.truncate(MOST_ALTERNATIVES);
    if alternatives.is_empty() {
        let help = "Leave it out to match everything";
        let finding = hook.finding(Code::DeadMatcher, selector.span.clone(), "the matcher names nothing", help);
        report.push(finding).costs("The hook never runs");
    }
    let enclosed = format!("({})", selector.text.as_deref().unwrap_or_default());
    let has_an_empty_one = ["(|", "||", "|)"].iter().any(|gap| enclosed.contains(gap));
    if has_an_empty_one && may_match(&selector.matcher, "any_subject") {
        let message = "an empty alternative makes this matcher match everything";
        let help = if enclosed.contains("==") {
            tool_names::NO_EXPRESSION
        } else {
            "A matcher is a pattern of names: join them with one `|`, and put none at either end"
        };
        let finding = hook.finding(Code::MatchesEverything, selector.span.clone(), message, help);
        report.push_warning(finding).costs("The hook runs for every call");
        return;
    }
    let mut dead_ones = Vec::new();
    for (written, matcher) in &alternatives {
        if let Some(dead) = judge(hook, &shorten(written, 80), matcher) {
            dead_ones.push((written, dead));
        }
    }
    let is_all_dead = dead_ones.len() == alternatives.len();
    for (written, dead) in dead_ones {
        if dead.stands_for.iter().any(|name| selector.matcher.test(name) == Ok(true)) {
            continue;
        }
        let span = hook.document.narrow(&selector.span, written);
        let finding = report.push(hook.finding(dead.code, span, dead.message, dead.help));
        finding.severity = if is_all_dead && dead.is_certain { Severity::Error } else { Severity::Warning };
        finding.costs(match dead.matched_by_chance {
            Some(tool) => format!("It matches the tool {tool} by chance, whatever the file"),
            None if !is_all_dead => "The hook runs only for the rest of the matcher".into(),
            None if dead.is_certain => "The hook never runs".into(),
            None => "Unless such a tool exists, the hook never runs".into(),
        });
        finding.repair = match dead.right_name {
            Some(right) => renaming(hook, written, right),
            None if dead.is_a_rule && alternatives.len() == 1 => moving_rule(file, hook),
            None => None,
        };
    }
}

fn renaming(hook: &Hook, written: &str, right: &str) -> Option<Repair> {
    let text = hook.selector.text.as_deref()?;
    let wrong = written.trim_matches(tool_names::AROUND_A_NAME);
    let is_separator = |character: char| !character.is_alphanumeric() && character != '_';
    let mut renamed = String::new();
    for piece in text.split_inclusive(is_separator) {
        let name = piece.trim_end_matches(is_separator);
        renamed += if name == wrong { right } else { name };
        renamed += &piece[name.len()..];
    }
    replacing_string(&hook.document, &hook.selector.span, text, &renamed)
}

/// Makes the rule's tool the matcher, and gives the rule to each handler of the group as its `if`.
fn moving_rule(file: &ConfigFile, hook: &Hook) -> Option<Repair> {
    let (document, selector) = (&hook.document, &hook.selector);
    let text = selector.text.as_deref()?;
    let tool = Rule::parse(text).tool;
    let is_own_tool = tool_names::own_names(hook).contains(&tool);
    if !is_own_tool || !tool_names::works_as_a_rule(hook.dialect(), text) || document.format() != FileFormat::Json {
        return None;
    }
    let Repair { mut edits } = replacing_string(document, &selector.span, text, tool)?;
    // The hook is the first of its group, and the others follow it.
    let first = file.hooks.element_offset(hook)?;
    let group = file.hooks[first..].iter().take_while(|other| std::rc::Rc::ptr_eq(&other.selector, selector));
    for member in group {
        if member.has_field(Field::Condition) || member.is_unsupported() {
            return None;
        }
        let end = member.span.end;
        edits.push(TextEdit { span: end..end, text: format!(", \"if\": {}", &document.text[selector.span.clone()]) });
    }
    Some(Repair { edits })
}
