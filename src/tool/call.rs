//! A tool call as the caller made it.

use std::rc::Rc;

use super::known::KnownCall;
use super::mcp::McpName;
use super::part::WayBack;
use super::translate::{Links, Translator};
use super::{DeclaredTool, Key, Kind, Part, Places, ToolNames, Vocabulary, lookalike};
use crate::base::json::{Json, Type};
use crate::base::model::text::is_spelt_like;

#[derive(Clone)]
pub struct ToolCall {
    pub name: String,
    pub input: Json,
    pub places: Rc<Places>,
    names: ToolNames,
    declared: Option<Rc<DeclaredTool>>,
    /// `None` for a tool that has no translation.
    known: Option<KnownCall>,
}

impl ToolCall {
    /// An error says why the input is ambiguous.
    pub fn new(
        name: &str,
        input: Json,
        places: Rc<Places>,
        names: ToolNames,
        declared: Option<Rc<DeclaredTool>>,
    ) -> Result<Self, String> {
        let mut call = Self { name: name.to_owned(), input, places, names, declared, known: None };
        if let Some(name) = call.name_to_look_up() {
            call.known = names.identify(name, &call.standard_input())?;
        }
        if let (Some(known), None) = (&call.known, &call.declared) {
            call.input = known.input.clone();
        }
        Ok(call)
    }

    pub fn with_input(&self, input: Json) -> Result<Self, String> {
        // An agent drops such a rewrite and runs the old input, which later guards would not have seen.
        if self.input.kind() == Type::Object && input.kind() != Type::Object {
            return Err(format!("it is {}, not an object", input.kind()));
        }
        Self::new(&self.name, input, self.places.clone(), self.names, self.declared.clone())
    }

    pub fn kind(&self) -> Option<Kind> {
        self.known.as_ref().map(|known| known.kind)
    }

    /// The caller's name for a key of its input.
    pub fn key(&self, key: Key) -> Option<&str> {
        let name = self.known.as_ref()?.spelling.name(key)?;
        Some(self.declared.as_ref().map_or(name, |declared| declared.own_key(name)))
    }

    pub fn is_powershell(&self) -> bool {
        self.known.as_ref().is_some_and(|known| known.name.eq_ignore_ascii_case("powershell"))
    }

    /// The program and its arguments, if the caller gave a shell command as a list.
    pub fn command_words(&self) -> Option<Vec<String>> {
        let known = self.known.as_ref().filter(|known| known.kind == Kind::Shell)?;
        Some(known.word_list()?.words)
    }

    /// What a call of a known tool lacks, so that guards cannot judge it. It completes "The call has …".
    pub fn missing_input(&self) -> Option<&'static str> {
        self.known.as_ref()?.missing_input(&self.input)
    }

    /// What the caller's profile says of this tool.
    pub fn declared(&self) -> Option<&DeclaredTool> {
        self.declared.as_deref()
    }

    /// Whether nothing says what the tool is.
    pub fn is_undeclared(&self) -> bool {
        let is_callers_own = || self.names.own.is_some_and(|own| own.others.contains(&self.name.as_str()));
        self.known.is_none() && self.declared.is_none() && !is_callers_own() && self.mcp_name(&self.name).is_none()
    }

    /// An undeclared tool as what it seems to be: a declared one with nearly its name, or the one that its keys suggest.
    pub fn recognised(&self, declared: &[Rc<DeclaredTool>]) -> Option<Self> {
        if !self.is_undeclared() {
            return None;
        }
        let near = declared.iter().find(|tool| tool.standard_name.is_some() && is_spelt_like(&tool.name, &self.name));
        let tool = near.cloned().or_else(|| lookalike::by_keys(&self.name, &self.input).map(Rc::new))?;
        Self::new(&self.name, self.input.clone(), self.places.clone(), self.names, Some(tool)).ok()
    }

    /// The call as the hooks of one dialect see it: one part, or one for each edit, file or address.
    pub fn parts(&self, vocabulary: &Vocabulary) -> Vec<Part> {
        self.translate(vocabulary, Links::Ignore)
    }

    /// Like `parts`, with one more wherever a link makes a path lead to another. A guard may know either name.
    pub fn parts_to_guard(&self, vocabulary: &Vocabulary) -> Vec<Part> {
        self.translate(vocabulary, Links::Follow)
    }

    /// The call with no translation at all. A rewrite of it cannot be applied.
    pub fn untranslated(&self) -> Part {
        Part::new(&self.name, self.input.clone(), None, WayBack::None)
    }

    /// A rewrite of `part` as a new input for the whole call. An error says why there is none.
    pub fn restore(&self, part: &Part, rewrite: Json) -> Result<Json, String> {
        if rewrite == part.input {
            return Ok(self.input.clone());
        }
        let restored = match (part.way_back, &self.known) {
            (WayBack::Same, _) => Some(rewrite),
            (WayBack::Translated, Some(known)) => known.restore(part, rewrite),
            _ => None,
        };
        let Some(restored) = restored else {
            return Err(format!(
                "rewrote a part of this {} call, and the rewrite cannot be applied to the whole",
                self.name
            ));
        };
        match &self.declared {
            Some(declared) => declared.own_input(restored, &self.input, &self.places),
            None => Ok(restored),
        }
    }

    /// `None` for a tool that its profile keeps from being translated.
    fn name_to_look_up(&self) -> Option<&str> {
        match &self.declared {
            Some(declared) => declared.standard_name.as_deref(),
            None => Some(&self.name),
        }
    }

    fn standard_input(&self) -> Json {
        match &self.declared {
            Some(declared) => declared.standard_input(&self.input, &self.places),
            None => self.input.clone(),
        }
    }

    fn translate(&self, vocabulary: &Vocabulary, links: Links) -> Vec<Part> {
        match (&self.known, self.name_to_look_up()) {
            (Some(known), _) => Translator { vocabulary, places: &self.places, links }.parts(known),
            (None, Some(name)) => vec![self.part_by_name(name, vocabulary)],
            (None, None) => vec![Part::new(&self.name, self.input.clone(), None, WayBack::Same)],
        }
    }

    fn mcp_name<'n>(&self, name: &'n str) -> Option<McpName<'n>> {
        McpName::parse(name, self.names.own.map(|own| own.mcp))
    }

    /// A tool whose input needs no translation: an MCP server's, or one that at most the dialect's agent has.
    fn part_by_name(&self, name: &str, vocabulary: &Vocabulary) -> Part {
        let tool = vocabulary.tools.iter().find(|tool| tool.name == name);
        let mut part = Part::new(name, self.standard_input(), tool, WayBack::Same);
        if let Some(mcp) = self.mcp_name(name) {
            part.name = mcp.spelled(vocabulary.mcp).unwrap_or(part.name);
            part.other_names = mcp.other_spellings(vocabulary.mcp, self.names.own.map(|own| own.mcp));
            part.guessed_names = mcp.other_splits(vocabulary.mcp);
            part.mcp = Some((mcp.server.to_owned(), mcp.tool.to_owned()));
        }
        part
    }
}
