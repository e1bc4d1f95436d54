//! Gives the tests of the packages' clients, in `tests/clients`, a scratch machine. `make test-all` runs them.

use crate::support::*;

/// `find_language` prints the interpreter's path. It runs with the caller's `PATH`, where the language's tools are.
fn check_client(find_language: &str, arguments: &str) {
    let world = World::new();
    world.copy_in("docs/examples/agents");
    world.write("~/spy.sh", include_str!("../clients/spy.sh"));
    world.give("claude", &[hook("sh ~/spy.sh")]);
    world.trust();
    let language = world.shell(find_language).env("PATH", std::env::var_os("PATH").unwrap()).run().exits(0).stdout;
    world
        .shell(&format!(r#""$INTERPRETER" {arguments}"#))
        .env("INTERPRETER", language.trim())
        .env("TESTS", checkout().join("tests/clients"))
        .env("PYTHONPATH", checkout().join(".packaging/python"))
        .run()
        .exits(0);
}

#[test]
#[ignore = "needs Python"]
fn the_python_client() {
    check_client("PATH=/usr/bin:$PATH; command -v python3", r#"-B "$TESTS"/test_session.py"#);
}

#[test]
#[ignore = "needs Node"]
fn the_node_client() {
    check_client("node -p process.execPath", r#""$TESTS"/session.test.mjs"#);
}
