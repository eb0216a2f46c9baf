//! What the server adds to the engine: keys, limits, errors, logs, background work and shutdown.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::served::{Served, eventually, key};
use crate::support::{Home, column, on_every_store};

fn writer(home: &Home) -> String {
    key(home, "acme", Some("ada"), "writer")
}

fn city(name: &str) -> Value {
    json!({"facts": [{"attribute": "city", "value": name}]})
}

#[test]
fn a_write_or_a_revocation_through_one_server_is_seen_through_another() {
    on_every_store(|home| {
        let admin = key(home, "acme", None, "admin");
        let servers = [Served::start(home, &[]), Served::start(home, &[])];
        let created = servers[0].call(
            &admin,
            "create_access_key",
            json!({"role": "writer", "user": "ada"}),
        );
        let ada = created["key"].as_str().unwrap();
        for (turn, name) in ["Porto", "Ghent", "Tartu"].into_iter().enumerate() {
            servers[turn % 2].call(ada, "remember", city(name));
            let found = servers[1 - turn % 2].call(
                ada,
                "recall",
                json!({"query": "city", "kinds": ["fact"]}),
            );
            assert_eq!(column(&found["results"], "value"), [name]);
        }
        servers[0].call(&admin, "revoke_access_key", json!({"id": created["id"]}));
        assert_eq!(
            servers[1].post(ada, "facts", &json!({})).outcome(),
            (401, "unauthorized".into())
        );
    });
}

#[test]
fn every_refusal_has_its_status_and_the_usual_shape() {
    let home = Home::new();
    let (server, bearer) = (
        Served::start(&home, &["--max-body", "2000"]),
        format!("bearer {}", writer(&home)),
    );
    let wrong = format!("{}x", &bearer[..bearer.len() - 1]);
    for headers in [
        &[][..],
        &[("Authorization", "Basic YTpi")],
        &[("Authorization", wrong.as_str())],
    ] {
        for path in ["/v1/facts", "/mcp"] {
            let answer = server.send("POST", path, headers, b"{}");
            assert_eq!(answer.outcome(), (401, "unauthorized".into()));
            assert_eq!(answer.headers["www-authenticate"], "Bearer");
        }
    }
    let cases: &[(&str, &str, &[u8], u16, &str)] = &[
        ("POST", "/v1/facts", b"", 200, ""),
        ("POST", "/v1/facts", b"{", 400, "invalid_request"),
        ("POST", "/v1/facts", b"[]", 400, "invalid_request"),
        (
            "POST",
            "/v1/facts",
            b"{\"user\": \"\xff\"}",
            400,
            "invalid_request",
        ),
        ("POST", "/v1/facts", &[b'['; 1000], 413, "too_large"),
        (
            "POST",
            "/v1/facts",
            br#"{"colour": 1}"#,
            400,
            "invalid_request",
        ),
        (
            "POST",
            "/v1/facts",
            br#"{"filter": "= ="}"#,
            400,
            "invalid_filter",
        ),
        ("POST", "/v1/facts", br#"{"user": "bo"}"#, 403, "forbidden"),
        ("POST", "/v1/facts", &[b' '; 2001], 413, "too_large"),
        ("POST", "/v1/facts", &vec![b' '; 30 << 20], 413, "too_large"),
        ("POST", "/mcp", &[b' '; 2001], 413, "too_large"),
        ("POST", "/mcp", b"{}", 406, "invalid_request"),
        ("GET", "/mcp", b"", 405, "invalid_request"),
        ("GET", "/v1/facts", b"", 405, "invalid_request"),
        ("POST", "/v1/nothing", b"{}", 404, "unknown_operation"),
        ("GET", "/nothing", b"", 404, "not_found"),
    ];
    for (method, path, body, status, code) in cases {
        let answer = server.send(method, path, &[("Authorization", &bearer)], body);
        assert_eq!(
            answer.outcome(),
            (*status, (*code).into()),
            "{method} {path}: {answer:?}"
        );
        assert_eq!(answer.headers.contains_key("allow"), *status == 405);
    }
}

#[test]
fn a_repeated_idempotency_key_gets_the_first_reply() {
    let home = Home::new();
    let (server, ada) = (Served::start(&home, &[]), writer(&home));
    let headers = [
        ("Authorization", &*format!("Bearer {ada}")),
        ("Idempotency-Key", "first"),
    ];
    let send = |body: Value| {
        server.send(
            "POST",
            "/v1/remember",
            &headers,
            body.to_string().as_bytes(),
        )
    };
    let first = send(city("Porto")).json();
    server.call(&ada, "remember", city("Ghent"));
    assert_eq!(send(city("Porto")).json(), first);
    assert_eq!(
        column(&server.call(&ada, "facts", json!({}))["results"], "value"),
        ["Ghent"]
    );
    assert_eq!(send(city("Tartu")).outcome(), (409, "conflict".into()));
    assert_eq!(
        send(json!({"text": "Hi.", "idempotency_key": "other"})).outcome(),
        (400, "invalid_request".into())
    );
}

#[test]
fn one_key_over_its_rate_does_not_stop_another() {
    let home = Home::new();
    let (eager, calm, server) = (
        writer(&home),
        writer(&home),
        Served::start(&home, &["--rate-limit", "1"]),
    );
    server.call(&eager, "facts", json!({}));
    let refused = server.post(&eager, "facts", &json!({}));
    assert_eq!(refused.outcome(), (429, "rate_limited".into()));
    assert!(refused.headers.contains_key("retry-after"));
    server.call(&calm, "facts", json!({}));
}

/// Starts a request, and returns once the server has admitted it. It ends when `{}` is written.
fn hold_open(server: &Served, key: &str) -> TcpStream {
    let mut stream = TcpStream::connect(&server.address).unwrap();
    let headers =
        format!("Host: a\r\nAuthorization: Bearer {key}\r\nContent-Length: 2\r\nConnection: close");
    write!(stream, "POST /v1/facts HTTP/1.1\r\n{headers}\r\n\r\n").unwrap();
    eventually(|| {
        server
            .send("GET", "/metrics", &[], b"")
            .text
            .contains("\nstillso_requests_in_flight 1")
            .then_some(())
    });
    stream
}

fn finish(mut stream: TcpStream) {
    let mut reply = String::new();
    stream
        .write_all(b"{}")
        .and_then(|()| stream.read_to_string(&mut reply))
        .unwrap();
    assert!(reply.starts_with("HTTP/1.1 200"), "{reply}");
}

#[test]
fn a_full_server_turns_requests_away_and_stays_healthy() {
    let home = Home::new();
    let (server, ada) = (
        Served::start(&home, &["--max-concurrent", "1"]),
        writer(&home),
    );
    let held = hold_open(&server, &ada);
    assert_eq!(
        server.post(&ada, "facts", &json!({})).outcome(),
        (503, "unavailable".into())
    );
    assert_eq!(server.send("GET", "/health", &[], b"").json()["ok"], true);
    finish(held);
    server.call(&ada, "facts", json!({}));
}

#[test]
#[cfg(unix)]
fn sigterm_lets_a_request_finish() {
    on_every_store(|home| {
        let (ada, mut server) = (writer(home), Served::start(home, &[]));
        let held = hold_open(&server, &ada);
        let signal = format!("kill -TERM {}", server.child.id());
        assert!(
            std::process::Command::new("sh")
                .args(["-c", &signal])
                .status()
                .unwrap()
                .success()
        );
        eventually(|| server.log().contains("stopping").then_some(()));
        finish(held);
        assert!(server.child.wait().unwrap().success());
        assert!(!server.log().contains("panic"), "{}", server.log());
    });
}

#[test]
fn logs_and_metrics_hold_nothing_that_a_client_sent() {
    let home = Home::new();
    let (server, secret) = (
        Served::start(&home, &[]),
        key(&home, "zqtenant", Some("zquser"), "writer"),
    );
    server.call(&secret, "remember", city("zqcity"));
    for (op, body) in [
        ("remember", json!({"zqfield": 1})),
        ("facts", json!({"limit": "zqvalue"})),
        ("zqpath?zq", json!({})),
    ] {
        assert_ne!(server.post(&secret, op, &body).status, 200);
    }
    let headers = [
        ("Authorization", &*format!("Bearer {secret}")),
        ("Content-Type", "application/json"),
        ("Accept", "application/json, text/event-stream"),
    ];
    let call = json!({"jsonrpc": "2.0", "id": "zqid", "method": "tools/call", "params": {"name": "zqtool"}});
    assert_eq!(
        server
            .send("POST", "/mcp", &headers, call.to_string().as_bytes())
            .json()["error"]["code"],
        -32602
    );

    let (metrics, log) = (server.send("GET", "/metrics", &[], b"").text, server.log());
    assert!(
        metrics.contains("\nstillso_requests_total{route=\"/v1/remember\",status=\"400\"} 1\n"),
        "{metrics}"
    );
    assert!(
        metrics.contains("_seconds_bucket{route=\"/v1/remember\",le=\"+Inf\"} 2\n"),
        "{metrics}"
    );
    assert!(log.contains("route=\"/v1/remember\" status=200"), "{log}");
    assert!(
        [metrics, log]
            .iter()
            .all(|text| !text.contains("zq") && !text.contains(&secret))
    );
}

#[test]
fn queued_text_is_read_in_the_background() {
    let home = Home::new();
    let (server, ada) = (Served::start(&home, &[]), writer(&home));
    server.call(
        &ada,
        "remember",
        json!({"text": "I live in Porto.", "wait": false}),
    );
    let values = || column(&server.call(&ada, "facts", json!({}))["results"], "value");
    assert_eq!(
        eventually(|| Some(values()).filter(|values| !values.is_empty())),
        ["Porto"]
    );
}

#[test]
fn a_server_takes_up_the_queue_and_the_maintenance_that_it_finds() {
    let home = Home::new();
    let ada = writer(&home);
    let request =
        json!({"tenant": "acme", "user": "ada", "text": "I live in Porto.", "wait": false});
    let engine = stillso_host::config::Config::at(home.folder.path())
        .unwrap()
        .open()
        .unwrap();
    engine
        .call(&stillso::Caller::owner("owner"), "remember", request)
        .unwrap();
    let server = Served::start(&home, &["--maintain-every", "1h"]);
    eventually(|| {
        ["processed=1", "op=\"maintain\""]
            .iter()
            .all(|work| server.log().contains(work))
            .then_some(())
    });
    assert_eq!(
        column(&server.call(&ada, "facts", json!({}))["results"], "value"),
        ["Porto"]
    );
    assert!(
        !server.log().contains("Porto") && !server.log().contains("WARN"),
        "{}",
        server.log()
    );
}

#[test]
fn a_taken_address_or_a_space_flag_is_refused_with_a_hint() {
    let home = Home::new();
    let server = Served::start(&home, &[]);
    for (flags, hint) in [
        (["--listen", &server.address], "--listen"),
        (["--user", "ada"], "key create"),
    ] {
        let ran = home.run(&[&["serve"], &flags[..]].concat());
        assert!(ran.status == 1 && ran.err.contains(hint), "{ran:?}");
    }
}
