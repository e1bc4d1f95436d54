//! Which key of a caller's input stands for what.

use super::{Form, Key, Kind, Tool, Vocabulary, edits};
use crate::json::Object;

pub type Spelling = Vec<(Key, &'static str)>;

/// The tool that a name stands for in any dialect: a real name first, else an alias.
pub fn kind_of(name: &str, all: &[&'static Vocabulary]) -> Option<Kind> {
    let tools = || all.iter().flat_map(|vocabulary| vocabulary.tools);
    let real = tools().find(|tool| tool.name == name).map(|tool| tool.kind);
    // An alias that covers both writes and edits, such as `MultiEdit`, is an edit.
    real.or_else(|| tools().rfind(|tool| tool.aliases.contains(&name)).map(|tool| tool.kind))
}

/// The spelling of every key of a kind of tool: as the input has it, else as the agent with that tool name would.
pub fn of(name: &str, kind: Kind, input: &Object, all: &[&'static Vocabulary]) -> Result<Spelling, String> {
    let mut tools: Vec<&Tool> =
        all.iter().flat_map(|vocabulary| vocabulary.tools).filter(|tool| tool.kind == kind).collect();
    let fit = |tool: &Tool| {
        let keys = tool.keys.iter().filter(|(_, spelt)| input.has(spelt)).count();
        (tool.name == name, keys, tool.form != Form::Plain && input.has(edits::LIST))
    };
    tools.sort_by_key(|tool| std::cmp::Reverse(fit(tool)));
    let mut spelling = Spelling::new();
    for &(key, usual) in tools.iter().flat_map(|tool| tool.keys) {
        if spelling.iter().any(|(known, _)| *known == key) {
            continue;
        }
        let candidates = tools.iter().flat_map(|tool| tool.keys.iter().map(|entry| (tool.name == name, entry)));
        let mut present = candidates.filter(|(_, (other, spelt))| *other == key && input.has(spelt));
        let Some((is_own, &(_, first))) = present.next() else {
            spelling.push((key, usual));
            continue;
        };
        // A guard must not judge one path while the tool acts on another.
        let differs = |spelt: &str| spelt != first && input.get(spelt) != input.get(first);
        if let Some((_, (_, rival))) = present.find(|(also_own, (_, spelt))| *also_own == is_own && differs(spelt)) {
            return Err(format!(
                "tool_input has both `{first}` and `{rival}`, and they differ; send the one that `{name}` uses"
            ));
        }
        spelling.push((key, first));
    }
    Ok(spelling)
}

pub fn key(spelling: &[(Key, &'static str)], wanted: Key) -> Option<&'static str> {
    spelling.iter().find(|(key, _)| *key == wanted).map(|(_, spelt)| *spelt)
}

/// A renamed key replaces one that had its new name.
pub fn rename(input: &Object, from: &[(Key, &'static str)], to: &[(Key, &'static str)]) -> Object {
    let renamed = |old: &str| key(to, from.iter().find(|(_, spelt)| *spelt == old)?.0);
    let is_replaced = |name: &str| from.iter().any(|(_, old)| input.has(old) && renamed(old) == Some(name));
    let kept = input.iter().filter(|(name, _)| renamed(name).is_some() || !is_replaced(name));
    kept.map(|(name, value)| (renamed(name).unwrap_or(name).to_owned(), value.clone())).collect()
}
