//! hookrun as a hook of Claude Code. Observed in version 2.1.358.

use std::path::Path;

use super::CLAUDE;
use super::files::{SYSTEM, config_folder};
use crate::agent::shared::reply::{NestedAnswer, joined};
use crate::agent::shared::{text_blocks, usual};
use crate::base::json::{Json, Object, Type};
use crate::base::model::{Decision, Event};
use crate::contract::host::Ability::{Allow, Ask, Block, Context, Feedback, Halt, ReplaceResult, Rewrite};
use crate::contract::host::{Host, HostEvent, Installer, Method, OnWindows, Quirk, SettingsFile, WhenMissing, on};
use crate::contract::{Call, ProjectFiles};
use crate::tool::result_text;

/// Claude Code fires this, and no `PreToolUse`, for a shell command in a skill's text.
const SKILL_SHELL: &str = "PreSkillShellCommand";

pub static HOST: Host = Host {
    quirks: &[Quirk::TakesExtraFields],
    start_folder: |_, environment| environment.path("CLAUDE_PROJECT_DIR").map(Path::to_owned),
    translate: |incoming| incoming.particulars.skips_own_guards = incoming.native_name == SKILL_SHELL,
    replacement,
    answer,
    unseen: &[
        "whether you have accepted its trust dialog for this folder",
        "whether it is started with --bare or --safe-mode",
    ],
    notes: &["Devin CLI drops a file with this registration, and needs its own"],
    ..usual::host_with(&CLAUDE, EVENTS, &INSTALLER)
};

static EVENTS: &[HostEvent] = &[
    on(Event::PRE_TOOL_USE, 600, &[Block, Ask, Allow, Rewrite, Context, Halt]),
    on(Event::PRE_TOOL_USE, 600, &[Block, Ask, Allow]).named(SKILL_SHELL),
    on(Event::PERMISSION_REQUEST, 600, &[Block, Ask, Allow, Rewrite, Halt]),
    on(Event::POST_TOOL_USE, 600, &[Context, Feedback, ReplaceResult, Halt]),
    on(Event::POST_TOOL_USE_FAILURE, 600, &[Context, Feedback, Halt]),
    on(Event::USER_PROMPT_SUBMIT, 30, &[Block, Context, Halt]),
    // Context on a stop would force another turn.
    on(Event::STOP, 600, &[Block, Halt]),
    on(Event::SUBAGENT_START, 600, &[Context, Halt]),
    on(Event::SUBAGENT_STOP, 600, &[Block, Halt]),
    on(Event::SESSION_START, 600, &[Context]),
    on(Event::SESSION_END, 60, &[]).at_most(60),
    on(Event::PRE_COMPACT, 600, &[Block, Halt]),
    on(Event::POST_COMPACT, 600, &[Halt]),
    on(Event::NOTIFICATION, 600, &[Context, Halt]),
    on(Event::INTERRUPT, 600, &[Halt]),
];

static INSTALLER: Installer = Installer {
    project_file: Some(".claude/settings.json"),
    project_files: ProjectFiles::StartFolder,
    settings_folders: &[".claude"],
    user_folder: config_folder,
    user_file: "settings.json",
    system_file: Some((SYSTEM, "managed-settings.d/hookrun.json")),
    method: Method::Settings(SettingsFile {
        when_missing: WhenMissing::NeedsOnFailure,
        on_windows: OnWindows::Arguments,
        ..SettingsFile::of(&CLAUDE)
    }),
    next_step: "Restart Claude Code, or look the hooks over with /hooks in a running session.",
};

fn answer(event: &HostEvent, decision: &Decision) -> Object {
    let mut answer = NestedAnswer::usual(event, &Decision { feedback: Vec::new(), ..decision.clone() });
    // A block after a tool adds its reason to the result, and erases nothing.
    answer.block("block", joined(&decision.feedback));
    for (key, value) in decision.extra.iter() {
        add_extra_field(&mut answer, key, value);
    }
    answer.finish(event)
}

fn add_extra_field(answer: &mut NestedAnswer, key: &str, value: &Json) {
    match key {
        "terminalSequence" | "suppressOutput" => answer.top.set(key, value.clone()),
        "updatedPermissions" | "interrupt" => {
            let verdict = answer.nested.object("decision");
            answer.nest("decision", verdict.map(|verdict| verdict.with(key, value.clone())));
        }
        _ => answer.nested.set(key, value.clone()),
    }
}

/// Claude Code discards a replacement that is not in the shape of the tool's own result. So the new text goes into
/// the original result, in place of the part that the model reads.
fn replacement(result: &Json, call: &Call) -> Option<Json> {
    let tool = call.tool.as_ref()?.name.as_str();
    let text = result_text(result);
    if tool.starts_with("mcp__") {
        return Some(if result.kind() == Type::Array { result.clone() } else { text_blocks(text) });
    }
    let original = call.result.as_ref().and_then(Json::as_object).unwrap_or_default();
    if has_the_keys_of(result, &original) {
        return Some(result.clone());
    }
    let replaced = match tool {
        "Bash" | "PowerShell" => {
            let was_interrupted = original.flag("interrupted") == Some(true);
            original.with("stdout", text).with("stderr", "").with("interrupted", was_interrupted)
        }
        "Read" => {
            let file = original.object("file").filter(|file| file.has("content"))?;
            original.with("file", file.with("content", text))
        }
        "Grep" => original.with("mode", "content").with("content", text).with("filenames", Vec::new()),
        "Glob" => original.with("filenames", vec![text]).with("numFiles", 1),
        "WebFetch" => original.with("result", text),
        "WebSearch" => original.with("results", vec![text]),
        "Agent" if original.has("content") => original.with("content", text_blocks(text)),
        _ => return None,
    };
    Some(replaced.into())
}

/// Whether a hook has given a whole result of this tool, as one that knows Claude Code does.
fn has_the_keys_of(result: &Json, original: &Object) -> bool {
    let Some(given) = result.as_object() else { return false };
    !original.is_empty() && original.iter().all(|(key, _)| given.has(key))
}
