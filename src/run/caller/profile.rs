//! The file in which an agent's author declares its tools and its hook files.

use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use serde_json::json;

use super::standard;
use crate::agent;
use crate::base::document;
use crate::base::document::{Entry, Node};
use crate::base::files::read_regular;
use crate::base::json::Type;
use crate::base::model::{Error, ErrorCode, join_relative};
use crate::contract::ProfileFiles;
use crate::contract::own_file::{self, KeyFault, check_keys, check_top, fault, one_of, text, typed, unknown_word};
use crate::tool::{DeclaredTool, Kind};

pub struct Profile {
    /// Absolute, so that a remedy can name it from any folder.
    pub path: PathBuf,
    pub tools: Vec<Rc<DeclaredTool>>,
    pub files: Vec<ProfileFiles>,
    pub judge: Option<String>,
}

impl Profile {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let unreadable =
            |why: String| ErrorCode::Config.because(format!("cannot read the profile {}: {why}", path.display()));
        let bytes = match read_regular(path, document::MAX_BYTES) {
            Ok(Some((bytes, _))) => bytes,
            Ok(None) => return Err(unreadable("there is no such file".into())),
            Err(error) => return Err(unreadable(error.to_string())),
        };
        let absolute = std::path::absolute(path).map_err(|error| unreadable(error.to_string()))?;
        own_file::read(path, &bytes, |root| Self::of(absolute, root))
    }

    fn of(path: PathBuf, root: &Node) -> Result<Self, KeyFault> {
        check_top(root, "profile", &["version", "name", "judge", "tools", "files"])?;
        typed(root, "name", Type::String)?;
        let judge = text(root, "judge")?.map(str::to_owned);

        let mut tools = Vec::new();
        for entry in typed(root, "tools", Type::Object)?.map_or(&[][..], Node::entries) {
            tools.push(Rc::new(read_tool(entry)?));
        }
        let mut files = Vec::new();
        for item in typed(root, "files", Type::Array)?.map_or(&[][..], Node::items) {
            files.push(read_files(item)?);
        }
        Ok(Self { path, tools, files, judge })
    }

    /// Written by hand, since a profile is read with its positions and not into a struct.
    pub fn schema() -> schemars::Schema {
        let text = |description: &str| json!({"type": "string", "description": description});
        let dialects: Vec<&str> = agent::DIALECTS.iter().map(|dialect| dialect.name).collect();
        let tool = json!({
            "type": "object",
            "additionalProperties": false,
            "properties": {
                "as": text("The Claude Code tool that does the same job. Without it, the tool is never translated."),
                "keys": {
                    "type": "object",
                    "description": "Claude Code's keys, each with this tool's name for it. Other keys keep their names.",
                    "additionalProperties": {"type": "string"}
                },
                "paths_from": {"enum": ["project"], "description": "Every path starts at the project's root, `/src/a` too."}
            }
        });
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
                "tools": {"type": "object", "description": "The agent's tools, by name.", "additionalProperties": tool},
                "files": {"type": "array", "description": "The agent's own hook files.", "items": files}
            }
        })
    }
}

fn read_tool(Entry { key: name, node: table, .. }: &Entry) -> Result<DeclaredTool, KeyFault> {
    if table.kind() != Type::Object {
        return Err(fault(&table.span, format!("a tool is a table: write [tools.{name}], and `as = \"…\"` below it")));
    }
    check_keys(table, &["as", "keys", "paths_from"])?;
    let mut tool =
        DeclaredTool { name: name.to_string(), standard_name: None, keys: Vec::new(), paths_from_project: false };
    let Some(standard) = typed(table, "as", Type::String)? else {
        return match table.entries().first() {
            Some(entry) => Err(fault(&entry.key_span, format!("`{}` does nothing without `as`", entry.key))),
            None => Ok(tool),
        };
    };
    let standard_name = read_standard_name(standard)?;
    tool.standard_name = Some(standard_name.to_owned());
    if let Some(keys) = typed(table, "keys", Type::Object)? {
        tool.keys = read_keys(keys, standard_name)?;
    }
    if let Some(base) = typed(table, "paths_from", Type::String)? {
        one_of(base.as_str().unwrap_or_default(), &base.span, "a value of `paths_from`", &["project"])?;
        if standard::TOOLS.iter().any(|tool| tool.name == standard_name && tool.kind == Kind::Patch) {
            return Err(fault(&base.span, "`paths_from` does not reach the paths inside a patch"));
        }
        tool.paths_from_project = true;
    }
    Ok(tool)
}

fn read_standard_name<'a>(node: &'a Node) -> Result<&'a str, KeyFault> {
    let name = node.as_str().unwrap_or_default();
    if !name.starts_with("mcp__") {
        let names: Vec<&str> = agent::FALLBACK.tools.names().chain(["MultiEdit", "Task", "apply_patch"]).collect();
        one_of(name, &node.span, "a tool of Claude Code", &names)?;
    }
    Ok(name)
}

fn read_keys(table: &Node, standard_name: &str) -> Result<Vec<(String, String)>, KeyFault> {
    let mut keys: Vec<(String, String)> = Vec::new();
    for Entry { key, key_span, .. } in table.entries() {
        let own = text(table, key)?.unwrap_or_default();
        if let Some(known) = standard::keys_of(standard_name) {
            if !known.contains(&key.as_ref()) && known.contains(&own) {
                return Err(fault(key_span, format!("{standard_name}'s key comes first: write {own} = \"{key}\"")));
            }
            one_of(key, key_span, &format!("a key of {standard_name}"), known)?;
        }
        if let Some((other, _)) = keys.iter().find(|(_, taken)| taken == own) {
            return Err(fault(key_span, format!("`{own}` stands for both `{other}` and `{key}`; keep one")));
        }
        keys.push((key.to_string(), own.to_owned()));
    }
    Ok(keys)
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
