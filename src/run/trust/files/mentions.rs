//! The files that a script's literals name. This finds what it reads or starts in ways that the search does not know.

use std::collections::HashSet;
use std::path::PathBuf;

use ignore::WalkBuilder;

use super::named::{patterns_of, pieces_of};
use crate::code::Unit;
use crate::code::program::Shape;

const MOST_ENTRIES: usize = 1000;

/// For the scripts of one folder. Files are told by their names alone, in that folder and, unless it is the project's,
/// two levels down.
pub fn mentioned_files(units: &[&Unit], is_at_the_top: bool) -> Vec<PathBuf> {
    let mut literals: Vec<&str> = Vec::new();
    for node in units.iter().flat_map(|unit| &unit.source.tree).flat_map(|tree| &tree.nodes) {
        if let Shape::Text(text) = &node.kind {
            literals.push(text);
        }
    }
    for step in units.iter().flat_map(|unit| &unit.flow.steps) {
        let patterns = patterns_of(step, None);
        let words = step.command.words.iter().chain(step.command.assignments.iter().map(|given| &given.value));
        let words = words.filter(|word| patterns.iter().all(|pattern| pattern.span != word.span));
        literals.extend(words.map(|word| word.text.as_str()));
    }
    // A text of several lines is for a reader.
    let pieces = literals.into_iter().filter(|text| !text.contains('\n')).flat_map(pieces_of);
    let names: HashSet<&str> = pieces.filter_map(|piece| piece.rsplit('/').next()).collect();
    let depth = if is_at_the_top { 1 } else { 3 };
    let entries = WalkBuilder::new(&units[0].folder).standard_filters(false).max_depth(Some(depth)).build();
    let named =
        entries.take(MOST_ENTRIES).flatten().filter(|entry| names.contains(&*entry.file_name().to_string_lossy()));
    named.map(|entry| entry.into_path()).filter(|path| path.is_file()).collect()
}
