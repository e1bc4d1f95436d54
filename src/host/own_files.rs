//! Divides the hook files between a host, which runs some by itself, and hookrun, which runs the rest.
//!
//! The host's own dialect is not simply the host's. Started in a subfolder, Claude Code does not read the root's
//! settings, so those fall to hookrun.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::Host;
use crate::contract::{Dialect, ProjectFiles, Source};
use crate::load::{Config, LoadScope, Request};
use crate::model::{Error, Project, Scope};
use crate::process::FileId;
use crate::trust::GitCheckout;

/// Loads the request's files and the host's dialect, without the files that the host loads when started in `start`.
pub fn load_others<'a>(host: &Host, start: &Path, mut request: Request<'a>) -> Result<Config<'a>, Error> {
    let Some(dialect) = host.dialect else { return Config::load(request) };
    // The ordinary case costs nothing: at the root, the host reads all that hookrun could find of its dialect.
    let is_at_the_root = request.project.folders == [start];
    if is_at_the_root && request.named.is_empty() && request.profile_files.is_empty() {
        request.dialects.retain(|selected| *selected != dialect);
        return Config::load(request);
    }
    request.dialects.push(dialect);
    let mut config = Config::load(request.clone())?;
    let own = OwnFiles::find(dialect, start, &request, &config)?;
    config.leave_to_host(|source| own.contains(source));
    Ok(config)
}

/// Loads only the files that the host loads when started in `start`.
pub fn load_own<'a>(host: &Host, start: &Path, mut request: Request<'a>) -> Result<Config<'a>, Error> {
    let Some(dialect) = host.dialect else { return Config::load(Request { scope: LoadScope::Nothing, ..request }) };
    request.dialects = vec![dialect];
    let mut config = Config::load(request.clone())?;
    let own = OwnFiles::find(dialect, start, &request, &config)?;
    config.leave_to_host(|source| !own.contains(source));
    Ok(config)
}

/// The git root as a host sees it. Inside a submodule that is the submodule, where hookrun goes on to the superproject.
pub fn root_for_host(start: &Path) -> PathBuf {
    match GitCheckout::around(start) {
        Some(checkout) => checkout.top,
        None => start.to_owned(),
    }
}

struct OwnFiles {
    dialect: &'static Dialect,
    /// This covers the files that are absent, which have no identity.
    paths: HashSet<PathBuf>,
    identities: Vec<FileId>,
}

impl OwnFiles {
    /// `loaded` is what `request` gave.
    fn find(dialect: &'static Dialect, start: &Path, request: &Request, loaded: &Config) -> Result<Self, Error> {
        let mut own = Self { dialect, paths: HashSet::new(), identities: Vec::new() };
        if sources_of(dialect, loaded).next().is_none() {
            return Ok(own);
        }
        let discover = |project: Project| {
            Config::load(Request {
                dialects: vec![dialect],
                named: &[],
                trust_project: true,
                project,
                ..request.clone()
            })
        };
        let discovered = if request.named.is_empty() { None } else { Some(discover(request.project.clone())?) };

        let as_the_host_sees_it = Project::new(root_for_host(start), start.to_owned());
        let mut has_plugins = false;
        for source in sources_of(dialect, discovered.as_ref().unwrap_or(loaded)) {
            let is_above_its_root =
                source.scope == Scope::Project && !source.folder.starts_with(&as_the_host_sees_it.root);
            if source.scope == Scope::Plugin {
                has_plugins = true;
            } else if source.is_read_by_its_agent(start, &as_the_host_sees_it) && !is_above_its_root {
                own.add(source);
            }
        }

        // A plugin is the host's only if a file that the host reads switches it on.
        if has_plugins {
            let mut project = as_the_host_sees_it;
            project.folders.retain(|folder| reads_folder(dialect.project_files, folder, start));
            let narrowed = discover(project)?;
            for loaded in &narrowed.dialects {
                for file in loaded.files.iter().filter(|file| file.source.scope == Scope::Plugin && !file.is_off) {
                    own.add(&file.source);
                }
            }
        }
        Ok(own)
    }

    fn add(&mut self, source: &Source) {
        self.paths.insert(source.path.clone());
        self.identities.extend(FileId::of_path(&source.path));
    }

    fn contains(&self, source: &Source) -> bool {
        let is_the_same_file = || FileId::of_path(&source.path).is_some_and(|id| self.identities.contains(&id));
        source.dialect == self.dialect && (self.paths.contains(&source.path) || is_the_same_file())
    }
}

fn sources_of<'c>(dialect: &'static Dialect, config: &'c Config) -> impl Iterator<Item = &'c Source> {
    let loaded = config.dialects.iter().filter(move |loaded| loaded.dialect == dialect);
    loaded.flat_map(|loaded| &loaded.files).map(|file| file.source.as_ref())
}

/// Whether a host that is started in `start` reads the shared settings in `folder`, which is `start` or above it.
pub fn reads_folder(files: ProjectFiles, folder: &Path, start: &Path) -> bool {
    match files {
        ProjectFiles::StartFolder | ProjectFiles::StartFolderAndLocalAtRoot => folder == start,
        ProjectFiles::Root => folder == root_for_host(start),
        ProjectFiles::RootToStart => folder.starts_with(root_for_host(start)),
    }
}
