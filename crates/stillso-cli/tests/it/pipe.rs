//! `stillso pipe`.

use crate::support::Home;

#[test]
fn a_bad_line_gets_an_error_and_the_process_goes_on() {
    let home = Home::new();
    let mut pipe = home.pipe();
    let (deep, long) = ("[".repeat(100_000), vec![b'x'; 65 << 20]);
    let cases: [(&[u8], &str); 8] = [
        (b"\xff\xfe", "invalid_request"),
        (b"{\"op\": ", "invalid_request"),
        (b"[1]", "invalid_request"),
        (b"{\"text\": \"no operation\"}", "invalid_request"),
        (deep.as_bytes(), "too_large"),
        (&long, "too_large"),
        (
            b"{\"op\": \"remember\", \"txet\": \"a\"}",
            "invalid_request",
        ),
        (
            b"\n\xef\xbb\xbf{\"op\": \"levitate\"}\r",
            "unknown_operation",
        ),
    ];
    for (line, code) in cases {
        let reply = pipe.send(line).unwrap();
        assert_eq!(reply["error"]["code"], code, "{reply}");
        assert_ne!(reply["error"]["hint"], "");
    }
}

#[test]
fn queued_text_is_read_in_the_background() {
    let home = Home::new();
    let request = r#"{"op": "remember", "text": "I live in Tartu.", "wait": false}"#;
    assert_eq!(home.feed(&["pipe", "--user", "kit"], request).status, 0);
    assert_eq!(
        home.json(&["facts", "--user", "kit"])["results"][0]["value"],
        "Tartu"
    );
}
