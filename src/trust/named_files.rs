//! The project files that a command names, and their hashes.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::relative;
use crate::contract::{Launch, LaunchContext};
use crate::matcher::wildcard;
use crate::model::normalize;
use crate::process::{Program, change_stamp, find_program, is_executable, open_regular};
use crate::shell::{Command, Script, Word, has_script_ending};

/// The arguments of these are written, not read or run.
const WRITERS: [&str; 3] = ["tee", "touch", "rm"];
const DEEPEST_INLINE_SHELL: usize = 4;
const MOST_FOLDERS: usize = 16;
/// To read a larger file on every call would hold the agent up.
const LARGEST_HASHED: u64 = 32 << 20;

pub fn hashes(context: &LaunchContext) -> BTreeMap<String, String> {
    let Ok(launch) = context.prepare() else { return BTreeMap::new() };
    let mut search = Search { launch: &launch, folder: context.folder(), paths: BTreeSet::new() };
    match &launch.program {
        Program::Script { text: command, .. } => search.script(command, 0),
        Program::Direct(argv) => search.command(&Command::verbatim(argv), 0),
    }
    search.loosely(&context.hook.handler.describe());
    let root = &context.project.root;
    let in_project = |path: PathBuf| match path.starts_with(root) {
        true => Some(path),
        false => Some(path).filter(|path| path.is_file())?.canonicalize().ok().filter(|real| real.starts_with(root)),
    };
    search.paths.into_iter().filter_map(in_project).filter_map(|p| Some((relative(&p, root), hash(&p)?))).collect()
}

/// `None` for anything but a file that can be read to its end.
pub fn hash(path: &Path) -> Option<String> {
    let (file, metadata) = open_regular(path).ok()?;
    if metadata.len() > LARGEST_HASHED {
        return Some(change_stamp(&metadata));
    }
    let (mut reader, mut hasher) = (BufReader::new(file), Sha256::new());
    while let chunk @ [_, ..] = reader.fill_buf().ok()? {
        hasher.update(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
    // A guard that may no longer be run is as dead as an edited one.
    Some(hex::encode(hasher.finalize()) + if is_executable(path) { "+x" } else { "" })
}

struct Search<'a> {
    launch: &'a Launch,
    /// The hook's project folder. Its working folder may be another, since some follow the agent.
    folder: &'a Path,
    paths: BTreeSet<PathBuf>,
}

impl Search<'_> {
    fn script(&mut self, text: &str, depth: usize) {
        Script::parse(text).unwrap_or_default().commands.iter().for_each(|command| self.command(command, depth));
    }

    /// Every word that is a file counts, whatever the file is for.
    fn command(&mut self, command: &Command, depth: usize) {
        let Launch { environment, cwd, .. } = self.launch;
        let expand = |word: &Word| word.expand(environment);
        let written = if WRITERS.contains(&command.name().as_str()) { command.arguments().len() } else { 0 };
        let words = command.words[..command.words.len() - written].iter();
        for text in words.chain(&command.assignments).chain(&command.inputs).filter_map(expand) {
            let value = text.split_once('=').map(|(_, value)| value);
            let paths = [text.as_str()].into_iter().chain(value).filter(|path| !path.is_empty());
            self.paths.extend(paths.map(|path| normalize(&self.folder.join(path))));
        }
        self.paths.extend(command.files_run().filter_map(expand).map(|path| normalize(&cwd.join(path))));
        let program = command.innermost().first().and_then(expand).filter(|program| !program.contains('/'));
        self.paths.extend(program.and_then(|program| find_program(Path::new(&program), environment, cwd)));
        if let Some(inline) = command.inline_script().and_then(expand).filter(|_| depth < DEEPEST_INLINE_SHELL) {
            self.script(&inline, depth + 1);
        }
    }

    /// A path can be put together in more ways than can be followed: variables, `cd`, globs, `eval`, other languages.
    /// So every piece of the text is tried in every folder that a piece names, and what is a program counts.
    fn loosely(&mut self, text: &str) {
        let is_in_a_path = |c: char| c.is_alphanumeric() || "/._-*+@".contains(c);
        let pieces = text.split(|c| !is_in_a_path(c)).map(|piece| piece.trim_start_matches(['/', '-']));
        let pieces: BTreeSet<&str> = pieces.filter(|piece| !piece.is_empty()).collect();
        let named = pieces.iter().map(|piece| self.folder.join(piece)).filter(|folder| folder.is_dir());
        let folders: Vec<PathBuf> = [self.folder.to_owned()].into_iter().chain(named).take(MOST_FOLDERS).collect();
        let candidates = folders.iter().flat_map(|folder| pieces.iter().flat_map(|piece| matching(folder, piece)));
        let is_program = |path: &PathBuf| has_script_ending(&path.to_string_lossy()) || is_executable(path);
        let found: Vec<_> = candidates.filter(|path| !self.paths.contains(path)).filter(is_program).collect();
        self.paths.extend(found);
    }
}

/// The path that a piece names. A pattern such as `hooks/*` names the shell scripts and programs that it matches.
fn matching(folder: &Path, piece: &str) -> Vec<PathBuf> {
    let Some((inside, pattern)) = piece.rsplit_once('/').filter(|(_, name)| name.contains('*')) else {
        return vec![normalize(&folder.join(piece))];
    };
    let entries = normalize(&folder.join(inside)).read_dir().into_iter().flatten().flatten();
    let paths =
        entries.filter(|entry| wildcard(pattern, &entry.file_name().to_string_lossy())).map(|entry| entry.path());
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "sh") || is_executable(path)).collect()
}
