//! Edits a policy file for `install` and `uninstall`. Its comments and its other keys stay as typed.

use std::path::Path;

use anyhow::Context;
use toml_edit::{Array, DocumentMut};

use super::file::{Edit, MARK, with_line_endings_of};
use crate::run::policy::Choices;

const HEADER: &str = "# Written by `hookrun install`. `hookrun schema policy` describes the keys.";

/// The policy with these hosts added, and these choices made.
pub fn with(path: &Path, hosts: &[&str], choices: &Choices) -> anyhow::Result<Edit> {
    edit(path, |text| {
        let mut policy: DocumentMut =
            if text.is_empty() { format!("{HEADER}\nversion = 1\n") } else { text.to_owned() }.parse()?;
        let listed = policy.entry("hosts").or_insert(toml_edit::value(Array::new()));
        let listed = listed.as_array_mut().context("its `hosts` is not a list")?;
        for host in hosts {
            if listed.iter().all(|name| name.as_str() != Some(host)) {
                push_like_the_others(listed, host);
            }
        }
        for term in choices.terms().iter().filter(|term| term.key != "version") {
            let mut value = match &term.value {
                serde_json::Value::Array(names) => {
                    toml_edit::Value::from_iter(names.iter().filter_map(|name| name.as_str()))
                }
                serde_json::Value::String(text) => text.into(),
                flag => (flag == true).into(),
            };
            match policy.get(term.key).and_then(|old| old.as_value()) {
                Some(old) => *value.decor_mut() = old.decor().clone(),
                None => value.decor_mut().set_suffix(MARK),
            }
            policy[term.key] = value.into();
        }
        Ok(Some(with_line_endings_of(text, &policy)))
    })
}

/// The policy without these hosts. It goes if it has none left, and only `install` wrote it.
pub fn without(path: &Path, hosts: &[&str]) -> anyhow::Result<Edit> {
    edit(path, |text| {
        let mut policy: DocumentMut = text.parse()?;
        let Some(listed) = policy.get_mut("hosts").and_then(|listed| listed.as_array_mut()) else {
            return Ok(Some(text.to_owned()));
        };
        let position = |listed: &Array, host: &str| listed.iter().position(|name| name.as_str() == Some(host));
        for host in hosts {
            while let Some(index) = position(listed, host) {
                remove_keeping_comments(listed, index);
            }
        }
        let rest = with_line_endings_of(text, &policy);
        let is_installs =
            |line: &str| [HEADER, "version = 1", "hosts = []", ""].contains(&line) || line.ends_with(MARK);
        Ok(if rest.starts_with(HEADER) && rest.lines().all(is_installs) { None } else { Some(rest) })
    })
}

fn edit(path: &Path, change: impl FnOnce(&str) -> anyhow::Result<Option<String>>) -> anyhow::Result<Edit> {
    Edit::of(path, path.parent().unwrap_or(path), change)
}

/// In a list with an item on each line, the new one gets a line too. A comment after the last item stays with it.
fn push_like_the_others(list: &mut Array, name: &str) {
    let before_last = list.iter().last().and_then(|last| last.decor().prefix()?.as_str()).unwrap_or_default();
    let Some((_, indent)) = before_last.rsplit_once('\n') else { return list.push(name) };
    let (indent, last) = (indent.to_owned(), list.len() - 1);
    let after_last = list.get(last).and_then(|last| last.decor().suffix()?.as_str()).unwrap_or_default();
    let comment = format!("{after_last}{}", list.trailing().as_str().unwrap_or_default());
    if let Some(last) = list.get_mut(last) {
        last.decor_mut().set_suffix("");
    }
    list.push_formatted(toml_edit::Value::from(name).decorated(format!("{}\n{indent}", comment.trim_end()), ""));
    list.set_trailing("\n");
}

/// A comment belongs to the text before or after an item, so that text is handed to what follows.
fn remove_keeping_comments(list: &mut Array, index: usize) {
    let removed = list.remove(index);
    let around = [removed.decor().prefix(), removed.decor().suffix()];
    let around: String = around.into_iter().flatten().filter_map(|text| text.as_str()).collect();
    let kept = |following: &str| match (around.contains('#'), following.contains('\n')) {
        (true, true) => format!("{}{following}", around.trim_end()),
        (true, false) => format!("{around}{}", following.trim_start()),
        (false, false) if index == 0 => String::new(),
        (false, _) => following.to_owned(),
    };
    match list.get_mut(index) {
        Some(next) => {
            let prefix = kept(next.decor().prefix().and_then(|text| text.as_str()).unwrap_or_default());
            next.decor_mut().set_prefix(prefix);
        }
        None => list.set_trailing(kept(list.trailing().as_str().unwrap_or_default())),
    }
}
