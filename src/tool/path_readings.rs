//! The files that a path may stand for.
//!
//! Tools tidy a path after their hooks have seen it, each tool and each version in its own way. hookrun does not try
//! to know which does what. It applies every known step, in every order, and guards judge all that comes of it.
//! `@%69nfra/a` is thus read as it stands, and as `%69nfra/a`, `@infra/a` and `infra/a`. A plain path has one reading.

use std::collections::HashSet;
use std::path::Path;

use ignore::WalkBuilder;
use percent_encoding::percent_decode_str;
use url::Url;

use super::Places;
use crate::base::model::{Platform, normalize};

pub const MOST_READINGS: usize = 64;
/// No system takes a longer one.
const LONGEST_PATH: usize = 32 << 10;
/// Gemini CLI searches the nearest 50 folders that are not ignored. This many entries, ignored or not, holds those.
pub const MOST_SEARCHED: usize = 100_000;
const QUOTES: [char; 2] = ['"', '\''];

/// Each gives `None`, or the same text, for a path that it leaves alone.
const STEPS: [fn(&str) -> Option<String>; 16] = [
    |path| Some(path.strip_prefix(is_blank)?.to_owned()),
    |path| Some(path.strip_suffix(is_blank)?.to_owned()),
    |path| Some(path.strip_prefix(QUOTES)?.strip_suffix(QUOTES)?.to_owned()),
    |path| Some(path.trim_matches(QUOTES).to_owned()),
    // A `\n`, `\r` or `\t` that is spelt out before a closing quote.
    |path| Some(path.strip_suffix(QUOTES)?.trim().strip_suffix(['n', 'r', 't'])?.strip_suffix('\\')?.to_owned() + "'"),
    |path| Some(path.strip_prefix('@')?.to_owned()),
    |path| Some(path.strip_prefix('@')?.trim_start_matches(['/', '\\']).to_owned()),
    |path| Some(path.replace('\0', "")),
    |path| Some(path.replace(['\t', '\r', '\n'], "")),
    |path| Some(path.replace(|letter: char| letter.is_whitespace() && letter > '\u{85}', " ")),
    |path| Some(path.replace('\\', "/")),
    // A folder whose name is `~`.
    |path| Path::new(path).starts_with("~").then(|| format!("./{path}")),
    of_file_url,
    percent_decoded,
    |path| percent_decoded(&without_inner_dots(path)?),
    on_windows_drive,
];

/// Every reading of `written`, which comes first. `None` when there are too many.
pub fn of(written: &str) -> Option<Vec<String>> {
    let mut readings = vec![written.to_owned()];
    let is_plain = |letter: char| letter.is_alphanumeric() || " ._-/".contains(letter);
    if written.chars().all(is_plain) && written.trim() == written && !Platform::CURRENT.is_windows() {
        return Some(readings);
    }
    let mut next = 0;
    while let Some(path) = readings.get(next).cloned() {
        for reading in STEPS.iter().filter_map(|step| step(&path)) {
            if !reading.is_empty() && !readings.contains(&reading) {
                readings.push(reading);
            }
        }
        if readings.len() > MOST_READINGS || (readings.len() > 1 && path.len() > LONGEST_PATH) {
            return None;
        }
        next += 1;
    }
    Some(readings)
}

/// Adds the files below `cwd` whose path ends in a reading that is not there. `None` when there are too many.
pub fn with_files_found(mut readings: Vec<String>, places: &Places) -> Option<Vec<String>> {
    let is_absent = |path: &&String| Path::new(path).is_relative() && !places.joined(path).exists();
    let endings: Vec<String> = readings.iter().filter(is_absent).cloned().collect();
    if endings.is_empty() {
        return Some(readings);
    }
    let names: HashSet<_> = endings.iter().filter_map(|ending| Path::new(ending).file_name()).collect();
    for (count, entry) in WalkBuilder::new(&places.cwd).standard_filters(false).build().flatten().enumerate() {
        let path = entry.path().to_string_lossy();
        if names.contains(entry.file_name()) && endings.iter().any(|end| path.replace('\\', "/").ends_with(end)) {
            readings.push(path.into_owned());
        }
        if count > MOST_SEARCHED || readings.len() > MOST_READINGS {
            return None;
        }
    }
    Some(readings)
}

/// JavaScript trims U+FEFF too.
fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || letter == '\u{feff}'
}

pub fn of_file_url(path: &str) -> Option<String> {
    let url = Url::parse(path).ok().filter(|url| url.scheme() == "file")?;
    Some(url.to_file_path().ok()?.to_string_lossy().into_owned())
}

fn percent_decoded(path: &str) -> Option<String> {
    Some(percent_decode_str(path).decode_utf8().ok()?.into_owned())
}

/// A tool that decodes `a%2Fb/../c` after it has taken the `..` out gets `c`, and not `a/c`.
fn without_inner_dots(path: &str) -> Option<String> {
    let mut inner = path;
    while let Some(rest) = inner.strip_prefix("../") {
        inner = rest;
    }
    let start = &path[..path.len() - inner.len()];
    (inner.contains('%') && inner.contains("..")).then(|| format!("{start}{}", normalize(Path::new(inner)).display()))
}

/// `/c/a`, `/mnt/c/a` and `/cygdrive/c/a` as `c:/a`, which is what they mean to the POSIX shells of Windows.
fn on_windows_drive(path: &str) -> Option<String> {
    let rest = ["/mnt/", "/cygdrive/", "/"].iter().find_map(|start| path.strip_prefix(start))?;
    let (drive, below) = rest.split_once('/')?;
    (Platform::CURRENT.is_windows() && drive.len() == 1).then(|| format!("{drive}:/{below}"))
}
