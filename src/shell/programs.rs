//! What well-known programs do with their arguments.

use super::{Command, Word, is_name};

/// The builtins and reserved words of dash and bash together.
const BUILTINS: &str = "! . : [ [[ ]] { } alias bg bind break builtin caller case cd chdir command compgen complete \
    compopt continue coproc declare dirs disown do done echo elif else enable esac eval exec exit export false fc fg \
    fi for function getopts hash help history if in jobs kill let local logout mapfile popd printf pushd pwd read \
    readarray readonly return select set shift shopt source suspend test then time times trap true type typeset \
    ulimit umask unalias unset until wait while";

/// Programs that run the rest of their arguments, each with its options that take a value.
const WRAPPERS: [(&str, &[&str]); 11] = [
    ("env", &["-u", "-C"]),
    ("exec", &["-a"]),
    ("command", &[]),
    ("nohup", &[]),
    ("setsid", &[]),
    ("time", &["-f", "-o"]),
    ("nice", &["-n"]),
    ("stdbuf", &["-i", "-o", "-e"]),
    ("timeout", &["-s", "-k"]),
    ("xargs", &["-I", "-n", "-P", "-L", "-d", "-a", "-s", "-E"]),
    ("sudo", &["-u", "-g"]),
];

const INTERPRETERS: [&str; 12] =
    ["python", "node", "ruby", "perl", "php", "lua", "bun", "deno", "tsx", "uv", "go", "pwsh"];
/// Options of interpreters whose value may look like a script.
const VALUED_OPTIONS: [&str; 8] = ["-r", "--require", "--import", "--loader", "-I", "--project", "--with", "--config"];
const SCRIPT_ENDINGS: [&str; 20] = [
    ".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".rb", ".pl", ".php", ".lua", ".go", ".ps1",
    ".psm1", ".jq", ".cmd", ".bat", ".awk",
];

pub fn is_builtin(name: &str) -> bool {
    BUILTINS.split(' ').any(|builtin| builtin == name)
}

pub fn is_shell(name: &str) -> bool {
    matches!(name, "sh" | "bash" | "dash" | "zsh" | "ksh")
}

pub fn has_script_ending(path: &str) -> bool {
    SCRIPT_ENDINGS.iter().any(|ending| path.ends_with(ending))
}

fn base_name(word: &Word) -> String {
    word.literal_tail().rsplit('/').next().unwrap_or_default().to_owned()
}

impl Command {
    /// The command's words, then those of the command behind each wrapper such as `env` or `timeout 5`.
    pub fn dialects(&self) -> impl Iterator<Item = &[Word]> {
        std::iter::successors(Some(self.words.as_slice()), |words| unwrap(words))
    }

    /// The program that does the work, and its arguments.
    pub fn innermost(&self) -> &[Word] {
        self.dialects().last().unwrap_or_default()
    }

    /// The file name of the program that does the work.
    pub fn name(&self) -> String {
        self.innermost().first().map(base_name).unwrap_or_default()
    }

    pub fn arguments(&self) -> &[Word] {
        self.innermost().get(1..).unwrap_or_default()
    }

    /// The file that an interpreter is told to run: `x.py` of `uv run x.py`.
    pub fn interpreted_script(&self) -> Option<&Word> {
        let name = self.name();
        let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || (c == '.' && name.len() > 1));
        let sources = matches!(name, "." | "source");
        if !sources && !is_shell(name) && !INTERPRETERS.contains(&name) {
            return None;
        }
        let (mut after_option, mut arguments) = (false, self.arguments().iter());
        while let Some(word) = arguments.next() {
            let text = word.literal_tail();
            if matches!(text.as_str(), "--directory" | "--cwd") {
                return None;
            } else if !is_shell(name) && VALUED_OPTIONS.contains(&text.as_str()) && (text != "-I" || name != "python") {
                arguments.next();
            } else if word.literal().is_some() && text.starts_with('-') {
                let inline = if is_shell(name) { ['c', 's'].as_slice() } else { &['c', 'e', 'm', 'p', 'E'] };
                let is_short = !text.starts_with("--");
                if (is_short && text.contains(inline)) || matches!(text.as_str(), "-" | "--eval" | "--print") {
                    return None;
                }
                after_option = true;
            } else if has_script_ending(&text) {
                return Some(word);
            } else if matches!(name, "uv" | "bun" | "deno" | "go") {
                // These also run packages and tasks by name, so only an ending shows a file.
                if !std::mem::take(&mut after_option) && text != "run" {
                    return None;
                }
            } else if text.contains('/') || !std::mem::take(&mut after_option) {
                return Some(word).filter(|_| !sources || text.contains('/'));
            }
        }
        None
    }

    /// The program, if it is given by a path, and the script that it interprets.
    pub fn files_run(&self) -> impl Iterator<Item = &Word> {
        let program = self.innermost().first().filter(|word| word.literal_tail().contains('/'));
        program.into_iter().chain(self.interpreted_script())
    }

    /// The text that a shell is given with `-c`.
    pub fn inline_script(&self) -> Option<&Word> {
        let is_c =
            |word: &Word| word.literal().is_some_and(|o| o.starts_with('-') && !o.starts_with("--") && o.contains('c'));
        let option = self.arguments().iter().position(is_c).filter(|_| is_shell(&self.name()))?;
        self.arguments().get(option + 1)
    }

    /// The text that a shell or an interpreter is given to run.
    pub fn inline_code(&self) -> Option<&Word> {
        let is_interpreter = INTERPRETERS.iter().any(|known| self.name().trim_end_matches(['.', '3']) == *known);
        let option = self.arguments().iter().position(|word| word.is("-c") || word.is("-e")).filter(|_| is_interpreter);
        self.inline_script().or_else(|| self.arguments().get(option? + 1))
    }

    /// Whether its `NAME=value` arguments are assignments.
    pub fn declares(&self) -> bool {
        let declarers = ["export", "local", "readonly", "declare", "typeset"];
        self.words.first().is_some_and(|word| declarers.iter().any(|declarer| word.is(declarer)))
    }

    pub(super) fn names_it_assigns(&self) -> Vec<String> {
        let readers = ["read", "getopts", "mapfile", "readarray"];
        if !self.words.first().is_some_and(|word| readers.iter().any(|reader| word.is(reader))) {
            return Vec::new();
        }
        self.words[1..].iter().filter_map(Word::literal).filter(|word| is_name(word)).collect()
    }
}

fn unwrap(words: &[Word]) -> Option<&[Word]> {
    let name = base_name(words.first()?);
    let (_, valued) = WRAPPERS.iter().find(|(wrapper, _)| *wrapper == name)?;
    let mut at = 1;
    while let Some(super::Part::Text { text, .. }) = words.get(at)?.parts.first() {
        if name == "command" && text.eq_ignore_ascii_case("-v") {
            return None;
        } else if valued.contains(&text.as_str()) {
            at += 2;
        } else if text.starts_with('-') || text.split_once('=').is_some_and(|(name, _)| is_name(name)) {
            at += 1;
        } else {
            break;
        }
    }
    words.get(at + usize::from(name == "timeout")..).filter(|rest| !rest.is_empty())
}
