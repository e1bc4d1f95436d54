use std::path::Path;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use super::*;
use crate::base::document::Document;
use crate::base::model::{Event, Platform, Scope};
use crate::command::shared::page::Page;
use crate::contract::ReadOptions;

const KEYS: &str = "hooks hooks hooks PreToolUse Stop BeforeTool preToolUse event matcher type command args timeout \
    timeout_secs if env async bash config plugins tools env_set enabledPlugins disableAllHooks é";
const TEXTS: [&str; 16] = [
    "",
    " ",
    "command",
    "PreToolUse",
    "Bash(é*)",
    "(",
    "[",
    "a{99999}",
    "*|é",
    "\0",
    "$(",
    "${é",
    "sh -c 'é",
    "exit 2",
    "cd; ./é",
    "echo {\\\"é\\\":1} | $X",
];

fn any_value() -> impl Strategy<Value = Value> {
    let scalars = [json!(null), json!(true), json!(0), json!(-1), json!(0.5), json!(1e300)];
    let leaf = select(TEXTS.map(Value::from).into_iter().chain(scalars).collect::<Vec<_>>());
    leaf.prop_recursive(3, 24, 4, |inner| {
        prop_oneof![prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from), fields(inner)]
    })
}

fn fields(value: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    prop::collection::vec((select(KEYS.split(' ').collect::<Vec<_>>()), value), 0..4).prop_map(Value::from_iter)
}

/// Near enough to each real shape to get past the outer checks.
fn any_config() -> impl Strategy<Value = Value> {
    (select(&TEXTS[..]), select(&TEXTS[..]), fields(any_value()), any_value()).prop_flat_map(
        |(command, matcher, more, other)| {
            let mut handler = json!({"event": "PreToolUse", "command": command, "matcher": matcher});
            handler.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
            let groups = json!([{"matcher": matcher, "hooks": [handler, other]}, handler]);
            select(vec![
                json!({"hooks": {"PreToolUse": groups, "BeforeTool": groups, "preToolUse": groups}}),
                json!({"hooks": [handler]}),
                more,
                other,
            ])
        },
    )
}

proptest! {
    #![proptest_config(crate::seeded(if cfg!(windows) { 100 } else { 1000 }))]

    #[test]
    fn no_config_text_makes_loading_or_checking_it_panic(
        dialect in select(agent::DIALECTS),
        config in any_config(),
        as_toml: bool,
        damage in prop::option::weighted(0.3, (any::<Index>(), any::<u8>())),
    ) {
        let folder = tempfile::TempDir::new().unwrap();
        let toml = toml::to_string(&config).ok().filter(|text| as_toml && !text.is_empty());
        let path = folder.path().join(if toml.is_some() { "a.toml" } else { "a.json" });
        let mut bytes = toml.unwrap_or_else(|| format!("{config:#}")).into_bytes();
        if let Some((at, byte)) = damage {
            *at.get_mut(&mut bytes) = byte;
        }
        std::fs::write(&path, bytes).unwrap();
        let config = Config::load(Request {
            named: &[format!("{}:{}", dialect.name, path.display()).parse().unwrap()],
            scope: LoadScope::Thorough,
            ..Request::new(&Environment::default(), Project::new(folder.path().into(), folder.path().into()))
        }).map(|config| {
            let file = &config.dialects[0].files[0];
            let is_explained = file.status == FileStatus::Loaded || !config.notices().is_empty();
            (is_explained, Page::new(None, None, None).review(&crate::command::validate::lint::review_only(&config, &|_| true)))
        });
        let (is_explained, report) = config.unwrap();
        prop_assert!(is_explained && report.contains("Checked"));
    }

    #[test]
    fn reading_for_one_event_gives_the_notices_of_all_events(
        dialect in select(agent::DIALECTS),
        matcher in select(&TEXTS[..]),
        command in select(&TEXTS[..]),
        more in prop_oneof![Just(json!({})), fields(any_value())],
    ) {
        let mut handler = json!({"type": "command", "command": command});
        handler.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        let groups = json!([{"hooks": [{"command": "first"}]}, {"matcher": matcher, "hooks": [handler]}]);
        let text = json!({"hooks": {"PreToolUse": groups, "BeforeTool": groups, "preToolUse": groups}}).to_string();
        let notices = |only_event| {
            let source = Source::new(dialect, "a.json".into(), Scope::User, Path::new("/"));
            let options = ReadOptions { all: agent::DIALECTS, platform: Platform::Linux, only_event, checks_matchers_until: None };
            let file = ConfigFile::read(source, Document::new(Path::new("a.json"), text.as_bytes()), options);
            let noticed = file.findings.iter().filter(|finding| finding.impact != Impact::Quiet);
            noticed.map(|finding| finding.notice().message).collect::<Vec<_>>()
        };
        prop_assert_eq!(notices(Some(Event::STOP)), notices(None));
    }
}
