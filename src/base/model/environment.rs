use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Platform;

/// Environment variables as a value, so that nothing below `command` reads the process's own.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Environment {
    variables: Vec<(OsString, OsString)>,
    /// Hooks get these, and hookrun takes no choice of its own from them.
    ignored: Vec<String>,
    platform: Platform,
}

impl Environment {
    /// The system whose conventions apply. It is the one that hookrun runs on, unless `on_platform` named another.
    pub fn platform(&self) -> Platform {
        self.platform
    }

    /// The same variables, for reading hooks as another system would. Nothing may be run with the result.
    pub fn on_platform(&self, platform: Platform) -> Self {
        Self { platform, ..self.clone() }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&OsStr, &OsStr)> {
        self.variables.iter().map(|(name, value)| (name.as_os_str(), value.as_os_str()))
    }

    pub fn get(&self, name: &str) -> Option<&OsStr> {
        let index = self.index_of(name)?;
        Some(&self.variables[index].1)
    }

    /// Windows ignores the case of a name, and spells `PATH` as `Path`.
    fn index_of(&self, name: &str) -> Option<usize> {
        if self.platform.is_windows() {
            self.variables.iter().position(|(known, _)| known.eq_ignore_ascii_case(name))
        } else {
            self.variables.iter().position(|(known, _)| known == name)
        }
    }

    pub fn text(&self, name: &str) -> Option<Cow<'_, str>> {
        self.get(name).map(OsStr::to_string_lossy)
    }

    /// A variable that steers hookrun. An empty one counts as unset.
    fn steering(&self, name: &str) -> Option<&OsStr> {
        self.get(name).filter(|value| !value.is_empty() && !self.ignored.iter().any(|ignored| ignored == name))
    }

    /// Keeps variables from steering hookrun.
    pub fn ignore(&mut self, names: impl IntoIterator<Item = String>) {
        self.ignored.extend(names);
    }

    pub fn setting(&self, name: &str) -> Option<String> {
        Some(self.steering(name)?.to_string_lossy().into_owned())
    }

    pub fn is_switched_on(&self, name: &str) -> bool {
        self.steering(name).is_some_and(|value| value == "1")
    }

    /// A variable that names a file or folder.
    pub fn path(&self, name: &str) -> Option<&Path> {
        self.steering(name).map(Path::new)
    }

    /// The variable that names the home folder. It follows the real system, where the user's files are. On Windows
    /// the agents ignore `HOME`, which Git Bash sets and other shells do not.
    pub const HOME_VARIABLE: &str = if Platform::CURRENT.is_windows() { "USERPROFILE" } else { "HOME" };

    pub fn home(&self) -> Option<&Path> {
        self.path(Self::HOME_VARIABLE)
    }

    /// The folder that `variable` names, else `below_home` in the home folder.
    pub fn folder(&self, variable: &str, below_home: &str) -> Option<PathBuf> {
        match self.path(variable) {
            Some(folder) => Some(folder.to_owned()),
            None => Some(join_relative(self.home()?, below_home)),
        }
    }

    /// Like `folder`, for the XDG variables, whose relative values do not count.
    pub fn xdg_folder(&self, variable: &str, below_home: &str) -> Option<PathBuf> {
        match self.path(variable) {
            Some(folder) if folder.is_absolute() => Some(folder.to_owned()),
            _ => Some(join_relative(self.home()?, below_home)),
        }
    }

    /// Where hookrun keeps approvals and history.
    pub fn state_folder(&self) -> Option<PathBuf> {
        let shared_folder = if Platform::CURRENT.is_windows() {
            self.xdg_folder("LOCALAPPDATA", "AppData/Local")
        } else {
            self.xdg_folder("XDG_STATE_HOME", ".local/state")
        };
        Some(shared_folder?.join("hookrun"))
    }

    /// A machine-wide path such as `/etc/codex` or `C:\ProgramData\Cursor`. When `HOOKRUN_SYSTEM_ROOT` is set, that
    /// folder takes the place of the root or the drive.
    pub fn system_path(&self, absolute: &str) -> PathBuf {
        let (root, below_root) = match absolute.split_at_checked(3) {
            Some((drive, rest)) if drive.ends_with(":\\") && Platform::CURRENT.is_windows() => (drive, rest),
            Some((drive, rest)) if drive.ends_with(":\\") => ("/", rest),
            _ => ("/", absolute),
        };
        let root = self.path("HOOKRUN_SYSTEM_ROOT").unwrap_or(Path::new(root));
        join_relative(root, &below_root.replace('\\', "/"))
    }

    pub fn set(&mut self, name: &str, value: impl Into<OsString>) {
        match self.index_of(name) {
            Some(index) => self.variables[index].1 = value.into(),
            None => self.variables.push((name.into(), value.into())),
        }
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&str) -> bool) {
        self.variables.retain(|(name, _)| keep(&name.to_string_lossy()));
    }
}

impl Default for Environment {
    fn default() -> Self {
        Self { variables: Vec::new(), ignored: Vec::new(), platform: Platform::CURRENT }
    }
}

impl<K: Into<OsString>, V: Into<OsString>> FromIterator<(K, V)> for Environment {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        let variables = pairs.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        Self { variables, ..Self::default() }
    }
}

/// A machine-wide folder, on each system.
pub struct SystemFolder {
    pub linux: &'static str,
    pub macos: &'static str,
    pub windows: &'static str,
}

impl SystemFolder {
    pub fn path(&self, environment: &Environment) -> PathBuf {
        environment.system_path(match environment.platform {
            Platform::Linux => self.linux,
            Platform::MacOs => self.macos,
            Platform::Windows => self.windows,
        })
    }
}

/// Joins a relative path that is written with `/`, so that the result has only this system's separator.
pub fn join_relative(folder: &Path, relative: &str) -> PathBuf {
    let mut path = PathBuf::with_capacity(folder.as_os_str().len() + 1 + relative.len());
    path.push(folder);
    path.extend(relative.split('/').filter(|name| !name.is_empty()));
    path
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_windows_ignores_the_case_of_a_name() {
        let variables: Environment = [("Path", "old")].into_iter().collect();
        assert_eq!(variables.on_platform(Platform::Linux).get("PATH"), None);

        let mut on_windows = variables.on_platform(Platform::Windows);
        on_windows.set("PATH", "new");
        assert_eq!(on_windows.iter().collect::<Vec<_>>(), [(OsStr::new("Path"), OsStr::new("new"))]);
    }

    #[test]
    fn the_system_root_replaces_the_root_or_the_drive() {
        let variables: Environment = [("HOOKRUN_SYSTEM_ROOT", "root")].into_iter().collect();
        assert_eq!(variables.system_path("/etc/codex"), Path::new("root/etc/codex"));
        assert_eq!(variables.system_path(r"C:\ProgramData\Cursor"), Path::new("root/ProgramData/Cursor"));
    }

    #[test]
    fn state_is_kept_where_the_system_keeps_it() {
        let (home, below_home) = if cfg!(windows) { (r"C:\me", "AppData/Local") } else { ("/me", ".local/state") };
        let variables: Environment =
            [(Environment::HOME_VARIABLE, home), ("XDG_STATE_HOME", "relative")].into_iter().collect();
        assert_eq!(variables.state_folder(), Some(Path::new(home).join(below_home).join("hookrun")));
        assert_eq!(Environment::default().state_folder(), None);
    }
}
