//! What must hold for any bytes.

use serde_json::Value;

use super::{Json, Object, compact};

/// `serde_json` is the reference: compacting, opening and writing must all keep the value that it reads.
pub fn json(bytes: &[u8]) {
    let expected = serde_json::from_slice::<Value>(bytes).ok();
    let mut compacted = bytes.to_vec();
    compact(&mut compacted);
    assert_eq!(serde_json::from_slice::<Value>(&compacted).ok(), expected);

    let Ok(text) = str::from_utf8(bytes) else { return };
    let object = Object::parse(text.to_owned());
    assert!(object.is_ok() || !expected.as_ref().is_some_and(Value::is_object));
    // This also reads what `Value` refuses, such as lone surrogates and huge numbers.
    let Ok(json) = Json::parse(text) else { return };
    for written in [json.to_string(), rebuilt(&json, 0).to_string()] {
        assert!(Json::parse(&written).is_ok());
        if expected.is_some() {
            assert_eq!(serde_json::from_str::<Value>(&written).ok(), expected);
        }
    }
}

/// The value with each level opened, and each string decoded and encoded again.
fn rebuilt(json: &Json, depth: usize) -> Json {
    const DEEPEST: usize = 32;
    if depth == DEEPEST {
        json.clone()
    } else if let Some(items) = json.as_array() {
        Json::Array(items.iter().map(|item| rebuilt(item, depth + 1)).collect())
    } else if let Some(object) = json.as_object() {
        Json::Object(object.iter().map(|(key, value)| (key.to_owned(), rebuilt(value, depth + 1))).collect())
    } else if let Some(text) = json.as_str() {
        text.into()
    } else {
        json.clone()
    }
}
