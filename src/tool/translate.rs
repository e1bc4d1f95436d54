//! An operation into a dialect's spelling.

use std::path::{Path, PathBuf};

use super::edits::EditKeys;
use super::mcp::McpName;
use super::operation::Operation;
use super::patch::{self, PatchedFile};
use super::spelling::{rename, renames};
use super::{Form, Key, Kind, Mcp, Part, Places, Tool, Vocabulary};
use crate::base::json::{Json, Object, Type};

/// Whether a path that leads through a link gives a part for the link's target too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Links {
    Follow,
    Ignore,
}

pub struct CallTranslator<'a> {
    pub vocabulary: &'a Vocabulary,
    pub places: &'a Places,
    pub links: Links,
    pub callers_mcp: Option<Mcp>,
    /// See `Part::way_back`.
    pub way_back: Option<usize>,
}

impl CallTranslator<'_> {
    pub fn parts(&self, call: &Operation) -> Vec<Part> {
        match call.kind {
            Kind::Other => return vec![self.part_by_name(call)],
            Kind::Patch => return self.patch_parts(call),
            Kind::Shell => return self.parts_as_written(call),
            _ => {}
        }
        let mut parts = self.parts_as_written(call);
        let is_split = parts.len() > 1;
        let files = call.one_per_path();
        for file in &files {
            parts.extend(self.parts_for_link_targets(file));
        }
        if is_split || files.len() > 1 {
            forbid_rewrites(&mut parts);
        }
        parts
    }

    /// A tool whose input needs no translation: an MCP server's, or one that few agents have.
    fn part_by_name(&self, call: &Operation) -> Part {
        let Vocabulary { tools, mcp: form, .. } = *self.vocabulary;
        let tool = tools.iter().find(|tool| tool.name == call.name && tool.fits(&call.object()));
        let mut part = Part::new(&call.name, call.input.clone(), tool, self.way_back);
        if let Some(own) = tools.iter().find(|tool| tool.same_as == Some(&call.name)) {
            let input = rename(&call.object(), &own.renames());
            part = Part::new(own.name, input.into(), Some(own), self.way_back);
        } else if let Some(mcp) = McpName::parse(&call.name, self.callers_mcp) {
            part.name = mcp.spelled(form).unwrap_or(part.name);
            part.other_names = mcp.other_spellings(form, self.callers_mcp);
            part.guessed_names = mcp.other_splits(form);
            part.mcp = Some((mcp.server.to_owned(), mcp.tool.to_owned()));
        }
        part
    }

    fn tool_with_same_name(&self, call: &Operation) -> Option<&'static Tool> {
        self.vocabulary.tools.iter().find(|tool| tool.name == call.name && tool.kind == call.kind)
    }

    fn parts_as_written(&self, call: &Operation) -> Vec<Part> {
        if let Some(tool) = self.tool_with_same_name(call).or_else(|| self.vocabulary.of_kind(call.kind)) {
            return self.inputs_for(call, tool).into_iter().map(|input| self.part(call, tool, input)).collect();
        }
        match (call.kind, self.vocabulary.of_kind(Kind::Patch)) {
            (Kind::Write | Kind::Edit, Some(tool)) => {
                let input = patch_input(tool, patch::write(&self.changes_of(call)).into());
                vec![Part::new(tool.name, input, Some(tool), None)]
            }
            _ => vec![Part::new(&call.name, call.input.clone(), None, self.way_back)],
        }
    }

    /// `file` has at most one path.
    fn parts_for_link_targets(&self, file: &Operation) -> Vec<Part> {
        let path = if self.links == Links::Follow { file.path() } else { None };
        let Some(path) = path else { return Vec::new() };
        let mut parts = Vec::new();
        for target in self.places.link_targets(&path) {
            // A guard that compares relative paths must get the target as one too.
            let target = match target.strip_prefix(&self.places.cwd) {
                Ok(relative) if Path::new(&path).is_relative() && !relative.starts_with("~") => relative,
                _ => &target,
            };
            parts.extend(self.parts_as_written(&file.with_path(target)));
        }
        parts
    }

    fn part(&self, call: &Operation, tool: &'static Tool, input: Json) -> Part {
        let mut part = Part::new(tool.name, input, Some(tool), self.way_back);
        self.settle_path(&mut part, tool);
        if call.kind == Kind::Shell {
            self.settle_folder(&mut part, call, tool);
        }
        if (tool.form == Form::AddressesInPrompt) != (call.form == Form::AddressesInPrompt) && part.input != call.input
        {
            part.way_back = None;
        }
        // A guard on `PowerShell` is meant for another agent's `powershell` too.
        for twin in self.vocabulary.tools.iter().filter(|twin| twin.kind == call.kind && twin.name != tool.name) {
            if letters_of(twin.name).eq(letters_of(&call.name)) {
                part.other_names.push(twin.name.to_owned());
            }
        }
        // Guards get such a write as an edit too. Afterwards the old text is gone, so an edit's hooks get the write.
        if call.form == Form::EditsFiles && self.links == Links::Ignore {
            let edit = self.vocabulary.of_kind(Kind::Edit);
            part.other_names.extend(edit.iter().flat_map(|edit| edit.name_and_aliases()).map(str::to_owned));
        }
        part
    }

    /// Gives the part its path as the dialect's hooks expect it.
    fn settle_path(&self, part: &mut Part, tool: &Tool) {
        let Some(key) = tool.kind.path_key() else { return };
        let (Some(name), Some(given)) = (tool.key(key), part.text(key)) else { return };
        let makes_absolute = self.vocabulary.absolute_paths && key == Key::Path && !given.is_empty();
        // A tool that is given `a/` writes `a`.
        let file = given.strip_suffix('/').filter(|file| key == Key::Path && !file.is_empty());
        let file = file.unwrap_or(&given);
        let mut path = if makes_absolute { self.places.absolute(file) } else { self.path_to_show(file) };
        if let Some(in_project) = self.places.with_real_root(&path) {
            part.path_through_link = Some(std::mem::replace(&mut path, in_project));
        }
        if path.as_os_str() != given.as_str() {
            part.input = part.input.as_object().unwrap_or_default().with(name, path.as_path()).into();
        }
    }

    /// A command's own folder reaches a hook as `cwd`, unless its agent gives it one that starts at `cwd`.
    fn settle_folder(&self, part: &mut Part, call: &Operation, tool: &Tool) {
        let (Some(name), Some(given)) = (call.path_name(), call.path()) else { return };
        let folder = self.places.resolve(&self.places.absolute(&given));
        let mut input = part.input.as_object().unwrap_or_default();
        match tool.key(Key::Folder) {
            Some(_) if !self.vocabulary.absolute_paths && Path::new(&given).is_relative() => return,
            Some(own_name) => input.set(own_name, folder.as_path()),
            None => _ = input.remove(name),
        }
        part.input = input.into();
        part.cwd = Some(folder);
    }

    fn path_to_show(&self, given: &str) -> PathBuf {
        self.places.in_home(given).unwrap_or_else(|| given.into())
    }

    fn inputs_for(&self, call: &Operation, tool: &Tool) -> Vec<Json> {
        if !call.is_object() || tool.form == Form::Batch {
            return vec![call.input.clone()];
        }
        let renames = renames(&call.keys, tool.keys);
        let renamed = |call: &Operation| rename(&call.object(), &renames);
        let inputs = match tool.kind {
            Kind::Shell => vec![call.with_command_for(tool, renamed(call))],
            Kind::Edit => edit_inputs(call, tool),
            Kind::WebFetch => call.with_addresses_for(tool, renamed(call)),
            Kind::Glob | Kind::Grep if tool.name != call.name => call.one_per_path().iter().map(renamed).collect(),
            _ => vec![renamed(call)],
        };
        inputs.into_iter().map(|input| with_implied_keys(call, tool, input).into()).collect()
    }

    fn patch_parts(&self, call: &Operation) -> Vec<Part> {
        let mut parts = Vec::new();
        let mut shows_each_file = true;
        if let Some(tool) = self.tool_with_same_name(call) {
            let is_same_form = (call.input.kind() == Type::String) == (tool.form == Form::BareText);
            parts.push(self.part(call, tool, call.patch_input_for(tool)));
            // Another agent's patch tool of the same name is that agent's only way to write, so file guards see it too.
            shows_each_file = !is_same_form && self.vocabulary.of_kind(Kind::Write).is_some();
        } else if let Some(tool) = self.vocabulary.of_kind(Kind::Patch)
            && self.vocabulary.of_kind(Kind::Write).is_some()
        {
            // Each file becomes a write or an edit, which a guard on the patch tool alone would not see.
            parts.push(self.part(call, tool, call.patch_input_for(tool)));
        }
        let whole_patches = parts.len();
        let changes = patch::changes_in(&call.input);
        if changes.is_empty() && shows_each_file {
            // File guards still run, so that one which refuses every write refuses this one.
            for kind in [Kind::Edit, Kind::Write] {
                parts.extend(self.parts_as_written(&Operation::implied(kind, call.object())));
            }
        }
        for mut change in changes {
            let real = self.places.out_of_workspace(&change.path);
            // The whole patch shows a guard the project only as the caller spelled it.
            let is_shown = shows_each_file || real.is_some() || self.spells_project_otherwise(&change.path);
            // Where `..` leads depends on the links before it.
            change.path = real.unwrap_or_else(|| self.places.joined(&change.path)).display().to_string();
            let file = change.operation();
            if is_shown {
                parts.extend(self.parts_as_written(&file.with_path(self.places.absolute(&change.path).as_path())));
            }
            parts.extend(self.parts_for_link_targets(&file));
        }
        forbid_rewrites(&mut parts[whole_patches..]);
        parts
    }

    fn spells_project_otherwise(&self, path: &str) -> bool {
        let is_relative = Path::new(path).is_relative() && self.places.in_home(path).is_none();
        self.links == Links::Follow && !is_relative && self.places.with_real_root(&self.places.joined(path)).is_some()
    }

    /// A write or edits as the changes of a patch.
    fn changes_of(&self, call: &Operation) -> Vec<PatchedFile> {
        let text = |input: &Object, key| call.text_in(input, key).unwrap_or_default();
        let path = |input: &Object| {
            let path = self.path_to_show(&text(input, Key::Path));
            self.places.with_real_root(&path).unwrap_or(path).to_string_lossy().into_owned()
        };
        let input = call.object();
        if call.kind == Kind::Write {
            return vec![PatchedFile { path: path(&input), old: None, new: text(&input, Key::Content) }];
        }
        let singles = EditKeys::of(&call.keys).singles(&input);
        let change =
            |edit| PatchedFile { path: path(edit), old: Some(text(edit, Key::Old)), new: text(edit, Key::New) };
        singles.iter().map(change).collect()
    }
}

fn edit_inputs(call: &Operation, tool: &Tool) -> Vec<Object> {
    let input = call.object();
    let callers_keys = EditKeys::of(&call.keys);
    let renames = renames(&call.keys, tool.keys);
    if matches!(tool.form, Form::EditList | Form::OneEditOrList) && callers_keys.is_list_for_one_file(&input) {
        return vec![rename(&callers_keys.rename_items(input, &renames), &renames)];
    }
    let mut inputs = Vec::new();
    for single in callers_keys.singles(&input) {
        let mut single = rename(&single, &renames);
        // An insert and a notebook's edit have no old text, and hook libraries refuse an edit without that key.
        if let (Some(old), Some(new)) = (tool.key(Key::Old), tool.key(Key::New))
            && (single.has(new) || call.form == Form::Notebook)
            && !single.has(old)
        {
            single.set(old, "");
        }
        if tool.form == Form::EditList {
            single = EditKeys::of(tool.keys).wrap(single, &Object::default());
        }
        inputs.push(single);
    }
    inputs
}

/// A delete has no content and a listing has no pattern, and hook libraries refuse a call without them.
fn with_implied_keys(call: &Operation, tool: &Tool, input: Object) -> Object {
    let (key, value) = match call.form {
        Form::NoContent | Form::Move => (Key::Content, ""),
        Form::Listing if tool.form != Form::Listing => (Key::PATTERN, "*"),
        _ => return input,
    };
    match tool.key(key) {
        Some(name) if !input.has(name) => input.with(name, value),
        _ => input,
    }
}

fn forbid_rewrites(parts: &mut [Part]) {
    for part in parts {
        part.way_back = None;
    }
}

/// The names of agents' tools are ASCII, and `is_spelt_like` would cost every call more.
fn letters_of(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase())
}

fn patch_input(tool: &Tool, text: Json) -> Json {
    match tool.key(Key::Patch) {
        Some(name) => Object::default().with(name, text).into(),
        None => text,
    }
}

impl Operation {
    /// The caller's key that holds the patch: the tool's own, unless only another one holds a patch.
    pub fn patch_name(&self) -> Option<String> {
        let input = self.object();
        let own = self.key(Key::Patch);
        if !own.and_then(|name| input.get(name)).is_some_and(patch::is_in)
            && let Some((name, _)) = input.iter().find(|(_, value)| patch::is_in(value))
        {
            return Some(name.to_owned());
        }
        own.map(str::to_owned)
    }

    /// A patch as the input of another patch tool.
    fn patch_input_for(&self, tool: &Tool) -> Json {
        let Some(mut input) = self.input.as_object() else { return patch_input(tool, patch::text_of(&self.input)) };
        let Some(name) = self.patch_name() else { return self.input.clone() };
        let Some(text) = input.get(&name).map(patch::text_of) else { return self.input.clone() };
        let Some(tools_name) = tool.key(Key::Patch) else { return text };
        if name != tools_name {
            input.remove(&name);
        }
        input.with(tools_name, text).into()
    }
}
