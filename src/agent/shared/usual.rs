//! What a dialect or a host is like unless its own file says otherwise: the most common value, or no such feature.

use super::reply::{replacement_as_text, usual_answer};
use crate::base::model::Answer;
use crate::contract::host::{Host, HostEvent, Installer};
use crate::contract::{
    DEFAULT_CAP, Dialect, Field, Layout, LintFacts, Loss, ProjectFiles, Schedule, Schema, Timeouts, WindowsShell, Zero,
};
use crate::matcher::Matcher;
use crate::process::{Linger, Reading, Streams};
use crate::tool::{Mcp, Vocabulary};

/// Every dialect sets the fields up to `decode`. One that forgets `launch` or `decode` fails each hook.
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
    decode: |run| Answer::failed(run.failure()),
    windows: WindowsShell::SH,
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
    command_keys: |_| &["command"],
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

pub const fn host(
    name: &'static str,
    title: &'static str,
    tools: &'static Vocabulary,
    events: &'static [HostEvent],
    installer: &'static Installer,
) -> Host {
    Host {
        name,
        title,
        dialect: None,
        borrows: None,
        tools,
        events,
        installer,
        other_files: &[],
        file_for: |usual, _| usual.to_owned(),
        obstacle: |_| None,
        machine_obstacle: |_| None,
        quirks: &[],
        dotenv_files: &[],
        start_folder: |_, _| None,
        renamed_keys: &[],
        translate: |_| {},
        replacement: replacement_as_text,
        answer: usual_answer,
        withheld: |_, _| Vec::new(),
        unseen: &[],
        notes: &[],
    }
}

pub const fn host_with(dialect: &'static Dialect, events: &'static [HostEvent], installer: &'static Installer) -> Host {
    Host { dialect: Some(dialect), ..host(dialect.name, dialect.title, &dialect.tools, events, installer) }
}
