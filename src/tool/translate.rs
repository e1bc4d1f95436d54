//! A caller's tool call into a dialect's spelling, and a hook's rewrite back into the caller's.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::patch::{self, Change};
use super::spelling::{self, Spelling, rename};
use super::{Form, Key, Kind, Mcp, Part, Tool, Vocabulary, edits};
use crate::json::{Json, Object, Type};
use crate::model::normalize;

#[derive(Clone)]
pub struct ToolCall {
    pub name: String,
    pub input: Json,
    kind: Option<Kind>,
    spelling: Spelling,
    cwd: PathBuf,
    all: &'static [&'static Vocabulary],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum WayBack {
    /// The hook saw the caller's own input.
    Same,
    Translated,
    /// The hook saw a piece of the call, or a patch in place of a write.
    None,
}

impl ToolCall {
    /// An error says why the input is ambiguous.
    pub fn new(name: &str, input: Json, cwd: &Path, all: &'static [&'static Vocabulary]) -> Result<Self, String> {
        let kind = spelling::kind_of(name, all);
        // Model APIs hand arguments over as text, and in that form a guard finds no command and no path.
        let is_encoded =
            |text: Cow<str>| text.trim_start().starts_with('{') && Object::parse(text.into_owned()).is_ok();
        if kind.is_some() && input.as_str().is_some_and(is_encoded) {
            return Err("tool_input is a string that holds JSON; send the object itself".into());
        }
        // Opened once here, and not once for each dialect.
        let object = kind.and_then(|_| input.as_object());
        let spelling = match (kind, &object) {
            (Some(kind), Some(object)) => spelling::of(name, kind, object, all)?,
            _ => Vec::new(),
        };
        Ok(Self {
            name: name.to_owned(),
            input: object.map_or(input, Json::from),
            kind,
            spelling,
            cwd: cwd.to_owned(),
            all,
        })
    }

    pub fn kind(&self) -> Option<Kind> {
        self.kind
    }

    /// The caller's name for a key of its input.
    pub fn key(&self, key: Key) -> Option<&str> {
        match key {
            Key::Named(name) => Some(spelling::key(&self.spelling, key).unwrap_or(name)),
            _ => spelling::key(&self.spelling, key),
        }
    }

    pub fn with_input(&self, input: Json) -> Result<Self, String> {
        // An agent drops such a rewrite and runs the old input, which later guards would not have seen.
        if self.input.kind() == Type::Object && input.kind() != Type::Object {
            return Err(format!("it is {}, not an object", input.kind()));
        }
        Self::new(&self.name, input, &self.cwd, self.all)
    }

    /// The call as hooks of one dialect see it: one part, or one for each edit or file.
    pub fn parts(&self, set: &Vocabulary) -> Vec<Part> {
        let Some(kind) = self.kind else { return vec![self.untranslated(set)] };
        let own = set.tools.iter().find(|tool| tool.name == self.name && tool.kind == kind);
        let mut parts = match (kind, own.or(set.of_kind(kind)), set.of_kind(Kind::Patch)) {
            (Kind::Patch, ..) => return self.patch_parts(own, set),
            (_, Some(tool), _) => self.inputs_for(tool, set).into_iter().map(|input| self.part(tool, input)).collect(),
            (Kind::Write | Kind::Edit, None, Some(patcher)) => {
                vec![without_way_back(self.part(patcher, patch_input(patcher, patch::write(&self.changes()).into())))]
            }
            _ => vec![self.untranslated(set)],
        };
        if parts.len() > 1 {
            parts = parts.into_iter().map(without_way_back).collect();
        }
        parts
    }

    /// A rewrite of `part` as a new input for the whole call. An error says why there is none.
    pub fn restore(&self, part: &Part, rewrite: Json) -> Result<Json, String> {
        let cannot =
            || format!("rewrote a part of this {} call, and the rewrite cannot be applied to the whole", self.name);
        let (tool, new) = match (part.way_back, part.tool, rewrite.as_object()) {
            (WayBack::None, ..) => return if rewrite == part.input { Ok(self.input.clone()) } else { Err(cannot()) },
            (WayBack::Translated, Some(tool), _) if tool.kind == Kind::Patch => {
                return self.with_patch(tool, &rewrite).ok_or_else(cannot);
            }
            (WayBack::Translated, Some(tool), Some(new)) => (tool, new),
            _ => return Ok(rewrite),
        };
        let given = self.input.as_object().unwrap_or_default();
        let has_list = |input: &Object| edits::list(input).filter(|items| tool.kind == Kind::Edit && !items.is_empty());
        let mut restored = match (has_list(&given), has_list(&new)) {
            (Some(items), None) => edits::wrap(rename(&new, tool.keys, &self.spelling), &items[0]),
            (None, Some(_)) => match edits::singles(&new).as_slice() {
                [single] => rename(single, tool.keys, &self.spelling),
                _ => return Err(cannot()),
            },
            _ => rename(&new, tool.keys, &self.spelling),
        };
        if let Some((path, spelt)) = part.value(Key::Path).zip(spelling::key(&self.spelling, Key::Path))
            && let Some(as_given) = given.get(spelt).filter(|_| restored.get(spelt) == Some(&path))
        {
            restored.set(spelt, as_given.clone());
        }
        if tool.kind == Kind::Shell {
            restored = self.with_callers_command(restored, part, &given);
        }
        Ok(restored.into())
    }

    fn part(&self, tool: &'static Tool, input: Json) -> Part {
        let way_back = if input.is_same(&self.input) { WayBack::Same } else { WayBack::Translated };
        Part { name: tool.name.to_owned(), input, tool: Some(tool), mcp: None, way_back }
    }

    fn untranslated(&self, set: &Vocabulary) -> Part {
        let name = self.name.as_str();
        let mcp = match name.strip_prefix("mcp__") {
            Some(rest) => rest.split_once("__"),
            None => name
                .strip_prefix("mcp_")
                .and_then(|rest| rest.split_once('_'))
                .or(name.strip_prefix("MCP:").map(|tool| ("", tool))),
        };
        let name = match (mcp, set.mcp) {
            (Some((_, tool)), Mcp::ToolOnly) => format!("MCP:{tool}"),
            (Some(("", _)) | None, _) | (_, Mcp::AsGiven) => name.to_owned(),
            (Some((server, tool)), Mcp::DoubleUnderscore | Mcp::OnlyUnderscores) => format!("mcp__{server}__{tool}"),
            (Some((server, tool)), Mcp::Hyphen) => format!("{server}-{tool}"),
            (Some((server, tool)), Mcp::SingleUnderscore) => format!("mcp_{server}_{tool}"),
        };
        let mcp = mcp.map(|(server, tool)| (server.to_owned(), tool.to_owned()));
        Part { name, input: self.input.clone(), tool: None, mcp, way_back: WayBack::Same }
    }

    fn inputs_for(&self, tool: &Tool, set: &Vocabulary) -> Vec<Json> {
        let Some(given) = self.input.as_object().filter(|_| tool.form != Form::Batch) else {
            return vec![self.input.clone()];
        };
        let respelt = |input: &Object| {
            let mut input = rename(input, &self.spelling, tool.keys);
            if let Some(key) = spelling::key(tool.keys, Key::Path).filter(|_| set.absolute_paths)
                && let Some(path) = input.text(key).filter(|path| !path.is_empty())
                && let absolute = normalize(&self.cwd.join(&path))
                && absolute.as_os_str() != path.as_str()
            {
                input.set(key, absolute.as_path());
            }
            input
        };
        let inputs = match (tool.kind, tool.form) {
            (Kind::Shell, form) => vec![self.with_command_as(form, respelt(&given))],
            (Kind::Edit, Form::EditList | Form::OneEditOrList) if edits::is_list_for_one_file(&given) => {
                vec![respelt(&given)]
            }
            (Kind::Edit, Form::EditList) => {
                edits::singles(&given).iter().map(|single| edits::wrap(respelt(single), &Object::default())).collect()
            }
            (Kind::Edit, _) => edits::singles(&given).iter().map(respelt).collect(),
            _ => vec![respelt(&given)],
        };
        inputs.into_iter().map(Json::from).collect()
    }

    /// The caller's `argv`, when that and not `command` is what will run.
    fn argv(&self) -> Option<Vec<String>> {
        let input = self.input.as_object()?;
        let takes_argv = |tool: &Tool| tool.name == self.name && tool.form == Form::Argv;
        let counts = !input.has("command") || self.all.iter().flat_map(|vocabulary| vocabulary.tools).any(takes_argv);
        Some(input.get("argv").filter(|_| counts)?.as_array()?.iter().map(Json::to_text).collect())
    }

    fn with_command_as(&self, form: Form, mut input: Object) -> Object {
        match (self.argv(), input.get("command").cloned(), form) {
            (Some(argv), _, Form::Argv) => input.set("command", argv.join(" ")),
            (Some(argv), ..) => {
                input.remove("argv");
                input.set("command", shell_words::join(argv));
            }
            (None, Some(command), Form::Argv) => input.set("argv", through_shell(command)),
            _ => {}
        }
        input
    }

    fn with_callers_command(&self, mut input: Object, part: &Part, given: &Object) -> Object {
        if self.argv().is_none() {
            if !given.has("argv") && input.get("argv") == part.get("argv").as_ref() {
                input.remove("argv");
            }
        } else if let Some(command) = input.remove("command") {
            let unchanged = given.get("argv").filter(|_| part.get("command").as_ref() == Some(&command)).cloned();
            input.set("argv", unchanged.unwrap_or_else(|| through_shell(command.clone())));
            input = input.with_some("command", given.has("command").then_some(command));
        }
        input
    }

    fn patch_text(&self) -> Option<Json> {
        let in_object = || self.input.as_object()?.get(spelling::key(&self.spelling, Key::Patch)?).cloned();
        Some(self.input.clone()).filter(|input| input.kind() == Type::String).or_else(in_object)
    }

    fn patch_parts(&self, own: Option<&'static Tool>, set: &Vocabulary) -> Vec<Part> {
        let text = self.patch_text();
        let mut parts = Vec::new();
        if let Some(tool) = own {
            let needs_other_form = (self.input.kind() == Type::String) != (tool.form == Form::BareText);
            let input = match (text.clone().filter(|_| needs_other_form), self.input.as_object()) {
                (Some(text), _) => patch_input(tool, text),
                (None, Some(object)) => rename(&object, &self.spelling, tool.keys).into(),
                (None, None) => self.input.clone(),
            };
            parts.push(self.part(tool, input));
            // Another agent's patch tool of the same name is that agent's only way to write, so file guards see it too.
            if !needs_other_form || set.of_kind(Kind::Write).is_none() {
                return parts;
            }
        }
        let as_call = |Change { path, old, new }| {
            let file = Object::default().with("file_path", normalize(&self.cwd.join(path)).as_path());
            match old {
                Some(old) => ("Edit", file.with("old_string", old).with("new_string", new).into()),
                None => ("Write", file.with("content", new).into()),
            }
        };
        // A statement of its own, so that the decoded patch is freed before its files are encoded.
        let changes = patch::changes(&text.map(|text| text.to_text()).unwrap_or_default());
        let mut calls: Vec<(&str, Json)> = changes.into_iter().map(as_call).collect();
        if calls.is_empty() {
            calls.extend(["Edit", "Write"].map(|name| (name, self.input.as_object().unwrap_or_default().into())));
        }
        let calls = calls.into_iter().filter_map(|(name, input)| Self::new(name, input, &self.cwd, self.all).ok());
        parts.extend(calls.flat_map(|call| call.parts(set)).map(without_way_back));
        if parts.is_empty() {
            parts.push(self.untranslated(set));
        }
        parts
    }

    fn with_patch(&self, tool: &Tool, rewrite: &Json) -> Option<Json> {
        let text = match tool.form {
            Form::BareText => rewrite.clone(),
            _ => rewrite.as_object()?.get(spelling::key(tool.keys, Key::Patch)?)?.clone(),
        };
        match self.input.as_object() {
            Some(input) => Some(input.with(spelling::key(&self.spelling, Key::Patch)?, text).into()),
            None => Some(text),
        }
    }

    /// A write or edits as the changes of a patch.
    fn changes(&self) -> Vec<Change> {
        let change = |input: &Object| {
            let text = |key| spelling::key(&self.spelling, key).and_then(|spelt| input.text(spelt)).unwrap_or_default();
            match self.kind {
                Some(Kind::Edit) => Change { path: text(Key::Path), old: Some(text(Key::Old)), new: text(Key::New) },
                _ => Change { path: text(Key::Path), old: None, new: text(Key::Content) },
            }
        };
        let input = self.input.as_object().unwrap_or_default();
        if self.kind == Some(Kind::Edit) {
            edits::singles(&input).iter().map(change).collect()
        } else {
            vec![change(&input)]
        }
    }
}

fn without_way_back(part: Part) -> Part {
    Part { way_back: WayBack::None, ..part }
}

fn through_shell(command: Json) -> Json {
    vec!["sh".into(), "-c".into(), command].into()
}

fn patch_input(tool: &Tool, text: Json) -> Json {
    match spelling::key(tool.keys, Key::Patch) {
        Some(key) => Object::default().with(key, text).into(),
        None => text,
    }
}
