//! The rules of `docs/architecture.md` that the compiler does not hold.
#![cfg(unix)]

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

struct SourceFile {
    path: PathBuf,
    /// The top-level module that it belongs to.
    module: String,
    /// Its text without comments and unit tests.
    code: String,
}

fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The modules in the order of the page's table.
fn documented_order() -> Vec<String> {
    let page = fs::read_to_string(checkout().join("docs/architecture.md")).unwrap();
    let section = page.split("\n## ").find(|section| section.starts_with("Modules")).unwrap();
    let row = Regex::new(r"(?m)^\| `(\w+)` \|").unwrap();
    row.captures_iter(section).map(|found| found[1].to_owned()).collect()
}

fn source_files() -> Vec<SourceFile> {
    let src = checkout().join("src");
    let test_start = Regex::new(r"(?m)^#\[(cfg\((all\()?test\b.*|test\])\n(mod \w+ \{|fn )").unwrap();
    let mut files = Vec::new();
    for entry in ignore::Walk::new(&src) {
        let path = entry.unwrap().into_path();
        let relative = path.strip_prefix(&src).unwrap().with_extension("");
        let is_test = relative.iter().any(|name| name.to_string_lossy().ends_with("tests"));
        let is_crate_root = path.parent() == Some(&src);
        if is_test || is_crate_root || path.extension().is_none_or(|ending| ending != "rs") {
            continue;
        }
        let text = fs::read_to_string(&path).unwrap();
        let before_tests = test_start.split(&text).next().unwrap();
        let lines: Vec<&str> = before_tests.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        let module = relative.iter().next().unwrap().to_string_lossy().into_owned();
        files.push(SourceFile { path, module, code: lines.join("\n") });
    }
    assert!(files.len() > 50);
    files
}

/// The modules named by `crate::a::…` and by `crate::{a, b}`.
fn imported_modules(code: &str) -> Vec<String> {
    static IMPORT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"crate::(?:(\w+)|\{([^}]*)\})").unwrap());
    let mut modules = Vec::new();
    for found in IMPORT.captures_iter(code) {
        let names = found.get(1).or(found.get(2)).unwrap().as_str();
        for name in names.split(',') {
            modules.push(name.trim().split("::").next().unwrap().to_owned());
        }
    }
    modules
}

#[test]
fn imports_point_one_way() {
    let order = documented_order();
    let place = |module: &str| order.iter().position(|known| known == module);
    let mut faults = Vec::new();
    for file in source_files() {
        assert!(place(&file.module).is_some(), "docs/architecture.md does not list `{}`", file.module);
        for imported in imported_modules(&file.code) {
            if place(&imported) > place(&file.module) {
                faults.push(format!("{} imports `{imported}`", file.path.display()));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

/// Fails if a file outside `folder` has code that matches `pattern`.
fn assert_only_in(folder: &str, pattern: &str) {
    let pattern = Regex::new(pattern).unwrap();
    let mut places = Vec::new();
    for file in source_files() {
        if pattern.is_match(&file.code) {
            places.push(file.path);
        }
    }
    assert!(!places.is_empty(), "nothing matches {pattern}");
    places.retain(|path| !path.starts_with(checkout().join(folder)));
    assert!(places.is_empty(), "{pattern} belongs in {folder}: {places:#?}");
}

#[test]
fn only_the_command_line_reads_variables_or_prints() {
    assert_only_in("src/cli", r"env::var|print!|println!");
}

#[test]
fn system_calls_stay_behind_one_seam() {
    assert_only_in("src/process/os", r"(libc|rustix|windows_sys|os::unix|os::windows)::");
}
