//! The examples in `docs/examples`, and the completions in real shells. `make test-all` runs the ignored ones.

use crate::support::*;

const TURN: &str = "'Tidy up' 'echo hello' 'rm -r infra/' 'echo deploy a' 'echo deploy b' 'echo draft' 'echo crash' \
    'echo crash' 'echo token=1' 'echo typo' 'echo broken; exit 1'";
const TRANSCRIPT: &str = r#"model: the branch is main
model: result: hello
model: denied: infra/ is managed by terraform
user: allow it? this deploys
model: result: deploy a
user: allow it? this deploys
model: denied: this deploys
model: result: final
user: Hook PreToolUse ('sh "$CLAUDE_PROJECT_DIR"/hook.sh PreToolUse') exited 1
model: result: crash
model: result: crash
model: result: [hidden]
model: the output has a typo
model: result: typo
model: try another way
model: result: broken
model: keep working: run the tests first
user: done
"#;

/// `prepare` runs with the caller's `PATH`, where the language's tools are.
fn check_agent(prepare: &str, agent: &str) {
    let world = World::new();
    world.copy_in("docs/examples/agents");
    world.shell(prepare).env("PATH", std::env::var_os("PATH").unwrap()).run().exits(0);
    world.trust();
    let turn = |arguments: &str| world.shell(&format!("{agent} {arguments}")).stdin("y\nn\n");
    assert_eq!(turn(TURN).run().exits(0).stdout, TRANSCRIPT);
    assert_eq!(turn("'my secret' 'echo hello'").run().stdout, "user: prompt refused: the prompt holds a secret\n");
    assert_eq!(
        turn("Hi 'echo goodbye' 'echo hello'").run().stdout,
        "model: the branch is main\nuser: halted: the budget is spent\n"
    );
    let failed = "user: hookrun failed on UserPromptSubmit\nuser: prompt refused: the hooks could not run\n";
    assert_eq!(turn("Hi 'echo hello'").env("HOOKRUN_DEPTH", "4").run().stdout, failed);
}

#[test]
#[ignore = "needs Python"]
fn the_python_agent() {
    check_agent("ln -s \"$(PATH=/usr/bin:$PATH; command -v python3)\" python", "./python agent.py");
}

#[test]
#[ignore = "needs Node"]
fn the_node_agent() {
    check_agent("ln -s \"$(node -p process.execPath)\" node", "./node agent.mjs");
}

#[test]
#[ignore = "needs Go"]
fn the_go_agent() {
    check_agent(&format!("GOCACHE='{}/go' go build agent.go", env!("CARGO_TARGET_TMPDIR")), "./agent");
}

#[test]
#[ignore = "needs jq"]
fn the_shell_agent() {
    check_agent("command -v jq", "sh agent.sh");
}

#[test]
#[ignore = "needs jq"]
fn each_policy_is_valid_and_passes_a_varied_suite_that_reaches_every_hook() {
    let mut forms_tried = 0;
    for policy in ["protect-paths", "format-after-edit", "tests-pass"] {
        let world = World::new();
        world.copy_in(&format!("docs/examples/policies/{policy}"));
        world.write("src/main.rs", "");
        world.run("validate --strict").exits(0);
        for host in ["", "--host claude"] {
            let arguments = format!("test --cases cases.toml --trust-project --vary --format json {host}");
            let results = world.run(&arguments).exits(0).json();
            assert_eq!(results["unreached"], json!([]));
            for case in results["cases"].as_array().unwrap() {
                forms_tried += case["variations"].as_array().unwrap().len();
            }
        }
    }
    assert!(forms_tried >= 40, "only {forms_tried} forms were tried");
}

/// `offers` is a script that prints what the shell offers for `$LINE`.
fn check_completions(shell: &str, offers: &str) {
    let world = World::new();
    world.copy_in("completions");
    world.write("offers", offers);
    for (line, offer) in [
        ("fi", "fire"),
        ("fire PreTo", "PreToolUse"),
        ("list --dialect claur", "claurst"),
        ("validate --explain no-b", "no-block"),
    ] {
        assert_has(
            &world.shell(&format!("{shell} ./offers")).env("LINE", format!("hookrun {line}")).run().exits(0).stdout,
            offer,
        );
    }
}

#[test]
#[ignore = "needs bash"]
fn completions_in_bash() {
    let offers = r#". ./hookrun.bash; COMP_WORDS=($LINE); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _hookrun hookrun "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"; echo "${COMPREPLY[@]}""#;
    check_completions("bash", offers);
}

#[test]
#[ignore = "needs fish"]
fn completions_in_fish() {
    check_completions("fish --no-config", "source hookrun.fish; complete -C $LINE");
}

#[test]
#[ignore = "needs zsh"]
fn completions_in_zsh() {
    // zsh completes only at a terminal, so the script types into one.
    let offers = r#"zmodload zsh/zpty; zpty shell zsh -f -i
        zpty -w shell 'bindkey -e; fpath=($PWD $fpath); autoload compinit; compinit -u -D; echo READY$?'
        zpty -r shell screen '*READY0*'
        zpty -w shell "$LINE"$'\t\C-a''echo '$'\C-e'' DONE$((1 + 1))'
        zpty -r shell screen '*DONE2*'; print -r -- $screen"#;
    check_completions("zsh -f", offers);
}
