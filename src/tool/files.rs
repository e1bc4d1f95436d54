//! The files that an operation really touches: its paths on this machine, both ends of a move, and what a folder holds.

use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use super::edits::EditKeys;
use super::operation::Operation;
use super::patch::PatchedFile;
use super::path_readings::MOST_READINGS;
use super::{Form, Key, Kind, Places, Tool, patch, path_readings};
use crate::base::json::{Json, Object};

/// Guards run once for each file of a folder, so past this many the call is asked about instead.
pub const MOST_FILES: usize = 1000;
pub const DESTINATION: &str = "destination";

impl Operation {
    /// `input` with each path that `map` has another for, wherever this kind of operation has paths.
    pub fn map_paths(&self, mut input: Object, map: &mut impl FnMut(&str) -> Option<PathBuf>) -> Object {
        let edit_keys = EditKeys::of(&self.keys);
        if let Some(items) = edit_keys.items(&input).filter(|_| self.kind == Kind::Edit) {
            let items = items.into_iter().map(|item| map_paths_under(&["file_path", "path"], item, map).into());
            input.set(self.key(Key::EDITS).unwrap_or_default(), items.collect::<Vec<Json>>());
        }
        if self.kind == Kind::Glob && input.text("pattern").is_some_and(|pattern| pattern.starts_with('/')) {
            input = map_paths_under(&["pattern"], input, map);
        }
        let names = match self.path_name() {
            Some(name) => vec![name, DESTINATION],
            None => vec!["file_path", "notebook_path", "path", DESTINATION],
        };
        map_paths_under(&names, input, map)
    }

    /// The operation with its paths as they are on this machine, each in its likeliest reading.
    pub fn with_real_paths(mut self, described: &Tool, places: &Places) -> Self {
        if !self.is_object() {
            return self;
        }
        let mut input = self.object();
        if described.paths_from_project {
            if let Some(pattern) = self.glob_from_root(&input) {
                // The root is not put into the pattern, where a `[` in its name would be a wildcard.
                input = input.with("pattern", pattern.trim_start_matches('/')).with("path", "/");
            }
            self.input = self.map_paths(input, &mut |path| Some(places.below_root(path))).into();
            return self;
        }
        let written = self.path().filter(|_| self.kind != Kind::Shell);
        if let Some(likeliest) = written.as_ref().and_then(|written| self.likelier_than(written, places)) {
            self = self.with_path(likeliest);
        }
        if places.workspace.is_some() && self.kind != Kind::Other {
            self.input = self.map_paths(self.object(), &mut |path| places.out_of_workspace(path)).into();
        }
        Self { written_path: written, ..self }
    }

    /// The pattern of a `Glob`, if it starts at the project's root and not in a folder that the call names.
    pub fn glob_from_root(&self, input: &Object) -> Option<String> {
        let pattern = input.text("pattern")?;
        (self.kind == Kind::Glob && (pattern.starts_with('/') || !input.has("path"))).then_some(pattern)
    }

    /// Every reading of one of its paths. `None` when there are too many.
    pub fn readings_of(&self, written: &str, places: &Places) -> Option<Vec<String>> {
        let mut readings = path_readings::of(written)?;
        // Some tools read each of several paths that have commas between them.
        if self.kind == Kind::Read && written.contains(',') && !places.joined(written).exists() {
            readings.extend(written.split(',').map(|path| path.trim().to_owned()).filter(|path| !path.is_empty()));
        }
        // With no old text it makes a new file, and does not search.
        if self.form == Form::FindsFile && self.text(Key::Old).is_some() {
            return path_readings::with_files_found(readings, places);
        }
        (readings.len() <= MOST_READINGS).then_some(readings)
    }

    /// A reading that names a file which is there, or else what a `file:` URL names.
    fn likelier_than(&self, written: &str, places: &Places) -> Option<String> {
        let readings = self.readings_of(written, places).filter(|readings| readings.len() > 1)?;
        let existing = readings.into_iter().find(|reading| places.joined(reading).exists());
        existing.or_else(|| path_readings::of_file_url(written)).filter(|likelier| likelier != written)
    }

    /// The writes that it comes to, where it names more files than guards would find in it. `None` for too many.
    pub fn with_each_file(self, places: &Places) -> Option<Vec<Self>> {
        let Some(path) = self.path_of_change() else { return Some(vec![self]) };
        let destination =
            self.object().text(DESTINATION).filter(|_| self.form == Form::Move || self.kind == Kind::Patch);
        if self.kind == Kind::Patch {
            let text = self.text(Key::Patch).unwrap_or_default();
            return Some(patch::changes_at(&path, destination, &text).iter().map(PatchedFile::operation).collect());
        }
        let source = places.absolute(&path);
        let inside = files_below(&source)?;
        let mut ends = vec![source.clone()];
        if let Some(destination) = destination {
            let (is_folder, destination) = (places.joined(&destination).is_dir(), PathBuf::from(destination));
            // Into a folder that exists, some tools move the source under its own name.
            ends.extend(source.file_name().filter(|_| is_folder).map(|name| destination.join(name)));
            ends.push(destination);
        }
        let mut files = ends[1..].to_vec();
        files.extend(ends.iter().flat_map(|end| inside.iter().map(|file| end.join(file))));
        let mut operations = vec![Self { can_be_rewritten: self.can_be_rewritten && files.is_empty(), ..self }];
        operations.extend(files.iter().map(|file| PatchedFile::whole_file(file.display().to_string()).operation()));
        Some(operations)
    }

    /// The path of a write, or the one that stands beside the hunks of a patch.
    fn path_of_change(&self) -> Option<String> {
        match self.kind {
            Kind::Write => self.path(),
            Kind::Patch => self.object().text("file_path"),
            _ => None,
        }
    }
}

/// An empty path stays, so that the call counts as one without a path.
fn map_paths_under(names: &[&str], mut input: Object, map: &mut impl FnMut(&str) -> Option<PathBuf>) -> Object {
    let mut mapped = |path: Json| {
        let new = path.as_str().filter(|text| !text.is_empty()).and_then(|text| map(&text));
        new.map_or(path, |new| new.as_path().into())
    };
    for name in names {
        let Some(given) = input.get(name).cloned() else { continue };
        match given.as_array() {
            Some(paths) => input.set(name, paths.into_iter().map(&mut mapped).collect::<Vec<Json>>()),
            None => input.set(name, mapped(given)),
        }
    }
    input
}

/// The files in a folder, by their paths from there. Anything but a folder has none. `None` for too many.
pub fn files_below(folder: &Path) -> Option<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Some(Vec::new());
    }
    let entries = WalkBuilder::new(folder).standard_filters(false).build().flatten();
    let files = entries.filter(|entry| entry.depth() > 0 && !entry.file_type().is_some_and(|kind| kind.is_dir()));
    let mut paths: Vec<PathBuf> =
        files.filter_map(|file| Some(file.path().strip_prefix(folder).ok()?.to_owned())).take(MOST_FILES + 1).collect();
    paths.sort();
    (paths.len() <= MOST_FILES).then_some(paths)
}

impl PatchedFile {
    /// One file of a patch as a write or an edit.
    pub fn operation(&self) -> Operation {
        let input = Object::default().with("file_path", self.path.as_str());
        let new = self.new.as_str();
        match &self.old {
            Some(old) => Operation::implied(Kind::Edit, input.with("old_string", old.as_str()).with("new_string", new)),
            None => Operation::implied(Kind::Write, input.with("content", new)),
        }
    }
}
