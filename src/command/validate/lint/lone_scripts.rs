//! Chooses the event for a script that is checked by itself.

use super::reading::{Scripts, code_of, scripts_run};
use crate::base::files::canonicalize;
use crate::base::model::Event;
use crate::run::load::{Config, LoneScript};

/// Makes the scripts the config's only hooks. Each gets an event that it is configured for, if there is one. Of
/// several, it gets the one that sends the most of the keys that it reads, or else one whose name it has in quotes.
pub fn load(lone: &[LoneScript], config: &mut Config) {
    let scripts = Scripts::default();
    let mut configured = Vec::new();
    for loaded in &config.dialects {
        for hook in loaded.files.iter().flat_map(|file| file.commands()) {
            let paths = scripts_run(&config.launch_context(loaded, hook), &scripts);
            configured.extend(paths.iter().map(|path| (canonicalize(path).ok(), hook.event.event)));
        }
    }
    LoneScript::load_all(lone, config);
    for index in 0..config.dialects.len() {
        let loaded = &config.dialects[index];
        let hook = &loaded.files[0].hooks[0];
        let context = config.launch_context(loaded, hook);
        let code = context.prepare().map(|launch| code_of(&context, &launch, &scripts)).unwrap_or_default();
        let Some(script) = code.units.get(1).map(|unit| scripts.analysis(&unit.source)) else { continue };
        let is_read = |name: &str| script.facts.keys.iter().flat_map(|read| read.path.first()).any(|key| key == name);
        let real_path = canonicalize(hook.path()).ok();
        let likeliest = loaded.dialect.events.iter().rev().max_by_key(|spec| {
            let is_configured = configured.iter().any(|(path, event)| *path == real_path && *event == spec.event);
            let keys = loaded.dialect.payload_keys(spec).into_iter().filter(|key| is_read(key.name)).count();
            let is_quoted = script.source.text.split(['"', '\'']).any(|text| text == spec.name);
            (is_configured, keys, is_quoted, spec.event == Event::PRE_TOOL_USE)
        });
        config.dialects[index].files[0].hooks[0].event = likeliest.unwrap_or(hook.event);
    }
}
