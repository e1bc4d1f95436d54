use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Entry, MAX_DEPTH, Node, Refusal, Value};
use crate::model::{Code, Span};

pub(super) fn parse(text: &str) -> Result<Node<'_>, Refusal> {
    let table = DeTable::parse(text).map_err(|error| {
        let span = error.span().unwrap_or(0..0);
        if error.message().contains("recurs") {
            let message = "the file is nested deeper than the 80 levels that TOML may have".to_owned();
            return Refusal { code: Code::TooDeep, span, message };
        }
        Refusal { code: Code::Syntax, span, message: format!("invalid TOML: {}", error.message()) }
    })?;
    convert(table.span(), DeValue::Table(table.into_inner()), 1)
}

fn convert(span: Span, value: DeValue<'_>, depth: usize) -> Result<Node<'_>, Refusal> {
    fn child(value: Spanned<DeValue<'_>>, depth: usize) -> Result<Node<'_>, Refusal> {
        convert(value.span(), value.into_inner(), depth + 1)
    }
    let value = match value {
        DeValue::Boolean(flag) => Value::Boolean(flag),
        DeValue::Integer(n) => Value::Number(i64::from_str_radix(n.as_str(), n.radix()).map_or(f64::NAN, |n| n as f64)),
        DeValue::Float(number) => Value::Number(number.as_str().parse().unwrap_or(f64::NAN)),
        // A file saved with CRLF must give the shell the same multi-line command as one saved with LF.
        DeValue::String(text) if text.contains("\r\n") => Value::String(text.replace("\r\n", "\n").into()),
        DeValue::String(text) => Value::String(text),
        DeValue::Datetime(time) => Value::String(time.to_string().into()),
        _ if depth > MAX_DEPTH => return Err(Refusal::too_deep(span)),
        DeValue::Array(items) => {
            Value::Array(items.into_iter().map(|item| child(item, depth)).collect::<Result<_, _>>()?)
        }
        DeValue::Table(table) => {
            let entries = table.into_iter().map(|(key, value)| {
                Ok(Entry { key_span: key.span(), key: key.into_inner(), node: child(value, depth)? })
            });
            Value::Object(entries.collect::<Result<_, _>>()?)
        }
    };
    Ok(Node { span, value })
}
