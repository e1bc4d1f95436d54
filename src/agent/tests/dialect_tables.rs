//! The tables of `docs/agents.md`, made from the dialects' values. `make generate` rewrites them.

use crate::agent::DIALECTS;
use crate::base::model::{Event, Platform};
use crate::contract::{Dialect, Effect, EventSpec, Field, Schedule};
use crate::generated::assert_tables_are_current;
use crate::process::Language;
use crate::tool::Kind;

/// Patterns that tell the grammars apart. Each is meant to match the name `mcp__db__query`.
const MATCHERS: [&str; 6] = ["x|mcp__db__query", "x,mcp__db__query", "mcp__db", "^mcp__.*", "*query", "^(?!x).*"];

/// Where the facts about an agent come from.
fn evidence(dialect: &Dialect) -> &'static str {
    match dialect.name {
        "claude" => "Client 2.1.358",
        "codex" => "Client 0.177.3",
        "gemini" => "Client 0.72.0",
        "copilot" => "Client 1.0.102",
        "qwen" => "Client 0.24.4",
        "claurst" | "jcode" | "agents" | "jan" => "Source; **never run**",
        "cursor" => "Documentation and its SDK; **never run**",
        "antigravity" => "Documentation; **never run**",
        name => panic!("say here where the facts about {name} come from"),
    }
}

/// A table with a row for each dialect.
fn table(headings: &[impl AsRef<str>], cells: impl Fn(&Dialect) -> Vec<String>) -> String {
    let headings: Vec<&str> = headings.iter().map(AsRef::as_ref).collect();
    let mut text = format!("| Dialect | {} |\n|{}\n", headings.join(" | "), "---|".repeat(headings.len() + 1));
    for dialect in DIALECTS {
        text += &format!("| `{}` | {} |\n", dialect.name, cells(dialect).join(" | "));
    }
    text
}

fn yes_or_dash(holds: bool) -> String {
    if holds { "yes" } else { "–" }.to_owned()
}

fn code_list<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut quoted: Vec<String> = names.into_iter().map(|name| format!("`{name}`")).collect();
    quoted.dedup();
    if quoted.is_empty() { "–".to_owned() } else { quoted.join(", ") }
}

fn overview(dialect: &Dialect) -> Vec<String> {
    vec![dialect.title.to_owned(), yes_or_dash(dialect.by_default), evidence(dialect).to_owned()]
}

fn running(dialect: &Dialect) -> Vec<String> {
    let Schedule { parallel, stops_at_deny, passes_rewrites_on, merges_duplicates_by, .. } = dialect.schedule;
    let order = if !parallel {
        "Serial"
    } else if dialect.schema.has(Field::Sequential) {
        "Parallel, unless `sequential`"
    } else {
        "Parallel"
    };
    let timeouts = &dialect.schema.timeouts;
    let unit = if timeouts.units_per_second == 1.0 { "s" } else { "ms" };
    let kibibytes = dialect.streams.cap >> 10;
    vec![
        order.to_owned(),
        yes_or_dash(stops_at_deny),
        yes_or_dash(passes_rewrites_on),
        yes_or_dash(merges_duplicates_by.is_some()),
        format!("{} {unit}", timeouts.default * timeouts.units_per_second),
        if kibibytes < 1024 { format!("{kibibytes} KiB") } else { format!("{} MiB", kibibytes >> 10) },
    ]
}

fn handlers(dialect: &Dialect) -> Vec<String> {
    let runs = |kind: &&str| dialect.has_rules_for(kind);
    let (run, skipped): (Vec<&str>, Vec<&str>) = dialect.schema.other_handlers.iter().copied().partition(runs);
    vec![code_list(["command"].into_iter().chain(run)), code_list(skipped)]
}

fn events(dialect: &Dialect) -> Vec<String> {
    let names =
        |is_listed: fn(&&EventSpec) -> bool| code_list(dialect.events.iter().filter(is_listed).map(|spec| spec.name));
    vec![
        names(|spec| spec.can_block()),
        names(|spec| spec.effect == Effect::Feedback),
        names(|spec| spec.effect == Effect::Nothing),
    ]
}

fn matchers(dialect: &Dialect) -> Vec<String> {
    let event = dialect.spec_for(Event::PRE_TOOL_USE).unwrap();
    MATCHERS.map(|text| yes_or_dash((dialect.matcher)(text, event).test("mcp__db__query") == Ok(true))).into()
}

fn tools(dialect: &Dialect) -> Vec<String> {
    let names = |kind| code_list(dialect.tools.tools.iter().filter(|tool| tool.kind == kind).map(|tool| tool.name));
    [Kind::Shell, Kind::Read, Kind::Write, Kind::Edit, Kind::Patch].map(names).into()
}

fn windows(dialect: &Dialect) -> Vec<String> {
    let shell = match dialect.windows.language {
        Language::PowerShell => "PowerShell".to_owned(),
        _ => code_list(dialect.windows.programs.iter().copied()),
    };
    let keys = code_list((dialect.schema.command_keys)(Platform::Windows).iter().copied());
    vec![shell, keys, if dialect.windows.keeps_exit_code() { "yes" } else { "**no**" }.to_owned()]
}

#[test]
#[cfg_attr(windows, ignore = "needs the checkout's own line endings")]
fn the_generated_tables_of_dialects_are_current() {
    let running_headings =
        ["Order", "Stops at a deny", "Rewrites chain", "Repeats run once", "Timeout", "Cap on a stream"];
    let tables = [
        ("overview", table(&["Agent", "On by default", "Facts from"], overview)),
        ("running", table(&running_headings, running)),
        ("handlers", table(&["Runs", "Skips, with a notice"], handlers)),
        ("events", table(&["A hook can block", "A block is feedback", "Cannot be blocked"], events)),
        ("matchers", table(&MATCHERS.map(|text| format!("`{}`", text.replace('|', "\\|"))), matchers)),
        ("tools", table(&["Shell", "Read", "Write", "Edit", "Patch"], tools)),
        ("windows", table(&["Shell", "Command, from the first of", "A program's exit 2 survives"], windows)),
    ];
    assert_tables_are_current("docs/agents.md", &tables);
}
