//! How Claude Code starts a command.

use std::path::{Path, PathBuf};

use super::plugins;
use crate::base::model::text::non_blank;
use crate::base::model::{Platform, join_relative};
use crate::contract::{
    CommandHandler, Field, Hook, Launch, LaunchContext, Owner, SettingKind, UnixShell, WindowsShell,
};
use crate::process::{Language, Program};

pub const ENV_FILE: &str = "CLAUDE_ENV_FILE";
const NOWHERE: &str = "/dev/null";
const PROJECT: &str = "CLAUDE_PROJECT_DIR";
const PLUGIN_ROOT: &str = "CLAUDE_PLUGIN_ROOT";
const PLUGIN_DATA: &str = "CLAUDE_PLUGIN_DATA";
/// The variables that the agent fills in where no POSIX shell does.
const FOLDER_VARIABLES: [&str; 3] = [PROJECT, PLUGIN_ROOT, PLUGIN_DATA];

const POWERSHELL: WindowsShell = WindowsShell {
    suffix: "\n; if (-not $?) { if ($LASTEXITCODE -eq 2) { exit 2 }; exit 1 }",
    ..WindowsShell::POWERSHELL
};

pub fn launch(context: &LaunchContext, command: &CommandHandler) -> Result<Launch, String> {
    let mut launch = with_variables(context.launch(command, UnixShell::Sh, &context.project.start), context);
    check_placeholders(context.hook, command)?;
    if let Some(args) = &command.args {
        let words = [&command.text].into_iter().chain(args);
        launch.program = Program::Direct(words.map(|word| filled_in(word, context.hook, &launch).into()).collect());
        return Ok(launch);
    }
    let is_windows = context.environment.platform().is_windows();
    let git_bash = if is_windows { git_bash(context) } else { None };
    if context.hook.field(Field::Shell) == Some("powershell") || (is_windows && git_bash.is_none()) {
        let mut text = command.text.clone();
        for name in FOLDER_VARIABLES {
            text = text.replace(&format!("${{{name}}}"), &format!("${{env:{name}}}"));
        }
        launch.program = context.script_under(&POWERSHELL, &text);
        if is_windows && launch.environment.path(ENV_FILE) == Some(Path::new(NOWHERE)) {
            launch.environment.set(ENV_FILE, r"\\.\NUL");
        }
        return Ok(launch);
    }
    if let Some(shell) = git_bash {
        launch.program = Program::Script { language: Language::Posix, shell, text: command.text.clone() };
        // bash would take a backslash in an unquoted path as an escape.
        for name in FOLDER_VARIABLES {
            if let Some(path) = launch.environment.text(name).map(|path| path.replace('\\', "/")) {
                launch.environment.set(name, path);
            }
        }
    }
    if let Some(prefix) = launch.environment.text("CLAUDE_CODE_SHELL_PREFIX").and_then(non_blank)
        && let Some(text) = launch.text_in(Language::Posix)
    {
        *text = behind_prefix(&prefix, text);
    }
    Ok(launch)
}

fn with_variables(mut launch: Launch, context: &LaunchContext) -> Launch {
    let hook = context.hook;
    for variable in context.settings.of(SettingKind::Env) {
        launch.environment.set(&variable.name, variable.value.to_string());
    }
    launch = launch
        .with(PROJECT, context.folder())
        .with("CLAUDECODE", "1")
        .with("CLAUDE_CODE_SESSION_ID", context.session_id);
    if hook.exports_variable().is_some() && launch.environment.path(ENV_FILE).is_none() {
        // Where nobody collects the exports, appending to the file must still work.
        launch = launch.with(ENV_FILE, NOWHERE);
    }
    if let Some(plugin) = &hook.source.plugin {
        launch.data_folder = plugins::data_folder(context.environment, plugin);
        let data = launch.data_folder.clone().unwrap_or_default();
        launch = launch.with(PLUGIN_ROOT, &plugin.root).with(PLUGIN_DATA, data);
        for (key, value) in &plugin.options {
            let name = key.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_").to_uppercase();
            launch = launch.with(&format!("CLAUDE_PLUGIN_OPTION_{name}"), value);
        }
    } else if let Some(folder) = skill_folder(hook) {
        launch = launch.with(PLUGIN_ROOT, folder);
    }
    launch
}

fn skill_folder(hook: &Hook) -> Option<&Path> {
    let is_a_skill = matches!(hook.source.owner, Some(Owner::Skill(_))) || hook.path().ends_with("SKILL.md");
    if is_a_skill { hook.path().parent() } else { None }
}

/// The agent refuses to start a command with a placeholder that it cannot fill in.
fn check_placeholders(hook: &Hook, command: &CommandHandler) -> Result<(), String> {
    let uses =
        |text: &str| command.text.contains(text) || command.args.iter().flatten().any(|word| word.contains(text));
    if hook.source.plugin.is_some() {
        if command.args.is_none() && uses("${user_config.") {
            return Err("${user_config.…} works only with `args`; in a script, read $CLAUDE_PLUGIN_OPTION_…".into());
        }
    } else if uses("${CLAUDE_PLUGIN_DATA}") {
        return Err("${CLAUDE_PLUGIN_DATA} is only for a plugin's hooks".into());
    } else if uses("${CLAUDE_PLUGIN_ROOT}") && skill_folder(hook).is_none() {
        return Err("${CLAUDE_PLUGIN_ROOT} is only for a plugin's hooks".into());
    }
    Ok(())
}

/// One word of a command with `args`, which no shell will expand.
fn filled_in(word: &str, hook: &Hook, launch: &Launch) -> String {
    let mut word = word.to_owned();
    for name in FOLDER_VARIABLES {
        word = word.replace(&format!("${{{name}}}"), &launch.environment.text(name).unwrap_or_default());
    }
    for (key, value) in hook.source.plugin.iter().flat_map(|plugin| &plugin.options) {
        word = word.replace(&format!("${{user_config.{key}}}"), value);
    }
    word
}

/// The prefix is a program, perhaps with flags, and gets the whole command as one argument.
fn behind_prefix(prefix: &str, command: &str) -> String {
    let (program, flags) = prefix.split_at(prefix.find(" -").unwrap_or(prefix.len()));
    format!("{}{flags} {}", shell_words::quote(program), shell_words::quote(command))
}

/// A bare `bash` on `PATH` is passed over, since on Windows that is usually the launcher of WSL.
fn git_bash(context: &LaunchContext) -> Option<PathBuf> {
    if !Platform::CURRENT.is_windows() {
        // The hook is only being read as Windows would read it, and most such machines have Git.
        return Some("bash".into());
    }
    let environment = context.environment;
    let mut places: Vec<PathBuf> =
        environment.path("CLAUDE_CODE_GIT_BASH_PATH").map(Path::to_owned).into_iter().collect();
    for variable in ["ProgramFiles", "ProgramFiles(x86)"] {
        places.extend(environment.path(variable).map(|folder| join_relative(folder, "Git/bin/bash.exe")));
    }
    if let Some(git) = context.find(&["git"]) {
        places.extend(git.ancestors().nth(2).map(|install| join_relative(install, "bin/bash.exe")));
    }
    places.into_iter().find(|place| place.is_file())
}
