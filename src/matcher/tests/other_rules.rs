use super::{strength, unlinked};
use crate::base::json::Object;
use crate::matcher::Match::{Maybe, No, Yes};
use crate::matcher::{CallSubject, Rule};

#[test]
fn a_rule_names_its_own_tool_and_a_permission_rule_its_relatives() {
    for (rule, tool, as_condition, as_permission) in [
        ("Bash(ls)", "Bash", true, true),
        ("Bash(ls)", "Monitor", false, true),
        ("Bash(ls)", "PowerShell", false, false),
        ("Edit(a)", "Write", false, true),
        ("Edit(a)", "Read", false, false),
        ("Edit", "Bash", false, false),
        ("Edit", "Write", false, false),
        ("Read", "Write", false, true),
        ("Read", "Grep", false, false),
        ("Read(a)", "Grep", false, true),
        ("Read(a)", "Edit", false, true),
        ("Read(a)", "Bash", false, true),
        ("mcp__db", "mcp__db__query", true, true),
        ("mcp__db", "mcp__db2__query", false, false),
        ("mcp__db__*", "mcp__db__query", true, true),
        ("*", "WebFetch", false, true),
    ] {
        assert_eq!(Rule::parse(rule).names_tool(tool), as_condition, "{rule} for {tool}");
        assert_eq!(Rule::permission(rule).names_tool(tool), as_permission, "{rule} for {tool}");
    }
}

#[test]
fn a_domain_rule_matches_the_host_that_is_fetched() {
    for (domain, url, expected) in [
        ("a.test", "https://a.test/b", Yes),
        ("a.test", "HTTP://user:pw@A.test.:8080?b", Yes),
        ("a.test", "https://%61.test", Yes),
        ("a.test", r"https://a.test\@b.test", Yes),
        ("a.test", "https://a.test@b.test", No),
        ("a.test", "https://b.test/a.test", No),
        ("a.test", "https://b.a.test", No),
        ("*.a.test", "https://c.b.a.test", Yes),
        ("*.a.test", "https://a.test", No),
        ("a.test", "https://ａ.test", Yes),
        ("*.bücher.test", "https://a.xn--bcher-kva.test", Yes),
        ("xn--bcher-kva.test", "bücher.test:80/a", Yes),
        ("a.test", "", Maybe),
    ] {
        let rule = format!("WebFetch(domain:{domain})");
        assert_eq!(strength(&Rule::permission(&rule), &CallSubject::Url(url.into())), expected, "{rule} on {url}");
    }
}

#[test]
fn an_agent_rule_matches_the_type_or_another_input() {
    let explore = CallSubject::Name("Explore".into());
    assert_eq!(strength(&Rule::permission("Agent(Explore)"), &explore), Yes);
    assert_eq!(strength(&Rule::permission("Agent(Plan)"), &explore), No);

    let input = Object::default().with("model", "opus").with("command", "ls").with("run_in_background", true);
    for (rule, matches) in [
        ("Agent(model:op*)", true),
        ("Agent(model:haiku)", false),
        ("Bash(run_in_background:true)", true),
        ("Bash(command:*)", false),
    ] {
        assert_eq!(Rule::permission(rule).matches_input(&input), matches, "{rule}");
    }
}

#[test]
fn a_search_is_matched_by_its_pattern_or_its_folder() {
    let search = CallSubject::Search { pattern: "token".into(), folder: unlinked("/p/secrets") };
    assert_eq!(strength(&Rule::parse("Grep(tok*)"), &search), Yes);
    assert_eq!(strength(&Rule::parse("Grep(secrets)"), &search), No);
    assert_eq!(strength(&Rule::permission("Read(secrets/**)"), &search), Yes);
}

#[test]
fn an_unknown_subject_may_match_any_pattern() {
    assert_eq!(strength(&Rule::permission("Tool(a)"), &CallSubject::Unknown), Maybe);
    assert_eq!(strength(&Rule::permission("Tool"), &CallSubject::Unknown), Yes);
}
