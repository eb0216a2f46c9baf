//! A tenant that holds every kind of item, for the stories that are about the store as a whole.

use serde_json::{Value, json};

use crate::support::{World, column};

/// Names and words that [`furnish`] stores, none of which may be seen in a database.
pub const PRIVATE: [&str; 14] = [
    "northwind",
    "marguerite",
    "Reykjavik",
    "Valparaiso",
    "penicillin",
    "allergy",
    "harbour-chat",
    "lighthouse",
    "scratchpad",
    "handbook",
    "quarantine",
    "courteous",
    "night-nurse",
    "dispatch the parcel",
];

/// `request`, for the furnished user.
pub fn hers(mut request: Value) -> Value {
    (request["tenant"], request["user"]) = ("northwind".into(), "marguerite".into());
    request
}

pub fn ours(mut request: Value) -> Value {
    request["tenant"] = "northwind".into();
    request
}

/// Gives the token of an access key that it made.
pub fn furnish(world: &World) -> String {
    let key = world.call(
        "create_access_key",
        hers(json!({"role": "reader", "actor": "night-nurse"})),
    );
    world.call(
        "set_policy",
        ours(json!({"policy": {"attributes": [{"name": "allergy", "gated": true}]}})),
    );
    world.call("set_instructions", ours(json!({"text": "Be courteous."})));
    world.call(
        "put",
        ours(json!({"shared": true, "key": "refund limit", "value": 50})),
    );

    let fact =
        |attribute, value| hers(json!({"facts": [{"attribute": attribute, "value": value}]}));
    world.call("remember", fact("lives in", "Reykjavik"));
    let home =
        world.call("remember", fact("lives in", "Valparaiso"))["changes"][0]["fact"]["id"].clone();
    world.call("remember", fact("allergy", "penicillin"));
    let doomed =
        world.call("remember", fact("drives", "a tractor"))["changes"][0]["fact"]["id"].clone();
    world.call("erase", hers(json!({"id": doomed})));
    world.call(
        "put",
        hers(json!({"key": "odd", "value": {"10": 1.0, "2": u64::MAX}})),
    );
    world.call(
        "remember",
        hers(json!({"text": "What a view.", "key": "line 1", "idempotency_key": "once"})),
    );
    world.call(
        "decide",
        hers(json!({"action": "dispatch the parcel", "facts": [home]})),
    );
    world.call("settings", hers(json!({"time_zone": "UTC"})));
    world.call(
        "note",
        hers(json!({"text": "The lighthouse key is under the mat."})),
    );
    world
        .call("ingest", hers(json!({"name": "handbook", "text": "# Pets\n\nNew animals spend a week in quarantine."})));
    converse(world, hers(json!({"session": "harbour-chat"})));
    world.call(
        "create_artifact",
        hers(json!({"session": "harbour-chat", "name": "scratchpad", "text": "a\nb"})),
    );
    world.call(
        "context",
        hers(json!({"session": "harbour-chat", "budget": 700})),
    );

    world.call(
        "put",
        ours(json!({"user": "departed", "key": "k", "value": 1})),
    );
    world.call("erase", ours(json!({"user": "departed", "all": true})));
    key["key"].as_str().unwrap().into()
}

/// Appends more turns than a small prompt holds.
fn converse(world: &World, mut request: Value) {
    let turn = |n: usize| {
        let text = format!(
            "Which ferry leaves pier {n} before the fog comes in over the breakwater and the old town?"
        );
        json!({"role": if n.is_multiple_of(2) { "user" } else { "assistant" }, "content": text})
    };
    request["messages"] = (0..48).map(turn).collect();
    world.call("append", request);
}

/// The pages of the tenant's export.
pub fn export(world: &World, limit: usize) -> Vec<Value> {
    let first = world.call("export", ours(json!({"limit": limit})));
    let next = |page: &Value| {
        Some(world.call(
            "export",
            ours(json!({"limit": limit, "cursor": page.get("cursor")?})),
        ))
    };
    std::iter::successors(Some(first), next).collect()
}

/// What a caller sees of the furnished user.
pub fn seen(world: &World) -> Value {
    let session = hers(json!({"session": "harbour-chat"}));
    let recalled = world.call(
        "recall",
        hers(json!({"query": "Where is the lighthouse key?", "limit": 1})),
    );
    json!([
        world.call("history", hers(json!({})))["results"],
        world.call("messages", session)["results"],
        world.call("decisions", hers(json!({})))["results"],
        world.call("get", hers(json!({"key": "odd"})))["value"],
        column(&recalled["results"], "text"),
        world.call("policy", ours(json!({}))),
    ])
}

#[track_caller]
pub fn assert_sound(world: &World) {
    let verified = world.call("verify", json!({}));
    assert_eq!(
        (&verified["ok"], &verified["problems"]),
        (&json!(true), &json!([]))
    );
}
