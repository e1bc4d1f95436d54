//! The parts of every report for people: safe text, short paths, colours and wrapped lines.

use std::path::{Path, PathBuf};

use anstyle::{AnsiColor, Style};

use crate::base::model::{Notice, Verdict};

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default();
pub const HEADING: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

/// The space before each column.
pub const GAP: &str = "  ";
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
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        if is_unsafe(character) && !kept.contains(&character) {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe
}

fn is_unsafe(character: char) -> bool {
    let breaks_or_reorders_lines = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_invalid_in_xml = matches!(character, '\u{fffe}' | '\u{ffff}');
    character.is_control() || breaks_or_reorders_lines || is_invalid_in_xml
}

/// How many columns plain text takes in a terminal.
pub fn width_of(text: &str) -> usize {
    unicode_width::UnicodeWidthStr::width(text)
}

/// Text in a style, followed by the spaces that make it `width` columns wide.
pub fn cell(style: Style, text: &str, width: usize) -> String {
    paint(style, text) + &" ".repeat(width.saturating_sub(width_of(text)))
}

/// The words of a text, each with its space. A command in backquotes counts as one word if it fits into `room`.
fn unbroken_pieces(text: &str, room: usize) -> Vec<&str> {
    let end_of_word = |from: usize| text[from..].find(' ').map_or(text.len(), |space| from + space + 1);
    let mut pieces = Vec::new();
    let mut start = 0;
    while start < text.len() {
        let mut end = end_of_word(start);
        if let Some(length) = text[start..].strip_prefix('`').and_then(|command| command.find('`')) {
            let end_of_command = end_of_word(start + 1 + length);
            if width_of(text[start..end_of_command].trim_end()) <= room {
                end = end_of_command;
            }
        }
        pieces.push(&text[start..end]);
        start = end;
    }
    pieces
}

/// The sections that are not empty, with a blank line between them.
pub fn joined(mut sections: Vec<String>) -> String {
    sections.retain(|section| !section.is_empty());
    sections.join("\n")
}

/// Where a report will be read.
pub struct Page {
    /// `None` when the reader is not a terminal, and lines are left whole.
    pub width: Option<u16>,
    cwd: Option<PathBuf>,
    home: Option<PathBuf>,
}

pub fn verdict_style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Deny => BAD,
        Verdict::Ask => DOUBTFUL,
        Verdict::Allow | Verdict::None => GOOD,
    }
}

impl Page {
    pub fn new(width: Option<u16>, cwd: Option<PathBuf>, home: Option<&Path>) -> Self {
        let is_not_the_root = |folder: &PathBuf| folder.parent().is_some();
        let home = home.map(Path::to_owned).filter(is_not_the_root);
        // From the home folder or above it, `~/x` says more than a relative path.
        let holds_home = |cwd: &PathBuf| home.as_ref().is_some_and(|home| home.starts_with(cwd));
        let cwd = cwd.filter(|cwd| is_not_the_root(cwd) && !holds_home(cwd));
        Self { width: width.map(|width| width.max(NARROWEST)), cwd, home }
    }

    /// A path as the reader would type it.
    pub fn path(&self, path: impl AsRef<Path>) -> String {
        let path = path.as_ref();
        match self.cwd.as_ref().and_then(|cwd| path.strip_prefix(cwd).ok()) {
            Some(relative) => visible(&relative.to_string_lossy()),
            None => self.folder(path),
        }
    }

    /// A path that does not depend on the current folder.
    pub fn folder(&self, path: &Path) -> String {
        match self.home.as_ref().and_then(|home| path.strip_prefix(home).ok()) {
            Some(inside) => visible(&Path::new("~").join(inside).to_string_lossy()),
            None => visible(&path.to_string_lossy()),
        }
    }

    /// How many columns are left of a line after `indent`.
    pub fn room_after(&self, indent: usize) -> usize {
        self.width.map_or(usize::MAX, |width| usize::from(width).saturating_sub(indent))
    }

    /// Lays out text that starts at the column `indent`, and indents its later lines to match.
    ///
    /// It breaks lines only at spaces, so that a path or a command can be copied. A word that is too long stays whole.
    pub fn wrapped(&self, text: &str, indent: usize) -> String {
        let room = self.room_after(indent);
        let mut lines = Vec::new();
        for paragraph in text.split('\n') {
            let own_indent = &paragraph[..paragraph.len() - paragraph.trim_start_matches(' ').len()];
            let mut line = String::new();
            let mut used = 0;
            for word in unbroken_pieces(paragraph, room.saturating_sub(own_indent.len())) {
                if used > own_indent.len() && used + width_of(word.trim_end()) > room {
                    lines.push(line.trim_end().to_owned());
                    line = own_indent.to_owned();
                    used = own_indent.len();
                }
                line.push_str(word);
                used += width_of(word);
            }
            lines.push(line.trim_end().to_owned());
        }
        let margin = " ".repeat(indent);
        let mut wrapped = lines.remove(0);
        for line in lines {
            wrapped += &if line.is_empty() { "\n".to_owned() } else { format!("\n{margin}{line}") };
        }
        wrapped
    }

    pub fn paragraph(&self, text: &str) -> String {
        self.wrapped(&visible(text), 0) + "\n"
    }

    /// A title above its body, or nothing when the body is empty.
    pub fn section(&self, title: &str, body: String) -> String {
        if body.is_empty() { body } else { format!("{}\n{body}", paint(HEADING, title)) }
    }

    /// Two columns. Each row is the style of its label, the label, and its text.
    pub fn labelled(&self, rows: impl IntoIterator<Item = (Style, String, String)>) -> String {
        let rows: Vec<_> = rows.into_iter().collect();
        let label_width = rows.iter().map(|(_, label, _)| width_of(label)).max().unwrap_or(0);
        let mut table = String::new();
        for (style, label, text) in &rows {
            let text = self.wrapped(text, label_width + 2 * GAP.len());
            table += format!("{GAP}{}{GAP}{text}", cell(*style, label, label_width)).trim_end();
            table.push('\n');
        }
        table
    }

    pub fn notices<'n>(&self, notices: impl IntoIterator<Item = &'n Notice>) -> String {
        self.labelled(notices.into_iter().map(|notice| {
            let message = visible(&notice.message).replacen(&visible(&notice.source), &self.path(&notice.source), 1);
            (DOUBTFUL, notice.code.clone(), message)
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_break_at_spaces_and_keep_their_indent() {
        let page = Page::new(Some(40), None, None);
        let long = "x".repeat(45);
        let wrapped = page.wrapped(&format!("one two three\n  four five six {long} end"), 30);
        let lines: Vec<&str> = wrapped.lines().map(|line| line.strip_prefix(&" ".repeat(30)).unwrap_or(line)).collect();
        assert_eq!(lines, ["one two", "three", "  four", "  five six", &format!("  {long}"), "  end"]);
    }

    #[test]
    fn a_command_stays_on_one_line_if_it_fits_there() {
        let page = Page::new(Some(40), None, None);
        let advice = "This is not approved, so run `hookrun trust --all`. Thanks";
        assert_eq!(page.wrapped(advice, 0), "This is not approved, so run\n`hookrun trust --all`. Thanks");
        let too_long = format!("Run `hookrun {} x`", "y".repeat(35));
        assert_eq!(page.wrapped(&too_long, 0), format!("Run `hookrun\n{} x`", "y".repeat(35)));
    }
}
