//! The names of builtins and interpreters, and the endings of scripts.

/// The builtins and reserved words of dash and bash together.
const BUILTINS: &str = "! . : [ [[ ]] { } alias bg bind break builtin caller case cd chdir command compgen complete \
    compopt continue coproc declare dirs disown do done echo elif else enable esac eval exec exit export false fc fg \
    fi for function getopts hash help history if in jobs kill let local logout mapfile popd printf pushd pwd read \
    readarray readonly return select set shift shopt source suspend test then time times trap true type typeset \
    ulimit umask unalias unset until wait while";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum CodeLanguage {
    #[default]
    Shell,
    PowerShell,
    Python,
    /// With TypeScript, which the same programs run.
    JavaScript,
    /// One that hookrun does not read.
    Other,
}

impl CodeLanguage {
    /// The language that an interpreter runs. Its name may have a folder and a version, as `bin/python3.12` has.
    pub fn of_program(path: &str) -> Option<Self> {
        Some(match program_name(path).trim_end_matches(|last: char| last.is_ascii_digit() || last == '.') {
            "sh" | "bash" | "dash" | "zsh" | "ksh" => Self::Shell,
            "pwsh" | "powershell" => Self::PowerShell,
            "python" | "py" | "pypy" => Self::Python,
            "node" | "nodejs" | "bun" | "deno" | "tsx" | "ts-node" => Self::JavaScript,
            "ruby" | "perl" | "php" | "lua" | "go" => Self::Other,
            _ => return None,
        })
    }

    pub fn of_ending(path: &str) -> Option<Self> {
        Some(match path.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "sh" | "bash" | "zsh" | "ksh" => Self::Shell,
            "ps1" | "psm1" => Self::PowerShell,
            "py" | "pyw" => Self::Python,
            "js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "cts" | "tsx" => Self::JavaScript,
            "fish" | "nu" | "rb" | "pl" | "php" | "lua" | "go" | "cmd" | "bat" | "vbs" => Self::Other,
            "jq" | "awk" | "sed" | "rego" => Self::Other,
            _ => return None,
        })
    }
}

/// Whether a list with spaces between its names has this one.
pub fn is_listed(name: &str, list: &str) -> bool {
    list.contains(name) && list.as_bytes().split(|byte| *byte == b' ').any(|listed| listed == name.as_bytes())
}

pub fn is_builtin(name: &str) -> bool {
    is_listed(name, BUILTINS)
}

/// Whether the program reads POSIX shell.
pub fn is_shell(name: &str) -> bool {
    CodeLanguage::of_program(name) == Some(CodeLanguage::Shell)
}

pub fn has_script_ending(path: &str) -> bool {
    CodeLanguage::of_ending(path).is_some()
}

/// A program's name without its folder, and without Windows' `.exe`.
pub fn program_name(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    match name.rsplit_once('.') {
        Some((stem, ending)) if ending.eq_ignore_ascii_case("exe") => stem,
        _ => name,
    }
}
