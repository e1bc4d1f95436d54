//! hookrun's own policy files.

use std::path::Path;

use crate::base::document::Finding;
use crate::base::model::Code;
use crate::run::load::read_document;
use crate::run::policy::Choices;

/// The fault for which every other command refuses the file.
pub fn policy_fault(path: &Path) -> Option<Finding> {
    let error = Choices::read(path).err()?.message;
    // The error starts with `PATH:LINE: `, unless the file could not be opened.
    let located = error.strip_prefix(&format!("{}:", path.display())).and_then(|rest| rest.split_once(": "));
    let (line, message) = located.unwrap_or(("1", &error));
    let document = read_document(path);
    let lines_above = document.text.split_inclusive('\n').take(line.parse::<usize>().unwrap_or(1) - 1);
    let span = document.line_span(lines_above.map(str::len).sum());
    let mut finding = Finding::error(Code::BadSetting, &document, span, message, "Correct the policy");
    finding.costs("None of its choices hold");
    Some(finding)
}
