//! Files that define hooks where no agent looks, for `list` and `validate`.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::named::{self, Named, PLUGIN_FILE};
use super::{Config, DialectFiles};
use crate::contract::{ConfigFile, Dialect, Trust};
use crate::dialect;
use crate::document::{Document, Entry, Finding, MAX_BYTES};
use crate::model::{Code, Scope, Span};
use crate::process::{FileId, read_regular};

/// Each is some agent's name for its file, so people try it with the others.
const USUAL_NAMES: [&str; 4] = ["agent.toml", "settings.json", "hooks.json", PLUGIN_FILE];

impl Config<'_> {
    /// The files at the root that only `--config` would load.
    pub fn loose_files(&self) -> Vec<DialectFiles> {
        let named: Vec<_> = self.unread_in(&self.project.root).into_iter().map(|path| Named::new(None, path)).collect();
        let mut dialects = named::load(&named, self).unwrap_or_default();
        dialects.iter_mut().for_each(|loaded| loaded.files.retain(defines_hooks));
        dialects
    }

    /// A finding for each file in an agent's own folder that the agent does not read, such as `.claude/hooks.json`.
    pub fn stray_files(&self) -> Vec<Finding> {
        let home = self.environment.home();
        let project = self.project.folders.iter().filter(|folder| Some(folder.as_path()) != home);
        let project = project.map(|folder| (folder.as_path(), Scope::Project));
        let bases: Vec<_> = home.map(|home| (home, Scope::User)).into_iter().chain(project).collect();
        let in_layer = |loaded| bases.iter().flat_map(move |(base, scope)| self.strays_below(loaded, base, *scope));
        self.dialects.iter().flat_map(in_layer).collect()
    }

    fn strays_below(&self, loaded: &DialectFiles, base: &Path, scope: Scope) -> Vec<Finding> {
        // A plugin's manifest may name any file.
        if loaded.dialect.manifest.is_some_and(|(manifest, _)| base.join(manifest).exists()) {
            return Vec::new();
        }
        // A variable may have moved the user's folder, and the old one is then another profile.
        let is_in_use = |folder: &PathBuf| loaded.files.iter().any(|file| file.source.path.starts_with(folder));
        let folders = loaded.dialect.folders.iter().filter(|name| name.starts_with('.')).map(|name| base.join(name));
        let paths = folders.filter(|folder| scope == Scope::Project || is_in_use(folder));
        paths.flat_map(|folder| self.unread_in(&folder)).filter_map(|path| stray(loaded, base, scope, &path)).collect()
    }

    fn unread_in(&self, folder: &Path) -> Vec<PathBuf> {
        let is_read =
            |id| self.dialects.iter().flat_map(DialectFiles::present).any(|path| FileId::of_path(path) == Some(id));
        let paths = USUAL_NAMES.iter().map(|name| folder.join(name));
        paths.filter(|path| path.is_file() && FileId::of_path(path).is_some_and(|id| !is_read(id))).collect()
    }
}

/// These names are common, so a file that does not load counts only if it speaks of hooks.
fn defines_hooks(file: &ConfigFile) -> bool {
    let speaks_of_hooks = |document: &Document| {
        ["\"hooks\"", "[hooks"].iter().any(|key| document.text.contains(key))
            || dialect::events().iter().any(|event| document.text.contains(&format!("\"{event}\"")))
    };
    !file.hooks.is_empty() || (!file.findings.is_empty() && file.document.as_deref().is_some_and(speaks_of_hooks))
}

fn stray(loaded: &DialectFiles, base: &Path, scope: Scope, path: &Path) -> Option<Finding> {
    let document = Document::new(path, &read_regular(path, MAX_BYTES).ok()??.0);
    let span = first_event(loaded.dialect, &document)?;
    let own = || loaded.files.iter().filter(|file| file.source.plugin.is_none() && file.source.trust != Trust::Refused);
    let is_beside = |file: &ConfigFile| file.source.scope == scope && file.source.path.starts_with(base);
    let right = own().min_by_key(|file| (!is_beside(file), file.source.scope != scope, file.source.folder != base))?;

    let message = format!("{} does not read this file", loaded.dialect.title);
    let right_path = right.source.path.strip_prefix(base).ok().filter(|_| scope == Scope::Project);
    let help = format!("Move its hooks to {}", right_path.unwrap_or(&right.source.path).display());
    let mut finding = Finding::error(Code::MisplacedHooks, &document, span, message, help);
    finding.costs("Its hooks never run");
    // Beside hooks that do run, it may be a template or an old copy.
    if own().any(|file| is_beside(file) && !file.hooks.is_empty()) {
        finding.warning();
    }
    Some(finding)
}

fn first_event(dialect: &Dialect, document: &Rc<Document>) -> Option<Span> {
    let is_event = |name: &str| dialect.event_named(name).is_some() || dialect::FALLBACK.event_named(name).is_some();
    let names_one = |Entry { key, node, .. }: &&Entry| {
        (is_event(key) && !node.items().is_empty()) || (key == "event" && node.as_str().is_some_and(is_event))
    };
    let root = document.parse().ok()??;
    root.descendants().iter().find_map(|node| node.entries().iter().find(names_one)).map(|entry| entry.key_span.clone())
}
