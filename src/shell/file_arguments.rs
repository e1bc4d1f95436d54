//! The files that a command reads and writes, as far as its arguments and redirections show them.

use super::{Arguments, SimpleCommand, Word, is_listed, program_name};

/// Each of their operands is a file or a folder that they read.
const READERS: &str = "base64 cat cd cmp column comm cut diff expand file fmt fold head hexdump less ls md5sum more nl \
    numfmt od paste pr pushd rev sha1sum sha256sum sort stat strings tac tail tsort unexpand uniq wc xxd";
/// Each of their operands is a file or a folder that they change.
const WRITERS: &str = "mkdir rm rmdir tee touch truncate unlink";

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
}

impl FileArguments {
    fn of(program: &str, words: &[Word]) -> Self {
        let mut files = Self::default();
        match program {
            "cp" | "mv" | "ln" => {
                let mut arguments = Arguments::read(words, "t S target-directory suffix");
                files.changed = arguments.values("t target-directory");
                if files.changed.is_empty() {
                    files.changed.extend(arguments.operands.pop().cloned());
                }
                files.read.extend(arguments.operands.into_iter().cloned());
                if program == "mv" {
                    files.changed.extend_from_slice(&files.read);
                }
            }
            // The folders come after the options about links, and before the first test.
            "find" => {
                let after_options = words.iter().skip_while(|word| is_listed(&word.text, "-H -L -P"));
                files.read.extend(after_options.take_while(|word| !word.text.starts_with('-')).cloned());
            }
            "git" => match Arguments::default().read_leading(words, "C c") {
                [verb, rest @ ..] if is_listed(&verb.text, "diff grep mv rm") => return Self::of(&verb.text, rest),
                _ => {}
            },
            "grep" | "egrep" | "fgrep" | "rg" => return Self::of_filter(words, GREP_OPTIONS),
            "sed" => return Self::of_filter(words, "e f l i? expression file"),
            "awk" | "gawk" => return Self::of_filter(words, "e f F v file"),
            "jq" => return Self::of_filter(words, "f indent arg+ argjson+"),
            _ if is_listed(program, READERS) => {
                let arguments = Arguments::read(words, "");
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

    /// For a program such as `grep` or `sed`, whose first operand is its pattern unless an option gives that.
    fn of_filter(words: &[Word], valued: &'static str) -> Self {
        let arguments = Arguments::read(words, valued);
        let (read, patterns) = (arguments.values("f file"), arguments.values("e regexp expression"));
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
