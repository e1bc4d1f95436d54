use proptest::prelude::*;
use proptest::sample::select;

use crate::matcher::{Flavor, Matcher, Undecided};

fn javascript(pattern: &str) -> Matcher {
    Matcher::regex(pattern, Flavor::JavaScript)
}

#[test]
fn patterns_mean_what_they_mean_in_node() {
    for (pattern, subject, matches) in [
        ("^(?!Read$).*", "Bash", true),
        ("^(?!Read$).*", "Read", false),
        ("(?<=mcp__)git", "mcp__github", true),
        (r"(?<!mcp__\w+__)write", "mcp__fs__write", false),
        ("(?i:bash)", "Bash", true),
        ("Bash|x{", "Bash", true),
        (r"\ABash", "Bash", false),
        ("^[[:alpha:]]+$", "Bash", false),
        (r"^\w+$", "é", false),
        (r"\bé", "aé", true),
        (r"^[\w-]{2,}?$", "a-b", true),
        (r"^mcp__[.-\w]+__", "mcp__git-hub__push", true),
        (r"^mcp__[a-z_-\d]+__", "mcp__git-hub__push", true),
        (r"^(a)\1$", "aa", true),
        (r"^(a)?b\1$", "b", true),
        (r"^\1(a)$", "a", true),
        (r"^(?<n>a)\k<n>$", "aa", true),
        (r"^\k<n>$", "k<n>", true),
        (r"^\101\8\cJ\c$", "A8\n\\c", true),
        (r"a\/b[^]", "a/bc", true),
        ("a.b", "a\rb", false),
        (r"^\s$", "\u{feff}", true),
        ("^.$", "😀", false),
        (r"^\ud83d.$", "😀", true),
        ("^😀+$", "😀😀", false),
    ] {
        assert_eq!(javascript(pattern).test(subject), Ok(matches), "{pattern}");
    }
}

#[test]
fn what_node_refuses_is_not_valid() {
    for invalid in [
        "(?i)bash",
        "*sh",
        "Bash(",
        "a**",
        "a++",
        "[a",
        "a|*",
        "a\\",
        "a)",
        "^B[z-a]",
        "a{2,1}",
        "{1}",
        r"\b+",
        "(?<=a)*",
        "(?P<n>a)",
        "(?>a)",
        "(?<n>a)(?<n>b)",
        r"(?<n>a)\k<m>",
        "(?<1>a)",
    ] {
        assert!(javascript(invalid).problem().is_some(), "{invalid}");
    }
}

#[test]
fn runaway_backtracking_is_undecided() {
    assert_eq!(javascript(r"^(a+(?=a|!))+\1b$").test(&format!("{}!b", "a".repeat(60))), Err(Undecided));
}

#[test]
fn deep_nesting_is_an_error_and_not_a_crash() {
    assert!(javascript(&"(?:".repeat(100_000)).problem().is_some());
}

/// How many answers were compared with those of `regress`, an engine that follows the standard.
#[derive(Debug, Default)]
struct Compared {
    refusals: usize,
    matches: usize,
    misses: usize,
}

impl Compared {
    fn add(&mut self, pattern: &str, subjects: &[String]) {
        let ours = javascript(pattern);
        let Ok(theirs) = regress::Regex::new(pattern) else {
            assert!(ours.problem().is_some(), "{pattern:?} is not valid in JavaScript");
            self.refusals += 1;
            return;
        };
        assert_eq!(ours.compile_problem(), None, "{pattern:?} is valid in JavaScript");
        for subject in subjects {
            let matches = theirs.find(subject).is_some();
            assert_eq!(ours.test(subject), Ok(matches), "{pattern:?} on {subject:?}");
            if matches {
                self.matches += 1;
            } else {
                self.misses += 1;
            }
        }
    }
}

fn subjects() -> impl Strategy<Value = Vec<String>> {
    prop::collection::vec(prop_oneof!["[ab]{0,4}", r"[abAck18_ é.,{}\]\\\n\r\x01\x08-]{0,3}"], 12)
}

#[test]
fn any_run_of_syntax_is_read_as_a_real_engine_reads_it() {
    let piece = select(vec![
        "a", "b", "A", "é", "_", "1", "8", "-", ",", " ", ".", "^", "$", "|", "*", "+", "?", "{", "}", "{2}", "{1,}",
        "{0,1}", "{,1}", "{2,1}", "[", "[", "[^", "]", "]", "(", "(?:", "(?=", "(?!", ")", ")", "&&", "~~", "--",
        "[:a:]", "\\", r"\w", r"\W", r"\d", r"\s", r"\S", r"\-", r"\]", r"\0", r"\01", r"\7", r"\8", r"\141", r"\c",
        r"\cA", r"\x61", r"\x6", r"\u0061", r"\u61", r"\k", r"\A", r"\z", r"\p{L}", r"\n", r"[\b]",
    ]);
    let mut compared = Compared::default();
    for (pieces, subjects) in crate::samples((prop::collection::vec(piece, 1..7), subjects()), 3000) {
        compared.add(&pieces.concat(), &subjects);
    }
    assert!(compared.refusals > 500 && compared.matches > 500 && compared.misses > 500, "{compared:?}");
}

/// A valid pattern without capturing groups.
fn nested_pattern() -> impl Strategy<Value = String> {
    let atom = select(vec!["a", "b", "A", "é", ".", "[ab]", "[^a]", r"[.-\w]", r"[^\W_]", r"\s", "[]", "[^]"]);
    let repeat = || select(vec!["", "", "", "*", "+", "?", "*?", "{2}", "{0}", "{1,2}"]);
    let leaf = prop_oneof![
        4 => (atom, repeat()).prop_map(|(atom, repeat)| format!("{atom}{repeat}")),
        1 => select(vec!["^", "$", r"\b", r"\B", ""]).prop_map(String::from),
        1 => "\\(\\?<[=!]\\^?(a|b\\+|ab|\\.\\*a|a\\|bb)\\)",
    ];
    leaf.prop_recursive(3, 12, 3, move |inner| {
        let opener = select(vec!["(?:", "(?:", "(?=", "(?!", "(?i:", "(?s:", "(?m:"]);
        prop_oneof![
            prop::collection::vec(inner.clone(), 2..4).prop_map(|parts| parts.concat()),
            prop::collection::vec(inner.clone(), 2..4).prop_map(|branches| branches.join("|")),
            (opener, inner, repeat()).prop_map(|(opener, inside, repeat)| format!("{opener}{inside}){repeat}")),
        ]
    })
}

#[test]
fn nested_patterns_match_what_a_real_engine_matches() {
    let mut compared = Compared::default();
    for (pattern, subjects) in crate::samples((nested_pattern(), subjects()), 600) {
        compared.add(&format!("^(?:{pattern})$"), &subjects);
        compared.add(&pattern, &subjects);
    }
    assert!(compared.refusals == 0 && compared.matches > 2000 && compared.misses > 2000, "{compared:?}");
}

#[test]
fn backreferences_match_what_a_real_engine_matches() {
    let pattern = r"\^?(\\1)?(\(a\)|\(a\|b\)\??|\((\?<n>)?[ab]\+\)|\(\?:\(a\)\|b\)|\(\?[=!]\(a\+?\)\))[ab]?(\\[12]|\\k<n>)[*?]?b?\$?";
    let mut compared = Compared::default();
    for (pattern, subjects) in crate::samples((pattern, subjects()), 400) {
        compared.add(&pattern, &subjects);
    }
    assert!(compared.matches > 300 && compared.misses > 300, "{compared:?}");
}
