//! The files that a policy's `covers` names.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;

use crate::base::files::canonicalize;
use crate::base::model::{Error, ErrorCode};

/// As many as an approval covers of the files that a script loads.
const MOST_FILES: usize = 500;
/// Every call of an approved hook repeats the search, so it ends after this many names.
const MOST_NAMES: usize = 100_000;

/// The files that match a glob, and whose real path is in the project. A folder stands for the files below it.
pub fn covered_files(globs: &[String], root: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    let mut names = 0;
    for glob in globs {
        let glob = glob.trim_start_matches("./").trim_end_matches('/');
        let Ok(matcher) = GlobBuilder::new(glob).literal_separator(true).build() else { continue };
        let matcher = matcher.compile_matcher();
        let fixed: PathBuf = glob.split('/').take_while(|name| !name.contains(['*', '?', '[', '{'])).collect();
        let mut walk = ignore::WalkBuilder::new(root.join(&fixed));
        walk.standard_filters(false).filter_entry(|entry| entry.file_name() != ".git");
        if !glob.contains("**") && fixed != Path::new(glob) {
            walk.max_depth(Some(glob.split('/').count() - fixed.iter().count()));
        }
        for path in walk.build().flatten().map(ignore::DirEntry::into_path) {
            names += 1;
            let is_named = fixed == Path::new(glob) || path.strip_prefix(root).is_ok_and(|own| matcher.is_match(own));
            if is_named && canonicalize(&path).is_ok_and(|real| real.starts_with(root) && real.is_file()) {
                files.push(path);
            }
            if files.len() > MOST_FILES || names > MOST_NAMES {
                let message = format!("`covers` reaches over {MOST_FILES} files, or searches over {MOST_NAMES}");
                return Err(ErrorCode::Config.because(format!("{message}; narrow \"{glob}\"")));
            }
        }
    }
    files.sort();
    files.dedup();
    Ok(files)
}
