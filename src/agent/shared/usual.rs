//! What a dialect is like where its own file does not say otherwise: the most common value, or no such feature.

use crate::base::model::Answer;
use crate::contract::{
    DEFAULT_CAP, Dialect, Field, Layout, LintFacts, Loss, ProjectFiles, Schedule, Schema, Timeouts, WindowsShell, Zero,
};
use crate::matcher::Matcher;
use crate::process::{Linger, Reading, Streams};
use crate::tool::{Mcp, Vocabulary};

/// Every dialect sets the fields before `by_default`. One that forgets `launch` or `decode` fails each hook.
pub const DIALECT: Dialect = Dialect {
    name: "",
    title: "",
    folders: &[],
    discover: |_| {},
    read: |_, _| {},
    schema: SCHEMA,
    events: &[],
    matcher: |_, _| Matcher::All,
    tools: Vocabulary::of(Mcp::AsGiven, &[]),
    keys: |_| Vec::new(),
    launch: |_, _| Err("its dialect does not say how".into()),
    windows: WindowsShell::SH,
    decode: |run| Answer::failed(run.failure()),
    schedule: Schedule::SERIAL,
    lint: LINT,
    by_default: false,
    trust_variable: None,
    project_files: ProjectFiles::StartFolder,
    plugin_manifest: None,
    has_permission_rules: false,
    apply_switches: |_| {},
    exports: None,
    streams: Streams { cap: DEFAULT_CAP, linger: Linger::UntilTimeout, stdout: Reading::Always },
    http: None,
    prompts: None,
    how_to_deny: |_| "use exit 2 with the reason on stderr",
    plugin_tools: None,
};

pub const SCHEMA: Schema = Schema {
    timeouts: Timeouts::whole_seconds(60.0, Zero::Default),
    layout: Layout::Groups,
    command_keys: Schema::ONE_COMMAND,
    other_handlers: &[],
    other_keys: &[],
    reads_null_as_absent: true,
    on_bad_entry: |_, _| Loss::Hook,
    refine: |_, _, _| {},
    fields: &[("type", Field::Type), ("command", Field::Command), ("timeout", Field::Timeout)],
    example: r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "…"}]}]}}"#,
};

pub const LINT: LintFacts = LintFacts {
    needs_type: false,
    reads_comments: false,
    reads_bom: false,
    follows_cd: false,
    other_variables: &[],
    context_limit: None,
    streams_are_sockets: false,
    plugin_servers: None,
    drops_foreign_file: |_| false,
    keys_below: |_, _, _| None,
};
