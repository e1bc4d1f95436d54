//! Finds every folder of a project that has an agent's files, for commands that look at all of it.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::FileType;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use ignore::Match;
use ignore::gitignore::Gitignore;

use crate::agent;
use crate::base::git::GitCheckout;
use crate::base::model::{Error, ErrorCode, Project};

const NEVER_ENTERED: [&str; 2] = [".git", "node_modules"];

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

/// Globs for the parts of a project to leave out. They are relative to its root.
#[derive(Default)]
pub struct Excludes {
    root: PathBuf,
    globs: GlobSet,
}

impl Excludes {
    pub fn new(root: &Path, patterns: &[String]) -> Result<Self, Error> {
        let invalid = |error| ErrorCode::Config.because(format!("cannot use --exclude: {error}"));
        let mut set = GlobSetBuilder::new();
        for pattern in patterns {
            // Leaving out a folder leaves out all that is in it, and spares the walk.
            let named = pattern.strip_suffix("/**").unwrap_or(pattern).trim_end_matches('/');
            // As in `.gitignore`, a bare name counts at any depth.
            let is_bare_name = !pattern.trim_end_matches('/').contains('/');
            let prefix = if is_bare_name { "**/" } else { "" };
            let glob = format!("{prefix}{}", named.trim_start_matches("./").trim_start_matches('/'));
            set.add(GlobBuilder::new(&glob).literal_separator(true).build().map_err(invalid)?);
        }
        Ok(Self { root: root.to_owned(), globs: set.build().map_err(invalid)? })
    }

    /// Whether a glob names this path, or a folder of the project that holds it.
    pub fn covers(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.names(above))
    }

    fn names(&self, path: &Path) -> bool {
        if self.globs.is_empty() || path == self.root {
            return false;
        }
        path.strip_prefix(&self.root).is_ok_and(|inside| self.globs.is_match(inside))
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

/// What the walk needs of one folder's entries.
#[derive(Default)]
struct Contents {
    subfolders: Vec<PathBuf>,
    has_wanted: bool,
    has_git: bool,
    has_ignore_file: bool,
}

impl Walk<'_> {
    fn visit(&mut self, folder: &Path) {
        let contents = self.read(folder);
        if contents.has_git && folder != self.root && !is_submodule(folder) {
            return;
        }
        if contents.has_wanted {
            self.found.insert(folder.to_owned());
        }
        if contents.subfolders.is_empty() {
            return;
        }
        if contents.has_ignore_file {
            // git skips a line that it cannot read, and keeps the others.
            let (rules, _bad_lines) = Gitignore::new(folder.join(".gitignore"));
            self.ignore_files.push(rules);
        }
        for subfolder in &contents.subfolders {
            if !self.is_left_out(subfolder) {
                self.visit(subfolder);
            }
        }
        if contents.has_ignore_file {
            self.ignore_files.pop();
        }
    }

    fn read(&self, folder: &Path) -> Contents {
        let mut contents = Contents::default();
        let Ok(entries) = folder.read_dir() else { return contents };
        for entry in entries.flatten() {
            let name = entry.file_name();
            let kind = entry.file_type().ok();
            contents.has_git |= name == ".git";
            contents.has_ignore_file |= name == ".gitignore" && kind.as_ref().is_some_and(FileType::is_file);
            contents.has_wanted |= self.leads_to_wanted(folder, &name);
            if kind.as_ref().is_some_and(FileType::is_dir) && !NEVER_ENTERED.iter().any(|skipped| name == *skipped) {
                contents.subfolders.push(entry.path());
            }
        }
        contents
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
        if self.excluded.names(folder) {
            return true;
        }
        for rules in self.ignore_files.iter().rev() {
            match rules.matched(folder, true) {
                Match::Ignore(_) => return true,
                Match::Whitelist(_) => return false,
                Match::None => {}
            }
        }
        false
    }
}

fn is_submodule(folder: &Path) -> bool {
    GitCheckout::at(folder).is_some_and(|checkout| checkout.superproject().is_some())
}
