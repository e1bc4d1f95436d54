//! The script or the code that a command gives to an interpreter.

use super::programs::without_version;
use super::{Command, Word, has_script_ending, is_interpreter, is_shell, program_name};

/// These also run packages and tasks by name, so only an ending shows that an argument is a file.
const RUNNERS: [&str; 10] = ["uv", "uvx", "bun", "bunx", "deno", "go", "npx", "pnpm", "poetry", "pipenv"];
/// Options whose value may look like a script.
const VALUED_OPTIONS: [&str; 8] = ["-r", "--require", "--import", "--loader", "-I", "--project", "--with", "--config"];
/// After these, a relative path starts in another folder.
const FOLDER_OPTIONS: [&str; 2] = ["--directory", "--cwd"];
/// `uv run npx tsx x.ts` has two runners. No command that a person wrote has many more.
const MOST_RUNNERS: usize = 4;

impl Command {
    /// The file that an interpreter is told to run: `x.py` of `uv run x.py`, or a file that the shell sources.
    pub fn interpreted_script(&self) -> Option<&Word> {
        // The shell looks for a name without a slash on PATH.
        if let Some(file) = self.sourced_file() {
            let path = file.literal_tail();
            return (path.contains('/') || has_script_ending(&path)).then_some(file);
        }
        script_argument(self.innermost(), MOST_RUNNERS)
    }

    /// The argument of `.` or `source`.
    pub fn sourced_file(&self) -> Option<&Word> {
        let program = self.innermost().first()?;
        if !program.is(".") && !program.is("source") {
            return None;
        }
        self.arguments().iter().find(|word| !word.is("--"))
    }

    /// The program, if it is given by a path, and the script that it interprets.
    pub fn files_run(&self) -> impl Iterator<Item = &Word> {
        let program = self.innermost().first().filter(|word| word.literal_tail().contains('/'));
        program.into_iter().chain(self.interpreted_script())
    }

    /// The text that a shell is given with `-c`.
    pub fn inline_script(&self) -> Option<&Word> {
        if !is_shell(&self.name()) {
            return None;
        }
        self.argument_after(|option| short_options(option).contains('c'))
    }

    /// The text that a shell or an interpreter is given to run.
    pub fn inline_code(&self) -> Option<&Word> {
        let name = self.name();
        if is_shell(&name) {
            self.inline_script()
        } else if is_interpreter(&name) {
            self.argument_after(|option| matches!(option, "-c" | "-e" | "--eval"))
        } else {
            None
        }
    }

    fn argument_after(&self, is_wanted: impl Fn(&str) -> bool) -> Option<&Word> {
        let arguments = self.arguments();
        let option = arguments.iter().position(|word| word.literal().is_some_and(|text| is_wanted(&text)))?;
        arguments.get(option + 1)
    }
}

/// `words` are a program and its arguments.
fn script_argument(words: &[Word], runners_left: usize) -> Option<&Word> {
    let (program, arguments) = words.split_first()?;
    let program = program.literal_tail();
    let name = without_version(program_name(&program));
    let is_runner = RUNNERS.contains(&name);
    if !is_runner && !is_interpreter(name) {
        return None;
    }
    if matches!(name, "pwsh" | "powershell") {
        return powershell_script(arguments);
    }
    let mut follows_an_option = false;
    let mut arguments = arguments.iter().enumerate();
    while let Some((index, word)) = arguments.next() {
        let text = word.literal_tail();
        if word.literal().is_some() && text.starts_with('-') {
            if FOLDER_OPTIONS.contains(&text.as_str()) || takes_code_from_elsewhere(name, &text) {
                return None;
            }
            if takes_a_value(name, &text) {
                arguments.next();
            } else {
                follows_an_option = true;
            }
            continue;
        }
        if has_script_ending(&text) {
            return Some(word);
        }
        if is_runner && is_interpreter(&text) {
            return script_argument(&words[index + 1..], runners_left.checked_sub(1)?);
        }
        if is_runner && !follows_an_option && !matches!(text.as_str(), "run" | "exec") {
            return None;
        }
        // A bare word after an option may be its value, as in `bash -o pipefail guard`.
        if !is_runner && (!follows_an_option || text.contains('/')) {
            return Some(word);
        }
        follows_an_option = false;
    }
    None
}

fn powershell_script(arguments: &[Word]) -> Option<&Word> {
    for word in arguments {
        let text = word.literal_tail().to_ascii_lowercase();
        if matches!(text.as_str(), "-c" | "-command") {
            return None;
        }
        if has_script_ending(&text) {
            return Some(word);
        }
    }
    None
}

/// Whether the option makes the interpreter run inline code, a module or its stdin, in place of a script.
fn takes_code_from_elsewhere(interpreter: &str, option: &str) -> bool {
    let letters: &[char] = if is_shell(interpreter) { &['c', 's'] } else { &['c', 'e', 'm', 'p', 'E'] };
    short_options(option).contains(letters) || matches!(option, "-" | "--eval" | "--print")
}

fn takes_a_value(interpreter: &str, option: &str) -> bool {
    let is_pythons_isolated_mode = interpreter == "python" && option == "-I";
    VALUED_OPTIONS.contains(&option) && !is_shell(interpreter) && !is_pythons_isolated_mode
}

/// The letters of `-abc`. Any other word has none.
fn short_options(word: &str) -> &str {
    match word.strip_prefix('-') {
        Some(letters) if !letters.starts_with('-') => letters,
        _ => "",
    }
}
