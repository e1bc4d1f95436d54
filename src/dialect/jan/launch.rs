//! Jan's hooks start in bash, in the project, with almost no environment.

use std::path::Path;

use crate::contract::{CommandHandler, Launch, LaunchContext, SettingKind};
use crate::matcher::wildcard;
use crate::process::{Sandbox, is_executable};
use crate::shell::{Command, Script, Word};

const KEPT: [&str; 8] = ["PATH", "HOME", "USERPROFILE", "TMPDIR", "TMP", "TEMP", "LANG", "TERM"];
/// `env_passthrough` never copies a name with one of these in it.
const SECRET_WORDS: [&str; 6] = ["KEY", "SECRET", "TOKEN", "PASSWORD", "PASSWD", "CREDENTIAL"];

pub fn launch(context: &LaunchContext, command: &CommandHandler) -> Result<Launch, String> {
    let chosen = context.environment.path("JAN_AGENT_SHELL").filter(|shell| is_executable(shell));
    let mut launch = context.launch(command, chosen.map_or_else(|| context.bash(), Path::to_owned), context.folder());
    launch.environment.retain(|name| {
        let upper = name.to_uppercase();
        let is_listed =
            context.settings.list("env_passthrough").any(|pattern| wildcard(&pattern.trim().to_uppercase(), &upper));
        KEPT.contains(&name) || (is_listed && !SECRET_WORDS.iter().any(|word| upper.contains(word)))
    });
    context
        .settings
        .of(SettingKind::Env)
        .for_each(|variable| launch.environment.set(&variable.name, variable.value.to_string()));
    launch.sandbox = sandbox(context);
    Ok(match context.hook.source.plugin_root() {
        Some(root) => prefer_plugin_files(launch, root),
        None => launch,
    })
}

/// Jan looks for a plugin's `./hooks/x.sh` in the project, where its manual does not expect it.
fn prefer_plugin_files(launch: Launch, root: &Path) -> Launch {
    let mut any = false;
    let launch = launch.inserting(|script: &Script| {
        let is_shipped =
            |word: &&Word| word.literal().is_some_and(|path| !path.starts_with('/') && root.join(path).is_file());
        let files = script.commands.iter().flat_map(Command::files_run);
        let places: Vec<_> =
            files.filter(is_shipped).map(|word| (word.span.start, "\"$HOOKRUN_PLUGIN_ROOT\"/")).collect();
        any = !places.is_empty();
        places
    });
    if any { launch.with("HOOKRUN_PLUGIN_ROOT", root) } else { launch }
}

fn sandbox(context: &LaunchContext) -> Option<Sandbox> {
    let is_on = |switch| context.settings.switch(switch) == Some(true);
    let hidden = |home: &Path| if is_on("allow_home_read") { home.join(".jan") } else { home.to_owned() };
    is_on("sandbox").then(|| Sandbox {
        network: is_on("allow_network"),
        hidden: context.environment.home().into_iter().flat_map(|home| [hidden(home), home.join(".jan")]).collect(),
        shown: context.hook.source.plugin_root().map(Path::to_owned).into_iter().collect(),
        ..Sandbox::default()
    })
}
