use super::strength;
use crate::matcher::Match::{self, Maybe, No, Yes};
use crate::matcher::{CallSubject, Rule};

#[track_caller]
fn check(rule: &Rule, expected: Match, commands: &[&str]) {
    for command in commands {
        let found = strength(rule, &CallSubject::command((*command).to_owned()));
        assert_eq!(found, expected, "{:?} on {command:?}", rule.pattern);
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
        check(&Rule::parse("Bash(rm -r *)"), Yes, &[&format!("{wrapper} rm -r x")]);
        check(&Rule::parse("Bash(rm -r *)"), No, &[&format!("{wrapper} ls rm -r x")]);
    }
    let as_text =
        ["env -S 'rm x'", "env -S'rm' x", "env --split-string='rm x'", "flock f -c 'a; rm x'", "watch 'A=1 rm x'"];
    check(&Rule::parse("Bash(rm *)"), Yes, &as_text);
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
    check(&Rule::parse("Bash(rm *)"), Yes, &commands);
    check(&Rule::permission("Bash(rm:*)"), Yes, &commands);
}

#[test]
fn a_mention_is_no_match() {
    let commands = [
        "echo 'a; rm x'",
        "ls # ; rm x",
        "rmdir x",
        "command -v rm",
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
    check(&Rule::parse("Bash(git push *)"), Maybe, &commands);
    check(&Rule::permission("Bash(git push *)"), Maybe, &commands);
    check(&Rule::parse("Bash(git push)"), Maybe, &["git push $X"]);
    check(&Rule::parse("Bash(git * --force)"), Maybe, &["git push $X"]);
}

#[test]
fn only_an_if_rule_matches_what_claude_code_does_not_look_into() {
    let commands = ["for a in b; do ls; done", "cat <<E\ngit push\nE", "echo $(date)"];
    check(&Rule::parse("Bash(git push *)"), Maybe, &commands);
    check(&Rule::permission("Bash(git push *)"), No, &commands);
    check(&Rule::parse("Bash(git *)"), No, &["echo $(date)"]);
}

#[test]
fn only_a_permission_rule_matches_a_path_to_the_program_a_whole_line_or_an_inner_shell() {
    for (rule, command) in
        [("Bash(rm *)", "/bin/rm x"), ("Bash(curl * | sh)", "curl a | sh"), ("Bash(rm *)", "sudo sh -c 'npx -y rm x'")]
    {
        check(&Rule::parse(rule), No, &[command]);
        check(&Rule::permission(rule), Yes, &[command]);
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
        check(&Rule::parse(rule), Yes, &[matching]);
        check(&Rule::parse(rule), No, &[other]);
    }
}

#[test]
fn no_limit_lets_a_command_through() {
    let rule = Rule::permission("Bash(git push *)");
    for padding in ["env ".repeat(20_000), "( ".repeat(100), "if\n".into(), " ".repeat(2 << 20)] {
        check(&rule, Yes, &[&format!("{padding}git push origin")]);
        check(&rule, Maybe, &[&format!("{padding}legit push origin")]);
    }
    let nested = |command: &str| format!("{}{command}{}", "( ".repeat(100), ") ".repeat(100));
    check(&rule, Match::Unread, &[&nested("git push"), &nested("git  push origin"), &nested("git\t'push' origin")]);
    check(&rule, Maybe, &[&nested("git pushed")]);
    check(&Rule::permission("Bash(git * --force*)"), Match::Unread, &[&nested("'git' push --forced")]);
}

#[test]
fn a_permission_rule_for_files_holds_in_the_shell() {
    let read = Rule::permission("Read(.env)");
    let reads =
        ["cat .env", "head -n 1 a/.env", "grep x .env", "grep -e x .env", "wc <.env", "cp .env b", "cat \"$PWD/.env\""];
    check(&read, Yes, &reads);
    check(&read, Yes, &[&format!("cat {}.env", "a ".repeat(5000))]);
    check(&read, Maybe, &["cat .en*", "cat $X"]);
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
    check(&edit, Yes, &edits);
    check(&edit, No, &["cat infra/a", "sed s/a/b/ infra/a", "cp infra/a b", "cd a && touch infra/a", "ls >&2"]);
}

#[test]
fn powershell_has_aliases_and_no_letter_case() {
    for (command, expected) in [
        ("Remove-Item -Recurse x", Yes),
        ("REMOVE-ITEM", Yes),
        ("cd a; del x", Yes),
        ("gci | % { rm $_ }", Yes),
        ("if (Test-Path x) { ri x }", Yes),
        ("$a = rm x", Yes),
        ("& 'Remove-Item' x", Yes),
        ("a 2>&1 && r`m x", Yes),
        ("a <# b #>\r\nrm x", Yes),
        ("& $program x", Maybe),
        ("& ('r' + 'm') x", Maybe),
        ("echo \"$(rm x)\"", Maybe),
        ("echo 'open", Maybe),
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
    for (command, expected) in [(r"& 'C:\Git\GIT.EXE' push", Yes), ("git $verb", Maybe), ("git pull $a", No)] {
        assert_eq!(strength(&push, &CallSubject::powershell(command.to_owned())), expected, "{command}");
    }
}

#[test]
fn a_permission_rule_for_files_holds_in_powershell() {
    for (rule, command, expected) in [
        ("Read(.env)", r"Get-Content -Raw .\a\.env", Yes),
        ("Read(.env)", "sls token .env", Yes),
        ("Read(.env)", "Get-Content -Enc utf8 .env", Yes),
        ("Read(.env)", "sls -Path .env token", Yes),
        ("Read(.env)", "echo .env", Maybe),
        ("Edit(infra/**)", "Set-Content -Value x -Path infra/a", Yes),
        ("Edit(infra/**)", "Set-Content -Value infra -Path a", Maybe),
        ("Edit(infra/**)", "Copy-Item -Destination infra/a b", Yes),
        ("Edit(infra/**)", r"Set-Content -Path infra\a -Value x", Yes),
        ("Edit(infra/**)", "echo x >> infra/a", Yes),
        ("Edit(infra/**)", "cp infra/a b", Maybe),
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
    check(&Rule::permission("Read(.env)"), Yes, &reads);
    check(&Rule::permission("Read(.env)"), No, &["grep -e .env y", "grep -ie.env y", "jq -e .env y", "git grep .env"]);
    check(&Rule::permission("Read(secrets/**)"), Yes, &["cd secrets", "x=secrets; cat $x/a"]);
    check(&Rule::permission("Read(~/notes)"), Yes, &["cd; cat notes"]);

    let edit = Rule::permission("Edit(/infra/**)");
    let edits =
        ["sed -Ei s/a/b/ infra/a", "sed -ni.before p infra/a", "cp -t infra y", "cp --target-directory=infra y"];
    check(&edit, Yes, &edits);
    check(&edit, Yes, &["git -C infra rm a", "git restore infra/a", "git checkout -- infra/a", "find infra -delete"]);
    check(&edit, No, &["cp -t out infra/a", "git checkout infra", "perl -ne print infra/a"]);
    check(&Rule::permission("Read(5)"), No, &["head -n 5 a", "cut -f 5 a"]);
}

#[test]
fn a_path_with_an_unknown_start_is_unread_if_it_has_the_rules_name() {
    let read = Rule::permission("Read(.env)");
    check(&read, Yes, &["source .env", ". ./.env"]);
    check(&read, Match::Unread, &["cd $(git rev-parse --show-toplevel) && cat .env", "cat $X/.env"]);
    check(&read, Maybe, &["cd $X && cat a", "cat $X/process.env", "cat $X/.env.example", "cat .env.example ("]);
    check(&Rule::permission("Edit(/infra/**)"), Match::Unread, &["cd $X && echo x > infra/a"]);
}

#[test]
fn a_subshells_change_of_folder_ends_with_it() {
    let edit = Rule::permission("Edit(/infra/**)");
    check(&edit, Yes, &["(cd a && make); touch infra/a", "(cd infra; (cd /b); touch a)"]);
    check(&edit, No, &["(cd infra); touch a", "(cd a; touch infra/a)"]);
    check(&edit, Maybe, &["cd -; touch a"]);
}

#[test]
fn a_file_rule_holds_in_every_folder_that_a_command_may_run_in() {
    let edit = Rule::permission("Edit(/infra/**)");
    for start in ["pushd a && b && popd &&", "cd a; cd -;", "b && cd a;", "f() { cd a; };", "cd gone;", "cd a | b;"] {
        check(&edit, Yes, &[&format!("{start} touch infra/a"), &format!("{start} rm infra/$x")]);
    }
    check(&edit, No, &["cd gone && touch infra/a", "mkdir gone; cd gone; touch infra/a", "f() { cd a; }; f; rm infra"]);
    let reads = ["f=~/.ssh/a; cat \"$f\"", "for f in a ~/.ssh/a; do cat $f; done", "r() { cat $1; }; r ~/.ssh/a"];
    check(&Rule::permission("Read(~/.ssh/**)"), Yes, &reads);
}

#[test]
fn a_command_that_cannot_be_read_counts_where_it_names_the_file() {
    let read = Rule::permission("Read(.env)");
    let padding = "a;".repeat(300_000);
    check(&read, Yes, &["cat .env\necho (a)", &format!("cat .env\n{padding}{padding}")]);
    check(&read, Match::Unread, &["cat .env; echo (a)", "f=.env\ncat $f (", &format!("{padding}cat .env")]);
    check(&read, Maybe, &["echo .env\necho (a)", "node -e process.env (", "cat .envrc ("]);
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
    check(&rule, Yes, &pushes);
    // These run `git x push`, `git gi push` and `git {push,x}`.
    check(&rule, Maybe, &["git {x,push}", "gi{t,} push", r"git {push\,x,y}"]);
    check(&rule, Match::Unread, &[&format!("git {}", "{push,}".repeat(40))]);
    check(&rule, No, &["git '{push,x}'", "git {push}", "echo {git,push}"]);
    check(&Rule::permission("Bash(echo a3 a2 b3 b2)"), Yes, &["echo {a,b}{3..2}"]);
}
