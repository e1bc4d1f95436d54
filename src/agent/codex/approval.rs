//! Codex skips each hook, in silence, until the user has approved it. It keeps the approvals in the user's config.

use serde_json::json;
use sha2::{Digest, Sha256};

use super::{home, state_key};
use crate::agent::shared::mcp::read_config;
use crate::base::model::{Environment, Scope};
use crate::contract::host::Withheld;
use crate::contract::{ConfigFile, Hook};

pub fn withheld(file: &ConfigFile, environment: &Environment) -> Vec<Option<Withheld>> {
    // Managed hooks need no approval, and where those of a plugin are kept was never observed.
    if file.hooks.is_empty() || !matches!(file.source.scope, Scope::User | Scope::Project) {
        return Vec::new();
    }
    let config = home(environment).map(|home| read_config(&home.join("config.toml"))).unwrap_or_default();
    let approvals = &config["hooks"]["state"];

    let mut verdicts = Vec::new();
    for hook in &file.hooks {
        verdicts.push(match approvals[state_key(hook)]["trusted_hash"].as_str() {
            None => Some(Withheld::Unapproved),
            Some(approved) if hash_of_registration(hook).is_some_and(|hash| hash != approved) => {
                Some(Withheld::Changed)
            }
            Some(_) => None,
        });
    }
    verdicts
}

/// The hash that Codex makes of what `install` writes. Other hooks may have fields that hookrun does not keep.
fn hash_of_registration(hook: &Hook) -> Option<String> {
    if !hook.is_registration() || hook.selector.text.is_some() {
        return None;
    }
    // Codex hashes the keys in alphabetical order.
    let handler = json!({
        "async": hook.is_async,
        "command": hook.command()?.text,
        "timeout": hook.timeout.as_secs(),
        "type": "command",
    });
    // The key ends in `:EVENT:GROUP:HANDLER`, with the spelling of the event that is hashed.
    let key = state_key(hook);
    let identity = json!({"event_name": key.rsplit(':').nth(2)?, "hooks": [handler]});
    Some(format!("sha256:{}", hex::encode(Sha256::digest(identity.to_string()))))
}
