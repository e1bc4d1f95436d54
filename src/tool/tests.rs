use std::path::Path;

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::{Form, Key, Kind, Tool};
use crate::caller::Caller;
use crate::dialect::ALL;

/// A call of `tool` as its own agent would make it.
fn input(tool: &Tool, text: &str, path: &str) -> Value {
    let mut input = json!({"unknown": [text, 1]});
    for (key, name) in tool.keys {
        input[name] = match key {
            Key::Path | Key::Folder => path.into(),
            Key::ReplaceAll | Key::Background => true.into(),
            _ => format!("{name} {text}").into(),
        };
    }
    match (tool.kind, tool.form) {
        (Kind::Shell, Form::Argv) => input["argv"] = json!(["echo", text]),
        (Kind::Shell, _) => input["command"] = text.into(),
        (_, Form::EditList) => {
            let mut take = |key| input.as_object_mut().unwrap().remove(key);
            let edit = json!({"old_string": take("old_string"), "new_string": take("new_string")});
            input["edits"] = json!([edit]);
        }
        _ => {}
    }
    input
}

fn tools() -> Vec<&'static Tool> {
    ALL.iter().flat_map(|dialect| dialect.tools.tools).filter(|tool| tool.form != Form::Batch).collect()
}

proptest! {
    #![proptest_config(crate::seeded(2000))]

    #[test]
    fn a_call_goes_to_any_dialect_and_back_and_loses_nothing(
        tool in select(tools()),
        dialect in select(ALL),
        text in "(?s).{0,12}",
        path in "(/|\\./|\\.\\./)?[a-zé ]{1,6}",
    ) {
        let given = input(tool, &text, &path);
        let call = Caller::standard().tool_call(tool.name, given.clone().into(), Path::new("/p")).unwrap();
        for part in call.parts(&dialect.tools) {
            // As a hook would echo it: the same text, with none of the sharing.
            let echoed: Value = serde_json::from_str(&part.input.to_string()).unwrap();
            let restored = call.restore(&part, echoed.into()).unwrap();
            prop_assert_eq!(&serde_json::to_value(restored).unwrap(), &given);
        }
    }
}
