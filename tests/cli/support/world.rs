use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use super::{Hook, Run, Starter, bash, config, plus, wait_until};

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// `make soak` names the release build here.
fn binary() -> PathBuf {
    std::env::var_os("HOOKRUN_BINARY").map_or(env!("CARGO_BIN_EXE_hookrun").into(), PathBuf::from)
}

pub struct World {
    _folder: TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
    pub project: PathBuf,
}

impl World {
    /// The project's name has a space, as real ones do.
    pub fn new() -> Self {
        Self::with_project("my app")
    }

    pub fn with_project(path: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let (home, project) = (root.join("home"), root.join(path));
        [&home, &project.join(".git")].iter().for_each(|made| fs::create_dir_all(made).unwrap());
        Self { _folder: folder, root, home, project }
    }

    /// A path in the project, or with `~/` in the home, or with `//` in the system root.
    pub fn path(&self, path: &str) -> PathBuf {
        match (path.strip_prefix("~/"), path.strip_prefix("//")) {
            (Some(inside), _) => self.home.join(inside),
            (_, Some(inside)) => self.root.join("system").join(inside),
            _ => self.project.join(path),
        }
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn write_json(&self, path: &str, content: Value) -> PathBuf {
        self.write(path, format!("{content:#}\n"))
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_default()
    }

    /// A child writes it: a file that this process has open for writing is busy to any `exec` on another thread.
    pub fn executable(&self, path: &str, text: &str) -> PathBuf {
        let (draft, path) = (self.write("~/draft", text), self.path(path));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        assert!(Command::new("cp").args([&draft, &path]).status().unwrap().success());
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    pub fn script(&self, path: &str, body: &str) -> PathBuf {
        self.executable(path, &format!("#!/bin/sh\n{body}\n"))
    }

    /// Copies what is in a folder of the checkout into the project.
    pub fn copy_in(&self, folder: &str) {
        assert!(
            Command::new("cp")
                .arg("-R")
                .args([&checkout().join(folder).join("."), &self.project])
                .status()
                .unwrap()
                .success()
        );
    }

    pub fn user_file(dialect: &str) -> String {
        let name = match dialect {
            "claude" | "claurst" | "gemini" => "settings.json",
            "jan" => "config.toml",
            "copilot" => "hooks/a.json",
            _ => "hooks.json",
        };
        format!("~/.{dialect}/{name}")
    }

    /// Gives the user these hooks, and no others, in a dialect.
    pub fn give(&self, dialect: &str, hooks: &[Hook]) -> PathBuf {
        self.write(&Self::user_file(dialect), config(dialect, hooks))
    }

    /// The folder where Jan keeps this project's files, as `list` reports it.
    pub fn jan_store(&self) -> String {
        let sources = self.list("").column("sources", "path");
        sources.iter().find_map(|path| path.strip_suffix("/agent.toml")).unwrap().to_owned()
    }

    pub fn marks(&self) -> Vec<String> {
        self.read("~/marks").lines().map(str::to_owned).collect()
    }

    pub fn seen(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(&format!("~/{name}"))).unwrap_or_else(|_| panic!("the spy {name} did not run"))
    }

    pub fn pid(&self, name: &str) -> String {
        wait_until("the hook has started", || self.read(&format!("~/{name}")).ends_with('\n'));
        self.read(&format!("~/{name}")).trim().to_owned()
    }

    fn start(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        let folders =
            [binary().parent().unwrap().to_owned(), "/usr/local/bin".into(), "/usr/bin".into(), "/bin".into()];
        command.env_clear().env("HOME", &self.home).env("HOOKRUN_SYSTEM_ROOT", self.root.join("system"));
        command.env("PATH", std::env::join_paths(folders).unwrap()).current_dir(&self.project);
        command
    }

    /// The arguments are split as a shell would.
    pub fn hookrun(&self, arguments: &str) -> Starter {
        let mut command = self.start(binary());
        command.args(shell_words::split(arguments).unwrap());
        Starter::new(command)
    }

    pub fn shell(&self, script: &str) -> Starter {
        let mut command = self.start("/bin/sh");
        command.args(["-c", script]);
        Starter::new(command)
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.hookrun(arguments).run()
    }

    /// `arguments` starts with the event.
    pub fn fire(&self, arguments: &str, payload: Value) -> Run {
        self.hookrun(&format!("fire {arguments}")).stdin(payload.to_string()).run()
    }

    /// Fires before a harmless shell call.
    pub fn fire_ls(&self, flags: &str) -> Run {
        self.fire(&format!("PreToolUse {flags}"), bash("ls"))
    }

    pub fn list(&self, flags: &str) -> Run {
        self.run(&format!("list --format json {flags}")).exits(0)
    }

    pub fn trust(&self) -> Run {
        self.run("trust --yes").exits(0)
    }

    /// Checks the gist of each command's answer as the only hook. `event` is the caller's name, then the file's.
    #[track_caller]
    pub fn check_answers(&self, dialect: &str, event: &str, table: &[(&str, &str)]) {
        let (fired, written) = event.split_once('=').unwrap_or((event, event));
        let payload = plus(bash("ls"), serde_json::json!({"tool_response": "done", "prompt": "hi"}));
        for (command, gist) in table {
            self.give(dialect, &[hook_on(command, written)]);
            assert_eq!(
                self.fire(&format!("{fired} --dialect {dialect}"), payload.clone()).gist(),
                *gist,
                "{event}: {command}"
            );
        }
    }

    /// Checks whether each matcher picks a tool.
    #[track_caller]
    pub fn check_matchers(&self, dialect: &str, table: &[(&str, &str, bool)]) {
        for (matcher, tool, matches) in table {
            self.give(dialect, &[super::hook("true").matching(matcher)]);
            let run = self.fire(&format!("PreToolUse --dialect {dialect}"), super::call(tool, serde_json::json!({})));
            assert_eq!(!run.outcomes().is_empty(), *matches, "{matcher:?} on {tool}");
        }
    }
}

fn hook_on(command: &str, event: &str) -> Hook {
    super::hook(command).on(event)
}
