//! The tables of `docs/agents.md`, made from the hosts' values. `make generate` rewrites them.

use crate::agent::HOSTS;
use crate::base::model::{Environment, Event};
use crate::contract::ProjectFiles;
use crate::contract::host::{Ability, Host, Registered};
use crate::generated::assert_tables_are_current;

/// Where an answer can be given, in the words of the table.
const OCCASIONS: [(Event, &str); 6] = [
    (Event::SESSION_START, "start"),
    (Event::USER_PROMPT_SUBMIT, "prompt"),
    (Event::PRE_TOOL_USE, "before"),
    (Event::PERMISSION_REQUEST, "request"),
    (Event::POST_TOOL_USE, "after"),
    (Event::STOP, "stop"),
];

const ABILITIES: [(Ability, &str); 8] = [
    (Ability::Block, "Block"),
    (Ability::Ask, "Ask"),
    (Ability::Allow, "Allow"),
    (Ability::Rewrite, "Rewrite"),
    (Ability::Context, "Context"),
    (Ability::Feedback, "Feedback"),
    (Ability::ReplaceResult, "New result"),
    (Ability::Halt, "Halt"),
];

/// A table with a row for each host.
fn table(headings: &[&str], cells: impl Fn(&Host) -> Vec<String>) -> String {
    let mut text = format!("| Host | {} |\n|{}\n", headings.join(" | "), "---|".repeat(headings.len() + 1));
    for host in HOSTS {
        text += &format!("| {} | {} |\n", host.title, cells(host).join(" | "));
    }
    text
}

fn files(host: &Host) -> Vec<String> {
    let installer = &host.installer;
    let environment: Environment = [(Environment::HOME_VARIABLE, "~")].into_iter().collect();
    let user_folder = (installer.user_folder)(&environment).unwrap().to_string_lossy().replace('\\', "/");
    let is_read_from_below = matches!(installer.project_files, ProjectFiles::Root | ProjectFiles::RootToStart);
    let (project_file, from_below) = match installer.project_file {
        Some(file) => (format!("`{file}`"), if is_read_from_below { "yes" } else { "no" }),
        None => ("–".to_owned(), "–"),
    };
    let user_file = format!("`{user_folder}/{}`", installer.user_file);
    vec![format!("`{}`", host.name), project_file, from_below.to_owned(), user_file]
}

fn occasions_for(host: &Host, ability: Ability) -> String {
    let mut occasions = Vec::new();
    for (event, word) in OCCASIONS {
        let listed = host.event_for(event);
        if listed.registered != Registered::Never && listed.can(ability) {
            occasions.push(word);
        }
    }
    if occasions.is_empty() { "–".to_owned() } else { occasions.join(", ") }
}

fn events(host: &Host) -> Vec<String> {
    let mut names = Vec::new();
    for event in host.events {
        match event.registered {
            Registered::Always => names.push(format!("`{}`", event.name)),
            Registered::WhenNeeded => names.push(format!("`{}`\\*", event.name)),
            Registered::Never => {}
        }
    }
    vec![names.join(", ")]
}

#[test]
#[cfg_attr(windows, ignore = "needs the checkout's own line endings")]
fn the_generated_tables_of_hosts_are_current() {
    let headings = ["Name", "Project's file", "Read from a subfolder", "With `--user`"];
    let abilities = |host: &Host| ABILITIES.iter().map(|(ability, _)| occasions_for(host, *ability)).collect();
    let tables = [
        ("files", table(&headings, files)),
        ("abilities", table(&ABILITIES.map(|(_, heading)| heading), abilities)),
        ("host events", table(&["Events"], events)),
    ];
    assert_tables_are_current("docs/agents.md", &tables);
}
