//! What a report under `--host` takes for granted.

use super::Row;
use crate::command::shared::page::{BAD, Page};
use crate::command::test::suite::AssumedRegistration;

impl Page {
    pub fn assumed_registration(&self, assumed: &AssumedRegistration) -> String {
        let (name, title) = (assumed.host.name, assumed.host.title);
        let mut rows = Vec::new();
        if !assumed.gaps.is_empty() {
            let warning = format!("That is not so here: the real {title} may let through what this report stops.");
            rows.push(Row { style: BAD, ..Row::new("warning", &warning) });
        }
        for gap in &assumed.gaps {
            rows.push(Row::new("because", &format!("{}. {}.", gap.message, gap.help)));
        }
        for flag in &assumed.flags_only_there {
            rows.push(Row::note(&format!("The registration has {flag}; pass it here too.")));
        }
        for flag in &assumed.flags_only_here {
            rows.push(Row::note(&format!("This run has {flag}, and the registration does not.")));
        }
        let assumption = self.wrapped(&format!("This assumes that hookrun is registered in {title}."), 0);
        let advice = self.wrapped(&format!("`hookrun status {name}` says which hooks really hold in this folder."), 0);
        format!("\n{assumption}\n{}{advice}\n", self.label_rows(rows))
    }
}
