//! What happens around every operation?
//!
//! Its request is parsed, its caller is checked, its secrets are taken out, a repeat gets the first reply, and a fault inside
//! Stillso becomes an error and not the end of the process.

use std::panic::{AssertUnwindSafe, catch_unwind};

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::door;
use crate::engine::{Call, Effect, Engine, OperationInfo};
use crate::model::{Caller, Error, ReplyRecord, Result, Scope, limits};

/// Where a parse error is cut. It names an unknown field, which a caller can make any length.
const MESSAGE_BYTES: usize = 600;

/// The writes whose replies are not stored under an idempotency key. A new key's secret must not be, `call_tool`
/// hands the key on, and the others can safely run again.
const UNKEPT: [&str; 8] = [
    "merge",
    "share",
    "create_access_key",
    "call_tool",
    "erase",
    "erase_tenant",
    "restore",
    "drain",
];

/// A request, which [`Engine::run`] takes. It cannot be implemented outside this crate.
pub trait Operation: Serialize + DeserializeOwned + JsonSchema + private::Listed {
    /// What [`Engine::run`] gives back for it.
    type Reply: Serialize + DeserializeOwned + JsonSchema;
    /// Its name in [`Engine::call`] and in every interface.
    const NAME: &'static str;

    #[doc(hidden)]
    fn execute(&self, engine: &Engine, caller: &Caller, scope: &Scope) -> Result<Self::Reply>;
}

pub(super) mod private {
    pub trait Listed {}
}

pub(super) fn typed<O: Operation>(
    engine: &Engine,
    caller: &Caller,
    info: &OperationInfo,
    request: Value,
) -> Result<(Scope, O)> {
    limits::shallow(&request)?;
    let Value::Object(fields) = request else {
        return Err(Error::invalid(
            "the request is not a JSON object",
            "Send an object, such as {}.",
        ));
    };
    // Null means "not given", as clients generated from a schema expect, except where it is a value.
    let given = fields
        .into_iter()
        .filter(|(name, value)| !value.is_null() || name == "value");
    let (scope, mut own): (Map<_, _>, Map<_, _>) =
        given.partition(|(name, _)| Scope::FIELDS.contains(&name.as_str()));
    let scope = parse(scope, O::NAME)?;
    door::localise(&mut own, || Call::new(engine, caller, &scope, info)?.zone())?;
    Ok((scope, parse(own, O::NAME)?))
}

fn parse<T: DeserializeOwned>(fields: Map<String, Value>, op: &str) -> Result<T> {
    serde_path_to_error::deserialize(Value::Object(fields)).map_err(|error| {
        // serde quotes a misplaced string, which may be somebody's words.
        let cause = error.inner().to_string();
        let cause = match (cause.split_once(" \""), cause.rsplit_once("\", expected")) {
            (Some((before, _)), Some((_, after))) => format!("{before}, expected{after}"),
            _ => cause,
        };
        let path = error.path().to_string();
        let message = if cause.contains(" field `") && !path.contains('[') {
            cause
        } else {
            format!("`{path}`: {cause}")
        };
        Error::invalid(
            &message[..message.floor_char_boundary(MESSAGE_BYTES)],
            format!("See the fields of `{op}` in the reference."),
        )
    })
}

pub(super) fn execute<O: Operation>(
    request: &O,
    info: &OperationInfo,
    (engine, caller, scope): (&Engine, &Caller, &Scope),
    run: impl Fn(&O, &Call) -> Result<O::Reply>,
) -> Result<O::Reply> {
    // A team knows its members by their own names, whichever key they use.
    let member = caller
        .user
        .as_ref()
        .or(scope.user.as_ref())
        .filter(|_| scope.team.is_some());
    let member = member.map(|name| Caller {
        actor: name.clone(),
        ..caller.clone()
    });
    let mut call = Call::new(engine, member.as_ref().unwrap_or(caller), scope, info)?;
    if door::means_the_internal_space(request, info, &call)? {
        call = Call::new(
            engine,
            caller,
            &Scope {
                internal: Some(true),
                ..scope.clone()
            },
            info,
        )?;
    }
    let write = |request: &O| match &call.scope.idempotency_key {
        Some(key) if !UNKEPT.contains(&O::NAME) => once(request, &call, key, &run),
        _ => run(request, &call),
    };
    let work = || match info.effect {
        Effect::Read => match run(request, &call) {
            Err(error) if error.is_stale() => run(request, &call),
            result => result,
        },
        Effect::Remove => write(request),
        Effect::Write => match door::without_secrets(request, caller)? {
            Some(clean) => write(&clean).and_then(door::with_notice),
            None => write(request),
        },
    };
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(Error::internal(format!("`{}` failed", O::NAME))))
}

fn once<O: Operation>(
    request: &O,
    call: &Call,
    key: &str,
    run: &impl Fn(&O, &Call) -> Result<O::Reply>,
) -> Result<O::Reply> {
    let asked = serde_json::to_vec(&(O::NAME, &call.caller.actor, &call.scope, request))
        .map_err(Error::internal)?;
    let hash = blake3::hash(&asked).to_hex().to_string();
    let earlier = || {
        let space = call.space()?;
        match space
            .at::<ReplyRecord>(&ReplyRecord::keyed(key))?
            .filter(|earlier| earlier.expires_at > space.now)
        {
            Some(earlier) if earlier.request != hash => Err(Error::conflict(
                "the idempotency key was used for another request",
                "Use a new key.",
            )),
            Some(earlier) if earlier.reply.is_null() => Err(Error::conflict(
                "the write was done, and its reply is no longer kept",
                "Do not send it again.",
            )),
            earlier => earlier
                .map(|e| serde_json::from_value(e.record.reply).map_err(Error::internal))
                .transpose(),
        }
    };
    if let Some(reply) = earlier()? {
        return Ok(reply);
    }
    *call.commits.unanswered.lock() = Some((key.into(), hash.clone()));
    let result = run(request, call).and_then(|reply| {
        if call.commits.unanswered.lock().is_some() {
            let json = serde_json::to_value(&reply).map_err(Error::internal)?;
            call.commits.answer(|_| Ok(json.clone()))?;
        }
        Ok(reply)
    });
    // The same request may have won a race, or our own commit may have gone through unconfirmed.
    result.or_else(|error| earlier()?.ok_or(error))
}
