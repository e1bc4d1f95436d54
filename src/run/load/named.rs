//! Files that the caller names, and the dialect that each is read in.

use std::convert::Infallible;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::str::FromStr;

use super::disk::Disk;
use super::{Config, DialectFiles, LoadScope, Request};
use crate::agent;
use crate::base::document::{Document, FileFormat, MAX_BYTES};
use crate::base::files::{FileId, canonicalize, read_regular};
use crate::base::json::Type;
use crate::base::model::{Error, ErrorCode, Scope, join_relative, normalize, text};
use crate::contract::{Dialect, Files, Manifest, Plugin, Source};
use crate::run::policy::PolicyOwner;

/// `[DIALECT:]FILE`
#[derive(Clone, Debug)]
pub struct Named {
    dialect: Option<&'static Dialect>,
    path: PathBuf,
}

impl FromStr for Named {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        if let Some((prefix, path)) = text.split_once(':')
            && let Some(dialect) = agent::dialect_named(prefix)
        {
            return Ok(Self::new(Some(dialect), path.into()));
        }
        Ok(Self::new(None, text.into()))
    }
}

impl Named {
    pub fn new(dialect: Option<&'static Dialect>, path: PathBuf) -> Self {
        Self { dialect, path }
    }

    pub fn is_folder(&self) -> bool {
        self.path.is_dir()
    }

    /// The full path, if the file is one of hookrun's policies.
    pub fn as_policy(&self) -> Option<PathBuf> {
        let is_policy = self.path.ends_with(PolicyOwner::PROJECT_FILE)
            || (self.path.ends_with("policy.toml") && !read_document(&self.path).text.contains("[hooks"));
        if is_policy && self.dialect.is_none() { self.locate().ok() } else { None }
    }

    /// Refuses a profile or a file of cases, which would pass as a file with no hooks.
    pub fn check_kind(&self) -> Result<(), Error> {
        if self.dialect.is_some()
            || by_path(&self.path).is_some()
            || FileFormat::of(&self.path) == FileFormat::FrontMatter
        {
            return Ok(());
        }
        let shown = self.path.display();
        let message = match OwnFile::of(&read_document(&self.path).text) {
            Some(OwnFile::Profile) => {
                format!("{shown} is a profile, not a hook file; pass it as in `hookrun validate --profile {shown}`")
            }
            Some(OwnFile::Cases) => {
                format!("{shown} is a file of cases, not a hook file; run it with `hookrun test --cases {shown}`")
            }
            None => return Ok(()),
        };
        Err(ErrorCode::Config.because(message))
    }

    pub(super) fn source(&self, config: &Config) -> Result<Source, Error> {
        let path = self.locate().map_err(|error| self.unreadable(&error))?;
        let dialect = self.dialect.or_else(|| by_path(&path)).unwrap_or_else(|| by_shape(&path));
        let root = &config.project.root;
        let folder = dialect.base_of(&path).filter(|base| base.starts_with(root)).unwrap_or(root).to_owned();
        let mut source = Source::new(dialect, path, Scope::Explicit, &folder);
        if let Some(manifest) = dialect.plugin_manifest
            && let Some(root) = folder_above(&source.path, manifest.path)
        {
            source.plugin = Some(Plugin::at(root));
            source.read = manifest.read;
        } else {
            source.plugin = folder_above(&source.path, Manifest::USUAL_FILE).map(Plugin::at);
        }
        Ok(source)
    }

    /// Links are kept, since the path tells the dialect, unless a `..` follows one.
    fn locate(&self) -> io::Result<PathBuf> {
        self.path.metadata()?;
        let plain = normalize(&std::path::absolute(&self.path)?);
        if FileId::of_path(&plain) == FileId::of_path(&self.path) { Ok(plain) } else { canonicalize(&self.path) }
    }

    fn unreadable(&self, error: &io::Error) -> Error {
        let shown = self.path.to_string_lossy();
        let mut message = format!("cannot read the config {shown}: {error}");
        if let Some((prefix, _)) = shown.split_once(':')
            && let Some(meant) = text::nearest(prefix, agent::DIALECTS.iter().map(|known| known.name))
        {
            message += &format!("; is the dialect '{meant}'?");
        }
        ErrorCode::Config.because(message)
    }
}

/// `DIR`, for a path that is `DIR/inside`.
fn folder_above<'a>(path: &'a Path, inside: &str) -> Option<&'a Path> {
    if path.ends_with(inside) { path.ancestors().nth(Path::new(inside).components().count()) } else { None }
}

fn by_path(path: &Path) -> Option<&'static Dialect> {
    if let Some(root) = folder_above(path, Manifest::USUAL_FILE)
        && let Some(dialect) = agent::of_plugin(|manifest| join_relative(root, manifest).is_file())
    {
        return Some(dialect);
    }
    let dialect = agent::of_path(path)?;
    // Claude Code has no TOML file, and it keeps whole checkouts in `.claude/worktrees`, with other agents' files.
    let is_in_such_a_checkout = dialect == agent::FALLBACK && FileFormat::of(path) == FileFormat::Toml;
    if is_in_such_a_checkout { None } else { Some(dialect) }
}

/// hookrun's own TOML files.
enum OwnFile {
    Profile,
    Cases,
}

impl OwnFile {
    /// It goes by the starts of lines, so that a file with a syntax error is known too.
    fn of(text: &str) -> Option<Self> {
        let lines: Vec<String> = text.lines().map(|line| line.replace([' ', '\t'], "")).collect();
        let has = |starts: &[&str]| lines.iter().any(|line| starts.iter().any(|start| line.starts_with(start)));
        if has(&["[[hooks", "[hooks", "hooks=", "hooks."]) {
            return None;
        }
        if has(&["[[case]", "[[cases]", "[case]", "case=["]) {
            return Some(Self::Cases);
        }
        // An agent's own settings may have `[tools.NAME]` or `version` too, but not both.
        let has_its_tables = has(&["[tools.", "[tools]", "[[files]"]);
        let has_its_keys = has(&["version=", "as=", "keys=", "keys.", "paths_from=", "dialect="]);
        let is_only_its_head = has(&["version=1"]) && !has(&["["]);
        ((has_its_tables && has_its_keys) || is_only_its_head).then_some(Self::Profile)
    }
}

/// It is empty if the file cannot be read.
pub fn read_document(path: &Path) -> Rc<Document> {
    let bytes = read_regular(path, MAX_BYTES).ok().flatten().map(|(bytes, _)| bytes);
    Document::new(path, &bytes.unwrap_or_default())
}

fn by_shape(path: &Path) -> &'static Dialect {
    let document = read_document(path);
    let is_list = match document.parse() {
        Ok(root) => root.is_some_and(|root| root.kind() == Type::Array),
        Err(_) => document.text.trim_start().starts_with('['),
    };
    if document.is_toml() || is_list { agent::FALLBACK_FOR_TOML } else { agent::FALLBACK }
}

pub fn load_sources(sources: &[Source], config: &Config) -> Vec<DialectFiles> {
    load_with(config, |dialect, disk| {
        for source in sources.iter().filter(|source| source.dialect == dialect) {
            disk.load(source.clone());
        }
    })
}

/// The files that `add` loads for each dialect. They need no approval, since nothing discovered them.
pub(super) fn load_with(config: &Config, add: impl Fn(&'static Dialect, &mut Disk)) -> Vec<DialectFiles> {
    let request = Request { scope: LoadScope::Thorough, ..Request::new(config.environment, config.project.clone()) };
    let mut dialects = Vec::new();
    for dialect in agent::DIALECTS {
        let mut disk = Disk::new(dialect, config, &request, true);
        add(dialect, &mut disk);
        if !disk.loaded().is_empty() {
            dialects.push(disk.finish(true));
        }
    }
    dialects
}
