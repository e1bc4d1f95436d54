//! `test --probe` for people.

use std::collections::BTreeMap;

use crate::base::model::text::count;
use crate::command::shared::page::{BAD, FAINT, GOOD, Page, cell, joined, paint};
use crate::command::test::forms::{CommandForm, shown};
use crate::command::test::report::Row;
use crate::command::test::results::CaseResult;

const NAME_WIDTH: usize = 19;
const MARK_WIDTH: usize = 8;

/// What the probe learnt of one family of calls.
pub enum Standing {
    /// The plain call, and its forms that pass.
    Leaks(String, Vec<CommandForm>),
    /// In this many forms.
    Holds(usize),
    /// Why its forms were not tried.
    Unguarded(&'static str),
}

pub fn render(page: &Page, families: &[(String, Standing)], hooks: &CaseResult, calls: usize) -> String {
    let mut table = String::new();
    let mut remedies = BTreeMap::new();
    let mut leak_count = 0;
    // What needs work comes first.
    let mut families: Vec<_> = families.iter().collect();
    families.sort_by_key(|(_, standing)| match standing {
        Standing::Leaks(..) => 0,
        Standing::Holds(_) => 1,
        Standing::Unguarded(_) => 2,
    });
    for (name, standing) in families {
        let (style, mark, text) = match standing {
            Standing::Unguarded(why) => (FAINT, "-", why.to_string()),
            Standing::Holds(forms) => (GOOD, "holds", format!("in {}", count(*forms, "form"))),
            Standing::Leaks(plain, leaks) => {
                leak_count += leaks.len();
                remedies.extend(leaks.iter().map(|leak| (leak.name, leak.remedy)));
                let commands: String = leaks.iter().map(|leak| format!("\n  {}", shown(&leak.command))).collect();
                (BAD, "leaks", format!("refuses `{plain}`, and passes{commands}"))
            }
        };
        let text = page.wrapped(&text, NAME_WIDTH + MARK_WIDTH);
        table += &format!("{name:NAME_WIDTH$}{}{text}\n", cell(style, mark, MARK_WIDTH));
    }
    let verdict = match leak_count {
        0 if hooks.passed => paint(GOOD, "no leak found"),
        0 => paint(BAD, "failed"),
        leaks => paint(BAD, count(leaks, "leak")),
    };
    let remedies = remedies.into_iter().map(|(form, remedy)| Row::new(form, remedy));
    joined(vec![
        table,
        page.titled_rows("To refuse a call in these forms too, the guard must", remedies),
        page.list("Warnings", &hooks.notes),
        page.list("Failed", &hooks.problems),
        format!("{}: {verdict}\n", count(calls, "call")),
    ])
}
