//! Identifies a tool by its name and its keys together.

use std::cmp::Reverse;

use super::edits::EditKeys;
use super::operation::Operation;
use super::standard_input::without_nulls;
use super::{Form, Key, Kind, Tool, Vocabulary, keys, patch, tool};
use crate::base::json::{Json, Object};

/// Jobs that a tool can be declared to do. They have no standard name, which would capture some caller's own tool.
static FILE_JOBS: [Tool; 2] = [
    tool(Kind::Write, "Delete", keys::READ).form(Form::NoContent),
    tool(Kind::Write, "Move", keys::READ).form(Form::Move),
];

/// What shell tools call a command's folder, besides the names in the standard tools.
static ANY_SHELL: Tool = tool(
    Kind::Shell,
    "",
    &[(Key::Folder, "cwd"), (Key::Folder, "workdir"), (Key::Folder, "work_dir"), (Key::Folder, "directory")],
);

/// The names that a caller may use, in the order in which they are searched.
#[derive(Clone, Copy)]
pub struct ToolNames {
    pub declared: &'static [Tool],
    pub own: Option<&'static Vocabulary>,
    pub standard: &'static [Tool],
}

impl ToolNames {
    /// The descriptions of the tool called `name`, of which there is one for each of its jobs.
    pub fn forms(&self, name: &str) -> Vec<&'static Tool> {
        let declared_name = self.declared_form(name).map_or(name, |declared| declared.name);
        let own = self.own.map_or(&[][..], |own| own.tools);
        let list = [self.declared, own].into_iter().find(|list| list.iter().any(|tool| tool.name == declared_name));
        list.unwrap_or(self.standard).iter().filter(|tool| tool.name == declared_name).collect()
    }

    /// The first of a tool's descriptions in the profile. A name that is written in full comes before one with a `*`.
    pub fn declared_form(&self, name: &str) -> Option<&'static Tool> {
        let in_full = self.declared.iter().find(|tool| tool.name == name);
        in_full.or_else(|| self.declared.iter().find(|tool| tool.text_for_star(name).is_some()))
    }

    /// The operation that `input` asks of `described`. An error says why guards cannot be shown the input.
    pub(super) fn identify(&self, described: &'static Tool, name: &str, input: Json) -> Result<Operation, String> {
        let standard_name = described.standard_name(name);
        let found = match &standard_name {
            Some(name) => self.standard.iter().chain(&FILE_JOBS).find(|tool| tool.name == name),
            None => Some(described),
        };
        let Some(found) = found.filter(|found| found.kind != Kind::Other) else {
            return Ok(Operation::new(standard_name.as_deref().unwrap_or(name), Kind::Other, described.keys, input));
        };
        // Model APIs hand arguments over as text, and in that form a guard finds no command and no path.
        let is_json = |text: &str| text.trim_start().starts_with('{') && Object::parse(text.to_owned()).is_ok();
        if input.as_str().is_some_and(|text| is_json(&text)) {
            return Err("tool_input is a string that holds JSON; send the object itself".into());
        }
        let object = input.as_object().unwrap_or_default();
        let tool = self.corrected_by_keys(found, &input, &object).unwrap_or(found);
        let form = if described.form == Form::ReadsFiles { Form::ReadsFiles } else { tool.form };
        let mut spelling = self.spelling(tool, &object)?;
        if described.lists("cwd") {
            spelling.insert(0, (Key::Folder, "cwd"));
        }
        let mut operation = Operation { form, keys: spelling, ..Operation::new(tool.name, tool.kind, &[], input) };
        operation.check_size()?;
        if let (Kind::Edit, Some(list)) = (tool.kind, operation.key(Key::EDITS))
            && let Some(edits) = EditKeys::of(&operation.keys).items(&object)
        {
            let edits: Vec<Json> = edits.iter().map(|edit| without_nulls(edit).into()).collect();
            operation.input = object.with(list, edits).into();
        }
        Ok(operation)
    }

    /// Some agents have one name for a read, a write, an edit and a patch, so that only the input tells them apart.
    fn corrected_by_keys(&self, found: &Tool, input: &Json, object: &Object) -> Option<&'static Tool> {
        if !matches!(found.kind, Kind::Write | Kind::Edit) {
            return None;
        }
        let has =
            |key| self.standard.iter().chain([found]).filter_map(|tool| tool.key(key)).any(|name| object.has(name));
        let has_edit = has(Key::Old) || has(Key::New) || has(Key::EDITS);
        if !has(Key::Path) && !has_edit && patch::is_in(input) {
            return self.standard.iter().find(|tool| tool.form == Form::BareText);
        }
        let kind = match object.text("command").as_deref() {
            Some("view") => Kind::Read,
            Some("create") => Kind::Write,
            _ if has_edit && !has(Key::Content) => Kind::Edit,
            _ if has(Key::Content) && !has_edit => Kind::Write,
            _ => found.kind,
        };
        self.standard.iter().find(|tool| tool.name == found.name && tool.kind == kind && kind != found.kind)
    }

    /// The input's name for each key that tools of this kind have.
    ///
    /// Callers mix the agents' spellings. So a name counts if the caller's own tool has it, else if a standard tool of
    /// the same name does, else if any of the same kind does.
    fn spelling(&self, called: &'static Tool, input: &Object) -> Result<Vec<(Key, &'static str)>, String> {
        let first_edit = EditKeys::of(called.keys).items(input).and_then(|items| items.into_iter().next());
        let is_used = |name: &str| input.has(name) || first_edit.as_ref().is_some_and(|edit| edit.has(name));
        let of_kind = self.standard.iter().chain([&ANY_SHELL]).filter(|tool| tool.kind == called.kind);
        let (mut same_name, others): (Vec<&Tool>, Vec<&Tool>) = of_kind.partition(|tool| tool.name == called.name);
        same_name.sort_by_key(|tool| Reverse(tool.keys.iter().filter(|(_, name)| is_used(name)).count()));
        let is_standard = same_name.iter().any(|tool| std::ptr::eq(*tool, called));
        let ranks = [if is_standard { Vec::new() } else { vec![called] }, same_name, others];

        let mut spelling = Vec::new();
        for &(key, usual_name) in ranks.iter().flatten().flat_map(|tool| tool.keys) {
            if spelling.iter().any(|(known, _)| *known == key) {
                continue;
            }
            let used_names = |rank: &Vec<&Tool>| -> Vec<&'static str> {
                let listed = rank.iter().flat_map(|tool| tool.keys).filter(|(listed, _)| *listed == key);
                listed.map(|(_, name)| *name).filter(|name| is_used(name)).collect()
            };
            let names = ranks.iter().map(used_names).find(|names| !names.is_empty()).unwrap_or_default();
            check_agreement(&names, input, called)?;
            spelling.push((key, names.first().copied().unwrap_or(usual_name)));
        }
        Ok(spelling)
    }
}

/// Names that fit equally well must have one value, since a guard must not judge one path while the tool acts on another.
fn check_agreement(names: &[&str], input: &Object, called: &Tool) -> Result<(), String> {
    let Some(first) = names.first() else { return Ok(()) };
    match names.iter().find(|name| *name != first && input.has(name) && input.get(name) != input.get(first)) {
        Some(second) => Err(format!(
            "tool_input has both `{first}` and `{second}`, and they differ; send the one that `{}` uses",
            called.name
        )),
        None => Ok(()),
    }
}
