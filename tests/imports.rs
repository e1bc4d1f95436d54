//! The rules of `docs/architecture.md` that the compiler does not hold.
#![cfg(unix)]

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

struct SourceFile {
    path: PathBuf,
    /// Its path below `src`, without the ending: `run/engine/plan`.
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
    let row = Regex::new(r"(?m)^\| `([\w/]+)` \|").unwrap();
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
        let module = relative.to_string_lossy().trim_end_matches("/mod").to_owned();
        files.push(SourceFile { path, module, code: lines.join("\n") });
    }
    assert!(files.len() > 50);
    files
}

/// The paths that a file names from `crate` or `super`, written as its `module` is.
fn imports(file: &SourceFile) -> Vec<String> {
    static IMPORT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b(crate|super)((?:::\w+)*)(?:::\{([^}]*)\})?").unwrap());
    let parent = file.module.rsplit_once('/').map_or("", |(parent, _)| parent);
    let mut paths = Vec::new();
    for found in IMPORT.captures_iter(&file.code) {
        let start = if &found[1] == "super" { parent } else { "" };
        for name in found.get(3).map_or("", |names| names.as_str()).split(',') {
            let path = format!("{start}{}::{}", &found[2], name.trim()).replace("::", "/");
            paths.push(path.trim_matches('/').to_owned());
        }
    }
    paths
}

fn is_within(path: &str, module: &str) -> bool {
    Path::new(path).starts_with(module)
}

#[test]
fn imports_point_one_way() {
    let order = documented_order();
    let place = |path: &str| order.iter().position(|module| is_within(path, module));
    assert!(place("run/engine") < place("command"));
    let mut faults = Vec::new();
    for file in source_files() {
        let only_groups_modules = order.iter().any(|module| *module != file.module && is_within(module, &file.module));
        assert!(place(&file.module).is_some() || only_groups_modules, "docs/architecture.md lacks `{}`", file.module);
        for imported in imports(&file) {
            if place(&imported) > place(&file.module) {
                faults.push(format!("{} imports `{imported}`", file.path.display()));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

/// Fails if a file outside `modules` has code that matches `pattern`.
fn assert_only_in(modules: &[&str], pattern: &str) {
    let pattern = Regex::new(pattern).unwrap();
    let mut places = Vec::new();
    for file in source_files() {
        if pattern.is_match(&file.code) {
            places.push(file.module);
        }
    }
    assert!(!places.is_empty(), "nothing matches {pattern}");
    places.retain(|place| !modules.iter().any(|module| is_within(place, module)));
    assert!(places.is_empty(), "{pattern} belongs in {modules:?}: {places:#?}");
}

#[test]
fn only_the_command_line_reads_variables_or_prints() {
    assert_only_in(&["command"], r"env::var|print!|println!");
}

#[test]
fn system_calls_stay_behind_one_seam() {
    assert_only_in(&["process/os", "base/files"], r"(libc|rustix|windows_sys|os::unix|os::windows)::");
}

#[test]
fn no_two_files_import_each_other() {
    let files = source_files();
    let uses = |file: &SourceFile, other: &SourceFile| {
        let is_family = is_within(&file.module, &other.module) || is_within(&other.module, &file.module);
        !is_family && !other.path.ends_with("mod.rs") && imports(file).iter().any(|path| is_within(path, &other.module))
    };
    let mut pairs = Vec::new();
    for file in &files {
        let siblings = files.iter().filter(|other| other.path > file.path && other.path.parent() == file.path.parent());
        for other in siblings.filter(|other| uses(file, other) && uses(other, file)) {
            pairs.push(format!("{} and {}", file.module, other.module));
        }
    }
    assert!(pairs.is_empty(), "{pairs:#?}");
}
