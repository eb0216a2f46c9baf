//! Models that do as they are told, and short ways to ask what a world holds.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use stillso::providers::{Completion, Embedder, Llm, Prompt};
use stillso::{Caller, Error, ErrorCode, Extractor, Options, Role};

use crate::support::{World, column, on_every_store_with};

/// Counts words into buckets. It is quick, and has as many dimensions as the built-in model.
pub struct Hashing;

impl Embedder for Hashing {
    fn id(&self) -> &str {
        "hashing"
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Error> {
        let embed = |text: &&str| {
            let mut vector = vec![0.0; 384];
            for word in text
                .to_lowercase()
                .split(|c: char| !c.is_alphanumeric())
                .filter(|word| !word.is_empty())
            {
                vector[word
                    .bytes()
                    .fold(7, |hash, byte| (hash * 31 + usize::from(byte)) % 384)] += 1.0;
            }
            vector
        };
        Ok(texts.iter().map(embed).collect())
    }
}

pub fn hashing(options: &mut Options) {
    options.embedder = Some(Arc::new(Hashing));
}

/// Runs a story whose outcome does not rest on what words mean.
pub fn quickly(story: impl Fn(&World)) {
    on_every_store_with(hashing, story);
}

type Reply = Box<dyn FnOnce() -> Result<Completion, Error> + Send>;

/// Gives the replies that were queued for it, and fails once there are none.
#[derive(Default)]
pub struct Script {
    replies: Mutex<VecDeque<Reply>>,
    prompts: Mutex<Vec<String>>,
}

impl Script {
    pub fn then(&self, reply: impl FnOnce() -> Result<Completion, Error> + Send + 'static) {
        self.replies.lock().unwrap().push_back(Box::new(reply));
    }

    pub fn says(&self, text: impl ToString) {
        let text = text.to_string();
        self.then(move || Ok(Completion::new(text, false)));
    }

    pub fn claims(&self, claims: Value) {
        self.says(json!({"claims": claims}));
    }

    pub fn prompts(&self) -> Vec<String> {
        self.prompts.lock().unwrap().clone()
    }
}

impl Llm for Script {
    fn complete(&self, prompt: &Prompt) -> Result<Completion, Error> {
        self.prompts.lock().unwrap().push(prompt.user.clone());
        let reply = self.replies.lock().unwrap().pop_front();
        reply.map_or_else(
            || {
                Err(Error::new(
                    ErrorCode::ProviderFailed,
                    "the model is down",
                    "Wait.",
                ))
            },
            |reply| reply(),
        )
    }

    fn context_size(&self) -> usize {
        32_000
    }
}

/// Runs a story on every store, each time with a new script for its LLM.
pub fn scripted(extractor: Extractor, story: impl Fn(&World, &Script)) {
    let current = Mutex::new(Arc::new(Script::default()));
    let configure = |options: &mut Options| {
        let script = Arc::new(Script::default());
        (options.llm, options.extractor) = (Some(script.clone() as _), extractor);
        *current.lock().unwrap() = script;
    };
    on_every_store_with(configure, |world| {
        story(world, &current.lock().unwrap().clone())
    });
}

/// A caller whose key is for the default tenant and user.
pub fn keyed(actor: &str, role: Role) -> Caller {
    let mut caller = Caller::owner(actor);
    (caller.role, caller.tenant, caller.user) =
        (role, Some("default".into()), Some("default".into()));
    caller
}

/// A model that writes through a tool.
pub fn agent() -> Caller {
    let mut caller = keyed("assistant", Role::Writer);
    caller.is_model = true;
    caller
}

pub const NONE: [&str; 0] = [];

impl World {
    /// One field of each result of a call.
    #[track_caller]
    pub fn list(&self, op: &str, request: Value, field: &str) -> Vec<String> {
        column(&self.call(op, request)["results"], field)
    }

    /// The actions of a write.
    #[track_caller]
    pub fn act(&self, op: &str, request: Value) -> Vec<String> {
        column(&self.call(op, request)["changes"], "action")
    }

    /// Remembers one structured fact, and gives its change.
    #[track_caller]
    pub fn state(&self, fact: Value) -> Value {
        self.call("remember", json!({"facts": [fact]}))["changes"][0].clone()
    }

    /// The texts that a question recalls.
    #[track_caller]
    pub fn recalls(&self, query: &str) -> Vec<String> {
        self.list("recall", json!({"query": query}), "text")
    }

    #[track_caller]
    pub fn true_at(&self, time: &str) -> Vec<String> {
        self.list("facts", json!({"as_of": time}), "value")
    }

    /// Every fact there has been, as "value status".
    #[track_caller]
    pub fn past(&self) -> Vec<String> {
        let facts = &self.call("history", json!({"limit": 1000}))["results"];
        column(facts, "value")
            .iter()
            .zip(column(facts, "status"))
            .map(|(value, is)| format!("{value} {is}"))
            .collect()
    }

    /// Appends turns, each a role and a text.
    #[track_caller]
    pub fn chat(&self, session: &str, turns: &[(&str, &str)]) -> Value {
        let messages: Value = turns
            .iter()
            .map(|(role, text)| json!({"role": role, "content": text}))
            .collect();
        self.call("append", json!({"session": session, "messages": messages}))
    }

    #[track_caller]
    pub fn policy(&self, policy: Value) {
        self.call("set_policy", json!({"policy": policy}));
    }
}

/// The id of a change's fact.
pub fn id(change: &Value) -> Value {
    change["fact"]["id"].clone()
}
