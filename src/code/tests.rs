use std::fs;

use super::*;
use crate::base::model::Environment;
use crate::process::{Language, Program};

/// Each link of a hook whose project has these files, as `KIND TARGET`.
fn links(command: &str, files: &[(&str, &str)]) -> Vec<String> {
    let project = tempfile::tempdir().unwrap();
    let folder = project.path();
    for (name, text) in files {
        fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        fs::write(folder.join(name), text).unwrap();
    }
    let machine =
        HookMachine { environment: &Environment::default(), folder, project_root: folder, decides_tests: true };
    let cache = ScriptCache::default();
    let read = |path: &std::path::Path| cache.file(path, || Some(ScriptFile::new(path, &fs::read(path).ok()?, true)));
    let open = |_: &HookCode, link: &Link| read(link.path()?);
    let program = Program::Script { language: Language::Posix, shell: "sh".into(), text: command.into() };
    let code = CodeSearch { machine, hook_folder: folder, open: &open }.run(&program, &[]);
    let shown = |link: &Link| match link.path().and_then(|path| path.strip_prefix(folder).ok()) {
        Some(path) => format!("{:?} {}", link.kind, path.to_string_lossy().replace('\\', "/")),
        None => format!("{:?}", link.target),
    };
    code.links.iter().map(shown).collect()
}

#[test]
fn a_hook_is_followed_through_every_language() {
    let files = [
        ("h/run.sh", "exec python3 \"$(dirname \"$0\")/$1.py\""),
        ("h/g.py", "import json, lib\nopen(Path(__file__).parent / 'rules.json')\nos.system(f'tsx {HERE}/c.ts')"),
        ("h/lib.py", "import lib\nopen('log', 'a')"),
        ("h/c.ts", "import { a } from './a.js';\nconst b: number = require(name) as number;"),
        ("h/a.ts", ""),
    ];
    let expected = "Starts h/run.sh, Starts h/g.py, Imports h/lib.py, Reads h/rules.json, Inline, Imports h/lib.py, \
        Writes h/log, Starts h/c.ts, Imports h/a.ts, Unknown";
    assert_eq!(links("d=h; cd $d; sh run.sh g; cd -", &files).join(", "), expected);
}
