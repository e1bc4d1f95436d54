//! OpenCode has no hook files, so it is a host alone. These are its tools.

pub mod host;

use crate::tool::{Key, Kind, Mcp, Vocabulary, keys, same_as, tool};

const PATH: (Key, &str) = (Key::Path, "filePath");

static TOOLS: Vocabulary = Vocabulary {
    tools: &[
        tool(Kind::Shell, "bash", &[(Key::Folder, "workdir")]),
        tool(Kind::Read, "read", &[PATH]),
        tool(Kind::Write, "write", &[PATH, (Key::Content, "content")]),
        tool(
            Kind::Edit,
            "edit",
            &[PATH, (Key::Old, "oldString"), (Key::New, "newString"), (Key::ReplaceAll, "replaceAll")],
        ),
        tool(Kind::Patch, "apply_patch", &[(Key::Patch, "patchText")]),
        tool(Kind::Grep, "grep", &[(Key::Folder, "path"), (Key::Named("glob"), "include")]),
        tool(Kind::Glob, "glob", keys::SEARCH),
        tool(Kind::WebFetch, "webfetch", &[]),
        tool(Kind::WebSearch, "websearch", &[]),
        tool(Kind::Agent, "task", &[]),
        tool(Kind::Todo, "todowrite", &[]),
        tool(Kind::Other, "lsp", &[(Key::ALSO_READS, "filePath")]),
        same_as("Skill", "skill", &[(Key::Named("skill"), "name")]),
    ],
    others: &["question"],
    mcp: Mcp::DoubleUnderscore,
    absolute_paths: false,
};
