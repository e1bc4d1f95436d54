//! A call, or one edit or file of it, as the hooks of one dialect see it.

use std::path::PathBuf;

use super::{Key, Kind, Tool};
use crate::base::json::Json;

#[derive(Clone, Debug)]
pub struct Part {
    pub name: String,
    pub input: Json,
    /// The dialect's tool, if it has one for this.
    pub tool: Option<&'static Tool>,
    /// The server, which is empty when the caller's spelling has none, and the tool.
    pub mcp: Option<(String, String)>,
    /// The caller's path, when it reached the project through a link and `input` has the project's real path.
    pub path_through_link: Option<PathBuf>,
    /// The folder that a command runs in, when the call names one.
    pub cwd: Option<PathBuf>,
    /// Names under which the dialect's agent might have made this call.
    pub(super) other_names: Vec<String>,
    /// Names that it has only if an ambiguous MCP name is read in a less usual way.
    pub(super) guessed_names: Vec<String>,
    /// The index of the operation that a rewrite of this part changes. `None` when a rewrite cannot be given back,
    /// because the hook saw only a piece of the operation, or a patch in place of a write.
    pub(super) way_back: Option<usize>,
}

impl Part {
    pub(super) fn new(name: &str, input: Json, tool: Option<&'static Tool>, way_back: Option<usize>) -> Self {
        Self {
            name: name.to_owned(),
            input,
            tool,
            mcp: None,
            path_through_link: None,
            cwd: None,
            other_names: Vec::new(),
            guessed_names: Vec::new(),
            way_back,
        }
    }

    pub fn kind(&self) -> Option<Kind> {
        self.tool.map(|tool| tool.kind).filter(|kind| *kind != Kind::Other)
    }

    /// Every name that a matcher may use for it.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.likely_names().chain(self.guessed_names.iter().map(String::as_str))
    }

    /// For a matcher that takes all but some names, which any wrong guess would match.
    pub fn likely_names(&self) -> impl Iterator<Item = &str> {
        let aliases = self.tool.iter().flat_map(|tool| tool.aliases).copied();
        [self.name.as_str()].into_iter().chain(aliases).chain(self.other_names.iter().map(String::as_str))
    }

    /// A value of the input, by the dialect's name for its key.
    pub fn get(&self, key: &str) -> Option<Json> {
        match &self.input {
            Json::Object(input) => input.given(key).cloned(),
            other => other.as_object()?.given(key).cloned(),
        }
    }

    pub fn value(&self, key: Key) -> Option<Json> {
        self.get(key.name_in(self.tool.map_or(&[], |tool| tool.keys))?)
    }

    /// Like `value`, for a string.
    pub fn text(&self, key: Key) -> Option<String> {
        Some(self.value(key)?.as_str()?.into_owned())
    }
}
