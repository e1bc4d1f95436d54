//! JSON with comments and trailing commas.

use jsonc_parser::common::Range;
use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, parse_to_ast};

use super::json_tokens::{JSON_OPTIONS, Stop, Tokens};
use super::{Entry, MAX_DEPTH, Node, Refusal, Value};
use crate::base::model::{Code, Span};

pub(super) fn parse(text: &str) -> Result<Option<Node<'_>>, Refusal> {
    let mut builder = JsonTreeBuilder { tokens: Tokens::new(text), items: Vec::new(), entries: Vec::new() };
    match builder.document() {
        Ok(root) => Ok(root),
        Err(Stop::TooDeep) => Err(Refusal::too_deep(builder.tokens.span)),
        Err(Stop::Syntax) => Err(explain(text, builder.tokens.span)),
    }
}

/// The library's parser says what is wrong.
fn explain(text: &str, stopped_at: Span) -> Refusal {
    let Err(error) = parse_to_ast(text, &CollectOptions::default(), &JSON_OPTIONS) else {
        return Refusal { code: Code::Syntax, span: stopped_at, message: "invalid JSON".into() };
    };
    match error.kind() {
        ParseErrorKind::NestingDepthExceeded => Refusal::too_deep(span(error.range())),
        kind => Refusal { code: Code::Syntax, span: span(error.range()), message: format!("invalid JSON: {kind}") },
    }
}

fn span(range: Range) -> Span {
    range.start..range.end
}

/// Builds the tree from the tokens. Every call reads every file, and the library's own tree takes several
/// times the memory of this one.
struct JsonTreeBuilder<'a> {
    tokens: Tokens<'a>,
    /// The members of the containers that are still open. Each is moved out, at its exact size, when it closes.
    items: Vec<Node<'a>>,
    entries: Vec<Entry<'a>>,
}

impl<'a> JsonTreeBuilder<'a> {
    fn document(&mut self) -> Result<Option<Node<'a>>, Stop> {
        let Some(first) = self.tokens.next()? else { return Ok(None) };
        let root = self.value(first, 1)?;
        match self.tokens.next() {
            Ok(None) => Ok(Some(root)),
            _ => Err(Stop::Syntax),
        }
    }

    #[inline(always)]
    fn next(&mut self) -> Result<Token<'a>, Stop> {
        self.tokens.next()?.ok_or(Stop::Syntax)
    }

    fn value(&mut self, first: Token<'a>, depth: usize) -> Result<Node<'a>, Stop> {
        let start = self.tokens.span.start;
        let value = match first {
            Token::Null => Value::Null,
            Token::Boolean(flag) => Value::Boolean(flag),
            Token::Number(text) => Value::Number(text.parse().unwrap_or(f64::NAN)),
            Token::String(text) => Value::String(text),
            Token::OpenBracket | Token::OpenBrace if depth > MAX_DEPTH => return Err(Stop::TooDeep),
            Token::OpenBracket => self.array(depth)?,
            Token::OpenBrace => self.object(depth)?,
            _ => return Err(Stop::Syntax),
        };
        Ok(Node { span: start..self.tokens.span.end, value })
    }

    fn array(&mut self, depth: usize) -> Result<Value<'a>, Stop> {
        let first = self.items.len();
        let mut token = self.next()?;
        while !matches!(token, Token::CloseBracket) {
            let item = self.value(token, depth + 1)?;
            self.items.push(item);
            token = match self.next()? {
                Token::Comma => self.next()?,
                Token::CloseBracket => break,
                _ => return Err(Stop::Syntax),
            };
        }
        Ok(Value::Array(self.items.split_off(first)))
    }

    fn object(&mut self, depth: usize) -> Result<Value<'a>, Stop> {
        let first = self.entries.len();
        let mut token = self.next()?;
        while !matches!(token, Token::CloseBrace) {
            let key_span = self.tokens.span.clone();
            let (Token::String(key), Token::Colon) = (token, self.next()?) else { return Err(Stop::Syntax) };
            let value_start = self.next()?;
            let node = self.value(value_start, depth + 1)?;
            self.entries.push(Entry { key, key_span, node });
            token = match self.next()? {
                Token::Comma => self.next()?,
                Token::CloseBrace => break,
                _ => return Err(Stop::Syntax),
            };
        }
        Ok(Value::Object(self.entries.split_off(first)))
    }
}

/// Something that hookrun reads and strict JSON does not have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JsonExtension {
    Comment,
    TrailingComma,
    /// A raw tab or line break in a string, or a no-break space between values.
    StrayCharacter,
}

/// Each place where a text goes beyond strict JSON.
pub fn liberties(text: &str) -> Vec<(JsonExtension, Span)> {
    let collect = CollectOptions { comments: CommentCollectionStrategy::AsTokens, tokens: true };
    let tokens = parse_to_ast(text, &collect, &JSON_OPTIONS).ok().and_then(|parsed| parsed.tokens);
    let mut found = Vec::new();
    let mut last_comma = None;
    let mut last_end = 0;
    for token in tokens.unwrap_or_default() {
        let place = span(token.range);
        let gap = text.get(last_end..place.start).unwrap_or_default();
        if let Some(at) = gap.find(|character| !matches!(character, ' ' | '\t' | '\n' | '\r')) {
            found.push((JsonExtension::StrayCharacter, last_end + at..place.start));
        }
        last_end = place.end;
        match token.token {
            Token::CommentLine(_) | Token::CommentBlock(_) => found.push((JsonExtension::Comment, place)),
            Token::Comma => last_comma = Some(place),
            Token::CloseBrace | Token::CloseBracket => {
                if let Some(comma) = last_comma.take() {
                    found.push((JsonExtension::TrailingComma, comma));
                }
            }
            _ => {
                last_comma = None;
                if text[place.clone()].contains(|character| character < ' ') {
                    found.push((JsonExtension::StrayCharacter, place));
                }
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;

    const PIECES: &[&str] = &[
        "{",
        "}",
        "[",
        "]",
        ",",
        ":",
        "\"a\"",
        "\"é\":",
        "1",
        "null",
        "true",
        "/* c */",
        "// c\n",
        "word",
        "\r\n\t",
        "\u{a0}",
        "\"",
        r#""a\"\u00e9""#,
        r#"{"k":[2,]}"#,
    ];

    proptest! {
        #![proptest_config(crate::seeded(20_000))]

        #[test]
        fn the_tree_is_the_one_that_the_library_reads(pieces in prop::collection::vec(select(PIECES), 0..7)) {
            let text = pieces.join(" ");
            let ours = parse(&text).ok().map(|root| root.map(|root| root.to_json()));
            let parsed = parse_to_ast(&text, &CollectOptions::default(), &JSON_OPTIONS);
            let theirs = parsed.ok().map(|parsed| parsed.value.map(serde_json::Value::from));
            prop_assert_eq!(ours, theirs, "{}", text);
        }
    }
}
