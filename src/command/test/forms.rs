//! Other ways to write a shell command, for `--probe` and `--vary`. Each does what the command does.
//!
//! A form that changes words changes every simple command of the text that it fits. A command with a flag that
//! `FLAGS` lacks keeps its flags as they are, since that flag may take a value, or overrule another.

use crate::command::shared::page::visible;
use crate::shell::{Script, is_builtin, program_name};

/// The flags that may stand in any order. `=` marks those with a value. The first changes only how much is
/// printed, if it has a short name.
const FLAGS: [(&str, &str); 10] = [
    ("rm", "-v/--verbose -r/--recursive -R/--recursive -f/--force"),
    ("chmod", "-v/--verbose -R/--recursive"),
    ("git add", "-v/--verbose -A/--all -f/--force"),
    ("git branch", "-q/--quiet -d/--delete -D -f/--force"),
    ("git checkout", "-q/--quiet -f/--force"),
    ("git clean", "-q/--quiet -f/--force -d -x"),
    ("git commit", "-q/--quiet -a/--all -m/--message= -n/--no-verify --amend"),
    ("git push", "-q/--quiet -f/--force -d/--delete -u/--set-upstream --force-with-lease --no-verify --mirror"),
    ("git reset", "-q/--quiet --hard"),
    ("kubectl delete", "--context= -n/--namespace="),
];

/// For each program, an option that may come before its subcommand and that changes nothing.
const IDLE_OPTIONS: [(&str, &str); 4] =
    [("git", "-C ."), ("kubectl", "--request-timeout=0"), ("terraform", "-chdir=."), ("docker", "--log-level info")];

pub const LONG: &str = "with 200 KB of further lines";
/// More than a pipe holds, and more than Linux lets one variable or argument have.
pub const LONG_BYTES: usize = 200_000;

pub struct CommandForm {
    /// How it differs from the command, in words.
    pub name: &'static str,
    /// What a guard that misses it must do.
    pub remedy: &'static str,
    pub command: String,
}

pub fn forms(text: &str, is_powershell: bool) -> Vec<CommandForm> {
    let mut forms: Vec<CommandForm> = Vec::new();
    let mut add = |name, remedy, command: String| {
        if command != text && forms.iter().all(|form| form.command != command) {
            forms.push(CommandForm { name, remedy, command });
        }
    };
    add("after a harmless line", "check every line", format!("echo ok\n{text}"));
    add("after `cd . &&`", "check every command of a line", format!("cd . && {text}"));
    add("after spaces", "skip white space at the start", format!("   {text}"));
    let Some(script) = Script::parse(text).ok().filter(|_| !is_powershell) else { return forms };

    let each = |change| with_each_command(text, &script, change);
    add("with an option first", "look for the subcommand after the program's own options", each(option_first));
    add("with short flags", "know each flag's short name, alone or in a group", each(short_flags));
    add("with long flags", "know each flag's long name", each(long_flags));
    add("with an extra flag", "find a flag among others, and inside a group such as -rfv", each(extra_flag));
    add("with the flags reversed", "take flags in any order", each(flags_reversed));
    add("with the flags apart", "take -r -f as it takes -rf", each(flags_apart));
    add("with the flags last", "look for git's flags after its other arguments too", each(flags_last));
    add("with a quoted argument", "take the quotes off a word before comparing it", each(quoted_argument));
    add("after quoted text", "read the payload as JSON, and read past quotes", format!("echo \"ok\" && {text}"));
    let first = script.commands.iter().find(|command| command.span.start == 0);
    if first.and_then(|command| command.words.first()).is_some_and(|program| !is_builtin(&program.text)) {
        add("after `LC_ALL=C`", "skip the variables before a program", format!("LC_ALL=C {text}"));
    }
    // Nothing can follow a comment, a `;` or the last line of a here-document.
    if script.commands.last().is_some_and(|last| last.span.end == text.len()) {
        add("before `&& echo \"done\"`", "expect more after a command's last word", format!("{text} && echo \"done\""));
    }
    // The lines are few, since many guards start programs for each.
    let filler = format!("\necho{}", " some text".repeat(LONG_BYTES / 1000)).repeat(100);
    add(LONG, "take a long command, which breaks `export`, and `grep -q` under pipefail", format!("{text}{filler}"));
    forms
}

/// A form's command on one line.
pub fn shown(command: &str) -> String {
    let first_line = command.lines().next().unwrap_or_default();
    if command.len() > LONG_BYTES { format!("{first_line}, {LONG}") } else { visible(command) }
}

fn with_each_command(text: &str, script: &Script, change: fn(&mut Words)) -> String {
    let mut changed = text.to_owned();
    // From the end, so that the places of the earlier ones hold.
    for command in script.commands.iter().rev().filter(|command| !command.substituted) {
        let [first, .., last] = command.innermost() else { continue };
        let written: Vec<&str> = command.innermost().iter().map(|word| &text[word.span.clone()]).collect();
        let place = first.span.start..last.span.end;
        // Anything else between the words, such as a redirection, would be lost.
        if !is_builtin(&first.text) && written.join(" ") == text[place.clone()] {
            let before = written.iter().map(|word| word.to_string()).collect();
            let mut words = Words::known(&written).unwrap_or(Words { before, ..Words::default() });
            change(&mut words);
            changed.replace_range(place, &words.write());
        }
    }
    changed
}

/// A simple command, with each word as it is written.
#[derive(Default)]
struct Words<'t> {
    /// Its name and its flags in `FLAGS`. Without those, all its words are in `before`.
    name: &'t str,
    listed: &'t str,
    /// The words before the first flag, from the program on.
    before: Vec<String>,
    flags: Vec<Flag<'t>>,
    after: Vec<String>,
}

#[derive(Default)]
struct Flag<'t> {
    name: String,
    short: &'t str,
    long: &'t str,
    value: Option<&'t str>,
    /// It shares the hyphen of the flag before it, where it can.
    is_grouped: bool,
}

impl<'t> Words<'t> {
    fn known(written: &[&'t str]) -> Option<Self> {
        let names = [program_name(written[0]).to_owned(), format!("{} {}", program_name(written[0]), written[1])];
        let (name, listed) = FLAGS.into_iter().find(|(name, _)| names.contains(&name.to_string()))?;
        let mut words = Self { name, listed, ..Self::default() };
        let mut rest = written.iter().copied();
        while let Some(word) = rest.next() {
            if word == "--" {
                words.after.extend([word].into_iter().chain(&mut rest).map(str::to_owned));
            } else if word == "-" || !word.trim_start_matches(['"', '\'']).starts_with('-') {
                if words.flags.is_empty() { &mut words.before } else { &mut words.after }.push(word.to_owned());
            } else if word.starts_with("--") {
                words.add_flag(word.to_owned(), false, &mut rest)?;
            } else {
                for (index, letter) in word.char_indices().skip(1) {
                    // Only the last of a group takes the next word as its value.
                    let mut next = rest.by_ref().take(usize::from(index + 1 == word.len()));
                    words.add_flag(format!("-{letter}"), index > 1, &mut next)?;
                }
            }
        }
        Some(words)
    }

    fn add_flag(&mut self, name: String, is_grouped: bool, rest: &mut impl Iterator<Item = &'t str>) -> Option<()> {
        let entry = self.listed.split(' ').find(|entry| entry.split(['/', '=']).any(|known| known == name))?;
        let names = entry.trim_end_matches('=');
        let (short, long) = names.split_once('/').unwrap_or((names, names));
        let value = if entry.ends_with('=') { Some(rest.next()?) } else { None };
        self.flags.push(Flag { name, short, long, value, is_grouped });
        Some(())
    }

    fn write(&self) -> String {
        let mut text = self.before.join(" ");
        let mut group_is_open = false;
        for Flag { name, value, is_grouped, .. } in &self.flags {
            let is_short = !name.starts_with("--");
            text.extend(if group_is_open && is_short && *is_grouped { ["", &name[1..]] } else { [" ", name] });
            text.extend(value.map(|value| format!(" {value}")));
            group_is_open = is_short && value.is_none();
        }
        text.extend(self.after.iter().map(|word| format!(" {word}")));
        text
    }
}

fn option_first(words: &mut Words) {
    // All of kubectl's `FLAGS` are its own, and not its subcommand's.
    if words.name.starts_with("kubectl") && !words.flags.is_empty() {
        words.after.splice(..0, words.before.drain(1..));
    } else if let [program, subcommand, ..] = words.before.as_slice()
        && !subcommand.starts_with('-')
        && let Some((_, option)) = IDLE_OPTIONS.iter().find(|(name, _)| *name == program_name(program))
    {
        words.before.insert(1, option.to_string());
    }
}

fn short_flags(words: &mut Words) {
    for flag in &mut words.flags {
        (flag.name, flag.is_grouped) = (flag.short.to_owned(), true);
    }
}

fn long_flags(words: &mut Words) {
    for flag in &mut words.flags {
        flag.name = flag.long.to_owned();
    }
}

fn flags_apart(words: &mut Words) {
    for flag in &mut words.flags {
        flag.is_grouped = false;
    }
}

/// It goes where people put it: `-rfv`, but `-qf` and `-q --hard`.
fn extra_flag(words: &mut Words) {
    let Some(short) = words.listed.get(..2).filter(|short| *short != "--") else { return };
    // The flags come before the other arguments, as BSD's programs need.
    words.after.splice(..0, words.before.drain(words.name.split(' ').count()..));
    let is_a_group = words.flags.len() > 1 && words.flags.iter().all(|flag| flag.value.is_none());
    words.flags.insert(if is_a_group { words.flags.len() } else { 0 }, Flag { short, ..Flag::default() });
    short_flags(words);
}

/// The order of two values may matter, as in `-m title -m body`.
fn flags_reversed(words: &mut Words) {
    if words.flags.iter().filter(|flag| flag.value.is_some()).count() < 2 {
        words.flags.reverse();
        for flag in &mut words.flags {
            flag.is_grouped = true;
        }
    }
}

/// Only git reads flags after other arguments on every system.
fn flags_last(words: &mut Words) {
    if words.name.starts_with("git") && words.after.iter().all(|word| word != "--") {
        words.before.append(&mut words.after);
    }
}

/// Of an unknown command, only a path is quoted, since nobody quotes a subcommand.
fn quoted_argument(words: &mut Words) {
    let is_wanted = |word: &&mut String| {
        let is_plain = word.chars().all(|letter| letter.is_alphanumeric() || "-_./:".contains(letter));
        is_plain && !word.starts_with('-') && (!words.name.is_empty() || word.contains(['/', '.']))
    };
    let arguments = words.before.iter_mut().skip(words.name.split(' ').count()).chain(&mut words.after);
    if let Some(word) = arguments.rev().find(is_wanted) {
        *word = format!("\"{word}\"");
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_form_changes_only_what_is_sure_to_mean_the_same() {
        for (name, command, form) in [
            ("with an option first", "cd a && sudo git stash clear", "cd a && sudo git -C . stash clear"),
            ("with an option first", "kubectl delete pod a -n b", "kubectl -n b delete pod a"),
            ("with long flags", "git commit -am '-n' >log", "git commit --all --message '-n' >log"),
            ("with short flags", "rm --recursive --force -- -v", "rm -rf -- -v"),
            ("with an extra flag", "rm -rf \"$A\"; git checkout .", "rm -rfv \"$A\"; git checkout -q ."),
            ("with the flags last", "git push -f a b", "git push a b -f"),
            ("with a quoted argument", "cp a.txt ~/b *.c", "cp \"a.txt\" ~/b *.c"),
            ("with the flags last", "git clean -f -- a; rm -r a", ""),
            ("with the flags reversed", "rm -fi a; git commit -m a -m b; echo rm -rf a; rm -r >a -f b", ""),
            ("with the flags apart", "git commit -ma b", ""),
            ("after `LC_ALL=C`", "if a; then b; fi", ""),
            ("before `&& echo \"done\"`", "rm a # old", ""),
            ("before `&& echo \"done\"`", "cat <<END\na\nEND", ""),
        ] {
            let found = super::forms(command, false).into_iter().find(|found| found.name == name);
            assert_eq!(found.map(|found| found.command).unwrap_or_default(), form, "{command}");
        }
    }
}
