//! Gemini CLI corrects a path after its hooks have seen it. These are its corrections, read in its source.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use crate::agent::shared::paths::{percent_decoded, show_real_path};
use crate::contract::host::Incoming;

/// Gemini CLI searches the nearest 50 folders that are not ignored. This many, ignored or not, holds those.
const MOST_FOLDERS_SEARCHED: usize = 5_000;

pub fn show(incoming: &mut Incoming) -> Result<(), String> {
    let start = incoming.start;
    match incoming.tool_name().as_str() {
        "read_file" | "write_file" => show_real_path(incoming, "file_path", |path| Ok(corrected(path, start))),
        "grep_search" | "glob" | "list_directory" => {
            show_real_path(incoming, "dir_path", |path| Ok(corrected(path, start)))
        }
        "replace" => {
            let old_text = incoming.payload.object("tool_input").and_then(|input| input.text("old_string"));
            // With no old text it makes a new file, and does not search.
            let searches = old_text.as_deref() != Some("");
            let is_before = incoming.event.is_before_tool();
            show_real_path(incoming, "file_path", |path| {
                let path = corrected(path, start);
                if !searches {
                    return Ok(path);
                }
                match found_by_search(&path, start) {
                    Err(_) if !is_before => Ok(path),
                    found => found,
                }
            })
        }
        _ => Ok(()),
    }
}

/// Drops NUL characters and a leading `@`, and decodes `%XX`.
fn corrected(path: &str, start: &Path) -> String {
    let path = path.replace('\0', "");
    let path = without_at_sign(&path, start);
    percent_decoded(path).unwrap_or_else(|| path.to_owned())
}

/// The `@` stays if a file or a first folder really has that name, as `@types` may.
fn without_at_sign<'a>(path: &'a str, start: &Path) -> &'a str {
    let Some(after_sign) = path.strip_prefix('@') else { return path };
    let rest = after_sign.trim_start_matches(['/', '\\']);
    let first_name = path.split(['/', '\\']).next().unwrap_or(path);
    let is_real_name = start.join(path).exists() || (first_name != "@" && start.join(first_name).exists());
    if rest.is_empty() || is_real_name { path } else { rest }
}

/// `replace` takes a relative path that is not there as the end of some other file's path.
fn found_by_search(path: &str, start: &Path) -> Result<String, String> {
    if Path::new(path).is_absolute() || start.join(path).exists() {
        return Ok(path.to_owned());
    }
    let unknown =
        || format!("there is no '{path}' here, and Gemini CLI would edit some file of that name; give the full path");
    match files_ending_in(path, start).ok_or_else(unknown)?.as_slice() {
        [] => Ok(path.to_owned()),
        [only] => Ok(only.to_string_lossy().into_owned()),
        _ => Err(unknown()),
    }
}

/// `None` when there are too many folders to search.
fn files_ending_in(ending: &str, start: &Path) -> Option<Vec<PathBuf>> {
    let name = Path::new(ending).file_name().unwrap_or_default();
    let ending = ending.replace('\\', "/");
    let mut found = Vec::new();
    let mut folders = VecDeque::from([start.to_owned()]);
    for _ in 0..MOST_FOLDERS_SEARCHED {
        let Some(folder) = folders.pop_front() else { return Some(found) };
        let Ok(entries) = folder.read_dir() else { continue };
        for entry in entries.flatten() {
            let path = entry.path();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push_back(path);
            } else if entry.file_name() == name && path.to_string_lossy().replace('\\', "/").ends_with(&ending) {
                found.push(path);
            }
        }
    }
    None
}
