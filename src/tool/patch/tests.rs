use super::{PatchedFile, changes, write};

fn paths(patch: &str) -> Vec<String> {
    changes(patch).into_iter().map(|change| change.path).collect()
}

#[test]
fn every_ordinary_form_names_its_files() {
    let forms: [(&str, &[&str]); 15] = [
        ("*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@\n-x\n+y\n*** Delete File: c\n", &["a", "b", "c"]),
        ("apply_patch <<'EOF'\r\n*** Begin Patch\r\n*** Add File: a b\r\n+x\r\n*** End Patch\r\nEOF", &["a b"]),
        ("--- a/x\t2026-01-01\n+++ b/x\t2026-01-02\n@@ -1 +1 @@\n-a\n+b\n", &["x"]),
        ("--- a/x\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n", &["x"]),
        ("+++ b/infra/a\n@@ -0,0 +1 @@\n+x\n", &["infra/a"]),
        ("diff --git a/x b/infra/a\nsimilarity index 100%\nrename from x\nrename to infra/a\n", &["x", "infra/a"]),
        ("diff --git a/x b/y\nrename from x\nrename to y\n--- a/x\n+++ b/y\n@@ -1 +1 @@\n-a\n+b\n", &["x", "y"]),
        ("diff --git a/x b/y\ncopy from x\ncopy to y\n", &["y"]),
        (
            "diff --git a/a b b/a b\nold mode 100644\nnew mode 100755\ndiff --git a/c b/c\nnew file mode 100644\n",
            &["a b", "c"],
        ),
        ("--- \"a/caf\\303\\251\\t\"\n+++ \"b/caf\\303\\251\\t\"\n@@ -1 +1 @@\n-a\n+b\n", &["café\t"]),
        ("diff --git \"a/\\303\\251\" \"b/\\303\\251\"\nBinary files differ\n", &["é"]),
        ("diff --git i/infra/a w/infra/a\n--- /dev/null\n+++ w/infra/a\n@@ -0,0 +1 @@\n+x\n", &["infra/a"]),
        ("diff --git x/y x/y\n--- x/y\n+++ x/y\n@@ -1 +1 @@\n-a\n+b\n", &["y", "x/y"]),
        ("--- old/infra/a\n+++ new/infra/a\n@@ -1 +1 @@\n-a\n+b\n", &["old/infra/a", "new/infra/a", "infra/a"]),
        ("Please change the file.", &[]),
    ];
    for (patch, expected) in forms {
        assert_eq!(paths(patch), expected, "{patch}");
    }
}

#[test]
fn a_line_of_text_that_looks_like_a_header_stays_text() {
    let patch = "--- a/x\n+++ b/x\n@@ -1 +1,2 @@\n--- old\n+++ new\n+secret\n";
    let expected = PatchedFile { path: "x".into(), old: Some("-- old\n".into()), new: "++ new\nsecret\n".into() };
    assert_eq!(changes(patch), [expected]);
}

#[test]
fn a_wrong_count_hides_no_file() {
    assert_eq!(paths("--- a/x\n+++ b/x\n@@ -1,9 +1,9 @@\n+a\n--- a/y\n+++ b/y\n@@ -1 +1 @@\n+b\n"), ["x", "y"]);
}

#[test]
fn written_changes_read_back() {
    let written = [
        PatchedFile { path: "a".into(), old: None, new: "*** Add File: b\n".into() },
        PatchedFile { path: "c".into(), old: Some("x\n".into()), new: "y\n".into() },
    ];
    assert_eq!(changes(&write(&written)), written);
}

#[test]
fn paths_start_in_the_folder_that_the_command_changes_to() {
    for (before, expected) in [("cd infra &&", "infra/a"), ("cd 'my app'; cd b\n", "my app/b/a"), ("echo cd b;", "a")] {
        let found = paths(&format!("{before} apply_patch <<'E'\n*** Begin Patch\n*** Add File: a\n+cd c\nE\n"));
        assert_eq!(found.iter().map(|path| path.replace('\\', "/")).collect::<Vec<_>>(), [expected]);
    }
}
