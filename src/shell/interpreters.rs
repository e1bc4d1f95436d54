//! The script or the code that a command gives to an interpreter.

use super::{Arguments, CodeLanguage, HOLE, SimpleCommand, Word, has_script_ending, program_name};

/// The options with which Node, Bun and Deno load a file before the script.
const PRELOADING: &str = "r require import loader preload";

/// A command that runs code.
pub struct Interpreter<'c> {
    /// The program's name. It is `.`, `source` or `eval` where the shell itself runs the code.
    pub name: &'c str,
    /// `None` where only the script can tell, as for `uv run guard.py`.
    pub language: Option<CodeLanguage>,
    pub code: GivenCode<'c>,
    pub preloaded: Vec<Word>,
    /// The arguments for the code.
    pub arguments: &'c [Word],
}

pub enum GivenCode<'c> {
    File(&'c Word),
    Text(Word),
    /// The name after Python's `-m`.
    Module(Word),
    Stdin,
    /// It runs something that it finds by itself, as `bun test` does.
    Other,
}

/// Whether a builtin runs code in the shell itself, which so shares its variables.
pub fn runs_in_own_shell(name: &str) -> bool {
    matches!(name, "." | "source" | "eval")
}

impl SimpleCommand {
    pub fn interpreter(&self) -> Option<Interpreter<'_>> {
        let words = self.behind_runners();
        let (program, rest) = words.split_first()?;
        let name = program_name(program.literal_tail());
        let language = if runs_in_own_shell(name) { Some(CodeLanguage::Shell) } else { CodeLanguage::of_program(name) };
        let mut found = Interpreter { name, language, code: GivenCode::Other, preloaded: Vec::new(), arguments: &[] };
        match language {
            Some(_) if name == "eval" => found.code = joined(rest),
            Some(CodeLanguage::PowerShell) => found.read_powershell(rest),
            Some(language) => found.read(language, rest),
            None if words.len() < self.innermost().len() && has_script_ending(name) => {
                found = Interpreter { name: self.name(), code: GivenCode::File(program), arguments: rest, ..found };
            }
            // As in `"$PYTHON" guard.py`.
            None if program.text.ends_with(HOLE) && has_script_ending(&rest.first()?.text) => {
                found.read(CodeLanguage::Other, rest);
            }
            None => return None,
        }
        Some(found)
    }

    /// The file that an interpreter is told to run, or that the shell sources.
    pub fn interpreted_script(&self) -> Option<&Word> {
        if let GivenCode::File(file) = self.interpreter()?.code { Some(file) } else { None }
    }

    /// The program, if it is given by a path, and the script that it interprets.
    pub fn files_run(&self) -> impl Iterator<Item = &Word> {
        let program = self.innermost().first().filter(|word| word.is_path());
        program.into_iter().chain(self.interpreted_script())
    }

    /// The arguments that the script or the program gets, without those of its interpreter.
    pub fn code_arguments(&self) -> &[Word] {
        self.interpreter().map_or(self.arguments(), |interpreter| interpreter.arguments)
    }

    /// The text that an interpreter is given to run, as after `-c`.
    pub fn inline_code(&self) -> Option<Word> {
        if let GivenCode::Text(text) = self.interpreter()?.code { Some(text) } else { None }
    }

    /// The text that a shell is given with `-c` or `eval`.
    pub fn inline_script(&self) -> Option<Word> {
        self.inline_code()
            .filter(|_| self.interpreter().is_some_and(|found| found.language == Some(CodeLanguage::Shell)))
    }

    /// Whether it starts a script, or gives an interpreter code to run.
    pub fn runs_code(&self) -> bool {
        // `/bin/true` is given by its path, and is no script.
        let runs_a_file = self.files_run().next().is_some() && !matches!(self.name(), "true" | "false" | "echo");
        runs_a_file || self.interpreter().is_some()
    }
}

impl<'c> Interpreter<'c> {
    fn read(&mut self, language: CodeLanguage, words: &'c [Word]) {
        let (valued, gives_text) = match language {
            CodeLanguage::Shell => ("o O rcfile", ""),
            CodeLanguage::Python => ("c m W X", "c"),
            CodeLanguage::JavaScript => ("e r eval require import loader preload config env-file project", "e eval"),
            _ => ("e E r I", "e E"),
        };
        let mut options = Arguments::default();
        let mut rest = options.read_leading(words, valued);
        // These also run tasks and packages by name, so only an ending shows that a word is a file.
        let runs_tasks = matches!(self.name, "bun" | "deno" | "go");
        while let [first, _, ..] = rest {
            let before = words[..words.len() - rest.len()].last().map_or("", |word| &word.text);
            let may_be_a_value = before.len() > 2 && before.starts_with("--") && !before.contains('=');
            let is_a_path = has_script_ending(&first.text) || first.text.contains(['/', HOLE]);
            if !(runs_tasks && first.is("run")) && (is_a_path || !may_be_a_value || language == CodeLanguage::Shell) {
                break;
            }
            rest = options.read_leading(&rest[1..], valued);
        }
        if language == CodeLanguage::JavaScript {
            self.preloaded = options.values(PRELOADING);
        }
        self.arguments = rest.get(1..).unwrap_or_default();
        let is_shell = language == CodeLanguage::Shell;
        self.code = if let Some(module) = options.values("m").pop() {
            GivenCode::Module(module)
        } else if let Some(text) = options.values(gives_text).into_iter().next() {
            self.arguments = rest;
            GivenCode::Text(text)
        } else {
            match rest.first() {
                // These only check the syntax, or tell the version.
                _ if options.has(if is_shell { "n version" } else { "c check version V" }) => GivenCode::Other,
                Some(text) if options.has(if is_shell { "c" } else { "p print" }) => GivenCode::Text(text.clone()),
                Some(task) if runs_tasks && !has_script_ending(&task.text) && !task.is("-") => GivenCode::Other,
                Some(file) if !(file.is("-") || (is_shell && options.has("s"))) => GivenCode::File(file),
                _ => GivenCode::Stdin,
            }
        };
    }

    fn read_powershell(&mut self, words: &'c [Word]) {
        for (index, word) in words.iter().enumerate() {
            if word.is("-c") || word.text.eq_ignore_ascii_case("-command") {
                self.code = joined(&words[index + 1..]);
                return;
            }
            if has_script_ending(&word.text) {
                self.code = GivenCode::File(word);
                self.arguments = &words[index + 1..];
                return;
            }
        }
    }
}

/// Words that are code once they are joined with spaces.
fn joined(words: &[Word]) -> GivenCode<'_> {
    words.first().map_or(GivenCode::Other, |first| GivenCode::Text(first.with_text(Word::join(words))))
}
