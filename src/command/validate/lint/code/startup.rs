//! Scripts that cannot run: their syntax is broken, or is not the one that their runner reads.

use std::path::Path;

use super::{Body, Inspection, LintReport};
use crate::base::document::MAX_BYTES;
use crate::base::files::read_text;
use crate::base::model::{Code, Span};
use crate::code::ScriptFile;
use crate::shell::SyntaxError;

pub fn check(inspection: &Inspection, report: &mut LintReport) {
    let is_read_as_written = |body: &Body| !body.unit.is_foreign && (!body.is_library || body.path().is_some());
    for body in inspection.with_libraries.iter().filter(|body| is_read_as_written(body)) {
        let source = &body.unit.source;
        // A marker inside a string is no syntax error, and does no harm.
        if let Some(span) = conflict_marker(&source.text).filter(|_| source.has_syntax_error()) {
            let message = format!("{} has the markers of a merge conflict", body.name);
            report
                .add(body, Code::ConflictMarker, &span, message, "Finish the merge")
                .costs("The script fails with a syntax error");
        } else if let Some(error) = &source.shell_error {
            syntax_error(body, error, report);
        } else if body.is_under_sh() && !inspection.is_on_windows() {
            bash_syntax(inspection, body, report);
        } else if body.unit.runner == "node" && !source.has_syntax_error() {
            module_type(body, report);
        }
    }
}

fn conflict_marker(text: &str) -> Option<Span> {
    let markers = text.match_indices("<<<<<<< ").chain(text.match_indices(">>>>>>> "));
    let (start, _) = markers.filter(|(start, _)| *start == 0 || text[..*start].ends_with('\n')).min()?;
    Some(start..start + "<<<<<<<".len())
}

fn syntax_error(body: &Body, error: &SyntaxError, report: &mut LintReport) {
    let text = body.text();
    let start = text.floor_char_boundary(error.at);
    let span = start..text.ceil_char_boundary(start + 1);
    let message = format!("the shell cannot read {}: {}", body.name, error.message);
    let is_meant_as_shell =
        |file: &ScriptFile| file.shebang.is_some() || file.path().extension().is_none_or(|ending| ending == "sh");
    if body.unit.link.is_none() {
        report
            .add(body, Code::ShellSyntax, &span, message, "Correct it; `sh -n -c COMMAND` checks one")
            .costs("The shell runs none of it and exits 2, which many agents take as a block");
    } else if body.unit.runner != "zsh" && body.unit.file.as_deref().is_none_or(is_meant_as_shell) {
        // Only a warning, since whole scripts use corners of bash that this reader lacks.
        report
            .warn(body, Code::ShellSyntax, &span, message, "Check it with `bash -n`")
            .costs("The shell stops there with exit 2, which many agents take as a block");
    }
}

fn bash_syntax(inspection: &Inspection, body: &Body, report: &mut LintReport) {
    let source = body.commands().iter().find(|command| command.starts_with(&["source"]));
    let source = source.map(|command| (command.words[0].span.clone(), "`source`"));
    let Some((span, syntax)) = body.unit.source.script.bashisms.first().cloned().or(source) else { return };
    let (message, help) = if body.unit.link.is_none() {
        let message = format!("{syntax} is bash's, and {} runs this with sh", inspection.title());
        (message, "Write it in POSIX sh, or move it to a script that starts with #!/bin/bash")
    } else {
        let message = format!("{syntax} is bash's, and {} is run by sh", body.name);
        (message, "Run it with bash: by name, or with #!/bin/bash as its very first bytes")
    };
    report
        .warn(body, Code::BashSyntax, &span, message, help)
        .costs("It fails where sh is dash, as on Debian and Ubuntu");
}

/// Node reads a file either as an ES module, which has no `require`, or as CommonJS, which has no `import`.
fn module_type(body: &Body, report: &mut LintReport) {
    let (Some(path), Some(tree)) = (body.path(), &body.unit.source.tree) else { return };
    let (is_module, why) = match path.extension().and_then(|ending| ending.to_str()) {
        Some("mjs") => (true, "its name ends in .mjs".to_owned()),
        Some("cjs") => (false, "its name ends in .cjs".to_owned()),
        Some("js") => match package_type(path) {
            Some(kind) => (kind == "module", format!("the nearest package.json has \"type\": \"{kind}\"")),
            None => return,
        },
        _ => return,
    };
    let (span, message, help) = match (&body.facts().require, &tree.import) {
        (Some(span), _) if is_module => {
            (span, "an ES module has no `require`", "Rename the script to end in .cjs, or use `import`")
        }
        (_, Some(span)) if !is_module => {
            (span, "a CommonJS module has no `import`", "Rename the script to end in .mjs, or use `require`")
        }
        _ => return,
    };
    report
        .add(body, Code::ModuleType, span, format!("{message}, and this script is one because {why}"), help)
        .costs("Node fails there, before the script has judged anything");
}

fn package_type(script: &Path) -> Option<String> {
    let read = |folder: &Path| read_text(&folder.join("package.json"), MAX_BYTES).ok().flatten();
    let package: serde_json::Value = serde_json::from_str(&script.ancestors().skip(1).find_map(read)?).ok()?;
    package["type"].as_str().filter(|kind| matches!(*kind, "module" | "commonjs")).map(str::to_owned)
}
