//! Codex skips each hook, in silence, until the user has approved it. It keeps the approvals in the user's config.

use serde_json::json;
use sha2::{Digest, Sha256};

use super::files::snake_case;
use super::{home, state_key};
use crate::base::model::{Environment, Scope};
use crate::contract::host::{HostFile, Withheld};
use crate::contract::{ConfigFile, Field, Hook, Subject};

pub fn withheld(file: &ConfigFile, environment: &Environment) -> Vec<Option<Withheld>> {
    // Managed hooks need no approval, and where those of a plugin are kept was never observed.
    if file.hooks.is_empty() || !matches!(file.source.scope, Scope::User | Scope::Project) {
        return Vec::new();
    }
    let config = home(environment).map(|home| HostFile::read(&home.join("config.toml")).root).unwrap_or_default();
    let approvals = &config["hooks"]["state"];

    let mut verdicts = Vec::new();
    for hook in &file.hooks {
        verdicts.push(match approvals[state_key(hook)]["trusted_hash"].as_str() {
            None => Some(Withheld::Unapproved),
            Some(approved) if hash_of(hook).is_some_and(|hash| hash != approved) => Some(Withheld::Changed),
            Some(_) => None,
        });
    }
    verdicts
}

/// The hash that Codex makes of a hook. `None` where it may cover a field that hookrun does not keep.
fn hash_of(hook: &Hook) -> Option<String> {
    let command = hook.command().filter(|_| !hook.document.text.contains("additionalContextLimit"))?;
    // Codex hashes the keys in alphabetical order.
    let mut handler = json!({"async": hook.is_async, "command": command.text});
    if let Some(message) = hook.field(Field::StatusMessage) {
        handler["statusMessage"] = message.into();
    }
    handler["timeout"] = hook.timeout.as_secs().into();
    handler["type"] = "command".into();
    let mut identity = json!({"event_name": snake_case(hook.event.name), "hooks": [handler]});
    if let Some(matcher) = hook.selector.text.as_deref().filter(|_| hook.event.subject != Subject::Ignored) {
        identity["matcher"] = matcher.into();
    }
    Some(format!("sha256:{}", hex::encode(Sha256::digest(identity.to_string()))))
}
