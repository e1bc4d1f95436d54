//! What a host is like where its own file does not say otherwise.

use super::reply::{replacement_as_text, usual_answer};
use crate::contract::Dialect;
use crate::contract::host::{Host, HostEvent, Installer};
use crate::tool::Vocabulary;

pub const fn without_dialect(
    name: &'static str,
    title: &'static str,
    tools: &'static Vocabulary,
    events: &'static [HostEvent],
    installer: &'static Installer,
) -> Host {
    Host {
        name,
        title,
        dialect: None,
        borrows: None,
        tools,
        events,
        installer,
        other_files: &[],
        file_for: |usual, _| usual.to_owned(),
        obstacle: |_| None,
        quirks: &[],
        dotenv_files: &[],
        start_folder: |_, _| None,
        renamed_keys: &[],
        translate: |_| {},
        replacement: replacement_as_text,
        answer: usual_answer,
        withheld: |_, _| Vec::new(),
        unseen: &[],
        notes: &[],
    }
}

pub const fn with_dialect(
    dialect: &'static Dialect,
    events: &'static [HostEvent],
    installer: &'static Installer,
) -> Host {
    Host { dialect: Some(dialect), ..without_dialect(dialect.name, dialect.title, &dialect.tools, events, installer) }
}
