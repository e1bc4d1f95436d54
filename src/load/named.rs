//! Files that the caller names, and the dialect that each is read in.

use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::disk::Disk;
use super::{Config, DialectFiles};
use crate::contract::{Dialect, Files, Plugin, Source};
use crate::dialect;
use crate::document::{Document, MAX_BYTES};
use crate::json::Type;
use crate::model::{Error, ErrorCode, Scope, normalize, text};
use crate::process::{FileId, read_regular};

pub const PLUGIN_FILE: &str = "hooks/hooks.json";

/// `[DIALECT:]FILE`
#[derive(Clone, Debug)]
pub struct Named {
    dialect: Option<&'static Dialect>,
    path: PathBuf,
}

impl FromStr for Named {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(match text.split_once(':').and_then(|(name, path)| Some((dialect::named(name)?, path))) {
            Some((dialect, path)) => Self { dialect: Some(dialect), path: path.into() },
            None => Self { dialect: None, path: text.into() },
        })
    }
}

impl Named {
    pub fn new(dialect: Option<&'static Dialect>, path: PathBuf) -> Self {
        Self { dialect, path }
    }

    pub fn is_folder(&self) -> bool {
        self.path.is_dir()
    }

    fn source(&self, config: &Config) -> Result<Source, Error> {
        let path = self.locate().map_err(|error| {
            let shown = self.path.to_string_lossy();
            let prefix = shown.split_once(':').map(|(prefix, _)| prefix);
            let meant = prefix.and_then(|prefix| text::nearest(prefix, dialect::ALL.iter().map(|known| known.name)));
            let hint = meant.map(|name| format!("; is the dialect '{name}'?")).unwrap_or_default();
            ErrorCode::Config.because(format!("cannot read the config {shown}: {error}{hint}"))
        })?;
        // That dialect has no TOML, and whole checkouts live below its folder.
        let is_toml = path.extension().is_some_and(|ending| ending == "toml");
        let by_path = || dialect::of_path(&path).filter(|dialect| !is_toml || *dialect != dialect::FALLBACK);
        let dialect = self.dialect.or_else(by_path).unwrap_or_else(|| by_shape(&path));
        let root = &config.project.root;
        let folder = dialect.base_of(&path).filter(|base| base.starts_with(root)).unwrap_or(root).to_owned();
        let (inside, read) =
            dialect.manifest.filter(|(name, _)| path.ends_with(name)).unwrap_or((PLUGIN_FILE, dialect.read));
        let plugin = path.ancestors().nth(inside.split('/').count()).filter(|_| path.ends_with(inside)).map(Plugin::at);
        Ok(Source { plugin, read, ..Source::new(dialect, path, Scope::Explicit, &folder) })
    }

    /// Links are kept, since the path tells the dialect, unless a `..` follows one.
    fn locate(&self) -> std::io::Result<PathBuf> {
        let id = {
            self.path.metadata()?;
            FileId::of_path(&self.path)
        };
        let plain = normalize(&std::path::absolute(&self.path)?);
        if FileId::of_path(&plain) == id { Ok(plain) } else { crate::process::canonicalize(&self.path) }
    }
}

fn by_shape(path: &Path) -> &'static Dialect {
    let document =
        Document::new(path, &read_regular(path, MAX_BYTES).ok().flatten().map(|read| read.0).unwrap_or_default());
    let is_list = match document.parse() {
        Ok(root) => root.is_some_and(|root| root.kind() == Type::Array),
        Err(_) => document.text.trim_start().starts_with('['),
    };
    if document.is_toml() || is_list { dialect::FALLBACK_FOR_TOML } else { dialect::FALLBACK }
}

pub fn load(named: &[Named], config: &Config) -> Result<Vec<DialectFiles>, Error> {
    let sources = named.iter().map(|named| named.source(config)).collect::<Result<Vec<_>, _>>()?;
    let loaded = |dialect: &&'static Dialect| {
        let mut disk = Disk::new(dialect, config, true, true);
        sources.iter().filter(|source| source.dialect == *dialect).for_each(|source| _ = disk.load(source.clone()));
        Some(disk.finish()).filter(|loaded| !loaded.files.is_empty())
    };
    Ok(dialect::ALL.iter().filter_map(loaded).collect())
}
