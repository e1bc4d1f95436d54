use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use super::{Hook, Run, Starter, bash, config, plus, wait_until};

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// `make soak` and `make test-release` name the release build in `HOOKRUN_BINARY`.
fn binary() -> PathBuf {
    let path = std::env::var_os("HOOKRUN_BINARY").unwrap_or(env!("CARGO_BIN_EXE_hookrun").into());
    std::path::absolute(path).unwrap()
}

/// A scratch machine: a home folder, a project, and a root for machine-wide files.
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
        let resolved = folder.path().canonicalize().unwrap();
        let root = PathBuf::from(resolved.to_str().unwrap().trim_start_matches(r"\\?\"));
        let home = root.join("home");
        let project = root.join(path);
        fs::create_dir_all(&home).unwrap();
        fs::create_dir_all(project.join(".git")).unwrap();
        fs::write(project.join(".git/HEAD"), "ref: refs/heads/main\n").unwrap();
        Self { _folder: folder, root, home, project }
    }

    /// A path in the project, or with `~/` in the home, or with `//` in the system root.
    pub fn path(&self, path: &str) -> PathBuf {
        let native = |relative: &str| relative.replace('/', std::path::MAIN_SEPARATOR_STR);
        if let Some(inside) = path.strip_prefix("~/") {
            self.home.join(native(inside))
        } else if let Some(inside) = path.strip_prefix("//") {
            self.root.join("system").join(native(inside))
        } else {
            // With one slash too few, `//etc/…` would name this machine's own settings.
            let is_outside = Path::new(path).has_root() && !Path::new(path).starts_with(&self.root);
            assert!(!is_outside, "{path} is outside the scratch folder");
            self.project.join(native(path))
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
    #[cfg(unix)]
    pub fn executable(&self, path: &str, text: &str) -> PathBuf {
        use std::os::unix::fs::PermissionsExt;

        let draft = self.write("~/draft", text);
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        assert!(Command::new("cp").args([&draft, &path]).status().unwrap().success());
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    #[cfg(unix)]
    pub fn script(&self, path: &str, body: &str) -> PathBuf {
        self.executable(path, &format!("#!/bin/sh\n{body}\n"))
    }

    /// Copies what is in a folder of the checkout into the project.
    pub fn copy_in(&self, folder: &str) {
        let contents = checkout().join(folder).join(".");
        let status = Command::new("cp").arg("-R").arg(contents).arg(&self.project).status().unwrap();
        assert!(status.success());
    }

    pub fn user_file(dialect: &str) -> String {
        let name = match dialect {
            "claude" | "claurst" | "gemini" | "qwen" => "settings.json",
            "antigravity" => return "~/.gemini/config/hooks.json".into(),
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
        let file = sources.iter().map(Path::new).find(|path| path.ends_with("agent.toml")).unwrap();
        file.parent().unwrap().to_str().unwrap().to_owned()
    }

    /// What the `mark` commands have recorded, in order.
    pub fn marks(&self) -> Vec<String> {
        self.read("~/marks").lines().map(str::to_owned).collect()
    }

    /// The payload that the `spy` of this name received.
    pub fn seen(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(&format!("~/{name}"))).unwrap_or_else(|_| panic!("the spy {name} did not run"))
    }

    /// The process id of the `sleeper` of this name, once it has started.
    pub fn pid(&self, name: &str) -> String {
        wait_until("the hook has started", || self.read(&format!("~/{name}")).ends_with('\n'));
        self.read(&format!("~/{name}")).trim().to_owned()
    }

    /// A command in the project, which sees nothing of the real user.
    pub fn start(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.project).env_clear().env("HOOKRUN_SYSTEM_ROOT", self.root.join("system"));
        let mut folders = vec![binary().parent().unwrap().to_owned()];
        if cfg!(windows) {
            for name in ["SystemRoot", "ComSpec", "PATHEXT", "TEMP", "TMP"] {
                command.env(name, std::env::var_os(name).unwrap());
            }
            command.env("USERPROFILE", &self.home).env("LOCALAPPDATA", self.path("~/AppData/Local"));
            folders.extend(std::env::split_paths(&std::env::var_os("PATH").unwrap()));
            command.env("Path", std::env::join_paths(folders).unwrap());
        } else {
            folders.extend(["/usr/local/bin", "/usr/bin", "/bin"].map(PathBuf::from));
            command.env("HOME", &self.home).env("PATH", std::env::join_paths(folders).unwrap());
        }
        command
    }

    #[cfg(windows)]
    pub fn binary(&self) -> PathBuf {
        binary()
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
            self.give(dialect, &[super::hook(command).on(written)]);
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
