//! The client behind `http` hooks, against servers on loopback.

use crate::support::*;

fn denial() -> Value {
    json!({"decision": "block", "reason": "NO"})
}

fn world_with(hook: Hook) -> World {
    let world = World::new();
    world.give("claude", &[hook]);
    world
}

fn fire(world: &World, flags: &str) -> Starter {
    world.hookrun(&format!("fire PreToolUse {flags}")).stdin(bash("ls").to_string())
}

/// Fires with `certificate_pem` as the only certificate that the system trusts.
fn fire_trusting(server: &Server, certificate_pem: &str) -> Run {
    let world = world_with(http_hook(&server.url));
    fire(&world, "").env("SSL_CERT_FILE", world.write("~/roots.pem", certificate_pem)).run()
}

#[test]
fn one_post_carries_the_payload_and_the_headers() {
    let server = Server::http(Reply::Json(denial()));
    let world = world_with(http_hook(&format!("{}/guard?a=1", server.url)).with("headers", json!({"X-Team": "blue"})));
    assert_eq!(world.fire_ls("").gist(), "deny reason=NO");

    let [request] = &server.requests()[..] else { panic!("{:?}", server.requests()) };
    assert!(request.head.starts_with("POST /guard?a=1 HTTP/1.1\r\n"), "{request:?}");
    assert_has(&request.head, "content-type: application/json\r\n");
    assert_has(&request.head, "accept-encoding: identity\r\n");
    assert_has(&request.head, "x-team: blue\r\n");
    assert_includes(&serde_json::from_slice(&request.body).unwrap(), bash("ls"));
}

#[test]
fn https_works_with_a_certificate_that_the_system_trusts() {
    let server = Server::https(Reply::Json(denial()), "127.0.0.1");
    assert_eq!(fire_trusting(&server, &server.certificate_pem).gist(), "deny reason=NO");
}

#[test]
fn nothing_is_sent_to_a_server_with_a_bad_certificate() {
    let for_another_name = Server::https(Reply::Json(denial()), "other.test");
    let not_trusted = Server::https(Reply::Json(denial()), "127.0.0.1");
    for server in [&for_another_name, &not_trusted] {
        let run = fire_trusting(server, &for_another_name.certificate_pem);
        assert_eq!(run.outcomes(), ["failed"]);
        assert_has(&run.notices(), "certificate");
        assert!(server.requests().is_empty());
    }
}

#[test]
fn a_server_that_never_answers_meets_the_timeout_and_the_deadline() {
    let server = Server::http(Reply::Silence);
    assert_eq!(world_with(http_hook(&server.url).with("timeout", 1)).fire_ls("").gist(), "none notices=timeout");
    assert_eq!(world_with(http_hook(&server.url)).fire_ls("--deadline 1 --fail-closed").decision(), "deny");
}

#[test]
fn an_endless_body_is_cut_at_the_cap() {
    let run = world_with(http_hook(&Server::http(Reply::EndlessBody).url)).fire_ls("--fail-closed");
    assert_eq!(run.decision(), "deny");
    assert_has(&run.gist(), "truncated");
}

#[test]
fn a_redirect_is_not_followed_and_an_error_is_no_answer() {
    let elsewhere = Server::http(Reply::Json(denial()));
    for status in [302, 307, 403, 500] {
        let server = Server::http(Reply::Status(status, format!("Location: {}\r\n", elsewhere.url), denial()));
        let run = world_with(http_hook(&server.url)).fire_ls("");
        assert_eq!(run.decision(), "none");
        assert_has(&run.notices(), &format!("status {status}"));
    }
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn a_server_whose_verdict_is_passed_over_is_told_what_to_answer() {
    let server = Server::http(Reply::Json(json!({"action": "block"})));
    let notices = world_with(http_hook(&server.url)).fire_ls("").notices();
    assert_has(&notices, r#"to block, answer with "permissionDecision": "deny""#);
    assert!(!notices.contains("exit 2"), "{notices}");
}

#[test]
fn a_request_goes_through_the_proxy_for_its_scheme_unless_it_is_for_this_machine() {
    let server = Server::http(Reply::Json(json!({})));
    let proxy = Server::http(Reply::Json(denial()));
    let gist_of = |url: &str| {
        fire(&world_with(http_hook(url)), "").env("http_proxy", &proxy.url).env("ALL_PROXY", &server.url).run().gist()
    };
    assert_eq!(gist_of("http://hooks.test/guard"), "deny reason=NO");
    assert!(proxy.requests()[0].head.starts_with("CONNECT hooks.test:80 "));
    assert_eq!(gist_of(&server.url), "none");
    assert_eq!((server.requests().len(), proxy.requests().len()), (1, 1));
}

#[test]
fn a_proxy_that_cannot_be_used_stops_every_request_but_one_for_this_machine() {
    let server = Server::http(Reply::Json(denial()));
    let proxy = Server::http(Reply::Silence).url.replace("http://", "socks5://me:PASSWORD@");
    let run = |url: &str| fire(&world_with(http_hook(url)), "").env("ALL_PROXY", &proxy).run();
    assert_eq!(run(&server.url).gist(), "deny reason=NO");
    let refused = run("http://hooks.test/guard");
    assert_has(&refused.stdout, "its proxy is no http:// or https:// address");
    assert!(!refused.stdout.contains("PASSWORD"));
}

#[test]
fn nodes_extra_certificates_are_trusted() {
    let server = Server::https(Reply::Json(denial()), "127.0.0.1");
    let world = world_with(http_hook(&server.url));
    let bundle = world.write("~/extra.pem", &server.certificate_pem);
    assert_eq!(fire(&world, "").env("NODE_EXTRA_CA_CERTS", bundle).run().gist(), "deny reason=NO");
}

#[test]
#[cfg(target_os = "linux")]
fn a_secret_is_in_no_command_line_and_a_term_ends_the_request() {
    let server = Server::http(Reply::Silence);
    let secret = format!("secret-{}", std::process::id());
    let url = server.url.replace("://", &format!("://me:{secret}@"));
    let world = world_with(http_hook(&url).with("headers", json!({"X-Token": secret})));
    let hookrun = fire(&world, "").spawn();
    wait_until("the request has come", || !server.requests().is_empty());

    let read = |pid: &str, file: &str| std::fs::read_to_string(format!("/proc/{pid}/{file}")).unwrap_or_default();
    let pid = hookrun.id().to_string();
    let children = read(&pid, &format!("task/{pid}/children"));
    let helper = children.split_whitespace().find(|child| read(child, "cmdline").contains("__http")).unwrap();
    assert!(!read(helper, "cmdline").contains(&secret));

    assert!(signal(&pid, "TERM"));
    assert_eq!(Run::wait_for(hookrun).code, None);
    assert!(!is_alive(helper));
}
