//! hookrun's own policy files.

use std::path::Path;

use crate::base::document::Finding;
use crate::base::model::Code;
use crate::contract::own_file;
use crate::run::load::read_document;
use crate::run::policy::Choices;

/// The fault for which every other command refuses the file.
pub fn policy_fault(path: &Path) -> Option<Finding> {
    let fault = own_file::read(path, "policy", Choices::of).err()?;
    let document = read_document(path);
    let line = document.line_span(fault.offset);
    let mut finding = Finding::error(Code::BadSetting, &document, line, fault.message, "Correct the policy");
    finding.costs("None of its choices apply");
    Some(finding)
}
