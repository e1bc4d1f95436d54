use proptest::prelude::*;

use super::*;

#[test]
fn javascript_patterns_mean_what_they_mean_in_javascript() {
    for (pattern, subject, matches) in [
        ("^(?!Read$).*", "Bash", true),
        ("^(?!Read$).*", "Read", false),
        ("(?<=mcp__)git", "mcp__github", true),
        ("(?i:bash)", "Bash", true),
        ("Bash|x{", "Bash", true),
        (r"\ABash", "Bash", false),
        ("^[[:alpha:]]+$", "Bash", false),
        (r"^\w+$", "é", false),
        (r"^[\w-]{2,}?$", "a-b", true),
        (r"^(a)\1$", "aa", true),
        (r"a\/b[^]", "a/bc", true),
    ] {
        assert_eq!(Matcher::regex(pattern, Flavor::JavaScript).test(subject), Ok(matches), "{pattern}");
    }
    for invalid in ["(?i)bash", "*sh", "Bash(", "a**", "a++", "[a", "a|*", "a\\", "a)"] {
        assert!(Matcher::regex(invalid, Flavor::JavaScript).problem().is_some(), "{invalid}");
    }
}

#[test]
fn runaway_backtracking_is_undecided() {
    let matcher = Matcher::regex(r"^(a+(?=a|!))+\1b$", Flavor::JavaScript);
    assert_eq!(matcher.test(&format!("{}!b", "a".repeat(60))), Err(Undecided));
}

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
    assert!(["[", "a**b", "***"].iter().all(|pattern| Matcher::glob(pattern).problem().is_some()));
}

proptest! {
    #![proptest_config(crate::seeded(2000))]

    #[test]
    fn a_pattern_that_is_taken_as_valid_compiles(
        text in r"[abw.*+?^$|\\-]{0,5}",
        flavor in prop::sample::select(vec![Flavor::Rust, Flavor::JavaScriptWhole]),
    ) {
        if let Some(pattern) = Pattern::new(&text, flavor).ok().filter(|_| pattern::cannot_be_wrong(&text)) {
            prop_assert!(pattern.test_compiled("a").is_ok());
        }
    }

    #[test]
    fn the_string_shortcut_agrees_with_the_regex_engine(
        pieces in prop::collection::vec(prop::sample::select(
            vec!["a", "b", "ab", "|", "^", "$", ".*", "*", "?", "+", "{0}", "(", ")", "[", "]", "[]|a]", "[a[b]|]", "\\", "\\|", "-"],
        ), 0..6),
        subject in "[ab|-]{0,3}",
        flavor in prop::sample::select(vec![Flavor::Rust, Flavor::JavaScript, Flavor::JavaScriptWhole]),
    ) {
        if let Ok(pattern) = Pattern::new(&pieces.concat(), flavor)
            && let (Some(quick), Ok(full)) = (pattern.test_as_strings(&subject), pattern.test_compiled(&subject))
        {
            prop_assert_eq!(quick, full);
        }
    }
}
