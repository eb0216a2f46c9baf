//! What is known of an operation, apart from what it does?
//!
//! Its name, the role that it needs, how far it reaches and its schemas. That is enough to let a call in, and to
//! derive every interface.

use serde::Serialize;
use serde_json::Value;

use crate::model::Role;

/// What an operation can do to the store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Effect {
    /// Nothing, but for caches.
    Read,
    /// It can add to memory, or change it.
    Write,
    /// It can take things out of memory.
    Remove,
}

/// How far an operation reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reach {
    /// The space that the request names.
    Space,
    /// A user's spaces if there is a user, and else the tenant's.
    Spaces,
    /// The tenant. A caller who is bound to one user is refused.
    Tenant,
    /// The whole store. Only its owner may call it, so no key can.
    Store,
}

/// One row of the table.
#[non_exhaustive]
pub struct OperationInfo {
    /// What [`Engine::call`](crate::Engine::call) and every interface know it by, such as
    /// `remember`.
    pub name: &'static str,
    /// The least role that may call it.
    pub role: Role,
    /// Whether it reads, writes or removes.
    pub effect: Effect,
    /// Whether it covers one space, or more.
    pub reach: Reach,
    pub(crate) request: fn() -> Value,
    pub(crate) reply: fn() -> Value,
}

impl OperationInfo {
    /// The JSON Schema of the request's own fields. Its `description` describes the operation.
    pub fn request_schema(&self) -> Value {
        (self.request)()
    }

    /// The JSON Schema of what a successful call gives back.
    pub fn reply_schema(&self) -> Value {
        (self.reply)()
    }
}
