//! The names of builtins, shells and interpreters.

/// The builtins and reserved words of dash and bash together.
const BUILTINS: &str = "! . : [ [[ ]] { } alias bg bind break builtin caller case cd chdir command compgen complete \
    compopt continue coproc declare dirs disown do done echo elif else enable esac eval exec exit export false fc fg \
    fi for function getopts hash help history if in jobs kill let local logout mapfile popd printf pushd pwd read \
    readarray readonly return select set shift shopt source suspend test then time times trap true type typeset \
    ulimit umask unalias unset until wait while";

const SHELLS: [&str; 5] = ["sh", "bash", "dash", "zsh", "ksh"];

/// Programs other than POSIX shells that run a script.
const INTERPRETERS: [&str; 17] = [
    "python",
    "py",
    "pypy",
    "node",
    "nodejs",
    "ruby",
    "perl",
    "php",
    "lua",
    "bun",
    "deno",
    "tsx",
    "ts-node",
    "uv",
    "go",
    "pwsh",
    "powershell",
];

const SCRIPT_ENDINGS: [&str; 30] = [
    "sh", "bash", "zsh", "ksh", "fish", "nu", "py", "pyw", "js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "rb",
    "pl", "php", "lua", "go", "ps1", "psm1", "cmd", "bat", "vbs", "jq", "awk", "sed", "rego",
];

pub fn is_builtin(name: &str) -> bool {
    BUILTINS.split(' ').any(|builtin| builtin == name)
}

/// Whether the program reads POSIX shell.
pub fn is_shell(name: &str) -> bool {
    SHELLS.contains(&name)
}

/// Whether the program runs scripts. Shells count, and so does a name with a version, such as `python3.12`.
pub fn is_interpreter(name: &str) -> bool {
    let name = without_version(program_name(name));
    is_shell(name) || INTERPRETERS.contains(&name)
}

pub fn has_script_ending(path: &str) -> bool {
    let Some((_, ending)) = path.rsplit_once('.') else { return false };
    SCRIPT_ENDINGS.iter().any(|known| known.eq_ignore_ascii_case(ending))
}

/// A program's name without its folder, and without Windows' `.exe`.
pub fn program_name(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    match name.rsplit_once('.') {
        Some((stem, ending)) if ending.eq_ignore_ascii_case("exe") => stem,
        _ => name,
    }
}

/// `python` of `python3.12`.
pub(super) fn without_version(name: &str) -> &str {
    name.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.')
}
