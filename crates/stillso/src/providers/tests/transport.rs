use std::time::Duration;

use super::*;
use crate::model::{Error, ErrorCode};
use crate::providers::client::retry_after;
use crate::providers::{AnthropicChat, Llm, OpenAiChat};

fn failure(endpoint: Endpoint) -> Error {
    OpenAiChat::new(endpoint).complete(&prompt()).unwrap_err()
}

#[test]
fn each_status_is_explained_without_the_providers_words() {
    for (status, words, expected, requests) in [
        (401, "", "did not accept the API key", 1),
        (404, "", "no such model", 1),
        (400, "", "rejected the request", 2),
        (400, "maximum context length", "too long", 1),
        (429, "", "limiting requests", 4),
        (429, "insufficient_quota", "no credit", 1),
        (529, "", "failed (HTTP 529)", 4),
        (200, "", "failed (HTTP 502)", 4),
    ] {
        let server = Server::always(
            status,
            json!({"error": {"message": format!("{words} {KEY} my private words")}}),
        );
        let error = failure(server.endpoint());
        assert!(error.message.contains(expected), "{error}");
        assert_eq!(
            (error.code, server.requests().len()),
            (ErrorCode::ProviderFailed, requests),
            "{error}"
        );
        assert!(!format!("{error:?}").contains(KEY) && !format!("{error:?}").contains("private"));
    }
}

#[test]
fn passing_faults_are_retried() {
    let server = Server::start(|_, number| match number {
        0 => reply_with(429, "retry-after: 0", ""),
        1 => String::new(),
        2 => reply(503, "<html>"),
        _ => reply(200, hello()),
    });
    assert_eq!(
        OpenAiChat::new(server.endpoint())
            .complete(&prompt())
            .unwrap()
            .text,
        "hello"
    );
}

#[test]
fn a_long_retry_after_is_neither_waited_for_nor_ignored() {
    let server = Server::start(|_, _| reply_with(429, "retry-after: 3600", ""));
    assert_eq!(
        failure(server.endpoint()).details.unwrap()["transient"],
        true
    );
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn retry_after_is_read_in_each_form() {
    for (name, value, expected) in [
        ("retry-after", "2", Some(Duration::from_secs(2))),
        ("retry-after-ms", "250", Some(Duration::from_millis(250))),
        (
            "retry-after",
            "Thu, 01 Jan 1970 00:00:30 GMT",
            Some(Duration::from_secs(30)),
        ),
        ("retry-after", "1e99", Some(Duration::MAX)),
        ("retry-after", "-1", None),
        ("retry-after", "NaN", None),
    ] {
        let headers = [(name.parse().unwrap(), value.parse().unwrap())]
            .into_iter()
            .collect();
        assert_eq!(
            retry_after(&headers, jiff::Timestamp::UNIX_EPOCH),
            expected,
            "{value}"
        );
    }
}

#[test]
fn a_silent_server_times_out() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = Endpoint::new(format!("http://{}", silent.local_addr().unwrap()), "tiny");
    let error = failure(Endpoint {
        timeout: Duration::from_millis(50),
        ..endpoint
    });
    assert!(error.message.contains("did not answer in time"), "{error}");
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Server::always(200, hello());
    let location = format!("location: {}", elsewhere.url);
    let server = Server::start(move |_, _| reply_with(302, &location, ""));
    let error = AnthropicChat::new(server.endpoint())
        .complete(&prompt())
        .unwrap_err();
    assert!(
        error.message.contains("redirected") && elsewhere.requests().is_empty(),
        "{error}"
    );
}

#[test]
fn bad_settings_are_refused_and_secrets_are_never_shown() {
    let server = Server::always(200, "<html>");
    let bad_key = Endpoint {
        api_key: Some(format!("{KEY}\r\nx: y")),
        ..server.endpoint()
    };
    for endpoint in [
        bad_key,
        Endpoint::new(KEY, "tiny"),
        Endpoint::new("", "tiny"),
    ] {
        let error = failure(endpoint.clone());
        assert_eq!(error.code, ErrorCode::InvalidConfig);
        assert!(!format!("{error:?} {endpoint:?}").contains(KEY));
    }
    let base_url = format!("{}/x/v1/?key={KEY}", server.url);
    let endpoint = Endpoint {
        base_url,
        timeout: Duration::MAX,
        ..server.endpoint()
    };
    assert!(!format!("{endpoint:?} {:?}", failure(endpoint.clone())).contains(KEY));
    assert_eq!(
        server.requests()[0].path,
        format!("/x/v1/chat/completions?key={KEY}")
    );
}
