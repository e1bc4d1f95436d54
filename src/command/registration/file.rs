//! Changes a file that holds a registration or a policy.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, bail};

use crate::base::document::{Document, Encoding, MAX_BYTES};
use crate::base::files::{change_file, read_regular};

/// A change to a file, which is not written yet.
pub struct Edit {
    path: PathBuf,
    /// The folders below this one go with the file, if they are empty.
    base: PathBuf,
    /// The byte order mark, if the file has one.
    mark: &'static str,
    old: String,
    /// `None` when nothing is left of the file.
    pub new: Option<String>,
}

impl Edit {
    /// `change` gets the file's text, which is empty if there is no file.
    pub(super) fn of(
        path: &Path,
        base: &Path,
        change: impl FnOnce(&str) -> anyhow::Result<Option<String>>,
    ) -> anyhow::Result<Self> {
        let left_alone = || format!("{} is left as it was", path.display());
        let read = read_regular(path, MAX_BYTES).with_context(left_alone)?;
        let bytes = read.map(|(bytes, _)| bytes).unwrap_or_default();
        let old = Document::new(path, &bytes);
        let mark = match old.encoding {
            Encoding::Utf8 => "",
            Encoding::Utf8WithBom => "\u{feff}",
            Encoding::Utf16 | Encoding::Malformed => bail!("{}: it is not UTF-8", left_alone()),
        };
        let is_json = path.extension().is_some_and(|ending| ending == "json");
        if is_json && let Err(finding) = old.parse() {
            bail!("{}: line {}: {}", left_alone(), finding.line(), finding.message);
        }
        let new = change(&old.text).with_context(left_alone)?;
        Ok(Self { path: path.to_owned(), base: base.to_owned(), mark, old: old.text.to_string(), new })
    }

    pub fn changes_the_file(&self) -> bool {
        self.new.as_ref() != Some(&self.old)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn write(&self) -> anyhow::Result<()> {
        if !self.changes_the_file() {
            return Ok(());
        }
        let written = match &self.new {
            Some(text) => self.replace(text),
            None => self.remove(),
        };
        written.with_context(|| format!("cannot change {}", self.path.display()))
    }

    fn replace(&self, text: &str) -> io::Result<()> {
        let path = &self.path;
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder)?;
        }
        self.change_to(Some(&format!("{}{text}", self.mark)))
    }

    fn change_to(&self, text: Option<&str>) -> io::Result<()> {
        change_file(&self.path, &format!("{}{}", self.mark, self.old), text)
    }

    fn remove(&self) -> io::Result<()> {
        let Self { path, base, .. } = self;
        // The user made the link, and may keep the file that it leads to under version control.
        if path.is_symlink() && path.extension().is_some_and(|ending| ending == "json") {
            return self.change_to(Some("{}\n"));
        }
        self.change_to(None)?;
        for folder in path.ancestors().skip(1).take_while(|folder| *folder != *base) {
            // This fails on a folder that holds anything else.
            if fs::remove_dir(folder).is_err() {
                break;
            }
        }
        Ok(())
    }
}
