//! How is one of Anthropic's messages put together from its events?

use std::collections::BTreeMap;

use serde_json::{Value, json};

/// Each block by its index, with the JSON of its input as far as that has come.
#[derive(Default)]
pub(super) struct Blocks(BTreeMap<u64, (Value, String)>);

impl Blocks {
    pub fn add(&mut self, event: &Value) {
        let (Some(index), delta) = (event["index"].as_u64(), &event["delta"]) else {
            return;
        };
        if event["type"] == "content_block_start" {
            self.0
                .insert(index, (event["content_block"].clone(), String::new()));
        }
        let Some((Value::Object(block), input)) = self.0.get_mut(&index) else {
            return;
        };
        input.push_str(delta["partial_json"].as_str().unwrap_or_default());
        for name in ["text", "thinking", "signature", "content"] {
            if let Some(more) = delta[name].as_str() {
                match block.get_mut(name) {
                    Some(Value::String(text)) => text.push_str(more),
                    _ => drop(block.insert(name.into(), more.into())),
                }
            }
        }
        if let Some(citation) = delta.get("citation") {
            match block.get_mut("citations") {
                Some(Value::Array(citations)) => citations.push(citation.clone()),
                _ => drop(block.insert("citations".into(), json!([citation]))),
            }
        }
    }

    pub fn content(self) -> Value {
        let whole = |(mut block, input): (Value, String)| {
            if let (Some(fields), Ok(input)) = (block.as_object_mut(), serde_json::from_str(&input))
            {
                fields.insert("input".into(), input);
            }
            block
        };
        self.0.into_values().map(whole).collect()
    }
}
