//! Config files as people really save them, and as they get broken.

use crate::support::*;

const FILE: &str = "~/.claurst/settings.json";

#[test]
fn a_file_as_people_save_it_gives_what_the_clean_one_gives() {
    let world = World::new();
    for (dialect, guard) in [("claurst", "echo é >&2; exit 2"), ("jan", &JAN_DENY.replace("NO", "é"))] {
        let clean = config(dialect, &[hook(guard)]);
        let marked = format!("\u{feff}{clean}");
        let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect();
        for bytes in [
            marked.clone().into_bytes(),
            clean.replace('\n', "\r\n").into(),
            utf16(u16::to_le_bytes),
            utf16(u16::to_be_bytes),
        ] {
            world.write(&World::user_file(dialect), bytes);
            assert_eq!(world.fire_ls(&format!("--dialect {dialect}")).gist(), "deny reason=é");
        }
    }
}

#[test]
fn comments_trailing_commas_and_a_repeated_event_keep_the_guard() {
    let world = World::new();
    let clean = config("claurst", &[hook(DENY)]);
    for text in [
        format!("// policy\n{clean}/* end */"),
        clean.replace("]\n  }", "],\n  }"),
        clean.replace("]\n  }", "], \"PreToolUse\": []}"),
    ] {
        assert_ne!(text, clean);
        world.write(FILE, text);
        assert_eq!(world.fire_ls("").gist(), "deny reason=NO");
    }
}

#[test]
fn an_empty_file_is_an_empty_source() {
    let world = World::new();
    for text in ["", " \n", "\u{feff}", "// nothing yet\n"] {
        world.write(FILE, text);
        assert_eq!(world.fire_ls("--fail-closed").gist(), "none");
    }
}

#[test]
fn a_bad_file_costs_only_itself_and_its_notice_names_the_line_and_the_cause() {
    let world = World::new();
    world.give("jan", &[hook(JAN_DENY)]);
    for (text, code, cause) in [
        ("{\n“hooks”: {}}".to_owned(), "syntax", "settings.json:2: invalid JSON"),
        ("```json\n{}\n```".into(), "syntax", "Markdown fence"),
        ("[]".into(), "shape", "not an object"),
        ("[".repeat(100_000), "too-deep", "128"),
        (" ".repeat(9 << 20), "too-large", "8 MiB"),
    ] {
        world.write(FILE, text);
        let run = world.fire_ls("");
        assert_eq!(run.gist(), format!("deny reason=NO notices={code}"));
        assert_has(&run.notices(), cause);
        assert_eq!(world.fire_ls("--dialect claurst --fail-closed").decision(), "deny");
    }
}

#[test]
fn what_is_not_a_regular_file_is_never_waited_on() {
    for make in ["mkfifo", "mkdir", "ln -s /dev/zero", "ln -s settings.json"] {
        let world = World::new();
        world.shell(&format!("mkdir ~/.claurst && {make} {FILE}")).run().exits(0);
        assert_eq!(world.fire_ls("").gist(), "ask reason=… notices=unreadable", "{make}");
    }
}

#[test]
fn a_link_to_a_config_that_is_gone_is_reported() {
    let world = World::new();
    world.shell(&format!("mkdir ~/.claurst && ln -s ~/dotfiles/settings.json {FILE}")).run().exits(0);
    assert_eq!(world.fire_ls("").gist(), "ask reason=… notices=unreadable");
}

#[test]
fn control_characters_reach_no_output_raw() {
    let world = World::new();
    let steering = "\u{1b}[2J\u{9b}\u{7}";
    let hooks =
        [hook(format!("echo '{steering}' >&2; exit 2")), hook("true").on(steering), hook("true").matching(steering)];
    world.write(".claude/settings.json", config("claude", &hooks).replace("\\u001b", "\u{1b}"));
    for command in [
        "trust --yes",
        "fire PreToolUse",
        "list",
        "list --format json",
        "test",
        "test --format junit",
        "validate",
        "validate --format github",
        "validate --format sarif",
    ] {
        let run = world.hookrun(command).stdin(bash("ls").to_string()).run();
        let printed = run.stdout + &run.stderr;
        assert!(!printed.is_empty() && !printed.contains(['\u{1b}', '\u{9b}', '\u{7}']), "{command}: {printed:?}");
    }
}
