use jsonc_parser::ast;
use jsonc_parser::common::{Range, Ranged};
use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions, parse_to_ast};

use super::{Entry, MAX_DEPTH, Node, Refusal, Value};
use crate::model::{Code, Span};

/// Comments and trailing commas have one reading. The other liberties could hide a slip.
pub const JSON_OPTIONS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(super) fn parse(text: &str) -> Result<Option<Node<'_>>, Refusal> {
    let parsed = parse_to_ast(text, &CollectOptions::default(), &JSON_OPTIONS).map_err(|error| match error.kind() {
        ParseErrorKind::NestingDepthExceeded => Refusal::too_deep(span(error.range())),
        kind => Refusal { code: Code::Syntax, span: span(error.range()), message: format!("invalid JSON: {kind}") },
    })?;
    parsed.value.map(|value| convert(value, 1)).transpose()
}

fn span(range: Range) -> Span {
    range.start..range.end
}

fn convert(value: ast::Value<'_>, depth: usize) -> Result<Node<'_>, Refusal> {
    let place = span(value.range());
    let value = match value {
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::BooleanLit(literal) => Value::Boolean(literal.value),
        ast::Value::NumberLit(literal) => Value::Number(literal.value.parse().unwrap_or(f64::NAN)),
        ast::Value::StringLit(literal) => Value::String(literal.value),
        _ if depth > MAX_DEPTH => return Err(Refusal::too_deep(place)),
        ast::Value::Array(array) => {
            Value::Array(array.elements.into_iter().map(|item| convert(item, depth + 1)).collect::<Result<_, _>>()?)
        }
        ast::Value::Object(object) => {
            let entries = object.properties.into_iter().map(|property| {
                let key_span = span(property.name.range());
                let key = match property.name {
                    ast::ObjectPropName::String(literal) => literal.value,
                    ast::ObjectPropName::Word(word) => word.value.into(),
                };
                Ok(Entry { key, key_span, node: convert(property.value, depth + 1)? })
            });
            Value::Object(entries.collect::<Result<_, _>>()?)
        }
    };
    Ok(Node { span: place, value })
}

/// Something that hookrun reads and strict JSON does not have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JsonExtension {
    Comment,
    TrailingComma,
    /// A raw tab or line break in a string, or a no-break space between values.
    StrayCharacter,
}

pub fn liberties(text: &str) -> Vec<(JsonExtension, Span)> {
    let collect = CollectOptions { comments: CommentCollectionStrategy::AsTokens, tokens: true };
    let tokens = parse_to_ast(text, &collect, &JSON_OPTIONS).ok().and_then(|parsed| parsed.tokens);
    let (mut found, mut comma, mut end) = (Vec::new(), None, 0);
    for token in tokens.unwrap_or_default() {
        let place = span(token.range);
        let gap = text.get(end..place.start).unwrap_or_default();
        if let Some(at) = gap.find(|c| !matches!(c, ' ' | '\t' | '\n' | '\r')) {
            found.push((JsonExtension::StrayCharacter, end + at..place.start));
        }
        end = place.end;
        match token.token {
            Token::CommentLine(_) | Token::CommentBlock(_) => found.push((JsonExtension::Comment, place)),
            Token::Comma => comma = Some(place),
            Token::CloseBrace | Token::CloseBracket => {
                found.extend(comma.take().map(|at| (JsonExtension::TrailingComma, at)))
            }
            _ => {
                comma = None;
                if text[place.clone()].contains(|c| c < ' ') {
                    found.push((JsonExtension::StrayCharacter, place));
                }
            }
        }
    }
    found
}
