//! Files that define hooks where no agent looks, for `list` and `validate`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::named::{self, Named};
use super::{Config, DialectFiles};
use crate::agent;
use crate::base::document::{Document, Entry, Finding};
use crate::base::files::FileId;
use crate::base::model::{Code, Scope, Span, join_relative};
use crate::contract::{ConfigFile, Dialect, FileStatus, Manifest, Source, Trust};

/// Each is some agent's name for its file, so people try it with the others.
const USUAL_NAMES: [&str; 4] = ["agent.toml", "settings.json", "hooks.json", Manifest::USUAL_FILE];
pub const SKILL_FILE: &str = "SKILL.md";

impl Config<'_> {
    /// The files that only `--config` would load: those of a plugin or a skill being written here, and some at the root.
    pub fn loose_files(&self) -> Vec<DialectFiles> {
        let mut read = self.ids_of_read_files();
        let mut dialects = named::load_with(self, |dialect, disk| {
            let Some(manifest) = dialect.plugin_manifest else { return };
            for folder in self.project.folders.iter().filter(|folder| has_manifest(dialect, folder)) {
                (manifest.shipped)(disk, folder);
            }
        });
        for loaded in &mut dialects {
            loaded.files.retain(|file| file.status != FileStatus::Absent);
        }
        leave_out_repeats(&mut dialects, &mut read);

        let at_root = unread_in(&self.project.root, &read);
        let mut named: Vec<Named> = at_root.into_iter().map(|path| Named::new(None, path)).collect();
        for path in self.project.folders.iter().map(|folder| folder.join(SKILL_FILE)) {
            if is_unread(&path, &read) && named::read_document(&path).has_content() {
                named.push(Named::new(Some(agent::FALLBACK), path));
            }
        }
        let sources: Vec<Source> = named.iter().filter_map(|named| named.source(self).ok()).collect();
        for mut loaded in named::load_sources(&sources, self) {
            loaded.files.retain(defines_hooks);
            dialects.push(loaded);
        }
        dialects.retain(|loaded| !loaded.files.is_empty());
        dialects
    }

    /// A finding for each file in an agent's own folder that the agent does not read, such as `.claude/hooks.json`.
    pub fn stray_files(&self) -> Vec<Finding> {
        let read = self.ids_of_read_files();
        let home = self.environment.home();
        let mut findings = Vec::new();
        for loaded in &self.dialects {
            if let Some(home) = home {
                findings.extend(strays_below(loaded, home, Scope::User, &read));
            }
            for folder in self.project.folders.iter().filter(|folder| Some(folder.as_path()) != home) {
                findings.extend(strays_below(loaded, folder, Scope::Project, &read));
            }
        }
        findings
    }

    fn ids_of_read_files(&self) -> HashSet<FileId> {
        self.dialects.iter().flat_map(DialectFiles::present).filter_map(|path| FileId::of_path(path)).collect()
    }
}

/// Whether a folder has the manifest of one of a dialect's plugins, or the folder that a manifest goes in.
fn has_manifest(dialect: &Dialect, folder: &Path) -> bool {
    let first_name = dialect.plugin_manifest.and_then(|manifest| manifest.path.split('/').next());
    first_name.is_some_and(|name| folder.join(name).exists())
}

/// A file is checked once under each dialect that ships it, unless it was read already. `read` gains those that stay.
fn leave_out_repeats(dialects: &mut [DialectFiles], read: &mut HashSet<FileId>) {
    let discovered = read.clone();
    for loaded in dialects {
        loaded.files.retain(|file| FileId::of_path(&file.source.path).is_none_or(|id| !discovered.contains(&id)));
        // A listed plugin is found again in its own folder. A marketplace's file holds the hooks of several plugins.
        let mut seen = HashSet::new();
        loaded.files.retain(|file| {
            let first_hook = file.hooks.first().map(|hook| hook.span.start);
            let first_fault = file.findings.first().map(|finding| (finding.span.start, finding.message.clone()));
            seen.insert((file.source.path.clone(), first_hook, first_fault))
        });
        read.extend(loaded.present().filter_map(|path| FileId::of_path(path)));
    }
}

fn unread_in(folder: &Path, read: &HashSet<FileId>) -> Vec<PathBuf> {
    USUAL_NAMES.iter().map(|name| join_relative(folder, name)).filter(|path| is_unread(path, read)).collect()
}

fn is_unread(path: &Path, read: &HashSet<FileId>) -> bool {
    path.is_file() && FileId::of_path(path).is_some_and(|id| !read.contains(&id))
}

/// These names are common, so a file that does not load counts only if it speaks of hooks.
fn defines_hooks(file: &ConfigFile) -> bool {
    let speaks_of_hooks = |document: &Document| {
        ["\"hooks\"", "[hooks", "\nhooks:"].iter().any(|key| document.text.contains(key))
            || agent::events().iter().any(|event| document.text.contains(&format!("\"{event}\"")))
    };
    !file.hooks.is_empty() || (!file.findings.is_empty() && file.document.as_deref().is_some_and(speaks_of_hooks))
}

fn strays_below(loaded: &DialectFiles, base: &Path, scope: Scope, read: &HashSet<FileId>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for name in loaded.dialect.folders.iter().filter(|name| name.starts_with('.')) {
        let folder = join_relative(base, name);
        let unread = unread_in(&folder, read);
        // A plugin's manifest may name any file.
        if unread.is_empty() || loaded.dialect.plugin_manifest.is_some_and(|manifest| base.join(manifest.path).exists())
        {
            continue;
        }
        // A variable may have moved the user's folder, and the old one is then another profile.
        if scope == Scope::Project || loaded.files.iter().any(|file| file.source.path.starts_with(&folder)) {
            findings.extend(unread.iter().filter_map(|path| stray(loaded, base, scope, path)));
        }
    }
    findings
}

/// The finding for one unread file, if it has hooks.
fn stray(loaded: &DialectFiles, base: &Path, scope: Scope, path: &Path) -> Option<Finding> {
    let document = named::read_document(path);
    let span = first_event(loaded.dialect, &document)?;

    let is_ordinary =
        |source: &Source| source.plugin.is_none() && source.owner.is_none() && source.trust != Trust::Refused;
    let ordinary: Vec<&ConfigFile> = loaded.files.iter().filter(|file| is_ordinary(&file.source)).collect();
    let is_beside = |file: &ConfigFile| file.source.scope == scope && file.source.path.starts_with(base);
    // The right place is beside it, else of the same scope, else for the same folder.
    let distance = |file: &&&ConfigFile| [!is_beside(file), file.source.scope != scope, file.source.folder != base];
    let mut right_path = ordinary.iter().min_by_key(distance)?.source.path.as_path();
    if scope == Scope::Project {
        right_path = right_path.strip_prefix(base).unwrap_or(right_path);
    }

    let message = format!("{} does not read this file", loaded.dialect.title);
    let help = format!("Move its hooks to {}", right_path.display());
    let mut finding = Finding::error(Code::MisplacedHooks, &document, span, message, help);
    finding.costs("Its hooks never run");
    // Beside hooks that do run, it may be a template or an old copy.
    if ordinary.iter().any(|file| is_beside(file) && !file.hooks.is_empty()) {
        finding.warning();
    }
    Some(finding)
}

fn first_event(dialect: &Dialect, document: &Rc<Document>) -> Option<Span> {
    let is_event = |name: &str| dialect.event_named(name).is_some() || agent::FALLBACK.event_named(name).is_some();
    let names_one = |Entry { key, node, .. }: &Entry| {
        (is_event(key) && !node.items().is_empty()) || (key == "event" && node.as_str().is_some_and(is_event))
    };
    let root = document.parse().ok()??;
    Some(root.find_entry(&names_one)?.key_span.clone())
}
