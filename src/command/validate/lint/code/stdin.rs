//! Scripts that look for the call in the wrong place, or damage it on its way.

use super::{Body, BodyStart, Inspection, LintReport, wording};
use crate::base::model::{Code, Span};
use crate::code::program::library::Stream;
use crate::command::validate::lint::script::facts::{StdinSource, StreamPath};
use crate::shell::{Join, SimpleCommand};

/// So much of the line before a use of an argument shows what the argument is taken for.
const LINE_START: usize = 80;
const BROKEN_JSON: &str = "The script misses any call with a line break, a quote or a backslash";
const READ_ONCE: &str = "Read it once, as in `payload=$(cat)`, and give each command `printf '%s' \"$payload\"`";

pub fn check(inspection: &Inspection, report: &mut LintReport) {
    for body in inspection.bodies.iter().filter(|body| !body.unit.is_foreign) {
        if let Some(span) = &body.facts().first_argument {
            argument(inspection, body, span, report);
        }
        if inspection.dialect().lint.streams_are_sockets && !inspection.is_on_windows() {
            stream_paths(inspection, body, report);
        }
        if body.gets_payload {
            damaged_payload(body, report);
            if let Some(index) = body.shell().whole_readers.get(1) {
                report_second_reader(body, &body.commands()[*index], report);
            }
        }
        stdin_of_a_child(inspection, body, report);
    }
}

fn argument(inspection: &Inspection, body: &Body, span: &Span, report: &mut LintReport) {
    if body.has_arguments {
        return report.excuse(body, Code::MissingArgument, span);
    }
    let event = inspection.hook.event.event;
    if !inspection.ignores_stdin() || !(event.is_gate() || event.is_after_tool()) {
        return;
    }
    let text = body.text();
    let before = body.text_at(&(text.floor_char_boundary(span.start.saturating_sub(LINE_START))..span.start));
    let line_start = before.rsplit('\n').next().unwrap_or_default();
    let tests_a_file = |command: &SimpleCommand| command.has_argument(&["-f", "-e", "-d"]);
    let has_nothing_else = !inspection.uses_the_machine() && !body.commands().iter().any(tests_a_file);
    let is_taken_for_the_call = wording::speaks_of_the_call(line_start) || body.unit.is_in_config;
    let must_be_the_call = inspection.is_guard() && has_nothing_else;
    if !is_taken_for_the_call && !must_be_the_call {
        return;
    }
    let message = format!("{} reads an argument and is given none", body.name);
    let help = format!("Read the call from stdin, where {} sends it as JSON", inspection.title());
    let finding = report.add(body, Code::MissingArgument, span, message, help);
    if inspection.is_guard() {
        finding.costs("The guard never sees the call");
    } else {
        finding.warning().costs("The script never sees the call");
    }
}

fn stream_paths(inspection: &Inspection, body: &Body, report: &mut LintReport) {
    let inherits_stdin = body.starts().all(|start| start.step.stdin.is_none());
    let is_the_agents = |path: &&StreamPath| match path.stream {
        // A script that also reads stdin in another way has a fallback.
        Stream::Stdin => inherits_stdin && !body.facts().reads_stdin && !is_piped(body, &path.span),
        Stream::Stdout => body.answers,
        Stream::Stderr => true,
    };
    let Some(path) = body.facts().stream_paths.iter().find(is_the_agents) else { return };
    let is_an_arguments_default = body.text_at(&path.span).contains("${1");
    if is_an_arguments_default && body.has_arguments {
        return;
    }
    let title = inspection.title();
    let message = format!("{} cannot be opened on Linux, because {title} gives a hook sockets as streams", path.path);
    let help = match (path.stream, body.unit.source.is_sound_shell(), body.unit.runner.starts_with("python")) {
        (Stream::Stdin, true, _) => "Leave the path out, since a command reads stdin by itself, as in `$(cat)`",
        (Stream::Stdin, false, true) => "Read `sys.stdin`",
        (Stream::Stdin, false, false) => "Read descriptor 0, as in `readFileSync(0, \"utf8\")`",
        (Stream::Stderr, true, _) => "Write `>&2`",
        _ => "Write to the stream itself",
    };
    let finding = report.add(body, Code::StreamPath, &path.span, message, help);
    match path.stream {
        Stream::Stdin if inspection.is_guard() => finding.costs("The guard never sees the call"),
        Stream::Stdin => finding.warning().costs("The script never sees the call"),
        _ if loses_a_block(inspection, body, path) => finding.costs("The command fails, and the agent goes ahead"),
        _ => finding.warning().costs("The text is lost, and the command fails"),
    };
}

/// Whether the command that fails to open a stream prints a guard's only refusal, or keeps the script from its exit.
fn loses_a_block(inspection: &Inspection, body: &Body, path: &StreamPath) -> bool {
    let commands = body.commands();
    let writes_there = |command: &SimpleCommand| command.redirections.outputs.iter().any(|file| file.span == path.span);
    let Some(index) = commands.iter().position(writes_there) else { return false };
    let command = &commands[index];
    if !inspection.hook.event.event.is_gate() || inspection.may_answer_otherwise() {
        return false;
    }
    let skips_the_next =
        command.followed_by == Join::And || (command.followed_by == Join::Sequence && body.stops_on_failure());
    let next = if skips_the_next { commands.get(index + 1) } else { None };
    let is_lost = |span: &Span| *span == command.span || next.is_some_and(|next| next.span == *span);
    inspection.can_block() && inspection.blocking().all(|judged| is_lost(&judged.ending.span))
}

/// Whether a place in a shell script is in a command whose stdin is a pipe or a here-document.
fn is_piped(body: &Body, span: &Span) -> bool {
    body.unit.flow.steps.iter().any(|step| step.command.span.contains(&span.start) && step.stdin.is_some())
}

fn damaged_payload(body: &Body, report: &mut LintReport) {
    if let Some(read) = body.shell().unescaping_read.map(|index| &body.commands()[index]) {
        let message = "`read` removes the backslashes in the payload";
        report.warn(body, Code::DamagedPayload, &read.span, message, "Write `read -r`").costs(BROKEN_JSON);
    }
    for command in body.shell().printers.iter().map(|index| &body.commands()[*index]) {
        let Some((variable, options)) = command.arguments().split_last() else { continue };
        let has_option = |option: &str| options.iter().any(|word| word.is(option));
        let culprit = match command.name() {
            // `/bin/echo` is not the shell's own.
            "echo" if !command.innermost()[0].is("echo") && !has_option("-e") => continue,
            "printf" if options.is_empty() => "printf, in its format,".to_owned(),
            "echo" if has_option("-e") => "`echo -e`".to_owned(),
            "echo" if (body.is_under_sh() || body.unit.runner == "zsh") && !has_option("-E") => {
                format!("{}'s echo", body.unit.runner)
            }
            _ => continue,
        };
        let name = variable.lone_variable().map_or("", |variable| &variable.name);
        let message = format!("{culprit} expands the escapes in the payload, such as \\n");
        report
            .warn(body, Code::DamagedPayload, &command.span, message, format!("Write `printf '%s' \"${name}\"`"))
            .costs(BROKEN_JSON);
        return;
    }
}

fn report_second_reader(body: &Body, reader: &SimpleCommand, report: &mut LintReport) {
    let message = "an earlier command has read all of stdin";
    report.warn(body, Code::SpentStdin, &reader.span, message, READ_ONCE).costs("This command gets nothing");
}

/// Code that reads a stdin with no payload in it.
fn stdin_of_a_child(inspection: &Inspection, child: &Body, report: &mut LintReport) {
    let Some(BodyStart { parent, step }) = &child.started_by else { return };
    let command = &step.command;
    let facts = child.facts();
    let reads_keys = facts.keys.iter().any(|read| !read.path.is_empty()) && facts.variables.is_empty();
    let wants_the_payload = if child.unit.source.is_sound_shell() { child.is_here_text } else { reads_keys };
    if !facts.reads_stdin || !wants_the_payload {
        return;
    }
    if child.is_here_text {
        let message = format!("{} takes its code from stdin, so the payload is not there", child.unit.runner);
        let help = "Move the code to a file, or give it as an argument";
        let finding = report.add(parent, Code::SpentStdin, &command.words[0].span, message, help);
        if inspection.is_guard() && !parent.facts().reads_stdin {
            finding.costs("The guard never sees the call");
        } else {
            finding.warning().costs("The code reads nothing");
        }
        return;
    }
    let is_spent = parent.shell().whole_readers.iter().any(|first| *first < step.index);
    if is_spent && *parent.input_of(step.index) == StdinSource::Inherited && command.place.function.is_none() {
        report_second_reader(parent, command, report);
    }
}
