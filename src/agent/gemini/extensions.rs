//! The extensions of Gemini CLI, which Qwen Code has kept under its own file names.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::agent::shared::one_or_many;
use crate::base::model::{Scope, join_relative};
use crate::contract::{Files, Launch, LaunchContext, Plugin, Source, has_ending};
use crate::process::Program;

/// Loads an extension's hooks, given the source for its `hooks/hooks.json`, and its manifest.
pub type AddHooks = fn(&mut dyn Files, Source, &Value);

/// `brand` starts the names of an extension's files, as in `gemini-extension.json`.
pub fn discover(files: &mut dyn Files, home: &Path, brand: &str, add_hooks: AddHooks) {
    let extensions = home.join("extensions");
    let installed = files.children(&extensions);
    if installed.is_empty() {
        return;
    }
    let enablement = files.peek(extensions.join("extension-enablement.json")).unwrap_or_default();
    for folder in installed.iter().filter(|folder| !has_ending(folder, "json")) {
        // `extensions link` leaves only a pointer to the folder where the extension is being written.
        let record = files.peek(folder.join(format!(".{brand}-extension-install.json"))).unwrap_or_default();
        let link = if record["type"] == "link" { record["source"].as_str() } else { None };
        let root = link.map_or_else(|| folder.clone(), PathBuf::from);
        let manifest = files.peek(root.join(format!("{brand}-extension.json"))).unwrap_or_default();
        let mut plugin = Plugin::new(manifest["name"].as_str().unwrap_or(&Plugin::at(folder).name), root);

        let is_on = is_enabled(&enablement[&plugin.name]["overrides"], &files.project().start);
        if is_on && link.is_some() && !files.exists(&plugin.root) {
            let message = format!("the extension {} is linked, and its folder is gone", plugin.name);
            files.report_lost(&plugin.root, &message, "Link it again, or uninstall it");
        } else if is_on || files.is_thorough() {
            plugin.options = settings(files, &manifest, &[&plugin.root, folder]);
            let source =
                files.source(join_relative(&plugin.root, "hooks/hooks.json"), Scope::Plugin).of_plugin(&plugin);
            let off = if is_on { None } else { Some("the extension is disabled for this folder") };
            add_hooks(files, Source { off, ..source }, &manifest);
        }
    }
}

/// The last rule that covers the folder decides. `!/a/` disables in that folder, and `!/a/*` below it too.
fn is_enabled(overrides: &Value, folder: &Path) -> bool {
    let with_slashes = |path: &str| format!("/{}/", path.replace('\\', "/").trim_matches('/')).replace("//", "/");
    let folder = with_slashes(&folder.to_string_lossy());
    let mut is_enabled = true;
    for rule in one_or_many(overrides).iter().filter_map(Value::as_str) {
        let path = rule.strip_prefix('!').unwrap_or(rule);
        let covers = match path.strip_suffix('*') {
            Some(above) => folder.starts_with(&with_slashes(above)),
            None => folder == with_slashes(path),
        };
        if covers {
            is_enabled = !rule.starts_with('!');
        }
    }
    is_enabled
}

/// The values in the `.env` files of these folders, for the variables that the manifest declares.
fn settings(files: &dyn Files, manifest: &Value, folders: &[&Path]) -> Vec<(String, String)> {
    let declared: Vec<&str> =
        one_or_many(&manifest["settings"]).iter().filter_map(|item| item["envVar"].as_str()).collect();
    let mut values = Vec::new();
    if declared.is_empty() {
        return values;
    }
    for text in folders.iter().filter_map(|folder| files.text_of(&folder.join(".env"))) {
        for (name, value) in text.lines().filter_map(|line| line.split_once('=')) {
            let name = name.trim().trim_start_matches("export ").trim();
            if declared.contains(&name) {
                values.push((name.to_owned(), unquoted(value.trim())));
            }
        }
    }
    values
}

/// A value of a `.env` file, without its quotes or a comment after it.
fn unquoted(value: &str) -> String {
    for quote in ['"', '\'', '`'] {
        if let Some((inside, _)) = value.strip_prefix(quote).and_then(|opened| opened.rsplit_once(quote)) {
            return if quote == '"' { inside.replace("\\n", "\n") } else { inside.to_owned() };
        }
    }
    value.split('#').next().unwrap_or_default().trim().to_owned()
}

/// Gives a hook its extension's settings. The placeholders are replaced as text, before any shell sees them.
pub fn fill_in(mut launch: Launch, extension: &Plugin, context: &LaunchContext) -> Launch {
    let separator = if context.environment.platform().is_windows() { "\\" } else { "/" };
    if let Program::Script { text, .. } = &mut launch.program {
        *text = text
            .replace("${/}", separator)
            .replace("${pathSeparator}", separator)
            .replace("${extensionPath}", &extension.root.to_string_lossy())
            .replace("${workspacePath}", &context.folder().to_string_lossy());
    }
    launch.with_all(&extension.options).with("extensionPath", &extension.root).with("workspacePath", context.folder())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_last_rule_that_covers_the_folder_decides() {
        let rules = json!(["!/home/*", "/home/me/app/", "!/home/me/ap/*"]);
        let enabled =
            ["/srv", "/home/me", "/home/me/app", "/home/me/app/sub"].map(|at| is_enabled(&rules, Path::new(at)));
        assert_eq!(enabled, [true, false, true, false]);
        assert!(!is_enabled(&json!(["!/*"]), Path::new("/any")));
    }

    #[test]
    fn a_value_loses_its_quotes_and_its_comment() {
        assert_eq!(["a # why", "'a # b'", r#""a\nb" # why"#].map(unquoted), ["a", "a # b", "a\nb"]);
    }
}
