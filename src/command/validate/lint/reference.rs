//! What each code means. The text is in `reference.toml`.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::base::model::Code;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub summary: String,
    pub text: String,
    #[serde(default)]
    commands: String,
    event: Option<String>,
    matcher: Option<String>,
    /// The fields of a command's handler, after its `type`.
    handler: Option<String>,
    flags: Option<String>,
}

impl Entry {
    /// Shell commands that give the finding in an empty project.
    pub fn example(&self) -> String {
        let Some(handler) = &self.handler else { return self.commands.clone() };
        let event = self.event.as_deref().unwrap_or("PreToolUse");
        let matcher = self.matcher.as_ref().map_or(String::new(), |text| format!(r#""matcher": "{text}", "#));
        let example = format!(
            r#"{}
cat > settings.json <<'END'
{{"hooks": {{"{event}": [{{{matcher}"hooks": [
  {{"type": "command", {handler}}}
]}}]}}}}
END
hookrun validate {}"#,
            self.commands,
            self.flags.as_deref().unwrap_or_default()
        );
        example.trim().to_owned()
    }
}

static ENTRIES: LazyLock<HashMap<String, Entry>> =
    LazyLock::new(|| toml::from_str(include_str!("reference.toml")).expect("a test reads every entry"));

pub fn entry(code: Code) -> &'static Entry {
    &ENTRIES[&code.to_string()]
}

#[test]
fn the_entries_are_exactly_the_codes() {
    let codes = <Code as clap::ValueEnum>::value_variants();
    assert!(codes.iter().all(|code| !entry(*code).summary.is_empty()));
    assert_eq!(ENTRIES.len(), codes.len());
}
