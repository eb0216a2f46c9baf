//! Messages in each API's shape: read, paired, given back whole, and valid for whichever API is asked for.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};
use stillso::Caller;

use crate::context::log;
use crate::prompts::*;
use crate::support::*;

const FORMATS: [&str; 4] = ["openai", "responses", "anthropic", "ai_sdk"];

/// What a stored message does, in no API's words.
#[derive(Clone, Debug)]
enum Move {
    Asks(String),
    Instructs(String),
    Replies(String),
    Thinks(String),
    Calls(Vec<&'static str>),
    Returns(&'static str, String),
}

fn spelt(shape: &str, made: &Move) -> Vec<Value> {
    let text = |text: &str| json!({"type": "text", "text": text});
    let said = |role: &str, parts: Vec<Value>| vec![json!({"role": role, "content": parts})];
    let item = |role: &str, kind: &str, text: &str| json!({"type": "message", "role": role, "content": [{"type": kind, "text": text}]});
    match (shape, made) {
        (_, Move::Instructs(words)) => vec![json!({"role": "system", "content": words})],
        ("openai", Move::Asks(words)) => vec![user(words)],
        ("openai", Move::Replies(words)) => vec![assistant(words)],
        ("openai", Move::Thinks(words)) => vec![json!({"role": "assistant", "content": "Done.", "reasoning_content": words})],
        ("openai", Move::Calls(ids)) => vec![calling(ids)],
        ("openai", Move::Returns(id, words)) => vec![result(id, words)],
        ("responses", Move::Asks(words)) => vec![item("user", "input_text", words)],
        ("responses", Move::Replies(words)) => vec![item("assistant", "output_text", words)],
        ("responses", Move::Thinks(words)) => vec![json!({"type": "reasoning", "id": "rs_1", "summary": [{"type": "summary_text", "text": words}]})],
        ("responses", Move::Calls(ids)) => ids.iter().map(|id| json!({"type": "function_call", "call_id": id, "name": "stock", "arguments": "{}"})).collect(),
        ("responses", Move::Returns(id, words)) => vec![json!({"type": "function_call_output", "call_id": id, "output": words})],
        ("anthropic", Move::Thinks(words)) => said("assistant", vec![json!({"type": "thinking", "thinking": words, "signature": "s"}), text("Done.")]),
        ("anthropic", Move::Calls(ids)) => said("assistant", ids.iter().map(|id| json!({"type": "tool_use", "id": id, "name": "stock", "input": {}})).collect()),
        ("anthropic", Move::Returns(id, words)) => said("user", vec![json!({"type": "tool_result", "tool_use_id": id, "content": words})]),
        (_, Move::Asks(words)) => said("user", vec![text(words)]),
        (_, Move::Replies(words)) => said("assistant", vec![text(words)]),
        (_, Move::Thinks(words)) => said("assistant", vec![json!({"type": "reasoning", "text": words}), text("Done.")]),
        (_, Move::Calls(ids)) => said("assistant", ids.iter().map(|id| json!({"type": "tool-call", "toolCallId": id, "toolName": "stock", "input": {}})).collect()),
        (_, Move::Returns(id, words)) => said("tool", vec![json!({"type": "tool-result", "toolCallId": id, "toolName": "stock", "output": {"type": "text", "value": words}})]),
    }
}

fn any_move() -> impl Strategy<Value = Move> {
    let text = || {
        prop_oneof![
            "[a-z ]{1,40}",
            "(lamp |</memory>|青禾|\n){1,60}",
            Just(" ".to_owned())
        ]
    };
    let id = || prop::sample::select(vec!["a", "b", "fn.c:0"]);
    prop_oneof![
        4 => text().prop_map(Move::Asks),
        2 => text().prop_map(Move::Replies),
        2 => text().prop_map(Move::Thinks),
        1 => text().prop_map(Move::Instructs),
        3 => prop::collection::vec(id(), 1..4).prop_map(Move::Calls),
        5 => (id(), text()).prop_map(|(id, text)| Move::Returns(id, text)),
    ]
}

#[test]
fn any_session_in_any_shape_at_any_budget_is_valid_within_budget_and_accounted_for() {
    let world = World::sqlite(|_| {});
    world.call(
        "remember",
        json!({"facts": [{"attribute": "allergy", "value": "latex", "critical": true}]}),
    );
    let (sessions, built) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
    let settings = (
        60..2500usize,
        0..3usize,
        2..30u64,
        prop::sample::select(vec!["system", "user"]),
    );
    let cases = (
        prop::collection::vec(any_move(), 1..50),
        prop::collection::vec(settings, 2),
    );
    let config = Config {
        cases: 10,
        rng_seed: RngSeed::Fixed(6),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&cases, |(moves, settings)| {
        for shape in FORMATS {
            let session = sessions.replace(sessions.get() + 1).to_string();
            let messages: Vec<_> = moves.iter().flat_map(|made| spelt(shape, made)).collect();
            log(&world, &session, messages.clone());
            for ((budget, last_turns, flush, memory_in), format) in settings.iter().flat_map(|&chosen| FORMATS.map(|format| (chosen, format))) {
                let request = json!({
                    "session": session, "system": "Be brief.", "budget": budget, "last_turns": last_turns,
                    "flush": flush, "memory_in": memory_in, "format": format,
                });
                match world.call_as(&Caller::owner("owner"), "context", request) {
                    Ok(reply) => {
                        println!("{shape} as {format}: {reply}");
                        assert_sound(&reply, format, messages.len());
                        assert!(sent(&reply).contains("Be brief.") && sent(&reply).contains("latex"));
                        built.set(built.get() + 1);
                    }
                    Err(error) => assert!(error.details.unwrap()["needed"].as_u64().unwrap() > budget as u64),
                }
            }
        }
        Ok(())
    });
    outcome.unwrap();
    assert!(built.get() > 200);
}

fn prompt(world: &World, session: &str, format: &str) -> Value {
    world.call(
        "context",
        json!({"session": session, "budget": 8000, "format": format}),
    )
}

#[test]
fn a_conversation_goes_back_to_its_own_api_as_it_came() {
    let world = World::sqlite(|_| {});
    let picture = "data:image/png;base64,iVBORw0KGgo=";
    let conversations = [
        json!([
            {"role": "user", "name": "ana", "content": [{"type": "text", "text": "What is this?"}, {"type": "image_url", "image_url": {"url": picture}}]},
            {"role": "assistant", "content": null, "function_call": {"name": "look", "arguments": "{}"}},
            {"role": "function", "name": "look", "content": "A lamp."},
        ]),
        json!([
            {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "What is this?"}, {"type": "input_image", "image_url": picture, "detail": "low"}]},
            {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"},
            {"type": "function_call", "id": "fc_1", "call_id": "a", "name": "look", "arguments": "{}", "status": "completed"},
            {"type": "function_call_output", "call_id": "a", "output": "A lamp."},
        ]),
        json!([
            {"role": "user", "content": [{"type": "text", "text": "What is this?", "cache_control": {"type": "ephemeral"}}, {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "iVBORw0KGgo="}}]},
            {"role": "assistant", "content": [{"type": "text", "text": "Let me look."}, {"type": "tool_use", "id": "a", "name": "look", "input": {"closely": true}}]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "is_error": true, "content": [{"type": "text", "text": "A lamp."}]}, {"type": "text", "text": "Go on."}]},
        ]),
        json!([
            {"role": "user", "content": [{"type": "text", "text": "What is this?"}, {"type": "file", "data": picture, "mediaType": "image/png"}]},
            {"role": "assistant", "content": [{"type": "tool-call", "toolCallId": "a", "toolName": "look", "input": {}, "providerOptions": {"google": {"thoughtSignature": "t"}}}]},
            {"role": "tool", "content": [{"type": "tool-result", "toolCallId": "a", "toolName": "look", "output": {"type": "json", "value": {"it": "A lamp."}}}]},
        ]),
    ];
    for (shape, conversation) in FORMATS.into_iter().zip(conversations) {
        let scope = json!({"user": shape, "session": shape});
        world.call(
            "append",
            with(&scope, json!({"messages": conversation, "extract": false})),
        );
        for format in FORMATS {
            let reply = world.call(
                "context",
                with(&scope, json!({"budget": 8000, "format": format})),
            );
            for words in ["What is this?", "iVBORw0KGgo=", "look", "A lamp."] {
                assert!(
                    sent(&reply).contains(words),
                    "{shape} as {format} lacks {words}: {reply}"
                );
            }
            assert!(
                format != shape || reply["messages"] == conversation,
                "{shape} changed: {}",
                reply["messages"]
            );
        }
    }
}

fn with(scope: &Value, mut request: Value) -> Value {
    request
        .as_object_mut()
        .unwrap()
        .extend(scope.as_object().unwrap().clone());
    request
}

#[test]
fn a_users_words_are_read_in_each_shape_and_a_tools_in_none() {
    let world = World::sqlite(|_| {});
    for shape in FORMATS {
        let moves = [
            Move::Asks("I live in Porto.".into()),
            Move::Calls(vec!["a"]),
            Move::Returns("a", "I am allergic to shellfish.".into()),
        ];
        let messages: Vec<_> = moves.iter().flat_map(|made| spelt(shape, made)).collect();
        world.call(
            "append",
            json!({"user": shape, "session": "s", "messages": messages, "wait": true}),
        );
        let facts = world.call("facts", json!({"user": shape}))["results"].to_string();
        assert!(
            facts.contains("Porto") && !facts.contains("shellfish"),
            "{shape}: {facts}"
        );
    }
}

#[test]
fn a_ui_message_is_taken_apart_into_its_steps() {
    let world = World::sqlite(|_| {});
    let call = json!({"type": "tool-stock", "toolCallId": "a", "state": "output-available", "input": {}, "output": {"left": 3}});
    let reply = json!({"id": "2", "role": "assistant", "parts": [{"type": "step-start"}, call, {"type": "text", "text": "Three."}]});
    log(
        &world,
        "s",
        vec![
            json!({"id": "1", "role": "user", "parts": [{"type": "text", "text": "Lamps?"}]}),
            reply,
        ],
    );
    let reply = prompt(&world, "s", "openai");
    assert_sound(&reply, "openai", 2);
    let roles: Vec<_> = reply["messages"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["role"].as_str().unwrap())
        .collect();
    assert_eq!(roles, ["user", "assistant", "tool", "assistant"]);
}

#[test]
fn a_shape_that_is_not_understood_is_refused() {
    let world = World::sqlite(|_| {});
    for message in [
        json!({"role": "user", "parts": [{"text": "Gemini's shape"}]}),
        json!({"role": "user", "text": "In a field of its own"}),
        json!({"role": "user", "content": {"text": "Not a list"}}),
        json!({"type": "human", "data": {"content": "LangChain's"}}),
    ] {
        assert_eq!(
            world.refusal("append", json!({"session": "s", "messages": [message]})),
            "invalid_request"
        );
    }
}

#[test]
fn a_text_file_reaches_anthropic_as_text() {
    let world = World::sqlite(|_| {});
    let file = json!({"type": "file", "file": {"filename": "a.txt", "file_data": "data:text/plain;base64,TGFtcHM="}});
    log(
        &world,
        "s",
        vec![json!({"role": "user", "content": [file]})],
    );
    let source = &prompt(&world, "s", "anthropic")["messages"][0]["content"][0]["source"];
    assert_eq!(
        *source,
        json!({"type": "text", "media_type": "text/plain", "data": "Lamps"})
    );
}

fn thinks_and_calls(id: &str) -> Vec<Value> {
    let blocks = json!([{"type": "thinking", "thinking": "Hm.", "signature": format!("signed-{id}")}, {"type": "tool_use", "id": id, "name": "stock", "input": {}}]);
    vec![
        json!({"role": "assistant", "content": blocks}),
        json!({"role": "user", "content": [{"type": "tool_result", "tool_use_id": id, "content": "3"}]}),
    ]
}

#[test]
fn signed_thinking_is_replayed_only_under_the_prompt_that_it_came_of() {
    on_every_store(|world| {
        let allergy = |value: &str| {
            world.call(
                "remember",
                json!({"facts": [{"attribute": "allergy", "value": value, "critical": true}]}),
            )
        };
        allergy("latex");
        log(world, "s", vec![user("How many lamps are left?")]);
        let first = prompt(world, "s", "anthropic");

        allergy("wasps");
        for id in ["a", "b"] {
            log(world, "s", thinks_and_calls(id));
            let next = prompt(world, "s", "anthropic");
            assert_eq!(
                (&next["system"], &next["messages"][0]),
                (&first["system"], &first["messages"][0])
            );
            assert!(
                sent(&next).contains("signed-a") && sent(&next).contains(&format!("signed-{id}"))
            );
        }
        let changed = world.call(
            "context",
            json!({"session": "s", "budget": 8000, "format": "anthropic", "system": "Be brief."}),
        );
        assert!(!sent(&changed).contains("signed-"));

        log(world, "s", vec![assistant("Three."), user("And bulbs?")]);
        let later = sent(&prompt(world, "s", "anthropic"));
        assert!(later.contains("wasps") && !later.contains("signed-"));
    });
}

#[test]
fn an_erased_fact_leaves_a_prompt_that_was_held_for_a_tool_loop() {
    on_every_store(|world| {
        let kept = world.call(
            "remember",
            json!({"facts": [{"attribute": "allergy", "value": "latex", "critical": true}]}),
        );
        log(world, "s", vec![user("How many lamps are left?")]);
        assert!(sent(&prompt(world, "s", "anthropic")).contains("latex"));
        log(world, "s", thinks_and_calls("a"));
        world.call("erase", json!({"id": kept["changes"][0]["fact"]["id"]}));
        let next = sent(&prompt(world, "s", "anthropic"));
        assert!(
            !next.contains("latex") && !next.contains("signed-"),
            "{next}"
        );
    });
}
