//! The files that a command reads and writes, as far as its arguments and redirections show them.

use super::{Command, Word};

/// Each of their operands is a file or a folder that they read.
const READERS: &str = "base64 cat cmp column comm cut diff file head hexdump less ls md5sum more nl od paste rev \
    sha1sum sha256sum sort stat strings tac tail uniq wc xxd";
/// Their first operand is a pattern or a program, and the others are files.
const FILTERS: &str = "awk egrep fgrep gawk grep jq rg sed";
/// Each of their operands is a file or a folder that they change.
const WRITERS: &str = "mkdir mv rm rmdir tee touch";

impl Command {
    pub fn files_read(&self) -> Vec<&Word> {
        let name = self.name();
        let mut files = self.operands();
        if name == "cp" || name == "mv" {
            files.pop();
        } else if name == "find" {
            files.truncate(self.arguments().iter().take_while(|word| !is_option(word)).count());
        } else if name == "git" && files.first().is_some_and(|word| word.is("diff")) {
            files.remove(0);
        } else if is_listed(&name, FILTERS) {
            files = self.filtered_files();
        } else if !is_listed(&name, READERS) {
            files.clear();
        }
        files.extend(&self.inputs);
        files
    }

    pub fn files_written(&self) -> Vec<&Word> {
        let name = self.name();
        let is_in_place = |word: &Word| ["-i", "--in-place"].iter().any(|start| word.literal_head().starts_with(start));
        let mut files = Vec::new();
        if name == "cp" {
            files.extend(self.operands().pop());
        } else if name == "sed" && self.arguments().iter().any(is_in_place) {
            files = self.filtered_files();
        } else if is_listed(&name, WRITERS) {
            files = self.operands();
        }
        files.extend(&self.outputs);
        files
    }

    fn operands(&self) -> Vec<&Word> {
        self.arguments().iter().filter(|word| !is_option(word)).collect()
    }

    /// The operands of a filter that are files. Its pattern is a file too after `-f`.
    fn filtered_files(&self) -> Vec<&Word> {
        let mut files = Vec::new();
        let mut has_pattern = false;
        let mut arguments = self.arguments().iter();
        while let Some(word) = arguments.next() {
            if word.is("-e") || word.is("--regexp") || word.is("--expression") {
                arguments.next();
                has_pattern = true;
            } else if word.is("-f") || word.is("--file") {
                has_pattern = true;
            } else if ["-A", "-B", "-C", "-m", "-g", "--glob", "--exclude"].iter().any(|option| word.is(option)) {
                arguments.next();
            } else if is_option(word) {
                continue;
            } else if has_pattern {
                files.push(word);
            } else {
                has_pattern = true;
            }
        }
        files
    }
}

fn is_option(word: &Word) -> bool {
    word.literal_head().starts_with('-')
}

fn is_listed(name: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == name)
}
