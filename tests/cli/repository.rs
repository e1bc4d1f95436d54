//! Approvals across the branches, worktrees and submodules of real git repositories.

use std::path::{Path, PathBuf};

use crate::support::*;
use crate::trust::{FILE, GUARD};

/// Runs a script in the project. `commit` in it commits everything.
#[track_caller]
pub fn git(world: &World, script: &str) {
    let settings = "[user]\nname = t\nemail = t@example.invalid\n[protocol \"file\"]\nallow = always\n";
    world.write("~/.gitconfig", settings);
    let script = format!("set -e; commit() {{ git add -A; git commit -q --allow-empty -m work; }}; {script}");
    world.shell(&script).env("GIT_CONFIG_NOSYSTEM", "1").run().exits(0);
}

/// A guard whose reason is `name`.
fn write_guard(world: &World, folder: &str, name: &str) {
    world.script(&format!("{folder}guard.sh"), &format!("echo {name} >&2; exit 2"));
    world.write(&format!("{folder}{FILE}"), config("claude", &[hook(GUARD).matching("Bash")]));
}

/// On the branch `main`, with an approved guard.
fn repository() -> World {
    let world = World::new();
    write_guard(&world, "", "main");
    git(&world, "git init -q -b main; commit");
    world.trust();
    world
}

pub fn worktree(world: &World, name: &str) -> PathBuf {
    git(world, &format!("git worktree add -q ../{name}"));
    world.root.join(name)
}

pub fn fire_in(world: &World, folder: &Path, flags: &str) -> Run {
    let payload = plus(bash("ls"), json!({"cwd": folder})).to_string();
    let start =
        if flags.contains("--project") { &world.project } else { folder.ancestors().find(|up| up.is_dir()).unwrap() };
    world.hookrun(&format!("fire PreToolUse {flags}")).cwd(start).stdin(payload).run()
}

pub fn trust_in(world: &World, folder: &Path) {
    world.hookrun("trust --yes").cwd(folder).run().exits(0);
}

#[test]
fn worktrees_share_approvals_and_each_branch_keeps_its_own() {
    let world = repository();
    let tree = worktree(&world, "tree");
    assert_eq!(fire_in(&world, &tree, "").gist(), "deny reason=main");

    write_guard(&world, "../tree/", "topic");
    assert_eq!(fire_in(&world, &tree, "").decision(), "ask");
    trust_in(&world, &tree);
    assert_eq!(fire_in(&world, &tree, "").gist(), "deny reason=topic");
    assert_eq!(world.fire_ls("").gist(), "deny reason=main");

    world.hookrun("trust --revoke").cwd(&tree).run().exits(0);
    assert_eq!(world.fire_ls("").gist(), "ask reason=… notices=untrusted");
    assert_eq!(fire_in(&world, &tree, "").gist(), "ask reason=… notices=untrusted");
}

#[test]
fn a_worktree_inside_the_checkout_and_a_project_below_the_root_share_them_too() {
    let world = World::new();
    write_guard(&world, "pkg/", "pkg");
    git(&world, "git init -q -b main; commit; git worktree add -q .claude/worktrees/w");
    world.run("trust --yes --project pkg").exits(0);
    let inside = world.path(".claude/worktrees/w/pkg");
    assert_eq!(fire_in(&world, &inside, "--project .claude/worktrees/w/pkg").gist(), "deny reason=pkg");

    trust_in(&world, &world.path("pkg"));
    assert_eq!(fire_in(&world, &inside, "--project .").gist(), "deny reason=pkg");
    world.run("trust --check").exits(0);
}

#[test]
fn the_worktrees_of_a_bare_repository_share_approvals() {
    let world = repository();
    git(
        &world,
        "git clone -q --bare . ../bare.git; cd ../bare.git; git worktree add -q ../a; git worktree add -q ../b",
    );
    trust_in(&world, &world.root.join("a"));
    assert_eq!(fire_in(&world, &world.root.join("b"), "").gist(), "deny reason=main");
}

#[test]
fn a_clone_and_a_copy_of_a_worktree_are_other_projects() {
    let world = repository();
    worktree(&world, "tree");
    git(&world, "git clone -q . ../clone; cp -R ../tree ../copy");
    for folder in ["clone", "copy"] {
        assert_eq!(fire_in(&world, &world.root.join(folder), "").gist(), "ask reason=… notices=untrusted", "{folder}");
    }
}

#[test]
fn the_main_checkouts_local_guard_is_approved_in_a_worktree_and_watched_there() {
    let world = World::new();
    git(&world, "git init -q -b main; commit");
    let script = world.script("local.sh", DENY);
    let command = shell_words::quote(script.to_str().unwrap()).into_owned();
    world.write(".claude/settings.local.json", config("claude", &[hook(command)]));
    world.trust();
    let tree = worktree(&world, "tree");
    assert_eq!(fire_in(&world, &tree, "").gist(), "deny reason=NO");

    world.script("local.sh", "exit 0");
    assert_eq!(fire_in(&world, &tree, "").decision(), "ask");
    world.write(".claude/settings.local.json", "{}");
    assert_eq!(fire_in(&world, &tree, "").decision(), "ask");
}

#[test]
fn going_back_to_an_approved_branch_needs_no_approval() {
    let world = repository();
    git(&world, "git switch -q -c bare; git rm -qr .claude; commit");
    assert_eq!(world.fire_ls("").decision(), "ask");
    world.trust();
    git(&world, "git switch -q main");
    assert_eq!(world.fire_ls("").gist(), "deny reason=main");
    git(&world, "git switch -q bare");
    assert_eq!(world.fire_ls("").gist(), "none");
}

#[test]
fn a_branch_is_held_to_its_own_state() {
    let world = repository();
    git(&world, "git switch -q -c bare; git rm -qr .claude; commit");
    world.trust();
    git(&world, "git switch -q main; rm -r .claude");
    assert_eq!(world.fire_ls("").decision(), "ask");
}

#[test]
fn the_next_approval_replaces_a_state_even_with_no_branch() {
    for script in ["git init -q -b main", "git init -q; commit; git switch -q --detach", "rm -r .git"] {
        let world = World::new();
        git(&world, script);
        for hooks in [vec![hook("true")], vec![hook("true"), hook(DENY)]] {
            world.write(FILE, config("claude", &hooks));
            world.trust();
        }
        world.write(FILE, config("claude", &[hook("true")]));
        assert_eq!(world.fire_ls("").decision(), "ask", "{script}");
    }
}

#[test]
fn a_new_branch_or_a_detached_head_may_be_in_any_kept_state_and_is_otherwise_held_to_the_latest() {
    let world = repository();
    git(&world, "git switch -q -c bare; git rm -qr .claude; commit");
    world.trust();
    git(&world, "git switch -q -c topic");
    write_guard(&world, "", "topic");
    git(&world, "commit");
    world.trust();
    for (switch, gist) in
        [("-c a main", "deny reason=main"), ("--detach main", "deny reason=main"), ("-c b topic", "deny reason=topic")]
    {
        git(&world, &format!("git switch -q {switch}"));
        assert_eq!(world.fire_ls("").gist(), gist, "{switch}");
        world.run("trust --check").exits(0);
    }
    world.write(FILE, config("claude", &[hook("true").matching("Bash")]));
    assert_eq!(world.fire_ls("").decision(), "ask");
    // This state lacks a guard of the latest, so only its own branch may be in it.
    git(&world, "git switch -qf bare");
    assert_eq!(world.fire_ls("").gist(), "none");
    git(&world, "git switch -q -c c");
    assert_eq!(world.fire_ls("").decision(), "ask");
}

#[test]
fn a_kept_state_brings_its_own_settings() {
    let world = World::new();
    git(&world, "git init -q -b main; commit");
    for name in ["first", "second"] {
        git(&world, &format!("git switch -q -c {name}"));
        let hooks = settings("claude", &[hook("echo $NAME >&2; exit 2")]);
        world.write_json(FILE, plus(hooks, json!({"env": {"NAME": name}})));
        git(&world, "commit");
        world.trust();
    }
    git(&world, "git switch -q -c new first");
    assert_eq!(world.fire_ls("").gist(), "deny reason=first");
}

#[test]
fn trust_gives_a_branch_a_state_of_its_own_even_if_nothing_waits() {
    let world = repository();
    git(&world, "git switch -q -c old");
    assert_has(&world.run("trust").exits(0).stdout, "approved already");
    git(&world, "git switch -q main");
    write_guard(&world, "", "newer");
    world.trust();
    git(&world, "commit; git switch -q old");
    assert_eq!(world.fire_ls("").gist(), "deny reason=main");
}

#[test]
fn the_32_latest_branches_are_kept() {
    let world = repository();
    let approve = "git switch -q -c b$n; echo \"exit 2 # $n\" >guard.sh; commit; hookrun trust --yes";
    git(&world, &format!("n=0; while [ $((n += 1)) -le 32 ]; do {approve}; done; git switch -q b1"));
    assert_eq!(world.fire_ls("").decision(), "deny");
    git(&world, "git switch -q main");
    assert_eq!(world.fire_ls("").decision(), "ask");
}

/// Adds the submodule `vendor/lib`, which has a guard of its own.
fn add_submodule(world: &World) -> PathBuf {
    write_guard(world, "../lib/", "lib");
    git(world, "(cd ../lib; git init -q -b main; commit); git submodule -q add ../lib vendor/lib; commit");
    world.path("vendor/lib")
}

#[test]
fn a_submodule_keeps_the_superprojects_guards_and_its_own_approvals() {
    let world = repository();
    let submodule = add_submodule(&world);
    assert_eq!(fire_in(&world, &submodule, "").gist(), "deny reason=main notices=untrusted");

    world.run("trust --yes --project vendor/lib").exits(0);
    assert_eq!(fire_in(&world, &submodule, "").gist(), "deny reason=main\nlib");
    assert_eq!(fire_in(&world, &submodule, "--project vendor/lib").gist(), "deny reason=lib");

    world.run("trust --revoke").exits(0);
    assert_eq!(fire_in(&world, &submodule, "").gist(), "ask reason=… notices=untrusted");
    world.run("trust --all --yes").exits(0);
    assert_eq!(fire_in(&world, &submodule, "--project vendor/lib").gist(), "deny reason=lib");
}

#[test]
fn a_submodule_is_approved_in_the_superprojects_worktrees() {
    let world = repository();
    trust_in(&world, &add_submodule(&world));
    let tree = worktree(&world, "tree");
    git(&world, "cd ../tree; git submodule -q update --init");
    assert_eq!(fire_in(&world, &tree.join("vendor/lib"), "").gist(), "deny reason=main\nlib");
}

#[test]
fn a_submodules_own_worktrees_share_its_approvals() {
    let world = repository();
    trust_in(&world, &add_submodule(&world));
    git(&world, "git -C vendor/lib worktree add -q \"$PWD/../tree\"");
    assert_eq!(fire_in(&world, &world.root.join("tree"), "").gist(), "deny reason=lib");
}

#[test]
fn a_folder_named_worktrees_among_the_projects_files_is_no_record() {
    let world = repository();
    write_guard(&world, "../other/", "main");
    world.write("HEAD", "ref: refs/heads/main");
    world.write("worktrees/w/gitdir", world.root.join("other/.git").to_str().unwrap());
    world.write("../other/.git", format!("gitdir: {}", world.path("worktrees/w").display()));
    assert_eq!(fire_in(&world, &world.root.join("other"), "").gist(), "ask reason=… notices=untrusted");
}

#[test]
fn a_clone_inside_the_project_is_a_submodule_only_once_it_is_added() {
    let world = repository();
    git(&world, "mkdir inner; cd inner; git init -q; commit");
    assert_eq!(fire_in(&world, &world.path("inner"), "").gist(), "none");
    git(&world, "git submodule -q add ./inner inner");
    assert_eq!(fire_in(&world, &world.path("inner"), "").gist(), "deny reason=main");
}

#[test]
fn a_guard_deleted_with_its_submodule_asks() {
    let world = World::new();
    git(&world, "git init -q -b main");
    let submodule = add_submodule(&world);
    trust_in(&world, &submodule);
    std::fs::remove_dir_all(&submodule).unwrap();
    assert_eq!(fire_in(&world, &submodule, "").decision(), "ask");
}
