//! Faulty scripts and sound ones, written as people write them. Each file in `forms` has one kind of fault.
//!
//! A case starts with `=== RUNNER [EVENT [MATCHER]] => FINDINGS`, and is a hook of Claude Code. With no event it guards
//! `Bash`. The runner `inline` makes the text the hook's own command.

use super::scripts::{BEFORE_BASH, Place};
use super::{findings, world};
use crate::support::*;

fn check_forms(cases: &'static str) {
    let world = world();
    world.write("lib.sh", "");
    let mut wrong = Vec::new();
    for case in cases.trim_start_matches("=== ").split("\n=== ") {
        let (heading, text) = case.split_once('\n').unwrap();
        let (setting, expected) = heading.split_once(" => ").unwrap();
        let (runner, place) = match setting.split(' ').collect::<Vec<_>>()[..] {
            [runner] => (runner, BEFORE_BASH),
            [runner, event] => (runner, Place { event, matcher: "*", ..BEFORE_BASH }),
            [runner, event, matcher] => (runner, Place { event, matcher, ..BEFORE_BASH }),
            _ => panic!("{heading}"),
        };
        let (program, file) = match runner {
            "python" => ("python3", "g.py"),
            "node" => ("node", "g.js"),
            shell => (shell, "g.sh"),
        };
        world.write(file, format!("{text}\n"));
        let command = if runner == "inline" {
            text.trim().to_owned()
        } else {
            format!("{program} \"$CLAUDE_PROJECT_DIR\"/{file}")
        };
        world.write("a.json", config("claude", &[hook(command).on(place.event).matching(place.matcher)]));
        let found = findings(&world, "claude:a.json");
        if found != expected.replace("sound", "") {
            wrong.push(format!("{case}\ngave [{found}]"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn the_guard_never_sees_the_call() {
    check_forms(include_str!("forms/sees_no_call.txt"));
}

#[test]
fn the_payload_is_damaged() {
    check_forms(include_str!("forms/damaged_payload.txt"));
}

#[test]
fn the_answer_is_dead() {
    check_forms(include_str!("forms/dead_answer.txt"));
}

#[test]
fn the_exit_code_is_lost() {
    check_forms(include_str!("forms/lost_exit.txt"));
}

#[test]
fn the_script_cannot_run() {
    check_forms(include_str!("forms/cannot_run.txt"));
}

#[test]
fn the_hook_does_too_much() {
    check_forms(include_str!("forms/too_much.txt"));
}
