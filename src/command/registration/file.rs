//! Changes a file that holds a registration or a policy.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, bail};

use crate::base::document::{Document, Encoding, MAX_BYTES};
use crate::base::files::{change_file, read_regular};
use crate::base::model::Span;
use crate::contract::has_ending;
use crate::run::registered::is_plugin;

/// A change to a file, which is not written yet.
pub struct Edit {
    pub path: PathBuf,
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
        let is_settings = ["json", "toml", "yaml"].iter().any(|ending| has_ending(path, ending));
        if is_settings && let Err(finding) = old.parse_settings() {
            bail!("{}: line {}: {}", left_alone(), finding.line(), finding.message);
        }
        let new = change(&old.text).with_context(left_alone)?;
        Ok(Self { path: path.to_owned(), base: base.to_owned(), mark, old: old.text.to_string(), new })
    }

    pub fn changes_the_file(&self) -> bool {
        self.new.as_deref().unwrap_or_default() != self.old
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
        fs::create_dir_all(self.path.parent().unwrap_or(&self.base))?;
        self.change_to(Some(&format!("{}{text}", self.mark)))
    }

    fn change_to(&self, text: Option<&str>) -> io::Result<()> {
        change_file(&self.path, &format!("{}{}", self.mark, self.old), text)
    }

    fn remove(&self) -> io::Result<()> {
        let Self { path, base, .. } = self;
        // The user made the link, and may keep the file that it leads to under version control.
        if path.is_symlink() && !is_plugin(&self.old) {
            return self.change_to(Some(if has_ending(path, "json") { "{}\n" } else { "" }));
        }
        self.change_to(None)?;
        if has_ending(path, "py") {
            // Python has left a compiled copy in the plugin's own folder.
            _ = fs::remove_dir_all(path.with_file_name("__pycache__"));
        }
        for folder in path.ancestors().skip(1).take_while(|folder| *folder != *base) {
            // This fails on a folder that holds anything else.
            if fs::remove_dir(folder).is_err() {
                break;
            }
        }
        Ok(())
    }
}

/// It follows each line that `install` adds among a person's own, so that `uninstall` can tell them apart.
pub(super) const MARK: &str = " # from `hookrun install`";

/// A library removes a comment along with the entry beside it. Such a comment moves to the end of the file.
pub(super) fn with_comments_of(old: &str, mut new: String, comments: fn(&str) -> Vec<Span>) -> String {
    let mut kept = comments(&new).into_iter().peekable();
    let edited = new.clone();
    for comment in comments(old).into_iter().map(|span| &old[span]) {
        if kept.next_if(|span| edited[span.clone()] == *comment).is_none() {
            new = format!("{}\n{comment}\n", new.trim_end());
        }
    }
    new
}

pub(super) fn with_line_endings_of(old: &str, new: impl ToString) -> String {
    let text = new.to_string();
    if old.contains("\r\n") { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }
}
