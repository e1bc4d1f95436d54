//! Identifies a tool by its name and its keys together.

use super::spelling::Spelling;
use super::{Form, Key, Kind, Tool, Vocabulary, patch};
use crate::base::json::{Json, Object, Type};

/// The names that a caller may use.
#[derive(Clone, Copy)]
pub struct ToolNames {
    /// The caller's own, which are searched first.
    pub own: Option<&'static Vocabulary>,
    pub standard: &'static [Tool],
}

/// A call of a tool whose job is known.
#[derive(Clone)]
pub struct KnownCall {
    pub name: &'static str,
    pub kind: Kind,
    pub form: Form,
    pub spelling: Spelling,
    pub input: Json,
}

/// How much a tool's spelling says about a call, from the most to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Closeness {
    CallersOwn,
    SameName,
    SameKind,
}

struct Candidate {
    tool: &'static Tool,
    closeness: Closeness,
}

impl ToolNames {
    /// `None` for a name that stands for no known tool. An error says why guards cannot be shown the input.
    pub(super) fn identify(&self, name: &str, input: &Json) -> Result<Option<KnownCall>, String> {
        let Some(first) = self.named(name).next() else { return Ok(None) };
        // Model APIs hand arguments over as text, and in that form a guard finds no command and no path.
        if input
            .as_str()
            .is_some_and(|text| text.trim_start().starts_with('{') && Object::parse(text.into_owned()).is_ok())
        {
            return Err("tool_input is a string that holds JSON; send the object itself".into());
        }
        let object = input.as_object();
        let no_keys = Object::default();
        let keys = object.as_ref().unwrap_or(&no_keys);
        let tool = self.by_keys(first, input, keys);
        let spelling = self.spelling(tool, keys)?;
        // It is opened once here, and not once for each dialect.
        let input = object.map_or_else(|| input.clone(), Json::from);
        let call = KnownCall { name: tool.name, kind: tool.kind, form: tool.form, spelling, input };
        call.check_size()?;
        Ok(Some(call))
    }

    fn own_tools(&self) -> &'static [Tool] {
        self.own.map_or(&[], |own| own.tools)
    }

    fn all(&self) -> impl Iterator<Item = &'static Tool> {
        self.own_tools().iter().chain(self.standard)
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &'static Tool> {
        self.all().filter(move |tool| tool.name == name)
    }

    /// Some agents have one name for a read, a write, an edit and a patch, so that only the input tells them apart.
    fn by_keys(&self, first: &'static Tool, input: &Json, keys: &Object) -> &'static Tool {
        if !matches!(first.kind, Kind::Write | Kind::Edit) {
            return first;
        }
        let has = |key| self.all().filter_map(|tool| tool.key(key)).any(|name| keys.has(name));
        let has_content = has(Key::Content);
        let has_edit = has(Key::Old) || has(Key::New) || has(Key::EDITS);
        let of_kind = |kind| self.named(first.name).find(|tool| tool.kind == kind);
        let other = if !has(Key::Path) && !has_edit && patch::is_in(input) {
            self.standard.iter().find(|tool| tool.form == Form::BareText)
        } else if has_edit && !has_content {
            of_kind(Kind::Edit)
        } else if has_content && !has_edit {
            of_kind(Kind::Write)
        } else if !has_edit && keys.text("command").is_some_and(|command| command == "view") {
            of_kind(Kind::Read)
        } else {
            None
        };
        other.unwrap_or(first)
    }

    /// The spelling of every key of a kind of tool: as the input has it, else as the closest tool would.
    fn spelling(&self, called: &Tool, input: &Object) -> Result<Spelling, String> {
        let candidates = self.candidates(called, input);
        let mut spelling = Vec::new();
        for &(key, usual) in candidates.iter().flat_map(|candidate| candidate.tool.keys) {
            if !spelling.iter().any(|(known, _)| *known == key) {
                let present = name_in_input(key, &candidates, input).map_err(|[first, second]| {
                    let name = called.name;
                    format!(
                        "tool_input has both `{first}` and `{second}`, and they differ; send the one that `{name}` uses"
                    )
                })?;
                spelling.push((key, present.unwrap_or(usual)));
            }
        }
        Ok(Spelling(spelling))
    }

    /// The tools of the same kind, with those that fit the call best first.
    fn candidates(&self, called: &Tool, input: &Object) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        for tool in self.own_tools().iter().filter(|tool| tool.kind == called.kind && tool.name == called.name) {
            candidates.push(Candidate { tool, closeness: Closeness::CallersOwn });
        }
        for tool in self.standard.iter().filter(|tool| tool.kind == called.kind) {
            let closeness = if tool.name == called.name { Closeness::SameName } else { Closeness::SameKind };
            candidates.push(Candidate { tool, closeness });
        }
        let has_list = input.has("edits");
        candidates.sort_by_cached_key(|Candidate { tool, closeness }| {
            let keys_present = tool.keys.iter().filter(|(_, name)| input.has(name)).count();
            let takes_its_list = has_list && tool.form != Form::Plain;
            (*closeness, std::cmp::Reverse(keys_present), !takes_its_list)
        });
        candidates
    }
}

/// The name under which the input has `key`. An error has two names that fit equally well and whose values differ,
/// since a guard must not judge one path while the tool acts on another.
fn name_in_input(
    key: Key,
    candidates: &[Candidate],
    input: &Object,
) -> Result<Option<&'static str>, [&'static str; 2]> {
    let mut best: Option<(&'static str, Closeness)> = None;
    for candidate in candidates {
        let Some(name) = candidate.tool.key(key).filter(|name| input.has(name)) else { continue };
        match best {
            None => best = Some((name, candidate.closeness)),
            Some((first, closeness)) => {
                if closeness == candidate.closeness && name != first && input.get(name) != input.get(first) {
                    return Err([first, name]);
                }
            }
        }
    }
    Ok(best.map(|(name, _)| name))
}

impl KnownCall {
    /// The input, or nothing when it is not an object.
    pub fn object(&self) -> Object {
        self.input.as_object().unwrap_or_default()
    }

    pub fn is_object(&self) -> bool {
        self.input.kind() == Type::Object
    }

    pub fn with_input(&self, input: Object) -> Self {
        Self { name: self.name, kind: self.kind, form: self.form, spelling: self.spelling.clone(), input: input.into() }
    }

    /// The caller's name for the key that holds the file or the folder.
    pub fn path_name(&self) -> Option<&'static str> {
        self.spelling.name(self.kind.path_key()?)
    }

    /// The file or the folder, as the caller wrote it.
    pub fn path(&self) -> Option<String> {
        self.object().text(self.path_name()?).filter(|path| !path.is_empty())
    }
}
