//! A request that is wrong or too large is refused with a code and a hint, and writes nothing.

use serde_json::{Value, json};
use stillso::{Caller, limits};

use crate::doubles::{NONE, quickly};
use crate::furnished::assert_sound;

fn refused_with(code: &str, requests: &[(&str, Value)]) {
    quickly(|world| {
        for (n, (op, request)) in requests.iter().enumerate() {
            assert_eq!(
                world.refusal(op, request.clone()),
                code,
                "request {n}, to {op}"
            );
        }
        assert_eq!(world.list("spaces", json!({}), "id"), NONE);
    });
}

#[test]
fn a_malformed_request_is_refused_whole() {
    let good = json!({"attribute": "city", "value": "Porto"});
    let turn = |turn: Value| json!({"session": "a", "messages": [{"role": "assistant", "content": "Hi"}, turn]});
    refused_with(
        "invalid_request",
        &[
            ("remember", json!({})),
            ("remember", json!({"text": " \n"})),
            ("remember", json!({"text": "Hi", "facts": [good]})),
            ("remember", json!({"text": "Hi", "txet": 1})),
            ("remember", json!({"text": "Hi", "user": ""})),
            ("remember", json!({"text": "Hi", "at": "last week"})),
            ("remember", json!({"text": "Hi", "origin": "stated"})),
            ("remember", json!({"facts": []})),
            (
                "remember",
                json!({"facts": [good, {"attribute": "", "value": 1}]}),
            ),
            (
                "remember",
                json!({"facts": [good, {"attribute": "a", "value": null}]}),
            ),
            (
                "remember",
                json!({"facts": [good], "ttl": 1, "expires_at": "2030-01-01"}),
            ),
            ("append", json!({"session": "a", "messages": []})),
            ("append", turn(json!({"role": "narrator", "content": "Hi"}))),
            ("append", turn(json!({"role": "user", "content": 7}))),
            (
                "append",
                turn(json!({"role": "user", "content": "Hi", "at": 7})),
            ),
            ("recall", json!({"query": "a", "limit": 0})),
            ("recall", json!({"query": "a", "kinds": []})),
            ("related", json!({"entity": "a", "depth": 17})),
            ("put", json!({"key": "", "value": 1})),
            ("note", json!({"text": "Hi", "tags": [""]})),
            ("ingest", json!({"name": "a", "text": ""})),
            ("settings", json!({"time_zone": "Mars/Olympus"})),
            ("edit", json!({"id": "nonsense", "value": 1})),
            ("rollup", json!({})),
            ("forget", json!({})),
            ("disable", json!({})),
            ("erase", json!({})),
            ("erase", json!({"all": true, "session": "a"})),
            ("erase_tenant", json!({})),
        ],
    );
}

#[test]
fn what_is_beyond_a_limit_is_refused() {
    let (long, name) = ("a".repeat(limits::TEXT + 1), "a".repeat(limits::NAME + 1));
    let deep = (0..limits::DEPTH).fold(json!(1), |inner, _| json!([inner]));
    refused_with(
        "too_large",
        &[
            ("remember", json!({"text": long})),
            (
                "remember",
                json!({"facts": vec![json!({"attribute": "a", "value": 1}); limits::BATCH + 1]}),
            ),
            (
                "remember",
                json!({"facts": [{"attribute": name, "value": 1}]}),
            ),
            (
                "append",
                json!({"session": "a", "messages": [{"role": "user", "content": long}]}),
            ),
            ("put", json!({"key": "a", "value": deep})),
            ("put", json!({"key": name, "value": 1})),
            ("note", json!({"text": long})),
            ("recall", json!({"query": long})),
            ("facts", json!({"limit": limits::BATCH + 1})),
        ],
    );
}

#[test]
fn a_bad_or_empty_filter_never_means_everything() {
    for filter in ["", " ", "size >", "lower(a) = 'b'"] {
        let ops = [
            "facts",
            "history",
            "keys",
            "notes",
            "documents",
            "rollup",
            "forget",
            "erase",
        ];
        refused_with(
            "invalid_filter",
            &ops.map(|op| (op, json!({"filter": filter}))),
        );
    }
}

#[test]
fn an_error_repeats_none_of_the_callers_words() {
    quickly(|world| {
        for request in [
            json!({"facts": "my diagnosis"}),
            json!({"text": "Hi", "cardinality": 1, "ttl": "my diagnosis"}),
        ] {
            let error = world
                .call_as(&Caller::owner("owner"), "remember", request)
                .unwrap_err();
            assert!(!json!(error).to_string().contains("diagnosis"));
        }
    });
}

#[test]
fn odd_text_and_extreme_times_go_in_and_come_out() {
    quickly(|world| {
        for text in [
            "\u{0}",
            "...",
            "İ̇ß ﬁ 🧑‍🚀\u{202e}",
            "'; DROP TABLE items; --",
            "[erased]",
            "a\r\n\r\n```\u{c}",
        ] {
            world.call("remember", json!({"text": text}));
            world.chat(text, &[("user", text)]);
            world.call("note", json!({"text": text, "tags": [text]}));
            world.call("ingest", json!({"name": text, "text": text}));
            let fact =
                &world.state(json!({"subject": text, "attribute": text, "value": text}))["fact"];
            assert_eq!(fact["value"], text);
            world.call("answer", json!({"query": text, "history": true}));
            assert_eq!(world.call("document", json!({"name": text}))["text"], text);
            world.call("erase", json!({"id": fact["id"], "scrub": false}));
        }
        for time in ["0001-01-01T00:00:00Z", "9999-12-30T00:00:00Z"] {
            world.call(
                "remember",
                json!({"text": "I moved to Oslo last year.", "at": time.min("2026-03-10T00:00:00Z"), "ttl": u32::MAX}),
            );
            world.state(json!({"attribute": "era", "value": time, "valid_from": time}));
            world.call(
                "recall",
                json!({"query": "Where did I live last year?", "as_of": time, "known_at": time}),
            );
        }
        assert_sound(world);
    });
}
