//! TOML.

use std::mem;

use toml::Spanned;
use toml::de::{DeTable, DeValue};
use toml_parser::parser::{Event, EventKind, parse_document};

use super::{Entry, MAX_DEPTH, Node, Refusal, Value};
use crate::base::model::{Code, Span};

/// The TOML library refuses to go deeper.
const DEEPEST_INLINE: usize = 80;

pub(super) fn parse(text: &str) -> Result<Node<'_>, Refusal> {
    let table = DeTable::parse(text).map_err(|error| {
        let span = error.span().unwrap_or(0..0);
        if open_brackets(text, span.end) >= DEEPEST_INLINE {
            let message = format!("the file is nested deeper than the {DEEPEST_INLINE} levels that TOML may have");
            return Refusal { code: Code::TooDeep, span, message };
        }
        Refusal { code: Code::Syntax, span, message: format!("invalid TOML: {}", error.message()) }
    })?;
    convert(table.span(), DeValue::Table(table.into_inner()), 1)
}

/// About how deep the text is nested at an offset. It only picks the wording of an error.
fn open_brackets(text: &str, offset: usize) -> usize {
    let count = |brackets: &[u8]| text.bytes().take(offset).filter(|byte| brackets.contains(byte)).count();
    count(b"[{").saturating_sub(count(b"]}"))
}

fn convert(span: Span, value: DeValue<'_>, depth: usize) -> Result<Node<'_>, Refusal> {
    let value = match value {
        DeValue::Boolean(flag) => Value::Boolean(flag),
        DeValue::Integer(integer) => {
            let parsed = i64::from_str_radix(integer.as_str(), integer.radix());
            Value::Number(parsed.map_or(f64::NAN, |number| number as f64))
        }
        DeValue::Float(number) => Value::Number(number.as_str().parse().unwrap_or(f64::NAN)),
        // A file saved with CRLF must give the shell the same multi-line command as one saved with LF.
        DeValue::String(text) if text.contains("\r\n") => Value::String(text.replace("\r\n", "\n").into()),
        DeValue::String(text) => Value::String(text),
        DeValue::Datetime(time) => Value::String(time.to_string().into()),
        DeValue::Array(_) | DeValue::Table(_) if depth > MAX_DEPTH => return Err(Refusal::too_deep(span)),
        DeValue::Array(items) => {
            Value::Array(items.into_iter().map(|item| convert_child(item, depth)).collect::<Result<_, _>>()?)
        }
        DeValue::Table(table) => {
            let mut entries = Vec::new();
            for (key, value) in table {
                entries.push(Entry { key_span: key.span(), key: key.into_inner(), node: convert_child(value, depth)? });
            }
            Value::Object(entries)
        }
    };
    Ok(Node { span, value })
}

fn convert_child(value: Spanned<DeValue<'_>>, parent_depth: usize) -> Result<Node<'_>, Refusal> {
    convert(value.span(), value.into_inner(), parent_depth + 1)
}

/// Every place where a valid text spells the key at `span`, in a header or in a dotted key. The tree has only one.
pub fn places_of_toml_key(text: &str, span: &Span) -> Vec<Span> {
    let mut events: Vec<Event> = Vec::new();
    parse_document(&toml_parser::Source::new(text).lex().into_vec(), &mut events, &mut ());

    let mut keys = Vec::new();
    let mut path = Vec::new();
    // How much of `path` names the table that is being read, and how much the tables around an inline one.
    let mut table_length = 0;
    let mut outer_lengths = Vec::new();
    let mut follows_dot = false;
    for event in events {
        match event.kind() {
            EventKind::StdTableOpen | EventKind::ArrayTableOpen => table_length = 0,
            EventKind::StdTableClose | EventKind::ArrayTableClose => table_length = path.len(),
            EventKind::InlineTableOpen => outer_lengths.push(mem::replace(&mut table_length, path.len())),
            EventKind::InlineTableClose => {
                path.truncate(mem::replace(&mut table_length, outer_lengths.pop().unwrap_or_default()));
            }
            EventKind::KeySep => follows_dot = true,
            EventKind::SimpleKey => {
                if !mem::take(&mut follows_dot) {
                    path.truncate(table_length);
                }
                let place = event.span().start()..event.span().end();
                path.push(text[place.clone()].trim_matches(['"', '\'']));
                keys.push((place, path.clone()));
            }
            _ => {}
        }
    }
    let wanted = keys.iter().find(|(place, _)| place == span).map(|(_, path)| path.clone());
    keys.into_iter().filter(|(_, path)| Some(path) == wanted.as_ref()).map(|(place, _)| place).collect()
}
