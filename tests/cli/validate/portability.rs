//! What is written for one system and checked for another.

use super::scripts::{BEFORE_BASH, Place};
use super::{CLAUDE, check, check_with, validate, world};
use crate::support::*;

const LACKING: &str = "warning not-portable";

#[test]
fn macos_has_an_old_bash_and_bsd_tools() {
    let faulty = [
        "mapfile -t words",
        "declare -A seen",
        "f() { local -n out=$1; }; f x",
        "shopt -s globstar",
        "[[ -v MODE ]] && true",
        "word=$(cat); case \"${word,,}\" in sudo) REFUSE;; esac",
        "words=(a b); : \"${words[-1]}\"",
        "true &>> log",
        "if grep -qP 'a\\d'; then REFUSE; fi",
        "grep -oP x || exit 0",
        "sed -i 's/a/b/' notes",
        "when=$(date -d yesterday)",
        "stat -c %Y notes",
        "timeout 5 true",
        "cat log | tac",
    ];
    let sound = [
        "declare -a words; local -r x=1",
        "# mapfile and ${word,,} are too new",
        "(( BASH_VERSINFO[0] >= 4 )) && mapfile -t words",
        "grep -qE P",
        "sed -i '' 's/a/b/' notes; sed -i.bak 's/a/b/' notes",
        "stat -c %Y notes 2>/dev/null || stat -f %m notes",
        "stat -f %m notes 2>/dev/null || stat -c %Y notes",
        "command -v timeout >/dev/null && timeout 5 true",
        "if [ \"$(uname)\" = Linux ]; then sed -i 's/a/b/' notes; fi",
        "echo timeout 5 >&2",
    ];
    let macos = Place { flags: "--platform macos", ..BEFORE_BASH };
    macos.check("bash", &faulty.map(|script| (script, LACKING)));
    macos.check("bash", &sound.map(|script| (script, "")));
    macos.check("zsh", &[("declare -A seen", "")]);
    Place { flags: "--platform linux", ..BEFORE_BASH }.check("bash", &faulty.map(|script| (script, "")));
}

#[test]
fn python_for_windows_lacks_some_modules() {
    Place { matcher: "Write", flags: "--platform windows", ..BEFORE_BASH }.check(
        "python",
        &[
            ("import fcntl", "error not-portable"),
            ("from pwd import getpwuid", "error not-portable"),
            ("try:\n  import fcntl\nexcept ImportError:\n  pass", ""),
            ("if os.name != 'nt':\n  import termios", ""),
        ],
    );
}

#[test]
fn only_cmd_expands_a_name_between_percent_signs() {
    let table = [
        (hook("node \"%CLAUDE_PROJECT_DIR%/g.js\""), "error unknown-variable"),
        (hook("cd %USERPROFILE% && true"), "warning unknown-variable"),
        (hook("date +%Y%m%d >&2; printf %s%s a b >&2"), ""),
    ];
    check("claude", &table);
    check_with("--platform windows", "claude", &table);
    check_with("--platform windows", "claude", &[(hook("cmd /c \"%USERPROFILE%/g.cmd\""), "")]);
}

#[cfg(unix)]
#[test]
fn a_windows_path_starts_no_program_elsewhere() {
    let programs = [r#""D:\Dev Tools\bash.exe" -c true"#, r"'C:\tools\guard.exe'", "C:/tools/guard.exe"];
    check("claude", &programs.map(|command| (hook(command), "error missing-script")));
    check_with("--platform windows", "claude", &programs.map(|command| (hook(command), "")));
    let world = world();
    world.write(CLAUDE, config("claude", &[hook(programs[0])]));
    assert_has(&validate(&world, "").stdout, "Give the program's name alone");
}

#[test]
fn a_change_of_letter_case_gets_advice_for_the_old_bash() {
    let world = world();
    world.write(CLAUDE, config("claude", &[hook("bash -c 'echo ${USER,,} >&2'")]));
    assert_has(&validate(&world, "--platform macos").stdout, "Change the text with `tr` or `printf`");
}
