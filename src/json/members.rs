//! One level of JSON that is known to be valid. Checking it again would be a fifth of a call with a large payload.

use std::iter;

use super::{Json, Slice};

/// The items of a list, or the keys and values of an object in turn.
pub fn members(container: &Slice) -> impl Iterator<Item = Json> {
    let (text, mut start) = (container.as_str(), 1);
    iter::from_fn(move || {
        let end = member_end(text.as_bytes(), start)?;
        let member = text[start..end].trim_ascii();
        start = end + 1;
        (!member.is_empty()).then(|| Json::Raw(container.narrow(member)))
    })
}

fn member_end(bytes: &[u8], start: usize) -> Option<usize> {
    let (mut at, mut depth) = (start, 0);
    loop {
        match bytes.get(at)? {
            b',' | b':' | b']' | b'}' if depth == 0 => return Some(at),
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth -= 1,
            b'"' => at = closing_quote(bytes, at),
            _ => {}
        }
        at += 1;
    }
}

fn closing_quote(bytes: &[u8], opening: usize) -> usize {
    let is_unescaped = |quote: &usize| bytes[..*quote].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 0;
    let mut quotes = memchr::memchr_iter(b'"', &bytes[opening + 1..]).map(|offset| opening + 1 + offset);
    quotes.find(is_unescaped).unwrap_or(bytes.len())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Map, Value};

    use super::Json;

    fn value() -> impl Strategy<Value = Value> {
        let text = r#"[\\"\[\]{}:, \né]{0,6}"#;
        let scalar = prop_oneof![Just(Value::Null), any::<i8>().prop_map(Value::from), text.prop_map(Value::from)];
        scalar.prop_recursive(4, 24, 4, move |inner| {
            let entries = prop::collection::vec((text, inner.clone()), 0..4).prop_map(Map::from_iter);
            prop_oneof![prop::collection::vec(inner, 0..4).prop_map(Value::Array), entries.prop_map(Value::Object)]
        })
    }

    fn opened(json: &Json) -> Value {
        match (json.as_array(), json.as_object()) {
            (Some(items), _) => items.iter().map(opened).collect(),
            (_, Some(object)) => object.iter().map(|(key, value)| (key, opened(value))).collect(),
            _ => serde_json::to_value(json).unwrap(),
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(2000))]

        #[test]
        fn opening_every_level_gives_the_value_that_was_written(value in value()) {
            for text in [format!("{value}"), format!("{value:#}")] {
                prop_assert_eq!(&opened(&Json::parse(&text).unwrap()), &value);
            }
        }
    }

    #[test]
    fn an_empty_container_may_hold_spaces() {
        assert_eq!(opened(&Json::parse("[ [ ] , {\r\n\t} ]").unwrap()), serde_json::json!([[], {}]));
    }
}
