//! What the well-known names of Python's and Node's libraries do.

use crate::command::validate::lint::script::facts::Stream;

/// Well-known modules that neither read stdin nor answer unless the script shows it.
const PLAIN_MODULES: &str = "__future__ argparse ast base64 collections contextlib copy csv dataclasses datetime \
    difflib enum fcntl fnmatch functools getpass glob hashlib io itertools json logging math os pathlib platform \
    random re shlex shutil signal socket sqlite3 string subprocess sys tempfile textwrap threading time tomllib \
    traceback typing unicodedata urllib uuid warnings dotenv requests yaml \
    buffer child_process crypto fs http https module net path process readline stream/consumers url util";

/// The starts of the names through which a script reaches files, programs and the network.
const MACHINE_PREFIXES: [&str; 14] = [
    "subprocess.",
    "child_process.",
    "fs.",
    "shutil.",
    "glob.",
    "pathlib.",
    "urllib.",
    "requests.",
    "http",
    "fetch",
    "socket.",
    "sqlite3.",
    "os.path.exists",
    "os.path.is",
];

/// `node:fs/promises` is `fs`.
pub fn module_name(written: &str) -> &str {
    written.trim_start_matches("node:").trim_end_matches("/promises")
}

pub fn is_plain_module(written: &str) -> bool {
    let first = module_name(written).split('.').next().unwrap_or_default();
    PLAIN_MODULES.split(' ').any(|plain| plain == first)
}

pub fn is_stdin(name: &str) -> bool {
    matches!(name, "sys.stdin" | "process.stdin" | "Bun.stdin" | "Deno.stdin")
}

pub fn is_environment(name: &str) -> bool {
    matches!(name, "os.environ" | "process.env" | "Bun.env")
}

pub fn is_first_argument(name: &str) -> bool {
    matches!(name, "sys.argv.1" | "process.argv.2")
}

pub fn gets_a_variable(name: &str) -> bool {
    matches!(name, "os.getenv" | "os.environ.get" | "Deno.env.get")
}

pub fn parses_json(name: &str) -> bool {
    matches!(name, "json.load" | "json.loads" | "JSON.parse")
}

pub fn serializes_json(name: &str) -> bool {
    matches!(name, "json.dumps" | "JSON.stringify")
}

pub fn opens_a_file(name: &str) -> bool {
    let is_nodes = name.starts_with("fs.")
        && ["readFile", "readSync", "writeFile", "appendFile", "open", "create"].iter().any(|verb| name.contains(verb));
    is_nodes || matches!(name, "open" | "io.open" | "os.read" | "os.fdopen" | "pathlib.Path")
}

pub fn exits(name: &str) -> bool {
    matches!(name, "sys.exit" | "exit" | "quit" | "os._exit" | "SystemExit" | "process.exit" | "Deno.exit")
}

/// The stream that a function prints its arguments on.
pub fn prints(name: &str) -> Option<Stream> {
    match name {
        "print" | "console.log" | "console.info" => Some(Stream::Stdout),
        "sys.stdout.write" | "sys.stdout.buffer.write" | "process.stdout.write" => Some(Stream::Stdout),
        "console.error" | "console.warn" | "sys.stderr.write" | "process.stderr.write" => Some(Stream::Stderr),
        _ => None,
    }
}

pub fn stream_named(name: &str) -> Option<Stream> {
    match name {
        "sys.stdout" => Some(Stream::Stdout),
        "sys.stderr" => Some(Stream::Stderr),
        _ => None,
    }
}

pub fn starts_a_program(name: &str) -> bool {
    let is_pythons = ["run", "call", "check_call", "check_output", "Popen"].map(|verb| format!("subprocess.{verb}"));
    is_pythons.iter().any(|known| known == name) || name.starts_with("child_process.") || name == "os.system"
}

/// Whether the function runs code that the script's text does not show, with the script's own streams.
pub fn runs_unseen_code(name: &str) -> bool {
    matches!(name, "eval" | "exec" | "input" | "os.write" | "fs.writeSync") || name.starts_with("os.exec")
}

pub fn uses_the_machine(name: &str) -> bool {
    opens_a_file(name) || starts_a_program(name) || MACHINE_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// Whether a method of a stream, or of its text, leaves what it gives as the payload's text.
pub fn reads_or_cleans_text(method: &str) -> bool {
    matches!(
        method,
        "read"
            | "readline"
            | "readlines"
            | "read_text"
            | "decode"
            | "strip"
            | "lstrip"
            | "text"
            | "toString"
            | "trim"
            | "join"
    ) || matches!(method, "on" | "once" | "setEncoding" | "resume" | "reconfigure" | "isatty")
}

/// Whether a function gives the text of the stream or the chunks that it is given.
pub fn reads_its_argument(name: &str) -> bool {
    matches!(name, "Buffer.concat" | "String" | "str" | "io.TextIOWrapper" | "stream/consumers.text")
}

pub fn asks_for_a_terminal(member: &str) -> bool {
    matches!(member, "isTTY" | "isatty")
}

pub fn changes_its_object(method: &str) -> bool {
    matches!(method, "update" | "setdefault" | "pop")
}

pub fn searches_text(method: &str) -> bool {
    matches!(method, "includes" | "startsWith" | "endsWith" | "startswith" | "endswith" | "test" | "match" | "search")
}
