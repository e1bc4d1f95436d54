//! Claude Code. Observed in version 2.1.358, and read in its documentation (code.claude.com/docs), December 2026.

pub mod answer;
mod events;
pub mod files;
mod front_matter;
pub mod host;
mod http;
mod launch;
pub mod plugins;
mod prompt;
pub mod session;
pub mod tools;

use std::time::Duration;

use crate::agent::shared::usual;
use crate::base::document::{Entry, Impact, Node};
use crate::base::json::Type;
use crate::base::model::{Code, Event};
use crate::contract::{
    DEFAULT_CAP, Dialect, EventSpec, ExportRules, Field, Flaw, Handler, Hook, LintFacts, Loss, Manifest, Owner,
    PluginServers, ProjectFiles, Reader, Schedule, Schema, Timeouts, WindowsShell, Written, Zero,
};
use crate::matcher::{Flavor, Matcher, is_made_of};
use crate::process::{Linger, Reading, Streams};

pub static CLAUDE: Dialect = Dialect {
    name: "claude",
    title: "Claude Code",
    by_default: true,
    folders: &[".claude", "etc/claude-code", "ClaudeCode", ".claude-plugin"],
    discover: files::discover,
    project_files: ProjectFiles::StartFolderAndLocalAtRoot,
    read: files::read,
    plugin_manifest: Some(Manifest {
        path: plugins::MANIFEST,
        read: plugins::read_manifest,
        shipped: plugins::add_shipped,
    }),
    has_permission_rules: true,
    apply_switches: files::apply_switches,
    schema: Schema {
        fields: &[
            ("type", Field::Type),
            ("command", Field::Command),
            ("args", Field::Args),
            ("timeout", Field::Timeout),
            ("if", Field::Condition),
            ("async", Field::Async),
            ("onFailure", Field::OnFailure),
            ("shell", Field::Shell),
            ("asyncRewake", Field::Ignored),
            ("rewakeMessage", Field::Ignored),
            ("rewakeSummary", Field::Ignored),
            ("statusMessage", Field::StatusMessage),
            ("once", Field::Ignored),
        ],
        other_handlers: &["http", "prompt", "agent", "mcp_tool"],
        timeouts: Timeouts::seconds(600.0, Zero::Invalid),
        reads_null_as_absent: false,
        on_bad_entry: |event, _| if event.is_before_tool() { Loss::File } else { Loss::Hook },
        refine,
        ..usual::SCHEMA
    },
    events: events::ALL,
    matcher,
    tools: tools::ALL,
    keys: events::payload_keys,
    launch: launch::launch,
    // Git Bash. Where it is missing, `launch` turns to PowerShell.
    windows: WindowsShell::BASH,
    exports: Some(ExportRules {
        variable: launch::ENV_FILE,
        events: &[Event::SESSION_START, Event("Setup"), Event("CwdChanged"), Event("FileChanged")],
    }),
    streams: Streams {
        cap: DEFAULT_CAP,
        linger: Linger::AtMost(Duration::from_millis(100)),
        stdout: Reading::DetachWhen(answer::goes_async),
    },
    decode: answer::decode,
    http: Some(http::RULES),
    prompts: Some(prompt::RULES),
    how_to_deny: |event| match event {
        Event::PERMISSION_REQUEST => r#"print "decision": {"behavior": "deny"} inside `hookSpecificOutput`"#,
        _ => "use exit 2 with the reason on stderr",
    },
    schedule: Schedule { merges_duplicates_by: Some(Field::Condition), ..Schedule::PARALLEL },
    lint: LintFacts {
        needs_type: true,
        reads_bom: true,
        follows_cd: true,
        other_variables: &[
            "CLAUDE_CODE_*",
            "CLAUDE_EFFORT",
            "CLAUDE_PID",
            "CLAUDE_PLUGIN_OPTION_*",
            "CLAUDE_CONFIG_DIR",
        ],
        context_limit: Some(10_000),
        streams_are_sockets: true,
        plugin_servers: Some(PluginServers {
            file: ".mcp.json",
            key: "mcpServers",
            tool_prefix: plugins::tool_prefix,
            subagents: "agents",
        }),
        keys_below: tools::keys_below,
        ..usual::LINT
    },
    ..usual::DIALECT
};

const LONGEST_SESSION_END: Duration = Duration::from_secs(60);

fn matcher(text: &str, _: &EventSpec) -> Matcher {
    if is_made_of(text, " _-,|") { Matcher::names(text, &['|', ',']) } else { Matcher::regex(text, Flavor::JavaScript) }
}

fn refine(reader: &mut Reader, written: Written, hook: &mut Hook) {
    check_fields_that_only_the_agent_reads(reader, written.handler, hook);
    let is_in_a_skill = matches!(hook.source.owner, Some(Owner::Skill(_)));
    hook.once = is_in_a_skill && written.handler.get("once").and_then(Node::as_bool) == Some(true);
    if hook.event.event == Event::SESSION_END {
        hook.timeout = hook.timeout.min(LONGEST_SESSION_END);
    }
}

/// hookrun has no use for these fields, but the agent drops a handler over them, or with a guard the whole file.
fn check_fields_that_only_the_agent_reads(reader: &mut Reader, handler: &Node, hook: &Hook) {
    let loss = (CLAUDE.schema.on_bad_entry)(hook.event.event, Flaw::Mistyped);
    for Entry { key, node, .. } in handler.entries() {
        let wanted = match key.as_ref() {
            "statusMessage" => Type::String,
            "once" => Type::Boolean,
            "asyncRewake" if hook.command().is_some() => Type::Boolean,
            _ => continue,
        };
        if node.kind() != wanted {
            let message = format!("`{key}` is {}", node.kind());
            reader.report_loss(Impact::Quiet, loss, Code::BadField, &node.span, message, format!("Make it {wanted}"));
        }
    }
    if !matches!(&hook.handler, Handler::Unsupported { kind, .. } if kind == "mcp_tool") {
        return;
    }
    for key in ["server", "tool"] {
        if handler.text(key).is_none() {
            let message = format!("this `mcp_tool` handler has no `{key}`");
            let help = format!("Give it a `{key}` as a string");
            reader.report_loss(Impact::Quiet, loss, Code::MissingCommand, &hook.span, message, help);
        }
    }
}
