use super::*;
use crate::providers::{AnthropicChat, Llm, OpenAiChat};

fn both(server: &Server) -> [Box<dyn Llm>; 2] {
    [
        Box::new(OpenAiChat::new(server.endpoint())),
        Box::new(AnthropicChat::new(server.endpoint())),
    ]
}

#[test]
fn requests_follow_each_protocol() {
    let server = Server::always(200, hello());
    let models = both(&server);
    assert!(server.requests().is_empty());
    models
        .iter()
        .for_each(|llm| assert_eq!(llm.complete(&prompt()).unwrap().text, "hello"));
    let [openai, anthropic] = &server.requests()[..] else {
        panic!("one request each")
    };

    assert_eq!(openai.path, "/v1/chat/completions");
    assert!(
        openai
            .headers
            .contains(&format!("authorization: Bearer {KEY}"))
    );
    let format = json!({"name": "reply", "strict": true, "schema": prompt().schema});
    assert_eq!(
        openai.body["response_format"],
        json!({"type": "json_schema", "json_schema": format})
    );
    assert_eq!(
        openai.body["messages"][1],
        json!({"role": "user", "content": "my private words"})
    );

    assert_eq!(anthropic.path, "/v1/messages");
    assert!(
        anthropic.headers.contains(&format!("x-api-key: {KEY}"))
            && anthropic.headers.contains("2023-06-01")
    );
    assert_eq!(
        anthropic.body["output_config"]["format"],
        json!({"type": "json_schema", "schema": prompt().schema})
    );
    assert_eq!(
        (
            &anthropic.body["system"][0]["text"],
            &anthropic.body["max_tokens"]
        ),
        (&json!("Be brief."), &json!(5000))
    );
}

#[test]
fn rejected_parameters_are_changed_once_and_remembered() {
    let server = Server::start(|request, _| match &request.body {
        body if body.get("max_tokens").is_some() => reply(
            400,
            "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
        ),
        body if body.get("temperature").is_some() => reply(400, "Unsupported value: 'temperature'"),
        body if body["max_completion_tokens"] != 4096 => reply(400, "max_tokens is too large"),
        body if body.get("response_format").is_some() => reply(422, "no"),
        _ => reply(200, hello()),
    });
    let llm = OpenAiChat::new(server.endpoint());
    for requests in [5, 6] {
        llm.complete(&prompt()).unwrap();
        assert_eq!(server.requests().len(), requests);
    }
    assert!(
        server.requests()[5].body["messages"][0]["content"]
            .as_str()
            .unwrap()
            .contains("additionalProperties")
    );
}

#[test]
fn a_fallback_that_did_not_help_is_forgotten() {
    let server = Server::start(|_, number| {
        if number < 2 {
            reply(400, "no")
        } else {
            reply(200, hello())
        }
    });
    let llm = AnthropicChat::new(server.endpoint());
    assert!(llm.complete(&prompt()).is_err() && llm.complete(&prompt()).is_ok());
    let with_schema: Vec<_> = server
        .requests()
        .iter()
        .map(|sent| sent.body.get("output_config").is_some())
        .collect();
    assert_eq!(with_schema, [true, false, true]);
}

#[test]
fn a_reply_without_an_answer_is_an_error() {
    let thinking = json!([{"type": "thinking", "thinking": "private"}]);
    for (choice, content, stop, expected) in [
        (
            json!({"message": {"content": null, "refusal": "private"}}),
            json!([]),
            "refusal",
            "refused",
        ),
        (
            json!({"finish_reason": "content_filter"}),
            hello()["content"].take(),
            "refusal",
            "refused",
        ),
        (
            json!({"message": {"content": "", "reasoning_content": "private"}}),
            thinking,
            "end_turn",
            "reasoning",
        ),
        (
            json!({"message": {"content": " \n"}}),
            json!([]),
            "end_turn",
            "empty",
        ),
        (json!(7), json!(7), "end_turn", "not in the form"),
    ] {
        for llm in both(&Server::always(
            200,
            json!({"choices": [choice], "content": content, "stop_reason": stop}),
        )) {
            let error = llm.complete(&prompt()).unwrap_err();
            assert!(
                error.message.contains(expected) && !format!("{error:?}").contains("private"),
                "{error}"
            );
        }
    }
}

#[test]
fn a_reply_cut_inside_an_emoji_is_kept_and_marked() {
    let body = r#"{"choices": [{"finish_reason": "length", "message": {"content": "\\ud83d \ud83d\ude00 \ud83d"}}],
        "stop_reason": "max_tokens", "content": [{"type": "text", "text": "\\ud83d \ud83d\ude00 \ud83d"}]}"#;
    for llm in both(&Server::always(200, body)) {
        let completion = llm.complete(&prompt()).unwrap();
        assert_eq!(
            (completion.text.as_str(), completion.truncated),
            ("\\ud83d 😀 \u{fffd}", true)
        );
    }
}

#[test]
fn each_servers_context_size_is_found_once() {
    for (path, body, size) in [
        (
            "/props",
            json!({"default_generation_settings": {"n_ctx": 3000}}),
            3000,
        ),
        (
            "/api/ps",
            json!({"models": [{"name": "tiny:latest", "context_length": 5000}]}),
            5000,
        ),
        (
            "/v1/models",
            json!({"data": [{"id": "big", "max_model_len": 1}, {"id": "tiny", "max_model_len": 7000}]}),
            7000,
        ),
        ("/nothing", json!({}), 8192),
    ] {
        let server = Server::start(move |sent, _| {
            if sent.path == path {
                reply(200, &body)
            } else {
                reply(404, "")
            }
        });
        for llm in both(&server) {
            assert_eq!(llm.context_size(), size);
            let asked = server.requests().len();
            assert_eq!((llm.context_size(), server.requests().len()), (size, asked));
        }
    }
}

#[test]
fn a_model_that_is_not_loaded_yet_is_asked_about_again() {
    let server = Server::start(|request, number| match (request.path.as_str(), number) {
        ("/api/ps", 1) => reply(200, json!({"models": []})),
        ("/api/ps", _) => reply(
            200,
            json!({"models": [{"name": "tiny", "context_length": 32_768}]}),
        ),
        _ => reply(404, ""),
    });
    let llm = OpenAiChat::new(server.endpoint());
    assert_eq!([llm.context_size(), llm.context_size()], [4096, 32_768]);
}

#[test]
fn a_silently_cut_prompt_is_an_error_and_corrects_the_size() {
    for (ollama, words, read, corrected) in [
        (true, 2000, 4096, Some(4096)),
        (true, 2000, 2050, Some(4096)),
        (false, 9000, 3000, Some(3000)),
        (true, 2000, 3900, None),
        (false, 2000, 4096, None),
        (false, 9000, 1, None),
    ] {
        let mut answer = hello();
        answer["usage"] =
            json!({"prompt_tokens": read, "input_tokens": 1, "cache_read_input_tokens": read - 1});
        let server = Server::start(move |request, _| match request.path.as_str() {
            "/api/ps" if ollama => reply(
                200,
                json!({"models": [{"name": "tiny", "context_length": 4096}]}),
            ),
            _ => reply(200, &answer),
        });
        let endpoint = Endpoint {
            context_size: Some(32_000),
            ..server.endpoint()
        };
        for llm in [
            &OpenAiChat::new(endpoint.clone()) as &dyn Llm,
            &AnthropicChat::new(endpoint),
        ] {
            let outcome = llm.complete(&Prompt {
                user: "hedgehogs ".repeat(words),
                ..prompt()
            });
            assert_eq!(
                outcome.is_err_and(|error| error.message.contains("dropped the rest")),
                corrected.is_some()
            );
            assert_eq!(llm.context_size(), corrected.unwrap_or(32_000));
        }
    }
}
