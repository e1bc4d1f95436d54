//! The files that a command reads and writes, as far as its arguments and redirections show them.

use super::arguments::{Arguments, OptionSyntax};
use super::{Command, Word};

/// Each of their operands is a file or a folder that they read.
const READERS: &str = "base64 cat cd cmp column comm cut diff expand file fmt fold head hexdump less ls md5sum more nl \
    numfmt od paste pr pushd rev sha1sum sha256sum sort stat strings tac tail tsort unexpand uniq wc xxd";
/// The options with which readers name more files.
const READ_OPTIONS: [&str; 3] = ["files0-from", "from-file", "to-file"];
/// Each of their operands is a file or a folder that they change.
const WRITERS: &str = "mkdir rm rmdir tee touch";

const PLAIN: OptionSyntax = OptionSyntax { short_valued: "", short_attached: "", long_valued: "" };
const COPY: OptionSyntax = OptionSyntax { short_valued: "tS", long_valued: "target-directory suffix", ..PLAIN };
const GREP: OptionSyntax = OptionSyntax {
    short_valued: "efABCmgt",
    long_valued: "regexp file glob type exclude exclude-dir include context after-context before-context max-count",
    ..PLAIN
};
const SED: OptionSyntax = OptionSyntax { short_valued: "efl", short_attached: "i", long_valued: "expression file" };
const AWK: OptionSyntax = OptionSyntax { short_valued: "efFv", long_valued: "file", ..PLAIN };
const JQ: OptionSyntax = OptionSyntax { short_valued: "f", ..PLAIN };

impl Command {
    pub fn files_read(&self) -> Vec<Word> {
        let words = self.arguments();
        let mut files = match self.name().as_str() {
            "cp" | "mv" => Transfer::of(words).sources,
            "find" => find_folders(words),
            "git" => git_files(words),
            "grep" | "egrep" | "fgrep" | "rg" => Filter::of(words, GREP).files_read(),
            "sed" => Filter::of(words, SED).files_read(),
            "awk" | "gawk" => Filter::of(words, AWK).files_read(),
            "jq" => Filter::of(words, JQ).files_read(),
            name if is_listed(name, READERS) => {
                let arguments = Arguments::read(words, PLAIN);
                [arguments.values(&READ_OPTIONS), arguments.operands].concat()
            }
            _ => Vec::new(),
        };
        files.extend_from_slice(&self.inputs);
        files
    }

    pub fn files_written(&self) -> Vec<Word> {
        let words = self.arguments();
        let mut files = match self.name().as_str() {
            "cp" => Transfer::of(words).targets,
            "mv" => {
                let Transfer { sources, targets } = Transfer::of(words);
                [sources, targets].concat()
            }
            "sed" if Arguments::read(words, SED).has(&["i", "in-place"]) => Filter::of(words, SED).inputs,
            name if is_listed(name, WRITERS) => Arguments::read(words, PLAIN).operands,
            _ => Vec::new(),
        };
        files.extend_from_slice(&self.outputs);
        files
    }

    /// The operands of `cd` or `pushd`. `None` for any other command.
    pub fn folder_operands(&self) -> Option<Vec<Word>> {
        let changes_folder = matches!(self.name().as_str(), "cd" | "pushd");
        changes_folder.then(|| Arguments::read(self.arguments(), PLAIN).operands)
    }
}

/// The files of `cp` or `mv`.
struct Transfer {
    sources: Vec<Word>,
    targets: Vec<Word>,
}

impl Transfer {
    fn of(words: &[Word]) -> Self {
        let mut arguments = Arguments::read(words, COPY);
        let mut targets = arguments.values(&["t", "target-directory"]);
        if targets.is_empty() {
            targets.extend(arguments.operands.pop());
        }
        Self { sources: arguments.operands, targets }
    }
}

/// The files of a program such as `grep` or `sed`, whose first operand is its pattern unless an option gives that.
struct Filter {
    pattern_files: Vec<Word>,
    inputs: Vec<Word>,
}

impl Filter {
    fn of(words: &[Word], syntax: OptionSyntax) -> Self {
        let arguments = Arguments::read(words, syntax);
        let pattern_files = arguments.values(&["f", "file"]);
        let has_pattern = !pattern_files.is_empty() || !arguments.values(&["e", "regexp", "expression"]).is_empty();
        let inputs = arguments.operands.into_iter().skip(if has_pattern { 0 } else { 1 }).collect();
        Self { pattern_files, inputs }
    }

    fn files_read(self) -> Vec<Word> {
        [self.pattern_files, self.inputs].concat()
    }
}

/// The folders come after the options about links, and before the first test.
fn find_folders(words: &[Word]) -> Vec<Word> {
    let after_options = words.iter().skip_while(|word| word.is("-H") || word.is("-L") || word.is("-P"));
    after_options.take_while(|word| !is_option(word)).cloned().collect()
}

fn git_files(mut words: &[Word]) -> Vec<Word> {
    while let [option, rest @ ..] = words
        && is_option(option)
    {
        let takes_value = option.is("-C") || option.is("-c");
        words = if takes_value { rest.get(1..).unwrap_or_default() } else { rest };
    }
    match words {
        [subcommand, rest @ ..] if subcommand.is("diff") => Arguments::read(rest, PLAIN).operands,
        [subcommand, rest @ ..] if subcommand.is("grep") => Filter::of(rest, GREP).files_read(),
        _ => Vec::new(),
    }
}

fn is_option(word: &Word) -> bool {
    word.literal_head().starts_with('-')
}

fn is_listed(name: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == name)
}
