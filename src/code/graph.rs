//! Pieces of code, and the links between them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{ScriptFile, SourceText};
use crate::base::model::Span;
use crate::shell::{Flow, FlowStep, Variables};

#[derive(Default)]
pub struct HookCode {
    /// The hook's own command comes first, and each other unit after the one that leads to it.
    pub units: Vec<Unit>,
    /// In the order of their units.
    pub links: Vec<Link>,
}

/// A text as it is run from one place. A script that is started in two ways is two units.
#[derive(Default)]
pub struct Unit {
    pub source: Rc<SourceText>,
    /// `None` for the hook's command, and for code that is written inside other code.
    pub file: Option<Rc<ScriptFile>>,
    /// The program that runs it, without its folder.
    pub runner: String,
    /// The link that leads here.
    pub link: Option<usize>,
    /// The folder of the file that holds its text. For the hook's command, it is the hook's project folder.
    pub folder: PathBuf,
    /// It is a part of the hook's command, and of no script.
    pub is_in_config: bool,
    /// It is a command for PowerShell or cmd, which is read as POSIX shell only to find its scripts.
    pub is_foreign: bool,
    /// Empty for any language but shell.
    pub flow: Flow,
    pub(super) variables: Variables,
    /// Where Python looks for the modules that it imports.
    pub(super) module_folders: Vec<PathBuf>,
}

/// A place that runs or opens something. One whose path has several values gives a link for each.
#[derive(Clone, Default)]
pub struct Link {
    pub from: usize,
    pub at: Span,
    /// An index into that unit's flow.
    pub step: Option<usize>,
    pub kind: LinkKind,
    pub target: LinkTarget,
    /// The path as it is given.
    pub written: String,
    /// The program that is told to run the target. It is empty where the target is run as a program.
    pub runner: String,
    /// The start of the path is not known, and the target is the nearest file that has its end.
    pub is_guess: bool,
    /// The code cannot do without it: it is on every path, and nothing handles its failure.
    pub is_needed: bool,
    /// The target's code, if that was read.
    pub unit: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LinkKind {
    #[default]
    Starts,
    /// With `.` or `source`.
    Sources,
    Imports,
    /// The program of `.venv/bin/python guard.py`.
    Interprets,
    Reads,
    Writes,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum LinkTarget {
    File(PathBuf),
    Missing(PathBuf),
    /// Code that is written right there, as after `-c`.
    Inline,
    /// A package that is installed, and is not known to leave the hook's streams alone.
    Package,
    /// It is known only when the hook runs.
    #[default]
    Unknown,
}

impl HookCode {
    pub fn step(&self, link: &Link) -> Option<&FlowStep> {
        Some(&self.units[link.from].flow.steps[link.step?])
    }

    /// The script files that were read, some of them more than once.
    pub fn files(&self) -> impl Iterator<Item = &ScriptFile> {
        self.units.iter().filter_map(|unit| unit.file.as_deref())
    }

    pub fn written_files(&self) -> HashSet<&Path> {
        self.links.iter().filter(|link| link.kind == LinkKind::Writes).filter_map(Link::path).collect()
    }

    /// The links from one place in a text, in groups.
    pub fn places(&self) -> impl Iterator<Item = &[Link]> {
        self.links.chunk_by(|one, other| (one.from, &one.at, one.kind) == (other.from, &other.at, other.kind))
    }
}

impl Link {
    /// The file that it names, whether or not that is there.
    pub fn path(&self) -> Option<&Path> {
        match &self.target {
            LinkTarget::File(path) | LinkTarget::Missing(path) => Some(path),
            _ => None,
        }
    }

    pub fn runs_code(&self) -> bool {
        matches!(self.kind, LinkKind::Starts | LinkKind::Sources | LinkKind::Imports)
    }
}
