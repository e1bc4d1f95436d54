//! The lines that hold past calls: those of the file that the user named, or else of the history.

use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::base::model::text::count;
use crate::base::model::{Environment, ErrorCode, Project};
use crate::command::shared::output;
use crate::run::history::{History, Lines, LoggedCall};
use crate::run::load::Location;

/// A file of another kind would otherwise give a warning for each of its lines.
const MOST_WARNINGS: usize = 10;

pub struct PastLines {
    /// The first is being read.
    files: VecDeque<Lines>,
    /// The project whose calls are wanted. `None` lets every call through.
    root: Option<PathBuf>,
    /// For each folder below the root that was asked about, whether it is in the same repository.
    known_folders: HashMap<PathBuf, bool>,
    skipped: usize,
}

impl PastLines {
    pub fn open(file: Option<&Path>, environment: &Environment, project: &Project) -> anyhow::Result<Self> {
        let files = match file {
            Some(path) => {
                vec![Lines::open(path).with_context(|| cannot_read(path))?]
            }
            None => {
                let no_home = || ErrorCode::Io.because("there is no home folder, so there is no history");
                let history = History::of(environment).ok_or_else(no_home)?;
                history.open().with_context(|| cannot_read(&history.folder))?
            }
        };
        // The history holds every project's calls. A file that the user named is read whole.
        let root = if file.is_none() { Some(project.root.clone()) } else { None };
        Ok(Self { files: files.into(), root, known_folders: HashMap::new(), skipped: 0 })
    }

    /// After the last line, it tells the user how many were skipped without a warning.
    pub fn next_line(&mut self) -> anyhow::Result<Option<String>> {
        while let Some(file) = self.files.front_mut() {
            if let Some(line) = file.next_line().with_context(|| cannot_read(&file.path))? {
                return Ok(Some(line));
            }
            self.files.pop_front();
        }
        if self.skipped > MOST_WARNINGS {
            output::warn(&format!("skipped {}", count(self.skipped - MOST_WARNINGS, "more line")));
        }
        Ok(None)
    }

    /// Tells the user why the line that was read last cannot be used.
    pub fn skip(&mut self, why: &str) {
        self.skipped += 1;
        if self.skipped <= MOST_WARNINGS {
            let Lines { number, path, .. } = &self.files[0];
            output::warn(&format!("skipped line {number} of {}: {why}", path.display()));
        }
    }

    /// An agent that starts in a package's folder may name that folder as its project.
    pub fn is_of_project(&mut self, call: &LoggedCall) -> bool {
        let Some(root) = &self.root else { return true };
        let Some(folder) = call.project.as_ref().filter(|folder| folder.starts_with(root)) else { return false };
        let is_in_same_repository = || Location::root_above(folder) == *root;
        folder == root || *self.known_folders.entry(folder.clone()).or_insert_with(is_in_same_repository)
    }
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}
