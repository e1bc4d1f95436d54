use std::path::Path;

use proptest::prelude::*;
use tempfile::TempDir;

use super::*;

fn job(program: Program, folder: &Path) -> Job {
    let variables =
        [("PATH", format!("{}/bin:/usr/bin:/bin", folder.display())), ("HOME", folder.display().to_string())];
    let folders = [("PLAIN_DIR", "/a/b"), ("SPACED_DIR", "/a b"), ("STAR_DIR", "*"), ("EMPTY_DIR", "")]
        .map(|(k, v)| (k, v.to_owned()));
    Job {
        program,
        environment: variables.into_iter().chain(folders).collect(),
        cwd: folder.to_owned(),
        stdin: Wire::verbatim("payload".into()),
        timeout: Duration::from_secs(60),
        streams: Streams { cap: 1 << 16, linger: Linger::UntilTimeout, stdout: Reading::Always },
        sandbox: None,
    }
}

fn under(shell: &str, command: &str) -> Program {
    Program::Script { language: Language::Posix, shell: shell.into(), text: command.into() }
}

/// What runs on macOS.
fn portable() -> Runner {
    Runner { helper: || None, deadline: None, linux_extras: false }
}

#[test]
fn the_portable_path_feeds_and_drains() {
    let folder = TempDir::new().unwrap();
    let outcome = portable().run(&job(under("/bin/sh", "cat; echo why >&2; exit 3"), folder.path()));
    assert_eq!((outcome.stdout.text(), outcome.stderr.text()), ("payload".into(), "why\n".into()));
    assert_eq!(outcome.ending, Ending::Exited(3));
}

#[test]
fn the_portable_path_kills_children_that_ignore_term_or_leave_the_group() {
    let folder = TempDir::new().unwrap();
    let own_group = if cfg!(target_os = "linux") { "setsid" } else { "set -m;" };
    // Each holds the pipe open for writing, so it ends only when all are dead.
    let command = format!("trap '' TERM; exec >pipe; sleep 600 & {own_group} sleep 600 & echo started; wait");
    let runner = portable();
    runner.run(&job(under("/bin/sh", "mkfifo pipe"), folder.path()));
    let hook = Job { timeout: Duration::from_secs(2), ..job(under("/bin/sh", &command), folder.path()) };
    let outcomes = runner.run_together(&[&hook, &job(under("/bin/sh", "cat pipe"), folder.path())]);
    assert_eq!(outcomes[0].ending, Ending::TimedOut(hook.timeout));
    assert_eq!((&outcomes[1].ending, outcomes[1].stdout.text()), (&Ending::Exited(0), "started\n".into()));
}

/// Programs that show how they were started, or that fail to start in some way.
fn programs() -> TempDir {
    let folder = TempDir::new().unwrap();
    let setup = r#"mkdir bin folder
        printf '#!/bin/sh\nprintf "[%%s]" "$0" "$@"; exit 7\n' >show
        printf '#!/bin/sh\nkill -TERM $$\n' >dies
        printf '#!/no/such/shell\n' >bad-shebang
        echo 'echo "$0" "$@"' >no-shebang
        cp show bin/on-path; cp show bin/echo; cp show not-executable
        chmod +x show dies bad-shebang no-shebang bin/*"#;
    assert_eq!(portable().run(&job(under("/bin/sh", setup), folder.path())).ending, Ending::Exited(0));
    folder
}

#[test]
fn a_program_with_a_root_variable_or_a_tilde_skips_the_shell() {
    let folder = programs();
    let Job { environment, cwd, .. } = job(Program::Direct(Vec::new()), folder.path());
    let skips = |command| plain::without_shell(Path::new("/bin/sh"), command, &environment, &cwd).is_some();
    assert!(["on-path -v 'a b'", "~/show", r#""$HOME"/show "${SPACED_DIR}/x""#].into_iter().all(skips));
    assert!(!["echo a", "./show $SPACED_DIR", "./show *", "./show; ./show", "absent"].into_iter().any(skips));
}

fn shells() -> Vec<&'static str> {
    ["/bin/sh", "/bin/bash"].into_iter().filter(|shell| Path::new(shell).exists()).collect()
}

const PROGRAMS: [&str; 14] = [
    "./show",
    "~/show",
    "\"$HOME\"/show",
    "${HOME}/show",
    "on-path",
    "echo",
    "exit",
    "./dies",
    "./no-shebang",
    "./bad-shebang",
    "./not-executable",
    "./folder",
    "absent",
    "/usr/bin/env",
];
const PIECES: [&str; 28] = [
    " ",
    " ",
    " ",
    " ",
    "a",
    "-e",
    "é",
    "'b c'",
    "\"d  e\"",
    "''",
    "\\ ",
    "\\n",
    "~",
    "~/x",
    "=",
    ":",
    "*",
    "?",
    "[a]",
    "{a,b}",
    "#",
    "!",
    "$PLAIN_DIR",
    "$SPACED_DIR",
    "\"$SPACED_DIR\"",
    "$STAR_DIR",
    "$EMPTY_DIR",
    "$UNSET_DIR",
];

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn skipping_the_shell_is_invisible(
        shell in proptest::sample::select(shells()),
        program in proptest::sample::select(&PROGRAMS[..]),
        pieces in proptest::collection::vec(proptest::sample::select(&PIECES[..]), 0..5),
    ) {
        let (folder, command) = (programs(), format!("{program} {}", pieces.concat()));
        let seen = |program| {
            let outcome = portable().run(&job(program, &folder.path().canonicalize().unwrap()));
            // The order of variables is the one thing that a shell does not keep.
            let mut lines: Vec<String> = outcome.stdout.text().lines().map(str::to_owned).collect();
            lines.sort();
            (lines, outcome.stderr.text().into_owned(), outcome.ending)
        };
        prop_assert_eq!(seen(under(shell, &command)), seen(Program::Direct([shell, "-c", &command].map(Into::into).into())));
    }
}
