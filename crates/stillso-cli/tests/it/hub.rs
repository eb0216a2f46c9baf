//! Downloads follow the variables of the hub's own client.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};

use crate::support::Home;

/// A server that redirects `/moved` to `onward` and all else to `/moved`, or has nothing if `onward` is `None`. Gives
/// its address, and whether each request had the token.
fn mock(onward: Option<String>) -> (String, Receiver<bool>) {
    let (server, (seen, requests)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
    let url = format!("http://{}", server.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in server.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: String = lines.take_while(|line| !line.is_empty()).collect();
            let _ = seen.send(head.contains("Bearer hf_test"));
            let status = match (head.starts_with("GET /moved"), &onward) {
                (false, _) => "307 Moved\r\nlocation: /moved".into(),
                (true, Some(onward)) => format!("302 Found\r\nlocation: {onward}/file"),
                (true, None) => "404 Not Found".into(),
            };
            let _ = write!(
                stream,
                "HTTP/1.1 {status}\r\ncontent-length: 0\r\nconnection: close\r\n\r\n"
            );
        }
    });
    (url, requests)
}

/// The error of a first run that has only `hub` to download from.
fn first_run(hub: &str, variables: &[(&str, &str)]) -> String {
    let unset = [
        "STILLSO_MODEL_DIR",
        "HF_HUB_OFFLINE",
        "TRANSFORMERS_OFFLINE",
        "HF_HUB_DISABLE_IMPLICIT_TOKEN",
    ];
    let usual = [
        ("HF_HUB_CACHE", "cache"),
        ("HF_ENDPOINT", hub),
        ("NO_PROXY", "127.0.0.1"),
    ];
    let variables = [&unset.map(|name| (name, ""))[..], &usual, variables].concat();
    let home = variables
        .into_iter()
        .fold(Home::new(), |home, (name, value)| home.with(name, value));
    home.run(&["remember", "I live in Tartu."]).err
}

#[test]
fn the_token_goes_to_the_endpoint_and_no_further() {
    let (store, at_store) = mock(None);
    let (hub, at_hub) = mock(Some(store));
    let error = first_run(&hub, &[("HF_TOKEN", "hf_test\n")]);
    assert!(
        error.contains("404") && !error.contains("hf_test"),
        "{error}"
    );
    let [at_hub, at_store] = [at_hub, at_store].map(|seen| seen.try_iter().collect::<Vec<_>>());
    assert!(at_hub.len() >= 2 && !at_hub.contains(&false));
    assert!(at_store.len() >= 2 && !at_store.contains(&true));
}

#[test]
fn the_older_variables_count_where_the_newer_are_unset() {
    let (hub, requests) = mock(None);
    assert!(first_run(&hub, &[("TRANSFORMERS_OFFLINE", "1")]).contains("turned off"));
    assert_eq!(requests.try_iter().count(), 0);
    assert!(
        first_run(
            &hub,
            &[("TRANSFORMERS_OFFLINE", "1"), ("HF_HUB_OFFLINE", "0")]
        )
        .contains("404")
    );
    for (newer, used) in [("", "older-cache"), ("newer-cache", "newer-cache")] {
        let home = Home::new()
            .with("HUGGINGFACE_HUB_CACHE", "older-cache")
            .with("HF_HUB_CACHE", newer);
        assert!(home.ok(&["paths"]).contains(used));
    }
}
