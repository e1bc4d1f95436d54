//! One level of JSON that is known to be valid. Checking it again would be a fifth of a call with a large payload.

use super::string::closing_quote;
use super::{Json, Slice};

/// The items of a list, or the keys and values of an object in turn.
pub struct Members<'a> {
    container: &'a Slice,
    /// Where the next member starts.
    start: usize,
}

impl<'a> Members<'a> {
    pub fn of(container: &'a Slice) -> Self {
        Self { container, start: "[".len() }
    }
}

impl Iterator for Members<'_> {
    type Item = Json;

    fn next(&mut self) -> Option<Json> {
        let text = self.container.as_str();
        let end = member_end(text.as_bytes(), self.start)?;
        let member = text[self.start..end].trim_ascii();
        self.start = end + 1;
        // Only an empty container has no text before its closing bracket.
        if member.is_empty() { None } else { Some(Json::Raw(self.container.narrow(member))) }
    }
}

/// The position of the separator or the closing bracket after the member.
fn member_end(bytes: &[u8], start: usize) -> Option<usize> {
    let mut at = start;
    let mut depth = 0;
    loop {
        match bytes.get(at)? {
            b',' | b':' | b']' | b'}' if depth == 0 => return Some(at),
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth -= 1,
            b'"' => at = closing_quote(bytes, at)?,
            _ => {}
        }
        at += 1;
    }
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
