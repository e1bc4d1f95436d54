//! Edits the `[[hooks]]` of a host's TOML settings. All else in the file stays as typed.

use anyhow::bail;
use serde_json::Value;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};
use toml_parser::lexer::TokenKind;

use super::file::{with_comments_of, with_line_endings_of};
use crate::base::model::Span;
use crate::contract::is_registration;

/// The file with these handlers as its only registrations. `None` when it held nothing but those that went.
pub fn edit(text: &str, handlers: Vec<(&str, Value)>) -> anyhow::Result<Option<String>> {
    let mut tables = Vec::new();
    for (event, handler) in &handlers {
        let fields = format!("event = \"{event}\"\n{}", toml::to_string(handler)?);
        tables.push(Table::from_iter(fields.parse::<DocumentMut>()?.iter().map(|(key, item)| (key, item.clone()))));
    }
    let is_own = |command: Option<&str>| command.is_some_and(is_registration);
    let mut settings: DocumentMut = text.parse()?;
    let before = settings.to_string();
    match settings.entry("hooks").or_insert(ArrayOfTables::new().into()) {
        Item::ArrayOfTables(hooks) => {
            hooks.retain(|hook| !is_own(hook.get("command").and_then(Item::as_str)));
            hooks.extend(tables);
        }
        Item::Value(toml_edit::Value::Array(hooks)) => {
            hooks.retain(|hook| !is_own(hook.as_inline_table().and_then(|hook| hook.get("command")?.as_str())));
            hooks.extend(tables.into_iter().map(Table::into_inline_table));
        }
        _ => bail!("its `hooks` is not a list"),
    }
    let after = settings.to_string();
    if after.parse::<toml::Table>()? == before.parse::<toml::Table>()? {
        return Ok(Some(text.to_owned()));
    }
    Ok(Some(with_line_endings_of(text, with_comments_of(text, after, comments))).filter(|new| !new.is_empty()))
}

fn comments(text: &str) -> Vec<Span> {
    let comments = toml_parser::Source::new(text).lex().filter(|token| token.kind() == TokenKind::Comment);
    comments.map(|token| token.span().start()..token.span().end()).collect()
}
