//! What is sent on for a client's request, and what is recorded of it?
//!
//! Its messages are placed in a session, and that session's context is sent in their stead. Only those that the session
//! does not hold are recorded, with the reply. Its system messages are never stored, and go on as they came.

use serde_json::{Map, Value, json};
use stillso::ops::{Append, BuiltContext, Context, Operation};
use stillso::{Error, Result, Used, limits, message_identity};

use super::align::{storable, text_of};
use super::api::{Api, is_system};
use super::placing::{Memory, Placement, after_response, place};
use super::upstream::Provider;
use crate::app::{reply_of, scoped};

/// Which session a request belongs to.
pub(super) enum Belonging {
    /// The one whose messages match.
    Matching,
    /// This one, which may hold some of its messages already.
    Named(String),
    /// This one, to which all of its messages are new.
    Continuing(String),
}

pub(super) struct Turn {
    pub session: String,
    /// The request for the provider.
    pub body: Value,
    pub notices: Vec<String>,
    place: Placement,
    used: Vec<Used>,
}

impl Turn {
    pub fn prepare(
        memory: Memory,
        (api, provider): (Api, &Provider),
        mut body: Value,
        belonging: Belonging,
    ) -> Result<Self> {
        let all = api.messages(&body)?;
        let sent: Vec<_> = all
            .iter()
            .filter(|message| !is_system(message))
            .cloned()
            .collect();
        if !(1..limits::BATCH).contains(&sent.len()) {
            let hint = format!(
                "Beside the system prompt, send at least one message and fewer than {}.",
                limits::BATCH
            );
            return Err(Error::invalid(
                "the request has too few or too many messages",
                hint,
            ));
        }
        // With either of these, the provider holds the history, and the client sends only what is new.
        let conversation = body["conversation"]
            .as_str()
            .or(body["conversation"]["id"].as_str());
        let previous = body["previous_response_id"].as_str();
        let is_held = api == Api::Responses && conversation.or(previous).is_some();
        let all_new = |session, new| {
            (
                session,
                Placement {
                    new,
                    ..Placement::default()
                },
            )
        };
        let (session, place) = match belonging {
            Belonging::Matching if is_held => all_new(
                conversation.map_or_else(
                    || after_response(memory, previous.unwrap_or_default()),
                    |id| Ok(id.into()),
                )?,
                sent,
            ),
            Belonging::Named(session) if is_held => all_new(session, sent),
            Belonging::Matching => place(memory, sent, None)?,
            Belonging::Named(session) => place(memory, sent, Some(session))?,
            Belonging::Continuing(session) => all_new(session, sent),
        };
        let (leading, given) = apart(all, &place);
        let system = api.system_text(&body, &leading);
        let mut request = provider.context_for(&mut body)?;
        (request.format, request.verbatim, request.system) =
            (api.format(), true, Some(system.clone()));
        request.rewind_to = place
            .marked
            .as_ref()
            .map(|(from, _)| *from)
            .or(place.rewind_to);
        if is_held {
            let is_users = |message: &&Map<_, _>| message_identity(message).0 == "user";
            request.query = objects(given.clone())
                .iter()
                .rfind(is_users)
                .map(|message| message_identity(message).1);
        } else {
            (request.session, request.messages) = (Some(session.clone()), objects(given.clone()));
        }
        let mut context = context(memory, &request, &body["tools"])?;
        let notices = notices(&context);
        let has_system = api == Api::Chat
            && context
                .messages
                .first()
                .is_some_and(|first| first["role"] == "system");
        let whole = if has_system {
            text_of(&context.messages.remove(0)["content"])
        } else {
            context.system.unwrap_or_default()
        };
        let added = whole.strip_prefix(&system).unwrap_or(&whole).trim_start();
        api.fill(
            &mut body,
            leading,
            added,
            if is_held { given } else { context.messages },
        );
        Ok(Self {
            session,
            body,
            notices,
            place,
            used: context.used,
        })
    }

    /// The requests to `append` that record the turn. A reply that broke off has no messages.
    pub fn records(&self, mut reply: Vec<Value>) -> Vec<Append> {
        let Placement {
            rewind_to,
            inherited,
            new,
            ..
        } = &self.place;
        let append = |messages: Vec<Value>, extract: bool| {
            // The client has no tool with which to read an artifact, so its results stay whole.
            (!messages.is_empty()).then(|| {
                let mut request = Append::new(&self.session, objects(messages));
                (request.extract, request.wait) = (Some(extract), Some(false));
                (request.rewind_to, request.max_tool_bytes) = (*rewind_to, Some(limits::TEXT));
                request
            })
        };
        for message in reply
            .iter_mut()
            .filter(|message| message["role"] == "assistant")
        {
            message["used"] = json!(self.used);
        }
        let new = new.iter().chain(&reply).map(storable).collect();
        [
            append(inherited.iter().map(storable).collect(), false),
            append(new, true),
        ]
        .into_iter()
        .flatten()
        .collect()
    }
}

/// The system messages that go first, and the messages that follow the session's. A system message among those keeps
/// its place.
fn apart(mut all: Vec<Value>, place: &Placement) -> (Vec<Value>, Vec<Value>) {
    let count = place.inherited.len()
        + place.new.len()
        + place.marked.as_ref().map_or(0, |(_, copies)| copies.len());
    let spoken: Vec<_> = (0..all.len()).filter(|&at| !is_system(&all[at])).collect();
    let start = spoken
        .len()
        .checked_sub(count + 1)
        .map_or(spoken[0], |last_stored| spoken[last_stored] + 1);
    let given = all.split_off(start);
    all.retain(is_system);
    (all, given)
}

/// The request holds a client's JSON, unchecked. So it goes by name, and the engine refuses `tools` that are no list, and
/// whatever is nested too deep, before the provider is paid.
fn context(memory: Memory, request: &Context, tools: &Value) -> Result<BuiltContext> {
    let mut request = scoped(memory.scope, json!(request));
    request["tools"] = tools.clone();
    reply_of::<Context>(memory.engine.call(memory.caller, Context::NAME, request)?)
}

/// Messages as requests hold them. Each is known to be an object.
fn objects(messages: impl IntoIterator<Item = Value>) -> Vec<Map<String, Value>> {
    let fields = |message| match message {
        Value::Object(fields) => Some(fields),
        _ => None,
    };
    messages.into_iter().filter_map(fields).collect()
}

/// What the client cannot see in the provider's reply.
fn notices(context: &BuiltContext) -> Vec<String> {
    let mut notices = context.notices.clone();
    let history = context
        .sections
        .iter()
        .find(|section| section.name == "history");
    let counts = history.map_or([0; 3], |history| {
        [history.pruned, history.summarised, history.left_out]
    });
    if let [pruned, summarised, left_out] = counts
        && counts != [0; 3]
    {
        notices.push(format!(
            "Earlier messages: {pruned} pruned, {summarised} summarised, {left_out} left out."
        ));
    }
    notices
}
