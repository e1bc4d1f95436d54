//! Divides the hook files between a host, which runs some by itself, and hookrun, which runs the rest.
//!
//! The host's own dialect is not simply the host's. Started in a subfolder, Claude Code does not read the root's
//! settings, so those fall to hookrun.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::agent;
use crate::base::document::{Document, Encoding, MAX_BYTES};
use crate::base::files::{FileId, read_regular};
use crate::base::git::{moved_to, root_for_host};
use crate::base::model::{Error, Event, Project, Scope, join_relative};
use crate::contract::host::{Host, Quirk};
use crate::contract::{ConfigFile, Dialect, ProjectFiles, ReadOptions, Source};
use crate::run::load::{Config, LoadScope, Request};
use crate::run::policy::PolicyOwner;
use crate::run::registered::Place;

/// Loads the request's files and the host's dialect, without the files that the host loads when started in `start`.
pub fn load_others<'a>(host: &Host, start: &Path, mut request: Request<'a>) -> Result<Config<'a>, Error> {
    let Some(dialect) = host.dialect else { return Config::load(request) };
    request.refusing.retain(|other| *other != dialect);
    // The ordinary case costs nothing: at the root, the host reads all that hookrun could find of its dialect.
    let is_at_the_root = request.project.folders == [start] && main_checkout_for(host, &request.project).is_none();
    if is_at_the_root && request.named.is_empty() && request.profile_files.is_empty() {
        request.dialects.retain(|selected| *selected != dialect);
        return Config::load(request);
    }
    request.dialects.push(dialect);
    let mut config = Config::load(request)?;
    let own = OwnFiles::find(host, dialect, start, &config)?;
    config.leave_to_host(|source| own.contains(source));
    Ok(config)
}

/// Loads only the files that the host loads when started in `start`.
pub fn load_own<'a>(host: &Host, start: &Path, mut request: Request<'a>) -> Result<Config<'a>, Error> {
    let Some(dialect) = host.dialect else { return Config::load(Request { scope: LoadScope::Nothing, ..request }) };
    if let Some(main) = main_checkout_for(host, &request.project) {
        let main_start = moved_to(main, start, &request.project.root);
        let project = in_main_checkout(host, main, &request.project);
        return load_own(host, &main_start, Request { project, ..request });
    }
    request.dialects = vec![dialect];
    request.refusing.clear();
    let mut config = Config::load(request)?;
    let own = OwnFiles::find(host, dialect, start, &config)?;
    config.leave_to_host(|source| !own.contains(source));
    Ok(config)
}

/// Like `load_own`, with only the hooks that the host is sure to run.
pub fn load_sure_hooks<'a>(host: &Host, start: &Path, request: Request<'a>) -> Result<Config<'a>, Error> {
    let mut own = load_own(host, start, Request { trust_project: true, ..request })?;
    for file in own.dialects.iter_mut().flat_map(|loaded| &mut loaded.files) {
        let mut withheld = (host.withheld)(file, own.environment).into_iter();
        let is_sound = is_sound(file);
        file.hooks.retain(|_| withheld.next().flatten().is_none() && is_sound);
    }
    Ok(own)
}

/// The files of another host whose hooks on `event` this one is sure to run too.
pub fn borrowed_files(host: &Host, config: &Config, event: Event) -> Vec<PathBuf> {
    let Some(borrowed) = &host.borrows else { return Vec::new() };
    let mut paths = Vec::new();
    for file in config.selected().flat_map(|loaded| &loaded.files) {
        let has_more_than_guards =
            file.hooks.iter().any(|hook| hook.fires_on(event) && (hook.is_async || !event.is_before_tool()));
        if has_more_than_guards
            && host.borrows_file(&file.source, &config.project)
            && let Some(whole) = with_every_hook(file, config)
            && whole.document.as_ref().is_some_and(|document| document.encoding == Encoding::Utf8)
            && is_sound(&whole)
            && (borrowed.obstacle)(&whole, config.environment).is_none()
            && (borrowed.runs_on)(&whole, event)
        {
            paths.push(file.source.path.clone());
        }
    }
    paths
}

/// A file that was loaded for one event, read again for all of them.
pub fn with_every_hook(file: &ConfigFile, config: &Config) -> Option<ConfigFile> {
    // The file may be a stranger's, with matchers that are slow to check.
    let checks_matchers_until = Some(Instant::now() + Duration::from_millis(50));
    let platform = config.environment.platform();
    let options = ReadOptions { all: agent::DIALECTS, platform, only_event: None, checks_matchers_until };
    Some(ConfigFile::read(Source::clone(&file.source), file.document.clone()?, options))
}

/// A host may drop a file for any fault, and for a comment.
fn is_sound(file: &ConfigFile) -> bool {
    file.findings.iter().all(|finding| finding.loss.is_none())
        && file.document.as_deref().is_some_and(Document::is_strict)
}

/// Whether a host that is started in `project.start` reads the registration in a place.
pub fn reads_place(Place { host, owner, base, .. }: &Place, project: &Project) -> bool {
    let reads_project = main_checkout_for(host, project).is_none() && host.reads_files_of(project);
    *owner != PolicyOwner::Project
        || (reads_project && reads_folder(host.installer.project_files, base, &project.start))
}

/// `folder` is `start` or above it.
fn reads_folder(files: ProjectFiles, folder: &Path, start: &Path) -> bool {
    match files {
        ProjectFiles::StartFolder | ProjectFiles::StartFolderAndLocalAtRoot => folder == start,
        ProjectFiles::Root => folder == root_for_host(start),
        ProjectFiles::RootToStart => folder.starts_with(root_for_host(start)),
    }
}

/// The checkout whose files the host reads in place of the project's own.
pub fn main_checkout_for<'p>(host: &Host, project: &'p Project) -> Option<&'p Path> {
    if host.has(Quirk::ReadsMainCheckout) { project.main_checkout.as_deref() } else { None }
}

/// A worktree's project, moved to the main checkout. A folder counts only if the worktree has the host's folder there.
fn in_main_checkout(host: &Host, main: &Path, worktree: &Project) -> Project {
    let mut project = Project::new(main.to_owned(), moved_to(main, &worktree.start, &worktree.root));
    project.folders.clear();
    for folder in &worktree.folders {
        if host.installer.settings_folders.iter().any(|name| join_relative(folder, name).is_dir()) {
            project.folders.push(moved_to(main, folder, &worktree.root));
        }
    }
    project
}

/// The files that a host loads by itself.
struct OwnFiles {
    dialect: &'static Dialect,
    /// This covers the files that are absent, which have no identity.
    paths: HashSet<PathBuf>,
    identities: HashSet<FileId>,
}

impl OwnFiles {
    /// Finds them for a host that is started in `start`. `loaded` has the host's `dialect`.
    fn find(host: &Host, dialect: &'static Dialect, start: &Path, loaded: &Config) -> Result<Self, Error> {
        let mut own = Self { dialect, paths: HashSet::new(), identities: HashSet::new() };
        if files_of(dialect, loaded).next().is_none() {
            return Ok(own);
        }
        // The host knows nothing of `--config`, and finds its files as ever.
        let request = loaded.request();
        let discovered =
            if request.named.is_empty() { None } else { Some(discover(dialect, &request.project, request)?) };
        let sources = || files_of(dialect, discovered.as_ref().unwrap_or(loaded)).map(|file| &file.source);

        let mut hosts_project = Project::new(root_for_host(start), start.to_owned());
        for source in sources().filter(|source| source.scope != Scope::Plugin) {
            let is_within_reach = source.scope != Scope::Project
                || (source.folder.starts_with(&hosts_project.root)
                    && !differs_from_what_it_reads(host, source, &request.project));
            if is_within_reach && source.is_read_by_its_agent(start, &hosts_project) {
                own.add(source);
            }
        }
        // A plugin is the host's only if a file that the host reads switches it on.
        if sources().any(|source| source.scope == Scope::Plugin) {
            hosts_project.folders.retain(|folder| reads_folder(dialect.project_files, folder, start));
            for file in files_of(dialect, &discover(dialect, &hosts_project, request)?) {
                if file.source.scope == Scope::Plugin && !file.is_off {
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

/// One dialect's files in a project, as its own agent finds them.
fn discover<'a>(dialect: &'static Dialect, project: &Project, like: &Request<'a>) -> Result<Config<'a>, Error> {
    let (dialects, project) = (vec![dialect], project.clone());
    Config::load(Request { dialects, refusing: Vec::new(), named: &[], trust_project: true, project, ..like.clone() })
}

/// A host that reads the main checkout runs a worktree's hooks only as long as the two files are alike.
fn differs_from_what_it_reads(host: &Host, source: &Source, project: &Project) -> bool {
    let Some(main) = main_checkout_for(host, project) else { return false };
    let bytes_of = |path: &Path| read_regular(path, MAX_BYTES).ok().flatten().map(|(bytes, _)| bytes);
    bytes_of(&source.path) != bytes_of(&moved_to(main, &source.path, &project.root))
}

fn files_of<'c>(dialect: &'static Dialect, config: &'c Config) -> impl Iterator<Item = &'c ConfigFile> {
    config.dialects.iter().filter(move |loaded| loaded.dialect == dialect).flat_map(|loaded| &loaded.files)
}
