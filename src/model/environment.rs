use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// Environment variables as a value, so that nothing below `cli` reads the process's own.
#[derive(Clone, Debug, Default)]
pub struct Environment(Vec<(OsString, OsString)>);

impl Environment {
    pub fn iter(&self) -> impl Iterator<Item = (&OsStr, &OsStr)> {
        self.0.iter().map(|(name, value)| (name.as_os_str(), value.as_os_str()))
    }

    pub fn get(&self, name: &str) -> Option<&OsStr> {
        self.iter().find(|(known, _)| *known == name).map(|(_, value)| value)
    }

    pub fn text(&self, name: &str) -> Option<Cow<'_, str>> {
        self.get(name).map(OsStr::to_string_lossy)
    }

    /// A variable that names a file or folder; an empty one counts as unset.
    pub fn path(&self, name: &str) -> Option<&Path> {
        self.get(name).filter(|value| !value.is_empty()).map(Path::new)
    }

    pub fn home(&self) -> Option<&Path> {
        self.path("HOME")
    }

    /// The folder that `variable` names, else `below_home` in the home folder.
    pub fn folder(&self, variable: &str, below_home: &str) -> Option<PathBuf> {
        self.path(variable).map(Path::to_owned).or_else(|| Some(self.home()?.join(below_home)))
    }

    /// Like `folder`, for the XDG variables, whose relative values do not count.
    pub fn xdg_folder(&self, variable: &str, below_home: &str) -> Option<PathBuf> {
        let absolute = self.path(variable).filter(|path| path.is_absolute());
        absolute.map(Path::to_owned).or_else(|| Some(self.home()?.join(below_home)))
    }

    /// A machine-wide path, below `HOOKRUN_SYSTEM_ROOT` when that is set.
    pub fn system_path(&self, absolute: &str) -> PathBuf {
        self.path("HOOKRUN_SYSTEM_ROOT").unwrap_or(Path::new("/")).join(absolute.trim_start_matches('/'))
    }

    pub fn set(&mut self, name: &str, value: impl Into<OsString>) {
        match self.0.iter_mut().find(|(known, _)| known == name) {
            Some(entry) => entry.1 = value.into(),
            None => self.0.push((name.into(), value.into())),
        }
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&str) -> bool) {
        self.0.retain(|(name, _)| keep(&name.to_string_lossy()));
    }
}

impl<K: Into<OsString>, V: Into<OsString>> FromIterator<(K, V)> for Environment {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        Self(pairs.into_iter().map(|(name, value)| (name.into(), value.into())).collect())
    }
}
