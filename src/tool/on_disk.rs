//! The files that a path with wildcards stands for.

use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use super::path_readings::MOST_SEARCHED;
use crate::matcher::{Glob, wildcard};

/// The entries of a folder whose names fit, in order.
pub fn matching_entries(folder: &Path, mut fits: impl FnMut(&str) -> bool) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let matching = entries.filter(|entry| fits(&entry.file_name().to_string_lossy()));
    let mut paths: Vec<PathBuf> = matching.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// What a shell makes of absolute patterns, where `**` is any folders. `None` when there is too much to search.
pub fn expansions(patterns: &[PathBuf]) -> Option<Vec<PathBuf>> {
    let (mut all, mut searched) = (Vec::new(), 0);
    for pattern in patterns {
        let mut paths = vec![PathBuf::new()];
        for name in pattern.iter().map(|name| name.to_string_lossy()) {
            let glob = name.contains(['*', '?', '[']).then(|| Glob::new(&name));
            for folder in std::mem::take(&mut paths) {
                // A name such as `[id]` may also mean itself.
                let literal = folder.join(&*name);
                if literal.symlink_metadata().is_ok() {
                    paths.push(literal);
                }
                searched += 1;
                if name == "**" {
                    let walk = WalkBuilder::new(&folder).standard_filters(false).hidden(true).build().flatten();
                    for entry in walk.take(MOST_SEARCHED + 1) {
                        searched += 1;
                        paths.push(entry.into_path());
                    }
                } else if let Some(glob) = &glob {
                    paths.extend(matching_entries(&folder, |entry| {
                        searched += 1;
                        let fits = glob.as_ref().map_or_else(|_| wildcard(&name, entry), |glob| glob.test(entry));
                        fits && entry.starts_with('.') == name.starts_with('.')
                    }));
                }
                if searched > MOST_SEARCHED {
                    return None;
                }
            }
        }
        all.extend(paths);
    }
    Some(all)
}
