use super::script::Analysis;
use super::script::endings::EndingForm::{Exit, Json, Text};
use super::script::printed::TextKind;
use super::wording::asks_unless;
use crate::code::SourceText;
use crate::shell::CodeLanguage;

fn analysis(text: &str, language: CodeLanguage) -> Analysis {
    Analysis::new(&SourceText::new(text, language, "").into())
}

#[test]
fn each_print_ends_with_the_exit_of_its_branch() {
    let endings =
        analysis("if bad; then echo '{}'; echo No >&2; exit 2; fi; echo All well", CodeLanguage::Shell).endings;
    let ends: Vec<_> = endings.known.iter().map(|ending| (ending.form, ending.exit, ending.stdout.trim())).collect();
    assert_eq!(ends, [(Json, 2, "{}"), (Exit, 2, "{}"), (Text, 0, "All well")]);
}

#[test]
fn an_object_is_printed_as_each_branch_leaves_it() {
    let printed = |edit: &str| -> Vec<String> {
        let text = format!("import json\nout = {{'a': 1}}\nif bad:\n  {edit}\nprint(json.dumps(out))");
        analysis(&text, CodeLanguage::Python).endings.known.into_iter().map(|ending| ending.said).collect()
    };
    assert_eq!(printed("out['b'] = 'x'"), [r#"{"a":1}"#, r#"{"a":1,"b":"x"}"#]);
    assert!(printed("out.update(more)").is_empty());
}

#[test]
fn only_a_hole_in_free_text_leaves_an_answer_known() {
    assert_eq!(TextKind::of(r#"{"reason": ￼}"#), TextKind::Json(r#"{"reason": "￼"}"#.into()));
    assert_eq!(TextKind::of(r#"{"decision": "￼"}"#), TextKind::Unknown);
}

#[test]
fn an_ask_belongs_to_the_nearest_test_above_it() {
    assert!(asks_unless("if command not in SAFE:\n  log()\n  answer('ask')"));
    assert!(!asks_unless("if not command: exit()\nif 'push' in command:\n  answer('ask')"));
}

#[test]
fn one_guard_has_the_same_facts_in_every_language() {
    let shell = r#"call=$(cat); get() { echo "$call" | jq -r "$1"; }
        if get .tool_input.command | grep -q rm; then echo No >&2; exit 2; fi; echo '{"a":1}'"#;
    let python = "import json, sys\nif 'rm' in json.load(sys.stdin)['tool_input']['command']:\n  \
        print('No', file=sys.stderr)\n  sys.exit(2)\nprint(json.dumps({'a': 1}))";
    let typescript = "const call: any = await Bun.stdin.json(); if (/rm/.test(call.tool_input.command)) \
        { console.error('No'); process.exit(2) } console.log(JSON.stringify({ a: 1 }))";
    for (language, text) in
        [(CodeLanguage::Shell, shell), (CodeLanguage::Python, python), (CodeLanguage::JavaScript, typescript)]
    {
        let Analysis { facts, endings, .. } = analysis(text, language);
        assert!(facts.keys.iter().any(|read| read.path == ["tool_input", "command"]), "{text}");
        let ends: Vec<_> = endings.known.iter().map(|ending| (ending.exit, ending.said.trim())).collect();
        assert_eq!(ends, [(2, "No"), (0, r#"{"a":1}"#)], "{text}");
    }
}
