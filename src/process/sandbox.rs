//! Confinement through bubblewrap.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use super::exec::Exec;
use crate::base::model::{Ending, Outcome, Platform};

/// bubblewrap's fresh `/dev` has an empty, private `shm`, which goes when the hook does.
const SCRATCH: &str = "/dev/shm";

const FIXED_OPTIONS: [&[&str]; 6] = [
    &["--die-with-parent", "--new-session", "--unshare-pid", "--unshare-ipc"],
    &["--cap-drop", "ALL"],
    &["--ro-bind", "/", "/"],
    &["--dev", "/dev"],
    &["--proc", "/proc"],
    &["--setenv", "TMPDIR", SCRATCH],
];

/// Everything is read-only but the project and a scratch folder.
#[derive(Clone, Debug, Default)]
pub struct Sandbox {
    /// `None` when bubblewrap is not installed; the hook then does not start.
    pub bwrap: Option<PathBuf>,
    pub project: PathBuf,
    pub network: bool,
    /// Files and folders outside the project that can be written too.
    pub writable: Vec<PathBuf>,
    /// Folders that look empty.
    pub hidden: Vec<PathBuf>,
    /// Folders that stay readable inside hidden ones.
    pub shown: Vec<PathBuf>,
}

struct Mount<'a> {
    folder: &'a Path,
    access: Access,
}

#[derive(PartialEq)]
enum Access {
    Writable,
    Hidden,
    Readable,
}

impl Sandbox {
    pub(super) fn wrap(&self, exec: Exec) -> io::Result<Exec> {
        if Platform::CURRENT != Platform::Linux {
            return Err(io::Error::other("the sandbox needs bubblewrap, which runs only on Linux"));
        }
        let Some(bwrap) = self.bwrap.clone() else {
            return Err(io::Error::other("the sandbox needs bubblewrap, and `bwrap` is not on PATH"));
        };
        let mut argv = vec![OsString::from(&bwrap)];
        argv.extend(FIXED_OPTIONS.concat().into_iter().map(OsString::from));
        if !self.network {
            argv.push("--unshare-net".into());
        }
        let mut add = |option: &str, paths: &[&Path]| {
            argv.push(option.into());
            argv.extend(paths.iter().map(OsString::from));
        };
        let mounts = self.mounts();
        for Mount { folder, access } in &mounts {
            match access {
                Access::Writable => add("--bind-try", &[folder, folder]),
                Access::Hidden => add("--tmpfs", &[folder]),
                Access::Readable => add("--ro-bind-try", &[folder, folder]),
            }
        }
        // A hidden folder must stay writable until the mounts inside it have been made.
        for mount in mounts.iter().filter(|mount| mount.access == Access::Hidden) {
            add("--remount-ro", &[mount.folder]);
        }
        add("--chdir", &[exec.cwd.as_ref()]);
        argv.push("--".into());
        argv.extend(exec.argv);
        Ok(Exec { path: bwrap.into(), argv, ..exec })
    }

    /// A later mount covers an earlier one, so outer folders come first.
    fn mounts(&self) -> Vec<Mount<'_>> {
        let mut mounts = vec![Mount { folder: &self.project, access: Access::Writable }];
        for folder in &self.writable {
            mounts.push(Mount { folder, access: Access::Writable });
        }
        for folder in &self.hidden {
            if folder.is_dir() && *folder != self.project {
                mounts.push(Mount { folder, access: Access::Hidden });
            }
        }
        for folder in &self.shown {
            mounts.push(Mount { folder, access: Access::Readable });
        }
        mounts.sort_by_key(|mount| mount.folder.components().count());
        mounts
    }
}

/// Why bubblewrap gave up before the hook started, as it does where user namespaces are switched off. It then exits
/// 1, and has printed only a message that starts with its own name.
pub(super) fn failure_to_start(outcome: &Outcome) -> Option<String> {
    if outcome.ending != Ending::Exited(1) || !outcome.stdout.bytes.is_empty() {
        return None;
    }
    let stderr = outcome.stderr.text();
    let message = stderr.lines().next()?.strip_prefix("bwrap: ")?;
    Some(format!("bubblewrap (`bwrap`) could not set up the sandbox: {message}"))
}
