use super::Strength::{self, May, No, Sure};
use super::strength;
use crate::matcher::{CallSubject, Rule};

#[track_caller]
fn check(rule: &Rule, expected: Strength, commands: &[&str]) {
    for command in commands {
        assert_eq!(strength(rule, &CallSubject::command((*command).to_owned())), expected, "{rule:?} on {command:?}");
    }
}

#[test]
fn a_command_is_seen_behind_wrappers() {
    let wrappers = [
        "A=1",
        "a[0]=1",
        "a[$i]+=1",
        "a=(1 2)",
        "{fd}>o",
        "2>&1",
        "!",
        "! !",
        "builtin command",
        "noglob",
        "nocorrect",
        "exec -a x",
        "command -p",
        "time -p",
        "coproc",
        "env -i -- A=1",
        "env --unset X",
        "env -uX a.b=1",
        "/usr/bin/env -",
        "timeout --signal KILL 5",
        "timeout --sig KILL -k1 5",
        "timeout --signal=KILL -- 5",
        "nice -5",
        "nice --adjustment 1",
        "stdbuf --output L",
        "stdbuf -oL",
        "xargs --max-args 1",
        "xargs -0rn 1",
        "xargs -I {}",
        "xargs -i",
        "nohup --",
        "sudo -u a -E A=1",
        "sudo --user a",
        "doas",
        "pkexec",
        "setsid -f",
        "ionice -c 3",
        "chrt -f 1",
        "taskset -c 1",
        "flock -w 1 f",
        "watch -n 1",
        "strace -o f",
        "unshare -n",
        "nsenter -t 1",
    ];
    for wrapper in wrappers {
        check(&Rule::parse("Bash(rm -r *)"), Sure, &[&format!("{wrapper} rm -r x")]);
        check(&Rule::parse("Bash(rm -r *)"), No, &[&format!("{wrapper} ls rm -r x")]);
    }
    let as_text =
        ["env -S 'rm x'", "env -S'rm' x", "env --split-string='rm x'", "flock f -c 'a; rm x'", "watch 'A=1 rm x'"];
    check(&Rule::parse("Bash(rm *)"), Sure, &as_text);
}

#[test]
fn a_command_is_seen_wherever_it_runs() {
    let commands = [
        "rm",
        "a && rm x",
        "a |& rm x",
        "a\nrm x",
        "(rm x)",
        "time { rm x; }",
        "if a; then rm x; fi",
        "f() { rm x; }",
        "case a in a) rm x;; esac",
        "for a in b; do rm x; done",
        "echo \"$(rm x)\"",
        "cat <(rm x)",
        "a=$(rm x)",
        "(( $(rm x) ))",
        "echo $(( `rm x` ))",
        "a[$(rm x)]=1",
        "a=($(rm x))",
        r"echo `echo \`rm x\``",
        "echo ${a:-$(rm x)}",
        "cat <<E\n$(rm x)\nE",
        "cat <<E\n\tE\n`rm x`\nE",
        "cat <<-E\n\tE\nrm x",
        "[[ $(rm x) ]]",
        "ls >$(rm x)",
        "echo \"$\\\n(rm x)\"",
        r"\rm x",
        "r''m x",
        "$'rm' x",
        "r\\\nm x",
        "X=rm; $X x",
    ];
    check(&Rule::parse("Bash(rm *)"), Sure, &commands);
    check(&Rule::permission("Bash(rm:*)"), Sure, &commands);
}

#[test]
fn a_mention_is_no_match() {
    let commands = [
        "echo 'a; rm x'",
        "ls # ; rm x",
        "rmdir x",
        "command -v rm",
        "sh -c 'rm x'",
        "cat <<'E'\nrm x\n$(rm x)\nE",
        "ls $X {a,b} *",
        "echo $((1 + 2))",
        "[ -f rm ]",
        "~/bin/a",
        "$HOME/bin/a",
        "RM x",
    ];
    check(&Rule::parse("Bash(rm *)"), No, &commands);
    check(&Rule::permission("Bash(rm *)"), No, &commands);
    check(&Rule::parse("Bash(git push *)"), No, &["git commit -m \"$(cat <<'E'\ngit push\nE\n)\"", "git log $X"]);
}

#[test]
fn what_is_known_only_at_run_time_may_match() {
    let commands =
        ["git {$X,x}", "git {01..02}", "g?t push", "$X push", "git $X", "git pu$X", r"$'\x67it' push", "(( x ))", "if"];
    check(&Rule::parse("Bash(git push *)"), May, &commands);
    check(&Rule::permission("Bash(git push *)"), May, &commands);
    check(&Rule::parse("Bash(git push)"), May, &["git push $X"]);
    check(&Rule::parse("Bash(git * --force)"), May, &["git push $X"]);
}

#[test]
fn only_an_if_rule_matches_what_claude_code_does_not_look_into() {
    let commands = ["for a in b; do ls; done", "cat <<E\ngit push\nE", "echo $(date)"];
    check(&Rule::parse("Bash(git push *)"), May, &commands);
    check(&Rule::permission("Bash(git push *)"), No, &commands);
    check(&Rule::parse("Bash(git *)"), No, &["echo $(date)"]);
}

#[test]
fn only_a_permission_rule_matches_a_path_to_the_program_or_a_whole_line() {
    for (rule, command) in [("Bash(rm *)", "/bin/rm x"), ("Bash(curl * | sh)", "curl a | sh")] {
        check(&Rule::parse(rule), No, &[command]);
        check(&Rule::permission(rule), Sure, &[command]);
    }
}

#[test]
fn a_pattern_has_stars_and_escapes() {
    for (rule, matching, other) in [
        ("Bash(ls*)", "lsof", "als"),
        ("Bash( ls )", "ls", "ls a"),
        ("Bash(git * main)", "git  push  'main'", "git push main2"),
        (r"Bash(echo \*)", "echo *", "echo a"),
        (r"Bash(echo \(a\))", "echo '(a)'", "echo a"),
        ("Bash(git commit -m \"wip\")", "git commit -m \"wip\"", "git commit"),
        ("Bash(rm -rf ~/*)", "rm -rf ~/a", "rm -rf a"),
    ] {
        check(&Rule::parse(rule), Sure, &[matching]);
        check(&Rule::parse(rule), No, &[other]);
    }
}

#[test]
fn no_limit_lets_a_command_through() {
    let rule = Rule::permission("Bash(git push *)");
    for padding in ["env ".repeat(20_000), "( ".repeat(100), "if\n".into(), " ".repeat(2 << 20)] {
        check(&rule, Sure, &[&format!("{padding}git push origin")]);
        check(&rule, May, &[&format!("{padding}legit push origin")]);
    }
}

#[test]
fn a_permission_rule_for_files_holds_in_the_shell() {
    let read = Rule::permission("Read(.env)");
    let reads =
        ["cat .env", "head -n 1 a/.env", "grep x .env", "grep -e x .env", "wc <.env", "cp .env b", "cat \"$PWD/.env\""];
    check(&read, Sure, &reads);
    check(&read, Sure, &[&format!("cat {}.env", "a ".repeat(5000))]);
    check(&read, May, &["cat .en*", "cat $X"]);
    check(&read, No, &["echo .env", "grep .env a", "cp a .env", "cat a"]);
    // On Windows, `/p` is a drive, and has nothing above it.
    if cfg!(unix) {
        check(&read, No, &["cat ../.env"]);
    }

    let edit = Rule::permission("Edit(/infra/**)");
    let edits = [
        "echo >infra/a",
        "{ a; } 2>>infra/a",
        "tee infra/a",
        "sed -i s/a/b/ infra/a",
        "rm -r infra",
        "cd infra && touch a",
    ];
    check(&edit, Sure, &edits);
    check(&edit, No, &["cat infra/a", "sed s/a/b/ infra/a", "cp infra/a b", "cd a && touch infra/a", "ls >&2"]);
}

#[test]
fn powershell_has_aliases_and_no_letter_case() {
    for (command, expected) in [
        ("Remove-Item -Recurse x", Sure),
        ("REMOVE-ITEM", Sure),
        ("cd a; del x", Sure),
        ("gci | % { rm $_ }", Sure),
        ("if (Test-Path x) { ri x }", Sure),
        ("$a = rm x", Sure),
        ("& 'Remove-Item' x", Sure),
        ("a 2>&1 && r`m x", Sure),
        ("a <# b #>\r\nrm x", Sure),
        ("& $program x", May),
        ("& ('r' + 'm') x", May),
        ("echo \"$(rm x)\"", May),
        ("echo 'open", May),
        ("echo 'a; rm ''x'''", No),
        ("echo a `\r\n rm x", No),
        ("echo @'\nrm x\n'@", No),
        ("echo a # ; rm x", No),
    ] {
        for rule in ["PowerShell(Remove-Item *)", "PowerShell(rm:*)"] {
            let subject = CallSubject::powershell(command.to_owned());
            assert_eq!(strength(&Rule::parse(rule), &subject), expected, "{rule} on {command:?}");
        }
    }
    let push = Rule::parse("PowerShell(git push *)");
    for (command, expected) in [(r"& 'C:\Git\GIT.EXE' push", Sure), ("git $verb", May), ("git pull $a", No)] {
        assert_eq!(strength(&push, &CallSubject::powershell(command.to_owned())), expected, "{command}");
    }
}

#[test]
fn a_permission_rule_for_files_holds_in_powershell() {
    for (rule, command, expected) in [
        ("Read(.env)", r"Get-Content -Raw .\a\.env", Sure),
        ("Read(.env)", "sls token .env", Sure),
        ("Read(.env)", "echo .env", May),
        ("Edit(infra/**)", r"Set-Content -Path infra\a -Value x", Sure),
        ("Edit(infra/**)", "echo x >> infra/a", Sure),
        ("Edit(infra/**)", "cp infra/a b", May),
    ] {
        let subject = CallSubject::powershell(command.to_owned());
        assert_eq!(strength(&Rule::permission(rule), &subject), expected, "{rule} on {command}");
    }
}

/// Claude Code 2.1.358 refuses these under a rule for the same file.
#[test]
fn a_file_is_found_in_every_form_of_argument() {
    let reads = [
        "grep -eA .env",
        "grep --regexp=A .env",
        "grep -f.env y",
        "grep --file=.env y",
        "grep -- -x .env",
        "fold .env",
        "wc --files0-from=.env",
        "diff --from-file=.env y",
        "git -C . diff .env",
        "git grep A .env",
        "find -L .env",
        "cp -t sub .env",
        "x=.env; cat $x",
        "export x=.env; cat $x",
    ];
    check(&Rule::permission("Read(.env)"), Sure, &reads);
    check(&Rule::permission("Read(.env)"), No, &["grep -e .env y", "grep -ie.env y", "jq -e .env y", "git grep .env"]);
    check(&Rule::permission("Read(secrets/**)"), Sure, &["cd secrets", "x=secrets; cat $x/a"]);
    check(&Rule::permission("Read(~/notes)"), Sure, &["cd; cat notes"]);

    let edit = Rule::permission("Edit(/infra/**)");
    let edits =
        ["sed -Ei s/a/b/ infra/a", "sed -ni.before p infra/a", "cp -t infra y", "cp --target-directory=infra y"];
    check(&edit, Sure, &edits);
    check(&edit, No, &["cp -t out infra/a"]);
}

#[test]
fn a_subshells_change_of_folder_ends_with_it() {
    let edit = Rule::permission("Edit(/infra/**)");
    check(&edit, Sure, &["(cd a && make); touch infra/a", "(cd infra; (cd /b); touch a)"]);
    check(&edit, No, &["(cd infra); touch a", "(cd a; touch infra/a)"]);
    check(&edit, May, &["cd -; touch a"]);
}

#[test]
fn braces_are_expanded_as_bash_expands_them() {
    let rule = Rule::permission("Bash(git push *)");
    let pushes = [
        "{git,push}",
        "git {push,x}",
        "{,} git {,push}",
        "git {{push,a},b}",
        "git p{'ush',x} $X",
        "git pus{h..j}",
        "{sudo,git} push",
        "git {push,x} {1..9}{1..9}{1..9}{1..9}{1..9}{1..9}",
    ];
    check(&rule, Sure, &pushes);
    // These run `git x push`, `git gi push` and `git {push,x}`, and the last is past the bound.
    check(&rule, May, &["git {x,push}", "gi{t,} push", r"git {push\,x,y}", &format!("git {}", "{push,}".repeat(40))]);
    check(&rule, No, &["git '{push,x}'", "git {push}", "echo {git,push}"]);
    check(&Rule::permission("Bash(echo a3 a2 b3 b2)"), Sure, &["echo {a,b}{3..2}"]);
}
