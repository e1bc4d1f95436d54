use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use proptest::prelude::*;
use tempfile::TempDir;

use super::*;
use crate::base::files::canonicalize;
use crate::base::json::Wire;
use crate::base::model::{Ending, Outcome};

fn job(program: Program, folder: &Path) -> Job {
    let path = format!("{}/bin:/usr/bin:/bin", folder.display());
    let variables = [
        ("PATH", path.as_str()),
        ("HOME", folder.to_str().unwrap()),
        ("PLAIN_DIR", "/a/b"),
        ("SPACED_DIR", "/a b"),
        ("STAR_DIR", "*"),
        ("EMPTY_DIR", ""),
    ];
    Job {
        program,
        environment: variables.into_iter().collect(),
        cwd: folder.to_owned(),
        stdin: Wire::verbatim("payload".into()),
        timeout: Duration::from_secs(60),
        streams: Streams { cap: 1 << 16, linger: Linger::UntilTimeout, stdout: Reading::Always },
        sandbox: None,
    }
}

fn under(shell: impl Into<PathBuf>, command: &str) -> Program {
    Program::Script { language: Language::Posix, shell: shell.into(), text: command.into() }
}

fn sh(command: &str) -> Job {
    job(under("/bin/sh", command), Path::new("/"))
}

fn run(job: &Job) -> Outcome {
    Runner::new(None).run_all(&[Ok(job.clone())]).remove(0)
}

#[test]
fn a_job_gets_its_input_and_gives_both_streams_and_its_code_through_pipes_or_sockets() {
    let probe = sh("cat; echo why >&2; test -S /dev/fd/0 && test -S /dev/fd/1 && test -S /dev/fd/2");
    for (connection, code) in [(Connection::Pipes, 1), (Connection::Sockets, 0)] {
        let task = Task { connection, ..Task::new((), Ok(probe.clone())) };
        let mut outcomes = Vec::new();
        Runner::new(None).run_batch([task], |(), outcome| outcomes.push(outcome));
        assert_eq!(outcomes[0].stdout.text(), "payload");
        assert_eq!(outcomes[0].stderr.text(), "why\n");
        assert_eq!(outcomes[0].ending, Ending::Exited(code));
    }
}

#[test]
fn a_job_is_built_only_when_it_is_next_in_line() {
    let ended = Cell::new(0);
    let mut most_alive = 0;
    let tasks = (1..=50).map(|built| {
        most_alive = most_alive.max(built - ended.get());
        Task::new((), Ok(sh("exit 0")))
    });
    Runner::new(None).run_batch(tasks, |(), _| ended.set(ended.get() + 1));
    assert_eq!(ended.get(), 50);
    assert_eq!(most_alive, batch::MOST_AT_ONCE + 1);
}

#[test]
fn nothing_starts_after_the_deadline() {
    let folder = TempDir::new().unwrap();
    let outcomes = Runner::new(Some(Instant::now())).run_all(&[Ok(job(under("/bin/sh", ": >ran"), folder.path()))]);
    assert_eq!(outcomes[0].ending, Ending::TimedOut(Duration::ZERO));
    assert!(!folder.path().join("ran").exists());
}

#[test]
fn a_job_that_cannot_start_says_why() {
    let why = |job: Job| match run(&job).ending {
        Ending::SpawnFailed(why) => why,
        other => panic!("{other:?}"),
    };
    assert_eq!(why(Job { cwd: "/no/such".into(), ..sh("true") }), "there is no folder /no/such");
    assert_eq!(why(sh("echo \0")), "its command or environment has a NUL character");
    assert_eq!(why(job(under("/no/sh", "true"), Path::new("/"))), "'/no/sh' is not an executable file");
}

/// Programs that show how they were started, or that fail to start in some way.
fn programs() -> TempDir {
    let folder = TempDir::new().unwrap();
    let setup = r#"mkdir bin folder
        printf '#!/bin/sh\nprintf "[%%s]" "$0" "$@"; exit 7\n' >show
        printf '#!/no/such/shell\n' >bad-shebang
        echo 'echo "$0" "$@"' >no-shebang
        cp show bin/on-path; cp show bin/echo; cp show not-executable
        chmod +x show bad-shebang no-shebang bin/*
        ln -s /bin/bash sh"#;
    assert_eq!(run(&job(under("/bin/sh", setup), folder.path())).ending, Ending::Exited(0));
    folder
}

#[test]
#[cfg(target_os = "linux")]
fn a_program_with_a_root_variable_or_a_tilde_skips_a_known_shell() {
    let folder = programs();
    let skips = |shell: &str, command| plain::without_shell(&job(under(shell, command), folder.path())).is_some();
    for command in ["on-path -v 'a b'", "~/show", r#""$HOME"/show "${SPACED_DIR}/x""#] {
        assert!(skips("/bin/bash", command), "{command}");
        assert!(!skips("/bin/zsh", command), "{command}");
    }
    for command in ["echo a", "./show $SPACED_DIR", "./show *", "./show; ./show", "absent"] {
        assert!(!skips("/bin/bash", command), "{command}");
    }
}

/// `sh` without a folder stands for the link to bash that `programs` makes.
fn shells() -> Vec<&'static str> {
    if Path::new("/bin/bash").exists() { vec!["/bin/sh", "/bin/bash", "sh"] } else { vec!["/bin/sh"] }
}

const PROGRAMS: [&str; 13] = [
    "./show",
    "~/show",
    "\"$HOME\"/show",
    "${HOME}/show",
    "on-path",
    "echo",
    "exit",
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
        let folder = programs();
        let cwd = canonicalize(folder.path()).unwrap();
        let shell = cwd.join(shell);
        let command = format!("{program} {}", pieces.concat());
        let seen = |program| {
            let outcome = run(&job(program, &cwd));
            // The order of variables is the one thing that a shell does not keep.
            let mut lines: Vec<String> = outcome.stdout.text().lines().map(str::to_owned).collect();
            lines.sort();
            (lines, outcome.stderr.text().into_owned(), outcome.ending)
        };
        let always_the_shell = Program::Direct(vec![shell.clone().into(), "-c".into(), command.clone().into()]);
        prop_assert_eq!(seen(under(shell, &command)), seen(always_the_shell));
    }
}
