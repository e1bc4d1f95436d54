//! What a hook uses and another system lacks, from one table.

use std::sync::LazyLock;

use regex::Regex;

use super::wording::regex;
use super::{Body, Inspection, LintReport};
use crate::base::model::{Code, Platform, Span};
use crate::shell::{Join, SimpleCommand, Word, is_builtin};

struct PlatformGaps {
    platform: Platform,
    searched: Searched,
    /// Follows the name of what is used.
    problem: &'static str,
    /// Each pattern with its advice. Its first group is that name.
    uses: &'static [(&'static str, &'static str)],
}

#[derive(Clone, Copy, PartialEq)]
enum Searched {
    /// The words of each command, joined by spaces.
    Commands,
    /// Likewise, where bash runs them.
    BashCommands,
    /// Likewise, where PowerShell or cmd runs them.
    ForeignCommands,
    /// Each line that bash runs, as it is written.
    BashLines,
    /// The modules that Python always imports.
    PythonModules,
}

const NOT_IN_OLD_BASH: &str = "is not in bash 3.2, which macOS has";
const GAPS: [PlatformGaps; 6] = [
    PlatformGaps {
        platform: Platform::MacOs,
        searched: Searched::BashCommands,
        problem: NOT_IN_OLD_BASH,
        uses: &[
            (r"^(mapfile|readarray)\b", "Fill the array in a `while read` loop"),
            (r"^((?:declare|local|typeset) -[a-z]*[Aglnu])", "Use plain variables, or `case`"),
            (r"^shopt .*(globstar|lastpipe|inherit_errexit)", "Do without that option"),
            (r"^(coproc|wait -n|(?:\[\[?|test) (?:! )?-v)\b", "Write it in POSIX sh"),
        ],
    },
    PlatformGaps {
        platform: Platform::MacOs,
        searched: Searched::BashLines,
        problem: NOT_IN_OLD_BASH,
        uses: &[
            (r"(\$\{\w+(?:\[.\])?(?:,,?|\^\^?|@[A-Za-z])\})", "Change the text with `tr` or `printf`"),
            (r"(\$\{\w+\[-\d+\]\})", "Count the index from the start"),
            (r"\s(&>>|\|&)\s", "Redirect stderr with `2>&1`"),
        ],
    },
    PlatformGaps {
        platform: Platform::MacOs,
        searched: Searched::Commands,
        problem: "is not among the BSD tools of macOS",
        uses: &[
            (r"^(grep(?: -\S+)* (?:-[a-zA-Z]*P[a-zA-Z]*|--perl-regexp))", "Write the pattern for `grep -E`"),
            (r"^(sed(?: -\S+)* -[a-zA-Z]*i) [^ .]", "Give it a suffix, as in `sed -i.bak`"),
            (r"^(date(?: -u)? (?:-d|--date))", "Fall back to `date -j` or `date -v`"),
            (r"^(stat (?:-c|--format|--printf))", "Fall back to `stat -f`"),
            (r"^(timeout) ", "Use the handler's own timeout"),
            (r"^(tac|flock|setsid|nproc|head -n ?-\d+|xargs -d|realpath (?:-m|--[a-z-]+))(?: |=|$)", "Add a fallback"),
        ],
    },
    PlatformGaps {
        platform: Platform::Windows,
        searched: Searched::PythonModules,
        problem: "is not in Python for Windows",
        uses: &[(r"^(fcntl|pwd|grp|termios|tty|pty|resource|syslog|curses|readline)\b", "Import it inside a `try`")],
    },
    PlatformGaps {
        platform: Platform::Windows,
        searched: Searched::Commands,
        problem: "is usually missing on Windows, or only opens the Store",
        uses: &[(r"^(python3)(?: |$)", "Run it with `uv run`, or fall back to `python`")],
    },
    PlatformGaps {
        platform: Platform::Windows,
        searched: Searched::ForeignCommands,
        problem: "is usually missing outside Git Bash, or is WSL's, which knows no Windows path",
        uses: &[(r"^(bash|sh)(?: |$)", "Give the full path of Git's bash.exe, or write the hook in Python or Node")],
    },
];

static PATTERNS: LazyLock<[Vec<Regex>; GAPS.len()]> =
    LazyLock::new(|| GAPS.map(|gaps| gaps.uses.iter().map(|(pattern, _)| regex(pattern)).collect()));

pub fn check(inspection: &Inspection, report: &mut LintReport) {
    let platform = inspection.context.environment.platform();
    for (index, gaps) in GAPS.iter().enumerate().filter(|(_, gaps)| gaps.platform == platform) {
        let is_for_programs = platform.is_windows() && gaps.searched != Searched::PythonModules;
        let code = if is_for_programs { Code::WindowsProgram } else { Code::NotPortable };
        for body in inspection.with_libraries.iter().filter(|body| !body.is_library || body.is_imported) {
            for (text, span) in searched_texts(body, gaps.searched) {
                let mut uses = PATTERNS[index].iter().zip(gaps.uses);
                let found = uses.find_map(|(pattern, (_, help))| Some((pattern.captures(&text)?, *help)));
                let Some((captures, help)) = found else { continue };
                let name = &captures[1];
                // A program that Windows lacks is one fact, however many scripts run it.
                if code == Code::WindowsProgram && !report.is_first(code, name) {
                    continue;
                }
                let finding = report.add(body, code, &span, format!("`{name}` {}", gaps.problem), help);
                if gaps.searched == Searched::PythonModules && !body.is_library && body.always_runs() {
                    finding.costs("The script fails there before it reads the call");
                } else {
                    finding.warning().costs("It fails there");
                }
            }
        }
    }
}

fn searched_texts(body: &Body, searched: Searched) -> Vec<(String, Span)> {
    // A script that asks which bash it has knows of the old one.
    let is_bash = (body.unit.runner == "bash" || body.is_under_sh()) && !body.text().contains("BASH_VERS");
    let mut texts = Vec::new();
    match searched {
        Searched::PythonModules => texts.extend(body.unit.source.needed_python_modules()),
        Searched::BashCommands | Searched::BashLines if !is_bash => {}
        Searched::ForeignCommands if !body.unit.is_foreign => {}
        Searched::BashLines => {
            for line in body.text().lines().filter(|line| !line.trim_start().starts_with('#')) {
                let start = line.as_ptr().addr() - body.text().as_ptr().addr();
                texts.push((line.to_owned(), start..start + line.len()));
            }
        }
        _ => {
            for (index, command) in body.commands().iter().enumerate() {
                for words in command.layers().filter(|words| !words.is_empty()) {
                    let is_probed = body.shell().probed.contains(&words[0].text);
                    if !is_probed && !has_fallback(command, body.commands().get(index + 1)) {
                        texts.push((Word::join(words), words[0].span.clone()));
                    }
                }
            }
        }
    }
    texts
}

/// The `if` or the `||` of a `grep` is about what it finds, and would take its failure for "no match".
fn has_fallback(command: &SimpleCommand, next: Option<&SimpleCommand>) -> bool {
    let tries_another = command.followed_by == Join::Or && next.is_some_and(|next| !is_builtin(next.name()));
    command.name() != "grep" && (tries_another || command.preceded_by == Join::Or || command.place.is_condition)
}
