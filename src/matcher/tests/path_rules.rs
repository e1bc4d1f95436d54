use proptest::sample::select;

use super::{folders, strength, unlinked};
use crate::matcher::Match::{Maybe, No, Yes};
use crate::matcher::{CallSubject, Rule, RuleFolders, RulePath};

fn file(path: &str) -> CallSubject {
    CallSubject::File(unlinked(path))
}

#[test]
fn a_pattern_is_read_as_gitignore_reads_it() {
    for (pattern, matching, other) in [
        ("*.ts", "/p/a/B.TS", "/p/a.tsx"),
        ("./a.ts", "/p/b/a.ts", "/p/ba.ts"),
        ("**/*.ts", "/elsewhere/a.ts", "/elsewhere/a"),
        ("infra", "/p/a/infra/b", "/p/infra2"),
        ("infra/", "/p/a/infra/b", "/p/a"),
        ("/infra", "/p/infra/a", "/p/a/infra"),
        ("infra/**", "/p/infra/a/b", "/p/a/infra/b"),
        ("a/*/c", "/p/a/b/c", "/p/a/b/b/c"),
        ("a/**/c", "/p/a/c", "/p/a/d"),
        ("//etc/**", "/etc/a", "/p/etc/a"),
        ("~/.ssh/**", "/home/.ssh/a", "/p/~/.ssh/a"),
        ("?[a-c][!x].md", "/p/zby.md", "/p/zbx.md"),
        ("*.{ts,js}", "/p/a.{ts,js}", "/p/a.ts"),
        (r"app/\[id\]/**", "/p/app/[id]/a", "/p/app/i/a"),
        (r"\(a\)/\*", "/p/(a)/*", "/p/(a)/b"),
        ("a[b", "/p/a[b", "/p/ab"),
        ("É/*", "/p/é/a", "/p/e/a"),
        ("caf\u{e9}/*", "/p/cafe\u{301}/a", "/p/cafe/a"),
        ("CAFE\u{301}/*", "/p/caf\u{e9}/a", "/p/cafe/a"),
        ("caf?/*", "/p/cafe\u{301}/a", "/p/cafes2/a"),
    ] {
        let rule = format!("Write({pattern})");
        assert_eq!(strength(&Rule::parse(&rule), &file(matching)), Yes, "{rule} on {matching}");
        assert_eq!(strength(&Rule::parse(&rule), &file(other)), No, "{rule} on {other}");
    }
}

#[test]
fn a_permission_rule_takes_one_folder_at_any_depth_and_stays_in_the_project() {
    assert_eq!(strength(&Rule::permission("Edit(infra/**)"), &file("/p/a/infra/b")), Yes);
    assert_eq!(strength(&Rule::permission("Edit(a/infra/**)"), &file("/p/b/a/infra/c")), No);
    assert_eq!(strength(&Rule::permission("Read(.env)"), &file("/elsewhere/.env")), No);
}

#[test]
fn a_later_exception_lifts_a_permission_rule() {
    let exceptions = ["Read(!public.key)", "Edit(!secret.key)"].map(Rule::permission);
    let rule = Rule::permission("Read(*.key)").followed_by(&exceptions);
    assert_eq!(strength(&rule, &file("/p/public.key")), No);
    assert_eq!(strength(&rule, &file("/p/secret.key")), Yes);
    assert_eq!(strength(&Rule::permission("Read(!public.key)"), &file("/p/!public.key")), No);
}

#[test]
fn without_a_home_folder_a_rule_for_it_may_match() {
    assert_eq!(Rule::parse("Read(~/a)").test(&file("/b"), &RuleFolders { home: None, ..folders() }), Maybe);
}

#[test]
fn the_verdict_is_the_same_for_every_spelling_of_a_path() {
    // `/link` leads to the project `/p`, and in it `alias` leads to `infra`.
    let folders = RuleFolders { project: "/link".as_ref(), resolve: &|_| "/p".into(), ..folders() };
    let separator = || select(vec!["/", "//", "/./", "/x/../"]);
    let folder = select(vec![("infra", "infra"), ("INFRA", "INFRA"), ("alias", "infra"), ("src", "src")]);
    let spelling = (select(vec!["/p", "/link"]), separator(), folder, separator(), "[a-z]{1,3}\\.tf");
    for (root, first, (folder, real_folder), second, name) in crate::samples(spelling, 500) {
        let given = format!("{root}{first}{folder}{second}{name}");
        let subject = CallSubject::File(RulePath::new(given.as_ref(), format!("/p/{real_folder}/{name}").as_ref()));
        let expected = if real_folder == "src" { No } else { Yes };
        for rule in ["Write(infra/**)", "Write(/infra/*.tf)", "Write(//p/infra)", "Write(**/infra/**)"] {
            assert_eq!(Rule::parse(rule).test(&subject, &folders), expected, "{rule} on {given}");
        }
    }
}
