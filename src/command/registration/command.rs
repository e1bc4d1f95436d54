//! The handler that starts hookrun, in the language of the host's shell.

use serde_json::{Value, json};

use super::{RegisteredEvent, Registration};
use crate::base::json::Json;
use crate::base::model::Decision;
use crate::contract::Layout;
use crate::contract::host::{OnWindows, Quirk, SettingsFile, WhenMissing};

/// It has no quote and no `//`, so that every shell and every host's file takes it as it is.
const MISSING: &str = "hookrun is missing or failed, so this is blocked. Install hookrun and put it on PATH.";

pub fn handler(file: &SettingsFile, registration: &Registration, entry: &RegisteredEvent) -> Value {
    let mut handler = json!({});
    if file.layout == Layout::Groups || file.command_key != "command" {
        handler["type"] = "command".into();
    }

    let command = Command::new(file, registration, entry);
    let program = &registration.program;
    let is_windows = registration.platform.is_windows();
    match file.on_windows {
        OnWindows::PowerShellUnder(key) => {
            handler[file.command_key] = command.for_sh().into();
            // A path on this system means nothing on Windows, and a plain command needs no second form.
            let differs = command.for_powershell() != command.for_sh() || file.command_key != "command";
            if (is_windows || program.is_bare()) && differs {
                handler[key] = command.for_powershell().into();
            }
        }
        _ if !is_windows => handler[file.command_key] = command.for_sh().into(),
        // The shell is Git Bash on one machine and PowerShell on the next. Only a plain command suits both.
        OnWindows::Arguments if command.is_plain() => handler[file.command_key] = command.words().join(" ").into(),
        OnWindows::Arguments => {
            handler[file.command_key] = program.word.as_str().into();
            handler["args"] = entry.arguments.clone().into();
        }
        OnWindows::PowerShell => handler[file.command_key] = command.for_powershell().into(),
        // Both shells read double quotes and `||`, and no more of a fallback.
        OnWindows::ShOrCmd => {
            let quoted = |word: &str| if is_plain_word(word) { word.to_owned() } else { format!("\"{word}\"") };
            let call = command.words().into_iter().map(quoted).collect::<Vec<_>>().join(" ");
            handler[file.command_key] = (call + if command.on_failure.is_some() { " || exit 2" } else { "" }).into();
        }
        OnWindows::PowerShellByName => {
            handler[file.command_key] = command.for_powershell().into();
            handler["shell"] = "powershell".into();
        }
    }

    handler[file.timeout_key] = (entry.timeout.as_secs() * file.timeout_units_per_second).into();
    if entry.event.event.is_gate() {
        match file.when_missing {
            WhenMissing::NeedsOnFailure => handler["onFailure"] = "block".into(),
            WhenMissing::NeedsFailClosed => handler["failClosed"] = true.into(),
            WhenMissing::BlocksTools | WhenMissing::GoesAhead => {}
        }
    }
    handler
}

struct Command<'a> {
    program: &'a str,
    arguments: &'a [String],
    on_failure: Option<ShellFallback>,
}

/// What the shell does to block a gate when hookrun is missing or dies.
struct ShellFallback {
    stdout: Option<String>,
    /// Whether exit 2 is hookrun's own deny. Otherwise it always exits 0.
    passes_denial_on: bool,
    exit_code: u8,
}

impl<'a> Command<'a> {
    fn new(file: &SettingsFile, registration: &'a Registration, entry: &'a RegisteredEvent) -> Self {
        let mut command = Self { program: &registration.program.word, arguments: &entry.arguments, on_failure: None };
        let has_fallback = registration.fails_closed || file.when_missing == WhenMissing::GoesAhead;
        if !has_fallback || !entry.event.event.is_gate() {
            return command;
        }
        let mut fallback =
            ShellFallback { stdout: None, passes_denial_on: registration.host.has(Quirk::NeedsExit2), exit_code: 2 };
        if !file.reads_reason_from_stderr {
            let mut decision = Decision::new(entry.event.event);
            decision.deny(MISSING);
            fallback.stdout = Some(Json::from((registration.host.answer)(&entry.event, &decision)).to_string());
            // Such a host takes exit 2 on a prompt as a mere warning.
            if !entry.event.event.is_before_tool() {
                fallback.exit_code = 0;
            }
        }
        command.on_failure = Some(fallback);
        command
    }

    fn words(&self) -> Vec<&str> {
        [self.program].into_iter().chain(self.arguments.iter().map(String::as_str)).collect()
    }

    fn is_plain(&self) -> bool {
        self.words().into_iter().all(is_plain_word)
    }

    fn for_sh(&self) -> String {
        let call = shell_words::join(self.words());
        let Some(fallback) = &self.on_failure else { return call };
        let answer = fallback.stdout.as_ref().map(|json| format!("echo '{json}'; ")).unwrap_or_default();
        let unless = if fallback.passes_denial_on { "test $? = 2 || " } else { "" };
        let command = format!("{call} || {{ {answer}{unless}echo '{MISSING}' >&2; exit {}; }}", fallback.exit_code);
        // Cursor appends the payload as a here-document, which would otherwise go to the fallback alone.
        format!("{{ {command}; }}")
    }

    fn for_powershell(&self) -> String {
        let words: Vec<String> = self.words().into_iter().map(powershell_word).collect();
        // Without `&`, PowerShell prints a quoted path and does not run it.
        let operator = if is_plain_word(self.program) { "" } else { "& " };
        let call = format!("{operator}{}", words.join(" "));
        let Some(fallback) = &self.on_failure else { return call };
        let answer = fallback.stdout.as_ref().map(|json| format!("Write-Output '{json}'; ")).unwrap_or_default();
        let exit_code = fallback.exit_code;
        format!("{call}; if (-not $?) {{ {answer}[Console]::Error.WriteLine('{MISSING}'); exit {exit_code} }}")
    }
}

/// Whether a word needs no quotes in any shell. A comma would make a list in PowerShell.
fn is_plain_word(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|character| character.is_ascii_alphanumeric() || "-_".contains(character))
}

fn powershell_word(word: &str) -> String {
    if is_plain_word(word) {
        return word.to_owned();
    }
    let mut quoted = String::from("'");
    for character in word.chars() {
        // PowerShell takes the typographic single quotes for `'` too.
        if matches!(character, '\'' | '\u{2018}'..='\u{201b}') {
            quoted.push(character);
        }
        quoted.push(character);
    }
    quoted + "'"
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::base::model::{Event, Platform};
    use crate::command::registration::OwnProgram;
    use crate::contract::host::Method;

    const SPACED: &str = r"C:\Users\Ann O'Neil\hookrun.exe";

    fn on_windows(host: &str, program: &str, flags: &str) -> Value {
        let host = crate::agent::host_named(host).unwrap();
        let Method::Settings(file) = &host.installer.method else { panic!("{} has a plugin file", host.name) };
        let arguments: Vec<String> = format!("fire {flags}").split_whitespace().map(str::to_owned).collect();
        let event = host.event_for(Event::PRE_TOOL_USE);
        let entry = RegisteredEvent { event, arguments, timeout: Duration::from_secs(60) };
        let program = OwnProgram { word: program.to_owned() };
        let fails_closed = flags.contains("--fail-closed");
        let registration =
            Registration { host, program, fails_closed, entries: Vec::new(), platform: Platform::Windows };
        handler(file, &registration, &entry)
    }

    #[test]
    fn powershell_gets_a_quoted_path_behind_the_call_operator() {
        let expected = r"& 'C:\Users\Ann O''Neil\hookrun.exe' fire --dialect 'jan,agents'";
        for (host, key) in [
            ("gemini", "command"),
            ("cursor", "command"),
            ("qwen", "command"),
            ("codex", "commandWindows"),
            ("copilot", "powershell"),
        ] {
            let handler = on_windows(host, SPACED, "--dialect jan,agents");
            assert_eq!(handler[key].as_str().unwrap().split(';').next(), Some(expected), "{host}");
        }
        assert_eq!(on_windows("qwen", SPACED, "")["shell"], "powershell");
    }

    #[test]
    fn claude_code_gets_a_command_that_needs_no_particular_shell() {
        let spaced = on_windows("claude", SPACED, "--fail-closed");
        assert_eq!(spaced["command"], SPACED);
        assert_eq!(spaced["args"], json!(["fire", "--fail-closed"]));
        assert_eq!(on_windows("claude", "hookrun", "--fail-closed")["command"], "hookrun fire --fail-closed");
    }

    #[test]
    fn under_fail_closed_powershell_blocks_when_hookrun_fails() {
        let expected =
            format!("hookrun fire --fail-closed; if (-not $?) {{ [Console]::Error.WriteLine('{MISSING}'); exit 2 }}");
        assert_eq!(on_windows("gemini", "hookrun", "--fail-closed")["command"], expected);
    }
}
