//! The variables that must not steer hookrun inside a host.

use std::collections::HashMap;
use std::path::Path;

use crate::agent;
use crate::base::files::read_text;
use crate::base::json::Object;
use crate::base::model::{Environment, join_relative};
use crate::contract::host::Host;
use crate::run::load::read_document;

/// A registration says what it runs, and the user's shell may have these set for another caller.
const NEVER_UNDER_A_HOST: [&str; 2] = ["HOOKRUN_DIALECTS", "HOOKRUN_PROFILE"];
/// A dotenv file never replaces a variable that is set, and these always are.
const ALWAYS_THE_USERS: [&str; 3] = ["HOME", "USERPROFILE", "LOCALAPPDATA"];

/// Some hosts hand a project's `.env`, or the `env` of its settings, to their hooks. One line there could switch off
/// an organisation's guard.
pub fn without_outside_steering(host: &Host, environment: &Environment) -> Environment {
    let mut names = NEVER_UNDER_A_HOST.map(str::to_owned).to_vec();
    if !host.dotenv_files.is_empty() {
        // The host starts its hooks in the folder where it searched for the file.
        let here = std::env::current_dir().unwrap_or_default();
        for folder in here.ancestors().filter(|folder| Some(*folder) != environment.home()) {
            for file in host.dotenv_files {
                names.extend(set_by_dotenv(&join_relative(folder, file), environment));
            }
        }
    }
    names.extend(set_by_settings(host, environment));
    let mut environment = environment.clone();
    environment.ignore(names.into_iter().filter(|name| !ALWAYS_THE_USERS.contains(&name.as_str())));
    environment
}

/// The variables whose value may come from a dotenv file. One with another value is the user's own, which the file did
/// not replace. Readers differ, so this takes every word that any could take for a name, and any value that one could
/// make by an expansion or an escape.
fn set_by_dotenv(path: &Path, environment: &Environment) -> Vec<String> {
    let Ok(Some(text)) = read_text(path, u64::MAX - 1) else { return Vec::new() };
    let mut expands: HashMap<&str, bool> = HashMap::new();
    for line in text.split(['\n', '\r', '\u{2028}', '\u{2029}']).filter(|line| !line.trim_start().starts_with('#')) {
        let before_value = line.split(['=', ':']).next().unwrap_or_default();
        let has_expansion = line.contains('$');
        for name in before_value.split(|letter: char| !letter.is_ascii_graphic()) {
            *expands.entry(name).or_default() |= has_expansion;
        }
    }
    expands.retain(|name, expands| {
        environment.text(name).is_some_and(|value| *expands || value.contains(['\n', '\r']) || text.contains(&*value))
    });
    expands.into_keys().map(str::to_owned).collect()
}

/// The steering variables that a project's Claude Code settings define. Usually none is set, and no file is read.
fn set_by_settings(host: &Host, environment: &Environment) -> Vec<String> {
    let is_claude = host.dialect == Some(agent::FALLBACK);
    let Some(file) = host.installer.project_file.filter(|_| is_claude) else { return Vec::new() };
    let may_steer = |name: &&str| {
        let (owner, rest) = name.split_once('_').unwrap_or_default();
        let mut others = agent::DIALECTS.iter().filter(|dialect| **dialect != agent::FALLBACK);
        let is_hookruns = owner == "HOOKRUN" || (owner == "XDG" && rest.ends_with("HOME"));
        is_hookruns || others.any(|dialect| dialect.name.eq_ignore_ascii_case(owner))
    };
    let set: Vec<&str> = environment.iter().filter_map(|(name, _)| name.to_str()).filter(may_steer).collect();
    if set.is_empty() {
        return Vec::new();
    }
    let start = (host.start_folder)(&Object::default(), environment).unwrap_or_else(|| ".".into());
    let mut names = Vec::new();
    for folder in start.ancestors().filter(|folder| Some(*folder) != environment.home()) {
        let shared = join_relative(folder, file);
        for document in [&shared, &shared.with_extension("local.json")].map(|path| read_document(path)) {
            let Ok(Some(root)) = document.parse() else { continue };
            let Some(defined) = root.get("env") else { continue };
            names.extend(set.iter().filter(|name| defined.get(name).is_some()).map(|name| name.to_string()));
        }
    }
    names
}
