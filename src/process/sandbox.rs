//! Confinement through bubblewrap.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use super::spawn::Exec;

/// bubblewrap's fresh `/dev` has an empty, private `shm`, which goes when the hook does.
const SCRATCH: &str = "/dev/shm";

/// Everything is read-only but the project and a scratch folder.
#[derive(Clone, Debug, Default)]
pub struct Sandbox {
    /// `None` when bubblewrap is not installed; the hook then does not start.
    pub bwrap: Option<PathBuf>,
    pub project: PathBuf,
    pub network: bool,
    /// Folders that look empty.
    pub hidden: Vec<PathBuf>,
    /// Folders that stay readable inside hidden ones.
    pub shown: Vec<PathBuf>,
}

impl Sandbox {
    pub(super) fn wrap(&self, exec: Exec, cwd: &Path) -> io::Result<Exec> {
        let missing = "the sandbox needs bubblewrap, and `bwrap` is not on PATH";
        let bwrap = self.bwrap.clone().ok_or_else(|| io::Error::other(missing))?;
        let fixed = "--die-with-parent --new-session --unshare-pid --unshare-ipc --cap-drop ALL --ro-bind / / --dev /dev --proc /proc";
        let mut argv: Vec<OsString> = vec![bwrap.clone().into()];
        argv.extend(fixed.split(' ').chain((!self.network).then_some("--unshare-net")).map(Into::into));

        let mut mounts = vec![("--bind", &self.project)];
        mounts.extend(
            self.hidden.iter().filter(|folder| folder.is_dir() && **folder != self.project).map(|f| ("--tmpfs", f)),
        );
        mounts.extend(self.shown.iter().map(|folder| ("--ro-bind-try", folder)));
        // A later mount covers an earlier one, so outer folders go first.
        mounts.sort_by_key(|(_, folder)| folder.components().count());
        for (option, folder) in &mounts {
            argv.push(option.into());
            argv.extend(std::iter::repeat_n(folder.into(), if *option == "--tmpfs" { 1 } else { 2 }));
        }
        for (_, folder) in mounts.iter().filter(|(option, _)| *option == "--tmpfs") {
            argv.extend(["--remount-ro".into(), folder.into()]);
        }
        argv.extend(["--setenv", "TMPDIR", SCRATCH, "--chdir"].map(OsString::from));
        argv.extend([cwd.into(), "--".into()]);
        argv.extend(exec.argv);
        Ok(Exec { path: bwrap, argv, environment: exec.environment })
    }
}
