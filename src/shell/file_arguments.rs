//! The files that a command reads and writes, as far as its arguments and redirections show them.

use super::{Arguments, SimpleCommand, Word, is_listed, program_name};

/// Each of their operands is a file or a folder that they read.
const READERS: &str = "base64 cat cd cmp column comm cut diff expand file fmt fold head hexdump less ls md5sum more nl \
    numfmt od paste pr pushd rev sha1sum sha256sum sort stat strings tac tail tsort unexpand uniq wc xxd";
/// Each of their operands is a file or a folder that they change.
const WRITERS: &str = "mkdir rm rmdir shred sponge tee touch truncate unlink";
/// The options whose value is no file.
const VALUED_IN_READERS: [(&str, &str); 3] = [("head tail", "n c lines bytes"), ("cut", "b c d f"), ("sort", "k t")];
const GREP_OPTIONS: &str = "e f A B C m g t regexp file glob type exclude exclude-dir include context after-context \
    before-context max-count";

/// What a command's arguments are to its program.
#[derive(Default)]
pub struct FileArguments {
    pub read: Vec<Word>,
    /// Written, deleted or moved.
    pub changed: Vec<Word>,
    /// Text to look for or to filter by, as the first operand of `grep` is.
    pub patterns: Vec<Word>,
}

impl SimpleCommand {
    pub fn file_arguments(&self) -> FileArguments {
        let mut files = match self.behind_runners() {
            [program, words @ ..] => FileArguments::of(program_name(program.literal_tail()), words),
            [] => FileArguments::default(),
        };
        files.read.retain(|file| !file.is("-"));
        files.read.extend_from_slice(&self.redirections.inputs);
        files.changed.extend_from_slice(&self.redirections.outputs);
        files
    }

    pub(super) fn only_lists_files(&self) -> bool {
        let [program, words @ ..] = self.behind_runners() else { return false };
        let runs_a_command = words.iter().any(|word| is_listed(&word.text, "-exec -execdir -ok -okdir"));
        is_listed(program_name(program.literal_tail()), "find ls stat") && !runs_a_command
    }
}

impl FileArguments {
    fn of(program: &str, words: &[Word]) -> Self {
        let mut files = Self::default();
        match program {
            "cp" | "mv" | "ln" => return Self::of_copy(program, words),
            // The folders come after the options about links, and before the first test.
            "find" => {
                let after_options = words.iter().skip_while(|word| is_listed(&word.text, "-H -L -P"));
                files.read.extend(after_options.take_while(|word| !word.text.starts_with('-')).cloned());
                if words.iter().any(|word| word.is("-delete")) {
                    files.changed = files.read.clone();
                }
            }
            "git" => return Self::of_git(words),
            "perl" => {
                // Only with `-i` are its operands surely files.
                files.changed = Self::of_filter(words, "e E M I i?").changed;
                files.read = files.changed.clone();
            }
            "grep" | "egrep" | "fgrep" | "rg" => return Self::of_filter(words, GREP_OPTIONS),
            "sed" => return Self::of_filter(words, "e f l i? expression file"),
            "awk" | "gawk" => return Self::of_filter(words, "e f F v file"),
            "jq" => return Self::of_filter(words, "f indent arg+ argjson+"),
            _ if is_listed(program, READERS) => {
                let valued = VALUED_IN_READERS.iter().find(|(programs, _)| is_listed(program, programs));
                let arguments = Arguments::read(words, valued.map_or("", |(_, options)| options));
                files.read = arguments.values("files0-from from-file to-file");
                files.read.extend(arguments.operands.into_iter().cloned());
            }
            _ if is_listed(program, WRITERS) => {
                files.changed.extend(Arguments::read(words, "").operands.into_iter().cloned());
            }
            _ => {}
        }
        files
    }

    fn of_copy(program: &str, words: &[Word]) -> Self {
        let mut arguments = Arguments::read(words, "t S target-directory suffix");
        let named_folder = arguments.values("t target-directory").pop();
        let is_named = named_folder.is_some();
        let Some(target) = named_folder.or_else(|| arguments.operands.pop().cloned()) else { return Self::default() };
        let read: Vec<Word> = arguments.operands.into_iter().cloned().collect();
        let mut changed = if program == "mv" { read.clone() } else { Vec::new() };
        let is_a_folder = is_named || read.len() > 1 || target.text.ends_with(['/', '.']);
        if is_a_folder {
            for source in &read {
                let name = source.text.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
                changed.push(source.with_text(format!("{}/{name}", target.text)));
            }
        } else {
            changed.push(target);
        }
        Self { read, changed, patterns: Vec::new() }
    }

    fn of_git(words: &[Word]) -> Self {
        let mut options = Arguments::default();
        let [verb, rest @ ..] = options.read_leading(words, "C c") else { return Self::default() };
        let mut files = Self::default();
        match verb.text.as_str() {
            "diff" | "grep" | "mv" | "rm" => files = Self::of(&verb.text, rest),
            "restore" => files.changed.extend(Arguments::read(rest, "s source").operands.into_iter().cloned()),
            // Before `--`, a word may be a branch.
            "checkout" => files.changed.extend(rest.iter().skip_while(|word| !word.is("--")).skip(1).cloned()),
            _ => {}
        }
        for folder in options.values("C").iter().rev() {
            for file in files.read.iter_mut().chain(&mut files.changed).filter(|file| !file.text.starts_with('/')) {
                *file = file.with_text(format!("{}/{}", folder.text, file.text));
            }
        }
        files
    }

    /// For a program such as `grep` or `sed`, whose first operand is its pattern unless an option gives that.
    fn of_filter(words: &[Word], valued: &'static str) -> Self {
        let arguments = Arguments::read(words, valued);
        let read = arguments.values("f file");
        let patterns = arguments.values("e regexp expression");
        let mut files = Self { read, patterns, changed: Vec::new() };
        let mut operands = arguments.operands.iter().copied().cloned();
        if files.read.is_empty() && files.patterns.is_empty() {
            files.patterns.extend(operands.next());
        }
        if valued.contains("i?") && arguments.has("i in-place") {
            files.changed.extend(operands.clone());
        }
        files.read.extend(operands);
        files
    }
}
