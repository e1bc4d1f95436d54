//! The name by which a host will find hookrun.

use std::path::Path;

use anyhow::Context;

use crate::base::files::{FileId, canonicalize, find_program};
use crate::base::model::Environment;

const NAME: &str = "hookrun";
/// Folders that a package runner fills for one command, and may clear afterwards.
const RUNNER_CACHES: [&str; 4] = ["_npx", "dlx", "archive-v0", ".cache"];

#[derive(Clone)]
pub struct OwnProgram {
    /// The bare name, or a full path.
    pub word: String,
}

impl OwnProgram {
    /// The bare name if the host will find this very program by it, since a project's file is shared.
    pub fn current(environment: &Environment, is_file_shared: bool) -> anyhow::Result<Self> {
        let own =
            std::env::current_exe().and_then(|own| canonicalize(&own)).context("cannot find hookrun's own path")?;
        let on_path = find_program(Path::new(NAME), &Self::lasting_environment(environment), Path::new("/"));
        if let Some(found) = on_path {
            let is_this_program = FileId::of_path(&found) == FileId::of_path(&own);
            // A launcher starts Node on every call, which is worth it only where a full path would not do.
            if is_this_program || (is_file_shared && is_npm_launcher_of(&found, &own)) {
                return Ok(Self { word: NAME.to_owned() });
            }
        }
        let word = own.to_str().with_context(|| format!("cannot register {}: it is not UTF-8", own.display()))?;
        Ok(Self { word: word.to_owned() })
    }

    /// The environment without the folders that are on `PATH` only for the moment. A host starts without those.
    pub fn lasting_environment(environment: &Environment) -> Environment {
        let mut lasting = environment.clone();
        if let Some(path) = environment.get("PATH") {
            let folders = std::env::split_paths(path).filter(|folder| !is_passing(folder, environment));
            lasting.set("PATH", std::env::join_paths(folders).unwrap_or_default());
        }
        lasting
    }

    pub fn is_bare(&self) -> bool {
        self.word == NAME
    }

    /// What may go wrong with a registration by this name.
    pub fn warnings(&self, is_file_shared: bool) -> Vec<String> {
        let mut warnings = Vec::new();
        let remedy = "Put hookrun on PATH for good, and run `hookrun install` again.";
        if is_file_shared && !self.is_bare() {
            let path = &self.word;
            warnings.push(format!("{path} is a path on this machine, in a file that the project shares. {remedy}"));
        }
        if Path::new(&self.word).iter().any(|name| RUNNER_CACHES.iter().any(|cache| name == *cache)) {
            warnings.push(format!("this hookrun lies in a cache, and the hooks stop when that is cleared. {remedy}"));
        }
        warnings
    }
}

/// `npm install --global` links a script onto `PATH`. The native program is in a package below that script.
fn is_npm_launcher_of(found: &Path, own: &Path) -> bool {
    // On Windows npm writes a `.cmd` file, which a host that uses no shell cannot start.
    found.is_symlink() && canonicalize(found).is_ok_and(|script| own.starts_with(script.with_file_name("node_modules")))
}

fn is_passing(folder: &Path, environment: &Environment) -> bool {
    let is_from_a_package_runner = folder.iter().any(|name| name == "node_modules");
    let is_in_a_virtual_environment = folder.with_file_name("pyvenv.cfg").exists();
    let is_activated = ["VIRTUAL_ENV", "CONDA_PREFIX"]
        .iter()
        .any(|variable| environment.path(variable).is_some_and(|prefix| folder.starts_with(prefix)));
    folder.is_relative() || is_from_a_package_runner || is_in_a_virtual_environment || is_activated
}
