//! The file in which an agent's author declares its tools and its hook files.

use std::path::{Component, Path, PathBuf};

use serde_json::json;

use super::profile_tools;
use crate::agent;
use crate::base::document::Node;
use crate::base::json::Type;
use crate::base::model::{Error, join_relative, normalize};
use crate::contract::ProfileFiles;
use crate::contract::own_file::{self, KeyFault, check_keys, check_top, fault, text, typed, unknown_word};
use crate::tool::Tool;

pub struct Profile {
    /// Absolute, so that a remedy can name it from any folder.
    pub path: PathBuf,
    /// A tool with several jobs is listed for each.
    pub tools: &'static [Tool],
    pub workspace: Option<PathBuf>,
    pub files: Vec<ProfileFiles>,
    pub judge: Option<String>,
}

impl Profile {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let unreadable = |why: &str| own_file::unreadable(path, "profile", why).error;
        let absolute = std::path::absolute(path).map_err(|error| unreadable(&error.to_string()))?;
        let profile = own_file::read(path, "profile", |root| Self::of(absolute, root)).map_err(|fault| fault.error)?;
        profile.ok_or_else(|| unreadable("there is no such file"))
    }

    fn of(path: PathBuf, root: &Node) -> Result<Self, KeyFault> {
        check_top(root, "profile", &["version", "name", "judge", "workspace", "tools", "files"])?;
        typed(root, "name", Type::String)?;
        let judge = text(root, "judge")?.map(str::to_owned);

        let mut tools = Vec::new();
        for entry in typed(root, "tools", Type::Object)?.map_or(&[][..], Node::entries) {
            tools.extend(profile_tools::read(entry)?);
        }
        let mut files = Vec::new();
        for item in typed(root, "files", Type::Array)?.map_or(&[][..], Node::items) {
            files.push(read_files(item)?);
        }
        // Calls refer to these tools as they do to those of a host, for as long as the process lives.
        Ok(Self { path, tools: tools.leak(), workspace: read_workspace(root)?, files, judge })
    }

    /// Written by hand, since a profile is read with its positions and not into a struct.
    pub fn schema() -> schemars::Schema {
        let text = |description: &str| json!({"type": "string", "description": description});
        let dialects: Vec<&str> = agent::DIALECTS.iter().map(|dialect| dialect.name).collect();
        let mut tool = json!({
            "type": "object",
            "additionalProperties": false,
            "properties": {
                "as": text("The Claude Code tool that does the same job. Without it, the tool is never translated."),
                "keys": {
                    "type": "object",
                    "description": "Claude Code's keys, each with this tool's name for it. Other keys keep their names.",
                    "additionalProperties": {"type": "string"}
                },
                "paths_from": {"enum": ["project"], "description": "Every path starts at the project's root, `/src/a` too."},
                "each": text("The key of a list, for each item of which the tool does its job."),
                "reads_files": {"type": "boolean", "description": "A shell tool that the model reads files through, or a Read that takes folders and patterns."}
            }
        });
        let mut form = tool.clone();
        form["properties"]["when"] =
            json!({"type": "object", "description": "The input's values for this job; `*` is any."});
        tool["properties"]["forms"] =
            json!({"type": "array", "description": "Its jobs. The first that fits counts.", "items": form});
        let files = json!({
            "type": "object",
            "additionalProperties": false,
            "required": ["dialect"],
            "anyOf": [{"required": ["user"]}, {"required": ["project"]}],
            "properties": {
                "dialect": {"enum": dialects, "description": "The contract that the hooks in these files follow."},
                "user": text("A file below the home folder."),
                "project": text("A file in the project. Its hooks need approval.")
            }
        });
        schemars::json_schema!({
            "$schema": "https://json-schema.org/draft/2020-12/schema",
            "title": "Profile",
            "description": "A TOML file for `--profile`: an agent's own tools and hook files.",
            "type": "object",
            "additionalProperties": false,
            "required": ["version"],
            "properties": {
                "version": {"const": 1},
                "name": text("The agent's name, for those who read the file."),
                "judge": text("A shell command that answers `prompt` and `agent` hooks, as `--judge` does."),
                "workspace": text("Where the tools see the project, if they run elsewhere, as in a container."),
                "tools": {"type": "object", "description": "The agent's tools, by name. One `*` stands for any text.", "additionalProperties": tool},
                "files": {"type": "array", "description": "The agent's own hook files.", "items": files}
            }
        })
    }
}

fn read_workspace(root: &Node) -> Result<Option<PathBuf>, KeyFault> {
    let Some(node) = typed(root, "workspace", Type::String)? else { return Ok(None) };
    let path = Path::new(node.as_str().unwrap_or_default());
    if !path.has_root() || path.file_name().is_none() {
        return Err(fault(&node.span, "`workspace` is a folder's full path, such as \"/workspace\""));
    }
    Ok(Some(normalize(path)))
}

fn read_files(table: &Node) -> Result<ProfileFiles, KeyFault> {
    check_keys(table, &["dialect", "user", "project"])?;
    let Some(node) = typed(table, "dialect", Type::String)? else {
        return Err(fault(&table.span, "[[files]] needs a `dialect`, such as \"claude\""));
    };
    let name = node.as_str().unwrap_or_default();
    let Some(dialect) = agent::dialect_named(name) else {
        let names: Vec<&str> = agent::DIALECTS.iter().map(|dialect| dialect.name).collect();
        return Err(unknown_word(name, &node.span, "a dialect", &names));
    };
    let user = read_relative_path(table, "user", "the home folder")?;
    let project = read_relative_path(table, "project", "the project")?;
    if user.is_none() && project.is_none() {
        return Err(fault(&table.span, "[[files]] names no file; give it `user`, `project` or both"));
    }
    Ok(ProfileFiles { dialect, user, project })
}

fn read_relative_path(table: &Node, key: &str, base: &str) -> Result<Option<PathBuf>, KeyFault> {
    let Some(node) = typed(table, key, Type::String)? else { return Ok(None) };
    let text = node.as_str().unwrap_or_default();
    let path = Path::new(text.strip_prefix("./").unwrap_or(text));
    let stays_below = path.components().all(|name| matches!(name, Component::Normal(_)));
    if !stays_below || path.starts_with("~") || path.file_name().is_none() {
        return Err(fault(&node.span, format!("`{key}` is a path below {base}, such as \".myagent/hooks.json\"")));
    }
    Ok(Some(join_relative(Path::new(""), &path.to_string_lossy())))
}
