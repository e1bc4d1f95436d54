//! What each code means. The text is in `reference.toml`.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::base::model::Code;

/// The fields after `text` describe an example, and any may be left out.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Explanation {
    pub summary: String,
    pub text: String,
    /// Shell commands that come first.
    commands: String,
    /// The text of a script that the hook runs, and the ending of its name if it is not shell.
    script: Option<String>,
    language: Option<String>,
    /// The config file, and either all of its text or the parts of its one hook.
    file: Option<String>,
    config: Option<String>,
    event: Option<String>,
    matcher: Option<String>,
    handler: Option<String>,
    flags: String,
}

impl Explanation {
    /// Shell commands that give the finding in an empty project.
    pub fn example(&self) -> String {
        let write = |file: &str, text: &str| format!("cat > {file} <<'END'\n{text}\nEND");
        let mut lines = vec![self.commands.clone()];
        let mut handler = self.handler.clone().unwrap_or(r#""command": "true""#.into());
        if let Some(script) = &self.script {
            let (runner, name) = match self.language.as_deref() {
                Some("py") => ("python3", "guard.py"),
                Some("js") => ("node", "guard.js"),
                _ => ("sh", "guard.sh"),
            };
            lines.push(write(name, script));
            handler = format!(r#""command": "{runner} \"$CLAUDE_PROJECT_DIR\"/{name}""#);
        }
        let event = self.event.as_deref().unwrap_or("PreToolUse");
        let matcher = self.matcher.as_ref().map_or(String::new(), |text| format!(r#""matcher": "{text}", "#));
        let opening = format!(r#"{{"hooks": {{"{event}": [{{{matcher}"hooks": ["#);
        let with_hook = format!("{opening}\n  {{\"type\": \"command\", {handler}}}\n]}}]}}}}");
        let file = self.file.as_deref().unwrap_or("settings.json");
        lines.extend(file.rsplit_once('/').map(|(folder, _)| format!("mkdir -p {folder}")));
        // An example of a file that cannot be read makes that file by its commands.
        if self.commands.is_empty() || [&self.handler, &self.script, &self.file].iter().any(|part| part.is_some()) {
            lines.push(write(file, self.config.as_ref().unwrap_or(&with_hook)));
        }
        lines.push(format!("hookrun validate {}", self.flags));
        lines.join("\n").trim().to_owned()
    }
}

static ENTRIES: LazyLock<HashMap<String, Explanation>> =
    LazyLock::new(|| toml::from_str(include_str!("reference.toml")).expect("a test reads every entry"));

pub fn entry(code: Code) -> &'static Explanation {
    &ENTRIES[&code.to_string()]
}

#[test]
fn the_entries_are_exactly_the_codes() {
    let codes = <Code as clap::ValueEnum>::value_variants();
    assert!(codes.iter().all(|code| !entry(*code).summary.is_empty()));
    assert_eq!(ENTRIES.len(), codes.len());
}
