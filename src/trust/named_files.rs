//! The project files that a command names, and their hashes.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::{hex, relative};
use crate::contract::{Launch, Stage};
use crate::model::normalize;
use crate::process::{Program, find_program, open_regular};
use crate::shell::{Command, Script, Word};

/// The arguments of these are written, not read or run.
const WRITERS: [&str; 3] = ["tee", "touch", "rm"];
const DEEPEST_INLINE_SHELL: usize = 4;

pub fn hashes(stage: &Stage) -> BTreeMap<String, String> {
    let Ok(launch) = stage.prepare() else { return BTreeMap::new() };
    let mut search = Search { launch: &launch, folders: vec![launch.cwd.clone()], paths: Vec::new() };
    search.folders.extend(Some(stage.folder().to_owned()).filter(|folder| *folder != launch.cwd));
    match &launch.program {
        Program::Shell { command, .. } => search.script(command, 0),
        Program::Direct(argv) => search.command(&Command::verbatim(argv), 0),
    }
    let root = &stage.project.root;
    let in_project = |path: PathBuf| {
        Some(path.clone()).filter(|path| path.starts_with(root)).or_else(|| {
            Some(path).filter(|path| path.is_file())?.canonicalize().ok().filter(|real| real.starts_with(root))
        })
    };
    search.paths.sort();
    search.paths.dedup();
    search.paths.into_iter().filter_map(in_project).filter_map(|p| Some((relative(&p, root), hash(&p)?))).collect()
}

/// `None` for anything but a file that can be read to its end.
pub fn hash(path: &Path) -> Option<String> {
    let (mut reader, mut hasher) = (BufReader::new(open_regular(path).ok()?.0), Sha256::new());
    while let chunk @ [_, ..] = reader.fill_buf().ok()? {
        hasher.update(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
    Some(hex(&hasher.finalize()))
}

struct Search<'a> {
    launch: &'a Launch,
    /// Where a relative path may start.
    folders: Vec<PathBuf>,
    paths: Vec<PathBuf>,
}

impl Search<'_> {
    fn script(&mut self, text: &str, depth: usize) {
        match Script::parse(text) {
            Ok(script) => script.commands.iter().for_each(|command| self.command(command, depth)),
            // The real shell may still read it, so every piece counts as a path.
            Err(_) => text.split(|c: char| c.is_whitespace() || "\"';|&<>(){}`".contains(c)).for_each(|piece| {
                self.path(piece);
                self.path(piece.split_once('/').unwrap_or_default().1);
            }),
        }
    }

    fn command(&mut self, command: &Command, depth: usize) {
        let Launch { environment, cwd, .. } = self.launch;
        let name = command.name();
        let arguments = if WRITERS.contains(&name.as_str()) { command.arguments().len() } else { 0 };
        let words = &command.words[..command.words.len() - arguments];
        for word in words.iter().chain(&command.assignments).chain(&command.inputs) {
            // What an unknown expansion is followed by may be a path from the root: `$(git …)/guard.sh`.
            let text = word.expand(environment).unwrap_or_else(|| word.literal_tail().trim_start_matches('/').into());
            self.path(&text);
            self.path(text.split_once('=').unwrap_or_default().1);
        }
        let expand = |word: &Word| word.expand(environment);
        let program = command.innermost().first().and_then(expand).filter(|program| !program.contains('/'));
        self.paths.extend(program.and_then(|program| find_program(Path::new(&program), environment, cwd)));
        if let Some(folder) = command.arguments().last().filter(|_| name == "cd") {
            let folder = expand(folder).unwrap_or_else(|| folder.literal_tail().trim_start_matches('/').into());
            let moved: Vec<_> = self.folders.iter().rev().take(4).map(|from| from.join(&folder)).collect();
            self.folders.extend(moved);
        }
        if let Some(inline) = command.inline_script().and_then(expand).filter(|_| depth < DEEPEST_INLINE_SHELL) {
            self.script(&inline, depth + 1);
        }
    }

    fn path(&mut self, text: &str) {
        if !text.is_empty() {
            self.paths.extend(self.folders.iter().map(|folder| normalize(&folder.join(text))));
        }
    }
}
