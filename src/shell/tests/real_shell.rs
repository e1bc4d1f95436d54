//! The reader beside `sh -n`, which may be dash or bash, and the flow beside bash.

use std::path::Path;
use std::process;

use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::base::model::normalize;
use crate::shell::{FlowStep, Script, ShellLine};

fn sh_accepts(text: &str) -> bool {
    process::Command::new("/bin/sh").env_clear().args(["-nc", text]).output().unwrap().status.success()
}

#[test]
fn agrees_on_common_mistakes_and_their_sound_neighbours() {
    for text in [
        "if then",
        "if true; then echo",
        "echo \"x",
        "echo 'x",
        "echo `x",
        "echo $(x",
        "echo ${x",
        "a &&",
        "| a",
        "a;;",
        "a | | b",
        "( )",
        "{ a }",
        "fi",
        "a >",
        "a )",
        "echo (x)",
        "for x in a b; do; done",
        "while a; do b",
        "; a",
        "a & & b",
        "case x in a) b",
        "f() { a; }; f",
        "a &",
        "a; b;",
        "! a",
        "a 2>&1 >/dev/null <in",
        "x=1",
        "echo }",
        "echo $((1 + (2)))",
        "for x do a; done",
        "for x in; do a; done",
        "case x in esac",
        "until a; do b; done >x",
        "echo \"${x:-\"a b\"}\" ${#y} ${z%.*} $",
        "a &&\n b",
        "echo if then",
        "{ a; } && (b)",
        "echo a#b \\\n c",
        "",
        "echo \"it's\" 'a\"b' \\'",
        "echo $(case x in a) b;; esac)",
        "echo \"$(echo \")\")\"",
    ] {
        assert_eq!(Script::parse(text).is_ok(), sh_accepts(text), "{text}");
    }
}

/// The name of every program in a generated script, and no other word there.
const PROGRAM: &str = "program";

fn arguments() -> impl Strategy<Value = String> {
    let argument = select(vec![
        "a",
        "'b ; c'",
        "\"d ) $e\"",
        "f\\;g",
        "h#i",
        "${j:-k l}",
        "\"${m%'n'}\"",
        "$((1 + (2)))",
        "fi",
        "}",
        "o=p",
        "> q",
        "2>&1",
        "< r",
        ">> s",
        "\\\n",
        "`program t`",
        "\"`program \\`program\\``\"",
    ]);
    prop::collection::vec(argument, 0..3).prop_map(|arguments| arguments.join(" "))
}

/// A valid POSIX script, with spaces between its tokens.
fn script() -> impl Strategy<Value = String> {
    let start = select(vec!["", "", "u=v ", "> w "]);
    let simple = (start, arguments()).prop_map(|(start, arguments)| format!("{start}{PROGRAM} {arguments}"));
    simple.prop_recursive(4, 10, 2, |inner| {
        let form = select(vec![
            "A ; B",
            "A & B",
            "A \n B",
            "A && B",
            "A || \n B",
            "A | B",
            "A # x ; ) \n B",
            "( A )",
            "{ ! A ; } > x",
            "if A ; then B ; fi",
            "if A \n then B \n elif A ; then B ; else A ; fi",
            "while A ; do B ; done",
            "until A \n do B \n done < x",
            "for x in y z ; do A ; done",
            "for x do A ; done",
            "case x in y | z ) A ;; ( * ) B \n esac",
            "{ f ( ) { A ; } ; }",
            "program $( A ) \"$( B )\"",
            "x=$( A )",
            "{ program <<E \n ) ' $x \nE\n A ; }",
            "{ program <<-'E' \n ) $( ` \n\tE\n A ; }",
        ]);
        (form, inner.clone(), inner).prop_map(|(form, a, b)| form.replace('A', &a).replace('B', &b))
    })
}

#[test]
fn finds_every_command_of_a_generated_script() {
    for text in crate::samples(script(), 300) {
        assert!(sh_accepts(&text), "the generator wrote {text:?}");
        let script = Script::parse(&text).unwrap_or_else(|error| panic!("{text:?}: {error:?}"));
        let found = script.commands.iter().filter(|command| command.name() == PROGRAM).count();
        assert_eq!(found, text.matches(PROGRAM).count(), "{text:?}");
        assert!(script.bashisms.is_empty(), "{text:?}");
    }
}

/// A script in which one token was dropped, or replaced by another.
fn damaged_script() -> impl Strategy<Value = String> {
    let token = select(vec![
        "", "", "", ";", ";;", "&", "&&", "|", "\n", "(", ")", "{", "}", "if", "then", "fi", "do", "done", "in",
        "esac", "'", "\"", "$(", "#", ">", "x",
    ]);
    (script(), any::<Index>(), token).prop_map(|(text, place, token)| {
        let mut tokens: Vec<&str> = text.split(' ').collect();
        *place.get_mut(&mut tokens) = token;
        tokens.join(" ")
    })
}

/// Dash and bash disagree on these, or one of them checks them only when they run.
fn depends_on_the_shell(text: &str) -> bool {
    let count = |piece: &str| text.matches(piece).count();
    let has_damaged_patterns = count("case") != count("y | z )") || count("case") != count("( * )");
    let has_damaged_loop_variable = count("for ") != count("for x ");
    let may_negate_nothing = ["! ;", "! \n", "! #"].iter().any(|form| text.contains(form));
    has_damaged_patterns
        || has_damaged_loop_variable
        || may_negate_nothing
        || ["`", "<<", "${", "$((", "f ("].iter().any(|form| text.contains(form))
}

#[test]
fn agrees_on_damaged_scripts() {
    let mut accepted = 0;
    let mut compared = 0;
    for text in crate::samples(damaged_script(), 4000).into_iter().filter(|text| !depends_on_the_shell(text)) {
        let parsed = Script::parse(&text);
        if parsed.as_ref().is_ok_and(|script| !script.bashisms.is_empty()) {
            continue;
        }
        assert_eq!(parsed.is_ok(), sh_accepts(&text), "{text:?}: {:?}", parsed.err());
        compared += 1;
        accepted += usize::from(parsed.is_ok());
    }
    assert!(
        accepted > 200 && compared - accepted > 200,
        "{compared} scripts were compared, of which {accepted} are valid"
    );
}

/// A script whose `program` shows its folder and its arguments, and whose `choice` succeeds now and then.
fn script_with_state() -> impl Strategy<Value = String> {
    let simple = select(vec![
        "program $x \"$y\"",
        "program \"${x:-d}/$1\" $(echo $y)",
        "program {a,b}$x \"$PWD\"",
        "x=a",
        "x='b c'",
        "y=$x$y",
        "y+=e",
        "x=",
        "cd a",
        "cd ..",
        "cd gone",
        "cd -",
        "pushd a",
        "popd",
        "choice",
        "choice && exit",
        "f g",
        "set -- h; shift",
    ]);
    simple.prop_map(str::to_owned).prop_recursive(3, 12, 3, |inner| {
        let form = select(vec![
            "A; B",
            "A; B; A",
            "{ A; } && { B; }",
            "{ A; } || { B; }",
            "( A ); B",
            "{ A; } | { B; }",
            "! { A; }; B",
            "if choice; then A; else B; fi",
            "case $x in a) A;; *) B;; esac",
            "for x in i j; do A; done; B",
            "k() { local x=l; A; choice && return; B; }; k m",
        ]);
        (form, inner.clone(), inner).prop_map(|(form, a, b)| form.replace('A', "\0").replace('B', &b).replace('\0', &a))
    })
}

#[test]
fn every_command_that_bash_runs_is_a_step_with_the_same_folder_and_words() {
    let scratch = tempfile::tempdir().unwrap();
    let start = scratch.path().canonicalize().unwrap().join("a/a/a/a/a/a");
    std::fs::create_dir_all(start.join("a/a")).unwrap();
    let tools = "program() { local IFS='|'; echo \"$PWD|$*\" >&3; }; choice() { ((RANDOM % 2)); }; RANDOM=1; exec 3>&1 >/dev/null";
    let mut compared = 0;
    for script in crate::samples(script_with_state(), 200) {
        let text = format!("x=; y=; set --; cd .; f() {{ program $1; cd a; }}; {script}; program $x $y");
        let mut bash = process::Command::new("bash");
        let ran =
            bash.env_remove("BASH_ENV").current_dir(&start).args(["-c", &format!("{tools}; {text}")]).output().unwrap();
        let line = ShellLine::read(&text, &start, None, &Path::is_dir);
        let calls = line.steps().filter(|step| step.is_reached && step.command.name() == PROGRAM);
        let shown = |step: &FlowStep| {
            let words: Vec<&str> = step.command.arguments().iter().map(|word| &*word.text).collect();
            format!("{}|{}", normalize(&start.join(&step.folder)).display(), words.join("|"))
        };
        let expected: Vec<String> = calls.map(shown).collect();
        for real in String::from_utf8_lossy(&ran.stdout).lines().filter(|_| line.unread.is_empty()) {
            assert!(expected.iter().any(|step| step == real), "{text}\nran {real}, and not one of {expected:#?}");
            compared += 1;
        }
    }
    assert!(compared > 250, "only {compared} commands were compared");
}
