//! Matchers and `if` rules that can match nothing.

use crate::caller::Caller;
use crate::contract::{Dialect, Field, Hook, Only, Subject};
use crate::dialect;
use crate::document::Finding;
use crate::json::Object;
use crate::matcher::{Matcher, Rule};
use crate::model::text::{nearest, shorten};
use crate::model::{Code, Severity};
use crate::tool::Mcp;

/// A matcher that a person wrote has fewer, and each costs a compilation.
const MOST_ALTERNATIVES: usize = 100;

const ONLY_THE_NAME: &str = "A matcher sees only the tool's name: name the tool, and test its input in the script";

struct Dead {
    code: Code,
    message: String,
    help: String,
    /// No version of the agent and no MCP server could have such a name.
    is_certain: bool,
    /// It is another agent's name for these tools, so it is harmless where the matcher has them too.
    stands_for: Vec<String>,
}

pub fn check(hook: &Hook, findings: &mut Vec<Finding>) {
    check_condition(hook, findings);
    let (selector, event) = (&hook.selector, hook.event);
    let Some(text) = selector.text.as_deref().filter(|_| !matches!(selector.matcher, Matcher::All)) else { return };
    let is_judged = |finding: &Finding| selector.span.contains(&finding.span.start);
    if findings.iter().rev().any(is_judged) {
        return;
    }
    let matches = |matcher: &Matcher, subject: &str| matcher.test(subject) != Ok(false);
    let at_matcher = |code, message: String| hook.finding(code, selector.span.clone(), message, "Remove the matcher");
    let title = hook.dialect().title;
    match event.subject {
        Subject::Ignored if text != ".*" && !matches(&selector.matcher, "any_subject") => {
            let message = format!("{title} ignores a matcher on {}", event.name);
            findings.push_mut(at_matcher(Code::IgnoredMatcher, message)).warning().costs("The hook runs every time");
        }
        Subject::Fixed(subject) if !matches(&selector.matcher, subject) => {
            let message = format!("on {}, {title} tests the matcher against '{subject}'", event.name);
            findings.push_mut(at_matcher(Code::DeadMatcher, message)).costs("The hook never runs");
        }
        Subject::Key(key, values @ [_, ..]) => check_alternatives(hook, findings, |written, matcher| {
            (!values.iter().any(|value| matches(matcher, value))).then(|| Dead {
                is_certain: true,
                ..dead(
                    format!("'{written}' is no `{key}` of {}", event.name),
                    format!("Write one of {}, or leave the matcher out for all", values.join(", ")),
                )
            })
        }),
        Subject::Command if every_name().any(|name| name == text && name.starts_with(char::is_uppercase)) => {
            let message = format!("on {}, {title} tests the matcher against the command's text", event.name);
            let cost = format!("The hook runs only for commands with '{text}' in them");
            findings.push_mut(at_matcher(Code::DeadMatcher, message)).costs(cost);
        }
        Subject::Tool | Subject::RealTool if !matches!(event.only, Some(Only::Mcp)) => {
            check_alternatives(hook, findings, |written, matcher| dead_tool(hook, text, written, matcher));
        }
        _ => {}
    }
}

fn dead(message: String, help: impl Into<String>) -> Dead {
    Dead { code: Code::DeadMatcher, message, help: help.into(), is_certain: false, stands_for: Vec::new() }
}

fn check_alternatives(hook: &Hook, findings: &mut Vec<Finding>, judge: impl Fn(&str, &Matcher) -> Option<Dead>) {
    let (selector, mut alternatives) = (&hook.selector, hook.selector.matcher.alternatives());
    if alternatives.is_empty() {
        let message = "the matcher names nothing";
        let finding =
            hook.finding(Code::DeadMatcher, selector.span.clone(), message, "Leave it out to match everything");
        findings.push_mut(finding).costs("The hook never runs");
    }
    alternatives.truncate(MOST_ALTERNATIVES);
    let dead: Vec<_> =
        alternatives.iter().filter_map(|(text, one)| Some((text, judge(&shorten(text, 80), one)?))).collect();
    let is_all_dead = dead.len() == alternatives.len();
    for (written, dead) in dead {
        if dead.stands_for.iter().any(|name| selector.matcher.test(name) == Ok(true)) {
            continue;
        }
        let mut finding =
            hook.finding(dead.code, hook.document.narrow(&selector.span, written), dead.message, dead.help);
        finding.severity = if is_all_dead && dead.is_certain { Severity::Error } else { Severity::Warning };
        findings.push_mut(finding).costs(match (dead.is_certain, is_all_dead) {
            (true, true) => "The hook never runs",
            (false, true) => "Unless such a tool exists, the hook never runs",
            (_, false) => "The hook runs only for the rest of the matcher",
        });
    }
}

fn every_name() -> impl Iterator<Item = &'static str> {
    dialect::ALL.iter().flat_map(|other| other.tools.names().chain(other.tools.aliases()))
}

fn own_names(hook: &Hook) -> Vec<&'static str> {
    let tools = &hook.dialect().tools;
    tools.names().chain(tools.aliases().filter(|_| hook.event.subject != Subject::RealTool)).collect()
}

fn dead_tool(hook: &Hook, whole: &str, written: &str, matcher: &Matcher) -> Option<Dead> {
    let (dialect, names) = (hook.dialect(), own_names(hook));
    let matches = |name: &str| matcher.test(name) != Ok(false);
    if names.iter().any(|name| matches(name)) {
        return None;
    }
    let certain = |message, help: &str| Some(Dead { is_certain: true, ..dead(message, help) });
    let rule = Rule::parse(written);
    if written.ends_with(')') && every_name().any(|name| name == rule.tool) && !rule.tool.starts_with("mcp") {
        let has_if = dialect.schema.has(Field::Condition);
        let rest = if has_if {
            format!("add \"if\": \"{written}\" to the handler")
        } else {
            "test the input in the script".into()
        };
        let message = format!("'{written}' is a permission rule, and a matcher sees only the tool's name");
        return certain(message, &format!("Match `{}`, and {rest}", rule.tool));
    } else if !matcher.can_match_a_name() {
        let help = match matcher {
            Matcher::Glob(_) if whole.contains(['|', ',']) => {
                "A glob has no alternatives here: give each tool its own entry"
            }
            _ if written == ".*" => "Leave the matcher out to match every tool",
            _ if written.split([' ', ',']).all(|piece| piece.is_empty() || names.contains(&piece)) => {
                "Join the names with `|`, and no spaces"
            }
            _ => ONLY_THE_NAME,
        };
        return certain(format!("no tool's name can match '{written}'"), help);
    }
    let is_open_list = hook.event.only.is_none();
    let unknown = |help: String, is_certain| Dead {
        code: Code::UnknownTool,
        is_certain,
        ..dead(format!("'{written}' matches no tool of {}", dialect.title), help)
    };
    let bare = written.trim_matches(['^', '$', '.', '*']);
    if written.to_lowercase().contains("mcp") && is_open_list {
        return dead_mcp(dialect, written, matcher);
    } else if let Some(meant) = names.iter().find(|name| **name != bare && name.eq_ignore_ascii_case(bare)) {
        return Some(Dead {
            stands_for: vec![(*meant).to_owned()],
            ..unknown(format!("Case counts: write `{meant}`"), true)
        });
    } else if let Some(own) = every_name().filter(|name| matches(name)).find_map(|name| translated(dialect, name)) {
        let help = format!("{} calls it `{}`", dialect.title, own[0]);
        return Some(Dead { stands_for: own, ..unknown(help, true) });
    }
    let goes_on_after = |name: &&str| bare.strip_prefix(name).is_some_and(|rest| rest.starts_with([':', '.']));
    if written.contains(r"\.") || names.iter().any(goes_on_after) {
        return Some(dead(format!("'{written}' seems to be about a command or a path"), ONLY_THE_NAME));
    }
    // A pattern may be for the tools of a server or a plugin that is not in sight.
    let is_plain_name = written.chars().all(|c| c.is_alphanumeric() || c == '_') && !written.contains("__");
    let meant = nearest(written, names.iter().copied());
    let help = match meant {
        Some(meant) => format!("Write `{meant}`, if that is meant"),
        None if is_open_list => "Check the name against the payload that a hook with no matcher gets".into(),
        None => format!("Its hooks fire only for {}", dialect.tools.names().collect::<Vec<_>>().join(", ")),
    };
    (is_plain_name || meant.is_some() || !is_open_list).then(|| unknown(help, !is_open_list))
}

/// The dialect's names for another agent's tool.
fn translated(dialect: &Dialect, name: &str) -> Option<Vec<String>> {
    let call = Caller::standard().tool_call(name, Object::default().into(), "/".as_ref()).ok()?;
    Some(call.parts(&dialect.tools).pop().filter(|part| part.tool.is_some())?.names().map(str::to_owned).collect())
}

fn dead_mcp(dialect: &Dialect, written: &str, matcher: &Matcher) -> Option<Dead> {
    let server = written.trim_start_matches('^').strip_prefix("mcp__")?;
    let (message, help) = match dialect.tools.mcp {
        Mcp::DoubleUnderscore
            if matches!(matcher, Matcher::Names(_)) && !server.trim_end_matches('_').contains("__") =>
        {
            (
                format!("'{written}' is matched as a whole name, and names only a server"),
                format!("Write `{}__.*`", written.trim_end_matches('_')),
            )
        }
        Mcp::SingleUnderscore => {
            (format!("{} spells MCP tools otherwise", dialect.title), "Write `mcp_SERVER_TOOL`".into())
        }
        Mcp::ToolOnly => (format!("{} spells MCP tools otherwise", dialect.title), "Write `MCP:TOOL`".into()),
        _ => return None,
    };
    Some(Dead { is_certain: true, ..dead(message, help) })
}

fn check_condition(hook: &Hook, findings: &mut Vec<Finding>) {
    let Some(rule) = hook.field(Field::Condition).filter(|text| !text.trim().is_empty()).map(Rule::parse) else {
        return;
    };
    let (names, tool) = (own_names(hook), shorten(rule.tool, 80));
    let (message, help) = if !hook.event.matches_tools() {
        (format!("`if` is tested against a tool call, and {} has none", hook.event.name), "Remove it".into())
    } else if rule.tool.starts_with("mcp__") {
        return;
    } else if rule.tool.contains('(') {
        (format!("'{tool}' does not end with `)`"), "Write one rule, as in `Bash(git push *)`".into())
    } else if !names.contains(&rule.tool) {
        let slip = nearest(rule.tool, names.iter().copied()).map(|meant| format!("Write `{meant}`"));
        let general = "Write one rule, as in `Bash(git push *)`; a second rule needs a second handler";
        (format!("'{tool}' is not a tool of {}", hook.dialect().title), slip.unwrap_or_else(|| general.into()))
    } else if translated(hook.dialect(), rule.tool)
        .unwrap_or(vec![rule.tool.into()])
        .iter()
        .all(|name| hook.selector.matcher.test(name) == Ok(false))
    {
        (
            format!("`if` is for {tool}, which the matcher leaves out"),
            format!("Add {tool} to the matcher, or mend the rule"),
        )
    } else {
        return;
    };
    findings
        .push_mut(hook.finding(Code::DeadCondition, hook.span_of(Field::Condition), message, help))
        .costs("The hook never runs");
}
