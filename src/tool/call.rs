//! A tool call as the caller made it.

use std::rc::Rc;

use super::mcp::McpName;
use super::operation::Operation;
use super::standard_input::{inputs_for_items, without_nulls};
use super::translate::{CallTranslator, Links};
use super::{Key, Kind, Missing, Part, Places, Tool, ToolNames, Vocabulary, lookalike, size};
use crate::base::json::{Json, Object, Type};
use crate::base::model::text::is_spelt_like;

/// The whole list is read again after each item's rewrite, so a rewrite in a longer one denies.
const MOST_REWRITTEN: usize = 100;

#[derive(Clone)]
pub struct ToolCall {
    pub name: String,
    pub input: Json,
    pub places: Rc<Places>,
    names: ToolNames,
    /// The description that fits the call. `None` for a tool that has none.
    pub described: Option<&'static Tool>,
    /// What it does, in its likeliest reading. There is at least one.
    pub(super) operations: Rc<[Operation]>,
    /// Why the operations do not show all of it.
    pub(super) unshown: Option<Missing>,
}

impl ToolCall {
    /// An error says why the input is ambiguous.
    pub fn new(name: &str, input: Json, places: Rc<Places>, names: ToolNames) -> Result<Self, String> {
        let operations = Rc::new([Operation::new(name, Kind::Other, &[], input.clone())]);
        let mut call = Self { name: name.to_owned(), input, places, names, described: None, operations, unshown: None };
        let forms = names.forms(name);
        let Some(first) = forms.first() else { return Ok(call) };
        let object = call.input.as_object();
        // It is opened once here, and not once for each dialect.
        call.input = object.clone().map_or(call.input, Json::from);
        let object = object.unwrap_or_default();
        call.described = forms.iter().copied().find(|form| form.fits(&object));
        if let Some(described) = call.described {
            let mut operations = call.operations_of(described, described.each)?;
            if operations[0].word_list().is_some_and(|list| list.is_likelier_commands()) && described.each.is_none() {
                operations = call.as_commands(&operations[0])?;
            }
            call.set_operations(operations);
            return Ok(call);
        }
        call.unshown = Some(Missing::Form(first.name));
        // `list` asks with no input, and wants the hooks of every job.
        if object.is_empty() {
            let jobs: Result<Vec<_>, _> = forms.iter().map(|form| call.operations_of(form, None)).collect();
            call.operations = jobs?.concat().into();
        }
        Ok(call)
    }

    /// One operation, or one for each item of the list under `each`.
    pub(super) fn operations_of(&self, described: &'static Tool, each: Option<&str>) -> Result<Vec<Operation>, String> {
        let identify = |input: Json| -> Result<Operation, String> {
            Ok(self.names.identify(described, &self.name, input)?.with_real_paths(described, &self.places))
        };
        let is_translated = described.kind != Kind::Other || described.same_as.is_some();
        let Some(input) = self.input.as_object().filter(|_| is_translated) else {
            return Ok(vec![identify(self.input.clone())?]);
        };
        let input = without_nulls(&input);
        size::check_list(&input, each)?;
        let Some(inputs) = each.and_then(|key| inputs_for_items(&input, key)) else {
            return Ok(vec![identify(described.standard_input(&input).into())?]);
        };
        let mut operations = Vec::new();
        for (index, input) in inputs.iter().enumerate() {
            operations.push(Operation {
                item: Some(index),
                can_be_rewritten: inputs.len() <= MOST_REWRITTEN,
                ..identify(described.standard_input(input).into())?
            });
        }
        Ok(operations)
    }

    /// A list that may be the `words` of one command, as a command for each item.
    pub(super) fn as_commands(&self, words: &Operation) -> Result<Vec<Operation>, String> {
        let Some(described) = self.described else { return Ok(Vec::new()) };
        let commands = self.operations_of(described, Some(described.own_key(words.command_name())))?;
        Ok(commands.into_iter().map(|command| Operation { can_be_rewritten: false, ..command }).collect())
    }

    pub(super) fn set_operations(&mut self, operations: Vec<Operation>) {
        let mut all = Vec::new();
        for operation in operations {
            let files = operation.clone().with_each_file(&self.places);
            if files.is_none() {
                self.unshown = Some(Missing::TooManyFiles);
            }
            all.extend(files.unwrap_or_else(|| vec![operation]));
        }
        self.operations = all.into();
    }

    pub fn with_input(&self, input: Json) -> Result<Self, String> {
        // An agent drops such a rewrite and runs the old input, which later guards would not have seen.
        if self.input.kind() == Type::Object && input.kind() != Type::Object {
            return Err(format!("it is {}, not an object", input.kind()));
        }
        Self::new(&self.name, input, self.places.clone(), self.names)
    }

    /// A call of the standard tool of this name with no input, to learn which guards watch that tool.
    pub fn bare(&self, name: &str) -> Option<Self> {
        let names = ToolNames { declared: &[], own: None, ..self.names };
        Self::new(name, Object::default().into(), self.places.clone(), names).ok()
    }

    pub fn kind(&self) -> Option<Kind> {
        Some(self.operations[0].kind).filter(|kind| *kind != Kind::Other)
    }

    /// The caller's name for a key of its input.
    pub fn key(&self, key: Key) -> Option<&str> {
        Some(self.described?.own_key(self.operations[0].key(key)?))
    }

    pub fn is_powershell(&self) -> bool {
        self.kind() == Some(Kind::Shell) && self.operations[0].name.eq_ignore_ascii_case("powershell")
    }

    /// The program and its arguments, if the caller gave a shell command as a list.
    pub fn command_words(&self) -> Option<Vec<String>> {
        Some(self.operations[0].word_list()?.words)
    }

    /// Whether the tool does its job for each item of a list.
    pub fn is_list(&self) -> bool {
        self.operations[0].item.is_some()
    }

    /// What guards would need to judge the call, and cannot be shown.
    pub fn missing_input(&self) -> Option<Missing> {
        let of_operation = |operation: &Operation| operation.missing_input(&self.input, &self.places);
        self.unshown.clone().or_else(|| self.operations.iter().find_map(of_operation))
    }

    /// What the caller's profile says of this tool.
    pub fn declared(&self) -> Option<&'static Tool> {
        self.described.filter(|_| self.names.declared_form(&self.name).is_some())
    }

    /// A tool that nothing describes as what it seems to be: a declared one with nearly its name, or the one that its
    /// keys suggest.
    pub(super) fn recognised(&self) -> Option<Self> {
        let is_callers_own = self.names.own.is_some_and(|own| own.others.contains(&self.name.as_str()));
        let is_mcp = || McpName::parse(&self.name, self.names.own.map(|own| own.mcp)).is_some();
        if self.unshown.is_some() || is_callers_own || is_mcp() {
            return None;
        }
        let is_near = |tool: &&Tool| tool.same_as.is_some() && is_spelt_like(tool.name, &self.name);
        let near = self.names.declared.iter().find(is_near).map(|tool| tool.name);
        let declared = match near {
            Some(_) => self.names.declared,
            None => vec![lookalike::by_keys(&self.name, &self.input)?].leak(),
        };
        let names = ToolNames { declared, ..self.names };
        Self::new(near.unwrap_or(&self.name), self.input.clone(), self.places.clone(), names).ok()
    }

    /// The call as the hooks of one dialect see it: one part, or one for each command, edit, file or address.
    pub fn parts(&self, vocabulary: &Vocabulary) -> Vec<Part> {
        self.translate(vocabulary, Links::Ignore)
    }

    /// Like `parts`, with one more wherever a link makes a path lead to another. A guard may know either name.
    pub fn parts_to_guard(&self, vocabulary: &Vocabulary) -> Vec<Part> {
        self.translate(vocabulary, Links::Follow)
    }

    /// The call with no translation at all. A rewrite of it cannot be applied.
    pub fn untranslated(&self) -> Part {
        Part::new(&self.name, self.input.clone(), None, None)
    }

    fn translate(&self, vocabulary: &Vocabulary, links: Links) -> Vec<Part> {
        if self.declared().is_some_and(|declared| declared.same_as.is_none()) {
            return vec![Part::new(&self.name, self.input.clone(), None, Some(0))];
        }
        let callers_mcp = self.names.own.map(|own| own.mcp);
        let mut parts = Vec::new();
        for (index, operation) in self.operations.iter().enumerate() {
            let way_back = operation.can_be_rewritten.then_some(index);
            let translator = CallTranslator { vocabulary, places: &self.places, links, callers_mcp, way_back };
            parts.extend(translator.parts(operation));
        }
        parts
    }
}
