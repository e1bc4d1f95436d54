//! Script files that are there and cannot start, because of their mode, their first line or their line endings.

use super::{Body, Inspection, LintReport, ScriptRepair, programs};
use crate::base::files::is_executable;
use crate::base::model::Code;
use crate::code::{Link, ScriptFile};
use crate::shell::CodeLanguage;

pub fn check(inspection: &Inspection, body: &Body, link: &Link, file: &ScriptFile, report: &mut LintReport) {
    let is_run_as_a_program = link.runner.is_empty();
    if is_run_as_a_program && !body.unit.is_foreign {
        run_as_a_program(inspection, body, link, file, report);
    }
    let is_shell_script =
        link.unit.is_some_and(|unit| inspection.code.units[unit].source.language == CodeLanguage::Shell);
    let has_shebang = is_run_as_a_program && file.shebang.is_some();
    let breaks_the_first_line = file.first_line_has_crlf && (is_shell_script || has_shebang);
    let breaks_the_rest = file.most_lines_have_crlf && is_shell_script;
    if !file.is_binary && (breaks_the_first_line || breaks_the_rest) {
        let message = format!("{} has CRLF line endings", inspection.shown(file.path()));
        report
            .add(body, Code::CrlfScript, &link.at, message, "Save it with LF line endings")
            .costs("The carriage return becomes part of each line's last word, and the hook fails");
        report.script_repairs.push(ScriptRepair { path: file.path().into(), code: Code::CrlfScript });
    }
}

fn run_as_a_program(inspection: &Inspection, body: &Body, link: &Link, file: &ScriptFile, report: &mut LintReport) {
    let name = inspection.shown(file.path());
    let span = &link.at;
    if !inspection.is_on_windows() && !is_executable(file.path()) {
        let (message, help) = (format!("{name} is not executable"), format!("Run `chmod +x {name}`"));
        report.add(body, Code::NotExecutable, span, message, help).costs("The hook fails with exit 126");
        report.script_repairs.push(ScriptRepair { path: file.path().into(), code: Code::NotExecutable });
    }
    let is_other_language = CodeLanguage::of_ending(&name).is_some_and(|language| language != CodeLanguage::Shell);
    match file.interpreter() {
        Some(interpreter) => programs::check(inspection, body, interpreter, span, report),
        None if is_other_language && !file.is_binary && !name.ends_with(".cmd") => {
            let message = format!("{name} does not start with a #! line");
            report
                .add(body, Code::NotExecutable, span, message, "Add one, as its very first bytes")
                .costs("The shell reads it as a shell script");
        }
        None => {}
    }
}
