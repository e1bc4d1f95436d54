//! Reads the TOML files that people write for hookrun itself. A fault names the line and the nearest right word.

use std::fmt::Display;
use std::path::Path;

use crate::base::document::{Document, MAX_BYTES, Node};
use crate::base::files::read_regular;
use crate::base::json::Type;
use crate::base::model::text::{closest, nearest, shorten};
use crate::base::model::{Error, ErrorCode, Span};

const VERSION: f64 = 1.0;

/// What is wrong at a place in the file.
pub struct KeyFault {
    span: Span,
    message: String,
}

pub fn fault(span: &Span, message: impl Into<String>) -> KeyFault {
    KeyFault { span: span.clone(), message: message.into() }
}

/// Why a whole file cannot be used.
pub struct FileFault {
    /// Where it is in the file's text, or 0 for a file that cannot be opened.
    pub offset: usize,
    pub message: String,
    /// The message with the file and the line before it.
    pub error: Error,
}

/// `None` when there is no such file. `kind` is what messages call the file.
pub fn read<T>(
    path: &Path,
    kind: &str,
    read_root: impl FnOnce(&Node) -> Result<T, KeyFault>,
) -> Result<Option<T>, FileFault> {
    let Some((bytes, _)) = read_regular(path, MAX_BYTES).map_err(|why| unreadable(path, kind, why))? else {
        return Ok(None);
    };
    // A document's name gives its syntax, and these files are TOML whatever they are called.
    let document = Document::from_bytes(Path::new("own.toml"), bytes);
    let result = match document.parse() {
        Ok(Some(root)) => read_root(&root),
        Ok(None) => Err(fault(&(0..0), format!("the file is empty; start it with `version = {VERSION}`"))),
        Err(finding) => Err(fault(&finding.span, format!("{}. {}", finding.message, finding.help))),
    };
    result.map(Some).map_err(|KeyFault { span, message }| {
        let error = ErrorCode::Config.because(format!("{}:{}: {message}", path.display(), document.line(span.start)));
        FileFault { offset: span.start, message, error }
    })
}

pub fn unreadable(path: &Path, kind: &str, why: impl Display) -> FileFault {
    let message = format!("cannot read the {kind} {}: {why}", path.display());
    FileFault { offset: 0, error: ErrorCode::Config.because(&message), message }
}

/// Checks the version and the keys at the top. `kind` is what messages call the file.
pub fn check_top(root: &Node, kind: &str, known: &[&str]) -> Result<(), KeyFault> {
    // A later version may have keys that this one lacks, and its number is then the better message.
    if let Some(version) = root.get("version").filter(|version| version.as_number() != Some(VERSION)) {
        let hint = if version.as_number().is_none() { ", a number without quotes" } else { "" };
        return Err(fault(&version.span, format!("this hookrun reads a {kind} with `version = {VERSION}`{hint}")));
    }
    check_keys(root, known)?;
    if root.get("version").is_none() {
        return Err(fault(&(0..0), format!("a {kind} starts with `version = {VERSION}`")));
    }
    Ok(())
}

pub fn typed<'a>(table: &'a Node, key: &str, wanted: Type) -> Result<Option<&'a Node<'a>>, KeyFault> {
    match table.get(key) {
        Some(node) if node.kind() != wanted => {
            let wanted = match wanted {
                Type::Object => "a table".to_owned(),
                Type::Array => format!("a list of tables, each under [[{key}]]"),
                Type::Boolean => "true or false, without quotes".to_owned(),
                other => other.to_string(),
            };
            Err(fault(&node.span, format!("`{key}` must be {wanted}")))
        }
        found => Ok(found),
    }
}

pub fn text<'a>(table: &'a Node, key: &str) -> Result<Option<&'a str>, KeyFault> {
    Ok(typed(table, key, Type::String)?.and_then(Node::as_str))
}

pub fn flag(table: &Node, key: &str) -> Result<Option<bool>, KeyFault> {
    Ok(typed(table, key, Type::Boolean)?.and_then(Node::as_bool))
}

/// A list of strings, each of which `check` accepts.
pub fn texts(
    table: &Node,
    key: &str,
    check: impl Fn(&str, &Span) -> Result<(), KeyFault>,
) -> Result<Option<Vec<String>>, KeyFault> {
    let Some(list) = table.get(key) else { return Ok(None) };
    let wrong_type = |node: &Node| fault(&node.span, format!("`{key}` must be a list of strings, in [ ]"));
    if list.kind() != Type::Array {
        return Err(wrong_type(list));
    }
    let mut texts = Vec::new();
    for item in list.items() {
        let text = item.as_str().ok_or_else(|| wrong_type(item))?;
        check(text, &item.span)?;
        texts.push(text.to_owned());
    }
    Ok(Some(texts))
}

pub fn check_keys(table: &Node, known: &[&str]) -> Result<(), KeyFault> {
    for entry in table.entries() {
        one_of(&entry.key, &entry.key_span, "a key here", known)?;
    }
    Ok(())
}

pub fn one_of(word: &str, span: &Span, what: &str, known: &[&str]) -> Result<(), KeyFault> {
    if known.contains(&word) { Ok(()) } else { Err(unknown_word(word, span, what, known)) }
}

pub fn unknown_word(word: &str, span: &Span, what: &str, known: &[&str]) -> KeyFault {
    const MOST_LISTED: usize = 6;
    let hint = match nearest(word, known.iter().copied()) {
        None if known.len() <= MOST_LISTED => format!("use one of: {}", known.join(", ")),
        _ => format!("the nearest is `{}`", closest(word, known.iter().copied()).unwrap_or_default().0),
    };
    fault(span, format!("`{}` is not {what}; {hint}", shorten(word, 80)))
}
