//! The parts of every report for people: safe text, short paths, colours and tables.

use std::path::{Path, PathBuf};

use anstyle::{AnsiColor, Style};
use comfy_table::{ColumnConstraint, ContentArrangement, Table, Width, presets};

use crate::model::Notice;

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default();
pub const HEADING: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

const NARROWEST: u16 = 40;

pub fn paint(style: Style, text: impl std::fmt::Display) -> String {
    format!("{style}{text}{style:#}")
}

/// Text from a config or a hook on one line, with whatever could steer a terminal or reorder text spelt out.
pub fn visible(text: &str) -> String {
    spell_out(text, &[])
}

/// Like `visible`, keeping lines and tabs.
pub fn visible_lines(text: &str) -> String {
    spell_out(text, &['\n', '\t'])
}

fn spell_out(text: &str, kept: &[char]) -> String {
    let steers = |c: char| {
        c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        match steers(character) && !kept.contains(&character) {
            true => safe.extend(character.escape_default()),
            false => safe.push(character),
        }
    }
    safe
}

/// Where a report will be read.
pub struct Page {
    /// `None` when the reader is not a terminal, and lines are left whole.
    pub(super) width: Option<u16>,
    cwd: Option<PathBuf>,
    home: Option<PathBuf>,
}

impl Page {
    pub fn new(width: Option<u16>, cwd: Option<PathBuf>, home: Option<&Path>) -> Self {
        let is_useful = |folder: &PathBuf| folder.parent().is_some();
        let width = width.map(|width| width.max(NARROWEST));
        Self { width, cwd: cwd.filter(is_useful), home: home.map(Path::to_owned).filter(is_useful) }
    }

    /// A path as the reader would type it.
    pub fn path(&self, path: impl AsRef<Path>) -> String {
        let path = path.as_ref();
        let below = self.cwd.as_ref().filter(|cwd| self.home.as_ref().is_none_or(|home| !home.starts_with(cwd)));
        below
            .and_then(|cwd| path.strip_prefix(cwd).ok())
            .map_or_else(|| self.folder(path), |p| visible(&p.to_string_lossy()))
    }

    /// A path that does not depend on the current folder.
    pub fn folder(&self, path: &Path) -> String {
        let in_home = self.home.as_ref().and_then(|home| path.strip_prefix(home).ok());
        visible(&in_home.map_or(path.to_owned(), |inside| Path::new("~").join(inside)).to_string_lossy())
    }

    /// Lays out rows of plain text, and gives each row's lines. Only the columns from `fixed` on are wrapped.
    pub(super) fn rows(&self, rows: &[Vec<String>], fixed: usize) -> Vec<Vec<String>> {
        let mut table = Table::new();
        // A rule between rows, to tell a wrapped line from the next row.
        table.load_style(presets::NOTHING.row_separator(comfy_table::LineStyle::none().fill('\0'))).add_rows(rows);
        if let Some(width) = self.width {
            table.set_content_arrangement(ContentArrangement::Dynamic).set_width(width);
        }
        for (index, column) in table.column_iter_mut().enumerate() {
            column.set_padding((2, 0));
            if index < fixed {
                column.set_constraint(ColumnConstraint::ContentWidth);
            } else if self.width.is_some() && index + 1 < rows[0].len() {
                column.set_constraint(ColumnConstraint::UpperBoundary(Width::Percentage(24)));
            }
        }
        let lines: Vec<String> = table.lines().map(|line| line.trim_end().to_owned()).collect();
        lines.split(|line| line.contains('\0')).filter(|row| !row.is_empty()).map(<[String]>::to_vec).collect()
    }

    /// A label and its text on each row, with the label in its style.
    pub(super) fn labelled(&self, rows: impl IntoIterator<Item = (Style, String, String)>) -> String {
        let (labels, rows): (Vec<_>, Vec<_>) =
            rows.into_iter().map(|(style, label, text)| ((style, label.clone()), vec![label, text])).unzip();
        let painted = |((style, label), lines): ((Style, String), Vec<String>)| {
            lines.join("\n").replacen(&label, &paint(style, &label), 1) + "\n"
        };
        labels.into_iter().zip(self.rows(&rows, 1)).map(painted).collect()
    }

    pub(super) fn notices<'n>(&self, notices: impl IntoIterator<Item = &'n Notice>) -> String {
        self.labelled(notices.into_iter().map(|notice| {
            let message = visible(&notice.message).replacen(&visible(&notice.source), &self.path(&notice.source), 1);
            (DOUBTFUL, notice.code.clone(), message)
        }))
    }
}
