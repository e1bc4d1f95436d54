//! Judges one alternative of a matcher against the names of an agent's tools.

use super::dead::Dead;
use super::rule_patterns;
use crate::agent;
use crate::base::model::text::nearest;
use crate::contract::{Dialect, Field, Hook, Subject, is_slip_for};
use crate::matcher::{Matcher, Rule};
use crate::run::caller::STANDARD_TOOLS;
use crate::shell::{has_script_ending, is_listed};
use crate::tool::{Form, Kind, Mcp, Tool};

/// What a regex or a glob may have on either side of a plain name.
pub const AROUND_A_NAME: [char; 4] = ['^', '$', '.', '*'];
pub const NO_EXPRESSION: &str = "A matcher is no expression: write the names of the tools, as in `Edit|Write`";
const ONLY_THE_NAME: &str = "A matcher sees only the tool's name: name the tool, and test its input in the script";
/// Those of scripts count too. An unescaped dot before any other word may be part of a tool's name.
const FILE_ENDINGS: &str = "cfg conf cpp cs css csv env git html ini ipynb java json key kt lock log md pem rs scss \
    sql ssh svelte swift tf toml txt vue xml yaml yml";

pub fn may_match(matcher: &Matcher, subject: &str) -> bool {
    matcher.test(subject) != Ok(false)
}

pub fn own_names(hook: &Hook) -> Vec<&'static str> {
    let tools = &hook.dialect().tools;
    let mut names: Vec<&str> = tools.names().collect();
    if hook.event.subject != Subject::RealTool {
        names.extend(tools.aliases());
    }
    names
}

fn every_name() -> impl Iterator<Item = &'static str> {
    agent::DIALECTS.iter().flat_map(|other| other.tools.names().chain(other.tools.aliases()))
}

pub fn is_any_agents(name: &str) -> bool {
    every_name().any(|known| known == name)
}

/// The tool that callers or some agent call `name`. An alias comes last, since one alias may stand for several tools.
fn tool_called(name: &str) -> Option<&'static Tool> {
    let mut tools = STANDARD_TOOLS.iter().chain(agent::DIALECTS.iter().flat_map(|other| other.tools.tools));
    tools.clone().find(|tool| tool.name == name).or_else(|| tools.find(|tool| tool.aliases.contains(&name)))
}

/// The dialect's name and aliases for the tool that some agent calls `name`.
pub fn equivalent_names(dialect: &Dialect, name: &str) -> Vec<&'static str> {
    let own = dialect.tools.by_name_or_alias(name).or_else(|| {
        let kind = tool_called(name)?.kind;
        let stand_in = match kind {
            Kind::Write | Kind::Edit => Kind::Patch,
            Kind::Patch => Kind::Edit,
            other => other,
        };
        dialect.tools.of_kind(kind).or(dialect.tools.of_kind(stand_in))
    });
    own.map(|tool| tool.name_and_aliases().collect()).unwrap_or_default()
}

/// `None` when the alternative matches a tool, or may.
pub fn judge(hook: &Hook, written: &str, matcher: &Matcher) -> Option<Dead> {
    let dialect = hook.dialect();
    let names = own_names(hook);
    if let Some(name) = names.iter().find(|name| may_match(matcher, name)) {
        // `.*.sh` matches `Bash`, which is not what it was written for.
        if !written.starts_with(".*.") {
            return None;
        }
        let path = path_pattern(dialect, written)?;
        return Some(Dead { is_certain: false, matched_by_chance: Some(name), ..path });
    }
    if let Some(rule) = permission_rule(dialect, written) {
        return Some(rule);
    }
    if let Some(path) = path_pattern(dialect, written) {
        return Some(Dead { is_certain: !matcher.can_match_a_name(), ..path });
    }
    if !matcher.can_match_a_name() {
        return Some(no_name(hook, written, matcher, &names));
    }
    if written.to_lowercase().contains("mcp") && hook.event.only.is_none() {
        return mcp_tool(dialect, written, matcher);
    }
    other_spelling(dialect, written, matcher, &names).or_else(|| unknown_name(hook, written, &names))
}

pub fn path_pattern(dialect: &Dialect, written: &str) -> Option<Dead> {
    if !looks_like_a_path(written) {
        return None;
    }
    let tools = [Kind::Write, Kind::Edit, Kind::Patch].into_iter().filter_map(|kind| dialect.tools.of_kind(kind));
    let names: Vec<String> = tools.take(2).map(|tool| format!("`{}`", tool.name)).collect();
    let such_as = if names.is_empty() { String::new() } else { format!(", such as {}", names.join(" and ")) };
    let message = format!("'{written}' looks like a path, and a matcher sees only the tool's name, never a path");
    Some(Dead::certain(message, format!("Match the tools that use the file{such_as}, and test the path in the script")))
}

/// Whether the text is like `*.env`, `.*.env`, `\.py$` or `src/.*`.
fn looks_like_a_path(written: &str) -> bool {
    let lower = written.to_lowercase();
    let is_for_a_server = lower.contains("mcp_") || lower.contains("mcp:");
    if is_for_a_server || written.contains(char::is_whitespace) {
        return false;
    }
    // In `[^/]` the slash is one that a name must not have.
    if written.replace("^/", "").contains('/') {
        return true;
    }
    !written.contains("__") && (written.contains(r"\.") || written.split('.').skip(1).any(starts_with_an_ending))
}

/// `text` follows a dot. It may start a choice of endings, as in `(ts|js)` or `{ts,js}`.
fn starts_with_an_ending(text: &str) -> bool {
    let text = text.trim_start_matches(['(', '?', ':', '{']);
    let word = text.split(|character: char| !character.is_alphanumeric() && character != '_').next().unwrap_or(text);
    is_listed(word, FILE_ENDINGS) || has_script_ending(&format!(".{word}"))
}

pub fn permission_rule(dialect: &Dialect, written: &str) -> Option<Dead> {
    let tool = Rule::parse(written).tool;
    if !written.ends_with(')') || !is_any_agents(tool) || tool.starts_with("mcp") {
        return None;
    }
    let is_a_rule = works_as_a_rule(dialect, written);
    let help = if is_a_rule {
        format!("Match `{tool}`, and add \"if\": \"{written}\" to the handler")
    } else {
        format!("Match `{tool}`, and test the input in the script")
    };
    let message = format!("'{written}' is a permission rule, and a matcher sees only the tool's name");
    Some(Dead { is_a_rule, ..Dead::certain(message, help) })
}

/// Whether a matcher's text would do as a handler's `if` what it was meant to do.
pub fn works_as_a_rule(dialect: &Dialect, written: &str) -> bool {
    // With these it was written as a regex, and would mean something else as a rule.
    let is_a_regex = written.contains(['|', '\\', '^', '$']) || written.contains(".*");
    let is_plain = !is_a_regex && written.matches('(').count() == 1;
    is_plain && dialect.schema.has(Field::Condition) && rule_patterns::flaw(dialect, &Rule::parse(written)).is_none()
}

fn no_name(hook: &Hook, written: &str, matcher: &Matcher, names: &[&str]) -> Dead {
    let has_separators = hook.selector.text.as_deref().is_some_and(|whole| whole.contains(['|', ',']));
    let help = if matches!(matcher, Matcher::Glob(_)) && has_separators {
        "A glob has no alternatives here: give each tool its own entry"
    } else if written.contains("==") {
        NO_EXPRESSION
    } else if written == ".*" {
        "Leave the matcher out to match every tool"
    } else if written.split([' ', ',']).all(|piece| piece.is_empty() || names.contains(&piece)) {
        "Join the names with `|`, and no spaces"
    } else {
        ONLY_THE_NAME
    };
    Dead::certain(format!("no tool's name can match '{written}'"), help)
}

/// The name in another letter case, or another agent's name for the tool.
fn other_spelling(dialect: &Dialect, written: &str, matcher: &Matcher, names: &[&'static str]) -> Option<Dead> {
    let bare = written.trim_matches(AROUND_A_NAME);
    if let Some(&meant) = names.iter().find(|name| **name != bare && name.eq_ignore_ascii_case(bare)) {
        let dead = Dead::unknown_tool(dialect, written, format!("Case counts: write `{meant}`"));
        return Some(Dead { stands_for: vec![meant], right_name: Some(meant), ..dead });
    }
    let matched = every_name().filter(|name| may_match(matcher, name));
    let own = matched.map(|name| equivalent_names(dialect, name)).find(|own| !own.is_empty())?;
    let dead = Dead::unknown_tool(dialect, written, format!("{} calls it `{}`", dialect.title, own[0]));
    // A guard on notebooks or on PowerShell must not become one on every edit or on another shell.
    let is_special = |tool: &Tool| {
        let has_own_form = matches!(tool.form, Form::Notebook | Form::NoContent | Form::Listing | Form::Image);
        has_own_form || !tool.when.is_empty() || tool.name.eq_ignore_ascii_case("powershell")
    };
    let same_tool =
        tool_called(bare).filter(|tool| !is_special(tool)).and_then(|tool| dialect.tools.of_kind(tool.kind));
    Some(Dead { right_name: same_tool.map(|tool| tool.name).filter(|name| *name == own[0]), stands_for: own, ..dead })
}

fn unknown_name(hook: &Hook, written: &str, names: &[&'static str]) -> Option<Dead> {
    let dialect = hook.dialect();
    let bare = written.trim_matches(AROUND_A_NAME);
    let goes_on_after = |name: &&str| bare.strip_prefix(name).is_some_and(|rest| rest.starts_with([':', '.']));
    if names.iter().any(goes_on_after) {
        let message = format!("'{written}' seems to be about a command or a path");
        return Some(Dead::likely(message, ONLY_THE_NAME));
    }
    let has_fixed_tools = hook.event.only.is_some();
    let is_plain_name = written.chars().all(|c| c.is_alphanumeric() || c == '_') && !written.contains("__");
    let nearest_name = nearest(written, names.iter().copied());
    if nearest_name.is_none() && is_plain_name && is_for_another_agent(hook, written, names) {
        return None;
    }
    let meant = named_by_its_verb(dialect, written).or(nearest_name);
    let help = match meant {
        Some(meant) => format!("Write `{meant}`, if that is meant"),
        None if has_fixed_tools => {
            format!("Its hooks fire only for {}", dialect.tools.names().collect::<Vec<_>>().join(", "))
        }
        None if is_plain_name => "Check the name against the payload that a hook with no matcher gets".into(),
        // A pattern may be for the tools of a server or a plugin that is not in sight.
        None => return None,
    };
    let is_the_only_slip = |meant: &&str| names.iter().all(|name| is_slip_for(written, name) == (name == meant));
    let right_name = meant.filter(|meant| is_plain_name && is_the_only_slip(meant));
    Some(Dead { is_certain: has_fixed_tools, right_name, ..Dead::unknown_tool(dialect, written, help) })
}

/// The tool that a made-up name such as `edit_file` is for. The nearest spelling may be another, as `write_file` is.
fn named_by_its_verb(dialect: &Dialect, written: &str) -> Option<&'static str> {
    let kind = match written.strip_suffix("_file")? {
        "read" | "view" => Kind::Read,
        "write" | "create" => Kind::Write,
        "edit" | "modify" | "update" => Kind::Edit,
        _ => return None,
    };
    Some(dialect.tools.of_kind(kind)?.name)
}

/// `exec_command` in `Bash|exec_command`: a name in a style that this agent never uses, beside one of its own.
fn is_for_another_agent(hook: &Hook, written: &str, names: &[&str]) -> bool {
    let is_snake_case = |name: &str| name.contains('_') && !name.contains(char::is_uppercase);
    is_snake_case(written)
        && !names.iter().any(|name| is_snake_case(name))
        && names.iter().any(|name| may_match(&hook.selector.matcher, name))
}

fn mcp_tool(dialect: &Dialect, written: &str, matcher: &Matcher) -> Option<Dead> {
    let server = written.trim_start_matches('^').strip_prefix("mcp__")?;
    let names_only_a_server = matches!(matcher, Matcher::Names(_)) && !server.trim_end_matches('_').contains("__");
    let spelling = match dialect.tools.mcp {
        Mcp::DoubleUnderscore | Mcp::OnlyUnderscores if names_only_a_server => {
            let message = format!("'{written}' is matched as a whole name, and names only a server");
            return Some(Dead::certain(message, format!("Write `{}__.*`", written.trim_end_matches('_'))));
        }
        Mcp::SingleUnderscore => "mcp_SERVER_TOOL",
        Mcp::ToolOnly => "MCP:TOOL",
        Mcp::Hyphen => "SERVER-TOOL",
        _ => return None,
    };
    Some(Dead::certain(format!("{} spells MCP tools otherwise", dialect.title), format!("Write `{spelling}`")))
}
