//! The variables that must not steer hookrun inside a host.

use std::path::Path;

use crate::base::files::read_text;
use crate::base::model::{Environment, join_relative};
use crate::contract::host::Host;

/// A registration says what it runs, and the user's shell may have these set for another caller.
const NEVER_UNDER_A_HOST: [&str; 2] = ["HOOKRUN_DIALECTS", "HOOKRUN_PROFILE"];
/// A dotenv file never replaces a variable that is set, and these always are.
const ALWAYS_THE_USERS: [&str; 3] = ["HOME", "USERPROFILE", "LOCALAPPDATA"];

/// Some hosts hand a project's `.env` to their hooks, where one line could switch off an organisation's guard.
pub fn without_outside_steering(host: &Host, environment: &Environment) -> Environment {
    let mut names = NEVER_UNDER_A_HOST.map(str::to_owned).to_vec();
    if !host.dotenv_files.is_empty() {
        // The host starts its hooks in the folder where it searched for the file.
        let here = std::env::current_dir().unwrap_or_default();
        for folder in here.ancestors().filter(|folder| Some(*folder) != environment.home()) {
            for file in host.dotenv_files {
                names.extend(names_defined_in(&join_relative(folder, file)));
            }
        }
    }
    let mut environment = environment.clone();
    environment.ignore(names.into_iter().filter(|name| !ALWAYS_THE_USERS.contains(&name.as_str())));
    environment
}

/// Dotenv readers differ, so this takes every word that any of them could take for a name.
fn names_defined_in(path: &Path) -> Vec<String> {
    let Ok(Some(text)) = read_text(path, u64::MAX - 1) else { return Vec::new() };
    let mut names = Vec::new();
    for line in text.split(['\n', '\r', '\u{2028}', '\u{2029}']).filter(|line| !line.trim_start().starts_with('#')) {
        let before_value = line.split(['=', ':']).next().unwrap_or_default();
        names.extend(before_value.split(|letter: char| !letter.is_ascii_graphic()).map(str::to_owned));
    }
    names
}
