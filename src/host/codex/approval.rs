//! Codex skips each hook, in silence, until the user has approved it. It keeps the approvals in the user's config.

use std::collections::HashMap;
use std::rc::Rc;

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::contract::{ConfigFile, Hook};
use crate::dialect::codex::home;
use crate::host::Withheld;
use crate::host::mcp::read_config;
use crate::model::{Environment, Scope};

/// Where a hook is in its event's list.
#[derive(Clone, Copy, Default)]
struct Position {
    group: usize,
    handler: usize,
}

pub fn withheld(file: &ConfigFile, environment: &Environment) -> Vec<Option<Withheld>> {
    // Managed hooks need no approval, and those of a plugin are kept under a key that is not its path.
    if file.hooks.is_empty() || !matches!(file.source.scope, Scope::User | Scope::Project) {
        return Vec::new();
    }
    let config = home(environment).map(|home| read_config(&home.join("config.toml"))).unwrap_or_default();
    let approvals = &config["hooks"]["state"];

    let mut verdicts = Vec::new();
    for (hook, position) in file.hooks.iter().zip(positions(&file.hooks)) {
        let key = format!("{}:{}:{}:{}", hook.path().display(), event_label(hook), position.group, position.handler);
        verdicts.push(match approvals[key]["trusted_hash"].as_str() {
            None => Some(Withheld::Unapproved),
            Some(approved) if hash_of_registration(hook).is_some_and(|hash| hash != approved) => {
                Some(Withheld::Changed)
            }
            Some(_) => None,
        });
    }
    verdicts
}

fn positions(hooks: &[Hook]) -> Vec<Position> {
    let mut latest: HashMap<&str, (&Hook, Position)> = HashMap::new();
    let mut positions = Vec::new();
    for hook in hooks {
        let position = match latest.get(hook.event.name) {
            None => Position::default(),
            // The hooks of a group share one selector.
            Some((before, at)) if Rc::ptr_eq(&before.selector, &hook.selector) => {
                Position { handler: at.handler + 1, ..*at }
            }
            Some((_, at)) => Position { group: at.group + 1, handler: 0 },
        };
        latest.insert(hook.event.name, (hook, position));
        positions.push(position);
    }
    positions
}

/// `PreToolUse` as `pre_tool_use`.
fn event_label(hook: &Hook) -> String {
    let mut label = String::new();
    for letter in hook.event.name.chars() {
        if letter.is_uppercase() && !label.is_empty() {
            label.push('_');
        }
        label.push(letter.to_ascii_lowercase());
    }
    label
}

/// The hash that Codex makes of what `install` writes. Other hooks may have fields that hookrun does not keep.
fn hash_of_registration(hook: &Hook) -> Option<String> {
    if !hook.is_registration() || hook.selector.text.is_some() {
        return None;
    }
    // Codex hashes the keys in alphabetical order.
    let handler = json!({"async": hook.is_async, "command": hook.command()?.text, "timeout": hook.timeout.as_secs(), "type": "command"});
    let identity = json!({"event_name": event_label(hook), "hooks": [handler]});
    let digits: String = Sha256::digest(identity.to_string()).iter().map(|byte| format!("{byte:02x}")).collect();
    Some(format!("sha256:{digits}"))
}
