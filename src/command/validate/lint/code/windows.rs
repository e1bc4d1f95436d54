//! Faults that show only on Windows.

use std::path::Path;

use super::wording::are_synonyms;
use super::{Body, BodyStart, EndingForm, Inspection, LintReport, blocks};
use crate::base::model::{Code, Span};
use crate::code::{Link, LinkKind, git_attributes};
use crate::contract::has_ending;
use crate::process::Language;
use crate::shell::{CodeLanguage, FlowStep, Join, Sink, is_builtin, is_on_a_drive, is_shell};
use crate::tool::Kind;

/// A script with one of these in it seems to deal with both separators.
const PATH_HANDLING: [&str; 8] = ["\\\\", "cygpath", "as_posix", "os.sep", "path.sep", "PurePath", "posix", "tr '\\"];
const ENCODING_HANDLING: [&str; 4] = ["reconfigure", "PYTHONUTF8", "PYTHONIOENCODING", "-X utf8"];
const BOM_HANDLING: [&str; 6] = ["utf-8-sig", "utf_8_sig", "feff", "FEFF", ".trim()", "stdin.buffer"];
/// Syntax of sh that PowerShell and cmd do not read, or read otherwise.
const SH_SYNTAX: [&str; 7] = ["/dev/null", "; then", "; do", "[ -", "[[ ", "command -v", "export "];
const POWERSHELL_OWN: [&str; 6] = ["LASTEXITCODE", "HOME", "PWD", "PID", "ENV", "_"];

pub fn check(inspection: &Inspection, report: &mut LintReport) {
    if !inspection.is_on_windows() {
        return;
    }
    missed_shell_tool(inspection, report);
    let command = inspection.bodies[0];
    unquoted_path(command, report);
    if command.unit.is_foreign {
        foreign_command(inspection, command, report);
    }
    for body in &inspection.bodies {
        held_output(body, report);
        line_endings(inspection, body, report);
        if body.gets_payload {
            separators(body, report);
            encoding(inspection, body, report);
        }
    }
}

/// On Windows an agent may run commands through a second shell tool.
fn missed_shell_tool(inspection: &Inspection, report: &mut LintReport) {
    let hook = inspection.hook;
    if !hook.event.event.is_before_tool() || !hook.event.matches_tools() {
        return;
    }
    let shells = || inspection.dialect().tools.tools.iter().filter(|tool| tool.kind == Kind::Shell);
    let Some(powershell) = shells().find(|tool| tool.name.eq_ignore_ascii_case("powershell")) else { return };
    if shells().any(|tool| inspection.matches(tool)) && !inspection.matches(powershell) {
        let message = format!("on Windows {} also runs commands with its {} tool", inspection.title(), powershell.name);
        let help = format!("Add `|{}` to the matcher", powershell.name);
        report
            .push_warning(hook.finding(Code::WindowsMatcher, hook.selector.span.clone(), message, help))
            .costs("The hook never sees those commands");
    }
}

/// `C:/Program Files/tool.exe`, which every shell splits at the space.
fn unquoted_path(body: &Body, report: &mut LintReport) {
    for pair in body.commands().iter().flat_map(|command| command.words.windows(2).take(2)) {
        let (start, rest) = (body.text_at(&pair[0].span), body.text_at(&pair[1].span));
        let is_a_folder_on_a_drive = is_on_a_drive(start) && Path::new(start).extension().is_none();
        let goes_on = rest.starts_with(char::is_uppercase) && rest.contains('/') && !rest.contains([':', '=']);
        if is_a_folder_on_a_drive && goes_on {
            let span = pair[0].span.start..pair[1].span.end;
            let message = "this path has a space, and is not in quotes";
            report
                .add(body, Code::WindowsShell, &span, message, "Put it in double quotes")
                .costs("The hook fails on Windows");
        }
    }
}

/// Reports the first piece of a command that PowerShell or cmd does not read as sh does, or else a lost exit code.
fn foreign_command(inspection: &Inspection, body: &Body, report: &mut LintReport) {
    let is_powershell = inspection.language() == Some(Language::PowerShell);
    let starts_with_a_quote =
        inspection.hook.command().is_some_and(|command| command.text.trim_start().starts_with(['"', '\'']));
    let is_from_the_environment =
        |name: &str| name == name.to_uppercase() && !(is_powershell && POWERSHELL_OWN.contains(&name));
    let (span, problem, help) = if is_powershell && starts_with_a_quote {
        let program = body.commands().first().and_then(|command| command.words.first());
        let span = program.map(|word| word.span.clone()).unwrap_or_default();
        (span, "takes a quoted path for a text, and does not run it".into(), "Put `&` before it")
    } else if let Some(span) = sh_syntax(body, is_powershell) {
        (span, "does not read this syntax of sh".into(), "Move the logic into a Python or Node script")
    } else if let Some(variable) = body.facts().variables.iter().find(|read| is_from_the_environment(&read.name)) {
        let help = if is_powershell { "Write $env:NAME" } else { "Write %NAME%" };
        (variable.span.clone(), format!("does not take ${} from the environment", variable.name), help)
    } else if let Some(link) = inspection.code.links.iter().find(|link| starts_a_shell_script(link)) {
        (link.at.clone(), "cannot run a shell script".into(), "Write the hook in Python or Node")
    } else {
        return lost_exit(inspection, body, report);
    };
    let shell = if is_powershell { "PowerShell" } else { "cmd" };
    let message = format!("on Windows {} runs this with {shell}, which {problem}", inspection.title());
    let finding = report.add(body, Code::WindowsShell, &span, message, help).costs("The hook fails on Windows");
    // The agent may fill in a plugin's folder before the shell gets the command.
    if inspection.hook.source.plugin.is_some() && body.text_at(&span).ends_with("_ROOT}") {
        finding.warning();
    }
}

fn sh_syntax(body: &Body, is_powershell: bool) -> Option<Span> {
    // Text in quotes is for another program, which may be sh.
    let is_quoted = |offset: usize| {
        let mut words = body.commands().iter().flat_map(|command| &command.words);
        words.any(|word| word.span.contains(&offset) && body.text_at(&word.span).starts_with(['"', '\'']))
    };
    let unquoted = |piece: &str| {
        let start = body.text().find(piece)?;
        if is_quoted(start) { None } else { Some(start..start + piece.len()) }
    };
    // `NAME=value program`
    let with_variable =
        body.commands().iter().find(|command| !command.assignments.is_empty() && !command.words.is_empty());
    // cmd reads this one as sh does.
    let mut pieces = SH_SYNTAX.into_iter().chain(is_powershell.then_some(">&2"));
    pieces.find_map(unquoted).or(with_variable.map(|command| command.span.clone()))
}

fn starts_a_shell_script(link: &Link) -> bool {
    let is_a_program = link.from == 0 && link.kind == LinkKind::Starts && link.runner.is_empty();
    is_a_program && link.path().is_some_and(|path| has_ending(path, "sh"))
}

fn lost_exit(inspection: &Inspection, command: &Body, report: &mut LintReport) {
    let passes_it_on = inspection.hook.command().is_some_and(|command| command.text.contains("LASTEXITCODE"));
    let blocks_with = |exit| blocks(&inspection.decode(exit, "", "why", None));
    if inspection.dialect().windows.keeps_exit_code() || passes_it_on || blocks_with(1) || !blocks_with(2) {
        return;
    }
    let mut blocking = inspection.blocking().filter(|judged| judged.body.started_by.is_some());
    let is_sure = blocking.any(|judged| judged.ending.form == EndingForm::Exit);
    // A cmdlet, whose name is like `Write-Host`, has no exit code.
    let is_built_in = |name: &str| is_builtin(name) || (name.starts_with(char::is_uppercase) && name.contains('-'));
    let is_unread = inspection.bodies.len() == 1 || inspection.has_unseen_code;
    let may_be_a_guard = inspection.hook.event.event.is_gate()
        && !inspection.hook.is_async
        && command.commands().last().is_some_and(|last| !is_built_in(last.name()));
    if is_sure || (is_unread && may_be_a_guard) {
        let message = format!("on Windows {} runs this with PowerShell, which turns exit 2 into 1", inspection.title());
        let help = "Add `; exit $LASTEXITCODE`, or deny with JSON";
        let finding = report.add(command, Code::WindowsExit, &(0..0), message, help).costs("The agent goes ahead");
        if !is_sure {
            finding.warning().costs("If the program blocks by its exit code, the agent goes ahead");
        }
    }
}

fn held_output(body: &Body, report: &mut LintReport) {
    let is_left_running =
        |step: &&FlowStep| step.command.followed_by == Join::Background && step.stdout == Sink::Stdout;
    if body.answers
        && !body.unit.is_foreign
        && let Some(FlowStep { command, .. }) = body.unit.flow.steps.iter().find(is_left_running)
    {
        let message = "this goes on in the background with the hook's stdout";
        report
            .warn(body, Code::HeldOutput, &command.span, message, "Add `>/dev/null 2>&1` before the `&`")
            .costs("On Windows the agent waits until it ends");
    }
}

/// Git for Windows checks text out with CRLF, unless an attribute says otherwise.
fn line_endings(inspection: &Inspection, body: &Body, report: &mut LintReport) {
    let root = &inspection.context.project.root;
    let Some(path) = body.path().filter(|path| path.starts_with(root)) else { return };
    // PowerShell and cmd cannot run a shell script at all, which is another finding.
    let is_foreign = |start: &BodyStart| start.parent.unit.is_foreign && !is_shell(start.step.command.name());
    let cannot_start = body.started_by.as_ref().is_some_and(is_foreign);
    if body.unit.source.language != CodeLanguage::Shell || cannot_start || !root.join(".git").exists() {
        return;
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let attributes = git_attributes(path, root);
    let strongest = |name: &str| attributes.iter().find(|given| given.trim_start_matches(['-', '!']).starts_with(name));
    let is_binary =
        attributes.iter().any(|given| given == "binary") || strongest("text").is_some_and(|text| text == "-text");
    if is_binary || strongest("eol").is_some_and(|eol| eol == "eol=lf") {
        return;
    }
    let pattern = if has_ending(path, "sh") { "*.sh" } else { &name };
    if report.is_first(Code::WindowsLineEndings, pattern) {
        let message = format!("no .gitattributes keeps the line endings of {} as LF", body.name);
        let help = format!("Add `{pattern} text eol=lf` to .gitattributes");
        report
            .warn(body, Code::WindowsLineEndings, &(0..0), message, help)
            .costs("Git for Windows checks it out with CRLF, and the shell then fails");
    }
}

fn separators(body: &Body, report: &mut LintReport) {
    let Some(span) = &body.facts().slash_test else { return };
    let reads_a_path =
        body.facts().keys.iter().filter_map(|read| read.path.last()).any(|key| are_synonyms(key, "path"));
    if reads_a_path && !PATH_HANDLING.iter().any(|sign| body.text().contains(sign)) {
        let message = "this looks for `/` in a path, and on Windows the payload's paths have `\\`";
        report
            .warn(body, Code::WindowsPath, span, message, "Replace each `\\` in the path with `/` first")
            .costs("The test never matches there");
    }
}

fn encoding(inspection: &Inspection, body: &Body, report: &mut LintReport) {
    let has_any = |signs: &[&str]| {
        let mut texts = inspection.bodies.iter().map(|body| body.text());
        texts.any(|text| signs.iter().any(|sign| text.contains(sign)))
    };
    let is_parsed_here = body.unit.source.tree.is_some();
    if let Some(read) = body.facts().keys.iter().find(|read| !read.path.is_empty())
        && is_parsed_here
        && inspection.dialect().windows.payload_has_bom
        && !has_any(&BOM_HANDLING)
    {
        let message = format!("on Windows {} starts the payload with a byte order mark", inspection.title());
        let span = body.facts().locale_read.as_ref().unwrap_or(&read.span);
        let help = "Drop it before parsing: read `sys.stdin.buffer` in Python, and call `trim()` in JavaScript";
        report.warn(body, Code::WindowsEncoding, span, message, help).costs("The JSON does not parse there");
    } else if let Some(span) = &body.facts().locale_read
        && !has_any(&ENCODING_HANDLING)
    {
        let message = "on Windows Python decodes stdin by the code page, and the payload is UTF-8";
        report
            .warn(body, Code::WindowsEncoding, span, message, "Read `sys.stdin.buffer`")
            .costs("Text that is not ASCII is garbled there, or makes the script fail");
    }
}
