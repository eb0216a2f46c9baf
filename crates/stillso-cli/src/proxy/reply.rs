//! What did the assistant say, in a reply or in a stream of pieces?
//!
//! Only the first choice is recorded, and only if it came to an end.

mod anthropic;
mod chat;

use std::io::{BufRead, BufReader, Read};

use serde_json::{Value, json};
use stillso::{Error, ErrorCode, Result};

use super::api::Api;

pub(super) fn broken(how: &str) -> Error {
    Error::new(
        ErrorCode::ProviderFailed,
        format!("the provider's reply {how}"),
        "Try again, and check the provider.",
    )
}

/// The event with which a stream tells its client of a failure.
pub(super) fn failure(api: Api, error: &Error) -> String {
    match api {
        Api::Chat => format!("\n\ndata: {}\n\n", json!({"error": error})),
        _ => format!(
            "\n\nevent: error\ndata: {}\n\n",
            json!({"type": "error", "error": error, "code": error.code, "message": error.message})
        ),
    }
}

/// The messages of a reply that was not streamed.
pub(super) fn whole(api: Api, reply: &Value) -> Option<Vec<Value>> {
    match api {
        Api::Anthropic => Some(vec![
            json!({"role": "assistant", "content": reply["content"].as_array()?}),
        ]),
        Api::Responses => {
            let mut items = reply["output"].as_array()?.clone();
            items.retain(Value::is_object);
            // By this, a request that goes on from the response finds its session.
            items
                .last_mut()
                .into_iter()
                .for_each(|last| last["metadata"] = json!({"response": reply["id"]}));
            Some(items)
        }
        Api::Chat => {
            let mut message = reply.pointer("/choices/0/message")?.as_object()?.clone();
            message.retain(|name, value| {
                name == "content" || !(value.is_null() || *value == json!([]))
            });
            message.insert("role".into(), "assistant".into());
            // The provider keeps the sound under its id.
            message
                .get_mut("audio")
                .and_then(Value::as_object_mut)
                .map(|audio| audio.shift_remove("data"));
            Some(vec![message.into()])
        }
    }
}

/// A stream that has been read up to its last event.
pub(super) struct Streamed {
    pub messages: Vec<Value>,
    /// That event, which has not been passed on.
    pub last: Vec<u8>,
}

/// Reads server-sent events. `each` gets every one but the last, with the text that it adds to a chat, and says whether to
/// go on. The result is `None` if it said not to.
pub(super) fn streamed(
    api: Api,
    stream: impl Read,
    mut each: impl FnMut(&[u8], &str) -> bool,
) -> Result<Option<Streamed>> {
    let (mut stream, mut pieces, mut blocks, mut items) = (
        BufReader::new(stream),
        chat::Pieces::default(),
        anthropic::Blocks::default(),
        Vec::new(),
    );
    while let Some((event, data)) = next_event(&mut stream)? {
        let chunk: Value = serde_json::from_slice(&data).unwrap_or_default();
        let reply = match (api, chunk["type"].as_str().unwrap_or_default()) {
            (Api::Chat, _) if data == b"[DONE]" => {
                json!({"choices": [{"message": pieces.message()}]})
            }
            (Api::Anthropic, "message_stop") => json!({"content": blocks.content()}),
            (Api::Responses, "response.completed" | "response.incomplete") if items.is_empty() => {
                chunk["response"].clone()
            }
            (Api::Responses, "response.completed" | "response.incomplete") => {
                json!({"id": chunk["response"]["id"], "output": items})
            }
            (_, kind) => {
                blocks.add(&chunk);
                items.extend((kind == "response.output_item.done").then(|| chunk["item"].clone()));
                if !each(&event, pieces.add(&chunk)) {
                    return Ok(None);
                }
                if !chunk["error"].is_null() || ["error", "response.failed"].contains(&kind) {
                    return Err(broken("ended in an error"));
                }
                continue;
            }
        };
        return Ok(Some(Streamed {
            messages: whole(api, &reply).unwrap_or_default(),
            last: event,
        }));
    }
    let last = b"data: [DONE]\n\n".into();
    if pieces.finished {
        Ok(Some(Streamed {
            messages: vec![pieces.message()],
            last,
        }))
    } else {
        Err(broken("broke off"))
    }
}

/// An event's bytes, and its data. One ends with its data, since some servers put no empty line after it.
fn next_event(stream: &mut impl BufRead) -> Result<Option<(Vec<u8>, Vec<u8>)>> {
    let mut event = Vec::new();
    loop {
        let start = event.len();
        if stream
            .read_until(b'\n', &mut event)
            .map_err(|_| broken("broke off"))?
            == 0
        {
            return Ok(None);
        }
        let line = event[start..].trim_ascii();
        if line.is_empty() {
            event.truncate(start);
        } else if line.starts_with(b"data:") || line.starts_with(b":") && start == 0 {
            let data = line
                .strip_prefix(b"data:")
                .unwrap_or_default()
                .trim_ascii()
                .to_vec();
            return Ok(Some(([event.trim_ascii_end(), b"\n\n"].concat(), data)));
        }
    }
}
