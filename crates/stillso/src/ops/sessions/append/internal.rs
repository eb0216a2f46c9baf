//! Where does a turn go that is for staff alone?
//!
//! Into a session of the same name in the internal space, with its place among the other turns. Those are stored second,
//! with the reply to a retry, so a request that was cut short in between is finished by sending it again.

use serde_json::{Map, Value};

use super::{Append, Appended, Incoming};
use crate::engine::Call;
use crate::model::{Result, Scope, SessionRecord};
use crate::ops::Operation;

pub(super) fn is_apart(call: &Call, message: &Map<String, Value>) -> bool {
    !call.name.internal
        && message
            .get("internal")
            .is_some_and(|internal| internal == true)
}

impl Append {
    pub(super) fn store_apart(&self, call: &Call) -> Result<Appended> {
        let view = call.view()?;
        let mut public = Self {
            messages: Vec::new(),
            ..self.clone()
        };
        let Self {
            extract,
            wait,
            origin,
            max_tool_bytes,
            ..
        } = *self;
        let mut apart = Self {
            extract,
            wait,
            origin,
            max_tool_bytes,
            batch: self.batch.clone(),
            ..Self::new(&self.session, [])
        };
        for message in &self.messages {
            if is_apart(call, message) {
                apart.after_others.push(public.messages.len() as u64);
                apart.messages.push(message.clone());
            } else {
                self.check(call, message, &view)?;
                public.messages.push(message.clone());
            }
        }
        let first = apart.execute(
            call.engine,
            call.caller,
            &Scope {
                internal: Some(true),
                ..call.scope.clone()
            },
        )?;
        let mut reply = public.store(call)?;
        for (n, (id, others)) in first.ids.into_iter().zip(apart.after_others).enumerate() {
            reply
                .ids
                .insert((others as usize + n).min(reply.ids.len()), id);
        }
        (reply.queued, reply.skipped) =
            (reply.queued + first.queued, reply.skipped + first.skipped);
        reply.changes.extend(first.changes);
        reply.notices.extend(first.notices);
        Ok(reply)
    }

    /// Gives internal messages their places among the session's other turns.
    pub(super) fn anchor(&self, call: &Call, incoming: &mut [Incoming]) -> Result<()> {
        if call.name.internal {
            let public = call.ledger().space(&call.name.with_internal(false))?;
            let next = public
                .at::<SessionRecord>(&SessionRecord::named(&self.session))?
                .map_or(0, |session| session.next);
            for (n, message) in incoming.iter_mut().enumerate() {
                message.record.before = next + self.after_others.get(n).unwrap_or(&0);
            }
        }
        Ok(())
    }
}
