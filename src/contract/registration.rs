//! Recognises a hook that only registers hookrun with an agent. The agent runs it; hookrun must not run itself.

use crate::shell::{FlowStep, Join, Runs, Script, ShellLine, SimpleCommand, Sink, Word, is_builtin};

/// Commands around a registration that do no work of their own.
const HARMLESS: [&str; 3] = ["command", "cd", "true"];
/// Commands that tell the agent that hookrun is missing. They are harmless only behind a condition, such as `||`.
const REPORTING: [&str; 4] = ["echo", "printf", "exit", "test"];
/// What follows the call in PowerShell, to report that hookrun is missing.
const POWERSHELL_FALLBACK: &str = "; if (-not $?) {";

/// Whether a command is `hookrun fire --host …` and does no other work, by whatever path and behind whatever wrapper.
pub fn is_registration(command: &str) -> bool {
    written_words(command).is_some()
}

/// Like `written_words`, but only if the shell starts hookrun and leaves its stdout, which has the deny, to the agent.
pub fn registered_words(command: &str) -> Option<Vec<String>> {
    let words = written_words(command)?;
    let answers = |step: &FlowStep| {
        let starts = step.is_reached && calls_hookrun_as_a_hook(&step.command) && !is_builtin(step.command.name());
        starts && step.stdout == Sink::Stdout && step.command.followed_by != Join::Background
    };
    let line = ShellLine::read(without_powershell_syntax(command), "".as_ref(), None, &|_| true);
    line.steps().any(answers).then_some(words)
}

/// The words of a registration's call, without the tests, the redirections and the fallback around it. A word that
/// the shell expands is given as it is written.
pub fn written_words(command: &str) -> Option<Vec<String>> {
    // PowerShell writes a quote inside quotes twice.
    let command = if command.starts_with("& '") { command.replace("''", r"'\''") } else { command.to_owned() };
    let text = without_powershell_syntax(&command);
    let commands = Script::parse(text).ok()?.commands;
    let working: Vec<&SimpleCommand> = commands.iter().filter(|command| does_work(command)).collect();
    let [call] = working.as_slice() else { return None };
    let words = call.words.iter().skip_while(|word| word.is("exec"));
    let as_text = |word: &Word| word.literal().unwrap_or_else(|| text[word.span.clone()].to_owned());
    calls_hookrun_as_a_hook(call).then(|| words.map(as_text).collect())
}

/// The call itself reads the same in PowerShell as in a POSIX shell.
fn without_powershell_syntax(command: &str) -> &str {
    let command = command.trim();
    let call = match command.split_once(POWERSHELL_FALLBACK) {
        Some((call, fallback)) if fallback.ends_with('}') => call,
        _ => command,
    };
    call.strip_prefix("& ").unwrap_or(call)
}

fn does_work(command: &SimpleCommand) -> bool {
    let name = command.words.first().and_then(Word::literal).unwrap_or_default();
    let only_reports = command.place.runs != Runs::Always && REPORTING.contains(&name.as_str());
    let is_harmless = HARMLESS.contains(&name.as_str()) && !calls_hookrun_as_a_hook(command);
    !only_reports && !is_harmless
}

fn calls_hookrun_as_a_hook(command: &SimpleCommand) -> bool {
    let Some(program) = command.words.iter().position(|word| word.literal_tail().contains("hookrun")) else {
        return false;
    };
    let arguments = &command.words[program + 1..];
    let names_a_host = |word: &Word| word.literal().is_some_and(|word| word == "--host" || word.starts_with("--host="));
    arguments.first().is_some_and(|word| word.is("fire")) && arguments.iter().any(names_a_host)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_that_install_writes_is_a_registration() {
        for command in [
            "hookrun fire --host codex PreToolUse",
            "cd /app && npx hookrun fire --host=claude",
            "'/a b/hookrun' fire --host qwen Stop || { echo 'missing' >&2; exit 2; }",
            "command -v hookrun >/dev/null || { echo missing >&2; exit 2; }; hookrun fire --host codex",
            r"& 'C:\a b\hookrun.exe' fire --host gemini Stop; if (-not $?) { Write-Output '{}'; exit 2 }",
        ] {
            assert!(is_registration(command), "{command}");
        }
    }

    #[test]
    fn the_call_is_found_in_either_shell() {
        let in_sh = "{ '/a b/hookrun' fire --host=pi 2>/dev/null || { exit 2; }; }";
        assert_eq!(registered_words(in_sh).unwrap(), ["/a b/hookrun", "fire", "--host=pi"]);
        let in_powershell = r"& 'C:\Ann O''Neil\hookrun.exe' fire --host=pi; if (-not $?) { exit 2 }";
        assert_eq!(registered_words(in_powershell).unwrap(), [r"C:\Ann O'Neil\hookrun.exe", "fire", "--host=pi"]);
    }

    #[test]
    fn a_command_that_does_other_work_is_not() {
        for command in [
            "echo NO >&2; exit 2; hookrun fire --host claude",
            "./guard.sh && hookrun fire --host claude",
            "hookrun fire PreToolUse",
            "psql --host db",
        ] {
            assert!(!is_registration(command), "{command}");
        }
    }
}
