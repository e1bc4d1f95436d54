//! The tool names that any caller may use.
//!
//! This list is frozen. A new dialect or host adds nothing to it, since a new name would capture some caller's own tool.

use crate::tool::{Form, Key, Kind, Tool, keys, tool};

const RUN_IN_BACKGROUND: &[(Key, &str)] = &[(Key::Background, "run_in_background")];
const PATH: (Key, &str) = (Key::Path, "path");
const OLD_STRING: (Key, &str) = (Key::Old, "old_string");
const NEW_STRING: (Key, &str) = (Key::New, "new_string");
const OLD_STR: &[(Key, &str)] = &[PATH, (Key::Old, "old_str"), (Key::New, "new_str")];
const FILE_TEXT: &[(Key, &str)] = &[PATH, (Key::Content, "file_text")];
const DIR_PATH: (Key, &str) = (Key::Folder, "dir_path");

/// A name is listed once for each set of keys that it is used with. The first is taken when the input does not decide.
pub static TOOLS: &[Tool] = &[
    tool(Kind::Shell, "Bash", RUN_IN_BACKGROUND),
    tool(Kind::Shell, "PowerShell", RUN_IN_BACKGROUND),
    tool(Kind::Shell, "Monitor", &[]).when(&[("command", "*")]),
    tool(Kind::Other, "Monitor", &[]).when(&[("ws", "*")]),
    tool(Kind::Shell, "execute", &[(Key::Background, "background")]),
    tool(Kind::Shell, "run_shell_command", &[DIR_PATH, (Key::Background, "is_background")]),
    tool(Kind::Shell, "Shell", &[(Key::Folder, "working_directory")]),
    tool(Kind::Shell, "bash", &[]),
    tool(Kind::Shell, "powershell", &[]),
    tool(Kind::Shell, "run", &[]).form(Form::Argv),
    tool(Kind::Shell, "shell", &[]),
    tool(Kind::Shell, "run_shell", &[]),
    tool(Kind::Shell, "run_terminal_command", &[]),
    tool(Kind::Read, "Read", keys::READ),
    tool(Kind::Read, "read", keys::READ),
    tool(Kind::Read, "read", &[PATH]),
    tool(Kind::Read, "read_file", keys::READ),
    tool(Kind::Read, "view", &[PATH]),
    tool(Kind::Write, "Write", keys::WRITE),
    tool(Kind::Write, "write", keys::WRITE),
    tool(Kind::Write, "write", &[PATH, (Key::Content, "content")]),
    tool(Kind::Write, "write_file", keys::WRITE),
    tool(Kind::Write, "write_file", &[PATH, (Key::Content, "contents")]),
    tool(Kind::Write, "create", FILE_TEXT),
    tool(Kind::Edit, "Edit", keys::EDIT),
    tool(Kind::Edit, "Write", keys::EDIT),
    tool(Kind::Edit, "MultiEdit", keys::EDIT).form(Form::EditList),
    tool(Kind::Edit, "BatchEdit", keys::EDIT).form(Form::Batch),
    tool(Kind::Edit, "edit", keys::EDIT).form(Form::OneEditOrList),
    tool(Kind::Edit, "edit", OLD_STR),
    tool(Kind::Edit, "edit", &[PATH, OLD_STRING, NEW_STRING]).form(Form::EditList),
    tool(
        Kind::Edit,
        "replace",
        &[(Key::Path, "file_path"), OLD_STRING, NEW_STRING, (Key::ReplaceAll, "allow_multiple")],
    ),
    tool(Kind::Edit, "search_replace", &[PATH, OLD_STRING, NEW_STRING, (Key::ReplaceAll, "replace_all")]),
    tool(Kind::Edit, "str_replace_editor", OLD_STR),
    tool(Kind::Edit, "str_replace_editor", &[PATH, (Key::New, "insert_text")]),
    tool(Kind::Write, "str_replace_editor", FILE_TEXT),
    tool(Kind::Read, "str_replace_editor", &[PATH]),
    tool(Kind::Edit, "NotebookEdit", keys::NOTEBOOK).form(Form::Notebook),
    tool(Kind::Patch, "apply_patch", &[(Key::Patch, "command")]),
    tool(Kind::Patch, "apply_patch", &[]).form(Form::BareText),
    tool(Kind::Patch, "ApplyPatch", &[(Key::Patch, "patch")]),
    tool(Kind::Glob, "Glob", keys::SEARCH),
    tool(Kind::Glob, "glob", keys::SEARCH),
    tool(Kind::Glob, "glob", &[DIR_PATH]),
    tool(Kind::Grep, "Grep", keys::SEARCH),
    tool(Kind::Grep, "grep", keys::SEARCH),
    tool(Kind::Grep, "grep_search", &[DIR_PATH]),
    tool(Kind::Grep, "rg", keys::SEARCH),
    tool(Kind::Agent, "Agent", &[]),
    tool(Kind::Agent, "Task", &[]),
    tool(Kind::Agent, "task", &[]),
    tool(Kind::WebFetch, "WebFetch", &[]),
    tool(Kind::WebFetch, "web_fetch", &[]).form(Form::AddressesInPrompt),
    tool(Kind::WebSearch, "WebSearch", &[]),
    tool(Kind::WebSearch, "google_web_search", &[]),
    tool(Kind::WebSearch, "web_search", &[]),
    tool(Kind::Todo, "TodoWrite", &[]),
    tool(Kind::Todo, "todowrite", &[]),
];

#[test]
#[cfg_attr(windows, ignore = "needs the checkout's own line endings")]
fn the_generated_table_of_standard_names_is_current() {
    let mut table = "| Job | Standard names |\n|---|---|\n".to_owned();
    let mut tools: Vec<&Tool> = TOOLS.iter().filter(|tool| tool.kind != Kind::Other).collect();
    tools.sort_by_key(|tool| (tool.kind as u8, tool.name));
    tools.dedup_by_key(|tool| (tool.kind, tool.name));
    for same_job in tools.chunk_by(|one, next| one.kind == next.kind) {
        let names: Vec<&str> = same_job.iter().map(|tool| tool.name).collect();
        table += &format!("| {:?} | `{}` |\n", same_job[0].kind, names.join("`, `"));
    }
    crate::generated::assert_tables_are_current("docs/fire.md", &[("standard tools", table)]);
}
