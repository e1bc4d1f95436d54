//! Files that come from the program, and commands that the docs show. `make generate` rewrites a stale copy.

use std::fs;

use regex::Regex;
use snapbox::{Assert, Data};

use crate::support::*;

const COMMANDS: [&str; 13] = [
    "fire",
    "list",
    "validate",
    "test",
    "log",
    "trust",
    "tool",
    "install",
    "uninstall",
    "status",
    "schema",
    "completions",
    "man",
];

#[track_caller]
fn assert_current(path: &str, text: &str) {
    let committed = Data::read_from(&checkout().join(path), Some(snapbox::data::DataFormat::Text)).raw();
    if let Err(error) = Assert::new().action_env("SNAPSHOTS").try_eq(Some(&path), Data::text(text).raw(), committed) {
        panic!("{error}\n{path} is stale: run `make generate`");
    }
}

/// What a script prints, with what differs from run to run made the same.
fn transcript(world: &World, script: &str) -> String {
    let printed = world.shell(&format!("exec 2>&1\n{script}")).run().stdout;
    let printed = printed.replace(world.home.to_str().unwrap(), "/home/you");
    let printed = Regex::new(r#"("(tool_use_id|prompt_id)":")[^"]+"#).unwrap().replace_all(&printed, "${1}…");
    Regex::new(r#"("duration_ms":| in )\d+\.\d"#).unwrap().replace_all(&printed, "${1}1.9").into_owned()
}

/// The README and the manual, by their paths in the checkout.
fn pages() -> Vec<String> {
    let mut pages = vec!["README.md".to_owned()];
    for entry in fs::read_dir(checkout().join("docs")).unwrap() {
        pages.push(format!("docs/{}", entry.unwrap().file_name().display()));
    }
    pages.retain(|page| page.ends_with(".md"));
    pages
}

#[test]
fn completions() {
    for (shell, file) in [("bash", "hookrun.bash"), ("zsh", "_hookrun"), ("fish", "hookrun.fish")] {
        assert_current(
            &format!("completions/{file}"),
            &World::new().run(&format!("completions {shell}")).exits(0).stdout,
        );
    }
}

#[test]
fn man_pages() {
    let world = World::new();
    world.run("man pages").exits(0);
    for page in COMMANDS.map(|command| format!("hookrun-{command}.1")).into_iter().chain(["hookrun.1".into()]) {
        assert_current(&format!("docs/man/{page}"), &world.read(&format!("pages/{page}")));
    }
    assert_eq!(world.path("pages").read_dir().unwrap().count(), COMMANDS.len() + 1);
}

#[test]
fn every_command_has_help_with_an_example() {
    for command in COMMANDS {
        let help = World::new().run(&format!("{command} --help")).exits(0).stdout;
        assert_has(help.split_once("\nExample").unwrap().1, &format!("hookrun {command}"));
    }
}

#[test]
fn help_shows_a_shared_option_only_where_it_does_something() {
    let world = World::new();
    let shows = |command: &str| world.run(&format!("{command} --help")).exits(0).stdout.contains("--trust-project");
    assert_eq!(
        ["fire", "list", "test", "validate", "trust", "log"].map(shows),
        [true, true, true, false, false, false]
    );
}

#[test]
fn schemas_and_the_real_documents_that_they_describe() {
    let world = World::new();
    world.copy_in("tests/fixtures/v1/project");
    world.write(&format!("{}/plugins/p/plugin.toml", world.jan_store()), "[[tools]]\nname = 't'\ncommand = 'cat'\n");
    world.give("jan", &[hook("exit 1").with("timeout", 1), hook("true").on("Stpo")]);
    world.fire_ls("--trust-project --record");
    let recorded = world.run("log --format json").json();
    for (name, document) in [
        ("decision", world.fire_ls("--trust-project").json()),
        ("payload", plus(bash("ls"), json!({"cwd": "/", "stop_hook_active": false}))),
        ("list", world.list("").json()),
        ("findings", world.run("validate --format json").json()),
        ("cases", toml::from_str(&world.read("cases.toml")).unwrap()),
        ("results", world.run("test --cases cases.toml --trust-project --format json").json()),
        ("tool", world.run("tool plugin__p__t --approved").json()),
        ("error", world.run("fire").json()),
        ("profile", toml::from_str(include_str!("../fixtures/profile/v1-shapes.toml")).unwrap()),
        ("profile", toml::from_str(include_str!("../../docs/examples/ai-sdk/profile.toml")).unwrap()),
        ("policy", toml::from_str(include_str!("../fixtures/policy/v1.toml")).unwrap()),
        ("trust", world.run("trust --check --format json").json()),
        ("status", world.run("status claude codex --format json").json()),
        ("history", recorded["calls"][0].clone()),
        ("log", recorded.clone()),
    ] {
        let schema = world.run(&format!("schema {name}")).exits(0);
        assert_current(&format!("docs/schemas/{name}.json"), &schema.stdout);
        let validator = jsonschema::validator_for(&schema.json()).unwrap();
        validator.validate(&document).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert!(!validator.is_valid(&json!({"cwd": 1})), "the schema of {name} takes anything");
    }
}

/// A row for each variant of an enum in a schema.
fn table_of_codes(document: &str, pointer: &str) -> String {
    let schema = World::new().run(&format!("schema {document}")).json();
    let mut table = "| Code | Meaning |\n|---|---|\n".to_owned();
    for variant in schema.pointer(pointer).unwrap()["oneOf"].as_array().unwrap() {
        table += &row(variant["const"].as_str().expect("each variant needs a comment"), variant);
    }
    table
}

fn row(name: &str, schema: &Value) -> String {
    format!("| `{name}` | {} |\n", schema["description"].as_str().unwrap().trim_end_matches('.').replace('\n', " "))
}

#[test]
fn the_reference_of_commands() {
    let mut page = "# Commands\n\n<!-- Written by `make generate`, from `--help`. -->\n".to_owned();
    for command in [""].into_iter().chain(COMMANDS) {
        let help = World::new().run(&format!("{command} -h")).exits(0).stdout;
        page += &format!("\n## `{}`\n\n```text\n{help}```\n", format!("hookrun {command}").trim_end());
    }
    assert_current("docs/commands.md", &page);
}

#[test]
fn the_reference_of_codes_with_each_example_run() {
    let entries: toml::Table = toml::from_str(include_str!("../../src/command/validate/lint/reference.toml")).unwrap();
    let mut page = format!(
        "# Codes\n\n<!-- Written by `make generate`, from the schemas and src/command/validate/lint/reference.toml. -->\n\n\
        ## Statuses\n\nWhat `list` says of a hook.\n\n{}\n\
        ## Gaps\n\nWhy `status` says that a hook is not enforced.\n\n{}\n\
        ## Notices\n\nWhat a decision says beside its answer. A fault in a hook file has the code of its finding, and one in a policy `config`.\n\n{}\n\
        ## Findings\n\nWhat `validate` reports. Each example runs in an empty project.\n",
        table_of_codes("list", "/$defs/Status"),
        table_of_codes("status", "/$defs/GapCode"),
        table_of_codes("decision", "/$defs/Notice/properties/code/x-codes"),
    );
    for (code, entry) in &entries {
        let [summary, text] = ["summary", "text"].map(|key| entry[key].as_str().unwrap());
        let world = World::with_project("home/app");
        let explanation = world.run(&format!("validate --explain {code}")).exits(0).stdout.clone();
        assert_has(&explanation, text);
        let (_, indented) = explanation.split_once("an example:\n\n").unwrap();
        let example: String = indented.lines().map(|line| format!("{}\n", &line[4..])).collect();
        let report = transcript(&world, &example);
        // Which programs are missing depends on the machine.
        let is_about_the_machine = |block: &str| block.contains("[missing-program]") && code != "missing-program";
        let is_wanted = |block: &&str| !block.starts_with("Checked") && !is_about_the_machine(block);
        let findings: Vec<_> = report.split("\n\n").filter(is_wanted).collect();
        assert!(matches!(findings[..], [finding] if finding.contains(&format!("[{code}]"))), "{code}:\n{report}");
        page +=
            &format!("\n### {code}\n\n{summary}.\n{text}\n\n```sh\n{example}```\n\n```text\n{}\n```\n", findings[0]);
    }
    assert_current("docs/codes.md", &page);
}

#[test]
fn the_table_of_what_each_answer_means() {
    let permission = |word| nested("EVENT", json!({"permissionDecision": word, "permissionDecisionReason": "why"}));
    let answers = [
        ("exit 0, no output", "true".to_owned()),
        ("exit 0, plain text", "echo text".into()),
        ("exit 0, broken JSON", "echo '{'".into()),
        ("exit 1", "echo why >&2; exit 1".into()),
        ("exit 2, with stderr", DENY.into()),
        ("exit 2, silent", "exit 2".into()),
        ("exit 127", "echo not found >&2; exit 127".into()),
        ("`decision: deny`", JAN_DENY.into()),
        ("`decision: block`", say(json!({"decision": "block", "reason": "why"}))),
        ("`permission: deny`", say(json!({"permission": "deny"}))),
        ("`continue: false`", say(json!({"continue": false}))),
        ("nested `permissionDecision: deny`", permission("deny")),
        ("nested `permissionDecision: ask`", permission("ask")),
        ("nested `permissionDecision: allow`", permission("allow")),
        ("nested `updatedInput`", nested("EVENT", json!({"updatedInput": {"command": "pwd"}}))),
        ("nested `additionalContext`", nested("EVENT", json!({"additionalContext": "note"}))),
    ];
    let mut page =
        "# What each answer means\n\n<!-- Written by `make generate`, which puts each answer to each dialect. -->\n\n\
        \"Nested\" is inside `hookSpecificOutput`, beside the right `hookEventName`. A dash is no effect.\n\
        `notice` is no effect either, and hookrun reports the answer. `hookrun test COMMAND` gives\n\
        such a row for your own script.\n"
            .to_owned();
    let world = World::new();
    for event in ["PreToolUse", "PostToolUse", "UserPromptSubmit", "Stop"] {
        page +=
            &format!("\n## {event}\n\n| Answer | {} |\n{}|\n", DIALECTS.join(" | "), "|---".repeat(DIALECTS.len() + 1));
        let is_for_it = |(name, _): &&(&str, String)| {
            event == "PreToolUse" || !(name.contains("`permission") || name.contains("Input"))
        };
        for (name, command) in answers.iter().filter(is_for_it) {
            let command = shell_words::quote(command).replace("EVENT", event);
            let cells = DIALECTS.map(|dialect| {
                cell(&world.run(&format!("test {command} --dialect {dialect} --event {event} --format json")).json())
            });
            page += &format!("| {name} | {} |\n", cells.join(" | "));
        }
    }
    assert_current("docs/answers.md", &page);
}

fn cell(results: &Value) -> String {
    const EFFECTS: [(&str, &str); 6] = [
        ("updated_input", "rewrite"),
        ("updated_result", "new result"),
        ("feedback", "feedback"),
        ("context", "context"),
        ("messages", "message"),
        ("halt", "halt"),
    ];
    if results["error"]["code"] == "event" {
        return "no event".into();
    }
    let decision = &results["cases"][0]["decision"];
    let has = |key: &str| decision[key] != Value::Null && decision[key] != json!([]);
    let mut effects = Vec::new();
    if let Some(verdict @ ("allow" | "ask" | "deny")) = decision["decision"].as_str() {
        effects.push(format!("**{verdict}**"));
    }
    for (key, word) in EFFECTS {
        if has(key) {
            effects.push(word.to_owned());
        }
    }
    if effects.is_empty() {
        return if has("notices") { "notice" } else { "–" }.into();
    }
    effects.join(", ")
}

fn table_of_events() -> String {
    const COMMON_KEYS: [&str; 3] = ["session_id", "cwd", "transcript_path"];
    let schema = World::new().run("schema payload").json();
    let mut table = "| Event | Send | Filled in unless you send them |\n|---|---|---|\n".to_owned();
    for (event, payload) in schema["$defs"].as_object().unwrap() {
        let (mut to_send, mut filled_in) = (Vec::new(), Vec::new());
        for key in payload["properties"].as_object().unwrap().keys() {
            if COMMON_KEYS.contains(&key.as_str()) {
                continue;
            }
            if payload["x-send"].as_array().unwrap().contains(&json!(key)) {
                to_send.push(format!("`{key}`"));
            } else {
                filled_in.push(format!("`{key}`"));
            }
        }
        table += &format!("| `{event}` | {} | {} |\n", to_send.join(", "), filled_in.join(", "));
    }
    table
}

fn table_of_policy_keys() -> String {
    let schema = World::new().run("schema policy").json();
    let keys = schema["properties"].as_object().unwrap().iter().filter(|(key, _)| *key != "version");
    format!("| Key | Meaning |\n|---|---|\n{}", keys.map(|(key, schema)| row(key, schema)).collect::<String>())
}

/// The files that a call looks for on an empty Linux machine.
fn table_of_files() -> String {
    let world = World::with_project("home/app");
    let listing = world.list("--dialect all").json();
    let store = Regex::new(r"app-\w+").unwrap();
    let mut table = "| Dialect | Files on Linux, in run order |\n|---|---|\n".to_owned();
    for dialect in DIALECTS {
        let mut paths = Vec::new();
        for source in listing["sources"].as_array().unwrap().iter().filter(|source| source["dialect"] == dialect) {
            let path =
                source["path"].as_str().unwrap().replace(world.home.to_str().unwrap(), "~").replace("~/app/", "");
            let path = &path[path.find("/etc/").unwrap_or(0)..];
            paths.push(format!("`{}`", store.replace(path, "NAME-HASH")));
        }
        table += &format!("| `{dialect}` | {} |\n", paths.join(", "));
    }
    table
}

/// The versions that `make test-hosts` installs.
fn table_of_clients() -> String {
    let script = include_str!("../hosts/install-clients.sh");
    let mut table = "| Package | Version |\n|---|---|\n".to_owned();
    for found in Regex::new(r"([@\w/-]+)(?:\[\w+\])?(?:@|==)(\d+\.[\d.]+)").unwrap().captures_iter(script) {
        table += &format!("| `{}` | {} |\n", &found[1], &found[2]);
    }
    table
}

/// Fills in the table below each `<!-- generated: NAME -->` that comes from running the program.
fn with_current_tables(page: &str, text: &str) -> String {
    let (name, table) = match page {
        "docs/integrating.md" => ("events", table_of_events()),
        "docs/teams.md" => ("policy", table_of_policy_keys()),
        "docs/hooks.md" if cfg!(target_os = "linux") => ("files", table_of_files()),
        "docs/agents.md" => ("clients", table_of_clients()),
        _ => return text.to_owned(),
    };
    let old = Regex::new(&format!(r"(<!-- generated: {name} -->\n)(\|.*\n)*")).unwrap();
    assert!(old.is_match(text));
    old.replace(text, |found: &regex::Captures| format!("{}{table}", &found[1])).into_owned()
}

/// The `console` blocks of a page run in order, in one copy of `docs/examples/tour`.
#[test]
fn the_commands_and_tables_that_the_docs_show() {
    let block = Regex::new(r"(?s)```console\n(.*?)```").unwrap();
    let command = Regex::new(r"(?m)^\$ (?:.*[\\|]\n)*.*\n").unwrap();
    for page in pages() {
        let (text, world) = (fs::read_to_string(checkout().join(&page)).unwrap(), World::with_project("home/app"));
        world.copy_in("docs/examples/tour");
        let run = |typed: &str| {
            // The Makefile's recipe, without the build.
            let script =
                typed[2..].replace("make demo", &format!("sh '{}/docs/examples/demo/run.sh'", checkout().display()));
            format!("{typed}{}", transcript(&world, &script))
        };
        let rerun = |found: &regex::Captures| {
            format!(
                "```console\n{}```",
                command.find_iter(&found[1]).map(|typed| run(typed.as_str())).collect::<String>()
            )
        };
        let current = with_current_tables(&page, &block.replace_all(&text, rerun));
        if current != text {
            assert_current(&page, &current);
        }
    }
}

/// The name that GitHub gives a heading in a link.
fn anchor(heading: &str) -> String {
    let mut words = heading.trim_start_matches('#').trim().to_lowercase();
    words.retain(|letter| letter.is_alphanumeric() || " -_".contains(letter));
    format!("#{}", words.replace(' ', "-"))
}

#[test]
fn every_link_in_the_docs_leads_somewhere() {
    let link = Regex::new(r"\]\(([^)#:]*)(#[^)]*)?\)").unwrap();
    let mut broken = Vec::new();
    for page in pages() {
        let path = checkout().join(&page);
        for found in link.captures_iter(&fs::read_to_string(&path).unwrap()) {
            let target = if found[1].is_empty() { path.clone() } else { path.with_file_name(&found[1]) };
            let exists = match found.get(2) {
                Some(wanted) => {
                    let text = fs::read_to_string(&target).unwrap_or_default();
                    text.lines().any(|line| line.starts_with('#') && anchor(line) == wanted.as_str())
                }
                None => target.exists(),
            };
            if !exists {
                broken.push(format!("{page}: {}", &found[0]));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
