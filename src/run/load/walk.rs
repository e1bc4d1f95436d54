//! Finds every folder of a project that has an agent's files, for commands that look at all of it.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::agent;
use crate::base::git::GitCheckout;
use crate::base::model::{Error, ErrorCode, Project};

const NEVER_ENTERED: [&str; 3] = [".git", ".jj", "node_modules"];

/// `project` with all its folders that have an agent's folder in them, or one of the relative paths in `also`.
///
/// It leaves out `node_modules`, the folders that a `.gitignore` or one of the `excluded` globs names, and other
/// repositories, unless they are submodules. It follows no links.
pub fn whole_project(project: &Project, excluded: &Excludes, also: &[&str]) -> Project {
    let agent_folders = agent::DIALECTS.iter().flat_map(|dialect| dialect.folders).filter(|name| name.starts_with('.'));
    let mut walk = Walk {
        root: &project.root,
        excluded,
        wanted: agent_folders.chain(also).map(Path::new).collect(),
        ignore_files: Vec::new(),
        found: project.folders.iter().cloned().collect(),
    };
    walk.visit(&project.root);
    Project { folders: walk.found.into_iter().collect(), ..project.clone() }
}

/// Globs for the parts of a project to leave out. They are read as the lines of a `.gitignore` at its root.
pub struct Excludes(Gitignore);

impl Default for Excludes {
    fn default() -> Self {
        Self(Gitignore::empty())
    }
}

impl Excludes {
    pub fn new(root: &Path, patterns: &[String]) -> Result<Self, Error> {
        let invalid = |error| ErrorCode::Config.because(format!("cannot use --exclude: {error}"));
        let mut lines = GitignoreBuilder::new(root);
        lines.allow_unclosed_class(false);
        for pattern in patterns {
            let line = pattern.strip_prefix("./").map_or(pattern.clone(), |inside| format!("/{inside}"));
            lines.add_line(None, &line).map_err(invalid)?;
        }
        lines.build().map(Self).map_err(invalid)
    }

    /// Whether a glob names this file, or a folder of the project that holds it.
    pub fn covers(&self, path: &Path) -> bool {
        path.starts_with(self.0.path()) && self.0.matched_path_or_any_parents(path, false).is_ignore()
    }
}

struct Walk<'a> {
    root: &'a Path,
    excluded: &'a Excludes,
    /// A folder is found if it has one of these.
    wanted: Vec<&'a Path>,
    /// Those of the folder that is being visited and of the ones above it, outermost first.
    ignore_files: Vec<Gitignore>,
    /// Sorted, which puts each folder after those above it.
    found: BTreeSet<PathBuf>,
}

impl Walk<'_> {
    fn visit(&mut self, folder: &Path) {
        let entries: Vec<DirEntry> = folder.read_dir().into_iter().flatten().flatten().collect();
        let named = |name: &str| entries.iter().find(|entry| entry.file_name() == name);
        if folder != self.root && named(".git").or(named(".jj")).is_some() && !is_submodule(folder) {
            return;
        }
        if entries.iter().any(|entry| self.leads_to_wanted(folder, &entry.file_name())) {
            self.found.insert(folder.to_owned());
        }
        let outer_count = self.ignore_files.len();
        if let Some(file) = named(".gitignore").filter(|file| file.file_type().is_ok_and(|kind| kind.is_file())) {
            // git skips a line that it cannot read, and keeps the others.
            self.ignore_files.push(Gitignore::new(file.path()).0);
        }
        for subfolder in entries.iter().filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())) {
            if !self.is_left_out(&subfolder.path()) {
                self.visit(&subfolder.path());
            }
        }
        self.ignore_files.truncate(outer_count);
    }

    fn leads_to_wanted(&self, folder: &Path, name: &OsStr) -> bool {
        self.wanted.iter().any(|wanted| {
            // Comparing bytes first keeps this cheap for the many names that lead nowhere.
            wanted.as_os_str().as_encoded_bytes().starts_with(name.as_encoded_bytes())
                && wanted.starts_with(name)
                && folder.join(wanted).symlink_metadata().is_ok()
        })
    }

    fn is_left_out(&self, folder: &Path) -> bool {
        let nearest_first = [&self.excluded.0].into_iter().chain(self.ignore_files.iter().rev());
        let mut verdicts = nearest_first.map(|rules| rules.matched(folder, true)).filter(|found| !found.is_none());
        NEVER_ENTERED.iter().any(|name| folder.ends_with(name))
            || verdicts.next().is_some_and(|found| found.is_ignore())
    }
}

fn is_submodule(folder: &Path) -> bool {
    GitCheckout::at(folder).is_some_and(|checkout| checkout.superproject().is_some())
}
