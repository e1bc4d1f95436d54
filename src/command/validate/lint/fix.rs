//! Mends the faults that have one right answer. All changes are worked out in memory, and written afterwards.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::report::ScriptRepair;
use super::review_only;
use crate::agent;
use crate::base::document::{Document, Encoding, Finding, MAX_BYTES, Repair, TextEdit};
use crate::base::files::{canonicalize, change_file, make_executable, read_regular};
use crate::base::model::{Code, Scope, Span};
use crate::contract::{ConfigFile, ReadOptions, Source};
use crate::run::load::Config;

/// One repair uncovers the next, and repairs of one string take a round each. No real file needs so many.
const MOST_ROUNDS: usize = 128;

/// What is to be done to one file.
#[derive(Default)]
pub struct FileFix {
    pub path: PathBuf,
    /// The code of each fault that it mends.
    pub mended: Vec<Code>,
    pub text: Option<TextChange>,
    pub makes_executable: bool,
}

pub struct TextChange {
    pub before: String,
    pub after: String,
}

/// What may be mended.
pub struct Permission<'a> {
    pub is_wanted: &'a dyn Fn(&Source) -> bool,
    /// The config files were named by the user, and not discovered.
    pub are_named: bool,
    pub muted: &'a [Code],
}

impl FileFix {
    pub fn write(&self) -> io::Result<()> {
        if let Some(text) = &self.text {
            change_file(&self.path, &text.before, Some(&text.after))?;
        }
        if self.makes_executable {
            make_executable(&self.path)?;
        }
        Ok(())
    }
}

/// Leaves `config` as it will be once the changes are written.
pub fn plan(config: &mut Config, permission: &Permission) -> Vec<FileFix> {
    let root = config.project.root.clone();
    let may_change = |source: &Source| {
        let is_the_projects = !matches!(source.scope, Scope::User | Scope::Managed) && is_inside(&source.path, &root);
        (permission.is_wanted)(source) && (permission.are_named || is_the_projects)
    };
    let mut changes = BTreeMap::new();
    let mut script_repairs = Vec::new();
    for _ in 0..MOST_ROUNDS {
        let review = review_only(config, &may_change);
        script_repairs = review.script_repairs;
        let mut findings = review.findings;
        findings.retain(|finding| finding.repair.is_some() && !permission.muted.contains(&finding.code));
        if !mend_configs(config, &findings, &mut changes) {
            break;
        }
    }
    for ScriptRepair { path, code } in BTreeSet::from_iter(script_repairs) {
        if is_inside(&path, &root) && !permission.muted.contains(&code) {
            mend_script(&path, code, &mut changes);
        }
    }
    changes.into_values().collect()
}

/// A link may lead out of the project.
fn is_inside(path: &Path, root: &Path) -> bool {
    canonicalize(path).is_ok_and(|real| real.starts_with(root))
}

fn change_of<'c>(changes: &'c mut BTreeMap<PathBuf, FileFix>, path: &Path) -> &'c mut FileFix {
    changes.entry(path.to_owned()).or_insert_with(|| FileFix { path: path.to_owned(), ..FileFix::default() })
}

/// Says whether any file changed.
fn mend_configs(config: &mut Config, findings: &[Finding], changes: &mut BTreeMap<PathBuf, FileFix>) -> bool {
    let mut by_document: BTreeMap<*const Document, Vec<&Finding>> = BTreeMap::new();
    for finding in findings {
        by_document.entry(Rc::as_ptr(&finding.document)).or_default().push(finding);
    }
    let platform = config.environment.platform();
    let options = ReadOptions { all: agent::DIALECTS, platform, only_event: None, checks_matchers_until: None };
    let mut has_changed = false;
    for file in config.dialects.iter_mut().flat_map(|loaded| &mut loaded.files) {
        let Some(document) = file.document.clone() else { continue };
        let Some(findings) = by_document.get(&Rc::as_ptr(&document)) else { continue };
        let mark = match document.encoding {
            Encoding::Utf8 => "",
            Encoding::Utf8WithBom => "\u{feff}",
            Encoding::Utf16 | Encoding::Malformed => continue,
        };
        let before = format!("{mark}{}", document.text);
        let earlier = changes.get(&document.path).and_then(|change| change.text.as_ref());
        // Two dialects may read one file. The first to mend it keeps it.
        if earlier.is_some_and(|earlier| earlier.after != before) {
            continue;
        }
        let original = earlier.map_or(before, |earlier| earlier.before.clone());
        let (text, mended) = with_repairs(&document.text, findings);
        let after = format!("{mark}{text}");
        let reread =
            ConfigFile::read(Source::clone(&file.source), Document::new(&document.path, after.as_bytes()), options);
        if text == document.text || reread.status != file.status || reread.hooks.len() < file.hooks.len() {
            continue;
        }
        *file = reread;
        has_changed = true;
        let change = change_of(changes, &document.path);
        change.mended.extend(mended);
        change.text = Some(TextChange { before: original, after });
    }
    has_changed
}

/// Applies the repairs that keep clear of each other, and gives their codes. The rest wait for the next round.
fn with_repairs(text: &str, findings: &[&Finding]) -> (String, Vec<Code>) {
    let start_of = |repair: &Repair| repair.edits.iter().map(|edit| edit.span.start).min().unwrap_or_default();
    let mut findings = findings.to_vec();
    findings.sort_by_cached_key(|finding| finding.repair.as_ref().map(start_of));
    let mut new_event_names = BTreeSet::new();
    let mut mended = Vec::new();
    let mut result = String::new();
    let mut copied_to = 0;
    for Finding { repair, code, .. } in findings {
        let Some(repair) = repair else { continue };
        if !mended.is_empty() && start_of(repair) <= copied_to {
            continue;
        }
        // Two misspellings of one event would become a repeated key, and the agent would keep only the last.
        if *code == Code::UnknownEvent && !new_event_names.insert(repair.edits.first().map(|edit| &edit.text)) {
            continue;
        }
        let mut edits: Vec<&TextEdit> = repair.edits.iter().collect();
        edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
        for edit in edits {
            result += &text[copied_to..edit.span.start];
            result += &edit.text;
            copied_to = edit.span.end;
        }
        mended.push(*code);
    }
    (result + &text[copied_to..], mended)
}

fn mend_script(path: &Path, code: Code, changes: &mut BTreeMap<PathBuf, FileFix>) {
    if code == Code::NotExecutable {
        change_of(changes, path).makes_executable = true;
    } else {
        let Ok(Some((bytes, _))) = read_regular(path, MAX_BYTES) else { return };
        let Ok(before) = String::from_utf8(bytes) else { return };
        let lines: Vec<&str> = before.split('\n').map(|line| line.trim_end_matches('\r')).collect();
        let after = lines.join("\n");
        change_of(changes, path).text = Some(TextChange { before, after });
    }
    change_of(changes, path).mended.push(code);
}

/// A repair that gives a string of a config another value, in the same quotes where it can. `None` for a form of string
/// that is left alone, such as one of several lines.
pub fn replacing_string(document: &Document, span: &Span, old: &str, new: &str) -> Option<Repair> {
    let written = document.text.get(span.clone())?;
    // YAML also has text without quotes, which cannot start with one.
    let is_bare = written == old && document.text[..span.start].ends_with(": ");
    let is_in_double_quotes = serde_json::from_str::<String>(written).is_ok_and(|value| value == old);
    let text = if written == format!("'{old}'") && !new.contains('\'') {
        format!("'{new}'")
    } else if is_bare && new.starts_with(char::is_alphabetic) {
        new.to_owned()
    } else if is_bare || is_in_double_quotes {
        serde_json::to_string(new).ok()?
    } else {
        return None;
    };
    (old != new).then(|| Repair { edits: vec![TextEdit { span: span.clone(), text }] })
}
