//! Programs that run the rest of their arguments as a command: wrappers such as `env` and `timeout 5`, and runners
//! such as `npx` and `uv run`, which also decide where the program is found.

use super::programs::is_listed;
use super::{Arguments, CodeLanguage, SimpleCommand, Word, program_name};

/// Each with its options that take a value. Claude Code's rules look behind these.
const WRAPPERS: [(&str, &str); 21] = [
    ("builtin command coproc nocorrect noglob nohup setsid taskset", ""),
    ("chrt", "T P D sched-runtime sched-period sched-deadline"),
    ("doas", "a u C"),
    ("env", "u C S a P unset chdir split-string argv0"),
    ("exec", "a"),
    ("flock", "w E c timeout wait conflict-exit-code command"),
    ("ionice", "c n p P u class classdata pid pgid uid"),
    ("ltrace", "a A D e F l n o p s u w x align config debug indent library output where"),
    ("nice", "n adjustment"),
    ("nsenter", "t S G W target setuid setgid"),
    ("pkexec", "u user"),
    ("sandbox-exec", "f n p D"),
    ("script", "c B E I O T m o command echo log-in log-io log-out log-timing output-limit"),
    ("stdbuf", "i o e input output error"),
    ("strace", "a b e E I o O p P s S u U X attach env output signal status string-limit trace trace-path user"),
    (
        "sudo",
        "u g C D h p R r t T U user group close-from chdir host prompt chroot role type command-timeout other-user",
    ),
    ("time", "f o format output"),
    ("timeout", "s k signal kill-after"),
    ("unshare", "R w S G root wd setuid setgid map-user map-group propagation setgroups"),
    ("watch", "n q interval equexit"),
    ("xargs", "I J n P L d a R s S E arg-file delimiter max-args max-procs max-chars process-slot-var"),
];
/// These take one operand of their own before the program, such as a duration.
const WITH_OPERAND: &str = "chrt flock script taskset timeout";

const RUNNERS: &str = "npx bunx pnpx uvx";
/// These run a program only after a word such as `run`.
const PACKAGE_MANAGERS: &str = "uv poetry pipenv pdm pipx npm pnpm yarn";
const RUNNER_OPTIONS: &str = "p w C package prefix filter with with-requirements from python project directory cwd \
    env-file extra group index";

/// What a wrapper's arguments tell it to run.
enum Wrapped<'w> {
    Program(&'w [Word]),
    /// A command line, as in `flock file -c 'a; b'`.
    Text(String),
    Nothing,
}

impl SimpleCommand {
    pub(super) fn of_words(words: Vec<Word>) -> Self {
        let mut wrapped_programs = Vec::new();
        let mut rest = words.as_slice();
        while let Wrapped::Program(inner) = unwrap(rest) {
            wrapped_programs.push(words.len() - inner.len());
            rest = inner;
        }
        Self { words, wrapped_programs, ..Self::default() }
    }

    /// The command's words, then those of the command behind each wrapper.
    pub fn layers(&self) -> impl Iterator<Item = &[Word]> {
        let starts = [0].into_iter().chain(self.wrapped_programs.iter().copied());
        starts.map(|start| &self.words[start..])
    }

    /// The program that does the work and its arguments, also behind runners: `tsx x.ts` of `env npx -y tsx x.ts`.
    pub fn behind_runners(&self) -> &[Word] {
        let mut words = self.innermost();
        while let Some(inner) = run_by_runner(words) {
            words = inner;
        }
        words
    }

    /// The command line that its last wrapper is given as text, as by `env -S 'a b'` or `watch 'a | b'`.
    pub fn wrapped_text(&self) -> Option<String> {
        if let Wrapped::Text(text) = unwrap(self.innermost()) { Some(text) } else { None }
    }

    /// Whether a wrapper or a runner is told to change the folder before it starts the program.
    pub fn moves_first(&self) -> bool {
        let before = &self.words[..self.words.len() - self.behind_runners().len()];
        let mut options = before.iter().filter_map(|word| word.text.split('=').next());
        options.any(|option| is_listed(option, "-C --chdir --directory --cwd"))
    }
}

fn unwrap(words: &[Word]) -> Wrapped<'_> {
    let Some((program, mut rest)) = words.split_first() else { return Wrapped::Nothing };
    let name = program_name(program.literal_tail());
    let Some((_, valued)) = WRAPPERS.iter().find(|(names, _)| is_listed(name, names)) else { return Wrapped::Nothing };
    let mut options = Arguments::default();
    rest = options.read_leading(rest, valued);
    if is_listed(name, WITH_OPERAND) {
        rest = options.read_leading(rest.get(1..).unwrap_or_default(), valued);
    }
    while rest.first().is_some_and(|word| word.is("-") || (word.text.contains('=') && name != "watch")) {
        rest = options.read_leading(&rest[1..], valued);
    }
    let text = match name {
        "env" => options.values("S split-string"),
        "flock" | "script" => options.values("c command"),
        _ => Vec::new(),
    };
    let has_text = rest.first().is_some_and(|word| name == "watch" && word.text.contains([' ', ';', '|', '&', '=']));
    if has_text || !text.is_empty() {
        return Wrapped::Text(Word::join(text.iter().chain(rest)));
    }
    let only_looks_it_up = name == "command" && options.has("v V");
    if rest.is_empty() || only_looks_it_up { Wrapped::Nothing } else { Wrapped::Program(rest) }
}

fn run_by_runner(words: &[Word]) -> Option<&[Word]> {
    let (program, rest) = words.split_first()?;
    let name = program_name(program.literal_tail());
    if !is_listed(name, RUNNERS) && !is_listed(name, PACKAGE_MANAGERS) {
        return None;
    }
    let mut rest = Arguments::default().read_leading(rest, RUNNER_OPTIONS);
    let first = &rest.first()?.text;
    if is_listed(name, PACKAGE_MANAGERS) {
        // Node's package managers take the name of a task after `run`, and two of them run a program without it.
        let is_nodes = is_listed(name, "npm pnpm yarn");
        if is_listed(first, if is_nodes { "exec dlx" } else { "run" }) {
            rest = Arguments::default().read_leading(&rest[1..], RUNNER_OPTIONS);
        } else if !is_nodes || CodeLanguage::of_program(first).is_none() {
            return None;
        }
    }
    if rest.is_empty() { None } else { Some(rest) }
}
