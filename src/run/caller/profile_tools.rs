//! Reads the tables under `tools` in a profile.

use crate::agent;
use crate::base::document::{Entry, Node};
use crate::base::json::Type;
use crate::contract::own_file::{KeyFault, check_keys, fault, flag, one_of, text, typed};
use crate::tool::{Form, Key, Kind, Tool, same_as, tool};

const JOB_KEYS: [&str; 5] = ["as", "keys", "paths_from", "each", "reads_files"];

/// A description for each job of the tool.
pub fn read(Entry { key: name, node: table, key_span }: &Entry) -> Result<Vec<Tool>, KeyFault> {
    if table.kind() != Type::Object {
        return Err(fault(&table.span, format!("a tool is a table: write [tools.{name}], and `as = \"…\"` below it")));
    }
    if name.matches('*').count() > 1 {
        return Err(fault(key_span, "a tool's name can have one `*`"));
    }
    check_keys(table, &[&JOB_KEYS[..], &["forms"]].concat())?;
    let Some(forms) = table.get("forms") else { return Ok(vec![read_job(leaked(name), table)?]) };
    if forms.items().is_empty() || table.entries().len() > 1 {
        return Err(fault(&forms.span, format!("give each job a [[tools.{name}.forms]], and put every key below one")));
    }
    let mut jobs = Vec::new();
    for form in forms.items() {
        check_keys(form, &[&JOB_KEYS[..], &["when"]].concat())?;
        jobs.push(read_job(leaked(name), form)?.when(read_when(form)?));
    }
    Ok(jobs)
}

fn read_when(form: &Node) -> Result<&'static [(&'static str, &'static str)], KeyFault> {
    let mut when = Vec::new();
    for Entry { key, node, .. } in typed(form, "when", Type::Object)?.map_or(&[][..], Node::entries) {
        let help = "a value of `when` is a string, a number, true or false. Put a key with a dot in quotes";
        when.push((leaked(key), leaked(&node.scalar_text().ok_or_else(|| fault(&node.span, help))?)));
    }
    Ok(when.leak())
}

fn read_job(name: &'static str, table: &Node) -> Result<Tool, KeyFault> {
    let Some(standard) = typed(table, "as", Type::String)? else {
        return match table.entries().iter().find(|entry| entry.key != "when") {
            Some(entry) => Err(fault(&entry.key_span, format!("`{}` does nothing without `as`", entry.key))),
            None => Ok(tool(Kind::Other, name, &[])),
        };
    };
    let standard_name = read_standard_name(standard, name)?;
    let keys = typed(table, "keys", Type::Object)?.map(|keys| read_keys(keys, standard_name)).transpose()?;
    let mut job = same_as(standard_name, name, keys.unwrap_or_default().leak());
    job.each = text(table, "each")?.map(leaked);
    if flag(table, "reads_files")? == Some(true) {
        job.form = Form::ReadsFiles;
    }
    if let Some(base) = typed(table, "paths_from", Type::String)? {
        one_of(base.as_str().unwrap_or_default(), &base.span, "a value of `paths_from`", &["project"])?;
        if standard_name == "apply_patch" && !job.keys.iter().any(|(key, _)| *key == Key::Named("file_path")) {
            return Err(fault(&base.span, "`paths_from` does not reach the paths inside a patch"));
        }
        job.paths_from_project = true;
    }
    Ok(job)
}

fn read_standard_name(node: &Node, own_name: &str) -> Result<&'static str, KeyFault> {
    let name = node.as_str().unwrap_or_default();
    if !name.starts_with("mcp__") {
        let more = ["MultiEdit", "Task", "apply_patch", "Delete", "Move"];
        one_of(name, &node.span, "a tool of Claude Code", &Vec::from_iter(agent::FALLBACK.tools.names().chain(more)))?;
    }
    if name.contains('*') && !own_name.contains('*') {
        return Err(fault(&node.span, "a `*` here stands for the `*` in the tool's name, which has none"));
    }
    Ok(leaked(name))
}

fn read_keys(table: &Node, standard_name: &str) -> Result<Vec<(Key, &'static str)>, KeyFault> {
    let mut keys = Vec::new();
    for Entry { key, key_span, .. } in table.entries() {
        let own = text(table, key)?.unwrap_or_default();
        if let Some(known) = keys_of(standard_name) {
            if !known.contains(&key.as_ref()) && known.contains(&own) {
                return Err(fault(key_span, format!("{standard_name}'s key comes first: write {own} = \"{key}\"")));
            }
            one_of(key, key_span, &format!("a key of {standard_name}"), &known)?;
        }
        if let Some((Key::Named(other), _)) = keys.iter().find(|(_, taken)| *taken == own) {
            return Err(fault(key_span, format!("`{own}` stands for both `{other}` and `{key}`; keep one")));
        }
        keys.push((Key::Named(leaked(key)), leaked(own)));
    }
    Ok(keys)
}

/// Claude Code's keys for a tool and those that hookrun adds, so that a misspelled one is found.
fn keys_of(name: &str) -> Option<Vec<&'static str>> {
    let (claudes_tool, more): (&str, &[&str]) = match name {
        "Bash" | "PowerShell" | "Monitor" => (name, &["cwd", "args", "argv"]),
        "Edit" | "MultiEdit" => ("Edit", &["edits"]),
        "Read" => (name, &["also_reads"]),
        "Task" => ("Agent", &[]),
        "apply_patch" => return Some(vec!["command", "file_path", "destination"]),
        "Delete" => return Some(vec!["file_path"]),
        "Move" => return Some(vec!["file_path", "destination"]),
        _ => (name, &[]),
    };
    Some([agent::standard_input_keys(claudes_tool)?, more].concat())
}

fn leaked(text: &str) -> &'static str {
    text.to_owned().leak()
}
