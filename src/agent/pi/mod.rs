//! pi has no hook files, so it is a host alone. These are its tools.

pub mod host;

use crate::tool::{Form, Key, Kind, Mcp, Vocabulary, keys, tool};

const PATH: (Key, &str) = (Key::Path, "path");

static TOOLS: Vocabulary = Vocabulary {
    tools: &[
        tool(Kind::Shell, "bash", &[]),
        tool(Kind::Shell, "powershell", &[]),
        tool(Kind::Read, "read", &[PATH]),
        tool(Kind::Write, "write", &[PATH, (Key::Content, "content")]),
        tool(Kind::Edit, "edit", &[PATH, (Key::Old, "oldText"), (Key::New, "newText")]).form(Form::EditList),
        tool(Kind::Grep, "grep", keys::SEARCH),
        tool(Kind::Glob, "find", keys::SEARCH),
        tool(Kind::Glob, "ls", keys::SEARCH).form(Form::Listing),
    ],
    others: &[],
    mcp: Mcp::OnlyUnderscores,
    absolute_paths: false,
};
