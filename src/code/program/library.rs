//! What the well-known names of Python's and Node's libraries do.

use crate::shell::is_listed;

/// Well-known modules that neither read stdin nor answer unless the script shows it.
const PLAIN_MODULES: &str = "__future__ argparse ast base64 collections contextlib copy csv dataclasses datetime \
    difflib enum fcntl fnmatch functools getpass glob hashlib io itertools json logging math os pathlib platform \
    random re shlex shutil signal socket sqlite3 string subprocess sys tempfile textwrap threading time tomllib \
    traceback typing unicodedata urllib uuid warnings dotenv requests yaml \
    buffer child_process crypto fs http https module net path process readline stream/consumers url util";

/// The starts of the names through which a script reaches files, programs and the network.
const MACHINE_PREFIXES: &str = "subprocess. child_process. fs. shutil. glob. pathlib. urllib. requests. http fetch \
    logging. socket. sqlite3. os.path.exists os.path.is";

/// These start a program whatever their module is called.
const STARTERS: &str = "check_call check_output getoutput getstatusoutput Popen create_subprocess_exec \
    create_subprocess_shell spawnSync execSync execFile execFileSync execa execaSync";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdin,
    Stdout,
    Stderr,
}

/// What a function does, or what an object is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Stream(Stream),
    Environment,
    FirstArgument,
    GetsVariable,
    ParsesJson,
    SerializesJson,
    /// It gives the text of the stream or the chunks that it is given.
    ReadsItsArgument,
    OpensFile,
    Prints(Stream),
    Exits,
    Imports,
    StartsProgram,
    /// It runs code that the script's text does not show, with the script's own streams.
    RunsUnseenCode,
    UsesTheMachine,
    Other,
}

pub fn purpose(name: &str) -> Purpose {
    let is_nodes_opener = name.starts_with("fs.")
        && ["readFile", "readSync", "writeFile", "appendFile", "open", "create"].iter().any(|verb| name.contains(verb));
    match name {
        "sys.stdin" | "process.stdin" | "Bun.stdin" | "Deno.stdin" => Purpose::Stream(Stream::Stdin),
        "sys.stdout" => Purpose::Stream(Stream::Stdout),
        "sys.stderr" => Purpose::Stream(Stream::Stderr),
        "os.environ" | "process.env" | "Bun.env" => Purpose::Environment,
        "sys.argv.1" | "process.argv.2" => Purpose::FirstArgument,
        "os.getenv" | "os.environ.get" | "Deno.env.get" => Purpose::GetsVariable,
        "json.load" | "json.loads" | "JSON.parse" => Purpose::ParsesJson,
        "json.dumps" | "JSON.stringify" => Purpose::SerializesJson,
        "Buffer.concat" | "String" | "str" | "io.TextIOWrapper" | "stream/consumers.text" => Purpose::ReadsItsArgument,
        "open" | "io.open" | "os.read" | "os.fdopen" | "pathlib.Path" => Purpose::OpensFile,
        "print" | "console.log" | "console.info" => Purpose::Prints(Stream::Stdout),
        "sys.stdout.write" | "sys.stdout.buffer.write" | "process.stdout.write" => Purpose::Prints(Stream::Stdout),
        "console.error" | "console.warn" | "sys.stderr.write" | "process.stderr.write" => {
            Purpose::Prints(Stream::Stderr)
        }
        "sys.exit" | "exit" | "quit" | "os._exit" | "SystemExit" | "process.exit" | "Deno.exit" => Purpose::Exits,
        "require" | "import" | "__import__" | "importlib.import_module" => Purpose::Imports,
        "subprocess.run" | "subprocess.call" | "os.system" | "os.popen" | "Bun.spawn" => Purpose::StartsProgram,
        "eval" | "exec" | "input" | "os.write" | "fs.writeSync" => Purpose::RunsUnseenCode,
        _ if name.starts_with("child_process.") || name.starts_with("os.exec") => Purpose::StartsProgram,
        _ if is_listed(name.rsplit('.').next().unwrap_or(name), STARTERS) => Purpose::StartsProgram,
        _ if is_nodes_opener => Purpose::OpensFile,
        _ if MACHINE_PREFIXES.split(' ').any(|prefix| name.starts_with(prefix)) => Purpose::UsesTheMachine,
        _ => Purpose::Other,
    }
}

/// The standard stream that a path such as `/dev/stdin` opens.
pub fn stream_at(path: &str) -> Option<Stream> {
    match ["/dev/fd/", "/proc/self/fd/", "/dev/std"].iter().find_map(|folder| path.strip_prefix(folder))? {
        "0" | "in" => Some(Stream::Stdin),
        "1" | "out" => Some(Stream::Stdout),
        "2" | "err" => Some(Stream::Stderr),
        _ => None,
    }
}

/// `node:fs/promises` is `fs`.
pub fn module_name(written: &str) -> &str {
    written.trim_start_matches("node:").trim_end_matches("/promises")
}

pub fn is_plain_module(written: &str) -> bool {
    is_listed(module_name(written).split('.').next().unwrap_or_default(), PLAIN_MODULES)
}

pub fn writes_a_file(name: &str) -> bool {
    ["writeFile", "appendFile", "WriteStream", "writeTextFile", "Bun.write"].iter().any(|verb| name.contains(verb))
}

/// Whether a function or a method gives the path that its arguments make together.
pub fn joins_paths(name: &str) -> bool {
    is_listed(name, "join joinpath resolve absolute abspath realpath normpath Path str String fspath fileURLToPath")
}

/// Whether a method of a stream, or of its text, leaves what it gives as the payload's text.
pub fn reads_or_cleans_text(method: &str) -> bool {
    is_listed(method, "read readline readlines read_text decode strip lstrip text toString trim join")
        || is_listed(method, "on once setEncoding resume reconfigure isatty")
}
