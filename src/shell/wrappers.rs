//! Programs that run the rest of their arguments as a command, such as `env` and `timeout 5`.

use super::{Command, Word, program_name};

struct Wrapper {
    name: &'static str,
    /// The letters of its options that take a value.
    short_valued: &'static str,
    /// Its long options that take a value, with spaces between them.
    long_valued: &'static str,
    /// How many arguments of its own follow its options, such as the duration of `timeout`.
    operands: usize,
}

const fn wrapper(name: &'static str, short_valued: &'static str, long_valued: &'static str) -> Wrapper {
    Wrapper { name, short_valued, long_valued, operands: 0 }
}

impl Wrapper {
    const fn with_operand(self) -> Self {
        Self { operands: 1, ..self }
    }
}

/// Claude Code's rules look behind these.
const WRAPPERS: [Wrapper; 28] = [
    wrapper("builtin", "", ""),
    wrapper("chrt", "TPD", "sched-runtime sched-period sched-deadline").with_operand(),
    wrapper("command", "", ""),
    wrapper("coproc", "", ""),
    wrapper("doas", "auC", ""),
    wrapper("env", "uCSaP", "unset chdir split-string argv0"),
    wrapper("exec", "a", ""),
    wrapper("flock", "wEc", "timeout wait conflict-exit-code command").with_operand(),
    wrapper("ionice", "cnpPu", "class classdata pid pgid uid"),
    wrapper("ltrace", "aADeFlnopsuwx", "align config debug indent library output where"),
    wrapper("nice", "n", "adjustment"),
    wrapper("nocorrect", "", ""),
    wrapper("noglob", "", ""),
    wrapper("nohup", "", ""),
    wrapper("nsenter", "tSGW", "target setuid setgid"),
    wrapper("pkexec", "u", "user"),
    wrapper("sandbox-exec", "fnpD", ""),
    wrapper("script", "cBEIOTmo", "command echo log-in log-io log-out log-timing output-limit").with_operand(),
    wrapper("setsid", "", ""),
    wrapper("stdbuf", "ioe", "input output error"),
    wrapper("strace", "abeEIoOpPsSuUX", "attach env output signal status string-limit trace trace-path user"),
    wrapper(
        "sudo",
        "ugCDhpRrtTU",
        "user group close-from chdir host prompt chroot role type command-timeout other-user",
    ),
    wrapper("taskset", "", "").with_operand(),
    wrapper("time", "fo", "format output"),
    wrapper("timeout", "sk", "signal kill-after").with_operand(),
    wrapper("unshare", "RwSG", "root wd setuid setgid map-user map-group propagation setgroups"),
    wrapper("watch", "nq", "interval equexit"),
    wrapper("xargs", "IJnPLdaRsSE", "arg-file delimiter max-args max-procs max-chars process-slot-var"),
];

/// What a wrapper's arguments tell it to run.
enum Wrapped {
    /// The program is this many words after the wrapper's name.
    Program(usize),
    /// A command line in one argument, as in `flock file -c 'a; b'`.
    Text(String),
    Nothing,
}

/// The index of the program behind each wrapper at the start of `words`.
pub(super) fn wrapped_programs(words: &[Word]) -> Vec<usize> {
    let mut programs = Vec::new();
    let mut start = 0;
    while let Wrapped::Program(offset) = unwrap(&words[start..]) {
        start += offset;
        programs.push(start);
    }
    programs
}

impl Command {
    /// The command line that its last wrapper is given as text, as by `env -S 'a b'` or `watch 'a | b'`.
    pub fn wrapped_text(&self) -> Option<String> {
        match unwrap(self.innermost()) {
            Wrapped::Text(text) => Some(text),
            Wrapped::Program(_) | Wrapped::Nothing => None,
        }
    }
}

fn unwrap(words: &[Word]) -> Wrapped {
    let Some(program) = words.first().map(Word::literal_tail) else { return Wrapped::Nothing };
    let name = program_name(&program);
    let Some(wrapper) = WRAPPERS.iter().find(|wrapper| wrapper.name == name) else { return Wrapped::Nothing };
    let mut operands_left = wrapper.operands;
    let mut index = 1;
    while let Some(word) = words.get(index) {
        let text = word.literal_head();
        if name == "command" && text.starts_with('-') && text.contains(['v', 'V']) {
            // It only looks the program up.
            return Wrapped::Nothing;
        } else if let Some(option) = wrapper.valued_option(&text) {
            let has_own_value = !option.attached_value.is_empty() || word.literal().is_none();
            index += if has_own_value { 1 } else { 2 };
            if matches!((name, option.name), ("env", "S" | "split-string") | ("flock" | "script", "c" | "command")) {
                return if has_own_value {
                    joined(option.attached_value, &words[index..])
                } else {
                    joined("", &words[index - 1..])
                };
            }
        } else if name == "watch" && text.contains([' ', ';', '|', '&']) {
            return joined("", &words[index..]);
        } else if text.starts_with('-') || text.contains('=') {
            index += 1;
        } else if operands_left > 0 {
            operands_left -= 1;
            index += 1;
        } else {
            return Wrapped::Program(index);
        }
    }
    Wrapped::Nothing
}

/// The words as one command line, in which `${_}` stands for whatever is not known.
fn joined(start: &str, words: &[Word]) -> Wrapped {
    let mut line = start.to_owned();
    for word in words {
        line.push(' ');
        line.extend(word.parts.iter().map(|part| part.text().unwrap_or("${_}")));
    }
    Wrapped::Text(line)
}

struct ValuedOption<'a> {
    name: &'a str,
    /// The value, when it is in the same word.
    attached_value: &'a str,
}

impl Wrapper {
    /// Reads an argument as `getopt_long` does: short options may be joined, and a long one may be cut short.
    fn valued_option<'a>(&self, argument: &'a str) -> Option<ValuedOption<'a>> {
        if let Some(long) = argument.strip_prefix("--") {
            let (written, attached_value) = long.split_once('=').unwrap_or((long, ""));
            if written.is_empty() {
                return None;
            }
            let name = self.long_valued.split(' ').find(|name| name.starts_with(written))?;
            return Some(ValuedOption { name, attached_value });
        }
        let letters = argument.strip_prefix('-')?;
        let index = letters.find(|letter| self.short_valued.contains(letter))?;
        Some(ValuedOption { name: &letters[index..=index], attached_value: &letters[index + 1..] })
    }
}
