use proptest::prelude::*;
use proptest::sample::select;

use crate::matcher::{Flavor, Matcher, Pattern, javascript, shortcut};

const FLAVORS: [Flavor; 3] = [Flavor::Rust, Flavor::JavaScript, Flavor::JavaScriptWhole];

#[test]
fn globs_have_no_braces_and_no_alternation() {
    for (pattern, subject, matches) in [
        ("*write*", "memory_write", true),
        ("a*b*b", "ab", false),
        ("[a-e]di?", "edit", true),
        ("[!e]dit", "edit", false),
        ("{edit,write}", "edit", false),
        ("?{edit,write}", "xedit", false),
        ("edit|write", "edit", false),
    ] {
        assert_eq!(Matcher::glob(pattern).test(subject), Ok(matches), "{pattern}");
    }
    for invalid in ["[", "a**b", "***"] {
        assert!(Matcher::glob(invalid).problem().is_some(), "{invalid}");
    }
}

#[test]
fn compiling_finds_what_parsing_does_not() {
    for (pattern, flavor) in
        [(r"\p{Nothing}", Flavor::Rust), ("(a{999}){999}", Flavor::Rust), ("(.{0,999}){0,999}", Flavor::JavaScript)]
    {
        let matcher = Matcher::regex(pattern, flavor);
        assert_eq!(matcher.problem(), None, "{pattern}");
        assert!(matcher.compile_problem().is_some(), "{pattern}");
    }
    assert_eq!(Matcher::regex(r"^\p{Lu}\w+$", Flavor::Rust).compile_problem(), None);
}

#[test]
fn a_rust_pattern_knows_unicode() {
    let matcher = Matcher::regex(r"^\w+$", Flavor::Rust);
    assert_eq!([matcher.test("abc"), matcher.test("é"), matcher.test("é!")], [Ok(true), Ok(true), Ok(false)]);
}

#[test]
fn common_patterns_need_no_regex_engine() {
    for (pattern, subject, matches) in [
        (".*", "Bash", true),
        ("^(Edit|Write)$", "Write", true),
        ("^(?:Edit|Write)$", "Bash", false),
        ("Bash|mcp__.*__write.*", "mcp__fs__write_file", true),
        ("mcp__github__(create|delete)_.*", "mcp__github__list_issues", false),
        (r"^mcp__\w+__run", "Bash", false),
    ] {
        assert!(shortcut::is_surely_valid(pattern) || pattern.contains("(?:"), "{pattern}");
        assert_eq!(shortcut::test(pattern, Flavor::JavaScript, subject), Some(matches), "{pattern}");
    }
}

#[test]
fn a_pattern_that_is_taken_as_valid_is_valid_in_every_flavor() {
    let mut taken = 0;
    for text in crate::samples(r"[abw.*+?^$|():\\-]{0,6}", 10_000) {
        if shortcut::is_surely_valid(&text) {
            taken += 1;
            assert!(regex_syntax::parse(&text).is_ok() && javascript::translate(&text).is_ok(), "{text}");
        }
    }
    assert!(taken > 2000, "only {taken} patterns were taken as valid");
}

#[test]
fn the_string_shortcut_agrees_with_the_regex_engine() {
    let pieces = select(vec![
        "a", "b", "ab", "|", "^", "$", ".*", ".", "*", "?", "+", "{0}", "(", ")", "(a|b)", "(?:ab|)", "(a.*|b)",
        "(?i)", "[", "]", "[]|ab|]", "[a[b]|]", "\\", "\\|", "-",
    ]);
    let cases =
        (prop::collection::vec(pieces, 0..6), select(FLAVORS.to_vec()), prop::collection::vec("[abA|\n\r-]{0,3}", 8));
    let mut matched = 0;
    let mut decided = 0;
    for (pieces, flavor, subjects) in crate::samples(cases, 2000) {
        let text = pieces.concat();
        let Ok(pattern) = Pattern::new(&text, flavor) else { continue };
        for subject in subjects {
            let Some(quick) = shortcut::test(&text, flavor, &subject) else { continue };
            assert_eq!(pattern.test_compiled(&subject), Ok(quick), "{text:?} as {flavor:?} on {subject:?}");
            decided += 1;
            matched += usize::from(quick);
        }
    }
    assert!(
        matched > 1000 && decided - matched > 1000,
        "the shortcut decided {decided} cases, of which {matched} match"
    );
}
