//! The Windows build, with real `cmd`, PowerShell, bash and Python hooks. `make test-windows` runs these under Wine.

mod commands;
mod install;
mod paths;
mod processes;
mod shells;

use crate::support::*;

/// Interpreters are slow to start under Wine, and no test here is about a default timeout.
fn patient(command: &str) -> Hook {
    hook(command).with("timeout", 200)
}

/// Writes a Python script into the home folder, and gives a command that runs it under any shell.
fn python(world: &World, name: &str, code: &str) -> String {
    let path = world.write(&format!("~/{name}.py"), format!("import json, os, subprocess, sys, time\n{code}\n"));
    format!("python \"{}\"", path.display())
}

const CMD_DENY: &str = "echo NO>&2& exit 2";
