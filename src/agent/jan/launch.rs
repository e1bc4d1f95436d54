//! Jan's hooks start in bash, in the project, with almost no environment.

use std::path::Path;

use crate::agent::shared::insert_at;
use crate::base::files::is_executable;
use crate::base::model::Platform;
use crate::contract::{CommandHandler, Launch, LaunchContext, SettingKind, UnixShell, WindowsShell};
use crate::matcher::wildcard;
use crate::process::{Language, Program, Sandbox};
use crate::shell::{Script, SimpleCommand, Word};

const KEPT: [&str; 8] = ["PATH", "HOME", "USERPROFILE", "TMPDIR", "TMP", "TEMP", "LANG", "TERM"];
/// In upper case, since Windows ignores the case of a name.
const KEPT_ON_WINDOWS: [&str; 9] = [
    "SYSTEMROOT",
    "WINDIR",
    "COMSPEC",
    "PATHEXT",
    "PROGRAMFILES",
    "PROGRAMDATA",
    "SYSTEMDRIVE",
    "LOCALAPPDATA",
    "APPDATA",
];
/// `env_passthrough` never copies a name with one of these in it.
const SECRET_WORDS: [&str; 6] = ["KEY", "SECRET", "TOKEN", "PASSWORD", "PASSWD", "CREDENTIAL"];

pub fn launch(context: &LaunchContext, command: &CommandHandler) -> Result<Launch, String> {
    let chosen = context.environment.path("JAN_AGENT_SHELL").filter(|shell| is_executable(shell));
    let unix_shell = chosen.map_or(UnixShell::Bash, |shell| UnixShell::At(shell.to_owned()));
    let mut launch = context.launch(command, unix_shell, context.folder());
    if context.environment.platform().is_windows() {
        launch.program = windows_program(context, chosen, &command.text);
    }
    launch.environment.retain(|name| is_passed_on(context, name));
    for variable in context.settings.of(SettingKind::Env) {
        launch.environment.set(&variable.name, variable.value.to_string());
    }
    launch.sandbox = sandbox(context);
    Ok(match context.hook.source.plugin_root() {
        Some(root) => prefer_plugin_files(launch, root),
        None => launch,
    })
}

/// The shell that the user chose, else PowerShell, else `cmd`.
fn windows_program(context: &LaunchContext, chosen: Option<&Path>, text: &str) -> Program {
    let powershell = &context.hook.dialect().windows;
    let Some(shell) = chosen else {
        let lacks_powershell = Platform::CURRENT.is_windows() && context.find(powershell.programs).is_none();
        return context.script_under(if lacks_powershell { &WindowsShell::CMD } else { powershell }, text);
    };
    let kind = match shell.file_stem().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "pwsh" | "powershell" => powershell,
        "cmd" => &WindowsShell::CMD,
        _ => &WindowsShell::SH,
    };
    Program::Script { language: kind.language, shell: shell.to_owned(), text: format!("{text}{}", kind.suffix) }
}

fn is_passed_on(context: &LaunchContext, name: &str) -> bool {
    let upper = name.to_uppercase();
    let is_kept = if context.environment.platform().is_windows() {
        KEPT.contains(&upper.as_str()) || KEPT_ON_WINDOWS.contains(&upper.as_str())
    } else {
        KEPT.contains(&name)
    };
    let is_secret = SECRET_WORDS.iter().any(|word| upper.contains(word));
    let mut patterns = context.settings.list("env_passthrough");
    is_kept || (!is_secret && patterns.any(|pattern| wildcard(&pattern.trim().to_uppercase(), &upper)))
}

/// Jan looks for a plugin's `./hooks/x.sh` in the project, where its manual does not expect it.
fn prefer_plugin_files(mut launch: Launch, root: &Path) -> Launch {
    let Some(text) = launch.text_in(Language::Posix) else { return launch };
    let script = Script::parse(text).unwrap_or_default();
    let is_shipped =
        |word: &&Word| word.literal().is_some_and(|path| Path::new(&path).is_relative() && root.join(path).is_file());
    let shipped = script.commands.iter().flat_map(SimpleCommand::files_run).filter(is_shipped);
    let starts: Vec<usize> = shipped.map(|word| word.span.start).collect();
    if starts.is_empty() {
        return launch;
    }
    insert_at(text, starts, "\"$HOOKRUN_PLUGIN_ROOT\"/");
    launch.with("HOOKRUN_PLUGIN_ROOT", root)
}

fn sandbox(context: &LaunchContext) -> Option<Sandbox> {
    let is_on = |switch| context.settings.switch(switch) == Some(true);
    if !is_on("sandbox") {
        return None;
    }
    let mut hidden = Vec::new();
    if let Some(home) = context.environment.home() {
        if !is_on("allow_home_read") {
            hidden.push(home.to_owned());
        }
        hidden.push(home.join(".jan"));
    }
    let shown = context.hook.source.plugin_root().map(Path::to_owned).into_iter().collect();
    Some(Sandbox { network: is_on("allow_network"), hidden, shown, ..Sandbox::default() })
}
