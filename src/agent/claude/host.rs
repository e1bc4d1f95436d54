//! hookrun as a hook of Claude Code. Observed in version 2.1.358.

use std::path::Path;

use super::CLAUDE;
use super::files::{SYSTEM, config_folder};
use crate::agent::shared::reply::{NestedAnswer, joined};
use crate::agent::shared::{text_blocks, usual};
use crate::base::document::MAX_BYTES;
use crate::base::files::read_text;
use crate::base::json::{Json, Object, Type};
use crate::base::model::{Decision, Environment, Event};
use crate::contract::host::Ability::{Allow, Ask, Block, Context, Feedback, Halt, ReplaceResult, Rewrite};
use crate::contract::host::{Host, HostEvent, Installer, Method, OnWindows, Quirk, SettingsFile, WhenMissing, on};
use crate::contract::{Call, CommandHandler, ConfigFile, Hook, ProjectFiles};
use crate::shell::{Script, SimpleCommand, Word};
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
    notes: &["If you use Devin CLI, run `hookrun install devin`: Devin ignores a file that has this registration"],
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

/// Whether a stop hook of this file may read the conversation, which no other agent gives it in Claude Code's form.
pub fn reads_conversation(file: &ConfigFile, event: Event) -> bool {
    let can_block = |hook: &&Hook| hook.fires_on(event) && !hook.is_async && !hook.is_registration();
    event.is_stop() && file.hooks.iter().filter(can_block).any(may_read_conversation)
}

fn may_read_conversation(hook: &Hook) -> bool {
    let names_it = |text: &str| text.contains("transcript") || text.contains("last_assistant_message");
    let Some(command) = hook.command().map(CommandHandler::as_typed) else { return false };
    let folder = hook.source.folder.as_path();
    // The user's file is `~/.claude/settings.json`. A wrong guess finds no script, which counts as a yes.
    let home = hook.path().ancestors().nth(2).unwrap_or(hook.path());
    let variables = Environment::from_iter([("CLAUDE_PROJECT_DIR", folder), (Environment::HOME_VARIABLE, home)]);
    let text_of = |script: &Word| read_text(&folder.join(script.expand(&variables)?), MAX_BYTES).ok()?;
    let commands = Script::parse(&command).unwrap_or_default().commands;
    let mut scripts = commands.iter().flat_map(SimpleCommand::files_run);
    names_it(&command) || scripts.any(|script| text_of(script).is_none_or(|text| names_it(&text)))
}
