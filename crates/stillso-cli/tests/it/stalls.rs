//! One caller cannot stall the rest.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::json;

use crate::served::{Served, eventually, key};
use crate::support::Home;

fn in_flight(server: &Served, count: usize) {
    let wanted = format!("stillso_requests_in_flight {count}\n");
    eventually(|| {
        server
            .send("GET", "/metrics", &[], b"")
            .text
            .contains(&wanted)
            .then_some(())
    });
}

#[test]
fn bodies_that_never_end_take_only_their_tenants_seats() {
    let home = Home::new();
    let [loud, quiet] = ["loud", "quiet"].map(|tenant| key(&home, tenant, Some("ana"), "reader"));
    let server = Served::start(&home, &["--max-concurrent", "8"]);
    let open = |_| {
        let mut stream = TcpStream::connect(&server.address).unwrap();
        write!(stream, "POST /v1/facts HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {loud}\r\nContent-Length: 9\r\n\r\n{{").unwrap();
        stream
    };
    let streams: Vec<_> = (0..16).map(open).collect();
    in_flight(&server, 4);
    server.call(&quiet, "facts", json!({}));
    drop(streams);
    in_flight(&server, 0);
}

#[test]
fn headers_that_never_end_lose_their_connection() {
    let server = Served::start(&Home::new(), &["--header-timeout", "200ms"]);
    let mut stream = TcpStream::connect(&server.address).unwrap();
    stream
        .write_all(b"POST /v1/facts HTTP/1.1\r\nHost:")
        .unwrap();
    // The deadline only keeps a broken build from hanging.
    stream
        .set_read_timeout(Some(std::time::Duration::from_secs(120)))
        .unwrap();
    assert!(stream.read_to_end(&mut Vec::new()).is_ok());
}

#[test]
fn a_call_whose_client_hangs_up_keeps_its_seat_and_is_logged() {
    let provider = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let home = Home::new();
    let writer = key(&home, "acme", Some("ana"), "writer");
    let address = provider.local_addr().unwrap();
    home.write(
        "config.toml",
        format!(
            "[embedder]\nprovider = 'openai'\nmodel = 'slow'\nbase_url = 'http://{address}/v1'"
        ),
    );
    let server = Served::start(&home, &[]);
    let (mut stream, body) = (
        TcpStream::connect(&server.address).unwrap(),
        r#"{"text": "A note."}"#,
    );
    let length = body.len();
    write!(stream, "POST /v1/note HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {writer}\r\nContent-Length: {length}\r\n\r\n{body}").unwrap();
    let waiting = provider.accept().unwrap();
    drop(stream);
    eventually(|| server.log().contains("status=499").then_some(()));
    in_flight(&server, 1);
    drop((waiting, provider));
    in_flight(&server, 0);
}

#[test]
fn a_body_of_countless_values_and_a_pattern_that_would_run_long_are_refused() {
    let home = Home::new();
    let writer = key(&home, "acme", Some("ana"), "writer");
    let (server, bearer) = (Served::start(&home, &[]), format!("Bearer {writer}"));
    let body = format!(r#"{{"key": "k", "value": [{}0]}}"#, "0,".repeat(2_000_000));
    let answer = server.send(
        "POST",
        "/v1/put",
        &[("Authorization", &bearer)],
        body.as_bytes(),
    );
    assert!(
        answer.status == 413 && answer.text.contains("values"),
        "{answer:?}"
    );

    let hex: String = (0..16_000_u32)
        .map(|n| blake3::hash(&n.to_le_bytes()).to_hex().to_string())
        .collect();
    server.call(
        &writer,
        "create_artifact",
        json!({"session": "s", "name": "dump", "text": hex}),
    );
    let grep = json!({"session": "s", "pattern": "[a-f][0-9a-f]{9000}[g-z]"});
    assert_eq!(
        server.post(&writer, "grep_artifacts", &grep).outcome().1,
        "too_large"
    );
}
