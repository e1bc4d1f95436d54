//! Claude Code's tools: their names, their inputs and the shapes of their results.

use std::path::Path;
use std::time::Duration;

use serde_json::json;
use similar::TextDiff;

use crate::agent::shared::content_blocks;
use crate::base::document::MAX_BYTES;
use crate::base::files::read_text;
use crate::base::json::{Json, Object, Type};
use crate::contract::EventSpec;
use crate::tool::{Form, Key, Kind, Mcp, Part, Vocabulary, is_wrapped_text, keys, result_text, tool};

const SHELL: &[(Key, &str)] = &[(Key::Background, "run_in_background")];

pub const ALL: Vocabulary = Vocabulary {
    tools: &[
        tool(Kind::Shell, "Bash", SHELL),
        tool(Kind::Shell, "PowerShell", SHELL),
        tool(Kind::Shell, "Monitor", &[]).when(&[("command", "*")]),
        tool(Kind::Other, "Monitor", &[]).when(&[("ws", "*")]),
        tool(Kind::Write, "Write", keys::WRITE),
        tool(Kind::Edit, "Edit", keys::EDIT),
        tool(Kind::Edit, "NotebookEdit", keys::NOTEBOOK).form(Form::Notebook),
        tool(Kind::Read, "Read", keys::READ),
        tool(Kind::Glob, "Glob", keys::SEARCH),
        tool(Kind::Grep, "Grep", keys::SEARCH),
        tool(Kind::Agent, "Agent", &[]).aliases(&["Task"]),
        tool(Kind::WebFetch, "WebFetch", &[]),
        tool(Kind::WebSearch, "WebSearch", &[]),
        tool(Kind::Todo, "TodoWrite", &[]),
        tool(Kind::Other, "Workflow", &[(Key::ALSO_READS, "scriptPath")]),
        tool(Kind::Other, "LSP", &[(Key::ALSO_READS, "filePath")]),
    ],
    others: &[
        "Skill",
        "AskUserQuestion",
        "EnterPlanMode",
        "ExitPlanMode",
        "EnterWorktree",
        "ExitWorktree",
        "TaskCreate",
        "TaskGet",
        "TaskUpdate",
        "TaskList",
        "TaskStop",
        "TaskOutput",
        "ListAgents",
        "ListMcpResourcesTool",
        "ReadMcpResourceTool",
        "ListMcpResources",
        "ReadMcpResource",
        "RefreshMcpTools",
        "ReportFindings",
        "Projects",
        "CronCreate",
        "CronDelete",
        "CronList",
        "ScheduleWakeup",
        "RemoteTrigger",
        "ReadNotifications",
        "Artifact",
        "PushNotification",
        "SendMessage",
        "ToolSearch",
        "StructuredOutput",
    ],
    mcp: Mcp::DoubleUnderscore,
    absolute_paths: true,
};

pub fn input_keys(tool_name: &str) -> Option<&'static [&'static str]> {
    Some(match tool_name {
        "Bash" | "PowerShell" => {
            &["command", "description", "timeout", "run_in_background", "dangerouslyDisableSandbox"]
        }
        "Monitor" => &["command", "description", "timeout_ms", "persistent", "ws"],
        "Write" => &["file_path", "content"],
        "Edit" => &["file_path", "old_string", "new_string", "replace_all"],
        "Read" => &["file_path", "offset", "limit", "pages", "allow_large"],
        "NotebookEdit" => &["notebook_path", "cell_id", "new_source", "cell_type", "edit_mode"],
        "Glob" => &["pattern", "path"],
        "Grep" => &[
            "pattern",
            "path",
            "glob",
            "type",
            "output_mode",
            "head_limit",
            "offset",
            "multiline",
            "context",
            "-i",
            "-n",
            "-o",
            "-A",
            "-B",
            "-C",
        ],
        "Agent" => &["description", "prompt", "subagent_type", "model", "effort", "run_in_background", "isolation"],
        "WebFetch" => &["url", "prompt", "offset"],
        "WebSearch" => &["query", "allowed_domains", "blocked_domains"],
        "TodoWrite" => &["todos"],
        "Skill" => &["skill", "args"],
        _ => return None,
    })
}

pub fn keys_below(_: &EventSpec, key: &str, tool_name: &str) -> Option<&'static [&'static str]> {
    Some(match (key, tool_name) {
        // These gain and lose keys with the version and the settings.
        ("tool_input", "Agent" | "Grep" | "Monitor") => return None,
        ("tool_input", _) => input_keys(tool_name)?,
        ("tool_response", "Bash") => &[
            "stdout",
            "stderr",
            "interrupted",
            "isImage",
            "noOutputExpected",
            "returnCodeInterpretation",
            "backgroundTaskId",
            "backgroundedByUser",
            "rawOutputPath",
            "persistedOutputPath",
            "persistedOutputSize",
            "structuredContent",
            "dangerouslyDisableSandbox",
            "gitOperation",
        ],
        _ => return None,
    })
}

/// Claude Code's results are objects of each tool's own, and its hooks index into them.
pub fn in_tool_shape(part: &Part, result: Json) -> Json {
    if part.mcp.is_some() {
        return content_blocks(&result);
    }
    if !is_wrapped_text(&result) {
        return result;
    }
    let text = result_text(&result);
    let given = |key: &str| part.get(key).unwrap_or_else(|| "".into());
    let shape = Object::default();
    let shape = match (part.kind(), part.name.as_str()) {
        (Some(Kind::Shell), _) => shell_result(text),
        (Some(Kind::Read), _) => shape.with("type", "text").with("file", file_that_was_read(part, text)),
        (_, "NotebookEdit") => notebook_change(part, text),
        (Some(Kind::Write), _) => {
            file_change(given("file_path"), text).with("type", "create").with("content", given("content"))
        }
        (Some(Kind::Edit), _) => with_changed_lines(file_change(given("file_path"), text), part)
            .with("oldString", given("old_string"))
            .with("newString", given("new_string"))
            .with("replaceAll", part.get("replace_all").unwrap_or_else(|| false.into())),
        (Some(Kind::Glob), _) => files_that_were_found(&text.to_text()),
        (Some(Kind::Grep), _) => shape
            .with("mode", "content")
            .with("numLines", text.to_text().lines().count() as i64)
            .with("content", text)
            .with("filenames", Vec::new())
            .with("numFiles", 0)
            .with("totalFiles", 0),
        (Some(Kind::Agent), _) => {
            subagent_result(&text).with("prompt", given("prompt")).with("agentType", given("subagent_type"))
        }
        (Some(Kind::WebFetch), _) => shape
            .with("url", given("url"))
            .with("code", 200)
            .with("codeText", "OK")
            .with("bytes", text.to_text().len() as i64)
            .with("durationMs", 0)
            .with("result", text),
        (Some(Kind::WebSearch), _) => {
            shape.with("query", given("query")).with("durationSeconds", 0).with("results", vec![text])
        }
        (Some(Kind::Todo), _) => shape
            .with("oldTodos", Vec::new())
            .with("newTodos", part.get("todos").unwrap_or_else(|| Vec::new().into()))
            .with("message", text),
        (_, "EnterWorktree") => shape.with("worktreePath", "").with("message", text),
        (_, "ExitWorktree") => {
            shape.with("action", given("action")).with("originalCwd", "").with("worktreePath", "").with("message", text)
        }
        (_, "TaskCreate") => {
            let task = shape.with("id", "").with("subject", given("subject")).with("description", given("description"));
            Object::default().with("task", task).with("message", text)
        }
        (_, "TaskUpdate") => shape
            .with("success", true)
            .with("taskId", given("taskId"))
            .with("updatedFields", Vec::new())
            .with("message", text),
        _ => return text,
    };
    shape.into()
}

fn notebook_change(part: &Part, text: Json) -> Object {
    let given_or = |key: &str, usual: &str| part.get(key).unwrap_or_else(|| usual.into());
    let mut shape = Object::default()
        .with("filePath", given_or("notebook_path", ""))
        .with("cell_type", given_or("cell_type", "code"))
        .with("edit_mode", given_or("edit_mode", "replace"))
        .with("message", text);
    for key in ["notebook_path", "cell_id", "new_source"] {
        shape.set(key, given_or(key, ""));
    }
    for key in ["old_source", "old_cell_type", "language", "error", "original_file", "updated_file"] {
        shape.set(key, "");
    }
    shape
}

fn files_that_were_found(text: &str) -> Object {
    let names: Vec<Json> = text.lines().map(Json::from).collect();
    let count = names.len() as i64;
    Object::default()
        .with("filenames", names)
        .with("numFiles", count)
        .with("totalMatches", count)
        .with("countIsComplete", true)
        .with("durationMs", 0)
        .with("truncated", false)
}

fn subagent_result(text: &Json) -> Object {
    Object::default()
        .with("status", "completed")
        .with("agentId", "")
        .with("content", content_blocks(text))
        .with("totalDurationMs", 0)
        .with("totalTokens", 0)
        .with("totalToolUseCount", 0)
        .with("usage", Object::default().with("input_tokens", 0).with("output_tokens", 0))
}

fn shell_result(text: Json) -> Object {
    Object::default()
        .with("stdout", text)
        .with("stderr", "")
        .with("interrupted", false)
        .with("isImage", false)
        .with("noOutputExpected", false)
}

fn file_that_was_read(part: &Part, text: Json) -> Object {
    let lines = text.to_text().split('\n').count() as i64;
    let first = i64::from(part.get("offset").and_then(|line| line.to_text().parse::<u32>().ok()).unwrap_or(1).max(1));
    Object::default()
        .with("filePath", part.get("file_path").unwrap_or_else(|| "".into()))
        .with("content", text)
        .with("numLines", lines)
        .with("startLine", first)
        .with("totalLines", first - 1 + lines)
}

/// The agent's own result has no text, so the caller's goes under `message`.
fn file_change(path: Json, text: Json) -> Object {
    Object::default()
        .with("filePath", path)
        .with("structuredPatch", Vec::new())
        .with("originalFile", Json::null())
        .with("userModified", false)
        .with("message", text)
}

/// Hooks read from `structuredPatch` what an edit has changed. Where the file does not show where that was, the lines
/// are numbered from the start of the edit.
fn with_changed_lines(shape: Object, edit: &Part) -> Object {
    let text = |key| edit.text(key).unwrap_or_default();
    let (mut before, mut after) = (text(Key::Old), text(Key::New));
    let mut original = String::new();
    if let Ok(Some(file)) = read_text(Path::new(&text(Key::Path)), MAX_BYTES)
        && !after.is_empty()
        && file.matches(&after).count() == 1
    {
        original = file.replacen(&after, &before, 1);
        (before, after) = (original.clone(), file);
    }
    let diff = TextDiff::configure().timeout(Duration::from_millis(100)).diff_lines(&before, &after);
    let mut hunks = Vec::new();
    for group in diff.grouped_ops(3) {
        let (first, last) = (group[0], group[group.len() - 1]);
        let changes = group.iter().flat_map(|op| diff.iter_changes(op));
        let lines: Vec<String> =
            changes.map(|line| format!("{}{}", line.tag(), line.value().trim_end_matches('\n'))).collect();
        let (old, new) = (first.old_range().start..last.old_range().end, first.new_range().start..last.new_range().end);
        hunks.push(json!({"oldStart": old.start + 1, "oldLines": old.len(), "newStart": new.start + 1, "newLines": new.len(), "lines": lines}));
    }
    shape.with("structuredPatch", json!(hunks)).with("originalFile", original)
}

/// The shape that a result of this tool must have, when `output` does not.
pub fn wanted_shape(kind: Option<Kind>, output: &Json) -> Option<&'static str> {
    let object = output.as_object();
    let has = |keys: &[&str]| object.as_ref().is_some_and(|object| keys.iter().all(|key| object.has(key)));
    match kind? {
        Kind::Shell if !has(&["stdout", "stderr", "interrupted"]) => {
            Some("an object with stdout, stderr and interrupted")
        }
        Kind::Read if !has(&["type", "file"]) => Some("an object with type and file"),
        _ if object.is_none() => Some("an object like the `tool_response` that the hook got"),
        _ => None,
    }
}

/// A key that the tool cannot do without, and that `input` lacks.
pub fn missing_key(part: &Part, input: &Json) -> Option<&'static str> {
    let needed: &[&str] = match part.name.as_str() {
        "Monitor" if part.kind().is_none() => &[],
        "Bash" | "PowerShell" | "Monitor" => &["command"],
        "Write" => &["file_path", "content"],
        "Edit" => &["file_path", "old_string", "new_string"],
        "NotebookEdit" => &["notebook_path", "new_source"],
        "Read" => &["file_path"],
        "Glob" | "Grep" => &["pattern"],
        _ => &[],
    };
    let input = input.as_object()?;
    needed.iter().copied().find(|key| input.get(key).is_none_or(|value| value.kind() != Type::String))
}
