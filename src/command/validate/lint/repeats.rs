//! One slip that is repeated down a file is one finding.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use regex::Regex;

use super::wording::regex;
use crate::base::document::Finding;
use crate::base::model::Severity;

const MOST_LINES_LISTED: usize = 20;
/// What differs between the findings of one slip: the texts that they quote, and numbers.
static PARTICULARS: LazyLock<Regex> = LazyLock::new(|| regex(r#"(?-u:\B)'.*'(?-u:\B)|"[^"]*"|(?-u:\b\d+\b)"#));

/// Keeps the first finding of each slip, which then names the lines of the others.
pub fn folded(findings: Vec<Finding>) -> Vec<Finding> {
    let mut first_places = HashMap::new();
    let mut slips: BTreeMap<usize, Vec<Finding>> = BTreeMap::new();
    for (place, finding) in findings.into_iter().enumerate() {
        let words = PARTICULARS.replace_all(&format!("{}\n{}", finding.message, finding.help), "").into_owned();
        let slip = (finding.document.path.clone(), finding.code, finding.severity == Severity::Error, words);
        slips.entry(*first_places.entry(slip).or_insert(place)).or_default().push(finding);
    }
    slips.into_values().flat_map(fold).collect()
}

fn fold(mut slip: Vec<Finding>) -> Vec<Finding> {
    // Two that quote different texts may be two mistakes.
    if slip.len() == 1 || (slip.len() == 2 && slip[0].message != slip[1].message) {
        return slip;
    }
    let others = slip.split_off(1);
    let mut lines: Vec<String> = others.iter().map(|other| other.line().to_string()).collect();
    lines.dedup();
    if lines.len() > MOST_LINES_LISTED {
        lines.splice(MOST_LINES_LISTED.., ["…".to_owned()]);
    }
    let word = if lines.len() == 1 { "line" } else { "lines" };
    slip[0].message += &format!(" (and {} more, on {word} {})", others.len(), lines.join(", "));
    slip
}
